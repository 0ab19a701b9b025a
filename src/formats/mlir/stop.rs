//! Why the parser ends before the end of the text.

use crate::formats::error::{Error, LimitError};
use crate::input::Source;

pub(super) enum Stop {
    Cancelled,
    PassLog,
    Limit(LimitError),
}

impl Stop {
    pub fn into_error(self, source: &Source) -> Error {
        let name = source.name.clone();
        match self {
            Self::Cancelled => Error::Cancelled { name },
            Self::PassLog => Error::Unsupported {
                name,
                description: "a pass log with several dumps; open it as a timeline",
            },
            Self::Limit(limit) => limit.into_error(source),
        }
    }
}
