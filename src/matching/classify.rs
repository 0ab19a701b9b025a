//! Decides whether an op is the same as its counterpart, changed or rewired.

use rustc_hash::FxHashMap;

use super::net::print;
use super::{Change, Correspondence, Method, Pair, Side};
use crate::analysis::Document;
use crate::ir::{Block, Definition, Mention, Module, Op, PhiPair, Speller, Value};

/// How many of a block's first ops identify the block that it was.
const IDENTIFYING_OP_COUNT: usize = 8;

impl Correspondence {
    pub(super) fn classify(&self, before: &Document, after: &Document, pair: &Pair) -> Change {
        let (&[old], &[new]) = (&pair.before[..], &pair.after[..]) else { return pair.change };
        let modules = [&*before.module, &*after.module];
        if pair.method == Method::Call
            || self.counterpart(Side::Before, old) != Some(new) && pair.method != Method::Body
        {
            Change::Split
        } else if print(before, old) != print(after, new) || differs_in_details(modules, old, new) {
            Change::Changed
        } else if self.has_same_wiring(modules, old, new) {
            Change::Same
        } else {
            Change::Rewired
        }
    }

    /// Whether a value after is what a value before became.
    pub(super) fn is_same_value(&self, [old, new]: [&Module; 2], before: Value, after: Value) -> bool {
        match (old.definition(before), new.definition(after)) {
            (Definition::Result { op: a, index: i }, Definition::Result { op: b, index: j }) => {
                i == j && self.is_same_op(a, b)
            }
            (Definition::Undefined, Definition::Undefined) => old.value_name(before) == new.value_name(after),
            _ => self.argument(Side::After, after) == Some(before),
        }
    }

    /// For each successor of a branch after, whether it is another block than the branch before had there.
    pub(super) fn retargeted<'a>(
        &'a self,
        modules: [&'a Module; 2],
        before: Op,
        after: Op,
    ) -> impl Iterator<Item = bool> + 'a {
        let old_successors = modules[0].successors(before);
        let new_successors = modules[1].successors(after).iter().enumerate();
        new_successors
            .map(move |(index, &block)| self.is_other_block(modules, old_successors.get(index), block))
    }

    fn is_same_op(&self, before: Op, after: Op) -> bool {
        self.counterpart(Side::Before, before) == Some(after)
            || self.counterpart(Side::After, after) == Some(before)
    }

    /// The blocks before that held the first and last ops of `block`, a block after.
    fn list_block_origins(&self, [old, new]: [&Module; 2], block: Block) -> impl Iterator<Item = Block> {
        let ops = new.block_ops(block).take(IDENTIFYING_OP_COUNT).chain(new.last_op(block));
        ops.filter_map(|op| old.block(self.counterpart(Side::After, op)?))
    }

    /// False for a block whose ops are all new, since their addition already shows the change.
    fn is_other_block(&self, modules: [&Module; 2], before: Option<&Block>, after: Block) -> bool {
        let mut origins = self.list_block_origins(modules, after).peekable();
        origins.peek().is_some() && origins.all(|origin| before != Some(&origin))
    }

    fn has_same_wiring(&self, modules: [&Module; 2], before: Op, after: Op) -> bool {
        let [old, new] = modules;
        let has_same_operands = if old.phi_pairs(before).len() > 0 {
            self.has_same_phi_pairs(modules, before, after)
        } else {
            old.operands(before)
                .iter()
                .zip(new.operands(after))
                .all(|(&a, &b)| self.is_same_value(modules, a, b))
        };
        let is_same_mention = |mentions| match mentions {
            (Mention::Value(a), Mention::Value(b)) => self.is_same_value(modules, a, b),
            (Mention::Block(a), Mention::Block(b)) => !self.is_other_block(modules, Some(&a), b),
            (Mention::Op(a), Mention::Op(b)) => self.is_same_op(a, b),
            // The other kinds are part of the fingerprint.
            (a, b) => std::mem::discriminant(&a) == std::mem::discriminant(&b),
        };
        has_same_operands
            && !self.retargeted(modules, before, after).any(|is_other| is_other)
            && old.mentions(before).zip(new.mentions(after)).all(is_same_mention)
    }

    /// Whether each predecessor still selects the same value, in whatever order the pairs are written.
    fn has_same_phi_pairs(&self, modules: [&Module; 2], before: Op, after: Op) -> bool {
        let [old, new] = modules;
        // A predecessor that the text does not define is known by its label.
        let old_pairs: FxHashMap<Result<Block, &str>, PhiPair> =
            old.phi_pairs(before).map(|pair| (pair.block.ok_or(old.slice(pair.label)), pair)).collect();
        new.phi_pairs(after).all(|new_pair| {
            let has_same_value = |&old_pair: &PhiPair| match (
                old.phi_operand(before, old_pair),
                new.phi_operand(after, new_pair),
            ) {
                (Some(a), Some(b)) => self.is_same_value(modules, a, b),
                (None, None) => {
                    Speller::new(old).hash(old.slice(old_pair.value), before)
                        == Speller::new(new).hash(new.slice(new_pair.value), after)
                }
                _ => false,
            };
            match new_pair.block {
                Some(block) => self
                    .list_block_origins(modules, block)
                    .any(|origin| old_pairs.get(&Ok(origin)).is_some_and(has_same_value)),
                None => old_pairs.get(&Err(new.slice(new_pair.label))).is_some_and(has_same_value),
            }
        })
    }
}

/// Whether two ops with the same fingerprint differ in what that leaves out.
fn differs_in_details([old, new]: [&Module; 2], before: Op, after: Op) -> bool {
    // Where the number of blocks changed, the added or removed ops show it.
    let have_other_block_headers = || {
        old.op_blocks(before).count() == new.op_blocks(after).count()
            && old.gap_fingerprint(before) != new.gap_fingerprint(after)
    };
    old.operands(before).len() != new.operands(after).len()
        || old.op_digest(before) != new.op_digest(after)
        || !old.regions(before).is_empty() && have_other_block_headers()
}
