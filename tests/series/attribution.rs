//! Which pass, and which program, a change belongs to.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use weir::ir::Progress;
use weir::matching::Direction;
use weir::profile::Profiles;
use weir::workspace::timeline::{DumpId, Error, OpenOptions, Timeline};

use crate::common::{Outcome, data, op_named, weir};
use crate::{log_of, log_path, log_text, open, open_bytes, open_log};

fn run_on_path(arguments: &str, path: &Path) -> Outcome {
    Outcome::of(weir().args(arguments.split(' ')).arg(path), "")
}

fn run_on_text(arguments: &str, log: &str) -> Outcome {
    Outcome::of(weir().args(arguments.split(' ')).arg("-"), log)
}

fn open_program(path: PathBuf, program: &str) -> Result<Timeline, Error> {
    let options = OpenOptions { program: Some(program.into()), ..OpenOptions::new(Profiles::builtin()) };
    Timeline::open_with(&[path], &options, &Progress::default())
}

fn list_program_starts(timeline: &Timeline) -> Vec<usize> {
    (0..timeline.steps().len()).filter(|&index| timeline.steps()[index].starts_program).collect()
}

fn list_field(answer: &Value, field: &str) -> Value {
    answer["snapshots"].as_array().unwrap().iter().map(|snapshot| snapshot[field].clone()).collect()
}

#[test]
fn a_pass_name_selects_its_effect_in_a_log_of_before_dumps() {
    let path = log_path("triton");
    let timeline = open_log("triton");
    let index = timeline.find_snapshot("tritongpu-accelerate-matmul").unwrap();
    let has_mma_layout = |index| timeline.text(index).unwrap().contains("nvidia_mma");
    assert_eq!([index - 1, index].map(has_mma_layout), [false, true]);
    assert_eq!(timeline.find_pass_dump("tritongpu-accelerate-matmul").unwrap(), index - 1);
    let row = run_on_path("passes --snapshot tritongpu-accelerate-matmul", &path).stdout;
    assert!(row.contains("after  tritongpu-accelerate-matmul") && row.contains("~3"), "{row}");
    run_on_path("diff --snapshot enable-line-info", &path).assert_trouble("snapshot 79 is its input");
}

#[test]
fn a_snapshot_is_named_as_the_last_or_by_the_run_of_its_pass() {
    let timeline = open_log("small.after-all");
    let runs: Vec<_> = (0..18).filter(|&index| timeline.steps()[index].pass() == "canonicalize").collect();
    let find = |name| timeline.find_snapshot(name).map_err(|error| error.to_string());
    assert_eq!(
        [find("last"), find("canonicalize#1"), find("canonicalize#2")],
        [Ok(17), Ok(runs[0]), Ok(runs[1])]
    );
    assert!(find("canonicalize#0").unwrap_err().ends_with(&format!("from 1 to {}", runs.len())));
}

#[test]
fn a_before_dump_of_a_function_shows_the_last_pass_on_that_function() {
    let function = |name: &str, op: &str| format!("t.func @{name}() {{\n  {op}\n}}");
    let functions = [function("f", "t.a"), function("g", "t.a")].join("\n").replace('\n', "\n  ");
    let log = log_of(&[
        ("lower", &format!("module {{\n  {functions}\n}}")),
        ("cse", &function("f", "t.b")),
        ("cse", &function("g", "t.b")),
    ]);
    let answer = run_on_text("passes --json", &log.replace("After", "Before")).json();
    assert_eq!(list_field(&answer, "cause_pass"), json!([null, "lower", "lower"]));
}

#[test]
fn internal_dumps_are_steps_that_leave_the_dump_numbers_of_sessions_alone() {
    let timeline = open_log("triton");
    let passes: Vec<_> = (33..37).map(|index| timeline.steps()[timeline.cause(index)].pass()).collect();
    assert_eq!(passes, ["tritongpu-schedule-loops", "LowerLoops", "ExpandLoops", "tritongpu-pipeline"]);
    assert_eq!(timeline.find_dump(DumpId { input: 0, dump: 34 }), Some(36));
    for index in 0..timeline.steps().len() {
        assert_eq!(timeline.find_dump(timeline.get_dump_id(index)), Some(index));
    }
    let diff = |arguments| run_on_path(arguments, &log_path("triton")).stdout;
    assert_eq!(
        diff("diff --json --snapshot tritongpu-pipeline"),
        diff("diff --json --snapshot 36 --base 33")
    );
}

#[test]
fn a_second_kernel_is_a_program_of_its_own() {
    let timeline = open_log("triton");
    assert_eq!(list_program_starts(&timeline), [0, 80]);
    assert_eq!((timeline.summary(80).unwrap().counts.removed, timeline.steps()[79].next), (0, None));

    let attention = open_program(log_path("triton"), "attention").unwrap();
    assert_eq!(attention.steps().len(), timeline.steps().len() - 80);
    assert_eq!(attention.text(5).unwrap(), timeline.text(85).unwrap());
    assert_eq!(attention.get_dump_id(5), timeline.get_dump_id(85));
    let line = log_text("triton").lines().position(|line| line.contains("@attention(")).unwrap() as u32 + 1;
    let locate = |timeline: &Timeline, line| timeline.locate(&log_path("triton"), line).ok();
    assert_eq!(locate(&attention, line), locate(&timeline, line).map(|(index, line)| (index - 80, line)));
    assert_eq!(locate(&attention, 20), None);

    assert_eq!(open_program(log_path("triton"), "0").unwrap().steps().len(), 80);
    run_on_path("passes --program softmax", &log_path("triton"))
        .assert_trouble("expected one of 0 (matmul_relu), 1 (attention)");
}

#[test]
fn a_kernel_that_is_compiled_again_is_another_program() {
    let timeline = open_bytes(log_text("triton").repeat(2));
    let length = timeline.steps().len() / 2;
    assert_eq!(list_program_starts(&timeline), [0, 80, length, length + 80]);
    assert!(
        timeline.steps().iter().all(|step| !step.side)
            && timeline.steps().is_sorted_by_key(|step| step.program)
    );
}

#[test]
fn a_pipeline_of_function_passes_can_restart() {
    let first = log_text("small.after-all");
    let last_module = first.rfind("\nmodule").unwrap();
    let first =
        &first[..first[last_module..].find("// -----// IR").map_or(first.len(), |end| last_module + end)];
    let second = first.replace("@main", "@other").replace("@square", "@cube").replace("@model", "@second");
    let timeline = open_bytes(first.to_owned() + &second);
    assert_eq!(list_program_starts(&timeline), [0, timeline.steps().len() / 2]);
}

#[test]
fn a_pass_that_renames_everything_starts_no_program() {
    let module = |name: &str| format!("module {{\n  t.func @{name}() {{\n    t.a\n  }}\n}}");
    let timeline = open_bytes(log_of(&[("import", &module("forward")), ("rename", &module("main"))]));
    assert_eq!((list_program_starts(&timeline), timeline.is_same(1).unwrap()), (vec![0], Some(false)));
}

#[test]
fn a_triton_cache_directory_opens_as_the_stages_of_its_kernel() {
    let directory = data("series/triton.cache");
    let outcome = run_on_path("passes --json", &directory);
    assert_eq!(outcome.stderr, "");
    assert_eq!(list_field(&outcome.json(), "pass"), json!(["source", "ttir", "ttgir", "llir"]));
    let timeline = open(std::slice::from_ref(&directory));
    assert_eq!(timeline.get_assembly_path(3), Some(&*directory.join("matmul_relu.ptx")));
}

#[test]
fn an_unreadable_file_does_not_affect_its_neighbors() {
    let directory = tempfile::tempdir().unwrap();
    let files: [(&str, &[u8]); 5] = [
        ("0_empty.mlir", b""),
        ("1_input.mlir", b"%0 = t.a\nt.b %0\nt.c\n"),
        ("2_prose.mlir", b"The compiler wrote nothing here."),
        ("3_archive.mlir", b"\x1f\x8b not gzip"),
        ("4_dce.mlir", b"%0 = t.a\nt.b %0\n"),
    ];
    for (name, contents) in files {
        std::fs::write(directory.path().join(name), contents).unwrap();
    }
    let outcome = run_on_path("passes --json", directory.path());
    assert!(outcome.stderr.contains("3_archive.mlir"), "{}", outcome.stderr);
    let answer: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(
        (list_field(&answer, "ops"), list_field(&answer, "removed")),
        (json!([0, 3, 0, 2]), json!([0, 0, 0, 1]))
    );
    assert_eq!(run_on_path("diff --snapshot dce", directory.path()).status, 1);

    let timeline = open(&[directory.path().into()]);
    assert_eq!(timeline.first_to_open(), 1);
    let op = op_named(&timeline.document(1).unwrap().module, "t.b");
    let stops: Vec<_> = timeline.trail(1, &[op], Direction::Forward).map(Result::unwrap).collect();
    assert_eq!((stops.len(), stops[0].snapshot, stops[0].ops.len()), (1, 3, 1));
}

#[test]
fn a_change_outside_a_dump_is_attributed_to_a_range_of_passes() {
    let function = "t.func @f() {\n  t.a\n}";
    let module = |global: &str| format!("module {{\n  t.func @f() {{\n    t.a\n  }}\n{global}}}");
    let log = log_of(&[
        ("start", &module("")),
        ("hoist", function),
        ("cse", function),
        ("verify", &module("  t.global @hoisted\n")),
        ("dce", &module("")),
    ]);
    assert_eq!(
        list_field(&run_on_text("passes --json", &log).json(), "earliest_cause"),
        json!([0, 1, 2, 1, 4])
    );
    let found = run_on_text("find op:t.global", &log).stdout;
    assert!(found.contains("verify (or passes 1 to 2)\n") && found.contains("  dce\n"), "{found}");
}

#[test]
fn a_truncated_log_gives_only_the_answers_that_lie_before_the_cut() {
    let text = log_text("small.after-all");
    let truncated = &text[..text.find("memref.store").unwrap()];
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, truncated).unwrap();
    let diverge = |other| Outcome::of(weir().arg("diverge").arg(file.path()).arg(log_path(other)), "");
    diverge("small.after-all").assert_trouble("is truncated at snapshot 10");
    assert_eq!(diverge("small.other-layout").status, 1);

    let missing = run_on_text("find op:cf.br", truncated);
    assert!(missing.status == 2 && missing.stderr.contains("is truncated"), "{}", missing.stderr);
    let found = run_on_text("find op:linalg.matmul", truncated);
    assert!(found.status == 0 && found.stderr.contains("is truncated"), "{}", found.stderr);
    assert_eq!(run_on_text("find op:cf.br --snapshot 9", truncated).status, 1);

    let last = &run_on_text("passes --json", truncated).json()["snapshots"][10];
    assert_eq!(json!([last["truncated"], last["same"], last["removed"]]), json!([true, null, 0]));
    let header_only = open_bytes(log_of(&[("a", "module {\n}"), ("b", "")]));
    assert_eq!(header_only.is_same(1).unwrap(), None);
}

#[test]
fn runs_that_dump_different_functions_diverge() {
    let function = |name: &str| format!("t.func @{name}() {{\n  t.a\n}}");
    let short = open_bytes(log_of(&[("cse", &function("f"))]));
    let long = open_bytes(log_of(&[("cse", &function("f")), ("cse", &function("g"))]));
    let divergence = short.diverge(&long, &Progress::default()).unwrap().unwrap();
    assert_eq!((divergence.run, divergence.snapshots), (1, [0, 1]));
}

#[test]
fn a_search_sees_a_pass_that_changes_only_locations() {
    let module = |name: &str| format!("module {{\n  t.a loc(\"{name}\")\n}}");
    let answer =
        run_on_text("find loc:renamed --json", &log_of(&[("a", &module("old")), ("b", &module("renamed"))]));
    assert_eq!(answer.json()["first"], 1);
}

#[test]
fn a_symbol_may_follow_an_attribute_dictionary() {
    let private = |name: &str| format!("omp.private {{type = private}} @{name} : i32");
    let module = format!("module {{\n  {}\n  {}\n}}", private("i"), private("t"));
    let timeline = open_bytes(log_of(&[("cse", &module), ("tidy", &private("t"))]));
    assert_eq!(
        (timeline.steps()[1].scope_text().unwrap(), timeline.is_same(1).unwrap()),
        ("@t".into(), Some(true))
    );
}

#[test]
fn the_passes_on_a_dispatch_include_its_code_generation() {
    let timeline = open_log("iree.failure");
    let name = "main_dispatch_4_conv_16x16x4x3x3x4_f32";
    let runs_on_function = |index: usize| timeline.steps()[index].scope.last() == Some(&format!("@{name}"));
    let first = (0..).find(|&index| runs_on_function(index)).unwrap();
    assert!(!timeline.steps()[first].scope_text().unwrap().contains("embedded_elf"));
    let function = timeline.scope_op(first).unwrap().unwrap();
    let is_included = timeline.list_passes_on(first, function, &Progress::default()).unwrap();
    assert!(is_included[951] && is_included[997]);
    for (index, step) in timeline.steps().iter().enumerate() {
        let is_elsewhere = step.scope.first().is_none_or(|outermost| outermost != "@main_dispatch_4");
        assert!(if is_included[index] { !is_elsewhere } else { !runs_on_function(index) }, "{index}");
    }
}

#[test]
fn the_passes_on_a_function_include_those_after_it_is_renamed() {
    let function =
        |name: &str, op: &str| format!("func.func @{name}(%x: f32) {{\n  %0 = {op} %x : f32\n  return\n}}");
    let module = |name: &str| {
        let functions = [function(name, "math.exp"), function("other", "math.sin")].join("\n");
        format!("module {{\n  {}\n}}", functions.replace('\n', "\n  "))
    };
    let timeline = open_bytes(log_of(&[
        ("start", &module("old")),
        ("cse", &function("old", "math.exp")),
        ("rename", &module("new")),
        ("cse", &function("other", "math.sin")),
        ("cse", &function("new", "math.exp")),
    ]));
    for index in [1, 4] {
        let function = timeline.scope_op(index).unwrap().unwrap();
        let is_included = timeline.list_passes_on(index, function, &Progress::default()).unwrap();
        assert_eq!(is_included, [false, true, false, false, true]);
    }
}

#[test]
fn a_cancelled_request_fails_and_leaves_nothing_behind() {
    let timeline = open_log("small.after-all");
    let cancelled = Progress::default();
    cancelled.cancel();
    assert!(timeline.summary_with(6, &cancelled).is_err_and(|error| error.is_cancelled()));
    assert!(timeline.correspondence_with(5, 6, &cancelled).is_err_and(|error| error.is_cancelled()));
    assert!(timeline.diverge(&timeline, &cancelled).is_err_and(|error| error.is_cancelled()));
    assert_eq!(timeline.summary(6).unwrap().counts.removed, 1);
}

#[test]
fn a_changed_resource_is_a_change_of_the_pass_that_dumps_it() {
    let function = "func.func @f() {\n  %0 = arith.constant dense_resource<w> : tensor<1xf32>\n  return\n}";
    let module = |blob: &str| {
        let resources = format!(
            "{{-#\n  dialect_resources: {{\n    builtin: {{\n      w: \"{blob}\"\n    }}\n  }}\n#-}}"
        );
        format!("module {{\n  {}\n}}\n\n{resources}", function.replace('\n', "\n  "))
    };
    let (one, two) = (module("0x040000000000803F"), module("0x0400000000000040"));
    let run = |last: &str| {
        open_bytes(log_of(&[("start", &one), ("cse", function), ("verify", &one), ("fold", last)]))
    };
    let timeline = run(&two);
    assert_eq!(
        [1, 2, 3].map(|index| timeline.is_same(index).unwrap()),
        [Some(true), Some(true), Some(false)]
    );
    assert_eq!(timeline.diverge(&run(&one), &Progress::default()).unwrap().unwrap().snapshots, [3, 3]);
}
