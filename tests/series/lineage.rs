//! Principal descendants of an op across a pipeline, and blame through packaging.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use weir::analysis::Document;
use weir::ir::{Op, Progress};
use weir::matching::Direction;
use weir::workspace::timeline::{Stop, Timeline};

use crate::common::{Outcome, op_named, weir};
use crate::{log_of, log_path, names, open_bytes, open_log};

fn list_ops_named(document: &Document, name: &str) -> Vec<Op> {
    document.module.ops().filter(|&op| document.module.name(op) == name).collect()
}

fn list_functions<'d>(document: &'d Document, ops: &[Op]) -> BTreeSet<&'d str> {
    let module = &document.module;
    ops.iter().map(|&op| module.ancestors(op).find_map(|holder| module.symbol(holder)).unwrap()).collect()
}

fn list_callees<'d>(document: &'d Document, calls: &[Op]) -> Vec<&'d str> {
    let module = &document.module;
    calls.iter().map(|&call| module.symbol(module.callee(call).unwrap()).unwrap()).collect()
}

fn follow_to_end(timeline: &Timeline, snapshot: usize, op: Op, direction: Direction) -> Stop {
    timeline.trail(snapshot, &[op], direction).last().unwrap().unwrap()
}

fn track(log: &str, arguments: &str) -> Outcome {
    Outcome::of(weir().arg("track").arg(log_path(log)).args(arguments.split(' ')), "")
}

#[test]
fn each_convolution_ends_in_one_kernel_with_its_call_site() {
    let timeline = open_log("iree.after-all.locs");
    let (first, last) = (timeline.document(0).unwrap(), timeline.document(233).unwrap());
    let mut kernel_numbers = Vec::new();
    for convolution in list_ops_named(&first, "stablehlo.convolution") {
        let lineage = follow_to_end(&timeline, 0, convolution, Direction::Forward).lineage;
        let kernels = Vec::from_iter(list_functions(&last, &lineage.principals));
        assert_eq!(list_callees(&last, &lineage.call_sites), kernels);
        kernel_numbers.extend(kernels.iter().map(|name| name.split('_').nth(2).unwrap()));

        let back = follow_to_end(&timeline, 233, lineage.principals[0], Direction::Backward);
        assert_eq!((back.snapshot, back.lineage.principals), (0, vec![convolution]));
    }
    assert_eq!(kernel_numbers, ["1", "2", "4", "5", "9"]);
}

#[test]
fn a_convolution_ends_in_arithmetic_after_vectorization_and_conversion_to_llvm() {
    let timeline = open_log("iree.failure");
    let convolution = op_named(&timeline.document(0).unwrap().module, "stablehlo.convolution");
    let Stop { snapshot, lineage, .. } = follow_to_end(&timeline, 0, convolution, Direction::Forward);
    let document = timeline.document(snapshot).unwrap();
    assert_eq!(
        list_functions(&document, &lineage.principals),
        ["main_dispatch_1_conv_16x16x8x3x3x3_f32"].into()
    );
    let principal_names = names(&document, &lineage.principals);
    // `llvm.intr.fma` comes from the activation that is fused with it.
    assert!(principal_names.iter().all(|&name| name == "llvm.intr.fmuladd"), "{principal_names:?}");
    for support in
        ["llvm.load", "llvm.store", "llvm.getelementptr", "llvm.br", "llvm.icmp", "llvm.insertvalue"]
    {
        assert!(!principal_names.contains(&support), "{principal_names:?}");
    }
    assert_eq!(list_functions(&document, &lineage.movements), ["main_dispatch_0_slow_memcpy"].into());
    assert_eq!(names(&document, &lineage.call_sites), ["stream.cmd.dispatch"]);
}

#[test]
fn an_op_in_a_deduplicated_function_keeps_its_own_call_site() {
    let function = |name: &str| {
        format!(
            "  func.func @{name}(%x: f32) -> f32 {{\n    %0 = math.exp %x : f32\n    return %0 : f32\n  }}\n"
        )
    };
    let module = |functions: &str, second_callee: &str| {
        format!(
            "module {{\n{functions}  func.func @main(%x: f32) -> f32 {{\n    %0 = call @a(%x) : (f32) -> f32\n    \
             %1 = call @{second_callee}(%0) : (f32) -> f32\n    return %1 : f32\n  }}\n}}"
        )
    };
    let timeline = open_bytes(log_of(&[
        ("start", &module(&(function("a") + &function("b")), "b")),
        ("deduplicate", &module(&function("a"), "a")),
    ]));
    let (before, after) = (timeline.document(0).unwrap(), timeline.document(1).unwrap());
    let lineage =
        follow_to_end(&timeline, 0, list_ops_named(&before, "math.exp")[1], Direction::Forward).lineage;
    assert_eq!(lineage.principals, list_ops_named(&after, "math.exp"));
    assert_eq!(lineage.call_sites, list_ops_named(&after, "func.call")[1..]);
}

#[test]
fn track_reports_the_final_descendants_and_lists_support_on_request() {
    let answer = track("iree.failure", "--snapshot 0 --line 3 --json").json();
    let timeline = open_log("iree.failure");
    assert_eq!(answer["final"]["snapshot"], json!(timeline.steps().len() - 1));
    let list_names = |snapshot: &Value, lines: &Value| {
        let document = timeline.document(snapshot.as_u64().unwrap() as usize).unwrap();
        let module = &document.module;
        let get_name = |line: &Value| module.name(module.op_at_line(line.as_u64().unwrap() as u32).unwrap());
        lines.as_array().unwrap().iter().map(|line| get_name(line).to_owned()).collect::<BTreeSet<_>>()
    };
    assert!(
        list_names(&answer["final"]["snapshot"], &answer["final"]["lines"]).contains("llvm.intr.fmuladd")
    );
    let lowering = &answer["trail"][0];
    assert!(list_names(&lowering["snapshot"], &lowering["support"]).contains("linalg.fill"));
    assert!(!list_names(&lowering["snapshot"], &lowering["after"]).contains("linalg.fill"));

    let text = track("iree.failure", "--snapshot 0 --line 3").stdout;
    assert!(text.contains("computed in @main_dispatch_1_conv") && !text.contains("linalg.fill"), "{text}");
    assert!(track("iree.failure", "--snapshot 0 --line 3 --support").stdout.contains("linalg.fill"));
}

#[test]
fn track_reports_where_an_eliminated_op_was_last_seen() {
    let module = |ops: &str| format!("module {{\n{ops}}}");
    let log = log_of(&[
        ("start", &module("  t.work {size = 1}\n")),
        ("tile", &module("  %0 = arith.constant 0 : i1\n  t.work {size = 2}\n")),
        ("erase", &module("  %0 = arith.constant 0 : i1\n")),
    ]);
    let answer =
        Outcome::of(weir().args(["track", "-", "--snapshot", "0", "--line", "2", "--json"]), &log).json();
    assert_eq!((&answer["final"]["snapshot"], &answer["final"]["lines"]), (&json!(2), &json!([])));
    assert_eq!(answer["last_seen"]["snapshot"], json!(1));
    assert!(answer["last_seen"]["lines"].as_array().unwrap().contains(&json!(3)), "{answer}");
}

#[test]
fn a_profile_decides_which_ops_are_support() {
    let module = |ops: &str| format!("module {{\n  %0 = npu.input : i8\n{ops}  npu.output %2 : i8\n}}");
    let log = log_of(&[
        ("start", &module("  %2 = npu.mac %0 : i8\n")),
        ("lower", &module("  %1 = npu.configure : i1\n  %2 = npu.mac %0, %1 {lanes = 4} : i8\n")),
    ]);
    let directory = tempfile::tempdir().unwrap();
    let profile = directory.path().join("npu.json");
    let rules =
        json!({ "name": "npu", "lineage": [{ "match": { "opName": "npu.configure" }, "as": "support" }] });
    std::fs::write(&profile, rules.to_string()).unwrap();
    let arguments = ["track", "-", "--snapshot", "0", "--line", "3", "--json"];
    assert_eq!(Outcome::of(weir().args(arguments), &log).json()["final"]["lines"], json!([3, 4]));
    let answer = Outcome::of(weir().args(arguments).arg("--profile").arg(&profile), &log).json();
    assert_eq!((&answer["final"]["lines"], &answer["trail"][0]["support"]), (&json!([4]), &json!([3])));
}

#[test]
fn blame_for_a_copy_kernel_passes_through_packaging_to_the_lowering_of_the_pad() {
    let timeline = open_log("iree.failure");
    let document = timeline.document(441).unwrap();
    let module = &document.module;
    let call = op_named(module, "stream.cmd.dispatch");
    let function = op_named(module, "func.func");
    assert_eq!(module.symbol(function), Some("main_dispatch_0_slow_memcpy"));
    let store = op_named(module, "iree_tensor_ext.dispatch.tensor.store");
    for op in [call, function, store, op_named(module, "hal.executable")] {
        let blame = timeline.blame(441, op, &Progress::default()).unwrap().unwrap();
        let get_pass = |step: usize| timeline.steps()[step].pass();
        let (step, work) = blame.origin;
        assert_eq!(
            get_pass(step),
            "iree-dispatch-creation-tensor-pad-to-tensor-insert-slice",
            "{}",
            module.name(op)
        );
        assert_eq!(timeline.document(step).unwrap().module.name(work), "tensor.insert_slice");
        assert_eq!(get_pass(blame.packaging[0]), "iree-dispatch-creation-convert-tensor-to-flow");
    }
}

#[test]
fn blame_for_a_dispatch_names_the_lowering_of_its_convolution_and_for_a_loop_the_tiling() {
    let timeline = open_log("iree.failure");
    let find_pass = |snapshot: usize, name: &str, index: usize| {
        let op = list_ops_named(&timeline.document(snapshot).unwrap(), name)[index];
        let blame = timeline.blame(snapshot, op, &Progress::default()).unwrap().unwrap();
        timeline.steps()[blame.origin.0].pass()
    };
    assert_eq!(find_pass(176, "flow.dispatch", 1), "iree-stablehlo-to-iree-input");
    assert_eq!(find_pass(487, "scf.for", 0), "iree-llvmcpu-tile");
}
