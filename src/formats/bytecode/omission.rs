//! Records of what the printed text omits.

use crate::ir::{Module, UndecodedKind, UndecodedPart, mix};

/// What the text of an op or an entry omits.
#[derive(Clone, Copy, Default)]
pub(super) struct Omitted {
    /// The kind of the first omission, or `None` if there is none.
    pub kind: Option<UndecodedKind>,
    pub hash: u64,
}

impl Omitted {
    pub fn add(&mut self, kind: UndecodedKind, hash: u64) {
        self.kind.get_or_insert(kind);
        self.hash = mix(self.hash, hash);
    }

    pub fn extend(&mut self, other: Self) {
        if let Some(kind) = other.kind {
            self.add(kind, other.hash);
        }
    }
}

/// An [`UndecodedPart`] before its op has a handle.
pub(super) struct Omission {
    /// The offset in the text at which the op's line starts, or `None` for the module.
    pub offset: Option<usize>,
    pub kind: UndecodedKind,
    pub content_hash: u64,
}

impl Omission {
    /// `module` is what was read from the text.
    pub fn to_part(&self, module: &Module) -> UndecodedPart {
        let op = self.offset.and_then(|offset| module.op_at_line(module.line_at(offset as u32)));
        UndecodedPart { op, kind: self.kind, content_hash: self.content_hash }
    }
}
