//! `weir cost`: small cases worked out on paper, and whole models against XLA's own analysis.

use serde_json::{Value as Json, json};

use crate::common::{Outcome, data, data_text, model_text, weir};

fn cost(text: &str) -> Json {
    Outcome::of(weir().args(["cost", "-", "--json"]), text).json()
}

/// The arithmetic and the traffic of the whole, both of which must be certain.
#[track_caller]
fn total(text: &str) -> [u64; 2] {
    let total = &cost(text)["total"];
    ["flops", "bytes"].map(|key| total[key].as_u64().unwrap_or_else(|| panic!("{total}")))
}

fn function(arguments: &str, body: &str) -> String {
    format!("func.func @main({arguments}) {{\n{body}\nreturn\n}}\n")
}

fn op<'j>(report: &'j Json, name: &str) -> &'j Json {
    report["ops"].as_array().unwrap().iter().find(|op| op["name"] == name).expect(name)
}

#[test]
fn tensor_ops_are_costed_from_their_shapes() {
    let arguments = "%a: tensor<2x3x4xf32>, %b: tensor<2x4x5xf32>, %z: tensor<f32>, %h: tensor<10xbf16>, \
        %x: tensor<1x8x8x4xf32>, %k: tensor<3x3x2x6xf32>";
    let cases = [
        // 2·B·M·N·K, and 24 + 40 + 30 floats.
        (
            "stablehlo.dot_general %a, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1] \
             : (tensor<2x3x4xf32>, tensor<2x4x5xf32>) -> tensor<2x3x5xf32>",
            [240, 376],
        ),
        // Each of 6·6·6 outputs has 3·3·2 taps, as the four channels are in two groups.
        (
            "stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} \
             {feature_group_count = 2 : i64} : (tensor<1x8x8x4xf32>, tensor<3x3x2x6xf32>) -> tensor<1x6x6x6xf32>",
            [2 * 216 * 18, 4 * (256 + 108 + 216)],
        ),
        (
            "stablehlo.reduce(%a init: %z) applies stablehlo.add across dimensions = [2] \
             : (tensor<2x3x4xf32>, tensor<f32>) -> tensor<2x3xf32>",
            [24, 4 * (24 + 6)],
        ),
        ("stablehlo.add %h, %h : tensor<10xbf16>", [10, 60]),
        ("stablehlo.transpose %a, dims = [2, 1, 0] : (tensor<2x3x4xf32>) -> tensor<4x3x2xf32>", [0, 192]),
        ("stablehlo.reshape %a : (tensor<2x3x4xf32>) -> tensor<24xf32>", [0, 0]),
    ];
    for (op, expected) in cases {
        assert_eq!(total(&function(arguments, &format!("%r = {op}"))), expected, "{op}");
    }
}

#[test]
fn a_generic_is_costed_from_its_iteration_space_and_its_body() {
    let body = r#"%r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
        affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
        iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%a, %b : tensor<3x4xf32>, tensor<4x5xf32>) outs(%c : tensor<3x5xf32>) {
      ^bb0(%x: f32, %y: f32, %z: f32):
        %d = arith.subf %x, %y : f32
        %s = math.absf %d : f32
        %t = arith.addf %z, %s : f32
        linalg.yield %t : f32
      } -> tensor<3x5xf32>"#;
    let report = cost(&function("%a: tensor<3x4xf32>, %b: tensor<4x5xf32>, %c: tensor<3x5xf32>", body));
    assert_eq!(
        op(&report, "linalg.generic"),
        &json!({"line": 2, "name": "linalg.generic", "flops": 180, "bytes": 188})
    );
}

const LOOPS: &str = "func.func @row(%m: memref<64xf16>, %i: index) {
  %v = vector.load %m[%i] : memref<64xf16>, vector<8xf16>
  %w = vector.fma %v, %v, %v : vector<8xf16>
  vector.store %w, %m[%i] : memref<64xf16>, vector<8xf16>
  return
}
func.func @main(%m: memref<64xf16>, %n: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c60 = arith.constant 60 : index
  affine.for %j = 1 to 4 {
    scf.for %i = %c0 to %c60 step %c8 {
      func.call @row(%m, %i) : (memref<64xf16>, index) -> ()
    }
  }
  return
}";

#[test]
fn trip_counts_and_calls_multiply() {
    // 3 × 8 calls, each with 8 lanes of two operations, and 16 bytes each way.
    assert_eq!(total(LOOPS), [24 * 16, 24 * 32]);
    let report = cost(LOOPS);
    assert_eq!(op(&report, "vector.fma")["flops"], 384);
    assert_eq!(
        (&op(&report, "scf.for")["flops"], &op(&report, "scf.for")["inclusive"]["flops"]),
        (&json!(0), &json!(384))
    );
}

#[test]
fn every_form_of_loop_is_counted() {
    let constants =
        "%c0 = arith.constant 0 : index\n%c2 = arith.constant 2 : index\n%c9 = arith.constant 9 : index";
    let cases = [
        ("scf.parallel (%i, %j) = (%c0, %c2) to (%c9, %c9) step (%c2, %c2) {", "}", 5 * 4),
        ("scf.forall (%i, %j) in (3, %c9) {", "}", 27),
        ("affine.parallel (%i) = (0) to (10) step (4) {", "}", 3),
        ("affine.for %i = 0 to 64 step 16 {\naffine.for %j = #same(%i) to #tile(%i) {", "}\n}", 64),
        ("scf.for %i = %c9 to %c2 step %c2 {", "}", 0),
    ];
    for (head, foot, trips) in cases {
        let body = format!("{constants}\n{head}\n%y = math.exp %x : f32\n{foot}");
        let maps = "#same = affine_map<(d0) -> (d0)>\n#tile = affine_map<(d0) -> (d0 + 16)>\n";
        assert_eq!(total(&(maps.to_owned() + &function("%x: f32", &body)))[0], trips, "{head}");
    }
    // The decoding loop of a real model runs 24 times, and its body calls a function.
    let report = cost(&model_text("control_flow.stablehlo"));
    let attention = 2 * (2 * 32 * 256) * 256;
    assert_eq!(op(&report, "stablehlo.dot_general")["flops"], 24 * attention);
}

/// The count of a loop of branches is what running it gives, or else it is not certain.
#[test]
fn counted_branches_agree_with_running_them() {
    let mut random = fastrand::Rng::with_seed(9);
    let (mut text, mut expected) = (String::new(), Vec::new());
    for case in 0..400 {
        let (first, bound, step) = (random.i64(-9..9), random.i64(-9..9), random.i64(-3..4));
        let (relation, is_swapped, is_negated) = (random.usize(..6), random.bool(), random.bool());
        let goes_on = |i: i64| {
            let (a, b) = if is_swapped { (bound, i) } else { (i, bound) };
            [a < b, a <= b, a > b, a >= b, a == b, a != b][relation] != is_negated
        };
        let trips =
            (0..100).position(|trip| !goes_on(first + (trip + 1) * step)).map(|trips| trips as u64 + 1);
        let sides = if is_swapped { format!("{bound}, %next") } else { format!("%next, {bound}") };
        let targets = if is_negated { "label %done, label %loop" } else { "label %loop, label %done" };
        text += &format!(
            "define void @f{case}(float %x) {{\nentry:\n  br label %loop\nloop:\n  \
             %i = phi i64 [ {first}, %entry ], [ %next, %loop ]\n  %y = fmul float %x, %x\n  %next = add i64 %i, {step}\n  \
             %c = icmp {} i64 {sides}\n  br i1 %c, {targets}\ndone:\n  ret void\n}}\n",
            ["slt", "sle", "sgt", "sge", "eq", "ne"][relation]
        );
        expected.push(trips);
    }
    let report = cost(&text);
    let counted = report["ops"].as_array().unwrap().iter().filter(|op| op["name"] == "llvm.fmul");
    let certain: Vec<_> = counted
        .zip(expected)
        .filter_map(|(op, trips)| Some((op["flops"].as_u64()?, trips, &op["line"])))
        .collect();
    assert!(certain.len() > 80, "only {} loops were counted", certain.len());
    certain.into_iter().for_each(|(counted, trips, line)| assert_eq!(Some(counted), trips, "line {line}"));
}

#[test]
fn what_cannot_be_known_is_never_zero() {
    let unknown_op = cost(&function("%a: tensor<4xf32>", "%r = npu.mystery %a : tensor<4xf32>"));
    assert_eq!(
        op(&unknown_op, "npu.mystery"),
        &json!({"line": 2, "name": "npu.mystery", "flops": null, "bytes": null, "bytes_at_least": 32})
    );

    let dynamic = cost(&function("%a: tensor<?x4xf32>", "%r = stablehlo.abs %a : tensor<?x4xf32>"));
    assert_eq!((&dynamic["total"]["flops"], &dynamic["total"]["flops_at_least"]), (&Json::Null, &json!(4)));

    let open_ended = cost(&LOOPS.replace("to %c60", "to %n"));
    assert_eq!(
        (&open_ended["total"]["flops"], &open_ended["total"]["flops_at_least"]),
        (&Json::Null, &json!(48))
    );

    let recursive =
        LOOPS.replacen("  return", "  func.call @row(%m, %i) : (memref<64xf16>, index) -> ()\n  return", 1);
    assert_eq!(cost(&recursive)["total"]["flops_at_least"], 384);

    let nest = "affine.for %i = 0 to 1000000 {\n".repeat(60) + "%y = math.exp %x : f32\n" + &"}\n".repeat(60);
    let nest: String = nest
        .split("%i")
        .enumerate()
        .map(|(at, part)| if at == 0 { part.into() } else { format!("%i{at}{part}") })
        .collect();
    assert_eq!(cost(&function("%x: f32", &nest))["total"]["flops_at_least"], 1e300);

    let external = function("", "func.call @elsewhere() : () -> ()") + "func.func private @elsewhere()";
    assert_eq!(cost(&external)["total"]["flops"], Json::Null);

    let branch = "scf.if %c {\n%y = math.exp %v : vector<4xf32>\n} else {\n%z = math.exp %x : f32\n}";
    let branch = cost(&function("%c: i1, %v: vector<4xf32>, %x: f32", branch));
    assert_eq!((&branch["total"]["flops"], &branch["total"]["flops_at_most"]), (&Json::Null, &json!(4)));

    let text = Outcome::of(weir().args(["cost", "-"]), function("", "npu.sync")).stdout;
    assert!(text.contains("arithmetic  unknown"), "{text}");
}

#[test]
fn halide_is_costed_from_lanes_and_extents() {
    let text = r#"external func f (in) {
assert(in.type == (uint32)69633, halide_error_bad_type("Input buffer in", in.type, (uint32)69633))
allocate g[uint16 * 8 * 10]
for (y, 0, 10) {
 g[ramp(y*8, 1, 8)] = in[ramp(y, 2, 8)] + x8((uint16)1)
}
free g
}"#;
    // A scalar product and eight sums; eight halves are loaded and eight stored.
    for line_end in ["\n", " \n", "\r\n", "\r"] {
        assert_eq!(total(&text.replace('\n', line_end)), [10 * 9, 10 * 32]);
    }
    assert_eq!(cost(text)["total"]["peak_live_bytes"], 160);
    let [lowered, conceptual] = ["harris.stmt", "harris.conceptual.stmt"]
        .map(|name| cost(&data_text(&format!("formats/{name}.zst")))["total"]["bytes_about"].clone());
    assert!(lowered.is_u64() && lowered == conceptual, "{lowered} and {conceptual}");
}

#[test]
fn other_formats_are_costed() {
    let llvm = "define void @f(ptr %p) {\n  %v = load <4 x double>, ptr %p\n  %w = fmul <4 x double> %v, %v\n  \
        store <4 x double> %w, ptr %p\n  store i16 0, ptr %p\n      ret void\n}";
    assert_eq!(total(llvm), [4, 66]);
    let clif = "function %f(i64) {\nblock0(v0: i64):\n    v1 = load.i32x4 v0\n    v2 = imul v1, v1\n    store v2, v0\n    return\n}";
    assert_eq!(total(clif), [4, 32]);
    // 16 × 16 outputs in 16 channels, each with 3 × 3 × 3 taps.
    assert_eq!(
        op(&cost(&data_text("formats/branches.prototxt")), "caffe.Convolution")["flops"],
        2 * 4096 * 27
    );
    assert!(
        op(&cost(&data_text("formats/matmul.comp.spvasm.zst")), "spirv.FMul")["flops_at_least"].as_u64()
            > Some(0)
    );
}

#[test]
fn parameters_and_the_peak_of_live_bytes_are_measured() {
    let body = "%w = stablehlo.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
        %one = stablehlo.constant dense<1.0> : tensor<4xf32>
        %b = stablehlo.add %a, %w : tensor<4xf32>
        %c = stablehlo.add %b, %one : tensor<4xf32>
        %d = stablehlo.add %b, %c : tensor<4xf32>
        %e = stablehlo.abs %d : tensor<4xf32>";
    let total = &cost(&function("%a: tensor<4xf32>", body))["total"];
    // The argument and %w; and %b, %c and %d together.
    assert_eq!([&total["parameter_bytes"], &total["peak_live_bytes"]], [32, 48]);
}

/// The figures are `jax.jit(…).lower(…).cost_analysis()["flops"]` in JAX 0.10.2, for the functions that the
/// models were printed from. XLA leaves out a convolution's padded taps.
#[test]
fn models_agree_with_xla_and_between_their_forms() {
    for (model, xla) in [("decoder_500", 2_228_712_704.0), ("detector_1k", 1_734_049_408.0)] {
        let [stablehlo, linalg] =
            ["stablehlo", "linalg"].map(|form| cost(&model_text(&format!("{model}.{form}"))));
        let flops = stablehlo["total"]["flops"].as_f64().unwrap();
        assert!((flops / xla - 1.0).abs() < 0.07, "{model}: {flops} against {xla}");
        assert_eq!(stablehlo["categories"][0]["name"], "matmul");
        assert_eq!(stablehlo["categories"][0]["flops"], linalg["categories"][0]["flops"], "{model}");
        for report in [&stablehlo, &linalg] {
            let sum: u64 =
                report["ops"].as_array().unwrap().iter().filter_map(|op| op["flops"].as_u64()).sum();
            assert_eq!(report["total"]["flops"], sum, "each operation is counted once");
        }
    }
    assert_eq!(total(&model_text("decoder_500.generic")), total(&model_text("decoder_500.stablehlo")));
}

#[test]
fn lowering_to_loops_and_to_branches_keeps_the_traffic() {
    let [affine, llvm] = ["tiny.affine", "tiny.llvm"].map(|name| cost(&model_text(name)));
    let loaded = |report: &Json, name: &str| -> u64 {
        report["ops"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|op| op["name"] == name)
            .map(|op| op["bytes"].as_u64().unwrap())
            .sum()
    };
    assert_eq!(loaded(&affine, "affine.load"), loaded(&llvm, "llvm.load"));
    let ratio = affine["total"]["flops"].as_f64().unwrap() / total(&model_text("tiny.linalg"))[0] as f64;
    assert!((ratio - 1.0).abs() < 0.001, "{ratio}");
}

#[test]
fn a_dispatch_names_its_layers_and_moves_only_what_it_loads_and_stores() {
    let first = &cost(&model_text("tiny.flow"))["dispatches"][0];
    assert_eq!(first["name"], "main_dispatch_1_conv_16x16x8x3x3x3_f32");
    assert_eq!(first["layers"], json!(["stem/conv", "stem/act", "stem/bn"]));
    assert_eq!(first["ops"], json!(["convolution", "elementwise"]));
    assert_eq!(first["bytes"], 4 * (33 * 33 * 3 + 3 * 3 * 3 * 8 + 8 + 8 + 16 * 16 * 8));
}

#[test]
fn a_series_shows_that_fusion_saves_traffic() {
    let log = data("series/iree.after-all.locs.log.zst");
    let report = Outcome::of(weir().args(["cost", "--passes", "--json"]).arg(log), "").json();
    let bytes = |row: Option<&Json>| row.unwrap()["bytes"].as_u64().unwrap();
    let rows = report["snapshots"].as_array().unwrap();
    assert!(bytes(rows.first()) > 4 * bytes(rows.last()));
}

#[test]
fn a_profile_costs_its_own_dialect() {
    let folder = tempfile::tempdir().unwrap();
    let run = |formula: &str| {
        let rule = json!({"match": {"opName": "npu.mac"}, "flops": formula, "bytes": "bytes(in0)"});
        let path = folder.path().join("npu.json");
        std::fs::write(&path, json!({"name": "npu", "costs": [rule]}).to_string()).unwrap();
        let text = function("%a: tensor<6x4xi8>", "%r = npu.mac %a {taps = [3, 5]} : tensor<6x4xi8>");
        Outcome::of(weir().args(["cost", "-", "--json", "--profile"]).arg(path), text)
    };
    assert_eq!(run("2 * dim(in0, -1) * (attr(absent) | attr(taps)) + 1").json()["total"]["flops"], 121);
    run("2 * sise(out)").assert_trouble("profile.costs[0].flops: expected a number");
}

#[test]
fn a_while_loop_knows_its_arguments_and_tests_once_more_than_it_runs() {
    let body = "%c0 = stablehlo.constant dense<0> : tensor<i32>
      %r:2 = stablehlo.while(%i = %c0, %m = %a) : tensor<i32>, tensor<8x8xf32>
      cond {
        %n = stablehlo.constant dense<10> : tensor<i32>
        %p = stablehlo.compare LT, %i, %n, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %p : tensor<i1>
      } do {
        %s = stablehlo.reduce(%m init: %z) applies stablehlo.add across dimensions = [0, 1]
          : (tensor<8x8xf32>, tensor<f32>) -> tensor<f32>
        %one = stablehlo.constant dense<1> : tensor<i32>
        %j = stablehlo.add %i, %one : tensor<i32>
        stablehlo.return %j, %m : tensor<i32>, tensor<8x8xf32>
      }";
    let text = function("%a: tensor<8x8xf32>, %z: tensor<f32>", body);
    assert_eq!(total(&text), [11 + 10 * (64 + 1), 10 * 256]);
    assert_eq!(op(&cost(&text), "stablehlo.compare")["flops"], 11);
}

#[test]
fn ops_that_touch_a_part_are_charged_for_that_part() {
    let read = "%c0 = arith.constant 0 : index
      %v = vector.transfer_read %m[%c0], %x {permutation_map = affine_map<(d0) -> (0, d0)>} : memref<8xf32>, vector<16x4xf32>";
    assert_eq!(total(&function("%m: memref<8xf32>, %x: f32", read)), [0, 16]);
    assert_eq!(op(&cost(&model_text("tiny.stream")), "stream.cmd.fill")["bytes"], 4 * 33 * 33 * 3);
    // Two numbers, each read and then written into its place, and one index.
    assert_eq!(
        op(&cost(&model_text("control_flow.stablehlo")), "stablehlo.scatter")["bytes"],
        24 * (3 * 8 + 4)
    );
    assert_eq!(
        total("define void @f(ptr %p) {\n  %v = atomicrmw add ptr %p, i32 1 seq_cst\n  ret void\n}"),
        [1, 8]
    );
}

#[test]
fn a_launch_runs_once_for_each_thread_of_each_block() {
    let body = "%c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c8 = arith.constant 8 : index
      gpu.launch clusters(%a, %b, %c) in (%d = %c2, %e = %c1, %f = %c1) blocks(%g, %h, %i) in (%j = %c8, %k = %c2, %l = %c1) \
      threads(%m, %n, %o) in (%p = %c8, %q = %c8, %r = %c1) {
        %y = math.exp %x : f32
        gpu.terminator
      }";
    assert_eq!(total(&function("%x: f32", body))[0], 16 * 64);
}

#[test]
fn passes_cost_what_calls_the_largest_function_and_name_the_pass_that_saved() {
    let dump = |pass: &str, adds: usize| {
        let adds: String = (0..adds).map(|n| format!("    %{n} = arith.addf %x, %x : f32\n")).collect();
        format!(
            "// -----// IR Dump Before Pass ({pass}) //----- //\nmodule {{\n  func.func @kernel(%x: f32) {{\n{adds}  }}\n  \
             func.func @forward(%x: f32) {{\n    call @kernel(%x) : (f32) -> ()\n    %0 = arith.negf %x : f32\n  }}\n}}\n\n"
        )
    };
    let log = dump("cse", 4) + &dump("sccp", 3);
    let report = Outcome::of(weir().args(["cost", "-", "--passes", "--json"]), log).json();
    let last = &report["snapshots"][1];
    assert_eq!((&last["pass"], &last["flops"]), (&json!("cse"), &json!(4)));
}

#[test]
fn a_type_that_holds_pointers_is_no_pointer() {
    let load = |ty| cost(&function("%p: !llvm.ptr", &format!("%0 = llvm.load %p : !llvm.ptr -> {ty}")));
    assert_eq!(load("!llvm.ptr<1>")["total"]["bytes"], 8);
    assert_eq!(load("!llvm.struct<(ptr, ptr, i64)>")["total"]["bytes"], Json::Null);
}

#[test]
fn an_alloca_holds_as_many_elements_as_it_says() {
    let peak = |count| {
        let text =
            format!("define void @main(i64 %n) {{\n  %p = alloca float{count}, align 4\n  ret void\n}}\n");
        cost(&text)["total"]["peak_live_bytes"].clone()
    };
    assert_eq!(["", ", i64 1000", ", i64 %n"].map(peak), [json!(4), json!(4000), Json::Null]);
}

#[test]
fn a_buffer_that_leaves_its_region_makes_the_peak_a_lower_bound() {
    let make = "func.func @make() -> memref<8xf32> {
      %m = memref.alloc() : memref<8xf32>
      return %m : memref<8xf32>
    }\n";
    assert_eq!(cost(make)["total"]["peak_live_bytes"], 32);
    assert!(cost(&model_text("control_flow.stablehlo"))["total"]["peak_live_bytes"].is_number());
    let yielded = "%r = scf.execute_region -> memref<8xf32> {
      %m = memref.alloc() : memref<8xf32>
      scf.yield %m : memref<8xf32>
    }";
    for body in ["%r = call @make() : () -> memref<8xf32>", yielded] {
        assert_eq!(cost(&(function("", body) + make))["total"]["peak_live_bytes_at_least"], 32, "{body}");
    }
}

#[test]
fn a_global_is_one_parameter_however_often_it_is_fetched() {
    let body = "%0 = memref.get_global @w : memref<8xf32>\n%1 = memref.get_global @w : memref<8xf32>";
    let text = function("", body) + "memref.global constant @w : memref<8xf32> = uninitialized";
    assert_eq!(cost(&text)["total"]["parameter_bytes"], 32);
}
