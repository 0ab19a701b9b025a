//! Present mode.

use egui::{Key, Modifiers};
use weir::app::{SessionCommand, TimelineCommand, ViewCommand};
use weir::scene::Theme;
use weir::workspace::view::Options;

use crate::common::data;
use crate::user::{FORK, User};

fn write_in(user: &mut User, field: &str, text: &str) {
    user.click_widget(field);
    user.press_with(Modifiers::COMMAND, Key::A);
    user.type_text(text);
    user.press(Key::Enter);
}

/// Three views of a real log, kept in another order than that of the talk, and saved.
fn prepare() -> (User, std::path::PathBuf) {
    let mut user = User::opening(&data("series/iree.after-all.locs.log.zst"), Options::default());
    user.press(Key::V);
    write_in(&mut user, "Name of view 1", "The model");

    user.apply(TimelineCommand::FindPass("outline-dispatch-regions".into()));
    user.wait_until_idle();
    user.press(Key::V);
    write_in(&mut user, "Caption of view 2", "Now it is dispatches");

    user.click_widget("Go to view 1");
    user.search("op:convolution loc:stem");
    user.press(Key::Q);
    user.press(Key::V);
    write_in(&mut user, "Caption of view 3", "The stem does the most");
    user.click_widget("Move view 3 up");

    let path = user.directory.path().join("talk.weir.json");
    user.save_session(&path).unwrap();
    (user, path)
}

#[test]
fn a_talk_of_three_views_plays() {
    let (_author, path) = prepare();
    let mut user = User::opening(&path, Options::default());
    user.press(Key::F5);
    assert!(user.reads("The model") && user.reads("1 / 3") && !user.reads("File menu"));
    assert_eq!(user.state().get_theme(), Theme::DARK.with_high_contrast());
    assert!(user.displayed().selection.items.is_empty() && user.displayed().heat.is_none());
    user.wait_until(|user| user.project().presentation.has_prepared_slide());

    // The camera flies: it passes through many places, and never jumps.
    user.harness.key_press(Key::Space);
    let mut zooms = Vec::new();
    while zooms.len() < 3 || !user.app().is_idle() {
        assert!(zooms.len() < 1000, "the camera does not stop");
        user.step();
        zooms.push(user.view().camera.get_current().camera.zoom);
    }
    zooms.dedup();
    assert!(
        zooms.len() > 15 && zooms.windows(2).all(|pair| (pair[1] / pair[0]).ln().abs() < 0.3),
        "{zooms:?}"
    );
    assert!(user.reads("The stem does the most") && user.reads("2 / 3"));
    assert!(user.sees("Arithmetic, FLOP") && user.sees("111k"));
    assert_eq!(user.light_of("convolution"), "selected");

    // The graph is live.
    user.press(Key::Z);
    user.press(Key::U);
    assert!(!user.sees("111k") || user.displayed().selection.items[0].group().is_some());

    user.press(Key::PageDown);
    assert!(user.reads("Now it is dispatches") && user.snapshot() > 100 && !user.sees("Arithmetic, FLOP"));
    user.press(Key::ArrowRight);
    assert!(user.reads("3 / 3"), "the last slide stays");
    user.press(Key::PageUp);
    user.press(Key::ArrowLeft);
    assert!(user.reads("1 / 3") && user.snapshot() == 0);

    user.press(Key::Escape);
    assert!(user.reads("File menu") && user.harness.ctx.zoom_factor() == 1.0);
    assert_eq!(user.list_notices(), [""; 0]);
}

#[test]
fn a_view_that_is_kept_on_the_way_back_is_the_displayed_one() {
    let (mut user, _) = prepare();
    user.click_widget("Go to view 3");
    user.apply(ViewCommand::Back);
    user.apply(SessionCommand::AddView);
    user.wait_until_idle();
    user.press(Key::V);
    let views = &user.project().store.session.views;
    assert_eq!((views[3].at, &views[3].open), (views[2].at, &views[2].open));
    assert_eq!(views[4].at, views[0].at);
}

#[test]
fn play_runs_through_the_passes_that_changed_something() {
    let mut user = User::opening(&data("scrub.log"), Options::default());
    let mut changed = vec![0];
    while changed.len() < 2 || changed[changed.len() - 2] != user.snapshot() {
        user.press(Key::CloseBracket);
        changed.push(user.snapshot());
    }
    changed.dedup();

    user.press(Key::F5);
    user.harness.key_press(Key::F6);
    user.step();
    let (mut seen, mut has_morphed) = (Vec::new(), false);
    for _ in 0..2000 {
        if !user.project().presentation.is_playing() {
            break;
        }
        user.step();
        has_morphed |= user.view().transition.is_some();
        if user.app().is_idle() {
            let (snapshot, timeline) = (user.snapshot(), user.project().timeline.clone());
            assert!(user.reads(timeline.steps()[timeline.cause(snapshot)].pass()));
            seen.push(snapshot);
        }
    }
    seen.dedup();
    assert_eq!((seen, has_morphed), (changed, true));
}

#[test]
fn a_talk_is_as_large_on_any_screen_and_can_be_searched() {
    for (size, scale) in
        [([1280.0, 720.0], 1.0), ([3840.0, 2160.0], 1.0), ([3840.0, 2160.0], 2.0), ([2560.0, 1440.0], 1.5)]
    {
        let mut user = User::with_text(FORK);
        user.harness
            .input_mut()
            .viewports
            .entry(egui::ViewportId::ROOT)
            .or_default()
            .native_pixels_per_point = Some(scale);
        user.press(Key::F5);
        // A real window keeps its pixels when the points change.
        for _ in 0..4 {
            let pixels_per_point = scale * user.harness.ctx.zoom_factor();
            user.harness.set_size(egui::Vec2::from(size) * scale / pixels_per_point);
            user.wait_until_idle();
        }
        assert_eq!(user.harness.ctx.content_rect().height().round(), 720.0, "{size:?} at {scale}");
    }
    let mut user = User::with_text(FORK);
    user.press(Key::F5);
    user.search("op:sine");
    assert!(user.reads("1 of 1") && user.state().presentation_mode.is_some());
}

#[test]
fn the_zoom_of_a_talk_comes_to_rest_at_any_height() {
    let mut user = User::with_text(FORK);
    user.press(Key::F5);
    for height in (720..1500).step_by(90) {
        let zooms = [(); 6].map(|()| {
            // As in a real window, the pixels stay and the points follow the zoom.
            let zoom = user.harness.ctx.zoom_factor();
            user.harness.set_size(egui::vec2(1300.0, height as f32) / zoom);
            user.step();
            user.harness.ctx.zoom_factor()
        });
        assert!(zooms[3..].iter().all(|&zoom| zoom == zooms[5]), "{zooms:?} at {height}");
    }
}
