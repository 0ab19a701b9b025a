//! Crossing reduction: moves one strand at a time to its best place among all the others.
//!
//! As a strand slides from left to right, its cost changes only when it passes a strand that it shares a
//! layer with. So one visit to the gaps that it spans gives the cost of every place at once. Long strands
//! are settled before short ones come in, or each would be held in place by its own branches.

use super::branch_tree::BranchTree;
use super::pieces::Pieces;
use super::strands::{SPINE, Strands};
use crate::buckets::{Buckets, numbered};
use crate::task::{Cancellation, Cancelled};

/// Keys of gutter lanes lie beyond this on either side, and all others within it.
pub const GUTTER: f64 = 1e9;

const CROSSING: i64 = 256;
/// A wire that crosses the border left of the spine. If all keep right, they meet their like in the next frame.
const OFF_SIDE: i64 = 24;
/// Two operands that enter in the wrong order.
const SWAPPED: i64 = 3;
/// A hop that has to pass another piece.
const DETOUR: i64 = 1;

/// Gaps with more wires than this keep their first order, as weighing one costs the square of its wires.
pub const CROWDED: usize = 96;
/// The most passes over the strands in one round. Small gains can go round in circles.
const PASSES: usize = 3;
/// Strands that cover at least this many layers come in together.
const ROUNDS: [u32; 4] = [32, 8, 3, 0];

/// The position of each of `keys` in their ascending order.
pub fn rank_keys(keys: &[f64]) -> Vec<u32> {
    let mut sorted: Vec<(f64, u32)> = numbered(keys).map(|(strand, &key)| (key, strand)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut ranks = vec![0; keys.len()];
    for (rank, &(_, strand)) in numbered(&sorted) {
        ranks[strand as usize] = rank;
    }
    ranks
}

/// A hop, or a trunk passing by, within one gap. Index 0 is its upper end and 1 its lower.
#[derive(Clone, Copy)]
struct Wire {
    strands: [u32; 2],
    offsets: [i32; 2],
    is_fixed: [bool; 2],
    net: u32,
}

pub struct Sifter<'a> {
    strands: &'a Strands,
    wires: Buckets<Wire>,
    keys: Vec<f64>,
    is_in: Vec<bool>,
    /// How the cost changes on passing each strand, for those in `passed`.
    steps: Vec<Option<i64>>,
    passed: Vec<u32>,
    /// How many more pairs of wires may be weighed just to improve on what is there.
    budget: i64,
}

impl<'a> Sifter<'a> {
    pub fn new(pieces: &Pieces, strands: &'a Strands, in_gutter: &[bool]) -> Self {
        let hops = pieces.hops.iter().map(|hop| {
            let (offsets, is_fixed) =
                ([hop.from.offset, hop.to.offset], [hop.from.is_fixed, hop.to.is_fixed]);
            (hop.gap, Wire { strands: strands.ends(hop), offsets, is_fixed, net: hop.net })
        });
        let trunks =
            pieces.all.iter().zip(&strands.of_piece).filter(|(_, strand)| !in_gutter[**strand as usize]);
        let passing = trunks.flat_map(|(piece, &strand)| {
            let wire = Wire { strands: [strand; 2], offsets: [0; 2], is_fixed: [true; 2], net: u32::MAX };
            (piece.top + 1..piece.bottom + 1).map(move |gap| (gap, wire))
        });
        let mut is_in = in_gutter.to_vec();
        is_in[SPINE as usize] = true;
        Self {
            strands,
            wires: Buckets::new(pieces.layers as usize + 1, hops.chain(passing)),
            keys: Vec::new(),
            is_in,
            steps: vec![None; in_gutter.len()],
            passed: Vec::new(),
            budget: (400 * pieces.hops.len() as i64).min(1_000_000),
        }
    }

    /// Keys that order the strands with fewer crossings than `first` does.
    pub fn improve(
        mut self,
        first: Vec<f64>,
        tree: &BranchTree,
        cancellation: &Cancellation,
    ) -> Result<Vec<f64>, Cancelled> {
        self.keys = first.clone();
        let mut placed = 0;
        for least in ROUNDS {
            let end = tree.branches.partition_point(|&branch| tree.extents[branch as usize] >= least);
            if end == placed {
                continue;
            }
            for &branch in &tree.branches[placed..end] {
                cancellation.check()?;
                let at = branch as usize;
                let parent = tree.parents[at] as usize;
                self.keys[at] = self.keys[parent] + (first[at] - first[parent]);
                self.is_in[at] = true;
                self.sift(branch);
            }
            placed = end;
            for _ in 0..PASSES {
                if self.budget <= 0 {
                    break;
                }
                self.respace();
                let mut gain = 0;
                for &branch in &tree.branches[..placed] {
                    cancellation.check()?;
                    if self.budget <= 0 {
                        break;
                    }
                    gain += self.sift(branch);
                }
                if gain < SWAPPED {
                    break;
                }
            }
        }
        Ok(self.keys)
    }

    /// Halving the room between two keys runs out of digits in the end.
    fn respace(&mut self) {
        let ranks = rank_keys(&self.keys);
        for (key, rank) in self.keys.iter_mut().zip(ranks).filter(|(key, _)| key.abs() < GUTTER) {
            *key = f64::from(rank);
        }
    }

    fn is_left_of(&self, a: u32, b: u32) -> bool {
        (self.keys[a as usize], a) < (self.keys[b as usize], b)
    }

    /// Moves a strand to its best place, and returns how much that saved.
    fn sift(&mut self, strand: u32) -> i64 {
        let span = self.strands.all[strand as usize];
        let all_wires = std::mem::take(&mut self.wires);
        for wires in
            (span.top..=span.bottom + 1).map(|gap| &all_wires[gap]).filter(|wires| wires.len() <= CROWDED)
        {
            for (index, own) in numbered(wires).filter(|(_, wire)| wire.strands.contains(&strand)) {
                if !self.is_drawn(own) {
                    continue;
                }
                self.budget -= wires.len() as i64;
                for (other_index, other) in numbered(wires) {
                    let is_counted = other_index <= index && other.strands.contains(&strand);
                    if !is_counted && own.net != other.net && self.is_drawn(other) {
                        self.weigh(strand, own, other);
                    }
                }
            }
        }
        self.wires = all_wires;
        if span.crosses_border {
            self.add_step(SPINE, -OFF_SIDE);
        }
        self.move_to_cheapest(strand)
    }

    fn is_drawn(&self, wire: &Wire) -> bool {
        self.is_in[wire.strands[0] as usize] && self.is_in[wire.strands[1] as usize]
    }

    /// Notes where two wires start or stop crossing as `strand`, an end of `own`, slides to the right.
    fn weigh(&mut self, strand: u32, own: &Wire, other: &Wire) {
        let mut weight = CROSSING;
        // At each end: whether `own` is on the left while the strand is far left, and whom it passes there.
        let mut ends = [(false, None); 2];
        for (end, outcome) in ends.iter_mut().enumerate() {
            let (mine, theirs) = (own.strands[end], other.strands[end]);
            *outcome = if mine == theirs {
                if own.offsets[end] == other.offsets[end] {
                    return;
                }
                weight = if own.is_fixed[end] { weight } else { SWAPPED };
                (own.offsets[end] < other.offsets[end], None)
            } else if mine == strand {
                let far_end = own.strands[1 - end];
                if far_end != strand && far_end != theirs {
                    self.add_step(theirs, if self.is_left_of(theirs, far_end) { -DETOUR } else { DETOUR });
                }
                (true, Some(theirs))
            } else if theirs == strand {
                (false, Some(mine))
            } else {
                (self.is_left_of(mine, theirs), None)
            };
        }
        let step = if ends[0].0 == ends[1].0 { weight } else { -weight };
        match (ends[0].1, ends[1].1) {
            (None, None) => {}
            (Some(passed), None) | (None, Some(passed)) => self.add_step(passed, step),
            (Some(a), Some(b)) if a == b => {}
            (Some(a), Some(b)) => {
                let step = if self.is_left_of(a, b) { step } else { -step };
                self.add_step(a, step);
                self.add_step(b, -step);
            }
        }
    }

    fn add_step(&mut self, passed: u32, step: i64) {
        let slot = &mut self.steps[passed as usize];
        if slot.is_none() {
            self.passed.push(passed);
        }
        *slot = Some(slot.unwrap_or(0) + step);
    }

    fn move_to_cheapest(&mut self, strand: u32) -> i64 {
        let mut passed = std::mem::take(&mut self.passed);
        passed.sort_unstable_by(|&a, &b| {
            self.keys[a as usize].total_cmp(&self.keys[b as usize]).then(a.cmp(&b))
        });
        let now = self.keys[strand as usize];
        let (mut cost, mut cost_now) = (0, 0);
        // The cheapest place so far, nearest to where the strand is, as the keys on either side of it.
        let (mut least, mut best) = (0, (None, None));
        for &other in &passed {
            let (key, step) = (self.keys[other as usize], self.steps[other as usize].take().unwrap_or(0));
            if key.abs() >= GUTTER {
                continue;
            }
            best.1.get_or_insert(key);
            cost += step;
            let is_behind = self.is_left_of(other, strand);
            cost_now = if is_behind { cost } else { cost_now };
            if cost < least || (cost == least && is_behind) {
                (least, best) = (cost, (Some(key), None));
            }
        }
        passed.clear();
        self.passed = passed;
        if least < cost_now {
            self.keys[strand as usize] = match best {
                (Some(left), Some(right)) => f64::midpoint(left, right),
                (Some(left), None) => left + 0.5,
                (None, Some(right)) => right - 0.5,
                (None, None) => now,
            };
        }
        cost_now - least
    }
}
