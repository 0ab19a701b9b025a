//! IR as text: some ops as they stand, some ops as a function of their own, and the input of a pass.

mod closure;
mod extract;
mod module_attributes;
mod reproducer;
mod selection;
mod undecoded;
mod value_types;

use std::ops::Range;

pub use extract::extract;
pub use reproducer::reproducer;
pub use undecoded::ensure_decoded;

use crate::formats::mlir::{TokenKind, tokens};
use crate::ir::{Module, Op, Value};

/// The op that MLIR puts round a file that has none.
const MODULE: &str = "builtin.module";

/// The text of some ops of any format, in text order, each once.
pub fn text(module: &Module, ops: Vec<Op>) -> String {
    outermost(module, ops).into_iter().flat_map(|op| [module.slice(module.span(op)), "\n"]).collect()
}

/// Some ops in text order, without those that are inside another.
fn outermost(module: &Module, mut ops: Vec<Op>) -> Vec<Op> {
    ops.sort_unstable();
    ops.dedup_by(|inner, outer| inner == outer || module.contains(*outer, *inner));
    ops
}

/// Where an op's text has its name; `None` if it is not written as MLIR writes ops.
fn name_in_text(module: &Module, op: Op) -> Option<Range<usize>> {
    let text = module.slice(module.span(op));
    let (_, range) = tokens(text).find(|(kind, _)| matches!(kind, TokenKind::Word | TokenKind::String))?;
    let written = text[range.clone()].trim_matches('"');
    (written == module.name(op) || Some(written) == module.short_name(module.name_id(op))).then_some(range)
}

/// The operands of `op` and of its descendants.
fn list_nested_operands(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    std::iter::once(op).chain(module.descendants(op)).flat_map(|op| module.operands(op).iter().copied())
}

fn get_dialect(module: &Module, op: Op) -> &str {
    module.name(op).split_once('.').map_or("", |(dialect, _)| dialect)
}
