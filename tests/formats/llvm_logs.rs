use std::io::Cursor;
use std::sync::LazyLock;

use regex::Regex;
use weir::input::{ByteSource, NativeFileSystem};
use weir::ir::Progress;
use weir::profile::Profiles;
use weir::workspace::timeline::{OpenOptions, Timeline};

use crate::common::{Outcome, weir};
use crate::{graph, source};

fn timeline(log: impl Into<String>) -> Timeline {
    let source = ByteSource::from_stream(&NativeFileSystem, "log", Cursor::new(log.into()));
    Timeline::from_source(source, &OpenOptions::new(Profiles::builtin()), &Progress::default()).unwrap()
}

/// The log of `opt -O2` with one of its ways of printing.
fn run(flag: &str) -> Timeline {
    timeline(source(&format!("interpreter.{flag}.log.zst")).text)
}

/// The names and the wiring of the function that a step's pass ran on, without the attribute groups and the metadata
/// that a dump of the function alone does not define.
fn function(timeline: &Timeline, step: usize) -> Option<u64> {
    static REMOVED: LazyLock<Regex> = LazyLock::new(|| Regex::new(",? !dbg ![0-9]+| #[0-9]+").unwrap());
    static METADATA: LazyLock<Regex> = LazyLock::new(|| Regex::new("![0-9]+").unwrap());
    let module = &timeline.document(step).unwrap().module;
    let text = module.slice(module.span(timeline.scope_op(step).unwrap()?));
    let module = crate::common::read(&METADATA.replace_all(&REMOVED.replace_all(text, ""), "!{}"));
    Some(module.body_fingerprint(module.ops().next()?))
}

#[test]
fn spliced_functions_and_loops_are_what_a_dump_of_the_module_shows() {
    let (spliced, whole) = (run("after"), run("scope"));
    assert_eq!((spliced.steps().len(), whole.steps().len()), (487, 487));
    let mut alone = 0;
    for step in 0..487 {
        assert_eq!(spliced.steps()[step].scope, whole.steps()[step].scope);
        if spliced.text(step).unwrap().contains("; Only this loop") {
            alone += 1;
        } else {
            assert_eq!(function(&spliced, step), function(&whole, step), "step {step}");
        }
    }
    assert!(alone < 80, "{alone}");
}

#[test]
fn print_changed_keeps_the_passes_that_changed_nothing() {
    let (changed, all) = (run("changed"), run("after"));
    assert_eq!(changed.steps().len(), 488);
    for step in (1..488).filter(|&step| changed.steps()[step].header.unchanged) {
        assert_eq!(changed.steps()[step].pass(), all.steps()[step - 1].pass());
        assert_eq!((changed.is_same(step).unwrap(), changed.steps()[step].cut), (Some(true), false));
    }
    assert!((0..488).all(|step| !changed.has_output(step)));
    let sroa = changed.find_pass("SROAPass").unwrap();
    assert_eq!(function(&changed, sroa), function(&all, sroa - 1));
}

#[test]
fn in_a_log_of_before_dumps_a_pass_shows_in_the_next() {
    let (before, after) = (run("before"), run("after"));
    let sroa = before.find_pass("SROAPass").unwrap();
    assert_eq!(function(&before, sroa + 1), function(&after, sroa));
    assert_eq!((before.cause(sroa + 1), before.is_same(sroa + 1).unwrap()), (sroa, Some(false)));
}

#[test]
fn renumbered_metadata_is_no_change_and_gives_no_wrong_location() {
    let log = timeline(
        "*** IR Dump After A on [module] ***\n; ModuleID = 'a'\ndefine void @f() #0 !dbg !1 {\n  ret void, !dbg !2\n}\n\
         !1 = !DISubprogram(line: 1)\n!2 = !DILocation(line: 7, scope: !1)\n\
         ; *** IR Dump After B on f ***\ndefine void @f() #3 !dbg !2 {\n  ret void, !dbg !1\n}\nB says hello\n",
    );
    assert_eq!(log.is_same(1).unwrap(), Some(true));
    let module = &log.document(1).unwrap().module;
    assert!(module.ops().all(|op| module.loc(op).is_none()));
    assert_eq!(log.output(1).unwrap(), "B says hello\n");
}

#[test]
fn unfinished_machine_code_and_a_loop_with_no_function_do_not_upset_a_log() {
    let log = timeline(
        "; *** IR Dump After LICMPass on loop %l in function f ***\n\n; Loop:\nl:   ; preds = %l\n  br label %l\n\
         # *** IR Dump After X86 LEA Optimize (x86-optimize-leas) ***:\n# Machine code for function f:\nbb.0 {\n}\n}\n\
         *** IR Dump After Expand Atomic instructions (atomic-expand) ***\ndefine void @f() {\n  ret void\n}\n",
    );
    let passes: Vec<_> = log.steps().iter().map(|step| (step.pass(), step.scope_text(), step.cut)).collect();
    let f = Some("@f".to_owned());
    assert_eq!(
        passes,
        [("LICMPass", f.clone(), false), ("x86-optimize-leas", f.clone(), true), ("atomic-expand", f, false)]
    );
    let names = |step| {
        graph(&log.document(step).unwrap().module).iter().map(|op| op.0.to_owned()).collect::<Vec<_>>()
    };
    assert_eq!([names(0), names(2)], [["llvm.define", "llvm.br"], ["llvm.define", "llvm.ret"]]);
    assert_eq!(log.is_same(1).unwrap(), None);
}

#[test]
fn a_log_that_is_indented_with_tabs_has_the_same_passes() {
    let text = crate::source("interpreter.changed.log.zst").text;
    let passes = |log: &str| Outcome::of(weir().args(["passes", "-", "--json"]), log).json();
    assert!(passes(&text.replace("\n  ", "\n\t")) == passes(&text));
}

#[test]
fn a_loop_finds_its_function_under_an_old_header_or_an_escaped_name() {
    let body =
        "entry:\n  br label %loop\n\n@@loop:\n  br i1 %c, label %loop, label %exit\n\n@@exit:\n  ret void\n";
    let dumped =
        format!("\n; Preheader:\n{}", body.replacen("@@", "; Loop:\n", 1).replace("@@", "; Exit blocks\n"));
    let cases = [
        ("f", "f", "Loop at depth 1 containing: %loop<header><latch><exiting>"),
        ("größe", r#""gr\C3\B6\C3\9Fe""#, "loop %loop in function größe"),
    ];
    for (name, printed, unit) in cases {
        let timeline = timeline(format!(
            "*** IR Dump After LCSSAPass on {name} ***\ndefine void @{printed}(i1 %c) {{\n{}}}\n\
             *** IR Dump After LICMPass on {unit} ***\n{dumped}",
            body.replace("@@", "")
        ));
        assert_eq!(timeline.document(1).unwrap().module.op_count(), 4, "{unit}");
    }
}

fn open_recursion_log(kind: &str) -> Timeline {
    timeline(source(&format!("recursion.{kind}.log.zst")).text)
}

#[test]
fn every_function_of_a_dump_is_spliced_and_compared() {
    let (spliced, whole) = (open_recursion_log("after"), open_recursion_log("scope"));
    let inliner = spliced.find_snapshot("InlinerPass#2").unwrap();
    assert!(spliced.describe_cause(inliner).starts_with("InlinerPass on @ping and @pong"));
    assert!(!spliced.text(inliner).unwrap().contains("call i32 @leaf"));
    for step in (0..spliced.steps().len()).filter(|&step| !spliced.steps()[step].scope.is_empty()) {
        let module = &spliced.document(step).unwrap().module;
        assert_eq!((module.diagnostics(), module.op_count()), (&[][..], spliced.summary(step).unwrap().ops));
        assert_eq!(function(&spliced, step), function(&whole, step), "step {step}");
    }
    // The first only gives `leaf` more attributes. The last two follow the inliner's change to `pong`.
    let is_same = |name| spliced.is_same(spliced.find_snapshot(name).unwrap()).unwrap().unwrap();
    let passes = ["PostOrderFunctionAttrsPass", "InlinerPass#2", "InlinerPass#3", "InstCombinePass#2"];
    assert_eq!(passes.map(is_same), [false, false, true, true]);
}

#[test]
fn a_function_that_the_inliner_deleted_is_attributed_to_a_range_that_includes_it() {
    let log = open_recursion_log("after");
    let module_dump = log.find_snapshot("NoOpModulePass#2").unwrap();
    assert_eq!(log.summary(module_dump).unwrap().counts.removed, 3);
    assert!(log.get_cause(module_dump).earliest <= log.find_snapshot("InlinerPass").unwrap());
}

#[test]
fn references_that_a_function_dump_does_not_define_are_no_change() {
    let log = open_recursion_log("after");
    let last = log.steps().len() - 1;
    let summary = log.summary(last).unwrap();
    assert_eq!((summary.same, summary.counts), (None, Default::default()));
    let text = source("recursion.after.log.zst").text;
    for snapshot in ["InlinerPass", "InstCombinePass#2", "last"] {
        let outcome = Outcome::of(weir().args(["diff", "-", "--snapshot", snapshot]), &*text);
        assert_eq!(outcome.status, 0, "{snapshot}: {}", outcome.stdout);
    }
}

#[test]
fn a_legacy_header_may_name_its_function() {
    let log = open_recursion_log("llc-changed");
    let step = &log.steps()[log.find_snapshot("x86-isel#2").unwrap()];
    assert_eq!(
        (&*step.header.class, step.scope_text().unwrap()),
        ("X86 DAG->DAG Instruction Selection", "@pong".into())
    );
}

#[test]
fn a_crash_marks_the_last_dump_as_failed() {
    let crash = source("recursion.crash.log.zst").text;
    let log = timeline(source("recursion.after.log.zst").text + &crash);
    let last = log.steps().len() - 1;
    assert_eq!((log.first_to_open(), log.steps()[last].cut), (last, false));
    assert!(log.output(last).unwrap().contains("Running pass \"trigger-crash-function\""));
    assert_eq!(timeline(crash).document(0).unwrap().module.diagnostics(), []);
}

#[test]
fn a_loop_that_comes_before_its_function_is_replaced_by_it() {
    let function = "define void @f(i1 %c) {\nentry:\n  br label %l\n\nl:\n  br label %l\n}\n";
    let log = timeline(format!(
        "*** IR Dump After LICMPass on Loop at depth 1 containing: %l<header> ***\n\n; Loop:\nl:\n  br label %l\n\
         *** IR Dump After GVNPass on f ***\n{function}\
         *** IR Dump After VerifierPass on [module] ***\n; ModuleID = 'm'\n{function}"
    ));
    let summaries = [1, 2].map(|step| log.summary(step).unwrap());
    assert_eq!(summaries.map(|summary| (summary.ops, summary.counts)), [(3, Default::default()); 2]);
}

#[test]
fn corrupt_logs_give_answers_or_errors() {
    let texts = ["recursion.after", "recursion.llc-changed", "interpreter.changed"]
        .map(|name| source(&format!("{name}.log.zst")).text);
    for seed in 0..120 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut lines: Vec<&str> = texts[seed as usize % texts.len()].lines().take(3000).collect();
        for _ in 0..rng.usize(1..40) {
            let (index, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
            match rng.u8(..4) {
                0 => _ = lines.remove(index),
                1 => lines[index] = &lines[index][..lines[index].floor_char_boundary(rng.usize(..80))],
                2 => lines.swap(index, other),
                _ => {
                    _ = lines
                        .splice(index..index, lines[other..].iter().copied().take(30).collect::<Vec<_>>())
                }
            }
        }
        let log = timeline(lines.join("\n"));
        for step in 0..log.steps().len() {
            _ = (log.summary(step), log.output(step), log.scope_op(step));
            let cause = log.get_cause(step);
            assert!(cause.earliest <= cause.step && cause.step <= step, "seed {seed}");
        }
    }
}

#[test]
fn machine_code_is_compared_and_runs_diverge_in_it() {
    let (log, slow) = (open_recursion_log("llc"), open_recursion_log("llc-slow"));
    let is_same = |name| log.is_same(log.find_snapshot(name).unwrap()).unwrap();
    assert_eq!(
        ["x86-isel", "finalize-isel", "virtregrewriter"].map(is_same),
        [Some(false), Some(true), Some(false)]
    );
    assert_eq!(log.document(log.steps().len() - 1).unwrap().module.diagnostics(), []);
    // The option changes an attribute group in the first dump, so that dump is replaced by the other run's.
    let [text, slow_text] = ["llc", "llc-slow"].map(|kind| source(&format!("recursion.{kind}.log.zst")).text);
    let machine_start = |text: &str| text.find("# *** IR Dump").unwrap();
    let mixed = timeline(text[..machine_start(&text)].to_owned() + &slow_text[machine_start(&slow_text)..]);
    let diverge = |other| log.diverge(other, &Progress::default()).unwrap().unwrap().snapshots[0];
    assert_eq!([diverge(&slow), diverge(&mixed)], [0, log.find_snapshot("x86-isel").unwrap()]);
}

#[test]
fn runs_diverge_in_named_structs_attribute_groups_and_metadata() {
    let text = source("recursion.after.log.zst").text;
    let log = timeline(&*text);
    let module_dump = log.find_snapshot("NoOpModulePass#2").unwrap();
    let (start, rest) = text.split_at(text.match_indices("IR Dump After NoOpModulePass").nth(1).unwrap().0);
    for (old, new) in [
        ("type { i32, i64 }", "type { i64, i64 }"),
        ("\"x86-64\"", "\"znver4\""),
        ("!\"long\"", "!\"short\""),
    ] {
        let other = timeline(start.to_owned() + &rest.replace(old, new));
        assert_eq!(
            log.diverge(&other, &Progress::default()).unwrap().unwrap().snapshots,
            [module_dump; 2],
            "{old}"
        );
    }
}

#[test]
fn a_first_dump_of_the_module_after_dumps_of_functions_is_no_change() {
    let text = source("recursion.after.log.zst").text;
    let log = timeline(&text[text.find("; *** IR Dump After InstCombinePass").unwrap()..]);
    let summary = log.summary(3).unwrap();
    assert_eq!((summary.same, summary.counts), (None, Default::default()));
}
