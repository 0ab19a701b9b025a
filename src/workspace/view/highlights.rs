//! Computes what stands out in a scene: the selection's dependences, search hits, probes and heat.

use std::sync::Arc;

use super::displayed::DisplayedView;
use crate::analysis::Side;
use crate::analysis::hierarchy::Item;
use crate::graph::{Content, Edge, Graph, NodeId};
use crate::ir::EntityRef;
use crate::scene::{Highlight, HighlightInput, Highlights, ProbeTag};
use crate::workspace::probes::ProbeOverlay;
use crate::workspace::timeline::Timeline;

const SELECTED: u8 = 1;
const UPSTREAM: u8 = 2;
const DOWNSTREAM: u8 = 4;

/// What is highlighted besides the selection and the heat.
#[derive(Clone, Default)]
pub struct Overlays {
    /// The search hits, as items of the displayed document.
    pub hits: Arc<[Item]>,
    /// The probes.
    pub probes: Vec<ProbeOverlay>,
    /// How many steps of the selection's dependences are highlighted. `None` highlights all.
    pub trace_depth: Option<u32>,
}

impl DisplayedView {
    /// Computes the highlights. It may walk the whole function.
    pub fn compute_highlights(&self, timeline: &Timeline, overlays: &Overlays) -> Highlights {
        let graph = &self.built.graph;
        let mut input =
            HighlightInput { hit_counts: count_hits(graph, &overlays.hits), ..HighlightInput::default() };
        if let Ok(snapshot) = self.view.snapshot.find_index(timeline) {
            input.probes = list_probe_tags(graph, &overlays.probes, snapshot);
        }
        if !self.selection.items.is_empty() {
            let flags = self.trace_selection(overlays.trace_depth.unwrap_or(u32::MAX));
            input.nodes =
                graph.nodes.keys().map(|node| highlight_node(graph, node, flags[node.index()])).collect();
            input.edges = graph.edges.values().map(|edge| highlight_edge(edge, &flags)).collect();
        }
        let highlights = Highlights::new(&self.built.scene, input);
        match (&self.heat, &self.metrics) {
            (Some(metric), Some(metrics)) => highlights.with_heat(graph, &metrics.ledger, metric),
            _ => highlights,
        }
    }

    /// For each node, whether it is selected, and upstream or downstream of the selection within `depth` steps.
    fn trace_selection(&self, depth: u32) -> Vec<u8> {
        let graph = &self.built.graph;
        let leaves = self.selection.list_leaves(&self.view.subject.hierarchy);
        // The dependences of an edge are those of its value upstream, and those of its user downstream.
        let (upstream_seeds, downstream_seeds) = match self.selection.edge.map(|edge| graph.edges[edge]) {
            Some(edge) if edge.count == 1 => {
                let source = edge.value.and_then(|value| Item::defining(&self.document().module, value));
                (Vec::from_iter(source), vec![Item::Op(edge.user.op)])
            }
            _ => (leaves.clone(), leaves.clone()),
        };
        let mut flags = vec![0; graph.nodes.len()];
        let mut set_flag = |items: &[Item], flag: u8| {
            for node in items.iter().filter_map(|&item| graph.node_of(item)) {
                flags[node.index()] |= flag;
            }
        };
        let flow = self.view.subject.flow();
        set_flag(&flow.trace(&upstream_seeds, Side::Upstream, depth, |op| graph.hides(op)), UPSTREAM);
        set_flag(&flow.trace(&downstream_seeds, Side::Downstream, depth, |op| graph.hides(op)), DOWNSTREAM);
        set_flag(&leaves, SELECTED);
        set_flag(&self.selection.items, SELECTED);
        for (node, data) in graph.nodes.iter() {
            if let Content::Import(value) = data.content {
                flags[node.index()] =
                    graph.node_of_value(value).map_or(0, |definition| flags[definition.index()]);
            }
        }
        flags
    }
}

/// The number of hits in each node, or nothing if there are no hits.
fn count_hits(graph: &Graph, hits: &[Item]) -> Vec<u32> {
    if hits.is_empty() {
        return Vec::new();
    }
    let mut counts = vec![0; graph.nodes.len()];
    for node in hits.iter().filter_map(|&hit| graph.node_of(hit)) {
        counts[node.index()] += 1;
    }
    counts
}

fn list_probe_tags(graph: &Graph, probes: &[ProbeOverlay], snapshot: usize) -> Vec<ProbeTag> {
    let mut tags = Vec::new();
    for probe in probes {
        let Some(ops) = probe.stops.get(&snapshot) else { continue };
        let mut nodes: Vec<NodeId> = ops.iter().filter_map(|&op| graph.node_of_op(op)).collect();
        nodes.dedup();
        tags.extend(nodes.into_iter().map(|node| ProbeTag {
            node,
            color: probe.color,
            name: probe.name.clone(),
        }));
    }
    tags
}

fn highlight_node(graph: &Graph, node: NodeId, flags: u8) -> Highlight {
    if graph.ghost(node).is_some() {
        Highlight::Plain
    } else if flags & SELECTED != 0 {
        Highlight::Selected
    } else if flags & UPSTREAM != 0 {
        Highlight::Upstream
    } else if flags & DOWNSTREAM != 0 {
        Highlight::Downstream
    } else {
        Highlight::Dim
    }
}

fn highlight_edge(edge: &Edge, flags: &[u8]) -> Highlight {
    let source = flags[edge.from.index()];
    let target = flags[edge.to.index()];
    if source & target & SELECTED != 0 {
        Highlight::Selected
    } else if source & UPSTREAM != 0 && target & (UPSTREAM | SELECTED) != 0 {
        Highlight::Upstream
    } else if target & DOWNSTREAM != 0 && source & (DOWNSTREAM | SELECTED) != 0 {
        Highlight::Downstream
    } else {
        Highlight::Dim
    }
}
