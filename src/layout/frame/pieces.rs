//! Cells and trunks, and the hops between them.
//!
//! A net that skips layers gets one trunk, which each of its far users taps. Links that run back up get a
//! second trunk, so they too leave from the bottom of a cell and enter at the top of one.

use super::{End, Frame, Ports};
use crate::buckets::{Buckets, numbered};
use crate::task::{Cancellation, Cancelled};

/// Something that takes room in a run of layers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Piece {
    pub top: u32,
    pub bottom: u32,
    /// A line rather than a box: a trunk or a point on the border.
    pub is_thin: bool,
    /// How far it reaches on each side of its axis.
    pub left: i32,
    pub right: i32,
    /// Where its axis is, once placed.
    pub x: i32,
}

/// One end of a hop.
#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    pub piece: u32,
    /// From the piece's axis, once ports are spread. Until then a free port has the rank it would like.
    pub offset: i32,
    pub is_fixed: bool,
}

/// A net's way from one piece to another within one gap. Gap `g` lies above layer `g`.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    pub gap: u32,
    pub net: u32,
    pub from: Terminal,
    pub to: Terminal,
}

pub struct Pieces {
    /// The frame's cells, then the trunks.
    pub all: Vec<Piece>,
    /// The last hop of each link, then the hop into each trunk.
    pub hops: Vec<Hop>,
    pub hops_in_gap: Buckets<u32>,
    pub layers: u32,
}

impl Pieces {
    pub fn new(frame: &Frame, layers: &[u32], cancellation: &Cancellation) -> Result<Self, Cancelled> {
        let cells = frame.cells.iter().zip(layers);
        let mut all: Vec<Piece> = cells
            .map(|(cell, &top)| Piece { top, bottom: top, is_thin: cell.is_on_border(), ..Piece::default() })
            .collect();
        let terminal = |end: End, rank: u32| match frame.cells[end.cell as usize].ports {
            Ports::Fixed { .. } => Terminal { piece: end.cell, offset: end.offset, is_fixed: true },
            Ports::Free { .. } => Terminal { piece: end.cell, offset: rank as i32, is_fixed: false },
        };
        let on_trunk = |piece: u32| Terminal { piece, offset: 0, is_fixed: true };

        let mut trunks = vec![[None; 2]; frame.nets.len()];
        let mut hops = Vec::with_capacity(frame.links.len() * 5 / 4);
        let mut into_trunks = Vec::new();
        for (index, link) in numbered(&frame.links) {
            cancellation.check()?;
            let net = link.net;
            let mut from = terminal(frame.nets[net as usize], net);
            let (start, gap) = (layers[from.piece as usize], layers[link.to.cell as usize]);
            if gap != start + 1 {
                let is_back = gap <= start;
                let (top, bottom) = if is_back { (gap, start) } else { (start + 1, gap - 1) };
                let trunk = *trunks[net as usize][usize::from(is_back)].get_or_insert_with(|| {
                    into_trunks.push(Hop { gap: start + 1, net, from, to: on_trunk(all.len() as u32) });
                    all.push(Piece { top, bottom, is_thin: true, ..Piece::default() });
                    all.len() as u32 - 1
                });
                let piece = &mut all[trunk as usize];
                (piece.top, piece.bottom) = (piece.top.min(top), piece.bottom.max(bottom));
                from = on_trunk(trunk);
            }
            hops.push(Hop { gap, net, from, to: terminal(link.to, index) });
        }
        hops.append(&mut into_trunks);
        let layers = layers.iter().max().map_or(0, |last| last + 1);
        let hops_in_gap =
            Buckets::new(layers as usize + 1, numbered(&hops).map(|(index, hop)| (hop.gap, index)));
        Ok(Self { all, hops, hops_in_gap, layers })
    }

    /// The hop by which a net enters `piece`, if that is a trunk.
    pub fn hop_into_trunk(&self, frame: &Frame, piece: u32) -> Option<usize> {
        (piece as usize).checked_sub(frame.cells.len()).map(|trunk| frame.links.len() + trunk)
    }

    pub fn x(&self, terminal: Terminal) -> i32 {
        self.all[terminal.piece as usize].x + terminal.offset
    }
}
