//! What the vector formats share: a scene at 100% zoom, and which of its nodes they include.

use cranelift_entity::EntityRef;
use rayon::prelude::*;

use crate::geometry::{Point, Rect};
use crate::graph::{EdgeId, EdgeKind, Graph, NodeId};
use crate::scene::{DisplayList, FrameParams, Highlight, Highlights, Pen, Scene, Theme, ViewTransform};
use crate::workspace::view::BuiltScene;

/// The number of nodes or strokes that one thread writes at a time.
const BATCH_SIZE: usize = 512;

/// A near view of some or all of the nodes of a scene.
pub struct ExportRegion<'a> {
    /// The graph that the scene was built from.
    pub graph: &'a Graph,
    /// What is drawn.
    pub scene: &'a Scene,
    /// What is highlighted in it.
    pub highlights: &'a Highlights,
    /// Its colours.
    pub theme: &'a Theme,
    /// The part of the drawing that a picture shows.
    pub area: Rect,
    is_included: Vec<bool>,
}

impl<'a> ExportRegion<'a> {
    /// The margin around a drawing.
    pub const MARGIN: i32 = 24;

    /// A region with `nodes` and their ancestors.
    pub fn new(
        built: &'a BuiltScene,
        highlights: &'a Highlights,
        theme: &'a Theme,
        area: Rect,
        nodes: &[NodeId],
    ) -> Self {
        let BuiltScene { graph, scene } = built;
        let mut is_included = vec![false; graph.nodes.len()];
        for &node in nodes {
            let mut next = Some(node);
            while let Some(node) = next
                && !is_included[node.index()]
            {
                is_included[node.index()] = true;
                next = graph.nodes[node].parent;
            }
        }
        Self { graph, scene, highlights, theme, area, is_included }
    }

    /// A region with every node that touches `area`.
    pub fn of_area(built: &'a BuiltScene, highlights: &'a Highlights, theme: &'a Theme, area: Rect) -> Self {
        Self::new(built, highlights, theme, area, &built.scene.nodes_in(area))
    }

    /// A region with every node, and with space below them for a legend.
    pub fn whole(built: &'a BuiltScene, highlights: &'a Highlights, theme: &'a Theme) -> Self {
        let area = built.scene.bounds().grown(Self::MARGIN);
        let mut region = Self::new(built, highlights, theme, area, &[]);
        region.is_included.fill(true);
        if let Some(background) = region.build_legend().shapes.first() {
            let [left, top, right, _] = background.sides;
            region.area.width = area.width.max((left + right) as i32);
            region.area.height += area.height - top as i32;
        }
        region
    }

    /// Its nodes, parents first.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + Clone {
        (0..self.is_included.len()).map(NodeId::new).filter(|&node| self.has_node(node))
    }

    /// The text of the heat value that `node` shows, if heat is on.
    pub fn get_heat_figure(&self, node: NodeId) -> Option<String> {
        let value = self.create_frame(self.area, Point::default()).heat_value(node)?;
        Some(value.to_string())
    }

    pub(super) fn has_node(&self, node: NodeId) -> bool {
        self.is_included[node.index()]
    }

    /// Whether it has both ends of `edge`.
    pub(super) fn has_edge(&self, edge: EdgeId) -> bool {
        let edge = &self.graph.edges[edge];
        self.has_node(edge.from) && self.has_node(edge.to)
    }

    fn create_frame(&self, area: Rect, origin: Point) -> FrameParams<'a> {
        let transform =
            ViewTransform { origin: [origin.x.into(), origin.y.into()], scale: 1.0, zoom: 1.0, area };
        FrameParams::new(self.scene, self.highlights, self.theme, transform)
    }

    /// The pen for the strokes of `kind` with `highlight`.
    pub(super) fn create_pen(&self, kind: EdgeKind, highlight: Highlight) -> Pen {
        self.create_frame(self.area, Point::default()).create_pen(kind, highlight)
    }

    /// The thickness of a line that is not highlighted.
    pub(super) fn line_width(&self) -> f32 {
        self.create_frame(self.area, Point::default()).line_width()
    }

    /// The shapes and labels of `node`, relative to `corner`.
    pub(super) fn build_node_display_list(&self, node: NodeId, corner: Point) -> DisplayList {
        let origin = Point::default() - corner;
        let area = self.scene.bounds().grown(1024).moved(origin);
        self.create_frame(area, origin).build_node_display_list(node, self.graph)
    }

    /// The legend, relative to the corner of the area. It is empty if heat is off.
    pub(super) fn build_legend(&self) -> DisplayList {
        self.create_frame(Rect::new(Point::default(), self.area.size()), Point::default()).build_legend()
    }
}

/// Calls `write` to add each of `items` to a buffer, on all threads. The buffers are in the order of the items.
pub(super) fn write_in_batches<T: Sync, B: Default + Send>(
    items: &[T],
    write: impl Fn(&mut B, &T) + Sync,
) -> Vec<B> {
    let write_batch = |batch: &[T]| {
        let mut buffer = B::default();
        for item in batch {
            write(&mut buffer, item);
        }
        buffer
    };
    items.par_chunks(BATCH_SIZE).map(write_batch).collect()
}
