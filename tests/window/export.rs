//! Exporting from the menu.

use std::fs::read_to_string;
use std::path::PathBuf;

use egui::{Key, Modifiers};
use weir::workspace::view::Options;

use crate::common::data;
use crate::user::{FORK, User};

fn name_the_file(user: &mut User, name: &str) -> PathBuf {
    let path = user.directory.path().join(name);
    user.press_with(Modifiers::COMMAND, Key::A);
    user.type_text(path.to_str().unwrap());
    path
}

#[test]
fn the_view_is_exported_with_its_heat_and_the_selection_as_a_function() {
    let mut user = User::with_text(FORK);
    user.press(Key::Q);
    user.press_with(Modifiers::COMMAND, Key::E);
    user.click_widget("SVG");
    user.press(Key::Enter);
    let drawing = read_to_string(user.directory.path().join("input.mlir.svg")).unwrap();
    assert!(
        drawing.contains(">dot_general<") && drawing.contains("Arithmetic, FLOP") && user.reads("Wrote ")
    );

    user.click("call");
    user.press_with(Modifiers::COMMAND, Key::E);
    let path = name_the_file(&mut user, "part.mlir");
    user.press(Key::Enter);
    let part = read_to_string(path).unwrap();
    assert!(
        part.contains("@selection") && part.contains("stablehlo.tanh") && !part.contains("sine"),
        "{part}"
    );
}

#[test]
fn a_file_is_replaced_only_when_asked_and_an_input_never() {
    let mut user = User::with_text(FORK);
    let earlier = user.write("earlier.dot", "mine");
    user.press_with(Modifiers::COMMAND, Key::E);
    name_the_file(&mut user, "earlier.dot");
    user.press(Key::Enter);
    assert_eq!(read_to_string(&earlier).unwrap(), "mine");
    user.click_widget("Replace the file");
    assert!(read_to_string(&earlier).unwrap().starts_with("digraph"));

    let profile = user.write("mine.json", r#"{"name": "mine"}"#);
    user.open(&profile);
    for name in ["input.mlir", "mine.json"] {
        user.press_with(Modifiers::COMMAND, Key::E);
        let input = name_the_file(&mut user, name);
        let before = read_to_string(&input).unwrap();
        user.click_widget("Replace the file");
        assert!(user.reads("is an input too") && read_to_string(input).unwrap() == before);
        user.press(Key::Escape);
    }
}

#[test]
fn a_pass_is_reproduced_from_the_menu() {
    let mut user = User::opening(&data("scrub.log"), Options::default());
    user.press(Key::CloseBracket);
    user.command("reproduce");
    let path = name_the_file(&mut user, "pass.mlir");
    user.press(Key::Enter);
    assert!(read_to_string(path).unwrap().contains("cse"));
}

#[test]
fn quitting_waits_for_an_export() {
    let mut user = User::opening(&data("scrub.log"), Options::default());
    user.press_with(Modifiers::COMMAND, Key::E);
    let path = name_the_file(&mut user, "x.html");
    user.harness.key_press(Key::Enter);
    user.run_frame();
    assert!(!path.exists());
    user.app().state.finish_writes().unwrap();
    assert!(read_to_string(path).unwrap().ends_with("</html>\n"));
}
