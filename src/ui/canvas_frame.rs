//! The graph as one frame shows it.

use std::sync::Arc;

use crate::app::ViewState;
use crate::geometry::Rect;
use crate::scene::{DisplayList, FrameParams, Highlights, Theme, ViewTransform};
use crate::workspace::view::{BuiltScene, SceneTransition};

/// What the renderer draws under egui's panels.
pub struct CanvasFrame {
    built: Arc<BuiltScene>,
    highlights: Highlights,
    theme: Theme,
    transform: ViewTransform,
    transition: Option<SceneTransition>,
    is_zooming: bool,
}

impl CanvasFrame {
    /// The current state of `view`, in `area`, which is in pixels.
    pub(super) fn new(view: &ViewState, theme: Theme, area: Rect, pixels_per_point: f32) -> Self {
        Self {
            built: view.displayed().built.clone(),
            highlights: view.displayed().highlights.clone(),
            theme,
            transform: view.camera.get_current().camera.to_view_transform(area, pixels_per_point.into()),
            transition: view.transition.clone(),
            is_zooming: view.camera.is_zooming(),
        }
    }

    /// The parameters for the renderer.
    pub fn to_params(&self) -> FrameParams<'_> {
        FrameParams {
            transition: self.transition.as_ref().map(SceneTransition::to_frame_transition),
            is_zooming: self.is_zooming,
            is_interactive: true,
            ..FrameParams::new(&self.built.scene, &self.highlights, &self.theme, self.transform)
        }
    }

    /// The visible boxes and labels.
    pub fn build_display_list(&self) -> DisplayList {
        self.to_params().build_display_list(&self.built.graph)
    }
}
