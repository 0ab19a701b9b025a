//! Why a source cannot be read at all.

use crate::input::Source;

/// Why nothing could be shown of a source. A fault that leaves something to show is a
/// [`Diagnostic`](crate::ir::Diagnostic) instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is nothing but whitespace.
    #[error("{name} is empty")]
    Empty {
        /// The source's name.
        name: String,
    },
    /// There are comments or aliases, but no ops.
    #[error("{name} holds no ops, only comments or aliases")]
    NoOps {
        /// The source's name.
        name: String,
    },
    /// The source is of a known kind that no reader accepts.
    #[error("{name} is {description}")]
    Unsupported {
        /// The source's name.
        name: String,
        /// The kind, and its converter if there is one.
        description: &'static str,
    },
    /// A binary file is truncated or damaged.
    #[error("{name}: at offset {offset}: {reason}")]
    Corrupt {
        /// The source's name.
        name: String,
        /// The byte offset of the fault.
        offset: usize,
        /// What is wrong there.
        reason: String,
    },
    /// A profile's `import` claims the text, which has none of the fields that list layers.
    #[error(
        "{name} has no {expected_fields} field; a profile's `import` section can describe other protobuf text"
    )]
    NoLayers {
        /// The source's name.
        name: String,
        /// The names of those fields.
        expected_fields: String,
    },
    /// The text is of no known kind.
    #[error("{name} does not look like MLIR or any other format that weir reads: {first_fault}")]
    Unrecognised {
        /// The source's name.
        name: String,
        /// The position and the message of the first diagnostic.
        first_fault: String,
    },
    /// The text exceeds a limit.
    #[error("{name}:{line}: {reason}")]
    Limit {
        /// The source's name.
        name: String,
        /// The 1-based line at which it does.
        line: u32,
        /// The limit and its value.
        reason: String,
    },
    /// [`Progress::cancel`](crate::ir::Progress::cancel) was called.
    #[error("reading {name} was cancelled")]
    Cancelled {
        /// The source's name.
        name: String,
    },
}

/// An [`Error::Corrupt`] without the source's name.
pub(super) struct DecodeError {
    pub offset: usize,
    pub reason: String,
}

impl DecodeError {
    pub fn into_error(self, source: &Source) -> Error {
        Error::Corrupt { name: source.name.clone(), offset: self.offset, reason: self.reason }
    }
}

/// An [`Error::Limit`] at a byte offset of the text.
pub(super) struct LimitError {
    pub offset: u32,
    pub reason: String,
}

impl LimitError {
    pub fn into_error(self, source: &Source) -> Error {
        let break_count = memchr::memchr_iter(b'\n', &source.text.as_bytes()[..self.offset as usize]).count();
        Error::Limit { name: source.name.clone(), line: break_count as u32 + 1, reason: self.reason }
    }
}
