//! One side of a comparison as a flat graph, in the form in which ops can be compared.
//!
//! A node is an op or a block's argument. An op with an opaque body is one node. A callee that may
//! have been inlined or outlined is copied in under each call, as if it were the call's region. An
//! op that writes a buffer counts as the producer of what is read from it next.

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{Definitions, Scope};
use super::spread::MAX_NEIGHBOURS;
use crate::analysis::Document;
use crate::buckets::Buckets;
use crate::ir::{Block, Definition, EntityRef, Module, Op, Speller, Value, mix};
use crate::profile::{EffectKind, Role};
use crate::task::{Cancellation, Cancelled};

/// No node.
pub(super) const NONE: u32 = u32::MAX;
/// How many calls deep callees are copied in.
const MAX_CALL_DEPTH: usize = 4;
/// How many nodes a net may have for each op of both sides before no more callees are copied in.
const NODES_PER_OP: usize = 4;

pub(super) struct Node {
    /// The op, or the owner of the argument's block.
    pub op: Op,
    pub argument: Option<Value>,
    pub parent: u32,
    /// The node after the last one inside it.
    pub end: u32,
    /// The call under which it was copied in.
    pub call: u32,
    /// Its position in [`Definitions::scopes`].
    pub scope: u32,
    /// A hash of its text, with its body if that is opaque.
    pub print: u64,
    /// A hash of its location, or 0.
    pub place: u64,
    /// A hash of which results of its inputs it uses.
    pub ports: u32,
    pub is_aux: bool,
}

pub(super) struct Net<'d> {
    pub document: &'d Document,
    pub nodes: Vec<Node>,
    pub inputs: Buckets<u32>,
    pub users: Buckets<u32>,
    /// For each scope, the node of its definition.
    pub roots: Vec<u32>,
}

/// Whether the op's body is a detail of it, which gets no nodes.
pub(super) fn has_opaque_body(document: &Document, op: Op) -> bool {
    document.meanings.is_opaque(op) && document.module.descendants(op).len() > 0
}

/// A hash of what an op says, with its body if that is opaque.
pub(super) fn print(document: &Document, op: Op) -> u64 {
    let own = document.module.fingerprint(op);
    if has_opaque_body(document, op) { mix(own, document.module.body_fingerprint(op)) } else { own }
}

/// The buffer that an op with no results writes.
pub(super) fn written(document: &Document, op: Op) -> Option<Value> {
    let effects =
        (document.module.results(op).len() == 0).then(|| document.meanings.effects(&document.module, op))?;
    Some(effects.iter().find(|effect| effect.kind == EffectKind::Write)?.buffer)
}

impl<'d> Net<'d> {
    pub fn both(
        documents: [&'d Document; 2],
        definitions: &Definitions,
        cancellation: &Cancellation,
    ) -> Result<[Self; 2], Cancelled> {
        let calls = [0, 1].map(|side| calls(&documents[side].module, definitions, side));
        let counts = calls.each_ref().map(|calls| {
            let mut counts = FxHashMap::<Op, usize>::default();
            calls.values().for_each(|&callee| *counts.entry(callee).or_default() += 1);
            counts
        });
        let budget =
            NODES_PER_OP * documents.iter().map(|document| document.module.op_count()).sum::<usize>();
        let build = |side: usize| {
            let count_there =
                |callee: &Op| counts[1 - side].get(&definitions.counterparts[side].get(callee).copied()??);
            let mut opened = calls[side].clone();
            opened.retain(|_, callee| counts[side].get(callee) != count_there(callee));
            Builder::new(documents[side], &definitions.counterparts[side], opened, budget, cancellation)
                .build(definitions, side)
        };
        Ok([build(0)?, build(1)?])
    }

    pub fn module(&self) -> &'d Module {
        &self.document.module
    }

    pub fn ids(&self) -> std::ops::Range<u32> {
        0..self.nodes.len() as u32
    }

    pub fn children(&self, id: u32) -> impl Iterator<Item = u32> + Clone {
        let within = move |child| (child < self[id].end).then_some(child);
        std::iter::successors(within(id + 1), move |&child| within(self[child].end))
    }

    /// Whether the node is a function or another definition.
    pub fn is_root(&self, id: u32) -> bool {
        self.roots[self[id].scope as usize] == id
    }

    /// Whether the node is an op that needs nothing and does next to nothing, such as a constant.
    pub fn is_leaf(&self, id: u32) -> bool {
        self[id].is_aux && self.inputs[id].is_empty()
    }

    /// Whether the node's op has results.
    pub fn has_results(&self, id: u32) -> bool {
        self.module().results(self[id].op).len() > 0
    }

    /// Whether the node has too many users to say anything about one of them.
    pub fn is_hub(&self, id: u32) -> bool {
        self.users[id].len() > MAX_NEIGHBOURS
    }

    /// Whether `inner` is nested in `outer`, at any depth.
    pub fn contains(&self, outer: u32, inner: u32) -> bool {
        outer < inner && inner < self[outer].end
    }

    /// Whether the node is an argument of the first block of a region.
    pub fn is_entry_argument(&self, id: u32) -> bool {
        let module = self.module();
        matches!(self[id].argument.map(|value| module.definition(value)),
            Some(Definition::Argument { block, .. }) if module.blocks(module.block_region(block))[0] == block)
    }

    /// The op's name; empty for an argument.
    pub fn name(&self, id: u32) -> &'d str {
        if self[id].argument.is_some() { "" } else { self.module().name(self[id].op) }
    }
}

impl std::ops::Index<u32> for Net<'_> {
    type Output = Node;

    fn index(&self, id: u32) -> &Node {
        &self.nodes[id as usize]
    }
}

/// The ops of a scope, without those inside them.
fn members<'a>(
    module: &'a Module,
    scope: Scope,
    definitions: &'a FxHashMap<Op, Option<Op>>,
) -> impl Iterator<Item = Op> + 'a {
    let (inner, top) = (scope.map(|op| module.children(op)), scope.is_none().then(|| module.top_level()));
    inner.into_iter().flatten().chain(top.into_iter().flatten()).filter(|op| !definitions.contains_key(op))
}

/// The calls in the scopes that differ, and their callees.
fn calls(module: &Module, definitions: &Definitions, side: usize) -> FxHashMap<Op, Op> {
    let all = &definitions.counterparts[side];
    let ops = definitions
        .scopes
        .iter()
        .filter_map(|scopes| scopes[side])
        .flat_map(|scope| members(module, scope, all));
    let is_function =
        |callee: &Op| module.children(*callee).next().is_some_and(|first| !all.contains_key(&first));
    ops.flat_map(|op| std::iter::once(op).chain(module.descendants(op)))
        .filter(|&op| module.names_symbol(op) && module.regions(op).is_empty())
        .filter_map(|op| Some((op, module.callee(op).filter(is_function)?)))
        .collect()
}

struct Builder<'d, 'a> {
    document: &'d Document,
    speller: Speller<'d>,
    definitions: &'a FxHashMap<Op, Option<Op>>,
    /// The calls whose callees are copied in.
    opened: FxHashMap<Op, Op>,
    /// The most nodes, less the ops that those so far hold in opaque bodies.
    budget: usize,
    nodes: Vec<Node>,
    /// For each value, the node that stands for it now.
    sources: Vec<u32>,
    /// A user and an input, which is not known yet if it is defined later.
    edges: Vec<(u32, Result<u32, Value>)>,
    /// The calls that are being copied in, and their callees.
    stack: Vec<(u32, Op)>,
    scope: u32,
    cancellation: &'a Cancellation,
}

impl<'d, 'a> Builder<'d, 'a> {
    fn new(
        document: &'d Document,
        definitions: &'a FxHashMap<Op, Option<Op>>,
        opened: FxHashMap<Op, Op>,
        budget: usize,
        cancellation: &'a Cancellation,
    ) -> Self {
        let (speller, sources) = (Speller::new(&document.module), vec![NONE; document.module.value_count()]);
        Self {
            document,
            speller,
            definitions,
            opened,
            budget,
            nodes: Vec::new(),
            sources,
            edges: Vec::new(),
            stack: Vec::new(),
            scope: 0,
            cancellation,
        }
    }

    fn build(mut self, definitions: &Definitions, side: usize) -> Result<Net<'d>, Cancelled> {
        let (document, mut roots) = (self.document, vec![NONE; definitions.scopes.len()]);
        let copied: FxHashSet<_> = self.opened.values().copied().collect();
        for (index, scopes) in definitions.scopes.iter().enumerate() {
            self.scope = index as u32;
            match scopes[side] {
                None => {}
                Some(None) => {
                    for op in members(&document.module, None, self.definitions) {
                        self.add_op(op, NONE)?;
                    }
                }
                // A function that only this side has is matched through its calls.
                Some(Some(op)) if scopes[1 - side].is_none() && copied.contains(&op) => {}
                Some(Some(op)) => {
                    roots[index] = self.nodes.len() as u32;
                    self.add_op(op, NONE)?;
                }
            }
        }
        let source = |input: Result<u32, Value>| input.unwrap_or_else(|value| self.sources[value.index()]);
        let edges =
            self.edges.iter().map(|&(user, input)| (user, source(input))).filter(|edge| edge.1 != NONE);
        let inputs = Buckets::new(self.nodes.len(), edges.clone());
        let users = Buckets::new(self.nodes.len(), edges.map(|(user, input)| (input, user)));
        Ok(Net { document, nodes: self.nodes, inputs, users, roots })
    }

    fn add_node(&mut self, op: Op, argument: Option<Value>, parent: u32, print: u64) -> u32 {
        let (id, call) = (self.nodes.len() as u32, self.stack.last().map_or(NONE, |&(call, _)| call));
        let is_aux = argument.is_none() && self.document.meanings.role(op) == Role::Aux;
        self.nodes.push(Node {
            op,
            argument,
            parent,
            end: id + 1,
            call,
            scope: self.scope,
            print,
            place: 0,
            ports: 0,
            is_aux,
        });
        id
    }

    fn add_input(&mut self, user: u32, value: Value) {
        if let Definition::Result { index, .. } = self.document.module.definition(value) {
            let ports = &mut self.nodes[user as usize].ports;
            *ports = ports.wrapping_mul(31).wrapping_add(index);
        }
        self.edges
            .push((user, Some(self.sources[value.index()]).filter(|&source| source != NONE).ok_or(value)));
    }

    fn add_op(&mut self, op: Op, parent: u32) -> Result<(), Cancelled> {
        self.cancellation.check()?;
        let (document, module) = (self.document, &*self.document.module);
        let id = self.add_node(op, None, parent, print(document, op));
        let mut phi_pairs: Vec<_> = module.phi_pairs(op).collect();
        if phi_pairs.is_empty() {
            module.operands(op).iter().for_each(|&operand| self.add_input(id, operand));
        }
        phi_pairs.sort_by_key(|pair| pair.block.map(|block| module.block_index(block)));
        for operand in phi_pairs.into_iter().filter_map(|pair| module.phi_operand(op, pair)) {
            self.add_input(id, operand);
        }
        module.results(op).chain(written(document, op)).for_each(|value| self.sources[value.index()] = id);
        if has_opaque_body(document, op) {
            let is_captured = |value: &&Value| match module.definition(**value) {
                Definition::Result { op: producer, .. } => !module.contains(op, producer),
                Definition::Argument { block, .. } => module.block_owner(block) < op,
                Definition::Undefined => false,
            };
            self.budget = self.budget.saturating_sub(module.descendants(op).len());
            let used = module.descendants(op).flat_map(|inner| module.operands(inner));
            used.filter(is_captured).for_each(|&value| self.add_input(id, value));
        } else if let Some(&callee) = self.opened.get(&op) {
            self.add_callee(op, id, callee)?;
        } else {
            for block in module.op_blocks(op) {
                self.add_block(block, id, true)?;
            }
        }
        self.nodes[id as usize].end = self.nodes.len() as u32;
        Ok(())
    }

    fn add_block(&mut self, block: Block, owner: u32, with_arguments: bool) -> Result<(), Cancelled> {
        let module = &*self.document.module;
        for &value in module.arguments(block).iter().filter(|_| with_arguments) {
            let op = module.block_owner(block);
            let print = self.speller.hash(module.type_text(value), op);
            self.sources[value.index()] = self.add_node(op, Some(value), owner, print);
        }
        for op in module.block_ops(block) {
            if module.results(op).len() > 0 || !self.definitions.contains_key(&op) {
                self.add_op(op, owner)?;
            }
        }
        Ok(())
    }

    fn add_callee(&mut self, call: Op, id: u32, callee: Op) -> Result<(), Cancelled> {
        let module = &*self.document.module;
        let is_recursive =
            self.stack.iter().any(|&(_, outer)| outer == callee) || module.contains(callee, call);
        let blocks = module.regions(callee).first().map_or(&[][..], |&region| module.blocks(region));
        if is_recursive
            || blocks.is_empty()
            || self.stack.len() == MAX_CALL_DEPTH
            || self.nodes.len() > self.budget
        {
            return Ok(());
        }
        // Where the types agree, values go straight in and out, as they would once inlined.
        let (arguments, operands) = (module.arguments(blocks[0]), module.operands(call));
        let agree = |(&a, &b): (&Value, &Value)| {
            module.type_text(b).is_empty() || module.type_text(a) == module.type_text(b)
        };
        let is_direct = arguments.len() == operands.len() && arguments.iter().zip(operands).all(agree);
        for (argument, operand) in arguments.iter().zip(operands).filter(|_| is_direct) {
            self.sources[argument.index()] = self.sources[operand.index()];
        }
        self.stack.push((id, callee));
        for (index, &block) in blocks.iter().enumerate() {
            self.add_block(block, id, index > 0 || !is_direct)?;
        }
        self.stack.pop();
        let returned = module.children(callee).last().map_or(&[][..], |last| module.operands(last));
        if is_direct && returned.len() == module.results(call).len() {
            module
                .results(call)
                .zip(returned)
                .for_each(|(result, value)| self.sources[result.index()] = self.sources[value.index()]);
        }
        Ok(())
    }
}
