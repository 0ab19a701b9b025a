//! Two ways of pairing the items of two lists: by key, and by order.

/// Calls `each` with the items of both lists that share a key, in their order.
pub(super) fn by_key<T: Copy + Ord>(
    before: impl Iterator<Item = (u64, T)>,
    after: impl Iterator<Item = (u64, T)>,
    mut each: impl FnMut(&[T], &[T]),
) {
    let mut all: Vec<_> = before.map(|(key, item)| (key, false, item)).collect();
    all.extend(after.map(|(key, item)| (key, true, item)));
    // Most keys occur once on each side, so sorting by the key alone and then within each group is faster.
    all.sort_unstable_by_key(|entry| entry.0);
    let mut items = Vec::new();
    for group in all.chunk_by_mut(|a, b| a.0 == b.0) {
        group.sort_unstable_by_key(|entry| (entry.1, entry.2));
        if group[0].1 == group[group.len() - 1].1 {
            continue;
        }
        items.clear();
        items.extend(group.iter().map(|entry| entry.2));
        let (before, after) = items.split_at(group.partition_point(|entry| !entry.1));
        each(before, after);
    }
}

/// The pairs that have one key and as many items on each side, in order.
pub(super) fn equal_runs<T: Copy + Ord>(
    before: impl Iterator<Item = (u64, T)>,
    after: impl Iterator<Item = (u64, T)>,
) -> Vec<(T, T)> {
    let mut pairs = Vec::new();
    by_key(before, after, |before, after| {
        if before.len() == after.len() {
            pairs.extend(before.iter().copied().zip(after.iter().copied()));
        }
    });
    pairs
}

/// Positions in two lists that may go together, and how good that would be.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub before: u32,
    pub after: u32,
    pub weight: f32,
}

/// The candidates of most weight that rise in both positions. They must be sorted by `before`.
/// Of equal choices, the later wins.
pub(super) fn heaviest_chain(candidates: &[Candidate]) -> Vec<Candidate> {
    if candidates.is_sorted_by(|a, b| a.before < b.before && a.after < b.after) {
        return candidates.into();
    }
    // A Fenwick tree over `after` of the best chains: their weight, and their last candidate from 1.
    let size = candidates.iter().map(|candidate| candidate.after as usize + 2).max().unwrap_or(0);
    let mut tree = vec![(0f64, 0u32); size];
    let best_below = |tree: &[(f64, u32)], mut end: usize| {
        let mut best = (0.0, 0);
        while end > 0 {
            best = if tree[end] > best { tree[end] } else { best };
            end &= end - 1;
        }
        best
    };
    let mut tails: Vec<(f64, u32)> = Vec::with_capacity(candidates.len());
    for row in candidates.chunk_by(|a, b| a.before == b.before) {
        let first = tails.len();
        tails.extend(row.iter().map(|candidate| best_below(&tree, candidate.after as usize)));
        for (index, candidate) in (first..).zip(row) {
            let chain = (tails[index].0 + f64::from(candidate.weight), index as u32 + 1);
            let mut at = candidate.after as usize + 1;
            while at < size && chain > tree[at] {
                tree[at] = chain;
                at += 1 << at.trailing_zeros();
            }
        }
    }
    let last = best_below(&tree, size - 1).1.checked_sub(1);
    let links = std::iter::successors(last, |&index| tails[index as usize].1.checked_sub(1));
    let mut chain: Vec<_> = links.map(|index| candidates[index as usize]).collect();
    chain.reverse();
    chain
}

#[cfg(test)]
mod tests {
    use super::{Candidate, by_key, heaviest_chain};

    #[test]
    fn shared_keys_give_the_items_of_each_side_in_order() {
        let before = [(7, 3), (1, 0), (7, 1), (2, 2)];
        let after = [(7, 5), (3, 6), (2, 4), (7, 0)];
        let mut groups = Vec::new();
        by_key(before.into_iter(), after.into_iter(), |old, new| groups.push((old.to_vec(), new.to_vec())));
        assert_eq!(groups, [(vec![2], vec![4]), (vec![1, 3], vec![0, 5])]);
    }

    #[test]
    fn one_heavy_candidate_outweighs_a_longer_chain() {
        let candidates = [(0, 1, 1.0), (1, 2, 1.0), (2, 0, 3.0), (3, 3, 1.0)]
            .map(|(before, after, weight)| Candidate { before, after, weight });
        let chain: Vec<_> =
            heaviest_chain(&candidates).iter().map(|step| (step.before, step.after)).collect();
        assert_eq!(chain, [(2, 0), (3, 3)]);
    }
}
