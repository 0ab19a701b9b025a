//! Orders each cell's ports by where their wires come from or go, and widens the cell to fit them.
//!
//! The port of the wire that continues the cell's strand lies on the axis, so that the wire is straight.

use super::pieces::Pieces;
use super::strands::Strands;
use super::{Frame, Ports};
use crate::buckets::{Buckets, numbered};
use crate::layout::{GRID, LANE, round_up};
use crate::task::{Cancellation, Cancelled};

/// A port, by where its wire leads relative to the cell's own strand: 0 is straight on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Port {
    bearing: i64,
    tie: i32,
    id: u32,
}

pub fn spread_ports(
    frame: &Frame,
    pieces: &mut Pieces,
    strands: &Strands,
    rank: &[u32],
    cancellation: &Cancellation,
) -> Result<(), Cancelled> {
    let count = frame.cells.len();
    let rank_of = |piece: u32| i64::from(rank[strands.of_piece[piece as usize] as usize]);
    // How far each cell's ports reach on the left and on the right of its axis.
    let mut reach = vec![[0, 0]; count];

    let mut bearings = vec![None; frame.nets.len()];
    for hop in pieces.hops.iter().filter(|hop| (hop.from.piece as usize) < count) {
        let bearing = rank_of(hop.to.piece) - rank_of(hop.from.piece);
        let nearest = bearings[hop.net as usize].get_or_insert((bearing, hop.to.offset));
        if bearing.abs() < nearest.0.abs() {
            *nearest = (bearing, hop.to.offset);
        }
    }
    let outputs = numbered(&frame.nets).map(|(id, end)| {
        let (bearing, tie) = bearings[id as usize].unwrap_or_default();
        (end.cell, Port { bearing, tie, id })
    });
    let mut outputs = Buckets::new(count, outputs);
    let mut net_offsets: Vec<i32> = frame.nets.iter().map(|end| end.offset).collect();
    for (index, cell) in numbered(&frame.cells) {
        cancellation.check()?;
        if let Ports::Free { output_pitch, .. } = cell.ports {
            let place = |net: u32, offset| net_offsets[net as usize] = offset;
            line_up(&mut outputs[index], output_pitch, &mut reach[index as usize], place);
        }
    }
    for hop in pieces.hops.iter_mut().filter(|hop| !hop.from.is_fixed) {
        hop.from.offset = net_offsets[hop.net as usize];
    }

    let inputs = numbered(&pieces.hops[..frame.links.len()]).map(|(id, hop)| {
        (
            hop.to.piece,
            Port { bearing: rank_of(hop.from.piece) - rank_of(hop.to.piece), tie: hop.from.offset, id },
        )
    });
    let mut inputs = Buckets::new(count, inputs);
    for (index, cell) in numbered(&frame.cells) {
        cancellation.check()?;
        let extents = match cell.ports {
            Ports::Fixed { axis } => [axis, cell.size.width - axis],
            Ports::Free { input_pitch, .. } => {
                let place = |hop: u32, offset| pieces.hops[hop as usize].to.offset = offset;
                line_up(&mut inputs[index], input_pitch, &mut reach[index as usize], place);
                sides(cell.size.width, reach[index as usize])
            }
        };
        let piece = &mut pieces.all[index as usize];
        [piece.left, piece.right] = extents;
    }
    Ok(())
}

fn line_up(ports: &mut [Port], pitch: i32, reach: &mut [i32; 2], mut place: impl FnMut(u32, i32)) {
    if ports.is_empty() {
        return;
    }
    ports.sort_unstable();
    let pitch = round_up(pitch.max(LANE), LANE);
    let straight =
        ports.partition_point(|port| port.bearing < 0)..ports.partition_point(|port| port.bearing <= 0);
    let centred = if straight.is_empty() { 0..ports.len() } else { straight };
    let first = -((centred.start + centred.end - 1) as i32) * (pitch / 2);
    for (index, port) in numbered(ports) {
        place(port.id, first + index as i32 * pitch);
    }
    reach[0] = reach[0].max(pitch / 2 - first);
    reach[1] = reach[1].max(first + ports.len() as i32 * pitch - pitch / 2);
}

/// How far a cell reaches on each side of its axis: equally, unless that would make it much wider.
fn sides(width: i32, [left, right]: [i32; 2]) -> [i32; 2] {
    let half = round_up(width, LANE) / 2;
    let longer = left.max(right).max(half);
    if longer <= half + 8 * GRID { [longer; 2] } else { [left.max(half), right.max(half)] }
}
