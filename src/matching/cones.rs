//! Matches by value numbering. A node's cone is a hash of its text and its inputs' cones, so equal
//! cones are the same computation, wherever they stand and however often they are written.

use rustc_hash::FxHashMap;

use super::Method;
use super::chain::{by_key, equal_runs};
use super::net::Net;
use super::pairing::Pairing;
use crate::ir::mix;
use crate::task::{Cancellation, Cancelled};

/// The cones of a net. `known` gives those that a match has settled.
fn cones(
    net: &Net<'_>,
    known: impl Fn(u32) -> Option<u64>,
    cancellation: &Cancellation,
) -> Result<Vec<u64>, Cancelled> {
    let mut cones: Vec<u64> = Vec::with_capacity(net.nodes.len());
    for (id, node) in net.ids().zip(&net.nodes) {
        cancellation.check()?;
        let own = || {
            let start = match net.is_entry_argument(id) {
                true => mix(cones[node.parent as usize], (id - node.parent).into()),
                false => u64::from(node.scope) << 32 | u64::from(node.ports),
            };
            // An input that is defined later has no cone yet.
            let inputs = net.inputs[id].iter().map(|&input| cones.get(input as usize).copied().unwrap_or(0));
            inputs.fold(mix(start, node.print), mix)
        };
        cones.push(known(id).unwrap_or_else(own));
    }
    Ok(cones)
}

/// The cones of the net before, and for each node the first that has its cone.
pub(super) fn of_before(
    net: &Net<'_>,
    cancellation: &Cancellation,
) -> Result<(Vec<u64>, Vec<u32>), Cancelled> {
    let (cones, mut firsts) = (cones(net, |_| None, cancellation)?, FxHashMap::default());
    let originals = net.ids().map(|id| *firsts.entry(cones[id as usize]).or_insert(id)).collect();
    Ok((cones, originals))
}

impl Pairing<'_> {
    fn cones_after(&self) -> Result<Vec<u64>, Cancelled> {
        cones(&self.after, |new| Some(self.cones[self.origin(new)? as usize]), self.cancellation)
    }

    /// Matches a cone that one side has once: unchanged, cloned, or rid of its duplicates.
    pub fn match_cones(&mut self) -> Result<(), Cancelled> {
        if self.open_after().next().is_none() {
            return Ok(());
        }
        let (cones, mut links) = (self.cones_after()?, Vec::new());
        by_key(self.cones.iter().copied().zip(0..), cones.into_iter().zip(0..), |old, new| {
            let is_used = |old: &&u32| !self.before.users[**old].is_empty();
            let has_results = self.before[old[0]].argument.is_none() && self.before.has_results(old[0]);
            match (old, new) {
                (&[old], &[new]) if self.fate(old).is_none() => links.push((old, new)),
                (&[old], clones) if has_results => links.extend(clones.iter().map(|&new| (old, new))),
                // The first of several survives, and takes over the others' users.
                (duplicates, &[new]) if has_results => {
                    let first = *duplicates.iter().find(is_used).unwrap_or(&duplicates[0]);
                    let took_over = self.after.users[new].len() > self.before.users[first].len();
                    links.extend((took_over && self.fate(first).is_none()).then_some((first, new)));
                }
                _ => {}
            }
        });
        for (old, new) in links {
            if self.origin(new).is_none()
                && self.same_place(old, new).is_none_or(|same| same || self.before.is_leaf(old))
            {
                self.link(old, new, Method::Fingerprint);
            }
        }
        Ok(())
    }

    /// Matches in order the nodes of a cone of which both sides have as many left.
    pub fn match_cone_runs(&mut self) -> Result<(), Cancelled> {
        if !self.has_candidates() {
            return Ok(());
        }
        let cones = self.cones_after()?;
        let old = self.open_before().map(|old| (self.cones[old as usize], old));
        for (old, new) in equal_runs(old, self.open_after().map(|new| (cones[new as usize], new))) {
            if self.same_place(old, new) != Some(false) {
                self.join(old, new, Method::Fingerprint);
            }
        }
        Ok(())
    }

    /// Matches by text alone what went into a new function or came out of one that is gone.
    pub fn match_moved(&mut self) -> Result<(), Cancelled> {
        for is_outlining in [true, false] {
            let is_foreign = |net: &Net<'_>, id: u32| !self.is_shared[net[id].scope as usize];
            let key = |net: &Net<'_>, id: u32, must_be_foreign: bool| {
                let is_op = net[id].argument.is_none() && !net.is_root(id);
                (is_op && (is_foreign(net, id) || !must_be_foreign)).then_some((net[id].print, id))
            };
            let old = self.open_before().filter_map(|old| key(&self.before, old, !is_outlining));
            let new = self.open_after().filter_map(|new| key(&self.after, new, is_outlining));
            for (old, new) in equal_runs(old, new) {
                if !self.before.is_leaf(old) && self.before.has_results(old) {
                    self.join(old, new, Method::Moved);
                }
            }
            self.spread(None)?;
        }
        Ok(())
    }
}
