//! The table of where the work is, for the window and the command line.

use super::hierarchy::{GroupKind, Hierarchy, Item, ROOT};
use super::{Cost, Document, Ledger, Metric};

/// What the rows of the table are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Ranked {
    /// The ops that do work themselves, in the function and in those that it calls
    #[default]
    Ops,
    /// Layers, loops and the other groups
    Groups,
    /// Calls of kernels, with the layers and ops that each holds
    Dispatches,
}

impl Ledger {
    /// The rows, with the greatest figure first and those that have none last.
    pub fn ranking(
        &self,
        document: &Document,
        hierarchy: &Hierarchy,
        rows: Ranked,
        by: &Metric,
    ) -> Vec<Item> {
        let figure = |item| self.reading(by, item).map_or(f64::MIN, |it| it.value);
        let rows = self.rows(document, hierarchy, rows, by);
        let mut keyed: Vec<(f64, Item)> = rows.into_iter().map(|item| (figure(item), item)).collect();
        keyed.sort_by(|a, b| b.0.total_cmp(&a.0));
        keyed.into_iter().map(|(_, item)| item).collect()
    }

    /// The same rows, unsorted.
    pub fn rows(&self, document: &Document, hierarchy: &Hierarchy, rows: Ranked, by: &Metric) -> Vec<Item> {
        match rows {
            Ranked::Ops => {
                let functions = self.costs.reached_from(hierarchy.function);
                let ops = functions.into_iter().flat_map(|function| function.ops(&document.module));
                let counts = |&op: &_| {
                    let has_number =
                        matches!(by, Metric::Column(..)) && self.reading(by, Item::Op(op)).is_some();
                    has_number || self.costs.own(document, op) != Cost::default() && document.whole(op) == op
                };
                ops.filter(counts).map(Item::Op).collect()
            }
            Ranked::Groups => {
                let groups = hierarchy.walk(Item::Group(ROOT)).skip(1).filter(|item| item.group().is_some());
                let is_op = |item| hierarchy.op(item).is_some_and(|op| document.meanings.is_opaque(op));
                groups
                    .filter(|&item| !is_op(item))
                    .map(|item| hierarchy.op(item).map_or(item, Item::Op))
                    .collect()
            }
            Ranked::Dispatches => {
                self.costs.dispatches(document, hierarchy.function).into_iter().map(Item::Op).collect()
            }
        }
    }
}

/// The scopes round an item, outermost first: `layer3/attention`.
pub fn scope_path(hierarchy: &Hierarchy, item: Item) -> String {
    let groups = hierarchy.ancestors(item.op().map_or(item, |op| hierarchy.item(op)));
    let scopes = groups.filter(|&group| hierarchy[group].kind == GroupKind::Scope);
    let mut names: Vec<&str> = scopes.map(|group| &*hierarchy[group].title).collect();
    names.reverse();
    names.join("/")
}
