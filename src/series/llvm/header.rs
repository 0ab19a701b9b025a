//! The line above a dump, in the forms of both pass managers:
//!
//! ```text
//! ; *** IR Dump After InlinerPass on (ping, pong) ***
//! *** IR Dump After LICMPass on loop %l in function f omitted because no change ***
//! # *** IR Dump Before Machine code sinking (machine-sink) ***:
//! *** IR Dump After Machine code sinking (machine-sink) on f ***
//! ```

use super::body::FUNCTION;
use crate::series::{Header, Target, When};

pub(super) fn read(line: &str) -> Option<Header> {
    let (title, _) =
        line.trim_start_matches([';', '#', ' ']).strip_prefix("*** IR Dump ")?.rsplit_once(" ***")?;
    let is_start = title == "At Start";
    let (when, title) = match title.split_once(' ')? {
        ("Before", title) => (When::Before, title),
        ("After", title) => (When::After, title),
        _ if is_start => (When::Before, "start"),
        _ => return None,
    };
    let unchanged = title.strip_suffix(" omitted because no change");
    let title =
        unchanged.unwrap_or(title).trim_end_matches(" filtered out").trim_end_matches(" (invalidated)");
    let (name, unit) = split_unit(title);
    let (class, pass) = split_argument(name).unwrap_or((name, name));
    Some(Header {
        pass: Some(pass.into()),
        class: class.into(),
        when: Some(when),
        focus: find_function(unit).map(|name| Target { kind: FUNCTION.into(), symbol: Some(name.into()) }),
        unchanged: unchanged.is_some(),
        is_start,
        may_change_callers: unit.starts_with('('),
        ..Header::default()
    })
}

/// Splits a title into the pass and what it ran on, which may be empty. A legacy pass's name may contain ` on `.
fn split_unit(title: &str) -> (&str, &str) {
    if let Some(offset) = title.find(") on ")
        && split_argument(&title[..=offset]).is_some()
    {
        return (&title[..=offset], &title[offset + ") on ".len()..]);
    }
    if split_argument(title).is_some() {
        return (title, "");
    }
    title.split_once(" on ").unwrap_or((title, ""))
}

/// Splits the legacy pass manager's `Name (argument)`.
fn split_argument(name: &str) -> Option<(&str, &str)> {
    name.strip_suffix(')')?.rsplit_once(" (").filter(|(class, _)| !class.ends_with(" on"))
}

/// The function that `unit` names, or the first of several.
fn find_function(unit: &str) -> Option<&str> {
    if let Some((_, function)) = unit.split_once(" in function ") {
        return Some(function);
    }
    if unit.is_empty() || unit == "[module]" || unit.starts_with("loop ") || unit.contains("Loop at depth ") {
        return None;
    }
    unit.trim_matches(['(', ')']).split(", ").next()
}
