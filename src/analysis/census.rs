//! Counts of what a function holds.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Document, Function};
use crate::ir::{EntityRef, Op, Value};

/// Ops that have something in common, most numerous first.
pub type Classes = Vec<(String, Vec<Op>)>;

/// What a function holds.
#[derive(Default)]
pub struct Census {
    /// How many ops there are, at any depth.
    pub ops: usize,
    /// Every argument and result, in text order.
    pub values: Vec<Value>,
    /// How many operands there are.
    pub uses: usize,
    /// Ops by dialect.
    pub dialects: Classes,
    /// Ops by name.
    pub names: Classes,
    /// Ops by their profile's label.
    pub labels: Classes,
    /// Ops with results that use nothing and that nothing uses.
    pub disconnected: Vec<Op>,
}

impl Census {
    /// Counts a function's contents.
    pub fn new(document: &Document, function: Function) -> Self {
        let Document { module, meanings } = document;
        let ops = function.ops(module);
        let arguments = |op: Op| module.op_blocks(op).flat_map(|block| module.arguments(block));
        let inner = ops.clone().flat_map(|op| module.results(op).chain(arguments(op).copied()));
        let is_alone = |&op: &Op| {
            module.operands(op).is_empty()
                && module.regions(op).is_empty()
                && module.results(op).len() > 0
                && module.results(op).all(|value| module.users(value).is_empty())
        };
        let dialects: Vec<&str> =
            module.names().filter_map(|name| module.name_text(name).split('.').next()).collect();
        Self {
            ops: ops.len(),
            values: function.op().into_iter().flat_map(arguments).copied().chain(inner).collect(),
            uses: ops.clone().map(|op| module.operands(op).len()).sum(),
            dialects: classes(ops.clone().map(|op| (dialects[module.name_id(op).index()], op))),
            names: classes(ops.clone().map(|op| (module.name(op), op))),
            labels: classes(ops.clone().filter_map(|op| Some((meanings.label(op)?, op)))),
            disconnected: ops.filter(is_alone).collect(),
        }
    }
}

fn classes<'a>(ops: impl Iterator<Item = (&'a str, Op)>) -> Classes {
    let mut classes: FxHashMap<&str, Vec<Op>> = FxHashMap::default();
    ops.for_each(|(key, op)| classes.entry(key).or_default().push(op));
    let mut classes: Classes = classes.into_iter().map(|(key, ops)| (key.to_owned(), ops)).collect();
    classes.sort_by_cached_key(|(key, ops)| (Reverse(ops.len()), key.clone()));
    classes
}
