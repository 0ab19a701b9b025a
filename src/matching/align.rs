//! Matches what is left by order. Passes rewrite ops where they stand, so the best rising chain of
//! alike nodes with alike surroundings follows a lowering in which no op keeps its name.

use std::ops::Range;

use super::Method;
use super::chain::{Candidate, by_key, heaviest_chain};
use super::likeness::{TraitTable, bit, overlap};
use super::net::Net;
use super::pairing::Pairing;
use super::spread::MAX_NEIGHBOURS;
use crate::buckets::Buckets;
use crate::task::Cancelled;

/// One try at what is left. Its matches are the surroundings of the next.
pub(super) struct Round {
    /// The score that a match needs.
    threshold: f32,
    /// Whether constants and the like take part. They can stand anywhere.
    has_leaves: bool,
    /// Whether its matches are then spread to neighbours that are only alike.
    pub spreads_likeness: bool,
}

pub(super) const ROUNDS: [Round; 4] = [
    Round { threshold: 5.0, has_leaves: false, spreads_likeness: false },
    Round { threshold: 4.0, has_leaves: false, spreads_likeness: false },
    Round { threshold: 3.0, has_leaves: false, spreads_likeness: true },
    Round { threshold: LOWEST, has_leaves: true, spreads_likeness: true },
];
/// The score below which two nodes have nothing to do with each other.
const LOWEST: f32 = 2.0;
/// The score from which a match counts as [`Method::Alignment`].
const CONVINCING: f32 = 5.0;
/// How much two aux ops count towards a chain, beside other ops.
const AUX_WEIGHT: f32 = 0.4;
/// How many open nodes are tried on each side of where a node is expected.
const REACH: usize = 48;
/// How many of them may lie past the landmarks around it.
const SLACK: usize = 8;
/// A set of more matched nodes than this is too full to tell nodes apart.
const MAX_SURROUNDING: u32 = 12;

/// The matched nodes on one side of a node, as sets.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// Those reached directly or through aux ops.
    near: u64,
    /// Those reached through any open nodes.
    far: u64,
}

impl Surroundings {
    /// Of every open node. `order` visits a node's neighbours before it.
    fn all(
        net: &Net<'_>,
        neighbours: &Buckets<u32>,
        order: impl Iterator<Item = u32>,
        matched: impl Fn(u32) -> Option<u32>,
    ) -> Vec<Self> {
        let mut all = vec![Self::default(); net.nodes.len()];
        for id in order {
            let mut own = Self::default();
            for &other in
                neighbours[id].iter().filter(|&&other| !net.is_leaf(other) || net.users[other].len() == 1)
            {
                let Self { near, far } = all[other as usize];
                let direct = matched(other).map_or(0, |old| bit(old.into()));
                own.near |= direct | if net[other].is_aux { near } else { 0 };
                own.far |= direct | far;
            }
            own.far = if own.far.count_ones() > MAX_SURROUNDING { own.near } else { own.far };
            all[id as usize] = own;
        }
        all
    }

    /// From -0.5 for strangers to 1, or 0 if nothing is known. What is shared only `far` counts for `discount`.
    fn agreement(self, other: Self, discount: f32) -> f32 {
        if self.far != 0 && other.far != 0 && self.far & other.far == 0 {
            return -0.5;
        }
        overlap(self.near, other.near).max(discount * overlap(self.far, other.far))
    }
}

impl Pairing<'_> {
    /// Returns whether there was anything to align.
    pub fn align(&mut self, traits: &TraitTable, round: &Round) -> Result<bool, Cancelled> {
        let olds: Vec<_> =
            self.open_before().filter(|&old| round.has_leaves || !self.before.is_leaf(old)).collect();
        let news: Vec<_> =
            self.open_after().filter(|&new| round.has_leaves || !self.after.is_leaf(new)).collect();
        if olds.is_empty() || news.is_empty() {
            return Ok(false);
        }
        let (before, after) = (&self.before, &self.after);
        let old_id = |old| self.fate(old).and_then(|new| self.origin(new));
        let old_inputs = Surroundings::all(before, &before.inputs, self.open_before(), old_id);
        let old_users = Surroundings::all(before, &before.users, self.open_before().rev(), old_id);
        let new_inputs = Surroundings::all(after, &after.inputs, self.open_after(), |new| self.origin(new));
        let new_users =
            Surroundings::all(after, &after.users, self.open_after().rev(), |new| self.origin(new));

        let score = |old: u32, new: u32| {
            // Of the ops in a pattern, the one that gives its result is the one that lives on.
            let inputs = old_inputs[old as usize].agreement(new_inputs[new as usize], 0.8);
            let users = old_users[old as usize].agreement(new_users[new as usize], 0.5);
            self.likeness(traits, old, new) + 3.0 * inputs + 2.0 * users
        };
        let are_aux = |old: u32, new: u32| before[old].is_aux && after[new].is_aux;

        let (landmarks, mut candidates) = (self.landmarks(), Vec::new());
        let (mut next, position) = (0, |new: u32| news.partition_point(|&other| other < new));
        for &old in &olds {
            self.cancellation.check()?;
            next += landmarks[next..].iter().take_while(|landmark| landmark.before <= old).count();
            let from =
                next.checked_sub(1).map_or((0, 0), |last| (landmarks[last].before, landmarks[last].after));
            let to =
                landmarks.get(next).map_or((before.ids().end, after.ids().end), |it| (it.before, it.after));
            let expected = u64::from(old - from.0) * u64::from(to.1 - from.1) / u64::from(to.0 - from.0);
            let expected = position(from.1 + expected as u32);
            let first = position(from.1).saturating_sub(SLACK).max(expected.saturating_sub(REACH));
            let end = (position(to.1) + SLACK).min(expected + REACH).min(news.len());
            for &new in news[first..end].iter().filter(|&&new| self.may_match(old, new)) {
                let score = score(old, new);
                if score >= LOWEST {
                    let weight = (score - 1.0) * if are_aux(old, new) { AUX_WEIGHT } else { 1.0 };
                    candidates.push(Candidate { before: old, after: new, weight });
                }
            }
        }
        // Passes make and drop aux ops freely, so two of them must also work on the same thing.
        let is_grounded = |old: u32, new: u32| {
            let (a, b) = (old_inputs[old as usize].near, new_inputs[new as usize].near);
            let share_users = old_users[old as usize].near & new_users[new as usize].near != 0;
            let is_vouched_for = share_users && (a | b == 0 || before[old].print == after[new].print);
            !are_aux(old, new)
                || a & b != 0
                || round.has_leaves && (is_vouched_for || before.is_leaf(old) && b == 0)
        };
        let chain = heaviest_chain(&candidates)
            .into_iter()
            .map(|it| (it.before, it.after, score(it.before, it.after)));
        let accepted: Vec<_> =
            chain.filter(|&(old, new, score)| score >= round.threshold && is_grounded(old, new)).collect();
        for (old, new, score) in accepted {
            self.join(old, new, if score >= CONVINCING { Method::Alignment } else { Method::Resemblance });
        }
        Ok(true)
    }

    /// Matches ops that are nothing like what stands in their place. Between two matches, the
    /// values that leave the gap before are those that leave it after, if there are as many.
    pub fn match_exits(&mut self) -> Result<(), Cancelled> {
        let exits = |net: &Net<'_>, gap: Range<u32>| {
            let leaves = |&id: &u32| {
                net[id].argument.is_none()
                    && !net.is_leaf(id)
                    && net.users[id].last().is_some_and(|&user| user > gap.end)
            };
            gap.clone().filter(leaves).collect::<Vec<_>>()
        };
        let twins = self
            .after
            .ids()
            .filter_map(|new| Some((self.twin(new)?, new)))
            .filter(|&(old, _)| !self.before.is_leaf(old));
        let mut twins: Vec<_> =
            twins.map(|(before, after)| Candidate { before, after, weight: 1.0 }).collect();
        twins.sort_unstable_by_key(|twin| twin.before);
        for ends in heaviest_chain(&twins).windows(2) {
            self.cancellation.check()?;
            let olds = exits(&self.before, ends[0].before + 1..ends[1].before);
            let news = exits(&self.after, ends[0].after + 1..ends[1].after);
            let is_plausible = |(&old, &new): (&u32, &u32)| {
                let is_duplicate = self.originals[old as usize] != old && !self.before.inputs[old].is_empty();
                self.are_open(old, new)
                    && self.may_match(old, new)
                    && self.same_place(old, new) != Some(false)
                    && !self.after[new].is_aux
                    && !is_duplicate
            };
            if olds.len() == news.len() && olds.iter().zip(&news).all(is_plausible) {
                olds.into_iter().zip(news).for_each(|(old, new)| self.join(old, new, Method::Resemblance));
            }
            self.match_effects(ends[0].before + 1..ends[1].before, ends[0].after + 1..ends[1].after);
        }
        Ok(())
    }

    /// Matches each open op without results in `old_gap` to the first one in `new_gap` that takes one of its inputs.
    fn match_effects(&mut self, old_gap: Range<u32>, new_gap: Range<u32>) {
        let is_effect = |net: &Net<'_>, id: u32| {
            net[id].argument.is_none() && net[id].end == id + 1 && !net.has_results(id)
        };
        let olds = old_gap.filter(|&old| self.fate(old).is_none() && is_effect(&self.before, old));
        let olds: Vec<_> = olds.take(MAX_NEIGHBOURS).collect();
        if olds.is_empty() {
            return;
        }
        let news = new_gap.filter(|&new| self.origin(new).is_none() && is_effect(&self.after, new));
        for new in news.take(MAX_NEIGHBOURS).collect::<Vec<_>>() {
            let feeding = self.feeding(new);
            let is_candidate = |&&old: &&u32| {
                self.fate(old).is_none()
                    && self.may_match(old, new)
                    && self.same_place(old, new) != Some(false)
                    && self.before.inputs[old]
                        .iter()
                        .take(MAX_NEIGHBOURS)
                        .any(|input| feeding.contains(input))
            };
            if let Some(&old) = olds.iter().find(is_candidate) {
                self.join(old, new, Method::Resemblance);
            }
        }
    }

    /// Nodes that are at about the same point on both sides, in rising order: matches, the first
    /// users of matches, and the first nodes with a location.
    fn landmarks(&self) -> Vec<Candidate> {
        let mut landmarks = Vec::new();
        for &(old, new, _) in &self.links {
            let (old_users, new_users) = (&self.before.users[old], &self.after.users[new]);
            if !self.before.is_leaf(old) {
                landmarks.push(Candidate { before: old, after: new, weight: 2.0 });
            }
            if let (Some(&before), Some(&after)) = (old_users.first(), new_users.first())
                && old_users.len() <= MAX_NEIGHBOURS
                && self.are_open(before, after)
            {
                landmarks.push(Candidate { before, after, weight: 1.0 });
            }
        }
        let placed =
            |net: &Net<'_>, id: u32| (net[id].place != 0 && !net.is_leaf(id)).then_some((net[id].place, id));
        let old = self.open_before().filter_map(|old| placed(&self.before, old));
        by_key(old, self.open_after().filter_map(|new| placed(&self.after, new)), |old, new| {
            landmarks.push(Candidate { before: old[0], after: new[0], weight: 1.0 });
        });
        landmarks.sort_by_key(|landmark| landmark.before);
        heaviest_chain(&landmarks)
    }
}
