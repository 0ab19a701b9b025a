//! The result of a comparison.

use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::chain::{Candidate, heaviest_chain};
use super::findings::{Findings, Link};
use super::method::Method;
use super::module_changes::{ModuleChange, list_module_changes};
use super::pair::{Change, Pair, Side};
use super::removals::{Removal, explain};
use crate::analysis::Document;
use crate::buckets::{Buckets, numbered};
use crate::ir::{EntityRef, Module, Op, Value, mix};
use crate::task::{Cancellation, Cancelled};

/// How much a pass did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Ops that come from nothing.
    pub added: usize,
    /// Ops that became nothing.
    pub removed: usize,
    /// Pairs in which something happened, and changes that belong to no op.
    pub changed: usize,
}

/// How the ops of one module relate to those of another. Every lookup takes constant time.
#[derive(Debug)]
pub struct Correspondence {
    pairs: Vec<Pair>,
    sides: [Lookup; 2],
    added: Vec<Op>,
    removed: Vec<Removal>,
    removal_of: FxHashMap<Op, u32>,
    module_changes: Vec<ModuleChange>,
}

#[derive(Debug)]
struct Lookup {
    pairs: Buckets<u32>,
    counterparts: Vec<PackedOption<Op>>,
    arguments: Vec<PackedOption<Value>>,
}

impl Lookup {
    fn new(
        module: &Module,
        links: impl DoubleEndedIterator<Item = (Op, Op)>,
        values: impl DoubleEndedIterator<Item = (Value, Value)>,
    ) -> Self {
        let mut counterparts = vec![None.into(); module.op_count()];
        let mut arguments = vec![None.into(); module.value_count()];
        links.rev().for_each(|(own, other)| counterparts[own.index()] = other.into());
        values.rev().for_each(|(own, other)| arguments[own.index()] = other.into());
        Self { pairs: Buckets::default(), counterparts, arguments }
    }
}

impl Correspondence {
    pub(super) fn new(
        before: &Document,
        after: &Document,
        findings: Findings,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        cancellation.check()?;
        let (old, new, Findings { links, arguments, duplicates }) =
            (&*before.module, &*after.module, findings);
        let sides = [
            Lookup::new(old, links.iter().map(|link| (link.before, link.after)), arguments.iter().copied()),
            Lookup::new(
                new,
                links.iter().map(|link| (link.after, link.before)),
                arguments.iter().map(|&(a, b)| (b, a)),
            ),
        ];
        let mut this = Self {
            pairs: group(links),
            sides,
            added: Vec::new(),
            removed: Vec::new(),
            removal_of: FxHashMap::default(),
            module_changes: list_module_changes(old, new),
        };
        for (side, module) in [(Side::Before, old), (Side::After, new)] {
            let members = numbered(&this.pairs)
                .flat_map(|(index, pair)| pair.ops(side).iter().map(move |op| (op.as_u32(), index)));
            this.sides[side as usize].pairs = Buckets::new(module.op_count(), members);
        }
        for index in 0..this.pairs.len() {
            cancellation.check()?;
            this.pairs[index].change = this.classify(before, after, &this.pairs[index]);
        }
        this.mark_moves(old, new);
        this.added = new.ops().filter(|&op| this.counterpart(Side::After, op).is_none()).collect();
        this.removed = explain(old, new, &this, &duplicates, cancellation)?;
        this.removal_of = numbered(&this.removed).map(|(index, removal)| (removal.op, index)).collect();
        if this.counts() == Counts::default() && old.whole_fingerprint() != new.whole_fingerprint() {
            this.module_changes.push(ModuleChange::Structure);
        }
        Ok(this)
    }

    /// Every pair, unchanged ones too, in the order of the later text.
    pub fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    /// The pairs that an op is in.
    pub fn pairs_of(&self, side: Side, op: Op) -> impl Iterator<Item = &Pair> + Clone {
        self.sides[side].pairs[op.as_u32()].iter().map(|&index| &self.pairs[index as usize])
    }

    /// The one op of the other side that an op has most to do with.
    pub fn counterpart(&self, side: Side, op: Op) -> Option<Op> {
        self.sides[side].counterparts[op.index()].expand()
    }

    /// The argument of the other side that a block's argument corresponds to.
    pub fn argument(&self, side: Side, argument: Value) -> Option<Value> {
        self.sides[side].arguments[argument.index()].expand()
    }

    /// The ops after that come from nothing, in text order.
    pub fn added(&self) -> &[Op] {
        &self.added
    }

    /// The ops before that became nothing, in text order.
    pub fn removed(&self) -> &[Removal] {
        &self.removed
    }

    /// Why an op before is gone, if it is.
    pub fn removal(&self, op: Op) -> Option<&Removal> {
        Some(&self.removed[*self.removal_of.get(&op)? as usize])
    }

    /// The differences that belong to no op.
    pub fn module_changes(&self) -> &[ModuleChange] {
        &self.module_changes
    }

    /// How much changed. All three counts are 0 only if the modules are the same.
    pub fn counts(&self) -> Counts {
        Counts {
            added: self.added.len(),
            removed: self.removed.len(),
            changed: self.changed_pairs().count() + self.module_changes.len(),
        }
    }

    /// The pairs that count as changes. A pair in an opaque body is a part of its owner's change.
    pub fn changed_pairs(&self) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(|pair| !pair.is_same() && pair.method != Method::Body)
    }

    fn mark_moves(&mut self, old: &Module, new: &Module) {
        let kept = |op: Op| {
            self.counterpart(Side::Before, op).filter(|&twin| self.counterpart(Side::After, twin) == Some(op))
        };
        let owner = |op: Op| {
            old.parent(op).filter(|&owner| kept(owner).is_some_and(|heir| !new.regions(heir).is_empty()))
        };
        // The position of an op's region among those of its owner, and how many there are.
        let region = |module: &Module, op: Op, owner: Op| {
            let (regions, start) = (module.regions(owner), module.span(op).start);
            (regions.partition_point(|&region| module.region_span(region).start <= start), regions.len())
        };
        let has_left = |op: Op, twin: Op| {
            owner(op).zip(new.parent(twin)).is_some_and(|(owner, parent)| {
                let (was, is) = (region(old, op, owner), region(new, twin, parent));
                Some(parent) != kept(owner) || was.1 == is.1 && was.0 != is.0
            })
        };
        let stayers =
            old.ops().filter_map(|op| Some((op, kept(op)?))).filter(|&(op, twin)| !has_left(op, twin));
        let steps: Vec<_> = stayers
            .map(|(op, twin)| Candidate { before: op.as_u32(), after: twin.as_u32(), weight: 1.0 })
            .collect();
        let mut in_order = vec![false; old.op_count()];
        heaviest_chain(&steps).iter().for_each(|step| in_order[step.before as usize] = true);
        // What is inside an op that moved has not moved itself.
        let is_out_of_order =
            |op: Op| !in_order[op.index()] && owner(op).is_some_and(|owner| in_order[owner.index()]);
        let has_moved = |pair: &Pair| matches!((&pair.before[..], &pair.after[..]), (&[op], &[twin]) if has_left(op, twin) || is_out_of_order(op));
        let moves: Vec<_> = self.pairs.iter().map(has_moved).collect();
        self.pairs.iter_mut().zip(moves).for_each(|(pair, moved)| pair.moved = moved);
    }
}

/// Makes one pair of all the ops after that have the same origins. Links through calls and into
/// bodies say something else than the rest do, so each of the two kinds is grouped apart.
fn group(mut links: Vec<Link>) -> Vec<Pair> {
    let layer = |link: &Link| [Method::Call, Method::Body].iter().position(|&method| method == link.method);
    links.sort_by(|a, b| a.after.cmp(&b.after).then_with(|| (layer(a), a.before).cmp(&(layer(b), b.before))));
    links.dedup_by_key(|link| (link.after, link.before));
    let (mut pairs, mut positions) = (Vec::<Pair>::with_capacity(links.len()), FxHashMap::default());
    positions.reserve(links.len());
    for origins in links.chunk_by(|a, b| a.after == b.after && layer(a) == layer(b)) {
        let Link { after, method, .. } = origins[0];
        let key = origins.iter().fold(0, |key, link| mix(key, link.before.as_u32().into()));
        let position = *positions.entry((key, layer(&origins[0]))).or_insert_with(|| {
            let before = origins.iter().map(|link| link.before).collect();
            pairs.push(Pair { before, after: SmallVec::new(), change: Change::Same, method, moved: false });
            pairs.len() - 1
        });
        let pair = &mut pairs[position];
        pair.after.push(after);
        for link in origins {
            pair.method =
                if link.method.confidence() < pair.method.confidence() { link.method } else { pair.method };
        }
        pair.change = match (pair.before.len(), pair.after.len()) {
            (1, _) => Change::Split,
            (_, 1) => Change::Merged,
            _ => Change::Regrouped,
        };
    }
    pairs
}
