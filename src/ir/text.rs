//! The module's text, its lines, and making pieces of it fit to show.

use std::borrow::Cow;

use super::{Module, Span};

impl Module {
    /// The name that messages call the text by.
    pub fn source_name(&self) -> &str {
        &self.source.name
    }

    /// The whole text that was read.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The text of a span that this module gave out.
    pub fn slice(&self, span: Span) -> &str {
        let (text, range) = (self.text(), span.range());
        match range.start.checked_sub(text.len()) {
            None => &text[range],
            Some(start) => &self.data.extra_text[start..start + range.len()],
        }
    }

    /// The number of lines. A final line break starts no new line.
    pub fn line_count(&self) -> u32 {
        self.line_starts().len() as u32
    }

    /// A 1-based line without its line break; empty for a line that does not exist.
    pub fn line_span(&self, line: u32) -> Span {
        let (starts, text) = (self.line_starts(), self.text());
        let Some(&start) = starts.get((line as usize).wrapping_sub(1)) else { return Span::default() };
        let end = starts.get(line as usize).map_or(text.len(), |&next| next as usize);
        let content = text[start as usize..end].trim_end_matches(['\n', '\r']);
        Span { start, end: start + content.len() as u32 }
    }

    /// The 1-based line that holds a byte offset.
    pub fn line_at(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text().as_bytes();
            // A lone CR ends a line only in a file that has no other line ends.
            let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
            let breaks = memchr::memchr_iter(line_end, &bytes[..bytes.len().saturating_sub(1)]);
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }
}

/// `text` if it has at most `max_chars` characters, else its start and `…` in that many.
pub fn clip(text: &str, max_chars: usize) -> Cow<'_, str> {
    let mut rest = text.char_indices().skip(max_chars.saturating_sub(1));
    match (rest.next(), rest.next()) {
        (Some((cut, _)), Some(_)) => format!("{}…", &text[..cut]).into(),
        _ => text.into(),
    }
}

/// `text` with its control characters escaped, so that a file cannot send commands to a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Text shapers take the separator of paragraphs for a control too.
    let is_control = |c: char| c.is_control() || c == '\u{2029}';
    if !text.contains(is_control) {
        return text.into();
    }
    text.chars().map(|c| if is_control(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The last part of a path in a location, which may be of another system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The items of a comma-separated list. Commas inside brackets of any kind do not separate.
pub fn list_items(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut previous) = (0i64, ' ');
    let separates = move |c| {
        match (std::mem::replace(&mut previous, c), c) {
            (_, '<' | '(' | '[' | '{') => depth += 1,
            ('-', '>') => {}
            (_, '>' | ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0
    };
    list.split(separates).map(str::trim).filter(|item| !item.is_empty())
}
