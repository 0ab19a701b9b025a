//! What a snapshot is compared with, and where it changed.

use std::sync::Arc;

use crate::analysis::{Document, Function};
use crate::graph::Comparison;
use crate::ir::{EntityRef, Op, Progress};
use crate::matching::{self, Direction, Overrides};
use crate::workspace::timeline::Timeline;

/// The most functions in a dump, and the most changes in each, that are counted to find the one that changed most.
const MAX_RANKED_FUNCTIONS: usize = 64;
const MAX_COUNTED_CHANGES: usize = 1000;

/// A snapshot that the others are compared with, in place of their predecessors.
#[derive(Clone)]
pub struct Baseline {
    /// Its timeline, if that is another run.
    pub other_run: Option<Arc<Timeline>>,
    /// Its index.
    pub snapshot: usize,
}

/// Compares the snapshot at `index` with `baseline`, or else with its predecessor. Returns `None` if there is nothing to
/// compare with, or if the pass changed nothing.
pub fn compare_snapshot(
    timeline: &Timeline,
    index: usize,
    baseline: Option<&Baseline>,
    progress: &Progress,
) -> anyhow::Result<Option<Arc<Comparison>>> {
    let document = timeline.document_with(index, progress)?;
    if let Some(Baseline { other_run: Some(other_run), snapshot }) = baseline {
        let other = other_run.document_with(*snapshot, progress)?;
        let matched =
            matching::compare_with(&other, &document, &Overrides::default(), progress.cancellation())?;
        // As in `weir diff A B`, the run that is named first, and shown, is the old side.
        let comparison =
            Comparison { is_reversed: true, ..Comparison::new(other, &document, matched.into()) };
        return Ok(Some(comparison.into()));
    }
    let (before_index, before) = match baseline {
        Some(baseline) => (baseline.snapshot, timeline.document_with(baseline.snapshot, progress)?),
        None => {
            let predecessor = read_changed_predecessor(timeline, index, progress);
            progress.cancellation().check()?;
            // A predecessor that cannot be read does not prevent showing this snapshot.
            let Ok(Some(predecessor)) = predecessor else { return Ok(None) };
            predecessor
        }
    };
    let matched = timeline.correspondence_with(before_index, index, progress)?;
    let comparison =
        Comparison { before_index: Some(before_index), ..Comparison::new(before, &document, matched) };
    Ok(Some(comparison.into()))
}

/// The index and the document of the nearest readable snapshot before the one at `index`, unless they are the same.
fn read_changed_predecessor(
    timeline: &Timeline,
    index: usize,
    progress: &Progress,
) -> anyhow::Result<Option<(usize, Arc<Document>)>> {
    let Some(previous) = timeline.find_previous(index, progress)? else { return Ok(None) };
    let is_needed = Some(previous) != timeline.steps()[index].previous
        || !timeline.corrections().is_empty()
        || timeline.is_same_with(index, progress)? == Some(false);
    if !is_needed {
        return Ok(None);
    }
    Ok(Some((previous, timeline.document_with(previous, progress)?)))
}

/// The indices of the snapshots after the one at `index`, or before it, nearest first.
pub fn list_steps_from(timeline: &Timeline, index: usize, direction: Direction) -> Vec<usize> {
    match direction {
        Direction::Forward => (index + 1..timeline.steps().len()).collect(),
        Direction::Backward => (0..index).rev().collect(),
    }
}

/// Those of `candidates` whose pass changed something, may have, or failed. It ends early when cancelled.
pub fn find_changed_steps(
    timeline: &Timeline,
    candidates: &[usize],
    progress: &Progress,
) -> impl Iterator<Item = usize> {
    candidates.iter().copied().take_while(|_| !progress.is_cancelled()).filter(|&index| {
        timeline.steps()[index].header.failed
            || !matches!(timeline.is_same_or_prepare_with(index, progress), Ok(Some(true)))
    })
}

fn list_changed_ops(comparison: &Comparison) -> impl Iterator<Item = Op> {
    comparison.events.iter().filter_map(|&event| comparison.place(event))
}

/// The function that the pass at `index` ran on. Of several, it is the one that changed most.
pub(super) fn find_dumped_function(
    timeline: &Timeline,
    index: usize,
    comparison: Option<&Comparison>,
    progress: &Progress,
) -> anyhow::Result<Option<Function>> {
    let Some(scope) = timeline.scope_op_with(index, progress)? else { return Ok(None) };
    let document = timeline.document_with(index, progress)?;
    let module = &document.module;
    let is_inside =
        |function: &Function| function.op().is_some_and(|op| op == scope || module.contains(scope, op));
    let rank = |function: &Function| {
        let op_range = function.range(module);
        let changed_ops = comparison.into_iter().flat_map(list_changed_ops);
        let change_count =
            changed_ops.filter(|op| op_range.contains(&op.index())).take(MAX_COUNTED_CHANGES).count();
        (change_count, op_range.len())
    };
    Ok(Function::all(module).into_iter().filter(is_inside).take(MAX_RANKED_FUNCTIONS).max_by_key(rank))
}

/// `preferred` if it has a change or no function has one, and otherwise the first function that has one.
pub(super) fn find_changed_function(
    document: &Document,
    comparison: Option<&Comparison>,
    preferred: Function,
) -> Function {
    let functions = Function::all(&document.module);
    let changed_ops = comparison.into_iter().flat_map(list_changed_ops);
    let mut changed: Vec<Function> =
        changed_ops.map(|op| Function::holding(&document.module, &functions, op)).collect();
    changed.dedup();
    if changed.contains(&preferred) {
        return preferred;
    }
    changed.into_iter().find(|function| functions.contains(function)).unwrap_or(preferred)
}
