//! How often each block of a region runs, from the loops that its branches form.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Definition, Module, Op, Region, Value};
use crate::profile::{Amount, Costing};

/// Exits are followed out through this many loops.
const MAX_DEPTH: usize = 64;

/// The blocks of a region by their positions, and the branches between them.
struct Cfg<'m> {
    module: &'m Module,
    blocks: &'m [Block],
    branches: Vec<Option<Op>>,
    successors: Vec<Vec<usize>>,
    predecessors: Vec<Vec<usize>>,
}

/// A loop, by the position of its header.
#[derive(Clone, Default)]
struct Loop {
    /// The blocks that branch back to the header. A block with none heads no loop.
    latches: Vec<usize>,
    /// The blocks that branch out.
    exits: Vec<usize>,
}

/// How often each block runs for one run of the region, if it is reached; and whether some may not be.
pub(super) fn count_block_runs(
    module: &Module,
    costing: &Costing<'_>,
    region: Region,
) -> (SmallVec<Amount, 1>, bool) {
    if module.blocks(region).len() <= 1 {
        return (SmallVec::from([Amount::ONE]), false);
    }
    let cfg = Cfg::new(module, region);
    let (order, mut loops, around) = cfg.loops();
    let outwards = |block: usize| std::iter::successors(Some(block), |&inner| around[inner]).take(MAX_DEPTH);
    for &block in &order {
        for &next in &cfg.successors[block] {
            let left = outwards(block).take_while(|&header| outwards(next).all(|other| other != header));
            left.for_each(|header| loops[header].exits.push(block));
        }
    }
    let (mut runs, mut is_counted) = (vec![Amount::ZERO; cfg.blocks.len()], vec![false; cfg.blocks.len()]);
    // What the blocks inside each loop inherit. A header that tests runs once more than they do.
    let mut inside = runs.clone();
    for &block in &order {
        let outer = around[block].map_or(Amount::ONE, |header| inside[header]);
        let [own, body] = match &loops[block] {
            Loop { latches, .. } if latches.is_empty() => [Amount::ONE; 2],
            Loop { latches, exits } => match (&latches[..], &exits[..]) {
                (&[latch], &[exit]) if exit == latch || exit == block => {
                    let stays = outwards(cfg.successors[exit][0]).any(|header| header == block);
                    let passes = cfg.passes(costing, block, exit, stays);
                    is_counted[exit] = passes.is_some();
                    passes.map_or([Amount::SOME; 2], |passes| {
                        [1.0, f64::from(u8::from(exit == latch))].map(|more| Amount::exactly(passes + more))
                    })
                }
                _ => [Amount::SOME; 2],
            },
        };
        (runs[block], inside[block]) = (outer * own, outer * body);
    }
    // The one way out of a loop is always taken, sooner or later.
    let only_exits = loops.iter().filter(|it| !it.latches.is_empty() && it.exits.len() == 1);
    only_exits.for_each(|it| is_counted[it.exits[0]] |= cfg.successors[it.exits[0]].len() == 2);
    (runs.into(), order.iter().any(|&block| cfg.successors[block].len() > 1 && !is_counted[block]))
}

impl<'m> Cfg<'m> {
    fn new(module: &'m Module, region: Region) -> Self {
        let blocks = module.blocks(region);
        let position: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let branches: Vec<_> = blocks.iter().map(|&block| module.last_op(block)).collect();
        let targets = |branch: &Option<Op>| {
            let targets = branch.iter().flat_map(|&op| module.successors(op));
            targets.filter_map(|block| position.get(block).copied()).collect()
        };
        let successors: Vec<Vec<usize>> = branches.iter().map(targets).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (block, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&next| predecessors[next].push(block));
        }
        Self { module, blocks, branches, successors, predecessors }
    }

    /// The blocks that can be reached, in depth-first order; the loop that each heads; and the header of the
    /// innermost other loop round each. Inner loops are collapsed first, so this is close to linear.
    fn loops(&self) -> (Vec<usize>, Vec<Loop>, Vec<Option<usize>>) {
        let count = self.blocks.len();
        // Each block's descendants are a range of the order.
        let (mut order, mut below) = (vec![0], vec![None; count]);
        let mut path = vec![(0, self.successors[0].iter())];
        below[0] = Some((0, count));
        while let Some((block, rest)) = path.last_mut() {
            match rest.find(|&&next| below[next].is_none()) {
                Some(&next) => {
                    below[next] = Some((order.len(), count));
                    order.push(next);
                    path.push((next, self.successors[next].iter()));
                }
                None => {
                    below[*block] = below[*block].map(|(first, _)| (first, order.len()));
                    path.pop();
                }
            }
        }
        let (mut loops, mut around) = (vec![Loop::default(); count], vec![None; count]);
        let mut collapsed: Vec<usize> = (0..count).collect();
        for &header in order.iter().rev() {
            let is_below = |block: &usize| {
                below[header]
                    .zip(below[*block])
                    .is_some_and(|((first, end), (at, _))| (first..end).contains(&at))
            };
            loops[header].latches = self.predecessors[header].iter().copied().filter(is_below).collect();
            let mut pending = loops[header].latches.clone();
            while let Some(mut block) = pending.pop() {
                while collapsed[block] != block {
                    collapsed[block] = collapsed[collapsed[block]];
                    block = collapsed[block];
                }
                if block != header {
                    (collapsed[block], around[block]) = (header, Some(header));
                    pending.extend(self.predecessors[block].iter().copied().filter(is_below));
                }
            }
        }
        (order, loops, around)
    }

    /// How often in a row the branch that ends `exit` stays in the loop of `header`. `stays` is whether its
    /// first successor does.
    fn passes(&self, costing: &Costing<'_>, header: usize, exit: usize, stays: bool) -> Option<f64> {
        let module = self.module;
        let incoming = |value: Value| {
            let Definition::Argument { index, .. } = module.definition(value) else { return Vec::new() };
            let passed = |&from: &usize| {
                let branch = self.branches[from]?;
                let successor = module.successors(branch).iter().position(|&to| to == self.blocks[header])?;
                costing.get_passed_values(branch, successor).get(index as usize).copied()
            };
            self.predecessors[header].iter().map(passed).collect::<Option<_>>().unwrap_or_default()
        };
        let branch = self.branches[exit].filter(|_| self.successors[exit].len() == 2)?;
        let test = costing.test(*module.operands(branch).first()?, stays, incoming)?;
        let home = match module.definition(test.counter) {
            Definition::Argument { block, .. } => Some(block),
            _ => module.block(module.producer(test.counter)?),
        };
        (home == Some(self.blocks[header])).then_some(test.passes)
    }
}
