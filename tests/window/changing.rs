//! Files that grow or are rewritten while they are open.

use std::io::Write;

use egui::{Key, Modifiers};
use weir::app::{Command, ExportRequest, FilePurpose, OpenRequest};
use weir::export::Target;
use weir::workspace::view::Options;

use crate::common::data_text;
use crate::passes::next;
use crate::user::{FORK, User};

/// `scrub.log`, cut after so many dumps.
fn log_cut_after(dumps: usize) -> [String; 2] {
    let log = data_text("scrub.log");
    let parts = log.split_at(log.match_indices("// -----// IR Dump").nth(dumps).unwrap().0);
    [parts.0.into(), parts.1.into()]
}

/// Has the user open a named pipe, and returns its other end.
#[cfg(unix)]
fn open_pipe(user: &mut User) -> std::fs::File {
    let path = user.directory.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    user.apply(Command::UseFiles(FilePurpose::Document, vec![path.clone()]));
    // Opening it only to write would wait for the reader, whose job has not run yet.
    std::fs::File::options().read(true).write(true).open(&path).unwrap()
}

fn append(user: &User, text: &str) {
    let mut file =
        std::fs::File::options().append(true).open(user.directory.path().join("input.mlir")).unwrap();
    file.write_all(text.as_bytes()).unwrap();
    user.file_system.notify_watchers();
}

#[test]
fn a_rewritten_file_is_reloaded_with_the_camera_and_selection_kept() {
    let mut user = User::with_text(FORK);
    user.click("sine");
    let place = user.place_of("sine");
    user.write("input.mlir", &format!("\n\n{}", FORK.replace("negate", "abs")));
    user.wait_until(|user| user.sees("abs"));
    assert!(user.place_of("sine").distance(place) < 2.0 && user.light_of("sine") == "selected");
}

#[test]
fn a_probe_stays_on_its_op_when_the_file_is_rewritten() {
    let mut user = User::with_text(FORK);
    user.click("sine");
    [Key::K, Key::Escape].into_iter().for_each(|key| user.press(key));
    user.write("input.mlir", &FORK.replace("  %s =", "  %other = stablehlo.sine %y : tensor<8xf32>\n  %s ="));
    user.wait_until(|user| user.project().store.session.probes[0].ops[0].line == 4);
    assert_eq!(user.list_notices(), [""; 0]);
}

#[test]
fn a_growing_log_extends_the_timeline() {
    let [start, rest] = log_cut_after(3);
    let mut user = User::with_text(&start);
    next(&mut user, 1);
    assert!(user.reads("#1 of 3"));
    append(&user, &rest);
    user.wait_until(|user| user.reads("#1 of 10"));
    next(&mut user, 1);
    assert!(user.snapshot() == 4 && user.sees("folded"));
}

#[test]
#[cfg(unix)]
fn a_pipe_is_shown_while_it_is_still_open() {
    let ([start, rest], mut user) = (log_cut_after(3), User::new(Options::default()));
    let mut pipe = open_pipe(&mut user);
    pipe.write_all(start.as_bytes()).unwrap();
    user.wait_until(|user| user.reads("…   after symbol-dce"));
    pipe.write_all(rest.as_bytes()).unwrap();
    drop(pipe);
    user.wait_until(|user| user.reads("#0 of 10   after"));
}

#[test]
fn what_is_written_while_a_file_opens_is_not_missed() {
    let ([start, rest], mut user) = (log_cut_after(3), User::new(Options::default()));
    let path = user.write("input.mlir", &start);
    user.app().state.open(OpenRequest { paths: vec![path], ..OpenRequest::default() });
    // The file has been indexed, and is neither shown nor watched yet.
    user.executor.run_all();
    user.write("input.mlir", &(start + &rest));
    user.wait_until(|user| user.reads("#0 of 10"));
}

#[test]
fn a_probe_set_after_a_lone_dump_has_gained_others_is_found_again() {
    let [start, rest] = log_cut_after(1);
    let mut user = User::with_text(&start);
    append(&user, &rest);
    user.wait_until(|user| user.reads("#0 of 10"));
    user.click("tanh");
    user.press(Key::K);
    let path = user.directory.path().join("kept.json");
    user.save_session(&path).unwrap();
    assert_eq!(User::opening(&path, Options::default()).list_notices(), [""; 0]);
}

#[test]
fn a_rerun_shows_its_own_output() {
    let log = |message| format!("x.py:1:1: error: {message}\n{}", data_text("scrub.log"));
    let mut user = User::with_text(&log("the first"));
    assert!(user.reads("error: the first"));
    user.write("input.mlir", &log("and the second"));
    user.wait_until(|user| user.reads("error: and the second"));
}

#[test]
fn a_rerun_that_truncates_the_log_returns_to_the_same_pass_op_and_camera() {
    let log = data_text("scrub.log");
    let mut user = User::with_text(&log);
    next(&mut user, 2);
    user.click("tanh");
    user.press(Key::K);
    user.drag(egui::pos2(500.0, 700.0), egui::pos2(540.0, 680.0), Modifiers::NONE);
    let position = user.place_of("tanh");

    // The log is empty, then ends in an earlier dump, then in the middle of the displayed one.
    let rerun = log.replace("stablehlo.exponential", "stablehlo.log");
    let dump_start = |index: usize| rerun.match_indices("// -----// IR Dump").nth(index).unwrap().0;
    for length in [0, 30, dump_start(2), dump_start(4) + 200] {
        user.write("input.mlir", &rerun[..length]);
        user.pause();
        assert!(user.snapshot() == 4 && user.sees("exponential"), "{length} bytes");
    }
    assert!(user.reads("The previous run is shown"));
    user.write("input.mlir", &rerun);
    user.wait_until(|user| user.sees("log"));
    assert!(user.snapshot() == 4 && user.light_of("tanh") == "selected");
    assert!(user.place_of("tanh").distance(position) < 2.0);
    assert!(user.list_notices().is_empty() && !user.reads("The previous run"), "{:?}", user.list_notices());
    assert!(user.project().probes.trails[0].stops.contains_key(&8));
}

#[test]
fn a_link_does_not_pass_to_whatever_comes_to_its_lines() {
    let mut user = User::with_text(&data_text("scrub.log"));
    next(&mut user, 2);
    user.click("tanh");
    user.press_with(Modifiers::SHIFT, Key::J);
    assert!(user.sees("+"));
    user.write("input.mlir", &data_text("scrub.log").replace("stablehlo.tanh", "stablehlo.abs"));
    user.wait_until(|user| user.sees("abs"));
    assert!(!user.sees("+"));
}

#[test]
fn a_snapshot_that_has_left_the_file_is_neither_kept_nor_exported_as_another() {
    let mut user = User::with_text(&data_text("scrub.log"));
    next(&mut user, 2);
    let [start, _] = log_cut_after(2);
    user.write("input.mlir", &start);
    user.wait_until(|user| user.reads("The previous run is shown"));
    user.press(Key::V);
    assert!(user.sees("folded") && user.project().store.session.views.is_empty());
    user.press(Key::Escape);
    let target = Target::new(user.directory.path().join("x.mlir")).unwrap();
    user.apply(Command::Export(ExportRequest { target, options: Default::default() }.into()));
    user.wait_until_idle();
    assert!(user.reads("no longer in the file") && !user.directory.path().join("x.mlir").exists());
}

#[test]
#[cfg(unix)]
fn numbers_stay_on_the_first_dump_of_a_pipe() {
    let ([start, rest], mut user) = (log_cut_after(1), User::new(Options::default()));
    let (header, rest) = rest.split_at(rest.find('\n').unwrap() + 1);
    let mut pipe = open_pipe(&mut user);
    let numbers = user.write("times.csv", "ssa,ms\n@main/%0,7\n");
    user.apply(Command::UseFiles(FilePurpose::Data, vec![numbers]));
    pipe.write_all((start + header).as_bytes()).unwrap();
    user.wait_until(|user| user.state().project.is_some() && user.sees("ms, summed"));
    pipe.write_all(rest.as_bytes()).unwrap();
    drop(pipe);
    user.wait_until(|user| user.reads("#0 of 10   after"));
    user.command("table of costs");
    assert!(user.reads("Every row matches."));
}

#[test]
fn a_rerun_keeps_the_baseline_and_the_function_filter_and_clears_the_history() {
    let log = data_text("scrub.log");
    let mut user = User::with_text(&log);
    next(&mut user, 2);
    user.click_widget("Base");
    next(&mut user, 2);
    user.click_widget("Its passes");
    user.search("tanh");
    user.press(Key::Enter);
    let snapshot = user.snapshot();

    let rerun = log.replace("tensor<4x4x", "tensor<8x8x");
    assert_ne!(rerun, log);
    user.write("input.mlir", &rerun[..rerun.match_indices("// -----// IR Dump").nth(2).unwrap().0]);
    user.wait_until(|user| user.reads("The previous run is shown"));
    user.write("input.mlir", &rerun);
    user.wait_until(|user| !user.reads("The previous run is shown"));
    assert_eq!(user.snapshot(), snapshot);
    assert_eq!(user.displayed().view.comparison.as_ref().unwrap().before_index, Some(4));
    assert!(user.project().cursor.is_limited_to_function() && !user.view().history.can_go_back());
}

#[test]
#[cfg(unix)]
fn an_idle_pipe_asks_for_no_frame() {
    let [start, _] = log_cut_after(3);
    let mut user = User::new(Options::default());
    let mut pipe = open_pipe(&mut user);
    pipe.write_all(start.as_bytes()).unwrap();
    user.wait_until(|user| user.reads("…   after symbol-dce"));
    user.pause();
    user.pause();
    assert_eq!(user.state().get_update_delay(), None);
}
