//! The built-in cost rules, against figures worked out by hand from each op's specification.

use serde_json::{Value as Json, json};
use weir::analysis::{Costs, Document};
use weir::profile::{Amount, Profiles};

use crate::common::{Outcome, model_text, read, repository, weir};

fn run_cost(text: &str) -> Json {
    Outcome::of(weir().args(["cost", "-", "--json"]), text).json()
}

/// The figure `key` of a JSON entry, with its bound sign.
fn format_figure(entry: &Json, key: &str) -> String {
    let signs = [("", ""), ("_at_least", "≥"), ("_at_most", "≤"), ("_about", "≈")];
    let format = |(suffix, sign)| Some(format!("{sign}{}", entry[format!("{key}{suffix}")].as_u64()?));
    signs.into_iter().find_map(format).unwrap_or("?".into())
}

fn compute_total(text: &str, key: &str) -> String {
    format_figure(&run_cost(text)["total"], key)
}

/// A line of a file in `tests/profiles/costs` may end in a comment `cost: FLOPS BYTES`.
#[test]
fn annotated_ops_have_their_expected_costs() {
    let mut mismatches = Vec::new();
    for entry in std::fs::read_dir(repository("tests/profiles/costs")).unwrap() {
        let path = entry.unwrap().path();
        let outcome = Outcome::of(weir().args(["cost", "--json"]).arg(&path), "");
        assert_eq!(outcome.stderr, "", "{}", path.display());
        let report = outcome.json();
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains(" cost: "), "{} has no annotation", path.display());
        for (line_number, line) in (1..).zip(text.lines()) {
            let Some((_, expected)) = line.split_once(" cost: ") else { continue };
            let op = report["ops"].as_array().unwrap().iter().find(|op| op["line"] == line_number).unwrap();
            let actual = format!("{} {}", format_figure(op, "flops"), format_figure(op, "bytes"));
            if actual != expected {
                mismatches
                    .push(format!("{}:{line_number}: expected {expected}, found {actual}", path.display()));
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn an_op_that_no_rule_names_is_unknown_in_every_dialect() {
    let dialects = "arith math index affine tensor memref vector linalg scf cf llvm llvm.intr spirv stablehlo chlo \
        tosa torch.aten onnx tt ttg flow stream clif halide caffe";
    for dialect in dialects.split_whitespace() {
        let text = format!("func.func @f(%x: tensor<4xf32>) {{\n%0 = {dialect}.novel %x : tensor<4xf32>\n}}");
        let document = Document::new(read(&text), &Profiles::builtin());
        assert_eq!(Costs::of_program(&document).flops, Amount::UNKNOWN, "{dialect}");
        if ["stablehlo", "linalg", "tosa", "torch.aten", "onnx", "tt"].contains(&dialect) {
            assert_eq!(
                document.meanings.category(document.module.ops().next_back().unwrap()),
                None,
                "{dialect}"
            );
        }
    }
}

#[test]
fn a_halide_loop_is_counted_by_the_version_that_printed_it() {
    let count_bytes = |outer: &str, inner: &str, value: &str| {
        let text = format!(
            "external func f (out) {{\nfor (y, {outer}) {{\n for (x, {inner}) {{\n  out[x] = float32({value})\n }}\n}}\n}}\n"
        );
        compute_total(&text, "bytes")
    };
    assert_eq!(count_bytes("0, 2", "1, 4", "(uint8)1"), "32");
    assert_eq!(count_bytes("0, 1", "0, 3", "x"), "32");
    assert_eq!(count_bytes("0, 1", "-1, 1", "x"), "24");
    // With no sign of the version, each loop has the lesser of its two trip counts.
    assert_eq!(count_bytes("0, 2", "2, 4", "x"), "≥24");
    assert_eq!(count_bytes("0, 1", "0, 3", "(uint8)1"), "≥12");
    assert_eq!(count_bytes("0, out.extent.1", "0, 3", "x"), "≥12");
    assert_eq!(count_bytes("0, out.extent.1 + -1", "0, 3", "x"), "≥16");
}

#[test]
fn the_peak_of_the_stream_phase_is_its_allocations() {
    // The result and the transient buffer.
    assert_eq!(compute_total(&model_text("tiny.stream"), "peak_live_bytes"), (40 + 33856).to_string());
}

#[test]
fn a_loop_with_one_trip_is_not_a_kernel_of_its_own() {
    let text = "func.func @kernel(%in: !flow.dispatch.tensor<readonly:tensor<4xf32>>, %x: tensor<4xf32>) {
      scf.forall (%i) in (1) {
        %0 = flow.dispatch.tensor.load %in : !flow.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
      }
      %1 = math.exp %x : tensor<4xf32>
    }";
    assert_eq!(compute_total(text, "bytes"), "16");
}

#[test]
fn splats_and_generated_tensors_are_no_parameters() {
    let text = r#"func.func @main() {
      %0 = "tosa.const"() <{values = dense<1.0> : tensor<64xf32>}> : () -> tensor<64xf32>
      %1 = "tosa.const"() <{values = dense<[8, 8]> : tensor<2xi64>}> : () -> tensor<2xi64>
      %2 = torch.vtensor.literal(dense<1.0> : tensor<64xf32>) : !torch.vtensor<[64],f32>
      %3 = torch.vtensor.literal(dense<[1.0, 2.0]> : tensor<2xf32>) : !torch.vtensor<[2],f32>
      %4 = "onnx.ConstantOfShape"(%1) : (tensor<2xi64>) -> tensor<8x8xf32>
    }"#;
    assert_eq!(compute_total(text, "parameter_bytes"), "24");
    let with_unknown_source = text.replace("%4 = ", "%5 = npu.fetch @w : tensor<8xf32>\n%4 = ");
    assert_eq!(compute_total(&with_unknown_source, "parameter_bytes"), "≥24");
}

#[test]
fn a_users_constant_bounds_a_loop_and_an_unknown_op_does_not() {
    let text = "func.func @f(%x: f32) {\n%n = npu.imm 5 : index\nscf.forall (%i) in (%n) {\n%y = math.exp %x : f32\n}\n}";
    assert_eq!(compute_total(text, "flops"), "≥1");
    let profile = json!({"name": "npu", "costs": [{"match": {"opName": "npu.imm"}}]}).to_string();
    let document = Document::new(read(text), &Profiles::builtin().with_json("npu.json", &profile).unwrap());
    assert_eq!(Costs::of_program(&document).flops, Amount::exactly(5.0));
}
