//! A view together with its scene and its selection.

use std::sync::Arc;

use super::selection::Selection;
use super::viewport::Viewport;
use super::{Layout, View};
use crate::analysis::hierarchy::Item;
use crate::analysis::{Document, Metric};
use crate::geometry::{Rect, Size};
use crate::graph::{Content, Delta, Graph, NodeId};
use crate::scene::{Camera, Highlights, Scene, Style};
use crate::task::{Cancellation, Cancelled};
use crate::workspace::metrics::FunctionMetrics;

/// Below this zoom a fitted drawing cannot be read, so the first picture shows its first ops.
const MIN_INITIAL_ZOOM: f64 = 0.36;

/// A graph and its scene.
pub struct BuiltScene {
    /// What is shown.
    pub graph: Graph,
    /// Where it is, and how it is drawn.
    pub scene: Scene,
}

impl BuiltScene {
    pub(super) fn build(
        layout: Layout,
        style: Style,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        Ok(Self {
            scene: Scene::build(&layout.graph, layout.drawing, style, cancellation)?,
            graph: layout.graph,
        })
    }

    /// The item that a click on `node` selects. The ghost of a removed op has none.
    pub fn get_item(&self, node: NodeId) -> Option<Item> {
        match (self.graph.op(node), self.graph.nodes[node].content) {
            (Some(op), _) => Some(Item::Op(op)),
            (None, Content::Item(item)) => Some(item),
            (None, Content::Import(value)) => Item::defining(&self.graph.subject.document.module, value),
            (None, Content::Ghost(_)) => None,
        }
    }

    /// The rectangle around the nodes that show `items`.
    pub fn get_bounds(&self, items: &[Item]) -> Option<Rect> {
        items
            .iter()
            .filter_map(|&item| self.graph.node_of(item))
            .map(|node| self.scene.rect(node))
            .reduce(Rect::union)
    }

    /// The rectangles of the nodes in which the pass changed something.
    pub fn list_changed_rects(&self) -> impl Iterator<Item = Rect> {
        let changed_nodes =
            self.graph.nodes.keys().filter(|&node| self.graph.delta(node) != Delta::default());
        changed_nodes.map(|node| self.scene.rect(node))
    }

    /// The camera that shows everything if that can be read in `viewport_size`, and otherwise the first ops.
    pub fn get_initial_camera(&self, viewport_size: Size) -> Camera {
        let mut viewport = Viewport::new(viewport_size);
        viewport.fit(self.scene.bounds());
        let has_ops = |&node: &NodeId| !self.graph.nodes[node].is_open && self.graph.op_count(node) > 0;
        // The first ops in the text may have sunk to distant users, so the highest of them is taken.
        let early_rects = self.graph.nodes.keys().filter(has_ops).take(24).map(|node| self.scene.rect(node));
        if viewport.camera.zoom < MIN_INITIAL_ZOOM
            && let Some(rect) = early_rects.min_by_key(|rect| rect.x / 4 + rect.y)
        {
            viewport.center_within(rect.center(), self.scene.drawing.size);
        }
        viewport.camera
    }
}

/// A view and everything that is derived from it. All handles in it refer to the same subject and graph.
#[derive(Clone)]
pub struct DisplayedView {
    /// What is shown.
    pub view: View,
    /// Its graph and scene.
    pub built: Arc<BuiltScene>,
    /// What is selected.
    pub selection: Selection,
    /// The metric that colours the graph.
    pub heat: Option<Metric>,
    /// The costs of the function, once something has needed them.
    pub metrics: Option<Arc<FunctionMetrics>>,
    /// What stands out in the scene.
    pub highlights: Highlights,
}

impl DisplayedView {
    /// The document.
    pub fn document(&self) -> &Arc<Document> {
        self.view.document()
    }

    /// The first op or argument in the primary selected item.
    pub fn get_primary_leaf(&self) -> Option<Item> {
        self.selection.get_primary_leaf(&self.view.subject.hierarchy)
    }
}
