//! The part of `weir bench` that times frames while the camera moves.

use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::geometry::{Point, Size};
use crate::render::Offscreen;
use crate::scene::{Camera, FrameParams, Scene, Theme};
use crate::task::measure_time;
use crate::workspace::view::{DisplayedView, Viewport};

const FRAMES_PER_VIEW: usize = 200;
/// The zooms of the middle and close views: for each, the furthest, and so busiest, that a wheel reaches.
const MIDDLE_ZOOM: f64 = 0.36;
const CLOSE_ZOOM: f64 = 0.75;

/// Draws one scene from many cameras.
pub struct FrameTimer<'a> {
    pub target: &'a mut Offscreen,
    pub displayed: &'a DisplayedView,
}

impl FrameTimer<'_> {
    fn create_params(displayed: &DisplayedView, viewport: Viewport) -> FrameParams<'_> {
        FrameParams::new(&displayed.built.scene, &displayed.highlights, &Theme::DARK, viewport.to_transform())
    }

    fn draw(&mut self, frame: &FrameParams) -> anyhow::Result<()> {
        self.target.draw(frame, &frame.build_display_list(&self.displayed.built.graph))?;
        Ok(())
    }

    /// Draws the complete first picture.
    pub fn draw_first_frame(&mut self) -> anyhow::Result<()> {
        let size = self.target.size();
        self.draw(&Self::create_params(
            self.displayed,
            Viewport { camera: self.displayed.built.get_initial_camera(size), size },
        ))
    }

    /// The name of each view, and the times of its frames.
    pub fn measure_views(&mut self) -> anyhow::Result<Vec<(&'static str, Vec<Duration>)>> {
        let size = self.target.size();
        let scene = &self.displayed.built.scene;
        let whole = Camera::fitting(scene.bounds(), size);
        let [middle, close] =
            [MIDDLE_ZOOM, CLOSE_ZOOM].map(|zoom| Camera::on(find_busiest_point(scene, size, zoom), zoom));
        let outside = Camera::on(Point::new(-100_000, -100_000), 1.0);
        // A circle through the position, at about the speed of a brisk drag.
        let circle_around = |camera: Camera| {
            move |fraction: f64| {
                let (sin, cos) = (fraction * 2.0 * std::f64::consts::TAU).sin_cos();
                camera.dragged([300.0 * sin, 300.0 * (1.0 - cos) - 150.0])
            }
        };
        let zoom_in_and_out =
            |fraction: f64| whole.towards(Camera { zoom: 2.0, ..close }, 1.0 - (2.0 * fraction - 1.0).abs());
        Ok(vec![
            ("empty", self.measure_path(circle_around(outside), false)?),
            ("overview", self.measure_path(circle_around(whole), false)?),
            ("middle", self.measure_path(circle_around(middle), false)?),
            ("close", self.measure_path(circle_around(close), false)?),
            ("zooming", self.measure_path(zoom_in_and_out, true)?),
        ])
    }

    fn measure_path(
        &mut self,
        path: impl Fn(f64) -> Camera,
        is_zooming: bool,
    ) -> anyhow::Result<Vec<Duration>> {
        let mut durations = vec![Duration::ZERO; FRAMES_PER_VIEW];
        for (index, duration) in durations.iter_mut().enumerate() {
            let viewport =
                Viewport { camera: path(index as f64 / FRAMES_PER_VIEW as f64), size: self.target.size() };
            let frame = FrameParams {
                is_zooming,
                is_interactive: true,
                ..Self::create_params(self.displayed, viewport)
            };
            measure_time(duration, || self.draw(&frame))?;
        }
        Ok(durations)
    }
}

/// The centre of mass of the nodes in the screenful that has most.
fn find_busiest_point(scene: &Scene, size: Size, zoom: f64) -> Point {
    let [width, height] = [size.width, size.height].map(|pixels| (f64::from(pixels) / zoom).ceil() as i32);
    let mut cells: FxHashMap<(i32, i32), CellSum> = FxHashMap::default();
    for center in scene.drawing.boxes.iter().map(|rect| rect.center()) {
        let cell = cells.entry((center.x / width, center.y / height)).or_default();
        cell.count += 1;
        cell.x += i64::from(center.x);
        cell.y += i64::from(center.y);
    }
    cells.into_values().max().map_or(Point::default(), |cell| {
        Point::new((cell.x / cell.count) as i32, (cell.y / cell.count) as i32)
    })
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct CellSum {
    count: i64,
    x: i64,
    y: i64,
}
