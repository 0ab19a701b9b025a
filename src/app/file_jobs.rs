//! The work that the application queues for files: reading those that the user adds, and writing the session.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::input::FileSystem;
use crate::task::JobQueue;
use crate::workspace::attachments::{Attachments, is_assembly_file, is_data_file};
use crate::workspace::profiles::ProfileSource;
use crate::workspace::session::{Session, SessionFiles, SessionStore, is_json_file, is_session_file};

/// Files that the user has added, by what they are.
#[derive(Default)]
pub struct AddedFiles {
    pub profiles: Vec<PathBuf>,
    pub data: Option<PathBuf>,
    pub assembly: Option<PathBuf>,
    /// IR or a session, to open as one series.
    pub series: Vec<PathBuf>,
}

/// The contents of [`AddedFiles`]. One file that cannot be read does not spoil the others.
pub struct LoadedFiles {
    pub profiles: Vec<anyhow::Result<ProfileSource>>,
    pub attachments: Option<anyhow::Result<Attachments>>,
    pub series: Vec<PathBuf>,
}

impl AddedFiles {
    /// Sorts `paths` by their names and contents. JSON that is neither measurements nor a session is a profile.
    pub fn classify(file_system: &dyn FileSystem, paths: Vec<PathBuf>) -> Self {
        let mut files = Self::default();
        for path in paths {
            if is_data_file(file_system, &path) {
                files.data = Some(path);
            } else if is_assembly_file(&path) {
                files.assembly = Some(path);
            } else if is_json_file(file_system, &path) && !is_session_file(file_system, &path) {
                files.profiles.push(path);
            } else {
                files.series.push(path);
            }
        }
        files
    }

    pub fn load(self, file_system: &dyn FileSystem) -> LoadedFiles {
        let has_attachments = self.data.is_some() || self.assembly.is_some();
        LoadedFiles {
            profiles: self.profiles.iter().map(|path| ProfileSource::read(file_system, path)).collect(),
            attachments: has_attachments
                .then(|| Attachments::read(file_system, self.data.as_deref(), self.assembly.as_deref())),
            series: self.series,
        }
    }
}

/// The result of a queued write.
pub enum WriteResult {
    Recovery,
    Settings(anyhow::Result<()>),
    Session(Box<SavedSession>),
}

pub struct SavedSession {
    files: Arc<Mutex<SessionFiles>>,
    session: Session,
    /// Absolute.
    pub path: PathBuf,
    recovery_key: Option<u64>,
}

/// Queues the writes of one session. Only the queue's jobs lock the files.
pub struct SessionWriter {
    files: Arc<Mutex<SessionFiles>>,
    recovery_key: Option<u64>,
    /// What the recovery file holds once the queue is empty.
    recovered: Option<Session>,
    /// Whether the last write of the recovery file failed.
    has_failed: Arc<AtomicBool>,
}

impl SessionWriter {
    pub fn new(files: SessionFiles, store: &SessionStore) -> Self {
        Self {
            recovery_key: files.get_recovery_key(),
            files: Arc::new(Mutex::new(files)),
            recovered: store.has_unsaved_work().then(|| store.session.clone()),
            has_failed: Arc::default(),
        }
    }

    /// Whether both keep the unsaved work on the same paths.
    pub fn has_same_inputs(&self, other: &Self) -> bool {
        self.recovery_key.is_some() && self.recovery_key == other.recovery_key
    }

    /// Queues a write of the recovery file, if the unsaved work has changed.
    pub fn update_recovery_file(&mut self, store: &SessionStore, queue: &mut JobQueue<WriteResult>) {
        let unsaved = store.has_unsaved_work().then_some(&store.session);
        let is_current = match (unsaved, &self.recovered) {
            (Some(unsaved), Some(recovered)) => unsaved.has_same_work(recovered),
            (unsaved, recovered) => unsaved.is_none() && recovered.is_none(),
        };
        if !is_current {
            self.queue_recovery(unsaved.cloned(), None, queue);
        }
    }

    /// Like [`update_recovery_file`](Self::update_recovery_file), and also repeats a write that has failed.
    pub fn flush_recovery_file(&mut self, store: &SessionStore, queue: &mut JobQueue<WriteResult>) {
        if self.has_failed.load(Ordering::Relaxed) {
            self.queue_recovery(store.has_unsaved_work().then(|| store.session.clone()), None, queue);
        }
        self.update_recovery_file(store, queue);
    }

    /// Queues a write of the recovery file, and then the removal of that of `previous`, whose work `store` has.
    pub fn replace_recovery_file(
        &mut self,
        store: &SessionStore,
        previous: &Self,
        queue: &mut JobQueue<WriteResult>,
    ) {
        let unsaved = store.has_unsaved_work().then(|| store.session.clone());
        self.queue_recovery(unsaved, Some(previous.files.clone()), queue);
    }

    fn queue_recovery(
        &mut self,
        unsaved: Option<Session>,
        replaced: Option<Arc<Mutex<SessionFiles>>>,
        queue: &mut JobQueue<WriteResult>,
    ) {
        self.recovered.clone_from(&unsaved);
        let files = self.files.clone();
        let has_failed = self.has_failed.clone();
        queue.push(move || {
            let outcome = files.lock().unwrap().update_recovery_file(unsaved.as_ref());
            has_failed.store(outcome.is_err(), Ordering::Relaxed);
            outcome?;
            if let Some(replaced) = replaced {
                replaced.lock().unwrap().update_recovery_file(None)?;
            }
            Ok(WriteResult::Recovery)
        });
    }

    pub fn save(
        &self,
        store: &SessionStore,
        path: &Path,
        file_system: &Arc<dyn FileSystem>,
        queue: &mut JobQueue<WriteResult>,
    ) {
        let files = self.files.clone();
        let session = store.session.clone();
        let path = path.to_owned();
        let file_system = file_system.clone();
        queue.push(move || {
            files.lock().unwrap().save(&session, &path)?;
            let recovery_key = files.lock().unwrap().get_recovery_key();
            Ok(WriteResult::Session(
                SavedSession { files, session, path: file_system.resolve_path(&path), recovery_key }.into(),
            ))
        });
    }

    /// Records a finished save in `store`, unless it was that of a project which has been closed since.
    pub fn finish_save(&mut self, saved: SavedSession, store: &mut SessionStore) {
        if Arc::ptr_eq(&saved.files, &self.files) {
            self.recovery_key = saved.recovery_key;
            self.recovered = None;
            store.mark_saved(saved.session, Some(saved.path));
        }
    }
}
