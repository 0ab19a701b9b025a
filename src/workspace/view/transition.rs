//! How one scene replaces another: what keeps its position on the screen, and where each node comes from.

use std::sync::Arc;

use super::displayed::BuiltScene;
use crate::analysis::hierarchy::Item;
use crate::geometry::{Point, Rect};
use crate::graph::{Content, NodeId};
use crate::ir::EntityRef;
use crate::scene::{NodeInterpolation, NodeStart, Scene, Transition};

/// How long nodes take to reach their new positions, in seconds.
const DURATION_SECONDS: f64 = 0.28;

/// Nodes on their way from one scene to the next.
#[derive(Clone)]
pub struct SceneTransition {
    previous: Scene,
    interpolation: Arc<NodeInterpolation>,
    elapsed_seconds: f64,
}

/// The node of the previous scene that a node was, or was hidden in.
#[derive(Clone, Copy)]
struct NodeOrigin {
    node: NodeId,
    was_inside: bool,
}

impl SceneTransition {
    /// Relates the nodes of `next` to those of `previous`, or returns `None` if they share none. `map_to_previous` says
    /// what an item was there. `anchor` keeps its position on the screen, or else most of `visible_area` does.
    pub(super) fn new(
        previous: &BuiltScene,
        next: &BuiltScene,
        map_to_previous: impl Fn(Item) -> Option<Item>,
        anchor: Option<Item>,
        visible_area: Rect,
    ) -> Option<Self> {
        let origins: Vec<_> =
            next.graph.nodes.keys().map(|node| find_origin(previous, next, node, &map_to_previous)).collect();
        let shift = find_shift(previous, next, &origins, anchor, visible_area)?;
        let mut is_kept = vec![false; previous.graph.nodes.len()];
        let mut starts = Vec::with_capacity(origins.len());
        for (origin, &rect) in origins.iter().zip(&next.scene.drawing.boxes) {
            let Some(NodeOrigin { node, was_inside }) = *origin else {
                starts.push(NodeStart { rect, is_new: true });
                continue;
            };
            is_kept[node.index()] = true;
            let previous_rect = previous.scene.rect(node).moved(shift);
            let rect =
                if was_inside { Rect::new(previous_rect.origin(), rect.size()) } else { previous_rect };
            starts.push(NodeStart { rect, is_new: was_inside });
        }
        let interpolation = NodeInterpolation { starts, is_kept, shift }.into();
        Some(Self { previous: previous.scene.clone(), interpolation, elapsed_seconds: 0.0 })
    }

    /// How far the drawing has moved under the camera.
    pub fn get_shift(&self) -> Point {
        self.interpolation.shift
    }

    /// Advances the animation.
    pub fn advance(&mut self, seconds: f64) {
        self.elapsed_seconds += seconds;
    }

    /// Whether the nodes have arrived.
    pub fn is_finished(&self) -> bool {
        self.elapsed_seconds >= DURATION_SECONDS
    }

    /// The state of the animation, for a frame.
    pub fn to_frame_transition(&self) -> Transition<'_> {
        let remaining = (1.0 - self.elapsed_seconds / DURATION_SECONDS).max(0.0);
        Transition {
            previous: &self.previous,
            interpolation: &self.interpolation,
            fraction: (1.0 - remaining.powi(3)) as f32,
        }
    }
}

fn find_origin(
    previous: &BuiltScene,
    next: &BuiltScene,
    node: NodeId,
    map_to_previous: impl Fn(Item) -> Option<Item>,
) -> Option<NodeOrigin> {
    let item = match (next.graph.op(node), next.graph.nodes[node].content) {
        (Some(op), _) => map_to_previous(Item::Op(op))?,
        (None, Content::Item(item)) => map_to_previous(item)?,
        (None, Content::Import(_)) => return None,
        (None, Content::Ghost(_)) => {
            let (document, op) = next.graph.ghost(node)?;
            Arc::ptr_eq(&document.module, &previous.graph.subject.document.module).then_some(Item::Op(op))?
        }
    };
    let node = previous.graph.node_of(item)?;
    let is_itself = previous.graph.nodes[node].content == Content::Item(item)
        || previous.graph.op(node).map(Item::Op) == Some(item);
    Some(NodeOrigin { node, was_inside: !is_itself })
}

/// How far `anchor` has moved, or else the median of the nodes in `visible_area`.
fn find_shift(
    previous: &BuiltScene,
    next: &BuiltScene,
    origins: &[Option<NodeOrigin>],
    anchor: Option<Item>,
    visible_area: Rect,
) -> Option<Point> {
    // A group that opens keeps its title where it was, so that a second click closes it.
    let holds_corner = anchor.is_some_and(|item| item.group().is_some());
    let get_previous_rect = |node: NodeId| Some(previous.scene.rect(origins[node.index()]?.node));
    let measure_shift = |node: NodeId| {
        let old = get_previous_rect(node)?;
        let new = next.scene.rect(node);
        Some(if holds_corner { new.origin() - old.origin() } else { new.center() - old.center() })
    };
    if let Some(shift) = anchor.and_then(|item| measure_shift(next.graph.node_of(item)?)) {
        return Some(shift);
    }
    let closed_nodes = || next.graph.nodes.keys().filter(|&node| !next.graph.nodes[node].is_open);
    let was_visible = |&node: &NodeId| get_previous_rect(node).is_some_and(|rect| rect.touches(visible_area));
    let mut shifts: Vec<Point> = closed_nodes().filter(was_visible).filter_map(measure_shift).collect();
    if shifts.is_empty() {
        shifts = closed_nodes().filter_map(measure_shift).collect();
    }
    let middle = shifts.len().checked_sub(1)? / 2;
    Some(*shifts.select_nth_unstable_by_key(middle, |shift| (shift.y, shift.x)).1)
}
