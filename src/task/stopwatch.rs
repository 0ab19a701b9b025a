//! Time measurements that are reported, and never decide anything.

use std::time::{Duration, Instant};

/// Runs `work`, and adds the time that it takes to `total`.
pub fn measure_time<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start_time = Instant::now();
    let result = work();
    *total += start_time.elapsed();
    result
}
