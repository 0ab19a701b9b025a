//! HiddenOps ops, and the values that their results stand for.

use smallvec::SmallVec;

use super::filter::Filter;
use super::subject::Subject;
use crate::ir::{EntityRef, Module, Op, Value};
use crate::task::{Cancellation, Cancelled};

/// A hidden op passes on at most this many values. One that gathers more is shown, or a chain of such ops
/// would make a quadratic number of edges.
const MAX_SOURCES: usize = 8;

/// A range of [`HiddenOps::pool`].
#[derive(Clone, Copy)]
struct SourceRange {
    start: u32,
    count: u8,
}

pub struct HiddenOps {
    first_op: usize,
    /// By op: the sources of a hidden one.
    sources: Vec<Option<SourceRange>>,
    pool: Vec<Value>,
}

impl HiddenOps {
    pub fn new(subject: &Subject, filter: &Filter, cancellation: &Cancellation) -> Result<Self, Cancelled> {
        let module = &*subject.document.module;
        let function = subject.hierarchy.function;
        let ops = function.range(module);
        let mut hidden = Self { first_op: ops.start, sources: vec![None; ops.len()], pool: Vec::new() };
        for op in function.ops(module) {
            cancellation.check()?;
            if filter.hides(&subject.document, op) {
                hidden.try_hide(module, op);
            }
        }
        Ok(hidden)
    }

    fn try_hide(&mut self, module: &Module, op: Op) {
        let mut sources: SmallVec<Value, MAX_SOURCES> = SmallVec::new();
        for value in std::iter::once(op).chain(module.descendants(op)).flat_map(|op| module.operands(op)) {
            let owner = module.value_owner(*value);
            if owner.is_some_and(|owner| owner == op || module.contains(op, owner)) {
                continue;
            }
            // What is defined further down may be hidden in turn, and may lead back here.
            if owner.is_some_and(|owner| owner > op) {
                return;
            }
            for &source in self.sources(module, value) {
                if !sources.contains(&source) {
                    sources.push(source);
                }
            }
            if sources.len() > MAX_SOURCES {
                return;
            }
        }
        self.sources[op.index() - self.first_op] =
            Some(SourceRange { start: self.pool.len() as u32, count: sources.len() as u8 });
        self.pool.extend(sources);
    }

    fn get_source_range(&self, op: Op) -> Option<SourceRange> {
        *self.sources.get(op.index().checked_sub(self.first_op)?)?
    }

    pub fn contains(&self, op: Op) -> bool {
        self.get_source_range(op).is_some()
    }

    /// The values of shown ops and arguments that reach `value` through hidden ops: itself, if it is one.
    pub fn sources<'a>(&'a self, module: &Module, value: &'a Value) -> &'a [Value] {
        match module.producer(*value).and_then(|op| self.get_source_range(op)) {
            Some(SourceRange { start, count }) => &self.pool[start as usize..][..count as usize],
            None => std::slice::from_ref(value),
        }
    }
}
