//! Questions that take a search through the timeline: blame, and where two runs diverge.

use std::path::Path;

use crate::ir::{Op, Progress};
use crate::task::Cancelled;
use crate::workspace::timeline::{OpenOptions, Timeline};
use crate::workspace::view::{Baseline, NavigationTarget};

/// The result of a question.
pub struct Answer {
    pub message: String,
    pub destination: Option<Destination>,
}

/// The snapshot that shows an answer.
pub struct Destination {
    pub index: usize,
    pub navigation: NavigationTarget,
    /// Replaces the baseline, if set.
    pub baseline: Option<Baseline>,
}

/// Finds the pass that introduced `op` of the snapshot at `index`.
pub fn find_origin(timeline: &Timeline, index: usize, op: Op, progress: &Progress) -> anyhow::Result<Answer> {
    let blame = timeline.blame(index, op, progress)?.ok_or(Cancelled)?;
    let (index, op) = blame.origin;
    let document = timeline.document_with(index, progress)?;
    let name = document.module.name(op);
    let message = if blame.is_introduced {
        format!("{name} came in at {index}, with {}.", timeline.describe_cause(index))
    } else {
        format!("{name} is already there at {index}, where the log first shows it.")
    };
    let destination = Destination { index, navigation: NavigationTarget::Ops(vec![op]), baseline: None };
    Ok(Answer { message, destination: Some(destination) })
}

/// Opens the run at `path`, and finds where `timeline` first differs from it.
pub fn find_divergence(timeline: &Timeline, path: &Path, progress: &Progress) -> anyhow::Result<Answer> {
    let options = OpenOptions { is_live: false, ..timeline.options().clone() };
    let other = Timeline::open_with(&[path.to_owned()], &options, progress)?;
    let Some(divergence) = timeline.diverge(&other, progress)? else {
        return Ok(Answer {
            message: format!("This run and {} never differ.", path.display()),
            destination: None,
        });
    };
    let [index, other_index] = divergence.snapshots;
    let cause = [timeline, &other][divergence.run].describe_cause(divergence.snapshots[divergence.run]);
    let after_cause = if cause.is_empty() { cause } else { format!(", after {cause}") };
    let message = format!(
        "The runs first differ at {index}{after_cause}. The marks lead from this run to snapshot {other_index} of {}.",
        path.display()
    );
    let baseline = Some(Baseline { other_run: Some(other.into()), snapshot: other_index });
    Ok(Answer {
        message,
        destination: Some(Destination { index, navigation: NavigationTarget::FirstChange, baseline }),
    })
}
