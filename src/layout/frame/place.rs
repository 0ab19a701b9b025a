//! Finds x: strands pack against the spine from both sides, and then lean towards what they are wired to.

use super::pieces::{Piece, Pieces, Terminal};
use super::rank_set::RankSet;
use super::strands::{SHORT_TRUNK, SPINE, Strands};
use crate::buckets::{Buckets, numbered};
use crate::layout::{GRID, LANE};
use crate::task::{Cancellation, Cancelled};

/// The minimum distance between the axes of two strands that are neighbours in some layer.
#[derive(Clone, Copy)]
struct Separation {
    left_rank: u32,
    right_rank: u32,
    distance: i32,
}

pub fn assign_x(
    pieces: &mut Pieces,
    strands: &Strands,
    ranks: &[u32],
    cancellation: &Cancellation,
) -> Result<(), Cancelled> {
    // Everything below is indexed by rank, so that left to right is a plain loop.
    let count = ranks.len();
    let rank_of = |piece: u32| ranks[strands.of_piece[piece as usize] as usize];
    let separations = find_separations(pieces, count, rank_of, cancellation)?;
    let on_left =
        Buckets::new(count, separations.iter().map(|&separation| (separation.right_rank, separation)));
    let on_right =
        Buckets::new(count, separations.iter().map(|&separation| (separation.left_rank, separation)));
    let compute_min_x = |x: &[i32], rank: u32| {
        on_left[rank].iter().map(|separation| x[separation.left_rank as usize] + separation.distance).max()
    };
    let compute_max_x = |x: &[i32], rank: u32| {
        on_right[rank].iter().map(|separation| x[separation.right_rank as usize] - separation.distance).min()
    };

    let spine = ranks[SPINE as usize];
    let (left, right) = (0..spine, spine + 1..count as u32);
    let mut x: Vec<i32> = (0..count as u32).map(|rank| if rank < spine { i32::MIN / 2 } else { 0 }).collect();
    for rank in right.clone() {
        x[rank as usize] = compute_min_x(&x, rank).unwrap_or(0).max(0);
    }
    for rank in left.clone().rev() {
        x[rank as usize] = compute_max_x(&x, rank).unwrap_or(0).min(0);
    }

    let is_long = |piece: u32| {
        let piece = pieces.all[piece as usize];
        piece.bottom - piece.top >= SHORT_TRUNK
    };
    // A long lane draws nothing after it, or boxes would wander off into the gutters.
    let pull = |own: Terminal, other: Terminal| {
        let (rank, towards) = (rank_of(own.piece), rank_of(other.piece));
        (rank != towards && !is_long(other.piece)).then_some((rank, (towards, other.offset - own.offset)))
    };
    let pulls: Vec<_> = pieces
        .hops
        .iter()
        .flat_map(|hop| [pull(hop.from, hop.to), pull(hop.to, hop.from)])
        .flatten()
        .collect();
    let pulls = Buckets::new(count, pulls.iter().copied());
    let mut targets = Vec::new();
    let inward = left.clone().chain(right.clone().rev());
    for rank in inward.chain(left.rev()).chain(right) {
        cancellation.check()?;
        targets.clear();
        targets.extend(pulls[rank].iter().map(|&(other, shift)| x[other as usize] + shift));
        targets.sort_unstable();
        // Of two medians, the one nearer the spine keeps the drawing narrow.
        let middle = if rank < spine { targets.len() / 2 } else { targets.len().saturating_sub(1) / 2 };
        if let Some(&target) = targets.get(middle) {
            x[rank as usize] = target
                .min(compute_max_x(&x, rank).unwrap_or(i32::MAX))
                .max(compute_min_x(&x, rank).unwrap_or(i32::MIN));
        }
    }
    for (index, piece) in pieces.all.iter_mut().enumerate() {
        piece.x = x[rank_of(index as u32) as usize];
    }
    Ok(())
}

/// Pairs of strands that are ever neighbours, with the distance that their axes need there.
///
/// A sweep down the layers looks only where something starts or ends, so a trunk costs the same at any length.
fn find_separations(
    pieces: &Pieces,
    ranks: usize,
    rank_of: impl Fn(u32) -> u32,
    cancellation: &Cancellation,
) -> Result<Vec<Separation>, Cancelled> {
    let layers = pieces.layers as usize + 1;
    let starting = Buckets::new(layers, numbered(&pieces.all).map(|(index, piece)| (piece.top, index)));
    let ended = Buckets::new(layers, numbered(&pieces.all).map(|(index, p)| (p.bottom + 1, rank_of(index))));
    let mut present = RankSet::new(ranks);
    let mut piece_at = vec![Piece::default(); ranks];
    let mut separations = Vec::with_capacity(2 * pieces.all.len());
    for layer in 0..pieces.layers {
        cancellation.check()?;
        for &rank in &ended[layer] {
            present.remove(rank);
        }
        for &piece in &starting[layer] {
            present.insert(rank_of(piece));
            piece_at[rank_of(piece) as usize] = pieces.all[piece as usize];
        }
        let mut separate = |left: Option<u32>, right: Option<u32>| {
            let (Some(left), Some(right)) = (left, right) else { return };
            let (a, b) = (piece_at[left as usize], piece_at[right as usize]);
            let margin = LANE + GRID * (i32::from(!a.is_thin) + i32::from(!b.is_thin));
            separations.push(Separation {
                left_rank: left,
                right_rank: right,
                distance: a.right + margin + b.left,
            });
        };
        for rank in starting[layer].iter().map(|&piece| rank_of(piece)) {
            let before = present.find_previous(rank);
            // A neighbour that starts here too notes the pair itself.
            separate(before.filter(|&other| piece_at[other as usize].top != layer), Some(rank));
            separate(Some(rank), present.find_next(rank));
        }
        for &rank in ended[layer].iter().filter(|&&rank| !present.contains(rank)) {
            separate(present.find_previous(rank), present.find_next(rank));
        }
    }
    Ok(separations)
}
