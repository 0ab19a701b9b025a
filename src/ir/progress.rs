//! The progress and cancellation of a long computation.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::task::Cancellation;

/// The completed fraction of a computation, and its cancellation flag. Shared between threads.
#[derive(Debug, Default)]
pub struct Progress {
    fraction_bits: AtomicU32,
    cancellation: Cancellation,
}

impl Progress {
    /// The progress of a computation that `cancellation` stops.
    pub fn new(cancellation: &Cancellation) -> Self {
        Self { fraction_bits: AtomicU32::default(), cancellation: cancellation.clone() }
    }

    /// Asks the computation to stop.
    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// The cancellation flag, for steps that report no fraction.
    pub fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    /// Reports the completed fraction, from 0 to 1.
    pub fn set(&self, fraction: f32) {
        self.fraction_bits.store(fraction.to_bits(), Relaxed);
    }

    /// The last fraction reported.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction_bits.load(Relaxed))
    }
}
