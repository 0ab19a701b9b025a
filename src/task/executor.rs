//! Where tasks run, and the clock that they see.

use std::collections::VecDeque;
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;

/// A unit of work for an [`Executor`].
pub type Task = Box<dyn FnOnce() + Send>;

/// How a task uses its thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    /// It computes for a short time, so it can share a thread pool.
    Compute,
    /// It waits for input or runs for long, so it must not occupy a thread of the pool.
    Blocking,
    /// It computes a part of a picture, so it must not wait behind other tasks.
    Frame,
}

/// Runs tasks, and owns the clock.
pub trait Executor: Send + Sync {
    /// Schedules `task`, and returns without running it.
    fn spawn(&self, kind: TaskKind, task: Task);

    /// Tells the owner of the jobs that one has a result.
    fn wake(&self);

    /// The time since the executor was created.
    fn elapsed(&self) -> Duration;

    /// Lets tasks make progress while the caller has nothing to do. Returns soon, whether or not any did.
    fn yield_now(&self);

    /// Calls `body` with each index below `count`, on the threads for [`TaskKind::Frame`], and waits for all calls.
    fn run_parallel(&self, count: usize, body: &(dyn Fn(usize) + Sync)) {
        for index in 0..count {
            body(index);
        }
    }

    /// The number of tasks of [`TaskKind::Frame`] that can run at once.
    fn thread_count(&self) -> usize {
        1
    }
}

/// A second pool, so that a frame never waits behind a worker that is parsing or laying out.
static FRAME_POOL: LazyLock<rayon::ThreadPool> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().build().expect("threads can be started"));

/// Runs compute tasks on rayon's pool, and each blocking task on a thread of its own.
pub struct ThreadExecutor {
    start_time: Instant,
    waker: Box<dyn Fn() + Send + Sync>,
}

impl ThreadExecutor {
    /// An executor that calls `waker`, from any thread, when a job has a result.
    pub fn new(waker: impl Fn() + Send + Sync + 'static) -> Self {
        Self { start_time: Instant::now(), waker: Box::new(waker) }
    }
}

impl Default for ThreadExecutor {
    fn default() -> Self {
        Self::new(|| ())
    }
}

impl Executor for ThreadExecutor {
    fn spawn(&self, kind: TaskKind, task: Task) {
        match kind {
            TaskKind::Compute => rayon::spawn(task),
            TaskKind::Blocking => drop(std::thread::spawn(task)),
            TaskKind::Frame => FRAME_POOL.spawn(task),
        }
    }

    fn wake(&self) {
        (self.waker)();
    }

    fn elapsed(&self) -> Duration {
        self.start_time.elapsed()
    }

    fn yield_now(&self) {
        std::thread::sleep(Duration::from_micros(100));
    }

    fn run_parallel(&self, count: usize, body: &(dyn Fn(usize) + Sync)) {
        if count > 0 {
            FRAME_POOL.install(|| (0..count).into_par_iter().for_each(body));
        }
    }

    fn thread_count(&self) -> usize {
        FRAME_POOL.current_num_threads()
    }
}

/// Queues tasks, and runs them in order on the thread that calls [`run_next`](Self::run_next). Its clock moves only
/// when told to, so the same calls always have the same effects.
#[derive(Default)]
pub struct ManualExecutor {
    queue: Mutex<VecDeque<Task>>,
    clock: Mutex<Duration>,
}

impl ManualExecutor {
    /// Runs the oldest task. Returns false if there is none.
    pub fn run_next(&self) -> bool {
        let Some(task) = self.queue.lock().unwrap().pop_front() else { return false };
        task();
        true
    }

    /// Runs tasks until the queue is empty.
    pub fn run_all(&self) {
        while self.run_next() {}
    }

    /// Moves the clock forward.
    pub fn advance_clock(&self, duration: Duration) {
        *self.clock.lock().unwrap() += duration;
    }
}

impl Executor for ManualExecutor {
    fn spawn(&self, _kind: TaskKind, task: Task) {
        self.queue.lock().unwrap().push_back(task);
    }

    fn wake(&self) {}

    fn elapsed(&self) -> Duration {
        *self.clock.lock().unwrap()
    }

    fn yield_now(&self) {
        self.run_next();
    }
}
