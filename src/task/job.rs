//! A task whose results stream back to its owner.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::time::Duration;

use super::cancellation::Cancellation;
use super::executor::{Executor, TaskKind};

/// Runs `work`, and turns a panic in it, or in a worker that it waits for, into an error.
pub fn catch_panic<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        anyhow::bail!("weir has a bug, and could not finish: {}", message.unwrap_or("a worker panicked"))
    })
}

/// What the work of a [`Job`] can do.
pub struct JobContext<T> {
    sender: Sender<anyhow::Result<T>>,
    executor: Arc<dyn Executor>,
    cancellation: Cancellation,
}

impl<T> JobContext<T> {
    /// Sends a result to the job's owner.
    pub fn send(&self, result: T) {
        // The owner may have dropped the job.
        _ = self.sender.send(Ok(result));
        self.executor.wake();
    }

    /// The flag that is triggered when the job is dropped.
    pub fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    /// The time on the executor's clock.
    pub fn elapsed(&self) -> Duration {
        self.executor.elapsed()
    }
}

/// A handle to background work. Dropping it cancels the work and discards its results, so assigning a new job to a
/// field supersedes the old one. The default job is idle.
pub struct Job<T> {
    /// `None` once the work has ended and every result has been taken.
    receiver: Option<Receiver<anyhow::Result<T>>>,
    cancellation: Cancellation,
}

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self { receiver: None, cancellation: Cancellation::default() }
    }
}

impl<T: Send + 'static> Job<T> {
    /// Starts `work`, which returns the job's only result.
    pub fn spawn(
        executor: &Arc<dyn Executor>,
        kind: TaskKind,
        work: impl FnOnce(&Cancellation) -> anyhow::Result<T> + Send + 'static,
    ) -> Self {
        Self::spawn_stream(executor, kind, Cancellation::default(), |context| {
            context.send(work(context.cancellation())?);
            Ok(())
        })
    }

    /// Starts `work`, which sends any number of results. An error or a panic is the last result.
    pub fn spawn_stream(
        executor: &Arc<dyn Executor>,
        kind: TaskKind,
        cancellation: Cancellation,
        work: impl FnOnce(&JobContext<T>) -> anyhow::Result<()> + Send + 'static,
    ) -> Self {
        let (sender, receiver) = channel();
        let context = JobContext { sender, executor: executor.clone(), cancellation: cancellation.clone() };
        let task = move || {
            if !context.cancellation.is_cancelled()
                && let Err(error) = catch_panic(|| work(&context))
            {
                _ = context.sender.send(Err(error));
            }
            // The channel closes first, so that the owner finds the job ended when it wakes.
            drop(context.sender);
            context.executor.wake();
        };
        executor.spawn(kind, Box::new(task));
        Self { receiver: Some(receiver), cancellation }
    }
}

impl<T> Job<T> {
    /// Takes the next result, if one has arrived.
    pub fn poll(&mut self) -> Option<anyhow::Result<T>> {
        let result = self.receiver.as_ref()?.try_recv();
        if let Err(TryRecvError::Disconnected) = result {
            self.receiver = None;
        }
        result.ok()
    }

    /// Takes the result of a job that has only one. The job is idle afterwards.
    pub fn poll_once(&mut self) -> Option<anyhow::Result<T>> {
        let result = self.poll()?;
        self.cancel();
        Some(result)
    }

    /// Whether [`poll`](Self::poll) may return more results.
    pub fn is_running(&self) -> bool {
        self.receiver.is_some()
    }

    /// Cancels the work, and discards its results.
    pub fn cancel(&mut self) {
        *self = Self::default();
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancellation.cancel();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;
    use crate::task::ManualExecutor;

    fn create_executor() -> (Arc<ManualExecutor>, Arc<dyn Executor>) {
        let manual = Arc::new(ManualExecutor::default());
        (manual.clone(), manual)
    }

    #[test]
    fn results_arrive_in_order_and_an_error_is_the_last() {
        let (manual, executor) = create_executor();
        let mut job = Job::spawn_stream(&executor, TaskKind::Compute, Cancellation::default(), |context| {
            context.send(1);
            context.send(2);
            panic!("index 7 is out of range")
        });
        assert!(job.poll().is_none() && job.is_running());
        manual.run_all();
        assert_eq!(job.poll().unwrap().unwrap(), 1);
        assert_eq!(job.poll().unwrap().unwrap(), 2);
        assert!(job.poll().unwrap().unwrap_err().to_string().contains("index 7"));
        assert!(job.poll().is_none() && !job.is_running());
    }

    #[test]
    fn a_job_that_is_dropped_before_it_starts_does_not_run() {
        let (manual, executor) = create_executor();
        let has_run = Arc::new(AtomicBool::new(false));
        let flag = has_run.clone();
        drop(Job::spawn(&executor, TaskKind::Compute, move |_| Ok(flag.swap(true, Ordering::Relaxed))));
        manual.run_all();
        assert!(!has_run.load(Ordering::Relaxed));
    }
}
