//! Relates the items of one snapshot to those of another.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{SnapshotId, View};
use crate::analysis::hierarchy::{Group, GroupKind, Hierarchy, Item, ROOT};
use crate::analysis::{Document, Function};
use crate::graph::{Comparison, Subject};
use crate::ir::{Op, Progress};
use crate::matching::{self, Correspondence, Direction, Overrides, Side};
use crate::workspace::timeline::Timeline;

/// A group with only new ops opens if it has at most this many.
const MAX_NEW_GROUP_OPS: u32 = 24;
/// A new group around ops that were visible opens if it has at most this many.
const MAX_REGROUPED_OPS: u32 = 16 * MAX_NEW_GROUP_OPS;
/// The most ops of a group that are followed back to find its counterpart.
const MAX_SAMPLED_OPS: usize = 24;

/// The match from a source snapshot to a target snapshot.
pub struct ItemMapping {
    matched: Arc<Correspondence>,
    /// The side of `matched` that is the source.
    source_side: Side,
}

/// What a group of the target was in the source.
pub enum GroupOrigin {
    /// This group.
    Group(Group),
    /// No group, but it contains what this op became.
    Op(Op),
    /// Nothing.
    New,
}

impl ItemMapping {
    /// The mapping from the snapshot of `source` to that of `target`.
    pub fn between(
        timeline: &Timeline,
        source: &View,
        target: &View,
        progress: &Progress,
    ) -> anyhow::Result<Self> {
        Self::new(
            timeline,
            source,
            target.snapshot,
            target.document(),
            target.comparison.as_deref(),
            progress,
        )
    }

    /// The mapping from the snapshot of `source` to `target`, whose own `comparison` is used if it fits.
    pub fn new(
        timeline: &Timeline,
        source: &View,
        target: SnapshotId,
        target_document: &Document,
        comparison: Option<&Comparison>,
        progress: &Progress,
    ) -> anyhow::Result<Self> {
        // Passes that changed nothing left the same ops at the same handles.
        let source_fingerprint = source.document().module.whole_fingerprint();
        if let Some(comparison) = comparison
            && comparison.before.module.whole_fingerprint() == source_fingerprint
        {
            return Ok(Self { matched: comparison.matched.clone(), source_side: Side::Before });
        }
        if let (Ok(source_index), Ok(target_index)) =
            (source.snapshot.find_index(timeline), target.find_index(timeline))
        {
            let matched = timeline.correspondence_with(
                source_index.min(target_index),
                source_index.max(target_index),
                progress,
            )?;
            let source_side = if source_index <= target_index { Side::Before } else { Side::After };
            return Ok(Self { matched, source_side });
        }
        // After the file is rewritten, a snapshot that was shown is no longer in the timeline.
        let overrides = Overrides::default();
        let matched =
            matching::compare_with(source.document(), target_document, &overrides, progress.cancellation())?;
        Ok(Self { matched: matched.into(), source_side: Side::Before })
    }

    fn find_counterpart(&self, side: Side, item: Item) -> Option<Item> {
        match item {
            Item::Op(op) => self.matched.counterpart(side, op).map(Item::Op),
            Item::Argument(value) => self.matched.argument(side, value).map(Item::Argument),
            Item::Group(_) => None,
        }
    }

    /// What an op or an argument of the source primarily became.
    pub fn map_to_target(&self, item: Item) -> Option<Item> {
        self.find_counterpart(self.source_side, item)
    }

    /// What an op or an argument of the target primarily was.
    pub fn map_to_source(&self, item: Item) -> Option<Item> {
        self.find_counterpart(self.source_side.opposite(), item)
    }

    /// Everything that `items` became. The last is what the last of them primarily became.
    pub fn map_items(&self, items: &[Item]) -> Vec<Item> {
        let direction =
            if self.source_side == Side::Before { Direction::Forward } else { Direction::Backward };
        let source_ops: Vec<Op> = items.iter().filter_map(|item| item.op()).collect();
        let (target_ops, _) = matching::follow(&self.matched, &source_ops, direction);
        let arguments =
            items.iter().filter(|item| item.op().is_none()).filter_map(|&item| self.map_to_target(item));
        let mut mapped: Vec<Item> = target_ops.into_iter().map(Item::Op).chain(arguments).collect();
        let primary = items.last().and_then(|&item| self.map_to_target(item));
        mapped.sort_by_key(|&item| Some(item) == primary);
        mapped
    }

    /// The function of `target` that `function` became.
    pub fn map_function(&self, function: Function, target: &Document) -> Option<Function> {
        let functions = Function::all(&target.module);
        let mapped = match function {
            Function::Body(op) => {
                Function::holding(&target.module, &functions, self.map_to_target(Item::Op(op))?.op()?)
            }
            Function::TopLevel => Function::TopLevel,
        };
        functions.contains(&mapped).then_some(mapped)
    }

    /// Finds what `group` of the `target` hierarchy was in the `source` hierarchy.
    pub fn find_group_origin(&self, source: &Hierarchy, target: &Hierarchy, group: Group) -> GroupOrigin {
        let target_ops =
            target.walk(Item::Group(group)).filter_map(|item| target.op(item)).take(MAX_SAMPLED_OPS);
        let mut first_op = None;
        for op in target_ops.filter_map(|op| self.map_to_source(Item::Op(op))?.op()) {
            let is_counterpart = |&candidate: &Group| match target[group].kind {
                GroupKind::Op(_) => first_op.is_none() && source[candidate].kind == GroupKind::Op(op),
                GroupKind::Block(_) => matches!(source[candidate].kind, GroupKind::Block(_)),
                _ => source[candidate].title == target[group].title,
            };
            let item = source.item(op);
            if let Some(counterpart) =
                item.group().into_iter().chain(source.ancestors(item)).find(is_counterpart)
            {
                return GroupOrigin::Group(counterpart);
            }
            first_op = first_op.or(Some(op));
        }
        first_op.map_or(GroupOrigin::New, GroupOrigin::Op)
    }

    /// The groups of `target` to open, so that it shows what `source` shows.
    pub fn map_open_groups(&self, source: &View, target: &Subject) -> FxHashSet<Group> {
        let source_groups = &source.subject.hierarchy;
        let target_groups = &target.hierarchy;
        let mut open_groups = FxHashSet::default();
        let mut pending = vec![ROOT];
        while let Some(parent) = pending.pop() {
            for group in target_groups[parent].children.iter().filter_map(|item| item.group()) {
                let op_count = target_groups[group].ops;
                let stays_closed =
                    target.stays_closed(group) || matches!(target_groups[group].kind, GroupKind::Repeat(_));
                let is_open = match self.find_group_origin(source_groups, target_groups, group) {
                    GroupOrigin::Group(counterpart) => source.filter.open.contains(&counterpart),
                    GroupOrigin::Op(op) => {
                        let mut ancestors = source_groups.ancestors(source_groups.item(op));
                        !stays_closed
                            && op_count <= MAX_REGROUPED_OPS
                            && ancestors.all(|ancestor| source.filter.open.contains(&ancestor))
                    }
                    GroupOrigin::New => !stays_closed && op_count <= MAX_NEW_GROUP_OPS,
                };
                if is_open {
                    open_groups.insert(group);
                    pending.push(group);
                }
            }
        }
        open_groups
    }
}
