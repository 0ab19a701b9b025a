use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;
use weir::analysis::hierarchy::Item;
use weir::analysis::{Document, Function, Side};
use weir::layout::Wrap;
use weir::profile::Profiles;
use weir::task::Cancellation;
use weir::workspace::view::{Options, Timings, View};

use crate::common::{Outcome, data_text, model_text, read, repository, weir};
use crate::faults::assert_sound;

/// What `weir export` writes as JSON for a text.
struct Export(Value);

impl Export {
    fn of(text: &str, options: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("view.json");
        let outcome = Outcome::of(weir().args(["export", "-", "-o"]).arg(&path).args(options), text);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        Self(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
    }

    fn all(&self, kind: &str) -> &[Value] {
        self.0[kind].as_array().unwrap()
    }

    fn titles(&self, kind: &str) -> Vec<&str> {
        self.all(kind).iter().map(|node| node["title"].as_str().unwrap()).collect()
    }

    fn find(&self, key: &str, value: impl Into<Value>) -> &Value {
        let value = value.into();
        self.all("nodes").iter().chain(self.all("groups")).find(|node| node[key] == value).expect(key)
    }

    /// The edges of one kind, by one field of their two ends.
    fn edges(&self, kind: &str, field: &str) -> BTreeSet<(String, String)> {
        let name = |id: &Value| self.find("id", id.clone())[field].to_string().replace('"', "");
        self.all("edges")
            .iter()
            .filter(|edge| edge["kind"] == kind)
            .map(|edge| (name(&edge["from"]), name(&edge["to"])))
            .collect()
    }
}

fn pairs<T: ToString>(pairs: &[(T, T)]) -> BTreeSet<(String, String)> {
    pairs.iter().map(|(from, to)| (from.to_string(), to.to_string())).collect()
}

fn without_locations(text: &str) -> String {
    let bare = regex::Regex::new(r#"(?m)^#loc.*$| loc\((#loc\d*|unknown|"[^"]*")\)"#).unwrap();
    bare.replace_all(text, "").into_owned()
}

const SCALED: &str = "func.func @main(%x: tensor<4xf32>, %w: tensor<f32>) -> tensor<4xf32> {
  %c = stablehlo.constant dense<2.0> : tensor<4xf32>
  %b = stablehlo.broadcast_in_dim %w, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %m = stablehlo.multiply %x, %b : tensor<4xf32>
  %a = stablehlo.add %m, %c : tensor<4xf32>
  return %a : tensor<4xf32>
}";

#[test]
fn hidden_aux_ops_pass_their_edges_on() {
    let hidden = Export::of(SCALED, &["--flat"]);
    assert_eq!(
        hidden.edges("data", "title"),
        pairs(&[("%x", "multiply"), ("%w", "multiply"), ("multiply", "add"), ("add", "return")])
    );
    let shown = Export::of(SCALED, &["--flat", "--aux", "show"]);
    assert_eq!(shown.all("nodes").len(), 7);
    assert!(
        shown.edges("data", "title").is_superset(&pairs(&[("%w", "broadcast_in_dim"), ("constant", "add")]))
    );
}

#[test]
fn a_flat_view_has_every_use_that_the_compiler_sees() {
    let truth: Value =
        serde_json::from_str(&data_text("models/detector_1k.stablehlo.truth.json.zst")).unwrap();
    let view = Export::of(&model_text("detector_1k.stablehlo"), &["--flat", "--aux", "show"]);
    let lines: BTreeSet<String> = view.all("nodes").iter().map(|node| node["line"].to_string()).collect();
    let uses =
        truth["uses"].as_array().unwrap().iter().map(|pair| (pair[0].to_string(), pair[1].to_string()));
    let expected: BTreeSet<_> =
        uses.filter(|(from, to)| lines.contains(from) && lines.contains(to)).collect();
    let mut drawn = view.edges("data", "line");
    drawn.retain(|(from, _)| from != "null");
    assert!(expected.len() > 1500);
    assert_eq!(drawn, expected);
}

#[test]
fn real_models_are_sound_at_every_depth() {
    for name in [
        "control_flow.stablehlo",
        "tiny.flow",
        "tiny.stream",
        "tiny.affine",
        "tiny.vm",
        "detector_1k.stablehlo",
    ] {
        let document = Arc::new(Document::new(read(&model_text(name)), &Profiles::builtin()));
        for (depth, show_aux) in [(None, false), (Some(1), true), (Some(3), false), (Some(99), true)] {
            let options = Options { depth, show_aux, order_edges: depth == Some(3), ..Options::default() };
            let (view, graph, drawing) =
                View::open(document.clone(), &options, &mut Timings::default()).unwrap();
            assert_sound(
                &weir::scene::build_diagram(&graph, view.style, Wrap::Never, &Cancellation::default())
                    .unwrap(),
                &drawing,
            );
        }
    }
}

#[test]
fn locations_become_nested_groups_with_their_weights_inside() {
    let view = Export::of(&model_text("tiny.stablehlo"), &["--depth", "0"]);
    assert_eq!(view.titles("nodes"), ["stem", "csp", "classify", "return"]);
    let view = Export::of(&model_text("tiny.stablehlo"), &["--depth", "2"]);
    let scale = view.find("title", "params['stem.bn.scale']");
    let group = view.find("id", scale["parent"].clone());
    assert_eq!(
        (&group["title"], &view.find("id", group["parent"].clone())["title"]),
        (&"bn".into(), &"stem".into())
    );
    assert!(view.titles("nodes").contains(&"SiLU"));
}

#[test]
fn a_scope_that_is_entered_twice_keeps_the_flow_downward() {
    let op =
        |index: usize, scope: &str| format!("%{} = t.op %{index} : i32 loc(\"{scope}/op\")\n", index + 1);
    let body: String =
        ["a", "a", "b", "b", "a", "a"].iter().enumerate().map(|(index, scope)| op(index, scope)).collect();
    let view = Export::of(&format!("func.func @f(%0: i32) {{\n{body}}}"), &["--depth", "0"]);
    assert_eq!(view.titles("nodes"), ["a", "b", "a"]);
    assert!(view.all("nodes").iter().map(|node| node["y"].as_i64()).is_sorted());
}

#[test]
fn interleaved_scopes_stay_whole() {
    let text = r#"func.func @f(%x: i32) {
      %a = t.op %x : i32 loc("/left/Op")
      %b = t.op %x : i32 loc("/right/Op")
      %c = t.op %a : i32 loc("/left/Op")
      %d = t.op %b : i32 loc("/right/Op")
      return %c, %d : i32, i32
    }"#;
    assert_eq!(Export::of(text, &["--depth", "0"]).titles("nodes"), ["left", "right", "return"]);
}

#[test]
fn a_training_step_folds_into_forward_backward_and_updates() {
    let text = weir::input::read(&repository("benches/data/train_100k.stablehlo.mlir.zst")).unwrap().text;
    let view = Export::of(&text, &[]);
    assert!(view.all("nodes").len() < 40);
    let layers = view.all("nodes").iter().filter(|node| node["title"] == "layer ×176");
    let holders: Vec<_> =
        layers.map(|node| view.find("id", node["parent"].clone())["title"].clone()).collect();
    assert_eq!(holders, ["forward", "backward", "adamw"]);
    assert!(view.all("edges").iter().any(|edge| edge["count"] == 1584));

    let plain = Export::of(&without_locations(&text), &[]);
    assert!(plain.all("nodes").len() < 40);
    assert!(
        plain
            .titles("nodes")
            .iter()
            .filter(|title| title.contains(" ×17") || title.contains(" ×158"))
            .count()
            >= 3
    );
}

#[test]
fn a_long_function_with_no_repeats_is_cut_into_stretches() {
    let mut rng = fastrand::Rng::with_seed(1);
    let body: String =
        (0..3000).map(|index| format!("%{} = t.op{} %{index} : i32\n", index + 1, rng.u32(..1000))).collect();
    let view = Export::of(&format!("func.func @f(%0: i32) {{\n{body}}}"), &[]);
    assert!((3..=40).contains(&view.all("nodes").len()));
    assert_eq!(view.all("nodes").iter().map(|node| node["ops"].as_u64().unwrap()).sum::<u64>(), 3000);
}

const LOOP: &str = "func.func @main(%n: index, %k: f32) -> f32 {
  %s = math.sqrt %k : f32
  %r = scf.for %i = %n to %n step %n iter_args(%sum = %k) -> (f32) {
    %next = arith.addf %sum, %s : f32
    scf.yield %next : f32
  }
  return %r : f32
}";

#[test]
fn a_region_is_drawn_inside_its_op_and_captures_cross_the_border() {
    let open = Export::of(LOOP, &["--depth", "1"]);
    assert_eq!(open.titles("groups"), ["for"]);
    assert_eq!(open.find("title", "%sum")["parent"], open.find("title", "for")["id"]);
    assert!(open.edges("data", "title").is_superset(&pairs(&[
        ("sqrt", "addf"),
        ("%sum", "addf"),
        ("%k", "%sum"),
        ("for", "return")
    ])));
    let closed = Export::of(LOOP, &["--flat"]);
    assert!(closed.edges("data", "title").contains(&("sqrt".into(), "for".into())));
    assert_eq!(closed.find("title", "for")["ops"], 3);
}

#[test]
fn blocks_are_drawn_as_control_flow() {
    let text = "func.func @main(%n: i32) {
      cf.br ^head(%n : i32)
    ^head(%i: i32):
      %c = arith.cmpi slt, %i, %n : i32
      cf.cond_br %c, ^body, ^exit
    ^exit:
      return
    ^body:
      %j = arith.addi %i, %i : i32
      cf.br ^head(%j : i32)
    }";
    let view = Export::of(text, &["--depth", "0"]);
    assert_eq!(
        view.edges("control", "title"),
        pairs(&[("entry", "^head"), ("^head", "^body"), ("^head", "^exit"), ("^body", "^head")])
    );
    assert!(view.find("title", "^exit")["y"].as_i64() > view.find("title", "^body")["y"].as_i64());
    // A value from another block has a node in each block that uses it.
    assert_eq!(
        Export::of(text, &["--depth", "1"]).titles("nodes").iter().filter(|title| **title == "%i").count(),
        2
    );
}

#[test]
fn a_value_that_is_a_bound_and_a_first_value_has_both_edges() {
    let text = "func.func @f(%lb: index, %n: index, %s: index) {
      %r = scf.for %i = %lb to %n step %s iter_args(%p = %n) -> (index) {
        scf.yield %p : index
      }
    }";
    let edges = Export::of(text, &["--depth", "1"]).edges("data", "title");
    assert_eq!(edges.iter().filter(|(from, _)| from == "%n").count(), 2, "{edges:?}");
}

#[test]
fn reads_and_writes_of_one_buffer_are_ordered() {
    let text = "func.func @main(%a: memref<f32>, %b: memref<f32>, %v: f32) {
      memref.store %v, %a[] : memref<f32>
      %x = memref.load %a[] : memref<f32>
      %y = memref.load %a[] : memref<f32>
      %z = memref.load %b[] : memref<f32>
      memref.store %z, %a[] : memref<f32>
      return
    }";
    assert_eq!(
        Export::of(text, &["--flat"]).edges("memory", "line"),
        pairs(&[(2, 3), (2, 4), (3, 6), (4, 6)])
    );
}

#[test]
fn a_read_of_another_part_does_not_stand_between_two_writes() {
    let text = r#"util.func public @main(%r: !stream.resource<transient>, %o: !stream.resource<external>) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %z = arith.constant 0 : i8
  %t = stream.cmd.execute with(%r as %a: !stream.resource<transient>{%c128}, %o as %b: !stream.resource<external>{%c128}) {
    stream.cmd.fill %z, %a[%c64 for %c64] : i8 -> !stream.resource<transient>{%c128}
    stream.cmd.copy %a[%c0], %b[%c0], %c64 : !stream.resource<transient>{%c128} -> !stream.resource<external>{%c128}
    stream.cmd.fill %z, %a[%c0 for %c128] : i8 -> !stream.resource<transient>{%c128}
  } => !stream.timepoint
  util.return
}"#;
    assert_eq!(Export::of(text, &["--depth", "9"]).edges("memory", "line"), pairs(&[(7, 9), (8, 9)]));
}

#[test]
fn a_linalg_op_in_generic_form_writes_all_its_outputs() {
    let text = r#"func.func @main(%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<4xf32>, %o: memref<4xf32>) {
      "linalg.generic"(%a, %b, %c) <{operandSegmentSizes = array<i32: 1, 2>}> ({
      ^bb0(%x: f32, %y: f32, %z: f32):
        "linalg.yield"(%x, %x) : (f32, f32) -> ()
      }) : (memref<4xf32>, memref<4xf32>, memref<4xf32>) -> ()
      memref.copy %b, %o : memref<4xf32> to memref<4xf32>
      %v = memref.load %a[] : memref<4xf32>
    }"#;
    assert_eq!(Export::of(text, &["--flat"]).edges("memory", "line"), pairs(&[(2, 6)]));
}

#[test]
fn buffer_order_is_traced_into_a_loop_and_out_of_it() {
    let text = "func.func @main(%m: memref<9xf32>, %o: memref<9xf32>, %other: memref<9xf32>, %f: f32) {
      linalg.fill ins(%f : f32) outs(%m : memref<9xf32>)
      affine.for %i = 0 to 9 {
        %0 = affine.load %m[%i] : memref<9xf32>
        %1 = affine.load %other[%i] : memref<9xf32>
        affine.store %0, %o[%i] : memref<9xf32>
      }
      %2 = affine.load %o[0] : memref<9xf32>
    }";
    let module = read(text);
    let item = |line| Item::Op(module.op_at_line(line).unwrap());
    let lines = [2, 4, 5, 6, 8].map(|line| (line, item(line)));
    let document = Arc::new(Document::new(module, &Profiles::builtin()));
    let view = View::new(document.clone(), Function::chief(&document.module), &Options::default());
    let trace = |seed: usize, side| {
        let reached = view.subject.flow().trace(&[lines[seed].1], side, u32::MAX, |_| false);
        Vec::from_iter(lines.iter().filter(|(_, item)| reached.contains(item)).map(|(line, _)| *line))
    };
    assert_eq!((trace(0, Side::Downstream), trace(4, Side::Upstream)), (vec![4, 6, 8], vec![2, 4, 6]));
}

#[test]
fn any_number_of_reads_lie_between_their_writes() {
    let store = "memref.store %v, %a[] : memref<f32>\n";
    let loads: String =
        (0..300).map(|index| format!("%{index} = memref.load %a[] : memref<f32>\n")).collect();
    let text = format!("func.func @main(%a: memref<f32>, %v: f32) {{\n{store}{loads}{store}}}");
    assert_eq!(Export::of(&text, &["--flat"]).edges("memory", "line").len(), 600);
}

#[test]
fn an_undefined_value_is_a_node_of_its_own() {
    let view = Export::of("func.func @f(%x: i32) {\n%y = t.op %x, %lost : i32\n}", &[]);
    assert_eq!(view.edges("data", "title"), pairs(&[("%x", "op"), ("%lost", "op")]));
}

#[test]
fn options_change_the_drawing() {
    let area = |options: &[&str]| {
        let view = Export::of(&model_text("tiny.stablehlo"), &[&["--flat"], options].concat());
        view.all("nodes")
            .iter()
            .map(|node| node["width"].as_i64().unwrap() * node["height"].as_i64().unwrap())
            .sum::<i64>()
    };
    for option in ["--no-types", "--no-attributes", "--label-length=8"] {
        assert!(area(&[option]) < area(&[]), "{option}");
    }
    assert_eq!(Export::of(SCALED, &["--order-edges"]).edges("order", "line"), pairs(&[(4, 5), (5, 6)]));
    let sideways = Export::of(SCALED, &["--left-to-right"]);
    assert!(sideways.find("title", "add")["x"].as_i64() > sideways.find("title", "multiply")["x"].as_i64());
    assert_eq!(
        sideways.find("title", "add")["y"].as_i64().unwrap() / 20,
        sideways.find("title", "multiply")["y"].as_i64().unwrap() / 20
    );
}

#[test]
fn around_shows_a_neighbourhood() {
    assert_eq!(
        Export::of(SCALED, &["--around", "4", "--hops", "1"]).titles("nodes"),
        ["%x", "%w", "multiply", "add"]
    );
    assert_eq!(
        Export::of(SCALED, &["--around", "6", "--hops", "2"]).titles("nodes"),
        ["multiply", "add", "return"]
    );
}

#[test]
fn the_function_is_main_else_the_largest_else_the_top_level() {
    let functions = "func.func @small() {\nt.a\n}\nfunc.func @large() {\nt.b\nt.b\n}\n";
    assert_eq!(Export::of(functions, &[]).titles("nodes"), ["b", "b"]);
    assert_eq!(Export::of(functions, &["--function", "@small"]).titles("nodes"), ["a"]);
    assert_eq!(Export::of(&functions.replace("small", "main"), &[]).titles("nodes"), ["a"]);
    assert_eq!(Export::of("%a = t.a : i32\nt.b %a : i32\n", &[]).titles("nodes"), ["a", "b"]);
}

#[test]
fn export_says_what_is_wrong_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let export =
        |args: &[&str], text: &str| Outcome::of(weir().current_dir(&folder).arg("export").args(args), text);
    export(&["-", "-o", "x.json", "--function", "mian"], SCALED)
        .assert_trouble("no function `mian`; it has @main");
    export(&["-", "-o", "x.json", "--around", "99"], SCALED).assert_trouble("there is no op here");
    export(&["-", "-o", "x.tiff"], SCALED).assert_trouble("cannot tell the format");
    export(&["-", "-o", "x.png", "--size", "big"], SCALED).assert_trouble("1920x1080");
    export(&["-", "-o", "nowhere/x.json"], SCALED).assert_trouble("cannot write");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    std::fs::write(folder.path().join("ir.json"), SCALED).unwrap();
    export(&["ir.json", "-o", "./ir.json"], "").assert_trouble("is an input too");
    let empty = export(&["-", "-o", "x.json"], "func.func @f() {\n%c = arith.constant 1 : i32\n}");
    assert!(empty.status == 0 && empty.stderr.contains("every op of @f is an aux op"), "{empty:?}");
}
