//! What `build_scene` reads besides its request.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::View;
use super::displayed::DisplayedView;
use super::highlights::Overlays;
use super::request::FunctionTarget;
use super::viewport::Viewport;
use crate::geometry::Size;
use crate::workspace::attachments::Attachments;
use crate::workspace::timeline::Timeline;

/// The views that the user has left, so that a function is shown again as it was.
#[derive(Clone, Default)]
pub struct FunctionCache {
    /// Views of the displayed document.
    views: FxHashMap<FunctionTarget, View>,
    /// While the view is flat, the last one that had groups. It may be of another snapshot.
    last_grouped: Option<View>,
}

impl FunctionCache {
    /// Records that `next` replaces `previous`.
    pub fn record(&mut self, previous: &View, next: &View) {
        if !next.subject.is_flat {
            self.last_grouped = None;
        } else if !previous.subject.is_flat {
            self.last_grouped = Some(previous.clone());
        }
        if !Arc::ptr_eq(previous.document(), next.document()) {
            self.views.clear();
        } else if !Arc::ptr_eq(&previous.subject, &next.subject) {
            let key = FunctionTarget { function: previous.function(), is_flat: previous.subject.is_flat };
            self.views.insert(key, previous.clone());
        }
    }

    /// The view in which `target` was left, if it is of the document of `current`.
    pub(super) fn get_view(&self, target: FunctionTarget, current: &View) -> Option<&View> {
        self.views.get(&target).filter(|view| Arc::ptr_eq(view.document(), current.document()))
    }

    pub(super) fn get_last_grouped(&self) -> Option<&View> {
        self.last_grouped.as_ref()
    }
}

/// The inputs and caches of `build_scene`. It is cheap to copy, and can be sent to another thread.
#[derive(Clone)]
pub struct SceneContext {
    /// The snapshots, with their cache of documents and matches.
    pub timeline: Arc<Timeline>,
    /// The measurements and the assembly.
    pub attachments: Attachments,
    /// What is highlighted. The hits belong to the document of `previous`.
    pub overlays: Overlays,
    /// The camera on `previous`.
    pub viewport: Viewport,
    /// The view that the new one replaces. Its scene and metrics are reused where they still hold.
    pub previous: Option<DisplayedView>,
    /// The views that were left earlier.
    pub functions: Arc<FunctionCache>,
}

impl SceneContext {
    /// The context of a first scene, in a viewport of `viewport_size` points.
    pub fn new(timeline: Arc<Timeline>, attachments: Attachments, viewport_size: Size) -> Self {
        Self {
            timeline,
            attachments,
            overlays: Overlays::default(),
            viewport: Viewport::new(viewport_size),
            previous: None,
            functions: Arc::default(),
        }
    }
}
