//! Why an op is gone, and where that shows in the later module.

use rustc_hash::FxHashMap;

use super::spread::MAX_NEIGHBOURS;
use super::{Correspondence, Side};
use crate::ir::{EntityRef, Module, Op, Value};
use crate::task::{Cancellation, Cancelled};

/// Why an op is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    /// Another op computed the same, and serves its users now.
    Duplicate,
    /// Its users take an op's result that it had nothing to do with.
    Replaced,
    /// Its users take its input directly, or do its work themselves.
    Folded,
    /// Nothing that survives used it.
    Dead,
}

/// An op that became nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Removal {
    /// The op, in the earlier module.
    pub op: Op,
    /// Why it is gone.
    pub reason: Reason,
    /// The op in the later module that it duplicated, was replaced by or was folded into. For a dead
    /// op, a neighbour that survives.
    pub beside: Option<Op>,
    /// What the op's user takes now. With `beside`, it is the edge that a folded op was on.
    pub substitute: Option<Value>,
}

pub(super) fn explain(
    old: &Module,
    new: &Module,
    matched: &Correspondence,
    duplicates: &FxHashMap<Op, Op>,
    cancellation: &Cancellation,
) -> Result<Vec<Removal>, Cancelled> {
    let fate = |op| matched.counterpart(Side::Before, op);
    // Users come first, so that a chain of removed ops shares the fate of its last.
    let mut removals: Vec<Option<Removal>> = vec![None; old.op_count()];
    for op in old.ops().rev().filter(|&op| fate(op).is_none()) {
        cancellation.check()?;
        let uses = || old.results(op).flat_map(|result| old.users(result));
        let removal = |reason, beside, substitute| Removal { op, reason, beside: Some(beside), substitute };
        let duplicate = || {
            Some(removal(Reason::Duplicate, *duplicates.get(&op).filter(|_| uses().next().is_some())?, None))
        };
        let rewired = || {
            let (used, user) = uses().find_map(|used| Some((used, fate(used.op)?)))?;
            let is_parallel = old.operands(used.op).len() == new.operands(user).len();
            let substitute = is_parallel.then(|| new.operands(user)[used.index as usize]);
            let is_bypass = |&value: &Value| {
                upstream(old, matched, op)
                    .iter()
                    .any(|&input| matched.is_same_value([old, new], input, value))
            };
            Some(match substitute.filter(|value| !is_bypass(value)).and_then(|value| new.producer(value)) {
                Some(replacement) => removal(Reason::Replaced, replacement, substitute),
                None => removal(Reason::Folded, user, substitute),
            })
        };
        let inherited = || {
            let user = uses()
                .filter_map(|used| removals[used.op.index()])
                .find(|user| user.reason != Reason::Dead)?;
            Some(Removal { op, reason: Reason::Folded, ..user })
        };
        let dead = Removal { op, reason: Reason::Dead, beside: None, substitute: None };
        removals[op.index()] = Some(duplicate().or_else(rewired).or_else(inherited).unwrap_or(dead));
    }
    let mut last_survivor = None;
    for op in old.ops() {
        cancellation.check()?;
        // A function has no box that its first op could stand beside.
        let first_inside = || old.symbol(op).and_then(|_| old.descendants(op).find_map(fate));
        last_survivor = fate(op).map(|own| first_inside().unwrap_or(own)).or(last_survivor);
        let Some(removal) = removals[op.index()].filter(|removal| removal.beside.is_none()) else { continue };
        // A terminator has no users to go by, and neither has what is in an op that went as a whole.
        let is_last = |owner| old.results(op).len() == 0 && old.descendants(owner).next_back() == Some(op);
        let heir = old.parent(op).and_then(|owner| match removals[owner.index()] {
            Some(Removal { reason: Reason::Dead, .. }) => None,
            Some(outer) => outer.beside,
            None => fate(owner).filter(|_| is_last(owner)),
        });
        let neighbour =
            || old.operands(op).iter().find_map(|&value| fate(old.producer(value)?)).or(last_survivor);
        let reason = if heir.is_some() { Reason::Folded } else { Reason::Dead };
        removals[op.index()] = Some(Removal { reason, beside: heir.or_else(neighbour), ..removal });
    }
    Ok(removals.into_iter().flatten().collect())
}

/// The first few values that an op is computed from, through other removed ops.
fn upstream(module: &Module, matched: &Correspondence, op: Op) -> Vec<Value> {
    let operands = |op| module.operands(op).iter().take(MAX_NEIGHBOURS).copied();
    let mut values: Vec<_> = operands(op).collect();
    for index in 0..MAX_NEIGHBOURS {
        let producer = values.get(index).and_then(|&value| module.producer(value));
        values.extend(
            producer
                .filter(|&op| matched.counterpart(Side::Before, op).is_none())
                .into_iter()
                .flat_map(operands),
        );
    }
    values
}
