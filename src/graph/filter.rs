//! Which ops and edges a graph shows.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::Document;
use crate::analysis::hierarchy::Group;
use crate::ir::Op;
use crate::profile::Role;

/// Which of a subject's ops and edges to show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// The groups that are open. One inside a closed group is not visible.
    pub open: FxHashSet<Group>,
    /// Show constants, broadcasts and the like, rather than follow their edges through.
    pub show_aux: bool,
    /// More ops to hide in the same way.
    pub hidden: Arc<FxHashSet<Op>>,
    /// Ops to show whatever would hide them.
    pub revealed: Vec<Op>,
    /// Join each op to the next in the text.
    pub order_edges: bool,
}

impl Filter {
    /// Whether an op is to be hidden. A branch never is, as it has edges of its own.
    pub fn hides(&self, document: &Document, op: Op) -> bool {
        (self.hides_role(document, op) || self.hidden.contains(&op))
            && !self.revealed.contains(&op)
            && document.module.successors(op).is_empty()
    }

    pub(super) fn hides_role(&self, document: &Document, op: Op) -> bool {
        match document.meanings.role(op) {
            Role::Compute => false,
            Role::Aux => !self.show_aux,
            // An op with regions stays, because its body needs a box.
            Role::Structural => document.module.regions(op).is_empty(),
        }
    }
}
