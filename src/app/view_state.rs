//! One view: what the user has asked for, what is on screen, and the jobs that lead from one to the other.

use std::sync::Arc;

use super::camera::CameraController;
use super::history::{HistoryEntry, NavigationHistory};
use super::metrics::MetricsState;
use super::search::SearchState;
use crate::analysis::Metric;
use crate::geometry::Size;
use crate::ir::Progress;
use crate::matching::Direction;
use crate::scene::Highlights;
use crate::task::{Executor, Job, TaskKind, catch_panic};
use crate::workspace::attachments::Attachments;
use crate::workspace::view::{
    CameraTarget, DisplayedView, FunctionCache, SceneContext, SceneTransition, SceneUpdate, Selection,
    ViewRequest, Viewport, build_scene,
};

/// How a request that is not yet displayed relates to the history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    /// It changes the displayed view in place.
    Edit,
    /// It leaves the displayed view, which Back then returns to.
    Jump,
    /// It returns to an entry of the history. Its handles are that entry's, and not those of the displayed view.
    Restore,
}

/// A view of a timeline.
pub struct ViewState {
    requested: ViewRequest,
    /// Set while `requested` differs from what is displayed.
    pending: Option<RequestKind>,
    displayed: DisplayedView,
    revision: u64,
    /// The camera.
    pub camera: CameraController,
    /// Set while nodes move to their positions.
    pub transition: Option<SceneTransition>,
    /// The query and its hits.
    pub search: SearchState,
    /// Back and Forward.
    pub history: NavigationHistory,
    metrics: MetricsState,
    functions: Arc<FunctionCache>,
    build_job: Job<SceneUpdate>,
    highlight_job: Job<Highlights>,
    /// The displayed highlights are out of date, and no job is replacing them.
    needs_highlights: bool,
    /// The highlights' inputs have changed since the build job started.
    has_outdated_build: bool,
    /// The view is the first picture, which is fitted again when the viewport changes.
    is_initial: bool,
    executor: Arc<dyn Executor>,
}

impl ViewState {
    pub(super) fn new(update: SceneUpdate, viewport_size: Size, executor: &Arc<dyn Executor>) -> Self {
        Self {
            camera: CameraController::new(update.place_camera(Viewport::new(viewport_size))),
            requested: ViewRequest::from_displayed(&update.displayed),
            pending: None,
            displayed: update.displayed,
            revision: 0,
            transition: None,
            search: SearchState::default(),
            history: NavigationHistory::default(),
            metrics: MetricsState::default(),
            functions: Arc::default(),
            build_job: Job::default(),
            highlight_job: Job::default(),
            needs_highlights: false,
            has_outdated_build: false,
            is_initial: true,
            executor: executor.clone(),
        }
    }

    /// What is on screen.
    pub fn displayed(&self) -> &DisplayedView {
        &self.displayed
    }

    /// What the user has asked for. Menus show its options.
    pub fn requested(&self) -> &ViewRequest {
        &self.requested
    }

    /// Counts the replacements of the displayed view.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether a request is still to be displayed.
    pub fn has_pending_request(&self) -> bool {
        self.pending.is_some()
    }

    /// Whether a scene, highlights, hits or costs are awaited.
    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
            || self.needs_highlights
            || self.highlight_job.is_running()
            || self.search.is_running()
            || self.metrics.is_running()
    }

    /// Whether the next frame differs from this one.
    pub fn is_animating(&self) -> bool {
        self.camera.is_moving() || self.transition.is_some()
    }

    /// Whether a panel that needs the function's costs has to ask for them.
    pub fn lacks_metrics(&self) -> bool {
        self.displayed.metrics.is_none() && !self.metrics.is_requested()
    }

    /// Changes the request in a way that names no handle, and supersedes the job that is building it.
    pub(super) fn change_request(&mut self) -> &mut ViewRequest {
        self.build_job.cancel();
        self.pending = self.pending.or(Some(RequestKind::Edit));
        &mut self.requested
    }

    /// Like [`change_request`](Self::change_request), for a change that names handles of the displayed view.
    pub(super) fn change_displayed(&mut self, kind: RequestKind) -> &mut ViewRequest {
        self.rebase_request();
        self.is_initial = false;
        if self.pending != Some(RequestKind::Jump) {
            self.pending = Some(kind);
        }
        self.change_request()
    }

    /// Discards the request if it leads to another function, where the displayed view's handles mean nothing.
    fn rebase_request(&mut self) {
        let leaves_function = self.requested.get_function_target().function != self.displayed.view.function();
        if self.pending == Some(RequestKind::Restore) || leaves_function {
            self.discard_request();
        }
    }

    pub(super) fn discard_request(&mut self) {
        self.build_job.cancel();
        self.pending = None;
        self.requested = ViewRequest::from_displayed(&self.displayed);
    }

    /// Replaces the selection of the displayed view, at once.
    pub(super) fn set_selection(&mut self, selection: Selection) {
        self.rebase_request();
        self.requested.selection = selection.clone();
        self.displayed.selection = selection;
        self.restart_jobs();
    }

    pub(super) fn set_heat(&mut self, heat: Option<Metric>) {
        self.requested.heat.clone_from(&heat);
        self.displayed.heat = heat;
        self.restart_jobs();
    }

    pub(super) fn request_metrics(&mut self) {
        self.metrics.request();
    }

    /// Discards the metrics, because the attachments have changed.
    pub(super) fn invalidate_metrics(&mut self) {
        self.metrics.reset(self.displayed.metrics.take());
        self.restart_jobs();
    }

    fn restart_jobs(&mut self) {
        self.build_job.cancel();
        self.invalidate_highlights();
    }

    pub(super) fn invalidate_highlights(&mut self) {
        self.highlight_job.cancel();
        self.needs_highlights = true;
        self.has_outdated_build = true;
    }

    pub(super) fn set_search_text(&mut self, text: String) {
        self.search.start(text, self.displayed.document(), &self.executor);
    }

    /// Sets the size of the viewport.
    pub(super) fn resize(&mut self, size: Size) {
        let built = &self.displayed.built;
        let before = self.camera.target;
        self.camera.target.size = size;
        if self.is_initial && before.camera == built.get_initial_camera(before.size) {
            self.camera = CameraController::new(Viewport { camera: built.get_initial_camera(size), size });
        }
        // A panel that opens must not cover the selection.
        if let Some(rect) = built.get_bounds(&self.displayed.selection.items)
            && before.get_visible_area(0).contains(rect)
            && !self.camera.target.get_visible_area(0).contains(rect)
        {
            self.camera.target.focus(rect);
        }
    }

    /// Adds the displayed position to the history, before a jump that needs no new scene.
    pub(super) fn record_position(&mut self) {
        self.history.push(self.create_history_entry());
    }

    fn create_history_entry(&self) -> HistoryEntry {
        let DisplayedView { view, selection, .. } = &self.displayed;
        HistoryEntry {
            view: view.clone(),
            selection: Selection { edge: None, ..selection.clone() },
            camera: self.camera.target.camera,
        }
    }

    pub(super) fn navigate_history(&mut self, direction: Direction) {
        let current = match (self.pending, self.requested.camera) {
            // The position before a jump that has not arrived is the displayed one.
            (Some(RequestKind::Jump), _) if direction == Direction::Backward => {
                return self.discard_request();
            }
            (Some(RequestKind::Restore), CameraTarget::Position(camera)) => HistoryEntry {
                view: self.requested.view.clone(),
                selection: self.requested.selection.clone(),
                camera,
            },
            _ => self.create_history_entry(),
        };
        let entry = match direction {
            Direction::Backward => self.history.go_back(current),
            Direction::Forward => self.history.go_forward(current),
        };
        let Some(HistoryEntry { view, selection, camera }) = entry else { return };
        let request = ViewRequest::new(view, selection, self.displayed.heat.clone());
        *self.change_request() = ViewRequest { camera: CameraTarget::Position(camera), ..request };
        self.pending = Some(RequestKind::Restore);
        self.is_initial = false;
    }

    /// Adds this view's camera, hits and caches to `context`.
    pub(super) fn complete_context(&self, mut context: SceneContext) -> SceneContext {
        context.overlays.hits = self.search.hits.clone();
        SceneContext {
            viewport: self.camera.target,
            previous: Some(self.displayed.clone()),
            functions: self.functions.clone(),
            ..context
        }
    }

    /// Whether [`start_jobs`](Self::start_jobs) has a scene or highlights to start on.
    pub(super) fn needs_context(&self) -> bool {
        self.needs_highlights || self.pending.is_some() && !self.build_job.is_running()
    }

    /// Starts to build the requested scene, and the highlights of the displayed one, where they are due.
    pub(super) fn start_jobs(&mut self, context: SceneContext) {
        if std::mem::take(&mut self.needs_highlights) {
            let displayed = self.displayed.clone();
            let SceneContext { timeline, overlays, .. } = context.clone();
            self.highlight_job = Job::spawn(&self.executor, TaskKind::Compute, move |_| {
                Ok(displayed.compute_highlights(&timeline, &overlays))
            });
        }
        if self.pending.is_some() && !self.build_job.is_running() {
            let request = self.requested.clone();
            self.has_outdated_build = false;
            // It waits for documents that other jobs are reading, so it must not occupy a thread of the pool.
            self.build_job = Job::spawn(&self.executor, TaskKind::Blocking, move |cancellation| {
                build_scene(request, &context, &Progress::new(cancellation))
            });
        }
    }

    pub(super) fn start_metrics_job(&mut self, attachments: &Attachments) {
        self.metrics.start_if_needed(&self.displayed, attachments, &self.executor);
    }

    /// Advances the animations by `seconds`.
    pub(super) fn advance_animations(&mut self, seconds: f64) {
        self.camera.advance(seconds);
        if let Some(transition) = &mut self.transition {
            transition.advance(seconds);
        }
        self.transition.take_if(|transition| transition.is_finished());
    }

    /// Takes the results of the jobs.
    pub(super) fn poll_jobs(&mut self) -> anyhow::Result<()> {
        match self.build_job.poll_once() {
            Some(Ok(update)) => {
                let has_outdated_highlights = self.has_outdated_build;
                self.show(update);
                self.needs_highlights = has_outdated_highlights;
            }
            Some(Err(error)) => {
                self.discard_request();
                return Err(error);
            }
            None => {}
        }
        if let Some(highlights) = self.highlight_job.poll_once() {
            self.displayed.highlights = highlights?;
        }
        if let Some(metrics) = self.metrics.poll() {
            self.displayed.metrics = Some(metrics?.into());
            if self.displayed.heat.is_some() {
                self.invalidate_highlights();
            }
        }
        if self.search.poll()? {
            self.invalidate_highlights();
            if let Some(direction) = self.search.pending_step.take() {
                self.step_to_hit(direction);
            }
        }
        Ok(())
    }

    /// Shows a scene that was built ahead of time from the displayed view, as a jump.
    pub(super) fn show_prepared(&mut self, update: SceneUpdate) {
        self.pending = Some(RequestKind::Jump);
        self.is_initial = false;
        self.show(update);
        self.invalidate_highlights();
    }

    /// Replaces the displayed view.
    fn show(&mut self, update: SceneUpdate) {
        if self.pending == Some(RequestKind::Jump) {
            self.record_position();
        }
        self.camera.target = update.place_camera(self.camera.target);
        if let Some(transition) = &update.transition {
            self.camera.shift_current(transition.get_shift());
        }
        if let CameraTarget::Flight(_) = update.camera {
            self.camera.start_flight(update.is_continuous);
        } else if !update.is_continuous {
            self.camera.jump_to_target();
        }
        // A scene that was reused continues the transition that it is in.
        if update.transition.is_some() || !update.is_continuous {
            self.transition = update.transition;
        }

        let previous = std::mem::replace(&mut self.displayed, update.displayed);
        self.revision += 1;
        self.discard_request();
        self.highlight_job.cancel();
        Arc::make_mut(&mut self.functions).record(&previous.view, &self.displayed.view);
        if !update.is_same_subject {
            self.metrics.reset(previous.metrics);
        } else if self.displayed.metrics.is_none() {
            self.displayed.metrics = previous.metrics;
        }
        if !update.is_same_document {
            self.search.restart(self.displayed.document(), &self.executor);
        }
        // The first click needs the function's dependences.
        let subject = self.displayed.view.subject.clone();
        let compute_flow = move || _ = catch_panic(|| Ok(subject.flow()));
        self.executor.spawn(TaskKind::Compute, Box::new(compute_flow));
    }
}
