//! What the built-in profiles say about real compiler output.

use weir::ir::{Module, Op};
use weir::profile::{EffectKind, Meanings, PatternMatch, Profiles, Role};

use crate::common::{data_text, model_text, op_named, read};

fn load(text: &str) -> (Module, Meanings) {
    let module = read(text);
    let meanings = Profiles::builtin().apply(&module);
    (module, meanings)
}

/// What a fixture's function or module is named after: `max_pool__strided` gives `max pool`.
fn meaning_in_name(module: &Module, op: Op) -> String {
    module.symbol(op).unwrap().split("__").next().unwrap().replace('_', " ")
}

fn patterns_in(module: &Module, meanings: &Meanings, function: Op) -> Vec<PatternMatch> {
    meanings.patterns(module, module.blocks(module.regions(function)[0])[0])
}

#[test]
fn a_generic_is_labelled_by_what_it_computes() {
    let (module, meanings) = load(&data_text("labels.linalg.mlir"));
    let generics: Vec<_> = module.ops().filter(|&op| module.name(op) == "linalg.generic").collect();
    assert_eq!(generics.len(), 30);
    for op in generics {
        assert_eq!(
            meanings.label(op).unwrap().to_lowercase(),
            meaning_in_name(&module, module.parent(op).unwrap())
        );
        assert!(meanings.is_opaque(op));
    }
}

#[test]
fn labels_do_not_depend_on_the_form() {
    let labels = |text: String| {
        let (module, meanings) = load(&text);
        module.ops().filter_map(|op| meanings.label(op).map(String::from)).collect::<Vec<_>>()
    };
    let custom = labels(model_text("tiny.flow"));
    assert!(custom.contains(&"convolution".into()));
    assert_eq!(custom, labels(data_text("printers/print-op-generic.mlir.zst")));
}

#[test]
fn compounds_are_found_whole_and_look_alikes_are_not() {
    let (module, meanings) = load(&data_text("compounds.stablehlo.mlir"));
    assert_eq!(module.top_level().count(), 15);
    for chunk in module.top_level() {
        let function = module.children(chunk).next().unwrap();
        let found = patterns_in(&module, &meanings, function);
        let found: Vec<_> = found.iter().map(|it| (it.label.to_lowercase(), it.ops.len())).collect();
        let all_but_the_return = module.children(function).count() - 1;
        let expected =
            Some((meaning_in_name(&module, chunk), all_but_the_return)).filter(|(name, _)| name != "none");
        assert_eq!(found, Vec::from_iter(expected), "{:?}", module.symbol(chunk));
    }
}

#[test]
fn a_group_norm_is_not_called_a_layer_norm() {
    let text = "func.func @f(%image: tensor<2x8x5xf32>, %count: tensor<2x4x2x5xf32>) {
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %epsilon = stablehlo.constant dense<1.0e-05> : tensor<2x4x2x5xf32>
      %x = stablehlo.reshape %image : (tensor<2x8x5xf32>) -> tensor<2x4x2x5xf32>
      %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [2, 3] : (tensor<2x4x2x5xf32>, tensor<f32>) -> tensor<2x4xf32>
      %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<2x4xf32>) -> tensor<2x4x2x5xf32>
      %mean = stablehlo.divide %1, %count : tensor<2x4x2x5xf32>
      %centered = stablehlo.subtract %x, %mean : tensor<2x4x2x5xf32>
      %2 = stablehlo.multiply %centered, %centered : tensor<2x4x2x5xf32>
      %3 = stablehlo.reduce(%2 init: %zero) applies stablehlo.add across dimensions = [2, 3] : (tensor<2x4x2x5xf32>, tensor<f32>) -> tensor<2x4xf32>
      %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<2x4xf32>) -> tensor<2x4x2x5xf32>
      %variance = stablehlo.divide %4, %count : tensor<2x4x2x5xf32>
      %5 = stablehlo.add %variance, %epsilon : tensor<2x4x2x5xf32>
      %6 = stablehlo.rsqrt %5 : tensor<2x4x2x5xf32>
      %7 = stablehlo.multiply %centered, %6 : tensor<2x4x2x5xf32>
      return
    }";
    let (module, meanings) = load(text);
    let found = patterns_in(&module, &meanings, op_named(&module, "func.func"));
    assert_eq!(Vec::from_iter(found.iter().map(|found| &*found.label)), ["normalization"]);
}

#[test]
fn a_decoder_has_two_norms_and_a_softmax_in_each_layer() {
    let (module, meanings) = load(&model_text("decoder_500.generic"));
    let found = patterns_in(&module, &meanings, op_named(&module, "func.func"));
    let labels: Vec<_> = found.iter().map(|it| &*it.label).collect();
    assert_eq!(labels, [&["RMS norm", "softmax", "RMS norm"].repeat(4)[..], &["RMS norm"]].concat());
    let mut ops: Vec<_> = found.iter().flat_map(|it| &it.ops).collect();
    let total = ops.len();
    ops.sort();
    ops.dedup();
    assert_eq!(ops.len(), total);
}

#[test]
fn roles_and_colours_follow_purpose() {
    let (module, meanings) = load(&model_text("control_flow.stablehlo"));
    let op = |name| op_named(&module, name);
    for name in ["stablehlo.constant", "stablehlo.broadcast_in_dim", "stablehlo.reshape"] {
        assert_eq!(meanings.role(op(name)), Role::Aux);
    }
    for name in ["func.func", "func.call", "func.return", "stablehlo.dot_general"] {
        assert_eq!(meanings.role(op(name)), Role::Compute);
    }
    assert!(meanings.is_opaque(op("stablehlo.sort")) && !meanings.is_opaque(op("stablehlo.while")));
    assert_eq!(meanings.color(op("stablehlo.add")), meanings.color(op("stablehlo.multiply")));
    assert_ne!(meanings.color(op("stablehlo.add")), meanings.color(op("stablehlo.dot_general")));
}

#[test]
fn every_op_in_the_models_has_a_category() {
    for model in [
        "control_flow.stablehlo",
        "tiny.affine",
        "tiny.flow",
        "tiny.stream",
        "tiny.hal",
        "tiny.vm",
        "tiny.llvm",
    ] {
        let (module, meanings) = load(&model_text(model));
        assert_eq!(module.ops().find(|&op| meanings.category(op).is_none()).map(|op| module.name(op)), None);
    }
}

#[test]
fn details_are_the_chief_attributes() {
    for (model, name, detail) in [
        ("tiny.stablehlo", "stablehlo.convolution", "stride=[2, 2]"),
        ("tiny.stablehlo", "stablehlo.constant", "1.0"),
        ("tiny.stablehlo", "stablehlo.reduce", "stablehlo.add dimensions=[1, 2]"),
        ("tiny.stablehlo", "stablehlo.add", ""),
        ("decoder_500.generic", "stablehlo.compare", "comparison_direction=LT"),
        ("decoder_500.generic", "stablehlo.transpose", "permutation=[0, 3, 1, 2]"),
        ("decoder_500.generic", "func.call", "@tril"),
        ("decoder_500.cf", "arith.cmpi", "slt"),
    ] {
        let (module, meanings) = load(&model_text(model));
        assert_eq!(meanings.detail(&module, op_named(&module, name)), detail);
    }
}

#[test]
fn printed_operand_types_are_corrected() {
    let (module, meanings) = load(
        "func.func @f(%v: vector<4xf32>, %m: memref<?xi8, 3>, %t: tensor<2x3xf16>, %u: tensor<3x2xf16>, %i: index) {
           %0 = arith.cmpf olt, %v, %v : vector<4xf32>
           %1 = arith.select %0, %v, %v : vector<4xi1>, vector<4xf32>
           %2 = memref.load %m[%i] : memref<?xi8, 3>
           %3 = tensor.dim %t, %i : tensor<2x3xf16>
           %4 = linalg.transpose ins(%t : tensor<2x3xf16>) outs(%u : tensor<3x2xf16>) permutation = [1, 0]
           %5 = arith.extsi %2 : i8 to i32
           %6 = vector.shuffle %v, %v [0] : vector<4xf32>, vector<4xf32>
         }",
    );
    let results = module.ops().flat_map(|op| module.results(op));
    let types: Vec<_> = results.map(|value| meanings.type_of(&module, value)).collect();
    assert_eq!(types, ["vector<4xi1>", "vector<4xf32>", "i8", "index", "tensor<3x2xf16>", "i32", ""]);
}

#[test]
fn stream_commands_have_ranges() {
    let (module, meanings) = load(&model_text("tiny.stream"));
    let effects = |name| {
        let effects = meanings.effects(&module, op_named(&module, name)).into_iter();
        effects
            .map(|it| (module.value_name(it.buffer).into_owned(), it.kind, it.range.unwrap()))
            .collect::<Vec<_>>()
    };
    let (input, arena) = (String::from("%arg17"), String::from("%arg35"));
    assert_eq!(effects("stream.cmd.fill"), [(arena.clone(), EffectKind::Write, 0..13068)]);
    let reads = [(input, EffectKind::Read, 0..12288), (arena.clone(), EffectKind::Read, 0..33856)];
    assert_eq!(
        effects("stream.cmd.dispatch"),
        [&reads[..], &[(arena, EffectKind::Write, 0..33856)]].concat()
    );
}

#[test]
fn only_buffers_have_effects_and_views_lead_to_their_source() {
    let (module, meanings) = load(
        "func.func @f(%a: memref<8xf32>, %b: memref<4xf32>, %t: tensor<4xf32>, %x: f32, %i: index) {
           %view = memref.subview %a[0] [4] [1] : memref<8xf32> to memref<4xf32>
           memref.store %x, %view[%i] : memref<4xf32>
           linalg.add ins(%view, %x : memref<4xf32>, f32) outs(%b : memref<4xf32>)
           %0 = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
         }",
    );
    let effects: Vec<_> = module.ops().flat_map(|op| meanings.effects(&module, op)).collect();
    let shown: Vec<_> =
        effects.iter().map(|it| format!("{:?} {}", it.kind, module.value_name(it.buffer))).collect();
    assert_eq!(shown, ["Write %view", "Read %view", "Write %b"]);
    assert_eq!(module.value_name(meanings.view_source(&module, effects[0].buffer).unwrap()), "%a");
    assert_eq!(meanings.view_source(&module, effects[2].buffer), None);
}

#[test]
fn scopes_are_rewritten() {
    let (_, meanings) = load("module {}");
    for (path, rewritten) in [
        ("jit(step)/jvp(block3)/attention", "jit(step)/forward/block3/attention"),
        ("jit(step)/transpose(jvp(block3))", "jit(step)/backward/block3"),
        ("jit(step)/jvp()/x", "jit(step)/forward/x"),
        ("jit(step)/transpose(jvp(jit(f)))", "jit(step)/backward/jit(f)"),
        ("update/block3.mlp.w", "update/block3/mlp/w"),
        ("jit(nn.forward)/x", "jit(nn.forward)/x"),
        ("/model.6/m.0/cv1", "/model.6/m.0/cv1"),
    ] {
        assert_eq!(meanings.rewrite_location(path), rewritten);
    }
}
