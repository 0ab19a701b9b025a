//! Cuts a diagram into one frame for each open node, lays those out from the inside, and joins the results.
//!
//! A net crosses an open node's border at one point, however many of its edges do.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::frame::{Cell, End, Frame, FrameLayout, Link, Pin, Ports};
use super::{Diagram, Direction, Drawing, GRID, Kind, LANE, Routes, round_up, wrap};
use crate::buckets::numbered;
use crate::geometry::{Point, Size};
use crate::task::{Cancellation, Cancelled};

/// Between an open node's border and its children.
const PADDING: i32 = 18;

pub fn lay_out(diagram: &Diagram, cancellation: &Cancellation) -> Result<Drawing, Cancelled> {
    let mut tree = LevelTree::new(diagram);
    let mut legs = Vec::new();
    let mut leg_ends = Vec::with_capacity(diagram.edges.len());
    for index in 0..diagram.edges.len() {
        cancellation.check()?;
        tree.add_edge(index, &mut legs);
        leg_ends.push(legs.len());
    }
    let mut layouts = tree.lay_out_levels(cancellation)?;
    let top = &mut layouts.distinct[layouts.indices[0]];
    wrap::wrap_into_columns(top, diagram.wrap, diagram.direction, cancellation)?;
    if tree.levels.len() == 1 {
        return Ok(std::mem::take(top).into());
    }

    let mut origins = vec![Point::default(); tree.levels.len()];
    let mut boxes = Vec::with_capacity(diagram.nodes.len());
    for location in &tree.locations {
        let rect = layouts.get(location.level as usize).boxes[location.cell as usize]
            .moved(origins[location.level as usize]);
        if let Some(inner) = location.inner {
            origins[inner as usize] = rect.origin() + tree.levels[inner as usize].inset;
        }
        boxes.push(rect);
    }
    let mut routes = Routes::default();
    for (start, end) in std::iter::once(0).chain(leg_ends.iter().copied()).zip(&leg_ends) {
        cancellation.check()?;
        for &Leg { level, link } in &legs[start..*end] {
            let points = layouts.get(level as usize).routes.get(link);
            for &point in points {
                routes.line_to(point + origins[level as usize]);
            }
        }
        routes.end_route();
    }
    Ok(Drawing { boxes, routes, size: layouts.get(0).size, is_wrapped: layouts.get(0).is_wrapped })
}

/// The one frame of a diagram that has no open nodes.
pub fn build_top_frame(diagram: &Diagram, cancellation: &Cancellation) -> Result<Frame, Cancelled> {
    let mut tree = LevelTree::new(diagram);
    for edge in 0..diagram.edges.len() {
        cancellation.check()?;
        tree.add_edge(edge, &mut Vec::new());
    }
    Ok(tree.levels.swap_remove(0).frame)
}

/// The top level, or the inside of an open node.
#[derive(Default)]
struct Level {
    frame: Frame,
    /// The open node.
    owner: Option<u32>,
    depth: u32,
    /// From the owner's corner to the frame's origin.
    inset: Point,
}

/// The level and the cell of a node.
#[derive(Clone, Copy)]
struct NodeLocation {
    level: u32,
    cell: u32,
    /// The level inside an open node.
    inner: Option<u32>,
}

/// A link of a level's frame: one part of an edge's route.
#[derive(Clone, Copy)]
struct Leg {
    level: u32,
    link: u32,
}

/// How a net of the diagram continues in a level other than its first.
#[derive(Clone, Copy)]
struct BorderCrossing {
    /// The net in that level's frame.
    net: u32,
    /// The leg that leads to the border.
    leg: Leg,
}

/// The layouts of all levels. Levels with equal frames share one.
struct LevelLayouts {
    distinct: Vec<FrameLayout>,
    /// For each level, an index into `distinct`.
    indices: Vec<usize>,
}

impl LevelLayouts {
    fn get(&self, level: usize) -> &FrameLayout {
        &self.distinct[self.indices[level]]
    }
}

/// An open node, as a cell of its parent's frame.
#[derive(Clone, Copy)]
struct OpenCell {
    cell: u32,
    inner_level: usize,
}

/// While frames are built, the `offset` of an end on an open node names a border cell of the inner frame.
struct LevelTree<'a> {
    diagram: &'a Diagram,
    levels: Vec<Level>,
    locations: Vec<NodeLocation>,
    /// For each net of the diagram, the net that it is in the frame where it starts.
    source_nets: Vec<Option<u32>>,
    /// By net of the diagram and level, how the net reaches that level.
    crossings: FxHashMap<(u32, u32), BorderCrossing>,
}

impl<'a> LevelTree<'a> {
    fn new(diagram: &'a Diagram) -> Self {
        let frame = |control_flow| Frame { control_flow, ..Frame::default() };
        let mut levels = vec![Level { frame: frame(diagram.control_flow), ..Level::default() }];
        let mut locations: Vec<NodeLocation> = Vec::with_capacity(diagram.nodes.len());
        for (index, node) in numbered(&diagram.nodes) {
            let level = node.parent.and_then(|parent| locations[parent as usize].inner).unwrap_or(0);
            let (ports, inner) = match node.kind {
                Kind::Leaf { input_pitch, output_pitch } => (Ports::Free { input_pitch, output_pitch }, None),
                Kind::Open { control_flow } => {
                    let depth = levels[level as usize].depth + 1;
                    levels.push(Level {
                        frame: frame(control_flow),
                        owner: Some(index),
                        depth,
                        ..Level::default()
                    });
                    (Ports::Fixed { axis: 0 }, Some(levels.len() as u32 - 1))
                }
            };
            let size = if diagram.direction == Direction::Down { node.size } else { node.size.transposed() };
            let cells = &mut levels[level as usize].frame.cells;
            locations.push(NodeLocation { level, cell: cells.len() as u32, inner });
            cells.push(Cell { size, ports, pin: if node.leads { Pin::High } else { Pin::None } });
        }
        let nets = diagram.edges.iter().map(|edge| edge.net as usize + 1).max().unwrap_or(0);
        Self { diagram, levels, locations, source_nets: vec![None; nets], crossings: FxHashMap::default() }
    }

    /// The location of the open node whose inside `level` is.
    fn get_owner_location(&self, level: u32) -> NodeLocation {
        self.locations[self.levels[level as usize].owner.expect("the top level is inside nothing") as usize]
    }

    /// Adds an edge to each frame that it passes through, and lists its legs in order.
    fn add_edge(&mut self, edge: usize, legs: &mut Vec<Leg>) {
        let edge = self.diagram.edges[edge];
        let (from, to) = (self.locations[edge.from as usize], self.locations[edge.to as usize]);
        let mut net = self.source_nets[edge.net as usize].unwrap_or_else(|| {
            let end = self.add_end(from, Pin::Exit);
            self.add_net(from.level, end)
        });
        self.source_nets[edge.net as usize] = Some(net);

        let mut level = from.level;
        let mut target_level = to.level;
        let mut descent = Vec::new();
        while level != target_level {
            if self.levels[level as usize].depth < self.levels[target_level as usize].depth {
                descent.push(target_level);
                target_level = self.get_owner_location(target_level).level;
            } else {
                let location = self.get_owner_location(level);
                net = self.cross_border(edge.net, location.level, legs, |tree| {
                    let outside = tree.add_end(location, Pin::Exit);
                    let leg = tree.add_link(level, net, End { cell: outside.offset as u32, offset: 0 });
                    BorderCrossing { net: tree.add_net(location.level, outside), leg }
                });
                level = location.level;
            }
        }
        for inner in descent.into_iter().rev() {
            net = self.cross_border(edge.net, inner, legs, |tree| {
                let outside = tree.add_end(tree.get_owner_location(inner), Pin::Entry);
                let leg = tree.add_link(level, net, outside);
                BorderCrossing {
                    net: tree.add_net(inner, End { cell: outside.offset as u32, offset: 0 }),
                    leg,
                }
            });
            level = inner;
        }
        let end = self.add_end(to, Pin::Entry);
        legs.push(self.add_link(level, net, end));
    }

    /// The frame's net for a diagram's net in `level`, which `create_crossing` makes on the first visit.
    fn cross_border(
        &mut self,
        net: u32,
        level: u32,
        legs: &mut Vec<Leg>,
        create_crossing: impl FnOnce(&mut Self) -> BorderCrossing,
    ) -> u32 {
        let crossing = self.crossings.get(&(net, level)).copied().unwrap_or_else(|| create_crossing(self));
        self.crossings.insert((net, level), crossing);
        legs.push(crossing.leg);
        crossing.net
    }

    /// A new end on a node, with a point on its border if it is open.
    fn add_end(&mut self, location: NodeLocation, side: Pin) -> End {
        let Some(inner) = location.inner else { return End { cell: location.cell, offset: 0 } };
        let cells = &mut self.levels[inner as usize].frame.cells;
        cells.push(Cell::on_border(side));
        End { cell: location.cell, offset: cells.len() as i32 - 1 }
    }

    fn add_net(&mut self, level: u32, end: End) -> u32 {
        let nets = &mut self.levels[level as usize].frame.nets;
        nets.push(end);
        nets.len() as u32 - 1
    }

    fn add_link(&mut self, level: u32, net: u32, to: End) -> Leg {
        let links = &mut self.levels[level as usize].frame.links;
        links.push(Link { net, to });
        Leg { level, link: links.len() as u32 - 1 }
    }

    /// Lays out the levels from the deepest to the top, and those of one depth in parallel.
    fn lay_out_levels(&mut self, cancellation: &Cancellation) -> Result<LevelLayouts, Cancelled> {
        let depths: Vec<u32> = self.levels.iter().map(|level| level.depth).collect();
        let mut deepest_first: Vec<usize> = (0..self.levels.len()).collect();
        deepest_first.sort_by_key(|&level| std::cmp::Reverse(depths[level]));
        let mut open_cells = vec![Vec::new(); self.levels.len()];
        for location in &self.locations {
            if let Some(inner) = location.inner {
                open_cells[location.level as usize]
                    .push(OpenCell { cell: location.cell, inner_level: inner as usize });
            }
        }
        let mut layouts = LevelLayouts { distinct: Vec::new(), indices: vec![0; self.levels.len()] };
        for batch in deepest_first.chunk_by(|&a, &b| depths[a] == depths[b]) {
            for &level in batch {
                cancellation.check()?;
                self.fix_open_cells(level, &open_cells[level], &layouts);
            }
            let mut indices_by_frame = FxHashMap::default();
            let mut frames = Vec::new();
            for &level in batch {
                cancellation.check()?;
                let frame = &self.levels[level].frame;
                let new_index = layouts.distinct.len() + frames.len();
                // A single frame has no equal, and may be expensive to hash.
                let index = if batch.len() == 1 {
                    new_index
                } else {
                    *indices_by_frame.entry(frame).or_insert(new_index)
                };
                if index == new_index {
                    frames.push(frame);
                }
                layouts.indices[level] = index;
            }
            let results = frames.into_par_iter().map(|frame| frame.lay_out(cancellation));
            layouts.distinct.extend(results.collect::<Result<Vec<_>, _>>()?);
        }
        Ok(layouts)
    }

    /// Gives the `open_cells` of `level` the sizes and the fixed ports of their finished `layouts`.
    fn fix_open_cells(&mut self, level: usize, open_cells: &[OpenCell], layouts: &LevelLayouts) {
        if open_cells.is_empty() {
            return;
        }
        for &OpenCell { cell, inner_level } in open_cells {
            let layout = layouts.get(inner_level);
            let title = self.levels[level].frame.cells[cell as usize].size;
            let inset = compute_inset(&self.levels[inner_level].frame, layout, title, self.diagram.direction);
            self.levels[inner_level].inset = inset;
            let width = (inset.x + layout.size.width + PADDING).max(title.width + LANE);
            let height = (inset.y + layout.size.height + PADDING).max(title.height + LANE);
            let cell = &mut self.levels[level].frame.cells[cell as usize];
            cell.size = Size::new(round_up(width, GRID), height);
            cell.ports = Ports::Fixed { axis: inset.x + layout.axis };
        }
        let Frame { nets, links, .. } = &mut self.levels[level].frame;
        for end in nets.iter_mut().chain(links.iter_mut().map(|link| &mut link.to)) {
            if let Ok(index) = open_cells.binary_search_by_key(&end.cell, |open| open.cell) {
                let layout = layouts.get(open_cells[index].inner_level);
                end.offset = layout.boxes[end.offset as usize].x - layout.axis;
            }
        }
    }
}

/// The origin of `frame` in its open node, which leaves space for a `title` that no entering edge crosses.
fn compute_inset(frame: &Frame, layout: &FrameLayout, title: Size, direction: Direction) -> Point {
    match direction {
        Direction::Down => {
            let entries = frame.cells.iter().zip(&layout.boxes).filter(|(cell, _)| cell.pin == Pin::Entry);
            let first_entry_x = entries.map(|(_, rect)| rect.x).min();
            let min_x = first_entry_x.map_or(0, |x| round_up(title.width + GRID - x, GRID));
            Point::new(PADDING.max(min_x), title.height + GRID)
        }
        Direction::Right => Point::new(round_up(title.width + GRID, GRID), PADDING),
    }
}
