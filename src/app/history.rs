//! The positions that Back and Forward return to.

use std::sync::Arc;

use crate::scene::Camera;
use crate::workspace::view::{Selection, View};

const MAX_ENTRIES: usize = 200;
/// The most ops in the entries' documents together. No cache can free a document while an entry holds it.
const MAX_RETAINED_OPS: usize = 500_000;

/// A position that the user has left.
pub struct HistoryEntry {
    pub view: View,
    pub selection: Selection,
    pub camera: Camera,
}

/// The positions before and after the current one.
#[derive(Default)]
pub struct NavigationHistory {
    back: Vec<HistoryEntry>,
    forward: Vec<HistoryEntry>,
}

impl NavigationHistory {
    /// Whether Back has a position to return to.
    pub fn can_go_back(&self) -> bool {
        !self.back.is_empty()
    }

    /// Whether Forward has a position to return to.
    pub fn can_go_forward(&self) -> bool {
        !self.forward.is_empty()
    }

    /// Records the position before a jump.
    pub(super) fn push(&mut self, entry: HistoryEntry) {
        self.back.push(entry);
        self.forward.clear();
        let mut kept_count = 0;
        let mut op_count = 0;
        for entries in
            self.back.chunk_by(|left, right| Arc::ptr_eq(left.view.document(), right.view.document())).rev()
        {
            op_count += entries[0].view.document().module.op_count();
            if kept_count == 0 || op_count <= MAX_RETAINED_OPS {
                kept_count += entries.len();
            }
        }
        self.back.drain(..self.back.len() - kept_count.min(MAX_ENTRIES));
    }

    pub(super) fn go_back(&mut self, current: HistoryEntry) -> Option<HistoryEntry> {
        let entry = self.back.pop()?;
        self.forward.push(current);
        Some(entry)
    }

    pub(super) fn go_forward(&mut self, current: HistoryEntry) -> Option<HistoryEntry> {
        let entry = self.forward.pop()?;
        self.back.push(current);
        Some(entry)
    }
}
