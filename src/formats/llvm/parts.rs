//! The parts of an instruction, collected while it is read.

use smallvec::SmallVec;

use crate::ir::{Loc, Op};

/// What has been read of an instruction.
pub(super) struct Parts<'t> {
    pub op: Op,
    /// The type of each operand, and last that after `to`.
    pub types: SmallVec<&'t str, 4>,
    /// The numbers that stand alone in the list, as in `extractvalue`.
    pub indices: SmallVec<&'t str, 2>,
    pub loc: Option<Loc>,
    /// The key of the globals that it names. A `symbol` would pass for the callee of an indirect call.
    pub global: &'static str,
}
