//! Fills raster tiles in the background, for scenes so large that a frame cannot wait for them.

use std::sync::Arc;

use super::raster_tile::RasterTileKey;
use crate::scene::{Color, ContentKey, FrameParams};
use crate::task::{Executor, Job, TaskKind};

/// The result of filling a tile.
pub struct FilledTile {
    pub key: RasterTileKey,
    /// `None` if the tile is empty.
    pub texels: Option<Vec<Color>>,
}

struct PendingTile {
    content_key: ContentKey,
    key: RasterTileKey,
    job: Job<Option<Vec<Color>>>,
}

#[derive(Default)]
pub struct TileQueue {
    pending: Vec<PendingTile>,
}

impl TileQueue {
    /// Starts to fill some of the `missing` tiles of `frame`. At most one is pending for each thread, because the next
    /// frame may need others.
    pub fn start_jobs(
        &mut self,
        executor: &Arc<dyn Executor>,
        frame: &FrameParams,
        missing: &[RasterTileKey],
    ) {
        let content_key = frame.content_key();
        for &key in missing {
            if self.pending.len() >= executor.thread_count() {
                break;
            }
            if self.pending.iter().any(|tile| tile.key == key && tile.content_key == content_key) {
                continue;
            }
            let scene = frame.scene.clone();
            let highlights = frame.highlights.clone();
            let theme = *frame.theme;
            let transform = frame.transform;
            let job = Job::spawn(executor, TaskKind::Frame, move |_| {
                Ok(key.rasterize(&FrameParams::new(&scene, &highlights, &theme, transform)))
            });
            self.pending.push(PendingTile { content_key, key, job });
        }
    }

    /// Takes the tiles of `content_key` that were filled since the last call, and discards all other results.
    pub fn take_filled(&mut self, content_key: ContentKey) -> Vec<FilledTile> {
        let mut filled = Vec::new();
        self.pending.retain_mut(|tile| {
            let Some(result) = tile.job.poll() else { return true };
            if tile.content_key == content_key {
                // A tile whose job panicked stays empty. The panic hook has reported it, and a retry would panic too.
                filled.push(FilledTile { key: tile.key, texels: result.unwrap_or_default() });
            }
            false
        });
        filled
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Rect;
    use crate::scene::testing::build_fan_out;
    use crate::scene::{Camera, Highlights, Theme};
    use crate::task::ManualExecutor;

    /// Calls `test` with a far frame of several tiles, and an executor with one thread.
    fn with_far_frame(test: impl FnOnce(&FrameParams, &[RasterTileKey], Arc<ManualExecutor>)) {
        let (_, scene) = build_fan_out(40);
        let area = Rect { x: 0, y: 0, width: 800, height: 600 };
        let transform = Camera::fitting(scene.bounds(), area.size()).to_view_transform(area, 1.0);
        let highlights = Highlights::default();
        let frame = FrameParams::new(&scene, &highlights, &Theme::DARK, transform);
        let keys = RasterTileKey::list_visible(&frame);
        assert!(frame.is_far() && keys.len() > 1);
        test(&frame, &keys, Arc::default());
    }

    #[test]
    fn tiles_are_filled_on_the_executor_one_for_each_thread() {
        with_far_frame(|frame, keys, manual| {
            let executor: Arc<dyn Executor> = manual.clone();
            let mut queue = TileQueue::default();
            for (index, &key) in keys.iter().enumerate() {
                queue.start_jobs(&executor, frame, &keys[index..]);
                queue.start_jobs(&executor, frame, &keys[index..]);
                assert!(queue.take_filled(frame.content_key()).is_empty());
                manual.run_all();
                let [tile] = &queue.take_filled(frame.content_key())[..] else { panic!("expected one tile") };
                assert!(tile.key == key && tile.texels == key.rasterize(frame));
            }
        });
    }

    #[test]
    fn a_stale_tile_is_discarded_and_frees_its_thread() {
        with_far_frame(|frame, keys, manual| {
            let executor: Arc<dyn Executor> = manual.clone();
            let mut queue = TileQueue::default();
            queue.start_jobs(&executor, frame, keys);
            manual.run_all();
            let light_frame = FrameParams { theme: &Theme::LIGHT, ..*frame };
            assert!(queue.take_filled(light_frame.content_key()).is_empty());
            queue.start_jobs(&executor, &light_frame, keys);
            manual.run_all();
            assert_eq!(queue.take_filled(light_frame.content_key()).len(), 1);
        });
    }
}
