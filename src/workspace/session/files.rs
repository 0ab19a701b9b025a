//! Writes a session to its file, and unsaved work to its recovery file.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use xxhash_rust::xxh3::xxh3_64;

use super::format::Session;
use super::recovery::RecoveryFile;
use crate::input::FileSystem;

/// The files of one session.
pub struct SessionFiles {
    file_system: Arc<dyn FileSystem>,
    own_file: Option<OwnFile>,
    pub(super) recovery: Option<RecoveryFile>,
}

/// The file that the session was last read from or written to.
struct OwnFile {
    absolute_path: PathBuf,
    /// A hash of its bytes at that time.
    hash: Option<u64>,
}

impl SessionFiles {
    pub(super) fn new(file_system: &Arc<dyn FileSystem>) -> Self {
        Self { file_system: file_system.clone(), own_file: None, recovery: None }
    }

    /// Records the file at `path` as the session's own, with its current contents.
    pub(super) fn record_own_file(&mut self, path: &Path) {
        self.own_file =
            Some(OwnFile { absolute_path: self.file_system.resolve_path(path), hash: self.hash_file(path) });
    }

    /// The hash of the session's own file when it was last read or written.
    pub(super) fn get_own_hash(&self) -> Option<u64> {
        self.own_file.as_ref()?.hash
    }

    /// Identifies the inputs for which unsaved work is kept. It accesses no file.
    pub fn get_recovery_key(&self) -> Option<u64> {
        self.recovery.as_ref().map(RecoveryFile::get_key)
    }

    /// Writes `session` to `path`, and deletes the recovery file. It replaces no file but the session's own, and not
    /// that if another program has changed it. Inputs in or below the file's directory get relative paths.
    pub fn save(&mut self, session: &Session, path: &Path) -> anyhow::Result<()> {
        let absolute_path = self.file_system.resolve_path(path);
        match self.own_file.as_ref().filter(|own| own.absolute_path == absolute_path) {
            Some(own) => ensure!(
                self.hash_file(path).is_none_or(|hash| Some(hash) == own.hash),
                "{} has been changed by another program, and was not replaced. Save under another name.",
                path.display()
            ),
            None => ensure!(
                self.file_system.get_kind(path).is_none(),
                "{} already exists, and was not replaced. Save under another name.",
                path.display()
            ),
        }
        let directory = self.file_system.resolve_path(&path.parent().unwrap_or(path).join("."));
        let mut portable = session.clone();
        for input_path in portable.paths_mut() {
            if let Ok(relative) = Path::new(input_path).strip_prefix(&directory) {
                *input_path = relative.to_string_lossy().into_owned();
            }
        }
        self.file_system.write_file(path, Box::new(|out| portable.write(out)))?;
        self.record_own_file(path);
        let own_hash = self.get_own_hash();
        if let Some(recovery) = &mut self.recovery {
            recovery.remove();
            let identity = self.file_system.resolve_path(path).to_string_lossy().into_owned();
            *recovery = recovery.create_sibling(compute_recovery_key(&[identity]), own_hash);
        }
        Ok(())
    }

    /// Writes `unsaved` to the recovery file, or deletes that file if there is no unsaved work.
    pub fn update_recovery_file(&mut self, unsaved: Option<&Session>) -> anyhow::Result<()> {
        match (&mut self.recovery, unsaved) {
            (Some(recovery), Some(session)) => recovery.write(session)?,
            (Some(recovery), None) => recovery.remove(),
            (None, _) => {}
        }
        Ok(())
    }

    fn hash_file(&self, path: &Path) -> Option<u64> {
        let mut bytes = Vec::new();
        self.file_system.open(path).ok()?.read_to_end(&mut bytes).ok()?;
        Some(xxh3_64(&bytes))
    }
}

/// The key of the recovery files for the inputs with these `identities`.
pub(super) fn compute_recovery_key(identities: &[String]) -> u64 {
    xxh3_64(identities.join("\n").as_bytes())
}
