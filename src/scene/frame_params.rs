//! Everything that determines one frame.

use super::Scene;
use super::color::Color;
use super::highlight::Highlight;
use super::highlights::Highlights;
use super::level_of_detail::FAR_ZOOM;
use super::node_style::NEUTRAL_ACCENT;
use super::strokes::Pen;
use super::theme::Theme;
use super::view_transform::ViewTransform;
use crate::geometry::{Point, Rect};
use crate::graph::{EdgeKind, NodeId};
use crate::profile::Amount;

/// Everything that determines one frame.
#[derive(Clone, Copy)]
pub struct FrameParams<'a> {
    /// What is drawn.
    pub scene: &'a Scene,
    /// What is highlighted in it.
    pub highlights: &'a Highlights,
    /// Its colours.
    pub theme: &'a Theme,
    /// Where it appears.
    pub transform: ViewTransform,
    /// The pixels of the whole picture, of which `transform` may cover a part. Titles stay inside it.
    pub viewport: Rect,
    /// The animation from the previous scene, while one runs.
    pub transition: Option<Transition<'a>>,
    /// The zoom is changing, so raster tiles need not have the exact scale.
    pub is_zooming: bool,
    /// More frames will follow, so the raster tiles of a huge scene may be filled in the background.
    pub is_interactive: bool,
}

/// One moment of the animation between two scenes.
#[derive(Clone, Copy)]
pub struct Transition<'a> {
    /// The scene that is being replaced.
    pub previous: &'a Scene,
    /// How its nodes relate to those of the new scene.
    pub interpolation: &'a NodeInterpolation,
    /// The progress, from 0 to 1.
    pub fraction: f32,
}

/// Where the nodes of a scene were in the previous one.
pub struct NodeInterpolation {
    /// For each node of the new scene, where its animation starts.
    pub starts: Vec<NodeStart>,
    /// For each node of the previous scene, whether the new one has it. The others fade out.
    pub is_kept: Vec<bool>,
    /// The translation from the coordinates of the previous scene to those of the new one.
    pub shift: Point,
}

/// Where the animation of a node starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeStart {
    /// Its box, in the coordinates of the new scene.
    pub rect: Rect,
    /// It was not visible, so it fades in.
    pub is_new: bool,
}

/// Equal for frames that can share tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContentKey {
    /// The [`Scene::id`].
    pub scene_id: u64,
    /// The [`Highlights::id`].
    pub highlights_id: u64,
    /// The colours.
    pub theme: Theme,
}

impl<'a> FrameParams<'a> {
    /// A still frame, whose viewport is the area of `transform`.
    pub fn new(
        scene: &'a Scene,
        highlights: &'a Highlights,
        theme: &'a Theme,
        transform: ViewTransform,
    ) -> Self {
        Self {
            scene,
            highlights,
            theme,
            transform,
            viewport: transform.area,
            transition: None,
            is_zooming: false,
            is_interactive: false,
        }
    }

    /// Whether boxes and edges come from [raster](Self::rasterize) tiles.
    pub fn is_far(&self) -> bool {
        self.transform.zoom < FAR_ZOOM
    }

    /// The key of the tiles that this frame can use.
    pub fn content_key(&self) -> ContentKey {
        ContentKey { scene_id: self.scene.id(), highlights_id: self.highlights.id(), theme: *self.theme }
    }

    /// The thickness of an edge or a border that is not highlighted, in whole pixels.
    pub fn line_width(&self) -> f32 {
        let weight = if self.theme.is_bold { 1.6 } else { 1.0 };
        (weight * (1.25 * self.transform.scale).max(self.transform.pixels_per_point())).round() as f32
    }

    /// The pen for the strokes of `kind` with `highlight`.
    pub fn create_pen(&self, kind: EdgeKind, highlight: Highlight) -> Pen {
        let mut pen = Pen::new(self.theme, kind, highlight);
        if kind == EdgeKind::Ghost {
            pen.color = self.theme.ghost_edge_color(self.ghost_color());
        }
        pen
    }

    pub(super) fn ghost_color(&self) -> Color {
        if self.scene.is_reversed { self.theme.added } else { self.theme.removed }
    }

    /// The value by which `node` is coloured, if heat is on.
    pub fn heat_value(&self, node: NodeId) -> Option<Amount> {
        self.highlights.heat_map()?.value(node)
    }

    pub(super) fn heat_color(&self, node: NodeId) -> Option<Color> {
        let heat_map = self.highlights.heat_map()?;
        Some(self.theme.heat_color(heat_map.scale.warmth(heat_map.value(node)?)?))
    }

    pub(super) fn accent(&self, node: NodeId) -> Color {
        // With heat on, any other colour would be read as a value.
        if self.highlights.heat_map().is_some() {
            return self.heat_color(node).unwrap_or(NEUTRAL_ACCENT);
        }
        self.scene.node_style(node).accent
    }
}
