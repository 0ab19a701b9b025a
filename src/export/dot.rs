//! A region for Graphviz: ops as records with ports, and open groups as clusters. Graphviz lays it out anew.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use smallvec::SmallVec;

use super::ExportRegion;
use super::notation::{Hex, is_plate, legal};
use super::region::write_in_batches;
use crate::buckets::Buckets;
use crate::graph::{EdgeId, EdgeKind, Look, NodeId};
use crate::ir::clip;
use crate::layout::Direction;
use crate::scene::{Caption, Highlight};

/// A side with more edges than this has no ports. Graphviz takes no label of more than 16 kB.
const MAX_PORTS: usize = 16;
const MAX_PORT_CHARS: usize = 100;

/// Text inside a quoted label, where it opens no field, port, escape or entity.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        legal(self.0).chars().try_for_each(|c| match c {
            '\\' | '"' | '{' | '}' | '|' | '<' | '>' => write!(f, "\\{c}"),
            '&' => f.write_str("&amp;"),
            _ => f.write_char(c),
        })
    }
}

/// What one node adds to the file.
#[derive(Default)]
struct Statements {
    /// Itself; for an open group, the start of its cluster.
    nodes: Vec<String>,
    /// The edges that leave it.
    edges: String,
}

/// Writes the region's nodes, and the edges between them that are not of a kind in `omitted_kinds`.
pub fn write(region: &ExportRegion, omitted_kinds: &[EdgeKind], mut out: impl Write) -> io::Result<()> {
    let ExportRegion { graph, theme, .. } = region;
    let writer = Writer { region, omitted_kinds };
    let nodes: Vec<NodeId> = region.nodes().collect();
    let batches = write_in_batches(&nodes, |all: &mut Statements, &node| {
        all.nodes.push(writer.format_node(node));
        writer.add_edges(&mut all.edges, node);
    });
    let statements: Vec<&String> = batches.iter().flat_map(|batch| &batch.nodes).collect();

    let rank_direction = if region.scene.style.direction == Direction::Down { "TB" } else { "LR" };
    let (background, text, wire) = (Hex(theme.background), Hex(theme.text), Hex(theme.wire));
    let font = format!(r#"fontname="monospace" fontsize=11 fontcolor="{text}""#);
    writeln!(out, "digraph weir {{")?;
    writeln!(
        out,
        r#"graph [rankdir={rank_direction} bgcolor="{background}" style="rounded,filled" labeljust=l {font}]"#
    )?;
    writeln!(out, r#"node [shape=Mrecord style=filled {font}]"#)?;
    writeln!(out, r#"edge [color="{wire}" arrowsize=0.6 {font}]"#)?;

    // Key 0 is the top level. The items are indices into `nodes`.
    let key = |node: NodeId| graph.nodes[node].parent.map_or(0, |parent| parent.as_u32() + 1);
    let children = Buckets::new(graph.nodes.len() + 1, nodes.iter().map(|&node| key(node)).zip(0usize..));
    let mut stack = vec![children[0].iter()];
    while let Some(siblings) = stack.last_mut() {
        let Some(&index) = siblings.next() else {
            stack.pop();
            if !stack.is_empty() {
                writeln!(out, "}}")?;
            }
            continue;
        };
        out.write_all(statements[index].as_bytes())?;
        if graph.nodes[nodes[index]].is_open {
            stack.push(children[nodes[index].as_u32() + 1].iter());
        }
    }
    for batch in &batches {
        out.write_all(batch.edges.as_bytes())?;
    }
    writeln!(out, "}}")
}

struct Writer<'a> {
    region: &'a ExportRegion<'a>,
    omitted_kinds: &'a [EdgeKind],
}

impl Writer<'_> {
    /// The edges that have a port at the top of a node.
    fn list_inputs(&self, node: NodeId) -> SmallVec<EdgeId, 4> {
        let graph = self.region.graph;
        let entering = graph.entering(node);
        if graph.op(node).is_none() || entering.len() > MAX_PORTS {
            return SmallVec::new();
        }
        entering.iter().copied().filter(|&edge| graph.edges[edge].kind == EdgeKind::Data).collect()
    }

    /// One edge of each net that has a port at the bottom of `node`.
    fn list_outputs(&self, node: NodeId) -> SmallVec<EdgeId, 4> {
        let graph = self.region.graph;
        let mut ports = SmallVec::<EdgeId, 4>::new();
        if graph.op(node).is_none() {
            return ports;
        }
        for &id in graph.leaving(node) {
            let edge = &graph.edges[id];
            let is_new_net = ports.iter().all(|&port| graph.edges[port].net != edge.net);
            if is_new_net && matches!(edge.kind, EdgeKind::Data | EdgeKind::Control) {
                ports.push(id);
            }
            if ports.len() > MAX_PORTS {
                return SmallVec::new();
            }
        }
        ports.sort_unstable_by_key(|&port| graph.edges[port].value);
        ports
    }

    fn format_node(&self, node: NodeId) -> String {
        let ExportRegion { graph, scene, .. } = self.region;
        let options = scene.style.labels;
        let look = graph.look(node);
        let list = self.region.build_node_display_list(node, scene.rect(node).origin());
        let mut shapes = list.groups.iter().chain(&list.shapes).filter(|shape| !is_plate(shape));
        // The node's own box is the first at its corner. What comes after it are rings.
        let node_shape = shapes.find(|shape| shape.sides[0] <= 0.0).expect("a node has a box");
        let outline = shapes.next().unwrap_or(node_shape);
        let mut style = format!(r#"fillcolor="{}" color="{}""#, Hex(node_shape.fill), Hex(outline.stroke));
        if outline.border != 1.0 || look == Look::Open {
            _ = write!(style, " penwidth={}", outline.border);
        }

        let Caption { title, detail, .. } = Caption::new(graph, node, options);
        // The first label is the title as it is drawn, in a colour that can be read on the fill.
        let drawn = list.labels.first();
        if let Some(label) = drawn.filter(|label| label.color != self.region.theme.text) {
            _ = write!(style, r#" fontcolor="{}""#, Hex(label.color));
        }
        let title = drawn.map_or(&*title, |label| &label.text);
        let mut label_text = Quoted(title.trim_start_matches("▾ ")).to_string();
        let tags = list.labels.iter().rev().take(list.shapes.iter().filter(|shape| is_plate(shape)).count());

        for line in [&*detail].into_iter().chain(tags.map(|tag| &*tag.text)).filter(|line| !line.is_empty()) {
            _ = write!(label_text, "\\n{}", Quoted(line));
        }

        let mut text = String::with_capacity(160);
        if look == Look::Open {
            _ = writeln!(
                text,
                "subgraph cluster_{} {{\ngraph [label=\"{label_text}\" {style}]",
                node.as_u32()
            );
            // An edge cannot end at a cluster, so a group that has any is also a node inside it.
            if graph.entering(node).is_empty() && graph.leaving(node).is_empty() {
                return text;
            }
        }
        _ = write!(text, "n{} [label=\"{{{}\" {style}", node.as_u32(), self.format_fields(node, &label_text));
        text.push_str(if node_shape.dash > 0.0 { " style=\"filled,dashed\"]\n" } else { "]\n" });
        text
    }

    /// A record's operands, text and results, with its closing brace.
    fn format_fields(&self, node: NodeId, label_text: &str) -> String {
        let options = self.region.scene.style.labels;
        let graph = self.region.graph;
        let mut fields = String::with_capacity(96);
        let add_port = |fields: &mut String, is_first: bool, name: fmt::Arguments, label: &str| {
            let before = if is_first { '{' } else { '|' };
            _ = write!(fields, "{before}<{name}>{}", Quoted(&clip(label, MAX_PORT_CHARS)));
        };
        let (inputs, outputs) = (self.list_inputs(node), self.list_outputs(node));
        for (port_index, &edge) in inputs.iter().enumerate() {
            add_port(
                &mut fields,
                port_index == 0,
                format_args!("i{port_index}"),
                &graph.input_label(edge, options),
            );
        }
        fields.extend([
            if inputs.is_empty() { "" } else { "}|" },
            label_text,
            if outputs.is_empty() { "" } else { "|" },
        ]);
        for (port_index, &edge) in outputs.iter().enumerate() {
            add_port(
                &mut fields,
                port_index == 0,
                format_args!("o{port_index}"),
                &graph.output_label(edge, options),
            );
        }
        fields + if outputs.is_empty() { "}" } else { "}}" }
    }

    fn add_edges(&self, out: &mut String, node: NodeId) {
        let ExportRegion { graph, scene, .. } = self.region;
        let outputs = self.list_outputs(node);
        let (input_side, output_side) =
            if scene.style.direction == Direction::Down { ('n', 's') } else { ('w', 'e') };
        for &index in graph.leaving(node) {
            let edge = &graph.edges[index];
            if self.omitted_kinds.contains(&edge.kind) || !self.region.has_edge(index) {
                continue;
            }
            _ = write!(out, "n{}", node.as_u32());
            if let Some(port_index) = outputs.iter().position(|&port| graph.edges[port].net == edge.net) {
                _ = write!(out, ":o{port_index}:{output_side}");
            }
            _ = write!(out, " -> n{}", edge.to.as_u32());
            if let Some(port_index) = self.list_inputs(edge.to).iter().position(|&port| port == index) {
                _ = write!(out, ":i{port_index}:{input_side}");
            }
            if edge.kind != EdgeKind::Data {
                let pen = self.region.create_pen(edge.kind, Highlight::Plain);
                let line = if pen.is_dashed { "dashed" } else { "solid" };
                _ = write!(out, " [color=\"{}\" style={line}]", Hex(pen.color));
            }
            if edge.count > 1 {
                _ = write!(out, " [label=\"×{}\"]", edge.count);
            }
            out.push('\n');
        }
    }
}
