//! A page holds no weights and no directories, in any spelling, and keeps names, types and structural attributes.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

use crate::common::Outcome;
use crate::{Folder, program};

/// Every planted value contains one of these in each spelling that weir or a compiler gives it. Floats lie between
/// 0.7391 and 0.7392, integer lists hold 113 and 117, byte strings hold `qj`, and directories start with `zq`.
const MARKERS: &[&str] =
    &["391", "3f3d", "3d3f", "3fe7a", "1.7a", "1_7a", "113", "117", "7175", "qj", "cwp", "zq"];

/// Directories, with the separator that follows them, as they are spelled inside a string literal.
const DIRECTORIES: &[&str] = &[
    "/home/zqann/zqproj/",
    "/zqdisk/zq7/",
    "/srv/zq Doe/zq work/",
    "~/zqproj/",
    "../zqproj/zqsrc/",
    "./zqproj/",
    "$HOME/zqproj/",
    r"C:\\Users\\zqann\\zqproj\\",
    r"D:\5Czqdata\5Czq7\5C",
    "C:/zqwork/zqproj/",
    r"\\\\zqserver\\zqshare\\",
    "//zqserver/zqshare/",
    "file:///zqdisk/zqproj/",
    "https://zqhost.example/zqproj/",
    r"\2Fzqdisk\2Fzqproj\2F",
    "%2Fzqdisk%2Fzqproj%2F",
    "/zqdisk/zqü/",
];

/// A file in one format. Each line of `body` is independent of the others.
struct Template {
    extension: &'static str,
    header: &'static str,
    body: &'static str,
    footer: &'static str,
}

const MLIR: Template = Template {
    extension: "mlir",
    header: r#"#weights = dense<[FLOAT, FLOAT]> : tensor<2xf32>
#path = "PATH"
func.func @"PATH"(%x: f32 loc("PATH"), %q: i8 loc("PATH":1:2), %t: tensor<2xf32>) {"#,
    body: r#"%NAME = arith.constant dense<[[FLOAT, FLOAT], [FLOAT, FLOAT]]> : tensor<2x2xf32>
%NAME = arith.constant dense<FLOAT> : tensor<2xf32>
%NAME = arith.constant dense<[0xBITS, 0xBITS]> : tensor<2xf32>
%NAME = arith.constant dense<"0xBYTESBYTES"> : tensor<2xf32>
%NAME = arith.constant dense<[113, -117]> : tensor<2xi32>
%NAME = arith.constant dense<[[113], [117]]> : tensor<2x1xi32>
%NAME = arith.constant dense<"0x7175"> : tensor<2xi8>
%NAME = arith.constant dense<(FLOAT,FLOAT)> : tensor<1xcomplex<f32>>
%NAME = arith.constant sparse<[[0], [3]], [113, 117]> : tensor<4xi32>
%NAME = arith.constant sparse<0, FLOAT> : tensor<4xf32>
%NAME = arith.constant dense_resource<blob> : tensor<1xf32>
%NAME = arith.constant #weights
%NAME = arith.constant INTEGER : i32
%NAME = arith.constant FLOAT : f32 %uNAME = arith.mulf %x, %NAME : f32
%c113_i8 = arith.constant 113 : i8 %NAME = arith.muli %q, %c113_i8 : i8
%floatFLOAT = "t.float"() {value = FLOAT : f64} : () -> f64 "t.use"(%floatFLOAT) : (f64) -> ()
%NAME = llvm.mlir.constant("qjqj") : !llvm.array<4 x i8>
"t.op"(%x) {a = array<f32: FLOAT, FLOAT>, b = array<i32: 113, 117>} : (f32) -> ()
"t.op"(%x) {a = [FLOAT : f32, 0xBITS : f32], b = [113 : i32, 117 : i32], c = [113, 117]} : (f32) -> ()
"t.op"(%x) {kernel = dense<[113, 117]> : tensor<2xi32>, w0 = 113, w1 = 117} : (f32) -> ()
"t.op"(%x) {a = "FLOAT FLOAT", b = "113,117", c = "BYTES", d = "cWpxanFq", e = "\01qj\FF"} : (f32) -> ()
"t.op"(%x) {a = dense<["qj", "qja"]> : tensor<2x!t.string>, value_string = "qj"} : (f32) -> ()
"t.op"(%x) {a = #t.table<113, 117>, b = #t.scale<FLOAT>} : (f32) -> ()
%NAME = "t.op"(%x) : (f32) -> tensor<2x!quant.uniform<i8:f32:0, {FLOAT:113,FLOAT:117}>>
%NAME = "t.op"(%x) : (f32) -> !quant.uniform<i8:f32, FLOAT:113>
"t.op"(%x) {source = "PATH", message = "failed at PATH:3", flags = "-IPATH", alias = #path} : (f32) -> ()
"t.op"(%x) {name = "PATH", "PATH" = 1, target = @"PATH", file = #t.file<"PATH">} : (f32) -> ()
%NAME = "t.constant"() {value = "PATH"} : () -> f32
%NAME = "t.call"(%x) {callee = @"PATH"} : (f32) -> !t.handle<"PATH">
%NAME = math.exp %x : f32 loc("PATH") %uNAME = math.cos %NAME : f32 loc("PATH")
%NAME = math.exp %x : f32 loc("RELATIVE") %uNAME = math.cos %NAME : f32 loc("RELATIVE")
%NAME = math.sin %x : f32 loc("block/call[at PATH]"("PATH":3:4))
%NAME = math.sin %x : f32 loc(fused["scale[by=FLOAT]", callsite("PATH":1:1 at "RELATIVE":2:2)])"#,
    footer: "return\n}\n{-#\n dialect_resources: { builtin: { blob: \"0x04000000BYTES\" } }\n#-}\n",
};

const LLVM: Template = Template {
    extension: "ll",
    header: r#"source_filename = "PATH"
@w = constant [2 x float] [float 0xDOUBLE, float 0xDOUBLE]
define void @main(<2 x float> %v, <2 x i32> %n, float %x, i8 %q, ptr %p) {"#,
    body: r#"%NAME = fmul <2 x float> %v, <float 0xDOUBLE, float 0xDOUBLE>
%NAME = fmul <2 x float> %v, <float f0xBITS, float f0xBITS>
%NAME = fadd <2 x float> %v, splat (float FLOAT)
%NAME = fmul float %x, 0xDOUBLE
%NAME = fcmp olt float %x, FLOAT
%NAME = mul <2 x i32> %n, <i32 113, i32 117>
%NAME = mul i8 %q, 113
store i32 INTEGER, ptr %p
call void @g(i32 113, i32 117)
store half 0xH3F3D, ptr %p
store i32 u0xBITS, ptr %p
store [4 x i8] c"qjqj", ptr %p
store [4 x i8] c"\71\75\3D\3F", ptr %p
store [2 x i32] [i32 113, i32 117], ptr %p
store { i32, float, i32 } { i32 113, float FLOAT, i32 117 }, ptr %p
store <{ i32, i32 }> <{ i32 113, i32 117 }>, ptr %p
call void @f(ptr %p, [2 x i32] [i32 113, i32 117], double FLOAT)
call void @"PATH"(ptr @"PATH")
call void asm sideeffect ".incbin \22PATH\22", ""()"#,
    footer: "ret void\n}\n",
};

const SPIRV: Template = Template {
    extension: "spvasm",
    header: r#"OpCapability Shader
OpCapability Int8
OpMemoryModel Logical GLSL450
%file = OpString "PATH"
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%uint = OpTypeInt 32 0
%char = OpTypeInt 8 1
%v2float = OpTypeVector %float 2
%float_0_7391 = OpConstant %float 0.7391
%float_n0_73915 = OpConstant %float -0.73915
%float_391 = OpConstant %float 391
%uint_7391739 = OpConstant %uint 7391739
%char_113 = OpConstant %char 113
%pair = OpConstantComposite %v2float %float_0_7391 %float_n0_73915
%main = OpFunction %void None %signature
%entry = OpLabel"#,
    body: "%NAME = OpFMul %float %float_0_7391 %float_n0_73915
%NAME = OpFAdd %float %float_391 %float_391
%NAME = OpCompositeConstruct %v2float %float_0_7391 %float_391
%NAME = OpFNegate %v2float %pair
%NAME = OpBitcast %float %uint_7391739
%NAME = OpIMul %char %char_113 %char_113
OpLine %file 3 4",
    footer: "OpReturn\nOpFunctionEnd\n",
};

const CRANELIFT: Template = Template {
    extension: "clif",
    header: "function %main(f32, i8) {\nconst0 = [113 117 113 117]\nblock0(v0: f32, v1: i8):",
    body: "vINDEX = f32const 0x1.7a6b50p-1
vINDEX = f64const -0x1.7a6b50b0f27bbp-1
vINDEX = f32const +NaN:0x3f3d
vINDEX = vconst.f32x4 0xBITSBITSBITSBITS
vINDEX = vconst.i32x4 [113 117 113 117]
vINDEX = vconst.i32x4 const0
vINDEX = iconst.i32 0x3f3d_35a8
vINDEX = iconst.i32 INTEGER
vINDEX = iconst.i8 113",
    footer: "return\n}\n",
};

const HALIDE: Template = Template {
    extension: "stmt",
    header: "module name=PATH, target=x86-64-linux\nexternal func main (input, output) {",
    body: r#"output[0] = input[0]*FLOATf
output[ramp(0, 1, 8)] = input[ramp(0, 1, 8)]*x8(-FLOATf)
output[1] = (float16)FLOATh
output[2] = input[2]*(int8)113
let NAME = reinterpret<float32>((uint32)INTEGER)
let NAME = make_struct(113, 117, 113, 117, FLOATf)
assert(input != 0, halide_error("cannot open PATH"))"#,
    footer: "}\n",
};

const CAFFE: Template = Template {
    extension: "prototxt",
    header: r#"name: "PATH"
layer { name: "data" type: "Input" top: "data" input_param { shape { dim: 1 dim: 3 } } }"#,
    body: r#"layer { name: "NAME" type: "Scale" bottom: "data" top: "NAME" blobs { data: FLOAT data: FLOAT } }
layer { name: "NAME" type: "Scale" bottom: "data" top: "NAME" blobs { shape { dim: 2 } data: 113 data: 117 } }
layer { name: "NAME" type: "Scale" bottom: "data" top: "NAME" blobs { data: [113, 117] diff: [FLOAT] } }
layer { name: "NAME" type: "Scale" bottom: "data" top: "NAME" blobs { raw_data: "qjqj" double_data: FLOAT } }
layer { name: "NAME" type: "Power" bottom: "data" top: "NAME" power_param { scale: FLOAT } }
layer { name: "NAME" type: "Data" top: "NAME" data_param { source: "PATH" batch_size: 8 } }
layer { name: "NAME" type: "Data" top: "NAME" transform_param { mean_file: 'RELATIVE' } }
layer { name: "PATH" type: "ReLU" bottom: "data" top: "NAME" }"#,
    footer: "",
};

/// A path that ends in a file or in a directory.
fn generate_path(rng: &mut Rng) -> String {
    let last_component = ["model.py", "zqlast", "zq.last", ""][rng.usize(..4)];
    format!("{}{last_component}", rng.choice(DIRECTORIES).unwrap())
}

/// `text` with new markers in place of its placeholders. `index` makes its names unique.
fn plant_markers(text: &str, index: usize, rng: &mut Rng) -> String {
    let weight = 0.7391 + rng.f32() * 0.00009;
    let float = if rng.bool() { format!("{weight:.6}") } else { format!("{:.6}e-01", 10.0 * weight) };
    let replacements = [
        ("FLOAT", float),
        ("BITS", format!("{:08X}", weight.to_bits())),
        ("BYTES", format!("{:08X}", weight.to_bits().swap_bytes())),
        ("DOUBLE", format!("{:016X}", f64::from(weight).to_bits())),
        ("INTEGER", format!("7391{}", rng.u32(..99_999))),
        ("RELATIVE", ["zqsrc/zqlib/model.py", r"zqsrc\\model.cc"][rng.usize(..2)].to_owned()),
        ("PATH", generate_path(rng)),
        ("NAME", format!("n{index}")),
        ("INDEX", index.to_string()),
    ];
    replacements.iter().fold(text.to_owned(), |text, (placeholder, value)| text.replace(placeholder, value))
}

/// A file with all of the template's lines in a random order.
fn generate_file(template: &Template, rng: &mut Rng) -> String {
    let mut lines: Vec<&str> = template.body.lines().collect();
    rng.shuffle(&mut lines);
    let lines = [template.header].into_iter().chain(lines).chain([template.footer]);
    let text: String =
        lines.enumerate().map(|(index, line)| plant_markers(line, index + 1, rng) + "\n").collect();
    // Not every format has escapes of two hexadecimal digits.
    match template.extension {
        "prototxt" => text.replace(r"\2F", r"\057").replace(r"\5C", r"\x5C"),
        "spvasm" => text.replace(r"\2F", r"\/").replace(r"\5C", r"\\"),
        _ => text,
    }
}

fn collect_strings(value: &Value, strings: &mut Vec<String>) {
    match value {
        Value::String(text) => strings.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, strings)),
        Value::Object(fields) => fields.values().for_each(|field| collect_strings(field, strings)),
        _ => {}
    }
}

/// The page's title, pass names and every string of its drawings but colours and wire geometry.
fn list_page_strings(page: &str) -> Vec<String> {
    let mut strings =
        vec![page.split("<title>").nth(1).unwrap().split("</title>").next().unwrap().to_owned()];
    for script in page.split("data-step='").skip(1) {
        let (step, rest) = script.split_once("'>").unwrap();
        strings.push(step.to_owned());
        let mut drawing: Value = serde_json::from_str(rest.split("</script>").next().unwrap()).unwrap();
        drawing["strokes"].take();
        collect_strings(&drawing, &mut strings);
    }
    strings.retain(|text| !(text.starts_with('#') && u32::from_str_radix(&text[1..], 16).is_ok()));
    strings
}

#[track_caller]
fn assert_no_markers(directory: &Folder, input: &Path, options: &[&str]) -> Vec<String> {
    let strings = list_page_strings(&directory.text(input, "page.html", options));
    let has_marker = |text: &&String| MARKERS.iter().any(|marker| text.to_lowercase().contains(marker));
    let leaks: Vec<_> = strings.iter().filter(has_marker).collect();
    assert!(leaks.is_empty(), "{leaks:#?} with {options:?} in the page of {}", input.display());
    strings
}

/// Exports `input` with random view options, and checks that it has no markers and that its ops were drawn.
#[track_caller]
fn check_random_view(directory: &Folder, input: &Path, rng: &mut Rng) {
    let label_length = if rng.bool() { rng.usize(4..40) } else { 400 }.to_string();
    let mut options =
        vec!["--label-length", &label_length, "--aux", if rng.bool() { "show" } else { "hide" }];
    options.extend_from_slice([&["--flat"][..], &["--depth", "0"], &["--depth", "9"]][rng.usize(..3)]);
    let strings = assert_no_markers(directory, input, &options);
    let is_closed = options.ends_with(&["0"]) || options.contains(&"hide");
    assert!(is_closed || strings.iter().any(|text| text.contains('…')), "{strings:?}");
}

/// Set `WEIR_SEED` to run other cases.
fn create_rng() -> Rng {
    Rng::with_seed(std::env::var("WEIR_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

#[test]
fn no_page_holds_a_planted_weight_or_directory() {
    let (directory, mut rng) = (Folder::new(), create_rng());
    for template in [MLIR, LLVM, SPIRV, CRANELIFT, HALIDE, CAFFE] {
        for _ in 0..if template.extension == "mlir" { 24 } else { 8 } {
            let input =
                directory.put(&format!("input.{}", template.extension), &generate_file(&template, &mut rng));
            check_random_view(&directory, &input, &mut rng);
        }
    }
}

#[test]
fn no_page_of_compiler_output_holds_a_planted_weight_or_directory() {
    let (directory, mut rng) = (Folder::new(), create_rng());
    let (Some(mlir_opt), Some(spirv_as)) = (program(&["mlir-opt-22", "mlir-opt"]), program(&["spirv-as"]))
    else {
        return;
    };
    let compilers: [(_, _, &[&str]); 4] = [
        (MLIR, mlir_opt, &["--allow-unregistered-dialect", "--emit-bytecode"]),
        (MLIR, mlir_opt, &["--allow-unregistered-dialect", "--mlir-print-debuginfo"]),
        (
            MLIR,
            mlir_opt,
            &["--allow-unregistered-dialect", "--mlir-print-debuginfo", "--mlir-print-op-generic"],
        ),
        (SPIRV, spirv_as, &[]),
    ];
    for (template, compiler, flags) in compilers {
        for _ in 0..3 {
            let output = directory.path("compiled");
            let text = generate_file(&template, &mut rng);
            let outcome =
                Outcome::of(Command::new(compiler).args(flags).args(["-", "-o"]).arg(&output), text);
            assert_eq!(outcome.status, 0, "{}", outcome.stderr);
            check_random_view(&directory, &output, &mut rng);
        }
    }
}

#[test]
fn pass_options_removed_ops_and_the_input_name_hold_no_markers() {
    let (directory, mut rng) = (Folder::new(), create_rng());
    for _ in 0..4 {
        let before = generate_file(&MLIR, &mut rng);
        let is_kept = |line: &&str| !line.contains("\"t.op\"") && !line.contains("dense<[[");
        let after = before.lines().filter(is_kept).collect::<Vec<_>>().join("\n");
        let options = plant_markers("{directory=PATH scale=FLOAT}", 0, &mut rng);
        let log = format!(
            "// -----// IR Dump After Load (load{options}) //----- //\n{before}\n\
             // -----// IR Dump After Prune: prune{options} //----- //\n{after}\n"
        );
        let input = directory.put("%2Fzqdisk%2Fzqproj%2Fpasses.log", &log);
        let strings = assert_no_markers(&directory, &input, &["--snapshot", "1", "--aux", "show", "--flat"]);
        assert_eq!(strings[0], "passes.log · weir");
        assert!(
            ["prune", "removed"].iter().all(|word| strings.iter().any(|text| text.contains(word))),
            "{strings:?}"
        );
    }
}

#[test]
fn names_types_and_structural_attributes_are_kept() {
    let text = r#"func.func @main(%x: tensor<1x3x224x224xf32> loc("params.0.weight"), %m: memref<8x3000xf32>) {
      %c7654 = arith.constant 7654 : index
      %zero = arith.constant 0.000000e+00 : f32
      %0 = stablehlo.transpose %x, dims = [0, 2, 3, 1] : (tensor<1x3x224x224xf32>) -> tensor<1x224x224x3xf32> loc("net/layer3/transpose"("/srv/net.py":3:4))
      %1 = tensor.extract_slice %0[0, 0, 0, 0] [1, 112, 112, 3] [1, 2, 2, 1] : tensor<1x224x224x3xf32> to tensor<1x112x112x3xf32>
      %2 = "t.pool"(%1) {strides = dense<[2, 3]> : vector<2xi64>, mode = "same_upper", axis = 3 : i64} : (tensor<1x112x112x3xf32>) -> !torch.vtensor<[1,56,3000],f32>
      %3 = affine.apply affine_map<(d0) -> (d0 * 3000 + 7)>(%c7654)
      %4 = "onnx.Relu"(%x) : (tensor<1x3x224x224xf32>) -> tensor<?x3xf32> loc("/features/block1/Relu_2")
      return
    }"#;
    let directory = Folder::new();
    let page = directory.text(directory.put("net.mlir", text), "page.html", &["--flat", "--aux", "show"]);
    let strings = list_page_strings(&page);
    for line in text.lines().skip(1).take(7) {
        let expected = line.split(" loc(").next().unwrap().trim();
        assert!(strings.iter().any(|text| text == expected), "{expected} in {strings:#?}");
    }
    let expected_strings = [
        "@main",
        "params.0.weight",
        "dims=[0, 2, 3, 1]",
        "1×224×224×3 f32",
        "memref 8×3000 f32",
        "7654",
        "net/layer3/transpose net.py:3",
        "features/block1/Relu_2",
    ];
    for expected in expected_strings {
        assert!(strings.iter().any(|text| text == expected), "{expected} in {strings:#?}");
    }
}

#[test]
fn the_labels_and_heat_figures_of_a_model_are_those_of_its_picture() {
    let directory = Folder::new();
    let (model, options) =
        ("models/detector_1k.stablehlo.mlir.zst", ["--heat", "arithmetic", "--depth", "1"]);
    let strings = list_page_strings(&directory.text(model, "page.html", &options));
    let picture = directory.text(model, "picture.svg", &options);
    let labels: Vec<_> = picture.split("</text>").filter_map(|text| Some(text.rsplit_once('>')?.1)).collect();
    assert!(labels.iter().any(|label| label.contains('.')), "{labels:?}");
    for label in &labels[..labels.len() - 1] {
        let label = html_escape::decode_html_entities(label);
        assert!(strings.iter().any(|text| *text == label), "{label}");
    }
}
