//! The total cost of each snapshot, in time for the parts that the steps dumped.

use rustc_hash::FxHashMap;

use super::{Error, Timeline};
use crate::analysis::{Cost, Costs, ProgramCost};
use crate::ir::Progress;

/// How many programs are kept to continue from. A log interleaves side programs, and a caller may work outwards
/// from one snapshot in both directions.
const MAX_KEPT_PROGRAMS: usize = 4;

/// Computes the costs of the snapshots of one timeline, in any order.
#[derive(Default)]
pub struct SnapshotCosts {
    by_snapshot: FxHashMap<usize, Cost>,
    by_content: FxHashMap<u64, Cost>,
    /// The programs of the snapshots that were costed last, oldest first.
    programs: Vec<(usize, ProgramCost)>,
}

impl SnapshotCosts {
    /// What [`Costs::of_program`] gives for the snapshot `index`.
    pub fn compute_cost(&mut self, timeline: &Timeline, index: usize) -> Result<Cost, Error> {
        if let Some(&cost) = self.by_snapshot.get(&index) {
            return Ok(cost);
        }
        let earlier = std::iter::successors(get_base(timeline, index), |&step| get_base(timeline, step));
        let pending: Vec<usize> = earlier.take_while(|step| !self.by_snapshot.contains_key(step)).collect();
        for step in pending.into_iter().rev() {
            // An unreadable snapshot is reported to the caller that asks for it.
            _ = self.compute_step(timeline, step);
        }
        self.compute_step(timeline, index)
    }

    fn compute_step(&mut self, timeline: &Timeline, index: usize) -> Result<Cost, Error> {
        let cost = match self.update_program(timeline, index) {
            Some(program) => self.keep_program(index, program),
            None => self.compute_whole(timeline, index)?,
        };
        self.by_snapshot.insert(index, cost);
        Ok(cost)
    }

    /// Applies the dump of step `index` to the program of the previous snapshot, if that was kept.
    fn update_program(&mut self, timeline: &Timeline, index: usize) -> Option<ProgramCost> {
        let base = get_base(timeline, index)?;
        let (_, program) = self.programs.remove(self.programs.iter().position(|&(step, _)| step == base)?);
        let (before, after) = timeline.catalog.series.change(index);
        if before.as_ref().is_some_and(|before| timeline.key(before) == timeline.key(&after)) {
            return Some(program);
        }
        let parse = |recipe| timeline.parsed(recipe, index, &Progress::default());
        let before = before.as_ref().map(parse).transpose().ok()?;
        let after = timeline.understood(&*parse(&after).ok()?);
        program.replace_part(before.as_ref().map(|parsed| &*parsed.module), &after)
    }

    fn compute_whole(&mut self, timeline: &Timeline, index: usize) -> Result<Cost, Error> {
        let key = timeline.content_key(index);
        if let Some(&cost) = self.by_content.get(&key) {
            return Ok(cost);
        }
        let document = timeline.document(index)?;
        let cost = match ProgramCost::new(&document) {
            Some(program) => self.keep_program(index, program),
            None => Costs::of_program(&document),
        };
        self.by_content.insert(key, cost);
        Ok(cost)
    }

    /// Returns the total of `program`.
    fn keep_program(&mut self, index: usize, program: ProgramCost) -> Cost {
        let total = program.get_total();
        if self.programs.len() == MAX_KEPT_PROGRAMS {
            self.programs.remove(0);
        }
        self.programs.push((index, program));
        total
    }
}

/// The previous snapshot, if snapshot `index` differs from it only in the part that its step dumped.
fn get_base(timeline: &Timeline, index: usize) -> Option<usize> {
    let step = &timeline.steps()[index];
    step.previous.filter(|_| !step.cut && timeline.catalog.series.is_local(index))
}
