//! What the index records about each dump.

use std::ops::Range;
use std::sync::Arc;

use super::grammar::Grammar;

/// What a step printed.
#[derive(Clone)]
pub(super) struct Dump {
    /// The hash of its text.
    pub hash: u64,
    /// `None` for a file that is only IR.
    pub grammar: Option<&'static dyn Grammar>,
    /// Its outermost parts.
    pub span: Range<usize>,
    /// The line, from 0, of the part that the pass ran on.
    pub target_line: u32,
    pub program: usize,
    /// The step whose dump of the whole module this snapshot starts from.
    pub root: Option<usize>,
    /// Empty for a whole module. There are several only for LLVM functions that call each other.
    pub fragments: Vec<Fragment>,
    /// The slots in its text, by position.
    pub slots: Vec<usize>,
    pub extent: Extent,
    /// It is new, or has another number of lines than the part that it replaces.
    pub is_resized: bool,
    /// It also removes earlier fragments from the snapshot, because it holds their contents.
    pub is_absorbing: bool,
}

impl Dump {
    pub fn new(hash: u64, grammar: Option<&'static dyn Grammar>, program: usize) -> Self {
        Self {
            hash,
            grammar,
            span: 0..0,
            target_line: 0,
            program,
            root: None,
            fragments: Vec::new(),
            slots: Vec::new(),
            extent: Extent::All,
            is_resized: true,
            is_absorbing: false,
        }
    }

    /// Whether the step printed any IR.
    pub fn has_ir(&self) -> bool {
        self.grammar.is_none() || !self.span.is_empty()
    }
}

/// An outermost part of a dump that is less than the whole module.
#[derive(Clone)]
pub(super) struct Fragment {
    /// The slot that it fills.
    pub slot: usize,
    /// Its range in the dump's text, if the dump has several fragments.
    pub stretch: Option<Range<usize>>,
    /// Its first line in the dump, from 0. It is `u32::MAX` for an excerpt, whose lines have no fixed offset.
    pub first_line: u32,
    pub scope: Arc<[String]>,
}

/// How much of what its pass ran on a dump shows.
#[derive(Clone, PartialEq, Hash)]
pub(super) enum Extent {
    All,
    /// Some of the part with this symbol.
    Excerpt(String),
    /// Nothing, though the pass may have changed something.
    Nothing,
}

/// A range of a dump's text that later fragments replace.
#[derive(Clone)]
pub(super) struct Slot {
    pub host: Option<usize>,
    /// Empty where the fragment is new.
    pub span: Range<usize>,
    pub indent: usize,
    /// The symbol of the part.
    pub symbol: Option<Arc<str>>,
    /// The fragments that fill it, in order of steps.
    pub fills: Vec<Fill>,
    /// The step from which a larger fragment holds its contents.
    pub absorbed: Option<usize>,
}

impl Slot {
    /// The fills of the steps before `end`.
    pub fn get_fills_before(&self, end: usize) -> &[Fill] {
        &self.fills[..self.fills.partition_point(|fill| fill.step < end)]
    }
}

/// Identifies a fragment.
#[derive(Clone, Copy)]
pub(super) struct Fill {
    pub step: usize,
    /// The index in [`Dump::fragments`].
    pub fragment: usize,
}
