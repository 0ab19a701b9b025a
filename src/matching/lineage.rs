//! Carries a set of ops across one pass, and says what happened to them.

use rustc_hash::FxHashSet;

use super::{Change, Correspondence, Method, Reason, Side};
use crate::ir::Op;

/// A way along a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// To later snapshots.
    Forward,
    /// To earlier ones.
    Backward,
}

/// Something that a pass did to tracked ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    /// They came from nothing.
    Materialized,
    /// Each became several.
    Split,
    /// Several became one.
    Merged,
    /// Several became several.
    Regrouped,
    /// Their names, attributes or types changed.
    Changed,
    /// They moved into a function of their own, which is called in their place.
    Outlined,
    /// They became nothing.
    Eliminated,
}

/// All that one pass did of one kind. It reads forward in time, whichever way the ops are followed.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// How many ops it happened to.
    pub before: usize,
    /// How many ops came of it.
    pub after: usize,
    /// Why the first of the eliminated ops is gone.
    pub reason: Option<Reason>,
    /// That of the least certain pair.
    pub confidence: f32,
}

impl std::fmt::Display for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let word = format!("{:?}", self.kind).to_lowercase();
        match (self.kind, self.reason, self.before.max(self.after)) {
            (EventKind::Split | EventKind::Merged | EventKind::Regrouped, ..) => {
                write!(f, "{word} {}→{}", self.before, self.after)
            }
            (_, Some(reason), 1) => write!(f, "{word} ({})", format!("{reason:?}").to_lowercase()),
            (_, _, 1) => f.write_str(&word),
            (_, _, count) => write!(f, "{word} {count}"),
        }
    }
}

/// What `ops` became, or came from, in text order, and the events on the way. Going forward, a
/// duplicate is eliminated, and the trail goes on with the op that it duplicated.
pub fn follow(matched: &Correspondence, ops: &[Op], direction: Direction) -> (Vec<Op>, Vec<Event>) {
    let side = if direction == Direction::Forward { Side::Before } else { Side::After };
    let (mut reached, mut events, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let event = |kind, before, after| Event { kind, before, after, reason: None, confidence: 1.0 };
    for &op in ops {
        match (matched.counterpart(side, op), side) {
            (Some(_), _) => {}
            (None, Side::After) => events.push(event(EventKind::Materialized, 0, 1)),
            (None, Side::Before) => {
                let removal = matched.removal(op);
                reached.extend(
                    removal
                        .filter(|removal| removal.reason == Reason::Duplicate)
                        .and_then(|removal| removal.beside),
                );
                events.push(Event {
                    reason: removal.map(|removal| removal.reason),
                    ..event(EventKind::Eliminated, 1, 0)
                });
            }
        }
        for pair in matched.pairs_of(side, op).filter(|&pair| seen.insert(std::ptr::from_ref(pair))) {
            reached.extend(pair.ops(side.opposite()));
            let kind = match pair.change {
                _ if pair.method == Method::Body => continue,
                // What the rest of a callee became is nothing that happened to this op.
                _ if pair.method == Method::Call
                    && matched.pairs_of(side, op).any(|it| it.method != Method::Call) =>
                {
                    continue;
                }
                Change::Same | Change::Rewired => continue,
                Change::Changed => EventKind::Changed,
                Change::Split => EventKind::Split,
                Change::Merged => EventKind::Merged,
                Change::Regrouped => EventKind::Regrouped,
            };
            events.push(Event {
                confidence: pair.confidence(),
                ..event(kind, pair.before.len(), pair.after.len())
            });
        }
    }
    reached.sort_unstable();
    reached.dedup();
    events.sort_by_key(|event| event.kind);
    events.dedup_by(|later, total| {
        let is_alike = later.kind == total.kind;
        if is_alike {
            (total.before, total.after) = (total.before + later.before, total.after + later.after);
            total.confidence = total.confidence.min(later.confidence);
        }
        is_alike
    });
    (reached, events)
}
