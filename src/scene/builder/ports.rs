//! The labels at the ports of a node.

use super::{Anchor, Builder, VisibleNode};
use crate::geometry::{Point, Rect};
use crate::graph::{EdgeId, Look};
use crate::layout::Direction;
use crate::scene::font::{COUNT_SIZE, DETAIL_SIZE, OPERAND_SIZE};
use crate::scene::label_source::LabelSource;
use crate::scene::level_of_detail::{GROUP_DETAIL_ZOOM, NEAR_ZOOM};

/// The kinds of port labels.
#[derive(Clone, Copy, PartialEq)]
enum PortKind {
    /// The name of an operand.
    Operand,
    /// The number of values on a merged edge into a closed group.
    Count,
    /// A result type or a successor.
    Output,
}

impl Builder<'_> {
    pub(super) fn add_ports(&mut self, node: &VisibleNode, source: &dyn LabelSource) {
        match node.look {
            Look::Record => {
                self.add_operands(node, source);
                self.add_outputs(node, source);
            }
            Look::Aux => self.add_outputs(node, source),
            Look::Closed if self.frame.transform.zoom >= GROUP_DETAIL_ZOOM => self.add_counts(node, source),
            Look::Closed | Look::Value | Look::Open | Look::Ghost => {}
        }
    }

    fn add_operands(&mut self, node: &VisibleNode, source: &dyn LabelSource) {
        let edges = source.get_inputs(node.id);
        let operands = edges.iter().filter(|&&edge| source.get_input_port(edge).operand_index.is_some());
        let is_in_order =
            operands.map(|&edge| self.get_end_point(edge)).is_sorted_by_key(|point| point.x + point.y);
        let is_visible = self.create_port_filter();
        for &edge in edges {
            let point = self.get_end_point(edge);
            if !is_visible(point) {
                continue;
            }
            let port = source.get_input_port(edge);
            let mut text = source.get_input_label(edge, self.frame.scene.style.labels);
            if let Some(index @ 0..10) = port.operand_index
                && !is_in_order
                && port.value_count == 1
            {
                text = format!("{index}:{text}").into();
            }
            self.add_port_label(node, point, PortKind::Operand, &text);
        }
    }

    fn add_counts(&mut self, node: &VisibleNode, source: &dyn LabelSource) {
        let is_visible = self.create_port_filter();
        for &edge in source.get_inputs(node.id) {
            let point = self.get_end_point(edge);
            if is_visible(point) && source.get_input_port(edge).value_count > 1 {
                let text = source.get_input_label(edge, self.frame.scene.style.labels);
                self.add_port_label(node, point, PortKind::Count, &text);
            }
        }
    }

    fn add_outputs(&mut self, node: &VisibleNode, source: &dyn LabelSource) {
        let scene = self.frame.scene;
        let edges = source.get_outputs(node.id);
        if edges.is_empty() {
            let text = source.get_unused_result_label(node.id, scene.style.labels);
            self.add_port_label(node, scene.rect(node.id).center(), PortKind::Output, &text);
        }
        let is_visible = self.create_port_filter();
        let mut labelled_points = Vec::new();
        for &edge in edges {
            let point = scene.route(edge)[0];
            if is_visible(point) && !labelled_points.contains(&point) {
                labelled_points.push(point);
                let text = source.get_output_label(edge, scene.style.labels);
                self.add_port_label(node, point, PortKind::Output, &text);
            }
        }
    }

    fn get_end_point(&self, edge: EdgeId) -> Point {
        self.frame.scene.route(edge).last().copied().unwrap_or_default()
    }

    /// A predicate for the ports whose labels may be visible. During a transition, all may be.
    fn create_port_filter(&self) -> impl Fn(Point) -> bool + use<> {
        let area = self.frame.transform.visible_area(200);
        let is_moving = self.frame.transition.is_some();
        move |point| is_moving || area.touches(Rect::spanning(point, point))
    }

    /// Adds `text` just inside the port at `point`, which moves with `node` during a transition.
    fn add_port_label(&mut self, node: &VisibleNode, point: Point, kind: PortKind, text: &str) {
        let frame = self.frame;
        let scale = frame.transform.scale;
        let (font_size, inset) = match kind {
            PortKind::Operand => (OPERAND_SIZE, 1.0),
            PortKind::Count if frame.transform.zoom < NEAR_ZOOM => (COUNT_SIZE, 0.95),
            PortKind::Count => (DETAIL_SIZE, 0.95),
            PortKind::Output => (DETAIL_SIZE, -1.0),
        };
        let [left, top, right, bottom] = node.sides;
        let offset = point - frame.scene.rect(node.id).origin();
        let anchor = match frame.scene.style.direction {
            Direction::Down => {
                let side = if kind == PortKind::Output { bottom } else { top };
                Anchor::center(left + f64::from(offset.x) * scale, side + inset * 9.0 * scale)
            }
            Direction::Right => {
                let side = if kind == PortKind::Output { right } else { left };
                let position = [side + inset * 6.0 * scale, top + f64::from(offset.y) * scale];
                Anchor { position, alignment: 0.5 - inset / 2.0 }
            }
        };
        let color = self.choose_text_color(node, frame.theme.faint);
        self.add_label(text, anchor, self.scale_font(font_size), color);
    }
}
