//! A table of names in nested scopes.

use rustc_hash::FxHashMap;

/// Names with longer numbers are hashed like the others, which bounds the array.
const MAX_DIGITS: usize = 6;

/// Maps names to what they stand for. An inner definition hides an outer one until it is undone.
///
/// The printer numbers most names (`%12`, `#loc12`) and uses them soon after, so an array indexed by
/// the number is much kinder to the cache than a hash table.
pub(super) struct Names<'t, T, const PREFIX_LEN: usize> {
    prefix: [u8; PREFIX_LEN],
    /// One more than a position in `definitions`, or 0.
    numbered: Vec<u32>,
    named: FxHashMap<&'t str, u32>,
    definitions: Vec<Definition<'t, T>>,
}

struct Definition<'t, T> {
    name: &'t str,
    meaning: T,
    hidden: u32,
}

impl<'t, T: Copy, const PREFIX_LEN: usize> Names<'t, T, PREFIX_LEN> {
    /// A table in which the names that are `prefix` and a number take the fast path.
    pub fn new(prefix: [u8; PREFIX_LEN]) -> Self {
        Self { prefix, numbered: Vec::new(), named: FxHashMap::default(), definitions: Vec::new() }
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<T> {
        let slot = match self.number(name) {
            Some(number) => self.numbered.get(number),
            None => self.named.get(name),
        };
        Some(self.definitions[slot?.checked_sub(1)? as usize].meaning)
    }

    /// Defines a name, and returns whether it already had a definition made since `mark`.
    pub fn define(&mut self, name: &'t str, meaning: T, mark: usize) -> bool {
        let position = self.definitions.len() as u32 + 1;
        let hidden = std::mem::replace(self.slot(name), position);
        self.definitions.push(Definition { name, meaning, hidden });
        hidden as usize > mark
    }

    /// The present state, to return to later.
    pub fn mark(&self) -> usize {
        self.definitions.len()
    }

    /// Forgets all that was defined since `mark`.
    pub fn undo(&mut self, mark: usize) {
        while self.definitions.len() > mark {
            let Some(Definition { name, hidden, .. }) = self.definitions.pop() else { break };
            *self.slot(name) = hidden;
        }
    }

    fn slot(&mut self, name: &'t str) -> &mut u32 {
        let Some(number) = self.number(name) else { return self.named.entry(name).or_default() };
        if number >= self.numbered.len() {
            self.numbered.resize(number + 1, 0);
        }
        &mut self.numbered[number]
    }

    #[inline]
    fn number(&self, name: &str) -> Option<usize> {
        let digits = name.as_bytes().strip_prefix(&self.prefix)?;
        if matches!(digits, [] | [b'0', _, ..]) || digits.len() > MAX_DIGITS {
            return None;
        }
        digits.iter().try_fold(0, |number, digit| {
            digit.is_ascii_digit().then(|| number * 10 + usize::from(digit - b'0'))
        })
    }
}
