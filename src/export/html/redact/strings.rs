//! Masks every string literal that is not known to be a name or plain words, and the directories in the rest.

use std::borrow::Cow;

use super::paths::{remove_all_directories, remove_directories};
use super::tokens::{Token, TokenKind, get_last_word, tokenize};
use super::{MASK, redact_name};

/// The last words of keys whose string value is a name.
const NAME_KEYS: &[&str] = &["name", "callee", "symbol", "type", "top", "bottom"];
/// The words in keys whose string value is data, whatever it looks like.
const DATA_KEYS: &[&str] = &["value", "data", "bytes", "content", "blob", "weight"];
/// The number of digits that plain words may have in total.
const MAX_DIGITS: usize = 4;

/// `text` without directories, and with a mask in each string that may be data. In the text of an op without operands
/// (`is_constant`), that is every string without a key.
pub fn mask_strings(text: &str, is_constant: bool) -> Cow<'_, str> {
    if memchr::memchr2(b'"', b'\'', text.as_bytes()).is_none() {
        return remove_directories(text);
    }
    let tokens: Vec<_> = tokenize(text, true).collect();
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::String) {
        masked.push_str(&remove_directories(&text[copied..token.start]));
        let quote = &token.text[..1];
        let contents = filter_string(&tokens, index, is_constant).unwrap_or_else(|| MASK.to_string().into());
        masked.extend([quote, &contents, quote]);
        copied = token.end();
    }
    masked.push_str(&remove_directories(&text[copied..]));
    masked.into()
}

/// What may be shown of the string `tokens[index]`, without its quotes.
fn filter_string<'t>(tokens: &[Token<'t>], index: usize, is_constant: bool) -> Option<Cow<'t, str>> {
    let token = tokens[index];
    let contents = token.text[1..].strip_suffix(&token.text[..1])?;
    let previous = tokens[..index].last();
    let prefix =
        previous.filter(|previous| previous.end() == token.start).map_or("", |previous| previous.text);
    let key = match &tokens[..index] {
        [.., key, separator] if matches!(separator.text, "=" | ":") && !key.text.starts_with(['%', '@']) => {
            Some(key.text)
        }
        _ => None,
    };
    let is_name = key
        .map(get_last_word)
        .is_some_and(|word| NAME_KEYS.iter().any(|known| known.eq_ignore_ascii_case(word)));
    let is_data =
        key.map(str::to_ascii_lowercase).is_some_and(|key| DATA_KEYS.iter().any(|word| key.contains(word)));
    // An op's name precedes its operands, and a key precedes its value.
    let is_identifier = tokens.get(index + 1).is_some_and(|next| matches!(next.text, "(" | "="));
    if prefix == "c" || is_data && !is_name || is_tensor_element(&tokens[..index]) {
        None
    } else if matches!(prefix, "@" | "%" | "^") || is_identifier || is_name {
        Some(redact_name(contents))
    } else if is_constant && key.is_none() {
        None
    } else {
        Some(remove_all_directories(contents))
            .filter(|text| is_plain_text(text.trim_start_matches([MASK, '/'])))
    }
}

/// Whether the string after the `preceding` tokens is inside `dense<…>`.
fn is_tensor_element(preceding: &[Token<'_>]) -> bool {
    let is_in_list =
        |token: &Token<'_>| token.kind == TokenKind::String || matches!(token.text, "[" | "]" | "," | "<");
    preceding.iter().rfind(|token| !is_in_list(token)).is_some_and(|token| token.text == "dense")
}

/// Whether `text` consists of words and a few digits, unlike a list of numbers or bytes in any encoding.
fn is_plain_text(text: &str) -> bool {
    let has_decimal_point =
        text.as_bytes().windows(2).any(|pair| pair[0] == b'.' && pair[1].is_ascii_digit());
    let is_delimiter = |character: char| !character.is_alphanumeric();
    let numbers =
        text.split(is_delimiter).filter(|word| word.starts_with(|first: char| first.is_ascii_digit()));
    text.chars().all(|character| character.is_alphanumeric() || " _-.,:'()>|".contains(character))
        && text.bytes().filter(u8::is_ascii_digit).count() <= MAX_DIGITS
        && numbers.count() <= 1
        && !has_decimal_point
        && text.split(is_delimiter).all(is_plain_word)
}

/// Whether `word` is in lower case, upper case or camel case, and is not hexadecimal.
fn is_plain_word(word: &str) -> bool {
    let is_hexadecimal =
        word.starts_with("0x") || word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_upper_case = !word.contains(char::is_lowercase);
    let is_camel_case = word
        .split(char::is_uppercase)
        .skip(1)
        .all(|rest| rest.chars().take_while(|character| character.is_lowercase()).count() >= 2);
    !is_hexadecimal && word.len() <= 24 && (is_upper_case || is_camel_case)
}
