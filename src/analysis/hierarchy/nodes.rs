//! The items that wait to be grouped.

use smallvec::SmallVec;

use super::scopes::Scope;
use super::{Group, Item};
use crate::buckets::Buckets;

/// An item on its way into a group, after the weights and aux ops that go with it.
#[derive(Default)]
pub struct Node {
    pub items: SmallVec<Item, 2>,
    /// Equal for nodes that do the same, whatever their types and weights.
    pub likeness: u64,
    pub ops: u32,
}

impl Node {
    pub fn leaf(item: Item, likeness: u64) -> Self {
        Self { items: SmallVec::from([item]), likeness, ops: u32::from(matches!(item, Item::Op(_))) }
    }

    pub fn bring(&mut self, other: Node) {
        self.items.insert_from_slice_copy(self.items.len() - 1, &other.items);
        self.ops += other.ops;
    }

    pub fn group(&self) -> Option<Group> {
        self.items.last()?.group()
    }
}

/// Things that stay together, in an order in which producers come first.
pub struct Members {
    pub nodes: Vec<Node>,
    pub scopes: Vec<Scope>,
    /// For each member, the earlier members that it depends on.
    pub producers: Buckets<u32>,
}

impl Members {
    /// Members that each depend on the one before, so that only neighbours are grouped.
    pub fn in_sequence(nodes: Vec<Node>, scopes: Vec<Scope>) -> Self {
        let producers = Buckets::new(nodes.len(), (1..nodes.len() as u32).map(|member| (member, member - 1)));
        Self { nodes, scopes, producers }
    }
}
