//! MLIR text, in generic and custom form, read without any dialect's definitions.
//!
//! Custom form is whatever a dialect's own code prints, so there is no grammar to follow. The
//! reader relies on what all of it shares: `%` names, balanced brackets, and the way in which an
//! op, a block and a region begin. `lookahead` and `boundary` hold those judgements, `op` scans one
//! op with them, and `scope` turns the names that it found into definitions and uses.

mod attributes;
mod boundary;
mod head;
mod lexer;
mod location;
mod lookahead;
mod op;
mod parser;
mod pieces;
mod pretty;
mod scope;
mod stop;
mod types;

use std::ops::Range;

pub use super::token::TokenKind;
pub(crate) use lexer::unescaped;

use super::error::Error;
use super::reader::{Detector, Reader};
use crate::input::Source;
use crate::ir::{Module, Progress};
use lexer::Lexer;
use parser::Parser;

pub(super) static READER: Reader = Reader {
    format_name: attributes::FORMAT_NAME,
    file_extensions: &["mlir"],
    detector: Detector::Line(|line| CHARACTERISTIC_STARTS.iter().any(|start| line.starts_with(start))),
    read: |source, _, progress| read(source, progress),
    tokenize_line: |line| tokens(line).collect(),
};

/// Starts of lines that no other format has. MLIR need not have one.
const CHARACTERISTIC_STARTS: &[&str] = &[
    "module {",
    "module @",
    "module attributes",
    "func.func ",
    "\"builtin.module\"",
    "#loc = ",
    "#loc1 = ",
    "#map = ",
];

/// The tokens of one line, comments included, for syntax colours. Any text is accepted.
pub fn tokens(line: &str) -> impl Iterator<Item = (TokenKind, Range<usize>)> {
    let mut lexer = Lexer::at(line, 0).exhaustive();
    std::iter::from_fn(move || {
        let token = lexer.next_or_comment();
        (token.kind != TokenKind::End).then(|| (token.kind, token.span.range()))
    })
}

pub(super) fn read(source: Source, progress: &Progress) -> Result<Module, Error> {
    let pretty_locations = pretty::find_locations(&source.text);
    let erased = (!pretty_locations.is_empty()).then(|| pretty::erase_spans(&source.text, &pretty_locations));
    let parser = Parser::new(erased.as_ref().unwrap_or(&source.text), progress);
    let mut builder = parser.file().map_err(|stop| stop.into_error(&source))?;
    for location in pretty_locations {
        builder.ignore(location);
    }
    progress.set(1.0);
    recognised(builder.finish(source, &attributes::Mlir))
}

/// Prose and program text have dotted words that pass for ops, but they have no `%` definitions,
/// and more lines that fail than lines that pass.
fn recognised(module: Module) -> Result<Module, Error> {
    let name = module.source_name().to_owned();
    let Some(first) = module.diagnostics().first() else {
        return if module.op_count() == 0 { Err(Error::NoOps { name }) } else { Ok(module) };
    };
    let understood = || module.ops().filter(|&op| module.name(op) != head::UNKNOWN_NAME);
    let has_structure = |op| module.results(op).len() > 0 || !module.regions(op).is_empty();
    if understood().any(has_structure) || understood().count() > module.diagnostics().len() {
        return Ok(module);
    }
    let first_fault = format!("line {}, column {}: {}", first.line, first.column, first.message);
    Err(Error::Unrecognised { name, first_fault })
}
