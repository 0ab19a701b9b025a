//! The straight segments of the edges, each stored once.
//!
//! The routes of one net share a prefix and then branch, so they form a tree. Its straight segments are the strokes:
//! a value with ten thousand users costs one lane and ten thousand short branches.

use std::ops::Range;

use cranelift_entity::PrimaryMap;

use super::color::Color;
use super::highlight::Highlight;
use super::theme::Theme;
use crate::buckets::Buckets;
use crate::geometry::{Point, Rect};
use crate::graph::{Edge, EdgeId, EdgeKind};
use crate::layout::Routes;
use crate::task::{Cancellation, Cancelled};

/// The radius of a corner whose two segments are long enough.
pub const CORNER_RADIUS: i32 = 8;
const ARROW_LENGTH: f32 = 6.0;
const ARROW_HALF_WIDTH: f32 = 3.5;

/// A horizontal or vertical segment, in the direction of its edges.
#[derive(Clone, Copy, Debug)]
pub struct Stroke {
    /// Where it starts.
    pub from: Point,
    /// Where it ends.
    pub to: Point,
    /// If it starts at a corner: the vector from `from` to the start of that corner's arc.
    pub arc_start: [i8; 2],
    /// The distance before `to` at which the arc of the next corner starts.
    pub trim: u8,
    /// It ends at a node.
    pub is_last: bool,
    /// The kind of its edges.
    pub kind: EdgeKind,
    /// The index of its first edge in [`Scene::edges_by_stroke`](super::Scene::edges_by_stroke).
    pub first_edge: u32,
    /// The index after its last edge.
    pub end_edge: u32,
}

impl Stroke {
    /// The segment as a rectangle with no thickness.
    pub fn bounds(&self) -> Rect {
        Rect::spanning(self.from, self.to)
    }

    /// The unit vector along it.
    pub fn direction(&self) -> Point {
        compute_direction(self.from, self.to)
    }

    /// The tip and the two other corners of its arrowhead, relative to `to`.
    pub fn arrowhead(&self) -> Option<[[f32; 2]; 3]> {
        if !self.is_last || self.kind == EdgeKind::Ghost {
            return None;
        }
        let x = self.direction().x as f32;
        let y = self.direction().y as f32;
        let rotate =
            |backward: f32, sideways: f32| [y * sideways - x * backward, x * sideways - y * backward];
        Some([
            rotate(0.5, 0.0),
            rotate(ARROW_LENGTH, ARROW_HALF_WIDTH),
            rotate(ARROW_LENGTH, -ARROW_HALF_WIDTH),
        ])
    }
}

/// How the strokes of one kind and one highlight are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pen {
    /// The colour of the line.
    pub color: Color,
    /// The line is 1.5 times as thick, rounded up to whole pixels.
    pub is_highlighted: bool,
    /// The line is dashed.
    pub is_dashed: bool,
}

impl Pen {
    /// The length of a dash and a gap, as in `shaders/edges.wgsl`.
    pub const DASH_PERIOD: f32 = 8.0;

    /// The pen for an edge of `kind` with `highlight`.
    pub(super) fn new(theme: &Theme, kind: EdgeKind, highlight: Highlight) -> Self {
        Self {
            color: theme.edge_color(kind, highlight),
            is_highlighted: theme.highlight_color(highlight).is_some(),
            is_dashed: matches!(kind, EdgeKind::Memory | EdgeKind::Order | EdgeKind::Ghost),
        }
    }
}

fn compute_direction(from: Point, to: Point) -> Point {
    Point::new((to.x - from.x).signum(), (to.y - from.y).signum())
}

fn compute_distance(from: Point, to: Point) -> i32 {
    (to.x - from.x).abs() + (to.y - from.y).abs()
}

pub struct Strokes {
    pub all: Vec<Stroke>,
    /// All edges, in an order in which those that share a stroke are adjacent.
    pub edge_order: Vec<EdgeId>,
}

/// Edges whose routes are equal up to and including the point at `point_index`.
struct Branch {
    /// A range of [`Strokes::edge_order`].
    edges: Range<usize>,
    point_index: usize,
    arc_start: [i8; 2],
}

impl Strokes {
    pub fn build(
        edges: &PrimaryMap<EdgeId, Edge>,
        routes: &Routes,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        let net_count = edges.values().map(|edge| edge.net + 1).max().unwrap_or(0);
        let ids = (0..edges.len() as u32).map(EdgeId::from_u32);
        let mut edges_by_net = Buckets::new(net_count as usize, ids.map(|id| (edges[id].net, id)));
        let get_sort_key = |edge: EdgeId| {
            routes.get(edge.as_u32()).windows(2).map(|segment| {
                let direction = compute_direction(segment[0], segment[1]);
                (direction.x, direction.y, compute_distance(segment[0], segment[1]))
            })
        };
        let mut strokes =
            Self { all: Vec::with_capacity(2 * edges.len()), edge_order: Vec::with_capacity(edges.len()) };
        let mut stack = Vec::new();
        for net in 0..net_count {
            edges_by_net[net].sort_unstable_by(|&a, &b| get_sort_key(a).cmp(get_sort_key(b)));
            let start = strokes.edge_order.len();
            strokes.edge_order.extend(&edges_by_net[net]);
            stack.push(Branch { edges: start..strokes.edge_order.len(), point_index: 0, arc_start: [0, 0] });
            while let Some(branch) = stack.pop() {
                cancellation.check()?;
                strokes.add_branch(&branch, edges, routes, &mut stack);
            }
        }
        Ok(strokes)
    }

    /// Adds the next segment of the routes of `branch`, split wherever some of them turn or end. Pushes those that
    /// turn onto `stack`.
    fn add_branch(
        &mut self,
        branch: &Branch,
        edges: &PrimaryMap<EdgeId, Edge>,
        routes: &Routes,
        stack: &mut Vec<Branch>,
    ) {
        let get_points = |edge: EdgeId| &routes.get(edge.as_u32())[branch.point_index..];
        let get_direction = |edge: EdgeId| match *get_points(edge) {
            [from, to, ..] => Some(compute_direction(from, to)),
            _ => None,
        };
        let mut end_edge = branch.edges.start;
        let branch_edges = &self.edge_order[branch.edges.clone()];
        for collinear in branch_edges.chunk_by(|&a, &b| get_direction(a) == get_direction(b)) {
            let mut first_edge = end_edge;
            end_edge += collinear.len();
            let [corner, _, ..] = *get_points(collinear[0]) else { continue };
            let mut from = corner;
            let mut arc_start = branch.arc_start;
            for coterminal in collinear.chunk_by(|&a, &b| get_points(a)[1] == get_points(b)[1]) {
                let to = get_points(coterminal[0])[1];
                let next_points = coterminal.iter().filter_map(|&edge| get_points(edge).get(2));
                let next_length = next_points.map(|&next| compute_distance(to, next)).min();
                let radius = next_length
                    .map_or(0, |length| CORNER_RADIUS.min(length / 2).min(compute_distance(corner, to) / 2));
                let next_edge = first_edge + coterminal.len();
                self.all.push(Stroke {
                    from,
                    to,
                    arc_start,
                    trim: if next_edge == end_edge { radius as u8 } else { 0 },
                    is_last: next_length.is_none(),
                    kind: edges[coterminal[0]].kind,
                    first_edge: first_edge as u32,
                    end_edge: end_edge as u32,
                });
                if next_length.is_some() {
                    let backward = compute_direction(to, from);
                    stack.push(Branch {
                        edges: first_edge..next_edge,
                        point_index: branch.point_index + 1,
                        arc_start: [(backward.x * radius) as i8, (backward.y * radius) as i8],
                    });
                }
                from = to;
                arc_start = [0, 0];
                first_edge = next_edge;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::testing::build_fan_out;

    #[test]
    fn the_strokes_of_an_edge_add_up_to_its_route_and_never_overlap() {
        let (graph, scene) = build_fan_out(9);
        let strokes = scene.strokes();
        for (index, &edge) in (0..).zip(scene.edges_by_stroke()) {
            let own = strokes.iter().filter(|stroke| (stroke.first_edge..stroke.end_edge).contains(&index));
            let actual: i32 = own.map(|stroke| compute_distance(stroke.from, stroke.to)).sum();
            let expected: i32 =
                scene.route(edge).windows(2).map(|ends| compute_distance(ends[0], ends[1])).sum();
            assert_eq!(actual, expected, "{edge}");
        }
        for (index, a) in strokes.iter().enumerate() {
            assert!(
                strokes[..index]
                    .iter()
                    .all(|b| !a.bounds().contains(b.bounds()) && !b.bounds().contains(a.bounds()))
            );
        }
        assert_eq!(strokes.iter().filter(|stroke| stroke.arrowhead().is_some()).count(), graph.edges.len());
    }
}
