//! The changes of a correspondence, grouped by kind: `64 × tensor.collapse_shape → tensor.extract_slice`.

use std::cmp::Reverse;
use std::fmt;

use rustc_hash::FxHashMap;

use super::correspondence::Correspondence;
use super::pair::{Change, Pair, Side};
use super::tokens::{Token, TokenChange, token_diff};
use crate::analysis::Document;
use crate::ir::{Module, Op};

/// The most op names on one side of a description.
const MAX_NAMES: usize = 3;
/// The most different replacements in one op that a description lists.
const MAX_REPLACEMENTS: usize = 2;
/// The longest text that a replacement quotes, in bytes.
const MAX_QUOTED_LENGTH: usize = 40;
/// The longest op whose replacements are described, in bytes. The time of a token diff grows faster than its input.
const MAX_COMPARED_LENGTH: usize = 8 << 10;
/// If the ops of one name changed in more ways than this, the ways that occur once form one group.
const MAX_SINGLE_EDITS: usize = 3;

/// Changes of one kind.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct ChangeGroup {
    /// How many there are. The groups add up to the total of [`Correspondence::counts`].
    pub count: usize,
    /// What each of them is.
    pub description: String,
}

impl fmt::Display for ChangeGroup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} × {}", self.count, self.description)
    }
}

/// Groups the changes in `matched`, largest group first. They are described as leading from `old_side` to the other.
pub fn group_changes(
    before: &Document,
    after: &Document,
    matched: &Correspondence,
    old_side: Side,
) -> Vec<ChangeGroup> {
    let grouper = Grouper { documents: [before, after], matched, old_side };
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    // For each op name, how often each edit occurs.
    let mut edits: FxHashMap<&str, FxHashMap<String, usize>> = FxHashMap::default();
    let verbs = if old_side == Side::Before { ["removed", "added"] } else { ["added", "removed"] };
    for removal in matched.removed() {
        let description = format!("{} {}", before.module.name(removal.op), verbs[Side::Before]);
        *counts.entry(description).or_default() += 1;
    }
    for &op in matched.added() {
        *counts.entry(format!("{} {}", after.module.name(op), verbs[Side::After])).or_default() += 1;
    }
    for change in matched.module_changes() {
        *counts.entry(format!("module: {change}")).or_default() += 1;
    }
    for pair in matched.changed_pairs() {
        match grouper.describe_edit(pair) {
            Some(edit) => {
                *edits.entry(after.module.name(pair.after[0])).or_default().entry(edit).or_default() += 1
            }
            None => *counts.entry(grouper.describe_pair(pair)).or_default() += 1,
        }
    }
    for (name, edit_counts) in edits {
        let is_varied = edit_counts.values().filter(|&&count| count == 1).count() > MAX_SINGLE_EDITS;
        for (edit, count) in edit_counts {
            let description =
                if is_varied && count == 1 { format!("{name} changed") } else { format!("{name}: {edit}") };
            *counts.entry(description).or_default() += count;
        }
    }
    let mut groups: Vec<_> =
        counts.into_iter().map(|(description, count)| ChangeGroup { count, description }).collect();
    groups.sort_unstable_by(|left, right| {
        right.count.cmp(&left.count).then(left.description.cmp(&right.description))
    });
    groups
}

/// The first `max_count` of `groups` as lines of text, and a line that counts the rest.
pub fn format_change_groups(groups: &[ChangeGroup], max_count: usize) -> Vec<String> {
    // The line for the rest is not worth hiding a single group.
    let shown_count = if groups.len() <= max_count + 1 { groups.len() } else { max_count };
    let (shown, rest) = groups.split_at(shown_count);
    let mut lines: Vec<String> = shown.iter().map(ChangeGroup::to_string).collect();
    if !rest.is_empty() {
        let change_count: usize = rest.iter().map(|group| group.count).sum();
        lines.push(format!("and {change_count} changes of {} other kinds", rest.len()));
    }
    lines
}

struct Grouper<'a> {
    documents: [&'a Document; 2],
    matched: &'a Correspondence,
    old_side: Side,
}

impl Grouper<'_> {
    fn describe_pair(&self, pair: &Pair) -> String {
        let list_side = |side: Side| list_names(&self.documents[side].module, pair.ops(side));
        let old_names = list_side(self.old_side);
        let new_names = list_side(self.old_side.opposite());
        if old_names != new_names {
            return format!("{old_names} → {new_names}");
        }
        let is_growing = pair.ops(self.old_side).len() < pair.ops(self.old_side.opposite()).len();
        let verb = match pair.change {
            Change::Same => "moved",
            Change::Changed => "changed",
            Change::Rewired => "rewired",
            Change::Split | Change::Merged if is_growing => "split",
            Change::Split | Change::Merged => "merged",
            Change::Regrouped => "regrouped",
        };
        format!("{old_names} {verb}")
    }

    /// The replacements in an op that kept its name, if they are few and short: `alignment 64 → 256`.
    fn describe_edit(&self, pair: &Pair) -> Option<String> {
        let [before, after] = self.documents;
        if pair.change != Change::Changed
            || before.module.name(pair.before[0]) != after.module.name(pair.after[0])
        {
            return None;
        }
        let measure_text = |side: Side| -> usize {
            self.documents[side].module.own_spans(pair.ops(side)[0]).map(|span| span.range().len()).sum()
        };
        if measure_text(Side::Before).max(measure_text(Side::After)) > MAX_COMPARED_LENGTH {
            return None;
        }
        let tokens = token_diff(before, pair.before[0], after, pair.after[0], self.matched);
        let mut replacements = Vec::new();
        let mut key = None;
        for run in tokens.chunk_by(|left, right| left.is_kept() == right.is_kept()) {
            if run[0].is_kept() {
                key = find_trailing_key(run);
                continue;
            }
            let replacement = self.describe_replacement(key, run)?;
            if !replacements.contains(&replacement) {
                replacements.push(replacement);
            }
            if replacements.len() > MAX_REPLACEMENTS {
                return None;
            }
        }
        (!replacements.is_empty()).then(|| replacements.join(", "))
    }

    /// Describes adjacent removed and added tokens, which are the value of `key` if there is one.
    fn describe_replacement(&self, key: Option<&str>, run: &[Token]) -> Option<String> {
        let texts = [TokenChange::Removed, TokenChange::Added].map(|change| {
            run.iter()
                .filter(|token| token.change == change)
                .map(|token| token.text.as_str())
                .collect::<String>()
        });
        let old_text = texts[self.old_side].trim();
        let new_text = texts[self.old_side.opposite()].trim();
        if old_text.len().max(new_text.len()) > MAX_QUOTED_LENGTH || old_text == new_text {
            return None;
        }
        Some(match (key, old_text, new_text) {
            (_, "", _) => format!("gains {new_text}"),
            (_, _, "") => format!("loses {old_text}"),
            (Some(key), ..) => format!("{key} {old_text} → {new_text}"),
            // A number says nothing without its key.
            (None, ..) if old_text.parse::<i64>().is_ok() => return None,
            (None, ..) => format!("{old_text} → {new_text}"),
        })
    }
}

/// The `key` of tokens that end in `key =`.
fn find_trailing_key(tokens: &[Token]) -> Option<&str> {
    let [.., key, sign] = tokens else { return None };
    let is_key = sign.text.trim() == "=" && key.text.starts_with(char::is_alphabetic);
    is_key.then(|| key.text.trim())
}

/// The most frequent names of `ops`, in alphabetical order.
fn list_names(module: &Module, ops: &[Op]) -> String {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for &op in ops {
        *counts.entry(module.name(op)).or_default() += 1;
    }
    let mut names: Vec<&str> = counts.keys().copied().collect();
    names.sort_unstable_by_key(|&name| (Reverse(counts[name]), name));
    names.truncate(MAX_NAMES);
    names.sort_unstable();
    if counts.len() > MAX_NAMES {
        names.push("…");
    }
    names.join(", ")
}
