//! Continues a long drawing in columns, so that all of it fills a screen.
//!
//! Wires that cross a cut turn under their column, climb beside it and come down over the next, in order.

use super::frame::FrameLayout;
use super::{Direction, LANE, Routes, Wrap};
use crate::geometry::{Point, Size};
use crate::task::{Cancellation, Cancelled};

/// The shape to fill.
const SCREEN: Size = Size::new(1920, 1080);
/// Beside a column.
const MARGIN: i32 = 3 * LANE;
/// [`Wrap::Auto`] wraps a drawing that fits the screen only below this zoom, if that gains this factor.
const SMALL: f64 = 0.4;
const WORTHWHILE: f64 = 1.8;
/// How often routes may cross a cut, beyond once each. Every route holds its own corners, so a value that is
/// used all down a long drawing would take memory for each user in each column.
const MAX_CROSSINGS: f64 = 500_000.0;

pub fn wrap_into_columns(
    layout: &mut FrameLayout,
    wrap: Wrap,
    direction: Direction,
    cancellation: &Cancellation,
) -> Result<(), Cancelled> {
    let screen = if direction == Direction::Down { SCREEN } else { SCREEN.transposed() };
    let zoom = layout.size.zoom_to_fit(screen);
    let gain = match wrap {
        Wrap::Auto if zoom < SMALL => WORTHWHILE,
        Wrap::Always => 1.0,
        _ => return Ok(()),
    };
    let pitch = f64::from(layout.size.width + 2 * MARGIN + 4 * LANE);
    let height = f64::from(layout.size.height);
    let fall = |route: &[Point]| f64::from(route[0].y.abs_diff(route[route.len() - 1].y));
    let routes_per_cut = layout.routes.iter().map(fall).sum::<f64>() / height;
    let affordable = (MAX_CROSSINGS + layout.routes.iter().count() as f64) / routes_per_cut;
    let count = (height * f64::from(screen.width) / f64::from(screen.height) / pitch).sqrt().min(affordable);
    if count.round() < gain.max(2.0) {
        return Ok(());
    }
    let columns = Columns::new(layout, count.round() as i32, cancellation)?;
    if columns.size.zoom_to_fit(screen) > gain * zoom {
        columns.apply(layout, cancellation)?;
    }
    Ok(())
}

struct Columns {
    /// The y at which each column but the last ends.
    cuts: Vec<i32>,
    /// The x of the wires that cross each cut, sorted.
    crossing: Vec<Vec<i32>>,
    /// How far each column moves.
    shifts: Vec<Point>,
    /// Where the first wire climbs after each column.
    risers: Vec<i32>,
    size: Size,
}

impl Columns {
    fn new(layout: &FrameLayout, count: i32, cancellation: &Cancellation) -> Result<Self, Cancelled> {
        let even =
            (1..count).map(|cut| (i64::from(layout.size.height) * i64::from(cut) / i64::from(count)) as i32);
        // Near each even cut, the one that fewest wires cross.
        let tolerance = (layout.size.height / count / 12).min(2000);
        let thinnest = |y: i32| {
            let first = layout.cuts.partition_point(|cut| cut.y < y - tolerance).saturating_sub(1);
            let last = layout.cuts.partition_point(|cut| cut.y < y + tolerance);
            let near = layout.cuts.iter().take(last + 1).skip(first);
            near.min_by_key(|cut| (cut.crossing_count, cut.y.abs_diff(y))).map(|cut| cut.y)
        };
        let mut cuts: Vec<i32> = even.filter_map(thinnest).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let column_at = |y: i32| cuts.partition_point(|&cut| cut < y);

        let mut crossing = vec![Vec::new(); cuts.len()];
        let mut sides = vec![(i32::MAX, 0); cuts.len() + 1];
        let mut widen =
            |column: usize, x: i32| sides[column] = (sides[column].0.min(x), sides[column].1.max(x));
        for rect in &layout.boxes {
            widen(column_at(rect.y), rect.x);
            widen(column_at(rect.y), rect.right());
        }
        for line in layout.routes.iter().flat_map(|route| route.windows(2)) {
            cancellation.check()?;
            let (first, last) = (column_at(line[0].y.min(line[1].y)), column_at(line[0].y.max(line[1].y)));
            for column in first..=last {
                widen(column, line[0].x);
            }
            for wires in &mut crossing[first..last] {
                wires.push(line[0].x);
            }
        }
        for wires in &mut crossing {
            wires.sort_unstable();
            wires.dedup();
        }

        let head = crossing.iter().map(|wires| wires.len() as i32 * LANE).max().unwrap_or(0);
        let mut columns =
            Self { cuts, crossing, shifts: Vec::new(), risers: Vec::new(), size: Size::default() };
        let mut x = 0;
        for (column, (left, right)) in sides.into_iter().enumerate() {
            let top = column.checked_sub(1).map_or(0, |cut| columns.cuts[cut]);
            let bottom = columns.cuts.get(column).copied().unwrap_or(layout.size.height);
            let bundle = columns.crossing.get(column).map_or(0, |wires| wires.len() as i32 * LANE);
            columns.shifts.push(Point::new(x - left, head - top));
            x += right - left;
            columns.size = Size::new(x, columns.size.height.max(head + bottom - top + bundle));
            columns.risers.push(x + MARGIN);
            x += 2 * MARGIN + bundle;
        }
        Ok(columns)
    }

    fn column_at(&self, y: i32) -> usize {
        self.cuts.partition_point(|&cut| cut < y)
    }

    /// The corners by which the wire at `x` gets from one side of a cut to the other, downward.
    fn detour(&self, cut: usize, x: i32) -> [Point; 4] {
        let wires = &self.crossing[cut];
        let from_left = wires.partition_point(|&other| other < x) as i32;
        let from_right = wires.len() as i32 - 1 - from_left;
        let (before, after) = (self.shifts[cut], self.shifts[cut + 1]);
        let under = self.cuts[cut] + before.y + from_right * LANE;
        let over = self.cuts[cut] + after.y - (from_right + 1) * LANE;
        let riser = self.risers[cut] + from_right * LANE;
        [(x + before.x, under), (riser, under), (riser, over), (x + after.x, over)]
            .map(|(x, y)| Point::new(x, y))
    }

    fn apply(&self, layout: &mut FrameLayout, cancellation: &Cancellation) -> Result<(), Cancelled> {
        for rect in &mut layout.boxes {
            *rect = rect.moved(self.shifts[self.column_at(rect.y)]);
        }
        let mut routes = Routes::default();
        for route in layout.routes.iter() {
            cancellation.check()?;
            let mut column = self.column_at(route[0].y);
            for &point in route {
                let target_column = self.column_at(point.y);
                let downward = (column..target_column).flat_map(|cut| self.detour(cut, point.x));
                let upward =
                    (target_column..column).rev().flat_map(|cut| self.detour(cut, point.x).into_iter().rev());
                for corner in downward.chain(upward) {
                    routes.line_to(corner);
                }
                column = target_column;
                routes.line_to(point + self.shifts[column]);
            }
            routes.end_route();
        }
        layout.routes = routes;
        layout.size = self.size;
        layout.is_wrapped = true;
        Ok(())
    }
}
