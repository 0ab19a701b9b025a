//! A view with everything that an export of it needs.

use std::sync::Arc;

use anyhow::{Context, ensure};

use super::options::{ExportOptions, Part};
use super::region::ExportRegion;
use crate::analysis::hierarchy::Item;
use crate::graph::{Content, NodeId};
use crate::ir::{Op, Progress};
use crate::matching::Counts;
use crate::scene::Theme;
use crate::task::Executor;
use crate::workspace::view::{DisplayedView, SceneContext, ViewRequest, build_scene};

/// A view, and how to export it. It can be sent to another thread.
pub struct Export {
    /// The view.
    pub displayed: DisplayedView,
    /// Its timeline, camera and overlays, from which the scenes of other snapshots are built.
    pub context: SceneContext,
    /// Whether other snapshots show the same function, whatever changes elsewhere.
    pub is_pinned: bool,
    /// The colours.
    pub theme: Theme,
    /// What to export.
    pub options: ExportOptions,
    /// Runs the renderer's parallel loops.
    pub executor: Arc<dyn Executor>,
    /// The device to draw with. Without one, the export starts its own if it needs one.
    #[cfg(feature = "gpu")]
    pub gpu: Option<crate::render::Gpu>,
}

/// The pass that led to a snapshot, and what it did.
pub(super) struct StepDescription {
    pub pass: String,
    pub counts: Counts,
}

impl Export {
    /// An export of the whole of `displayed`.
    pub fn new(
        displayed: DisplayedView,
        context: SceneContext,
        theme: Theme,
        executor: Arc<dyn Executor>,
    ) -> Self {
        Self {
            displayed,
            context,
            is_pinned: false,
            theme,
            options: ExportOptions::default(),
            executor,
            #[cfg(feature = "gpu")]
            gpu: None,
        }
    }

    /// Replaces the view by the result of `request`, and moves the camera as the window would.
    pub fn apply_request(&mut self, request: ViewRequest) -> anyhow::Result<()> {
        let update = build_scene(request, &self.context, &Progress::default())?;
        update.apply_to(&mut self.context);
        self.displayed = update.displayed;
        Ok(())
    }

    /// The part that the options ask for. `displayed` is this view, or one with the same scene.
    pub(super) fn get_region<'a>(&'a self, displayed: &'a DisplayedView) -> anyhow::Result<ExportRegion<'a>> {
        let DisplayedView { built, highlights, .. } = displayed;
        Ok(match self.options.part {
            Part::Whole => ExportRegion::whole(built, highlights, &self.theme),
            Part::Visible => {
                let visible_area = self.context.viewport.get_visible_area(0);
                ExportRegion::of_area(built, highlights, &self.theme, visible_area.grown(-1))
            }
            Part::Selection => {
                ensure!(!self.displayed.selection.items.is_empty(), "nothing is selected");
                let items: Vec<Item> = self.walk_selection().collect();
                let nodes: Vec<NodeId> = items.iter().filter_map(|&item| built.graph.node_of(item)).collect();
                let area = built.get_bounds(&items).context("the view shows none of the selection")?;
                ExportRegion::new(built, highlights, &self.theme, area.grown(ExportRegion::MARGIN), &nodes)
            }
        })
    }

    /// The selected items, and everything inside them.
    fn walk_selection(&self) -> impl Iterator<Item = Item> {
        let hierarchy = &self.displayed.view.subject.hierarchy;
        let selected = self.displayed.selection.items.iter();
        selected.flat_map(|&item| hierarchy.walk(item.op().map_or(item, |op| hierarchy.item(op))))
    }

    /// The ops that are selected, or else those in the closed nodes of `region`.
    pub(super) fn list_ops(&self, region: &ExportRegion) -> Vec<Op> {
        if self.options.part == Part::Selection {
            return self
                .walk_selection()
                .filter_map(|item| self.displayed.view.subject.hierarchy.op(item))
                .collect();
        }
        let graph = &self.displayed.built.graph;
        let hierarchy = &graph.subject.hierarchy;
        let mut ops = Vec::new();
        for node in region.nodes().map(|node| &graph.nodes[node]).filter(|node| !node.is_open) {
            if let Content::Item(item) = node.content {
                ops.extend(hierarchy.walk(item).filter_map(|item| hierarchy.op(item)));
            }
        }
        ops
    }

    pub(super) fn describe_step(&self, snapshot: usize) -> StepDescription {
        let timeline = &self.context.timeline;
        let summary = timeline.steps()[snapshot].previous.and_then(|_| timeline.summary(snapshot).ok());
        let pass = timeline.get_cause_step(snapshot).pass().to_owned();
        StepDescription { pass, counts: summary.unwrap_or_default().counts }
    }
}
