//! A source to a [`Module`], with one directory for each format. The format is detected from the content.
//!
//! A binary format is printed as text, which the reader of that text then takes. `table` lists the readers, and
//! the other files beside the directories are what several readers share.

mod bytecode;
mod clif;
mod emitter;
mod error;
mod foreign;
mod halide;
mod literal;
mod llvm;
pub mod mlir;
mod names;
mod prototxt;
mod reader;
mod recorded;
mod scanner;
mod spirv;
mod ssa;
mod table;
mod token;

use std::ops::Range;

pub use error::Error;
pub use token::TokenKind;

use crate::input::{MAX_BYTES, Source};
use crate::ir::{Module, Progress};
use crate::profile::Profiles;
use error::LimitError;
use table::READERS;

/// A text within [`MAX_BYTES`] has more lines than this only if they are absurdly short, and their ops would take
/// many times its size.
const MAX_LINES: usize = 30_000_000;

/// Reads a source. What cannot be understood becomes diagnostics, and the rest is kept.
///
/// ```
/// use weir::input::Source;
///
/// let text = "func.func @square(%x: f32) -> f32 {
///   %y = arith.mulf %x, %x : f32
///   return %y : f32
/// }";
/// // For a file: `weir::input::read(path)?`.
/// let module = weir::formats::read(Source::new("square.mlir", text))?;
///
/// let mut edges = Vec::new();
/// for op in module.ops() {
///     for result in module.results(op) {
///         for user in module.users(result) {
///             edges.push((module.name(op), module.type_text(result), module.name(user.op)));
///         }
///     }
/// }
/// assert_eq!(edges, [("arith.mulf", "f32", "func.return")]);
/// assert!(module.diagnostics().is_empty());
/// # Ok::<(), weir::formats::Error>(())
/// ```
pub fn read(source: Source) -> Result<Module, Error> {
    read_with(source, &Progress::default())
}

/// Like [`read`], and reports to `progress` and stops when that is cancelled.
pub fn read_with(source: Source, progress: &Progress) -> Result<Module, Error> {
    read_using(source, &Profiles::builtin(), progress)
}

/// Like [`read_with`], and also reads the formats that the `import` sections of `profiles` describe.
pub fn read_using(source: Source, profiles: &Profiles, progress: &Progress) -> Result<Module, Error> {
    if source.binary.is_none() {
        check_text_size(&source)?;
    }
    let reader = table::select_reader(&source, profiles)?;
    (reader.read)(source, profiles, progress)
}

/// Splits `line`, a line of the text of `module`, into tokens for syntax colours. Any text is accepted.
pub fn tokenize_line(module: &Module, line: &str) -> Vec<(TokenKind, Range<usize>)> {
    let reader = READERS.iter().find(|reader| reader.format_name == module.format_name());
    reader.map_or_else(Vec::new, |reader| (reader.tokenize_line)(line))
}

/// The usual file extensions of all formats, without the dot.
pub fn list_file_extensions() -> impl Iterator<Item = &'static str> {
    READERS.iter().flat_map(|reader| reader.file_extensions).copied()
}

fn check_text_size(source: &Source) -> Result<(), Error> {
    let text = &source.text;
    if text.trim_start().is_empty() {
        return Err(Error::Empty { name: source.name.clone() });
    }
    if text.len() as u64 > MAX_BYTES {
        let reason = format!("the text is over {} MiB", MAX_BYTES >> 20);
        return Err(LimitError { offset: 0, reason }.into_error(source));
    }
    if text.len() > MAX_LINES
        && let Some(offset) = memchr::memchr_iter(b'\n', text.as_bytes()).nth(MAX_LINES)
    {
        let reason = format!("there are more than {MAX_LINES} lines");
        return Err(LimitError { offset: offset as u32, reason }.into_error(source));
    }
    Ok(())
}
