//! Gives each net one horizontal run in each gap where it turns, which settles y and every route.

use std::collections::BTreeMap;

use super::pieces::{Piece, Pieces, Terminal};
use super::{Cell, Cut, Frame, FrameLayout};
use crate::geometry::{Point, Rect, Size};
use crate::layout::{GRID, Routes};
use crate::task::{Cancellation, Cancelled};

/// From a layer to the nearest run: room for a corner and an arrowhead.
const CLEARANCE: i32 = 16;
/// Between two runs.
const TRACK: i32 = 10;

/// The least height of each layer, and of each gap between two.
#[derive(Clone, Copy, Default)]
pub struct MinHeights {
    pub layer: i32,
    pub gap: i32,
}

pub fn route_links(
    frame: &Frame,
    mut pieces: Pieces,
    min_heights: MinHeights,
    cancellation: &Cancellation,
) -> Result<FrameLayout, Cancelled> {
    let layers = pieces.layers as usize;
    let mut heights = vec![min_heights.layer; layers];
    heights.push(0);
    for (cell, piece) in frame.cells.iter().zip(&pieces.all) {
        heights[piece.top as usize] = cell.size.height.max(heights[piece.top as usize]);
    }
    let mut channel = Channel::default();
    let mut hop_y = vec![0; pieces.hops.len()];
    let mut tops = Vec::with_capacity(layers + 1);
    let mut y = 0;
    for gap in 0..=layers {
        cancellation.check()?;
        let tracks = channel.assign_tracks(&mut pieces, gap as u32, cancellation, |hop, track| {
            hop_y[hop as usize] = y + CLEARANCE + track * TRACK;
        })?;
        let beside_border = gap == 0 || heights[gap - 1] == 0 || heights[gap] == 0;
        y += match tracks {
            0 if beside_border => 0,
            _ => min_heights.gap.max(2 * CLEARANCE + (tracks - 1).max(0) * TRACK),
        };
        tops.push(y);
        y += heights[gap];
    }

    let left = pieces.all.iter().map(|piece| piece.x - piece.left).min().unwrap_or(0).div_euclid(GRID) * GRID;
    let right = pieces.all.iter().map(|piece| piece.x + piece.right).max().unwrap_or(0);
    for piece in &mut pieces.all {
        piece.x -= left;
    }
    let is_fed = frame.mark_cells_with_inputs();
    let place = |((cell, piece), is_fed): ((&Cell, &Piece), bool)| {
        // A cell that only feeds others stands close to them.
        let slack = heights[piece.top as usize] - cell.size.height;
        let y = tops[piece.top as usize] + if is_fed || min_heights.layer > 0 { slack / 2 } else { slack };
        Rect::new(Point::new(piece.x - piece.left, y), Size::new(piece.left + piece.right, cell.size.height))
    };
    let boxes: Vec<Rect> = frame.cells.iter().zip(&pieces.all).zip(is_fed).map(place).collect();

    let mut routes = Routes::default();
    for (link, last) in pieces.hops[..frame.links.len()].iter().enumerate() {
        cancellation.check()?;
        let first = pieces.hop_into_trunk(frame, last.from.piece);
        let start = pieces.hops[first.unwrap_or(link)].from;
        routes.line_to(Point::new(pieces.x(start), boxes[start.piece as usize].bottom()));
        for (hop, y) in first.into_iter().chain([link]).map(|hop| (&pieces.hops[hop], hop_y[hop])) {
            let (from, to) = (pieces.x(hop.from), pieces.x(hop.to));
            if from != to {
                routes.line_to(Point::new(from, y));
                routes.line_to(Point::new(to, y));
            }
        }
        routes.line_to(Point::new(pieces.x(last.to), boxes[last.to.piece as usize].y));
        routes.end_route();
    }
    let mut passing = vec![0; layers + 1];
    for trunk in &pieces.all[frame.cells.len()..] {
        passing[trunk.top as usize + 1] += 1;
        passing[trunk.bottom as usize + 1] -= 1;
    }
    for layer in 1..=layers {
        passing[layer] += passing[layer - 1];
    }
    let cut = |gap: usize| Cut {
        y: tops[gap] - CLEARANCE / 2,
        crossing_count: passing[gap] + pieces.hops_in_gap[gap as u32].len() as i32,
    };
    let cuts = (1..layers).filter(|&layer| heights[layer] > 0).map(cut).collect();
    Ok(FrameLayout { boxes, routes, size: Size::new(right - left, y), is_wrapped: false, axis: -left, cuts })
}

/// One net's horizontal line in a gap.
#[derive(Clone)]
struct Run {
    /// Its hops, as positions in [`Channel::hops`].
    hops: std::ops::Range<usize>,
    left: i32,
    right: i32,
    start: i32,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    /// The runs that must lie above it are being placed.
    Blocked,
    Placed,
}

/// Scratch space for one gap after another.
#[derive(Default)]
struct Channel {
    hops: Vec<u32>,
    runs: Vec<Run>,
    /// The x at which wires come down from above, with their runs.
    arrivals: Vec<(i32, usize)>,
    /// From each x on, how many tracks are taken.
    skyline: BTreeMap<i32, i32>,
}

impl Channel {
    /// Reports the track of each hop that turns in `gap`, counted from the top, and returns how many there are.
    fn assign_tracks(
        &mut self,
        pieces: &mut Pieces,
        gap: u32,
        cancellation: &Cancellation,
        mut report: impl FnMut(u32, i32),
    ) -> Result<i32, Cancelled> {
        self.collect_runs(pieces, gap);
        if let [run] = &self.runs[..] {
            for &hop in &self.hops[run.hops.clone()] {
                report(hop, 0);
            }
            return Ok(1);
        }
        self.skyline.clear();
        let mut tracks = 0;
        let mut pending: Vec<usize> = (0..self.runs.len()).rev().collect();
        while let Some(index) = pending.pop() {
            cancellation.check()?;
            match self.runs[index].state {
                State::Placed => {}
                State::Waiting => {
                    self.runs[index].state = State::Blocked;
                    pending.push(index);
                    self.resolve_conflicts(pieces, gap, index, &mut pending);
                }
                State::Blocked => {
                    self.runs[index].state = State::Placed;
                    let run = self.runs[index].clone();
                    let track = self.stack(run.left - GRID, run.right + GRID);
                    for &hop in &self.hops[run.hops] {
                        report(hop, track);
                    }
                    tracks = tracks.max(track + 1);
                }
            }
        }
        Ok(tracks)
    }

    /// Finds the runs, in the order from the top that keeps wires of one direction from crossing.
    fn collect_runs(&mut self, pieces: &Pieces, gap: u32) {
        let hop = |hop: u32| &pieces.hops[hop as usize];
        self.hops.clear();
        self.hops.extend(
            pieces.hops_in_gap[gap].iter().filter(|&&h| pieces.x(hop(h).from) != pieces.x(hop(h).to)),
        );
        self.hops.sort_unstable_by_key(|&h| (hop(h).net, h));
        self.runs.clear();
        let mut at = 0;
        for hops in self.hops.chunk_by(|&a, &b| hop(a).net == hop(b).net) {
            let start = pieces.x(hop(hops[0]).from);
            let ends = hops.iter().map(|&h| pieces.x(hop(h).to));
            let (left, right) = ends.fold((start, start), |(left, right), x| (left.min(x), right.max(x)));
            self.runs.push(Run { hops: at..at + hops.len(), left, right, start, state: State::Waiting });
            at += hops.len();
        }
        self.runs.sort_by_key(|run| match run.right - run.start > run.start - run.left {
            true => (0, -run.start),
            false => (1, run.start),
        });
        self.arrivals.clear();
        for (index, run) in self.runs.iter().enumerate() {
            let ends = self.hops[run.hops.clone()].iter().flat_map(|&h| [hop(h).from, hop(h).to]);
            self.arrivals
                .extend(ends.filter(|&end| is_above(pieces, end, gap)).map(|end| (pieces.x(end), index)));
        }
        self.arrivals.sort_unstable();
    }

    /// Where a run's wire goes down at the x at which another's comes down, the other must turn first.
    /// If each must turn before the other, this one's wire moves half a grid step aside.
    fn resolve_conflicts(&mut self, pieces: &mut Pieces, gap: u32, index: usize, pending: &mut Vec<usize>) {
        for at in self.runs[index].hops.clone() {
            let hop = self.hops[at] as usize;
            for end in [pieces.hops[hop].from, pieces.hops[hop].to] {
                let found = self.arrivals.binary_search_by_key(&pieces.x(end), |&(x, _)| x);
                let Ok(other) = found.map(|at| self.arrivals[at].1) else { continue };
                if other == index || is_above(pieces, end, gap) {
                    continue;
                }
                match self.runs[other].state {
                    State::Placed => {}
                    State::Waiting => pending.push(other),
                    State::Blocked if pieces.all[end.piece as usize].is_thin => {
                        pieces.all[end.piece as usize].x += GRID / 2;
                    }
                    State::Blocked => pieces.hops[hop].to.offset += GRID / 2,
                }
            }
        }
    }

    /// Takes the first track that lies below every run so far between `left` and `right`.
    fn stack(&mut self, left: i32, right: i32) -> i32 {
        let height_at = |x: i32| self.skyline.range(..=x).next_back().map_or(0, |(_, &height)| height);
        let (at_left, at_right) = (height_at(left), height_at(right));
        let track =
            self.skyline.extract_if(left..right, |_, _| true).fold(at_left, |most, (_, h)| most.max(h));
        self.skyline.insert(left, track + 1);
        self.skyline.insert(right, at_right);
        track
    }
}

fn is_above(pieces: &Pieces, end: Terminal, gap: u32) -> bool {
    pieces.all[end.piece as usize].top < gap
}
