//! Builds the display list of a frame.

mod labels;
mod legend;
mod nodes;
mod ports;

use super::color::Color;
use super::display_list::{DisplayList, Label, Shape};
use super::font::{ADVANCE, DETAIL_SIZE};
use super::frame_params::FrameParams;
use super::highlight::Highlight;
use super::label_source::LabelSource;
use crate::graph::{Look, NodeId};

impl FrameParams<'_> {
    /// The visible shapes and labels. `source` must be the graph that the scene was built from.
    pub fn build_display_list(&self, source: &dyn LabelSource) -> DisplayList {
        let mut builder = Builder::new(self);
        if self.is_far() {
            builder.add_far_titles(source);
        } else {
            builder.add_removed_nodes();
            let margin = if self.transition.is_some() { self.transform.area.height } else { 16 };
            for node in self.scene.nodes_in(self.transform.visible_area(margin)) {
                builder.add_node(node, source);
            }
        }
        let mut list = builder.finish();
        legend::overlay_legend(&mut list, self.build_legend());
        list
    }

    /// The shapes and labels of `node` alone.
    pub fn build_node_display_list(&self, node: NodeId, source: &dyn LabelSource) -> DisplayList {
        let mut builder = Builder::new(self);
        builder.add_node(node, source);
        builder.finish()
    }

    /// The legend, in the lower left corner of the viewport. It is empty if heat is off.
    pub fn build_legend(&self) -> DisplayList {
        let mut builder = Builder::new(self);
        if let Some(heat_map) = self.highlights.heat_map() {
            builder.add_legend(heat_map);
        }
        builder.finish()
    }
}

/// A node as it appears in one frame.
struct VisibleNode {
    id: NodeId,
    look: Look,
    /// Left, top, right and bottom, in whole pixels.
    sides: [f64; 4],
    highlight: Highlight,
    opacity: f32,
    heat_color: Option<Color>,
}

/// Text on a small background of its own.
struct Tag {
    text: String,
    center: [f64; 2],
    text_color: Color,
    background: Color,
}

/// Which part of a label lies at its position.
#[derive(Clone, Copy)]
struct Anchor {
    position: [f64; 2],
    /// The fraction of the label's width that lies left of `position`.
    alignment: f64,
}

impl Anchor {
    fn left(x: f64, y: f64) -> Self {
        Self { position: [x, y], alignment: 0.0 }
    }

    fn center(x: f64, y: f64) -> Self {
        Self { position: [x, y], alignment: 0.5 }
    }
}

struct Builder<'a> {
    frame: &'a FrameParams<'a>,
    list: DisplayList,
    /// Tags are added after all boxes, so that no box covers one.
    tags: Vec<Tag>,
}

impl<'a> Builder<'a> {
    fn new(frame: &'a FrameParams<'a>) -> Self {
        Self { frame, list: DisplayList::default(), tags: Vec::new() }
    }

    fn finish(mut self) -> DisplayList {
        for tag in std::mem::take(&mut self.tags) {
            self.add_tag(&tag);
        }
        self.list
    }

    /// A shape with a solid border. `sides` are in pixels, and `radius` is in units of the drawing.
    fn create_shape(&self, sides: [f64; 4], radius: f64, fill: Color, stroke: Color) -> Shape {
        let limits = self.frame.transform.area.grown(256);
        let clamp_x = |x: f64| x.clamp(limits.x.into(), limits.right().into()) as f32;
        let clamp_y = |y: f64| y.clamp(limits.y.into(), limits.bottom().into()) as f32;
        let [left, top, right, bottom] = sides;
        Shape {
            sides: [clamp_x(left), clamp_y(top), clamp_x(right), clamp_y(bottom)],
            radius: (radius * self.frame.transform.scale) as f32,
            border: self.frame.line_width(),
            dash: 0.0,
            fill,
            stroke,
        }
    }

    /// Adds a label whose font size is `size` pixels, unless it is empty or out of view.
    fn add_label(&mut self, text: &str, anchor: Anchor, size: f64, color: Color) {
        let [x, y] = anchor.position;
        let width = text.chars().count() as f64 * size * ADVANCE;
        let left = (x - anchor.alignment * width).round();
        let area = self.frame.transform.area;
        let is_visible = left < area.right().into()
            && left + width > area.x.into()
            && y + size > area.y.into()
            && y - size < area.bottom().into();
        if is_visible && !text.is_empty() {
            let at = [left as f32, y.round() as f32];
            self.list.labels.push(Label { text: text.to_owned(), at, size: size as f32, color });
        }
    }

    fn add_tag(&mut self, tag: &Tag) {
        let transform = self.frame.transform;
        let size = self.scale_font(DETAIL_SIZE).max((11.0 * transform.pixels_per_point()).round());
        let sides = compute_tag_sides(&tag.text, tag.center, size).map(f64::round);
        let shape = self.create_shape(sides, 0.7 * size / transform.scale, tag.background, tag.background);
        self.list.shapes.push(shape);
        self.add_label(&tag.text, Anchor::center(tag.center[0], tag.center[1]), size, tag.text_color);
    }

    /// A font `size` of the drawing in pixels. Sizes are quantised, because each new one has to be rasterised.
    fn scale_font(&self, size: f64) -> f64 {
        let pixels = size * self.frame.transform.scale;
        let step = (pixels / 12.0).floor().max(1.0);
        (pixels / step + 0.25).floor() * step
    }

    /// The colour of text on `node`: `color`, unless a heat fill needs black or white.
    fn choose_text_color(&self, node: &VisibleNode, color: Color) -> Color {
        let theme = self.frame.theme;
        let color = node.heat_color.map_or(color, |fill| theme.dim(fill, node.highlight).contrasting());
        theme.dim(color, node.highlight).faded(node.opacity)
    }
}

fn compute_tag_half_width(text: &str, font_size: f64) -> f64 {
    (text.chars().count() as f64 * ADVANCE / 2.0 + 0.45) * font_size
}

fn compute_tag_sides(text: &str, [x, y]: [f64; 2], font_size: f64) -> [f64; 4] {
    let half_width = compute_tag_half_width(text, font_size);
    let half_height = 0.7 * font_size;
    [x - half_width, y - half_height, x + half_width, y + half_height]
}
