//! Graph building, layout and scene building stop soon after they are cancelled.

use weir::analysis::Document;
use weir::graph::Graph;
use weir::layout::{Diagram, Kind, Wrap};
use weir::profile::Profiles;
use weir::scene::{Scene, build_diagram};
use weir::task::{Cancellation, Cancelled};
use weir::workspace::view::{Options, Timings, View};

use crate::common::read;
use crate::layout::{chain, diagram};

/// Asserts that `compute` checks at least `min_check_count` times, and that wherever it is cancelled, it fails with
/// no more than one further check on each thread.
fn assert_stops_early<T>(
    min_check_count: u64,
    compute: impl Fn(&Cancellation) -> Result<T, Cancelled> + Sync,
) {
    const THREAD_COUNT: u64 = 2;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREAD_COUNT as usize).build().unwrap();
    let counter = Cancellation::after_checks(u64::MAX);
    assert!(pool.install(|| compute(&counter).is_ok()));
    let total = counter.check_count();
    assert!(total >= min_check_count, "{total} checks, expected at least {min_check_count}");
    for limit in (0..16).map(|step| total * step / 16).chain([total - 1]) {
        let cancellation = Cancellation::after_checks(limit);
        assert!(
            pool.install(|| compute(&cancellation).is_err()),
            "cancelled after {limit} of {total} checks"
        );
        let actual = cancellation.check_count();
        assert!(actual <= limit + THREAD_COUNT, "{actual} checks, though cancelled after {limit}");
    }
}

#[test]
fn the_layout_of_one_huge_level_stops_in_every_step() {
    const NODE_COUNT: u32 = 20_000;
    let skips = (0..NODE_COUNT - 100).step_by(3).map(|node| (node, node + 2 + node % 90));
    let loops = (50..NODE_COUNT).step_by(500).map(|node| (node, node - 40));
    let arcs = chain(NODE_COUNT).chain(skips).chain(loops);
    let diagram = Diagram { wrap: Wrap::Always, ..diagram(NODE_COUNT as usize, arcs) };
    // Ten steps visit every node.
    assert_stops_early(10 * u64::from(NODE_COUNT), |cancellation| diagram.lay_out_cancellable(cancellation));
}

#[test]
fn the_layout_of_one_huge_layer_stops_early() {
    let diagram = diagram(10_001, (0..10_000).map(|source| (source, 10_000)));
    assert_stops_early(100_000, |cancellation| diagram.lay_out_cancellable(cancellation));
}

#[test]
fn the_layout_of_many_groups_stops_early() {
    let mut diagram = diagram(3000, chain(3000));
    let mut group = 0;
    for (index, node) in (0u32..).zip(&mut diagram.nodes) {
        // The groups differ in size, so that none reuses the layout of another.
        if index.isqrt().pow(2) == index {
            node.kind = Kind::Open { control_flow: false };
            group = index;
        } else {
            node.parent = Some(group);
        }
    }
    assert_stops_early(30_000, |cancellation| diagram.lay_out_cancellable(cancellation));
}

#[test]
fn an_incremental_layout_stops_early() {
    let positions = diagram(500, chain(500)).grow(&[None; 500], &Cancellation::default()).unwrap().positions;
    let known: Vec<_> = (0..1000).map(|node| positions.get(node).copied()).collect();
    let diagram = diagram(1000, chain(1000));
    assert_stops_early(5000, |cancellation| diagram.grow(&known, cancellation));
}

#[test]
fn building_a_graph_a_diagram_and_a_scene_stops_early() {
    const OP_COUNT: u64 = 5000;
    let body: String = (0..OP_COUNT).map(|op| format!("%{} = math.exp %{op} : f32\n", op + 1)).collect();
    let document = Document::new(read(&format!("func.func @f(%0: f32) {{\n{body}}}")), &Profiles::builtin());
    let options = Options { flat: true, ..Options::default() };
    let (view, graph, drawing) = View::open(document.into(), &options, &mut Timings::default()).unwrap();
    assert_stops_early(3 * OP_COUNT, |cancellation| {
        Graph::build(graph.subject.clone(), &view.filter, None, cancellation)
    });
    assert_stops_early(OP_COUNT / 1000, |cancellation| {
        build_diagram(&graph, view.style, Wrap::Never, cancellation)
    });
    assert_stops_early(2 * OP_COUNT, |cancellation| {
        Scene::build(&graph, drawing.clone(), view.style, cancellation)
    });
}
