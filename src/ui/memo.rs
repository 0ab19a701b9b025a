//! Values that a panel computes again only when their key changes.

use std::cell::Cell;
use std::sync::{Arc, Weak};

use crate::input::FileSystem;
use crate::task::{Executor, Job, TaskKind};

/// A value that is cheap enough to compute on the window's thread.
pub struct Memo<K, V>(Option<(K, V)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> Memo<K, V> {
    pub fn get(&mut self, key: K, compute: impl FnOnce() -> V) -> &mut V {
        self.0.take_if(|(known, _)| *known != key);
        &mut self.0.get_or_insert_with(|| (key, compute())).1
    }
}

/// Detects that a key has changed.
pub struct ChangeDetector<K>(Option<K>);

impl<K> Default for ChangeDetector<K> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq> ChangeDetector<K> {
    /// Records `key`, and returns whether it differs from the last one.
    pub fn update(&mut self, key: K) -> bool {
        let has_changed = self.0.as_ref() != Some(&key);
        self.0 = Some(key);
        has_changed
    }
}

/// A key that equals another only if both point to the same allocation.
pub struct ArcKey<T>(Weak<T>);

impl<T> ArcKey<T> {
    pub fn new(shared: &Arc<T>) -> Self {
        Self(Arc::downgrade(shared))
    }
}

impl<T> PartialEq for ArcKey<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// What the [`AsyncMemo`]s of one window share.
pub struct MemoJobs {
    pub executor: Arc<dyn Executor>,
    pub file_system: Arc<dyn FileSystem>,
    /// Whether a panel has asked in this frame for a value that is not ready.
    pub is_waiting: Cell<bool>,
    /// The error of a job, for a notice.
    pub error: Cell<Option<String>>,
}

/// A value that walks a graph or reads a file, and so is computed by a job.
pub struct AsyncMemo<K, V> {
    key: ChangeDetector<K>,
    value: Option<V>,
    is_current: bool,
    job: Job<V>,
}

impl<K, V> Default for AsyncMemo<K, V> {
    fn default() -> Self {
        Self { key: ChangeDetector::default(), value: None, is_current: false, job: Job::default() }
    }
}

impl<K: PartialEq, V: Send + 'static> AsyncMemo<K, V> {
    /// The value for `key`, if it is ready. If the key is new, `prepare` gives the function that computes the value.
    pub fn get<F>(&mut self, jobs: &MemoJobs, key: K, prepare: impl FnOnce() -> F) -> Option<&V>
    where
        F: FnOnce(&dyn FileSystem) -> V + Send + 'static,
    {
        if self.key.update(key) {
            let compute = prepare();
            let file_system = jobs.file_system.clone();
            self.is_current = false;
            self.job = Job::spawn(&jobs.executor, TaskKind::Blocking, move |_| Ok(compute(&*file_system)));
        }
        match self.job.poll_once() {
            Some(Ok(value)) => {
                self.value = Some(value);
                self.is_current = true;
            }
            Some(Err(error)) => jobs.error.set(Some(format!("{error:#}"))),
            None => {}
        }
        if self.job.is_running() {
            jobs.is_waiting.set(true);
        }
        self.value.as_ref().filter(|_| self.is_current)
    }

    /// The last value, which may be that of an earlier key. Showing it until the next is ready avoids flicker.
    pub fn get_latest(&self) -> Option<&V> {
        self.value.as_ref()
    }
}
