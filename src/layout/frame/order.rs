//! The left-to-right order of the strands.
//!
//! Each strand starts beside the strand that it branches from, with short branches inside long ones. Lanes
//! too long to weigh layer by layer go to the gutters on either side, ordered by destination. Sifting then
//! moves the others to where they cross least.

use std::cmp::Reverse;

use super::branch_tree::BranchTree;
use super::pieces::Pieces;
use super::sift::{CROWDED, GUTTER, Sifter, rank_keys};
use super::strands::{SPINE, Strands};
use crate::buckets::numbered;
use crate::task::{Cancellation, Cancelled};

/// Each strand's position, from 0 on the left.
pub fn rank_strands(
    pieces: &Pieces,
    strands: &Strands,
    cancellation: &Cancellation,
) -> Result<Vec<u32>, Cancelled> {
    let gutter = select_gutter_lanes(pieces, strands);
    let mut in_gutter = vec![false; strands.all.len()];
    for &lane in &gutter {
        in_gutter[lane as usize] = true;
    }
    let tree = BranchTree::new(pieces, strands, &in_gutter, cancellation)?;
    let mut keys = tree.compute_keys();
    fill_gutters(strands, gutter, pieces.layers, &mut keys, cancellation)?;
    let mut keys = Sifter::new(pieces, strands, &in_gutter).improve(keys, &tree, cancellation)?;
    if in_gutter.contains(&true) {
        move_wide_layers_outside(pieces, strands, &mut keys);
    }
    Ok(rank_keys(&keys))
}

/// One very wide layer would push every lane that passes it far out, for all of that lane's length. So its
/// boxes stand beyond the gutters instead.
fn move_wide_layers_outside(pieces: &Pieces, strands: &Strands, keys: &mut [f64]) {
    let boxes = || pieces.all.iter().zip(&strands.of_piece).filter(|(piece, _)| !piece.is_thin);
    let mut widths = vec![0; pieces.layers as usize];
    for (piece, _) in boxes() {
        widths[piece.top as usize] += 1;
    }
    let spine = keys[SPINE as usize];
    for (_, &strand) in
        boxes().filter(|(piece, strand)| widths[piece.top as usize] > CROWDED && **strand != SPINE)
    {
        let key = &mut keys[strand as usize];
        if key.abs() < GUTTER {
            *key += (3.0 * GUTTER).copysign(*key - spine);
        }
    }
}

/// The longest lanes, as many as it takes to leave the others a total length linear in the input.
fn select_gutter_lanes(pieces: &Pieces, strands: &Strands) -> Vec<u32> {
    let length =
        |strand: u32| u64::from(strands.all[strand as usize].bottom - strands.all[strand as usize].top);
    let mut lanes: Vec<u32> = numbered(&strands.all).filter(|(_, s)| s.is_thin).map(|(id, _)| id).collect();
    let budget = 20_000 + 2 * pieces.hops.len() as u64;
    if lanes.iter().map(|&lane| length(lane)).sum::<u64>() <= budget {
        return Vec::new();
    }
    // Many lanes are easiest to read as one bundle, so only the short ones stay out of it.
    lanes.retain(|&lane| length(lane) >= 24);
    lanes
}

/// Gives each lane the side on which it crosses fewer lanes. The later a lane ends, the further out it runs.
fn fill_gutters(
    strands: &Strands,
    mut lanes: Vec<u32>,
    layer_count: u32,
    keys: &mut [f64],
    cancellation: &Cancellation,
) -> Result<(), Cancelled> {
    if lanes.is_empty() {
        return Ok(());
    }
    lanes.sort_by_key(|&lane| (strands.all[lane as usize].top, Reverse(strands.all[lane as usize].bottom)));
    let mut left_ends = FenwickTree::new(layer_count);
    let mut right_ends = FenwickTree::new(layer_count);
    for (index, &lane) in lanes.iter().enumerate() {
        cancellation.check()?;
        let strand = strands.all[lane as usize];
        let count_crossings =
            |ends: &FenwickTree| ends.count_below(strand.bottom) - ends.count_below(strand.top);
        let distance = GUTTER + f64::from(strand.bottom + 1) - index as f64 / lanes.len() as f64;
        if count_crossings(&left_ends) < count_crossings(&right_ends) {
            left_ends.insert(strand.bottom);
            keys[lane as usize] = -distance;
        } else {
            right_ends.insert(strand.bottom);
            keys[lane as usize] = distance;
        }
    }
    Ok(())
}

/// A multiset of integers that counts those below a value in logarithmic time.
struct FenwickTree(Vec<u32>);

impl FenwickTree {
    /// An empty set of values below `limit`.
    fn new(limit: u32) -> Self {
        Self(vec![0; limit as usize + 1])
    }

    fn insert(&mut self, value: u32) {
        let mut index = value as usize + 1;
        while let Some(count) = self.0.get_mut(index) {
            *count += 1;
            index += 1 << index.trailing_zeros();
        }
    }

    fn count_below(&self, value: u32) -> u32 {
        let mut index = value as usize;
        let mut count = 0;
        while index > 0 {
            count += self.0[index];
            index &= index - 1;
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::frame::{Frame, layers};

    /// The rank of the strand of each cell.
    fn rank_cells(cell_count: u32, arcs: &[(u32, u32)]) -> Vec<u32> {
        let frame = Frame::from_arcs(cell_count, arcs);
        Cancellation::run_to_completion(|cancellation| {
            let pieces = Pieces::new(&frame, &layers::assign_layers(&frame, cancellation)?, cancellation)?;
            let strands = Strands::new(&frame, &pieces, cancellation)?;
            let ranks = rank_strands(&pieces, &strands, cancellation)?;
            Ok(strands.of_piece[..frame.cells.len()].iter().map(|&strand| ranks[strand as usize]).collect())
        })
    }

    #[test]
    fn the_longest_path_is_one_strand_and_a_branch_is_another() {
        let ranks = rank_cells(6, &[(0, 1), (1, 2), (2, 3), (3, 5), (0, 4), (4, 5)]);
        assert!([1, 2, 3, 5].iter().all(|&cell| ranks[cell] == ranks[0]));
        assert_ne!(ranks[4], ranks[0]);
    }

    #[test]
    fn operands_are_ordered_from_left_to_right() {
        let ranks = rank_cells(4, &[(2, 3), (0, 3), (1, 3)]);
        assert!(ranks[2] < ranks[0] && ranks[0] < ranks[1], "{ranks:?}");
    }

    #[test]
    fn a_shuffled_zigzag_is_ordered_without_crossings() {
        // The path 4, 0, 5, 1, 6, 2, 7, 3 alternates between two layers.
        let mut arcs = [(0, 4), (0, 5), (1, 5), (1, 6), (2, 6), (2, 7), (3, 7)];
        for seed in 0..20 {
            fastrand::Rng::with_seed(seed).shuffle(&mut arcs);
            let ranks = rank_cells(8, &arcs);
            let compare = |a: u32, b: u32| ranks[a as usize].cmp(&ranks[b as usize]);
            for a in arcs {
                let crosses = |b: &(u32, u32)| compare(a.0, b.0).is_lt() && compare(a.1, b.1).is_gt();
                assert!(!arcs.iter().any(crosses), "seed {seed}: {ranks:?}");
            }
        }
    }

    #[test]
    fn a_fenwick_tree_counts_the_values_below_a_limit() {
        let values = [0, 3, 3, 7, 8, 12];
        let mut tree = FenwickTree::new(13);
        for value in values {
            tree.insert(value);
        }
        for limit in 0..=13 {
            assert_eq!(
                tree.count_below(limit) as usize,
                values.iter().filter(|&&value| value < limit).count()
            );
        }
    }
}
