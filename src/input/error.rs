//! The errors of reading an input.

use std::io;

/// The most bytes that are read from one input, before or after decompression.
pub const MAX_BYTES: u64 = 1 << 30;

/// Why an input could not be read. `name` is its path as given, or `<stdin>`.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file system returned an error.
    #[error("cannot read {name}: {cause}")]
    Unreadable {
        /// The input.
        name: String,
        /// The file system's error.
        cause: io::Error,
    },
    /// The path names a directory where a file is expected.
    #[error("{name} is a directory; expected a file")]
    IsDirectory {
        /// The directory.
        name: String,
    },
    /// The directory holds no file to read.
    #[error("{name} is a directory with no dumps in it")]
    EmptyDirectory {
        /// The directory.
        name: String,
    },
    /// The compressed stream is corrupt or truncated.
    #[error("cannot decompress {name}: {cause}")]
    Corrupt {
        /// The input.
        name: String,
        /// The decoder's error.
        cause: io::Error,
    },
    /// The input is over [`MAX_BYTES`].
    #[error("{name} holds more than {limit} MiB, which is the limit", limit = MAX_BYTES >> 20)]
    TooLarge {
        /// The input.
        name: String,
    },
}
