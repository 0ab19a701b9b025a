//! The graph: camera, selection, groups, search and subgraphs.

use egui::{Key, Modifiers, pos2, vec2};
use weir::scene::Theme;
use weir::workspace::view::Options;

use crate::user::{FORK, User};

fn closed() -> Options {
    Options { depth: Some(0), ..Options::default() }
}

#[test]
fn dragging_pans_and_the_wheel_zooms_about_the_pointer() {
    let mut user = User::with_text(FORK);
    let before = user.place_of("sine");
    user.drag(pos2(400.0, 800.0), pos2(460.0, 760.0), Modifiers::NONE);
    let dragged = user.place_of("sine");
    assert!((dragged - before - vec2(60.0, -40.0)).length() < 2.0);

    let apart = user.place_of("sine").distance(user.place_of("exponential"));
    user.wheel(dragged, -2.0);
    assert!(user.place_of("sine").distance(dragged) < 3.0);
    assert!(user.place_of("sine").distance(user.place_of("exponential")) < 0.8 * apart);
    user.press(Key::F);
    assert!(user.place_of("sine").distance(before) < 2.0);
}

#[test]
fn the_wheel_can_scroll_instead() {
    let mut user = User::with_text(FORK);
    user.command("wheel zooms");
    let (before, zoom) = (user.place_of("sine"), user.view().camera.get_current().camera.zoom);
    user.wheel(before, -1.0);
    assert!(user.place_of("sine").y < before.y - 20.0);
    assert_eq!(user.view().camera.get_current().camera.zoom, zoom);
}

#[test]
fn hovering_shows_a_summary() {
    let mut user = User::with_text(FORK);
    user.point_at(user.place_of("sine"));
    user.pause();
    assert!(user.reads("3: %s = stablehlo.sine %e"));
}

#[test]
fn a_click_lights_the_chain_to_the_depth_that_is_set() {
    let mut user = User::with_text(FORK);
    user.click("sine");
    let lights = |user: &User| {
        ["%x", "exponential", "sine", "negate", "dot_general", "return"].map(|text| user.light_of(text))
    };
    assert_eq!(lights(&user), ["upstream", "upstream", "selected", "unlit", "downstream", "downstream"]);
    (0..8).for_each(|_| user.press(Key::Comma));
    assert_eq!(lights(&user), ["unlit", "upstream", "selected", "unlit", "downstream", "unlit"]);
    user.press(Key::Escape);
    assert_eq!(lights(&user), ["unlit"; 6]);
}

#[test]
fn a_trace_follows_the_values_that_a_loop_carries() {
    let mut user = User::with_text(
        "func.func @f(%n: index, %x: f32) {
      %a = math.exp %x : f32
      %b = math.log %x : f32
      %r:3 = scf.for %i = %n to %n step %n iter_args(%p = %a, %q = %b, %k = %x) -> (f32, f32, f32) {
        %u = math.cos %p : f32
        %w = math.tanh %q : f32
        %z = math.sqrt %k : f32
        scf.yield %w, %u, %z : f32, f32, f32
      }
      return
    }",
    );
    user.click("exp");
    assert_eq!(
        ["cos", "tanh", "sqrt", "log", "%i"].map(|text| user.light_of(text)),
        ["downstream", "downstream", "unlit", "unlit", "unlit"]
    );
}

#[test]
fn shift_adds_by_click_and_by_box() {
    let mut user = User::with_text(FORK);
    user.click("sine");
    user.click_at(user.place_of("return"), Modifiers::SHIFT);
    let corner = user.place_of("negate");
    user.drag(corner + vec2(150.0, 4.0), corner - vec2(4.0, 4.0), Modifiers::SHIFT);
    assert_eq!(
        ["sine", "return", "negate", "exponential"].map(|text| user.light_of(text)),
        ["selected", "selected", "selected", "upstream"]
    );
}

#[test]
fn arrows_walk_and_back_retraces() {
    let mut user = User::with_text(FORK);
    user.click("sine");
    for (key, reached) in [
        (Key::ArrowRight, "negate"),
        (Key::ArrowDown, "dot_general"),
        (Key::ArrowUp, "sine"),
        (Key::ArrowUp, "exponential"),
    ] {
        user.press(key);
        assert_eq!(user.light_of(reached), "selected", "{key:?}");
    }
    user.press_with(Modifiers::ALT, Key::ArrowLeft);
    assert_eq!(user.light_of("sine"), "selected");
    user.click_widget("Forward");
    assert_eq!(user.light_of("exponential"), "selected");
}

#[test]
fn a_call_opens_its_callee_and_there_is_a_way_back() {
    let mut user = User::with_text(FORK);
    let place = user.place_of("call");
    user.double_click("call");
    assert!(user.sees("tanh") && !user.sees("sine"));
    user.click_widget("Back");
    assert_eq!((user.place_of("call"), user.light_of("call")), (place, "selected"));
}

#[test]
fn a_click_on_a_long_edge_goes_to_its_other_end() {
    let body: String =
        (0..40).map(|index| format!("%{} = t.step{index} %{index} : i32\n", index + 1)).collect();
    let mut user = User::with_text(&format!("func.func @f(%0: i32) {{\n{body}t.last %40, %1 : i32\n}}"));
    assert!(user.sees("step1") && !user.sees("last"));
    let shot = user.app().canvas_frame.as_ref().unwrap().to_params();
    let lane = shot.scene.drawing.routes.iter().find(|route| route.len() == 6).unwrap()[2];
    let [x, y] = shot.transform.map_point(lane);
    user.click_at(pos2(x as f32, y as f32 + 200.0), Modifiers::NONE);
    assert_eq!(user.light_of("last"), "selected");
    assert!(user.reads("%1 step0"));
}

#[test]
fn a_group_opens_and_closes_in_place() {
    let mut user = User::with_model("tiny.stablehlo", closed());
    let place = user.place_of("▸ csp");
    user.double_click("▸ csp");
    assert!(user.sees("▸ cv1") && user.place_of("▾ csp").distance(place) < 120.0);
    user.double_click("▾ csp");
    assert!(user.place_of("▸ csp").distance(place) < 2.0 && !user.sees("▸ cv1"));
    [Key::E, Key::F].into_iter().for_each(|key| user.press(key));
    assert!(user.sees("▾ csp") && user.sees("▾ stem"));
    [Key::C, Key::F].into_iter().for_each(|key| user.press(key));
    assert!(user.sees("▸ csp"));
}

#[test]
fn nodes_glide_when_a_group_opens() {
    let mut user = User::with_model("tiny.stablehlo", closed());
    user.click("▸ stem");
    let (start, mut places) = (user.place_of("▸ csp").y, Vec::new());
    user.harness.key_press(Key::Enter);
    while places.is_empty() || !user.app().is_idle() {
        assert!(places.len() < 1000, "the nodes do not stop");
        user.step();
        places.push(user.place_of("▸ csp").y);
    }
    let end = user.place_of("▸ csp").y;
    assert!(places.iter().filter(|&&y| start < y && y < end).count() >= 2, "{places:?}");
}

#[test]
fn hits_are_counted_on_closed_groups_and_going_to_one_opens_them() {
    let mut user = User::with_model("tiny.stablehlo", closed());
    user.press(Key::Slash);
    user.type_text("op:convolution");
    assert!(user.reads("5 hits") && user.sees("4") && user.sees("1"));
    assert!(
        user.borders_of("▸ csp").contains(&Theme::DARK.hit)
            && !user.borders_of("▸ classify").contains(&Theme::DARK.hit)
    );
    user.press(Key::Enter);
    assert!(user.reads("1 of 5") && user.sees("▾ conv"));
    assert_eq!(user.light_of("convolution"), "selected");
    user.press(Key::N);
    assert!(user.reads("2 of 5") && user.sees("▾ cv1"));
}

#[test]
fn search_reaches_hidden_ops_and_other_functions() {
    let mut user = User::with_model("tiny.stablehlo", closed());
    user.search("op:broadcast");
    assert_eq!(user.light_of("broadcast_in_dim"), "selected");
    let mut user = User::with_text(FORK);
    user.search("tanh");
    assert_eq!(user.light_of("tanh"), "selected");
    user.search("/(/");
    assert!(user.reads("unclosed group"));
}

#[test]
fn a_subgraph_grows_and_shrinks_with_its_nodes_staying_put() {
    let mut user = User::with_text(FORK);
    user.click("sine");
    user.press(Key::S);
    assert!(
        user.sees("exponential") && user.sees("dot_general") && !user.sees("negate") && !user.sees("call")
    );
    let places = |user: &User| ["exponential", "sine", "dot_general"].map(|text| user.place_of(text));
    let before = places(&user);
    user.click_widget("Add the producers of %d dot_general");
    assert!(places(&user).iter().zip(before).all(|(now, was)| now.distance(was) < 2.0));
    assert!(user.place_of("negate").distance(user.place_of("dot_general")) < 400.0);
    user.click("negate");
    user.click_widget("Remove %n negate");
    assert!(
        !user.sees("negate") && places(&user).iter().zip(before).all(|(now, was)| now.distance(was) < 2.0)
    );
    user.click_widget("Leave the subgraph");
    user.press(Key::F);
    assert!(user.sees("negate") && user.sees("return"));
}

#[test]
fn the_paths_between_two_ops_are_a_subgraph() {
    let mut user = User::with_text(FORK);
    user.click("exponential");
    user.press(Key::P);
    assert!(user.reads("Select two ops first"));
    user.click_widget("Dismiss");
    user.click_at(user.place_of("call"), Modifiers::SHIFT);
    user.press(Key::P);
    assert_eq!(
        ["exponential", "sine", "dot_general", "call", "negate", "return"].map(|text| user.sees(text)),
        [true, true, true, true, false, false]
    );
}

#[test]
fn the_minimap_moves_the_camera_and_focus_brings_it_back() {
    let mut user = User::with_model("detector_1k.stablehlo", Options { flat: true, ..Options::default() });
    assert!(user.sees("xs[0]"), "a large model opens on its first ops");
    user.click("xs[0]");
    user.click_widget("Minimap");
    assert!(!user.sees("xs[0]"));
    user.press(Key::Z);
    assert_eq!(user.light_of("xs[0]"), "selected");
}

#[test]
fn random_keys_and_clicks_never_panic() {
    let keys = [
        Key::A,
        Key::C,
        Key::E,
        Key::F,
        Key::G,
        Key::H,
        Key::N,
        Key::P,
        Key::R,
        Key::S,
        Key::T,
        Key::U,
        Key::W,
        Key::Z,
    ];
    let more =
        [Key::Enter, Key::Escape, Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight, Key::Minus];
    for (seed, model) in ["tiny.flow", "control_flow.stablehlo", "tiny.vm"].into_iter().enumerate() {
        let (mut rng, mut user) =
            (fastrand::Rng::with_seed(seed as u64), User::with_model(model, Options::default()));
        user.search("add");
        for _ in 0..400 {
            let modifiers =
                [Modifiers::NONE, Modifiers::NONE, Modifiers::NONE, Modifiers::SHIFT, Modifiers::ALT]
                    [rng.usize(..5)];
            if rng.u8(..3) == 0 {
                let pos = pos2(rng.f32() * 1500.0, 40.0 + rng.f32() * 900.0);
                user.harness.drag_at(pos);
                user.harness.drop_at(pos);
            } else {
                user.harness.key_press_modifiers(
                    modifiers,
                    *rng.choice(keys.iter().chain(&more).collect::<Vec<_>>()).unwrap(),
                );
            }
            // No waiting: the next action often comes before the last one's scene has.
            user.run_frame();
            for _ in 0..rng.usize(..3) {
                user.executor.run_next();
            }
            user.app().canvas_frame.iter().for_each(|canvas| _ = canvas.build_display_list());
        }
        user.wait_until_idle();
        assert!(
            user.list_notices().iter().all(|notice| !notice.contains("bug")),
            "{:?}",
            user.list_notices()
        );
    }
}
