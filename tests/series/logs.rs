//! Finding dumps, and putting each fragment in its place.

use weir::series::When;

use crate::common::data;
use crate::{fingerprints, log_of, log_path, log_text, open, open_bytes, open_log};

#[test]
fn every_form_of_header_is_read() {
    let cases = [
        ("// -----// IR Dump After Canonicalizer (canonicalize) //----- //", "canonicalize", "", false),
        ("// -----// IR Dump After CSE (cse) ('builtin.module' operation) //----- //", "cse", "", false),
        ("// -----// IR Dump After Interpreter Failed (transform) //----- //", "transform", "", true),
        ("// -----// IR Dump After CSEPass: cse //----- //", "cse", "", false),
        (
            "// -----// IR Dump After a::b::Run Failed: run{p=m(a,b{c: d})   n=1} ('builtin.module' operation: @g h) //----- //",
            "run",
            "p=m(a,b{c: d}) n=1",
            true,
        ),
        ("// -----// IR Dump After (anonymous namespace)::X (x) //----- //", "x", "", false),
        ("// -----// IR Dump After Canonicalizer //----- //", "Canonicalizer", "", false),
        ("// *** IR Dump After Canonicalizer ***", "Canonicalizer", "", false),
        ("running...// -----// IR Dump After CSE (cse) //----- //", "cse", "", false),
    ];
    let timeline = open_bytes(cases.map(|case| format!("{}\nmodule {{\n}}\n\n", case.0)).concat());
    assert_eq!(timeline.steps().len(), cases.len());
    for (step, (_, pass, options, failed)) in timeline.steps().iter().zip(cases) {
        assert_eq!((step.pass(), &*step.header.options, step.header.failed), (pass, options, failed));
    }
}

#[test]
fn a_header_may_have_no_break_spaces() {
    let log = log_of(&[("one", "module {\n}"), ("two", "module {\n}")]).replace(' ', "\u{a0}");
    assert_eq!(open_bytes(log).steps().iter().map(|step| step.pass()).collect::<Vec<_>>(), ["one", "two"]);
}

#[test]
fn a_quoted_header_starts_no_dump() {
    let timeline =
        open_bytes("// CHECK: // -----// IR Dump After CSE (cse) //----- //\nmodule {\n}\n".repeat(2));
    assert_eq!((timeline.steps().len(), timeline.steps()[0].header.when), (1, None));
}

#[test]
fn spliced_snapshots_are_the_modules_that_the_compiler_held() {
    let (fragments, whole) = (open_log("small.after-all"), open_log("small.module-scope"));
    let first_whole = fragments.steps().iter().position(|step| !step.partial).unwrap();
    assert_eq!(fragments.steps()[first_whole].pass(), "one-shot-bufferize");
    assert_eq!(fingerprints(&fragments)[first_whole..], fingerprints(&whole)[first_whole..]);
    for (index, (ours, theirs)) in fragments.steps().iter().zip(whole.steps()).enumerate() {
        assert_eq!(ours.scope, theirs.scope);
        for timeline in [&fragments, &whole] {
            let module = &timeline.document(index).unwrap().module;
            let symbol =
                timeline.scope_op(index).unwrap().map(|op| format!("@{}", module.symbol(op).unwrap()));
            assert_eq!(symbol, ours.scope_text());
        }
        if index > first_whole {
            assert_eq!(fragments.summary(index).unwrap(), whole.summary(index).unwrap(), "{index}");
        }
    }
}

#[test]
fn summaries_agree_with_the_snapshots_in_any_order() {
    for name in ["small.after-all", "small.generic", "small.before-all", "iree.after-all.locs"] {
        let timeline = open_log(name);
        let mut order: Vec<_> = (0..timeline.steps().len()).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut order);
        for index in order.into_iter().take(60) {
            let (summary, module) =
                (timeline.summary(index).unwrap(), &timeline.document(index).unwrap().module);
            assert_eq!((summary.ops, module.diagnostics()), (module.op_count(), &[][..]), "{name} {index}");
            if let Some((same, previous)) = summary.same.zip(timeline.steps()[index].previous) {
                let earlier = timeline.document(previous).unwrap().module.whole_fingerprint();
                assert_eq!(same, earlier == module.whole_fingerprint(), "{name} {index}");
            }
        }
    }
}

#[test]
fn a_function_seen_for_the_first_time_is_no_change() {
    let timeline = open_log("small.after-all");
    assert_eq!(timeline.steps()[4].scope_text().as_deref(), Some("@main"));
    let summary = timeline.summary(4).unwrap();
    assert_eq!((summary.same, summary.counts.added), (None, 0));
    assert!(timeline.text(4).unwrap().contains("@square("));
}

#[test]
fn a_tree_of_dumps_ends_as_the_log_does() {
    let (tree, log) = (open(&[data("series/small.tree")]), open_log("small.after-all"));
    assert_eq!(tree.steps().len(), log.steps().len());
    assert_eq!(fingerprints(&tree).last(), fingerprints(&log).last());
    assert_eq!(tree.steps()[8].pass(), "one-shot-bufferize");
}

#[test]
fn files_come_in_natural_order_and_are_named_after_their_phase() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["m.10.hal.mlir", "m.2.abi.mlir", "m.1.input.mlir", "m.so", ".m.3.hidden.mlir"] {
        std::fs::write(folder.path().join(name), format!("t.op {{name = \"{name}\"}}")).unwrap();
    }
    let timeline = open(&[folder.path().into()]);
    assert_eq!(timeline.steps().iter().map(|step| step.pass()).collect::<Vec<_>>(), ["input", "abi", "hal"]);
    assert_eq!(timeline.summary(2).unwrap().counts.changed, 1);
    let text = std::fs::read(&timeline.inputs()[2].path).unwrap();
    assert_eq!(timeline.inputs()[2].hash, xxhash_rust::xxh3::xxh3_64(&text));
}

#[test]
fn in_a_log_of_before_dumps_the_earlier_pass_is_the_cause() {
    let timeline = open_log("small.before-all");
    assert_eq!(timeline.steps()[2].header.when, Some(When::Before));
    assert_eq!(timeline.summary(2).unwrap().same, Some(false));
    assert_eq!(timeline.steps()[timeline.cause(2)].pass(), "convert-elementwise-to-linalg");
}

#[test]
fn a_failure_opens_first_with_its_diagnostic() {
    let timeline = open_log("iree.failure");
    assert_eq!((timeline.steps().len(), timeline.first_to_open()), (1937, 996));
    assert!(timeline.output(996).unwrap().starts_with("nn.py:45:15: error: 'func.func' op exceeded"));
    assert!(!timeline.has_output(995) && !timeline.text(995).unwrap().contains("\"func.func\""));
    assert_eq!(
        timeline.steps()[997].scope_text().unwrap(),
        "@main_dispatch_4::@embedded_elf_x86_64::builtin.module"
    );
    assert!(timeline.steps().iter().all(|step| !step.guess && !step.side && !step.cut));
    // A pass that only runs a nested pipeline shows what splicing should have given.
    for index in [459, 473, 474, 998, 999] {
        assert_eq!(timeline.summary(index).unwrap().same, Some(true), "{index}");
    }
    assert_eq!(timeline.document(997).unwrap().module.diagnostics(), []);
}

#[test]
fn one_dump_keeps_the_lines_of_its_file() {
    let (timeline, text) = (open_log("small.failure"), log_text("small.failure"));
    let module = &timeline.document(0).unwrap().module;
    let line = text.lines().position(|line| line.starts_with("module @model")).unwrap() + 1;
    assert_eq!((module.line(module.ops().next().unwrap()) as usize, module.diagnostics()), (line, &[][..]));
    assert!(timeline.output(0).unwrap().contains("Only structured control-flow"));
    let edited = open_bytes(log_of(&[("cse", "func.func @a() {\nreturn\n}\nfunc.func @b() {\nreturn\n}")]));
    assert_eq!(edited.document(0).unwrap().module.op_count(), 4);
}

#[test]
fn a_line_of_the_log_leads_to_its_op() {
    let (timeline, text) = (open_log("small.after-all"), log_text("small.after-all"));
    for (line, number) in
        text.lines().zip(1..).filter(|(line, _)| line.contains(" = ") && line.starts_with(' '))
    {
        let (snapshot, own) = timeline.locate(&log_path("small.after-all"), number).unwrap();
        assert_eq!(
            timeline.text(snapshot).unwrap().lines().nth(own as usize - 1).unwrap().trim(),
            line.trim()
        );
    }
    assert!(timeline.locate(&log_path("small.after-all"), 99_999).is_err());
}

#[test]
fn debug_prints_are_kept_apart_from_the_ir() {
    let module = "module {\n  t.a\n[debug] visiting t.a\n  t.b\n}\n\nfound 2 ops\n%0 = t.quoted";
    let timeline =
        open_bytes("$ my-opt --print-all\n".to_owned() + &log_of(&[("one", module), ("two", "module {\n}")]));
    assert_eq!(timeline.output(0).unwrap(), "$ my-opt --print-all\n[debug] visiting t.a\n");
    assert_eq!(timeline.output(1).unwrap(), "found 2 ops\n%0 = t.quoted\n");
    assert_eq!(timeline.text(0).unwrap(), "module {\n  t.a\n\n  t.b\n}\n");
}

#[test]
fn a_program_compiled_in_the_middle_is_a_side_branch() {
    let program = |name: &str, op: &str| {
        format!(
            "module {{\n  t.global @device\n  t.global @{name}_data\n  t.func @{name}() {{\n    {op}\n  }}\n}}"
        )
    };
    let timeline = open_bytes(log_of(&[
        ("first", &program("main", "t.a")),
        ("inner", &program("jit", "t.x")),
        ("inner-function", "t.func @jit() {\n  t.y\n}"),
        ("evaluate", &program("main", "t.a")),
    ]));
    let steps: Vec<_> = timeline.steps().iter().map(|step| (step.side, step.previous)).collect();
    assert_eq!(steps, [(false, None), (true, None), (true, Some(1)), (false, Some(0))]);
    assert_eq!((timeline.steps()[0].next, timeline.summary(3).unwrap().same), (Some(3), Some(true)));
}

#[test]
fn nameless_siblings_are_told_apart_by_content_or_else_by_order() {
    let module = |a: &str, b: &str| {
        format!("module {{\n  t.init {{\n    t.store @{a}\n  }}\n  t.init {{\n    t.store @{b}\n  }}\n}}")
    };
    let fragment = |op: &str, global: &str| format!("t.init {{\n  {op} @{global}\n}}");
    let by_content = open_bytes(log_of(&[("start", &module("a", "b")), ("p", &fragment("t.set", "b"))]));
    assert_eq!(
        (by_content.steps()[1].scope_text().as_deref(), by_content.steps()[1].guess),
        (Some("t.init#2"), false)
    );

    let [p, q] = [fragment("t.p", "a"), fragment("t.q", "a")];
    let by_order =
        open_bytes(log_of(&[("start", &module("a", "a")), ("p", &p), ("q", &q), ("p", &p), ("q", &q)]));
    let places: Vec<_> =
        by_order.steps()[1..].iter().map(|step| (step.scope_text().unwrap(), step.guess)).collect();
    assert_eq!(places, ["t.init", "t.init", "t.init#2", "t.init#2"].map(|scope| (scope.to_owned(), true)));
}

#[test]
fn passes_that_were_not_printed_leave_a_guess() {
    let timeline = open_bytes(log_of(&[
        ("start", "module {\n  func.func @f() {\n    return\n  }\n}"),
        ("p", "llvm.func @f() {\n  llvm.return\n}"),
        ("p", "llvm.func @new() {\n  llvm.return\n}"),
    ]));
    assert!(timeline.steps()[1].guess && timeline.steps()[2].guess);
    let function = |name| format!("  llvm.func @{name}() {{\n    llvm.return\n  }}\n");
    assert_eq!(timeline.text(2).unwrap(), format!("module {{\n{}{}}}\n", function("f"), function("new")));
}

#[test]
fn a_fragment_may_bring_aliases_of_its_own() {
    let timeline = open_bytes(log_of(&[
        (
            "start",
            "#map = 1\nmodule {\n  t.func @f() {\n    t.a #map\n  }\n  t.func @g() {\n    t.b #map\n  }\n}",
        ),
        ("p", "#map = 2\nt.func @f() {\n  t.a #map\n}"),
    ]));
    let expected = "module {\n  t.func @f() {\n    t.a 2\n  }\n  t.func @g() {\n    t.b 1\n  }\n}";
    assert_eq!(fingerprints(&timeline)[1], crate::common::read(expected).whole_fingerprint());
}

#[test]
fn a_fragment_takes_in_those_seen_before_any_module() {
    let timeline = open_bytes(log_of(&[
        ("p", "t.func @f() {\n  t.a\n}"),
        ("q", "t.executable @e {\n  t.func @f() {\n    t.b\n  }\n}"),
    ]));
    assert_eq!((timeline.summary(1).unwrap().ops, timeline.text(1).unwrap().matches("@f").count()), (3, 1));
}

#[test]
fn tallies_of_fragments_add_up_to_those_of_the_snapshots() {
    let query: weir::analysis::Query = "type:f32 -op:constant".parse().unwrap();
    let count = |document: &weir::analysis::Document| query.ops(document).len();
    for (name, steps) in [("small.after-all", 18), ("iree.after-all.locs", 40)] {
        let (timeline, mut total) = (open_log(name), 0);
        for index in 0..steps {
            total = timeline.tally(index, count).unwrap().after(total);
            assert_eq!(total, count(&timeline.document(index).unwrap()), "{name}: {index}");
        }
    }
}

#[test]
fn a_function_is_cut_from_its_module_with_only_the_aliases_that_it_needs() {
    let function = |name: &str, op: &str| format!("func.func @{name}() {{\n  {op}\n}}");
    let inside = [function("f", "t.a #outer loc(#loc1)"), function("g", "t.b #other loc(#loc2)")].join("\n");
    let module = format!(
        "#inner = 1\n#outer = [#inner]\n#other = 2\nmodule {{\n  {}\n}}\n#loc1 = loc(\"f\")\n#loc2 = loc(\"g\")",
        inside.replace('\n', "\n  ")
    );
    let timeline = open_bytes(log_of(&[
        ("start", &module),
        ("idle", &function("f", "t.a [1]")),
        ("change", &function("g", "t.b 3")),
    ]));
    assert_eq!([1, 2].map(|index| timeline.is_same(index).unwrap()), [Some(true), Some(false)]);
    let texts = std::cell::RefCell::new(Vec::new());
    let note = |document: &weir::analysis::Document| {
        texts.borrow_mut().push(document.module.text().to_owned());
        0
    };
    timeline.tally(2, note).unwrap();
    let before = "#other = 2\n#loc2 = loc(\"g\")\n  func.func @g() {\n    t.b #other loc(#loc2)\n  }\n";
    assert!(texts.borrow().iter().any(|text| text == before), "{texts:?}");
}

#[test]
fn a_function_in_a_nameless_container_is_replaced() {
    let function = |ops: &str| format!("spirv.func @f() \"None\" {{\n{ops}  spirv.Return\n}}");
    let inner = function("  %0 = spirv.Undef : i32\n").replace('\n', "\n    ");
    let whole = format!("module {{\n  spirv.module Logical GLSL450 {{\n    {inner}\n  }}\n}}");
    let timeline = open_bytes(log_of(&[("strip", &whole), ("cse", &function(""))]));
    assert_eq!([0, 1].map(|step| timeline.document(step).unwrap().module.op_count()), [5, 4]);
}

#[test]
fn a_generic_op_may_give_its_symbol_after_its_body() {
    let kernel = |name: &str| {
        format!(
            "\"gpu.func\"() <{{function_type = () -> ()}}> ({{\n  \"gpu.return\"() : () -> ()\n}}) {{sym_name = \"{name}\"}} : () -> ()"
        )
    };
    let kernels = [kernel("k1"), kernel("k2")].join("\n").replace('\n', "\n  ");
    let whole = format!("\"builtin.module\"() ({{\n  {kernels}\n}}) : () -> ()");
    let timeline = open_bytes(log_of(&[("strip", &whole), ("cse", &kernel("k2"))]));
    assert_eq!((&*timeline.steps()[1].scope, timeline.steps()[1].guess), (&["@k2".to_owned()][..], false));
}
