//! The user's position in a timeline, and the moves that are still to be made.

use crate::ir::Op;
use crate::matching::Direction;
use crate::series::{Step, When};
use crate::task::Job;
use crate::workspace::timeline::Timeline;
use crate::workspace::view::{Baseline, NavigationTarget, SnapshotId, list_steps_from};

/// A move that has not been handed to the view yet.
pub enum PendingMove {
    To {
        index: usize,
        navigation: NavigationTarget,
    },
    /// Forward by this many changes, or backward if negative.
    Skip(i32),
}

/// A function in one snapshot.
#[derive(Clone, Copy)]
pub struct FunctionFilter {
    pub snapshot: SnapshotId,
    pub function: Op,
}

/// The user's position in a timeline.
pub struct TimelineCursor {
    /// The view stays in its function.
    pub is_pinned: bool,
    /// Programs that were compiled on the side are stepped through too.
    pub shows_side_programs: bool,
    /// What snapshots are compared with, in place of their predecessors.
    pub baseline: Option<Baseline>,
    /// The answer to the last question, or the state of the work on it.
    pub message: Option<String>,
    /// The function whose passes alone are stepped through.
    pub(super) function_filter: Option<FunctionFilter>,
    /// If set, a flag for each step: only those passes, on one function, are stepped through.
    pub(super) function_passes: Option<Vec<bool>>,
    pub(super) function_passes_job: Job<Vec<bool>>,
    /// While a step is being built, further ones wait here. The screen then keeps up with a held key.
    pub(super) pending_move: Option<PendingMove>,
    /// The direction of the last move, in which the next snapshot is prefetched.
    pub(super) direction: Direction,
    /// The pass to return to, once a log that is being rewritten has reached it.
    pub(super) awaited_pass: Option<PassPosition>,
    /// The pass that was the baseline, until a log that is being rewritten has reached it.
    pub(super) awaited_baseline: Option<PassPosition>,
}

impl Default for TimelineCursor {
    fn default() -> Self {
        Self {
            is_pinned: false,
            shows_side_programs: false,
            baseline: None,
            message: None,
            function_filter: None,
            function_passes: None,
            function_passes_job: Job::default(),
            pending_move: None,
            direction: Direction::Forward,
            awaited_pass: None,
            awaited_baseline: None,
        }
    }
}

impl TimelineCursor {
    /// Whether only the passes on one function are stepped through.
    pub fn is_limited_to_function(&self) -> bool {
        self.function_filter.is_some()
    }

    /// Whether the displayed snapshot is from before a rewrite, and the new log has not reached its pass.
    pub fn is_awaiting_pass(&self) -> bool {
        self.awaited_pass.is_some()
    }

    /// Whether the step at `index` is one of those that are stepped through.
    pub fn includes(&self, timeline: &Timeline, index: usize) -> bool {
        (self.shows_side_programs || !timeline.steps()[index].side)
            && self.function_passes.as_ref().is_none_or(|flags| flags.get(index) == Some(&true))
    }

    /// The steps that are stepped through after `index`, or before it, nearest first.
    pub(super) fn list_steps(&self, timeline: &Timeline, index: usize, direction: Direction) -> Vec<usize> {
        let mut indices = list_steps_from(timeline, index, direction);
        indices.retain(|&index| self.includes(timeline, index));
        indices
    }

    pub(super) fn set_move(&mut self, pending_move: Option<PendingMove>, direction: Direction) {
        self.pending_move = pending_move;
        self.direction = direction;
        self.message = None;
        self.awaited_pass = None;
    }
}

/// Identifies a step in terms that hold for another run of the same compiler.
pub struct PassPosition {
    pub pass: String,
    when: Option<When>,
    scope: Option<String>,
    /// How many earlier steps have the same pass and scope.
    occurrence: usize,
    is_cut: bool,
    index: usize,
    step_count: usize,
}

impl PassPosition {
    pub fn new(timeline: &Timeline, index: usize) -> Self {
        let steps = timeline.steps();
        let step = &steps[index];
        let mut position = Self {
            pass: step.pass().to_owned(),
            when: step.header.when,
            scope: step.scope_text(),
            occurrence: 0,
            is_cut: step.cut,
            index,
            step_count: steps.len(),
        };
        position.occurrence = steps[..index].iter().filter(|step| position.matches(step)).count();
        position
    }

    fn matches(&self, step: &Step) -> bool {
        step.pass() == self.pass && step.header.when == self.when && step.scope_text() == self.scope
    }

    /// The step to show in `timeline`, or `None` if the run may yet reach this position.
    pub fn find(&self, timeline: &Timeline) -> Option<usize> {
        let steps = timeline.steps();
        if let Some(index) =
            (0..steps.len()).filter(|&index| self.matches(&steps[index])).nth(self.occurrence)
        {
            let is_being_written =
                steps[index].cut && !self.is_cut && !steps[index].header.failed && index + 1 == steps.len();
            return (!is_being_written).then_some(index);
        }
        // The run has failed earlier, or is as long as the old one and lacks the pass.
        let failure = steps.iter().position(|step| step.header.failed);
        failure.or((steps.len() >= self.step_count).then_some(self.index))
    }
}
