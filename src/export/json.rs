//! A drawing's boxes and routes as JSON.

use std::borrow::Cow;
use std::io::Write;

use serde::{Serialize, Serializer};

use super::ExportRegion;
use crate::geometry::{Point, Rect};
use crate::graph::{EdgeKind, NodeId};

#[derive(Serialize)]
struct Box<'a> {
    id: NodeId,
    line: Option<u32>,
    ops: u32,
    title: Cow<'a, str>,
    parent: Option<NodeId>,
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

#[derive(Serialize)]
struct Edge<'a> {
    from: NodeId,
    to: NodeId,
    kind: EdgeKind,
    count: u32,
    #[serde(serialize_with = "pairs")]
    points: &'a [Point],
}

#[derive(Serialize)]
struct File<'a> {
    nodes: Vec<Box<'a>>,
    edges: Vec<Edge<'a>>,
    groups: Vec<Box<'a>>,
}

fn pairs<S: Serializer>(points: &[Point], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(points.iter().map(|point| [point.x, point.y]))
}

/// Writes the closed nodes, the edges and the open groups. What a pass removed is not among them.
pub fn write(region: &ExportRegion, out: impl Write) -> serde_json::Result<()> {
    let graph = region.graph;
    let boxes = region.nodes().filter(|&id| graph.ghost(id).is_none()).map(|id| {
        let Rect { x, y, width, height } = region.scene.rect(id);
        Box {
            id,
            line: graph.op(id).map(|op| graph.subject.document.module.line(op)),
            ops: graph.op_count(id),
            title: graph.title(id),
            parent: graph.nodes[id].parent,
            x,
            y,
            width,
            height,
        }
    });
    let (groups, nodes) = boxes.partition(|node| graph.nodes[node.id].is_open);
    let edges = graph.edges.iter().filter(|&(id, edge)| region.has_edge(id) && edge.kind != EdgeKind::Ghost);
    let edges = edges.map(|(id, edge)| Edge {
        from: edge.from,
        to: edge.to,
        kind: edge.kind,
        count: edge.count,
        points: region.scene.route(id),
    });
    serde_json::to_writer(out, &File { nodes, edges: edges.collect(), groups })
}
