//! Tokens for syntax colours.

use std::ops::Range;

use super::scanner::{Scanner, is_word_byte, run_length};

/// The class of a token. The examples are MLIR's; other formats use the nearest class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A bare word: an op's name, a keyword or a builtin type.
    Word,
    /// `%name`, with its `#1` if it has one.
    Value,
    /// `^name`.
    Block,
    /// `@name` or `@"name"`.
    Symbol,
    /// `#name`: an attribute or an alias.
    Attribute,
    /// `!name`: a dialect's type or an alias.
    Type,
    /// A quoted string.
    String,
    /// A number, or a shape such as `4x8xf32`.
    Number,
    /// One punctuation character.
    Punctuation(u8),
    /// `->`.
    Arrow,
    /// `=>`.
    FatArrow,
    /// All of a `<…>` that holds no value. A line tokenizer gives its parts instead.
    Parameters,
    /// A `{-# … #-}` section.
    Resources,
    /// `//` and the rest of its line; also a terminal's colour code or an unusual space.
    Comment,
    /// Characters that MLIR does not allow, or a string that is not closed.
    Invalid,
    /// The end of the text.
    End,
}

/// The tokens of a line, each with its byte range.
pub(super) type LineTokens = Vec<(TokenKind, Range<usize>)>;

/// Splits `line` into tokens. `match_token` gives the class and the length of a token that is particular to the
/// format, if the text that it is passed starts with one.
pub(super) fn tokenize_with(
    line: &str,
    match_token: impl Fn(&str) -> Option<(TokenKind, usize)>,
) -> LineTokens {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        let (kind, length) = match_token(rest).unwrap_or_else(|| match_common_token(rest));
        let start = line.len() - rest.len();
        tokens.push((kind, start..start + length));
        rest = rest[length..].trim_start();
    }
    tokens
}

fn match_common_token(text: &str) -> (TokenKind, usize) {
    match *text.as_bytes() {
        [b'"', ..] => (TokenKind::String, get_string_length(text)),
        [b'-', b'>', ..] => (TokenKind::Arrow, 2),
        [b'0'..=b'9', ..] => {
            let length = run_length(text, 1, is_word_byte);
            let has_exponent_sign =
                matches!(text.as_bytes()[length - 1..], [b'e' | b'p', b'+' | b'-', b'0'..=b'9', ..]);
            (
                TokenKind::Number,
                if has_exponent_sign { run_length(text, length + 1, is_word_byte) } else { length },
            )
        }
        [first, ..] if is_word_byte(first) => (TokenKind::Word, run_length(text, 1, is_word_byte)),
        [first, ..] if first.is_ascii_punctuation() => (TokenKind::Punctuation(first), 1),
        _ => (TokenKind::Invalid, text.ceil_char_boundary(1)),
    }
}

/// The length of the string that `text` starts with; that of `text` if the string is not closed.
pub(super) fn get_string_length(text: &str) -> usize {
    Scanner::new(text, None).string(0).map_or(text.len(), str::len)
}
