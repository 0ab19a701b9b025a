//! The differences between the document that is shown and another, as a list of events.

use std::sync::Arc;

use super::filter::Filter;
use crate::analysis::Document;
use crate::ir::Op;
use crate::matching::{Change, Correspondence, Pair, Reason, Side};

/// Another document, and how its ops correspond to those of the one that is shown.
pub struct Comparison {
    /// The other document, which is the `before` side of `matched`.
    pub before: Arc<Document>,
    /// The correspondence, whose `after` side is the document that is shown.
    pub matched: Arc<Correspondence>,
    /// The differences, in the order of the text that is shown. A change inside an opaque op is a change of that op,
    /// and what is inside a removed op is not listed again.
    pub events: Vec<Event>,
    /// The document that is shown is the old one, and `before` is the new one. Events keep their meaning, but
    /// additions are presented as removals and removals as additions.
    pub is_reversed: bool,
    /// The index of `before` in the series, if both documents are from one.
    pub before_index: Option<usize>,
}

/// One difference, in the direction from [`Comparison::before`] to the document that is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// This op is new.
    Added(Op),
    /// This op comes from others, or differs from its counterpart.
    Changed(Op),
    /// The op with this index in [`Correspondence::removed`] is gone.
    Removed(usize),
}

impl Comparison {
    /// Lists the differences between `before` and `after`.
    pub fn new(before: Arc<Document>, after: &Document, matched: Arc<Correspondence>) -> Self {
        let mut ops: Vec<Op> = matched.added().iter().map(|&op| after.whole(op)).collect();
        for pair in matched.pairs().iter().filter(|pair| !pair.is_same()) {
            ops.extend(pair.after.iter().map(|&op| after.whole(op)));
        }
        let mut events = Vec::new();
        for (index, removal) in matched.removed().iter().enumerate() {
            let opaque_owner = before.whole(removal.op);
            if opaque_owner != removal.op {
                ops.extend(matched.counterpart(Side::Before, opaque_owner).map(|op| after.whole(op)));
            } else if before.module.parent(removal.op).is_none_or(|parent| matched.removal(parent).is_none())
            {
                events.push(Event::Removed(index));
            }
        }
        ops.sort_unstable();
        ops.dedup();
        for op in ops {
            let is_added = matched.counterpart(Side::After, op).is_none();
            events.push(if is_added { Event::Added(op) } else { Event::Changed(op) });
        }
        let mut comparison =
            Self { before, matched, events: Vec::new(), is_reversed: false, before_index: None };
        events.sort_by_key(|&event| {
            let op = comparison.place(event);
            (op.is_none(), op)
        });
        comparison.events = events;
        comparison
    }

    /// The op of the shown document at which `event` is displayed.
    pub fn place(&self, event: Event) -> Option<Op> {
        match event {
            Event::Added(op) | Event::Changed(op) => Some(op),
            Event::Removed(index) => self.matched.removed()[index].beside,
        }
    }

    /// Whether `filter` would hide the op of `event`.
    pub fn is_hidden(&self, event: Event, after: &Document, filter: &Filter) -> bool {
        match event {
            Event::Added(op) | Event::Changed(op) => filter.hides(after, op),
            Event::Removed(index) => filter.hides_role(&self.before, self.matched.removed()[index].op),
        }
    }

    /// A pair that has `op` of the shown document, preferring one with a change.
    pub fn pair(&self, op: Op) -> Option<&Pair> {
        self.matched.pairs_of(Side::After, op).min_by_key(|pair| pair.is_same())
    }

    /// The symbol of `event`: `+`, `~`, `1→3`.
    pub fn glyph(&self, event: Event) -> String {
        let pair = match (event, self.is_reversed) {
            (Event::Added(_), false) | (Event::Removed(_), true) => return "+".to_owned(),
            (Event::Added(_), true) | (Event::Removed(_), false) => return "−".to_owned(),
            (Event::Changed(op), _) => self.pair(op),
        };
        match pair {
            Some(pair) if pair.change == Change::Rewired => "↷".to_owned(),
            Some(pair) if pair.before.len() + pair.after.len() > 2 => {
                if self.is_reversed {
                    format!("{}→{}", pair.after.len(), pair.before.len())
                } else {
                    format!("{}→{}", pair.before.len(), pair.after.len())
                }
            }
            _ => "~".to_owned(),
        }
    }

    /// A description of `event`, with the confidence of the match.
    pub fn describe(&self, event: Event, after: &Document) -> String {
        match event {
            Event::Added(_) if self.is_reversed => "only in this run".to_owned(),
            Event::Removed(_) if self.is_reversed => "only in the other run".to_owned(),
            Event::Added(_) => "added".to_owned(),
            Event::Removed(index) => self.describe_removal(index, after),
            Event::Changed(op) => self.describe_change(op),
        }
    }

    fn describe_removal(&self, index: usize, after: &Document) -> String {
        let removal = &self.matched.removed()[index];
        let replacement = removal.beside.map_or("", |op| after.title(op));
        match removal.reason {
            Reason::Duplicate => format!("removed: a duplicate of {replacement}"),
            Reason::Replaced => format!("removed: replaced by {replacement}"),
            Reason::Folded => "removed: folded away".to_owned(),
            Reason::Dead => "removed: dead".to_owned(),
        }
    }

    fn describe_change(&self, op: Op) -> String {
        let Some(pair) = self.pair(op) else { return "changed inside".to_owned() };
        let change = if pair.is_same() {
            "changed inside".to_owned()
        } else if self.is_reversed {
            // The other kinds of change have a direction.
            "changed".to_owned()
        } else {
            format!("{:?}", pair.change).to_lowercase()
        };
        let preposition = if self.is_reversed { "to" } else { "from" };
        let name = self.before.module.name(pair.before[0]);
        format!(
            "{change}, {preposition} {name} (by {}, {:.0}% sure)",
            pair.method.name(),
            100.0 * pair.confidence()
        )
    }
}
