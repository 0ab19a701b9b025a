//! A region as SVG: the shapes, strokes and labels that the window draws from near, with the labels as text.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::ExportRegion;
use super::notation::{Hex, Number, Outline, anchor, dashes, is_plate, legal, midline};
use super::region::write_in_batches;
use crate::geometry::Rect;
use crate::scene::{DisplayList, Highlight, Label, Pen, Shape, Stroke};

/// The window's font, and the common ones whose characters are as wide.
pub(super) const FONTS: &str = "Hack, 'DejaVu Sans Mono', Menlo, monospace";

/// What lies under the edges, over them, and over everything.
#[derive(Default)]
struct Layers {
    groups: String,
    boxes: String,
    labels: String,
}

impl Layers {
    fn add(&mut self, list: &DisplayList) {
        for shape in &list.groups {
            add_shape(&mut self.groups, shape);
        }
        for shape in &list.shapes {
            add_shape(if is_plate(shape) { &mut self.labels } else { &mut self.boxes }, shape);
        }
        for label in &list.labels {
            add_label(&mut self.labels, label);
        }
    }
}

/// Writes the region's area, with one pixel for each unit.
pub fn write(region: &ExportRegion, mut out: impl Write) -> io::Result<()> {
    let ExportRegion { graph, area, .. } = *region;
    let Rect { width, height, .. } = area;
    let nodes = region.scene.nodes_in(area.grown(ExportRegion::MARGIN));
    let mut layers: Vec<Layers> = write_in_batches(&nodes, |layers: &mut Layers, &node| {
        layers.add(&region.build_node_display_list(node, area.origin()))
    });
    let legend = region.build_legend();
    let top = &mut layers.push_mut(Layers::default()).labels;
    for shape in &legend.shapes {
        add_shape(top, shape);
    }
    for label in &legend.labels {
        add_label(top, label);
    }

    let title = graph.subject.hierarchy.function.title(&graph.subject.document.module);
    write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
    write!(out, r#"viewBox="0 0 {width} {height}" "#)?;
    writeln!(out, r#"font-family="{FONTS}" text-anchor="middle" xml:space="preserve">"#)?;
    writeln!(out, "<title>{}</title>", html_escape::encode_text(&legal(&title)))?;
    writeln!(out, r#"<rect width="{width}" height="{height}" fill="{}"/>"#, Hex(region.theme.background))?;
    layers.iter().try_for_each(|layers| out.write_all(layers.groups.as_bytes()))?;
    write_edges(region, &mut out)?;
    layers.iter().try_for_each(|layers| out.write_all(layers.boxes.as_bytes()))?;
    layers.iter().try_for_each(|layers| out.write_all(layers.labels.as_bytes()))?;
    writeln!(out, "</svg>")
}

/// Strokes of one pen share paths, and highlighted ones come last.
fn write_edges(region: &ExportRegion, out: &mut impl Write) -> io::Result<()> {
    let mut strokes: Vec<(Highlight, u8, u32)> = Vec::new();
    region.scene.visit_strokes_in(region.area, |index, stroke| {
        strokes.push((region.highlights.stroke(index), stroke.kind as u8, index));
    });
    strokes.sort_unstable();
    let stroke = |index: u32| -> &Stroke { &region.scene.strokes()[index as usize] };
    for alike in strokes.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let pen = region.create_pen(stroke(alike[0].2).kind, alike[0].0);
        let width =
            region.line_width() + if pen.is_highlighted { (region.line_width() / 2.0).ceil() } else { 0.0 };
        // A line of odd width is crisp only in the middle of a pixel.
        write!(
            out,
            r#"<g fill="none" stroke="{}" stroke-width="{width}" transform="translate({1} {1})""#,
            Hex(pen.color),
            (width / 2.0).fract()
        )?;
        let [dash, gap] = dashes(Pen::DASH_PERIOD);
        if pen.is_dashed {
            writeln!(out, r#" stroke-dasharray="{dash} {gap}">"#)
        } else {
            writeln!(out, ">")
        }?;
        let paths = write_in_batches(alike, |path: &mut String, &(.., index)| {
            let from = stroke(index).from - region.area.origin();
            _ = write!(path, "M{} {}{}", from.x, from.y, Outline(stroke(index)));
        });
        paths.iter().try_for_each(|path| writeln!(out, r#"<path d="{path}"/>"#))?;
        writeln!(out, "</g>")?;
    }
    Ok(())
}

fn add_shape(out: &mut String, shape: &Shape) {
    let [x, y, width, height, radius] = midline(shape);
    _ = write!(out, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" "#);
    _ = match shape.fill.0[3] {
        0 => write!(out, r#"fill="none" stroke="{}""#, Hex(shape.stroke)),
        _ => write!(out, r#"fill="{}" stroke="{}""#, Hex(shape.fill), Hex(shape.stroke)),
    };
    if shape.border != 1.0 {
        _ = write!(out, r#" stroke-width="{}""#, Number(shape.border));
    }
    if shape.dash > 0.0 {
        let [dash, gap] = dashes(shape.dash);
        _ = write!(out, r#" stroke-dasharray="{dash} {gap}""#);
    }
    out.push_str("/>\n");
}

fn add_label(out: &mut String, label: &Label) {
    let ([x, y], size, color) = (anchor(label), Number(label.size), Hex(label.color));
    _ = write!(out, r#"<text x="{x}" y="{y}" font-size="{size}" fill="{color}">"#);
    html_escape::encode_text_to_string(legal(&label.text), out);
    out.push_str("</text>\n");
}
