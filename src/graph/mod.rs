//! The nodes, edges and open groups that a view of one function shows.

mod changes;
mod comparison;
mod edges;
mod elements;
mod filter;
mod hidden;
mod item_names;
mod labels;
mod subject;

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

pub use changes::Delta;
pub use comparison::{Comparison, Event};
pub use elements::{Content, Edge, EdgeId, EdgeKind, Node, NodeId};
pub use filter::Filter;
pub use labels::{LabelOptions, Look, grouped_digits};
pub use subject::Subject;

use crate::analysis::hierarchy::{Group, GroupKind, Item, ROOT};
use crate::buckets::Buckets;
use crate::ir::{Definition, EntityRef, Op, Value};
use crate::task::{Cancellation, Cancelled};
use hidden::HiddenOps;

/// One view of a function.
pub struct Graph {
    /// The function and its groups.
    pub subject: Arc<Subject>,
    /// Parents come before their children.
    pub nodes: PrimaryMap<NodeId, Node>,
    /// Those that enter one op are in operand order.
    pub edges: PrimaryMap<EdgeId, Edge>,
    /// What the function is compared with.
    pub comparison: Option<Arc<Comparison>>,
    entering: Buckets<EdgeId>,
    leaving: Buckets<EdgeId>,
    deltas: Vec<Delta>,
    hidden: HiddenOps,
    /// By op, from the function's first.
    node_of_op: Vec<PackedOption<NodeId>>,
    first_op: usize,
    node_of_argument: FxHashMap<Value, NodeId>,
    node_of_group: FxHashMap<Group, NodeId>,
}

impl Graph {
    /// The graph of `subject` under `filter`, in time linear in the size of the function. With a `comparison`, it has
    /// deltas and ghosts.
    pub fn build(
        subject: Arc<Subject>,
        filter: &Filter,
        comparison: Option<Arc<Comparison>>,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        let ops = subject.hierarchy.function.range(&subject.document.module);
        let mut graph = Self {
            hidden: HiddenOps::new(&subject, filter, cancellation)?,
            node_of_op: vec![None.into(); ops.len()],
            first_op: ops.start,
            node_of_argument: FxHashMap::default(),
            node_of_group: FxHashMap::default(),
            nodes: PrimaryMap::new(),
            edges: PrimaryMap::new(),
            entering: Buckets::default(),
            leaving: Buckets::default(),
            comparison: None,
            deltas: Vec::new(),
            subject,
        };
        graph.add_nodes(filter, cancellation)?;
        edges::add_edges(&mut graph, filter, cancellation)?;
        if let Some(comparison) = comparison {
            graph.add_changes(comparison, filter, cancellation)?;
        }
        let edge_ids = (0..graph.edges.len()).map(EdgeId::new);
        graph.entering =
            Buckets::new(graph.nodes.len(), edge_ids.clone().map(|id| (graph.edges[id].to.as_u32(), id)));
        graph.leaving =
            Buckets::new(graph.nodes.len(), edge_ids.map(|id| (graph.edges[id].from.as_u32(), id)));
        Ok(graph)
    }

    fn add_nodes(&mut self, filter: &Filter, cancellation: &Cancellation) -> Result<(), Cancelled> {
        let subject = self.subject.clone();
        let hierarchy = &subject.hierarchy;
        let mut stack = vec![(None, hierarchy[ROOT].children.iter())];
        while let Some((parent, children)) = stack.last_mut() {
            let Some(&item) = children.next() else {
                stack.pop();
                continue;
            };
            if hierarchy.op(item).is_some_and(|op| self.hidden.contains(op)) {
                continue;
            }
            let is_open = matches!(item, Item::Group(group) if filter.open.contains(&group));
            let node = self.nodes.push(Node { content: Content::Item(item), parent: *parent, is_open });
            if let Item::Group(group) = item {
                self.node_of_group.insert(group, node);
                if is_open {
                    stack.push((Some(node), hierarchy[group].children.iter()));
                    self.assign_item(item, node);
                    continue;
                }
            }
            for descendant in hierarchy.walk(item) {
                cancellation.check()?;
                self.assign_item(descendant, node);
            }
        }
        Ok(())
    }

    /// Records that `node` is or contains `item`.
    fn assign_item(&mut self, item: Item, node: NodeId) {
        let Subject { document, hierarchy, .. } = &*self.subject;
        if let Item::Argument(value) = item {
            self.node_of_argument.insert(value, node);
        } else if let Some(op) = hierarchy.op(item) {
            let descendant_count =
                if item == Item::Op(op) { document.module.descendants(op).len() } else { 0 };
            self.node_of_op[op.index() - self.first_op..][..=descendant_count].fill(node.into());
        }
    }

    /// The edges that enter `node`, in operand order.
    pub fn entering(&self, node: NodeId) -> &[EdgeId] {
        &self.entering[node.as_u32()]
    }

    /// The edges that leave `node`.
    pub fn leaving(&self, node: NodeId) -> &[EdgeId] {
        &self.leaving[node.as_u32()]
    }

    /// The node that is an op, or the closed one that holds it. A hidden op outside closed groups has none.
    pub fn node_of_op(&self, op: Op) -> Option<NodeId> {
        self.node_of_op.get(op.index().checked_sub(self.first_op)?)?.expand()
    }

    /// The node that defines a value, or the closed one that holds its definition.
    pub fn node_of_value(&self, value: Value) -> Option<NodeId> {
        let module = &self.subject.document.module;
        match module.definition(value) {
            Definition::Result { op, .. } => self.node_of_op(op),
            Definition::Argument { block, .. } => self
                .node_of_argument
                .get(&value)
                .copied()
                .or_else(|| self.node_of_op(module.block_owner(block))),
            Definition::Undefined => None,
        }
    }

    /// The node that is an item, or the closed one that holds it.
    pub fn node_of(&self, item: Item) -> Option<NodeId> {
        match item {
            Item::Op(op) => self.node_of_op(op),
            Item::Argument(value) => self.node_of_value(value),
            // A part of a function has none of its groups.
            Item::Group(_) if self.subject.is_flat => None,
            Item::Group(group) => std::iter::once(group)
                .chain(self.subject.hierarchy.ancestors(item))
                .find_map(|group| self.node_of_group.get(&group).copied()),
        }
    }

    /// The op that a node is.
    pub fn op(&self, node: NodeId) -> Option<Op> {
        match self.nodes[node].content {
            Content::Item(item) => self.subject.hierarchy.op(item),
            Content::Import(_) | Content::Ghost(_) => None,
        }
    }

    /// The group that a node is.
    pub fn group(&self, node: NodeId) -> Option<Group> {
        match self.nodes[node].content {
            Content::Item(Item::Group(group)) => Some(group),
            _ => None,
        }
    }

    /// The groups that are shown closed.
    pub fn closed_groups(&self) -> Vec<Group> {
        let closed = self.nodes.keys().filter(|&node| !self.nodes[node].is_open);
        closed.filter_map(|node| self.group(node)).collect()
    }

    /// Why a node is a group.
    pub fn group_kind(&self, node: NodeId) -> Option<GroupKind> {
        self.group(node).map(|group| self.subject.hierarchy[group].kind)
    }

    /// Whether a node is an op with regions, one of its regions, or a block.
    pub fn holds_region(&self, node: NodeId) -> bool {
        matches!(self.group_kind(node), Some(GroupKind::Op(_) | GroupKind::Region | GroupKind::Block(_)))
    }

    /// How many ops a node stands for.
    pub fn op_count(&self, node: NodeId) -> u32 {
        match self.nodes[node].content {
            Content::Item(Item::Op(op)) => 1 + self.subject.document.module.descendants(op).len() as u32,
            Content::Item(Item::Group(group)) => self.subject.hierarchy[group].ops,
            _ => 0,
        }
    }

    /// Why there is nothing to draw, if so.
    pub fn why_empty(&self) -> Option<String> {
        if !self.nodes.is_empty() {
            return None;
        }
        let hierarchy = &self.subject.hierarchy;
        let title = hierarchy.function.title(&self.subject.document.module);
        let reason = if !hierarchy[ROOT].children.is_empty() {
            format!("every op of {title} is an aux op, or hidden")
        } else if hierarchy[ROOT].ops == 0 {
            format!("{title} has no ops")
        } else {
            "nothing changed here, or the subgraph is empty".to_owned()
        };
        Some(format!("there is nothing to draw: {reason}"))
    }

    /// Whether an op is hidden, with its edges followed through.
    pub fn hides(&self, op: Op) -> bool {
        self.hidden.contains(op)
    }
}
