//! Work that the user has not asked for yet: the next snapshot, and the summaries and costs of all.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::analysis::Cost;
use crate::ir::Progress;
use crate::task::{Cancellation, Executor, Job, TaskKind};
use crate::workspace::timeline::{SnapshotCosts, Summary, Timeline};
use crate::workspace::view::{Baseline, compare_snapshot, find_changed_steps};

/// How often finished values are sent to the window.
const BATCH_INTERVAL: Duration = Duration::from_millis(200);

/// Which work is done in the background.
#[derive(Clone, Copy, Debug)]
pub struct PrefetchOptions {
    /// Summarise every pass, for the timeline's chips.
    pub summaries: bool,
    /// Read and match the next changed snapshot.
    pub next_snapshot: bool,
}

impl Default for PrefetchOptions {
    fn default() -> Self {
        Self { summaries: true, next_snapshot: true }
    }
}

/// A value for each snapshot, computed in the background.
pub struct SnapshotValues<T> {
    values: Vec<Option<T>>,
    job: Job<Vec<(usize, T)>>,
    is_started: bool,
}

impl<T: Copy + Send + 'static> SnapshotValues<T> {
    fn new(snapshot_count: usize) -> Self {
        Self { values: vec![None; snapshot_count], job: Job::default(), is_started: false }
    }

    /// The value of the snapshot at `index`, if it has been computed.
    pub fn get(&self, index: usize) -> Option<T> {
        self.values[index]
    }

    fn reset(&mut self, kept_count: usize, snapshot_count: usize) {
        let mut fresh = Self::new(snapshot_count);
        fresh.values[..kept_count].copy_from_slice(&self.values[..kept_count]);
        *self = fresh;
    }

    /// Computes the missing values, each time the one nearest to `focus`, unless that has been started.
    fn start(
        &mut self,
        timeline: &Arc<Timeline>,
        focus: &Arc<AtomicUsize>,
        executor: &Arc<dyn Executor>,
        mut compute: impl FnMut(&Timeline, usize, &Progress) -> T + Send + 'static,
    ) {
        if std::mem::replace(&mut self.is_started, true) {
            return;
        }
        let timeline = timeline.clone();
        let focus = focus.clone();
        let mut missing: Vec<usize> =
            (0..self.values.len()).filter(|&index| self.values[index].is_none()).collect();
        self.job = Job::spawn_stream(executor, TaskKind::Blocking, Cancellation::default(), move |context| {
            let progress = Progress::new(context.cancellation());
            let mut batch = Vec::new();
            let mut batch_start = context.elapsed();
            while !progress.is_cancelled() {
                let focus = focus.load(Ordering::Relaxed);
                let rank = |&position: &usize| {
                    (timeline.steps()[missing[position]].side, missing[position].abs_diff(focus))
                };
                let Some(position) = (0..missing.len()).min_by_key(rank) else { break };
                let index = missing.swap_remove(position);
                batch.push((index, compute(&timeline, index, &progress)));
                if context.elapsed() - batch_start > BATCH_INTERVAL {
                    context.send(std::mem::take(&mut batch));
                    batch_start = context.elapsed();
                }
            }
            context.send(batch);
            Ok(())
        });
    }

    fn poll(&mut self) -> anyhow::Result<()> {
        while let Some(batch) = self.job.poll() {
            for (index, value) in batch? {
                self.values[index] = Some(value);
            }
        }
        Ok(())
    }
}

/// The background work on one timeline.
pub struct Prefetcher {
    /// What each pass did.
    pub summaries: SnapshotValues<Summary>,
    /// The cost of each snapshot, once the heat needs them.
    pub costs: SnapshotValues<Cost>,
    options: PrefetchOptions,
    /// The index of the displayed snapshot.
    focus: Arc<AtomicUsize>,
    next_snapshot_job: Job<()>,
    executor: Arc<dyn Executor>,
}

impl Prefetcher {
    pub(super) fn new(snapshot_count: usize, options: PrefetchOptions, executor: &Arc<dyn Executor>) -> Self {
        Self {
            summaries: SnapshotValues::new(snapshot_count),
            costs: SnapshotValues::new(snapshot_count),
            options,
            focus: Arc::default(),
            next_snapshot_job: Job::default(),
            executor: executor.clone(),
        }
    }

    /// Whether any of the work is in progress.
    pub fn is_running(&self) -> bool {
        self.summaries.job.is_running() || self.costs.job.is_running() || self.next_snapshot_job.is_running()
    }

    /// Forgets all but the first `kept_count` values, for a timeline of `snapshot_count` snapshots.
    pub(super) fn reset(&mut self, kept_count: usize, snapshot_count: usize) {
        self.summaries.reset(kept_count, snapshot_count);
        self.costs.reset(kept_count, snapshot_count);
    }

    pub(super) fn reset_summaries(&mut self) {
        self.summaries.reset(0, self.summaries.values.len());
    }

    pub(super) fn start_summaries(&mut self, timeline: &Arc<Timeline>) {
        if self.options.summaries {
            let summarise = |timeline: &Timeline, index, progress: &Progress| {
                timeline.summary_with(index, progress).unwrap_or_default()
            };
            self.summaries.start(timeline, &self.focus, &self.executor, summarise);
        }
    }

    pub(super) fn start_costs(&mut self, timeline: &Arc<Timeline>) {
        let mut costs = SnapshotCosts::default();
        let compute_cost = move |timeline: &Timeline, index, _: &Progress| {
            costs.compute_cost(timeline, index).unwrap_or(Cost::UNKNOWN)
        };
        self.costs.start(timeline, &self.focus, &self.executor, compute_cost);
    }

    /// Records that the snapshot at `index` is displayed, and prepares the first of `candidates` that changed something.
    pub(super) fn set_focus(
        &mut self,
        timeline: &Arc<Timeline>,
        index: usize,
        candidates: Vec<usize>,
        baseline: Option<Baseline>,
    ) {
        self.focus.store(index, Ordering::Relaxed);
        self.cancel_next_snapshot();
        if !self.options.next_snapshot || candidates.is_empty() {
            return;
        }
        let timeline = timeline.clone();
        self.next_snapshot_job = Job::spawn(&self.executor, TaskKind::Blocking, move |cancellation| {
            let progress = Progress::new(cancellation);
            if let Some(next) = find_changed_steps(&timeline, &candidates, &progress).next() {
                // A snapshot that cannot be read is reported if the user goes there.
                _ = compare_snapshot(&timeline, next, baseline.as_ref(), &progress);
                // Forward, the step's own match carries the view.
                if next < index || baseline.is_some() {
                    _ = timeline.correspondence_with(index.min(next), index.max(next), &progress);
                }
            }
            Ok(())
        });
    }

    pub(super) fn cancel_next_snapshot(&mut self) {
        self.next_snapshot_job.cancel();
    }

    pub(super) fn poll(&mut self) -> anyhow::Result<()> {
        self.next_snapshot_job.poll_once();
        self.summaries.poll()?;
        self.costs.poll()
    }
}
