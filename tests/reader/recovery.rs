//! Broken input: a fault costs one diagnostic, the rest is read, and nothing panics.

use weir::formats::{self, Error};
use weir::input::Source;
use weir::ir::{Definition, Module, Progress};

use crate::MODELS;
use crate::common::{model_text, op_named, read, read_faulty, verify};

fn faults(module: &Module) -> Vec<(u32, u32, &str)> {
    module.diagnostics().iter().map(|it| (it.line, it.column, it.message.as_str())).collect()
}

#[test]
fn a_bad_line_costs_one_diagnostic_and_keeps_its_result() {
    for (line, column, message) in [
        ("%b = t.op(%a : i32", 12, "this `(` is not closed"),
        ("%b = t.op %a] : i32", 15, "`]` closes nothing"),
        ("%b = t.op %a } : i32", 16, "`}` closes nothing"),
        ("%b = t.op %a : tensor<4xf32", 24, "this `<` is not closed"),
        ("%b = \"t.op\"(%a) <{", 20, "this `{` is not closed"),
        ("%b = t.op \"open %a", 13, "this string is not closed"),
        ("%b = t.op %a,", 15, "the op stops short after `,`"),
        ("%b = t.op %a ` : i32", 16, "unexpected ```"),
        ("%b = ???", 8, "expected an op, found `?`"),
        ("%b t.op %a", 3, "expected `=` after the results, found `t.op`"),
        ("%b = t.op loc(\"f\":", 13, "unexpected `t.use` in this location"),
    ] {
        let module =
            read_faulty(&format!("func.func @f(%a: i32) {{\n  {line}\n  t.use %b\n  return\n}}\nt.after"));
        assert_eq!(faults(&module), [(2, column, message)], "{line}");
        let (function, user) = (op_named(&module, "func.func"), op_named(&module, "t.use"));
        assert_eq!((module.children(function).count(), module.top_level().count()), (3, 2), "{line}");
        assert_eq!(module.producer(module.operands(user)[0]), module.op_at_line(2), "{line}");
    }
}

#[test]
fn a_stray_line_anywhere_in_a_model_costs_no_op() {
    let strays = [
        "Segmentation fault",
        "<<<<<<< HEAD",
        "$ iree-opt model.mlir",
        "model.mlir:3:1: warning: unused",
        "=== 3",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for model in MODELS {
        let text = model_text(model);
        let clean = read(&text);
        for stray in strays {
            let line = clean.line(clean.ops().nth(random.usize(..clean.op_count())).unwrap());
            let (before, after) = text.split_at(clean.line_span(line).start as usize);
            let module = read_faulty(&format!("{before}{stray}\n{after}"));
            let lines: Vec<_> = module.diagnostics().iter().map(|it| it.line).collect();
            assert_eq!((lines, module.op_count()), (vec![line], clean.op_count()), "{stray} in {model}");
        }
    }
}

#[test]
fn an_undefined_value_is_reported_and_wired_to_nothing() {
    let module = read_faulty("t.outer {\n  %gone = t.a\n}\n%two:2 = t.b\nscf.if %gone {\n  t.use %two#2\n}");
    assert_eq!(
        faults(&module),
        [(5, 8, "value `%gone` is not defined"), (6, 9, "value `%two#2` is not defined")]
    );
    for name in ["scf.if", "t.use"] {
        assert_eq!(module.definition(module.operands(op_named(&module, name))[0]), Definition::Undefined);
    }
}

#[test]
fn names_defined_twice_or_never_are_reported() {
    let module = read_faulty("func.func @f() {\n  %a = t.a\n  %a = t.b\n  cf.br ^nowhere\n}");
    assert_eq!(
        faults(&module),
        [(3, 3, "value `%a` is defined twice"), (4, 9, "block `^nowhere` is not defined")]
    );
}

#[test]
fn a_file_cut_short_keeps_all_before_the_cut() {
    let mut random = fastrand::Rng::with_seed(2);
    for model in MODELS {
        let text = model_text(model);
        let clean = read(&text);
        for _ in 0..5 {
            let kept = random.usize(3..clean.op_count());
            let cut = clean.line_span(clean.line(clean.ops().nth(kept).unwrap())).start as usize;
            let module = read_faulty(&text[..cut]);
            assert_eq!(module.op_count(), kept, "{model}");
            let faults = faults(&module);
            assert!(faults.len() == 1 && faults[0].2.starts_with("the file ends"), "{model}: {faults:?}");
        }
    }
}

#[test]
fn a_diagnostic_shows_its_line_with_a_caret_however_long_the_line() {
    let module = read_faulty("%a = t.a\n%b = t.b %a, %c");
    let expected =
        "error: test.mlir:2:14: value `%c` is not defined\n  |\n2 | %b = t.b %a, %c\n  |              ^^";
    assert_eq!(module.diagnostics()[0].render(&module), expected);
    let module = read_faulty(&format!("%a = t.a \"{}\", %missing", "é".repeat(100_000)));
    let shown = module.diagnostics()[0].render(&module);
    assert!(shown.len() < 2000 && shown.contains("%missing\n") && shown.ends_with("^^^^^^^^"), "{shown}");
}

#[test]
fn limits_are_errors_that_name_the_line() {
    let message = |text: String| formats::read(Source::new("f", text)).unwrap_err().to_string();
    assert_eq!(message("module {\n".repeat(10_000)), "f:257: regions nest more than 256 deep");
    assert_eq!(
        message("\n%r:4000000000 = t.op".into()),
        "f:2: more results than a file of this size can have"
    );
    assert_eq!(message("t.op {".repeat(100_000)), "f:1: regions nest more than 256 deep");
    assert_eq!(read(&("module {".repeat(256) + &"}".repeat(256))).op_count(), 256);
}

#[test]
fn reading_reports_progress_and_can_be_cancelled() {
    let (source, progress) = (Source::new("f", model_text("tiny.flow")), Progress::default());
    formats::read_with(source.clone(), &progress).unwrap();
    assert_eq!(progress.fraction(), 1.0);
    progress.cancel();
    assert!(matches!(formats::read_with(source, &progress), Err(Error::Cancelled { .. })));
}

#[test]
fn cut_spliced_and_mutated_models_stay_consistent() {
    let pieces = [
        "{",
        "}",
        "(",
        ")",
        "<",
        ">",
        "\"",
        "\n",
        "%0",
        "^bb1",
        " loc(",
        "=",
        ":",
        ",",
        "é",
        "\\",
        "// -----\n",
    ];
    let texts =
        MODELS.iter().map(|model| model_text(model)).filter(|text| text.len() < 70_000).collect::<Vec<_>>();
    let (mut random, mut readable) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..300 {
        let mut text = random.choice(&texts).unwrap().clone();
        for _ in 0..random.usize(1..20) {
            let mut range_in = |text: &str| {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                start..text.floor_char_boundary(start + random.choice([0, 1, 10, 1000]).unwrap())
            };
            let (hole, patch) = (range_in(&text), &texts[0][range_in(&texts[0])]);
            text.replace_range(hole, if random.bool() { patch } else { random.choice(pieces).unwrap() });
        }
        if let Ok(module) = formats::read(Source::new("f", text)) {
            verify(&module);
            readable += 1;
        }
    }
    assert!(readable > 280);
}
