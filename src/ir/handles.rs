//! Typed indices into a module's arrays and into its text.

use std::ops::Range;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    )*};
}

handles! {
    /// An operation. Handles are in text order.
    Op "op";
    /// An op's result, a block's argument, or a name that nothing defines.
    Value "value";
    /// A sequence of ops with arguments.
    Block "block";
    /// A list of blocks that an op owns.
    Region "region";
    /// A location: where an op came from, in the program that was compiled.
    Loc "loc";
    /// An interned op name.
    Name "name";
}

/// A range of bytes in a module's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span from `start` up to `end`.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// The span as an index for slices.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether the span holds no bytes.
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }
}

/// A range of items in one of a module's pools.
pub(super) type Run = Span;

/// Appends `items` to `pool` and returns where they lie.
pub(super) fn pooled<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Run {
    let start = pool.len();
    pool.extend(items);
    Run::new(start, pool.len())
}
