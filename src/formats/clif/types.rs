//! The types of results, which the text gives only where they do not follow from the operands.

use std::rc::Rc;

use crate::formats::scanner::Scanner;
use crate::formats::ssa::Ssa;
use crate::ir::Span;

/// Parts of the opcodes whose result is of a type that neither their suffix nor an operand has.
const RESHAPING: &[&str] = &[
    "widen",
    "narrow",
    "isplit",
    "iconcat",
    "extractlane",
    "fvpromote",
    "fvdemote",
    "load8x",
    "load16x",
    "load32x",
    "call",
];

/// The types that a signature returns.
pub(super) type Returns<'t> = Rc<[&'t str]>;

/// Reads a signature such as `(i64 vmctx) -> i32 sext, f32 fast`.
pub(super) fn returns(mut at: Scanner<'_>) -> Returns<'_> {
    let mut types = Vec::new();
    while !at.is_done() {
        if at.eat_all("->") || at.eat(b',') {
            types.push(at.word());
        } else {
            at.item();
        }
    }
    types.into()
}

/// The type of a result of the instruction that is being read; empty where it is not certain.
pub(super) fn result(ssa: &mut Ssa<'_>, opcode: &str, suffix: &str, index: usize) -> Span {
    let chosen = usize::from(matches!(opcode, "select" | "select_spectre_guard" | "bitselect"));
    let controlling = if suffix.is_empty() { ssa.operand_type(chosen) } else { ssa.out.span(suffix) };
    let is_scalar =
        || ssa.out.text.get(controlling.range()).is_some_and(|ty| !ty.is_empty() && !ty.contains('x'));
    let fixed = match opcode {
        "f16const" | "f32const" | "f64const" | "f128const" => opcode.trim_end_matches("const"),
        "icmp" | "icmp_imm" | "fcmp" if is_scalar() => "i8",
        "vany_true" | "vall_true" => "i8",
        "fcmp" => "",
        _ if index > 0 && opcode.contains("overflow") => "i8",
        _ if opcode.len() > 4 && RESHAPING.iter().any(|part| opcode.contains(part)) => "",
        _ => return controlling,
    };
    ssa.out.span(fixed)
}
