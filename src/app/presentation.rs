//! The session's views as slides, and playback through the passes.

use crate::geometry::Size;
use crate::task::Job;
use crate::workspace::session::NamedView;
use crate::workspace::view::SceneUpdate;

/// How long playback stays on each pass once everything has stopped moving.
const DWELL_SECONDS: f64 = 1.1;

/// What the scene of a slide depends on.
#[derive(PartialEq)]
pub struct SlideKey {
    pub view: NamedView,
    /// The revision of the displayed view, from which the transition starts.
    pub revision: u64,
    pub viewport_size: Size,
}

/// The text under the picture in a presentation.
#[derive(Default)]
pub struct Caption {
    /// The slide's caption, or the pass.
    pub text: String,
    /// The position among the slides or the passes.
    pub position: String,
}

/// The slide that is shown, and the next one, prepared.
#[derive(Default)]
pub struct Presentation {
    /// The index of the named view that was last gone to.
    pub(super) slide: Option<usize>,
    /// During playback, the time until the next pass.
    remaining_seconds: Option<f64>,
    prepared_key: Option<SlideKey>,
    prepared_scene: Option<SceneUpdate>,
    job: Job<SceneUpdate>,
}

impl Presentation {
    /// Whether the passes are playing.
    pub fn is_playing(&self) -> bool {
        self.remaining_seconds.is_some()
    }

    /// Whether the next slide can be shown at once.
    pub fn has_prepared_slide(&self) -> bool {
        self.prepared_scene.is_some()
    }

    pub(super) fn start_playback(&mut self) {
        self.remaining_seconds = Some(DWELL_SECONDS / 2.0);
    }

    pub(super) fn stop_playback(&mut self) {
        self.remaining_seconds = None;
    }

    /// Counts down `seconds` of playback. Returns whether the next pass is due.
    pub(super) fn advance_playback(&mut self, seconds: f64) -> bool {
        let Some(remaining_seconds) = &mut self.remaining_seconds else { return false };
        *remaining_seconds -= seconds;
        let is_due = *remaining_seconds <= 0.0;
        if is_due {
            *remaining_seconds = DWELL_SECONDS;
        }
        is_due
    }

    pub(super) fn is_prepared_for(&self, key: &SlideKey) -> bool {
        self.prepared_key.as_ref() == Some(key)
    }

    pub(super) fn set_preparation(&mut self, key: SlideKey, job: Job<SceneUpdate>) {
        self.prepared_key = Some(key);
        self.prepared_scene = None;
        self.job = job;
    }

    /// Ends the preparation, and returns its scene if it has one.
    pub(super) fn take_prepared(&mut self) -> Option<SceneUpdate> {
        self.prepared_key = None;
        self.job.cancel();
        self.prepared_scene.take()
    }

    pub(super) fn poll(&mut self) {
        // A slide that cannot be built is reported if the user goes there.
        if let Some(Ok(update)) = self.job.poll_once() {
            self.prepared_scene = Some(update);
        }
    }
}
