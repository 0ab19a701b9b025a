//! Builds the groups from the inside out: regions, blocks, then location scopes.

use std::hash::BuildHasher;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::nodes::{Members, Node};
use super::scopes::{OUTERMOST, Scope, Scopes};
use super::{Group, GroupData, GroupKind, Item, ROOT, stem};
use crate::analysis::{Document, Function, MemoryEdge};
use crate::ir::{Block, EntityRef, Op, Region};
use crate::task::{Cancellation, Cancelled};

/// A nested block with fewer ops than this is easier to read without groups.
const FEW_OPS: usize = 12;

pub struct Builder<'d> {
    pub document: &'d Document,
    pub memory: &'d [MemoryEdge],
    pub scopes: Scopes<'d>,
    pub groups: PrimaryMap<Group, GroupData>,
    /// Each op's position in its block, counting the arguments that move.
    pub slot_of_op: SecondaryMap<Op, u32>,
    /// The groups of ops with regions, made before their blocks are.
    bodies: FxHashMap<Op, Node>,
    cancellation: &'d Cancellation,
}

pub fn groups(
    document: &Document,
    function: Function,
    memory: &[MemoryEdge],
    cancellation: &Cancellation,
) -> Result<PrimaryMap<Group, GroupData>, Cancelled> {
    let module = &document.module;
    let (groups, slot_of_op, bodies) = Default::default();
    let mut builder =
        Builder { document, memory, scopes: Scopes::new(document), groups, slot_of_op, bodies, cancellation };
    builder.group(GroupKind::Region, "".into(), Vec::new());
    for op in function.ops(module).rev().filter(|&op| module.descendants(op).len() > 0) {
        cancellation.check()?;
        let inside = builder.regions(op, false);
        let mut node = builder.group(GroupKind::Op(op), "".into(), inside);
        node.ops += 1;
        node.likeness ^= module.name_id(op).index() as u64;
        builder.groups.values_mut().next_back().expect("it was just made").ops += 1;
        builder.bodies.insert(op, node);
    }
    let inside = match function {
        Function::Body(op) => builder.regions(op, true),
        Function::TopLevel => {
            let members = builder.members(None, &[], &module.top_level().collect::<Vec<_>>());
            builder.by_scope(members)
        }
    };
    cancellation.check()?;
    builder.group(GroupKind::Region, function.title(module).into(), inside);
    let mut groups: Vec<GroupData> = builder.groups.into_iter().map(|(_, group)| group).collect();
    groups.swap_remove(ROOT.index());
    Ok(groups.into_iter().collect())
}

impl Builder<'_> {
    pub fn op(&mut self, op: Op) -> Node {
        let leaf = || Node::leaf(Item::Op(op), self.document.module.name_id(op).index() as u64 + 1);
        self.bodies.remove(&op).unwrap_or_else(leaf)
    }

    pub fn group(&mut self, kind: GroupKind, title: Arc<str>, inside: Vec<Node>) -> Node {
        let holds_blocks = |group: Group| match self.groups[group].kind {
            GroupKind::Block(_) => true,
            GroupKind::Op(_) | GroupKind::Region => false,
            _ => self.groups[group].control_flow,
        };
        let control_flow = inside.iter().filter_map(Node::group).any(holds_blocks);
        let ops = inside.iter().map(|node| node.ops).sum();
        let name = if kind == GroupKind::Scope { stem(&title) } else { String::new() };
        let likeness = inside
            .iter()
            .fold(FxBuildHasher.hash_one(name), |all, node| FxBuildHasher.hash_one((all, node.likeness)));
        let children = inside.into_iter().flat_map(|node| node.items).collect();
        let group = self.groups.push(GroupData { kind, title, parent: ROOT, children, ops, control_flow });
        Node { items: SmallVec::from([Item::Group(group)]), likeness, ops }
    }

    fn regions(&mut self, op: Op, is_function: bool) -> Vec<Node> {
        let module = &self.document.module;
        if let &[region] = module.regions(op) {
            return self.region(region, is_function);
        }
        let regions =
            module.regions(op).iter().enumerate().filter(|(_, region)| !module.blocks(**region).is_empty());
        let wrap = |(index, &region): (usize, &Region)| {
            // Custom syntax names a region in the words before its brace: `else {`, `case 1 {`.
            let before =
                &module.text()[module.span(op).start as usize..module.region_span(region).start as usize];
            let words = before.trim_end().rsplit(['}', '\n']).next().unwrap_or("").trim();
            let is_name =
                (1..20).contains(&words.len()) && words.chars().all(|c| c.is_alphanumeric() || c == ' ');
            let title = if is_name { words.to_owned() } else { format!("region {index}") };
            let inside = self.region(region, false);
            self.group(GroupKind::Region, title.into(), inside)
        };
        regions.map(wrap).collect()
    }

    fn region(&mut self, region: Region, is_function: bool) -> Vec<Node> {
        let module = &self.document.module;
        if let &[block] = module.blocks(region) {
            let ops: Vec<Op> = module.block_ops(block).collect();
            if !is_function && ops.len() < FEW_OPS {
                return self.plainly(block);
            }
            let (leading, moving) =
                module.arguments(block).split_at(if is_function { 0 } else { module.arguments(block).len() });
            let members = self.members(Some(block), moving, &ops);
            let leading = leading.iter().map(|&value| Node::leaf(Item::Argument(value), 0));
            return leading.chain(self.by_scope(members)).collect();
        }
        let (mut nodes, mut scopes) = (Vec::new(), Vec::new());
        for &block in module.blocks(region) {
            let inside = self.plainly(block);
            let title = Some(module.block_label(block)).filter(|label| !label.is_empty()).unwrap_or("entry");
            nodes.push(self.group(GroupKind::Block(block), title.into(), inside));
            scopes.push(module.last_op(block).and_then(|terminator| self.scopes.of(terminator)));
        }
        let members = Members::in_sequence(nodes, self.fill_scopes(&scopes));
        self.by_scope(members)
    }

    fn plainly(&mut self, block: Block) -> Vec<Node> {
        let module = &self.document.module;
        let arguments = module.arguments(block).iter().map(|&value| Node::leaf(Item::Argument(value), 0));
        arguments.chain(module.block_ops(block).map(|op| self.op(op))).collect()
    }

    fn by_scope(&mut self, mut members: Members) -> Vec<Node> {
        // A scope that holds nearly everything, such as `jit(f)`, would only be a frame round the picture.
        let mut outer = OUTERMOST;
        let named: Vec<Scope> = members.scopes.iter().copied().filter(|&scope| scope != OUTERMOST).collect();
        while let Some(step) = named.get(named.len() / 2).and_then(|&scope| self.scopes.step(outer, scope))
            && self.scopes.common(step, outer) == outer
            && 20 * named.iter().filter(|&&scope| self.scopes.step(outer, scope) == Some(step)).count()
                >= 19 * named.len()
        {
            outer = step;
        }
        let all: Vec<u32> = (0..members.nodes.len() as u32).collect();
        let mut turns = vec![0; all.len()];
        self.split(&mut members, &all, outer, &mut turns)
    }

    /// Groups `some` members by the scope after `outer` in their paths.
    ///
    /// A scope can be left and entered again, so it is cut into runs. Runs take even turns, in order, and a
    /// member joins its scope's last run only if nothing it depends on has a later turn. Members in `outer`
    /// itself take the odd turn after their producers. All turns are 0 again on return.
    fn split(&mut self, members: &mut Members, some: &[u32], outer: Scope, turns: &mut [u32]) -> Vec<Node> {
        if self.cancellation.is_cancelled() {
            return Vec::new();
        }
        let mut runs: Vec<(Scope, Vec<u32>)> = Vec::new();
        let mut last_run: FxHashMap<Scope, u32> = FxHashMap::default();
        let mut nodes = Vec::new();
        for &member in some {
            let earliest =
                members.producers[member].iter().map(|&other| turns[other as usize]).max().unwrap_or(0);
            turns[member as usize] = match self.scopes.step(outer, members.scopes[member as usize]) {
                None => {
                    nodes.push((earliest | 1, std::mem::take(&mut members.nodes[member as usize])));
                    earliest | 1
                }
                Some(scope) => {
                    let turn = last_run.entry(scope).or_default();
                    if *turn < earliest.max(1) {
                        runs.push((scope, Vec::new()));
                        *turn = 2 * runs.len() as u32;
                    }
                    runs[*turn as usize / 2 - 1].1.push(member);
                    *turn
                }
            };
        }
        some.iter().for_each(|&member| turns[member as usize] = 0);
        for (index, (scope, run)) in runs.into_iter().enumerate() {
            let inside = self.split(members, &run, scope, turns);
            nodes.push((2 * index as u32 + 2, self.scope_group(scope, inside)));
        }
        nodes.sort_by_key(|&(turn, _)| turn);
        self.fold(nodes.into_iter().map(|(_, node)| node).collect())
    }

    /// A scope's group. One that would hold nothing but another scope takes that one's place.
    fn scope_group(&mut self, scope: Scope, mut inside: Vec<Node>) -> Node {
        let name = self.scopes.name(scope).clone();
        if let [only] = &inside[..]
            && let Some(group) = only.group().filter(|&group| self.groups[group].kind == GroupKind::Scope)
        {
            self.groups[group].title = format!("{name}/{}", self.groups[group].title).into();
            return inside.remove(0);
        }
        self.group(GroupKind::Scope, name, inside)
    }
}
