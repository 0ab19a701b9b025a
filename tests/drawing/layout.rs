use fastrand::Rng;
use weir::layout::{Diagram, Direction, Edge, IncrementalLayout, Kind, LANE, Node, Size, Wrap};
use weir::task::Cancellation;

use crate::faults::{assert_sound, crossings};

pub fn diagram(nodes: usize, arcs: impl IntoIterator<Item = (u32, u32)>) -> Diagram {
    let edges = arcs.into_iter().map(|(from, to)| Edge { from, to, net: from }).collect();
    Diagram { nodes: vec![Node::leaf(Size::new(120, 50)); nodes], edges, ..Diagram::default() }
}

pub fn chain(nodes: u32) -> impl Iterator<Item = (u32, u32)> {
    (1..nodes).map(|node| (node - 1, node))
}

/// Mostly short forward edges, with some long, backward and looping ones.
fn random(rng: &mut Rng, is_nested: bool) -> Diagram {
    let mut diagram = Diagram { control_flow: rng.u8(..4) == 0, ..Diagram::default() };
    let mut path: Vec<u32> = Vec::new();
    let count = rng.u32(1..70);
    for index in 0..count {
        path.truncate(if rng.u8(..5) == 0 { rng.usize(..=path.len()) } else { path.len() });
        let mut node = Node::leaf(Size::new(rng.i32(30..260), rng.i32(20..90)));
        (node.parent, node.leads) = (path.last().copied(), rng.u8(..12) == 0);
        node.kind = Kind::Leaf { input_pitch: rng.i32(0..70), output_pitch: rng.i32(0..70) };
        if is_nested && rng.u8(..6) == 0 {
            node.kind = Kind::Open { control_flow: rng.u8(..4) == 0 };
            path.push(index);
        }
        diagram.nodes.push(node);
    }
    let backward = [0, 0, 5, 30][rng.usize(..4)];
    for _ in 0..rng.u32(..count * 3) {
        let from = rng.u32(..count);
        let reach = if rng.u8(..4) == 0 { count } else { 4 };
        let to = if rng.u8(..100) < backward { rng.u32(..count) } else { from + 1 + rng.u32(..reach) };
        if to < count {
            diagram.edges.push(Edge { from, to, net: 2 * from + rng.u32(..2) });
        }
    }
    diagram.direction = if rng.u8(..4) == 0 { Direction::Right } else { Direction::Down };
    diagram.wrap = if rng.u8(..4) == 0 { Wrap::Always } else { Wrap::Never };
    diagram
}

#[test]
fn random_graphs_with_cycles_and_groups_have_no_faults() {
    for seed in 0..1500 {
        let diagram = random(&mut Rng::with_seed(seed), seed % 2 == 0);
        let outcome = std::panic::catch_unwind(|| assert_sound(&diagram, &diagram.lay_out()));
        assert!(outcome.is_ok(), "seed {seed}");
    }
}

#[test]
fn the_picture_is_the_same_on_any_number_of_threads() {
    let pools = [1, 7].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for seed in 0..100 {
        let diagram = random(&mut Rng::with_seed(seed), true);
        assert_eq!(
            pools[0].install(|| diagram.lay_out()),
            pools[1].install(|| diagram.lay_out()),
            "seed {seed}"
        );
    }
}

#[test]
fn a_long_chain_stands_in_one_straight_spine() {
    let drawing = diagram(100_000, chain(100_000)).lay_out();
    assert!(drawing.boxes.iter().all(|rect| rect.center().x == drawing.boxes[0].center().x));
    assert!(drawing.routes.iter().all(|route| route.len() == 2));
}

#[test]
fn a_weight_sits_beside_its_first_user() {
    let diagram = diagram(21, chain(21).skip(1).chain([(0, 15), (0, 18)]));
    let drawing = diagram.lay_out();
    assert_eq!(drawing.boxes[0].y, drawing.boxes[14].y);
    assert!((drawing.boxes[0].x - drawing.boxes[14].x).abs() < 200);
}

#[test]
fn nested_skips_run_in_even_lanes_and_never_cross() {
    for depth in [10, 300] {
        let diagram = diagram(
            2 * depth as usize + 100,
            chain(2 * depth + 100).chain((0..depth).map(|node| (node, 2 * depth + 99 - node))),
        );
        let drawing = diagram.lay_out();
        assert_sound(&diagram, &drawing);
        assert_eq!(crossings(&diagram, &drawing), 0);
        let mut lanes: Vec<i32> =
            drawing.routes.iter().filter(|route| route.len() == 6).map(|route| route[2].x).collect();
        lanes.sort_unstable();
        assert_eq!(lanes.len(), depth as usize);
        assert!(lanes.windows(2).filter(|pair| pair[1] - pair[0] != LANE).count() <= 1, "{lanes:?}");
    }
}

#[test]
fn a_hub_takes_one_lane() {
    let diagram = diagram(501, chain(501).skip(1).chain((1..501).map(|user| (0, user))));
    let drawing = diagram.lay_out();
    assert_sound(&diagram, &drawing);
    assert_eq!(crossings(&diagram, &drawing), 0);
    assert!(drawing.size.width < 400);
}

#[test]
fn a_crowded_layer_does_not_push_the_gutters_out() {
    // Each value of a long chain has a user of its own at the far end, and is used once more after that.
    let count = 300;
    let users = (0..count).flat_map(|value| {
        [(value, count + value), (count - 1, count + value), (value, 2 * count), (count + value, 2 * count)]
    });
    let diagram = diagram(2 * count as usize + 1, chain(count).chain(users));
    let drawing = diagram.lay_out();
    assert_sound(&diagram, &drawing);
    let lane = drawing.routes.get(count - 1)[2].x;
    assert!((lane - drawing.boxes[0].x).abs() < 2 * LANE * count as i32);
}

#[test]
fn operands_enter_in_order_where_that_costs_nothing() {
    let drawing = diagram(4, [(2, 3), (0, 3), (1, 3)]).lay_out();
    assert!(drawing.routes.iter().map(|route| route[route.len() - 1].x).is_sorted());
}

#[test]
fn what_follows_a_loop_stands_below_its_body() {
    let mut diagram = diagram(6, []);
    let arcs = [(0, 1), (1, 2), (1, 3), (3, 4), (4, 5), (5, 1)];
    diagram.edges = (0..).zip(arcs).map(|(net, (from, to))| Edge { from, to, net }).collect();
    diagram.control_flow = true;
    let drawing = diagram.lay_out();
    assert_sound(&diagram, &drawing);
    assert!(drawing.boxes[2].y > drawing.boxes[5].bottom());
    assert_eq!(crossings(&diagram, &drawing), 0);
}

#[test]
fn unconnected_nodes_fill_shelves() {
    let size = diagram(2000, []).lay_out().size;
    assert!(size.width < 3 * size.height && size.height < 3 * size.width, "{size:?}");
}

#[test]
fn a_long_drawing_wraps_to_the_shape_of_a_screen() {
    let diagram = Diagram { wrap: Wrap::Auto, ..diagram(600, chain(600).chain([(0, 599), (590, 3)])) };
    let drawing = diagram.lay_out();
    assert_sound(&diagram, &drawing);
    assert!(drawing.size.width > drawing.size.height && drawing.size.width < 3 * drawing.size.height);
}

#[test]
fn a_growing_diagram_stays_sound() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let whole = Diagram { wrap: Wrap::Never, ..random(&mut rng, false) };
        let mut places = Vec::new();
        for count in (1..=whole.nodes.len()).step_by(7) {
            let mut part = Diagram { nodes: whole.nodes[..count].to_vec(), ..whole.clone() };
            part.edges.retain(|edge| (edge.from.max(edge.to) as usize) < count);
            places.resize(count, None);
            let IncrementalLayout { drawing, positions } =
                part.grow(&places, &Cancellation::default()).unwrap();
            assert!(std::panic::catch_unwind(|| assert_sound(&part, &drawing)).is_ok(), "seed {seed}");
            places = positions.into_iter().map(Some).collect();
        }
    }
}

#[test]
fn wrapping_a_value_that_is_used_all_the_way_down_takes_few_corners() {
    let arcs = chain(30_000).chain((2..30_000).map(|user| (0, user)));
    let drawing = Diagram { wrap: Wrap::Always, ..diagram(30_000, arcs) }.lay_out();
    let corners: usize = drawing.routes.iter().map(<[_]>::len).sum();
    assert!(drawing.is_wrapped && corners < 3_000_000, "{corners}");
}

#[test]
fn a_diagram_that_grows_by_thousands_is_laid_out_anew() {
    let places = diagram(1, []).grow(&[None], &Cancellation::default()).unwrap().positions;
    let hub = diagram(3000, (1..3000).map(|user| (0, user)));
    let known: Vec<_> = (0..3000).map(|node| places.get(node).copied()).collect();
    let columns =
        |drawing: weir::layout::Drawing| drawing.boxes.iter().map(|rect| rect.x).collect::<Vec<_>>();
    assert!(columns(hub.grow(&known, &Cancellation::default()).unwrap().drawing) == columns(hub.lay_out()));
}
