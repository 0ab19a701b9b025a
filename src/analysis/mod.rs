//! Facts about one module: its functions, how their ops nest and repeat, what depends on what, what they
//! cost, and which assembly and which of the user's numbers belong to them.

pub mod assembly;
mod census;
mod cost;
mod flow;
mod functions;
mod heat;
pub mod hierarchy;
mod ledger;
mod memory;
pub mod numbers;
mod ranking;
mod search;
pub mod structure;

pub use census::{Census, Classes};
pub use cost::{Cost, Costs, Footprint, Kernel, ProgramCost};
pub use flow::{Flow, Side};
pub use functions::Function;
pub use heat::Scale;
pub use ledger::{Combine, Ledger, Metric};
pub use memory::{MemoryEdge, memory_edges};
pub use ranking::{Ranked, scope_path};
pub use search::{Query, QueryError};

use std::borrow::Cow;
use std::sync::Arc;

use crate::ir::{Module, Op, clip};
use crate::profile::{Meanings, Profiles, Role};

/// A module, with what the profiles say about it.
pub struct Document {
    /// What was read.
    pub module: Arc<Module>,
    /// What its ops mean.
    pub meanings: Meanings,
}

impl Document {
    /// Applies `profiles` to a module.
    pub fn new(module: impl Into<Arc<Module>>, profiles: &Profiles) -> Self {
        let module = module.into();
        Self { meanings: profiles.apply(&module), module }
    }

    /// The first line of an op's text, cut to `length` characters.
    pub fn first_line(&self, op: Op, length: usize) -> Cow<'_, str> {
        let text = self.module.slice(self.module.span(op));
        clip(text[..text.floor_char_boundary(4 * length + 4)].lines().next().unwrap_or(""), length)
    }

    /// The outermost opaque op round `op`, which is seen as one thing; or else `op`.
    pub fn whole(&self, op: Op) -> Op {
        let holders = self.module.ancestors(op);
        holders.filter(|&holder| self.meanings.is_opaque(holder)).last().unwrap_or(op)
    }

    /// Some ops with those that do the work first: labelled ones, then other compute ops, and what is inside opaque
    /// bodies last.
    pub fn chief_first(&self, ops: &[Op]) -> Vec<Op> {
        let mut ops = ops.to_vec();
        ops.sort_by_key(|&op| {
            let is_idle = self.meanings.role(op) != Role::Compute || self.module.results(op).len() == 0;
            (self.whole(op) != op, is_idle, self.meanings.label(op).is_none())
        });
        ops
    }

    /// What to call an op: its profile's label, else its name without the dialect.
    pub fn title(&self, op: Op) -> &str {
        let name = self.module.name(op);
        self.meanings.label(op).unwrap_or_else(|| name.split_once('.').map_or(name, |(_, short)| short))
    }
}
