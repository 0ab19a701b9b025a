//! Finds the origin of a new op that varies or annotates the op next to it.

use super::Method;
use super::likeness::Traits;
use super::pairing::Pairing;
use super::spread::MAX_NEIGHBOURS;
use crate::task::Cancelled;

/// The profile category of barriers and other ops that only order execution.
const SYNC_CATEGORY: &str = "sync";

impl Pairing<'_> {
    /// Adopts each variant of an op that took over its users. A pass that changes a result type creates
    /// such a variant, and may leave the original for dead code elimination.
    pub fn adopt_replacements(&mut self) -> Result<(), Cancelled> {
        self.adopt(false, Method::Expansion, |this, new| {
            let after = &this.after;
            [new + 1, new.wrapping_sub(1)].into_iter().find_map(|original| {
                let old = this.twin(original)?;
                let has_lost_users = after.users[original].is_empty() && !this.before.users[old].is_empty();
                let is_variant = !after.is_leaf(new)
                    && after.name(new) == after.name(original)
                    && after.inputs[new] == after.inputs[original];
                (has_lost_users && is_variant && !after.users[new].is_empty()).then_some(old)
            })
        })
    }

    /// Adopts the other copies of an unrolled op: those that adjoin a rewritten op, and have its name and
    /// its first input.
    pub fn adopt_unrolled_copies(&mut self) -> Result<(), Cancelled> {
        self.adopt(false, Method::Expansion, |this, new| this.find_copy_origin(new, (0..new).rev()))?;
        self.adopt(true, Method::Expansion, |this, new| {
            this.find_copy_origin(new, new + 1..this.after.ids().end)
        })
    }

    fn find_copy_origin(&self, new: u32, neighbours: impl Iterator<Item = u32>) -> Option<u32> {
        let after = &self.after;
        let input = after.inputs[new].first().filter(|&&input| !after.is_leaf(input))?;
        let copy = neighbours.take(MAX_NEIGHBOURS).find(|&other| self.origin(other).is_some())?;
        let is_copy = after[copy].parent == after[new].parent
            && after.name(copy) == after.name(new)
            && after.inputs[copy].first() == Some(input);
        self.rewritten_from(copy).filter(|_| is_copy)
    }

    /// The origin of the op that `new` annotates. An annotation, such as an assumption or a barrier, directly
    /// follows an op, is its only user, and returns its value unchanged.
    pub fn find_annotated_origin(&self, new: u32) -> Option<u32> {
        let after = &self.after;
        let &[producer] = &after.inputs[new] else { return None };
        let computes_nothing =
            after[new].is_aux || after.document.meanings.category(after[new].op) == Some(SYNC_CATEGORY);
        let is_attached = after[producer].end == new
            && after[producer].argument.is_none()
            && after.users[producer].len() == 1;
        if !computes_nothing || !is_attached || !after.has_results(new) {
            return None;
        }
        self.origin(producer).filter(|_| Traits::of(after, producer).ty == Traits::of(after, new).ty)
    }
}
