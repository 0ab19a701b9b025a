//! A camera that moves smoothly towards its target.

use crate::geometry::{Point, Rect, Size};
use crate::scene::Camera;
use crate::workspace::view::Viewport;

const FLIGHT_SECONDS: f64 = 1.0;

/// A move between two cameras that starts and ends slowly, and zooms out far enough to show both ends.
#[derive(Clone, Copy, Debug)]
struct CameraTransition {
    start: Camera,
    end: Camera,
    /// From 0 to 1.
    fraction: f64,
}

impl CameraTransition {
    fn get_camera(&self, viewport_size: Size) -> Camera {
        let Self { start, end, fraction } = *self;
        let count_screens = |axis: usize, length: i32| {
            (end.center[axis] - start.center[axis]).abs() * start.zoom.min(end.zoom) / f64::from(length)
        };
        let zoom_out =
            count_screens(0, viewport_size.width).max(count_screens(1, viewport_size.height)).max(1.0);
        let camera = start.towards(end, fraction * fraction * (3.0 - 2.0 * fraction));
        Camera { zoom: camera.zoom / zoom_out.powf((std::f64::consts::PI * fraction).sin()), ..camera }
    }
}

/// The camera on screen, and where it is going.
#[derive(Clone, Copy, Debug)]
pub struct CameraController {
    /// Where it is going.
    pub target: Viewport,
    camera: Camera,
    flight: Option<CameraTransition>,
}

impl CameraController {
    /// A camera at rest.
    pub fn new(viewport: Viewport) -> Self {
        Self { target: viewport, camera: viewport.camera, flight: None }
    }

    /// Where it is.
    pub fn get_current(&self) -> Viewport {
        Viewport { camera: self.camera, size: self.target.size }
    }

    /// Whether it has not arrived yet.
    pub fn is_moving(&self) -> bool {
        self.camera != self.target.camera
    }

    /// Whether the zoom is still changing.
    pub fn is_zooming(&self) -> bool {
        self.camera.zoom != self.target.camera.zoom
    }

    pub(super) fn advance(&mut self, seconds: f64) {
        // Any other target ends a flight.
        self.flight = self.flight.filter(|flight| flight.end == self.target.camera && self.is_moving());
        if let Some(flight) = &mut self.flight {
            flight.fraction += seconds / FLIGHT_SECONDS;
            self.camera =
                if flight.fraction < 1.0 { flight.get_camera(self.target.size) } else { flight.end };
            return;
        }
        let mut current = self.get_current();
        current.ease_towards(self.target.camera, seconds);
        self.camera = current.camera;
    }

    /// Moves to the target slowly. Without `is_continuous` there is no way across, so it zooms in from above.
    pub(super) fn start_flight(&mut self, is_continuous: bool) {
        let end = self.target.camera;
        if !is_continuous {
            self.camera = Camera { zoom: 0.7 * end.zoom, ..end };
        }
        self.flight = Some(CameraTransition { start: self.camera, end, fraction: 0.0 });
    }

    pub(super) fn jump_to_target(&mut self) {
        self.camera = self.target.camera;
    }

    /// Moves the current camera by `offset`, as when the drawing has moved under it.
    pub(super) fn shift_current(&mut self, offset: Point) {
        let mut current = self.get_current();
        current.shift(offset);
        self.camera = current.camera;
    }

    /// Follows the pointer at once.
    pub(super) fn drag(&mut self, delta: [f64; 2]) {
        self.camera = self.camera.dragged(delta);
        self.target.camera = self.camera;
    }

    /// Zooms about the point `offset` from the middle, but not so far out that `bounds` become a speck.
    pub(super) fn zoom(&mut self, factor: f64, offset: [f64; 2], bounds: Rect) {
        let target_zoom = self.target.camera.zoom;
        let min_zoom = (Camera::fitting(bounds, self.target.size).zoom / 2.0).min(target_zoom);
        self.target.camera = self.camera.zoomed(target_zoom * factor, min_zoom, offset);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_flight_zooms_out_and_ends_on_its_target() {
        let mut controller = CameraController::new(Viewport::new(Size::new(1000, 1000)));
        controller.target.camera.center = [20_000.0, 0.0];
        controller.start_flight(true);
        controller.advance(FLIGHT_SECONDS / 2.0);
        assert!(
            controller
                .get_current()
                .get_visible_area(0)
                .contains(Rect::spanning(Point::new(100, 0), Point::new(19_900, 0)))
        );
        controller.advance(FLIGHT_SECONDS / 2.0);
        assert!(!controller.is_moving());
    }
}
