//! The panels, menus and messages round the graph.

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use weir::app::{OpenRequest, Settings};
use weir::input::NativeFileSystem;
use weir::workspace::view::Options;

use crate::user::{FORK, User};

#[test]
fn details_link_to_producers_and_users_and_copy_the_rest() {
    let mut user = User::with_text(FORK);
    user.click("dot_general");
    assert!(
        user.reads("stablehlo.dot_general")
            && user.reads("contracting_dims")
            && user.reads("builtin-stablehlo")
    );
    user.click_widget("[0] x [0]");
    assert_eq!(user.copied, "[0] x [0]");
    user.click_widget("negate  tensor<8xf32>");
    assert_eq!(user.light_of("negate"), "selected");
    user.click_widget("%d dot_general");
    assert_eq!(user.light_of("dot_general"), "selected");
}

#[test]
fn details_show_the_line_of_the_users_own_program() {
    let mut user = User::with_text(FORK);
    user.write("model.py", "def f(x):\n    return jnp.exp(x)\n");
    user.click("exponential");
    assert!(user.reads("model.py:2:5 in act") && user.reads("return jnp.exp(x)"));
}

#[test]
fn a_location_shows_no_line_of_a_file_that_is_not_source_code() {
    for name in ["credentials", "notes.txt", "link.py"] {
        let mut user = User::with_text(&FORK.replace("model.py", name));
        let secret_path = user.write("credentials", "[default]\nkey = secret\n");
        user.write("notes.txt", "first\nkey = secret\n");
        #[cfg(unix)]
        std::os::unix::fs::symlink(secret_path, user.directory.path().join("link.py")).unwrap();
        user.click("exponential");
        assert!(user.reads(&format!("{name}:2:5 in act")) && !user.reads("secret"), "{name}");
    }
}

#[test]
fn several_ops_are_compared_with_their_differences_marked() {
    let mut user = User::with_text(FORK);
    user.click("sine");
    user.click_at(user.place_of("exponential"), Modifiers::SHIFT);
    assert!(user.reads("≠ name") && user.reads("result 0") && !user.reads("≠ result 0"));
}

#[test]
fn a_big_constant_shows_its_shape_size_and_first_values() {
    let weights = "0000803F00000040".repeat(512);
    let mut user = User::with_text(&format!(
        "func.func @f() {{\n%w = arith.constant dense<\"0x{weights}\"> : tensor<32x32xf32>\nt.use %w : tensor<32x32xf32>\n}}"
    ));
    user.search("constant");
    assert!(user.reads("tensor<32x32xf32>, 4,096 bytes: [1") && user.reads(", …]"));
}

#[test]
fn the_outline_lists_functions_and_filters_groups() {
    let mut user = User::with_text(FORK);
    user.click_widget("@helper");
    assert!(user.sees("tanh"));

    let mut user = User::with_model("tiny.stablehlo", Options { depth: Some(0), ..Options::default() });
    assert!(user.reads("classify") && !user.reads("bottleneck0"));
    user.click_widget("Filter the groups");
    user.type_text("bottle");
    assert!(user.reads("csp") && !user.reads("classify"));
    user.click_widget("bottleneck0");
    assert_eq!(user.light_of("▸ bottleneck0"), "selected");
}

#[test]
fn counts_select_and_hide_their_ops() {
    let mut user = User::with_text(&FORK.replace("  return %c", "  %lone = t.lone : i32\n  return %c"));
    user.click_widget("Counts");
    user.click_widget("disconnected ops");
    assert_eq!(user.light_of("lone"), "selected");
    user.click_widget("stablehlo");
    assert_eq!(
        ["sine", "negate", "call"].map(|text| user.light_of(text)),
        ["selected", "selected", "downstream"]
    );
    user.click_widget("Hide stablehlo.sine");
    assert!(!user.sees("sine") && user.sees("exponential"));
    user.click_widget("Show stablehlo.sine");
    assert!(user.sees("sine"));
}

#[test]
fn values_ops_and_problems_lead_to_the_graph() {
    let mut user = User::with_text(&FORK.replace("negate %y", "negate %missing"));
    user.click_widget("Values");
    user.click_widget("%s tensor<4xf32>");
    assert_eq!(user.light_of("sine"), "selected");
    user.click_widget("Ops");
    user.click_widget("%c call");
    assert_eq!(user.light_of("call"), "selected");
    user.click_widget("Fold @main func");
    assert!(!user.reads("%e exponential"));
    user.click_widget("1 could not be read");
    let problem = user.harness.get_by_label_contains("4:").rect().center();
    user.click_at(problem, Modifiers::NONE);
    assert_eq!(user.light_of("negate"), "selected");
}

#[test]
fn the_source_shares_the_selection_and_its_values_are_links() {
    let mut user = User::with_text(FORK);
    user.press(Key::T);
    user.press(Key::F);
    let line = user.harness.get_by_label_contains("3: %s = stablehlo.sine").rect();
    user.click_at(line.left_center() + vec2(80.0, 0.0), Modifiers::NONE);
    assert_eq!(user.light_of("sine"), "selected");
    let column = "  %s = stablehlo.sine %".len() as f32;
    user.click_at(line.left_center() + vec2(column * 7.22, 0.0), Modifiers::NONE);
    assert_eq!(user.light_of("exponential"), "selected");
    user.click_widget("Fold line 1");
    assert!(!user.reads("3: %s") && user.reads("10: %t = stablehlo.tanh"));
    user.click("negate");
    assert!(user.reads("4: %n"));
}

#[test]
fn the_source_scrolls_through_a_million_lines_and_along_a_huge_one() {
    let (blank, weights) = ("\n".repeat(1_000_000), "00".repeat(10_000_000));
    let mut user =
        User::with_text(&format!("t.first{blank}%w = t.huge dense<\"0x{weights}\"> : tensor<10000000xi8>\n"));
    user.press(Key::T);
    user.search("op:huge");
    assert!(user.reads("1000001: %w = t.huge"));
    let bar = user.harness.get_by_label("Scroll the source sideways").rect();
    user.click_at(bar.right_center() - vec2(12.0, 0.0), Modifiers::NONE);
    assert!(user.reads("tensor<10000000xi8>") && !user.reads("1000001: %w"));
}

#[test]
fn menus_the_palette_and_the_keys_offer_the_same_actions() {
    let mut user = User::with_text(FORK);
    user.click_widget("Graph menu");
    user.click_widget("Result types");
    assert!(!user.sees("4 f32"));
    user.command("result types");
    assert!(user.sees("4 f32"));
    user.command("helper");
    assert!(user.sees("tanh"));
    user.press(Key::Questionmark);
    assert!(user.reads("Subgraph of the neighbours"));
    user.press(Key::Escape);
    assert!(!user.reads("Subgraph of the neighbours"));
}

#[test]
fn an_error_is_a_notice_and_what_was_open_stays() {
    let mut user = User::with_text(FORK);
    let empty = user.write("empty.mlir", "");
    user.command(empty.to_str().unwrap());
    assert!(user.reads("empty") && user.sees("sine"));
    user.press(Key::Escape);
    assert!(!user.reads("Dismiss"));
}

#[test]
fn a_profile_applies_at_once_and_a_bad_one_leaves_it_in_force() {
    let mut user = User::with_text(FORK);
    let good = user.write("good.json", r#"{"name": "mine", "summarize": [{"match": {"opName": "stablehlo.sine"}, "label": "wave", "icon": "~"}]}"#);
    user.command(good.to_str().unwrap());
    assert!(user.sees("~ wave"));
    let bad = user.write("bad.json", r#"{"name": "mine", "sumarize": []}"#);
    user.command(bad.to_str().unwrap());
    assert!(user.reads("summarize") && user.sees("~ wave"));
}

#[test]
fn the_palette_switches_a_network_to_its_training_phase() {
    let layer = |name: &str, kind: &str, phase: &str| {
        format!(
            "layer {{ name: '{name}' type: '{kind}' bottom: 'x' top: '{name}' include {{ phase: {phase} }} }}\n"
        )
    };
    let mut user = User::with_text(&format!(
        "input: 'x'\n{}{}",
        layer("a", "Taught", "TRAIN"),
        layer("b", "Tried", "TEST")
    ));
    assert!(user.sees("Tried") && !user.sees("Taught"));
    user.command("phase-train");
    assert!(user.sees("Taught") && !user.sees("Tried"));
}

#[test]
fn opening_another_file_cancels_the_first() {
    let mut user = User::new(Options::default());
    assert!(user.reads("Drop a file"));
    let small = user.write("small.mlir", FORK);
    for path in [crate::common::repository("benches/data/train_100k.stablehlo.mlir.zst"), small] {
        user.app().state.open(OpenRequest { paths: vec![path], ..OpenRequest::default() });
        user.run_frame();
    }
    user.wait_until_idle();
    assert!(user.sees("sine"));
    assert_eq!(user.app().format_title(), "small.mlir – weir");
}

#[test]
fn an_empty_view_says_why() {
    let mut user = User::with_text("func.func @f() {\n%c = arith.constant 1 : i32\n}");
    assert!(user.reads("every op of @f is an aux op"));
    user.press(Key::A);
    assert!(user.sees("constant"));
}

#[test]
fn settings_and_recent_files_are_kept() {
    let mut user = User::with_text(FORK);
    let path = user.directory.path().join("config/settings.json");
    user.app().state.config.settings_path = Some(path.clone());
    user.press(Key::L);
    user.click_widget("File menu");
    assert!(user.reads("input.mlir"));
    let kept = Settings::load(&NativeFileSystem, &path).unwrap();
    assert!(kept.light_theme && kept.recent[0].ends_with("input.mlir"));
}

#[test]
fn the_scroll_bar_of_a_list_that_has_just_emptied_can_be_clicked() {
    let mut user = User::new(Options::default());
    user.press_with(Modifiers::COMMAND, Key::P);
    user.pause();
    let bar = user.harness.get_by_role(Role::ScrollBar).rect();
    user.point_at(bar.center_top() + vec2(0.0, 40.0));
    user.harness.input_mut().events.push(Event::Text("no such command".to_owned()));
    user.button(bar.center_top() + vec2(0.0, 40.0), true, Modifiers::NONE);
    assert!(user.reads("Nothing matches."));
}

#[test]
fn a_class_that_is_partly_hidden_can_be_hidden_whole() {
    let mut user = User::with_text(FORK);
    user.click_widget("Counts");
    ["Hide stablehlo.exponential", "Hide stablehlo.dot_general"]
        .into_iter()
        .for_each(|name| user.click_widget(name));
    user.click_widget("Hide stablehlo");
    assert!(!user.sees("sine") && user.sees("call"));
}

#[test]
fn two_windows_keep_each_others_settings() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("settings.json");
    let [mut first, mut second] = [(); 2].map(|()| User::new(Options::default()));
    for (user, name) in [(&mut first, "first.mlir"), (&mut second, "second.mlir")] {
        user.app().state.config.settings_path = Some(path.clone());
        user.open(&user.write(name, FORK));
    }
    first.press(Key::L);
    second.apply(weir::app::Command::ToggleMinimap);
    second.wait_until_idle();
    let stored = Settings::load(&NativeFileSystem, &path).unwrap();
    assert!(stored.light_theme && !stored.minimap && stored.recent.len() == 2, "{stored:?}");
}

#[test]
fn an_invalid_profile_that_is_dropped_with_ir_is_reported() {
    let mut user = User::new(Options::default());
    user.drop_files(vec![
        user.write("input.mlir", FORK),
        user.write("broken.json", r#"{"version": 1, "ops": 1}"#),
    ]);
    assert!(user.sees("sine") && user.reads("broken.json"));
}

#[test]
fn the_selection_is_copied_as_text() {
    let mut user = User::with_text(FORK);
    user.click("sine");
    user.apply(weir::app::Command::CopySelection);
    user.wait_until_idle();
    assert!(user.copied.contains("stablehlo.sine"), "{}", user.copied);
}
