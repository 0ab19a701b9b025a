use weir::input::Source;
use weir::ir::{Module, Progress};
use weir::profile::{Profiles, Role};

use crate::common::{Outcome, data, data_text, read, read_faulty, weir};
use crate::{faults, op_at, open, operands, source, types};

fn read_under(profiles: &Profiles, source: Source) -> Module {
    weir::formats::read_using(source, profiles, &Progress::default()).unwrap()
}

#[test]
fn layers_read_the_latest_version_of_each_blob_in_the_test_phase() {
    let module = open("branches.prototxt");
    let inputs = |name| operands(&module, op_at(&module, name));
    assert_eq!(inputs("\"stem\" type"), "data:7");
    assert_eq!(inputs("stem_relu"), "stem:12");
    assert_eq!(inputs("mix/split"), "stem:16");
    assert_eq!(inputs("mix/join"), "pooled:19 wide:20");
    assert_eq!(inputs("SoftmaxWithLoss"), "scores:25 label:7");
    let meanings = Profiles::builtin().apply(&module);
    let hidden = module.ops().filter(|&op| meanings.role(op) == Role::Structural);
    assert_eq!(hidden.map(|op| module.line(op)).collect::<Vec<_>>(), [2, 17]);
}

#[test]
fn a_preset_switches_to_the_training_phase() {
    let path = data("formats/branches.prototxt");
    let answer = Outcome::of(weir().args(["ops", "--json", "--profile", "phase-train"]).arg(path), "").json();
    assert_eq!(answer["ops"][2]["types"][0], "tensor<32x16x16x16xf32>");
    assert_eq!(
        answer["uses"].as_array().unwrap()[..5],
        [[0, 2], [0, 10], [2, 3], [3, 4], [4, 5]].map(serde_json::Value::from)
    );
}

#[test]
fn shapes_and_groups_follow_from_the_settings_and_names() {
    let module = open("branches.prototxt");
    let shapes = |name| types(&module, op_at(&module, name));
    assert_eq!(shapes("mix/split"), ["tensor<1x4x16x16xf32>", "tensor<1x12x16x16xf32>"]);
    assert_eq!(shapes("mix/pool"), ["tensor<1x4x8x8xf32>"]);
    assert_eq!(shapes("mix/join"), ["tensor<1x10x8x8xf32>"]);
    assert_eq!(shapes("InnerProduct"), ["tensor<1x10xf32>"]);
    assert_eq!(module.loc_name(module.loc(op_at(&module, "mix/pool")).unwrap()), Some("mix/pool"));
    let module = read(
        r#"layer { type: "Input" top: "x" input_param { shape { dim: [2, 6, 5, 5] } } }
layer { type: "Deconvolution" bottom: "x" top: "up" convolution_param { num_output: 3 kernel_size: 4 stride: 2 pad: 1 } }
layer { type: "Convolution" bottom: "up" top: "holes" convolution_param { num_output: 4 kernel_size: 3 dilation: 2 } }
layer { type: "Reshape" bottom: "holes" top: "rows" reshape_param { shape { dim: 0 dim: -1 dim: 6 } } }
layer { type: "Flatten" bottom: "rows" top: "flat" }
layer { type: "Pooling" bottom: "x" top: "mean" pooling_param { global_pooling: true } }"#,
    );
    let all: Vec<_> = module.ops().flat_map(|op| types(&module, op)).collect();
    assert_eq!(
        all,
        ["2x6x5x5", "2x3x10x10", "2x4x6x6", "2x24x6", "2x144", "2x6x1x1"]
            .map(|dims| format!("tensor<{dims}xf32>"))
    );
}

#[test]
fn a_v1_network_may_have_its_inputs_last() {
    let module =
        read("layers { name: 'r' type: RELU bottom: 'in' top: 'out' }\ninput: 'in'\ninput_dim: [1, 3, 8, 8]");
    let relu = op_at(&module, "RELU");
    assert_eq!((module.name(relu), operands(&module, relu)), ("caffe.ReLU", "in:2".into()));
    assert_eq!(types(&module, relu), ["tensor<1x3x8x8xf32>"]);
}

#[test]
fn all_of_the_text_syntax_is_read_and_a_fork_keeps_its_fields() {
    let module = read(
        "layer: [{ name: \"a\" 'b\\x41\\101\\u00e9\\t', top: \"x\"; type: \"Warp\" # layer { }\n\
         warp_param < gain: - 1.5e-3f taps: [1, 2] >, [org.fork/extra] { on: true } },\n\
         <bottom:\u{a0}[\"x\", 'x']>]",
    );
    let warp = op_at(&module, "Warp");
    assert_eq!(module.name(warp), "caffe.Warp");
    let attributes = ["name", "gain", "taps"].map(|key| module.attribute(warp, key).unwrap());
    assert_eq!(attributes, ["abAAé\t", "-1.5e-3f", "[1, 2]"]);
    assert_eq!(operands(&module, op_at(&module, "bottom")), "x:1 x:1");
}

#[test]
fn a_misspelt_bottom_names_the_near_miss_and_the_rest_is_read() {
    let module =
        read_faulty("layer { top: \"conv1\" }\nlayer { bottom: \"cnov1\" pad 1 }\nlayer { bottom: \"conv1\"");
    let expected = [
        "2: no earlier layer makes blob \"cnov1\"; did you mean \"conv1\"?",
        "2: expected `name: value` or `name {`, found `pad 1 `",
        "3: `layer` is not closed",
    ];
    assert_eq!(faults(&module), expected);
    assert_eq!(module.ops().map(|op| operands(&module, op)).collect::<Vec<_>>(), ["", "cnov1:?", "conv1:1"]);
}

#[test]
fn a_profile_teaches_another_format() {
    let profiles = Profiles::builtin().with_json("stagenet", &data_text("stagenet.profile.json")).unwrap();
    let module = read_under(&profiles, source("tiny.stagenet"));
    let meanings = profiles.apply(&module);
    let row =
        |op| format!("{} ({}) {}", module.name(op), operands(&module, op), meanings.detail(&module, op));
    let expected = [
        "stage.input () frame",
        "stage.Filter (frame:2) 3×5 to 8",
        "stage.Clamp (x:4) block1.clamp",
        "stage.Spy () spy",
        "stage.Emit (x:11) on cpu",
    ];
    assert_eq!(module.ops().map(row).collect::<Vec<_>>(), expected);
    let filter = op_at(&module, "block1.filter");
    assert_eq!(module.attribute(filter, "width"), Some("8"));
    assert_eq!(module.loc_name(module.loc(filter).unwrap()), Some("block1/block1.filter"));
    assert_eq!(meanings.role(op_at(&module, "spy")), Role::Structural);
    let mut command = weir();
    command.args(["ops", "--json", "-", "--profile"]).arg(data("stagenet.profile.json"));
    assert_eq!(Outcome::of(&mut command, source("tiny.stagenet").text).json()["ops"][1]["label"], "filter");
}
