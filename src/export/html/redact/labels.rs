//! Filters the labels that are drawn on a node.
//!
//! A label is a truncated and reformatted excerpt, so it may lack the quotes, key or root that mark it as data or as a
//! path. It therefore also loses every word that was masked in the node's title or text.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::numbers::TextKind;
use super::{MASK, Redacted, redact_code};

pub struct LabelFilter<'n> {
    /// The node's text first, then its title and anything else that its labels are derived from.
    sources: &'n [&'n Redacted<'n>],
    is_constant: bool,
    masked_words: Vec<&'n str>,
}

impl<'n> LabelFilter<'n> {
    pub fn new(sources: &'n [&'n Redacted<'n>], is_constant: bool) -> Self {
        let mut masked_words = Vec::new();
        if sources.iter().any(|source| source.original != source.safe) {
            let kept: FxHashSet<&str> = sources.iter().flat_map(|source| split_words(&source.safe)).collect();
            let original = sources.iter().flat_map(|source| split_words(&source.original));
            masked_words.extend(original.filter(|word| !kept.contains(word)));
        }
        Self { sources, is_constant, masked_words }
    }

    pub fn redact_label<'t>(&self, label: &'t str) -> Cow<'t, str> {
        if self.masked_words.is_empty() && is_name_or_shape(label) {
            return label.into();
        }
        let op_text = self.sources.first().map_or("", |source| &source.original);
        let mut safe =
            redact_code(label, self.is_constant, TextKind::Code { op_text, has_index_lists: false });
        if !self.masked_words.is_empty() {
            safe = self.mask_words(&safe).into();
        }
        if safe == label || self.is_excerpt(label) || is_change_count(label) { label.into() } else { safe }
    }

    /// Whether `label`, without its icon, is text that the page holds anyway.
    fn is_excerpt(&self, label: &str) -> bool {
        let excerpt = label.trim_start_matches(|first: char| {
            first != MASK && (!first.is_ascii() && !first.is_alphanumeric() || first == ' ')
        });
        let (excerpt, is_truncated) =
            excerpt.strip_suffix(MASK).map_or((excerpt, false), |start| (start, true));
        let is_word_character = |character: char| character.is_alphanumeric() || "%._".contains(character);
        self.sources.iter().any(|source| {
            source.safe.match_indices(excerpt).any(|(start, _)| {
                !(source.safe[..start].ends_with(is_word_character) && excerpt.starts_with(is_word_character))
                    && (is_truncated || !source.safe[start + excerpt.len()..].starts_with(is_word_character))
            })
        })
    }

    fn mask_words(&self, label: &str) -> String {
        let (mut masked, mut copied) = (String::new(), 0);
        for word in split_words(label) {
            let start = word.as_ptr() as usize - label.as_ptr() as usize;
            let (before, after) = (&label[..start], &label[start + word.len()..]);
            // A short number beside other text is a dimension or an operand's index.
            let is_count = word.bytes().all(|byte| byte.is_ascii_digit())
                && (word.len() < 3 && word != label || before.ends_with('×') || after.starts_with('×'));
            let is_masked = self.masked_words.iter().any(|masked| {
                *masked == word
                    || after.starts_with(MASK) && masked.starts_with(word)
                    || before.ends_with(MASK) && masked.ends_with(word)
            });
            if is_masked && !is_count {
                masked.push_str(&label[copied..start]);
                masked.truncate(masked.trim_end_matches([MASK, '/', '\\', '_', '-', '.']).len());
                masked.push(MASK);
                copied = start + word.len();
            }
        }
        masked + if copied == 0 { label } else { label[copied..].trim_start_matches(MASK) }
    }
}

/// A fast test for the most frequent labels: a word, a numbered value such as `0:%12`, or a type such as `2×3 f32`.
fn is_name_or_shape(label: &str) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if let Some((index, name)) = label.split_once('%') {
        return index.len() <= 2
            && is_number(index.trim_end_matches(':'))
            && is_number(name.trim_start_matches("arg"));
    }
    if let Some((shape, element)) = label.split_once(' ') {
        return shape.contains('×')
            && shape.split('×').all(is_number)
            && element.len() <= 4
            && element.starts_with(['f', 'i', 'b'])
            && element.bytes().all(|byte| byte.is_ascii_alphanumeric());
    }
    label.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether `label` counts changed ops, as `+12 −3` and `2→1` do.
fn is_change_count(label: &str) -> bool {
    label.contains(['+', '−', '~', '→'])
        && label.chars().all(|character| character.is_ascii_digit() || "+−~→ ".contains(character))
}
