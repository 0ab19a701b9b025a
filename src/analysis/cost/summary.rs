//! A function reduced to what its cost depends on: its calls, and the ops around them.

use smallvec::SmallVec;

use super::charges::compute_charges;
use super::loops::count_block_runs;
use super::work::Cost;
use crate::analysis::{Document, Function};
use crate::ir::{EntityRef, Module, Op, Region};
use crate::profile::{Amount, Charge, Costing};

/// No region sums more nodes than this, so that a change to one call updates few sums.
const MAX_FAN_IN: usize = 16;

/// A tree of nodes. The ops that hold no call are already summed.
pub(super) struct Summary {
    /// What [`Function::chief`] orders functions by.
    pub rank: (bool, bool, usize),
    /// Each node comes before its parent, and the last is the function's own op.
    pub nodes: Vec<Node>,
    /// The function that each call names, in text order.
    pub callees: Vec<usize>,
    /// The node of each of those calls.
    pub call_nodes: Vec<usize>,
}

/// An op that is or holds a call, or a partial sum of such ops.
pub(super) struct Node {
    pub parent: Option<usize>,
    /// `None` if the op calls nothing, or something that has no name.
    pub callee: Option<usize>,
    /// One run of it, as last computed.
    pub cost: Cost,
    charge: Charge,
    regions: SmallVec<RegionSum, 1>,
}

/// One pass through a region.
struct RegionSum {
    /// The work of the ops that hold no call.
    fixed: Cost,
    /// The index of each other op's node, and how often it runs.
    children: Vec<(usize, Amount)>,
    may_skip: bool,
}

/// One run of an op.
#[derive(Clone, Copy)]
enum Run {
    Fixed(Cost),
    Node(usize),
}

impl Summary {
    /// One run of the function, as last computed.
    pub fn get_cost(&self) -> Cost {
        self.nodes.last().map_or(Cost::UNKNOWN, |root| root.cost)
    }

    /// Recomputes the node `index` from its children and from one run of its callee.
    pub fn update_node(&mut self, index: usize, callee_cost: Cost) {
        let node = &self.nodes[index];
        let passes = node.regions.iter().map(|region| region.sum(&self.nodes));
        self.nodes[index].cost = Cost::of_run(&node.charge, passes, callee_cost);
    }

    fn add_node(&mut self, charge: Charge, callee: Option<usize>, regions: SmallVec<RegionSum, 1>) -> usize {
        let index = self.nodes.len();
        for &(child, _) in regions.iter().flat_map(|region| &region.children) {
            self.nodes[child].parent = Some(index);
        }
        if let Some(callee) = callee {
            self.callees.push(callee);
            self.call_nodes.push(index);
        }
        self.nodes.push(Node { parent: None, callee, cost: Cost::UNKNOWN, charge, regions });
        index
    }

    /// Replaces the children of `region` by partial sums until it has at most [`MAX_FAN_IN`].
    fn limit_fan_in(&mut self, region: &mut RegionSum) {
        while region.children.len() > MAX_FAN_IN {
            let add_partial_sum = |children: &[(usize, Amount)]| {
                let sum = RegionSum { fixed: Cost::default(), children: children.to_vec(), may_skip: false };
                (self.add_node(Charge::for_function(), None, SmallVec::from([sum])), Amount::ONE)
            };
            region.children = region.children.chunks(MAX_FAN_IN).map(add_partial_sum).collect();
        }
    }
}

impl RegionSum {
    /// `runs` has one run of each op in `region`, by the op's index.
    fn new(module: &Module, costing: &Costing<'_>, region: Region, runs: &[Run]) -> Self {
        let (block_runs, may_skip) = count_block_runs(module, costing, region);
        let mut sum = Self { fixed: Cost::default(), children: Vec::new(), may_skip };
        for (&block, count) in module.blocks(region).iter().zip(block_runs) {
            for op in module.block_ops(block) {
                match runs[op.index()] {
                    Run::Fixed(cost) => sum.fixed = sum.fixed + cost * count,
                    Run::Node(index) => sum.children.push((index, count)),
                }
            }
        }
        sum
    }

    fn sum(&self, nodes: &[Node]) -> Cost {
        let cost = self.fixed + self.children.iter().map(|&(index, count)| nodes[index].cost * count).sum();
        if self.may_skip { cost.at_most() } else { cost }
    }
}

/// Summarizes each of `functions`. `resolve_call` gives the index of the function that an op calls.
pub(super) fn summarize_functions(
    document: &Document,
    functions: &[Function],
    mut resolve_call: impl FnMut(Op) -> Option<usize>,
) -> Vec<Summary> {
    let module = &*document.module;
    let costing = Costing::new(module, &document.meanings);
    let charges = compute_charges(module, &costing, functions);
    let mut runs = vec![Run::Fixed(Cost::UNKNOWN); module.op_count()];
    let mut summaries = Vec::new();
    for &function in functions {
        let rank = function.get_rank(module);
        let mut summary = Summary { rank, nodes: Vec::new(), callees: Vec::new(), call_nodes: Vec::new() };
        for op in function.ops(module).rev().chain(function.op()) {
            let charge = charges[op.index()];
            let sum_region = |&region| RegionSum::new(module, &costing, region, &runs);
            let mut regions: SmallVec<RegionSum, 1> = module.regions(op).iter().map(sum_region).collect();
            let is_call = charge.calls != Amount::ZERO;
            let holds_call = regions.iter().any(|region| !region.children.is_empty());
            runs[op.index()] = if is_call || holds_call || Some(op) == function.op() {
                for region in &mut regions {
                    summary.limit_fan_in(region);
                }
                let callee = if is_call { resolve_call(op) } else { None };
                Run::Node(summary.add_node(charge, callee, regions))
            } else {
                let passes = regions.iter().map(|region| region.sum(&[]));
                Run::Fixed(Cost::of_run(&charge, passes, Cost::default()))
            };
        }
        summary.callees.reverse();
        summary.call_nodes.reverse();
        summaries.push(summary);
    }
    summaries
}
