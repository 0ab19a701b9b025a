//! The profiles' charges for all ops of a module, adjusted for the function or kernel that holds each.

use rayon::prelude::*;

use crate::analysis::Function;
use crate::ir::{EntityRef, Module, Op};
use crate::profile::{Amount, Charge, Costing};

/// The charge of each op, by index. It does not depend on any other function than the op's own.
pub(super) fn compute_charges(module: &Module, costing: &Costing<'_>, functions: &[Function]) -> Vec<Charge> {
    let indices = (0..module.op_count()).into_par_iter().with_min_len(4096);
    let mut charges: Vec<Charge> = indices.map(|index| costing.charge(Op::new(index))).collect();
    for op in functions.iter().filter_map(|function| function.op()) {
        if module.symbol(op).is_some() {
            charges[op.index()] = Charge::for_function();
        }
    }
    for op in module.inactive_ops() {
        charges[op.index()] = Charge::default();
    }
    for function in functions.iter().filter_map(|function| function.op()) {
        clear_on_chip_traffic(module, function, &mut charges);
    }
    charges
}

/// In a kernel that loads and stores its tensors itself, no other op touches memory, unless it is unknown.
fn clear_on_chip_traffic(module: &Module, function: Op, charges: &mut [Charge]) {
    // A kernel may also be a region of a function that goes on outside it.
    let find_kernel =
        |op| module.ancestors(op).find(|&outer| outer == function || charges[outer.index()].is_scope);
    let boundaries = module.descendants(function).filter(|op| charges[op.index()].is_boundary);
    let mut kernels: Vec<Op> = boundaries.filter_map(find_kernel).collect();
    kernels.sort_unstable();
    kernels.dedup_by(|inner, outer| inner == outer || module.contains(*outer, *inner));
    for op in kernels.into_iter().flat_map(|kernel| module.descendants(kernel)) {
        let charge = &mut charges[op.index()];
        if !charge.is_boundary {
            charge.bytes = if charge.is_unknown { Amount::UNKNOWN } else { Amount::ZERO };
            charge.holds = charge.bytes;
        }
    }
}
