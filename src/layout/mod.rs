//! Sized boxes and edges in, geometry out. Nothing here knows about IR.
//!
//! Each open box is laid out on its own, innermost first, and is then one box with fixed ports to its
//! parent. Coordinates are integers, so a drawing is exact however far it runs from the origin, and the
//! same on any number of threads.
//!
//! ```
//! use weir::layout::{Diagram, Edge, Node, Size};
//!
//! let node = Node::leaf(Size::new(120, 40));
//! let edges = vec![Edge { from: 0, to: 1, net: 0 }];
//! let drawing = Diagram { nodes: vec![node; 2], edges, ..Diagram::default() }.lay_out();
//! assert!(drawing.boxes[0].bottom() < drawing.boxes[1].y);
//! assert_eq!(drawing.routes.get(0).len(), 2);
//! ```

mod frame;
mod nesting;
mod routes;
mod wrap;

pub use crate::geometry::Size;
pub use routes::Routes;

use crate::geometry::{Point, Rect};
use crate::task::{Cancellation, Cancelled};

/// Ports and lanes stand on multiples of this, so two wires either meet or are clearly apart.
const GRID: i32 = 6;
/// The distance between neighbouring lanes.
pub const LANE: i32 = 2 * GRID;

/// What to lay out.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    /// Parents come before their children. Among siblings, this order breaks ties.
    pub nodes: Vec<Node>,
    /// Edges enter a node left to right in this order, where that costs no crossing.
    pub edges: Vec<Edge>,
    /// The top level is a control-flow graph.
    pub control_flow: bool,
    /// Which way edges run.
    pub direction: Direction,
    /// Whether a long drawing continues in columns.
    pub wrap: Wrap,
}

/// A box to place.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The open node that holds this one.
    pub parent: Option<u32>,
    /// The least size of a leaf, which grows to fit its ports; the size of an open node's title.
    pub size: Size,
    /// Whether it holds other nodes.
    pub kind: Kind,
    /// It stays at the start of its parent instead of moving next to its first user.
    pub leads: bool,
}

/// Whether a node holds others.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// A closed box.
    Leaf {
        /// The room that each entering edge needs.
        input_pitch: i32,
        /// The room that each leaving net needs.
        output_pitch: i32,
    },
    /// A box round its children.
    Open {
        /// The children are blocks, so what follows a loop stands after all of its body.
        control_flow: bool,
    },
}

impl Node {
    /// A closed box at the top level, whose ports need no room for labels.
    pub fn leaf(size: Size) -> Self {
        Self { parent: None, size, kind: Kind::Leaf { input_pitch: LANE, output_pitch: LANE }, leads: false }
    }
}

/// A connection between two nodes. An end that is an open node lies on its border.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The node it leaves.
    pub from: u32,
    /// The node it enters.
    pub to: u32,
    /// Edges of one net have the same `from`, and share a port and a lane. Nets are numbered from 0.
    pub net: u32,
}

/// Which way edges run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// Top to bottom.
    #[default]
    Down,
    /// Left to right.
    Right,
}

/// Whether a long drawing continues in columns, as text does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// Where it makes the whole much larger on a screen.
    Auto,
    /// Where it makes the whole any larger on a screen.
    Always,
    /// Never.
    #[default]
    Never,
}

/// Where everything is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// One for each node.
    pub boxes: Vec<Rect>,
    /// One for each edge, from port to port, made of horizontal and vertical lines.
    pub routes: Routes,
    /// Everything lies between the origin and this.
    pub size: Size,
    /// It continues in columns.
    pub is_wrapped: bool,
}

/// Where a node is in a diagram that [grows](Diagram::grow).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GridPosition {
    row: i32,
    x: i32,
}

/// The result of [`Diagram::grow`].
#[derive(Clone, Debug, Default)]
pub struct IncrementalLayout {
    /// The geometry.
    pub drawing: Drawing,
    /// The position of each node, to pass in when the diagram next changes.
    pub positions: Vec<GridPosition>,
}

impl From<frame::FrameLayout> for Drawing {
    fn from(frame::FrameLayout { boxes, routes, size, is_wrapped, .. }: frame::FrameLayout) -> Self {
        Self { boxes, routes, size, is_wrapped }
    }
}

impl Diagram {
    /// Places the nodes and routes the edges, in time close to linear in their number.
    pub fn lay_out(&self) -> Drawing {
        Cancellation::run_to_completion(|cancellation| self.lay_out_cancellable(cancellation))
    }

    /// Like [`lay_out`](Self::lay_out), but stops soon after `cancellation` is triggered.
    pub fn lay_out_cancellable(&self, cancellation: &Cancellation) -> Result<Drawing, Cancelled> {
        Ok(self.orient_drawing(nesting::lay_out(self, cancellation)?))
    }

    /// Lays out a diagram with no open nodes so that those with a `known` position stay there, and the others
    /// appear beside a neighbour, unless there are thousands.
    pub fn grow(
        &self,
        known: &[Option<GridPosition>],
        cancellation: &Cancellation,
    ) -> Result<IncrementalLayout, Cancelled> {
        let layout = nesting::build_top_frame(self, cancellation)?.grow(known, cancellation)?;
        Ok(IncrementalLayout { drawing: self.orient_drawing(layout.drawing), ..layout })
    }

    /// Everything is laid out downward, and transposed if it is to run to the right.
    fn orient_drawing(&self, mut drawing: Drawing) -> Drawing {
        if self.direction == Direction::Right {
            for rect in &mut drawing.boxes {
                *rect = rect.transposed();
            }
            for point in drawing.routes.points_mut() {
                *point = Point::new(point.y, point.x);
            }
            drawing.size = drawing.size.transposed();
        }
        drawing
    }
}

fn round_up(length: i32, step: i32) -> i32 {
    (length + step - 1).div_euclid(step) * step
}
