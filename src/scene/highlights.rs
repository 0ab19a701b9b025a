//! The selection, search hits, probes and heat of a scene.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::color::Color;
use super::heat_map::HeatMap;
use super::highlight::Highlight;
use super::{Scene, allocate_id};
use crate::analysis::{Ledger, Metric};
use crate::graph::{Graph, NodeId};

/// The tag that marks a node with a probe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbeTag {
    /// The node that has the probe.
    pub node: NodeId,
    /// The colour of the ring and the tag.
    pub color: Color,
    /// The text of the tag.
    pub name: String,
}

/// What [`Highlights`] are built from. Each list may be empty.
#[derive(Clone, Debug, Default)]
pub struct HighlightInput {
    /// The highlight of each node.
    pub nodes: Vec<Highlight>,
    /// The highlight of each edge.
    pub edges: Vec<Highlight>,
    /// The number of search hits in each node.
    pub hit_counts: Vec<u32>,
    /// The probes. Of several on one node, the last is shown.
    pub probes: Vec<ProbeTag>,
}

/// What is highlighted in one scene. The default is empty, and fits any scene. Clones share their tables.
#[derive(Clone, Debug, Default)]
pub struct Highlights {
    id: u64,
    tables: Arc<Tables>,
    heat_map: Option<Arc<HeatMap>>,
}

#[derive(Debug, Default)]
struct Tables {
    nodes: Vec<Highlight>,
    strokes: Vec<Highlight>,
    hit_counts: Vec<u32>,
    probes: FxHashMap<NodeId, ProbeTag>,
}

impl Highlights {
    /// The highlights that `input` describes for `scene`.
    pub fn new(scene: &Scene, input: HighlightInput) -> Self {
        let tables = Tables {
            nodes: input.nodes,
            strokes: highlight_strokes(scene, &input.edges),
            hit_counts: input.hit_counts,
            probes: input.probes.into_iter().map(|probe| (probe.node, probe)).collect(),
        };
        Self { id: allocate_id(), tables: tables.into(), heat_map: None }
    }

    /// These highlights with the nodes of `graph` coloured by `metric`. The scale fits the closed nodes.
    pub fn with_heat(self, graph: &Graph, ledger: &Ledger, metric: &Metric) -> Self {
        Self { id: allocate_id(), heat_map: Some(HeatMap::new(graph, ledger, metric).into()), ..self }
    }

    /// A number that only these highlights and their clones have. It is 0 for the default.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The highlight of `node`.
    pub fn node(&self, node: NodeId) -> Highlight {
        self.tables.nodes.get(node.index()).copied().unwrap_or_default()
    }

    /// The highlight of the stroke at `index` in [`Scene::strokes`].
    pub fn stroke(&self, index: u32) -> Highlight {
        self.tables.strokes.get(index as usize).copied().unwrap_or_default()
    }

    /// The probe on `node`.
    pub fn probe(&self, node: NodeId) -> Option<&ProbeTag> {
        self.tables.probes.get(&node)
    }

    /// The number of search hits that `node` is or contains.
    pub fn hit_count(&self, node: NodeId) -> u32 {
        self.tables.hit_counts.get(node.index()).copied().unwrap_or_default()
    }

    pub(super) fn heat_map(&self) -> Option<&HeatMap> {
        self.heat_map.as_deref()
    }
}

/// The greatest highlight among the edges of each stroke, in constant time for a stroke with any number of edges.
fn highlight_strokes(scene: &Scene, edges: &[Highlight]) -> Vec<Highlight> {
    const DESCENDING: [Highlight; 3] = [Highlight::Selected, Highlight::Downstream, Highlight::Upstream];
    if edges.is_empty() {
        return Vec::new();
    }
    // For each index in the edge order and each of `DESCENDING`, the index of the next edge with that highlight.
    let mut next_indices = vec![[u32::MAX; DESCENDING.len()]; edges.len() + 1];
    for (index, edge) in scene.edges_by_stroke().iter().enumerate().rev() {
        next_indices[index] = next_indices[index + 1];
        if let Some(rank) = DESCENDING.iter().position(|&highlight| highlight == edges[edge.index()]) {
            next_indices[index][rank] = index as u32;
        }
    }
    let strokes = scene.strokes().iter();
    strokes
        .map(|stroke| {
            let rank =
                next_indices[stroke.first_edge as usize].iter().position(|&next| next < stroke.end_edge);
            rank.map_or(Highlight::Dim, |rank| DESCENDING[rank])
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::testing::build_fan_out;

    #[test]
    fn a_shared_stroke_takes_the_greatest_highlight_of_its_edges() {
        let (graph, scene) = build_fan_out(12);
        let mut rng = fastrand::Rng::with_seed(1);
        assert!(scene.strokes().iter().any(|stroke| stroke.end_edge - stroke.first_edge > 2));
        for _ in 0..20 {
            let edges: Vec<Highlight> = graph.edges.keys().map(|_| Highlight::ALL[rng.usize(1..5)]).collect();
            let highlights =
                Highlights::new(&scene, HighlightInput { edges: edges.clone(), ..Default::default() });
            for (index, stroke) in (0..).zip(scene.strokes()) {
                let shared = &scene.edges_by_stroke()[stroke.first_edge as usize..stroke.end_edge as usize];
                let expected = shared.iter().map(|edge| edges[edge.index()]).max();
                assert_eq!(Some(highlights.stroke(index)), expected);
            }
        }
    }
}
