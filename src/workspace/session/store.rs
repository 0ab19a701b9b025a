//! A session in memory, attached to a timeline. Nothing here accesses a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format::{Dump, Input, OpRef, Session};
use crate::workspace::timeline::{Correction, DumpId, OpAt, Timeline};

/// A session, attached to a timeline.
#[derive(Clone)]
pub struct SessionStore {
    /// The user's work.
    pub session: Session,
    timeline: Arc<Timeline>,
    /// For each of the timeline's inputs, its index among the session's.
    input_indices: Vec<usize>,
    /// The file that the session is saved in.
    path: Option<PathBuf>,
    /// The contents of that file.
    saved: Session,
}

impl SessionStore {
    /// Attaches an unsaved `session` to `timeline`, whose files `inputs` describe.
    pub(super) fn new(session: Session, timeline: &Arc<Timeline>, inputs: Vec<Input>) -> Self {
        let mut store = Self {
            session,
            timeline: timeline.clone(),
            input_indices: Vec::new(),
            path: None,
            saved: Session::default(),
        };
        store.attach(timeline, inputs);
        store
    }

    /// The file that the session is saved in.
    pub fn get_path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Pairs the session's inputs with those of `timeline`, which `inputs` describe, and adds the new ones.
    pub fn attach(&mut self, timeline: &Arc<Timeline>, inputs: Vec<Input>) {
        self.timeline = timeline.clone();
        self.input_indices.clear();
        for input in inputs {
            let known_index = self.session.inputs.iter().position(|known| known.path == input.path);
            self.input_indices.push(known_index.unwrap_or(self.session.inputs.len()));
            match known_index {
                Some(index) => self.session.inputs[index] = input,
                None => self.session.inputs.push(input),
            }
        }
    }

    /// Switches to a timeline with the same inputs.
    pub fn replace_timeline(&mut self, timeline: &Arc<Timeline>) {
        self.timeline = timeline.clone();
    }

    /// Takes over the unsaved work of `previous`, a store on the same paths that this one replaces.
    pub fn take_over(&mut self, previous: &Self) {
        // Unless the file has changed since, the unsaved work is a later state of it.
        if self.session.has_same_work(&previous.saved) {
            self.session = Session { inputs: std::mem::take(&mut self.session.inputs), ..Session::default() };
        }
        self.session.merge(previous.session.clone());
    }

    /// The index in the timeline of one of the session's snapshots, if the timeline has it.
    pub fn find_step(&self, dump: Dump) -> Option<usize> {
        let input = self.input_indices.iter().position(|&index| index == dump.input)?;
        self.timeline.find_dump(DumpId { input, dump: dump.dump })
    }

    /// The session's reference to the snapshot with index `step`.
    pub fn get_dump(&self, step: usize) -> Dump {
        let DumpId { input, dump } = self.timeline.get_dump_id(step);
        Dump { input: self.input_indices[input], dump }
    }

    /// Records that the measurements at the absolute `path` refer to the snapshot with index `step`.
    pub fn record_data_file(&mut self, path: &Path, step: usize) {
        self.session.data = Some(path.to_string_lossy().into_owned());
        self.session.data_at = Some(self.get_dump(step));
    }

    /// The links whose snapshots the timeline has.
    pub fn list_corrections(&self) -> Vec<Correction> {
        let resolve = |(dump, op): &(Dump, OpRef)| {
            Some(OpAt { snapshot: self.find_step(*dump)?, line: op.line, name: op.name.clone() })
        };
        let mut corrections = Vec::new();
        for link in &self.session.links {
            if let (Some(before), Some(after)) = (resolve(&link.before), resolve(&link.after)) {
                corrections.push(Correction { before, after, linked: link.linked });
            }
        }
        corrections
    }

    /// Whether there is work that the session's file lacks.
    pub fn has_unsaved_work(&self) -> bool {
        !self.session.has_same_work(&self.saved)
    }

    /// Records that the file at `path` holds `session`. An imported session has no path, as it is never written.
    pub fn mark_saved(&mut self, session: Session, path: Option<PathBuf>) {
        self.saved = session;
        self.path = path;
    }
}
