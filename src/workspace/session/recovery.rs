//! Copies of unsaved work, which survive a crash or a closed window.
//!
//! Each window writes its own file, `KEY-ID.json`, where `KEY` identifies the opened paths. It locks `KEY-ID.lock` for as
//! long as it runs. A file whose lock is free is an orphan, and the next window on the same paths takes it over.
//! For a saved session, `ID` ends in the hash of the session file that the work started from.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::format::Session;
use crate::input::{self, FileSystem, Guard};

/// The recovery file of one window.
pub struct RecoveryFile {
    file_system: Arc<dyn FileSystem>,
    directory: PathBuf,
    key: u64,
    path: PathBuf,
    /// Held while the file exists.
    lock: Option<Guard>,
}

/// The unsaved work of a window that has ended. It stays locked, so that only one window takes it over.
pub struct Orphan {
    pub session: Session,
    pub file: RecoveryFile,
}

impl RecoveryFile {
    /// A file in `directory` for the inputs that `key` identifies. It is created by the first [`write`](Self::write).
    /// `base_hash` is the hash of the session file, if there is one.
    pub fn new(
        file_system: &Arc<dyn FileSystem>,
        directory: &Path,
        key: u64,
        base_hash: Option<u64>,
    ) -> Self {
        let path =
            directory.join(format!("{key:016x}-{:016x}{}", generate_random_id(), format_suffix(base_hash)));
        Self { file_system: file_system.clone(), directory: directory.into(), key, path, lock: None }
    }

    /// A new file in the same directory, for the inputs that `key` identifies.
    pub fn create_sibling(&self, key: u64, base_hash: Option<u64>) -> Self {
        Self::new(&self.file_system, &self.directory, key, base_hash)
    }

    /// Whether its work started from the session file that has `base_hash`. Without a session file, all work did.
    pub fn is_based_on(&self, base_hash: Option<u64>) -> bool {
        self.path.to_string_lossy().ends_with(&format_suffix(base_hash))
    }

    pub fn get_key(&self) -> u64 {
        self.key
    }

    pub fn get_path(&self) -> &Path {
        &self.path
    }

    /// Locks and reads the files for the same inputs whose windows have ended. A file that cannot be read is left.
    pub fn claim_orphans(&self) -> Vec<Orphan> {
        let prefix = format!("{:016x}", self.key);
        let mut entries = self.file_system.list_directory(&self.directory).unwrap_or_default();
        entries.sort_by(|left, right| left.path.cmp(&right.path));
        let mut orphans = Vec::new();
        for entry in entries {
            let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
            let window_id = name.strip_prefix(&prefix).and_then(|rest| rest.strip_suffix(".json"));
            // Version 0.1 wrote `KEY.json`. A file that was set aside is `KEY.ID.json`.
            if !window_id.is_some_and(|id| id.is_empty() || id.starts_with('-')) {
                continue;
            }
            let mut file = Self { path: entry.path, ..self.create_sibling(self.key, None) };
            // Where locks are unsupported, restoring the work of a running window is safer than ignoring an orphan.
            if file.try_lock().unwrap_or(true) {
                match input::read_from(&*self.file_system, &file.path)
                    .map(|source| Session::parse(&source.text))
                {
                    Ok(Ok(session)) => orphans.push(Orphan { session, file }),
                    _ => file.unlock(),
                }
            }
        }
        orphans
    }

    /// Replaces the file's contents.
    pub fn write(&mut self, session: &Session) -> anyhow::Result<()> {
        if self.lock.is_none() {
            let outcome = self.file_system.create_directory(&self.directory);
            outcome
                .with_context(|| format!("cannot create {} for unsaved work", self.directory.display()))?;
            // Without locks, as on some network file systems, the work is still written.
            _ = self.try_lock();
        }
        self.file_system.write_file(&self.path, Box::new(|out| session.write(out)))
    }

    /// Deletes the file, if it exists.
    pub fn remove(&mut self) {
        _ = self.file_system.remove_file(&self.path);
        self.unlock();
    }

    /// Renames the file so that no window takes it over, and returns its path.
    pub fn set_aside(mut self) -> PathBuf {
        let new_path = self.directory.join(format!("{:016x}.{:016x}.json", self.key, generate_random_id()));
        let outcome = self.file_system.rename_file(&self.path, &new_path);
        self.unlock();
        if outcome.is_ok() { new_path } else { self.path }
    }

    /// Returns false if a running window has the lock.
    fn try_lock(&mut self) -> std::io::Result<bool> {
        self.lock = self.file_system.try_lock_file(&self.path.with_extension("lock"))?;
        Ok(self.lock.is_some())
    }

    fn unlock(&mut self) {
        if self.lock.take().is_some() {
            _ = self.file_system.remove_file(&self.path.with_extension("lock"));
        }
    }
}

fn format_suffix(base_hash: Option<u64>) -> String {
    base_hash.map_or(".json".to_owned(), |hash| format!("-{hash:016x}.json"))
}

fn generate_random_id() -> u64 {
    RandomState::new().hash_one(0)
}
