//! The value of one metric for each node.

use cranelift_entity::PrimaryMap;

use crate::analysis::hierarchy::Item;
use crate::analysis::{Ledger, Metric, Scale};
use crate::graph::{Graph, NodeId};
use crate::profile::Amount;

/// A copy of the values that nodes are coloured by, so that drawing needs no ledger.
#[derive(Debug)]
pub struct HeatMap {
    /// The name of the metric.
    pub title: String,
    /// The range of the values of the closed nodes.
    pub scale: Scale,
    /// Zero for a node that has no value.
    values: PrimaryMap<NodeId, Amount>,
}

impl HeatMap {
    pub fn new(graph: &Graph, ledger: &Ledger, metric: &Metric) -> Self {
        let read_value = |node: NodeId| {
            let item = graph.op(node).map(Item::Op).or(graph.group(node).map(Item::Group))?;
            ledger.reading(metric, item)
        };
        let values: PrimaryMap<NodeId, Amount> =
            graph.nodes.keys().map(|node| read_value(node).unwrap_or(Amount::ZERO)).collect();
        let closed = values.iter().filter(|&(node, _)| !graph.nodes[node].is_open);
        let scale = Scale::fitting(closed.map(|(_, &value)| value));
        Self { title: metric.title().to_string(), scale, values }
    }

    /// The value of `node`, unless it is exactly zero or missing.
    pub fn value(&self, node: NodeId) -> Option<Amount> {
        self.values.get(node).copied().filter(|&value| value != Amount::ZERO)
    }
}
