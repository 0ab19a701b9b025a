//! Matches blocks by the shape of the branches between them. Most passes keep that, and loops of one kind have
//! little else to tell them apart.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::likeness::bit;
use super::net::Net;
use super::pairing::Pairing;
use crate::ir::Block;

/// The nodes of a block that its place among the others decides.
struct Outline {
    block: Option<Block>,
    arguments: SmallVec<u32, 2>,
    last: u32,
    /// The texts of its other ops, as a set.
    prints: u64,
}

fn outlines(net: &Net<'_>, owner: u32) -> Vec<Outline> {
    let (module, mut outlines) = (net.module(), Vec::<Outline>::new());
    for id in net.children(owner) {
        let argument = net[id].argument;
        let block = argument.map_or(module.block(net[id].op), |value| module.value_block(value));
        if outlines.last().is_none_or(|outline| outline.block != block) {
            outlines.push(Outline { block, arguments: SmallVec::new(), last: id, prints: 0 });
        }
        let outline = outlines.last_mut().expect("there is one now");
        outline.arguments.extend(argument.map(|_| id));
        let earlier = std::mem::replace(&mut outline.last, id);
        if earlier != id && net[earlier].argument.is_none() {
            outline.prints |= bit(net[earlier].print);
        }
    }
    outlines
}

/// For each block, the positions of those that it branches to. A pass may invert a test, so they are sorted.
fn shape(net: &Net<'_>, outlines: &[Outline]) -> Vec<SmallVec<Option<usize>, 2>> {
    let positions: FxHashMap<_, _> = outlines.iter().map(|outline| outline.block).zip(0..).collect();
    let targets = |outline: &Outline| {
        let successors = net.module().successors(net[outline.last].op).iter();
        let mut targets: SmallVec<_, 2> =
            successors.map(|&block| positions.get(&Some(block)).copied()).collect();
        targets.sort_unstable();
        targets
    };
    outlines.iter().map(targets).collect()
}

impl Pairing<'_> {
    /// If the blocks in two nodes branch to each other in the same way, matches their arguments and branches.
    pub fn match_blocks(&mut self, old: u32, new: u32) {
        let has_branches = |net: &Net<'_>, id: u32| {
            let module = net.module();
            module.regions(net[id].op).iter().any(|&region| module.blocks(region).len() > 1)
        };
        if !has_branches(&self.before, old) || !has_branches(&self.after, new) {
            return;
        }
        let (olds, news) = (outlines(&self.before, old), outlines(&self.after, new));
        if shape(&self.before, &olds) != shape(&self.after, &news) {
            return;
        }
        // Blocks and arguments can also change places. Then they have nothing in common with what stands in theirs.
        let agree = |a: u64, b: u64| a == 0 || b == 0 || a & b != 0;
        let users =
            |net: &Net<'_>, id: u32| net.users[id].iter().fold(0, |set, &user| set | bit(net[user].print));
        for (old, new) in olds.into_iter().zip(news).filter(|(old, new)| agree(old.prints, new.prints)) {
            let is_parallel = old.arguments.len() == new.arguments.len();
            let arguments = old.arguments.into_iter().zip(new.arguments).filter(|_| is_parallel);
            for (old, new) in arguments.chain([(old.last, new.last)]) {
                if self.read_alike(old, new) && agree(users(&self.before, old), users(&self.after, new)) {
                    self.join_neighbours(old, new);
                }
            }
        }
    }
}
