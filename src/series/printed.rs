//! The text of one dump, and the definitions that a stretch of it needs in order to be read alone.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::grammar::Grammar;
use crate::ir::hash_text;

/// What a step printed.
pub struct Printed {
    /// All of it.
    pub text: String,
    /// The line that defines each name around the outermost part, by the name's hash.
    definitions: OnceLock<FxHashMap<u64, Range<usize>>>,
}

impl Printed {
    /// Takes a dump's text.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), definitions: OnceLock::new() }
    }

    /// The definitions around the outermost `part` that `stretch` needs. A module has a location alias for
    /// nearly every op, so to take all for each of its functions would cost the square of its size.
    pub(super) fn needed_by(
        &self,
        stretch: Range<usize>,
        part: Range<usize>,
        grammar: &dyn Grammar,
    ) -> String {
        let definitions = self.definitions.get_or_init(|| {
            let mut definitions = FxHashMap::default();
            for mut around in [0..part.start, part.end..self.text.len()] {
                for line in self.text[around.clone()].split_inclusive('\n') {
                    let range = around.start..around.start + line.len();
                    around.start = range.end;
                    definitions.extend(grammar.name_defined(line).map(|name| (hash_text(name), range)));
                }
            }
            definitions
        });
        let (mut needed, mut pending) = (BTreeSet::new(), vec![stretch]);
        while let Some(range) = pending.pop().filter(|_| !definitions.is_empty()) {
            let lines = grammar.names_used(&self.text[range]).into_iter();
            let lines = lines.filter_map(|name| definitions.get(&hash_text(name)));
            pending.extend(lines.filter(|line| needed.insert((line.start, line.end))).cloned());
        }
        needed.into_iter().flat_map(|(start, end)| [self.text[start..end].trim_end(), "\n"]).collect()
    }
}
