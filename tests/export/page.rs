//! The page, opened from disk in a browser.

use serde_json::json;
use weir::graph::Content;
use weir::graph::NodeId;
use weir::workspace::view::{Options, Selection};

use crate::browser::Browser;
use crate::common::views::open_view;
use crate::{Folder, HOSTILE_WORDS};

/// Where the middle of the first node with a title is in the window.
fn middle_of(browser: &mut Browser, title: &str) -> [f64; 2] {
    let place = format!(
        "drawing.nodes.filter((node) => node?.[TITLE] === '{title}').map(([x, y, width, height]) => \
         [camera.x + (x + width / 2) * camera.zoom, view.offsetTop + camera.y + (y + height / 2) * camera.zoom])[0]"
    );
    serde_json::from_value(browser.ask(&place)).unwrap()
}

/// How many of the canvas's pixels have a colour of the theme.
fn pixels_in(browser: &mut Browser, color: &str) -> u64 {
    let count = format!(
        "new Uint32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer)\
         .filter((pixel) => pixel === parseInt('ff' + themed('{color}').match(/\\w\\w/g).reverse().join(''), 16)).length"
    );
    browser.ask(&count).as_u64().unwrap()
}

#[test]
fn a_series_can_be_explored_with_no_network() {
    let folder = Folder::new();
    let Some(mut browser) = Browser::open(&folder.export("scrub.log", "x.html", &["--snapshot", "8"])) else {
        return;
    };
    assert_eq!(browser.ask("steps.map((step) => step.snapshot)"), json!([0, 1, 4, 5, 6, 8]));
    assert!(browser.text("[aria-current=true]").contains("linalg-fuse-elementwise-ops"));
    assert!(pixels_in(&mut browser, "changed") > 100);
    assert_eq!(pixels_in(&mut browser, "upstream"), 0);

    let matmul = middle_of(&mut browser, "matmul");
    browser.drag(matmul, matmul);
    let details = browser.text("#details");
    assert!(
        details.contains("linalg.matmul") && details.contains("elementwise") && details.contains("tanh"),
        "{details}"
    );
    let lit = |light: &str| {
        format!("drawing.nodes.filter((_, id) => trace.nodes[id] === {light}).map((node) => node[TITLE])")
    };
    assert_eq!(browser.ask(&lit("UPSTREAM")), json!(["%arg0", "elementwise", "%arg1"]));
    assert_eq!(browser.ask(&lit("DOWNSTREAM")), json!(["tanh", "call", "return"]));
    assert!(pixels_in(&mut browser, "upstream") > 100);

    browser.drag([20.0, 100.0], [70.0, 130.0]);
    let moved = middle_of(&mut browser, "matmul");
    assert_eq!([0, 1].map(|axis| (moved[axis] - matmul[axis]).round()), [50.0, 30.0]);
    let zoom = browser.ask("camera.zoom").as_f64().unwrap();
    browser.mouse("mouseWheel", moved, -200);
    while browser.ask("camera.zoom") == zoom {}
    let zoomed = middle_of(&mut browser, "matmul");
    assert!(browser.ask("camera.zoom").as_f64().unwrap() > zoom && (zoomed[1] - moved[1]).abs() < 2.0);

    ["/", "t", "a", "n", "h", "Enter"].into_iter().for_each(|key| browser.press(key));
    assert_eq!((browser.text("#hits"), browser.text("h2")), ("1 of 1".into(), "tanh".into()));

    ["Escape", "[", "[", "[", "["].into_iter().for_each(|key| browser.press(key));
    let details = browser.text("#details");
    assert!(
        details.starts_with("cse") && details.contains("removed: a duplicate of exponential"),
        "{details}"
    );
    assert_eq!(browser.requests.len(), 1, "{:?}", browser.requests);
}

#[test]
fn a_trace_goes_through_open_regions() {
    let (folder, options) = (Folder::new(), ["--depth", "3"]);
    let text = "func.func @f(%n: index, %x: f32, %y: f32) -> f32 {
      %r = scf.for %i = %n to %n step %n iter_args(%sum = %x) -> (f32) {
        %e = math.exp %sum : f32
        scf.yield %e : f32
      }
      %s = math.sin %y : f32
      %t = math.tanh %r : f32
      return %t : f32
    }";
    let Some(mut browser) = Browser::open(&folder.export(folder.put("f.mlir", text), "x.html", &options))
    else {
        return;
    };
    let tanh = middle_of(&mut browser, "tanh");
    browser.drag(tanh, tanh);
    let dim =
        browser.ask("drawing.nodes.filter((_, id) => trace.nodes[id] === DIM).map((node) => node[TITLE])");
    assert_eq!(dim, json!(["%i", "%y", "sin"]));
    let details = browser.ask("(select(nodesWhere((node) => node[IS_OPEN])), details.innerText)");
    assert!(
        ["From (2)", "To (1)"].iter().all(|words| details.as_str().unwrap().contains(words)),
        "{details}"
    );
}

#[test]
fn every_box_lights_what_it_lights_in_the_window() {
    let folder = Folder::new();
    let models =
        [("decoder_500.stablehlo", 2), ("control_flow.stablehlo", 1), ("tiny.affine", 0), ("tiny.llvm", 1)];
    for (model, depth) in models {
        let path = crate::common::data(&format!("models/{model}.mlir.zst"));
        let Some(mut browser) =
            Browser::open(&folder.export(&path, "x.html", &["--depth", &depth.to_string()]))
        else {
            return;
        };
        let (mut displayed, context) =
            open_view(&path, &Options { depth: Some(depth), ..Options::default() });
        let nodes: Vec<_> = displayed.built.graph.nodes.values().copied().collect();
        for node in (0..nodes.len()).step_by(nodes.len().div_ceil(60)) {
            let (Content::Item(item), false) = (nodes[node].content, nodes[node].is_open) else { continue };
            displayed.selection = Selection::new(vec![item]);
            let highlights = displayed.compute_highlights(&context.timeline, &context.overlays);
            let closed = (0..nodes.len()).filter(|&node| !nodes[node].is_open);
            let marks: Vec<_> =
                closed.map(|node| format!("{:?}", highlights.node(NodeId::from_u32(node as u32)))).collect();
            let lights = format!(
                "[...traced([{node}]).nodes].filter((_, id) => !drawing.nodes[id][IS_OPEN])\
                 .map((light) => ['Dim', 'Downstream', 'Upstream', 'Selected'][light])"
            );
            assert_eq!(browser.ask(&lights), json!(marks), "node {node} of {model}");
        }
    }
}

#[test]
fn hostile_names_stay_text() {
    let folder = Folder::new();
    let options = ["--flat", "--aux", "show", "--label-length", "80"];
    let Some(mut browser) = Browser::open(&folder.export(folder.hostile(), "x.html", &options)) else {
        return;
    };
    let shown = browser.ask("drawing.nodes.map((_, id) => (select([id]), details.innerText)).join()");
    HOSTILE_WORDS
        .into_iter()
        .for_each(|words| assert!(shown.as_str().unwrap().contains(words), "{words} in {shown}"));
    assert_eq!(browser.ask("document.title"), "<b>&'.mlir · weir");
    assert_eq!(
        browser.ask("[document.scripts.length, document.querySelectorAll('img, b').length]"),
        json!([2, 0])
    );
}

#[test]
fn weights_and_paths_are_left_out() {
    let folder = Folder::new();
    for length in ["12", "28", "400"] {
        let page =
            folder.text(folder.hostile(), "x.html", &["--flat", "--aux", "show", "--label-length", length]);
        let data = page.split("data-step='").nth(1).unwrap().split("</script>").next().unwrap();
        let weights = "0.1234 0.6543 0.7777 0.9182 0.3141 EFBEADDE 559038737 CEFAEDFE";
        for secret in weights.split(' ').chain(["113, 117", "alice", "Jo Doe", "secret", "home"]) {
            assert!(!data.contains(secret), "{secret} in {data}");
        }
        assert!(!page.contains(folder.path("").to_str().unwrap()));
        assert!(data.contains("net.py:3") && data.contains("main.py:7") && data.contains("tensor<2x2xf32>"));
    }
}

#[test]
fn a_long_series_says_that_it_is_cut() {
    let (folder, log) = (Folder::new(), crate::common::data("scrub.log"));
    let outcome = folder.attempt(&log, "x.html", &["--snapshot", "5", "--steps", "2"]);
    assert!(outcome.status == 0 && outcome.stderr.contains("only the 3 passes nearest"), "{outcome:?}");
    assert_eq!(std::fs::read_to_string(folder.path("x.html")).unwrap().matches("data-step='").count(), 3);
}

#[test]
fn typed_lists_and_scales_are_left_out_too() {
    let text = r#"func.func @main(%x: tensor<2xf32>) {
      %0 = "t.scale"(%x) {list = [3.333330e+00 : f32, 4.444440e+00 : f32]} : (tensor<2xf32>) -> tensor<2xf32>
      %k = llvm.mlir.constant(7654 : index) : i64
      %1 = "t.q"(%0) : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32:0, {8.888880e-01:3,9.999910e-01:4}>>
    }"#;
    let folder = Folder::new();
    let page = folder.text(folder.put("f.mlir", text), "x.html", &["--label-length", "400", "--aux", "show"]);
    assert!(page.contains("constant(7654 : index)"));
    assert_eq!(
        ["3.3333", "4.4444", "8.8888", "9.9999", "quant"].map(|it| page.contains(it)),
        [false, false, false, false, true]
    );
}
