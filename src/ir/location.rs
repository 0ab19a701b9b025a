//! Locations. They share parts through aliases, and a bad file can make them cyclic or exponential
//! in size, so every walk here has a budget.

use std::fmt::Write;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Loc, Module, Span, clip};

/// The most locations that one walk visits.
const MAX_VISITS: usize = 4096;
/// The same for [`Module::loc_name`], which is asked of every op.
const MAX_NAME_VISITS: usize = 64;
/// The most characters in [`Module::loc_text`].
const MAX_TEXT: usize = 2000;

/// One level of a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location<'m> {
    /// Nothing is known.
    Unknown,
    /// A position in a source file.
    File {
        /// The file's path.
        file: &'m str,
        /// The 1-based line.
        line: u32,
        /// The column, or 0.
        column: u32,
    },
    /// A name, such as a layer's path.
    Name {
        /// The name.
        name: &'m str,
        /// Where the named thing is.
        child: Option<Loc>,
    },
    /// A place in a function, and the place that called it.
    CallSite {
        /// The place in the function that was called.
        callee: Loc,
        /// The place of the call.
        caller: Loc,
    },
    /// The locations of several ops that became one.
    Fused(&'m [Loc]),
}

/// A location as a reader gives it to the [`Builder`](super::Builder). See [`Location`].
#[derive(Clone, Copy, Debug)]
pub enum LocationData {
    /// Nothing is known.
    Unknown,
    /// A file, a line and a column.
    File(Span, u32, u32),
    /// A name and its child.
    Name(Span, Option<Loc>),
    /// A callee and its caller.
    CallSite(Loc, Loc),
    /// Members, as [`Builder::fused`](super::Builder::fused) stores them.
    Fused(Span),
    /// The same as another location.
    Alias(Loc),
}

/// A name or a file position within a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf<'m> {
    /// A name.
    Name(&'m str),
    /// A position in a source file.
    File {
        /// The file's path.
        file: &'m str,
        /// The 1-based line.
        line: u32,
        /// The column, or 0.
        column: u32,
    },
}

impl std::fmt::Display for Leaf<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Leaf::Name(name) => f.write_str(name),
            Leaf::File { file, line, column } => write!(f, "{file}:{line}:{column}"),
        }
    }
}

impl Location<'_> {
    /// Pushes the parts so that they pop in reading order.
    fn push_parts(self, stack: &mut SmallVec<Loc, 16>, most: usize) {
        match self {
            Location::Name { child, .. } => stack.extend(child),
            Location::CallSite { callee, caller } => stack.extend([caller, callee]),
            Location::Fused(members) => stack.extend(members.iter().take(most).rev().copied()),
            Location::Unknown | Location::File { .. } => {}
        }
    }
}

impl Module {
    /// The number of locations.
    pub fn loc_count(&self) -> usize {
        self.data.locations.len()
    }

    /// The top level of a location, with aliases looked through.
    pub fn location(&self, mut loc: Loc) -> Location<'_> {
        for _ in 0..MAX_NAME_VISITS {
            return match self.data.locations[loc] {
                LocationData::Unknown => Location::Unknown,
                LocationData::File(file, line, column) => {
                    Location::File { file: self.slice(file), line, column }
                }
                LocationData::Name(name, child) => Location::Name { name: self.slice(name), child },
                LocationData::CallSite(callee, caller) => Location::CallSite { callee, caller },
                LocationData::Fused(members) => Location::Fused(&self.data.loc_pool[members.range()]),
                LocationData::Alias(target) => {
                    loc = target;
                    continue;
                }
            };
        }
        Location::Unknown
    }

    /// The first name in the location, looking through fused and call-site locations.
    pub fn loc_name(&self, loc: Loc) -> Option<&str> {
        let mut stack = SmallVec::from([loc]);
        for _ in 0..MAX_NAME_VISITS {
            match self.location(stack.pop()?) {
                Location::Name { name, .. } => return Some(name),
                location => location.push_parts(&mut stack, MAX_NAME_VISITS),
            }
        }
        None
    }

    /// The names and file positions in a location: the callee's first, the outermost caller's last.
    /// A part that is shared is listed once.
    pub fn loc_leaves(&self, loc: Loc) -> Vec<Leaf<'_>> {
        let (mut leaves, mut seen) = (Vec::new(), FxHashSet::default());
        let mut stack = SmallVec::from([loc]);
        for _ in 0..MAX_VISITS {
            let Some(loc) = stack.pop() else { break };
            if !seen.insert(loc) {
                continue;
            }
            let location = self.location(loc);
            match location {
                Location::Name { name, .. } => leaves.push(Leaf::Name(name)),
                Location::File { file, line, column } => leaves.push(Leaf::File { file, line, column }),
                _ => {}
            }
            let room = MAX_VISITS.saturating_sub(stack.len());
            location.push_parts(&mut stack, room);
        }
        leaves
    }

    /// The location in MLIR's notation with its aliases resolved, cut to 2,000 characters.
    pub fn loc_text(&self, loc: Loc) -> String {
        let mut text = String::new();
        self.write_loc(loc, &mut text);
        if text.len() < MAX_TEXT { text } else { clip(&(text + "…"), MAX_TEXT).into_owned() }
    }

    /// Every level writes something before it descends, so the length limit bounds the recursion.
    fn write_loc(&self, loc: Loc, text: &mut String) {
        let mut write_parts = |open: &str, parts: &[Loc], separator: &str, close: &str| {
            text.push_str(open);
            for (index, &part) in parts.iter().enumerate() {
                text.push_str(if index > 0 { separator } else { "" });
                if text.len() >= MAX_TEXT {
                    return;
                }
                self.write_loc(part, text);
            }
            text.push_str(close);
        };
        let quoted = |name| format!("\"{}\"", clip(name, MAX_TEXT));
        match self.location(loc) {
            Location::Unknown => text.push_str("unknown"),
            Location::File { file, line, column } => _ = write!(text, "{}:{line}:{column}", quoted(file)),
            Location::Name { name, child: None } => text.push_str(&quoted(name)),
            Location::Name { name, child: Some(child) } => {
                write_parts(&(quoted(name) + "("), &[child], "", ")")
            }
            Location::CallSite { callee, caller } => write_parts("callsite(", &[callee, caller], " at ", ")"),
            Location::Fused(members) => write_parts("fused[", members, ", ", "]"),
        }
    }
}
