//! Heat, the table of costs, the structure and the assembly.

use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use weir::scene::Theme;
use weir::workspace::view::Options;

use crate::common::{data, data_text};
use crate::user::{FORK, User};

fn fill_of(user: &User, text: &str) -> weir::scene::Color {
    let place = user.place_of(text);
    let holds = |[left, top, right, bottom]: [f32; 4]| {
        (left..right).contains(&place.x) && (top..bottom).contains(&place.y)
    };
    user.picture().shapes.iter().find(|shape| holds(shape.sides)).unwrap().fill
}

fn is_selected(user: &User, words: &str) -> bool {
    let mut nodes = user.harness.query_all_by_label_contains(words);
    nodes.any(|node| {
        node.accesskit_node().is_selected() == Some(true)
            || node.accesskit_node().toggled() == Some(egui::accesskit::Toggled::True)
    })
}

fn harris() -> User {
    let mut user = User::new(Options::default());
    let [path, _] =
        ["harris.stmt", "harris.s"].map(|name| user.write(name, &data_text(&format!("formats/{name}.zst"))));
    user.open(&path);
    user
}

#[test]
fn heat_colours_the_nodes_and_says_the_figures() {
    let mut user = User::with_text(FORK);
    assert!(!user.sees("Arithmetic, FLOP"));
    user.press(Key::Q);
    assert!(user.sees("Arithmetic, FLOP") && user.sees("32") && user.sees("8"));
    assert_eq!(fill_of(&user, "dot_general"), Theme::DARK.heat_color(1.0));
    assert_eq!(fill_of(&user, "negate"), Theme::DARK.heat_color(0.25));
    assert_eq!(fill_of(&user, "call"), fill_of(&user, "sine"), "a call is as warm as its callee");
    user.press(Key::Q);
    assert!(user.sees("Traffic, bytes"));
    user.press_with(Modifiers::SHIFT, Key::Q);
    assert!(!user.sees("Traffic, bytes"));
}

#[test]
fn the_table_sorts_and_jumps() {
    let mut user = User::with_model("detector_1k.stablehlo", Options::default());
    user.command("table of costs");
    assert!(user.reads("arithmetic: 1.84 GFLOP") && user.reads("heads/p3/cls/cv2/conv"));
    user.click_widget("Sort by Bytes");
    assert!(!user.reads("heads/p3/cls/cv2/conv"));
    user.click_widget("Sort by FLOP");
    user.click_widget("%1017 convolution");
    assert_eq!(user.light_of("convolution"), "selected");
    assert!(user.reads("118 MFLOP, 886 kB"));

    let mut user = User::with_model("tiny.flow", Options::default());
    user.command("table of costs");
    user.click_widget("By dispatch");
    assert!(user.reads("convolution, elementwise in stem/conv, stem/act, stem/bn"));
}

#[test]
fn the_gutter_has_both_costs_and_a_fold_its_sum() {
    let mut user = harris();
    user.press(Key::Q);
    assert!(user.reads("FLOP of line 41: ≥32.1k") && user.reads("Bytes of line 41: ≥72.6k"));
    assert!(!user.reads("FLOP of line 34"));
    user.click_widget("Fold line 34");
    assert!(user.reads("FLOP of line 34: ≥48.6k") && user.reads("Bytes of line 34: ≥72.6k"));
}

#[test]
fn a_click_on_a_loop_shows_its_box_its_text_and_its_assembly() {
    let shows_all = |user: &User| {
        is_selected(user, "for dy.s0.x.x  ×9")
            && user.reads("53: for (dy.s0.x.x, 0, 9) {")
            && is_selected(user, "asm 430: .LBB0_8:  # %\"5_for_dy.s0.x.x\"")
            && !is_selected(user, "asm 429")
    };
    let mut user = harris();
    assert!(!user.reads("asm 430"));
    let place = user.harness.get_all_by_label("for dy.s0.x.x  ×9").next().unwrap().rect().center();
    user.click_at(place, Modifiers::NONE);
    assert!(shows_all(&user));

    // The lines before the loop belong to the loop round it.
    let place = user.harness.get_by_label_contains("asm 428").rect().center();
    user.click_at(place, Modifiers::NONE);
    assert!(is_selected(&user, "for dy.s0.y.rebased  ×36") && !is_selected(&user, "for dy.s0.x.x"));

    let place = user.harness.get_by_label_contains("53: for").rect().left_center() + egui::vec2(30.0, 0.0);
    user.click_at(place, Modifiers::NONE);
    assert!(shows_all(&user));
}

#[test]
fn pointing_at_a_variable_lights_it_in_every_pane() {
    let mut user = harris();
    let place = user.harness.get_all_by_label("for dx.s0.x.x  ×9").next().unwrap().rect().left_center();
    user.click_at(place + egui::vec2(25.0, 0.0), Modifiers::NONE);
    let lit_in = |user: &User, pane: egui::Rect| {
        let [red, green, blue, _] = Theme::DARK.hover_color().0;
        user.harness.output().shapes.iter().any(|shape| {
            matches!(&shape.shape, egui::Shape::Text(text) if pane.contains(text.pos)
                && text.galley.job.sections.iter().any(|it| it.format.background == egui::Color32::from_rgb(red, green, blue)
                    && text.galley.job.text.contains("dx.s0.x.x")))
        })
    };
    let boxed = user.harness.get_all_by_label("for dx.s0.x.x  ×9").next().unwrap().rect();
    let pane =
        |user: &User, name| user.harness.get_by_role_and_label(egui::accesskit::Role::Document, name).rect();
    let panes = [pane(&user, "Source"), boxed, pane(&user, "Assembly")];
    assert_eq!(panes.map(|pane| lit_in(&user, pane)), [false; 3]);
    user.point_at(boxed.left_center() + egui::vec2(70.0, 0.0));
    user.wait_until_idle();
    assert_eq!(panes.map(|pane| lit_in(&user, pane)), [true; 3]);
}

#[test]
fn boxes_fold_and_panes_close() {
    let mut user = harris();
    assert!(user.reads("load image  float32x8 · gather"));
    user.click_widget("Fold function harris_par_for_corners_s0_y_y");
    assert!(!user.reads("load image") && user.reads("parallel harris_par_for_corners_s0_y_y  ×t795"));
    user.click_widget("Close the Assembly pane");
    assert!(!user.reads("asm 1:"));
    user.press(Key::X);
    assert!(user.reads("asm 1:"));
}

#[test]
fn dropped_numbers_become_the_heat() {
    let mut user = User::with_text(FORK);
    let path = user.write("times.json", r#"{"%e": {"ms": 3}, "%n": {"ms": 1.5}, "%nowhere": {"ms": 9}}"#);
    user.drop_files(vec![path]);
    assert!(user.sees("ms, summed") && user.sees("1.5"));
    assert_eq!(fill_of(&user, "exponential"), Theme::DARK.heat_color(1.0));
    user.command("table of costs");
    user.click_widget("1 of 3 rows match no op");
    user.pause();
    assert!(user.reads("%nowhere: no op has"));
}

#[test]
fn the_timeline_plots_the_heat_and_lines_stay_with_their_snapshot() {
    let mut user = User::opening(&data("scrub.log"), Options::default());
    user.press(Key::Q);
    user.wait_until(|user| user.project().prefetcher.costs.get(9).is_some());
    assert!(user.reads("FLOP over the passes"));

    let module = user.displayed().document().module.clone();
    let path =
        user.write("times.csv", &format!("line,ms\n{},7\n", module.line(module.ops().last().unwrap())));
    user.drop_files(vec![path]);
    user.command("table of costs");
    assert!(user.reads("Every row matches."));
    user.press(Key::CloseBracket);
    assert!(user.reads("1 of 1 rows match no op"));
}
