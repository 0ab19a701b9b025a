//! A camera with the size of the area that it fills, and the rules that position it.

use crate::geometry::{Point, Rect, Size};
use crate::scene::{Camera, ViewTransform};

/// The least zoom at which a focused node is shown.
const FOCUS_ZOOM: f64 = 0.85;
/// Below this zoom a node in view is focused anyway, as its labels are too small.
const MIN_REVEAL_ZOOM: f64 = 0.5;
/// The distance to a target shrinks by a factor of `e` this many times a second.
const EASING_RATE: f64 = 16.0;

/// A camera, and the size of the area that it fills.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The position and the zoom.
    pub camera: Camera,
    /// In points.
    pub size: Size,
}

impl Viewport {
    /// A viewport of `size` points at the drawing's origin.
    pub fn new(size: Size) -> Self {
        Self { camera: Camera::on(Point::default(), 1.0), size }
    }

    /// The mapping from the drawing to points, from the viewport's corner.
    pub fn to_transform(self) -> ViewTransform {
        self.camera.to_view_transform(Rect::new(Point::default(), self.size), 1.0)
    }

    /// The part of the drawing that is visible, with `margin` points around it.
    pub fn get_visible_area(self, margin: i32) -> Rect {
        self.to_transform().visible_area(margin)
    }

    /// Shows all of `rect`.
    pub fn fit(&mut self, rect: Rect) {
        self.camera = Camera::fitting(rect, self.size);
    }

    /// Centres `rect`, at a zoom at which it can be read.
    pub fn focus(&mut self, rect: Rect) {
        let fitting = Camera::fitting(rect, self.size);
        self.camera = Camera { zoom: self.camera.zoom.max(FOCUS_ZOOM).min(fitting.zoom), ..fitting };
    }

    /// Like [`focus`](Self::focus), unless `rect` can already be read and is away from the border.
    pub fn reveal(&mut self, rect: Rect) {
        let inner_area = self.get_visible_area(-self.size.height.min(self.size.width) / 5);
        if self.camera.zoom < MIN_REVEAL_ZOOM || !inner_area.contains(rect) {
            self.focus(rect);
        }
    }

    /// Moves the camera by `offset`, as when the drawing has moved under it.
    pub fn shift(&mut self, offset: Point) {
        self.camera.center[0] += f64::from(offset.x);
        self.camera.center[1] += f64::from(offset.y);
    }

    /// Moves the camera towards `target` for `seconds`, slowing down as it gets near.
    pub fn ease_towards(&mut self, target: Camera, seconds: f64) {
        self.camera = self.camera.towards(target, 1.0 - (-EASING_RATE * seconds).exp());
        let is_near =
            |axis: usize| (self.camera.center[axis] - target.center[axis]).abs() * target.zoom < 0.5;
        if is_near(0) && is_near(1) && (self.camera.zoom / target.zoom - 1.0).abs() < 0.002 {
            self.camera = target;
        }
    }

    /// Centres `point`, but shows no more of the margin around a drawing of `drawing_size` than necessary.
    pub(super) fn center_within(&mut self, point: Point, drawing_size: Size) {
        self.camera = Camera::on(point, FOCUS_ZOOM);
        let axes = [(self.size.width, drawing_size.width), (self.size.height, drawing_size.height)];
        for (center, (viewport_length, drawing_length)) in self.camera.center.iter_mut().zip(axes) {
            let half_extent = f64::from(viewport_length - 48) / 2.0 / FOCUS_ZOOM;
            let length = f64::from(drawing_length);
            *center = if length <= 2.0 * half_extent {
                length / 2.0
            } else {
                center.clamp(half_extent, length - half_extent)
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn revealing_moves_the_camera_only_for_a_node_that_cannot_be_read() {
        let mut viewport = Viewport::new(Size::new(1000, 800));
        let before = viewport;
        viewport.reveal(Rect::new(Point::new(-50, -20), Size::new(100, 40)));
        assert_eq!(viewport, before);

        let distant = Rect::new(Point::new(5000, 9000), Size::new(100, 40));
        viewport.reveal(distant);
        assert_eq!(viewport.camera, Camera::on(distant.center(), 1.0));

        viewport.camera.zoom = 0.1;
        viewport.reveal(distant);
        assert_eq!(viewport.camera.zoom, FOCUS_ZOOM);
    }
}
