//! The function that a graph shows.

use std::sync::{Arc, OnceLock};

use crate::analysis::hierarchy::{Group, GroupKind, Hierarchy, Item};
use crate::analysis::{Document, Flow, Function, MemoryEdge, memory_edges};
use crate::task::{Cancellation, Cancelled};

/// What stays the same while the groups of one function open and close.
pub struct Subject {
    /// The module.
    pub document: Arc<Document>,
    /// The function's groups.
    pub hierarchy: Hierarchy,
    /// Groups are off.
    pub is_flat: bool,
    /// Every function of the module.
    pub functions: Arc<[Function]>,
    pub(super) memory_edges: Vec<MemoryEdge>,
    flow: OnceLock<Flow>,
}

impl Subject {
    /// A function with all its groups, or with each op of its own body as one node.
    pub fn new(document: Arc<Document>, function: Function, is_flat: bool) -> Self {
        Cancellation::run_to_completion(|cancellation| Self::build(document, function, is_flat, cancellation))
    }

    /// Like [`new`](Self::new), and stops when `cancellation` is triggered.
    pub fn build(
        document: Arc<Document>,
        function: Function,
        is_flat: bool,
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        let memory_edges = memory_edges(&document, function);
        let hierarchy = if is_flat {
            Hierarchy::flat(&document.module, function)
        } else {
            Hierarchy::new(&document, function, &memory_edges, cancellation)?
        };
        Ok(Self {
            functions: Function::all(&document.module).into(),
            document,
            hierarchy,
            is_flat,
            memory_edges,
            flow: OnceLock::new(),
        })
    }

    /// Some ops and arguments of the same function on their own. An op stands for all that is inside it.
    pub fn part(&self, items: impl IntoIterator<Item = Item>) -> Self {
        let hierarchy = Hierarchy::of_items(&self.document.module, self.hierarchy.function, items);
        Self {
            document: self.document.clone(),
            hierarchy,
            is_flat: true,
            functions: self.functions.clone(),
            memory_edges: self.memory_edges.clone(),
            flow: OnceLock::new(),
        }
    }

    /// Whether a group is best seen as one box, and so opens only when asked to.
    pub fn stays_closed(&self, group: Group) -> bool {
        match self.hierarchy[group].kind {
            GroupKind::Op(op) => self.document.meanings.is_opaque(op),
            kind => matches!(kind, GroupKind::Pattern(_)),
        }
    }

    /// What depends on what in the function. It is computed on first use.
    pub fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Flow::new(&self.document, self.hierarchy.function, &self.memory_edges))
    }
}
