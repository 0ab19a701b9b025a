//! Plain data to draw: a laid-out graph, indexed by position.
//!
//! A [`Scene`] is immutable, and holds no graph and no module. What changes between frames is the
//! [`ViewTransform`] and the [`Highlights`]. Together they make the [`FrameParams`], from which a [`DisplayList`] is
//! built at a cost that depends on the screen and not on the scene. A scene stores no text: the caller passes a
//! [`LabelSource`], which is asked only about visible nodes.

mod builder;
mod camera;
mod caption;
mod color;
mod display_list;
mod font;
mod frame_params;
mod heat_map;
mod highlight;
mod highlights;
mod label_source;
mod level_of_detail;
mod measure;
mod node_style;
mod raster;
mod spatial_index;
mod strokes;
#[cfg(test)]
pub(crate) mod testing;
mod theme;
mod view_transform;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cranelift_entity::{EntityRef, PrimaryMap};

pub use camera::Camera;
pub use caption::Caption;
pub use color::Color;
pub use display_list::{DisplayList, Label, Shape};
pub use font::ADVANCE;
pub use frame_params::{ContentKey, FrameParams, NodeInterpolation, NodeStart, Transition};
pub use highlight::Highlight;
pub use highlights::{HighlightInput, Highlights, ProbeTag};
pub use label_source::{InputPort, LabelSource};
pub use measure::build_diagram;
pub use strokes::{CORNER_RADIUS, Pen, Stroke};
pub use theme::Theme;
pub use view_transform::ViewTransform;

use crate::geometry::{Point, Rect};
use crate::graph::{Delta, EdgeId, Graph, LabelOptions, Look, NodeId};
use crate::layout::{Direction, Drawing};
use crate::task::{Cancellation, Cancelled};
use node_style::NodeStyle;
use spatial_index::SpatialIndex;
use strokes::Strokes;

/// How a graph is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// Which labels nodes have.
    pub labels: LabelOptions,
    /// Which way edges run.
    pub direction: Direction,
}

/// What lies under a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// A closed node, or the inside of an open one.
    Node(NodeId),
    /// An edge.
    Edge(EdgeId),
}

/// A laid-out graph, indexed by position. Clones share its tables.
#[derive(Clone)]
pub struct Scene {
    /// The boxes of the nodes and the routes of the edges.
    pub drawing: Arc<Drawing>,
    /// How it is drawn.
    pub style: Style,
    id: u64,
    /// Its ghosts are additions, not removals.
    is_reversed: bool,
    nodes: Arc<NodeTables>,
    edges: Arc<EdgeTables>,
}

struct NodeTables {
    styles: PrimaryMap<NodeId, NodeStyle>,
    /// One for each node, or none if the graph is not compared with another.
    deltas: Vec<Delta>,
    /// The nodes that are groups, widest first.
    groups: Vec<NodeId>,
    index: SpatialIndex,
}

impl NodeTables {
    fn build(graph: &Graph, drawing: &Drawing, cancellation: &Cancellation) -> Result<Self, Cancelled> {
        let mut styles = PrimaryMap::with_capacity(graph.nodes.len());
        let mut deltas = Vec::new();
        let mut groups = Vec::new();
        for node in graph.nodes.keys() {
            cancellation.check()?;
            styles.push(NodeStyle::new(graph, node));
            if graph.comparison.is_some() {
                deltas.push(graph.delta(node));
            }
            if graph.group(node).is_some() {
                groups.push(node);
            }
        }
        groups.sort_by_key(|node| -drawing.boxes[node.index()].width);
        let index = SpatialIndex::build(&drawing.boxes, drawing.size, cancellation)?;
        Ok(Self { styles, deltas, groups, index })
    }
}

struct EdgeTables {
    strokes: Strokes,
    index: SpatialIndex,
}

impl EdgeTables {
    fn build(graph: &Graph, drawing: &Drawing, cancellation: &Cancellation) -> Result<Self, Cancelled> {
        let strokes = Strokes::build(&graph.edges, &drawing.routes, cancellation)?;
        let bounds: Vec<Rect> = strokes.all.iter().map(Stroke::bounds).collect();
        let index = SpatialIndex::build(&bounds, drawing.size, cancellation)?;
        Ok(Self { strokes, index })
    }
}

impl Scene {
    /// Indexes `drawing`, which is the layout of the [diagram](build_diagram) of `graph` and `style`.
    pub fn build(
        graph: &Graph,
        drawing: Drawing,
        style: Style,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        let (edges, nodes) = rayon::join(
            || EdgeTables::build(graph, &drawing, cancellation),
            || NodeTables::build(graph, &drawing, cancellation),
        );
        Ok(Self {
            drawing: drawing.into(),
            style,
            id: allocate_id(),
            is_reversed: graph.comparison.as_ref().is_some_and(|comparison| comparison.is_reversed),
            nodes: nodes?.into(),
            edges: edges?.into(),
        })
    }

    /// A number that only this scene and its clones have.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The number of nodes, open ones included.
    pub fn node_count(&self) -> usize {
        self.nodes.styles.len()
    }

    /// The bounding box of all nodes and edges.
    pub fn bounds(&self) -> Rect {
        Rect::new(Point::default(), self.drawing.size)
    }

    /// The box of `node`.
    pub fn rect(&self, node: NodeId) -> Rect {
        self.drawing.boxes[node.index()]
    }

    /// The points of `edge`, from port to port.
    pub fn route(&self, edge: EdgeId) -> &[Point] {
        self.drawing.routes.get(edge.as_u32())
    }

    /// Whether `node` is a group that shows its children.
    pub fn is_open(&self, node: NodeId) -> bool {
        self.node_style(node).look == Look::Open
    }

    fn node_style(&self, node: NodeId) -> NodeStyle {
        self.nodes.styles[node]
    }

    fn delta(&self, node: NodeId) -> Delta {
        self.nodes.deltas.get(node.index()).copied().unwrap_or_default()
    }

    /// The nodes that touch `area`, parents before their children.
    pub fn nodes_in(&self, area: Rect) -> Vec<NodeId> {
        let mut nodes = Vec::new();
        self.nodes.index.visit_candidates(area, |index| {
            let node = NodeId::from_u32(index);
            if self.rect(node).touches(area) {
                nodes.push(node);
            }
        });
        nodes.sort_unstable();
        nodes
    }

    /// The groups that touch `area` and are at least `min_width` wide, widest first.
    fn wide_groups_in(&self, area: Rect, min_width: i32) -> impl Iterator<Item = NodeId> {
        let groups = self.nodes.groups.iter().copied();
        groups
            .take_while(move |&node| self.rect(node).width >= min_width)
            .filter(move |&node| self.rect(node).touches(area))
    }

    /// The straight segments of all edges.
    pub fn strokes(&self) -> &[Stroke] {
        &self.edges.strokes.all
    }

    /// All edges, in an order in which those that share a stroke are adjacent.
    pub fn edges_by_stroke(&self) -> &[EdgeId] {
        &self.edges.strokes.edge_order
    }

    /// Calls `visit` with the index of each stroke that touches `area`, and the stroke.
    pub fn visit_strokes_in(&self, area: Rect, mut visit: impl FnMut(u32, &Stroke)) {
        self.edges.index.visit_candidates(area, |index| {
            let stroke = &self.strokes()[index as usize];
            if stroke.bounds().touches(area) {
                visit(index, stroke);
            }
        });
    }

    /// The closed node at `point`, else the nearest edge within `tolerance`, else the innermost open node.
    pub fn pick(&self, point: Point, tolerance: i32) -> Option<Pick> {
        let node = self.nodes_in(Rect::spanning(point, point)).pop();
        if node.is_none_or(|node| self.is_open(node))
            && let Some(edge) = self.find_nearest_edge(point, tolerance)
        {
            return Some(Pick::Edge(edge));
        }
        node.map(Pick::Node)
    }

    fn find_nearest_edge(&self, point: Point, tolerance: i32) -> Option<EdgeId> {
        let point_rect = Rect::spanning(point, point);
        let mut nearest = None;
        self.visit_strokes_in(point_rect.grown(tolerance), |_, stroke| {
            let line = stroke.bounds();
            let union = line.union(point_rect);
            let distance = union.width - line.width + union.height - line.height;
            let candidate = (distance, self.edges_by_stroke()[stroke.first_edge as usize]);
            if nearest.is_none_or(|nearest| candidate < nearest) {
                nearest = Some(candidate);
            }
        });
        nearest.map(|(_, edge)| edge)
    }
}

/// A number that no other scene or set of highlights has, by which a renderer detects stale tiles.
fn allocate_id() -> u64 {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::testing::build_fan_out;

    #[test]
    fn picking_finds_a_node_an_edge_within_the_tolerance_or_nothing() {
        let (_, scene) = build_fan_out(3);
        let node = NodeId::new(2);
        assert_eq!(scene.pick(scene.rect(node).center(), 5), Some(Pick::Node(node)));
        let edge = EdgeId::new(2);
        let point = *scene.route(edge).last().unwrap() + Point::new(3, -6);
        assert_eq!(scene.pick(point, 3), Some(Pick::Edge(edge)));
        assert_eq!(scene.pick(point, 2), None);
    }

    #[test]
    fn a_scene_does_not_keep_its_module_alive() {
        let (graph, scene) = build_fan_out(3);
        let module = Arc::downgrade(&graph.subject.document.module);
        drop(graph);
        assert!(module.upgrade().is_none());
        assert_eq!(scene.nodes_in(scene.bounds()).len(), 4);
    }
}
