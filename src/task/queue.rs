//! Jobs that run one after the other.

use std::collections::VecDeque;
use std::sync::Arc;

use super::executor::{Executor, TaskKind};
use super::job::Job;

type Work<T> = Box<dyn FnOnce() -> anyhow::Result<T> + Send>;

/// Runs blocking work in the order in which it was pushed. Later work does not supersede earlier work.
pub struct JobQueue<T> {
    executor: Arc<dyn Executor>,
    waiting: VecDeque<Work<T>>,
    running: Job<T>,
}

impl<T: Send + 'static> JobQueue<T> {
    /// An empty queue.
    pub fn new(executor: &Arc<dyn Executor>) -> Self {
        Self { executor: executor.clone(), waiting: VecDeque::new(), running: Job::default() }
    }

    /// Appends `work`. It starts once the results of all earlier work have been taken.
    pub fn push(&mut self, work: impl FnOnce() -> anyhow::Result<T> + Send + 'static) {
        self.waiting.push_back(Box::new(work));
        self.start_next();
    }

    /// Takes the next result, if one has arrived.
    pub fn poll(&mut self) -> Option<anyhow::Result<T>> {
        let result = self.running.poll_once()?;
        self.start_next();
        Some(result)
    }

    /// Whether every result has been taken.
    pub fn is_empty(&self) -> bool {
        !self.running.is_running()
    }

    fn start_next(&mut self) {
        if !self.running.is_running()
            && let Some(work) = self.waiting.pop_front()
        {
            self.running = Job::spawn(&self.executor, TaskKind::Blocking, |_| work());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::ManualExecutor;

    #[test]
    fn work_runs_in_order_and_an_error_does_not_stop_the_queue() {
        let manual = Arc::new(ManualExecutor::default());
        let mut queue = JobQueue::new(&(manual.clone() as Arc<dyn Executor>));
        queue.push(|| Ok(1));
        queue.push(|| anyhow::bail!("the disk is full"));
        queue.push(|| Ok(3));
        let mut results = Vec::new();
        while manual.run_next() {
            results.push(queue.poll().unwrap().ok());
        }
        assert_eq!(results, [Some(1), None, Some(3)]);
        assert!(queue.is_empty());
    }
}
