//! Ops of one module, and the ops of the other that they correspond to.

use std::ops::Index;

use smallvec::SmallVec;

use super::method::Method;
use crate::ir::Op;

/// One of the two modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The earlier.
    Before,
    /// The later.
    After,
}

/// What happened to the ops of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// Nothing but names and locations.
    Same,
    /// Its name, attributes or types, a definition that it refers to, or bytes that were not decoded.
    Changed,
    /// Only where an operand comes from.
    Rewired,
    /// One op became several.
    Split,
    /// Several ops became one.
    Merged,
    /// Several ops became several.
    Regrouped,
}

/// Each of some ops before became each of some ops after. An op can be in several pairs.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    /// In text order.
    pub before: SmallVec<Op, 2>,
    /// In text order.
    pub after: SmallVec<Op, 2>,
    /// What happened.
    pub change: Change,
    /// The weakest evidence that the pair rests on.
    pub method: Method,
    /// The one op is in another region now, or out of its old order.
    pub moved: bool,
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl Side {
    /// The other one.
    pub fn opposite(self) -> Self {
        if self == Self::Before { Self::After } else { Self::Before }
    }
}

impl Pair {
    /// The ops on one side.
    pub fn ops(&self, side: Side) -> &[Op] {
        [&self.before, &self.after][side]
    }

    /// The chance that the pair is right.
    pub fn confidence(&self) -> f32 {
        self.method.confidence()
    }

    /// Whether nothing happened to its op.
    pub fn is_same(&self) -> bool {
        self.change == Change::Same && !self.moved
    }
}
