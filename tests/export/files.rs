//! What an export reads, and what it must leave alone.

use serde_json::json;

use crate::Folder;
use crate::common::{Outcome, data, data_text, weir};

/// A session on a copy of `scrub.log`, with a probe and a named view.
fn session(folder: &Folder, log: &str) -> std::path::PathBuf {
    folder.put(log, &data_text("scrub.log"));
    let (first, fused) = (json!({"input": 0, "dump": 0}), json!({"input": 0, "dump": 8}));
    let text = folder.text("scrub.log", "first.mlir", &[]);
    let line = 1 + text.lines().position(|line| line.contains("stablehlo.tanh")).unwrap();
    let tanh = json!([{"line": line, "name": "stablehlo.tanh"}]);
    let session = json!({
        "kind": "weir-session", "version": 1, "inputs": [{"path": log, "hash": ""}], "shown": fused,
        "probes": [{"name": "my probe", "color": [1, 2, 3], "at": first, "ops": tanh}],
        "views": [{
            "name": "top", "at": first, "function": null, "flat": false, "aux": false, "open": [], "selection": [],
            "center": [100, 100], "zoom": 6,
        }],
    });
    folder.put("s.json", &session.to_string())
}

#[test]
fn a_session_is_exported_as_it_was_saved() {
    let folder = Folder::new();
    let session = session(&folder, "a.log");
    let svg = folder.text(&session, "x.svg", &[]);
    assert!(svg.contains(">2→1<") && svg.contains(">my probe<"), "{svg}");
    let svg = folder.text(&session, "x.svg", &["--view", "top"]);
    assert!(
        svg.contains("width=\"320\"") && svg.contains(">exponential<") && !svg.contains(">return<"),
        "{svg}"
    );
    folder.attempt(&session, "x.svg", &["--view", "2"]).assert_trouble("views are [\"top\"]");
}

#[test]
fn no_input_is_overwritten() {
    let folder = Folder::new();
    let session = session(&folder, "log.txt");
    std::fs::create_dir(folder.path("dumps")).unwrap();
    let dump = folder.put("dumps/1.mlir", &data_text("labels.linalg.mlir"));
    let profile = folder.put("p.json", &data_text("tilecore.profile.json"));
    folder.put("numbers.json", r#"[{"line": 9, "time": 1}]"#);
    let cases: [(_, _, &[&str]); 6] = [
        (&dump, "numbers.json", &["--data", "numbers.json"]),
        (&session, "s.json", &[]),
        (&session, "dumps/../log.txt", &[]),
        (&folder.path("dumps"), "dumps/1.mlir", &[]),
        (&folder.path("dumps/1.mlir:9"), "dumps/1.mlir", &[]),
        (&dump, "p.json", &["--profile", profile.to_str().unwrap()]),
    ];
    for (input, output, options) in cases {
        let before = std::fs::read(folder.path(output)).unwrap();
        folder.attempt(input, output, options).assert_trouble("is an input too");
        assert_eq!(std::fs::read(folder.path(output)).unwrap(), before);
    }
}

#[test]
fn a_failed_export_leaves_the_old_file() {
    let folder = Folder::new();
    let old = folder.put("x.mlir", "old");
    folder.attempt(&data("scrub.log"), "x.mlir", &["--select", "op:return"]).assert_trouble("terminators");
    assert_eq!(std::fs::read_to_string(old).unwrap(), "old");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_lost_probe_and_lost_numbers_are_warnings() {
    let folder = Folder::new();
    let path = session(&folder, "a.log");
    let text = std::fs::read_to_string(&path).unwrap().replace("stablehlo.tanh", "stablehlo.gone");
    folder.put("s.json", &text.replacen('{', r#"{"data": "gone.csv", "#, 1));
    let outcome = folder.attempt(&path, "x.svg", &[]);
    let warns = ["my probe", "gone.csv"].iter().all(|words| outcome.stderr.contains(words));
    assert!(outcome.status == 0 && warns, "{outcome:?}");
}

#[test]
fn exports_and_sessions_beside_dumps_are_no_dumps() {
    let folder = Folder::new();
    let dump = folder.put("1.mlir", &data_text("labels.linalg.mlir"));
    ["1.mlir.svg", "1.mlir.weir.json"].into_iter().for_each(|name| _ = folder.export(&dump, name, &[]));
    let listed = Outcome::of(weir().args(["passes", "--list", "--json"]).arg(folder.path("")), "");
    assert_eq!(listed.stdout.matches("\"index\"").count(), 1, "{listed:?}");
}
