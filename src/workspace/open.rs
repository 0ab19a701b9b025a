//! Opens the paths that the user names, and chooses the first snapshot. The window, exports and `weir bench` share it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::attachments::{Attachments, find_adjacent_assembly};
use super::session::{OpenedSession, SessionFiles, SessionStore, open_session};
use super::timeline::{OpenOptions, Timeline};
use crate::input::ByteSource;
use crate::ir::Progress;

/// Where in a timeline the user asks to start.
#[derive(Clone, Debug, Default)]
pub enum StartPosition {
    /// At the session's snapshot, else at the first failure, else at the first snapshot.
    #[default]
    Default,
    /// At a snapshot, named as `--snapshot` names it.
    Snapshot(String),
    /// At a line of one of the files.
    Line {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: u32,
    },
}

/// What a [`StartPosition`] names.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResolvedPosition {
    /// The index of the snapshot, if one was asked for.
    pub snapshot: Option<usize>,
    /// A line of that snapshot.
    pub line: Option<u32>,
}

impl StartPosition {
    /// Finds the position in `timeline`.
    pub fn resolve(&self, timeline: &Timeline) -> anyhow::Result<ResolvedPosition> {
        Ok(match self {
            Self::Default => ResolvedPosition::default(),
            Self::Snapshot(name) => {
                ResolvedPosition { snapshot: Some(timeline.find_snapshot(name)?), line: None }
            }
            Self::Line { path, line } => {
                let (snapshot, line) = timeline.locate(path, *line)?;
                ResolvedPosition { snapshot: Some(snapshot), line: Some(line) }
            }
        })
    }
}

/// A timeline with its session and attachments.
pub struct Workspace {
    /// The snapshots.
    pub timeline: Arc<Timeline>,
    /// The user's work.
    pub store: SessionStore,
    /// The files that hold the user's work.
    pub files: SessionFiles,
    /// The measurements and the assembly.
    pub attachments: Attachments,
    /// The position that the user asks for.
    pub position: ResolvedPosition,
    /// Problems that did not prevent opening.
    pub warnings: Vec<String>,
}

impl Workspace {
    /// Opens `paths` as one series, or the demo if there are none. Unsaved work in `recovery_directory` is restored.
    pub fn open(
        paths: &[PathBuf],
        start: &StartPosition,
        options: &OpenOptions,
        recovery_directory: Option<&Path>,
        progress: &Progress,
    ) -> anyhow::Result<Self> {
        let OpenedSession { timeline, store, files, warnings } = if paths.is_empty() {
            OpenedSession::create_empty(open_demo(options, progress)?)
        } else {
            open_session(paths, options, recovery_directory, progress)?
        };
        Ok(Self {
            position: start.resolve(&timeline)?,
            warnings: [timeline.warnings(), &warnings].concat(),
            attachments: Attachments::default(),
            timeline,
            store,
            files,
        })
    }

    /// The index of the snapshot that the user asks for, or else that the session shows.
    pub fn get_requested_snapshot(&self) -> Option<usize> {
        self.position.snapshot.or_else(|| self.store.find_step(self.store.session.shown?))
    }

    /// The index of the snapshot to show first.
    pub fn get_first_snapshot(&self) -> usize {
        self.get_requested_snapshot().unwrap_or_else(|| self.timeline.first_to_open())
    }

    /// Attaches `attachments` to the first snapshot. Without measurements among them, it reads the session's.
    pub fn attach(&mut self, mut attachments: Attachments) {
        if attachments.data.is_none()
            && let Some(path) = &self.store.session.data
        {
            match Attachments::read(&**self.timeline.file_system(), Some(path.as_ref()), None) {
                Ok(saved) => attachments.data = saved.data,
                Err(error) => self.warnings.push(format!("{error:#}")),
            }
            if let (Some(data), Some(dump)) = (&mut attachments.data, self.store.session.data_at) {
                // No snapshot has the key 0, so the rows of a snapshot that is missing match no other.
                data.snapshot_key =
                    Some(self.store.find_step(dump).map_or(0, |step| self.timeline.content_key(step)));
            }
        }
        let snapshot = self.get_first_snapshot();
        if let Some(data) = attachments.data.as_mut().filter(|data| data.snapshot_key.is_none()) {
            data.snapshot_key = Some(self.timeline.content_key(snapshot));
            self.store.record_data_file(&data.path, snapshot);
        }
        self.warnings.extend_from_slice(attachments.get_warnings());
        self.attachments = attachments;
    }

    /// Reads the assembly that lies beside the IR, unless one is attached.
    pub fn attach_adjacent_assembly(&mut self) {
        if self.attachments.assembly.is_some() {
            return;
        }
        let file_system = &**self.timeline.file_system();
        let path = match self.timeline.get_assembly_path(self.get_first_snapshot()) {
            Some(path) => Some(path.to_owned()),
            None => self
                .timeline
                .inputs()
                .last()
                .and_then(|input| find_adjacent_assembly(file_system, &input.path)),
        };
        // The user did not name this file, so a failure to read it does not prevent showing the IR.
        match Attachments::read(file_system, None, path.as_deref()) {
            Ok(adjacent) => self.attachments.merge(adjacent),
            Err(error) => self.warnings.push(format!("{error:#}")),
        }
    }
}

/// The built-in demo: an object detector from JAX, in IREE's first passes.
fn open_demo(options: &OpenOptions, progress: &Progress) -> anyhow::Result<Timeline> {
    let source =
        ByteSource::from_stream(&*options.file_system, "demo.log", &include_bytes!("demo.log.zst")[..]);
    Ok(Timeline::from_source(source, &OpenOptions { is_live: false, ..options.clone() }, progress)?)
}
