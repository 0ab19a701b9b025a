//! Masks the numbers by which a function refers to attribute groups and metadata.
//!
//! A function that is dumped alone prints `#3` and `!12` without their definitions, and numbers them for that dump
//! only. In a module they would refer to other definitions, so they are removed. The function's own attributes are
//! kept, because the printer repeats them in a comment.

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::body::read_symbol;

const ATTRIBUTE_COMMENT: &str = "; Function Attrs: ";

/// A string, which is kept; a location; an attribute group; or metadata.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""[^"\n]*"|,? (?:!dbg|!DIAssignID|!srcloc|debug-location) ![0-9]+| #[0-9]+|![0-9]+"#)
        .expect("the pattern is valid")
});

/// The last line of `text_before` if it lists the attributes of the next function, else an empty string.
pub(super) fn find_attribute_comment(text_before: &str) -> &str {
    let lines = text_before.strip_suffix('\n').unwrap_or(text_before);
    let last_line = &text_before[lines.rfind('\n').map_or(0, |offset| offset + 1)..];
    if last_line.starts_with(ATTRIBUTE_COMMENT) { last_line } else { "" }
}

/// Masks one function. `comment` is its [attribute comment](find_attribute_comment).
pub(super) fn mask_function(function: &str, comment: &str) -> String {
    let header_length = function.find('\n').unwrap_or(function.len());
    let attributes = comment.strip_prefix(ATTRIBUTE_COMMENT);
    let masked = REFERENCE.replace_all(function, |captures: &Captures<'_>| {
        let token = captures.get_match();
        match token.as_str().as_bytes() {
            [b'"', ..] => token.as_str().to_owned(),
            [b'!', ..] => "!{}".to_owned(),
            [b' ', b'#', ..] if token.start() < header_length => {
                attributes.map_or(String::new(), |attributes| format!(" {}", attributes.trim()))
            }
            _ => String::new(),
        }
    });
    masked.into_owned()
}

/// Masks the functions of `module` whose symbols are in the sorted list `symbols`.
pub(super) fn mask_functions(module: &str, symbols: &[Arc<str>]) -> String {
    let is_listed = |line: &str| {
        (line.starts_with("define ") || line.starts_with("declare "))
            && read_symbol(line).is_some_and(|symbol| symbols.binary_search(&Arc::from(symbol)).is_ok())
    };
    let mut masked = String::with_capacity(module.len());
    let mut function_start = None;
    let mut end = 0;
    for line in module.split_inclusive('\n') {
        if function_start.is_none() && is_listed(line) {
            function_start = Some(end);
        }
        end += line.len();
        match function_start {
            None => masked += line,
            Some(start) if line.starts_with('}') || line.starts_with("declare ") || end == module.len() => {
                masked += &mask_function(&module[start..end], find_attribute_comment(&module[..start]));
                function_start = None;
            }
            Some(_) => {}
        }
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_only_the_listed_functions_and_keeps_strings() {
        let function = |name: &str| {
            format!(
                "; Function Attrs: cold\ndefine void @{name}() #1 !dbg !2 {{\n  \
                 call void asm \"mov #1 !2\", \"\"() #3, !dbg !4, !callees !5\n}}\n"
            )
        };
        let masked = "; Function Attrs: cold\ndefine void @g() cold {\n  \
                      call void asm \"mov #1 !2\", \"\"(), !callees !{}\n}\n";
        assert_eq!(mask_functions(&(function("f") + &function("g")), &["g".into()]), function("f") + masked);
    }
}
