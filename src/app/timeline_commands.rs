//! Carries out a `TimelineCommand`.

use std::path::PathBuf;

use anyhow::Context;

use super::command::TimelineCommand;
use super::cursor::{FunctionFilter, PendingMove};
use super::history::NavigationHistory;
use super::project::Project;
use super::query::{Answer, find_divergence, find_origin};
use super::view_state::RequestKind;
use crate::ir::Progress;
use crate::matching::Direction;
use crate::task::{Job, TaskKind};
use crate::workspace::timeline::Timeline;
use crate::workspace::view::{Baseline, NavigationTarget, SnapshotChoice, SnapshotTarget};

impl Project {
    pub(super) fn apply_timeline_command(&mut self, command: TimelineCommand) -> anyhow::Result<()> {
        let current = self.get_current_snapshot();
        match command {
            TimelineCommand::SkipToChange(direction) => self.skip_to_change(direction),
            TimelineCommand::Step(direction) => {
                if let Some(&index) = self.cursor.list_steps(&self.timeline, current, direction).first() {
                    self.go_to(index, NavigationTarget::Same);
                }
            }
            TimelineCommand::GoTo(index) => self.go_to(index, NavigationTarget::Same),
            TimelineCommand::FindPass(text) => self.find_pass(&text),
            TimelineCommand::ToggleBaseline => {
                let baseline = Baseline { other_run: None, snapshot: current };
                self.set_baseline(self.cursor.baseline.is_none().then_some(baseline));
                self.go_to(current, NavigationTarget::Same);
            }
            TimelineCommand::TogglePin => self.cursor.is_pinned = !self.cursor.is_pinned,
            TimelineCommand::ToggleFunctionPasses => {
                let is_enabled = !self.cursor.is_limited_to_function();
                self.cursor.function_filter = self.get_displayed_function().filter(|_| is_enabled);
                self.find_function_passes();
            }
            TimelineCommand::ToggleSidePrograms => {
                self.cursor.shows_side_programs = !self.cursor.shows_side_programs
            }
            TimelineCommand::Blame => {
                let displayed = self.view.displayed();
                let op = displayed
                    .selection
                    .get_primary()
                    .and_then(|item| item.op())
                    .context("Select an op first.")?;
                let index = displayed.view.snapshot.find_index(&self.timeline)?;
                self.start_query(
                    "Looking for the pass that introduced the op…",
                    move |timeline, progress| find_origin(timeline, index, op, progress),
                );
            }
            TimelineCommand::TurnSlide(direction) => self.turn_slide(direction),
            TimelineCommand::GoToSlide(index) => self.go_to_slide(index),
            TimelineCommand::TogglePlayback => self.toggle_playback(),
            TimelineCommand::GoToProbe { probe, step } => {
                let Some(trail) = self.probes.trails.get(probe) else { return Ok(()) };
                let ops = trail.stops.get(&step).filter(|ops| !ops.is_empty()).cloned();
                self.probes.followed = Some(probe);
                self.go_to(step, ops.map_or(NavigationTarget::Same, NavigationTarget::Ops));
            }
            TimelineCommand::ToggleFollowedProbe(index) => {
                let is_new = self.probes.followed != Some(index) && index < self.probes.trails.len();
                self.probes.followed = is_new.then_some(index);
            }
        }
        Ok(())
    }

    pub(super) fn go_to(&mut self, index: usize, navigation: NavigationTarget) {
        let direction =
            if index < self.get_current_snapshot() { Direction::Backward } else { Direction::Forward };
        self.cursor.set_move(Some(PendingMove::To { index, navigation }), direction);
    }

    pub(super) fn skip_to_change(&mut self, direction: Direction) {
        let pending_count =
            if let Some(PendingMove::Skip(count)) = self.cursor.pending_move { count } else { 0 };
        let count = pending_count + if direction == Direction::Forward { 1 } else { -1 };
        self.cursor.set_move((count != 0).then_some(PendingMove::Skip(count)), direction);
    }

    /// Goes to the next pass whose name contains `text`, wrapping around at the end.
    fn find_pass(&mut self, text: &str) {
        let text = text.to_lowercase();
        let steps = self.timeline.steps();
        let current = self.get_current_snapshot();
        let is_match = |&index: &usize| {
            let cause = &steps[self.timeline.cause(index)];
            let names = [cause.pass(), &cause.header.class];
            self.cursor.includes(&self.timeline, index)
                && names.iter().any(|name| name.to_lowercase().contains(&text))
        };
        match (current + 1..steps.len()).chain(0..=current).find(is_match) {
            Some(index) => self.go_to(index, NavigationTarget::Same),
            None => self.cursor.message = Some(format!("No pass has “{text}” in its name.")),
        }
    }

    /// Hands the pending move to the view. A jump supersedes a step that is being built, and a step waits for it.
    pub(super) fn start_pending_move(&mut self) {
        let is_jump = matches!(
            self.cursor.pending_move,
            Some(PendingMove::To { navigation: NavigationTarget::Ops(_) | NavigationTarget::Named(_), .. })
        );
        if !is_jump && self.view.requested().snapshot.is_some() {
            return;
        }
        let target = match self.cursor.pending_move.take() {
            None => return,
            Some(PendingMove::To { index, navigation }) => {
                self.prefetcher.cancel_next_snapshot();
                self.create_snapshot_target(SnapshotChoice::Index(index), navigation)
            }
            Some(PendingMove::Skip(count)) => {
                let direction = if count > 0 { Direction::Forward } else { Direction::Backward };
                let candidates =
                    self.cursor.list_steps(&self.timeline, self.get_current_snapshot(), direction);
                let choice = SnapshotChoice::Changed { candidates, count: count.unsigned_abs() as usize };
                self.create_snapshot_target(choice, NavigationTarget::Same)
            }
        };
        if let NavigationTarget::Named(view) = &target.navigation {
            let is_prepared = self.presentation.is_prepared_for(&self.create_slide_key(view))
                && !self.view.has_pending_request();
            if let Some(update) = self.presentation.take_prepared().filter(|_| is_prepared) {
                return self.view.show_prepared(update);
            }
        }
        let request =
            if is_jump { self.view.change_displayed(RequestKind::Jump) } else { self.view.change_request() };
        request.snapshot = Some(target);
    }

    pub(super) fn create_snapshot_target(
        &self,
        choice: SnapshotChoice,
        navigation: NavigationTarget,
    ) -> SnapshotTarget {
        SnapshotTarget {
            choice,
            navigation,
            baseline: self.cursor.baseline.clone(),
            is_pinned: self.cursor.is_pinned,
            followed_probe: self.probes.get_followed_stops(),
            frames_changes: self.presentation.is_playing(),
        }
    }

    pub(super) fn set_baseline(&mut self, baseline: Option<Baseline>) {
        self.cursor.baseline = baseline;
        self.cursor.awaited_baseline = None;
        // Its entries hold comparisons with the previous baseline.
        self.view.history = NavigationHistory::default();
    }

    pub(super) fn get_displayed_function(&self) -> Option<FunctionFilter> {
        let view = &self.view.displayed().view;
        Some(FunctionFilter { snapshot: view.snapshot, function: view.function().op()? })
    }

    /// Starts to find the passes that ran on the filter's function. While the timeline lacks that function's snapshot,
    /// all passes are stepped through.
    pub(super) fn find_function_passes(&mut self) {
        let filter = self.cursor.function_filter;
        let index = filter.and_then(|filter| filter.snapshot.find_index(&self.timeline).ok());
        let (Some(FunctionFilter { function, .. }), Some(index)) = (filter, index) else {
            self.cursor.function_passes = None;
            self.cursor.function_passes_job.cancel();
            return;
        };
        let timeline = self.timeline.clone();
        self.cursor.function_passes_job =
            Job::spawn(&self.executor, TaskKind::Blocking, move |cancellation| {
                Ok(timeline.list_passes_on(index, function, &Progress::new(cancellation))?)
            });
    }

    /// Opens the run at `path`, and goes to where this one first differs from it.
    pub(super) fn compare_with_run(&mut self, path: PathBuf) {
        self.start_query(
            "Looking for the first difference between the runs…",
            move |timeline, progress| find_divergence(timeline, &path, progress),
        );
    }

    fn start_query(
        &mut self,
        message: &str,
        query: impl FnOnce(&Timeline, &Progress) -> anyhow::Result<Answer> + Send + 'static,
    ) {
        let timeline = self.timeline.clone();
        self.cursor.message = Some(message.to_owned());
        self.query_job = Job::spawn(&self.executor, TaskKind::Blocking, move |cancellation| {
            query(&timeline, &Progress::new(cancellation))
        });
    }

    pub(super) fn poll_queries(&mut self) -> anyhow::Result<()> {
        if let Some(flags) = self.cursor.function_passes_job.poll_once() {
            self.cursor.function_passes = Some(flags?);
        }
        let Some(answer) = self.query_job.poll_once() else { return Ok(()) };
        self.cursor.message = None;
        let Answer { message, destination } = answer?;
        if let Some(destination) = destination {
            if destination.baseline.is_some() {
                self.set_baseline(destination.baseline);
            }
            self.go_to(destination.index, destination.navigation);
        }
        self.cursor.message = Some(message);
        Ok(())
    }
}
