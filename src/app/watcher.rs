//! Notices when a log grows or a file is rewritten.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Context;

use crate::input::{Guard, Metadata};
use crate::ir::Progress;
use crate::task::{Executor, Job, TaskKind};
use crate::workspace::session::{Input, describe_inputs};
use crate::workspace::timeline::Timeline;

/// The least time between two updates, and how long a rewritten file must stay unchanged before it is read.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

type Stamps = Vec<Option<Metadata>>;

/// A timeline that replaces the open one.
pub struct TimelineUpdate {
    pub timeline: Arc<Timeline>,
    pub inputs: Vec<Input>,
    /// Its snapshots may all differ from the earlier ones.
    pub is_rewritten: bool,
}

enum CheckOutcome {
    Unchanged,
    /// The files are being rewritten.
    Unsettled,
    Updated(TimelineUpdate),
    Failed(anyhow::Error),
}

struct CheckResult {
    outcome: CheckOutcome,
    stamps: Stamps,
    new_watch: Option<Guard>,
}

/// Watches the files of one timeline.
pub struct FileWatcher {
    /// The stamps of the files that have been read, or that could not be.
    known_stamps: Stamps,
    /// The stamps at the last check.
    last_stamps: Stamps,
    /// Set by the file system when a file may have changed.
    is_notified: Arc<AtomicBool>,
    watch: Option<Guard>,
    needs_new_watch: bool,
    /// When to check again without a notification, on the executor's clock.
    next_check_time: Option<Duration>,
    job: Job<CheckResult>,
    executor: Arc<dyn Executor>,
}

impl FileWatcher {
    pub fn new(timeline: &Timeline, executor: &Arc<dyn Executor>) -> Self {
        Self {
            known_stamps: timeline.get_initial_stamps(),
            last_stamps: timeline.get_initial_stamps(),
            // The first check finds what was written since the files were read.
            is_notified: Arc::new(AtomicBool::new(true)),
            watch: None,
            needs_new_watch: true,
            next_check_time: None,
            job: Job::default(),
            executor: executor.clone(),
        }
    }

    /// The time until [`start_check`](Self::start_check) may check again.
    pub fn get_check_delay(&self) -> Option<Duration> {
        Some(self.next_check_time?.saturating_sub(self.executor.elapsed()))
    }

    /// Starts a check if one is due.
    pub fn start_check(&mut self, timeline: &Arc<Timeline>) {
        if self.job.is_running() {
            return;
        }
        let is_due = match self.get_check_delay() {
            Some(delay) => delay.is_zero(),
            None => self.is_notified.load(Ordering::Relaxed),
        };
        if !is_due {
            return;
        }
        self.is_notified.store(false, Ordering::Relaxed);
        self.next_check_time = None;
        let timeline = timeline.clone();
        let known_stamps = self.known_stamps.clone();
        let last_stamps = self.last_stamps.clone();
        let callbacks =
            std::mem::take(&mut self.needs_new_watch).then(|| [(); 2].map(|()| self.create_callback()));
        self.job = Job::spawn(&self.executor, TaskKind::Blocking, move |cancellation| {
            // The watch starts before the stamps are read, so that no write falls between the two.
            let new_watch = callbacks.map(|[on_file_change, on_stream_change]| {
                timeline.watch_stream(on_stream_change);
                timeline.file_system().watch_paths(&timeline.get_watched_paths(), on_file_change)
            });
            let new_watch = new_watch.transpose().context("cannot watch the open files for changes")?;
            let stamps = timeline.read_stamps();
            let outcome = check_files(
                &timeline,
                &stamps,
                &known_stamps,
                stamps == last_stamps,
                &Progress::new(cancellation),
            );
            Ok(CheckResult { outcome, stamps, new_watch })
        });
    }

    fn create_callback(&self) -> Box<dyn Fn() + Send> {
        let is_notified = self.is_notified.clone();
        let executor = self.executor.clone();
        Box::new(move || {
            if !is_notified.swap(true, Ordering::Relaxed) {
                executor.wake();
            }
        })
    }

    /// Takes the result of a check.
    pub fn poll(&mut self) -> anyhow::Result<Option<TimelineUpdate>> {
        let Some(result) = self.job.poll_once() else { return Ok(None) };
        let CheckResult { outcome, stamps, new_watch } = result?;
        self.watch = new_watch.or(self.watch.take());
        self.last_stamps = stamps;
        let next_check_time = Some(self.executor.elapsed() + CHECK_INTERVAL);
        match outcome {
            CheckOutcome::Unchanged => {}
            CheckOutcome::Unsettled => self.next_check_time = next_check_time,
            CheckOutcome::Failed(error) => {
                self.known_stamps.clone_from(&self.last_stamps);
                return Err(error);
            }
            CheckOutcome::Updated(update) => {
                self.known_stamps = update.timeline.get_initial_stamps();
                self.needs_new_watch = update.is_rewritten;
                self.next_check_time = next_check_time;
                return Ok(Some(update));
            }
        }
        Ok(None)
    }
}

/// Compares the current `stamps` with the `known_stamps`, and reads what has changed.
fn check_files(
    timeline: &Timeline,
    stamps: &Stamps,
    known_stamps: &Stamps,
    is_settled: bool,
    progress: &Progress,
) -> CheckOutcome {
    let is_unchanged = stamps == known_stamps;
    if is_unchanged && !timeline.is_streaming() {
        return CheckOutcome::Unchanged;
    }
    let create_update = |timeline: Timeline, is_rewritten| {
        CheckOutcome::Updated(TimelineUpdate {
            inputs: describe_inputs(&timeline),
            timeline: timeline.into(),
            is_rewritten,
        })
    };
    // The first stamp is that of the last input, which is the only one that can grow.
    let is_log = timeline.steps().last().is_some_and(|step| step.header.when.is_some());
    if is_log && stamps[1..] == known_stamps[1..] {
        match timeline.refreshed(progress) {
            Ok(Some(longer)) => return create_update(longer, false),
            Ok(None) if is_unchanged || timeline.is_streaming() => return CheckOutcome::Unchanged,
            // A pipe cannot be opened again.
            Err(error) if known_stamps[0].is_none() => return CheckOutcome::Failed(error),
            Ok(None) | Err(_) => {}
        }
    }
    // A compiler empties a file and then fills it. The next write brings a notification.
    if stamps[0].is_none_or(|metadata| metadata.size == 0) {
        return CheckOutcome::Unchanged;
    }
    if !is_settled {
        return CheckOutcome::Unsettled;
    }
    match timeline.reopen(progress) {
        Ok(rewritten) => create_update(rewritten, true),
        Err(error) => CheckOutcome::Failed(error.into()),
    }
}
