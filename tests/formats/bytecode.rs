use weir::input::Source;
use weir::ir::Module;

use crate::common::{data, data_text, model_text, op_named, read};
use crate::{graph, open};

fn all_types(module: &Module) -> Vec<&str> {
    module.ops().flat_map(|op| crate::types(module, op)).collect()
}

#[test]
fn every_version_gives_the_graph_symbols_and_locations_of_the_text() {
    let text = read(&data_text("generate/bytecode.mlir"));
    for version in 0..=6 {
        let module = open(&format!("sample.v{version}.mlirbc"));
        assert_eq!(graph(&module), graph(&text), "version {version}");
        for op in module.ops() {
            assert_eq!((module.symbol(op), module.callee(op)), (text.symbol(op), text.callee(op)));
            assert_eq!(module.successors(op).len(), text.successors(op).len());
        }
        let loc = module.loc(op_named(&module, "arith.mulf")).unwrap();
        assert_eq!(module.loc_text(loc), r#"callsite("inner.py":1:2 at fused["outer.py":3:4, "layer"])"#);
    }
}

#[test]
fn builtin_types_and_attributes_are_printed() {
    let module = open("sample.v6.mlirbc");
    for expected in [
        "(vector<[4]x2xi8>, complex<f64>) -> (tuple<i1, none>, memref<*xf16>)",
        r#"{demo.sizes = array<i64: 1, -2>, demo.tags = ["a\0A", 3 : ui8, -2.5 : f32, unit]}"#,
        "value = dense<[1.5, -2.0]> : tensor<2xf32>",
        ": (memref<4xf32, 1 : i64>, index) -> f32",
        "tensor<2x?xf32>",
    ] {
        assert!(module.text().contains(expected), "{expected} in {}", module.text());
    }
}

#[test]
fn a_model_has_the_edges_of_its_text() {
    assert_eq!(graph(&open("decoder_500.cf.mlirbc.zst")), graph(&read(&model_text("decoder_500.cf"))));
}

#[test]
fn what_only_a_dialect_can_decode_is_opaque() {
    let module = weir::formats::read(weir::input::read(&data("tiny.mlirbc")).unwrap()).unwrap();
    assert_eq!(module.diagnostics(), []);
    assert_eq!(module.attribute(op_named(&module, "stablehlo.convolution"), "opaque"), Some(""));
    assert!(all_types(&module).iter().all(|ty| ty.starts_with("tensor<")));
    assert!(module.ops().any(|op| module.symbol(op) == Some("main")));
}

#[test]
fn a_symbol_or_a_reference_may_be_missed_but_is_never_mistaken() {
    let (mut found, mut all) = (0, 0);
    for line in data_text("formats/symbols.jsonl.zst").lines() {
        let (text, hex): (String, String) = serde_json::from_str(line).unwrap();
        let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
        let (truth, module) =
            (read(&text), weir::formats::read(Source::from_bytes("f", bytes.collect()).unwrap()).unwrap());
        for op in module.ops() {
            let names =
                |module| [Module::symbol(module, op).map(Into::into), Module::reference(module, op).pop()];
            for (name, right) in names(&module).into_iter().zip(names(&truth)) {
                assert!(name.is_none() || name == right, "{name:?} for {right:?} in {}", module.text());
                (found, all) = (found + usize::from(name.is_some()), all + usize::from(right.is_some()));
            }
        }
    }
    assert!(10 * found >= 8 * all, "{found} of {all}");
}
