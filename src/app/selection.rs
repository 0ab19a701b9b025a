//! Changes the selection with the pointer, the arrow keys and the search hits.

use rustc_hash::FxHashSet;

use super::command::ArrowDirection;
use super::view_state::{RequestKind, ViewState};
use crate::analysis::hierarchy::Item;
use crate::geometry::{Point, Rect};
use crate::graph::{Content, EdgeId, NodeId};
use crate::ir::EntityRef;
use crate::layout;
use crate::matching;
use crate::scene::Pick;
use crate::workspace::view::Selection;

/// How near the pointer must be to an edge, in points.
const PICK_TOLERANCE: f64 = 5.0;
/// How far outside the viewport an arrow key looks for a node, in points.
const WALK_MARGIN: i32 = 600;

impl ViewState {
    /// The node or the edge at `point` of the drawing.
    pub fn pick(&self, point: Point) -> Option<Pick> {
        let tolerance = (PICK_TOLERANCE / self.camera.get_current().camera.zoom).min(1e6) as i32 + 1;
        self.displayed().built.scene.pick(point, tolerance)
    }

    pub(super) fn select(&mut self, items: Vec<Item>) {
        self.set_selection(Selection::new(items));
    }

    pub(super) fn go_to(&mut self, items: Vec<Item>) {
        self.change_displayed(RequestKind::Jump).go_to(items);
    }

    pub(super) fn click(&mut self, point: Point, extends: bool) {
        match self.pick(point) {
            Some(Pick::Node(node)) => self.click_node(node, extends),
            _ if extends => {}
            Some(Pick::Edge(edge)) => self.click_edge(edge, point),
            None => self.select(Vec::new()),
        }
    }

    fn click_node(&mut self, node: NodeId, extends: bool) {
        let displayed = self.displayed();
        let Some(item) = displayed.built.get_item(node) else { return };
        if !extends && matches!(displayed.built.graph.nodes[node].content, Content::Import(_)) {
            return self.go_to(vec![item]);
        }
        let selected = &displayed.selection.items;
        let mut items = if extends { selected.clone() } else { Vec::new() };
        match items.iter().position(|&other| other == item) {
            Some(index) => _ = items.remove(index),
            None => items.push(item),
        }
        if !selected.is_empty() && *selected != items {
            self.record_position();
        }
        self.select(items);
    }

    /// Selects an edge, and goes to the end that is farther from `point` if that is not visible.
    fn click_edge(&mut self, edge: EdgeId, point: Point) {
        let built = self.displayed().built.clone();
        let route = built.scene.route(edge);
        let measure_distance = |end: &&Point| end.x.abs_diff(point.x) + end.y.abs_diff(point.y);
        let far_end =
            *route.first().into_iter().chain(route.last()).max_by_key(measure_distance).unwrap_or(&point);
        let far_rect = Rect::spanning(far_end, far_end);
        if !self.camera.get_current().get_visible_area(0).contains(far_rect) {
            self.record_position();
            self.camera.target.focus(far_rect);
        }
        let ends = [built.graph.edges[edge].from, built.graph.edges[edge].to];
        let items: Vec<Item> = ends.into_iter().filter_map(|node| built.get_item(node)).collect();
        let edge = (items.len() == ends.len()).then_some(edge);
        self.set_selection(Selection { edge, ..Selection::new(items) });
    }

    fn list_closed_nodes(&self, area: Rect) -> Vec<NodeId> {
        let scene = &self.displayed().built.scene;
        let mut nodes = scene.nodes_in(area);
        nodes.retain(|&node| !scene.is_open(node));
        nodes
    }

    pub(super) fn select_area(&mut self, area: Rect) {
        let displayed = self.displayed();
        let mut items = displayed.selection.items.clone();
        let mut known: FxHashSet<Item> = items.iter().copied().collect();
        let touched =
            self.list_closed_nodes(area).into_iter().filter_map(|node| displayed.built.get_item(node));
        items.extend(touched.filter(|&item| known.insert(item)));
        self.select(items);
    }

    pub(super) fn select_hits(&mut self) {
        let displayed = self.displayed();
        let op_range = displayed.view.function().range(&displayed.document().module);
        let is_in_function = |&hit: &Item| match hit.op() {
            Some(op) => op_range.contains(&op.index()),
            None => displayed.built.graph.node_of(hit).is_some(),
        };
        self.select(self.search.hits.iter().copied().filter(is_in_function).collect());
    }

    /// Moves the selection to a producer, a user or the node beside it. With nothing selected, it takes the node in
    /// the middle of the viewport.
    pub(super) fn walk(&mut self, direction: ArrowDirection) {
        let built = self.displayed().built.clone();
        let start = self.displayed().selection.get_primary().and_then(|item| built.graph.node_of(item));
        let middle = self.camera.target.get_visible_area(0).center();
        let origin = start.map_or(middle, |node| built.scene.rect(node).center());
        let flows_down = built.scene.style.direction == layout::Direction::Down;
        let measure_offset = |node: NodeId| {
            let Point { x, y } = built.scene.rect(node).center() - origin;
            let (across, along) = if flows_down { (x, y) } else { (y, x) };
            FlowOffset { across: across.into(), along: along.into() }
        };
        let is_along_flow = matches!(direction, ArrowDirection::Up | ArrowDirection::Down) == flows_down;
        let is_forward = matches!(direction, ArrowDirection::Down | ArrowDirection::Right);
        let graph = &built.graph;
        let mut candidates = match start {
            Some(node) if is_along_flow && is_forward => {
                graph.leaving(node).iter().map(|&edge| graph.edges[edge].to).collect()
            }
            Some(node) if is_along_flow => {
                graph.entering(node).iter().map(|&edge| graph.edges[edge].from).collect()
            }
            _ => self.list_closed_nodes(self.camera.target.get_visible_area(WALK_MARGIN)),
        };
        if start.is_some() && !is_along_flow {
            let sign = if is_forward { 1 } else { -1 };
            candidates
                .retain(|&node| measure_offset(node).across * sign > measure_offset(node).along.abs() / 2);
        }
        let nearest = candidates.into_iter().min_by_key(|&node| {
            let offset = measure_offset(node);
            2 * offset.across.abs() + offset.along.abs()
        });
        if let Some(node) = nearest
            && let Some(item) = built.get_item(node)
        {
            self.record_position();
            self.camera.target.reveal(built.scene.rect(node));
            self.select(vec![item]);
        }
    }

    /// Goes to the adjacent hit. The first is one that the view shows, if it shows any.
    pub(super) fn step_to_hit(&mut self, direction: matching::Direction) {
        if self.search.is_running() {
            self.search.pending_step = Some(direction);
            return;
        }
        let hits = &self.search.hits;
        let graph = &self.displayed().built.graph;
        let is_shown =
            |&hit: &Item| graph.node_of(hit).is_some() && !hit.op().is_some_and(|op| graph.hides(op));
        let index = match (self.search.current, direction) {
            (None, _) => hits.iter().position(is_shown).unwrap_or(0),
            (Some(current), matching::Direction::Forward) => (current + 1) % hits.len(),
            (Some(current), matching::Direction::Backward) => (current + hits.len() - 1) % hits.len(),
        };
        self.go_to_hit(index);
    }

    pub(super) fn go_to_hit(&mut self, index: usize) {
        if let Some(&hit) = self.search.hits.get(index) {
            self.search.current = Some(index);
            self.go_to(vec![hit]);
        }
    }
}

/// The position of one node relative to another, in the direction of the edges and across it.
struct FlowOffset {
    across: i64,
    along: i64,
}
