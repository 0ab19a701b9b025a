//! Nodes, edges and their handles.

use cranelift_entity::entity_impl;

use crate::analysis::hierarchy::Item;
use crate::ir::{Use, Value};

/// What a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// An op, an argument or a group.
    Item(Item),
    /// A value that is defined in another block or outside the function, or nowhere.
    Import(Value),
    /// An op that a pass removed, by its index among the comparison's removals.
    Ghost(u32),
}

/// The handle of a [`Node`] in its [`Graph`](super::Graph).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

impl From<u32> for NodeId {
    fn from(index: u32) -> Self {
        Self::from_u32(index)
    }
}

/// The handle of an [`Edge`] in its [`Graph`](super::Graph).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeId(u32);
entity_impl!(EdgeId, "edge");

/// A box.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// What it stands for.
    pub content: Content,
    /// The open node that holds it.
    pub parent: Option<NodeId>,
    /// It is a group that shows what it holds.
    pub is_open: bool,
}

/// The relation that an edge stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    /// A value is used.
    Data,
    /// Control can pass.
    Control,
    /// Both ends touch one buffer, in this order.
    Memory,
    /// One op follows the other in the text.
    Order,
    /// It ties a removed op to where it was.
    Ghost,
}

/// A connection from one node to another.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The node it leaves.
    pub from: NodeId,
    /// The node it enters.
    pub to: NodeId,
    /// Edges that carry the same thing from the same node share a net.
    pub net: u32,
    /// The relation that it stands for.
    pub kind: EdgeKind,
    /// The value or buffer; the first, if there are several.
    pub value: Option<Value>,
    /// The operand that it enters, or the successor that it is; the first, if there are several.
    pub user: Use,
    /// How many values it carries: parallel edges at a closed group are merged.
    pub count: u32,
}
