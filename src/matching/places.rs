//! Locations as hashes that can be compared across modules.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Method;
use super::chain::by_key;
use super::net::Net;
use super::pairing::Pairing;
use crate::ir::{EntityRef, Loc, Location, Module, hash_text, mix};
use crate::task::{Cancellation, Cancelled};

/// How deep a location is hashed, and how many parts of one are looked up.
const MAX_PARTS: u32 = 200;

/// For the nodes after whose locations hold several places from before, all of those.
pub(super) type Fused = FxHashMap<u32, SmallVec<u64, 4>>;

struct Hashes<'m> {
    module: &'m Module,
    known: Vec<Option<u64>>,
}

impl<'m> Hashes<'m> {
    fn new(module: &'m Module) -> Self {
        Self { module, known: vec![None; module.loc_count()] }
    }

    /// 0 for an unknown location.
    fn of(&mut self, loc: Loc, depth: u32) -> u64 {
        if let Some(hash) = self.known[loc.index()].or((depth > MAX_PARTS).then_some(0)) {
            return hash;
        }
        // A location that holds itself finds this.
        self.known[loc.index()] = Some(0);
        let hash = match self.module.location(loc) {
            Location::Unknown => 0,
            Location::File { file, line, column } => {
                mix(hash_text(file), u64::from(line) << 32 | u64::from(column))
            }
            Location::Name { name, child } => {
                mix(hash_text(name), child.map_or(0, |child| self.of(child, depth + 1)))
            }
            Location::CallSite { callee, caller } => {
                mix(self.of(callee, depth + 1), self.of(caller, depth + 1))
            }
            Location::Fused(members) => {
                members.iter().fold(0, |hash, &member| mix(hash, self.of(member, depth + 1)))
            }
        };
        self.known[loc.index()] = Some(hash);
        hash
    }
}

fn loc(net: &Net<'_>, id: u32) -> Option<Loc> {
    net[id].argument.map_or_else(|| net.module().loc(net[id].op), |value| net.module().value_loc(value))
}

/// Gives nodes their places. After the pass only the places from before count, so that two files
/// whose locations have nothing to do with each other are compared as if they had none.
pub(super) fn locate(
    before: &mut Net<'_>,
    after: &mut Net<'_>,
    cancellation: &Cancellation,
) -> Result<Fused, Cancelled> {
    let (mut hashes, mut places) = (Hashes::new(before.module()), FxHashMap::default());
    for id in before.ids() {
        cancellation.check()?;
        let Some(loc) = loc(before, id) else { continue };
        let place = hashes.of(loc, 0);
        before.nodes[id as usize].place = place;
        if places.insert(place, place).is_none()
            && let Location::Fused(members) = before.module().location(loc)
        {
            // Fusing again flattens the list.
            members.iter().for_each(|&member| _ = places.entry(hashes.of(member, 0)).or_insert(place));
        }
    }
    places.remove(&0);
    let (mut hashes, mut fused) = (Hashes::new(after.module()), Fused::default());
    for id in after.ids().filter(|_| !places.is_empty()) {
        cancellation.check()?;
        let (mut found, mut pending): (_, SmallVec<Loc, 4>) =
            (SmallVec::new(), loc(after, id).into_iter().collect());
        for _ in 0..MAX_PARTS {
            let Some(loc) = pending.pop() else { break };
            match (places.get(&hashes.of(loc, 0)), after.module().location(loc)) {
                (Some(&place), _) => SmallVec::push(&mut found, place),
                (None, Location::Fused(members)) => {
                    pending.extend(members.iter().take(MAX_PARTS as usize).copied())
                }
                (None, Location::CallSite { callee, .. }) => pending.push(callee),
                _ => {}
            }
        }
        after.nodes[id as usize].place = found.first().copied().unwrap_or(0);
        if found.len() > 1 {
            fused.insert(id, found);
        }
    }
    Ok(fused)
}

impl Pairing<'_> {
    /// Whether two nodes share a place, if both have one.
    pub fn same_place(&self, old: u32, new: u32) -> Option<bool> {
        let (place, other) = (self.before[old].place, self.after[new].place);
        (place != 0 && other != 0)
            .then(|| place == other || self.fused.get(&new).is_some_and(|all| all.contains(&place)))
    }

    /// Matches nodes that are alone in having their location and their text.
    pub fn match_places(&mut self) {
        let key = |net: &Net<'_>, id| {
            (net[id].place != 0).then(|| (mix(mix(net[id].place, net[id].print), net[id].scope.into()), id))
        };
        let (old, new) = (
            self.before.ids().filter_map(|id| key(&self.before, id)),
            self.after.ids().filter_map(|id| key(&self.after, id)),
        );
        let mut pairs = Vec::new();
        by_key(old, new, |old, new| pairs.extend((old.len() + new.len() == 2).then_some((old[0], new[0]))));
        pairs.into_iter().for_each(|(old, new)| self.join(old, new, Method::Location));
    }
}
