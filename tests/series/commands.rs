//! `passes`, `diff`, `track`, `diverge`, and series in the other commands.

use serde_json::{Value, json};

use crate::common::{Outcome, weir};
use crate::{log_of, log_path, log_text};

/// Runs a command on a log that comes through standard input.
fn piped(arguments: &str, log: &str) -> Outcome {
    Outcome::of(weir().args(arguments.split(' ')), log)
}

fn on_small(arguments: &str) -> Outcome {
    piped(arguments, &log_text("small.after-all"))
}

#[track_caller]
fn json_with_status(outcome: Outcome, status: i32) -> Value {
    assert_eq!(outcome.status, status, "{}", outcome.stderr);
    serde_json::from_str(&outcome.stdout).unwrap()
}

#[test]
fn passes_lists_and_counts() {
    let listed = json!({ "index": 6, "pass": "linalg-fuse-elementwise-ops", "when": "after", "scope": "@main", "failed": false, "side": false });
    assert_eq!(on_small("passes - --list --json").json()["snapshots"][6], listed);
    let all = on_small("passes - --json").json();
    let fields = |index: usize| {
        ["partial", "ops", "removed", "same"].map(|field| all["snapshots"][index][field].clone())
    };
    assert_eq!(
        json!([fields(0), fields(6), fields(9)]),
        json!([[true, 3, 0, null], [true, 18, 1, false], [false, 19, 0, true]])
    );
    let changed = on_small("passes - --changed").stdout;
    assert!(changed.contains("one-shot-bufferize") && !changed.contains("same") && !changed.contains('\x1b'));
}

#[test]
fn diff_compares_a_pass_or_two_files() {
    let answer = json_with_status(on_small("diff - --snapshot 6 --json"), 1);
    let merged = answer["pairs"].as_array().unwrap().iter().find(|pair| pair["change"] == "merged").unwrap();
    assert_eq!(
        (&merged["before"], &merged["after"], &merged["method"]),
        (&json!([15, 20]), &json!([16]), &json!("fusion"))
    );
    assert_eq!(on_small("diff - --snapshot 7").status, 0);
    assert_eq!(on_small("diff - --snapshot 7 --base 5").status, 1);

    let folder = tempfile::tempdir().unwrap();
    let (z, a) = (folder.path().join("z.mlir"), folder.path().join("a.mlir"));
    std::fs::write(&z, "%0 = t.a {k = 1}\nt.b %0\n").unwrap();
    std::fs::write(&a, "%9 = t.a {k = 2}\nt.b %9\n").unwrap();
    let text = Outcome::of(weir().arg("diff").args([&z, &a]), "").stdout;
    assert!(
        text.contains("-%0 = t.a {k = 1}\n+%9 = t.a {k = 2}\n t.b %9\n") && text.contains("{k = [-1-]{+2+}}"),
        "{text}"
    );
    let as_series = Outcome::of(weir().arg("diff").args([&z, &a]).args(["--snapshot", "1"]), "").stdout;
    assert!(as_series.contains("{k = [-2-]{+1+}}"), "{as_series}");
}

#[test]
fn track_takes_a_line_of_the_snapshot_or_of_the_log() {
    let (text, path) = (log_text("small.after-all"), log_path("small.after-all"));
    let line = text.lines().position(|line| line.contains("memref.store")).unwrap() + 1;
    let answer =
        Outcome::of(weir().args(["track", &format!("{}:{line}:", path.display()), "--json"]), "").json();
    assert_eq!(
        (&answer["snapshot"], &answer["blame"]["introduced"]["pass"]),
        (&json!(10), &json!("convert-linalg-to-loops"))
    );
    let by_snapshot =
        on_small(&format!("track - --snapshot convert-linalg-to-loops --line {} --json", answer["line"]));
    assert_eq!(by_snapshot.json(), answer);
    let events: Vec<_> = answer["trail"].as_array().unwrap().iter().map(|stop| &stop["pass"]).collect();
    assert!(events.contains(&&json!("one-shot-bufferize")), "{events:?}");
}

#[test]
fn find_tells_when_ops_come_and_go() {
    let answer = on_small("find op:scf.for - --json").json();
    assert_eq!(
        (&answer["first"], &answer["last"], &answer["snapshot"]),
        (&json!(10), &json!(16), &json!(10))
    );
    assert_eq!(answer["changes"][0], json!({ "snapshot": 10, "pass": "convert-linalg-to-loops", "hits": 2 }));
    assert_eq!(on_small("find op:scf.for - --snapshot 9").status, 1);
    assert_eq!(on_small("find op:nothing -").status, 1);
}

#[test]
fn diverge_names_the_pass() {
    let diverge = |other| {
        Outcome::of(
            weir().args(["diverge", "--json"]).args([log_path("small.after-all"), log_path(other)]),
            "",
        )
    };
    let answer = json_with_status(diverge("small.other-layout"), 1);
    assert_eq!((&answer["index"], &answer["pass"]), (&json!(8), &json!("one-shot-bufferize")));
    assert_eq!(diverge("small.idle-passes").json(), json!({ "index": null, "pass": null }));
}

#[test]
fn a_snapshot_is_exported_and_read_by_every_command() {
    let folder = tempfile::tempdir().unwrap();
    let (log, out) = (log_path("small.after-all"), folder.path().join("x.mlir"));
    assert_eq!(
        Outcome::of(weir().arg("export").arg(&log).args(["--snapshot", "13", "-o"]).arg(&out), "").status,
        0
    );
    let exported = Outcome::of(weir().args(["ops", "--json"]).arg(&out), "").json();
    assert_eq!(exported, on_small("ops - --snapshot 13 --json").json());
    assert_eq!(exported["ops"][0]["name"], "builtin.module");
}

#[test]
fn trouble_is_named() {
    on_small("stats - --snapshot 99").assert_trouble("there is no snapshot 99; the last is 17");
    on_small("stats - --snapshot bufferize").assert_trouble("the nearest is `one-shot-bufferize`");
    on_small("diff -").assert_trouble("nothing comes before snapshot 0");
    on_small("track -").assert_trouble("--line");
    on_small("track - --line 999").assert_trouble("no op on line 999");
    piped("passes -", &log_text("small.after-all").replace('\n', "\r")).assert_trouble("end in CR alone");
    let outcome = piped("passes -", "Compiling the model\nDone in 3 s\n");
    outcome.assert_trouble("holds no IR dumps");
    outcome.assert_trouble("| Compiling the model");
}

#[test]
fn text_from_a_log_cannot_drive_the_terminal() {
    let log = log_of(&[
        ("a\u{9b}", "module {\n  t.a \"\u{9b}\"\n}\n\nescape \u{9b}"),
        ("b\u{9b}", "module {\n  t.a \"\u{9b}\u{9b}\"\n}"),
    ]);
    for arguments in ["passes -", "diff - --snapshot 1", "track - --line 2", "find t.a -"] {
        let outcome = piped(arguments, &log);
        assert!(
            outcome.stdout.contains("\\u{9b}") && !(outcome.stdout + &outcome.stderr).contains('\u{9b}'),
            "{arguments}"
        );
    }
}
