//! A block as a list of members to group: its ops, each with the weights and aux ops that it is the first
//! to use.

use super::builder::Builder;
use super::nodes::{Members, Node};
use super::scopes::{OUTERMOST, Scope};
use super::{GroupKind, Item};
use crate::buckets::{Buckets, numbered};
use crate::ir::{Block, Definition, Op, Value};
use crate::profile::Role;

impl Builder<'_> {
    /// `arguments` are those of the block's that may go with their first user.
    pub(super) fn members(&mut self, block: Option<Block>, arguments: &[Value], ops: &[Op]) -> Members {
        // Slots are the arguments, then the ops. Each goes with the slot in `anchor`, at or after its own.
        let first_op = arguments.len() as u32;
        let count = arguments.len() + ops.len();
        let uses = self.uses(block, first_op, ops);
        let mut anchor: Vec<u32> = (0..count as u32).collect();
        let patterns = block.map(|block| self.document.meanings.patterns(&self.document.module, block));
        let mut pattern_at = vec![None; count];
        for pattern in patterns.iter().flatten() {
            let Some(last) = pattern.ops.last().map(|&op| self.slot_of_op[op]) else { continue };
            pattern_at[last as usize] = Some(pattern);
            pattern.ops.iter().for_each(|&op| anchor[self.slot_of_op[op] as usize] = last);
        }
        let in_pattern: Vec<bool> = numbered(&anchor).map(|(slot, &anchor)| slot != anchor).collect();
        let users = Buckets::new(count, uses.iter().copied());
        for slot in (0..count as u32).rev() {
            if !in_pattern[slot as usize]
                && slot.checked_sub(first_op).is_none_or(|op| self.follows_user(ops[op as usize]))
            {
                let first =
                    users[slot].iter().filter(|&&user| user > slot).map(|&user| anchor[user as usize]).min();
                anchor[slot as usize] = first.filter(|_| pattern_at[slot as usize].is_none()).unwrap_or(slot);
            }
        }

        let together = Buckets::new(count, numbered(&anchor).map(|(slot, &anchor)| (anchor, slot)));
        let mut member_of = vec![0; count];
        let (mut nodes, mut scopes) = (Vec::new(), Vec::new());
        for slot in (0..count as u32).filter(|&slot| anchor[slot as usize] == slot) {
            member_of[slot as usize] = nodes.len() as u32;
            let leaf = |builder: &mut Self, slot: u32| match slot.checked_sub(first_op) {
                Some(op) => builder.op(ops[op as usize]),
                None => Node::leaf(Item::Argument(arguments[slot as usize]), 0),
            };
            let (mut node, scope) = match pattern_at[slot as usize] {
                Some(pattern) => {
                    let inside = pattern.ops.iter().map(|&op| self.op(op)).collect();
                    let scope = self.scopes.of(ops[(slot - first_op) as usize]);
                    (self.group(GroupKind::Pattern(pattern.color), pattern.label.clone(), inside), scope)
                }
                None => (
                    leaf(self, slot),
                    slot.checked_sub(first_op).and_then(|op| self.scopes.of(ops[op as usize])),
                ),
            };
            for &other in together[slot].iter().filter(|&&other| other != slot && !in_pattern[other as usize])
            {
                node.bring(leaf(self, other));
            }
            nodes.push(node);
            scopes.push(scope);
        }
        let member = |slot: u32| member_of[anchor[slot as usize] as usize];
        let arcs = uses.iter().map(|&(producer, user)| (member(user), member(producer)));
        let producers = Buckets::new(nodes.len(), arcs.filter(|(user, producer)| producer < user));
        Members { nodes, scopes: self.fill_scopes(&scopes), producers }
    }

    /// Whether an op belongs with its first user: an aux op, or one with no scope that only fetches a weight.
    fn follows_user(&mut self, op: Op) -> bool {
        let module = &self.document.module;
        let fetches = module.operands(op).len() <= 1
            && module.regions(op).is_empty()
            && module.operands(op).iter().all(|&value| module.producer(value).is_none());
        self.document.meanings.role(op) != Role::Compute || (fetches && self.scopes.of(op).is_none())
    }

    /// Pairs of slots, the second of which uses the first, directly or in its regions, or waits for it.
    fn uses(&mut self, block: Option<Block>, first_op: u32, ops: &[Op]) -> Vec<(u32, u32)> {
        let module = &self.document.module;
        numbered(ops).for_each(|(index, &op)| self.slot_of_op[op] = first_op + index);
        let slot_of = |value: Value| match module.definition(value) {
            Definition::Result { op, .. } if module.block(op) == block => Some(self.slot_of_op[op]),
            Definition::Argument { block: own, index } if Some(own) == block && index < first_op => {
                Some(index)
            }
            _ => None,
        };
        let mut uses = Vec::with_capacity(2 * ops.len());
        for &op in ops {
            let user = self.slot_of_op[op];
            for inner in std::iter::once(op).chain(module.descendants(op)) {
                uses.extend(module.operands(inner).iter().filter_map(|&value| Some((slot_of(value)?, user))));
            }
            let waits = self.memory[self.memory.partition_point(|edge| edge.to < op)..].iter();
            uses.extend(
                waits.take_while(|edge| edge.to == op).map(|edge| (self.slot_of_op[edge.from], user)),
            );
        }
        uses
    }

    /// A member with no scope of its own is in the scope that holds the members before and after it.
    pub(super) fn fill_scopes(&self, known: &[Option<Scope>]) -> Vec<Scope> {
        let mut filled = Vec::with_capacity(known.len());
        for run in known.chunk_by(|a, b| a.is_none() && b.is_none()) {
            let (before, after) =
                (filled.last().copied(), known.get(filled.len() + run.len()).copied().flatten());
            let between = || before.zip(after).map_or(OUTERMOST, |(a, b)| self.scopes.common(a, b));
            filled.extend(std::iter::repeat_n(run[0].unwrap_or_else(between), run.len()));
        }
        filled
    }
}
