//! Normalizes text for hashing: without whitespace, comments, locations and names, and with aliases expanded.

use xxhash_rust::xxh3::xxh3_64;

use super::expansion::Expansion;
use super::{Module, Op, Piece, Span, hash_text, mix};

/// A longer string is represented by its hash, which saves copying it.
const MAX_LITERAL_BYTES: usize = 256;
/// Set in the first byte of each word, so that `1 23` and `12 3` differ without their whitespace.
const WORD_START: u8 = 0x80;

// Control characters count as whitespace, so normalized text has these only as markers.
const HASH_MARKER: u8 = 1;
const CYCLE_MARKER: u8 = 2;
const NON_ASCII_MARKER: u8 = 3;

/// The class of the bytes that [`append_unusual_words`] handles.
const UNUSUAL: u8 = 1;
const ESCAPE: char = '\x1B';

/// For each byte: [`WORD_START`] if words are made of it, [`UNUSUAL`], or 0.
static BYTE_CLASSES: [u8; 256] = {
    let (mut table, mut byte) = ([UNUSUAL; 256], 0u8);
    while byte.is_ascii() {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$') {
            table[byte as usize] = WORD_START;
        } else if byte != ESCAPE as u8 {
            table[byte as usize] = 0;
        }
        byte += 1;
    }
    table
};

/// How a [`Piece::Local`] is normalized.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    /// To a placeholder, in an op's own text, where its wiring gives the meaning.
    Ignored,
    /// To itself, in text that no reader decoded.
    Verbatim,
    /// To its definition, in the text of an alias, which has no values.
    Aliases,
}

/// Hashes text so that names, locations, comments, whitespace and the use of aliases make no difference.
pub struct Speller<'m> {
    module: &'m Module,
    /// `None` for a definition that is still being expanded.
    expansions: &'m [Option<Expansion>],
    normalized: Vec<u8>,
    /// The offset in the module's text at which aliases are looked up.
    offset: u32,
    leading_qualifier_length: usize,
    /// The index of the first ignored span after the last span that was appended.
    next_ignored: usize,
    /// Whether the text has a [`Piece::Symbol`].
    pub(super) has_symbol: bool,
    /// A hash of the definitions of its references, or 0 if it has none.
    pub(super) reference_hash: u64,
    /// The definitions that all texts so far refer to, if the caller collects them.
    pub(super) alias_uses: Option<AliasUses>,
}

/// The ids of definitions, in the order of their uses.
#[derive(Default)]
pub(super) struct AliasUses {
    pub all: Vec<u32>,
    /// Those whose content does not determine their meaning.
    pub by_identity: Vec<u32>,
}

impl<'m> Speller<'m> {
    /// A speller for the texts of one module.
    pub fn new(module: &'m Module) -> Self {
        Self::with_expansions(module, module.get_expansions())
    }

    pub(super) fn with_expansions(module: &'m Module, expansions: &'m [Option<Expansion>]) -> Self {
        Self {
            module,
            expansions,
            normalized: Vec::new(),
            offset: 0,
            leading_qualifier_length: 0,
            next_ignored: 0,
            has_symbol: false,
            reference_hash: 0,
            alias_uses: None,
        }
    }

    /// A hash of a type, an attribute or any other text at an op.
    pub fn hash(&mut self, text: &str, at: Op) -> u64 {
        self.start(self.module.span(at).start);
        self.append_text(text, Names::Ignored);
        self.finish() ^ self.reference_hash
    }

    /// Starts a new text, whose aliases are those visible at `offset`.
    pub(super) fn start(&mut self, offset: u32) {
        self.normalized.clear();
        self.offset = offset;
        self.leading_qualifier_length = 0;
        self.has_symbol = false;
        self.reference_hash = 0;
    }

    /// The hash of the text since [`start`](Self::start), or 0 if nothing is left of it.
    pub(super) fn finish(&self) -> u64 {
        if self.normalized.is_empty() { 0 } else { xxh3_64(&self.normalized) }
    }

    pub(super) fn normalized_text(&self) -> &[u8] {
        &self.normalized
    }

    pub(super) fn leading_qualifier_length(&self) -> usize {
        self.leading_qualifier_length
    }

    pub(super) fn append_hash(&mut self, hash: u64) {
        self.normalized.push(HASH_MARKER);
        self.normalized.extend(hash.to_le_bytes());
    }

    /// Appends a span of the module's text, without the parts that its reader marked as ignored.
    pub(super) fn append_span(&mut self, span: Span, names: Names) {
        let (text, ignored) = (self.module.text(), &self.module.data.ignored_spans);
        // Spans mostly come in text order, which saves the search.
        let mut index = self.next_ignored;
        let is_in_order = (index == 0 || ignored[index - 1].end <= span.start)
            && ignored.get(index).is_none_or(|next| next.end > span.start);
        if !is_in_order {
            index = ignored.partition_point(|other| other.end <= span.start);
        }
        let mut start = span.start;
        while start < span.end {
            let skipped = ignored.get(index).filter(|next| next.start < span.end);
            let end = skipped.map_or(span.end, |skipped| skipped.start);
            let part = text.get(start as usize..end as usize).unwrap_or_default();
            if !part.trim_ascii_start().is_empty() {
                self.append_text(part, names);
            }
            let Some(skipped) = skipped else { break };
            start = skipped.end;
            index += 1;
        }
        self.next_ignored = index;
    }

    pub(super) fn append_text(&mut self, text: &str, names: Names) {
        self.module.syntax.pieces(text, &mut |piece, text| match piece {
            Piece::Plain => append_words(text, &mut self.normalized),
            Piece::Remark => {}
            Piece::Local if names == Names::Ignored => self.normalized.push(b'%'),
            Piece::Local if names == Names::Aliases => self.append_alias(text),
            Piece::Alias => self.append_alias(text),
            Piece::Reference if names == Names::Aliases => self.append_nested_reference(text),
            Piece::Reference => self.append_reference(text),
            Piece::Qualifier => self.append_qualified(text.as_bytes(), text.len()),
            Piece::Literal if text.len() > MAX_LITERAL_BYTES => self.append_hash(hash_text(text)),
            Piece::Literal | Piece::Local | Piece::Symbol => {
                self.has_symbol |= piece == Piece::Symbol;
                self.normalized.extend(text.as_bytes());
            }
        });
    }

    pub(super) fn append_alias(&mut self, name: &str) {
        let Some(id) = self.module.find_alias_id(name, self.offset) else {
            if !self.module.syntax.is_location_name(name) {
                self.append_hash(hash_text(name));
            }
            return;
        };
        let Some(expansion) = &self.expansions[id as usize] else {
            return self.normalized.push(CYCLE_MARKER);
        };
        self.record_use(id, expansion.is_cyclic);
        match &expansion.text {
            Some(text) => self.append_qualified(text, expansion.qualifier_length),
            None => self.append_hash(expansion.hash),
        }
    }

    /// Appends only the sigil, so that an op in a dump without the definitions has the same fingerprint.
    fn append_reference(&mut self, name: &str) {
        self.normalized.push(name.as_bytes()[0]);
        let mut hash = 0;
        if let Some(id) = self.module.find_alias_id(name, self.offset) {
            self.record_use(id, true);
            hash = self.expansions[id as usize].as_ref().map_or(0, |expansion| expansion.hash);
        }
        self.reference_hash = mix(self.reference_hash, hash);
    }

    /// Inside a definition, a reference with no recorded definition is to debug information, and is dropped.
    fn append_nested_reference(&mut self, name: &str) {
        match self.module.find_alias_id(name, self.offset).map(|id| &self.expansions[id as usize]) {
            Some(Some(expansion)) => self.append_hash(expansion.hash),
            Some(None) => self.normalized.push(CYCLE_MARKER),
            None => _ = self.normalized.pop_if(|last| *last == b','),
        }
    }

    fn record_use(&mut self, id: u32, is_by_identity: bool) {
        if let Some(uses) = &mut self.alias_uses {
            uses.all.push(id);
            if is_by_identity {
                uses.by_identity.push(id);
            }
        }
    }

    /// Appends `text` without its first `qualifier_length` bytes if the preceding keyword repeats their last
    /// word: `layout(#hal.pipeline.layout<…>)` is also printed as `layout(<…>)`.
    fn append_qualified(&mut self, text: &[u8], qualifier_length: usize) {
        let word = text[..qualifier_length].rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        let preceding = self.normalized.strip_suffix(b"(").unwrap_or(&self.normalized);
        let keyword = &preceding[preceding.len().saturating_sub(word.len())..];
        if keyword.iter().map(|byte| byte & !WORD_START).eq(word.iter().copied()) {
            self.normalized.extend(&text[qualifier_length..]);
            return;
        }
        if self.normalized.is_empty() {
            self.leading_qualifier_length = qualifier_length;
        }
        self.normalized.extend(text);
    }
}

/// Appends `text` without its whitespace, and marks the start of each word.
fn append_words(text: &str, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend(text.as_bytes());
    let buffer = &mut out[start..];
    let (mut length, mut previous_class, mut all_classes) = (0, 0, 0);
    // A branch here would be mispredicted at every word.
    for byte in text.bytes() {
        let class = BYTE_CLASSES[byte as usize];
        buffer[length] = byte | (class & !previous_class);
        length += usize::from(byte > b' ');
        previous_class = class;
        all_classes |= class;
    }
    if all_classes & UNUSUAL == 0 {
        out.truncate(start + length);
    } else {
        out.truncate(start);
        append_unusual_words(text, out);
    }
}

/// [`append_words`] for a text with non-ASCII characters or a terminal's colour codes.
#[cold]
fn append_unusual_words(mut text: &str, out: &mut Vec<u8>) {
    while let Some((offset, character)) = text.char_indices().find(|&(_, c)| !c.is_ascii() || c == ESCAPE) {
        append_words(&text[..offset], out);
        text = &text[offset + character.len_utf8()..];
        if character == ESCAPE {
            let parameters = text.strip_prefix('[').unwrap_or_default();
            let after_code = parameters.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
            text = after_code.strip_prefix('m').unwrap_or(text);
        } else if !character.is_whitespace() && character != '\u{FEFF}' {
            out.push(NON_ASCII_MARKER);
            out.extend(u32::from(character).to_le_bytes());
        }
    }
    append_words(text, out);
}

#[cfg(test)]
mod tests {
    use super::append_words;

    fn normalize(text: &str) -> Vec<u8> {
        let mut out = Vec::new();
        append_words(text, &mut out);
        out
    }

    #[test]
    fn whitespace_counts_only_between_words() {
        assert_eq!(normalize("a,b c"), normalize("\ta ,\r\n b\u{A0}  \x1B[1;32mc\x1B[0m "));
        for (first, second) in [("1 11 1", "11 1 1"), ("a b", "ab"), ("a B 1", "a\u{B1}"), ("é", "è")] {
            assert_ne!(normalize(first), normalize(second), "{first}");
        }
    }
}
