//! The user's corrections of the matcher: links and unlinks.

use std::sync::Arc;

use anyhow::{bail, ensure};

use crate::graph::Comparison;
use crate::ir::Progress;
use crate::matching::Side;
use crate::task::{Executor, Job, TaskKind};
use crate::workspace::session::{Link, OpRef, SessionStore};
use crate::workspace::timeline::Timeline;
use crate::workspace::view::DisplayedView;

/// The most pairs that one link makes. Each is an entry of the session, and work in every match.
const MAX_LINKED_PAIRS: usize = 1000;

/// Some ops of one snapshot.
pub struct LinkEnd {
    pub snapshot: usize,
    pub ops: Vec<OpRef>,
}

/// The state of linking.
#[derive(Default)]
pub struct MatchEditor {
    first_end: Option<LinkEnd>,
    /// Finds the step that a link belongs to, and returns its earlier and its later end.
    job: Job<[LinkEnd; 2]>,
    /// The session's links before each change.
    pub undo_stack: Vec<Vec<Link>>,
}

impl MatchEditor {
    pub fn is_running(&self) -> bool {
        self.job.is_running()
    }

    /// Forgets a link in progress, whose snapshots have been rewritten.
    pub fn cancel(&mut self) {
        self.first_end = None;
        self.job.cancel();
    }

    /// Records one end of a link. Returns true if it was the second, and the link is being made.
    pub fn add_end(
        &mut self,
        end: LinkEnd,
        timeline: &Arc<Timeline>,
        has_baseline: bool,
        executor: &Arc<dyn Executor>,
    ) -> anyhow::Result<bool> {
        let Some(first_end) = self.first_end.take().filter(|first| first.snapshot != end.snapshot) else {
            self.first_end = Some(end);
            return Ok(false);
        };
        let mut ends = [first_end, end];
        ends.sort_by_key(|end| end.snapshot);
        let [before_count, after_count] = [ends[0].ops.len(), ends[1].ops.len()];
        ensure!(
            before_count * after_count <= MAX_LINKED_PAIRS,
            "Cannot link each of {before_count} ops to each of {after_count}; expected at most {MAX_LINKED_PAIRS} pairs. Select fewer."
        );
        let timeline = timeline.clone();
        self.job = Job::spawn(executor, TaskKind::Blocking, move |cancellation| {
            if !has_baseline {
                narrow_to_one_step(&mut ends, &timeline, &Progress::new(cancellation))?;
            }
            Ok(ends)
        });
        Ok(true)
    }

    /// Takes the links that the job has made.
    pub fn poll(&mut self, store: &SessionStore) -> anyhow::Result<Option<Vec<Link>>> {
        let Some(ends) = self.job.poll_once() else { return Ok(None) };
        let [before, after] = ends?;
        let mut links = Vec::new();
        for before_op in &before.ops {
            for after_op in &after.ops {
                links.push(Link {
                    before: (store.get_dump(before.snapshot), before_op.clone()),
                    after: (store.get_dump(after.snapshot), after_op.clone()),
                    linked: true,
                });
            }
        }
        Ok(Some(links))
    }
}

/// Passes that changed nothing may lie between the ends. The link belongs to the one that changed something.
fn narrow_to_one_step(
    [before, after]: &mut [LinkEnd; 2],
    timeline: &Timeline,
    progress: &Progress,
) -> anyhow::Result<()> {
    let is_change = |&index: &usize| {
        !timeline.steps()[index].side && !matches!(timeline.is_same_with(index, progress), Ok(Some(true)))
    };
    let mut changes = (before.snapshot + 1..=after.snapshot).filter(is_change);
    let step = changes.next().unwrap_or(after.snapshot);
    ensure!(
        changes.next().is_none(),
        "More than one pass changed something between snapshots {} and {}. Link across one pass at a time.",
        before.snapshot,
        after.snapshot
    );
    before.snapshot = timeline.find_previous(step, progress)?.unwrap_or(before.snapshot);
    after.snapshot = step;
    Ok(())
}

/// The entries that separate the selected ops from their matches in the snapshot that they are compared with.
pub fn list_unlinks(
    displayed: &DisplayedView,
    timeline: &Timeline,
    store: &SessionStore,
) -> anyhow::Result<Vec<Link>> {
    let index = displayed.view.snapshot.find_index(timeline)?;
    let Some(comparison @ &Comparison { before_index: Some(before_index), .. }) =
        displayed.view.comparison.as_deref()
    else {
        bail!("Cannot unlink: snapshot {index} is not matched with an earlier one of this run.");
    };
    let mut links = Vec::new();
    for op in displayed.selection.list_ops(&displayed.view.subject.hierarchy) {
        for &before_op in comparison.matched.pairs_of(Side::After, op).flat_map(|pair| &pair.before) {
            links.push(Link {
                before: (store.get_dump(before_index), OpRef::to(&comparison.before.module, before_op)),
                after: (store.get_dump(index), OpRef::to(&displayed.document().module, op)),
                linked: false,
            });
        }
    }
    ensure!(!links.is_empty(), "Select an op that is matched with an earlier one.");
    Ok(links)
}
