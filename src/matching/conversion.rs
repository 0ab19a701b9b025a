//! Matches a kernel that was converted as a whole to another dialect, block by block. No op is left to anchor
//! the other steps, and the many similar ops of such code mislead them.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Method;
use super::likeness::{SHAPE_CATEGORY, mnemonic};
use super::net::{NONE, Net, has_opaque_body};
use super::pairing::Pairing;
use super::segments::{Input, NewOp, OldOp, assign_segments};
use super::spread::MAX_NEIGHBOURS;
use crate::ir::Value;
use crate::task::Cancelled;

/// How many ops other than constants a function needs. The other steps match fewer ones well.
const MIN_OP_COUNT: usize = 8;

/// The nodes directly in one block.
#[derive(Default)]
struct BlockNodes {
    arguments: Vec<u32>,
    /// Without leaves. The last is the terminator.
    ops: Vec<u32>,
}

/// The body of a function.
struct Body {
    blocks: Vec<BlockNodes>,
    /// The node that defines each value, other than a leaf. Unlike [`Net::inputs`], it ignores buffer writes.
    producers: FxHashMap<Value, u32>,
}

impl Body {
    fn new(net: &Net<'_>, root: u32) -> Self {
        let module = net.module();
        let mut body = Self { blocks: Vec::new(), producers: FxHashMap::default() };
        let mut current_block = None;
        for id in net.children(root).filter(|&id| !net.is_leaf(id)) {
            let node = &net[id];
            let block = node.argument.map_or(module.block(node.op), |value| module.value_block(value));
            if current_block != Some(block) {
                current_block = Some(block);
                body.blocks.push(BlockNodes::default());
            }
            let nodes = body.blocks.last_mut().expect("a block was pushed for the first node");
            if let Some(argument) = node.argument {
                nodes.arguments.push(id);
                body.producers.insert(argument, id);
            } else {
                nodes.ops.push(id);
                body.producers.extend(module.results(node.op).map(|result| (result, id)));
            }
        }
        body
    }

    /// The producers of the operands of the op `id`, and of the ops in its regions.
    fn list_producers(&self, net: &Net<'_>, id: u32) -> impl Iterator<Item = u32> {
        let ops = (id..net[id].end).filter(|&inner| net[inner].argument.is_none());
        let operands = ops.flat_map(|inner| net.module().operands(net[inner].op));
        operands.filter_map(|operand| self.producers.get(operand).copied()).take(MAX_NEIGHBOURS)
    }

    fn iterate_ops(&self) -> impl Iterator<Item = u32> {
        self.blocks.iter().flat_map(|block| block.ops.iter().copied())
    }
}

fn is_foldable(net: &Net<'_>, id: u32) -> bool {
    net[id].argument.is_none()
        && (net[id].is_aux || net.document.meanings.category(net[id].op) == Some(SHAPE_CATEGORY))
}

impl<'d> Pairing<'d> {
    /// Matches the ops of each function that was converted as a whole.
    pub fn match_conversions(&mut self) -> Result<(), Cancelled> {
        for scope in 0..self.before.roots.len() {
            self.cancellation.check()?;
            let (old_root, new_root) = (self.before.roots[scope], self.after.roots[scope]);
            if old_root == NONE || new_root == NONE || !self.is_converted(old_root, new_root)? {
                continue;
            }
            let (old_body, new_body) = (Body::new(&self.before, old_root), Body::new(&self.after, new_root));
            let old_count = old_body.iterate_ops().count();
            let has_grown = MIN_OP_COUNT <= old_count && old_count <= new_body.iterate_ops().count();
            if !has_grown || old_body.blocks.len() != new_body.blocks.len() {
                continue;
            }
            for index in 0..old_body.blocks.len() {
                self.match_converted_block(&old_body, &new_body, index)?;
            }
        }
        Ok(())
    }

    /// Whether the two functions share no op name and the new one has no regions. Opaque bodies and symbol
    /// references are better evidence than position, so the old function must have none.
    fn is_converted(&self, old_root: u32, new_root: u32) -> Result<bool, Cancelled> {
        let (before, after) = (&self.before, &self.after);
        let is_op = |net: &Net<'_>, id: u32| net[id].argument.is_none() && !net.is_leaf(id);
        let mut old_names = FxHashSet::default();
        for old in before.children(old_root).filter(|&old| is_op(before, old)) {
            self.cancellation.check()?;
            let op = before[old].op;
            if has_opaque_body(before.document, op) || before.module().names_symbol(op) {
                return Ok(false);
            }
            if before.has_results(old) {
                if self.fate(old).is_some() {
                    return Ok(false);
                }
                old_names.insert(before.name(old));
            }
        }
        for new in after.children(new_root).filter(|&new| is_op(after, new)) {
            self.cancellation.check()?;
            if !after.module().regions(after[new].op).is_empty() || old_names.contains(after.name(new)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn match_converted_block(
        &mut self,
        old_body: &Body,
        new_body: &Body,
        index: usize,
    ) -> Result<(), Cancelled> {
        let (old_block, new_block) = (&old_body.blocks[index], &new_body.blocks[index]);
        if old_block.arguments.len() == new_block.arguments.len() {
            for (&old, &new) in old_block.arguments.iter().zip(&new_block.arguments) {
                self.join(old, new, Method::Neighbour);
            }
        }
        let (Some((&old_end, old_ops)), Some((&new_end, new_ops))) =
            (old_block.ops.split_last(), new_block.ops.split_last())
        else {
            return Ok(());
        };
        self.join(old_end, new_end, Method::Resemblance);
        let open_olds = old_ops.iter().filter(|&&old| self.fate(old).is_none());
        let olds: Vec<_> = open_olds.map(|&old| self.describe_old_op(old_body, old)).collect();
        let new_nodes: Vec<_> = new_ops.iter().copied().filter(|&new| self.origin(new).is_none()).collect();
        if olds.is_empty() || new_nodes.is_empty() {
            return Ok(());
        }
        let news: Vec<_> =
            new_nodes.iter().map(|&new| self.describe_new_op(new_body, &new_nodes, new)).collect();
        let origins = assign_segments(&olds, &news, self.cancellation)?;
        // The last op of a segment gives the result, so it is linked first.
        for (&new, &origin) in new_nodes.iter().zip(&origins).rev() {
            let old = olds[origin].node;
            let method = if self.fate(old).is_none() { Method::Resemblance } else { Method::Expansion };
            self.link(old, new, method);
        }
        Ok(())
    }

    fn describe_old_op(&self, body: &Body, old: u32) -> OldOp<'d> {
        let before = &self.before;
        // Where a producer is folded away, the lowering uses that producer's inputs.
        let mut dependencies: SmallVec<u32, 4> = body.list_producers(before, old).collect();
        for index in 0..MAX_NEIGHBOURS {
            let Some(&producer) = dependencies.get(index) else { break };
            if is_foldable(before, producer) {
                dependencies.extend(body.list_producers(before, producer));
            }
        }
        OldOp {
            node: old,
            mnemonic: mnemonic(before.name(old)),
            category: before.document.meanings.category(before[old].op),
            location_hash: before[old].place,
            is_foldable: is_foldable(before, old),
            dependencies,
        }
    }

    /// `new_nodes` are the open ops of the block of `new`, in order.
    fn describe_new_op(&self, body: &Body, new_nodes: &[u32], new: u32) -> NewOp<'d> {
        let after = &self.after;
        let inputs =
            body.list_producers(after, new).filter_map(|producer| match new_nodes.binary_search(&producer) {
                Ok(index) => (producer < new).then_some(Input::Local(index)),
                Err(_) => self.origin(producer).map(Input::Matched),
            });
        NewOp {
            mnemonic: mnemonic(after.name(new)),
            category: after.document.meanings.category(after[new].op),
            location_hash: after[new].place,
            has_constant_operands: body.list_producers(after, new).next().is_none(),
            inputs: inputs.collect(),
        }
    }
}
