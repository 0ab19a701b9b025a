//! Background work: executors, jobs and cancellation.
//!
//! Code that runs in the window starts no thread and reads no clock. It uses the [`Executor`] that it was given:
//! a [`ThreadExecutor`] in the product, and a [`ManualExecutor`] in tests.

mod cancellation;
mod executor;
mod job;
mod queue;
mod stopwatch;

pub use cancellation::{Cancellation, Cancelled};
pub use executor::{Executor, ManualExecutor, Task, TaskKind, ThreadExecutor};
pub use job::{Job, JobContext, catch_panic};
pub use queue::JobQueue;
pub use stopwatch::measure_time;
