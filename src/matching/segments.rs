//! Divides the ops of a lowered block among the ops of the original block.
//!
//! A conversion replaces each op where it stands, so the new block is a sequence of segments, one for each old
//! op that survives. A beam search finds the boundaries at which values cross between segments as they did
//! between the old ops.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::likeness::SHAPE_CATEGORY;
use super::net::NONE;
use crate::task::{Cancellation, Cancelled};

/// How many hypotheses are kept after each new op.
const BEAM_WIDTH: usize = 24;
/// How many old ops in a row may have no segment.
const MAX_DROPPED: usize = 8;
/// After how many further ops the origin of a new op is final.
const DECISION_LAG: usize = 64;
/// How many letters of an old mnemonic a new one must contain: `mulf` is the namesake of `fmul`.
const STEM_LENGTH: usize = 3;

/// The score of using a value that the old op used too.
const EXPECTED_INPUT: i64 = 5;
/// The score of using a value that the old op did not use.
const UNEXPECTED_INPUT: i64 = -30;
/// The score of a namesake that uses another in its segment, and so is the start of the next.
const CHAINED_NAMESAKE: i64 = -20;
const SAME_CATEGORY: i64 = 2;
const OTHER_LOCATION: i64 = -60;
/// The score of a segment whose last op is a namesake of the old op or packs its values, and of any other.
const ENDS_IN_NAMESAKE: i64 = 10;
const ENDS_OTHERWISE: i64 = -10;
/// The score of a segment that ends in an op on constants, although the old op has other operands.
const ENDS_IN_CONSTANT: i64 = -30;
/// The score of a segment that ends before the op which packs its values into one.
const ENDS_BEFORE_PACKING: i64 = -30;
/// The score of an old op without a segment.
const DROPPED_FOLDABLE: i64 = -10;
const DROPPED_COMPUTATION: i64 = -40;

/// An op of the original block.
pub(super) struct OldOp<'d> {
    pub node: u32,
    pub mnemonic: &'d str,
    pub category: Option<&'d str>,
    pub location_hash: u64,
    /// Whether a conversion may leave nothing of it, as of a cast.
    pub is_foldable: bool,
    /// The nodes whose values its lowering may use.
    pub dependencies: SmallVec<u32, 4>,
}

/// An op of the lowered block.
pub(super) struct NewOp<'d> {
    pub mnemonic: &'d str,
    pub category: Option<&'d str>,
    pub location_hash: u64,
    /// Whether all of its operands are constants.
    pub has_constant_operands: bool,
    pub inputs: SmallVec<Input, 2>,
}

/// Where an operand of a [`NewOp`] comes from.
#[derive(Clone, Copy)]
pub(super) enum Input {
    /// The new op at this index.
    Local(usize),
    /// A value that comes from this node before.
    Matched(u32),
}

impl OldOp<'_> {
    fn is_namesake(&self, new: &NewOp<'_>) -> bool {
        new.mnemonic.contains(self.mnemonic.get(..STEM_LENGTH).unwrap_or(self.mnemonic))
    }

    fn get_drop_score(&self) -> i64 {
        if self.is_foldable { DROPPED_FOLDABLE } else { DROPPED_COMPUTATION }
    }
}

impl NewOp<'_> {
    /// Whether the op only combines values of the ops from index `start` on, as when it inserts a row into an array.
    fn packs_values_from(&self, start: usize) -> bool {
        let is_inside = |input: &Input| matches!(*input, Input::Local(index) if index >= start);
        self.inputs.len() > 1 && self.category == Some(SHAPE_CATEGORY) && self.inputs.iter().all(is_inside)
    }
}

/// The new ops from index `start` on come from the old op at `old_index`. Earlier ones are in `previous`.
#[derive(Clone, Copy)]
struct Segment {
    start: usize,
    old_index: usize,
    /// An index into [`Search::segments`], or [`NONE`].
    previous: u32,
}

#[derive(Clone, Copy)]
struct Hypothesis {
    score: i64,
    last: Segment,
}

struct Search<'a, 'd> {
    olds: &'a [OldOp<'d>],
    news: &'a [NewOp<'d>],
    /// The segments that some hypothesis has ended.
    segments: Vec<Segment>,
    /// The index of the old op for each new op whose origin is final.
    origins: Vec<usize>,
}

/// For each of `news`, the index in `olds` of the op that it comes from. Neither list may be empty.
pub(super) fn assign_segments(
    olds: &[OldOp<'_>],
    news: &[NewOp<'_>],
    cancellation: &Cancellation,
) -> Result<Vec<usize>, Cancelled> {
    let mut search = Search { olds, news, segments: Vec::new(), origins: Vec::new() };
    let mut beam = Vec::new();
    for new_index in 0..news.len() {
        cancellation.check()?;
        beam = search.extend_beam(&beam, new_index);
        beam.sort_by_key(|hypothesis| Reverse(hypothesis.score));
        beam.truncate(BEAM_WIDTH);
        if let Some(decided) = new_index.checked_sub(DECISION_LAG) {
            search.origins.push(search.find_origin(beam[0].last, decided));
        }
        beam.sort_by_key(|hypothesis| hypothesis.last.old_index);
    }
    let get_final_score = |hypothesis: &&Hypothesis| {
        let dropped: i64 = olds[hypothesis.last.old_index + 1..].iter().map(OldOp::get_drop_score).sum();
        search.get_ended_score(hypothesis, news.len()) + dropped
    };
    let best = beam.iter().max_by_key(get_final_score);
    let mut segment = best.expect("`news` is not empty").last;
    let mut origins = vec![0; news.len()];
    for new_index in (0..news.len()).rev() {
        if new_index < segment.start {
            segment = search.segments[segment.previous as usize];
        }
        origins[new_index] = segment.old_index;
    }
    Ok(origins)
}

impl Search<'_, '_> {
    /// The best hypothesis for each old op that the op at `new_index` can come from. `beam` is sorted by old op.
    fn extend_beam(&mut self, beam: &[Hypothesis], new_index: usize) -> Vec<Hypothesis> {
        let mut extended = Vec::with_capacity(beam.len() + MAX_DROPPED);
        let mut remaining = beam.iter().peekable();
        // The best score, and its last segment, with which a segment can start at `old_index`.
        let mut start_score = beam.is_empty().then_some(0);
        let mut previous = NONE;
        let mut old_index = beam.first().map_or(0, |first| first.last.old_index);
        let mut last_reachable = old_index + MAX_DROPPED;
        while old_index < self.olds.len() {
            let continued = remaining.next_if(|hypothesis| hypothesis.last.old_index == old_index);
            let last = Segment { start: new_index, old_index, previous };
            let started = start_score.map(|score| Hypothesis { score, last });
            // Of equal scores the last wins, which gives each segment its latest start.
            let candidates = continued.into_iter().chain(&started).map(|hypothesis| Hypothesis {
                score: hypothesis.score + self.score_op(hypothesis.last, new_index),
                last: hypothesis.last,
            });
            extended.extend(candidates.max_by_key(|candidate| candidate.score));
            start_score = start_score.map(|score| score + self.olds[old_index].get_drop_score());
            if let Some(hypothesis) = continued {
                let ended_score = self.get_ended_score(hypothesis, new_index);
                if start_score.is_none_or(|score| ended_score >= score) {
                    start_score = Some(ended_score);
                    previous = self.segments.len() as u32;
                    self.segments.push(hypothesis.last);
                }
                last_reachable = old_index + 1 + MAX_DROPPED;
            }
            old_index += 1;
            if old_index > last_reachable {
                let Some(next) = remaining.peek() else { break };
                old_index = next.last.old_index;
                start_score = None;
            }
        }
        extended
    }

    /// The score of `hypothesis` if its last segment ends before the new op at index `end`.
    fn get_ended_score(&self, hypothesis: &Hypothesis, end: usize) -> i64 {
        let (old, new) = (&self.olds[hypothesis.last.old_index], &self.news[end - 1]);
        let start = hypothesis.last.start;
        let ending = if new.has_constant_operands && !old.dependencies.is_empty() {
            ENDS_IN_CONSTANT
        } else if self.news.get(end).is_some_and(|next| next.packs_values_from(start)) {
            ENDS_BEFORE_PACKING
        } else if old.is_namesake(new) || new.packs_values_from(start) {
            ENDS_IN_NAMESAKE
        } else {
            ENDS_OTHERWISE
        };
        hypothesis.score + ending
    }

    /// The score of the op at `new_index` as a member of `segment`.
    fn score_op(&self, segment: Segment, new_index: usize) -> i64 {
        let (old, new) = (&self.olds[segment.old_index], &self.news[new_index]);
        let mut score = if old.category == new.category { SAME_CATEGORY } else { 0 };
        if old.location_hash != 0 && new.location_hash != 0 && old.location_hash != new.location_hash {
            score += OTHER_LOCATION;
        }
        for &input in &new.inputs {
            let source = match input {
                Input::Local(index) if index >= segment.start => {
                    if old.is_namesake(new) && old.is_namesake(&self.news[index]) {
                        score += CHAINED_NAMESAKE;
                    }
                    continue;
                }
                Input::Local(index) => self.olds[self.find_origin(segment, index)].node,
                Input::Matched(node) => node,
            };
            score += if old.dependencies.contains(&source) { EXPECTED_INPUT } else { UNEXPECTED_INPUT };
        }
        score
    }

    /// The index of the old op that the op at `new_index` comes from, in the hypothesis that ends in `segment`.
    fn find_origin(&self, mut segment: Segment, new_index: usize) -> usize {
        if let Some(&origin) = self.origins.get(new_index) {
            return origin;
        }
        while new_index < segment.start {
            segment = self.segments[segment.previous as usize];
        }
        segment.old_index
    }
}
