use weir::analysis::{Document, Function, memory_edges};
use weir::profile::Profiles;

use crate::common::{op_named, read, read_faulty};
use crate::{faults, op_at, open, operands, types};

#[test]
fn an_expression_is_a_region_of_typed_ops_wired_to_the_names_in_scope() {
    let module = read(
        "produce f {
 allocate g[float32 * 16]
 let t1 = n*2
 for (x, 0, t1) {
  let t1 = t1 + x
  g[ramp(t1, 1, 8) aligned(8, 0)] = let x = g[ramp(x, 1, 8)] in (x*x8(0.5f))
 }
 use(t1)
}",
    );
    assert_eq!(operands(&module, op_at(&module, "for (")), "t1:3");
    assert_eq!(operands(&module, op_named(&module, "halide.add")), "t1:3 x:arg");
    assert_eq!(operands(&module, op_named(&module, "halide.call")), "t1:3");
    let store = op_named(&module, "halide.store");
    assert_eq!(operands(&module, store), "g:2");
    let row = |op| format!("{} ({}) {}", module.name(op), operands(&module, op), types(&module, op).concat());
    let expected = [
        "halide.ramp (t1:5) int32x8",
        "halide.ramp (x:arg) int32x8",
        "halide.load (g:2 :6) float32x8",
        "halide.broadcast () float32x8",
        "halide.mul (:6 :6) float32x8",
        "halide.yield (:6 :6) ",
    ];
    assert_eq!(module.children(store).map(row).collect::<Vec<_>>(), expected);
}

#[test]
fn every_kind_of_statement_is_read() {
    let module = open("tasks.conceptual.stmt.zst");
    for kind in ["parallel", "atomic", "acquire", "predicate", "custom_new", "free", "assert", "consume"] {
        assert!(module.ops().any(|op| module.name(op) == format!("halide.{kind}")), "{kind}");
    }
    assert_eq!(module.regions(op_named(&module, "halide.fork")).len(), 2);
    let (first, second) = (op_at(&module, "if (1 < gain)"), op_at(&module, "} else if (gain < 0)"));
    assert_eq!((module.parent(second), module.regions(second).len()), (Some(first), 2));
    assert_eq!(operands(&module, second), "gain:?");
    let module = read(
        "realize f([0, n], [m, 4]) in Stack if c {\n prefetch f, x, x, ([0, 1])\n f(0, 1) = {1, f(0, 0)[1]}\n}",
    );
    let rows: Vec<_> =
        module.ops().map(|op| format!("{} {}", module.name(op), operands(&module, op))).collect();
    assert_eq!(
        rows[..4],
        ["halide.realize n:? m:? c:?", "halide.prefetch f:arg", "halide.provide f:arg", "halide.load f:arg"]
    );
}

#[test]
fn a_closure_leads_to_its_function_and_device_code_is_one_op() {
    let module = open("tasks.stmt.zst");
    let task = module.callee(op_at(&module, "halide_do_par_for(")).unwrap();
    assert!(module.symbol(task).unwrap().starts_with("tasks_par_for_counts"));
    let table = op_at(&module, "let table.type = ");
    assert_eq!(
        module.producer(module.operands(module.children(table).next().unwrap())[0]),
        Some(op_named(&module, "halide.buffer"))
    );
    let module = open("kernel.stmt.zst");
    let names: Vec<_> = module.top_level().map(|op| module.name(op)).collect();
    assert_eq!(names, ["halide.buffer", "halide.device_code", "halide.func"]);
}

#[test]
fn a_consumer_waits_for_its_producer() {
    let document = Document::new(open("blur.conceptual.stmt.zst"), &Profiles::builtin());
    let module = &document.module;
    let ends = (op_at(module, "produce blur_x"), op_at(module, "if (2 <= blur_y"));
    assert!(memory_edges(&document, Function::chief(module)).iter().any(|edge| (edge.from, edge.to) == ends));
}

#[test]
fn a_broken_line_keeps_its_name_and_its_uses() {
    let module = read_faulty("produce f {\n let a = 1\n let b = a + ?\n f[b] = 0\n");
    assert_eq!(
        faults(&module),
        ["3: cannot read the statement from `?`", "4: a closing brace is missing after this line"]
    );
    assert_eq!(operands(&module, op_at(&module, "let b")), "a:2");
    assert_eq!(operands(&module, op_at(&module, "f[b]")), "f:? b:3");
}

#[test]
fn a_stray_byte_order_mark_after_a_brace_does_no_harm() {
    assert!(read_faulty("produce f {\n if (x) {\u{feff}\n }\n}\n").op_count() >= 2);
}
