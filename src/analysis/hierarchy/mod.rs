//! How the ops of a function nest: in regions and blocks, location scopes, patterns and repeats.
//!
//! Groups are made so that closing any of them keeps the flow downward: no path leaves one and comes back.

mod builder;
mod members;
mod nodes;
mod repeats;
mod scopes;

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{Document, Function, MemoryEdge};
use crate::ir::{Block, Definition, Module, Op, Value};
use crate::task::{Cancellation, Cancelled};

/// A set of ops that can be shown as one box.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group(u32);
entity_impl!(Group, "group");

/// The group that is the function itself.
pub const ROOT: Group = Group(0);

/// Something that can be a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// An op whose regions, if it has any, are not looked into.
    Op(Op),
    /// An argument of the function or of a block.
    Argument(Value),
    /// A group.
    Group(Group),
}

impl Item {
    /// What defines a value.
    pub fn defining(module: &Module, value: Value) -> Option<Self> {
        match module.definition(value) {
            Definition::Result { op, .. } => Some(Self::Op(op)),
            Definition::Argument { .. } => Some(Self::Argument(value)),
            Definition::Undefined => None,
        }
    }

    /// The op that it is, or whose argument it is.
    pub fn owner(self, module: &Module) -> Option<Op> {
        match self {
            Self::Argument(value) => module.value_owner(value),
            other => other.op(),
        }
    }

    /// Whether it is an op inside a function, or an argument of that function or of such an op.
    pub fn is_in(self, module: &Module, function: Function) -> bool {
        let Some((owner, whole)) = self.owner(module).map(|owner| (owner, function.op())) else {
            return false;
        };
        whole.is_none_or(|whole| module.contains(whole, owner) || whole == owner && self.op().is_none())
    }

    /// The op that it is, if it is no group.
    pub fn op(self) -> Option<Op> {
        if let Self::Op(op) = self { Some(op) } else { None }
    }

    /// The group that it is.
    pub fn group(self) -> Option<Group> {
        match self {
            Self::Group(group) => Some(group),
            _ => None,
        }
    }
}

/// Why ops belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKind {
    /// Their locations name one scope.
    Scope,
    /// A profile's pattern matched them, and gave this colour.
    Pattern([u8; 3]),
    /// This many like things follow each other.
    Repeat(u32),
    /// They follow each other: one turn of a repeat, or a stretch of a long function.
    Stretch,
    /// They are in this op's regions.
    Op(Op),
    /// They are in one of an op's several regions.
    Region,
    /// They are in one of a region's several blocks.
    Block(Block),
}

/// What a group is and holds.
#[derive(Clone, Debug)]
pub struct GroupData {
    /// Why it exists.
    pub kind: GroupKind,
    /// Its name. Empty for the group of an op, which goes by the op's.
    pub title: Arc<str>,
    /// The group that holds it. The root holds itself.
    pub parent: Group,
    /// What it holds, producers before their users.
    pub children: Vec<Item>,
    /// How many ops it stands for, at any depth.
    pub ops: u32,
    /// Its children are blocks, or groups of blocks.
    pub control_flow: bool,
}

/// The tree of groups in one function.
pub struct Hierarchy {
    /// The function.
    pub function: Function,
    groups: PrimaryMap<Group, GroupData>,
    parent_of_op: SecondaryMap<Op, Group>,
    parent_of_argument: FxHashMap<Value, Group>,
    group_of_op: FxHashMap<Op, Group>,
}

impl Hierarchy {
    /// Finds every group in a function. `memory` is its [`memory_edges`](super::memory_edges).
    pub fn new(
        document: &Document,
        function: Function,
        memory: &[MemoryEdge],
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        Ok(Self::linked(function, builder::groups(document, function, memory, cancellation)?))
    }

    /// The function's own arguments and ops, with no groups.
    pub fn flat(module: &Module, function: Function) -> Self {
        let mut items = Vec::new();
        for block in function.op().into_iter().flat_map(|op| module.op_blocks(op)) {
            items.extend(module.arguments(block).iter().map(|&value| Item::Argument(value)));
            items.extend(module.block_ops(block).map(Item::Op));
        }
        if function == Function::TopLevel {
            items.extend(module.top_level().map(Item::Op));
        }
        Self::with_no_groups(module, function, items)
    }

    /// Just these ops and arguments of a function, with no groups. Those inside another, or of another
    /// function, are left out.
    pub fn of_items(module: &Module, function: Function, items: impl IntoIterator<Item = Item>) -> Self {
        let position = |item: Item| match item {
            Item::Op(op) => Some((module.span(op).start, item)),
            Item::Argument(value) => Some((module.value_span(value).start, item)),
            Item::Group(_) => None,
        };
        let mut items: Vec<(u32, Item)> =
            items.into_iter().filter(|item| item.is_in(module, function)).filter_map(position).collect();
        items.sort_by_key(|&(start, _)| start);
        items.dedup();
        let mut covered = 0;
        items.retain(|&(start, item)| {
            let is_outside = start >= covered;
            if let (Item::Op(op), true) = (item, is_outside) {
                covered = module.span(op).end;
            }
            is_outside
        });
        Self::with_no_groups(module, function, items.into_iter().map(|(_, item)| item).collect())
    }

    fn with_no_groups(module: &Module, function: Function, children: Vec<Item>) -> Self {
        let ops = function.ops(module).len() as u32;
        let title = function.title(module).into();
        let root =
            GroupData { kind: GroupKind::Region, title, parent: ROOT, children, ops, control_flow: false };
        Self::linked(function, [root].into_iter().collect())
    }

    fn linked(function: Function, mut groups: PrimaryMap<Group, GroupData>) -> Self {
        let (mut parent_of_op, mut parent_of_argument) = (SecondaryMap::new(), FxHashMap::default());
        let mut group_of_op = FxHashMap::default();
        for parent in groups.keys().skip(1) {
            for index in 0..groups[parent].children.len() {
                match groups[parent].children[index] {
                    Item::Op(op) => parent_of_op[op] = parent,
                    Item::Argument(value) => _ = parent_of_argument.insert(value, parent),
                    Item::Group(group) => groups[group].parent = parent,
                }
            }
            if let GroupKind::Op(op) = groups[parent].kind {
                group_of_op.insert(op, parent);
            }
        }
        Self { function, groups, parent_of_op, parent_of_argument, group_of_op }
    }

    /// How many groups there are, the root included.
    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// The item that is this op: a group, if its regions can be opened.
    pub fn item(&self, op: Op) -> Item {
        self.group_of_op.get(&op).map_or(Item::Op(op), |&group| Item::Group(group))
    }

    /// The op that an item is.
    pub fn op(&self, item: Item) -> Option<Op> {
        match item {
            Item::Op(op) => Some(op),
            Item::Group(group) => match self[group].kind {
                GroupKind::Op(op) => Some(op),
                _ => None,
            },
            Item::Argument(_) => None,
        }
    }

    /// The groups round an item, innermost first, without the root.
    pub fn ancestors(&self, item: Item) -> impl Iterator<Item = Group> {
        let parent = match item {
            Item::Op(op) => self.parent_of_op[op],
            Item::Argument(value) => self.parent_of_argument.get(&value).copied().unwrap_or(ROOT),
            Item::Group(group) => self[group].parent,
        };
        std::iter::successors(Some(parent), |&group| Some(self[group].parent))
            .take_while(|&group| group != ROOT)
    }

    /// An item itself if it is no group; else the first op in it.
    pub fn first_leaf(&self, item: Item) -> Option<Item> {
        if item.group().is_none() {
            Some(item)
        } else {
            self.walk(item).find_map(|item| self.op(item)).map(Item::Op)
        }
    }

    /// An item and everything inside it, parents before their children.
    pub fn walk(&self, item: Item) -> impl Iterator<Item = Item> {
        let mut pending: smallvec::SmallVec<Item, 8> = [item].into();
        std::iter::from_fn(move || {
            let item = pending.pop()?;
            if let Item::Group(group) = item {
                pending.extend(self[group].children.iter().rev().copied());
            }
            Some(item)
        })
    }
}

impl std::ops::Index<Group> for Hierarchy {
    type Output = GroupData;

    fn index(&self, group: Group) -> &GroupData {
        &self.groups[group]
    }
}

/// A title without its numbers: what `layer7` and `layer8` have in common.
pub fn stem(title: &str) -> String {
    let name = title.split(" ×").next().unwrap_or(title);
    let stem: String = name.chars().filter(|c| !c.is_ascii_digit()).collect();
    stem.trim_matches(|c: char| "._-– ".contains(c)).to_owned()
}
