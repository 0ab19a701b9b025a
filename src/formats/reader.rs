//! What each format provides to the table of readers.

use super::error::Error;
use super::token::LineTokens;
use crate::input::Source;
use crate::ir::Module;
use crate::ir::Progress;
use crate::profile::Profiles;

/// One row of the table.
pub(super) struct Reader {
    /// The [`Module::format_name`] of what it reads. A binary format has that of the text that it is printed as.
    pub format_name: &'static str,
    /// The usual extensions of its files, without the dot. They play no part in detection.
    pub file_extensions: &'static [&'static str],
    pub detector: Detector,
    /// Reads a source that `detector` claimed.
    pub read: fn(Source, &Profiles, &Progress) -> Result<Module, Error>,
    /// Splits a line of a module's text into tokens. It accepts any text.
    pub tokenize_line: fn(&str) -> LineTokens,
}

/// How a reader recognizes its format.
pub(super) enum Detector {
    /// By the bytes of a binary file.
    Bytes(fn(&[u8]) -> bool),
    /// By a trimmed line near the start of a text, which only this format can have.
    Line(fn(&str) -> bool),
    /// By the `import` section of a profile, if no line gives the format away.
    Import,
}
