//! Real compiler output gives what the compiler's own parser finds.

use std::collections::BTreeSet;

use weir::ir::{Definition, Module};
use weir::profile::Profiles;

use crate::MODELS;
use crate::common::{Outcome, data, data_text, model_text, op_named, read, weir};

#[derive(Debug, PartialEq, serde::Deserialize)]
struct Facts {
    ops: BTreeSet<(u64, String, u64)>,
    uses: BTreeSet<(u64, u64)>,
}

#[test]
fn ops_and_uses_are_the_compilers() {
    for model in MODELS {
        let path = data(&format!("models/{model}.mlir.zst"));
        let answer = Outcome::of(weir().args(["ops", "--json"]).arg(path), "").json();
        let number = |value: &serde_json::Value| value.as_u64().unwrap();
        let line = |id| number(&answer["ops"][number(id) as usize]["line"]);
        let (ops, uses) = (answer["ops"].as_array().unwrap(), answer["uses"].as_array().unwrap());
        let found = Facts {
            ops: ops
                .iter()
                .map(|op| (line(&op["id"]), op["name"].as_str().unwrap().into(), number(&op["results"])))
                .collect(),
            uses: uses.iter().map(|pair| (line(&pair[0]), line(&pair[1]))).collect(),
        };
        let truth: Facts =
            serde_json::from_str(&data_text(&format!("models/{model}.truth.json.zst"))).unwrap();
        assert!(found == truth, "{model}");
        assert_eq!(answer["diagnostics"], serde_json::json!([]), "{model}");
    }
}

/// Each op's name, the ops that define its operands, and its result types.
type Structure<'m> = Vec<(&'m str, Vec<Option<u32>>, Vec<&'m str>)>;

fn structure(module: &Module) -> Structure<'_> {
    let producers =
        |op| module.operands(op).iter().map(|&value| Some(module.producer(value)?.as_u32())).collect();
    let types = |op| module.results(op).map(|value| module.type_text(value)).collect();
    module.ops().map(|op| (module.name(op), producers(op), types(op))).collect()
}

#[test]
fn printer_flags_change_nothing() {
    let plain = read(&model_text("tiny.flow"));
    for flag in ["print-local-scope", "print-value-users", "use-nameloc-as-prefix", "pretty-debuginfo"] {
        let module = read(&data_text(&format!("printers/{flag}.mlir.zst")));
        assert!(structure(&module) == structure(&plain), "{flag}");
    }
    assert_eq!(read(&data_text("printers/print-skip-regions.mlir.zst")).op_count(), 1);
}

#[test]
fn aliases_resolve_to_what_the_printer_inlines() {
    let (aliased, inline) =
        (read(&model_text("tiny.flow")), read(&data_text("printers/print-local-scope.mlir.zst")));
    for op in aliased.ops() {
        assert_eq!(aliased.loc_text(aliased.loc(op).unwrap()), inline.loc_text(inline.loc(op).unwrap()));
    }
}

#[test]
fn types_in_custom_form_are_those_of_generic_form() {
    let custom = read(&model_text("tiny.flow"));
    let generic = read(&data_text("printers/print-op-generic.mlir.zst"));
    // Only generic form prints the bodies of named linalg ops.
    let outside_linalg = |module: &Module| {
        let meanings = Profiles::builtin().apply(module);
        let ops =
            module.ops().filter(|&op| !module.parent(op).is_some_and(|parent| meanings.is_opaque(parent)));
        let results = ops.flat_map(|op| module.results(op));
        results.map(|value| meanings.type_of(module, value).into_owned()).collect::<Vec<_>>()
    };
    assert_eq!(outside_linalg(&custom), outside_linalg(&generic));
}

#[test]
fn a_dispatch_leads_to_the_function_with_the_body() {
    for (text, dispatch) in [
        (model_text("tiny.flow"), "flow.dispatch"),
        (model_text("tiny.stream"), "stream.cmd.dispatch"),
        (data_text("printers/print-op-generic.mlir.zst"), "flow.dispatch"),
    ] {
        let module = read(&text);
        let callee = module.callee(op_named(&module, dispatch)).unwrap();
        assert_eq!(
            (module.name(callee), module.symbol(callee)),
            ("func.func", Some("main_dispatch_0_slow_memcpy"))
        );
    }
}

#[test]
fn a_function_called_from_many_places_is_stored_once() {
    for model in ["control_flow.stablehlo", "decoder_500.generic"] {
        let module = read(&model_text(model));
        let calls: Vec<_> = module.ops().filter(|&op| module.name(op) == "func.call").collect();
        let callees: BTreeSet<_> = calls.iter().map(|&call| module.callee(call).unwrap()).collect();
        assert!(callees.len() < calls.len());
        assert!(callees.iter().all(|&callee| module.name(callee) == "func.func"));
    }
}

#[test]
fn arguments_have_types_and_the_names_of_weights() {
    let module = read(&model_text("control_flow.stablehlo"));
    let entry = module.blocks(module.regions(op_named(&module, "func.func"))[0])[0];
    let first = module.arguments(entry)[0];
    assert_eq!(module.definition(first), Definition::Argument { block: entry, index: 0 });
    assert_eq!(module.type_text(first), "tensor<4096x256xf32>");
    assert_eq!(module.loc_name(module.value_loc(first).unwrap()), Some("params['embed.table']"));
}

#[test]
fn every_branch_passes_as_many_values_as_its_target_takes() {
    let module = read(&model_text("decoder_500.cf"));
    let mut passed = 0;
    for op in module.ops() {
        for (index, &block) in module.successors(op).iter().enumerate() {
            assert_eq!(module.successor_operands(op, index).len(), module.arguments(block).len());
            passed += module.arguments(block).len();
        }
    }
    assert!(passed > 100);
}
