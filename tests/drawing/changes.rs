//! How a comparison is marked, in both directions.

use std::sync::Arc;

use weir::analysis::Document;
use weir::export::{ExportRegion, dot, svg};
use weir::graph::{Comparison, Delta, Graph, LabelOptions};
use weir::matching::{Overrides, compare};
use weir::profile::Profiles;
use weir::scene::{Color, Highlights, Scene, Theme, build_diagram};
use weir::task::Cancellation;
use weir::workspace::view::{BuiltScene, Options, Timings, View};

use crate::common::read;

const WITH_DEAD_OP: &str = "%a = math.exp %x : f32\n%dead = math.sin %a : f32";
const WITHOUT_DEAD_OP: &str = "%a = math.exp %x : f32";

/// The scene of a function with `shown_body`, compared with one with `other_body`.
fn build_comparison(shown_body: &str, other_body: &str, is_reversed: bool) -> BuiltScene {
    let [shown, other] = [shown_body, other_body].map(|body| {
        let text = format!("func.func @f(%x: f32) -> f32 {{\n{body}\nreturn %a : f32\n}}");
        Arc::new(Document::new(read(&text), &Profiles::builtin()))
    });
    let matched = compare(&other, &shown, &Overrides::default()).into();
    let comparison = Comparison { is_reversed, ..Comparison::new(other, &shown, matched) };
    let (view, graph, _) = View::open(shown, &Options::default(), &mut Timings::default()).unwrap();
    Cancellation::run_to_completion(|cancellation| {
        let graph = Graph::build(graph.subject, &view.filter, Some(comparison.into()), cancellation)?;
        let diagram = build_diagram(&graph, view.style, Default::default(), cancellation)?;
        let scene = Scene::build(&graph, diagram.lay_out(), view.style, cancellation)?;
        Ok(BuiltScene { graph, scene })
    })
}

/// How a node is marked.
struct Marking {
    delta: Delta,
    glyph: String,
    description: String,
    detail: String,
}

fn get_marking(built: &BuiltScene, title: &str) -> Marking {
    let graph = &built.graph;
    let node = graph.nodes.keys().find(|&node| graph.title(node) == title).unwrap();
    let (comparison, event) = graph.event(node).unwrap();
    Marking {
        delta: graph.delta(node),
        glyph: comparison.glyph(event),
        description: comparison.describe(event, &graph.subject.document),
        detail: graph.detail(node, LabelOptions::default()).into_owned(),
    }
}

/// Asserts that the SVG and the DOT file use `expected`, and no shade of `unexpected` that a ghost would have.
fn assert_change_color(built: &BuiltScene, expected: Color, unexpected: Color) {
    let theme = Theme::DARK;
    let highlights = Highlights::default();
    let region = ExportRegion::whole(built, &highlights, &theme);
    let mut files = [Vec::new(), Vec::new()];
    svg::write(&region, &mut files[0]).unwrap();
    dot::write(&region, &[], &mut files[1]).unwrap();
    for file in files {
        let text = String::from_utf8(file).unwrap();
        let has_color =
            |Color([red, green, blue, _])| text.contains(&format!("#{red:02x}{green:02x}{blue:02x}"));
        let has_shade =
            |color| [0.08, 0.7, 1.0].iter().any(|&weight| has_color(theme.background.mix(color, weight)));
        assert!(has_shade(expected) && !has_shade(unexpected), "{text}");
    }
}

#[test]
fn a_ghost_is_a_removal_or_in_reverse_an_addition() {
    let forward = build_comparison(WITHOUT_DEAD_OP, WITH_DEAD_OP, false);
    let marking = get_marking(&forward, "sin");
    assert_eq!(marking.delta, Delta { removed: 1, ..Delta::default() });
    assert_eq!([marking.glyph, marking.description, marking.detail], ["−", "removed: dead", "dead"]);
    assert_change_color(&forward, Theme::DARK.removed, Theme::DARK.added);

    let reversed = build_comparison(WITHOUT_DEAD_OP, WITH_DEAD_OP, true);
    let marking = get_marking(&reversed, "sin");
    assert_eq!(marking.delta, Delta { added: 1, ..Delta::default() });
    assert_eq!([marking.glyph, marking.description, marking.detail], ["+", "only in the other run", ""]);
    assert_change_color(&reversed, Theme::DARK.added, Theme::DARK.removed);
}

#[test]
fn an_op_of_the_shown_document_alone_is_an_addition_or_in_reverse_a_removal() {
    let marking = get_marking(&build_comparison(WITH_DEAD_OP, WITHOUT_DEAD_OP, false), "sin");
    assert_eq!(marking.delta, Delta { added: 1, ..Delta::default() });
    assert_eq!([marking.glyph, marking.description], ["+", "added"]);

    let reversed = build_comparison(WITH_DEAD_OP, WITHOUT_DEAD_OP, true);
    let marking = get_marking(&reversed, "sin");
    assert_eq!(marking.delta, Delta { removed: 1, ..Delta::default() });
    assert_eq!([marking.glyph, marking.description], ["−", "only in this run"]);
    assert_change_color(&reversed, Theme::DARK.removed, Theme::DARK.added);
}

#[test]
fn a_lowering_is_described_from_the_old_side_to_the_new() {
    let original = "%a = math.expm1 %x : f32 loc(\"m.py\":1:1)";
    let lowered = "%e = math.exp %x : f32 loc(\"m.py\":1:1)\n%a = arith.negf %e : f32 loc(\"m.py\":1:1)";
    let forward = get_marking(&build_comparison(lowered, original, false), "negf");
    assert_eq!(forward.glyph, "1→2");
    assert!(forward.description.contains(", from math.expm1"), "{}", forward.description);
    let reversed = get_marking(&build_comparison(lowered, original, true), "negf");
    assert_eq!(reversed.glyph, "2→1");
    assert!(reversed.description.starts_with("changed, to math.expm1"), "{}", reversed.description);
}
