//! Steps from an exported view through the passes that changed something.

use super::view_export::Export;
use crate::ir::Progress;
use crate::matching::Direction;
use crate::workspace::view::{
    DisplayedView, NavigationTarget, SceneContext, SceneUpdate, SnapshotChoice, SnapshotTarget, ViewRequest,
    build_scene, find_changed_steps, list_steps_from,
};

/// A view that moves through a timeline in one direction.
pub struct SnapshotWalker {
    /// The current view.
    pub displayed: DisplayedView,
    /// Its camera is that of the current view.
    pub context: SceneContext,
    /// The snapshots still to visit, nearest first.
    remaining: Vec<usize>,
    is_pinned: bool,
}

impl SnapshotWalker {
    /// Starts at `displayed`, which is a view of the snapshot of `export`, with the camera on its first picture.
    pub fn new(export: &Export, displayed: DisplayedView, direction: Direction) -> Self {
        let mut context = export.context.clone();
        context.viewport.camera = displayed.built.get_initial_camera(context.viewport.size);
        context.previous = Some(displayed.clone());
        let mut remaining = list_steps_from(&context.timeline, displayed.view.snapshot.index, direction);
        remaining.retain(|&index| !context.timeline.steps()[index].side);
        Self { displayed, context, remaining, is_pinned: export.is_pinned }
    }

    /// Goes to the next snapshot that changed something. Returns `None` if there is none.
    pub fn advance(&mut self, progress: &Progress) -> anyhow::Result<Option<SceneUpdate>> {
        let next = find_changed_steps(&self.context.timeline, &self.remaining, progress).next();
        progress.cancellation().check()?;
        let Some(index) = next else { return Ok(None) };
        self.remaining = self.remaining.iter().copied().skip_while(|&other| other != index).skip(1).collect();
        // The reader of a file cannot go to another function, so each step shows one that changed.
        let target = SnapshotTarget::new(SnapshotChoice::Index(index), NavigationTarget::FirstChange);
        let mut request = ViewRequest::from_displayed(&self.displayed);
        request.snapshot = Some(SnapshotTarget { is_pinned: self.is_pinned, ..target });
        let update = build_scene(request, &self.context, progress)?;
        update.apply_to(&mut self.context);
        self.displayed = update.displayed.clone();
        Ok(Some(update))
    }
}
