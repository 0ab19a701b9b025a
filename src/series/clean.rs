//! Undoes what terminals, editors and CI systems do to a log. Lines keep their numbers.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::grammar::{INDENT, LANDMARK};
use crate::input::decode_utf8;

/// The widest that a tab is taken to be.
const MAX_TAB: usize = 8;
const ESCAPE: u8 = 0x1B;
/// The last byte of a no-break space, which web pages and chats indent with.
const NO_BREAK: u8 = 0xA0;

/// Colour codes and the like, and the carriage return of a Windows line break.
static CONTROLS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"\x1B(?:\[[0-?]*[ -/]*[@-~]|[\]_][^\x07\x1B\n]*(?:\x07|\x1B\\)|\([A-Z])|(?m:\r+$)")
});

/// The time at the start of a line, as GitHub, GitLab, Azure, Jenkins, Docker and `ts` write it.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let job = r"(?:[^\t\n]*\t[^\t\n]*\t)?";
    let date = r"(?:[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ]|[A-Z][a-z]{2} [ 0-9][0-9] )?";
    let time = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?(?:Z|[-+][0-9]{2}:?[0-9]{2})?";
    regex(&format!(
        r"^(?:{job}\x{{FEFF}}?\[?{date}{time}\]?(?: [0-9]{{2}}[OE]\+?)?|#[0-9]+ [0-9]+\.[0-9]+)(?: |$)"
    ))
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A piece of a log as the compiler wrote it. It must start at the start of a line.
pub fn clean(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = decode_utf8(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes));
    if memchr::memchr3(ESCAPE, NO_BREAK, b'\r', bytes).is_some() {
        text = CONTROLS.replace_all(&text, "").replace('\u{a0}', " ").into();
    }
    let first_line = text.lines().next().unwrap_or_default();
    let is_dump = first_line.contains(LANDMARK);
    if !first_line.starts_with("//") && STAMP.is_match(first_line) {
        let unstamped = |line: &str| STAMP.find(line.trim_end_matches('\n')).map_or(0, |stamp| stamp.end());
        text = text.split_inclusive('\n').map(|line| &line[unstamped(line)..]).collect();
    }
    if is_dump && let Some(spaced) = indented_with_spaces(&text) { spaced.into() } else { text }
}

/// A dump is taken apart by its indentation. The first line with a tab is one level below the line above it,
/// which tells how wide a tab is.
fn indented_with_spaces(text: &str) -> Option<String> {
    let first = memchr::memchr_iter(b'\t', text.as_bytes()).find(|&at| text[..at].ends_with('\n'))?;
    let above = text[..first].trim_end().rsplit('\n').next()?;
    let tab = " ".repeat((above.len() - above.trim_start_matches(' ').len() + INDENT).min(MAX_TAB));
    let mut spaced = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches('\t');
        spaced.extend(std::iter::repeat_n(&*tab, line.len() - rest.len()).chain([rest]));
    }
    Some(spaced)
}
