//! What is selected in a view.

use crate::analysis::hierarchy::{Hierarchy, Item};
use crate::graph::EdgeId;
use crate::ir::Op;

/// The selected items of one view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// The items, with the primary one last. An op with regions is an [`Item::Op`], open or not.
    pub items: Vec<Item>,
    /// What the selection became in other functions. It is carried through later steps, as it may come back.
    pub items_elsewhere: Vec<Item>,
    /// The selected edge, whose two ends are then the items.
    pub edge: Option<EdgeId>,
}

impl Selection {
    /// A selection of `items`.
    pub fn new(items: Vec<Item>) -> Self {
        Self { items, ..Self::default() }
    }

    /// The item that was selected last.
    pub fn get_primary(&self) -> Option<Item> {
        self.items.last().copied()
    }

    /// The first op or argument in the primary item.
    pub fn get_primary_leaf(&self, hierarchy: &Hierarchy) -> Option<Item> {
        hierarchy.first_leaf(self.get_primary()?)
    }

    /// The ops and arguments that the items stand for.
    pub fn list_leaves(&self, hierarchy: &Hierarchy) -> Vec<Item> {
        let to_leaf =
            |item: Item| hierarchy.op(item).map(Item::Op).or(item.group().is_none().then_some(item));
        self.items.iter().flat_map(|&item| hierarchy.walk(item)).filter_map(to_leaf).collect()
    }

    /// The ops among those leaves.
    pub fn list_ops(&self, hierarchy: &Hierarchy) -> Vec<Op> {
        self.list_leaves(hierarchy).into_iter().filter_map(Item::op).collect()
    }
}
