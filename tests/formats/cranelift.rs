use crate::common::read_faulty;
use crate::{faults, op_at, open, operands, successors, types};

#[test]
fn aliases_and_block_parameters_are_followed() {
    let module = open("sum.clif");
    let inputs = |text| operands(&module, op_at(&module, text));
    assert_eq!(inputs("call fn0"), "v3:arg");
    assert_eq!(inputs("iadd"), "v3:arg v5:18");
    assert_eq!(inputs("return v0"), "v0:arg v1:29");
    let table = op_at(&module, "br_table");
    assert_eq!(operands(&module, table), "v6:19 v5:18 v2:8");
    assert_eq!(successors(&module, table), ["block1", "block2", "block1"]);
    assert_eq!(module.successor_operands(table, 1), 1..3);
}

#[test]
fn calls_types_and_immediates_are_known() {
    let module = open("sum.clif");
    let call = op_at(&module, "call fn0");
    assert_eq!(module.symbol(module.callee(call).unwrap()), Some("weigh"));
    assert_eq!(types(&module, call), ["i32", "f32"]);
    assert_eq!(
        ["iadd", "icmp", "f32const"].map(|text| types(&module, op_at(&module, text))[0]),
        ["i32", "i8", "f32"]
    );
    assert_eq!(module.attribute(op_at(&module, "load"), "offset"), Some("+8"));
    assert_eq!(module.attribute(op_at(&module, "f32const"), "value"), Some("-0x1.8p+1"));
}

#[test]
fn faults_are_reported_where_they_are() {
    let module = read_faulty("function %f() {\nblock0:\n v1 -> v2\n v2 -> v1\n jump block9(v1)\n ???");
    let expected = [
        "4: value `v2` is not defined",
        "5: block `block9` is not defined",
        "6: expected an instruction, found `???`",
        "6: the function is not closed",
    ];
    assert_eq!(faults(&module), expected);
}
