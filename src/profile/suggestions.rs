//! Messages for a misspelled word.

use crate::ir::clip;

/// The message for a word that is not among the legal ones, with the nearest if it is near.
pub(super) fn unknown(noun: &str, word: &str, legal: &[&str]) -> String {
    let word = clip(word, 60);
    let advice = match nearest(&word, legal.iter().copied()) {
        Some(nearest) => format!("; did you mean {nearest:?}?"),
        None => ".".into(),
    };
    format!("unknown {noun} {word:?}{advice} Allowed here: {}", legal.join(", "))
}

/// The candidate that `word` is most likely a misspelling of, if any is near enough.
pub(crate) fn nearest<'c>(word: &str, candidates: impl Iterator<Item = &'c str>) -> Option<&'c str> {
    let lowered = word.to_lowercase();
    let measured =
        candidates.map(|candidate| (strsim::osa_distance(&lowered, &candidate.to_lowercase()), candidate));
    let (distance, candidate) = measured.min_by_key(|&(distance, _)| distance)?;
    (distance <= (word.chars().count() / 3).max(2)).then_some(candidate)
}
