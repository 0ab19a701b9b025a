//! What the third field of a loop is. It is the extent up to Halide 21 and the maximum from Halide 22, and no
//! statement names its version.

use memchr::memmem::find_iter;

use crate::formats::scanner::lines;

/// The meaning of `n` in `for (x, 0, n)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LoopForm {
    Extent,
    Maximum,
    /// The text has signs of neither form, or of both.
    Unknown,
}

impl LoopForm {
    /// The key of the attribute that holds the third field.
    pub fn get_key(self) -> &'static str {
        match self {
            Self::Extent => "extent",
            Self::Maximum => "max",
            Self::Unknown => "bound",
        }
    }
}

/// Infers the form from how `text` spells its literals and what its loops end in.
pub(super) fn detect_form(text: &str) -> LoopForm {
    let mut has_extent_sign = has_prefixed_literal(text);
    let mut has_maximum_sign = has_suffixed_literal(text);
    for line in lines(text) {
        let Some(fields) = line.trim().strip_prefix("for (").and_then(|rest| rest.strip_suffix(") {")) else {
            continue;
        };
        let variable = fields.split(',').next().unwrap_or(fields);
        let last = fields.rsplit(", ").next().unwrap_or(fields);
        has_extent_sign |= last.ends_with(".loop_extent") && is_name(last) || is_buffer_extent(last);
        has_maximum_sign |= last.ends_with(".loop_max") && is_name(last)
            || last.strip_suffix(" + -1").is_some_and(is_buffer_extent)
            // The simplifier removes a loop whose extent is 1, except for the placeholder around a function.
            || last == "1" && !variable.ends_with("__outermost");
    }
    match (has_extent_sign, has_maximum_sign) {
        (true, false) => LoopForm::Extent,
        (false, true) => LoopForm::Maximum,
        _ => LoopForm::Unknown,
    }
}

/// Whether there is a literal such as `(uint8)15`, as Halide 21 prints it.
fn has_prefixed_literal(text: &str) -> bool {
    find_iter(text.as_bytes(), "(uint").any(|start| {
        let after_width = text[start + "(uint".len()..].trim_start_matches(|c: char| c.is_ascii_digit());
        matches!(after_width.as_bytes(), [b')', b'0'..=b'9', ..])
    })
}

/// Whether there is a literal such as `15_u8`, as Halide 22 prints it.
fn has_suffixed_literal(text: &str) -> bool {
    find_iter(text.as_bytes(), "_u").any(|start| {
        let before_digits = text[..start].trim_end_matches(|c: char| c.is_ascii_digit());
        before_digits.len() < start
            && before_digits.ends_with([' ', '(', '['])
            && text[start + "_u".len()..].starts_with(|c: char| c.is_ascii_digit())
    })
}

fn is_name(expression: &str) -> bool {
    !expression.contains([' ', '(', ')'])
}

/// Whether `expression` is a name such as `out.extent.0`.
fn is_buffer_extent(expression: &str) -> bool {
    is_name(expression) && expression.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(".extent.")
}
