//! Builds scenes as the window and the exports do.

use std::path::Path;

use weir::geometry::Size;
use weir::ir::Progress;
use weir::profile::Profiles;
use weir::workspace::timeline::Timeline;
use weir::workspace::view::{DisplayedView, Options, SceneContext, Timings, ViewRequest, build_scene};

/// The first picture of the file at `path`, and the context for the next scene.
pub fn open_view(path: &Path, options: &Options) -> (DisplayedView, SceneContext) {
    let progress = Progress::default();
    let timeline = Timeline::open(&[path.to_owned()], Profiles::builtin(), &progress).unwrap();
    let request = ViewRequest::open(&timeline, 0, options, &mut Timings::default(), &progress).unwrap();
    let mut context = SceneContext::new(timeline.into(), Default::default(), Size::new(1920, 1080));
    let update = build_scene(request, &context, &progress).unwrap();
    update.apply_to(&mut context);
    (update.displayed, context)
}
