//! A region as JSON. `paint.js` describes its arrays.

use std::io::Write;

use super::node_text::{NodeText, redact_node};
use super::redact::{ScopeFilter, redact_name, remove_directories};
use crate::export::ExportRegion;
use crate::export::notation::{Hex, Number, Outline, anchor, dashes, is_plate, legal, midline};
use crate::export::region::write_in_batches;
use crate::geometry::Rect;
use crate::graph::{Content, EdgeKind, NodeId};
use crate::scene::{Camera, DisplayList, Highlight, Pen, Shape, Stroke};

const KINDS: [EdgeKind; 5] =
    [EdgeKind::Data, EdgeKind::Control, EdgeKind::Memory, EdgeKind::Order, EdgeKind::Ghost];

/// The parts of one JSON object, which is safe inside a `script` element.
pub fn json(region: &ExportRegion, selected: &[NodeId], camera: Camera) -> Vec<Vec<u8>> {
    let (scene, graph) = (region.scene, region.graph);
    let function = graph.subject.hierarchy.function.title(&graph.subject.document.module);
    let Rect { x, y, width, height } = region.area;
    let pens = KINDS.map(|kind| region.create_pen(kind, Highlight::Plain)).map(|pen| {
        let [dash, gap] = dashes(Pen::DASH_PERIOD);
        format!(
            r#"["{}",[{}]]"#,
            Hex(pen.color),
            if pen.is_dashed { format!("{dash},{gap}") } else { String::new() }
        )
    });
    let selected: Vec<u32> = selected.iter().map(|node| node.as_u32()).collect();
    let mut head = Vec::new();
    _ = write!(
        head,
        r#"{{"area":[{x},{y},{width},{height}],"selected":{selected:?},"pens":[{}],"#,
        pens.join(",")
    );
    _ = write!(head, r#""camera":{:?},"#, [camera.center[0], camera.center[1], camera.zoom]);
    head.extend(br#""function":"#);
    add_string(&mut head, &redact_name(&function));
    add_flow(&mut head, region);
    head.extend(br#","overlay":["#);
    let mut legend = region.build_legend();
    for label in &mut legend.labels {
        label.text = remove_directories(&label.text).into_owned();
    }
    add_picture(&mut head, &legend);
    head.push(b']');

    let scopes = ScopeFilter::new(&graph.subject.document);
    let nodes: Vec<NodeId> = graph.nodes.keys().collect();
    let nodes = write_in_batches(&nodes, |out: &mut Vec<u8>, &node| match region.has_node(node) {
        true => add_node(out, region, node, &scopes),
        false => out.extend(b"null,"),
    });
    let order = scene.edges_by_stroke();
    let edges = write_in_batches(order, |out: &mut Vec<u8>, &edge| {
        let data = &graph.edges[edge];
        _ = if region.has_edge(edge) {
            write!(out, "{},{},", data.from.as_u32(), data.to.as_u32())
        } else {
            write!(out, "-1,-1,")
        };
    });
    // How many of the edges before each are kept, so that a long lane is asked in one step.
    let kept = order
        .iter()
        .scan(0, |count, &edge| Some(*count + u32::from(region.has_edge(edge))).inspect(|&n| *count = n));
    let kept: Vec<u32> = std::iter::once(0).chain(kept).collect();
    let strokes = write_in_batches(
        scene.strokes(),
        |out: &mut Vec<u8>, stroke @ Stroke { from, first_edge: first, end_edge: end, .. }| {
            if kept[*first as usize] < kept[*end as usize] {
                let (way, pen) = (stroke.to - *from, stroke.kind as u8);
                _ = write!(
                    out,
                    r#"[{},{},{},{},{first},{end},{pen},"{}"],"#,
                    from.x,
                    from.y,
                    way.x,
                    way.y,
                    Outline(stroke)
                );
            }
        },
    );

    let mut parts = vec![head];
    for (key, mut list) in [("nodes", nodes), ("edges", edges), ("strokes", strokes)] {
        list.iter_mut().rev().find_map(Vec::pop);
        parts.push(format!(",\n\"{key}\":[").into_bytes());
        parts.extend(list);
        parts.push(b"]".to_vec());
    }
    parts.push(b"}".to_vec());
    parts
}

/// What a trace follows. Edges would not do: a closed group's results need not depend on all that enters it.
fn add_flow(out: &mut Vec<u8>, region: &ExportRegion) {
    let graph = region.graph;
    let kept = |node: Option<NodeId>| node.filter(|&node| region.has_node(node));
    let (owners, arcs) = graph.subject.flow().condensed(|item| kept(graph.node_of(item)).map(NodeId::as_u32));
    let imports = region.nodes().filter_map(|node| match graph.nodes[node].content {
        Content::Import(value) => Some([kept(graph.node_of_value(value))?, node]),
        _ => None,
    });
    let imports: Vec<NodeId> = imports.flatten().collect();
    out.extend(br#","flow":"#);
    _ = serde_json::to_writer(out, &(owners, arcs.as_flattened(), imports));
}

fn add_node(out: &mut Vec<u8>, region: &ExportRegion, node: NodeId, scopes: &ScopeFilter<'_>) {
    let (graph, rect) = (region.graph, region.scene.rect(node));
    let data = graph.nodes[node];
    let parent = data.parent.map_or(-1, |parent| i64::from(parent.as_u32()));
    _ = write!(
        out,
        "[{},{},{},{},{parent},{},",
        rect.x,
        rect.y,
        rect.width,
        rect.height,
        u8::from(data.is_open)
    );
    let mut picture = region.build_node_display_list(node, rect.origin());
    let heat_figure = region.get_heat_figure(node);
    let NodeText { title, text, location, change } =
        redact_node(graph, node, scopes, heat_figure.as_deref(), &mut picture.labels);
    add_picture(out, &picture);
    _ = write!(out, ",{}", graph.op(node).map_or(0, |op| graph.subject.document.module.line(op)));
    for text in [&title, &text, &location, &change] {
        out.push(b',');
        add_string(out, text);
    }
    out.extend(b"],");
}

/// Two arrays: the shapes, and the labels.
fn add_picture(out: &mut Vec<u8>, picture: &DisplayList) {
    let add_shape = |out: &mut Vec<u8>, shape: &Shape| {
        let [x, y, width, height, radius] = midline(shape);
        let (fill, stroke, layer) = (Hex(shape.fill), Hex(shape.stroke), u8::from(is_plate(shape)));
        _ = write!(
            out,
            r#"[{x},{y},{width},{height},{radius},"{fill}","{stroke}",{},{layer}"#,
            Number(shape.border)
        );
        let [dash, gap] = dashes(shape.dash);
        _ = if shape.dash > 0.0 { write!(out, ",[{dash},{gap}]],") } else { write!(out, "],") };
    };
    let close = |out: &mut Vec<u8>| {
        out.pop_if(|last| *last == b',');
        out.push(b']');
    };
    out.push(b'[');
    picture.groups.iter().chain(&picture.shapes).for_each(|shape| add_shape(out, shape));
    close(out);
    out.extend(b",[");
    for label in &picture.labels {
        let [x, y] = anchor(label);
        _ = write!(out, r#"[{x},{y},{},"{}","#, Number(label.size), Hex(label.color));
        add_string(out, &label.text);
        out.extend(b"],");
    }
    close(out);
}

/// A string in which nothing ends a script or starts a comment.
fn add_string(out: &mut Vec<u8>, text: &str) {
    let (text, mut copied) = (legal(text), 0);
    let bytes = text.as_bytes();
    out.push(b'"');
    for at in memchr::memchr3_iter(b'"', b'\\', b'<', bytes) {
        if bytes[at] != b'<' || matches!(bytes.get(at + 1), Some(b'/' | b'!')) {
            out.extend(&bytes[copied..at]);
            _ = write!(out, "\\u{:04x}", bytes[at]);
            copied = at + 1;
        }
    }
    out.extend(&bytes[copied..]);
    out.push(b'"');
}
