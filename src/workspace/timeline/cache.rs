//! A cache of bounded weight, in which each value is computed once however many threads ask for it.
//!
//! Only values are shared. If a computation fails or is cancelled, its caller gets the error, and the next thread
//! that waits for the key computes the value itself.

use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use lru::LruCache;
use rustc_hash::FxHashMap;

use crate::task::{Cancellation, Cancelled};

/// No entry counts for more than one of this many shares of the budget. Two snapshots are needed at a time, however
/// large, and a module must outlast the small fragments that are cut from it.
const SHARE_COUNT: usize = 3;
/// How often a waiting thread checks whether it has been cancelled.
const CANCELLATION_INTERVAL: Duration = Duration::from_millis(10);

pub(super) struct Cache<T> {
    state: Mutex<State<T>>,
    computation_ended: Condvar,
    budget: usize,
}

/// A value and its approximate size in bytes.
pub(super) struct Weighted<T> {
    pub value: T,
    pub weight: usize,
}

struct State<T> {
    entries: LruCache<u64, Weighted<T>>,
    total_weight: usize,
    /// The thread that is computing each key.
    computing: FxHashMap<u64, ThreadId>,
}

/// Marks a key as being computed until it is dropped, which also happens on an error or a panic.
struct Reservation<'c, T> {
    cache: &'c Cache<T>,
    key: u64,
}

impl<T> Drop for Reservation<'_, T> {
    fn drop(&mut self) {
        self.cache.state.lock().unwrap().computing.remove(&self.key);
        self.cache.computation_ended.notify_all();
    }
}

impl<T: Clone> Cache<T> {
    pub fn new(budget: usize) -> Self {
        let state =
            State { entries: LruCache::unbounded(), total_weight: 0, computing: FxHashMap::default() };
        Self { state: Mutex::new(state), computation_ended: Condvar::new(), budget }
    }

    /// Returns the value of `key`, and calls `compute` if there is none. `cancellation` ends a wait for another thread.
    pub fn get_or_compute<E: From<Cancelled>>(
        &self,
        key: u64,
        cancellation: &Cancellation,
        compute: impl FnOnce() -> Result<Weighted<T>, E>,
    ) -> Result<T, E> {
        let current_thread = thread::current().id();
        let mut state = self.state.lock().unwrap();
        loop {
            if let Some(entry) = state.entries.get(&key) {
                return Ok(entry.value.clone());
            }
            cancellation.check()?;
            match state.computing.get(&key) {
                None => break,
                // Rayon can run a second task on a thread that is inside `compute`. Waiting would deadlock.
                Some(&owner) if owner == current_thread => {
                    drop(state);
                    return Ok(compute()?.value);
                }
                Some(_) => {
                    state = self.computation_ended.wait_timeout(state, CANCELLATION_INTERVAL).unwrap().0
                }
            }
        }
        state.computing.insert(key, current_thread);
        drop(state);
        let _reservation = Reservation { cache: self, key };
        let Weighted { value, weight } = compute()?;
        self.insert(key, Weighted { value: value.clone(), weight: weight.min(self.budget / SHARE_COUNT) });
        Ok(value)
    }

    fn insert(&self, key: u64, entry: Weighted<T>) {
        let mut evicted = Vec::new();
        let mut state = self.state.lock().unwrap();
        state.total_weight += entry.weight;
        state.entries.put(key, entry);
        while state.total_weight > self.budget
            && let Some((_, entry)) = state.entries.pop_lru()
        {
            state.total_weight -= entry.weight;
            evicted.push(entry);
        }
        // Freeing a module is slow, so the lock is released first.
        drop(state);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// Looks up `key`. On a miss, stores `value` with `weight`.
    fn get_or_insert(cache: &Cache<u32>, key: u64, value: u32, weight: usize) -> u32 {
        cache
            .get_or_compute::<Cancelled>(key, &Cancellation::default(), || Ok(Weighted { value, weight }))
            .unwrap()
    }

    #[test]
    fn evicts_the_least_recently_used_entry() {
        let cache = Cache::new(30);
        for key in [1, 2, 3, 1, 4] {
            get_or_insert(&cache, key, 7, 10);
        }
        assert_eq!([1, 3, 4, 2].map(|key| get_or_insert(&cache, key, 8, 10)), [7, 7, 7, 8]);
    }

    #[test]
    fn keeps_two_entries_that_each_exceed_the_budget() {
        let cache = Cache::new(30);
        get_or_insert(&cache, 1, 7, 1000);
        get_or_insert(&cache, 2, 7, 1000);
        assert_eq!([1, 2].map(|key| get_or_insert(&cache, key, 8, 1)), [7, 7]);
    }

    #[test]
    fn a_waiting_thread_computes_the_value_after_the_first_is_cancelled() {
        let cache = Cache::new(30);
        // The second check shows that the thread has waited once.
        let waiter = Cancellation::after_checks(u64::MAX);
        thread::scope(|scope| {
            let mut second = None;
            let first = cache.get_or_compute(1, &Cancellation::default(), || {
                let compute = || Ok::<_, Cancelled>(Weighted { value: 8, weight: 1 });
                let (cache, waiter) = (&cache, &waiter);
                let handle = second.insert(scope.spawn(move || cache.get_or_compute(1, waiter, compute)));
                while waiter.check_count() < 2 && !handle.is_finished() {
                    thread::yield_now();
                }
                Err(Cancelled)
            });
            assert_eq!((first, second.unwrap().join().unwrap()), (Err(Cancelled), Ok(8)));
        });
    }

    #[test]
    fn a_cancelled_thread_stops_waiting() {
        let cache = Cache::new(30);
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            let first = cache.get_or_compute(1, &Cancellation::default(), || {
                scope.spawn(|| {
                    let compute = || Ok(Weighted { value: 8, weight: 1 });
                    sender.send(cache.get_or_compute(1, &Cancellation::after_checks(2), compute)).unwrap();
                });
                assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(Err(Cancelled)));
                Ok::<_, Cancelled>(Weighted { value: 7, weight: 1 })
            });
            assert_eq!(first, Ok(7));
        });
    }

    #[test]
    fn a_panic_or_a_nested_request_does_not_block_the_key() {
        let cache = Cache::new(30);
        let cancellation = Cancellation::default();
        let panicking = || cache.get_or_compute::<Cancelled>(1, &cancellation, || panic!("expected"));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(panicking)).is_err());
        let nested = || Ok::<_, Cancelled>(Weighted { value: get_or_insert(&cache, 1, 7, 1) + 1, weight: 1 });
        assert_eq!(cache.get_or_compute(1, &cancellation, nested), Ok(8));
    }
}
