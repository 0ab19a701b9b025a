//! Stepping through a timeline, and what is shown of each pass.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use weir::analysis::hierarchy::Item;
use weir::app::{OpenRequest, PrefetchOptions, SessionCommand, TimelineCommand, ViewCommand};
use weir::graph::NodeId;
use weir::matching::Direction;
use weir::scene::Theme;
use weir::workspace::view::Options;

use crate::common::{data, data_text, model_text};
use crate::user::{FORK, User};

/// 1 removes a duplicate, 4 and 5 fold a convert in each function, 6 lowers, and 8 fuses.
pub fn scrubbing() -> User {
    let mut user = User::opening(&data("scrub.log"), Options::default());
    user.wait_until(|user| !user.project().prefetcher.is_running());
    user
}

pub fn next(user: &mut User, times: usize) {
    (0..times).for_each(|_| user.press(Key::CloseBracket));
}

#[test]
fn chips_show_what_each_pass_did_and_brackets_skip_the_rest() {
    let mut user = scrubbing();
    assert!(user.reads("cse #1 −1 ~1") && user.reads("2 same"));
    let mut stops = Vec::new();
    for key in [
        Key::CloseBracket,
        Key::CloseBracket,
        Key::CloseCurlyBracket,
        Key::OpenBracket,
        Key::OpenBracket,
        Key::CloseCurlyBracket,
    ] {
        user.press(key);
        stops.push(user.snapshot());
    }
    assert_eq!(stops, [1, 4, 5, 4, 1, 2]);
    user.click_widget("Find a pass");
    user.type_text("fuse");
    user.press(Key::Enter);
    assert!(user.reads("#8 of 10   after linalg-fuse-elementwise-ops"));
    user.click_widget("cse #1 −1 ~1");
    assert_eq!(user.snapshot(), 1);
}

#[test]
fn dragging_along_the_plot_scrubs() {
    let mut user = scrubbing();
    let plot = user.harness.get_by_label("Ops over the passes").rect();
    user.drag(
        plot.left_center() + vec2(9.0, 0.0),
        plot.left_center() + vec2(plot.width() * 0.65, 0.0),
        Modifiers::NONE,
    );
    assert_eq!(user.snapshot(), 6);
}

#[test]
fn key_repeats_add_up_without_waiting() {
    let mut user = scrubbing();
    (0..4).for_each(|_| user.harness.key_press(Key::CloseBracket));
    user.wait_until_idle();
    assert_eq!(user.snapshot(), 6);
}

#[test]
fn removed_ops_are_ghosts_where_they_were() {
    let mut user = scrubbing();
    next(&mut user, 1);
    assert!(
        user.sees("duplicate") && user.sees("↷") && user.borders_of("add").contains(&Theme::DARK.changed)
    );
    next(&mut user, 1);
    let [above, ghost, below] = ["add", "convert", "dot"].map(|text| user.place_of(text).y);
    assert!(above < ghost && ghost < below && user.sees("folded"));
    user.point_at(user.place_of("dot"));
    user.pause();
    assert!(user.reads("rewired, from stablehlo.dot (by neighbour"));
}

#[test]
fn changes_are_listed_and_can_be_shown_alone() {
    let mut user = scrubbing();
    next(&mut user, 2);
    user.click_widget("Changes");
    assert!(user.reads("− convert"));
    user.click_widget("↷ %2 dot");
    assert_eq!(user.light_of("dot"), "selected");
    user.click_widget("Only changes");
    assert_eq!(
        ["exponential", "add", "convert", "dot", "tanh", "call"].map(|text| user.sees(text)),
        [false, true, true, true, true, false]
    );
}

#[test]
fn closed_groups_carry_the_counts_of_their_changes() {
    let mut user = User::new(Options { depth: Some(0), ..Options::default() });
    user.command("demo");
    next(&mut user, 1);
    assert!(user.sees("▸ backbone") && user.borders_of("▸ backbone").contains(&Theme::DARK.changed));
    assert!(user.picture().labels.iter().any(|label| {
        label.text.strip_prefix('~').is_some_and(|count| count.parse::<u32>().is_ok_and(|count| count > 20))
    }));
}

#[test]
fn the_selected_op_is_held_still_and_shows_its_diff() {
    let mut user = scrubbing();
    user.click("tanh");
    let place = user.place_of("tanh");
    next(&mut user, 2);
    assert!(user.place_of("tanh").distance(place) < 2.0 && user.light_of("tanh") == "selected");
    next(&mut user, 2);
    assert!(
        user.reads("split, from stablehlo.tanh") && user.reads("linalg.generic"),
        "the selection is followed through a lowering"
    );
    user.press(Key::T);
    user.click_widget("Diff");
    user.wait_until(|user| user.reads("~ %"));
    assert!(user.reads("stablehlo.dot") && user.reads("linalg.matmul"));
}

#[test]
fn the_view_follows_the_dump_unless_it_is_pinned() {
    let mut user = scrubbing();
    next(&mut user, 3);
    assert!(user.sees("sine") && user.reads("on @helper"));
    user.click_widget("Its passes");
    assert!(!user.reads("cse #1"), "passes on other things are left out");
    user.click_widget("Its passes");
    user.click_widget("Pin");
    user.press(Key::OpenBracket);
    assert!(user.snapshot() == 4 && user.sees("sine"));
}

#[test]
fn any_snapshot_can_be_the_base() {
    let mut user = scrubbing();
    user.click_widget("Base");
    next(&mut user, 2);
    assert!(user.sees("duplicate") && user.sees("folded") && user.reads("Base: 0"));
}

#[test]
fn two_runs_open_where_they_part() {
    let mut user = User::new(Options::default());
    let log = data_text("scrub.log");
    let (start, rest) = log.split_at(log.find("// -----// IR Dump After LinalgElementwise").unwrap());
    let other_run =
        Some(user.write("other.log", &format!("{start}{}", rest.replace("math.tanh", "math.atan"))));
    user.app().state.open(OpenRequest {
        paths: vec![data("scrub.log")],
        other_run,
        ..OpenRequest::default()
    });
    user.wait_until_idle();
    assert!(user.snapshot() == 8 && user.reads("The runs first differ at 8"));
    assert_eq!(user.picture().labels.iter().filter(|label| label.text == "~").count(), 1);
}

#[test]
fn two_runs_open_on_the_changed_function_with_the_first_run_as_the_old_side() {
    let mut user = User::new(Options::default());
    let paths = vec![user.write("a.mlir", FORK)];
    let other_run = Some(
        user.write("b.mlir", &FORK.replace("  return %t", "  %u = math.cos %t : tensor<4xf32>\n  return %u")),
    );
    user.app().state.open(OpenRequest { paths, other_run, ..OpenRequest::default() });
    user.wait_until_idle();
    assert!(user.sees("tanh") && !user.sees("sine"), "the change is in @helper");
    let ghost_border = Theme::DARK.background.mix(Theme::DARK.added, 0.7);
    assert!(user.borders_of("cos").contains(&ghost_border));
    user.click_widget("Changes");
    assert!(user.reads("+ cos"));
    user.press(Key::T);
    user.click_widget("Diff");
    assert!(user.reads("+ %u = math.cos"));
}

#[test]
fn a_snapshot_is_compared_across_an_unreadable_file() {
    let mut user = User::new(Options::default());
    let paths = vec![
        user.write("0.mlir", FORK),
        user.write("1.mlir", "This is not IR."),
        user.write("2.mlir", &FORK.replace("math.tanh", "math.atan")),
    ];
    user.drop_files(paths);
    user.apply(TimelineCommand::GoTo(2));
    user.wait_until_idle();
    assert_eq!(user.displayed().view.comparison.as_ref().unwrap().before_index, Some(0));
}

#[test]
fn open_groups_survive_the_flat_view_also_across_a_step() {
    let mut user = User::new(Options { depth: Some(0), ..Options::default() });
    user.command("demo");
    user.double_click("▸ heads");
    user.press(Key::Escape);
    for step_count in [0, 2] {
        user.press(Key::G);
        assert!(!user.sees("▾ heads"));
        next(&mut user, step_count);
        user.press(Key::G);
        user.press(Key::F);
        assert!(user.sees("▾ heads") && user.sees("▸ backbone"), "after {step_count} steps");
    }
}

#[test]
fn a_probe_goes_through_a_split_and_a_merge() {
    let mut user = scrubbing();
    user.click("exponential");
    user.press(Key::K);
    user.press(Key::Escape);
    assert!(user.reads("split 1→2") && user.reads("iree-stablehlo-to-iree-input"));
    let merge = user.harness.get_by_label_contains("merged 2→1").rect().center();
    user.click_at(merge, Modifiers::NONE);
    assert!(
        user.snapshot() == 8 && user.sees("exponential") && user.sees("2→1"),
        "the probe's name is on the fused op"
    );
    user.click_widget("Remove probe 1");
    assert!(!user.sees("exponential"));
}

#[test]
fn links_and_unlinks_correct_the_matcher_and_can_be_undone() {
    let mut user = scrubbing();
    next(&mut user, 2);
    user.click("tanh");
    user.press_with(Modifiers::SHIFT, Key::J);
    assert!(user.sees("+"));
    user.press_with(Modifiers::COMMAND, Key::Z);
    assert!(!user.sees("+"));

    user.press(Key::OpenBracket);
    user.click("convert");
    user.press(Key::J);
    user.press(Key::CloseBracket);
    user.click("dot");
    user.press(Key::J);
    assert!(user.reads("from stablehlo.convert (by manual") && !user.sees("convert"));
}

#[test]
fn a_failed_log_opens_on_its_error() {
    let mut user = User::new(Options::default());
    user.app().state.config.prefetch.summaries = false;
    user.open(&data("series/iree.failure.log.zst"));
    assert!(
        user.snapshot() == 996
            && user.reads("exceeded stack allocation limit")
            && user.reads("#996 × failed")
    );
    user.search("op:alloca");
    user.click_widget("Blame");
    assert!(user.snapshot() == 951 && user.reads("memref.alloca came in at 951"));
    user.click_widget("Back");
    assert_eq!(user.snapshot(), 996);
}

#[test]
fn one_changed_op_leaves_the_rest_in_their_order() {
    let text = model_text("detector_1k.stablehlo");
    let mut rng = fastrand::Rng::with_seed(7);
    let adds: Vec<&str> = text.lines().filter(|line| line.contains("= stablehlo.add")).collect();
    for _ in 0..3 {
        let line = *rng.choice(&adds).unwrap();
        let (name, rest) = line.trim().split_once(" = ").unwrap();
        let changed = text.replace(
            line,
            &format!("%new = {rest}\n{name} = stablehlo.abs %new : {}", rest.rsplit(" : ").next().unwrap()),
        );
        let mut user = User::new(Options { flat: true, wrap: Some(false), ..Options::default() });
        let paths = vec![user.write("1.mlir", &text), user.write("2.mlir", &changed)];
        user.drop_files(paths);
        let old = user.displayed().built.clone();
        user.press(Key::CloseBracket);
        let (new, matched) =
            (&user.displayed().built, &user.displayed().view.comparison.as_ref().unwrap().matched);
        let survivor = |node: NodeId| {
            let op = matched.counterpart(weir::matching::Side::Before, old.graph.op(node)?)?;
            Some((old.scene.rect(node).center(), new.scene.rect(new.graph.node_of_op(op)?).center()))
        };
        let nodes: Vec<_> = old.graph.nodes.keys().filter_map(survivor).collect();
        let keeps_order = |(was, is): &&(weir::geometry::Point, weir::geometry::Point)| {
            nodes
                .iter()
                .filter(|(other, _)| (other.y - was.y).abs() < 100)
                .all(|(other, now)| other.x.cmp(&was.x) == now.x.cmp(&is.x))
        };
        assert!(nodes.len() > 500 && 100 * nodes.iter().filter(keeps_order).count() >= 95 * nodes.len());
    }
}

#[test]
fn open_groups_and_the_subgraph_carry_over() {
    let mut user = User::new(Options { depth: Some(0), ..Options::default() });
    user.command("demo");
    user.double_click("▸ heads");
    next(&mut user, 3);
    user.press(Key::F);
    assert!(user.sees("▾ heads") && user.sees("▸ backbone"));

    let mut user = scrubbing();
    user.click("tanh");
    user.press(Key::S);
    next(&mut user, 2);
    assert!(user.sees("dot") && user.sees("call") && !user.sees("add"));
}

#[test]
fn a_step_forward_and_one_back_in_the_same_frame_go_nowhere() {
    let mut user = scrubbing();
    next(&mut user, 3);
    user.apply(TimelineCommand::SkipToChange(Direction::Forward));
    user.apply(TimelineCommand::SkipToChange(Direction::Backward));
    user.wait_until_idle();
    assert_eq!(user.snapshot(), 5);
}

#[test]
fn going_back_to_a_smaller_snapshot_drops_the_hits_of_the_larger() {
    let mut user = User::new(Options::default());
    let larger = FORK.replace("  return %c", &("  math.cos %x : f32\n".repeat(30) + "  return %c"));
    let paths = vec![user.write("1.mlir", FORK), user.write("2.mlir", &larger)];
    user.drop_files(paths);
    [Key::ArrowDown, Key::CloseBracket, Key::Slash].into_iter().for_each(|key| user.press(key));
    user.type_text("cos");
    user.apply(ViewCommand::Back);
    user.wait_until_idle();
    assert!(user.view().search.hits.is_empty());
    assert!(user.snapshot() == 0 && user.reads("Nothing matches"));
}

#[test]
fn undo_in_a_text_field_is_about_the_text() {
    let mut user = scrubbing();
    next(&mut user, 2);
    user.click("tanh");
    user.press_with(Modifiers::SHIFT, Key::J);
    user.press(Key::Slash);
    user.type_text("abc");
    user.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!((user.text_of("Search"), user.project().store.session.links.len()), (String::new(), 1));
}

#[test]
fn many_ops_are_not_linked_each_to_each() {
    let mut user = User::new(Options::default());
    user.command("demo");
    for _ in 0..2 {
        next(&mut user, 1);
        let view = &user.displayed().view;
        user.apply(ViewCommand::Select(view.function().ops(&view.document().module).map(Item::Op).collect()));
        user.apply(SessionCommand::Link);
    }
    user.wait_until_idle();
    assert!(user.reads("Select fewer") && user.project().store.session.links.is_empty());
}

#[test]
fn the_way_back_does_not_keep_every_large_snapshot() {
    let mut user = User::new(Options { depth: Some(0), ..Options::default() });
    let bulk = format!("func.func @bulk() {{\n{}}}", "t.op\n".repeat(150_000));
    let text = |n| format!("{}\n{bulk}", FORK.replace("sine", &format!("sine{n}")));
    let paths = (0..6).map(|n| user.write(&format!("{n}.mlir"), &text(n))).collect();
    user.app().state.config.prefetch = PrefetchOptions { summaries: false, next_snapshot: false };
    user.drop_files(paths);
    for _ in 0..5 {
        [Key::ArrowDown, Key::ArrowUp, Key::CloseCurlyBracket].into_iter().for_each(|key| user.press(key));
    }
    while user.view().history.can_go_back() {
        user.apply(ViewCommand::Back);
    }
    user.wait_until_idle();
    assert!((1..4).contains(&user.snapshot()), "{}", user.snapshot());
}

#[test]
fn the_details_of_a_pass_group_its_changes() {
    let mut user = scrubbing();
    next(&mut user, 1);
    assert!(user.reads("1 × stablehlo.exponential removed") && user.reads("1 × stablehlo.add rewired"));
}
