//! Turns uses, branches and buffer order into edges between the nodes that are shown.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Graph;
use super::elements::{Content, Edge, EdgeId, EdgeKind, Node, NodeId};
use super::filter::Filter;
use super::subject::Subject;
use crate::analysis::MemoryEdge;
use crate::analysis::hierarchy::{GroupKind, Item};
use crate::buckets::numbered;
use crate::ir::{Block, EntityRef, Module, Op, Use, Value};
use crate::task::{Cancellation, Cancelled};

/// An op with more operands than this takes all that come from one closed group at one port.
const MAX_SEPARATE_OPERANDS: usize = 8;

const NO_NET: u32 = u32::MAX;

pub fn add_edges(graph: &mut Graph, filter: &Filter, cancellation: &Cancellation) -> Result<(), Cancelled> {
    let subject = graph.subject.clone();
    let module = &*subject.document.module;
    let mut builder = EdgeBuilder::new(graph, &subject);
    for op in subject.hierarchy.function.ops(module) {
        cancellation.check()?;
        if let Some(node) = builder.graph.node_of_op(op).filter(|_| !builder.graph.hides(op)) {
            builder.add_operands(op, node);
            builder.add_successors(op, node);
        }
    }
    for edge in &subject.memory_edges {
        cancellation.check()?;
        builder.add_memory(edge);
    }
    if filter.order_edges {
        builder.add_order();
    }
    cancellation.check()?;
    builder.assign_nets();
    Ok(())
}

fn create_edge(kind: EdgeKind, from: NodeId, to: NodeId, value: Option<Value>, user: Use) -> Edge {
    Edge { from, to, net: NO_NET, kind, value, user, count: 1 }
}

/// Edges with equal keys can be merged.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MergeKey {
    from: NodeId,
    to: NodeId,
    kind: EdgeKind,
}

impl From<&Edge> for MergeKey {
    fn from(edge: &Edge) -> Self {
        Self { from: edge.from, to: edge.to, kind: edge.kind }
    }
}

struct EdgeBuilder<'a> {
    graph: &'a mut Graph,
    module: &'a Module,
    /// For each edge, a hash of what it carries. Edges that carry the same from one node share a net.
    payloads: Vec<u64>,
    /// The edge that others between the same two nodes merge into.
    merged: FxHashMap<MergeKey, EdgeId>,
    /// The payloads that already enter each closed node.
    entered: FxHashSet<(MergeKey, u64)>,
    imports: FxHashMap<(Option<NodeId>, Value), NodeId>,
    /// The node of each block that is drawn as control flow.
    node_of_block: FxHashMap<Block, NodeId>,
}

impl<'a> EdgeBuilder<'a> {
    fn new(graph: &'a mut Graph, subject: &'a Subject) -> Self {
        let mut node_of_block = FxHashMap::default();
        for group in (0..subject.hierarchy.group_count()).map(EntityRef::new) {
            if let GroupKind::Block(block) = subject.hierarchy[group].kind {
                node_of_block.extend(graph.node_of(Item::Group(group)).map(|node| (block, node)));
            }
        }
        Self {
            graph,
            module: &subject.document.module,
            payloads: Vec::new(),
            merged: FxHashMap::default(),
            entered: FxHashSet::default(),
            imports: FxHashMap::default(),
            node_of_block,
        }
    }

    fn add_operands(&mut self, op: Op, to: NodeId) {
        let module = self.module;
        let is_own = self.graph.op(to) == Some(op);
        let operands = module.operands(op);
        let mut sources: smallvec::SmallVec<Value, 8> = smallvec::SmallVec::new();
        // In an open op, a first value goes to the argument that it is bound to.
        let bound =
            if is_own && self.graph.nodes[to].is_open { module.bound_arguments(op) } else { Vec::new() };
        for &(argument, index) in &bound {
            let Some(inner) = self.graph.node_of_value(argument).filter(|&inner| inner != to) else {
                continue;
            };
            for value in self.graph.hidden.sources(module, &operands[index]).to_vec() {
                let Some(from) = self.resolve_source(value, op, to, true) else { continue };
                self.add_merged(
                    create_edge(EdgeKind::Data, from, inner, Some(value), Use { op, index: index as u32 }),
                    value.index() as u64,
                );
            }
        }
        // The same value may be a loop's bound too, so only as many of its uses are skipped as are bound to arguments.
        let mut bound_use_counts: FxHashMap<Value, u32> = FxHashMap::default();
        for &(_, index) in &bound {
            *bound_use_counts.entry(operands[index]).or_default() += 1;
        }
        for (index, operand) in numbered(operands) {
            if let Some(count) = bound_use_counts.get_mut(operand).filter(|count| **count > 0) {
                *count -= 1;
                continue;
            }
            sources.clear();
            sources.extend(self.graph.hidden.sources(module, operand));
            for &value in &sources {
                let Some(from) = self.resolve_source(value, op, to, is_own) else { continue };
                let edge = create_edge(EdgeKind::Data, from, to, Some(value), Use { op, index });
                let from_group = self.graph.group(from).is_some() && self.graph.op(from).is_none();
                let payload = value.index() as u64;
                if is_own
                    && (from != to || module.producer(value) == Some(op))
                    && !(from_group && operands.len() > MAX_SEPARATE_OPERANDS)
                {
                    self.add_edge(edge, payload);
                } else if from_group || self.graph.op(to).is_none() {
                    self.add_merged(edge, payload);
                } else if from != to && self.entered.insert((MergeKey::from(&edge), payload)) {
                    // A value that the regions of a closed op capture.
                    self.add_edge(edge, payload);
                }
            }
        }
    }

    /// The node from which `value` reaches `user`. A value from another block or function gets an import node.
    fn resolve_source(&mut self, value: Value, user: Op, to: NodeId, is_own: bool) -> Option<NodeId> {
        let defining_block = self.module.value_block(value);
        let mut enclosing_ops = self.module.outwards(user);
        let from_another_block = defining_block.is_some_and(|defining_block| {
            self.node_of_block.contains_key(&defining_block)
                && !enclosing_ops.any(|op| self.module.block(op) == Some(defining_block))
        });
        let node = self.graph.node_of_value(value);
        if node.is_some() && (!from_another_block || node == Some(to)) {
            return node;
        }
        let is_omitted = node.is_none() && self.graph.is_in_function(value);
        if is_omitted || !(is_own || self.graph.op(to).is_some()) {
            return None;
        }
        let parent = self.graph.nodes[to].parent;
        Some(*self.imports.entry((parent, value)).or_insert_with(|| {
            self.graph.nodes.push(Node { content: Content::Import(value), parent, is_open: false })
        }))
    }

    fn add_successors(&mut self, op: Op, from: NodeId) {
        let module = self.module;
        for (index, &block) in numbered(module.successors(op)) {
            let user = Use { op, index };
            let first_op = || module.block_ops(block).find_map(|op| self.graph.node_of_op(op));
            let Some(to) = self.node_of_block.get(&block).copied().or_else(first_op) else { continue };
            let edge = create_edge(EdgeKind::Control, from, to, None, user);
            if self.graph.op(from) == Some(op)
                || self.graph.group_kind(from) == module.block(op).map(GroupKind::Block)
            {
                self.add_edge(edge, block.index() as u64);
            } else {
                self.add_merged(edge, block.index() as u64);
            }
        }
    }

    fn add_memory(&mut self, edge: &MemoryEdge) {
        let (Some(from), Some(to)) = (self.graph.node_of_op(edge.from), self.graph.node_of_op(edge.to))
        else {
            return;
        };
        // Between closed groups, a data edge already says which comes first.
        if !self.merged.contains_key(&MergeKey { from, to, kind: EdgeKind::Data }) {
            let user = Use { op: edge.to, index: 0 };
            self.add_merged(
                create_edge(EdgeKind::Memory, from, to, Some(edge.buffer), user),
                edge.buffer.index() as u64,
            );
        }
    }

    /// Joins siblings in the order in which they stand.
    fn add_order(&mut self) {
        let mut previous: FxHashMap<Option<NodeId>, NodeId> = FxHashMap::default();
        for node in self.graph.nodes.keys() {
            let Node { content: Content::Item(item), parent, .. } = self.graph.nodes[node] else {
                continue;
            };
            let hierarchy = &self.graph.subject.hierarchy;
            let is_sequence =
                !matches!(self.graph.group_kind(node), Some(GroupKind::Block(_) | GroupKind::Region));
            let Some(op) = hierarchy.walk(item).find_map(|item| hierarchy.op(item)).filter(|_| is_sequence)
            else {
                continue;
            };
            if let Some(from) = previous.insert(parent, node) {
                self.add_edge(create_edge(EdgeKind::Order, from, node, None, Use { op, index: 0 }), 0);
            }
        }
    }

    fn add_edge(&mut self, edge: Edge, payload: u64) {
        self.graph.edges.push(edge);
        self.payloads.push(payload);
    }

    fn add_merged(&mut self, edge: Edge, payload: u64) {
        if edge.from == edge.to || !self.entered.insert((MergeKey::from(&edge), payload)) {
            return;
        }
        match self.merged.entry(MergeKey::from(&edge)) {
            Entry::Vacant(slot) => {
                slot.insert(self.graph.edges.next_key());
                self.add_edge(edge, payload);
            }
            Entry::Occupied(slot) => {
                let first = &mut self.graph.edges[*slot.get()];
                let combined = &mut self.payloads[slot.get().index()];
                let mix_hash = |payload: u64| FxBuildHasher.hash_one(FxBuildHasher.hash_one(payload + 1));
                if first.count == 1 {
                    *combined = mix_hash(*combined);
                }
                *combined = combined.wrapping_add(mix_hash(payload));
                first.count += 1;
            }
        }
    }

    fn assign_nets(&mut self) {
        // Nearly every net is one value from the node that defines it, which needs no hashing.
        let mut nets_by_value = vec![(None, NO_NET); self.module.value_count()];
        let mut other_nets = FxHashMap::default();
        let mut net_count = 0;
        for (edge, &payload) in self.graph.edges.values_mut().zip(&self.payloads) {
            let plain = edge.value.filter(|_| edge.kind == EdgeKind::Data && edge.count == 1);
            let net = match plain.map(|value| &mut nets_by_value[value.index()]) {
                Some((from, net)) if from.is_none_or(|from| from == edge.from) => {
                    *from = Some(edge.from);
                    net
                }
                _ => other_nets.entry((edge.from, edge.kind, edge.count, payload)).or_insert(NO_NET),
            };
            if *net == NO_NET {
                *net = net_count;
                net_count += 1;
            }
            edge.net = *net;
        }
    }
}

impl Graph {
    /// Whether the function defines a value, so that it has no node only if the view leaves it out.
    fn is_in_function(&self, value: Value) -> bool {
        let (module, function) = (&self.subject.document.module, self.subject.hierarchy.function);
        Item::defining(module, value).is_some_and(|item| item.is_in(module, function))
    }
}
