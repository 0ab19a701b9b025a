//! The layered layout of one level: boxes that hold no others, top to bottom.
//!
//! 1. [`layers`] gives each cell a layer, once [`cycles`] has set back edges aside.
//! 2. [`pieces`] gives each net that skips layers one vertical *trunk*, however many it skips.
//! 3. [`strands`] chains cells and trunks into *strands*, each of which is drawn straight. The longest is
//!    the spine.
//! 4. [`order`] puts the strands in one left-to-right order, which [`sift`] improves.
//! 5. [`ports`] spreads the ports, [`place`] finds x, and [`route`] finds y and the horizontal lanes.
//!
//! No step visits a trunk once for each layer that it passes, beyond a budget linear in the input.

mod branch_tree;
mod cycles;
mod incremental;
mod layers;
mod order;
mod pieces;
mod place;
mod ports;
mod rank_set;
mod route;
mod sift;
mod strands;

use super::Routes;
use crate::geometry::{Rect, Size};
use crate::task::{Cancellation, Cancelled};
use pieces::Pieces;
use strands::Strands;

/// One level of a diagram. Equal frames have equal layouts.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    pub cells: Vec<Cell>,
    /// Where each net starts.
    pub nets: Vec<End>,
    pub links: Vec<Link>,
    pub control_flow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub size: Size,
    pub ports: Ports,
    pub pin: Pin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ports {
    /// The layout orders the ports, this far apart.
    Free { input_pitch: i32, output_pitch: i32 },
    /// Each [`End`] says where its port is. The cell's own spine is `axis` from its left side.
    Fixed { axis: i32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pin {
    None,
    /// As high as it can be.
    High,
    /// A point on the top border.
    Entry,
    /// A point on the bottom border.
    Exit,
}

impl Cell {
    pub fn on_border(pin: Pin) -> Self {
        Self { size: Size::default(), ports: Ports::Fixed { axis: 0 }, pin }
    }

    fn is_on_border(&self) -> bool {
        matches!(self.pin, Pin::Entry | Pin::Exit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct End {
    pub cell: u32,
    /// From the axis of a cell with fixed ports.
    pub offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub net: u32,
    pub to: End,
}

/// A frame's geometry, from the origin.
#[derive(Debug, Default)]
pub struct FrameLayout {
    pub boxes: Vec<Rect>,
    pub routes: Routes,
    pub size: Size,
    pub is_wrapped: bool,
    /// The x of the spine.
    pub axis: i32,
    /// One above each layer but the first.
    pub cuts: Vec<Cut>,
}

/// A horizontal line just above a layer, which only vertical segments cross.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub y: i32,
    /// An estimate of how many segments cross it.
    pub crossing_count: i32,
}

/// A link as the cell that it leaves and the cell that it enters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Arc {
    from: u32,
    to: u32,
}

impl Frame {
    /// For each cell, whether a link enters it.
    fn mark_cells_with_inputs(&self) -> Vec<bool> {
        let mut is_fed = vec![false; self.cells.len()];
        for link in &self.links {
            is_fed[link.to.cell as usize] = true;
        }
        is_fed
    }

    pub fn lay_out(&self, cancellation: &Cancellation) -> Result<FrameLayout, Cancelled> {
        if self.cells.is_empty() {
            return Ok(FrameLayout::default());
        }
        route::route_links(self, self.arrange(cancellation)?, route::MinHeights::default(), cancellation)
    }

    /// Pieces with their layers, ports and x.
    fn arrange(&self, cancellation: &Cancellation) -> Result<Pieces, Cancelled> {
        let mut pieces = Pieces::new(self, &layers::assign_layers(self, cancellation)?, cancellation)?;
        let strands = Strands::new(self, &pieces, cancellation)?;
        let rank = order::rank_strands(&pieces, &strands, cancellation)?;
        ports::spread_ports(self, &mut pieces, &strands, &rank, cancellation)?;
        place::assign_x(&mut pieces, &strands, &rank, cancellation)?;
        Ok(pieces)
    }

    fn arcs(&self) -> impl Iterator<Item = Arc> + Clone {
        self.links.iter().map(|link| Arc { from: self.nets[link.net as usize].cell, to: link.to.cell })
    }

    /// A frame of `cell_count` equal cells, each with one net, and a link for each `(from, to)` of `arcs`.
    #[cfg(test)]
    fn from_arcs(cell_count: u32, arcs: &[(u32, u32)]) -> Self {
        let ports = Ports::Free { input_pitch: 0, output_pitch: 0 };
        Self {
            cells: vec![Cell { size: Size::new(120, 50), ports, pin: Pin::None }; cell_count as usize],
            nets: (0..cell_count).map(|cell| End { cell, offset: 0 }).collect(),
            links: arcs.iter().map(|&(net, cell)| Link { net, to: End { cell, offset: 0 } }).collect(),
            control_flow: false,
        }
    }
}
