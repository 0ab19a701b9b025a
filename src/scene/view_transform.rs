//! The mapping from a drawing to pixels.

use crate::geometry::{Point, Rect};

/// The mapping from the coordinates of a drawing to the pixels of a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewTransform {
    /// The pixel of the drawing's origin. It is a whole pixel, so that panning does not shimmer.
    pub origin: [f64; 2],
    /// Pixels for each unit of the drawing.
    pub scale: f64,
    /// Points for each unit of the drawing, which decides the level of detail.
    pub zoom: f64,
    /// The pixels to draw.
    pub area: Rect,
}

impl ViewTransform {
    /// Pixels for each point.
    pub fn pixels_per_point(&self) -> f64 {
        self.scale / self.zoom
    }

    /// The pixel of a `point` of the drawing.
    pub fn map_point(&self, point: Point) -> [f64; 2] {
        [self.origin[0] + f64::from(point.x) * self.scale, self.origin[1] + f64::from(point.y) * self.scale]
    }

    /// The left, top, right and bottom of a `rect` of the drawing, in pixels.
    pub fn map_rect(&self, rect: Rect) -> [f64; 4] {
        let [left, top] = self.map_point(rect.origin());
        let [right, bottom] = self.map_point(Point::new(rect.right(), rect.bottom()));
        [left, top, right, bottom]
    }

    /// The part of the drawing that appears in [`area`](Self::area), or within `margin` pixels of it.
    pub fn visible_area(&self, margin: i32) -> Rect {
        // Far outside any drawing, yet the sum of two coordinates does not overflow.
        let limit = f64::from(i32::MAX / 2 - 1024);
        let unmap = |pixel: i32, axis: usize| {
            ((f64::from(pixel) - self.origin[axis]) / self.scale).clamp(-1e6, limit) as i32
        };
        let area = self.area.grown(margin);
        let top_left = Point::new(unmap(area.x, 0), unmap(area.y, 1));
        let bottom_right = Point::new(unmap(area.right(), 0), unmap(area.bottom(), 1));
        Rect::spanning(top_left, bottom_right).grown(1)
    }
}
