//! The boxes of nodes, and the rings around them.

use cranelift_entity::EntityRef;

use super::{Builder, Tag, VisibleNode};
use crate::geometry::Point;
use crate::graph::{Delta, Look, NodeId};
use crate::ir::clip;
use crate::scene::color::Color;
use crate::scene::display_list::Shape;
use crate::scene::frame_params::Transition;
use crate::scene::highlight::Highlight;
use crate::scene::label_source::LabelSource;
use crate::scene::level_of_detail::NEAR_ZOOM;

const MAX_TAG_LENGTH: usize = 24;

/// An outline around a node, with a tag at one of its corners.
struct Ring {
    color: Color,
    /// There is no tag if this is empty.
    text: String,
    corner: [f64; 2],
}

impl Builder<'_> {
    pub(super) fn add_node(&mut self, id: NodeId, source: &dyn LabelSource) {
        let node = self.locate_node(id);
        let caption = source.get_caption(id, self.frame.scene.style.labels);
        self.add_box(&node);
        self.add_heat_tag(&node);
        self.add_rings(&node, source);
        if node.look == Look::Open {
            self.add_group_title(&node, &caption.title);
        } else {
            self.add_caption(&node, &caption);
        }
        if self.frame.transform.zoom >= NEAR_ZOOM || node.look == Look::Closed {
            self.add_ports(&node, source);
        }
    }

    fn locate_node(&self, id: NodeId) -> VisibleNode {
        let frame = self.frame;
        let mut sides = frame.transform.map_rect(frame.scene.rect(id));
        let mut opacity = 1.0;
        if let Some(Transition { interpolation, fraction, .. }) = frame.transition {
            let start = interpolation.starts[id.index()];
            for (side, start_side) in sides.iter_mut().zip(frame.transform.map_rect(start.rect)) {
                *side = start_side + f64::from(fraction) * (*side - start_side);
            }
            if start.is_new {
                opacity = fraction * fraction;
            }
        }
        VisibleNode {
            id,
            look: frame.scene.node_style(id).look,
            sides: sides.map(f64::round),
            highlight: frame.highlights.node(id),
            opacity,
            heat_color: frame.heat_color(id),
        }
    }

    fn add_box(&mut self, node: &VisibleNode) {
        let theme = self.frame.theme;
        let transform = self.frame.transform;
        let accent =
            if node.look == Look::Ghost { self.frame.ghost_color() } else { self.frame.accent(node.id) };
        let (radius, border_strength) = match node.look {
            Look::Record => (6.0, 0.85),
            Look::Closed => (9.0, 0.95),
            Look::Value => (12.0, 0.55),
            Look::Aux | Look::Ghost => (5.0, 0.7),
            Look::Open => (10.0, 0.5),
        };
        let mut fill = theme.fill_color(node.look, accent);
        let mut stroke = theme.background.mix(accent, border_strength);
        if node.look != Look::Open {
            fill = theme.dim(node.heat_color.unwrap_or(fill), node.highlight);
            stroke = theme.dim(stroke, node.highlight);
        }
        let fill = fill.faded(node.opacity);
        let stroke = theme.highlight_color(node.highlight).unwrap_or(stroke).faded(node.opacity);

        // A closed repeat looks like a stack.
        if node.look == Look::Closed && self.frame.scene.node_style(node.id).is_repeat {
            for offset in [8.0, 4.0] {
                let sides = node.sides.map(|side| side + (offset * transform.scale).round());
                self.list.shapes.push(self.create_shape(sides, radius, fill, stroke.faded(0.6)));
            }
        }
        let mut shape = self.create_shape(node.sides, radius, fill, stroke);
        if matches!(node.look, Look::Aux | Look::Ghost) {
            shape.dash = (7.0 * transform.scale).max(4.0) as f32;
        }
        // A highlighted border grows outward, so that it covers no label.
        let extra_width = match node.highlight {
            Highlight::Selected => 2.0,
            Highlight::Upstream | Highlight::Downstream => 1.0,
            Highlight::Plain | Highlight::Dim => 0.0,
        };
        let shape = shape.grown(extra_width * transform.pixels_per_point().round() as f32);
        if node.look == Look::Open {
            self.list.groups.push(shape);
        } else {
            self.list.shapes.push(shape);
        }
    }

    /// During a transition, fades out the closed nodes that only the previous scene has.
    pub(super) fn add_removed_nodes(&mut self) {
        let Some(Transition { previous, interpolation, fraction }) = self.frame.transition else { return };
        let transform = self.frame.transform;
        let opacity = (1.0 - fraction).powi(2);
        for node in previous.nodes_in(transform.visible_area(0).moved(Point::default() - interpolation.shift))
        {
            if interpolation.is_kept[node.index()] || previous.is_open(node) {
                continue;
            }
            let sides = transform.map_rect(previous.rect(node).moved(interpolation.shift));
            let accent = previous.node_style(node).accent;
            let fill = self.frame.theme.fill_color(Look::Record, accent);
            self.list.shapes.push(self.create_shape(sides, 6.0, fill.faded(opacity), accent.faded(opacity)));
        }
    }

    /// Colour is never the only cue. In a near view the box is full, so the heat value goes on a tag.
    fn add_heat_tag(&mut self, node: &VisibleNode) {
        let theme = self.frame.theme;
        let transform = self.frame.transform;
        if node.look == Look::Open || transform.zoom < NEAR_ZOOM {
            return;
        }
        let Some(value) = self.frame.heat_value(node.id) else { return };
        let [left, top, ..] = node.sides;
        self.tags.push(Tag {
            text: value.to_string(),
            center: [left + 8.0 * transform.scale, top - 4.0 * transform.scale],
            text_color: theme.dim(theme.text, node.highlight).faded(node.opacity),
            background: theme.dim(theme.background.mix(theme.text, 0.16), node.highlight).faded(node.opacity),
        });
    }

    /// The rings for a change, search hits and a probe, from the inside out.
    fn collect_rings(&self, node: &VisibleNode, source: &dyn LabelSource) -> Vec<Ring> {
        let frame = self.frame;
        let [left, top, right, bottom] = node.sides;
        let mut rings = Vec::new();
        let delta = frame.scene.delta(node.id);
        if let Some(color) = frame.theme.change_color(delta) {
            let text = source.get_change_symbol(node.id).unwrap_or_else(|| format_delta(delta));
            rings.push(Ring { color, text, corner: [right, top] });
        }
        let hit_count = frame.highlights.hit_count(node.id);
        if hit_count > 0 {
            let shows_count = node.look == Look::Closed || hit_count > 1;
            let text = if shows_count { hit_count.to_string() } else { String::new() };
            rings.push(Ring { color: frame.theme.hit, text, corner: [left, bottom] });
        }
        if let Some(probe) = frame.highlights.probe(node.id) {
            rings.push(Ring { color: probe.color, text: probe.name.clone(), corner: [right, bottom] });
        }
        rings
    }

    fn add_rings(&mut self, node: &VisibleNode, source: &dyn LabelSource) {
        let transform = self.frame.transform;
        let [left, top, right, bottom] = node.sides;
        let mut gap = 0.0;
        for ring in self.collect_rings(node, source) {
            let color = ring.color.faded(node.opacity);
            if node.look != Look::Ghost {
                gap += (4.0 * transform.scale).min(4.0 * transform.pixels_per_point()).max(3.0).round();
                let sides = [left - gap, top - gap, right + gap, bottom + gap];
                let shape = self.create_shape(sides, 7.0 + gap / transform.scale, color.faded(0.0), color);
                let min_border =
                    (2.0 * transform.zoom.min(1.0) * transform.pixels_per_point()).round() as f32;
                self.list.shapes.push(Shape { border: shape.border.max(min_border), ..shape });
            }
            if !ring.text.is_empty() {
                let [x, y] = ring.corner;
                self.tags.push(Tag {
                    text: clip(&ring.text, MAX_TAG_LENGTH).into_owned(),
                    center: [x, if y > top { y + gap } else { y - gap }],
                    text_color: self.frame.theme.background,
                    background: color,
                });
            }
        }
    }
}

/// The non-zero counts of `delta`, as in `+3 ~1`.
fn format_delta(delta: Delta) -> String {
    let mut parts = Vec::new();
    for (sign, count) in [('+', delta.added), ('−', delta.removed), ('~', delta.changed)] {
        if count > 0 {
            parts.push(format!("{sign}{count}"));
        }
    }
    parts.join(" ")
}
