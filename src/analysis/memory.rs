//! The order of reads and writes on each buffer, which bufferized IR has in place of uses.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Document, Function};
use crate::ir::{Block, Definition, Op, Value};
use crate::profile::EffectKind;

/// How many earlier accesses to one buffer are compared with one to a part of it. Older ones get no edge.
const REMEMBERED: usize = 256;
/// A buffer that this many ops write whole, and that nearly all of a block's accesses go to, is an arena:
/// its order would be one false chain.
const ARENA_WRITERS: usize = 8;

/// Two ops of one block, of which the second must wait for the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemoryEdge {
    /// The later op.
    pub to: Op,
    /// The earlier op.
    pub from: Op,
    /// What both touch, and at least one writes.
    pub buffer: Value,
}

/// What an op of a block does to a buffer, itself or anywhere in its regions.
#[derive(Clone, PartialEq)]
struct Access {
    op: Op,
    writes: bool,
    range: Option<Range<i64>>,
}

impl Access {
    fn overlaps(&self, other: &Self) -> bool {
        self.range.as_ref().zip(other.range.as_ref()).is_none_or(|(a, b)| a.start < b.end && b.start < a.end)
    }

    fn covers(&self, other: &Self) -> bool {
        let holds =
            |own: &Range<i64>| other.range.as_ref().is_some_and(|r| own.start <= r.start && r.end <= own.end);
        self.range.as_ref().is_none_or(holds)
    }
}

/// The edges within each block of a function, sorted by their later op.
pub fn memory_edges(document: &Document, function: Function) -> Vec<MemoryEdge> {
    let accesses = accesses(document, function);
    let mut in_block: FxHashMap<Option<Block>, usize> = FxHashMap::default();
    accesses.iter().for_each(|((block, _), list)| *in_block.entry(*block).or_default() += list.len());
    let mut edges = Vec::new();
    for ((block, buffer), mut list) in accesses {
        let whole_writes = list.iter().filter(|access| access.writes && access.range.is_none()).count();
        let is_chain = list.chunk_by(|a, b| a.op == b.op).all(|own| own.iter().any(|access| access.writes));
        if whole_writes >= ARENA_WRITERS && is_chain && 10 * list.len() >= 9 * in_block[&block] {
            continue;
        }
        list.sort_by_key(|access| (access.op, access.writes));
        let (mut reads, mut writes): (Vec<Access>, Vec<Access>) = Default::default();
        for access in list {
            let is_earlier = |other: &&Access| other.op != access.op && other.overlaps(&access);
            if access.writes && access.range.is_some() {
                reads.drain(..reads.len().saturating_sub(REMEMBERED));
            }
            let awaited = if access.writes { &reads[..] } else { &[] }.iter().filter(is_earlier);
            // A write that waits for a reader has, through it, waited for what it read.
            let is_implied = |write: &Access| {
                awaited.clone().rev().take_while(|read| read.op > write.op).any(|read| read.overlaps(write))
            };
            let waits_for =
                writes.iter().filter(|write| is_earlier(write) && !is_implied(write)).chain(awaited.clone());
            edges.extend(waits_for.map(|other| MemoryEdge { to: access.op, from: other.op, buffer }));
            if access.writes {
                reads.retain(|other| !access.covers(other));
                writes.retain(|other| !access.covers(other));
                writes.drain(..writes.len().saturating_sub(REMEMBERED));
            }
            if access.writes { &mut writes } else { &mut reads }.push(access);
        }
    }
    edges.sort_unstable();
    edges.dedup_by_key(|edge| (edge.to, edge.from));
    edges
}

fn accesses(document: &Document, function: Function) -> FxHashMap<(Option<Block>, Value), Vec<Access>> {
    let Document { module, meanings } = document;
    let mut accesses: FxHashMap<_, Vec<Access>> = FxHashMap::default();
    for op in function.ops(module) {
        for effect in meanings.effects(module, op) {
            let buffer = meanings.buffer_of(module, effect.buffer);
            // A range is relative to the view that it was given for.
            let range = effect.range.filter(|_| buffer == effect.buffer);
            if module.definition(buffer) == Definition::Undefined {
                continue;
            }
            let home = module.value_block(buffer);
            let holders = module.outwards(op);
            for op in holders.take_while(|&op| Some(op) != function.op()) {
                let access = Access { op, writes: effect.kind == EffectKind::Write, range: range.clone() };
                let list = accesses.entry((module.block(op), buffer)).or_default();
                if !list.iter().rev().take(4).any(|known| *known == access) {
                    list.push(access);
                }
                if module.block(op) == home {
                    break;
                }
            }
        }
    }
    accesses
}
