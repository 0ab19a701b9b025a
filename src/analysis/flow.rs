//! What depends on what in a function: through uses, into and out of regions, along branches and by
//! buffer order.

use rustc_hash::FxHashMap;

use super::hierarchy::Item;
use super::{Document, Function, MemoryEdge};
use crate::buckets::Buckets;
use crate::ir::{Definition, EntityRef, Module, Op, Value};
use crate::profile::EffectKind;

/// Which way to follow the flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// To what something depends on.
    Upstream,
    /// To what depends on it.
    Downstream,
}

/// The dependences of one function, between its [`Item::Op`]s and [`Item::Argument`]s.
///
/// An op with regions is two vertices: one that its operands enter, and one that its results leave.
pub struct Flow {
    first_op: usize,
    op_count: usize,
    /// The vertices after those of the ops.
    others: Vec<Item>,
    other_vertex: FxHashMap<Item, u32>,
    /// Upstream and downstream.
    neighbours: [Buckets<u32>; 2],
}

impl Flow {
    /// Takes the function's [`memory_edges`](super::memory_edges).
    pub fn new(document: &Document, function: Function, memory: &[MemoryEdge]) -> Self {
        let (module, range) = (&*document.module, function.range(&document.module));
        let (others, other_vertex, neighbours) = Default::default();
        let mut flow =
            Self { first_op: range.start, op_count: range.len(), others, other_vertex, neighbours };
        let mut arcs = Vec::with_capacity(2 * range.len());
        for op in function.ops(module) {
            let exit = (op.index() - range.start) as u32;
            let entry = if module.regions(op).is_empty() { exit } else { flow.add(Item::Op(op)) };
            arcs.extend((entry != exit).then_some((entry, exit)));
            for &value in module.operands(op) {
                arcs.extend(flow.source(module, value).map(|source| (source, entry)));
            }
            for (index, &block) in module.successors(op).iter().enumerate() {
                let passed = &module.operands(op)[module.successor_operands(op, index)];
                for (&value, &argument) in passed.iter().zip(module.arguments(block)) {
                    arcs.extend(
                        flow.source(module, value).map(|source| (source, flow.add(Item::Argument(argument)))),
                    );
                }
            }
            if entry != exit {
                flow.add_regions(module, op, [entry, exit], &mut arcs);
            }
        }
        flow.add_memory(document, function, memory, &mut arcs);
        let count = flow.op_count + flow.others.len();
        flow.neighbours = [
            Buckets::new(count, arcs.iter().map(|&(from, to)| (to, from))),
            Buckets::new(count, arcs.iter().copied()),
        ];
        flow
    }

    /// An argument that the header binds depends on its first value, and on what is yielded in its place for the
    /// next turn. Any other depends on the whole op, and in a loop on what the other regions pass on.
    fn add_regions(&mut self, module: &Module, op: Op, [entry, exit]: [u32; 2], arcs: &mut Vec<(u32, u32)>) {
        let bound: FxHashMap<Value, usize> = module.bound_arguments(op).into_iter().collect();
        let regions = module.regions(op).iter().map(|&region| module.blocks(region));
        let last_ops = regions.clone().flatten().filter_map(|&block| module.last_op(block));
        let yields: Vec<Op> = last_ops.filter(|&last| module.successors(last).is_empty()).collect();
        arcs.extend(yields.iter().filter_map(|&last| Some((self.vertex_of_op(last)?, exit))));
        for &block in regions.filter_map(<[_]>::first) {
            let (arguments, carried) = (module.arguments(block), module.results(op).len());
            for (from_end, &argument) in arguments.iter().rev().enumerate() {
                let to = self.add(Item::Argument(argument));
                let Some(&first) = bound.get(&argument) else {
                    let passing =
                        yields.iter().filter(|&&last| !bound.is_empty() && module.block(last) != Some(block));
                    arcs.extend(
                        passing
                            .filter_map(|&last| self.vertex_of_op(last))
                            .chain([entry])
                            .map(|from| (from, to)),
                    );
                    continue;
                };
                let turns =
                    yields.iter().map(|&last| module.operands(last)).filter(|values| values.len() >= carried);
                let next = turns.filter_map(|values| values.iter().rev().take(carried).nth(from_end));
                for &value in next.chain([&module.operands(op)[first]]) {
                    arcs.extend(self.source(module, value).map(|from| (from, to)));
                }
            }
        }
    }

    /// An op with regions has a gate on each side for each buffer, which leads to the ops in it that touch that one.
    fn add_memory(
        &mut self,
        Document { module, meanings }: &Document,
        function: Function,
        memory: &[MemoryEdge],
        arcs: &mut Vec<(u32, u32)>,
    ) {
        let first_op = self.first_op;
        let vertex = |op: Op| (op.index() - first_op) as u32;
        let mut gates: FxHashMap<(Op, Value), [u32; 2]> = FxHashMap::default();
        for &MemoryEdge { from, to, buffer } in memory {
            let mut ends = |op: Op, side: usize| {
                let gate = (!module.regions(op).is_empty()).then(|| {
                    gates.entry((op, buffer)).or_insert_with(|| [(); 2].map(|()| self.push(Item::Op(op))))
                        [side]
                });
                std::iter::once(vertex(op)).chain(gate)
            };
            let (sources, targets) = (ends(from, 1), ends(to, 0));
            arcs.extend(sources.flat_map(|from| targets.clone().map(move |to| (from, to))));
        }
        for op in function.ops(module).filter(|&op| !gates.is_empty() && module.parent(op) != function.op()) {
            for effect in meanings.effects(module, op) {
                let buffer = meanings.buffer_of(module, effect.buffer);
                for &[inward, outward] in
                    module.ancestors(op).filter_map(|holder| gates.get(&(holder, buffer)))
                {
                    arcs.push((inward, vertex(op)));
                    arcs.extend((effect.kind == EffectKind::Write).then_some((vertex(op), outward)));
                }
            }
        }
    }

    fn push(&mut self, item: Item) -> u32 {
        self.others.push(item);
        (self.op_count + self.others.len() - 1) as u32
    }

    fn add(&mut self, item: Item) -> u32 {
        let vertex = self.other_vertex.get(&item).copied().unwrap_or_else(|| self.push(item));
        *self.other_vertex.entry(item).or_insert(vertex)
    }

    fn source(&mut self, module: &Module, value: Value) -> Option<u32> {
        match module.definition(value) {
            Definition::Result { op, .. } => self.vertex_of_op(op),
            Definition::Argument { .. } => Some(self.add(Item::Argument(value))),
            Definition::Undefined => None,
        }
    }

    fn vertex_of_op(&self, op: Op) -> Option<u32> {
        op.index()
            .checked_sub(self.first_op)
            .filter(|&vertex| vertex < self.op_count)
            .map(|vertex| vertex as u32)
    }

    fn item(&self, vertex: u32) -> Item {
        match (vertex as usize).checked_sub(self.op_count) {
            Some(other) => self.others[other],
            None => Item::Op(Op::new(self.first_op + vertex as usize)),
        }
    }

    /// What lies within `depth` steps of `seeds` on one side, nearest first. Passing an op for which
    /// `is_hidden` holds is no step.
    pub fn trace(&self, seeds: &[Item], side: Side, depth: u32, is_hidden: impl Fn(Op) -> bool) -> Vec<Item> {
        let vertices = |&item: &Item| {
            let own = if let Item::Op(op) = item { self.vertex_of_op(op) } else { None };
            own.into_iter().chain(self.other_vertex.get(&item).copied())
        };
        let mut frontier: Vec<u32> = seeds.iter().flat_map(vertices).collect();
        let mut seen = vec![false; self.op_count + self.others.len()];
        frontier.iter().for_each(|&vertex| seen[vertex as usize] = true);
        let (mut reached, mut next) = (Vec::new(), Vec::new());
        for _ in 0..depth {
            while let Some(vertex) = frontier.pop() {
                for &neighbour in &self.neighbours[side as usize][vertex] {
                    if !std::mem::replace(&mut seen[neighbour as usize], true) {
                        let item = self.item(neighbour);
                        let is_same_op = item == self.item(vertex);
                        let is_free = is_same_op || matches!(item, Item::Op(op) if is_hidden(op));
                        if is_free { &mut frontier } else { &mut next }.push(neighbour);
                        reached.extend((!is_same_op).then_some(item));
                    }
                }
            }
            if next.is_empty() {
                break;
            }
            std::mem::swap(&mut frontier, &mut next);
        }
        reached
    }

    /// A smaller graph in which the same boxes reach each other: the box of each vertex, and the arcs.
    pub fn condensed(&self, box_of: impl Fn(Item) -> Option<u32>) -> (Vec<Option<u32>>, Vec<[u32; 2]>) {
        let (ops, count) = (self.op_count as u32, (self.op_count + self.others.len()) as u32);
        let (mut boxes, mut arcs, mut merged) = (Vec::new(), Vec::new(), vec![None; count as usize]);
        // All that has no input in one box is one vertex.
        let mut sources: FxHashMap<Option<u32>, u32> = FxHashMap::default();
        // Arguments come first, so that few inputs are still to be merged.
        for vertex in (ops..count).chain(0..ops) {
            let own = box_of(self.item(vertex));
            // A source adds nothing to its own box, and one that is in no box adds nothing to any.
            let idle = [own, None].map(|of| sources.get(&of).copied());
            let inputs = self.neighbours[Side::Upstream as usize][vertex].iter().copied();
            let inputs =
                inputs.filter(|&from| merged[from as usize].is_none_or(|it| !idle.contains(&Some(it))));
            let first = inputs.clone().next().map(|from| merged[from as usize]);
            let is_link = |only: u32| {
                (own.is_none() || own == boxes[only as usize])
                    && inputs.clone().all(|from| merged[from as usize] == Some(only))
            };
            let fresh = boxes.len() as u32;
            let into = match first {
                None => *sources.entry(own).or_insert(fresh),
                Some(Some(only)) if is_link(only) => only,
                Some(_) => {
                    arcs.extend(inputs.map(|from| [from, vertex]));
                    fresh
                }
            };
            boxes.extend((into == fresh).then_some(own));
            merged[vertex as usize] = Some(into);
        }
        arcs.as_flattened_mut().iter_mut().for_each(|end| *end = merged[*end as usize].unwrap_or_default());
        (boxes, arcs)
    }

    /// `seeds` and what lies within `hops` steps of them on either side.
    pub fn around(&self, seeds: &[Item], hops: u32, is_hidden: impl Fn(Op) -> bool) -> Vec<Item> {
        let sides = [Side::Upstream, Side::Downstream].map(|side| self.trace(seeds, side, hops, &is_hidden));
        [seeds, &sides[0], &sides[1]].concat()
    }

    /// `ends` and everything on a path from one of them to another.
    pub fn between(&self, ends: &[Item]) -> Vec<Item> {
        let above: rustc_hash::FxHashSet<Item> =
            self.trace(ends, Side::Upstream, u32::MAX, |_| false).into_iter().collect();
        let below = self.trace(ends, Side::Downstream, u32::MAX, |_| false);
        ends.iter().copied().chain(below.into_iter().filter(|item| above.contains(item))).collect()
    }
}
