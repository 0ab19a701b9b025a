//! What must hold in every drawing.

use weir::geometry::{Point, Rect};
use weir::layout::{Diagram, Drawing, Kind};

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

fn on_border(point: Point, rect: Rect) -> bool {
    let spot = Rect::spanning(point, point);
    rect.contains(spot) && !overlap(rect, spot)
}

/// Panics at the first overlap, stray member, loose end, edge through a box, or shared lane.
pub fn assert_sound(diagram: &Diagram, drawing: &Drawing) {
    let ancestors =
        |node: u32| std::iter::successors(Some(node), |&node| diagram.nodes[node as usize].parent);
    let whole = Rect::new(Point::default(), drawing.size);
    for (index, (node, &rect)) in diagram.nodes.iter().zip(&drawing.boxes).enumerate() {
        assert!(
            node.parent.map_or(whole, |parent| drawing.boxes[parent as usize]).contains(rect),
            "{index} is outside its parent"
        );
        assert!(rect.width >= node.size.width && rect.height >= node.size.height, "{index} has shrunk");
        for other in (0..index).filter(|&other| diagram.nodes[other].parent == node.parent) {
            assert!(!overlap(rect, drawing.boxes[other]), "{index} overlaps {other}");
        }
    }

    let mut lines = Vec::new();
    assert_eq!(drawing.routes.iter().count(), diagram.edges.len());
    for (edge, route) in diagram.edges.iter().zip(drawing.routes.iter()) {
        assert!(route.len() >= 2, "{edge:?} has no route");
        assert!(on_border(route[0], drawing.boxes[edge.from as usize]), "{edge:?} starts loose");
        assert!(on_border(route[route.len() - 1], drawing.boxes[edge.to as usize]), "{edge:?} ends loose");
        for line in route.windows(2).map(|ends| Rect::spanning(ends[0], ends[1])) {
            assert!((line.width == 0) != (line.height == 0), "{edge:?} is not orthogonal: {route:?}");
            assert!(whole.contains(line), "{edge:?} leaves the drawing");
            for (node, &rect) in (0..).zip(&drawing.boxes).filter(|(_, rect)| overlap(**rect, line)) {
                let is_open = matches!(diagram.nodes[node as usize].kind, Kind::Open { .. });
                let is_home = ancestors(edge.from).chain(ancestors(edge.to)).any(|holder| holder == node);
                assert!(is_open && is_home, "{edge:?} runs through {node} at {rect:?}: {route:?}");
            }
            lines.push(if line.width == 0 {
                (0, line.x, line.y, line.bottom(), edge.net)
            } else {
                (1, line.y, line.x, line.right(), edge.net)
            });
        }
    }
    lines.sort_unstable();
    for lane in lines.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        for (at, a) in lane.iter().enumerate() {
            let shared = lane[at + 1..].iter().take_while(|b| b.2 < a.3).find(|b| b.4 != a.4);
            assert_eq!(shared, None, "two nets share a lane with {a:?}");
        }
    }
}

/// How many times wires of different nets cross.
pub fn crossings(diagram: &Diagram, drawing: &Drawing) -> usize {
    let lines = || {
        let routes = diagram.edges.iter().zip(drawing.routes.iter());
        routes.flat_map(|(edge, route)| {
            route.windows(2).map(|ends| (edge.net, Rect::spanning(ends[0], ends[1])))
        })
    };
    let mut places = std::collections::BTreeSet::new();
    for (net, across) in lines().filter(|(_, line)| line.height == 0) {
        let crossed =
            lines().filter(|&(other, down)| other != net && down.width == 0 && overlap(across, down));
        places.extend(crossed.map(|(_, down)| (down.x, across.y)));
    }
    places.len()
}
