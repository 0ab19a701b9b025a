//! Gives each cell a layer: as high as its inputs allow, then sunk towards its first user where that
//! shortens the wires.

use super::{Frame, Pin, cycles};
use crate::buckets::Buckets;
use crate::task::{Cancellation, Cancelled};

/// Connected components stand side by side up to this width, or that of a square that would hold them all.
const ROW_WIDTH: f64 = 1500.0;

pub fn assign_layers(frame: &Frame, cancellation: &Cancellation) -> Result<Vec<u32>, Cancelled> {
    let cell_count = frame.cells.len();
    let order = cycles::break_cycles(frame, cancellation)?;
    let forward = frame.links.iter().zip(&order.is_back).filter(|(_, back)| !**back).map(|(link, _)| link);
    let source = |net: u32| frame.nets[net as usize].cell;
    let arcs = forward.clone().map(|link| (source(link.net), link.to.cell));
    let successors =
        Buckets::new(cell_count, arcs.chain(order.loop_exits.iter().map(|arc| (arc.from, arc.to))));
    let pin = |cell: u32| frame.cells[cell as usize].pin;

    let first = u32::from(frame.cells.iter().any(|cell| cell.pin == Pin::Entry));
    let mut layers: Vec<u32> =
        frame.cells.iter().map(|cell| if cell.pin == Pin::Entry { 0 } else { first }).collect();
    for &cell in &order.cells {
        cancellation.check()?;
        for &next in &successors[cell] {
            layers[next as usize] = layers[next as usize].max(layers[cell as usize] + 1);
        }
    }
    if !frame.control_flow {
        let inputs = Buckets::new(cell_count, forward.map(|link| (link.to.cell, link.net)));
        sink_cells(frame, &order.cells, &inputs, &successors, &mut layers, cancellation)?;
    }
    pack_components(frame, &mut layers, cancellation)?;

    let inner = (0..cell_count as u32).filter(|&cell| pin(cell) != Pin::Exit);
    let last = inner.map(|cell| layers[cell as usize] + 1).max().unwrap_or(0);
    // A cell that is wired to nothing but the way out, such as a plain branch, stands beside it.
    let is_fed = frame.mark_cells_with_inputs();
    for cell in (0..cell_count as u32).filter(|&cell| !is_fed[cell as usize] && pin(cell) == Pin::None) {
        if !successors[cell].is_empty() && successors[cell].iter().all(|&next| pin(next) == Pin::Exit) {
            layers[cell as usize] = last - 1;
        }
    }
    for cell in (0..cell_count as u32).filter(|&cell| pin(cell) == Pin::Exit) {
        layers[cell as usize] = last;
    }
    Ok(layers)
}

fn sink_cells(
    frame: &Frame,
    order: &[u32],
    inputs: &Buckets<u32>,
    successors: &Buckets<u32>,
    layers: &mut [u32],
    cancellation: &Cancellation,
) -> Result<(), Cancelled> {
    let source = |net: u32| frame.nets[net as usize].cell;
    let mut output_counts = vec![0u64; layers.len()];
    for net in &frame.nets {
        output_counts[net.cell as usize] += 1;
    }

    // A weight, and whatever is computed from weights for one user alone, follows that user at no cost.
    let mut follows_user = vec![false; layers.len()];
    // The deepest layer that each net reaches.
    let mut deepest_layers = vec![0; frame.nets.len()];
    for &cell in order {
        cancellation.check()?;
        follows_user[cell as usize] = frame.cells[cell as usize].pin == Pin::None
            && successors[cell].len() == 1
            && inputs[cell].iter().all(|&net| follows_user[source(net) as usize]);
        for &net in &inputs[cell] {
            deepest_layers[net as usize] = layers[cell as usize].max(deepest_layers[net as usize]);
        }
    }

    for &cell in order.iter().rev() {
        cancellation.check()?;
        let Some(&user) = successors[cell].iter().min_by_key(|&&next| layers[next as usize]) else {
            continue;
        };
        let current = layers[cell as usize];
        let lowest = layers[user as usize] - 1;
        if lowest == current || frame.cells[cell as usize].pin != Pin::None {
            continue;
        }
        let anchors = inputs[cell].iter().filter(|&&net| !follows_user[source(net) as usize]);
        let cost: u64 =
            anchors.clone().map(|&net| u64::from(lowest.saturating_sub(deepest_layers[net as usize]))).sum();
        let gain = output_counts[cell as usize] * u64::from(lowest - current);
        // Where it makes no difference, the cell stays with whichever end the text puts it nearer to.
        let is_nearer_to_user =
            || anchors.clone().all(|&net| source(net).abs_diff(cell) > user.abs_diff(cell));
        if cost < gain || (cost == gain && is_nearer_to_user()) {
            layers[cell as usize] = lowest;
            for &net in anchors {
                deepest_layers[net as usize] = lowest.max(deepest_layers[net as usize]);
            }
        }
    }
    Ok(())
}

/// The cells of one connected component, without those on the border.
#[derive(Clone, Copy, Default)]
struct Component {
    total_width: f64,
    layer_count: u32,
    layer_offset: u32,
}

/// For each cell, the smallest cell of its connected component.
fn find_components(frame: &Frame, cancellation: &Cancellation) -> Result<Vec<usize>, Cancelled> {
    let mut parents: Vec<usize> = (0..frame.cells.len()).collect();
    let find_root = |parents: &mut [usize], mut cell: usize| {
        while parents[cell] != cell {
            parents[cell] = parents[parents[cell]];
            cell = parents[cell];
        }
        cell
    };
    for arc in frame.arcs() {
        cancellation.check()?;
        let a = find_root(&mut parents, arc.from as usize);
        let b = find_root(&mut parents, arc.to as usize);
        parents[a.max(b)] = a.min(b);
    }
    // A parent is never greater than its child, so it already points at the root.
    for cell in 0..parents.len() {
        parents[cell] = parents[parents[cell]];
    }
    Ok(parents)
}

/// Packs the connected components into rows. Otherwise a thousand of them would make one very wide layer.
fn pack_components(frame: &Frame, layers: &mut [u32], cancellation: &Cancellation) -> Result<(), Cancelled> {
    let roots = find_components(frame, cancellation)?;
    let inner_cells = frame.cells.iter().enumerate().filter(|(_, cell)| !cell.is_on_border());
    let mut components = vec![Component::default(); layers.len()];
    let mut area = 0.0;
    for (index, cell) in inner_cells.clone() {
        let component = &mut components[roots[index]];
        component.total_width += f64::from(cell.size.width);
        component.layer_count = component.layer_count.max(layers[index] + 1);
        area += f64::from(cell.size.width) * f64::from(cell.size.height);
    }
    let max_row_width = ROW_WIDTH.max(1.5 * area.sqrt());
    let mut row_layers = 0..0;
    let mut row_width = 0.0;
    for component in components.iter_mut().filter(|component| component.layer_count > 0) {
        let width = component.total_width / f64::from(component.layer_count);
        if row_width > 0.0 && row_width + width > max_row_width {
            row_layers.start = row_layers.end;
            row_width = 0.0;
        }
        row_width += width;
        row_layers.end = row_layers.end.max(row_layers.start + component.layer_count);
        component.layer_offset = row_layers.start;
    }
    for (index, _) in inner_cells {
        layers[index] += components[roots[index]].layer_offset;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::frame::Cell;

    fn compute_layers(frame: &Frame) -> Vec<u32> {
        assign_layers(frame, &Cancellation::default()).unwrap()
    }

    #[test]
    fn a_cell_lies_below_its_longest_input_path() {
        let frame = Frame::from_arcs(4, &[(0, 1), (1, 2), (0, 3), (2, 3), (3, 1)]);
        assert_eq!(compute_layers(&frame), [0, 1, 2, 3]);
    }

    #[test]
    fn a_chain_with_one_user_sinks_to_it_unless_it_is_pinned() {
        let mut frame = Frame::from_arcs(7, &[(0, 1), (1, 6), (2, 3), (3, 4), (4, 5), (5, 6)]);
        assert_eq!(compute_layers(&frame), [2, 3, 0, 1, 2, 3, 4]);
        frame.cells[0].pin = Pin::High;
        assert_eq!(compute_layers(&frame)[0], 0);
    }

    #[test]
    fn border_cells_have_the_first_and_the_last_layer_to_themselves() {
        let mut frame = Frame::from_arcs(5, &[(0, 1), (1, 2), (3, 1), (0, 4)]);
        frame.cells[3] = Cell::on_border(Pin::Entry);
        frame.cells[4] = Cell::on_border(Pin::Exit);
        assert_eq!(compute_layers(&frame), [1, 2, 3, 0, 4]);
    }

    #[test]
    fn components_continue_in_a_new_row_when_one_is_full() {
        let arcs: Vec<_> = (0..13).map(|pair| (2 * pair, 2 * pair + 1)).collect();
        let layers = compute_layers(&Frame::from_arcs(26, &arcs));
        assert_eq!(layers[..24], [0, 1].repeat(12));
        assert_eq!(layers[24..], [2, 3]);
    }
}
