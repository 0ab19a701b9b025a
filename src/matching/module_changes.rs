//! The differences between two modules that belong to no pair of ops.

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashSet;

use crate::ir::{Module, UndecodedKind};

/// A difference that belongs to no op.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModuleChange {
    /// In adjacent lines outside all ops, such as a target triple, a resource or text that could not be read.
    Text(ChangedLines),
    /// In bytes of a binary file that belong to no op.
    Undecoded(UndecodedKind),
    /// The modules differ although all their ops correspond, for example in the order of top-level ops.
    Structure,
}

/// The 1-based numbers of some lines of two modules.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangedLines {
    /// The lines that only the earlier module has.
    pub before: Vec<u32>,
    /// The lines that only the later module has.
    pub after: Vec<u32>,
}

impl std::fmt::Display for ModuleChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(_) => f.write_str("text outside the ops differs"),
            Self::Undecoded(kind) => write!(f, "undecoded bytes differ: {kind}"),
            Self::Structure => {
                f.write_str("the order or the identity of equal ops, blocks or definitions differs")
            }
        }
    }
}

/// All changes but [`ModuleChange::Structure`].
pub(super) fn list_module_changes(before: &Module, after: &Module) -> Vec<ModuleChange> {
    let mut changes = Vec::new();
    if before.top_level_digest() != after.top_level_digest() {
        let (old_lines, new_lines) = (before.top_level_lines(), after.top_level_lines());
        let mut input = InternedInput::default();
        input.update_before(old_lines.iter().map(|&(_, hash)| hash));
        input.update_after(new_lines.iter().map(|&(_, hash)| hash));
        for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
            changes.push(ModuleChange::Text(ChangedLines {
                before: hunk.before.map(|index| old_lines[index as usize].0).collect(),
                after: hunk.after.map(|index| new_lines[index as usize].0).collect(),
            }));
        }
    }
    for kind in [UndecodedKind::Resource, UndecodedKind::DialectEncoding, UndecodedKind::Trailer] {
        let get_hash = |module: &Module| {
            let mut parts = module.undecoded_parts().iter().take_while(|part| part.op.is_none());
            parts.find(|part| part.kind == kind).map(|part| part.content_hash)
        };
        if get_hash(before) != get_hash(after) {
            changes.push(ModuleChange::Undecoded(kind));
        }
    }
    changes
}

/// The lines that define an alias, a named type, an attribute group or metadata that is in use, and that the
/// other module has neither with that content nor with that text. The ops that use them count as changed.
pub fn find_changed_definitions(before: &Module, after: &Module) -> ChangedLines {
    let list_missing = |module: &Module, other: &Module| {
        let (hashes, values): (FxHashSet<_>, FxHashSet<_>) =
            other.alias_definitions().map(|alias| (alias.content_hash, alias.value)).unzip();
        let used = module.alias_definitions().filter(|alias| alias.is_used);
        let missing =
            used.filter(|alias| !hashes.contains(&alias.content_hash) && !values.contains(alias.value));
        missing.map(|alias| alias.line).collect()
    };
    ChangedLines { before: list_missing(before, after), after: list_missing(after, before) }
}
