//! A folding tree of items, which follows the selection.

use egui::Ui;
use rustc_hash::FxHashSet;

use crate::analysis::hierarchy::{Item, ROOT};
use crate::app::ViewCommand;
use crate::graph::{Subject, grouped_digits};
use crate::input::FileSystem;
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, AsyncMemo, ChangeDetector, Memo};
use crate::ui::widgets::{Row, list};

/// Which tree.
#[derive(Clone, Copy, PartialEq)]
pub enum Nesting {
    /// The groups of the function that is shown.
    Groups,
    /// Every op of the module, in its regions.
    Regions,
}

#[derive(Clone, Copy)]
struct TreeRow {
    depth: usize,
    item: Item,
}

struct FilteredRows {
    subject: ArcKey<Subject>,
    rows: Vec<TreeRow>,
}

#[derive(Default)]
pub struct Tree {
    subject: ChangeDetector<ArcKey<Subject>>,
    followed: ChangeDetector<Option<Item>>,
    expanded: FxHashSet<Item>,
    /// The rows without a filter, for a number of folds made.
    rows: Memo<u64, Vec<TreeRow>>,
    filtered_rows: AsyncMemo<(ArcKey<Subject>, String), FilteredRows>,
    folds: u64,
}

impl Nesting {
    fn children(self, subject: &Subject, item: Option<Item>) -> Vec<Item> {
        let (module, hierarchy) = (&subject.document.module, &subject.hierarchy);
        match (self, item) {
            (Self::Groups, None | Some(Item::Group(_))) => {
                let mut groups = hierarchy[item.and_then(Item::group).unwrap_or(ROOT)].children.clone();
                groups.retain(|child| child.group().is_some());
                groups
            }
            (Self::Regions, None) => module.top_level().map(Item::Op).collect(),
            (Self::Regions, Some(Item::Op(op))) => module.children(op).map(Item::Op).collect(),
            _ => Vec::new(),
        }
    }

    fn has_children(self, subject: &Subject, item: Item) -> bool {
        match item {
            Item::Group(group) => {
                subject.hierarchy[group].children.iter().any(|child| child.group().is_some())
            }
            _ => item.op().is_some_and(|op| subject.document.module.descendants(op).len() > 0),
        }
    }

    /// The row for a selected item, then the rows above it.
    fn path(self, subject: &Subject, item: Item) -> Vec<Item> {
        match self {
            Self::Regions => subject.document.module.outwards(item.op()).map(Item::Op).collect(),
            Self::Groups => {
                let item = item.op().map_or(item, |op| subject.hierarchy.item(op));
                item.group().into_iter().chain(subject.hierarchy.ancestors(item)).map(Item::Group).collect()
            }
        }
    }
}

impl Tree {
    /// With a `filter`, shows the items whose names contain it and those above them.
    pub fn ui(&mut self, ui: &mut Ui, nesting: Nesting, filter: &str, context: &mut PanelContext) {
        let subject = &context.displayed.view.subject;
        if self.subject.update(ArcKey::new(subject)) {
            let function = subject.hierarchy.function.op().filter(|_| nesting == Nesting::Regions);
            self.expanded = function.into_iter().flat_map(|op| nesting.path(subject, Item::Op(op))).collect();
            self.folds += 1;
        }
        let selected = context.displayed.selection.get_primary();
        let path = selected.map_or(Vec::new(), |item| nesting.path(subject, item));
        let is_new_selection = self.followed.update(selected);
        if is_new_selection && path.iter().skip(1).any(|item| !self.expanded.contains(item)) {
            self.expanded.extend(&path[1..]);
            self.folds += 1;
        }
        let rows: &[TreeRow] = if filter.is_empty() {
            self.rows.get(self.folds, || list_rows(subject, nesting, "", &self.expanded))
        } else {
            let prepare = || {
                let subject = subject.clone();
                let filter = filter.to_owned();
                move |_: &dyn FileSystem| {
                    let rows = list_rows(&subject, nesting, &filter, &FxHashSet::default());
                    FilteredRows { subject: ArcKey::new(&subject), rows }
                }
            };
            self.filtered_rows.get(context.jobs, (ArcKey::new(subject), filter.to_owned()), prepare);
            // The rows of the previous filter stay until the next are ready.
            match self.filtered_rows.get_latest() {
                Some(latest) if latest.subject == ArcKey::new(subject) => &latest.rows,
                _ => return,
            }
        };
        if rows.is_empty() {
            ui.weak(if filter.is_empty() { "There are none." } else { "Nothing matches." });
        }
        let revealed_index =
            if is_new_selection { rows.iter().position(|row| Some(&row.item) == path.first()) } else { None };
        list(ui, "tree", rows.len(), f32::INFINITY, revealed_index, |ui, index| {
            let TreeRow { depth, item } = rows[index];
            let aside = match item {
                Item::Group(group) => grouped_digits(subject.hierarchy[group].ops.into()),
                _ => item.op().map_or(String::new(), |op| subject.document.module.line(op).to_string()),
            };
            let is_expanded = (filter.is_empty() && nesting.has_children(subject, item))
                .then(|| self.expanded.contains(&item));
            let row = Row {
                text: &subject.describe_item(item),
                aside: &aside,
                depth: if is_expanded.is_some() { depth } else { depth + 1 },
                is_selected: Some(&item) == path.first(),
                is_expanded,
                is_faint: false,
            };
            let response = row.ui(ui);
            if response.is_toggled || response.row.double_clicked() {
                self.folds += 1;
                if !self.expanded.remove(&item) {
                    self.expanded.insert(item);
                }
            } else if response.row.clicked() {
                context.send(ViewCommand::GoTo(vec![subject.hierarchy.op(item).map_or(item, Item::Op)]));
            }
        });
    }
}

fn list_rows(subject: &Subject, nesting: Nesting, filter: &str, expanded: &FxHashSet<Item>) -> Vec<TreeRow> {
    let filter = filter.to_lowercase();
    let mut rows: Vec<TreeRow> = Vec::new();
    let mut kept_count = 0;
    let mut pending: Vec<TreeRow> =
        nesting.children(subject, None).into_iter().rev().map(|item| TreeRow { depth: 0, item }).collect();
    while let Some(TreeRow { depth, item }) = pending.pop() {
        // Rows after the last match stay only while they lead to the current one.
        while rows.len() > kept_count && rows.last().is_some_and(|last| last.depth >= depth) {
            rows.pop();
        }
        rows.push(TreeRow { depth, item });
        if filter.is_empty() || subject.describe_item(item).to_lowercase().contains(&filter) {
            kept_count = rows.len();
        }
        if expanded.contains(&item) || !filter.is_empty() {
            pending.extend(
                nesting
                    .children(subject, Some(item))
                    .into_iter()
                    .rev()
                    .map(|item| TreeRow { depth: depth + 1, item }),
            );
        }
    }
    rows.truncate(kept_count);
    rows
}
