//! Opens a timeline together with its saved and its unsaved work.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::files::{SessionFiles, compute_recovery_key};
use super::format::{self, Dump, OpRef, Session};
use super::inputs::{check_inputs, describe_inputs, format_absolute_path, locate_inputs};
use super::recovery::{Orphan, RecoveryFile};
use super::rill;
use super::store::SessionStore;
use crate::input::{self, FileKind, FileSystem};
use crate::ir::Progress;
use crate::workspace::timeline::{OpenOptions, Timeline};

/// The result of [`open_session`].
pub struct OpenedSession {
    /// The snapshots.
    pub timeline: Arc<Timeline>,
    /// The user's work.
    pub store: SessionStore,
    /// The files that hold it.
    pub files: SessionFiles,
    /// What could not be attached, and what was restored.
    pub warnings: Vec<String>,
}

impl OpenedSession {
    /// `timeline` with no work and no files.
    pub fn create_empty(timeline: Timeline) -> Self {
        let timeline = Arc::new(timeline);
        let store = SessionStore::new(Session::default(), &timeline, describe_inputs(&timeline));
        Self { files: SessionFiles::new(timeline.file_system()), timeline, store, warnings: Vec::new() }
    }
}

/// Whether a file starts as a JSON object does, which no IR does.
pub fn is_json_file(file_system: &dyn FileSystem, path: &Path) -> bool {
    let mut head = Vec::new();
    let is_read = file_system.is_file(path)
        && file_system.open(path).and_then(|file| file.take(256).read_to_end(&mut head)).is_ok();
    let (text, ..) = encoding_rs::UTF_8.decode(&head);
    is_read && text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

/// Whether a file is a session, weir's or Rill's.
pub fn is_session_file(file_system: &dyn FileSystem, path: &Path) -> bool {
    is_json_file(file_system, path)
        && input::read_from(file_system, path).is_ok_and(|source| {
            [format::KIND, rill::KIND].iter().any(|kind| source.text.contains(&format!("\"{kind}\"")))
        })
}

/// Opens IR files, logs and directories, or one session file and the inputs that it names. Work on the same `paths`
/// that was left unsaved in `recovery_directory` is restored.
pub fn open_session(
    paths: &[PathBuf],
    options: &OpenOptions,
    recovery_directory: Option<&Path>,
    progress: &Progress,
) -> anyhow::Result<OpenedSession> {
    let file_system = &*options.file_system;
    let mut files = SessionFiles::new(&options.file_system);
    let mut warnings = Vec::new();
    let (mut saved, timeline) = match paths {
        [path] if is_session_file(file_system, path) => {
            (read_session_file(file_system, path, &mut files)?, None)
        }
        _ => (SavedSession::default(), Some(Timeline::open_with(paths, options, progress)?)),
    };

    let mut orphans = Vec::new();
    if let Some(directory) = recovery_directory {
        let identities: Vec<_> =
            paths.iter().map(|path| identify_input(file_system, path, timeline.as_ref())).collect();
        let recovery = RecoveryFile::new(
            &options.file_system,
            directory,
            compute_recovery_key(&identities),
            files.get_own_hash(),
        );
        orphans =
            set_aside_outdated(file_system, recovery.claim_orphans(), saved.path.as_deref(), &mut warnings);
        files.recovery = Some(recovery);
    }
    let mut session = saved.session.clone();
    if let Some(first) = orphans.first() {
        // Work that started from the file as it is now replaces it. Otherwise the file has work that the orphan lacks.
        if first.file.is_based_on(files.get_own_hash()) {
            session = first.session.clone();
        }
        for orphan in &orphans {
            session.merge(orphan.session.clone());
        }
        saved.imported = None;
        warnings.push(format!("Restored the unsaved session of {}.", paths[0].display()));
    }

    let timeline = Arc::new(match timeline {
        Some(timeline) => timeline,
        None => {
            let directory = paths[0].parent().filter(|parent| !parent.as_os_str().is_empty());
            let directory = directory.unwrap_or(Path::new("."));
            let input_paths = locate_inputs(&mut session, directory, options, &mut warnings, progress)?;
            Timeline::open_with(&input_paths, options, progress)?
        }
    });
    let inputs = describe_inputs(&timeline);
    warnings.extend(check_inputs(file_system, &session, &inputs));
    let mut store = SessionStore::new(session, &timeline, inputs);
    if let Some(imported) = saved.imported {
        imported.resolve(&timeline, &mut store, &mut warnings);
        saved.session = store.session.clone();
    }
    store.mark_saved(saved.session, saved.path);
    warnings.extend(check_links(&timeline, &store));
    timeline.set_corrections(store.list_corrections());

    // An orphan is deleted only once this window's own recovery file holds its work.
    if !orphans.is_empty() {
        match files.update_recovery_file(store.has_unsaved_work().then_some(&store.session)) {
            Ok(()) => {
                for orphan in &mut orphans {
                    orphan.file.remove();
                }
            }
            Err(error) => warnings.push(format!("{error:#}")),
        }
    }
    Ok(OpenedSession { timeline, store, files, warnings })
}

#[derive(Default)]
struct SavedSession {
    session: Session,
    /// The file that a save replaces. A Rill session has none.
    path: Option<PathBuf>,
    /// The entries of a Rill session, which can be resolved only once the inputs are open.
    imported: Option<rill::Session>,
}

fn read_session_file(
    file_system: &dyn FileSystem,
    path: &Path,
    files: &mut SessionFiles,
) -> anyhow::Result<SavedSession> {
    let source = input::read_from(file_system, path)?;
    let json: serde_json::Value =
        serde_json::from_str(&source.text).with_context(|| format!("{} is not valid JSON", source.name))?;
    let describe_failure = || format!("cannot use {}", source.name);
    let mut saved = if json["kind"] == rill::KIND {
        let imported = rill::Session::read(json).with_context(describe_failure)?;
        SavedSession { session: imported.outline(), path: None, imported: Some(imported) }
    } else {
        files.record_own_file(path);
        let session = Session::parse(&source.text).with_context(describe_failure)?;
        SavedSession { session, path: Some(path.to_owned()), imported: None }
    };
    let directory = path.parent().unwrap_or(Path::new(""));
    for input_path in saved.session.paths_mut() {
        *input_path = format_absolute_path(file_system, &directory.join(&input_path));
    }
    Ok(saved)
}

/// A file or a directory is identified by its absolute path, and a pipe by its first dump.
fn identify_input(file_system: &dyn FileSystem, path: &Path, timeline: Option<&Timeline>) -> String {
    match file_system.get_kind(path) {
        Some(FileKind::File | FileKind::Directory) => format_absolute_path(file_system, path),
        Some(FileKind::Stream) | None => format!("{:?}", timeline.map(Timeline::first_hash)),
    }
}

/// Returns the orphans that are at least as new as the session's file. The others, as after a `git pull`, are set aside.
fn set_aside_outdated(
    file_system: &dyn FileSystem,
    orphans: Vec<Orphan>,
    session_path: Option<&Path>,
    warnings: &mut Vec<String>,
) -> Vec<Orphan> {
    let read_time = |path: &Path| file_system.read_metadata(path).ok()?.modified;
    let session_time = session_path.and_then(read_time);
    let mut current = Vec::new();
    for orphan in orphans {
        if session_time <= read_time(orphan.file.get_path()) {
            current.push(orphan);
        } else {
            let path = orphan.file.set_aside();
            warnings.push(format!(
                "The session file is newer than its unsaved work, which is now in {}.",
                path.display()
            ));
        }
    }
    current
}

/// A warning if any link names an op that the timeline lacks.
fn check_links(timeline: &Timeline, store: &SessionStore) -> Option<String> {
    let exists = |(dump, op): &(Dump, OpRef)| {
        let document = store.find_step(*dump).and_then(|step| timeline.document(step).ok());
        document.is_some_and(|document| op.find(&document.module).is_some())
    };
    let broken_count =
        store.session.links.iter().filter(|link| !exists(&link.before) || !exists(&link.after)).count();
    (broken_count > 0).then(|| {
        format!(
            "{broken_count} manual links name ops that do not exist. The session keeps them, without effect."
        )
    })
}
