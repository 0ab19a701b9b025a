//! Collects the snapshots of an HTML page.

use std::collections::VecDeque;
use std::io::Write;

use super::html::{self, Drawing, Frame};
use super::options::Part;
use super::region::ExportRegion;
use super::view_export::{Export, StepDescription};
use super::walker::SnapshotWalker;
use crate::graph::NodeId;
use crate::ir::Progress;
use crate::matching::Direction;

/// A page has at most this many passes, unless more are asked for.
const DEFAULT_MAX_STEPS: usize = 200;
/// A page takes no more passes once it has this many bytes.
const MAX_PAGE_BYTES: usize = 100_000_000;

impl Export {
    pub(super) fn write_page(
        &self,
        out: &mut dyn Write,
        warnings: &mut Vec<String>,
        progress: &Progress,
    ) -> anyhow::Result<()> {
        let timeline = &self.context.timeline;
        let shown = self.displayed.view.snapshot.index;
        let is_whole = self.options.part == Part::Whole;

        // The page highlights the selection itself, so that a click can clear it.
        let mut unselected = self.displayed.clone();
        let selection = std::mem::take(&mut unselected.selection);
        if !selection.items.is_empty() {
            unselected.highlights = unselected.compute_highlights(timeline, &self.context.overlays);
        }
        let selected_items = selection.items.iter().filter(|_| is_whole);
        let selected_nodes: Vec<NodeId> =
            selected_items.filter_map(|&item| unselected.built.graph.node_of(item)).collect();
        let drawing =
            Drawing::new(&self.get_region(&unselected)?, &selected_nodes, self.context.viewport.camera);
        let mut byte_count = drawing.size();
        let mut frames = vec![self.create_frame(shown, drawing)];

        let max_steps = self.options.max_steps.unwrap_or(DEFAULT_MAX_STEPS);
        let mut walkers = VecDeque::new();
        if is_whole && max_steps > 0 {
            for direction in [Direction::Forward, Direction::Backward] {
                walkers.push_back(SnapshotWalker::new(self, unselected.clone(), direction));
            }
        }
        // The directions alternate, so what a long series loses is what lies farthest.
        while let Some(mut walker) = walkers.pop_front() {
            if walker.advance(progress)?.is_none() {
                continue;
            }
            if frames.len() > max_steps || byte_count > MAX_PAGE_BYTES {
                warnings.push(format!(
                    "the page has only the {} passes nearest to snapshot {shown}",
                    frames.len()
                ));
                break;
            }
            let region =
                ExportRegion::whole(&walker.displayed.built, &walker.displayed.highlights, &self.theme);
            let drawing = Drawing::new(&region, &[], walker.context.viewport.camera);
            byte_count += drawing.size();
            frames.push(self.create_frame(walker.displayed.view.snapshot.index, drawing));
            progress.set(frames.len() as f32 / timeline.steps().len().min(max_steps + 1) as f32);
            walkers.push_back(walker);
        }
        frames.sort_by_key(|frame| frame.snapshot);
        let input_path = &timeline.inputs()[timeline.get_dump_id(shown).input].path;
        let name = input_path
            .file_name()
            .filter(|&name| name != "-")
            .map_or("IR".into(), |name| name.to_string_lossy());
        Ok(html::write(&name, &self.theme, &frames, shown, out)?)
    }

    fn create_frame(&self, snapshot: usize, drawing: Drawing) -> Frame {
        let StepDescription { pass, counts } = self.describe_step(snapshot);
        Frame {
            snapshot,
            pass,
            failed: self.context.timeline.steps()[snapshot].header.failed,
            counts,
            drawing,
        }
    }
}
