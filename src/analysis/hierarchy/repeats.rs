//! Folds a long list of siblings: like stretches into one repeat, and what is left into stretches.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::builder::Builder;
use super::nodes::Node;
use super::{GroupKind, Item, stem};

/// A repeat has at least this many turns, and stands for this many ops or siblings.
const MIN_TURNS: usize = 3;
const MIN_SIZE: u32 = 48;
/// An open repeat shows at most twice this many turns, or else batches of this many.
const FAN: usize = 10;
/// Beside a repeat, more siblings than this would hide it.
const MANY: usize = 24;
/// No group has more children than this.
const TOO_MANY: usize = 400;

/// `turns` copies of `period` siblings.
#[derive(Clone, Copy)]
struct Repeat {
    start: usize,
    period: usize,
    turns: usize,
}

impl Builder<'_> {
    pub(super) fn fold(&mut self, nodes: Vec<Node>) -> Vec<Node> {
        let size = |nodes: &[Node]| nodes.iter().map(|node| node.ops.max(1)).sum::<u32>();
        if nodes.len() < MIN_TURNS || size(&nodes) < MIN_SIZE {
            return nodes;
        }
        let likenesses: Vec<u64> = nodes.iter().map(|node| node.likeness).collect();
        let repeats = find(&likenesses, |range| size(&nodes[range]) >= MIN_SIZE);
        let mut rest = nodes.into_iter();
        let (mut folded, mut at) = (Vec::new(), 0);
        for repeat in &repeats {
            folded.extend(rest.by_ref().take(repeat.start - at));
            let turn = |index| self.turn(index, rest.by_ref().take(repeat.period).collect());
            let turns = (0..repeat.turns).map(turn).collect();
            folded.push(self.repeat(turns));
            at = repeat.start + repeat.period * repeat.turns;
        }
        folded.extend(rest);
        if !repeats.is_empty() && folded.len() > MANY {
            folded = self.gather_loose_ops(folded);
        }
        while folded.len() > TOO_MANY {
            let length = folded.len().div_ceil(2 * FAN).min(TOO_MANY / 4);
            folded = self.in_batches(folded, length, Self::stretch);
        }
        folded
    }

    fn kind(&self, node: &Node) -> Option<GroupKind> {
        node.group().map(|group| self.groups[group].kind)
    }

    fn title(&self, node: &Node) -> String {
        match (node.items[node.items.len() - 1], self.kind(node)) {
            (Item::Op(op), _) | (_, Some(GroupKind::Op(op))) => self.document.title(op).to_owned(),
            (Item::Group(group), _) => self.groups[group].title.to_string(),
            (Item::Argument(_), _) => "argument".to_owned(),
        }
    }

    /// One turn of a repeat, named after the scope that makes up most of it, if one does.
    fn turn(&mut self, index: usize, mut nodes: Vec<Node>) -> Node {
        if nodes.len() == 1 {
            return nodes.remove(0);
        }
        let ops: u32 = nodes.iter().map(|node| node.ops).sum();
        let chief = nodes.iter().find(|node| self.kind(node) == Some(GroupKind::Scope) && 2 * node.ops > ops);
        let title = chief.map_or_else(|| format!("repeat {index}"), |chief| self.title(chief));
        let inside = self.fold(nodes);
        self.group(GroupKind::Stretch, title.into(), inside)
    }

    fn repeat(&mut self, mut turns: Vec<Node>) -> Node {
        let name = stem(&self.title(&turns[0]));
        while turns.len() > 2 * FAN {
            turns = self.in_batches(turns, FAN, |builder, batch| builder.batch(&name, batch, true));
        }
        self.batch(&name, turns, false)
    }

    /// Turns, or batches of turns, as one group: `layer ×900`, and inside it `layer ×100 (layer0 … layer99)`.
    fn batch(&mut self, name: &str, nodes: Vec<Node>, with_range: bool) -> Node {
        let ends = [&nodes[0], &nodes[nodes.len() - 1]].map(|node| self.title(node));
        let turns = |node: &Node| match self.kind(node) {
            Some(GroupKind::Repeat(turns)) if stem(&self.title(node)) == name => turns,
            _ => 1,
        };
        let count: u32 = nodes.iter().map(turns).sum();
        let numbers = |title: &str| -> Vec<String> {
            let digits = title.split(" ×").next().unwrap_or(title).split(|c: char| !c.is_ascii_digit());
            digits.filter(|number| !number.is_empty()).map(str::to_owned).collect()
        };
        let title = match (numbers(&ends[0]).first(), numbers(&ends[1]).last()) {
            (Some(first), Some(last)) if with_range && first != last => {
                format!("{name} {first}–{last} ×{count}")
            }
            _ => format!("{name} ×{count}"),
        };
        self.group(GroupKind::Repeat(count), title.trim_start().into(), nodes)
    }

    fn in_batches(
        &mut self,
        nodes: Vec<Node>,
        length: usize,
        make: impl Fn(&mut Self, Vec<Node>) -> Node,
    ) -> Vec<Node> {
        let batches = nodes.len().div_ceil(length);
        let mut rest = nodes.into_iter();
        let batch = |_| {
            let mut batch: Vec<Node> = rest.by_ref().take(length).collect();
            if batch.len() == 1 { batch.remove(0) } else { make(self, batch) }
        };
        (0..batches).map(batch).collect()
    }

    /// Puts each run of siblings that has no name of its own into a stretch.
    fn gather_loose_ops(&mut self, nodes: Vec<Node>) -> Vec<Node> {
        let (mut gathered, mut loose) = (Vec::new(), Vec::new());
        for node in nodes.into_iter().map(Some).chain([None]) {
            let is_named =
                |node: &Node| matches!(self.kind(node), Some(GroupKind::Scope | GroupKind::Repeat(_)));
            match node {
                Some(node) if !is_named(&node) => loose.push(node),
                end => {
                    if loose.len() >= MIN_TURNS {
                        let inside = self.fold(std::mem::take(&mut loose));
                        gathered.push(self.stretch(inside));
                    }
                    gathered.extend(loose.drain(..).chain(end));
                }
            }
        }
        gathered
    }

    fn stretch(&mut self, nodes: Vec<Node>) -> Node {
        let ends = [&nodes[0], &nodes[nodes.len() - 1]].map(|node| self.title(node));
        let (first, last) = (ends[0].split(" … ").next(), ends[1].rsplit(" … ").next());
        let title = format!("{} … {}", first.unwrap_or(""), last.unwrap_or(""));
        self.group(GroupKind::Stretch, title.into(), nodes)
    }
}

/// Repeats that do not overlap, in order. Where they would, the longer one wins.
fn find(tokens: &[u64], is_worthwhile: impl Fn(Range<usize>) -> bool) -> Vec<Repeat> {
    let mut candidates = periodic_stretches(tokens);
    candidates.sort_unstable_by_key(|(range, period)| (Reverse(range.len()), *period, range.start));
    let mut taken: BTreeMap<usize, Repeat> = BTreeMap::new();
    let end_of = |repeat: &Repeat| repeat.start + repeat.period * repeat.turns;
    for (range, period) in candidates {
        let start =
            taken.range(..=range.start).next_back().map_or(0, |(_, before)| end_of(before)).max(range.start);
        let end = taken.range(start..).next().map_or(range.end, |(&after, _)| after.min(range.end));
        let repeat = Repeat { start, period, turns: end.saturating_sub(start) / period };
        if repeat.turns >= MIN_TURNS && is_worthwhile(start..end_of(&repeat)) {
            taken.insert(start, repeat);
        }
    }
    taken.into_values().collect()
}

/// Maximal ranges that equal themselves shifted by a period, with that period.
///
/// The distance from a short run of tokens to its last occurrence suggests a period: a layer nearly always
/// has some run that occurs in it only once.
fn periodic_stretches(tokens: &[u64]) -> Vec<(Range<usize>, usize)> {
    let mut found = Vec::new();
    let mut checked_until: FxHashMap<usize, usize> = FxHashMap::default();
    let mut budget = 64 * tokens.len();
    for length in [1, 6, 24] {
        let mut last_seen = FxHashMap::default();
        for (at, run) in tokens.windows(length).enumerate() {
            let Some(before) = last_seen.insert(FxBuildHasher.hash_one(run), at) else { continue };
            let period = at - before;
            let until = checked_until.entry(period).or_default();
            if at < *until {
                continue;
            }
            let start =
                (0..before).rev().take_while(|&i| tokens[i] == tokens[i + period]).last().unwrap_or(before);
            *until = (at..tokens.len()).find(|&i| tokens[i] != tokens[i - period]).unwrap_or(tokens.len());
            if *until - start >= MIN_TURNS * period {
                found.push((start..*until, period));
            }
            let Some(left) = budget.checked_sub(*until - start - period) else { return found };
            budget = left;
        }
        checked_until.clear();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The start, period and turn count of each repeat among the characters of `text`.
    fn find_repeats(text: &str, min_length: usize) -> Vec<[usize; 3]> {
        let tokens: Vec<u64> = text.bytes().map(u64::from).collect();
        let repeats = find(&tokens, |range| range.len() >= min_length);
        repeats.iter().map(|repeat| [repeat.start, repeat.period, repeat.turns]).collect()
    }

    #[test]
    fn a_repeat_has_at_least_three_whole_turns() {
        assert_eq!(find_repeats("xyabcabcabcabz", 0), [[2, 3, 3]]);
        assert!(find_repeats("xyabcabcabz", 0).is_empty());
        assert!(find_repeats("xyabcabcabcabz", 10).is_empty());
    }

    #[test]
    fn the_longer_of_two_overlapping_repeats_wins() {
        assert_eq!(find_repeats("aaabaaabaaab", 0), [[0, 4, 3]]);
        assert_eq!(find_repeats("abababxcdecdecde", 0), [[0, 2, 3], [7, 3, 3]]);
    }

    #[test]
    fn repeats_in_random_tokens_are_periodic_and_disjoint() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut repeat_count = 0;
        for _ in 0..200 {
            let tokens: Vec<u64> = (0..random.usize(..300)).map(|_| random.u64(..2)).collect();
            let mut end = 0;
            for Repeat { start, period, turns } in find(&tokens, |_| true) {
                assert!(start >= end && turns >= MIN_TURNS);
                end = start + period * turns;
                assert_eq!(tokens[start..end - period], tokens[start + period..end]);
                repeat_count += 1;
            }
        }
        assert!(repeat_count > 200, "only {repeat_count} repeats were found");
    }
}
