//! The position and the zoom of a view. Both are `f64`: a drawing is millions of units tall, and only distances on
//! the screen are narrowed to `f32`.

use super::level_of_detail::NEAR_ZOOM;
use super::view_transform::ViewTransform;
use crate::geometry::{Point, Rect, Size};

const MAX_ZOOM: f64 = 6.0;
/// The greatest zoom that fitting chooses, so that a small graph is not magnified.
const MAX_FIT_ZOOM: f64 = 1.4;
/// The margin around a rectangle that is fitted, in points.
const MARGIN: i32 = 24;

/// A position in a drawing, and a zoom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The position in the drawing that is in the middle of the viewport.
    pub center: [f64; 2],
    /// Points on the screen for each unit of the drawing.
    pub zoom: f64,
}

impl Camera {
    /// A camera centred on `point`.
    pub fn on(point: Point, zoom: f64) -> Self {
        Self { center: [point.x.into(), point.y.into()], zoom }
    }

    /// The camera that shows all of `rect` in a viewport of `viewport_size` points.
    pub fn fitting(rect: Rect, viewport_size: Size) -> Self {
        let subtract_margins = |length: i32| (length - 2 * MARGIN).max(length / 2).max(1);
        let inner_size =
            Size::new(subtract_margins(viewport_size.width), subtract_margins(viewport_size.height));
        Self::on(rect.center(), rect.size().zoom_to_fit(inner_size).min(MAX_FIT_ZOOM))
    }

    /// The camera that shows in a viewport of `new_size` what this one shows in one of `old_size`. A near view
    /// stays near.
    pub fn refitted(self, old_size: Size, new_size: Size) -> Self {
        let min_zoom = if self.zoom >= NEAR_ZOOM { NEAR_ZOOM } else { 1e-6 };
        Self { zoom: (self.zoom * old_size.zoom_to_fit(new_size)).clamp(min_zoom, MAX_ZOOM), ..self }
    }

    /// The position in the drawing that appears `offset` points from the middle of the viewport.
    pub fn world_at(self, offset: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.center[axis] + offset[axis] / self.zoom)
    }

    /// The camera after the drawing is dragged by `delta` points.
    pub fn dragged(self, delta: [f64; 2]) -> Self {
        Self { center: self.world_at(delta.map(|length| -length)), ..self }
    }

    /// The camera at `zoom`, or at `min_zoom` if that is greater. The position at `offset` stays there.
    pub fn zoomed(self, zoom: f64, min_zoom: f64, offset: [f64; 2]) -> Self {
        Self { center: self.world_at(offset), zoom: zoom.max(min_zoom).min(MAX_ZOOM) }.dragged(offset)
    }

    /// The interpolation from this camera, at `fraction` 0, to `target`, at 1. A position that both show at the
    /// same offset stays there.
    pub fn towards(self, target: Self, fraction: f64) -> Self {
        let zoom = self.zoom * (target.zoom / self.zoom).powf(fraction);
        let span = 1.0 / target.zoom - 1.0 / self.zoom;
        let pan_fraction =
            if (span * zoom).abs() < 1e-6 { fraction } else { (1.0 / zoom - 1.0 / self.zoom) / span };
        let center =
            [0, 1].map(|axis| self.center[axis] + pan_fraction * (target.center[axis] - self.center[axis]));
        Self { center, zoom }
    }

    /// The mapping onto `area`, which is a part of the target, in pixels.
    pub fn to_view_transform(self, area: Rect, pixels_per_point: f64) -> ViewTransform {
        let scale = self.zoom * pixels_per_point;
        let middle = [area.center().x, area.center().y];
        let origin = [0, 1].map(|axis| (f64::from(middle[axis]) - self.center[axis] * scale).round());
        ViewTransform { origin, scale, zoom: self.zoom, area }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEWPORT: Rect = Rect { x: 0, y: 0, width: 800, height: 600 };

    fn assert_near(actual: [f64; 2], expected: [f64; 2]) {
        assert!(
            (actual[0] - expected[0]).hypot(actual[1] - expected[1]) < 1e-6,
            "{actual:?} != {expected:?}"
        );
    }

    #[test]
    fn fitting_shows_the_whole_rectangle_and_does_not_magnify_a_small_one() {
        let tall = Rect { x: 500, y: -200, width: 300, height: 3_000_000 };
        let transform = Camera::fitting(tall, VIEWPORT.size()).to_view_transform(VIEWPORT, 1.0);
        let [_, top, _, bottom] = transform.map_rect(tall);
        assert_near([top.round(), bottom.round()], [24.0, 576.0]);
        assert!(transform.visible_area(0).contains(tall));
        assert_eq!(
            Camera::fitting(Rect { width: 10, height: 10, ..tall }, VIEWPORT.size()).zoom,
            MAX_FIT_ZOOM
        );
    }

    #[test]
    fn zooming_is_clamped_and_keeps_the_position_under_the_pointer() {
        let camera = Camera::on(Point::new(70, 2_000_000), 0.5);
        let offset = [130.0, -45.0];
        for (requested, expected) in [(2.0, 2.0), (1e-9, 0.01), (100.0, MAX_ZOOM)] {
            let zoomed = camera.zoomed(requested, 0.01, offset);
            assert_eq!(zoomed.zoom, expected);
            assert_near(zoomed.world_at(offset), camera.world_at(offset));
        }
    }

    #[test]
    fn interpolation_keeps_the_fixed_point_of_a_zoom() {
        let start = Camera::on(Point::new(400, 900), 0.1);
        let offset = [200.0, 100.0];
        let end = start.zoomed(1.6, 0.0, offset);
        for fraction in [0.0, 0.3, 1.0] {
            assert_near(start.towards(end, fraction).world_at(offset), start.world_at(offset));
        }
        assert!((start.towards(end, 0.5).zoom - 0.4).abs() < 1e-9);
    }

    #[test]
    fn interpolation_at_a_constant_zoom_is_linear() {
        let start = Camera::on(Point::new(0, 0), 1.0);
        assert_near(start.towards(Camera::on(Point::new(100, -40), 1.0), 0.25).center, [25.0, -10.0]);
    }

    #[test]
    fn a_near_view_stays_near_in_a_smaller_viewport() {
        let refit =
            |zoom| Camera::on(Point::default(), zoom).refitted(VIEWPORT.size(), Size::new(400, 300)).zoom;
        assert_eq!(refit(1.0), NEAR_ZOOM);
        assert_eq!(refit(0.5), 0.25);
    }

    #[test]
    fn the_origin_is_on_a_whole_pixel_far_from_the_center() {
        let camera = Camera { center: [0.3, 30_000_000.7], zoom: 1.0 };
        let transform = camera.to_view_transform(VIEWPORT, 2.0);
        assert_eq!(transform.map_point(Point::new(0, 30_000_001)), [399.0, 301.0]);
    }
}
