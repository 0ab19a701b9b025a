//! Chooses the groups that are open when a function is first shown.

use super::{Layout, Timings, View};
use crate::analysis::hierarchy::{Group, GroupKind, ROOT};
use crate::geometry::Size;
use crate::task::{Cancellation, Cancelled};

/// The screen for which groups are opened, and the least zoom at which the result counts as readable.
const SCREEN_SIZE: Size = Size::new(1920, 1080);
const MIN_READABLE_ZOOM: f64 = 0.56;
/// Groups with more children than this in total are not tried.
const MAX_ADDED_BOXES: usize = 1000;
/// A repeat with more iterations than this says most when it is closed.
const MAX_OPENED_ITERATIONS: u32 = 4;

/// How far to open the groups of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    /// The largest groups, for as long as the whole stays readable on one screen.
    Readable,
    /// This many levels.
    Depth(u32),
}

impl Expansion {
    /// The expansion that the option `--depth` asks for.
    pub fn from_depth(depth: Option<u32>) -> Self {
        depth.map_or(Self::Readable, Self::Depth)
    }
}

impl View {
    /// Opens groups, starting from the top level. Returns the resulting layout, if finding it computed one.
    pub(super) fn expand_groups(
        &mut self,
        expansion: Expansion,
        timings: &mut Timings,
        cancellation: &Cancellation,
    ) -> Result<Option<Layout>, Cancelled> {
        if self.subgraph.is_some() {
            return Ok(None);
        }
        let mut groups = self.list_expandable_children(ROOT);
        if let Expansion::Depth(depth) = expansion {
            for _ in 0..depth {
                if groups.is_empty() {
                    break;
                }
                self.filter.open.extend(&groups);
                groups = groups.iter().flat_map(|&group| self.list_expandable_children(group)).collect();
            }
            return Ok(None);
        }

        // A view of only the changes has no groups, so the groups are chosen for the whole function.
        let mut whole = Self { only_changes: false, ..self.clone() };
        let mut deepest_layout = None;
        while let Some(layout) = whole.open_largest_groups(&groups, timings, cancellation)? {
            groups = layout.graph.closed_groups();
            groups.retain(|&group| !self.subject.stays_closed(group));
            deepest_layout = Some(layout);
        }
        self.filter.open = whole.filter.open;
        Ok(deepest_layout.filter(|_| !self.only_changes))
    }

    /// The visible groups directly inside `parent`.
    pub(super) fn list_child_groups(&self, parent: Group) -> Vec<Group> {
        let hierarchy = &self.subject.hierarchy;
        let is_visible = |&&item: &&_| !hierarchy.op(item).is_some_and(|op| self.hides(op));
        hierarchy[parent].children.iter().filter(is_visible).filter_map(|item| item.group()).collect()
    }

    fn list_expandable_children(&self, parent: Group) -> Vec<Group> {
        let mut groups = self.list_child_groups(parent);
        groups.retain(|&group| !self.subject.stays_closed(group));
        groups
    }

    /// Opens the largest of `closed_groups` if the result is readable, and returns its layout.
    fn open_largest_groups(
        &mut self,
        closed_groups: &[Group],
        timings: &mut Timings,
        cancellation: &Cancellation,
    ) -> Result<Option<Layout>, Cancelled> {
        let subject = self.subject.clone();
        let hierarchy = &subject.hierarchy;
        let max_op_count = closed_groups.iter().map(|&group| hierarchy[group].ops).max().unwrap_or(0);
        let mut tried_count = 0;
        // Small groups are detail, so they open only after the large ones.
        for min_op_count in [max_op_count / 4, max_op_count - max_op_count / 3] {
            let is_candidate = |&group: &Group| {
                hierarchy[group].ops >= min_op_count
                    && !matches!(hierarchy[group].kind, GroupKind::Repeat(count) if count > MAX_OPENED_ITERATIONS)
            };
            let batch: Vec<Group> = closed_groups.iter().copied().filter(is_candidate).collect();
            let box_count: usize = batch.iter().map(|&group| hierarchy[group].children.len()).sum();
            if batch.is_empty() || batch.len() == tried_count || box_count > MAX_ADDED_BOXES {
                continue;
            }
            tried_count = batch.len();
            let mut deeper = self.clone();
            deeper.filter.open.extend(batch);
            let layout = deeper.lay_out(timings, cancellation)?;
            if layout.drawing.size.zoom_to_fit(SCREEN_SIZE) >= MIN_READABLE_ZOOM {
                *self = deeper;
                return Ok(Some(layout));
            }
        }
        Ok(None)
    }
}
