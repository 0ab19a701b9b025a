//! The whole interface drawn with no window, for screenshots and benchmarks.

use std::time::Duration;

use super::app::App;
use super::painter::Painter;
use crate::render::{Error, Offscreen};

const IDLE_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_WAITED_FRAMES: usize = 20_000;

/// An [`App`] that is run and drawn frame by frame.
pub struct Headless {
    /// The interface.
    pub app: App,
    /// What the last frame drew.
    pub target: Offscreen,
    painter: Painter,
    frame_count: u32,
}

impl Headless {
    /// Draws `app` into `target`, at one pixel for each point.
    pub fn new(app: App, target: Offscreen) -> Self {
        Self {
            painter: Painter::new(target.gpu(), target.texture().format(), &app),
            app,
            target,
            frame_count: 0,
        }
    }

    /// Goes on in another target, as the window does when its graphics device is lost.
    pub fn move_to(&mut self, target: Offscreen) {
        self.painter = Painter::take_over(target.gpu(), target.texture().format(), &mut self.app);
        self.target = target;
    }

    /// Runs a sixtieth of a second, and waits until it is drawn.
    pub fn run_frame(&mut self, events: Vec<egui::Event>) -> Result<(), Error> {
        self.frame_count += 1;
        let size = egui::vec2(self.target.size().width as f32, self.target.size().height as f32);
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        let input = egui::RawInput {
            screen_rect,
            events,
            time: Some(f64::from(self.frame_count) / 60.0),
            ..Default::default()
        };
        let mut output = self.app.ctx.clone().run_ui(input, |ui| self.app.run_frame(ui));
        self.painter.paint(&self.app, &mut output, Some(self.target.texture()));
        self.target.gpu().wait()
    }

    /// Runs frames until no job is awaited and nothing moves.
    pub fn wait_until_idle(&mut self) -> anyhow::Result<()> {
        let executor = self.app.state.config.executor.clone();
        let deadline = executor.elapsed() + IDLE_TIMEOUT;
        let mut idle_frame_count = 0;
        for _ in 0..MAX_WAITED_FRAMES {
            self.run_frame(Vec::new())?;
            executor.yield_now();
            idle_frame_count = if self.app.is_idle() { idle_frame_count + 1 } else { 0 };
            // A panel may ask for more in the frame after its result has arrived.
            if idle_frame_count == 3 {
                return Ok(());
            } else if executor.elapsed() > deadline {
                break;
            }
        }
        anyhow::bail!("the interface is not idle after {MAX_WAITED_FRAMES} frames or {IDLE_TIMEOUT:?}")
    }
}
