//! Carries out the changes of a request that stay within one snapshot.

use std::sync::Arc;

use anyhow::ensure;
use rustc_hash::FxHashSet;

use super::context::SceneContext;
use super::expansion::Expansion;
use super::mapping::ItemMapping;
use super::request::{CameraTarget, FunctionTarget, ViewEdit, ViewRequest};
use super::selection::Selection;
use super::{Subgraph, View};
use crate::analysis::hierarchy::{Group, Item, ROOT};
use crate::graph::Subject;
use crate::ir::Progress;

/// One edit adds at most this many neighbours on each side, so that a value with many users does not flood a subgraph.
const MAX_ADDED_NEIGHBOURS: usize = 12;
/// A subgraph starts with at most this many items.
const MAX_SUBGRAPH_ITEMS: usize = 5000;

impl ViewRequest {
    pub(super) fn apply_edit(&mut self, edit: ViewEdit, context: &SceneContext) -> anyhow::Result<()> {
        let view = &mut self.view;
        match edit {
            ViewEdit::ToggleGroup(group) => {
                if !view.filter.open.remove(&group) {
                    view.filter.open.insert(group);
                }
            }
            ViewEdit::CloseGroup(group) => _ = view.filter.open.remove(&group),
            ViewEdit::OpenLevel => {
                let groups = list_frontier(view).closed;
                view.filter.open.extend(&groups);
                self.hold_nearest_group(&groups, context);
            }
            ViewEdit::CloseLevel => {
                let groups = list_frontier(view).innermost_open;
                for group in &groups {
                    view.filter.open.remove(group);
                }
                self.hold_nearest_group(&groups, context);
            }
            ViewEdit::SetHidden { ops, is_hidden } => {
                let hidden = Arc::make_mut(&mut view.filter.hidden);
                for op in ops.iter() {
                    if is_hidden {
                        hidden.insert(*op);
                    } else {
                        hidden.remove(op);
                    }
                }
                view.filter.revealed.clear();
            }
            ViewEdit::ShowNeighbours(selection) => {
                let seeds = selection.list_leaves(&view.subject.hierarchy);
                let items = view.subject.flow().around(&seeds, 1, |op| view.hides(op));
                self.show_subgraph(items)?;
            }
            ViewEdit::ShowPaths(selection) => {
                let items = view.subject.flow().between(&selection.list_leaves(&view.subject.hierarchy));
                self.show_subgraph(items)?;
            }
            ViewEdit::GrowSubgraph { item, sides } => {
                let Some(previous) = &context.previous else { return Ok(()) };
                for &side in sides {
                    let mut neighbours = view.find_missing_neighbours(&previous.built.graph, item, side);
                    if let Some(subgraph) = &mut view.subgraph {
                        neighbours.retain(|neighbour| !subgraph.items.contains(neighbour));
                        subgraph.items.extend(neighbours.into_iter().take(MAX_ADDED_NEIGHBOURS));
                    }
                }
            }
            ViewEdit::ShrinkSubgraph(items) => {
                if let Some(subgraph) = &mut view.subgraph {
                    let removed: FxHashSet<Item> = items.into_iter().collect();
                    subgraph.items.retain(|item| !removed.contains(item));
                }
            }
            ViewEdit::LeaveSubgraph => view.subgraph = None,
        }
        Ok(())
    }

    /// Keeps the one of `groups` that is nearest to the middle of the screen where it is.
    fn hold_nearest_group(&mut self, groups: &[Group], context: &SceneContext) {
        let (Some(previous), CameraTarget::Hold(anchor)) = (&context.previous, &mut self.camera) else {
            return;
        };
        let middle = context.viewport.get_visible_area(0).center();
        let measure_distance = |&item: &Item| {
            let center = previous.built.get_bounds(&[item])?.center();
            Some(center.x.abs_diff(middle.x) + center.y.abs_diff(middle.y))
        };
        *anchor = groups.iter().copied().map(Item::Group).min_by_key(measure_distance);
    }

    fn show_subgraph(&mut self, items: Vec<Item>) -> anyhow::Result<()> {
        ensure!(!items.is_empty(), "Cannot create a subgraph: the selection has no op of this function.");
        ensure!(
            items.len() <= MAX_SUBGRAPH_ITEMS,
            "Cannot create a subgraph of {} ops; expected at most {MAX_SUBGRAPH_ITEMS}.",
            items.len()
        );
        self.selection.items.retain(|item| item.group().is_none());
        self.view.subgraph = Some(Subgraph::new(items));
        Ok(())
    }

    pub(super) fn switch_function(
        &mut self,
        target: FunctionTarget,
        context: &SceneContext,
        progress: &Progress,
    ) -> anyhow::Result<()> {
        let source = self.view.clone();
        if target.function == source.function() {
            if target.is_flat == source.subject.is_flat {
                return Ok(());
            }
            // Groups belong to one subject, so the selection continues as its leaves.
            self.selection = Selection::new(self.selection.list_leaves(&source.subject.hierarchy));
            self.revealed_items.clone_from(&self.selection.items);
            self.camera = CameraTarget::Selection;
        }
        if let Some(known) = context.functions.get_view(target, &source) {
            self.view = source.with_subject(known.subject.clone(), known.filter.open.clone());
            self.expansion = None;
            return Ok(());
        }
        let subject = Arc::new(Subject::build(
            source.document().clone(),
            target.function,
            target.is_flat,
            progress.cancellation(),
        )?);
        let mut open_groups = None;
        if let Some(grouped) = context.functions.get_last_grouped().filter(|_| !target.is_flat) {
            let mapping = ItemMapping::between(&context.timeline, grouped, &source, progress)?;
            if mapping.map_function(grouped.function(), &subject.document) == Some(target.function) {
                open_groups = Some(mapping.map_open_groups(grouped, &subject));
            }
        }
        self.expansion = open_groups.is_none().then_some(Expansion::Readable);
        self.view = source.with_subject(subject, open_groups.unwrap_or_default());
        Ok(())
    }
}

/// The visible groups that have no open group inside.
#[derive(Default)]
struct Frontier {
    closed: Vec<Group>,
    innermost_open: Vec<Group>,
}

fn list_frontier(view: &View) -> Frontier {
    let mut frontier = Frontier::default();
    if view.subgraph.is_some() || view.only_changes {
        return frontier;
    }
    let mut pending = vec![ROOT];
    while let Some(parent) = pending.pop() {
        let (open, closed): (Vec<Group>, Vec<Group>) =
            view.list_child_groups(parent).into_iter().partition(|group| view.filter.open.contains(group));
        if open.is_empty() && parent != ROOT {
            frontier.innermost_open.push(parent);
        }
        frontier.closed.extend(closed);
        pending.extend(open);
    }
    frontier
}
