//! Matches ops by the symbol that they refer to. A lowering can change an op's name, types and operands, but
//! it still calls the same function or launches the same kernel.

use super::Method;
use super::chain::equal_runs;
use super::net::Net;
use super::pairing::Pairing;
use super::spread::MAX_NEIGHBOURS;
use crate::ir::{hash_text, mix};
use crate::task::Cancelled;

/// A hash of the node's scope and of the symbol path that it refers to. `None` for a leaf, which a pass may
/// duplicate freely.
fn hash_reference(net: &Net<'_>, id: u32) -> Option<u64> {
    let (node, module) = (&net[id], net.module());
    if node.argument.is_some() || net.is_leaf(id) || net.is_root(id) || !module.names_symbol(node.op) {
        return None;
    }
    let path = module.reference(node.op);
    let hash = path.iter().fold(node.scope.into(), |hash, name| mix(hash, hash_text(name)));
    (!path.is_empty()).then_some(hash)
}

impl Pairing<'_> {
    /// Matches in order the open ops that refer to a symbol, if both sides have the same number of them.
    pub fn match_references(&mut self) -> Result<(), Cancelled> {
        if !self.has_candidates() {
            return Ok(());
        }
        let (mut old_keys, mut new_keys) = (Vec::new(), Vec::new());
        for old in self.open_before() {
            self.cancellation.check()?;
            old_keys.extend(hash_reference(&self.before, old).map(|key| (key, old)));
        }
        for new in self.open_after() {
            self.cancellation.check()?;
            new_keys.extend(hash_reference(&self.after, new).map(|key| (key, new)));
        }
        for (old, new) in equal_runs(old_keys.into_iter(), new_keys.into_iter()) {
            self.cancellation.check()?;
            if !self.may_match(old, new) || self.same_place(old, new) == Some(false) {
                continue;
            }
            if self.before.has_results(old) || !self.after.has_results(new) {
                self.join(old, new, Method::Reference);
            } else if let Some(effect) = self.find_effect_of_lookup(new) {
                self.join(old, effect, Method::Reference);
                self.link_operand_tree(old, effect);
            }
        }
        Ok(())
    }

    /// The open op without results at the end of the chain of sole users that starts at `lookup`.
    fn find_effect_of_lookup(&self, lookup: u32) -> Option<u32> {
        let mut current = lookup;
        for _ in 0..MAX_NEIGHBOURS {
            let &[user] = &self.after.users[current] else { return None };
            if self.origin(user).is_some() {
                return None;
            }
            if !self.after.has_results(user) {
                return Some(user);
            }
            current = user;
        }
        None
    }

    /// Links to `old` the open ops just before `root` whose users all come from `old`.
    fn link_operand_tree(&mut self, old: u32, root: u32) {
        for new in (0..root).rev().take(MAX_NEIGHBOURS) {
            if self.after.is_leaf(new) {
                continue;
            }
            let users = &self.after.users[new];
            let is_private = !users.is_empty() && users.iter().all(|&user| self.origin(user) == Some(old));
            if !is_private || self.origin(new).is_some() || !self.is_adoptable(new) {
                break;
            }
            self.link(old, new, Method::Expansion);
        }
    }
}
