//! What runs in jobs, and what happens to one that is superseded.

use egui::Key;
use weir::app::{PrefetchOptions, SessionCommand, TimelineCommand, ViewCommand, ViewOption};
use weir::ir::Progress;
use weir::task::{Cancellation, Cancelled};
use weir::workspace::view::{
    FunctionTarget, NavigationTarget, Options, SceneContext, SnapshotChoice, SnapshotTarget, ViewRequest,
    build_scene,
};

use crate::common::views::open_view;
use crate::common::{data, data_text, model_text};
use crate::user::{FORK, User};

/// Cancels the build at points throughout it, and asserts that it stops at the next check or soon after.
#[track_caller]
fn assert_stops_early(create_request: impl Fn() -> (ViewRequest, SceneContext), min_check_count: u64) {
    let build = |check_limit| {
        let cancellation = Cancellation::after_checks(check_limit);
        let (request, context) = create_request();
        let result = build_scene(request, &context, &Progress::new(&cancellation));
        (result, cancellation.check_count())
    };
    let (result, total_count) = build(u64::MAX);
    assert!(result.is_ok() && total_count >= min_check_count, "{total_count} checks");
    for check_limit in [1, 2, 3].map(|quarter| total_count * quarter / 4) {
        let (result, check_count) = build(check_limit);
        let error = result.err().expect("the build was cancelled");
        assert_eq!(error.to_string(), Cancelled.to_string());
        // Each thread and each enclosing step may check once more.
        assert!(
            check_count <= check_limit + 2 * rayon::current_num_threads() as u64 + 8,
            "{check_count} of {total_count}"
        );
    }
}

#[test]
fn a_cancelled_build_stops_in_layout() {
    let (displayed, context) = open_view(&data("models/detector_1k.stablehlo.mlir.zst"), &Options::default());
    let create_request = || {
        let mut request = ViewRequest::from_displayed(&displayed);
        request.function = Some(FunctionTarget { function: displayed.view.function(), is_flat: true });
        (request, context.clone())
    };
    assert_stops_early(create_request, 40);
}

#[test]
fn a_cancelled_build_stops_in_matching() {
    let directory = tempfile::tempdir().unwrap();
    for (name, model) in [("1.mlir", "tiny.stablehlo"), ("2.mlir", "tiny.linalg")] {
        std::fs::write(directory.path().join(name), model_text(model)).unwrap();
    }
    let create_request = || {
        // A fresh timeline has no cached match.
        let (displayed, context) =
            open_view(directory.path(), &Options { depth: Some(0), ..Options::default() });
        context.timeline.document(1).unwrap();
        let mut request = ViewRequest::from_displayed(&displayed);
        request.snapshot = Some(SnapshotTarget::new(SnapshotChoice::Index(1), NavigationTarget::Same));
        (request, context)
    };
    assert_stops_early(create_request, 40);
}

#[test]
fn a_superseded_step_reads_nothing_and_is_never_displayed() {
    let mut user = User::new(Options::default());
    user.app().state.config.prefetch = PrefetchOptions { summaries: false, next_snapshot: false };
    user.open(&data("scrub.log"));
    user.apply(SessionCommand::AddView);
    user.wait_until_idle();
    let access_count = user.file_system.get_access_count();
    let revision = user.view().revision();

    user.apply(TimelineCommand::GoTo(8));
    user.run_frame();
    user.apply(TimelineCommand::GoToSlide(0));
    user.run_frame();
    user.wait_until_idle();
    assert_eq!((user.snapshot(), user.view().revision()), (0, revision + 1));
    assert_eq!(user.file_system.get_access_count(), access_count);
}

#[test]
fn a_change_of_view_during_a_step_keeps_both() {
    let mut user = User::with_text(&data_text("scrub.log"));
    user.apply(TimelineCommand::GoTo(4));
    user.run_frame();
    user.apply(ViewCommand::Toggle(ViewOption::LeftToRight));
    user.wait_until_idle();
    assert_eq!(user.snapshot(), 4);
    assert_eq!(user.displayed().built.scene.style.direction, weir::layout::Direction::Right);
}

#[test]
fn a_selection_is_traced_by_a_job_and_not_by_the_frame() {
    let mut user = User::with_text(FORK);
    user.harness.key_press(Key::ArrowDown);
    user.run_frame();
    let highlights_id = user.displayed().highlights.id();
    user.run_frame();
    assert!(!user.displayed().selection.items.is_empty());
    assert_eq!(user.displayed().highlights.id(), highlights_id);
    user.wait_until_idle();
    assert_ne!(user.displayed().highlights.id(), highlights_id);
}

/// Every window test runs its frames and commands under this check. This one shows that the check can fail.
#[test]
#[should_panic = "the window's thread accessed"]
fn a_file_access_in_a_frame_fails_the_test() {
    let user = User::with_text(&data_text("scrub.log"));
    user.file_system.forbid_during(|| _ = user.project().timeline.read_stamps());
}

#[test]
fn a_subgraph_is_of_the_selection_at_the_time_of_its_command() {
    let mut user = User::with_text(crate::user::FORK);
    user.click("sine");
    user.apply(weir::app::ViewCommand::ShowNeighbours);
    user.apply(weir::app::Command::Escape);
    user.wait_until_idle();
    assert!(user.displayed().view.subgraph.is_some() && user.sees("sine"), "{:?}", user.list_notices());
}
