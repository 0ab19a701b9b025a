//! Attributes the change in each snapshot to a pass.
//!
//! A change shows when a part is dumped, and was made since that part was last dumped. After an `After` header, the
//! header's pass is the likely cause. After a `Before` header, it is the latest pass that has run on the part. Other
//! passes in that interval are possible causes if they can change more than they dump: those that ran inside the
//! part, and those that [may change callers](super::Header::may_change_callers).

use rustc_hash::FxHashMap;

use super::dump::{Dump, Extent};
use super::step::{Step, When};

/// How many unfinished `Before` dumps are searched for the one that an `After` dump completes.
const MAX_SEARCHED_RUNS: usize = 256;

/// The passes that can have made the difference between a snapshot and the previous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cause {
    /// The step whose header names the likely pass. It is the snapshot itself if there is no better one.
    pub step: usize,
    /// The first step whose pass can have made the difference. It is `step` if no other pass can.
    pub earliest: usize,
    /// Whether the pass of `step` has run. It has not if that is the snapshot's own `Before` dump.
    pub has_run: bool,
}

/// What the steps of one program have shown so far.
#[derive(Default)]
struct History<'s> {
    scopes: FxHashMap<&'s [String], ScopeHistory>,
    /// The steps whose pass may have changed any function.
    interprocedural: Vec<usize>,
}

#[derive(Default)]
struct ScopeHistory {
    /// The last step that dumped exactly this scope.
    dumped_at: Option<usize>,
    /// The steps whose pass ran in the scope, and that dumped less than all of it.
    nested: Vec<usize>,
    /// The last `Before` dump with no `After` dump, of a pass on exactly this scope.
    pending_on: Option<usize>,
    /// The same for a pass on a part inside it.
    pending_inside: Option<usize>,
}

/// For each `Before` dump, the `After` dump of the same run of its pass, if the log has one.
pub(super) fn pair_runs(steps: &[Step]) -> Vec<Option<usize>> {
    let mut completions = vec![None; steps.len()];
    let mut unfinished: Vec<usize> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        match step.header.when {
            Some(When::Before) => unfinished.push(index),
            Some(When::After) if !step.header.is_internal => {
                let start = unfinished.len().saturating_sub(MAX_SEARCHED_RUNS);
                let is_same_run = |&other: &usize| {
                    steps[other].pass() == step.pass() && steps[other].program == step.program
                };
                if let Some(position) = unfinished[start..].iter().rposition(is_same_run) {
                    completions[unfinished.remove(start + position)] = Some(index);
                }
            }
            _ => {}
        }
    }
    completions
}

/// The cause of each step. `completions` is the result of [`pair_runs`].
pub(super) fn find_causes(steps: &[Step], dumps: &[Dump], completions: &[Option<usize>]) -> Vec<Cause> {
    let mut histories: FxHashMap<usize, History<'_>> = FxHashMap::default();
    let mut causes = Vec::with_capacity(steps.len());
    for (index, (step, dump)) in steps.iter().zip(dumps).enumerate() {
        let history = histories.entry(step.program).or_default();
        causes.push(history.find_cause(index, step, dump));
        if !step.header.is_internal {
            history.record_dump(index, dump);
        }
        if completions[index].is_none() && !step.header.unchanged && !step.header.is_internal {
            history.record_pass(index, step, dump);
        }
    }
    causes
}

impl<'s> History<'s> {
    fn find_cause(&self, index: usize, step: &Step, dump: &Dump) -> Cause {
        let scope = dump.fragments.first().map_or(&[][..], |fragment| &fragment.scope);
        let enclosing = || (0..=scope.len()).filter_map(|length| self.scopes.get(&scope[..length]));
        let own = self.scopes.get(scope);
        let dumped_at = enclosing().filter_map(|history| history.dumped_at).max();
        let mut cause = Cause { step: index, earliest: index, has_run: true };
        if step.header.when == Some(When::Before) {
            let pending = enclosing().filter_map(|history| history.pending_on).max();
            let pending = pending.max(own.and_then(|history| history.pending_inside));
            match pending {
                Some(pending) if Some(pending) >= dumped_at => cause.step = pending,
                _ => cause.has_run = false,
            }
            cause.earliest = cause.step;
        }
        if let Some(dumped_at) = dumped_at
            && !step.header.is_internal
            && dump.has_ir()
            && dump.extent == Extent::All
        {
            // The pass of a `Before` dump ran after that dump.
            if enclosing().any(|history| history.pending_on == Some(dumped_at)) {
                cause.earliest = dumped_at;
            }
            for candidates in [own.map_or(&[][..], |history| &history.nested), &self.interprocedural] {
                if let Some(&first) = candidates.get(candidates.partition_point(|&other| other <= dumped_at))
                {
                    cause.earliest = cause.earliest.min(first);
                }
            }
        }
        cause
    }

    fn record_dump(&mut self, index: usize, dump: &'s Dump) {
        if !dump.has_ir() || dump.extent != Extent::All {
            return;
        }
        if dump.fragments.is_empty() {
            self.scopes.entry(&[]).or_default().dumped_at = Some(index);
        }
        for fragment in &dump.fragments {
            self.scopes.entry(&fragment.scope).or_default().dumped_at = Some(index);
        }
    }

    fn record_pass(&mut self, index: usize, step: &'s Step, dump: &'s Dump) {
        let is_pending = step.header.when == Some(When::Before);
        let other_scopes = dump.fragments.iter().skip(1).map(|fragment| &fragment.scope);
        for scope in std::iter::once(&step.scope).chain(other_scopes) {
            for length in 0..scope.len() {
                let history = self.scopes.entry(&scope[..length]).or_default();
                history.nested.push(index);
                if is_pending {
                    history.pending_inside = Some(index);
                }
            }
            let history = self.scopes.entry(scope).or_default();
            if dump.extent != Extent::All {
                history.nested.push(index);
            }
            if is_pending {
                history.pending_on = Some(index);
            }
        }
        if step.header.may_change_callers {
            self.interprocedural.push(index);
        }
    }
}
