use weir::ir::Leaf;

use crate::common::{op_named, read, read_faulty};
use crate::{faults, op_at, open, operands, successors, types};

#[test]
fn every_name_in_an_instruction_of_a_compiled_file_is_an_edge_and_no_other() {
    for name in ["interpreter.ll.zst", "exceptions.ll.zst", "funclets.ll.zst"] {
        let module = open(name);
        for op in module.ops().filter(|&op| module.parent(op).is_some()) {
            let text = module.slice(module.span(op));
            let numbered =
                text.split('%').skip(1).map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap());
            let mut written: Vec<_> =
                numbered.filter(|name| !name.is_empty()).map(|name| format!("%{name}")).collect();
            let values = module.results(op).chain(module.operands(op).iter().copied());
            let mut found: Vec<String> = values.map(|value| module.value_name(value).into()).collect();
            found.extend(successors(&module, op).iter().map(|label| format!("%{label}")));
            found
                .extend(module.attributes(op).iter().filter(|it| it.key == "from").map(|it| it.value.into()));
            written.sort();
            found.sort();
            assert_eq!(found, written, "{name}: {text}");
        }
    }
}

#[test]
fn phis_switches_calls_and_globals_are_wired() {
    let module = open("interpreter.ll.zst");
    let phi = op_at(&module, "%6 = phi i64");
    assert_eq!(operands(&module, phi), format!("%9:{} %1:arg", module.line(op_at(&module, "%9 = add"))));
    assert_eq!(successors(&module, op_named(&module, "llvm.switch"))[..3], ["60", "15", "18"]);
    assert_eq!(module.symbol(module.callee(op_at(&module, "%49 = tail call")).unwrap()), Some("gcd"));
    let module = open("exceptions.ll.zst");
    assert_eq!(successors(&module, op_named(&module, "llvm.invoke")), ["17", "37"]);
}

#[test]
fn an_inlined_instruction_knows_both_its_places() {
    let module = open("exceptions.ll.zst");
    let leaves = module.loc_leaves(module.loc(op_at(&module, "%22 = mul nsw")).unwrap());
    let [Leaf::Name(_), Leaf::File { line: inner, .. }, Leaf::File { file, line: outer, .. }] = leaves[..]
    else {
        panic!("{leaves:?}")
    };
    let source = crate::common::data_text("generate/exceptions.cpp");
    assert_eq!(file, "exceptions.cpp");
    assert!(source.lines().nth(inner as usize - 1).unwrap().contains("* 10") && outer > inner);
}

#[test]
fn types_are_not_taken_for_values_of_the_same_name() {
    let module = read(
        r#"%p = type { i32 }
define i32 @f(%p* byval(%p) %p, <4 x float> %"a b", i32) {
top:
  %q = getelementptr inbounds %p, %p* %p, i32 %0, i32 0
  %s = alloca %p, align 4
  %c = fcmp fast olt <4 x float> %"a b", zeroinitializer
  %w = bitcast i32* %q to %p*
  %v = call i32 (i8*, ...) @g(%p* sret(%p) %w, ptr getelementptr (%p, ptr @h, i64 1)) [ "deopt"(i32* %q) ]
  %x = cmpxchg ptr %s, i32 %v, i32 1 acq_rel monotonic
  %y = extractvalue { i32, i1 } %x, 1
  indirectbr ptr blockaddress(@f, %next), [label %next, label %top]
next: callbr void asm "%q", "!i"() to label %top [label %next]
}
define void @g() { ret void }"#,
    );
    let row =
        |op| format!("{} ({}) {}", &module.name(op)[5..], operands(&module, op), types(&module, op).concat());
    let expected = [
        "getelementptr (%p:arg :arg) ",
        "alloca () ptr",
        "fcmp (%\"a b\":arg) <4 x i1>",
        "bitcast (%q:4) %p*",
        "call (%w:7 %q:4) i32",
        "cmpxchg (%s:5 %v:8) { i32, i1 }",
        "extractvalue (%x:9) i1",
        "indirectbr () ",
        "callbr () ",
    ];
    assert_eq!(module.children(op_at(&module, "@f(")).map(row).collect::<Vec<_>>(), expected);
    assert_eq!(successors(&module, op_at(&module, "indirectbr")), ["next", "top"]);
    assert_eq!(successors(&module, op_at(&module, "callbr")), ["top", "next"]);
    assert_eq!(module.children(module.callee(op_at(&module, "%v =")).unwrap()).count(), 1);
}

#[test]
fn only_debug_metadata_and_numbering_are_no_change() {
    let print = |load: &str| {
        read(&format!("define void @f(ptr %p) {{\n  {load}\n  ret void\n}}")).whole_fingerprint()
    };
    let plain = print("%1 = load i8, ptr %p, !dbg !3, !tbaa !4");
    assert_eq!(plain, print("%x = load i8, ptr %p, !tbaa !9"));
    assert_ne!(plain, print("%1 = load i8, ptr %p, !dbg !3"));
}

#[test]
fn faults_are_reported_where_they_are() {
    let module = read_faulty(
        "$ opt -S a.ll\ndefine void @f() {\n  %a = add i32 %b, 1\n  %a = add i32 %a\n  br label %gone\n",
    );
    let expected = [
        "1: expected a function, a global or metadata, found `$ opt -S a.ll`",
        "3: value `%b` is not defined",
        "4: value `%a` is defined twice",
        "4: `add` needs two operands",
        "5: block `%gone` is not defined",
        "5: the function is not closed",
    ];
    assert_eq!(faults(&module), expected);
}

#[test]
fn a_bracket_in_a_label_does_not_end_a_switch() {
    let module = read(
        r#"define void @f(i32 %x) {
  switch i32 %x, label %d [
    i32 0, label %"case[0]"
    i32 1, label %d
  ]
"case[0]":
  ret void
d:
  ret void
}"#,
    );
    assert_eq!(successors(&module, op_named(&module, "llvm.switch")).len(), 3);
}

#[test]
fn a_global_inside_a_constant_expression_is_a_use_of_it() {
    let module = read(
        "@g = global [4 x i32] zeroinitializer, align 16
define i32 @f() {
  %1 = load i32, ptr getelementptr inbounds nuw (i8, ptr @g, i64 8), align 8
  ret i32 %1
}",
    );
    assert_eq!(module.callee(op_named(&module, "llvm.load")).and_then(|it| module.symbol(it)), Some("g"));
}

#[test]
fn a_brace_on_a_line_of_its_own_begins_no_block() {
    let module = read("define i32 @f(i32 %x)\n{\nentry:\n  ret i32 %x\n}\n");
    assert_eq!(module.op_blocks(module.ops().next().unwrap()).count(), 1);
}

#[test]
fn a_function_that_is_passed_to_an_indirect_call_is_not_its_callee() {
    for argument in ["@f", "getelementptr (i8, ptr @f, i64 1)"] {
        let module =
            read(&format!("define void @f(ptr %p) {{\n  call void %p(ptr {argument})\n  ret void\n}}"));
        assert_eq!(module.callee(op_named(&module, "llvm.call")), None);
    }
}

#[test]
fn a_hexadecimal_literal_has_the_type_of_its_operand() {
    let module = read(
        "define void @f(float %x, double %y, half %z) {
  %a = fcmp olt float %x, 0x3FF19999A0000000
  %b = fcmp olt double %y, 0x400921FB54442D18
  %c = fcmp olt half %z, 0xH3E00
  %d = fadd float %x, f0x40490FDB
  %e = fadd float %x, 0x7FF0000000000000
  ret void
}",
    );
    let meanings = weir::profile::Profiles::builtin().apply(&module);
    let details: Vec<_> = module.ops().skip(1).take(5).map(|op| meanings.detail(&module, op)).collect();
    assert_eq!(details, ["olt 1.1", "olt 3.141592653589793", "olt 1.5", "3.1415927", "inf"]);
}

#[test]
fn prefix_data_is_not_the_body() {
    let module = read("define void @f() prefix { i32, i32 } { i32 1, i32 2 } prologue i8 1 {\n  ret void\n}");
    assert_eq!(module.ops().map(|op| module.name(op)).collect::<Vec<_>>(), ["llvm.define", "llvm.ret"]);
}
