//! The routes of edges.

use crate::geometry::Point;

/// Polylines of horizontal and vertical lines, in one allocation. Every inner point is a corner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Routes {
    ends: Vec<u32>,
    points: Vec<Point>,
}

impl Routes {
    /// The points of one route.
    pub fn get(&self, route: u32) -> &[Point] {
        let start = route.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.points[start as usize..self.ends[route as usize] as usize]
    }

    /// Every route, in order.
    pub fn iter(&self) -> impl Iterator<Item = &[Point]> {
        (0..self.ends.len() as u32).map(|route| self.get(route))
    }

    pub(super) fn points_mut(&mut self) -> &mut [Point] {
        &mut self.points
    }

    /// Continues the route being built to `point`: first sideways, then up or down.
    pub(super) fn line_to(&mut self, point: Point) {
        match self.points[self.ends.last().map_or(0, |&end| end as usize)..] {
            [.., last] if last == point => {}
            [.., last] if last.x != point.x && last.y != point.y => {
                self.line_to(Point::new(point.x, last.y));
                self.line_to(point);
            }
            [.., before, _] if before.x == point.x || before.y == point.y => {
                self.points.pop();
                self.line_to(point);
            }
            _ => self.points.push(point),
        }
    }

    pub(super) fn end_route(&mut self) {
        self.ends.push(self.points.len() as u32);
    }
}
