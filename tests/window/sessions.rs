//! Saving an investigation, and finding it again.

use std::fs;
use std::path::{Path, PathBuf};

use egui::{Key, Modifiers};
use serde_json::{Value, json};
use weir::app::{SessionCommand, ViewCommand};
use weir::workspace::view::Options;

use crate::common::{Outcome, data, data_text, repository, weir};
use crate::user::User;

fn opening(path: &Path, unsaved: Option<&Path>) -> User {
    let mut user = User::new(Options::default());
    user.app().state.config.recovery_directory = unsaved.map(Path::to_owned);
    user.open(path);
    user
}

/// Sets a probe, an unlink, a view and a note.
fn investigate(user: &mut User) {
    user.click("exponential");
    user.press(Key::K);
    (0..2).for_each(|_| user.press(Key::CloseBracket));
    user.press(Key::F);
    user.click("tanh");
    user.press_with(Modifiers::SHIFT, Key::J);
    user.press(Key::V);
    user.click_widget("Your notes");
    user.type_text("the convert is gone");
    user.press(Key::Escape);
}

#[track_caller]
fn assert_investigated(user: &mut User) {
    user.click_widget("Session");
    assert!(user.reads("merged 2→1"));
    assert_eq!(user.text_of("Your notes"), "the convert is gone");
    user.press(Key::OpenBracket);
    user.click_widget("Go to view 1");
    assert!(user.snapshot() == 4 && user.sees("+") && user.reads("Manual links and unlinks: 1"));
}

/// A folder with the log and a session on it, and the session's path.
fn saved() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(data("scrub.log"), folder.path().join("scrub.log")).unwrap();
    let mut user = opening(&folder.path().join("scrub.log"), None);
    investigate(&mut user);
    assert!(user.app().format_title().contains('•'));
    user.press_with(Modifiers::COMMAND, Key::S);
    user.press(Key::Enter);
    assert!(!user.app().format_title().contains('•'));
    let path = folder.path().join("scrub.log.weir.json");
    (folder, path)
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn a_session_is_saved_moved_renamed_and_reopened() {
    let (folder, path) = saved();
    assert!(!fs::read_to_string(&path).unwrap().contains("tensor<"), "it holds no IR");
    let other = tempfile::tempdir().unwrap();
    fs::rename(&path, other.path().join("found.txt")).unwrap();
    fs::rename(folder.path().join("scrub.log"), other.path().join("renamed.log")).unwrap();
    let mut user = opening(&other.path().join("found.txt"), None);
    assert!(user.snapshot() == 4 && user.reads("was found as"));
    user.press(Key::Escape);
    assert_investigated(&mut user);
}

#[test]
fn a_second_session_on_the_same_log_does_not_overwrite_the_first() {
    let (folder, path) = saved();
    let (before, mut user) = (read_json(&path), opening(&folder.path().join("scrub.log"), None));
    assert!(user.save_session(&path).is_err());
    user.press_with(Modifiers::COMMAND, Key::S);
    user.press(Key::Enter);
    assert!(read_json(&path) == before && folder.path().join("scrub.log.2.weir.json").exists());
}

#[test]
fn a_file_of_version_1_opens_whole() {
    let path = data("sessions/version-1.weir.json");
    let mut user = opening(&path, None);
    assert_eq!(user.list_notices(), [""; 0]);
    assert_investigated(&mut user);
    let diff = Outcome::of(weir().arg("diff").arg(path).args(["--snapshot", "4"]), "");
    assert!(diff.stdout.contains("1 added"), "commands take a session, with its links: {diff:?}");
}

#[test]
fn what_cannot_be_attached_is_reported_and_kept() {
    let (folder, path) = saved();
    let before = read_json(&path);
    fs::write(
        folder.path().join("scrub.log"),
        data_text("scrub.log").replace("exponential", "log").replace("stablehlo.tanh", "stablehlo.abs"),
    )
    .unwrap();
    let mut user = opening(&path, None);
    let notices = user.list_notices().join("\n");
    assert!(
        ["has changed since", "manual links", "probe “exponential”"]
            .iter()
            .all(|words| notices.contains(words)),
        "{notices}"
    );
    user.press_with(Modifiers::COMMAND, Key::S);
    let after = read_json(&path);
    assert!(["probes", "links", "views", "notes"].iter().all(|key| after[key] == before[key]));
}

#[test]
fn unsaved_work_survives_a_closed_window() {
    let folder = tempfile::tempdir().unwrap();
    investigate(&mut opening(&data("scrub.log"), Some(folder.path())));
    let mut user = opening(&data("scrub.log"), Some(folder.path()));
    assert!(user.reads("Restored the unsaved session"));
    user.press(Key::Escape);
    assert_investigated(&mut user);
    let path = user.directory.path().join("kept.json");
    user.save_session(&path).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_newer_file_is_refused_untouched() {
    let mut user = opening(&data("scrub.log"), None);
    let text = json!({"kind": "weir-session", "version": 2, "inputs": [], "more": 1}).to_string();
    let path = user.write("newer.json", &text);
    user.open(&path);
    assert!(user.reads("a newer weir"));
    assert!(user.save_session(&path).is_err() && user.save_session(&data("scrub.log")).is_err());
    assert_eq!(fs::read_to_string(path).unwrap(), text);
}

#[test]
fn a_rill_session_opens_as_far_as_its_keys_are_known() {
    let user = User::new(Options::default());
    let ir = |name: &str| {
        format!(
            "func.func @main(%x: f32) {{\n%a = math.{name} %x : f32 loc(\"/m/Act\")\nreturn %a : f32\n}}\n"
        )
    };
    user.write("0.mlir", &ir("exp"));
    user.write("1.mlir", &ir("tanh"));
    user.write("renamed.mlir", "module {}\n");
    let session = json!({
        "kind": "rill-session", "version": "1.0.0", "notes": "from Rill",
        "snapshots": [{"file": "0.mlir", "hash": "x"}, {"file": "1.mlir", "hash": "x"}, {"file": "2.mlir", "hash": "fnv1a64:5a570bb33081d5ee"}],
        "probes": [
            {"id": "p1", "name": "act", "color": "#ff0000", "originIndex": 0, "keys": ["@main::l:math.exp|/m/Act|0"]},
            {"id": "p2", "originIndex": 0, "keys": ["@main::?:unknown"]}
        ],
        "overrides": [{"pair": [0, 1], "action": "link", "from": ["@main::l:math.exp|/m/Act|0"], "to": ["@main::l:math.tanh|/m/Act|0"]}]
    });
    let user = opening(&user.write("old.rill-session.json", &session.to_string()), None);
    let notices = user.list_notices().join("\n");
    assert!(notices.contains("renamed.mlir") && notices.contains("1 of Rill's probes"), "{notices}");
    assert!(user.sees("act"));
    let store = &user.project().store;
    assert_eq!(
        (store.list_corrections().len(), store.session.unresolved.len(), store.get_path()),
        (1, 1, None)
    );
}

#[test]
fn the_published_schema_is_that_of_the_types() {
    let (path, schema) = (repository("docs/schema/session.schema.json"), weir::workspace::session::schema());
    if crate::is_updating() {
        fs::write(&path, &schema).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap().replace('\r', ""), schema);
}

#[test]
fn work_after_the_first_save_is_taken_up_with_the_session() {
    let (unsaved, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (mut user, path) = (opening(&data("scrub.log"), Some(unsaved.path())), folder.path().join("s.json"));
    user.press(Key::V);
    user.save_session(&path).unwrap();
    user.press(Key::V);
    drop(user);
    assert_eq!(opening(&path, Some(unsaved.path())).project().store.session.views.len(), 2);
}

#[test]
fn a_session_that_was_changed_elsewhere_is_not_replaced_by_older_work() {
    let ((_folder, path), unsaved) = (saved(), tempfile::tempdir().unwrap());
    let mut user = opening(&path, Some(unsaved.path()));
    user.press(Key::V);
    let mut theirs = read_json(&path);
    theirs["notes"] = json!("theirs");
    fs::write(&path, theirs.to_string()).unwrap();
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    fs::File::options().write(true).open(&path).unwrap().set_modified(later).unwrap();
    user.press_with(Modifiers::COMMAND, Key::S);
    assert!(user.reads("has been changed") && read_json(&path) == theirs);
    drop(user);

    let user = opening(&path, Some(unsaved.path()));
    assert_eq!(user.project().store.session.notes, "theirs");
    let kept = unsaved.path().read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(user.reads(kept.to_str().unwrap()));
    assert_eq!(opening(&kept, None).project().store.session.views.len(), 2);
}

#[test]
fn numbers_stay_with_their_snapshot_in_a_saved_session() {
    let mut user = opening(&data("scrub.log"), None);
    let numbers = user.write("times.csv", "ssa,ms\n@main/%0,7\n");
    user.drop_files(vec![numbers]);
    user.press(Key::CloseBracket);
    let path = user.directory.path().join("s.json");
    user.save_session(&path).unwrap();
    let mut user = opening(&path, None);
    user.command("table of costs");
    assert!(user.reads("1 of 1 rows match no op"));
    user.press(Key::OpenBracket);
    assert!(user.reads("Every row matches."));
}

#[test]
fn a_session_with_any_camera_can_be_saved_again() {
    let (mut user, mut random) = (opening(&data("scrub.log"), None), fastrand::Rng::with_seed(3));
    let path = user.directory.path().join("s.json");
    for _ in 0..50 {
        user.apply(ViewCommand::CenterOn([1e3 * random.f64(), random.f64()]));
        user.apply(SessionCommand::AddView);
        user.save_session(&path).unwrap();
    }
}

fn write_notes(user: &mut User, text: &str) {
    user.click_widget("Session");
    user.click_widget("Your notes");
    user.type_text(text);
}

#[test]
fn two_windows_on_one_input_keep_each_others_work() {
    let recovery_directory = tempfile::tempdir().unwrap();
    let open_window = || opening(&data("scrub.log"), Some(recovery_directory.path()));
    let mut first = open_window();
    let mut second = open_window();
    write_notes(&mut second, "from the second window");
    drop(second);
    first.click("exponential");
    first.press(Key::K);
    drop(first);

    let third = open_window();
    let session = &third.project().store.session;
    assert_eq!((session.notes.as_str(), session.probes.len()), ("from the second window", 1));
}

#[test]
fn a_running_windows_work_is_neither_taken_nor_deleted() {
    let recovery_directory = tempfile::tempdir().unwrap();
    let open_window = || opening(&data("scrub.log"), Some(recovery_directory.path()));
    let mut first = open_window();
    write_notes(&mut first, "still in progress");
    let mut second = open_window();
    assert_eq!(second.project().store.session.notes, "");
    second.press(Key::V);
    second.save_session(&second.directory.path().join("second.json")).unwrap();
    drop((first, second));

    let third = open_window();
    let session = &third.project().store.session;
    assert_eq!((session.notes.as_str(), session.views.len()), ("still in progress", 0));
}

#[test]
fn unsaved_work_stays_when_the_window_opens_its_input_again() {
    let recovery_directory = tempfile::tempdir().unwrap();
    let mut user = opening(&data("scrub.log"), Some(recovery_directory.path()));
    investigate(&mut user);
    user.open(&data("scrub.log"));
    assert_investigated(&mut user);
    user.open(&data("labels.linalg.mlir"));
    user.open(&data("scrub.log"));
    user.press(Key::Escape);
    assert_investigated(&mut user);
    assert_eq!(user.project().store.session.probes.len(), 1);
}

#[test]
fn unsaved_work_of_version_0_1_is_restored() {
    let recovery_directory = tempfile::tempdir().unwrap();
    let log_path = data("scrub.log").canonicalize().unwrap();
    let mut session = read_json(&data("sessions/version-1.weir.json"));
    session["inputs"][0]["path"] = json!(log_path);
    let key = xxhash_rust::xxh3::xxh3_64(log_path.to_str().unwrap().as_bytes());
    fs::write(recovery_directory.path().join(format!("{key:016x}.json")), session.to_string()).unwrap();
    let mut user = opening(&log_path, Some(recovery_directory.path()));
    user.press(Key::Escape);
    assert_investigated(&mut user);
}

#[test]
fn quitting_writes_the_last_keystroke() {
    let recovery_directory = tempfile::tempdir().unwrap();
    let mut user = opening(&data("scrub.log"), Some(recovery_directory.path()));
    user.apply(SessionCommand::SetNotes("a".into()));
    user.run_frame();
    user.apply(SessionCommand::SetNotes("ab".into()));
    user.app().state.finish_writes().unwrap();
    drop(user);
    assert_eq!(
        opening(&data("scrub.log"), Some(recovery_directory.path())).project().store.session.notes,
        "ab"
    );
}

#[test]
fn restored_work_keeps_what_another_window_saved_earlier() {
    let (_directory, path) = saved();
    let recovery_directory = tempfile::tempdir().unwrap();
    let open_window = || opening(&path, Some(recovery_directory.path()));
    let mut first = open_window();
    let mut second = open_window();
    first.apply(SessionCommand::SetNotes("saved by the first window".into()));
    first.save_session(&path).unwrap();
    second.press(Key::V);
    drop((first, second));

    let third = open_window();
    let session = &third.project().store.session;
    assert!(session.notes.contains("saved by the first window"), "{}", session.notes);
    assert_eq!(session.views.len(), 2);
}

#[test]
fn restored_work_keeps_its_deletions() {
    let (_directory, path) = saved();
    let recovery_directory = tempfile::tempdir().unwrap();
    let mut user = opening(&path, Some(recovery_directory.path()));
    user.apply(SessionCommand::SetNotes(String::new()));
    user.wait_until_idle();
    drop(user);
    assert_eq!(opening(&path, Some(recovery_directory.path())).project().store.session.notes, "");
}

#[test]
fn quitting_repeats_a_recovery_write_that_failed() {
    let directory = tempfile::tempdir().unwrap();
    let recovery_directory = directory.path().join("unsaved");
    fs::write(&recovery_directory, "a file is in the way").unwrap();
    let mut user = opening(&data("scrub.log"), Some(&recovery_directory));
    user.apply(SessionCommand::SetNotes("kept".into()));
    user.wait_until(|user| user.reads("cannot create"));
    fs::remove_file(&recovery_directory).unwrap();
    user.app().state.finish_writes().unwrap();
    drop(user);
    assert_eq!(opening(&data("scrub.log"), Some(&recovery_directory)).project().store.session.notes, "kept");
}
