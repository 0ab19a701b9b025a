//! Follows ops from snapshot to snapshot.

use super::shortcuts::Shortcuts;
use super::{Error, Timeline};
use crate::ir::{Op, Progress};
use crate::matching::{Direction, Event, Lineage, LineageStep};

/// Where tracked ops are in one snapshot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stop {
    /// The snapshot that was reached.
    pub snapshot: usize,
    /// The principals and the movements of `lineage`, in text order. It is empty at the stop where the trail ends.
    pub ops: Vec<Op>,
    /// The ops there that are followed onward.
    pub lineage: Lineage,
    /// The other ops there that the pass relates to the principals.
    pub support: Vec<Op>,
    /// The later of the two snapshots that the move was between. [`Timeline::cause`] names its pass.
    pub step: usize,
    /// What that pass did to the principals.
    pub events: Vec<Event>,
}

/// The stops of some ops in one direction, each worked out when it is asked for. To cancel, drop it.
pub struct Trail<'t> {
    shortcuts: Shortcuts<'t>,
    direction: Direction,
    snapshot: usize,
    lineage: Lineage,
}

impl Iterator for Trail<'_> {
    type Item = Result<Stop, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        // After an error the lineage stays empty, which ends the iteration.
        let lineage = std::mem::take(&mut self.lineage);
        if lineage.principals.is_empty() {
            return None;
        }
        self.advance(lineage).transpose()
    }
}

impl Trail<'_> {
    /// Carries `lineage` to the neighbouring snapshot, if there is one.
    fn advance(&mut self, mut lineage: Lineage) -> Result<Option<Stop>, Error> {
        let (timeline, from) = (self.shortcuts.timeline, self.snapshot);
        let Some(to) = timeline.find_neighbor(from, self.direction, &self.shortcuts.progress)? else {
            return Ok(None);
        };
        let step = from.max(to);
        let LineageStep { lineage, support, mut events } =
            match self.shortcuts.cross(from, to, &lineage.list_all_ops())? {
                Some(ops) => {
                    lineage.renumber(&ops);
                    LineageStep { lineage, ..LineageStep::default() }
                }
                None => {
                    let progress = &self.shortcuts.progress;
                    let matched = timeline.correspondence_with(from.min(to), step, progress)?;
                    let source = timeline.document_with(from, progress)?;
                    let target = timeline.document_with(to, progress)?;
                    lineage.advance(&matched, &source, &target, self.direction)
                }
            };
        if lineage.principals.is_empty() && timeline.is_first_sight(step, &self.shortcuts.progress)? {
            events.clear();
        }
        self.snapshot = to;
        self.lineage = lineage.clone();
        Ok(Some(Stop { snapshot: to, ops: lineage.list_working_ops(), lineage, support, step, events }))
    }
}

impl Timeline {
    /// Follows the [`Lineage`] of ops of a snapshot through each later or earlier one, passing over side programs.
    pub fn trail(&self, snapshot: usize, ops: &[Op], direction: Direction) -> Trail<'_> {
        self.trail_with(snapshot, ops, direction, &Progress::default())
    }

    /// Like [`trail`](Self::trail). Once `progress` is cancelled, the next item is an error, and is the last.
    pub fn trail_with(
        &self,
        snapshot: usize,
        ops: &[Op],
        direction: Direction,
        progress: &Progress,
    ) -> Trail<'_> {
        Trail { shortcuts: Shortcuts::new(self, progress), direction, snapshot, lineage: Lineage::new(ops) }
    }

    /// Whether what is new in a snapshot is only new to the log.
    pub(super) fn is_first_sight(&self, index: usize, progress: &Progress) -> Result<bool, Error> {
        Ok(self.summary_with(index, progress)?.same.is_none())
    }
}
