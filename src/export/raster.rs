//! The exports that the renderer draws: a picture, and an animation of the passes.

use std::io::Write;

use anyhow::ensure;

use super::gif::{Caption, GifWriter};
use super::options::Part;
use super::png;
use super::region::ExportRegion;
use super::view_export::{Export, StepDescription};
use super::walker::SnapshotWalker;
use crate::geometry::{Point, Rect, Size};
use crate::ir::Progress;
use crate::matching::Direction;
use crate::render::Gpu;
use crate::scene::FrameParams;
use crate::workspace::view::{SceneTransition, SceneUpdate, Viewport};

/// A picture whose size is not given is no larger than this.
const MAX_DEFAULT_SIZE: Size = Size::new(8192, 8192);
const DEFAULT_ANIMATION_SIZE: Size = Size::new(960, 540);
const DEFAULT_MAX_STEPS: usize = 24;
/// A transition has this many frames, each this many of the window's seconds after the one before.
const TRANSITION_FRAME_COUNT: usize = 6;
const TRANSITION_FRAME_SECONDS: f64 = 0.035;
/// How long a frame of a transition is shown, and how long a pass, in hundredths of a second.
const TRANSITION_DELAY: u16 = 6;
const STEP_DELAY: u16 = 130;

impl Export {
    fn get_gpu(&self) -> anyhow::Result<Gpu> {
        Ok(self.gpu.clone().map_or_else(Gpu::headless, Ok)?)
    }

    pub(super) fn write_picture(
        &self,
        region: &ExportRegion,
        out: &mut dyn Write,
        warnings: &mut Vec<String>,
    ) -> anyhow::Result<()> {
        let Size { width, height } = region.area.size();
        let viewport = self.context.viewport;
        let is_visible_part = self.options.part == Part::Visible;
        let transform = if is_visible_part {
            let size = self.options.size.unwrap_or(viewport.size);
            viewport
                .camera
                .to_view_transform(Rect::new(Point::default(), size), viewport.size.zoom_to_fit(size))
        } else {
            let zoom = region.area.size().zoom_to_fit(MAX_DEFAULT_SIZE).min(1.0);
            let [width, height] = [width, height].map(|side| ((f64::from(side) * zoom) as i32).max(256));
            png::fit_transform(
                region.area.grown(-ExportRegion::MARGIN),
                self.options.size.unwrap_or(Size::new(width, height)),
            )
        };
        let built = &self.displayed.built;
        let frame = FrameParams::new(&built.scene, &self.displayed.highlights, &self.theme, transform);
        if frame.is_far() && !is_visible_part {
            warnings.push(format!(
                "the drawing is {width}x{height}, so at this size its ops have no labels; an SVG or a page has them all"
            ));
        }
        png::write(&self.get_gpu()?, self.executor.clone(), &frame, &built.graph, out)
    }

    pub(super) fn write_animation(
        &self,
        out: &mut dyn Write,
        warnings: &mut Vec<String>,
        progress: &Progress,
    ) -> anyhow::Result<()> {
        let size = self.options.size.unwrap_or(DEFAULT_ANIMATION_SIZE);
        let mut writer = GifWriter::new(&self.get_gpu()?, self.executor.clone(), size, out)?;
        let first_index = self.displayed.view.snapshot.index;
        let last_index = self.context.timeline.steps().len() - 1;
        ensure!(first_index < last_index, "an animation needs passes after the snapshot that it starts from");

        let mut walker = SnapshotWalker::new(self, self.displayed.clone(), Direction::Forward);
        let follows_changes = self.options.part != Part::Visible;
        let size = writer.viewport_size();
        let camera = if follows_changes {
            self.displayed.built.get_initial_camera(size)
        } else {
            self.context.viewport.camera
        };
        walker.context.viewport = Viewport { camera, size };
        let mut motion: Option<Motion> = None;
        for step_count in 0.. {
            if follows_changes {
                walker.context.viewport.camera = walker.displayed.frame_changes(walker.context.viewport);
            }
            let index = walker.displayed.view.snapshot.index;
            let StepDescription { pass, counts } = self.describe_step(index);
            let caption = Caption {
                title: pass,
                counts,
                fraction: (index - first_index) as f32 / (last_index - first_index) as f32,
            };
            progress.set(caption.fraction);

            let built = &walker.displayed.built;
            let target = walker.context.viewport;
            let still = FrameParams::new(
                &built.scene,
                &walker.displayed.highlights,
                &self.theme,
                target.to_transform(),
            );
            if let Some(Motion { mut viewport, mut transition }) = motion.take() {
                for _ in 0..TRANSITION_FRAME_COUNT {
                    viewport.ease_towards(target.camera, TRANSITION_FRAME_SECONDS);
                    transition.advance(TRANSITION_FRAME_SECONDS);
                    let transition = Some(transition.to_frame_transition());
                    let frame = FrameParams { transition, transform: viewport.to_transform(), ..still };
                    writer.add_frame(&frame, &built.graph, &caption, TRANSITION_DELAY)?;
                }
            }
            writer.add_frame(&still, &built.graph, &caption, STEP_DELAY)?;

            let Some(update) = advance_to_visible_change(&mut walker, progress)? else { break };
            if step_count == self.options.max_steps.unwrap_or(DEFAULT_MAX_STEPS) {
                if self.options.max_steps.is_none() {
                    warnings.push(format!("the animation has only the first {DEFAULT_MAX_STEPS} passes"));
                }
                break;
            }
            motion =
                update.transition.map(|transition| Motion { viewport: walker.context.viewport, transition });
        }
        writer.finish()
    }
}

/// Where the camera and the nodes start from in the move to the next pass.
struct Motion {
    viewport: Viewport,
    transition: SceneTransition,
}

/// A pass that changed only hidden ops would be a pause with no visible reason.
fn advance_to_visible_change(
    walker: &mut SnapshotWalker,
    progress: &Progress,
) -> anyhow::Result<Option<SceneUpdate>> {
    while let Some(update) = walker.advance(progress)? {
        let has_failed = walker.context.timeline.steps()[walker.displayed.view.snapshot.index].header.failed;
        if has_failed || walker.displayed.built.list_changed_rects().next().is_some() {
            return Ok(Some(update));
        }
    }
    Ok(None)
}
