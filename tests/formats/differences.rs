//! What `weir diff` reports for text that no reader decodes, and for text that is ignorable.

use std::io::Write;
use std::process::{Command, Stdio};

use weir::ir::UndecodedKind;

use crate::common::{Outcome, needed, op_named, read, weir};
use crate::source;

pub fn run_diff(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    let directory = tempfile::tempdir().unwrap();
    let paths = ["before", "after"].map(|name| directory.path().join(name));
    std::fs::write(&paths[0], before).unwrap();
    std::fs::write(&paths[1], after).unwrap();
    Outcome::of(weir().arg("diff").args(paths).args(flags), "")
}

pub fn find_mlir_opt() -> Option<&'static str> {
    let is_installed = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    needed("mlir-opt", ["mlir-opt-22", "mlir-opt"].into_iter().find(is_installed))
}

/// The output of `mlir_opt` for `text`; `None` if it rejects the text.
fn run_mlir_opt(mlir_opt: &str, text: &str, flags: &[&str]) -> Option<Vec<u8>> {
    let mut command = Command::new(mlir_opt);
    command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    output.status.success().then_some(output.stdout)
}

pub fn emit_bytecode(mlir_opt: &str, text: &str) -> Option<Vec<u8>> {
    run_mlir_opt(mlir_opt, text, &["--emit-bytecode"])
}

/// Asserts that replacing `old` by `new` in `text` is reported as `changed_count` changes, with `expected` in the output.
#[track_caller]
fn assert_changed(text: &str, (old, new): (&str, &str), changed_count: usize, expected: &str) {
    assert!(text.contains(old), "{old}");
    let outcome = run_diff(text, text.replace(old, new), &[]);
    let summary = format!("\n0 added, 0 removed, {changed_count} changed\n");
    let is_reported = outcome.stdout.contains(&summary) && outcome.stdout.contains(expected);
    assert!(outcome.status == 1 && is_reported, "{old} to {new}:\n{}", outcome.stdout);
}

#[track_caller]
fn assert_same(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) {
    let outcome = run_diff(before, after, &[]);
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
}

const LLVM_MODULE: &str = r#"source_filename = "a.c"
target triple = "x86_64-linux"
module asm "nop"
%Pair = type { i32, %Inner }
%Inner = type { i8 }
define i32 @f(i1 %c, i32 %a, ptr %p) #0 {
entry:
  %q = getelementptr %Pair, ptr %p, i32 0, i32 1
  %b = load i32, ptr %q, !range !0, !alias.scope !1
  store i32 0, ptr %p, !noalias !1
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %x = phi i32 [ %a, %left ], [ %b, %right ]
  %y = phi i32 [ 1, %left ], [ 2, %right ]
  ret i32 %x
}
attributes #0 = { noinline }
!llvm.ident = !{!5}
!0 = !{i32 0, i32 9}
!1 = !{!2}
!2 = distinct !{!2}
!3 = !{!4}
!4 = distinct !{!4}
!5 = !{!"clang 22"}
"#;

#[test]
fn llvm_definitions_count_for_the_ops_that_use_them() {
    assert_changed(LLVM_MODULE, ("{ i8 }", "{ i64 }"), 1, "+%Inner = type { i64 }");
    assert_changed(LLVM_MODULE, ("noinline", "alwaysinline"), 1, "changed   llvm.define:6");
    assert_changed(LLVM_MODULE, ("i32 9", "i32 8"), 1, "changed   llvm.load:9");
    assert_changed(LLVM_MODULE, ("!noalias !1", "!noalias !3"), 1, "changed   module");
    assert_changed(LLVM_MODULE, ("x86_64", "aarch64"), 1, "+target triple = \"aarch64-linux\"");
    assert_changed(LLVM_MODULE, ("nop", "ud2"), 1, "+module asm \"ud2\"");
    assert_changed(LLVM_MODULE, ("clang 22", "clang 21"), 1, "+!5 = !{!\"clang 21\"}");
    let renames = [
        ("Pair", "P"),
        ("#0", "#7"),
        ("!0", "!9"),
        ("a.c", "b.c"),
        ("left", "l"),
        ("entry:\n", ""),
        ("%q", "%r"),
    ];
    for (old, new) in renames {
        assert_same(LLVM_MODULE, LLVM_MODULE.replace(old, new));
    }
}

#[test]
fn a_phi_depends_on_its_predecessors_and_not_on_their_order() {
    let (values, literals) = ("[ %a, %left ], [ %b, %right ]", "[ 1, %left ], [ 2, %right ]");
    assert_changed(LLVM_MODULE, (values, "[ %a, %right ], [ %b, %left ]"), 1, "rewired   llvm.phi:17");
    assert_changed(LLVM_MODULE, (literals, "[ 2, %left ], [ 1, %right ]"), 1, "rewired   llvm.phi:18");
    let reordered = LLVM_MODULE
        .replace(values, "[ %b, %right ], [ %a, %left ]")
        .replace(literals, "[ 2, %right ], [ 1, %left ]");
    assert_same(LLVM_MODULE, &reordered);
    let outcome = run_diff(LLVM_MODULE, reordered.replace("store i32 0", "store i32 1"), &[]);
    assert!(outcome.stdout.ends_with("0 added, 0 removed, 1 changed\n"), "{}", outcome.stdout);
}

#[test]
fn machine_ir_is_read_and_compared() {
    let text = source("switch.mir.txt.zst").text;
    let module = read(&text);
    let function = op_named(&module, "mir.function");
    assert_eq!(module.symbol(function), Some("f"));
    let multiply = op_named(&module, "mir.IMUL64rri32");
    assert_eq!(module.name(module.producer(module.operands(multiply)[0]).unwrap()), "mir.SUBREG_TO_REG");
    assert_eq!(crate::successors(&module, op_named(&module, "mir.JMP_1")), ["bb.1", "bb.2"]);
    assert_changed(&text, ("613566757", "613566758"), 2, "changed   mir.IMUL64rri32");
    assert_changed(&text, ("cp#0: 1.5", "cp#0: 2.5"), 2, "changed   mir.function");
}

#[test]
fn mlir_resources_aliases_block_arguments_and_skipped_lines_count() {
    let text = source("resources.mlir").text;
    assert_changed(&text, ("803F", "803E"), 1, "+      weights: \"0x040000000000803E00000040\"");
    assert_changed(&text, ("%unused: i32", "%unused: i64"), 1, "+  ^yes(%unused: i64):");
    assert_changed(&text, ("d0 + 2", "d0 + 3"), 1, "+#map = affine_map<(d0) -> (d0 + 3)>");
    assert_changed(&format!("$ opt -O2\n{text}"), ("-O2", "-O3"), 1, "+$ opt -O3");
    assert_changed(&text.replace("    %j =", "    ?? one\n    %j ="), ("one", "two"), 1, "+    ?? two");

    let chain: String = (1..2000).map(|level| format!("#a{level} = [#a{0}, #a{0}]\n", level - 1)).collect();
    assert_changed(
        &format!("#a0 = [1]\n{chain}%0 = t.a {{k = #a1999}} : i8\nt.b %0"),
        ("[1]", "[2]"),
        1,
        "+#a0 = [2]",
    );
    assert_changed("#a = [#b, 1]\n#b = [#a]\n%0 = t.a {k = #b} : i8\nt.b %0", ("1]", "2]"), 1, "changed");
    assert_changed("%0 = t.a on(#t.x<1>) : i8\nt.b %0", ("t.x", "t.y"), 1, "changed   t.a");
    assert_changed(
        "%a = t.a\n%b = t.b\n%c = t.c(%a, %b) : (i8, i8) -> %a",
        ("-> %a", "-> %b"),
        1,
        "changed   t.c",
    );
}

#[test]
fn an_op_in_another_region_and_functions_in_another_order_differ() {
    assert_eq!(run_diff("t.if {\nt.a\n} else {\n}", "t.if {\n} else {\nt.a\n}", &[]).status, 1);
    let [f, g] = ["f", "g"].map(|name| format!("declare void @{name}()\n"));
    assert_changed(
        &format!("{f}{g}"),
        (&format!("{f}{g}"), &format!("{g}{f}")),
        1,
        "changed   module: the order",
    );
}

#[test]
fn cranelift_spirv_halide_and_caffe_count_what_is_no_op() {
    assert_changed(
        &source("sum.clif").text,
        ("colocated %weigh", "colocated %other"),
        2,
        "changed   clif.call",
    );
    assert_changed(&source("sum.clif").text, ("=speed", "=none"), 1, "+set opt_level=none");
    let spirv =
        "OpExecutionMode %m LocalSize 1 11 1\n%f = OpTypeFloat 32\n%h = OpTypeFloat 16\n%c = OpUndef %f\n";
    assert_changed(spirv, ("1 11 1", "11 1 1"), 1, "changed   spirv.ExecutionMode");
    assert_changed(spirv, ("OpUndef %f", "OpUndef %h"), 1, "rewired   spirv.Undef");
    let halide = "produce f {\nlet t1 = a + 1\nlet t2 = b + 2\nif (t1 < t2) {\nf[0] = 1\n}\n}\n";
    assert_changed(halide, ("t1 < t2", "t2 < t1"), 1, "rewired   halide.if");
    let caffe =
        "input: 'a'\ninput_shape { dim: 1 }\nlayer { name: 'x#1' type: 'ReLU' bottom: 'a' top: 'b' }\n";
    assert_changed(caffe, ("dim: 1", "dim: 2"), 1, "+input_shape { dim: 2 }");
    assert_changed(caffe, ("x#1", "x#2"), 1, "changed   caffe.ReLU");
}

#[test]
fn bytecode_reports_what_it_could_not_decode() {
    let Some(mlir_opt) = find_mlir_opt() else { return };
    let large = format!("dense<\"0x{}\"> : tensor<5000xi8>", "0102".repeat(2500));
    let text = source("resources.mlir")
        .text
        .replace("    %j =", &format!("    %large = arith.constant {large}\n    %j ="));
    let original = emit_bytecode(mlir_opt, &text).unwrap();
    for (old, new, expected) in [
        ("slt", "sgt", "undecoded properties differ"),
        ("0102\"", "0103\"", "undecoded bytes differ: a large constant"),
        ("803F", "803E", "module: undecoded bytes differ: resource data"),
    ] {
        let outcome =
            run_diff(&original, emit_bytecode(mlir_opt, &text.replace(old, new)).unwrap(), &["--text"]);
        assert!(outcome.status == 1 && outcome.stdout.contains(expected), "{outcome:?}");
    }
    let module = weir::formats::read(weir::input::Source::from_bytes("f", original).unwrap()).unwrap();
    let get_kind = |name| module.undecoded_part(op_named(&module, name)).map(|part| part.kind);
    assert_eq!(
        ["arith.cmpi", "arith.constant", "func.func", "func.return"].map(get_kind),
        [Some(UndecodedKind::Properties), Some(UndecodedKind::Resource), None, None]
    );
}

#[test]
fn pretty_locations_are_no_difference() {
    let Some(mlir_opt) = find_mlir_opt() else { return };
    let text = r#"func.func @f(%a: i32 loc("x.py":1:2), %b: i32 {x.y} loc("n"("a b/c.py":3:4)), %c: i1 loc("c")) -> i32 {
      %0 = arith.addi %a, %b : i32 loc(callsite("foo"("a.py":1:1) at callsite("b.py":2:2 at "name")))
      %1 = arith.addi %0, %b : i32 loc(fused<"meta">["a.py":1:1, "n"])
      %2 = arith.addi %1, %b : i32 loc(unknown)
      %3 = arith.addi %2, %b : i32 loc("/x y/a.py":1:2 to 3:4)
      cf.assert %c, "message" loc("name")
      affine.for %i = 0 to 4 {}
      cf.br ^b(%3 : i32)
    ^b(%x: i32 loc("q.py":5:5)):
      return %x : i32
    }"#;
    for form in [&[][..], &["--mlir-print-local-scope"], &["--mlir-print-op-generic"]] {
        let flags = [form, &["--mlir-print-debuginfo", "--mlir-pretty-debuginfo"]].concat();
        let pretty = String::from_utf8(run_mlir_opt(mlir_opt, text, &flags).unwrap()).unwrap();
        read(&pretty);
        assert_same(&pretty, run_mlir_opt(mlir_opt, text, form).unwrap());
        assert_changed(&pretty, ("message", "other"), 1, "changed   cf.assert");
    }
}

#[test]
fn a_diff_of_custom_against_generic_form_says_so() {
    let Some(mlir_opt) = find_mlir_opt() else { return };
    let text = source("resources.mlir").text;
    let generic = run_mlir_opt(mlir_opt, &text, &["--mlir-print-op-generic"]).unwrap();
    assert!(run_diff(&text, &generic, &[]).stdout.contains("note: the forms differ"));
    assert!(run_diff(&text, &generic, &["--json"]).stdout.contains("the forms differ"));
    assert!(!run_diff(&text, text.replace("slt", "sgt"), &[]).stdout.contains("note:"));
}

#[test]
fn a_text_diff_never_replaces_a_line_by_itself() {
    let Some(mlir_opt) = find_mlir_opt() else { return };
    let text = "func.func @f(%m: memref<64x64xf32>, %x: f32) {
      affine.for %i = 0 to 64 { affine.for %j = 0 to 64 { affine.store %x, %m[%i, %j] : memref<64x64xf32> } }
      return
    }";
    let [before, after] = [&[][..], &["--affine-loop-tile=tile-size=8"]]
        .map(|flags| run_mlir_opt(mlir_opt, text, flags).unwrap());
    let output = run_diff(before, after, &["--text"]).stdout;
    let list_lines = |sign| output.lines().filter_map(move |line| Some(line.strip_prefix(sign)?.trim()));
    assert!(list_lines("+ ").count() > 0);
    assert!(list_lines("- ").all(|removed| list_lines("+ ").all(|added| added != removed)), "{output}");
}

#[test]
fn bytes_that_are_not_utf8_are_compared() {
    let samples: [(&[u8], &[u8]); 3] = [
        (b"\"test.op\"() {name = \"caf", b"\"} : () -> ()\n"),
        (b"// -----// IR Dump After CSE (cse) //----- //\n\"test.op\"() {name = \"caf", b"\"} : () -> ()\n"),
        (b"@name = constant [4 x i8] c\"caf", b"\"\ndefine void @f() {\n  ret void\n}\n"),
    ];
    for (prefix, suffix) in samples {
        let create_text = |bytes: &[u8]| [prefix, bytes, suffix].concat();
        assert_eq!(run_diff(create_text(b"\xE9"), create_text(b"\xE8"), &[]).status, 1);
        assert_same(create_text(b"\xE9"), create_text(br"\E9"));
    }
}
