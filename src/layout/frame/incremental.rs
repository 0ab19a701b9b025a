//! A layout that grows: cells that have a position keep it, and new ones take the nearest free position beside a
//! neighbour.

use std::collections::{BTreeMap, VecDeque};

use super::pieces::{Piece, Pieces};
use super::strands::Strands;
use super::{Arc, Frame, ports, route};
use crate::buckets::Buckets;
use crate::layout::{GRID, GridPosition, IncrementalLayout, LANE};
use crate::task::{Cancellation, Cancelled};

/// Layers and gaps are at least this tall, so that rows stay where they are as wires and nodes come and go.
const MIN_HEIGHTS: route::MinHeights = route::MinHeights { layer: 68, gap: 62 };
/// Finding a free position passes every piece in the way, in every layer. So with more new cells than this, or pieces
/// in more layers all told, the frame is laid out anew. Little of such a picture would have been familiar.
const MAX_NEW_CELL_COUNT: usize = 2000;
const MAX_TOTAL_SPAN: usize = 200_000;

impl Frame {
    pub fn grow(
        &self,
        known: &[Option<GridPosition>],
        cancellation: &Cancellation,
    ) -> Result<IncrementalLayout, Cancelled> {
        if self.cells.is_empty() {
            return Ok(IncrementalLayout::default());
        }
        if known.iter().filter(|position| position.is_none()).count() > MAX_NEW_CELL_COUNT {
            return self.lay_out_from_scratch(cancellation);
        }
        let mut positions = self.choose_positions(known, cancellation)?;
        let first = positions.iter().map(|position| position.row).min().unwrap_or(0);
        let layers: Vec<u32> = positions.iter().map(|position| (position.row - first) as u32).collect();
        let mut pieces = Pieces::new(self, &layers, cancellation)?;
        if pieces.all.iter().map(|piece| (piece.bottom - piece.top + 1) as usize).sum::<usize>()
            > MAX_TOTAL_SPAN
        {
            return self.lay_out_from_scratch(cancellation);
        }
        for (position, piece) in positions.iter().zip(&mut pieces.all) {
            piece.x = position.x;
        }
        for hop in &pieces.hops[self.links.len()..] {
            pieces.all[hop.to.piece as usize].x = pieces.all[hop.from.piece as usize].x;
        }
        let order: Vec<u32> = pieces.all.iter().map(|piece| piece.x.wrapping_sub(i32::MIN) as u32).collect();
        let alone = Strands { all: Vec::new(), of_piece: (0..pieces.all.len() as u32).collect() };
        ports::spread_ports(self, &mut pieces, &alone, &order, cancellation)?;

        let mut old_first: Vec<usize> = (0..pieces.all.len()).collect();
        old_first.sort_by_key(|&piece| known.get(piece).is_none_or(Option::is_none));
        let mut rows = vec![BTreeMap::new(); pieces.layers as usize];
        for index in old_first {
            cancellation.check()?;
            let piece = &mut pieces.all[index];
            let rows = &mut rows[piece.top as usize..=piece.bottom as usize];
            let margin = if piece.is_thin { GRID } else { LANE };
            let (left, right) = (piece.left + margin, piece.right + margin);
            piece.x = find_nearest_free_x(rows, piece.x, left, right);
            for row in rows {
                row.insert(piece.x - left, piece.x + right);
            }
        }
        for (position, piece) in positions.iter_mut().zip(&pieces.all) {
            position.x = piece.x;
        }
        Ok(IncrementalLayout {
            drawing: route::route_links(self, pieces, MIN_HEIGHTS, cancellation)?.into(),
            positions,
        })
    }

    fn lay_out_from_scratch(&self, cancellation: &Cancellation) -> Result<IncrementalLayout, Cancelled> {
        let pieces = self.arrange(cancellation)?;
        let positions = pieces.all[..self.cells.len()]
            .iter()
            .map(|piece| GridPosition { row: piece.top as i32, x: piece.x })
            .collect();
        Ok(IncrementalLayout {
            drawing: route::route_links(self, pieces, MIN_HEIGHTS, cancellation)?.into(),
            positions,
        })
    }

    /// The preferred position of each cell.
    fn choose_positions(
        &self,
        known: &[Option<GridPosition>],
        cancellation: &Cancellation,
    ) -> Result<Vec<GridPosition>, Cancelled> {
        if known.iter().all(Option::is_none) {
            let pieces = self.arrange(cancellation)?;
            // A factor of 1.5 leaves space for cells that are added later.
            let position =
                |piece: &Piece| GridPosition { row: piece.top as i32, x: piece.x / LANE * 3 * GRID };
            return Ok(pieces.all[..self.cells.len()].iter().map(position).collect());
        }
        let both_ways = self.arcs().flat_map(|Arc { from, to }| [(from, (to, 1)), (to, (from, -1))]);
        let neighbours = Buckets::new(self.cells.len(), both_ways);
        let mut positions = known.to_vec();
        let mut pending: VecDeque<u32> =
            (0..known.len() as u32).filter(|&cell| known[cell as usize].is_some()).collect();
        while let Some(cell) = pending.pop_front() {
            cancellation.check()?;
            for &(new, step) in &neighbours[cell] {
                let (None, Some(neighbour)) = (positions[new as usize], positions[cell as usize]) else {
                    continue;
                };
                // It stands beyond all its placed neighbours on that side.
                let rows = neighbours[new].iter().filter(|(_, back)| *back == -step);
                let rows = rows.filter_map(|&(other, _)| Some(positions[other as usize]?.row * step));
                positions[new as usize] =
                    Some(GridPosition { row: (rows.max().unwrap_or(0) + 1) * step, x: neighbour.x });
                pending.push_back(new);
            }
        }
        let fallback = known.iter().flatten().next().copied().unwrap_or_default();
        Ok(positions.into_iter().map(|position| position.unwrap_or(fallback)).collect())
    }
}

/// The x nearest to `preferred_x` at which `left` and `right` of it are free in all `rows`, which map the start of
/// each occupied interval to its end.
fn find_nearest_free_x(rows: &[BTreeMap<i32, i32>], preferred_x: i32, left: i32, right: i32) -> i32 {
    let find_obstacle = |x: i32| {
        rows.iter().find_map(|row| row.range(..x + right).next_back().filter(|(_, end)| **end > x - left))
    };
    let (mut before, mut after) = (preferred_x, preferred_x);
    loop {
        let go_right = after - preferred_x <= preferred_x - before;
        let x = if go_right { &mut after } else { &mut before };
        match find_obstacle(*x) {
            None => return *x,
            Some((start, end)) => *x = if go_right { end + left } else { start - right },
        }
    }
}
