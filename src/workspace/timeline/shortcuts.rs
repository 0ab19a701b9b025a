//! Carries ops across the steps that cannot have touched them, at the cost of what those steps dumped.

use rustc_hash::FxHashMap;

use super::{Error, Timeline};
use crate::ir::{EntityRef, Module, Op, Progress};

/// For each outermost part, by its symbol, how many of the tracked ops come before it. It is `None` for a part
/// that holds one of them, or shares its name.
type Ranks = FxHashMap<Box<str>, Option<usize>>;

/// The way of one set of ops in one direction.
pub(super) struct Shortcuts<'t> {
    pub timeline: &'t Timeline,
    /// Shares the caller's cancellation, but not its fraction.
    pub progress: Progress,
    /// They hold until a step has to be matched, since a fragment leaves the parts in their order.
    ranks: Option<Ranks>,
}

impl<'t> Shortcuts<'t> {
    pub fn new(timeline: &'t Timeline, progress: &Progress) -> Self {
        Self { timeline, progress: Progress::new(progress.cancellation()), ranks: None }
    }

    /// The same ops in a neighbouring snapshot, or `None` if only matching can tell.
    pub fn cross(&mut self, from: usize, to: usize, ops: &[Op]) -> Result<Option<Vec<Op>>, Error> {
        self.progress.cancellation().check()?;
        let crossed = self.carry(from, to, ops)?;
        self.ranks.take_if(|_| crossed.is_none());
        Ok(crossed)
    }

    fn carry(&mut self, from: usize, to: usize, ops: &[Op]) -> Result<Option<Vec<Op>>, Error> {
        let (timeline, later) = (self.timeline, from.max(to));
        let (series, step) = (&timeline.catalog.series, &timeline.steps()[later]);
        if !timeline.corrections_between(from.min(to), later).is_empty() {
            return Ok(None);
        }
        if timeline.is_same_with(later, &self.progress)? == Some(true) {
            return Ok(Some(ops.into()));
        }
        let name = step.scope.first().and_then(|outermost| outermost.strip_prefix('@'));
        let is_one_part = series.is_local(later) && !step.cut && series.iterate_scopes(later).count() == 1;
        let Some(name) = name.filter(|_| is_one_part) else { return Ok(None) };
        if self.ranks.is_none() {
            self.ranks = ranks(&timeline.document_with(from, &self.progress)?.module, ops);
        }
        let Some(ranks) = &mut self.ranks else { return Ok(None) };
        let (before, after) = series.change(later);
        if before.is_none() && step.scope.len() == 1 && to == later {
            // A part that the log has not shown before goes last.
            ranks.entry(name.into()).and_modify(|rank| *rank = None).or_insert(Some(ops.len()));
        }
        let Some(&Some(rank)) = ranks.get(name) else { return Ok(None) };
        // The pass may have inlined a function that holds the ops.
        for recipe in before.iter().chain([&after]) {
            let module = &timeline.parsed(recipe, later, &self.progress)?.module;
            let mut callees = module.ops().filter_map(|op| module.reference(op).into_iter().next());
            if callees.any(|callee| ranks.get(&*callee) == Some(&None)) {
                return Ok(None);
            }
        }
        let shift = timeline.growth(later, &self.progress)? * if to == later { 1 } else { -1 };
        let shifted = ops[rank..].iter().map(|op| Op::new(op.index().saturating_add_signed(shift)));
        Ok(Some(ops[..rank].iter().copied().chain(shifted).collect()))
    }
}

/// There are none for a module with faults, since a dump that is cut short swallows what follows it.
fn ranks(module: &Module, ops: &[Op]) -> Option<Ranks> {
    if !module.diagnostics().is_empty() || !ops.is_sorted() {
        return None;
    }
    let mut ranks = Ranks::default();
    // The parts are in a module, or loose until the log has shown one.
    for part in module.top_level().flat_map(|op| std::iter::once(op).chain(module.children(op))) {
        let Some(name) = module.symbol(part) else { continue };
        let rank = ops.partition_point(|&op| op < part);
        let holds_one = ops.get(rank).is_some_and(|&op| op == part || module.contains(part, op));
        ranks.entry(name.into()).and_modify(|rank| *rank = None).or_insert((!holds_one).then_some(rank));
    }
    Some(ranks)
}
