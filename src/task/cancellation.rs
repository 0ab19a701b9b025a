//! Cooperative cancellation.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// The error of a computation that stopped because its [`Cancellation`] was triggered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the operation was cancelled")]
pub struct Cancelled;

/// A flag that asks a computation to stop. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_cancelled: AtomicBool,
    check_count: AtomicU64,
    check_limit: Option<u64>,
}

impl Cancellation {
    /// A flag that triggers itself once `check_limit` checks have passed. It interrupts a computation at a
    /// reproducible point, with no second thread.
    pub fn after_checks(check_limit: u64) -> Self {
        Self(Arc::new(State { check_limit: Some(check_limit), ..State::default() }))
    }

    /// Runs `compute` with a flag that nothing can trigger.
    pub fn run_to_completion<T>(compute: impl FnOnce(&Self) -> Result<T, Cancelled>) -> T {
        compute(&Self::default()).expect("no other code holds the flag")
    }

    /// Asks the computation to stop.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    /// Whether the computation has been asked to stop.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    /// Fails once the computation has been asked to stop. A long loop calls it about once a millisecond or more.
    #[inline]
    pub fn check(&self) -> Result<(), Cancelled> {
        if let Some(check_limit) = self.0.check_limit
            && self.0.check_count.fetch_add(1, Relaxed) >= check_limit
        {
            self.cancel();
        }
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// The number of checks so far. Only a flag from [`after_checks`](Self::after_checks) counts them.
    pub fn check_count(&self) -> u64 {
        self.0.check_count.load(Relaxed)
    }
}
