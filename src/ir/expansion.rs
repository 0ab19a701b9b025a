//! What an alias stands for in a fingerprint.

use smallvec::SmallVec;

/// The normalized text of a definition, with the aliases in it expanded.
pub(super) struct Expansion {
    /// `None` if it is over the limit, or holds an expansion that is.
    pub text: Option<Box<[u8]>>,
    pub hash: u64,
    /// The length of the [`Piece::Qualifier`](super::Piece) that `text` starts with, or 0.
    pub qualifier_length: usize,
    /// The number of levels of aliases in it.
    pub height: u32,
    /// Whether it reaches a cycle. `hash` then omits the definition that closes the cycle.
    pub is_cyclic: bool,
    /// The ids of the definitions that it refers to directly.
    pub children: SmallVec<u32, 2>,
}
