//! One open timeline with its session and its view.

use std::path::PathBuf;
use std::sync::Arc;

use super::cursor::{PassPosition, PendingMove, TimelineCursor};
use super::file_jobs::SessionWriter;
use super::history::NavigationHistory;
use super::match_editor::MatchEditor;
use super::notices::Notices;
use super::prefetch::{PrefetchOptions, Prefetcher};
use super::presentation::Presentation;
use super::probes::ProbeSet;
use super::query::Answer;
use super::view_state::ViewState;
use super::watcher::{FileWatcher, TimelineUpdate};
use crate::analysis::Metric;
use crate::profile::Profiles;
use crate::task::{Executor, Job};
use crate::workspace::attachments::Attachments;
use crate::workspace::open::Workspace;
use crate::workspace::session::SessionStore;
use crate::workspace::timeline::Timeline;
use crate::workspace::view::{Baseline, NavigationTarget, SceneContext, SnapshotChoice, SnapshotId};

/// The names of what is open.
#[derive(Clone)]
pub struct ProjectPaths {
    /// The paths as the user gave them. The demo has none.
    pub opened: Vec<PathBuf>,
    /// The absolute form of the first, unless it is a pipe.
    pub absolute: Option<PathBuf>,
}

/// An open timeline.
pub struct Project {
    /// The names of what is open.
    pub paths: ProjectPaths,
    /// The snapshots.
    pub timeline: Arc<Timeline>,
    /// Probes, links, notes and views.
    pub store: SessionStore,
    /// The measurements and the assembly.
    pub attachments: Attachments,
    /// The view.
    pub view: ViewState,
    /// The position in the timeline.
    pub cursor: TimelineCursor,
    /// Where the session's probes go.
    pub probes: ProbeSet,
    /// The summaries and costs of the snapshots.
    pub prefetcher: Prefetcher,
    /// Slides and playback.
    pub presentation: Presentation,
    pub(super) writer: SessionWriter,
    pub(super) match_editor: MatchEditor,
    pub(super) query_job: Job<Answer>,
    pub(super) watcher: FileWatcher,
    /// How many steps of the selection's dependences are highlighted.
    pub(super) trace_depth: Option<u32>,
    /// The displayed snapshot when it was last recorded in the session.
    recorded_snapshot: Option<SnapshotId>,
    pub(super) executor: Arc<dyn Executor>,
}

impl Project {
    pub(super) fn new(
        paths: ProjectPaths,
        workspace: Workspace,
        view: ViewState,
        prefetch_options: PrefetchOptions,
        executor: &Arc<dyn Executor>,
    ) -> Self {
        let Workspace { timeline, store, files, attachments, .. } = workspace;
        let mut probes = ProbeSet::default();
        probes.trace(0, &store, &timeline, executor);
        Self {
            prefetcher: Prefetcher::new(timeline.steps().len(), prefetch_options, executor),
            watcher: FileWatcher::new(&timeline, executor),
            writer: SessionWriter::new(files, &store),
            paths,
            timeline,
            store,
            attachments,
            view,
            cursor: TimelineCursor::default(),
            probes,
            presentation: Presentation::default(),
            match_editor: MatchEditor::default(),
            query_job: Job::default(),
            trace_depth: None,
            recorded_snapshot: None,
            executor: executor.clone(),
        }
    }

    /// Whether there is more than one snapshot to look at, or may soon be.
    pub fn is_series(&self) -> bool {
        self.timeline.steps().len() > 1 || self.timeline.is_streaming() || self.cursor.baseline.is_some()
    }

    /// The index of the snapshot that is displayed, or that is about to be.
    pub fn get_current_snapshot(&self) -> usize {
        let requested = self.view.requested();
        let index =
            match (&self.cursor.pending_move, requested.snapshot.as_ref().map(|target| &target.choice)) {
                (Some(PendingMove::To { index, .. }), _) | (_, Some(SnapshotChoice::Index(index))) => *index,
                _ => requested.view.snapshot.index,
            };
        index.min(self.timeline.steps().len() - 1)
    }

    /// Whether a scene, a trail or an answer is awaited.
    pub fn is_busy(&self) -> bool {
        self.view.is_busy()
            || self.cursor.pending_move.is_some()
            || self.cursor.function_passes_job.is_running()
            || self.query_job.is_running()
            || self.match_editor.is_running()
            || self.probes.is_running()
    }

    /// What a scene of this project is built from.
    pub(super) fn create_scene_context(&self) -> SceneContext {
        let mut context =
            SceneContext::new(self.timeline.clone(), self.attachments.clone(), self.view.camera.target.size);
        context.overlays.probes = self.probes.list_overlays(&self.store.session.probes);
        context.overlays.trace_depth = self.trace_depth;
        self.view.complete_context(context)
    }

    /// Takes the results of the jobs, and advances the animations by `seconds`.
    pub(super) fn update(&mut self, seconds: f64, notices: &mut Notices) {
        self.view.advance_animations(seconds);
        notices.report_about_input(self.view.poll_jobs());
        if let Some(Some(update)) = notices.report_about_input(self.watcher.poll()) {
            self.reload(update, notices);
        }
        notices.report(self.prefetcher.poll());
        notices.report(self.poll_queries());
        if let Some(Some(links)) = notices.report(self.match_editor.poll(&self.store)) {
            self.add_links(links, "Linked.");
        }
        self.presentation.poll();

        let changes = self.probes.poll(&mut self.store.session.probes);
        let displayed_index = self.view.displayed().view.snapshot.index;
        if changes.snapshots.contains(&displayed_index)
            || !changes.snapshots.is_empty() && self.view.has_pending_request()
        {
            self.view.invalidate_highlights();
        }
        // A log that is being rewritten lacks the probes' snapshots only for a while.
        if self.cursor.awaited_pass.is_none() {
            for error in changes.errors {
                notices.add_about_input(format!("{error:#}"));
            }
        }
        self.advance_playback(seconds);
    }

    /// Starts the work that commands and results have made necessary.
    pub(super) fn start_jobs(&mut self) {
        self.record_displayed_snapshot();
        self.start_pending_move();
        if self.view.needs_context() {
            self.view.start_jobs(self.create_scene_context());
        }
        self.view.start_metrics_job(&self.attachments);
        self.watcher.start_check(&self.timeline);
        if self.is_series() {
            self.prefetcher.start_summaries(&self.timeline);
            if self.view.displayed().heat.as_ref().is_some_and(|metric| Metric::BUILTIN.contains(metric)) {
                self.prefetcher.start_costs(&self.timeline);
            }
        }
        self.prepare_next_slide();
    }

    fn record_displayed_snapshot(&mut self) {
        let snapshot = self.view.displayed().view.snapshot;
        if self.recorded_snapshot.replace(snapshot) == Some(snapshot) {
            return;
        }
        let Ok(index) = snapshot.find_index(&self.timeline) else { return };
        self.store.session.shown = Some(self.store.get_dump(index));
        // After a rewrite, the filter continues with the function that the view has returned to.
        if self
            .cursor
            .function_filter
            .is_some_and(|filter| filter.snapshot.find_index(&self.timeline).is_err())
        {
            self.cursor.function_filter = self.get_displayed_function();
            self.find_function_passes();
        }
        let candidates = match self.cursor.pending_move {
            Some(_) => Vec::new(),
            None => self.cursor.list_steps(&self.timeline, index, self.cursor.direction),
        };
        self.prefetcher.set_focus(&self.timeline, index, candidates, self.cursor.baseline.clone());
    }

    /// Replaces the attachments of the kinds that `attachments` has. Measurements become the heat.
    pub(super) fn attach(&mut self, mut attachments: Attachments) {
        let snapshot = self.view.displayed().view.snapshot;
        if let Some(data) = &mut attachments.data {
            data.snapshot_key = Some(snapshot.content_key);
            self.store.record_data_file(&data.path, snapshot.index.min(self.timeline.steps().len() - 1));
        }
        if let Some(metric) = attachments.get_default_metric() {
            self.view.set_heat(Some(metric));
        }
        self.attachments.merge(attachments);
        self.view.invalidate_metrics();
        self.presentation.take_prepared();
    }

    /// Shows the same snapshots under other profiles.
    pub(super) fn set_profiles(&mut self, profiles: Profiles) {
        let timeline = Arc::new(self.timeline.with_profiles(profiles));
        self.store.replace_timeline(&timeline);
        self.watcher = FileWatcher::new(&timeline, &self.executor);
        self.replace_timeline(timeline, true);
    }

    fn reload(&mut self, update: TimelineUpdate, notices: &mut Notices) {
        notices.remove_those_about_input();
        self.store.attach(&update.timeline, update.inputs);
        self.replace_timeline(update.timeline, update.is_rewritten);
    }

    /// Finds the baseline's pass in `timeline`, which replaces the open one. Returns whether it was looked for and found.
    fn move_baseline(&mut self, timeline: &Timeline, is_rewritten: bool) -> bool {
        let is_outdated = |baseline: &mut Baseline| {
            baseline.other_run.is_none() && (is_rewritten || baseline.snapshot >= timeline.steps().len())
        };
        if let Some(baseline) = self.cursor.baseline.take_if(is_outdated) {
            self.cursor.awaited_baseline = Some(PassPosition::new(&self.timeline, baseline.snapshot));
        }
        let Some(snapshot) =
            self.cursor.awaited_baseline.as_ref().and_then(|position| position.find(timeline))
        else {
            return false;
        };
        self.set_baseline(Some(Baseline { other_run: None, snapshot }));
        true
    }

    /// Switches to a timeline that has grown or been rewritten, and returns to the same pass in it.
    fn replace_timeline(&mut self, timeline: Arc<Timeline>, is_rewritten: bool) {
        let current = self.get_current_snapshot();
        // The last dump of the old timeline may have been cut short.
        let is_outdated =
            is_rewritten || SnapshotId::new(&self.timeline, current).find_index(&timeline).is_err();
        let position = self
            .cursor
            .awaited_pass
            .take()
            .or_else(|| is_outdated.then(|| PassPosition::new(&self.timeline, current)));
        let step_count = timeline.steps().len();
        let kept_count = if is_rewritten { 0 } else { (self.timeline.steps().len() - 1).min(step_count) };
        self.prefetcher.reset(kept_count, step_count);
        timeline.set_corrections(self.store.list_corrections());
        let has_new_baseline = self.move_baseline(&timeline, is_rewritten);
        self.timeline = timeline;
        if is_rewritten {
            self.view.history = NavigationHistory::default();
        }

        self.recorded_snapshot = None;
        self.presentation.take_prepared();
        self.probes.trace(0, &self.store, &self.timeline, &self.executor);
        self.find_function_passes();
        let Some(position) = position else {
            if has_new_baseline {
                self.go_to(current, NavigationTarget::Same);
            }
            return;
        };

        // What is in progress names snapshots and ops of the old text.
        let had_query = self.query_job.is_running();
        self.query_job.cancel();
        self.match_editor.cancel();
        if self.view.requested().snapshot.is_some() {
            self.view.change_request().snapshot = None;
        }
        self.cursor.pending_move = None;
        match position.find(&self.timeline) {
            Some(index) => {
                self.go_to(index, NavigationTarget::Same);
                self.cursor.message = had_query.then(|| "The file has changed, so ask again.".to_owned());
            }
            None => {
                self.cursor.message = Some(format!(
                    "The file was rewritten. The previous run is shown until it reaches {}.",
                    position.pass
                ));
                self.cursor.awaited_pass = Some(position);
            }
        }
    }
}
