//! Moves a project through its slides, and plays its passes.

use super::presentation::{Caption, SlideKey};
use super::project::Project;
use crate::ir::Progress;
use crate::matching::Direction;
use crate::task::{Job, TaskKind};
use crate::workspace::session::NamedView;
use crate::workspace::view::{NavigationTarget, SnapshotChoice, ViewRequest, build_scene};

impl Project {
    /// The index of the named view that was last gone to.
    pub(super) fn get_slide(&self) -> Option<usize> {
        self.presentation.slide.filter(|&slide| slide < self.store.session.views.len())
    }

    pub(super) fn go_to_slide(&mut self, index: usize) {
        let Some(view) = self.store.session.views.get(index).cloned() else { return };
        self.presentation.slide = Some(index);
        self.presentation.stop_playback();
        match self.store.find_step(view.at) {
            Some(step) => self.go_to(step, NavigationTarget::Named(view.into())),
            None => {
                self.cursor.message = Some(format!("The snapshot of the view “{}” is missing.", view.name))
            }
        }
    }

    pub(super) fn turn_slide(&mut self, direction: Direction) {
        self.presentation.stop_playback();
        match (self.get_slide(), direction) {
            _ if self.store.session.views.is_empty() => self.skip_to_change(direction),
            (None, _) => self.go_to_slide(0),
            (Some(slide), Direction::Forward) => self.go_to_slide(slide + 1),
            (Some(slide), Direction::Backward) => self.go_to_slide(slide.saturating_sub(1)),
        }
    }

    fn has_later_step(&self) -> bool {
        !self.cursor.list_steps(&self.timeline, self.get_current_snapshot(), Direction::Forward).is_empty()
    }

    /// Stops playback, or starts it, from the first step if this is the last.
    pub(super) fn toggle_playback(&mut self) {
        if self.presentation.is_playing() || !self.is_series() {
            return self.presentation.stop_playback();
        }
        self.presentation.start_playback();
        if !self.has_later_step()
            && let Some(&first) = self
                .cursor
                .list_steps(&self.timeline, self.get_current_snapshot(), Direction::Backward)
                .last()
        {
            self.go_to(first, NavigationTarget::Same);
        }
    }

    pub(super) fn advance_playback(&mut self, seconds: f64) {
        if self.is_busy() || self.view.is_animating() || !self.presentation.advance_playback(seconds) {
            return;
        }
        if self.has_later_step() {
            self.skip_to_change(Direction::Forward);
        } else {
            self.presentation.stop_playback();
        }
    }

    pub(super) fn create_slide_key(&self, view: &NamedView) -> SlideKey {
        SlideKey {
            view: view.clone(),
            revision: self.view.revision(),
            viewport_size: self.view.camera.target.size,
        }
    }

    /// Starts to build the scene of the next slide, once nothing else is awaited.
    pub(super) fn prepare_next_slide(&mut self) {
        let Some(view) = self.get_slide().and_then(|slide| self.store.session.views.get(slide + 1)) else {
            return;
        };
        let Some(step) = self.store.find_step(view.at) else { return };
        let key = self.create_slide_key(view);
        if self.is_busy() || self.presentation.is_playing() || self.presentation.is_prepared_for(&key) {
            return;
        }
        let mut request = ViewRequest::from_displayed(self.view.displayed());
        let navigation = NavigationTarget::Named(view.clone().into());
        request.snapshot = Some(self.create_snapshot_target(SnapshotChoice::Index(step), navigation));
        let context = self.create_scene_context();
        let job = Job::spawn(&self.executor, TaskKind::Blocking, move |cancellation| {
            build_scene(request, &context, &Progress::new(cancellation))
        });
        self.presentation.set_preparation(key, job);
    }

    /// The text under the picture in a presentation: a message, else the slide's caption, else the pass.
    pub fn get_caption(&self) -> Caption {
        if let Some(message) = &self.cursor.message {
            return Caption { text: message.clone(), position: String::new() };
        }
        let views = &self.store.session.views;
        let current = self.get_current_snapshot();
        if let Some(slide) = self.get_slide()
            && !self.presentation.is_playing()
            && self.store.find_step(views[slide].at) == Some(current)
        {
            let NamedView { name, caption, .. } = &views[slide];
            let text = if caption.is_empty() { name } else { caption }.clone();
            return Caption { text, position: format!("{} / {}", slide + 1, views.len()) };
        }
        if !self.is_series() {
            return Caption::default();
        }
        let steps = self.timeline.steps();
        Caption {
            text: steps[self.timeline.cause(current)].pass().to_owned(),
            position: format!("#{current} of {}", steps.len()),
        }
    }
}
