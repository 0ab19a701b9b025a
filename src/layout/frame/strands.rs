//! Covers the pieces with strands: paths through consecutive layers that are drawn on one axis.
//!
//! Strands never cross each other, so one left-to-right order of them orders every layer, and moving a
//! strand moves a whole branch.

use std::cmp::Reverse;

use super::pieces::{Hop, Pieces};
use super::{Cell, Frame};
use crate::buckets::Buckets;
use crate::task::{Cancellation, Cancelled};

/// A box shares its axis with no trunk longer than this, as it would widen that trunk's lane all along.
pub const SHORT_TRUNK: u32 = 48;

/// The strand that everything else stands left or right of.
pub const SPINE: u32 = 0;

#[derive(Clone, Copy, Debug)]
pub struct Strand {
    pub top: u32,
    pub bottom: u32,
    /// It has no box.
    pub is_thin: bool,
    /// It starts or ends on the frame's border.
    pub crosses_border: bool,
}

pub struct Strands {
    pub all: Vec<Strand>,
    pub of_piece: Vec<u32>,
}

impl Strands {
    pub fn new(frame: &Frame, pieces: &Pieces, cancellation: &Cancellation) -> Result<Self, Cancelled> {
        let count = pieces.all.len();
        let by_gap = pieces.hops_in_gap.all().iter().map(|&hop| &pieces.hops[hop as usize]);
        let arcs: Vec<(u32, u32)> = by_gap
            .filter(|hop| can_be_straight(pieces, hop))
            .map(|hop| (hop.from.piece, hop.to.piece))
            .collect();
        let above = Buckets::new(count, arcs.iter().map(|&(from, to)| (to, from)));
        let below = Buckets::new(count, arcs.iter().copied());

        // A path weighs what it computes: a skip connection nothing, and a constant little.
        let weight = |piece: u32| match frame.cells.get(piece as usize) {
            None => 0,
            Some(cell) if above[piece].is_empty() && !cell.is_on_border() => 1,
            Some(cell) => 4 + cell.size.height as u32 / 128,
        };
        let weights: Vec<u32> = (0..count as u32).map(weight).collect();
        let (mut up, mut down) = (weights.clone(), weights.clone());
        for (from, to) in arcs.iter().map(|&(from, to)| (from as usize, to as usize)) {
            up[to] = up[to].max(up[from] + weights[to]);
        }
        for (from, to) in arcs.iter().rev().map(|&(from, to)| (from as usize, to as usize)) {
            down[from] = down[from].max(down[to] + weights[from]);
        }
        let through = |piece: usize| {
            let is_source = weights[piece] == 1;
            (Reverse(2 * (up[piece] + down[piece] - weights[piece]) + u32::from(!is_source)), piece as u32)
        };
        let mut heaviest_first: Vec<_> = (0..count).map(through).collect();
        heaviest_first.sort_unstable();

        let mut strands = Self { all: Vec::new(), of_piece: vec![u32::MAX; count] };
        let mut spine_is_at = vec![false; pieces.layers as usize];
        let mut path = Vec::new();
        for (_, seed) in heaviest_first {
            cancellation.check()?;
            if strands.of_piece[seed as usize] != u32::MAX {
                continue;
            }
            path.clear();
            path.push(seed);
            for (next, score) in [(&above, &up), (&below, &down)] {
                let mut at = seed;
                while let Some(&piece) = (next[at].iter())
                    .filter(|&&piece| strands.of_piece[piece as usize] == u32::MAX)
                    .min_by_key(|&&piece| Reverse(score[piece as usize]))
                {
                    path.push(piece);
                    at = piece;
                }
            }
            strands.add(frame, pieces, &path, &mut spine_is_at);
        }
        Ok(strands)
    }

    /// A path in layers that the spine has left free continues it, so that the drawing does not drift.
    fn add(&mut self, frame: &Frame, pieces: &Pieces, path: &[u32], spine_is_at: &mut [bool]) {
        let mut strand = Strand { top: u32::MAX, bottom: 0, is_thin: true, crosses_border: false };
        for &index in path {
            let piece = pieces.all[index as usize];
            strand.crosses_border |= frame.cells.get(index as usize).is_some_and(Cell::is_on_border);
            strand.top = strand.top.min(piece.top);
            strand.bottom = strand.bottom.max(piece.bottom);
            strand.is_thin &= piece.is_thin;
        }
        if self.all.is_empty() {
            self.all.push(Strand {
                top: 0,
                bottom: pieces.layers - 1,
                is_thin: false,
                crosses_border: false,
            });
        }
        let layers = &mut spine_is_at[strand.top as usize..=strand.bottom as usize];
        let is_long_lane = strand.is_thin && layers.len() > SHORT_TRUNK as usize;
        let id = if is_long_lane || layers.contains(&true) {
            self.all.push(strand);
            self.all.len() as u32 - 1
        } else {
            layers.fill(true);
            SPINE
        };
        for &piece in path {
            self.of_piece[piece as usize] = id;
        }
    }

    /// The strands that a hop leaves and enters.
    pub fn ends(&self, hop: &Hop) -> [u32; 2] {
        [self.of_piece[hop.from.piece as usize], self.of_piece[hop.to.piece as usize]]
    }
}

fn can_be_straight(pieces: &Pieces, hop: &Hop) -> bool {
    let (from, to) = (pieces.all[hop.from.piece as usize], pieces.all[hop.to.piece as usize]);
    let is_short = (from.bottom - from.top).max(to.bottom - to.top) < SHORT_TRUNK;
    from.bottom + 1 == hop.gap && to.top == hop.gap && (is_short || (from.is_thin && to.is_thin))
}
