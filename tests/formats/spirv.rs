use weir::input::Source;

use crate::common::{Outcome, data, op_named, read, weir};
use crate::{faults, graph, op_at, open, operands, source, successors, types};

#[test]
fn a_binary_in_either_byte_order_is_the_module_that_spirv_dis_prints() {
    let (binary, text) = (open("matmul.comp.spv"), open("matmul.comp.spvasm.zst"));
    assert_eq!(graph(&binary), graph(&text));
    assert!(
        binary.ops().all(|op| (binary.line(op), types(&binary, op)) == (text.line(op), types(&text, op)))
    );
    let swapped = source("matmul.comp.spv")
        .binary
        .unwrap()
        .chunks(4)
        .flat_map(|word| word.iter().rev().copied())
        .collect();
    assert_eq!(weir::formats::read(Source::from_bytes("f", swapped).unwrap()).unwrap().text(), binary.text());
}

#[test]
fn control_flow_names_decorations_and_types_are_kept() {
    let module = open("matmul.comp.spv");
    let line = |text| module.line(op_at(&module, text));
    let phi = op_named(&module, "spirv.Phi");
    assert_eq!(operands(&module, phi), format!("%57:{} %66:{}", line("%57 = "), line("%66 = ")));
    assert_eq!(successors(&module, op_named(&module, "spirv.BranchConditional")), ["%27", "%28"]);
    let merge = op_named(&module, "spirv.LoopMerge");
    assert_eq!(["merge", "continue"].map(|key| module.attribute(merge, key).unwrap()), ["%28", "%29"]);
    let id = op_at(&module, "%gl_GlobalInvocationID = ");
    assert_eq!(module.attribute(id, "BuiltIn"), Some("GlobalInvocationId"));
    assert_eq!(types(&module, id), ["Input vector<3xu32>*"]);
}

#[test]
fn raw_ids_get_their_names_and_calls_their_functions() {
    let module = read(
        "OpCapability Shader\n%9 = OpString \"a.comp\"\nOpSource GLSL 450 %9 \"line\nOpKill ; in a string\"\nOpName %5 \"twice\"
%1 = OpTypeInt 32 1\n%2 = OpTypeFunction %1 %1\n%3 = OpFunction %1 None %2\n%4 = OpFunctionParameter %1\n%6 = OpLabel
OpLine %9 12 3\n%7 = OpFunctionCall %1 %5 %4\nOpSwitch %7 %8 1 %6\n%8 = OpLabel\nOpReturnValue %7\nOpFunctionEnd
%5 = OpFunction %1 None %2\nOpFunctionEnd",
    );
    let call = op_named(&module, "spirv.FunctionCall");
    assert_eq!(
        (operands(&module, call), module.symbol(module.callee(call).unwrap())),
        ("%4:arg".into(), Some("twice"))
    );
    assert_eq!(module.loc_text(module.loc(call).unwrap()), "\"a.comp\":12:3");
    assert_eq!(successors(&module, op_named(&module, "spirv.Switch")), ["%8", "%6"]);
    assert!(module.ops().all(|op| module.name(op) != "spirv.Kill"));
}

#[test]
fn an_unknown_instruction_and_a_cut_name_their_offsets() {
    let mut bytes = source("matmul.comp.spv").binary.unwrap();
    bytes[20..22].fill(0xFF);
    bytes.truncate(50);
    let module = weir::formats::read(Source::from_bytes("f", bytes).unwrap()).unwrap();
    assert_eq!(
        faults(&module),
        [
            "6: at offset 20: opcode 65535 is not known",
            "6: at offset 28: the file ends within an instruction"
        ]
    );
}

#[test]
fn spirv_opt_before_and_after_is_a_diff() {
    let files = ["formats/matmul.comp.spv", "formats/matmul.comp.opt.spv"].map(data);
    let outcome = Outcome::of(weir().args(["diff", "--json"]).args(files), "");
    assert_eq!(outcome.status, 1, "{}", outcome.stderr);
    let diff: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let (before, after) = (open("matmul.comp.spv"), open("matmul.comp.opt.spv"));
    let line = |module: &weir::ir::Module, text| serde_json::json!(module.line(op_at(module, text)));
    assert!(diff["removed"].as_array().unwrap().contains(&line(&before, "%sum = OpVariable")));
    let (old, new) = (line(&before, "OpControlBarrier"), line(&after, "OpControlBarrier"));
    assert!(
        diff["pairs"]
            .as_array()
            .unwrap()
            .iter()
            .any(|pair| pair["before"][0] == old && pair["after"][0] == new)
    );
}

#[test]
fn functions_that_share_a_name_are_told_apart() {
    let module = read(
        r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %1 "main"
OpExecutionMode %1 LocalSize 1 1 1
OpName %2 "f"
OpName %3 "f"
%4 = OpTypeVoid
%5 = OpTypeFunction %4
%2 = OpFunction %4 None %5
%6 = OpLabel
OpReturn
OpFunctionEnd
%3 = OpFunction %4 None %5
%7 = OpLabel
OpReturn
OpFunctionEnd
%1 = OpFunction %4 None %5
%8 = OpLabel
%9 = OpFunctionCall %4 %2
%10 = OpFunctionCall %4 %3
OpReturn
OpFunctionEnd"#,
    );
    let calls = module.ops().filter(|&op| module.name(op) == "spirv.FunctionCall");
    assert_eq!(Vec::from_iter(calls.map(|op| module.line(module.callee(op).unwrap()))), [9, 13]);
}
