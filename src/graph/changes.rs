//! A comparison on the graph: a delta for each node, and ghosts of the ops that only the other document has.

use std::sync::Arc;

use super::Graph;
use super::comparison::{Comparison, Event};
use super::elements::{Content, Edge, EdgeKind, Node, NodeId};
use super::filter::Filter;
use crate::analysis::Document;
use crate::ir::{EntityRef, Op, Use};
use crate::matching::{Reason, Side};
use crate::task::{Cancellation, Cancelled};

/// More ghosts than this would obscure the other nodes, so the rest are only counted.
const MAX_GHOST_COUNT: usize = 2000;
/// The longest chain of hidden ops that is followed to find a node for an event.
const MAX_HIDDEN_CHAIN_LENGTH: usize = 8;

/// How many ops were added, removed and changed in a node, from the old document to the new one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Delta {
    pub added: u32,
    pub removed: u32,
    pub changed: u32,
}

impl Delta {
    fn count_event(&mut self, event: Event, is_reversed: bool) {
        match (event, is_reversed) {
            (Event::Added(_), false) | (Event::Removed(_), true) => self.added += 1,
            (Event::Added(_), true) | (Event::Removed(_), false) => self.removed += 1,
            (Event::Changed(_), _) => self.changed += 1,
        }
    }
}

impl Graph {
    /// Counts the events of `comparison` on their nodes, and adds ghosts.
    pub(super) fn add_changes(
        &mut self,
        comparison: Arc<Comparison>,
        filter: &Filter,
        cancellation: &Cancellation,
    ) -> Result<(), Cancelled> {
        self.deltas = vec![Delta::default(); self.nodes.len()];
        let max_node_count = self.nodes.len() + MAX_GHOST_COUNT;
        let mut net_count = self.edges.values().map(|edge| edge.net + 1).max().unwrap_or(0);
        for &event in &comparison.events {
            cancellation.check()?;
            if comparison.is_hidden(event, &self.subject.document, filter) {
                continue;
            }
            let Some(mut node) = comparison.place(event).and_then(|op| self.find_nearest_node(op)) else {
                continue;
            };
            if let Event::Removed(index) = event
                && let Some(user) = self.op(node)
                && comparison.before.module.symbol(comparison.matched.removed()[index].op).is_none()
                && self.nodes.len() < max_node_count
            {
                let removal = &comparison.matched.removed()[index];
                let ghost = self.add_ghost(index, node);
                // The ghost of a folded op lies on the edge that replaced it.
                if removal.reason == Reason::Folded
                    && let Some(source) = removal.substitute.and_then(|value| self.node_of_value(value))
                    && source != node
                {
                    self.add_ghost_edge(source, ghost, user, &mut net_count);
                }
                self.add_ghost_edge(ghost, node, user, &mut net_count);
                node = ghost;
            }
            self.deltas[node.index()].count_event(event, comparison.is_reversed);
        }
        self.comparison = Some(comparison);
        Ok(())
    }

    /// The node of `op`; if it is hidden, that of the first op with a node along its chain of first users.
    fn find_nearest_node(&self, mut op: Op) -> Option<NodeId> {
        let module = &self.subject.document.module;
        for _ in 0..MAX_HIDDEN_CHAIN_LENGTH {
            let node = self.node_of_op(op);
            if node.is_some() || !self.hides(op) {
                return node;
            }
            op = module.users(module.results(op).next()?).first()?.op;
        }
        None
    }

    fn add_ghost(&mut self, removal_index: usize, sibling: NodeId) -> NodeId {
        self.deltas.push(Delta::default());
        let parent = self.nodes[sibling].parent;
        self.nodes.push(Node { content: Content::Ghost(removal_index as u32), parent, is_open: false })
    }

    fn add_ghost_edge(&mut self, from: NodeId, to: NodeId, user: Op, net_count: &mut u32) {
        let user = Use { op: user, index: 0 };
        self.edges.push(Edge {
            from,
            to,
            net: *net_count,
            kind: EdgeKind::Ghost,
            value: None,
            user,
            count: 1,
        });
        *net_count += 1;
    }

    /// What has changed in `node`.
    pub fn delta(&self, node: NodeId) -> Delta {
        self.deltas.get(node.index()).copied().unwrap_or_default()
    }

    /// The event of the op that `node` is, or is the ghost of.
    pub fn event(&self, node: NodeId) -> Option<(&Comparison, Event)> {
        let comparison = self.comparison.as_deref()?;
        if self.delta(node) == Delta::default() {
            return None;
        }
        if let Content::Ghost(index) = self.nodes[node].content {
            return Some((comparison, Event::Removed(index as usize)));
        }
        let op = self.op(node)?;
        let is_added = comparison.matched.counterpart(Side::After, op).is_none();
        Some((comparison, if is_added { Event::Added(op) } else { Event::Changed(op) }))
    }

    /// The other document, and the op in it that `node` is the ghost of.
    pub fn ghost(&self, node: NodeId) -> Option<(&Document, Op)> {
        let Content::Ghost(index) = self.nodes[node].content else { return None };
        let comparison = self.comparison.as_deref()?;
        Some((&comparison.before, comparison.matched.removed()[index as usize].op))
    }
}
