//! Turns the selected ops into the ops to copy.
//!
//! weir has no dialect's verifier, so it cannot ask whether an op requires a particular parent. It moves an op out
//! of an ancestor of the same dialect only if the profiles describe that ancestor as a loop or a conditional.

use std::collections::BTreeSet;

use anyhow::{bail, ensure};
use rustc_hash::FxHashSet;

use super::value_types::ValueTypes;
use super::{MODULE, get_dialect, list_nested_operands, outermost};
use crate::analysis::{Document, Function};
use crate::ir::{Module, Op};
use crate::profile::{Part, Parts};

/// The ops to copy.
pub struct Selection {
    /// In text order. None contains another.
    pub ops: Vec<Op>,
    /// The ops that are copied because an op inside them may require them as its ancestor.
    pub required_ancestors: BTreeSet<Op>,
}

/// Removes terminators and declarations from `selected`, and adds the ancestors and producers that the rest need.
pub fn complete_selection(
    document: &Document,
    function: Function,
    selected: &[Op],
    is_hidden: impl Fn(Op) -> bool,
    types: &mut ValueTypes<'_>,
) -> anyhow::Result<Selection> {
    let module = &*document.module;
    let rules = ParentRules { document, function, parts: Parts::new(module, &document.meanings) };
    // The ops in an opaque body mean nothing outside it.
    let mut pending = outermost(module, selected.iter().map(|&op| document.whole(op)).collect());
    let is_declaration = |op: Op| module.symbol(op).is_some() && module.results(op).len() == 0;
    pending.retain(|&op| !rules.is_terminator(op) && !is_declaration(op));
    ensure!(!pending.is_empty(), "the selection has no ops but terminators and declarations");

    let (mut visited, mut required_ancestors) = (FxHashSet::default(), BTreeSet::new());
    while let Some(op) = pending.pop() {
        if !visited.insert(op) {
            continue;
        }
        if let Some(ancestor) = rules.find_required_ancestor(op) {
            required_ancestors.insert(ancestor);
            pending.push(ancestor);
            continue;
        }
        for value in list_nested_operands(module, op) {
            if let Some(producer) = module.producer(value)
                && !visited.contains(&producer)
                && !module.contains(op, producer)
                && (is_hidden(producer) || types.resolve_type(value).is_empty())
            {
                pending.push(producer);
            }
        }
    }
    let ops = outermost(module, visited.into_iter().collect());
    required_ancestors.retain(|ancestor| ops.binary_search(ancestor).is_ok());
    rules.ensure_function_is_replaceable(&ops)?;
    Ok(Selection { ops, required_ancestors })
}

struct ParentRules<'d> {
    document: &'d Document,
    function: Function,
    parts: Parts<'d>,
}

impl ParentRules<'_> {
    fn is_terminator(&self, op: Op) -> bool {
        let Document { module, meanings } = self.document;
        if !module.successors(op).is_empty() {
            return true;
        }
        if !is_last_statement(module, op) || !module.regions(op).is_empty() || module.callee(op).is_some() {
            return false;
        }
        let ends_function = self.function.op().is_some_and(|function| {
            module.parent(op) == Some(function)
                && get_dialect(module, op) == get_dialect(module, function)
                && self.parts.part(op).is_none()
        });
        ends_function || meanings.category(op) == Some("control")
    }

    /// The innermost op inside the function that `op` may require as an ancestor.
    fn find_required_ancestor(&self, op: Op) -> Option<Op> {
        let module = &*self.document.module;
        let mut ancestors = module.ancestors(op).take_while(|&ancestor| Some(ancestor) != self.function.op());
        ancestors.find(|&ancestor| self.may_require(op, ancestor))
    }

    fn may_require(&self, op: Op, ancestor: Op) -> bool {
        let module = &*self.document.module;
        let has_results = module.results(op).len() > 0;
        let is_control_flow = matches!(
            self.parts.part(ancestor),
            Some(Part::Serial | Part::Parallel | Part::Vectorized | Part::Unrolled | Part::Gpu | Part::If)
        );
        if get_dialect(module, op) == get_dialect(module, ancestor) {
            return !is_control_flow || !has_results && self.parts.part(op).is_none();
        }
        // A terminator with a region defines what the statements in that region mean.
        !has_results
            && !is_control_flow
            && module.parent(op) == Some(ancestor)
            && is_last_statement(module, ancestor)
    }

    /// Fails if `ops` are in a body that is not a function's, such as a pattern's, and belong to its dialect.
    fn ensure_function_is_replaceable(&self, ops: &[Op]) -> anyhow::Result<()> {
        let module = &*self.document.module;
        let Some(owner) = self.function.op() else { return Ok(()) };
        let has_signature = module.attribute(owner, "function_type").is_some()
            || module.entry_arguments(owner).next().is_some()
            || module.symbol(owner).is_some_and(|symbol| {
                let header = module.own_spans(owner).next().map_or("", |span| module.slice(span));
                header.contains(&format!("@{symbol}("))
            });
        if has_signature || module.name(owner) == MODULE || self.parts.part(owner) == Some(Part::Function) {
            return Ok(());
        }
        if let Some(&op) = ops.iter().find(|&&op| get_dialect(module, op) == get_dialect(module, owner)) {
            bail!(
                "cannot extract `{}` on line {}: it may require its parent `{}`, which is not a function; \
                 export the selection as .txt instead",
                module.name(op),
                module.line(op),
                module.name(owner)
            );
        }
        Ok(())
    }
}

/// Whether `op` has no results and is the last op of its block.
fn is_last_statement(module: &Module, op: Op) -> bool {
    module.results(op).len() == 0 && module.block(op).is_none_or(|block| module.last_op(block) == Some(op))
}
