//! The one way from a request to a scene.

use std::sync::Arc;

use super::context::SceneContext;
use super::displayed::{BuiltScene, DisplayedView};
use super::highlights::Overlays;
use super::mapping::{GroupOrigin, ItemMapping};
use super::request::{CameraTarget, ViewRequest};
use super::transfer::ViewTransfer;
use super::transition::SceneTransition;
use super::viewport::Viewport;
use super::{Layout, Timings, View};
use crate::analysis::hierarchy::Item;
use crate::geometry::Rect;
use crate::ir::Progress;
use crate::scene::{Camera, Highlights};
use crate::task::{Cancellation, Cancelled, measure_time};
use crate::workspace::metrics::{FunctionMetrics, MetricsInput};

/// The least zoom at which a whole graph is worth showing to an audience.
const MIN_AUDIENCE_ZOOM: f64 = 0.4;

/// The result of [`build_scene`].
pub struct SceneUpdate {
    /// The new view.
    pub displayed: DisplayedView,
    /// Where the camera goes.
    pub camera: CameraTarget,
    /// How the nodes move, if the previous scene is another one with some of the same nodes.
    pub transition: Option<SceneTransition>,
    /// Whether the previous view was of the same document.
    pub is_same_document: bool,
    /// Whether it also had the same function and groups.
    pub is_same_subject: bool,
    /// Whether the previous view was of the same function, in any snapshot, so that the camera can move smoothly.
    pub is_continuous: bool,
    /// The time that each stage took.
    pub timings: Timings,
}

impl SceneUpdate {
    /// Where the camera ends in the new scene, given its position in the previous one.
    pub fn place_camera(&self, mut viewport: Viewport) -> Viewport {
        let built = &self.displayed.built;
        if let Some(transition) = &self.transition {
            viewport.shift(transition.get_shift());
        }
        let selected = &self.displayed.selection.items;
        let starts_over = self.camera == CameraTarget::Initial
            || self.camera == CameraTarget::Selection && selected.is_empty();
        if starts_over || !self.is_continuous {
            viewport.camera = built.get_initial_camera(viewport.size);
        }
        let revealed_rect = match self.camera {
            CameraTarget::Initial | CameraTarget::Hold(_) => None,
            CameraTarget::Item(item) => built.get_bounds(&[item]),
            CameraTarget::Selection => built.get_bounds(selected),
            CameraTarget::Position(camera) | CameraTarget::Flight(camera) => {
                return Viewport { camera, ..viewport };
            }
        };
        if let Some(rect) = revealed_rect {
            viewport.reveal(rect);
        }
        viewport
    }

    /// Makes this update the previous view of `context`, for a caller that builds one scene after another.
    pub fn apply_to(&self, context: &mut SceneContext) {
        context.viewport = self.place_camera(context.viewport);
        context.previous = Some(self.displayed.clone());
        if !self.is_same_document {
            context.overlays.hits = Arc::default();
        }
    }
}

impl DisplayedView {
    /// For a camera that nobody steers: shows everything if that can be read, else the selection, else a change.
    pub fn frame_changes(&self, mut viewport: Viewport) -> Camera {
        let whole = Camera::fitting(self.built.scene.bounds(), viewport.size);
        if whole.zoom >= MIN_AUDIENCE_ZOOM {
            return whole;
        }
        let visible_area = viewport.get_visible_area(0);
        let middle = visible_area.center();
        let measure_distance =
            |rect: &Rect| rect.center().x.abs_diff(middle.x) + rect.center().y.abs_diff(middle.y);
        let nearest_change = self.built.list_changed_rects().min_by_key(measure_distance);
        let hidden_change = nearest_change.filter(|&rect| !visible_area.touches(rect));
        if let Some(rect) = self.built.get_bounds(&self.selection.items).or(hidden_change) {
            viewport.focus(rect);
        }
        viewport.camera
    }
}

/// Carries out `request`. It reads, matches and lays out as needed, and fails with [`Cancelled`] soon after `progress`
/// is cancelled.
pub fn build_scene(
    mut request: ViewRequest,
    context: &SceneContext,
    progress: &Progress,
) -> anyhow::Result<SceneUpdate> {
    let cancellation = progress.cancellation();
    let mut timings = Timings::default();
    for edit in std::mem::take(&mut request.edits) {
        request.apply_edit(edit, context)?;
    }
    if let Some(target) = request.function.take() {
        request.switch_function(target, context, progress)?;
    }
    let mut layout = request.open_groups(&mut timings, cancellation)?;
    let mut transfer_source = None;
    let target = request.snapshot.take();
    if let Some(target) = &target {
        let transferred = ViewTransfer::new(&request, target, context, progress)?.finish(progress)?;
        let source = std::mem::replace(&mut request, transferred.request);
        transfer_source = transferred.mapping.map(|mapping| TransferSource { view: source.view, mapping });
        layout = request.open_groups(&mut timings, cancellation)?;
    }

    let ViewRequest { mut view, mut selection, heat, camera, .. } = request;
    let previous = context.previous.as_ref();
    let unchanged = previous.filter(|previous| previous.view.has_same_scene(&view));
    let built = match unchanged {
        Some(previous) => {
            // A subgraph's positions belong to its scene.
            view.subgraph.clone_from(&previous.view.subgraph);
            previous.built.clone()
        }
        None => {
            let layout = layout.map_or_else(|| view.lay_out(&mut timings, cancellation), Ok)?;
            selection.edge = None;
            measure_time(&mut timings.scene, || BuiltScene::build(layout, view.style, cancellation))?.into()
        }
    };
    let mut displayed =
        DisplayedView { view, built, selection, heat, metrics: None, highlights: Highlights::default() };
    displayed.metrics = find_metrics(&displayed, context);
    cancellation.check()?;

    let is_same_document =
        previous.is_some_and(|previous| Arc::ptr_eq(previous.document(), displayed.document()));
    let is_same_subject =
        previous.is_some_and(|previous| Arc::ptr_eq(&previous.view.subject, &displayed.view.subject));
    let hits = if is_same_document { context.overlays.hits.clone() } else { Arc::default() };
    displayed.highlights =
        displayed.compute_highlights(&context.timeline, &Overlays { hits, ..context.overlays.clone() });
    let transition = match previous {
        Some(previous) if unchanged.is_none() => {
            relate_scenes(previous, &displayed, transfer_source.as_ref(), camera, context.viewport)
        }
        _ => None,
    };
    let is_continuous = unchanged.is_some() || transition.is_some();
    let mut update = SceneUpdate {
        displayed,
        camera,
        transition,
        is_same_document,
        is_same_subject,
        is_continuous,
        timings,
    };
    if target.is_some_and(|target| target.frames_changes) {
        update.camera =
            CameraTarget::Position(update.displayed.frame_changes(update.place_camera(context.viewport)));
    }
    Ok(update)
}

impl ViewRequest {
    /// Carries out the expansion and reveals the items. Returns the view's layout, if that computed it.
    fn open_groups(
        &mut self,
        timings: &mut Timings,
        cancellation: &Cancellation,
    ) -> Result<Option<Layout>, Cancelled> {
        let layout = match self.expansion.take() {
            Some(expansion) => self.view.expand_groups(expansion, timings, cancellation)?,
            None => None,
        };
        let expanded = self.view.clone();
        self.view.reveal_items(&std::mem::take(&mut self.revealed_items));
        Ok(layout.filter(|_| self.view.has_same_scene(&expanded)))
    }
}

/// The previous metrics if they describe the same subject, and otherwise new ones if the heat needs them. Heat that
/// came after its scene would flicker.
fn find_metrics(displayed: &DisplayedView, context: &SceneContext) -> Option<Arc<FunctionMetrics>> {
    let subject = &displayed.view.subject;
    let cached = context.previous.as_ref().and_then(|previous| previous.metrics.as_ref());
    if let Some(cached) = cached.filter(|cached| Arc::ptr_eq(&cached.subject, subject)) {
        return Some(cached.clone());
    }
    displayed.heat.as_ref()?;
    let snapshot_key = displayed.view.snapshot.content_key;
    let input = MetricsInput { subject, snapshot_key, attachments: &context.attachments };
    Some(FunctionMetrics::compute(&input, cached.map(|cached| &**cached)).into())
}

/// The view that a transfer started from, and the mapping of its items.
struct TransferSource {
    view: View,
    mapping: ItemMapping,
}

/// The transition from `previous` to `next`, if both show the same function.
fn relate_scenes(
    previous: &DisplayedView,
    next: &DisplayedView,
    transfer_source: Option<&TransferSource>,
    camera: CameraTarget,
    viewport: Viewport,
) -> Option<SceneTransition> {
    let source = transfer_source.map_or(&next.view, |source| &source.view);
    if !Arc::ptr_eq(&previous.document().module, &source.document().module)
        || previous.view.function() != source.function()
    {
        return None;
    }
    let shares_groups = Arc::ptr_eq(&previous.view.subject, &source.subject);
    let map_to_previous = |item: Item| match (item, transfer_source) {
        (Item::Group(_), _) if !shares_groups => None,
        (_, None) => Some(item),
        (Item::Group(group), Some(TransferSource { view, mapping })) => {
            match mapping.find_group_origin(&view.subject.hierarchy, &next.view.subject.hierarchy, group) {
                GroupOrigin::Group(counterpart) => Some(Item::Group(counterpart)),
                GroupOrigin::Op(_) | GroupOrigin::New => None,
            }
        }
        (_, Some(source)) => source.mapping.map_to_source(item),
    };
    let anchor = if let CameraTarget::Hold(anchor) = camera { anchor } else { None };
    SceneTransition::new(&previous.built, &next.built, map_to_previous, anchor, viewport.get_visible_area(0))
}
