//! The corners of MLIR's syntax, one small input each.

use weir::formats::mlir::{TokenKind, tokens};
use weir::ir::{Definition, Module};

use crate::common::{op_named, read};

/// Each op as `name(operands){arguments of each block}`. An operand is shown as the line that defines it.
fn outline(module: &Module) -> String {
    let describe = |op| {
        let defined_on = |&value| module.line_at(module.value_span(value).start).to_string();
        let operands: Vec<_> = module.operands(op).iter().map(defined_on).collect();
        let mut text = format!("{}({})", module.name(op), operands.join(","));
        for &block in module.regions(op).iter().flat_map(|&region| module.blocks(region)) {
            let names: Vec<_> =
                module.arguments(block).iter().map(|&value| module.value_name(value)).collect();
            text += &format!("{{{}}}", names.join(","));
        }
        text
    };
    module.ops().map(describe).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(outline(&read(text)), expected);
}

#[test]
fn an_unknown_dialect_keeps_its_names_and_edges() {
    check(
        "%a = npu.source<fast> 3 @ports::@left
         %b, %c = npu.split %a over [2, 2] lanes(4) : !npu.tile<4 x \"a>b\">
         npu.sink {mode = #npu.url<http://host>} %c -> %b",
        "npu.source() npu.split(1) npu.sink(2,2)",
    );
}

#[test]
fn line_breaks_mean_nothing() {
    check(
        "func.func @f(%a: i32) -> i32 { %b = arith.addi %a, %a : i32 %c = arith.muli %b,
           %a : i32 return %c : i32 }",
        "func.func(){%a} arith.addi(1,1) arith.muli(1,1) func.return(1)",
    );
    check(
        "%a = t.a
         %b =
           linalg.add
           ins(%a, %a : T, T)
         outs(%a : T)
           -> T
         t.b %b",
        "t.a() linalg.add(1,1,1) t.b(2)",
    );
}

#[test]
fn words_that_only_look_like_the_end_of_an_op() {
    check("%a = t.a\nt.if %a {\n}\nelse\n{\n t.record loc([%a])\n}", "t.a() t.if(1){} t.record(1)");
}

#[test]
fn comments_hide_ops_and_strings_hide_comments() {
    check("// %x = t.fake {\n%a = t.a \"// }\" // %b = t.b %a\nt.c %a", "t.a() t.c(2)");
}

#[test]
fn headers_name_the_arguments_of_regions() {
    check(
        "%n = t.n
         scf.for %i = %n to %n step %n iter_args(%p = %n) -> (T) { t.use %i, %p }
         scf.forall (%i, %j) in (%n, 4) shared_outs(%o = %n) { t.use %j }
         affine.for %i loc(\"x\") = 0 to 4 { t.use %i }
         t.run with(%n as %n: T{%n}) { t.use %n }
         t.each %item of(%other) { t.use %item }",
        "t.n() scf.for(1,1,1,1){%i,%p} t.use(2,2) scf.forall(1,1){%i,%j,%o} t.use(3) affine.for(){%i} t.use(4) \
         t.run(1,1){%n} t.use(5) t.each(){%item,%other} t.use(6)",
    );
}

#[test]
fn a_second_region_shares_the_header_unless_it_has_its_own_arguments() {
    check(
        "%n = t.n
         stablehlo.while(%it = %n) : T
         cond { t.use %it } do { t.use %it }
         scf.while (%k = %n) : (T) -> T { t.use %k } do {
         ^bb0(%z: T): t.use %z }",
        "t.n() stablehlo.while(1){%it}{%it} t.use(2) t.use(2) scf.while(1){%k}{%z} t.use(4) t.use(5)",
    );
}

#[test]
fn graph_regions_have_cycles_and_forward_uses() {
    check(
        "hw.module @m(in %in: i1) {
           sv.always posedge %clock { t.use %late }
           %clock = t.clock %late
           %late = t.register %late, %clock
         }",
        "hw.module(){%in} sv.always(3){} t.use(4) t.clock(4) t.register(4,3)",
    );
}

#[test]
fn braces_that_are_not_regions() {
    check(
        "%a = t.a {t.unit} {\"k\" = 1} {} : !t.buffer
         t.dispatch @e::@f {
           ro %a[%a for %a] : T{%a}
         }
         %b = linalg.map { arith.addf } ins(%a : T)",
        "t.a() t.dispatch(1,1,1,1) linalg.map(1)",
    );
}

#[test]
fn declarations_and_tied_results_add_no_operands() {
    check(
        "util.func private @f(%x: T) -> %x
         %a = t.a
         %b = flow.dispatch @e::@f(%a) : (T) -> %a
         %c = t.fill %b : i32 -> %any as T",
        "util.func() t.a() flow.dispatch(2) t.fill(3)",
    );
}

#[test]
fn any_kind_of_module_holds_declarations() {
    let module = read("t.module Logical {\n t.func @f(%x: i8)\n t.func @g() { t.call @f() }\n}");
    assert_eq!(module.callee(op_named(&module, "t.call")), Some(op_named(&module, "t.func")));
}

#[test]
fn ops_without_a_dialect_take_their_parents() {
    check(
        "module {
           handshake.func @f(%a: none) {
             %b = buffer [2] %a : none
             sink %b : none
             end
           }
         }",
        "builtin.module(){} handshake.func(){%a} handshake.buffer(2) handshake.sink(3) handshake.end()",
    );
}

#[test]
fn chunks_have_their_own_names_aliases_and_symbols() {
    let chunk =
        |n| format!("#a = {n}\n%0 = t.def {{v = #a}}\nfunc.func @f() {{ call @f(%0) : (T) -> () }}\n");
    let module = read(&[chunk(1), chunk(2)].join("// -----\n"));
    let [_, _, _, define, function, call] = module.ops().collect::<Vec<_>>()[..] else {
        panic!("{}", outline(&module))
    };
    assert_eq!(module.resolve_alias("#a", define), "2");
    assert_eq!(module.callee(call), Some(function));
    assert_eq!(module.producer(module.operands(call)[0]), Some(define));
}

#[test]
fn resources_and_affine_sets_are_passed_over() {
    check(
        "#set = affine_set<(d0) : (d0 - 1 >= 0, d0 <= 4)>
         %a = arith.constant dense_resource<blob> : tensor<1xi8>
         {-#
           dialect_resources: { builtin: { blob: \"0x0400000001\" } }
         #-}",
        "arith.constant()",
    );
}

#[test]
fn result_groups_are_numbered_and_typed() {
    let module = read(
        "%a:2, %b = \"t.op\"() : () -> (i1, tuple<i2, i3>, (i4) -> i5)\n\"t.use\"(%a#1, %a, %b) : () -> i6",
    );
    let (op, user) = (op_named(&module, "t.op"), op_named(&module, "t.use"));
    let operands =
        module.operands(user).iter().map(|&value| (module.value_name(value), module.type_text(value)));
    let expected = [("%a#1".into(), "tuple<i2, i3>"), ("%a#0".into(), "i1"), ("%b".into(), "(i4) -> i5")];
    assert_eq!(operands.collect::<Vec<_>>(), expected);
    assert_eq!(module.definition(module.operands(user)[2]), Definition::Result { op, index: 2 });
    assert_eq!(module.results(user).len(), 1, "generic form tells of results that have no name");
}

#[test]
fn a_line_leads_to_the_innermost_op_on_it() {
    let module = read("module {\n  t.a [1,\n    2]\n\n}\n// end\n");
    let names: Vec<_> = (0..8).map(|line| module.op_at_line(line).map_or("", |op| module.name(op))).collect();
    assert_eq!(names, ["", "builtin.module", "t.a", "t.a", "builtin.module", "builtin.module", "", ""]);
    assert_eq!(module.line_count(), 6);
}

#[test]
fn long_chains_and_wide_ops_are_read_whole() {
    const COUNT: usize = 50_000;
    let chain: String = (1..=COUNT).map(|n| format!("%{n} = t.step %{} : i32\n", n - 1)).collect();
    let all: Vec<_> = (0..=COUNT).map(|n| format!("%{n}")).collect();
    let module = read(&format!("%0 = t.start\n{chain}t.all {}", all.join(",\n")));
    let last = op_named(&module, "t.all");
    assert_eq!(module.operands(last).len(), COUNT + 1);
    assert_eq!(module.users(module.operands(last)[7]).len(), 2);
}

#[test]
fn tokens_cover_a_line_for_colouring() {
    let line = "%0 = t.op @f<4xf32> \"s\" // note";
    let found: Vec<_> = tokens(line).map(|(kind, range)| (kind, &line[range])).collect();
    let punctuation = TokenKind::Punctuation;
    let expected = [
        (TokenKind::Value, "%0"),
        (punctuation(b'='), "="),
        (TokenKind::Word, "t.op"),
        (TokenKind::Symbol, "@f"),
        (punctuation(b'<'), "<"),
        (TokenKind::Number, "4xf32"),
        (punctuation(b'>'), ">"),
        (TokenKind::String, "\"s\""),
        (TokenKind::Comment, "// note"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn an_op_with_no_result_and_no_dialect_is_not_part_of_the_one_above() {
    check(
        r#"emitc.func @f(%a: i32) {
  %0 = cast %a : i32 to ui32
  call_opaque "use"(%0) : (ui32) -> ()
  verbatim "x"
  do {
    verbatim "y"
  } while {
    yield %0 : ui32
  }
}"#,
        "emitc.func(){%a} emitc.cast(1) emitc.call_opaque(2) emitc.verbatim() emitc.do(){}{} emitc.verbatim() emitc.yield(2)",
    );
    check(
        "transform.sequence failures(propagate) {
^bb0(%a: !transform.any_op):
  %0 = get_parent_op %a : (!transform.any_op) -> !transform.any_op
  apply_cse to %0 : !transform.any_op
}",
        "transform.sequence(){%a} transform.get_parent_op(2) transform.apply_cse(3)",
    );
    check("t.foreach in : i32\ndo {\n  t.b\n}", "t.foreach(){} t.b()");
    check("scf.while : () -> () {\n  t.a\n}\ndo {\n  t.b\n}", "scf.while(){}{} t.a() t.b()");
}

#[test]
fn a_name_that_both_a_header_and_a_label_bind_is_no_operand() {
    check(
        "func.func @t(%c: tensor<i1>,
           %x: tensor<f32>) {
  %0 = tosa.cond_if %c (%arg2 = %x) : tensor<i1> (tensor<f32>) -> tensor<f32> {
  ^bb0(%arg2: tensor<f32>):
    tosa.yield %arg2 : tensor<f32>
  } else {
  ^bb0(%arg2: tensor<f32>):
    tosa.yield %arg2 : tensor<f32>
  }
}",
        "func.func(){%c,%x} tosa.cond_if(1,2){%arg2}{%arg2} tosa.yield(4) tosa.yield(7)",
    );
}

#[test]
fn a_call_finds_a_symbol_that_is_printed_with_escapes() {
    let module = read(
        r#"module {
  func.func @"gr\C3\B6\C3\9Fe"(%arg0: i32) -> i32 {
    return %arg0 : i32
  }
  func.func @main(%arg0: i32) -> i32 {
    %0 = call @"gr\C3\B6\C3\9Fe"(%arg0) : (i32) -> i32
    return %0 : i32
  }
}"#,
    );
    assert_eq!(module.symbol(module.callee(op_named(&module, "func.call")).unwrap()), Some("größe"));
}
