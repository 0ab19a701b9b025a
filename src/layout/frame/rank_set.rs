//! An ordered set of small integers.

/// A set of ranks that finds the neighbours of a rank in a few steps. The first level has a bit for each rank, and
/// each further level has a bit for each non-zero word of the one before.
pub struct RankSet {
    levels: Vec<Vec<u64>>,
}

impl RankSet {
    /// An empty set of ranks below `limit`.
    pub fn new(limit: usize) -> Self {
        let mut word_count = limit.div_ceil(64);
        let mut levels = vec![vec![0; word_count]];
        while word_count > 1 {
            word_count = word_count.div_ceil(64);
            levels.push(vec![0; word_count]);
        }
        Self { levels }
    }

    pub fn contains(&self, rank: u32) -> bool {
        self.levels[0][rank as usize / 64] >> (rank % 64) & 1 == 1
    }

    pub fn insert(&mut self, rank: u32) {
        let mut index = rank as usize;
        for level in &mut self.levels {
            level[index / 64] |= 1 << (index % 64);
            index /= 64;
        }
    }

    pub fn remove(&mut self, rank: u32) {
        let mut index = rank as usize;
        for level in &mut self.levels {
            level[index / 64] &= !(1 << (index % 64));
            if level[index / 64] != 0 {
                break;
            }
            index /= 64;
        }
    }

    /// The greatest member below `rank`.
    pub fn find_previous(&self, rank: u32) -> Option<u32> {
        self.find_nearest(rank, |bit| (1 << bit) - 1, u64::ilog2)
    }

    /// The least member above `rank`.
    pub fn find_next(&self, rank: u32) -> Option<u32> {
        self.find_nearest(rank, |bit| !1 << bit, u64::trailing_zeros)
    }

    /// `create_mask` gives the bits of a word on the searched side of one bit, and `select_bit` the nearest set one.
    fn find_nearest(
        &self,
        rank: u32,
        create_mask: impl Fn(u32) -> u64,
        select_bit: impl Fn(u64) -> u32,
    ) -> Option<u32> {
        let mut index = rank;
        for (height, level) in self.levels.iter().enumerate() {
            let word = level[index as usize / 64] & create_mask(index % 64);
            index /= 64;
            if word != 0 {
                index = index * 64 + select_bit(word);
                for lower_level in self.levels[..height].iter().rev() {
                    index = index * 64 + select_bit(lower_level[index as usize]);
                }
                return Some(index);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_agrees_with_a_b_tree() {
        let mut rng = fastrand::Rng::with_seed(1);
        for limit in [1, 64, 65, 64 * 64 + 1, 300_000] {
            let mut actual = RankSet::new(limit as usize);
            let mut expected = BTreeSet::new();
            for _ in 0..1000 {
                let rank = rng.u32(..limit);
                assert_eq!(actual.contains(rank), expected.contains(&rank));
                assert_eq!(actual.find_previous(rank), expected.range(..rank).next_back().copied());
                assert_eq!(actual.find_next(rank), expected.range(rank + 1..).next().copied());
                if rng.bool() {
                    actual.insert(rank);
                    expected.insert(rank);
                } else if let Some(&member) = expected.range(rank..).next() {
                    actual.remove(member);
                    expected.remove(&member);
                }
            }
        }
    }
}
