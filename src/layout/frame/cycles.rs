//! Finds the back edges, without which the rest of a frame is acyclic.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Arc, Frame, Pin};
use crate::buckets::{Buckets, numbered};
use crate::task::{Cancellation, Cancelled};

/// A frame without its cycles.
pub struct AcyclicOrder {
    /// Every cell, in topological order.
    pub cells: Vec<u32>,
    /// For each link, whether it is a back edge.
    pub is_back: Vec<bool>,
    /// Extra constraints, from the latch of a loop to a block that follows the loop.
    pub loop_exits: Vec<Arc>,
}

pub fn break_cycles(frame: &Frame, cancellation: &Cancellation) -> Result<AcyclicOrder, Cancelled> {
    let cell_count = frame.cells.len();
    let is_on_border = |cell: u32| frame.cells[cell as usize].is_on_border();
    if frame.arcs().all(|arc| arc.from < arc.to || is_on_border(arc.from) || is_on_border(arc.to)) {
        let mut cells: Vec<u32> = (0..cell_count as u32).collect();
        cells.sort_by_key(|&cell| match frame.cells[cell as usize].pin {
            Pin::Entry => 0,
            Pin::None | Pin::High => 1,
            Pin::Exit => 2,
        });
        return Ok(AcyclicOrder { cells, is_back: vec![false; frame.links.len()], loop_exits: Vec::new() });
    }
    let arcs: Vec<Arc> = frame.arcs().collect();
    let is_back = find_back_edges(cell_count, &arcs, cancellation)?;
    let forward = arcs.iter().zip(&is_back).filter(|(_, is_back)| !**is_back).map(|(arc, _)| *arc);
    let successors = Buckets::new(cell_count, forward.clone().map(|arc| (arc.from, arc.to)));
    let mut loop_exits = Vec::new();
    if frame.control_flow {
        let predecessors = Buckets::new(cell_count, forward.map(|arc| (arc.to, arc.from)));
        let back = arcs.iter().zip(&is_back).filter(|(_, is_back)| **is_back);
        let latches = Buckets::new(cell_count, back.map(|(arc, _)| (arc.to, arc.from)));
        loop_exits = find_loop_exits(cell_count, &latches, &predecessors, &successors, cancellation)?;
    }
    let cells = sort_topologically(cell_count, &successors, &mut loop_exits, cancellation)?;
    Ok(AcyclicOrder { cells, is_back, loop_exits })
}

/// For each of `arcs`, whether a depth-first search in cell order finds it pointing at a cell on the stack.
fn find_back_edges(
    cell_count: usize,
    arcs: &[Arc],
    cancellation: &Cancellation,
) -> Result<Vec<bool>, Cancelled> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unvisited,
        OnStack,
        Finished,
    }
    let leaving = Buckets::new(cell_count, numbered(arcs).map(|(index, arc)| (arc.from, index)));
    let mut states = vec![State::Unvisited; cell_count];
    let mut is_back = vec![false; arcs.len()];
    let mut stack = Vec::new();
    for root in 0..cell_count as u32 {
        if states[root as usize] == State::Unvisited {
            stack.push((root, leaving[root].iter()));
        }
        while let Some((cell, remaining_arcs)) = stack.last_mut() {
            cancellation.check()?;
            states[*cell as usize] = State::OnStack;
            let Some(&arc) = remaining_arcs.next() else {
                states[*cell as usize] = State::Finished;
                stack.pop();
                continue;
            };
            let to = arcs[arc as usize].to;
            match states[to as usize] {
                State::Unvisited => stack.push((to, leaving[to].iter())),
                State::OnStack => is_back[arc as usize] = true,
                State::Finished => {}
            }
        }
    }
    Ok(is_back)
}

/// An arc from each latch of a loop to each block that the loop's body exits to. `latches` is indexed by header.
fn find_loop_exits(
    cell_count: usize,
    latches: &Buckets<u32>,
    predecessors: &Buckets<u32>,
    successors: &Buckets<u32>,
    cancellation: &Cancellation,
) -> Result<Vec<Arc>, Cancelled> {
    let mut headers = vec![u32::MAX; cell_count];
    let mut exits = Vec::new();
    // Bodies nest, so their sizes can add up to the square of the input.
    let mut budget = 32 * (cell_count + successors.all().len());
    for header in (0..cell_count as u32).filter(|&header| !latches[header].is_empty()) {
        let mut body = vec![header];
        headers[header as usize] = header;
        let mut stack = latches[header].to_vec();
        while let Some(cell) = stack.pop() {
            cancellation.check()?;
            if headers[cell as usize] != header {
                headers[cell as usize] = header;
                body.push(cell);
                stack.extend(&predecessors[cell]);
            }
        }
        let cost: usize = body.iter().map(|&cell| 1 + successors[cell].len() * latches[header].len()).sum();
        if cost > budget {
            break;
        }
        budget -= cost;
        for &exit in body.iter().flat_map(|&cell| &successors[cell]) {
            if headers[exit as usize] != header {
                exits.extend(latches[header].iter().map(|&latch| Arc { from: latch, to: exit }));
            }
        }
    }
    Ok(exits)
}

/// An order that respects `successors`, and as many `soft_arcs` as it can. The other `soft_arcs` are removed.
fn sort_topologically(
    cell_count: usize,
    successors: &Buckets<u32>,
    soft_arcs: &mut Vec<Arc>,
    cancellation: &Cancellation,
) -> Result<Vec<u32>, Cancelled> {
    let soft_successors = Buckets::new(cell_count, soft_arcs.iter().map(|arc| (arc.from, arc.to)));
    let count_predecessors = |successors: &Buckets<u32>| {
        let mut degrees = vec![0u32; cell_count];
        for &cell in successors.all() {
            degrees[cell as usize] += 1;
        }
        degrees
    };
    let mut degrees = count_predecessors(successors);
    let mut soft_degrees = count_predecessors(&soft_successors);
    let to_entry = |cell: u32, soft_degrees: &[u32]| Reverse((soft_degrees[cell as usize] > 0, cell));
    let sources = (0..cell_count as u32).filter(|&cell| degrees[cell as usize] == 0);
    let mut ready: BinaryHeap<_> = sources.map(|cell| to_entry(cell, &soft_degrees)).collect();
    let mut positions = vec![u32::MAX; cell_count];
    let mut order = Vec::with_capacity(cell_count);
    while let Some(Reverse((_, cell))) = ready.pop() {
        cancellation.check()?;
        if positions[cell as usize] != u32::MAX {
            continue;
        }
        positions[cell as usize] = order.len() as u32;
        order.push(cell);
        for &next in &soft_successors[cell] {
            soft_degrees[next as usize] -= 1;
        }
        for &next in &successors[cell] {
            degrees[next as usize] -= 1;
        }
        for &next in successors[cell].iter().chain(&soft_successors[cell]) {
            if degrees[next as usize] == 0 {
                ready.push(to_entry(next, &soft_degrees));
            }
        }
    }
    soft_arcs.retain(|arc| positions[arc.from as usize] < positions[arc.to as usize]);
    Ok(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_order(cell_count: u32, arcs: &[(u32, u32)], control_flow: bool) -> AcyclicOrder {
        let frame = Frame { control_flow, ..Frame::from_arcs(cell_count, arcs) };
        break_cycles(&frame, &Cancellation::default()).unwrap()
    }

    #[test]
    fn an_arc_against_the_cell_order_is_a_back_edge_only_in_a_cycle() {
        let order = compute_order(3, &[(2, 0), (0, 1)], false);
        assert_eq!((order.cells, order.is_back), (vec![2, 0, 1], vec![false, false]));
        let order = compute_order(3, &[(2, 0), (0, 1), (1, 1), (1, 2)], false);
        assert_eq!((order.cells, order.is_back), (vec![0, 1, 2], vec![true, false, true, false]));
    }

    #[test]
    fn in_control_flow_the_exit_of_a_loop_follows_its_latch() {
        let arcs = [(0, 1), (1, 2), (1, 3), (3, 4), (4, 1)];
        assert_eq!(compute_order(5, &arcs, false).cells, [0, 1, 2, 3, 4]);
        let order = compute_order(5, &arcs, true);
        assert_eq!(order.cells, [0, 1, 3, 4, 2]);
        assert_eq!(order.loop_exits, [Arc { from: 4, to: 2 }]);
    }

    #[test]
    fn every_arc_of_a_random_graph_but_the_back_edges_points_forward() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let arcs: Vec<_> = (0..rng.usize(..40)).map(|_| (rng.u32(..15), rng.u32(..15))).collect();
            let order = compute_order(15, &arcs, rng.bool());
            assert_eq!(order.cells.len(), 15);
            let find_position = |cell| order.cells.iter().position(|&other| other == cell).unwrap();
            for (&(from, to), &is_back) in arcs.iter().zip(&order.is_back) {
                assert_eq!(find_position(from) >= find_position(to), is_back, "{arcs:?}");
            }
            assert!(order.loop_exits.iter().all(|arc| find_position(arc.from) < find_position(arc.to)));
        }
    }
}
