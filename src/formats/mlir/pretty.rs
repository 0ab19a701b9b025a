//! Locations as `--mlir-pretty-debuginfo` prints them: `model.py:3:10`, with no `loc(…)` around them.
//!
//! No grammar tells these from the rest of an op, and MLIR itself cannot parse them. They are recognized by
//! their position, and only in a text whose last line has one.

use crate::formats::scanner::{Scanner, run_length};
use crate::ir::Span;

/// How deep a location may nest.
const MAX_DEPTH: u32 = 64;
/// The longest file name.
const MAX_FILE_NAME_BYTES: usize = 1024;

/// The ranges of `text` that are such locations, or definitions of their aliases.
pub(super) fn find_locations(text: &str) -> Vec<Span> {
    let mut locations = Vec::new();
    if !ends_with_location(text) {
        return locations;
    }
    let mut offset = 0;
    while offset < text.len() {
        offset = scan_line(text, offset, &mut locations);
    }
    locations
}

/// `text` with spaces in place of `spans`, so that all offsets stay valid.
pub(super) fn erase_spans(text: &str, spans: &[Span]) -> String {
    let mut erased = String::with_capacity(text.len());
    for span in spans {
        erased.push_str(&text[erased.len()..span.start as usize]);
        erased.extend(std::iter::repeat_n(' ', span.range().len()));
    }
    erased.push_str(&text[erased.len()..]);
    erased
}

fn ends_with_location(text: &str) -> bool {
    let mut code = text.trim_end();
    if code.ends_with("#-}") {
        let start =
            memchr::memrchr_iter(b'{', code.as_bytes()).find(|&start| code[start..].starts_with("{-#"));
        code = &code[..start.unwrap_or(0)];
    }
    let is_skipped =
        |line: &str| line.trim().is_empty() || line.starts_with("//") || line.starts_with(" at ");
    let Some(line) = code.rsplit(['\n', '\r']).find(|line| !is_skipped(line)) else { return false };
    let mut locations = Vec::new();
    if line.starts_with('}') || line.starts_with("#loc") {
        scan_line(line, 0, &mut locations);
    }
    !locations.is_empty()
}

/// Adds the locations that start on the line at `start`, and returns the offset of the next line.
fn scan_line(text: &str, start: usize, locations: &mut Vec<Span>) -> usize {
    let is_line_end =
        |rest: &str| rest.trim_start_matches(' ').chars().next().is_none_or(|c| "\r\n".contains(c));
    let definition =
        text[start..].strip_prefix("#loc").map(skip_digits).and_then(|rest| rest.strip_prefix(" = "));
    if let Some(rest) = definition.and_then(|rest| skip_location(rest, 0)).filter(|rest| is_line_end(rest)) {
        locations.push(Span::new(start, text.len() - rest.len()));
        return text.len() - rest.len();
    }
    let bytes = text.as_bytes();
    // Whether the current item of a list starts with the name of a value, as an argument does.
    let (mut offset, mut depth, mut is_argument) = (start, 0, false);
    while offset < bytes.len() && !matches!(bytes[offset], b'\n' | b'\r') {
        match bytes[offset] {
            b'"' => {
                offset += skip_string(&text[offset..]).map_or(0, |rest| text.len() - rest.len() - offset - 1)
            }
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            b'%' => is_argument = true,
            b',' if depth <= 1 => is_argument = false,
            b' ' if offset > start && !b" =,(:[{".contains(&bytes[offset - 1]) => {
                if let Some(rest) = skip_location(&text[offset + 1..], 0) {
                    let ends_argument = rest.starts_with([',', ')']) && depth == 1 || rest.starts_with(" = ");
                    if is_line_end(rest) || is_argument && ends_argument {
                        locations.push(Span::new(offset, text.len() - rest.len()));
                    }
                    offset = text.len() - rest.len();
                    continue;
                }
            }
            _ => {}
        }
        offset += 1;
    }
    offset + 1
}

/// What follows the location that `text` starts with, call sites included.
fn skip_location(text: &str, depth: u32) -> Option<&str> {
    let mut rest = skip_frame(text, depth)?;
    while let Some(caller) = rest.trim_start_matches(['\r', '\n']).strip_prefix(" at ")
        && let Some(after_caller) = skip_frame(caller, depth)
    {
        rest = after_caller;
    }
    Some(rest)
}

fn skip_frame(text: &str, depth: u32) -> Option<&str> {
    if depth == MAX_DEPTH {
        return None;
    }
    if let Some(rest) = text.strip_prefix("[unknown]").or_else(|| text.strip_prefix("#loc").map(skip_digits))
    {
        return Some(rest);
    }
    match text.as_bytes().first()? {
        b'"' => {
            let rest = skip_string(text)?;
            match rest.strip_prefix('(') {
                Some(child) => skip_location(child, depth + 1)?.strip_prefix(')'),
                None => Some(rest),
            }
        }
        b'[' => skip_fused(text, depth),
        b'<' => skip_file_position(text, depth).or_else(|| {
            let head = &text[..text.floor_char_boundary(MAX_FILE_NAME_BYTES)];
            skip_fused(&text[Scanner::new(head, None).item().len()..], depth)
        }),
        _ => skip_file_position(text, depth),
    }
}

fn skip_fused(text: &str, depth: u32) -> Option<&str> {
    let mut rest = skip_location(text.strip_prefix('[')?, depth + 1)?;
    while let Some(member) = rest.strip_prefix(", ") {
        rest = skip_location(member, depth + 1)?;
    }
    rest.strip_prefix(']')
}

/// Skips `file:line:column`, with the end of a range if it has one.
fn skip_file_position(text: &str, depth: u32) -> Option<&str> {
    // A space is part of the name only where that cannot take in other parts of the op.
    let allows_spaces = depth > 0 || text.starts_with('/');
    let is_name_byte = |&byte: &u8| !b"\r\n,\"%()[]".contains(&byte) && (allows_spaces || byte != b' ');
    let name = text.bytes().take(MAX_FILE_NAME_BYTES).take_while(is_name_byte);
    let mut colons = name.enumerate().filter(|&(index, byte)| byte == b':' && index > 0);
    let rest = colons.find_map(|(index, _)| skip_number(skip_number(&text[index..])?))?;
    let range_end = rest.strip_prefix(" to ").and_then(|end| skip_number(skip_digits(end)));
    Some(range_end.unwrap_or(rest))
}

/// Skips a colon and a number.
fn skip_number(text: &str) -> Option<&str> {
    let digits = text.strip_prefix(':')?;
    Some(skip_digits(digits)).filter(|rest| rest.len() < digits.len())
}

fn skip_digits(text: &str) -> &str {
    &text[run_length(text, 0, |byte| byte.is_ascii_digit())..]
}

/// Skips a string that ends on its line. The printer escapes a quote as `\22`.
fn skip_string(text: &str) -> Option<&str> {
    let length = memchr::memchr3(b'"', b'\n', b'\r', &text.as_bytes()[1..])?;
    text[1 + length..].strip_prefix('"')
}
