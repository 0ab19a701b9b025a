//! The errors of opening and reading a timeline.

use std::path::PathBuf;

use crate::formats;
use crate::input;
use crate::task::Cancelled;

/// Why a timeline or one of its snapshots could not be read. `name` is the name of an input.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller's own [`Progress`](crate::ir::Progress) was cancelled.
    #[error("the operation was cancelled")]
    Cancelled,
    /// An input could not be read.
    #[error(transparent)]
    Input(#[from] input::Error),
    /// A snapshot could not be parsed.
    #[error(transparent)]
    Format(formats::Error),
    /// A file is neither IR nor a log. Most often it is the log of a run without the flag for dumps.
    #[error(
        "{cause}\nIt holds no IR dumps either; `--mlir-print-ir-after-all` prints them to standard error. It begins:{excerpt}"
    )]
    NoDumps {
        /// The reader's error.
        cause: formats::Error,
        /// The first lines of the file, each after a line break.
        excerpt: String,
    },
    /// The list of paths is empty.
    #[error("there is no file to open")]
    NoInputs,
    /// A log uses carriage returns as line breaks.
    #[error("the lines of {name} end in CR alone; convert them with `tr '\\r' '\\n'`")]
    CarriageReturns {
        /// The log.
        name: String,
    },
    /// A dump does not fit in memory.
    #[error("there is no memory for {} MiB of {name}", .size >> 20)]
    OutOfMemory {
        /// The input.
        name: String,
        /// The size of the dump in bytes.
        size: u64,
    },
    /// An input no longer holds what was indexed.
    #[error("{name} was rewritten or truncated after it was opened")]
    Rewritten {
        /// The input.
        name: String,
    },
    /// A log ends in the middle of a dump, and the answer may lie in what is missing.
    #[error("{name} is truncated at snapshot {snapshot}")]
    Truncated {
        /// The log.
        name: String,
        /// Its last snapshot.
        snapshot: usize,
    },
    /// No program has this name or number.
    #[error("there is no program `{name}`; expected one of {}", .programs.join(", "))]
    NoSuchProgram {
        /// The name that was given.
        name: String,
        /// The numbers and names of the programs.
        programs: Vec<String>,
    },
    /// A log has the input of a pass, but not its result.
    #[error("the log has no dump after pass `{pass}`; snapshot {input} is its input")]
    NoDumpAfterPass {
        /// The pass.
        pass: String,
        /// The step of its `Before` dump.
        input: usize,
    },
    /// A snapshot number is out of range.
    #[error("there is no snapshot {index}; the last is {last}")]
    NoSuchSnapshot {
        /// The number that was given.
        index: usize,
        /// The number of the last snapshot.
        last: usize,
    },
    /// No step has a pass of this name.
    #[error("there is no pass `{pass}`{}", .nearest.as_ref().map_or(String::new(), |it| format!("; the nearest is `{it}`")))]
    NoSuchPass {
        /// The name that was given.
        pass: String,
        /// The most similar name in the timeline.
        nearest: Option<String>,
    },
    /// The K of `PASS#K` is out of range.
    #[error("there is no run {run} of pass `{pass}`; expected a number from 1 to {run_count}")]
    NoSuchRun {
        /// The pass.
        pass: String,
        /// The number that was given.
        run: usize,
        /// How often the pass runs.
        run_count: usize,
    },
    /// A line number is past the end of a file.
    #[error("{} has no line {line}", .path.display())]
    NoSuchLine {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: u32,
    },
}

impl Error {
    /// Whether the text of a snapshot could not be parsed.
    pub(super) fn is_unparsable(&self) -> bool {
        matches!(self, Self::Format(_) | Self::NoDumps { .. })
    }

    /// Whether it is [`Error::Cancelled`].
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Cancelled)
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}
