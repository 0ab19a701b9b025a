//! A diff of lines in which renumbering is no change.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use super::{Change, Correspondence, Side};
use crate::ir::{Module, Op, Piece, Speller, hash_text, mix};

/// A line of a diff, by its 1-based number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffLine {
    /// The line before and the line after, which differ at most in names and locations.
    Same(u32, u32),
    /// A line of the earlier text.
    Removed(u32),
    /// A line of the later text.
    Added(u32),
}

/// Some changed lines, and those around them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    /// Its lines in the earlier text.
    pub before: Range<u32>,
    /// Its lines in the later text.
    pub after: Range<u32>,
    /// Both together, in order.
    pub lines: Vec<DiffLine>,
}

/// The diff of two ops, such as a function and its counterpart, or with `None` of a whole module.
/// Hunks have `context` unchanged lines around each change.
pub fn unified_diff(
    before: (&Module, Option<Op>),
    after: (&Module, Option<Op>),
    matched: &Correspondence,
    context: u32,
) -> Vec<Hunk> {
    let (olds, news) = (lines(before.0, before.1), lines(after.0, after.1));
    let mut input = InternedInput::default();
    input.update_before(keys(before.0, olds.clone(), Side::Before, matched));
    input.update_after(keys(after.0, news.clone(), Side::After, matched));
    let mut hunks = Vec::<Hunk>::new();
    let pad = |hunk: &mut Hunk, count: u32| {
        hunk.lines.extend(
            (0..count).map(|offset| DiffLine::Same(hunk.before.end + offset, hunk.after.end + offset)),
        );
        (hunk.before.end, hunk.after.end) = (hunk.before.end + count, hunk.after.end + count);
    };
    let diff = Diff::compute(Algorithm::Myers, &input);
    for change in diff
        .hunks()
        .flat_map(|hunk| split_at_equal_lines(hunk, (before.0, olds.start), (after.0, news.start)))
    {
        let (old, new) = (olds.start + change.before.start, news.start + change.after.start);
        if hunks.last().is_none_or(|last| old - last.before.end > context.saturating_mul(2)) {
            let lead = context.min(change.before.start);
            hunks.push(Hunk {
                before: old - lead..old - lead,
                after: new - lead..new - lead,
                lines: Vec::new(),
            });
        }
        let hunk = hunks.last_mut().expect("one was just added");
        pad(hunk, old - hunk.before.end);
        (hunk.before.end, hunk.after.end) = (olds.start + change.before.end, news.start + change.after.end);
        hunk.lines.extend(
            (old..hunk.before.end).map(DiffLine::Removed).chain((new..hunk.after.end).map(DiffLine::Added)),
        );
    }
    hunks.iter_mut().for_each(|hunk| pad(hunk, context.min(olds.end - hunk.before.end)));
    hunks
}

/// Splits `hunk` at the lines that have the same text on both sides although their ops do not correspond. Each
/// side is a module and the line of index 0.
fn split_at_equal_lines(
    hunk: imara_diff::Hunk,
    before: (&Module, u32),
    after: (&Module, u32),
) -> Vec<imara_diff::Hunk> {
    if hunk.before.is_empty() || hunk.after.is_empty() {
        return vec![hunk];
    }
    let hash_line = |(module, first_line): (&Module, u32), index: u32| {
        hash_text(get_line_without_remarks(module, first_line + index).trim_start())
    };
    let mut input = InternedInput::default();
    input.update_before(hunk.before.clone().map(|index| hash_line(before, index)));
    input.update_after(hunk.after.clone().map(|index| hash_line(after, index)));
    let shift = |range: Range<u32>, offset: u32| range.start + offset..range.end + offset;
    let diff = Diff::compute(Algorithm::Myers, &input);
    let parts = diff.hunks().map(|part| imara_diff::Hunk {
        before: shift(part.before, hunk.before.start),
        after: shift(part.after, hunk.after.start),
    });
    parts.collect()
}

/// The text of a 1-based line as a diff shows it: without locations, comments and trailing whitespace.
pub fn get_line_without_remarks(module: &Module, line: u32) -> String {
    let mut text = String::new();
    module.pieces(module.slice(module.line_span(line)), |piece, part| {
        if piece != Piece::Remark {
            text.push_str(part);
        }
    });
    text.truncate(text.trim_end().len());
    text
}

fn lines(module: &Module, op: Option<Op>) -> Range<u32> {
    let (first, last) = (op.or(module.top_level().next()), op.or(module.top_level().last()));
    first
        .zip(last)
        .map_or(1..1, |(first, last)| module.line(first)..module.line_at(module.span(last).end - 1) + 1)
}

/// For each line, a hash that a line of the other side has only if it is the same line.
fn keys(
    module: &Module,
    lines: Range<u32>,
    side: Side,
    matched: &Correspondence,
) -> impl Iterator<Item = u64> {
    let mut speller = Speller::new(module);
    lines.map(move |line| {
        let Some(op) = module.op_at_line(line) else { return 0 };
        let earlier = if side == Side::Before { Some(op) } else { matched.counterpart(side, op) };
        let identity = earlier.map_or(u64::MAX, |op| op.as_u32().into());
        if module.line(op) != line {
            return mix(identity, speller.hash(module.slice(module.line_span(line)), op));
        }
        let is_modified = side == Side::After
            && matched
                .pairs_of(side, op)
                .any(|pair| matches!(pair.change, Change::Rewired | Change::Changed));
        mix(identity, module.fingerprint(op) ^ u64::from(is_modified))
    })
}
