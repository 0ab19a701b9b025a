//! Manual corrections of the matcher.

use crate::ir::Op;

/// What the user knows better. Each entry is an op before and an op after.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Overrides {
    /// These belong together, and neither belongs with an op that it is not linked to here.
    pub links: Vec<(Op, Op)>,
    /// These do not belong together.
    pub unlinks: Vec<(Op, Op)>,
}
