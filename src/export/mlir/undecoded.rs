//! Refuses to write MLIR for bytecode that the reader could print only in part.

use std::collections::BTreeSet;

use anyhow::bail;

use crate::ir::{Module, Op, UndecodedKind, UndecodedPart, printable};

/// The number of distinct undecoded parts that an error names.
const MAX_NAMED_PARTS: usize = 3;

/// Fails if the text of `module` omits something that its ops need. It never fails for text input.
pub fn ensure_decoded(module: &Module) -> anyhow::Result<()> {
    // No op needs a dialect's version, and an op that uses a resource has a part of its own.
    let is_needed = |part: &&UndecodedPart| part.op.is_some() || part.kind == UndecodedKind::DialectEncoding;
    let mut parts: Vec<_> = module.undecoded_parts().iter().filter(is_needed).collect();
    parts.sort_by_key(|part| part.op.is_none());
    ensure_none(module, parts)
}

/// Fails if the text of `ops` or of their descendants omits something.
pub fn ensure_ops_decoded(module: &Module, ops: &[Op]) -> anyhow::Result<()> {
    let nested_ops = ops.iter().flat_map(|&op| std::iter::once(op).chain(module.descendants(op)));
    ensure_none(module, nested_ops.filter_map(|op| module.undecoded_part(op)).collect())
}

/// Fails if the text of `op`, outside its regions, omits something.
pub fn ensure_op_decoded(module: &Module, op: Op) -> anyhow::Result<()> {
    ensure_none(module, Vec::from_iter(module.undecoded_part(op)))
}

fn ensure_none(module: &Module, parts: Vec<&UndecodedPart>) -> anyhow::Result<()> {
    if parts.is_empty() {
        return Ok(());
    }
    let (mut descriptions, mut named_ops) = (Vec::new(), BTreeSet::new());
    for part in parts {
        let Some(op) = part.op else {
            if descriptions.is_empty() {
                descriptions.push(part.kind.to_string());
            }
            continue;
        };
        if named_ops.insert(module.name(op)) && descriptions.len() < MAX_NAMED_PARTS {
            let (name, line) = (printable(module.name(op)), module.line(op));
            descriptions.push(format!("{} of `{name}` on line {line}", part.kind));
        }
    }
    if named_ops.len() > MAX_NAMED_PARTS {
        descriptions.push(format!("parts of {} other kinds of op", named_ops.len() - MAX_NAMED_PARTS));
    }
    bail!(
        "cannot write valid MLIR: weir cannot decode {}; convert the bytecode to text with the compiler that wrote it, \
         or export weir's partial text as .txt",
        descriptions.join(", ")
    )
}
