//! Carries matches to the nodes next to them: inputs, users, arguments, owners, blocks and terminators.

use smallvec::SmallVec;

use super::Method;
use super::likeness::TraitTable;
use super::net::Net;
use super::pairing::Pairing;
use crate::task::Cancelled;

/// A node with more neighbours than this, such as a constant, says little about any of them.
pub(super) const MAX_NEIGHBOURS: usize = 16;
/// The likeness that neighbours of matched nodes need, where their texts differ.
const NEEDED_LIKENESS: f32 = 3.0;

type Few = SmallVec<u32, 4>;

impl Pairing<'_> {
    /// Spreads from all new matches, and from those that this makes. Neighbours must read the same,
    /// or with `traits` only be alike.
    pub fn spread(&mut self, traits: Option<&TraitTable>) -> Result<(), Cancelled> {
        let mut next = if traits.is_some() { 0 } else { self.spread_count };
        while let Some(&(old, new, _)) = self.links.get(next) {
            self.cancellation.check()?;
            next += 1;
            self.spread_inward(old, new);
            self.spread_to_inputs(old, new, traits);
            self.spread_to_users(old, new, traits);
            let (old, new) = (self.before[old].parent, self.after[new].parent);
            if self.are_open(old, new)
                && (self.read_alike(old, new) || traits.is_some() && self.may_match(old, new))
            {
                self.join_neighbours(old, new);
            }
        }
        self.spread_count = next;
        Ok(())
    }

    pub fn read_alike(&self, old: u32, new: u32) -> bool {
        self.before[old].print == self.after[new].print
            && (self.before.is_leaf(old) || self.same_place(old, new) != Some(false))
    }

    pub fn join_neighbours(&mut self, old: u32, new: u32) {
        let is_exact = self.before[old].print == self.after[new].print;
        self.join(old, new, if is_exact { Method::Neighbour } else { Method::Resemblance });
    }

    fn spread_inward(&mut self, old: u32, new: u32) {
        if self.before[old].end == old + 1 || self.after[new].end == new + 1 {
            return;
        }
        let arguments = |net: &Net<'_>, id| {
            net.children(id).filter(|&child| net.is_entry_argument(child)).collect::<Few>()
        };
        let (old_arguments, new_arguments) = (arguments(&self.before, old), arguments(&self.after, new));
        if old_arguments.len() == new_arguments.len() {
            old_arguments
                .into_iter()
                .zip(new_arguments)
                .for_each(|(old, new)| self.join(old, new, Method::Neighbour));
        }
        self.match_blocks(old, new);
        let (old_ends, new_ends) = (terminators(&self.before, old), terminators(&self.after, new));
        for (old, new) in old_ends.into_iter().zip(new_ends) {
            let is_namesake =
                self.before.name(old).rsplit('.').next() == self.after.name(new).rsplit('.').next();
            if is_namesake && self.before.inputs[old].len() == self.after.inputs[new].len() {
                self.join(old, new, Method::Neighbour);
            }
        }
    }

    fn spread_to_inputs(&mut self, old: u32, new: u32, traits: Option<&TraitTable>) {
        let count = self.before.inputs[old].len();
        for position in (0..count).filter({
            let is_parallel = count == self.after.inputs[new].len();
            move |_| is_parallel
        }) {
            let (old, new) = (self.before.inputs[old][position], self.after.inputs[new][position]);
            if self.origin(new).is_some() || !self.read_alike(old, new) {
                continue;
            }
            // An op that has taken over more users may be the survivor of several, which is the first.
            let (original, took_over) =
                (self.originals[old as usize], self.after.users[new].len() > self.before.users[old].len());
            match self.fate(old) {
                None if took_over && self.fate(original).is_none() && self.before[old].argument.is_none() => {
                    self.link(original, new, Method::Neighbour)
                }
                None => self.link(old, new, Method::Neighbour),
                Some(_) if self.before[old].argument.is_none() => self.link(old, new, Method::Neighbour),
                Some(_) => {}
            }
        }
        self.match_among(self.open_ones(&self.before.inputs[old], &self.after.inputs[new]), false, traits);
    }

    fn spread_to_users(&mut self, old: u32, new: u32, traits: Option<&TraitTable>) {
        if !self.before.is_leaf(old) || self.before.users[old].len() == 1 {
            self.match_among(self.open_ones(&self.before.users[old], &self.after.users[new]), true, traits);
        }
    }

    /// Whether two aux ops on the way to matched ops come from different things.
    fn are_detours(&self, old: u32, new: u32) -> bool {
        let (Some(&a), Some(&b)) = (self.before.inputs[old].first(), self.after.inputs[new].first()) else {
            return false;
        };
        self.before[old].is_aux && self.after[new].is_aux && self.origin(b) != Some(a)
    }

    fn open_ones(&self, old: &[u32], new: &[u32]) -> [Few; 2] {
        if old.len().max(new.len()) > MAX_NEIGHBOURS {
            return Default::default();
        }
        let mut open: [Few; 2] = [
            old.iter().copied().filter(|&old| self.fate(old).is_none()).collect(),
            new.iter().copied().filter(|&new| self.origin(new).is_none()).collect(),
        ];
        open.iter_mut().for_each(|nodes| nodes.dedup());
        open
    }

    /// Matches those of two sets of nodes that prefer each other to all the rest.
    fn match_among(&mut self, [olds, news]: [Few; 2], are_users: bool, traits: Option<&TraitTable>) {
        for &old in &olds {
            let merit = |old, new| match traits {
                Some(traits) if self.may_match(old, new) && (are_users || !self.are_detours(old, new)) => {
                    Some(self.likeness(traits, old, new)).filter(|&it| it >= NEEDED_LIKENESS)
                }
                _ => self.read_alike(old, new).then_some(0.0),
            };
            if let Some(new) = clear_best(&news, |new| merit(old, new))
                && clear_best(&olds, |old| merit(old, new)) == Some(old)
            {
                self.join_neighbours(old, new);
            }
        }
    }
}

/// The op that ends each region of a node, or its callee.
fn terminators(net: &Net<'_>, id: u32) -> Few {
    let module = net.module();
    let region = |id: u32| module.block(net[id].op).map(|block| module.block_region(block));
    let ops: Vec<_> = net.children(id).filter(|&child| net[child].argument.is_none()).collect();
    let lasts = ops.chunk_by(|&a, &b| region(a) == region(b)).map(|ops| ops[ops.len() - 1]);
    lasts.filter(|&last| module.results(net[last].op).len() == 0).collect()
}

/// The node of most merit, if no other has as much.
fn clear_best(nodes: &[u32], merit: impl Fn(u32) -> Option<f32>) -> Option<u32> {
    let (mut best, mut most) = (None, f32::MIN);
    for (node, merit) in nodes.iter().filter_map(|&node| Some((node, merit(node)?))) {
        if merit >= most {
            (best, most) = ((merit > most).then_some(node), merit);
        }
    }
    best
}
