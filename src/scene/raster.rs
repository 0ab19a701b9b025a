//! The far view, rasterised on the CPU.
//!
//! A far view can hold every box and edge of a model. On a GPU, each frame would pay for all of them; a raster tile
//! is filled once, and then costs one quad. A vertical line costs two additions at any length, because coverage is
//! stored as differences and summed down each column.

use std::ops::Range;

use super::color::Color;
use super::frame_params::FrameParams;
use super::highlight::Highlight;
use super::view_transform::ViewTransform;
use crate::geometry::Rect;
use crate::graph::{EdgeKind, Look, NodeId};

/// The greatest opacity of overlapping edges, so that boxes stay visible among them.
const MAX_EDGE_OPACITY: f32 = 0.45;
const MAX_HIGHLIGHTED_EDGE_OPACITY: f32 = 0.7;

/// A node that is filled with a strong colour, and enlarged so that it shows at any zoom.
struct Marker {
    sides: [f64; 4],
    color: Color,
}

impl FrameParams<'_> {
    /// The pixels of `transform.area`, row by row; `None` if it shows only the background.
    pub fn rasterize(&self, transform: &ViewTransform) -> Option<Vec<Color>> {
        let theme = self.theme;
        let area = transform.visible_area(4 * transform.pixels_per_point().ceil() as i32);
        let nodes = self.scene.nodes_in(area);
        let mut lines_by_highlight = [const { Vec::new() }; Highlight::ALL.len()];
        self.scene.visit_strokes_in(area, |index, stroke| {
            lines_by_highlight[self.highlights.stroke(index) as usize].push(stroke.bounds());
        });
        if nodes.is_empty() && lines_by_highlight.iter().all(Vec::is_empty) {
            return None;
        }

        let mut canvas = Canvas::new(transform, theme.background);
        let (open, closed): (Vec<NodeId>, Vec<NodeId>) =
            nodes.iter().partition(|&&node| self.scene.is_open(node));
        for node in open {
            let accent = self.accent(node);
            let border = theme
                .highlight_color(self.highlights.node(node))
                .unwrap_or(theme.background.mix(accent, 0.5));
            let sides = transform.map_rect(self.scene.rect(node));
            canvas.draw_box(sides, 4.0, border, theme.fill_color(Look::Open, accent));
        }
        for (lines, highlight) in lines_by_highlight.iter().zip(Highlight::ALL) {
            if lines.is_empty() {
                continue;
            }
            let is_highlighted = theme.highlight_color(highlight).is_some();
            let max_opacity = if is_highlighted { MAX_HIGHLIGHTED_EDGE_OPACITY } else { MAX_EDGE_OPACITY };
            canvas.draw_lines(lines, transform, theme.edge_color(EdgeKind::Data, highlight), max_opacity);
        }
        let mut markers = Vec::new();
        for node in closed {
            let sides = transform.map_rect(self.scene.rect(node));
            self.rasterize_closed_node(node, sides, &mut canvas);
            self.collect_markers(node, sides, &mut markers);
        }
        markers.sort_by_key(|marker| marker.color == theme.selected);
        for marker in markers {
            canvas.fill_rect(marker.sides, 4.0, marker.color);
        }
        Some(canvas.pixels)
    }

    fn rasterize_closed_node(&self, node: NodeId, sides: [f64; 4], canvas: &mut Canvas) {
        let theme = self.theme;
        let (border, fill) = if let Some(color) = self.heat_color(node) {
            (color, color)
        } else {
            let look = self.scene.node_style(node).look;
            let strength = match look {
                _ if self.highlights.heat_map().is_some() => 0.3,
                Look::Aux | Look::Value => 0.4,
                _ => 0.85,
            };
            let accent = self.accent(node);
            let fill_accent = if look == Look::Ghost { self.ghost_color() } else { accent };
            (theme.background.mix(accent, strength), theme.fill_color(look, fill_accent))
        };
        let highlight = self.highlights.node(node);
        let border = theme.highlight_color(highlight).unwrap_or(theme.dim(border, highlight));
        canvas.draw_box(sides, 7.0, border, theme.dim(fill, highlight));
    }

    fn collect_markers(&self, node: NodeId, sides: [f64; 4], markers: &mut Vec<Marker>) {
        if let Some(color) = self.theme.change_color(self.scene.delta(node)) {
            markers.push(Marker { sides, color });
        }
        if let Some(probe) = self.highlights.probe(node) {
            markers.push(Marker { sides, color: probe.color });
        }
        if self.highlights.hit_count(node) > 0 {
            markers.push(Marker { sides, color: self.theme.hit });
        }
        if self.highlights.node(node) == Highlight::Selected {
            markers.push(Marker { sides, color: self.theme.selected });
        }
    }
}

struct Canvas {
    pixels: Vec<Color>,
    area: Rect,
    /// The thickness of a line, in whole pixels.
    line_width: f64,
}

impl Canvas {
    fn new(transform: &ViewTransform, background: Color) -> Self {
        Self {
            pixels: vec![background; (transform.area.width * transform.area.height) as usize],
            area: transform.area,
            line_width: transform.pixels_per_point().round().max(1.0),
        }
    }

    /// Fills `sides`, enlarged to at least `min_size` line widths.
    fn fill_rect(&mut self, [left, top, right, bottom]: [f64; 4], min_size: f64, color: Color) {
        let min_length = min_size * self.line_width;
        let columns = snap_span(left..right, min_length, self.area.x, self.area.width);
        for row in snap_span(top..bottom, min_length, self.area.y, self.area.height) {
            self.pixels[row * self.area.width as usize..][columns.clone()].fill(color);
        }
    }

    /// Draws a box with a border. It is all border if a side is shorter than `min_size` line widths.
    fn draw_box(&mut self, sides: [f64; 4], min_size: f64, border: Color, fill: Color) {
        self.fill_rect(sides, 1.0, border);
        let [left, top, right, bottom] = sides;
        let inset = self.line_width;
        if (right - left).min(bottom - top) >= min_size * inset {
            self.fill_rect([left + inset, top + inset, right - inset, bottom - inset], 1.0, fill);
        }
    }

    fn draw_lines(&mut self, lines: &[Rect], transform: &ViewTransform, color: Color, max_opacity: f32) {
        let coverage = self.compute_coverage(lines, transform);
        for (pixels, coverage) in self.pixels.chunks_mut(16).zip(coverage.chunks(16)) {
            // Unlike `any`, a fold has no branch and is vectorised.
            if coverage.iter().fold(false, |is_covered, &sum| is_covered | (sum > 0.01)) {
                for (pixel, sum) in pixels.iter_mut().zip(coverage) {
                    *pixel = pixel.mix(color, sum.clamp(0.0, 1.0) * max_opacity);
                }
            }
        }
    }

    /// How much of each pixel `lines` cover, row by row.
    fn compute_coverage(&self, lines: &[Rect], transform: &ViewTransform) -> Vec<f32> {
        let Rect { x, y, width, height } = self.area;
        let stride = width as usize;
        let mut coverage = vec![0.0f32; stride * (height as usize + 1)];
        // Lines fade with distance, but a single one stays visible.
        let weight = (6.0 * transform.zoom).clamp(0.65, 1.6) as f32;
        for &line in lines.iter().filter(|line| line.width == 0) {
            let [left, top, _, bottom] = transform.map_rect(line);
            let rows = snap_span(top..bottom, 1.0, y, height);
            let intensity = weight * (bottom - top).min(1.0) as f32;
            self.spread_line(left, x, width, |column, fraction| {
                coverage[rows.start * stride + column] += fraction * intensity;
                coverage[rows.end * stride + column] -= fraction * intensity;
            });
        }
        for row in 1..height as usize {
            let (above, below) = coverage[(row - 1) * stride..].split_at_mut(stride);
            for (sum, sum_above) in below.iter_mut().zip(above) {
                *sum += *sum_above;
            }
        }
        for &line in lines.iter().filter(|line| line.width > 0) {
            let [left, top, right, _] = transform.map_rect(line);
            let columns = snap_span(left..right, 1.0, x, width);
            let intensity = weight * (right - left).min(1.0) as f32;
            self.spread_line(top, y, height, |row, fraction| {
                for sum in &mut coverage[row * stride..][columns.clone()] {
                    *sum += fraction * intensity;
                }
            });
        }
        coverage
    }

    /// Calls `visit` with each of the `count` rows or columns from `origin` that a line at `position` covers, and the
    /// covered fraction. Without this antialiasing, evenly spaced lines would show a moiré pattern.
    fn spread_line(&self, position: f64, origin: i32, count: i32, mut visit: impl FnMut(usize, f32)) {
        let mut visit_if_inside = |index: f64, fraction: f32| {
            if (0.0..count.into()).contains(&index) {
                visit(index as usize, fraction);
            }
        };
        let start = position - f64::from(origin) - self.line_width / 2.0;
        let first = start.floor();
        let fraction = (start - first) as f32;
        visit_if_inside(first, 1.0 - fraction);
        visit_if_inside(first + self.line_width, fraction);
        for step in 1..self.line_width as u32 {
            visit_if_inside(first + f64::from(step), 1.0);
        }
    }
}

/// Which of the `count` rows or columns from `origin` are covered by `span`, widened to `min_length` pixels.
fn snap_span(span: Range<f64>, min_length: f64, origin: i32, count: i32) -> Range<usize> {
    let length = (span.end - span.start).max(min_length).round();
    let first = ((span.start + span.end - length) / 2.0).round() - f64::from(origin);
    first.clamp(0.0, count.into()) as usize..(first + length).clamp(0.0, count.into()) as usize
}
