//! Finds what is not one to one: ops that were fused, and the further ops that a rewrite made.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Method;
use super::likeness::{Traits, computing, is_dominant};
use super::net::{NONE, Net, has_opaque_body};
use super::pairing::Pairing;
use super::spread::MAX_NEIGHBOURS;
use crate::ir::{Definition, mix};
use crate::task::Cancelled;

/// How many nodes are looked at upstream of a fused op.
const MAX_FUSED: usize = 256;

impl Pairing<'_> {
    /// Where a region was turned into blocks, the new ops that use or pass its arguments are what
    /// became of its owner.
    pub fn dissolve_regions(&mut self) -> Result<(), Cancelled> {
        let (module, mut owners) = (self.after.module(), FxHashMap::default());
        for index in 0..self.links.len() {
            self.cancellation.check()?;
            let (old, new, _) = self.links[index];
            let owner = self.before[old].parent;
            let has_lost_region = self.fate(owner).is_none_or(|heir| self.after[heir].end == heir + 1);
            if !(self.before.is_entry_argument(old) && !self.after.is_entry_argument(new) && has_lost_region)
            {
                continue;
            }
            // Until the argument's old users are found, a new one may be one of them.
            if self.before.users[old]
                .iter()
                .any(|&user| self.fate(user).is_none() && self.before[user].end == user + 1)
            {
                continue;
            }
            let open: Vec<_> =
                self.after.users[new].iter().copied().filter(|&user| self.origin(user).is_none()).collect();
            open.into_iter().for_each(|user| self.link(owner, user, Method::Region));
            if let Some(Definition::Argument { block, .. }) =
                self.after[new].argument.map(|value| module.definition(value))
            {
                owners.insert(block, owner);
            }
        }
        if !owners.is_empty() {
            self.adopt(false, Method::Region, |this, new| {
                module.successors(this.after[new].op).iter().find_map(|block| owners.get(block).copied())
            })?;
        }
        Ok(())
    }

    /// Adopts the new regions around ops that used to stand in a region that is accounted for.
    pub fn adopt_wrappers(&mut self) -> Result<(), Cancelled> {
        self.adopt(true, Method::Region, |this, new| {
            let is_settled = |child| this.origin(child).is_some() || !this.after.has_results(child);
            let has_results = this.after.has_results(new);
            let old =
                this.wrapped(new).filter(|_| has_results && this.after.children(new).all(is_settled))?;
            (this.fate(this.before[old].parent) == Some(this.after[new].parent)).then_some(old)
        })
    }

    pub fn find_fusions(&mut self) -> Result<(), Cancelled> {
        let rewritten: Vec<_> = self
            .after
            .ids()
            .filter_map(|new| Some((self.twin(new)?, new)))
            .filter(|&(old, new)| self.differ(old, new))
            .collect();
        for (old, new) in rewritten {
            self.cancellation.check()?;
            self.absorb_producers(old, new);
        }
        Ok(())
    }

    /// Rules that see the most go first. Each adoption lets the next rule reach further.
    pub fn find_expansions(&mut self) -> Result<(), Cancelled> {
        self.adopt(true, Method::Region, Self::wrapped)?;
        self.adopt(false, Method::Region, Self::find_loop_origin)?;
        self.adopt(false, Method::Expansion, Self::restored)?;
        self.adopt_unrolled_copies()?;
        self.adopt(true, Method::Expansion, Self::prepared)?;
        self.adopt(false, Method::Expansion, Self::continued)?;
        self.adopt(true, Method::Expansion, Self::served)?;
        self.adopt(false, Method::Expansion, Self::continued)?;
        self.adopt(true, Method::Region, Self::wrapped)?;
        self.adopt(false, Method::Region, Self::enclosing)?;
        self.adopt(false, Method::Region, Self::find_added_region_origin)?;
        self.adopt(false, Method::Expansion, Self::find_annotated_origin)?;
        self.link_schedules()?;
        self.adopt_by_place()?;
        self.link_calls()
    }

    /// Arguments and definitions are matched one to one or not at all.
    pub fn is_adoptable(&self, new: u32) -> bool {
        self.after[new].argument.is_none() && !self.after.is_root(new)
    }

    fn differ(&self, old: u32, new: u32) -> bool {
        self.before[old].print != self.after[new].print && self.after[new].argument.is_none()
    }

    /// The origin of an op that a rewrite made, as opposed to one that it left alone.
    pub fn rewritten_from(&self, new: u32) -> Option<u32> {
        self.origin(new).filter(|&old| self.differ(old, new) && !self.after.is_root(new))
    }

    /// Gives each new op the origin that `rule` finds for it, unless locations deny it.
    pub fn adopt(
        &mut self,
        is_backward: bool,
        method: Method,
        rule: impl Fn(&Self, u32) -> Option<u32>,
    ) -> Result<(), Cancelled> {
        let mut open: Vec<_> = self.open_after().filter(|&new| self.is_adoptable(new)).collect();
        if is_backward {
            open.reverse();
        }
        for new in open {
            self.cancellation.check()?;
            match rule(self, new).map(|old| (old, self.same_place(old, new))) {
                Some((old, None)) => self.link(old, new, method),
                Some((old, Some(true))) => self.link(old, new, Method::Location),
                _ => {}
            }
        }
        Ok(())
    }

    /// A new op that gives a rewritten op's result its old type again.
    fn restored(&self, new: u32) -> Option<u32> {
        let &[input] = &self.after.inputs[new] else { return None };
        let old = self.rewritten_from(input).filter(|_| self.twin(input).is_some())?;
        let ty = Traits::of(&self.before, old).ty;
        (ty == Traits::of(&self.after, new).ty && ty != Traits::of(&self.after, input).ty).then_some(old)
    }

    /// A new op that comes just before a rewritten one, and feeds that first or checks its input.
    fn prepared(&self, new: u32) -> Option<u32> {
        let following = (self.after[new].end..self.after.ids().end).take(MAX_NEIGHBOURS);
        let following =
            following.filter(|&next| !self.after.is_leaf(next) || self.rewritten_from(next).is_some());
        let old = self.rewritten_from(following.clone().next()?)?;
        let rewrite = following.take_while(|&next| self.origin(next) == Some(old));
        let shares_input = || {
            let input = self.after.inputs[new].first().filter(|&&input| !self.after.is_hub(input));
            input.is_some() && rewrite.clone().any(|next| self.after.inputs[next].first() == input)
        };
        let is_prepared = match self.after.users[new].first() {
            Some(&user) => self.origin(user) == Some(old) && (self.after.has_results(new) || shares_input()),
            None => shares_input(),
        };
        is_prepared.then_some(old)
    }

    /// A new op that feeds a rewritten one. A constant must feed nothing else, and an op that feeds
    /// much of a rewritten region comes from the owner of that.
    fn served(&self, new: u32) -> Option<u32> {
        if self.after.is_hub(new)
            && let Some(owner) = self.enclosing(new)
        {
            return Some(owner);
        }
        let users = &self.after.users[new];
        let source =
            |&user: &u32| self.rewritten_from(user).filter(|&old| self.same_place(old, new) != Some(false));
        let old = users.iter().take(MAX_NEIGHBOURS).find_map(source)?;
        (!self.after.is_leaf(new) || users.iter().all(|&user| self.origin(user) == Some(old))).then_some(old)
    }

    /// A new op that uses a rewritten one, and follows it or the rest of that rewrite.
    fn continued(&self, new: u32) -> Option<u32> {
        let last =
            (new.saturating_sub(MAX_NEIGHBOURS as u32)..new).rfind(|&other| self.origin(other).is_some())?;
        if self.after[last].scope != self.after[new].scope {
            return None;
        }
        let inputs = &self.after.inputs[new];
        let is_isolated = inputs.is_empty() && self.after.users[new].is_empty();
        // If `last` is in a region that has ended, `new` follows the owner of that region too.
        let get_closed_parent = |&inner: &u32| {
            Some(self.after[inner].parent)
                .filter(|&parent| parent != NONE && !self.after.contains(parent, new))
        };
        std::iter::successors(Some(last), get_closed_parent)
            .take(MAX_NEIGHBOURS)
            .filter_map(|previous| self.rewritten_from(previous))
            .find(|&old| is_isolated || inputs.iter().any(|&input| self.origin(input) == Some(old)))
    }

    /// A new op around others is named after the one that matters most.
    fn wrapped(&self, new: u32) -> Option<u32> {
        let inside = self.after.children(new).filter(|&child| self.after[child].call == self.after[new].call);
        let origins =
            inside.filter_map(|child| self.origin(child)).filter(|&old| self.before[old].argument.is_none());
        origins.max_by_key(|&old| {
            (self.same_place(old, new), !self.before[old].is_aux, is_dominant(&self.before, old))
        })
    }

    /// A new op in the region of an op that was of another kind.
    fn enclosing(&self, new: u32) -> Option<u32> {
        let parent = Some(self.after[new].parent).filter(|&parent| parent != self.after[new].call)?;
        self.origin(parent)
            .filter(|&old| self.before.name(old) != self.after.name(parent) && !self.before.is_root(old))
    }

    /// Gives a new op to the op with its location that is nearest to the origin of the op before it.
    fn adopt_by_place(&mut self) -> Result<(), Cancelled> {
        if !self.open_after().any(|new| self.after[new].place != 0) {
            return Ok(());
        }
        let key = |net: &Net<'_>, id: u32| mix(net[id].place, net[id].scope.into());
        let mut located = FxHashMap::<u64, SmallVec<u32, 2>>::default();
        for old in
            self.before.ids().filter(|&old| self.before[old].argument.is_none() && !self.before.is_root(old))
        {
            located.entry(key(&self.before, old)).or_default().push(old);
        }
        let mut here = 0;
        for new in self.after.ids() {
            self.cancellation.check()?;
            let is_open = self.origin(new).is_none() && self.is_adoptable(new) && !self.after.is_leaf(new);
            here = self.twin(new).unwrap_or(here);
            if let Some(all) = located
                .get(&key(&self.after, new))
                .filter(|all| is_open && self.after[new].place != 0 && all.len() <= MAX_NEIGHBOURS)
            {
                let rank =
                    |&old: &u32| (self.before.is_leaf(old), self.before[old].is_aux, old.abs_diff(here));
                self.link(all.iter().copied().min_by_key(rank).unwrap_or(all[0]), new, Method::Resemblance);
            }
        }
        Ok(())
    }

    /// Links to a rewritten op the ops upstream of its origin whose work it now does.
    fn absorb_producers(&mut self, root: u32, new: u32) {
        let (before, after) = (self.before.module(), self.after.module());
        let has_body = has_opaque_body(self.after.document, self.after[new].op);
        let mut gained: Vec<_> =
            computing(&self.after, new).take(MAX_FUSED).map(|op| after.name(op)).collect();
        let mut claim = |this: &Self, old: u32| {
            let mut rest = gained.clone();
            let fits = computing(&this.before, old).all(|op| {
                rest.iter().position(|&name| name == before.name(op)).map(|at| rest.swap_remove(at)).is_some()
            });
            fits.then(|| gained = rest).is_some()
        };
        claim(self, root);
        let feeding = self.feeding(new);
        let (mut pending, mut seen): (Vec<_>, _) =
            (self.before.inputs[root].iter().take(MAX_FUSED).copied().collect(), 0);
        while let Some(&old) = pending.get(seen).filter(|_| seen < MAX_FUSED) {
            seen += 1;
            let (node, is_gone) = (&self.before[old], self.fate(old).is_none());
            if node.argument.is_some() || feeding.contains(&old) || pending[..seen - 1].contains(&old) {
                continue;
            }
            let is_absorbed = match has_opaque_body(self.before.document, node.op) {
                _ if is_gone && self.fused.contains_key(&new) && self.same_place(old, new) == Some(true) => {
                    true
                }
                true => {
                    has_body && (is_gone || computing(&self.before, old).next().is_some()) && claim(self, old)
                }
                false if node.is_aux || node.end > old + 1 => false,
                false => {
                    is_gone
                        && self.before.has_results(old)
                        && self.before.name(root) != self.after.name(new)
                        && self.before.inputs[old].iter().any(|input| feeding.contains(input))
                }
            };
            if is_absorbed || node.is_aux && is_gone {
                pending.extend(self.before.inputs[old].iter().take(MAX_NEIGHBOURS));
            }
            if is_absorbed {
                self.link(old, new, Method::Fusion);
            }
        }
    }

    /// The origins of the nodes that feed a node, directly or through new ones.
    pub fn feeding(&self, new: u32) -> Vec<u32> {
        let (mut origins, mut pending) = (Vec::new(), vec![new]);
        for _ in 0..MAX_NEIGHBOURS {
            let Some(user) = pending.pop() else { break };
            for &input in self.after.inputs[user].iter().take(MAX_FUSED) {
                origins.extend(self.origin(input));
                pending.extend((self.origin(input).is_none() || self.after[input].is_aux).then_some(input));
            }
        }
        origins
    }

    /// An inlined op also comes from its call, and an outlined op also goes to its call.
    fn link_calls(&mut self) -> Result<(), Cancelled> {
        let calls = |net: &Net<'_>, id: u32| {
            let outer = |&id: &u32| Some(net[id].call).filter(|&call| call != NONE);
            std::iter::successors(outer(&id).filter(|_| net[id].argument.is_none()), outer)
                .collect::<SmallVec<u32, 2>>()
        };
        let mut links = Vec::new();
        for &(old, new, _) in &self.links {
            self.cancellation.check()?;
            links.extend(
                calls(&self.before, old)
                    .into_iter()
                    .filter(|&call| self.fate(call).is_none())
                    .map(|call| (call, new)),
            );
            links.extend(
                calls(&self.after, new)
                    .into_iter()
                    .filter(|&call| self.origin(call).is_none())
                    .map(|call| (old, call)),
            );
        }
        links.into_iter().for_each(|(old, new)| self.link(old, new, Method::Call));
        Ok(())
    }
}
