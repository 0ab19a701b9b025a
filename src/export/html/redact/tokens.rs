//! A tokenizer for the text of every format, which tells literals from names and shapes.

/// The types that printers put before a constant's value to name it, as in `%float_0_5`.
const FLOAT_TYPES: &[&str] = &["float", "half", "double", "bfloat", "fp"];
const INTEGER_TYPES: &[&str] = &["c", "int", "uint", "long", "ulong", "short", "ushort", "char", "uchar"];
/// Floats that reveal nothing about a model.
const TRIVIAL_FLOATS: [f64; 4] = [0.0, 0.5, 1.0, 2.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name, a keyword, a type or a shape.
    Word,
    /// A decimal integer, a boolean or a trivial float, with its magnitude rounded down.
    Integer(u64),
    /// Any other numeric literal.
    Data,
    /// A string with its quotes. The closing quote is missing if the text was truncated.
    String,
    /// One ASCII punctuation character.
    Punctuation(u8),
    /// An arrow or a non-ASCII character.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
    /// The byte offset in the tokenized text.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens of `text`, without whitespace. Unless `has_strings` is set, a quote is punctuation.
pub fn tokenize(text: &str, has_strings: bool) -> impl Iterator<Item = Token<'_>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        start = text.len() - text[start..].trim_ascii_start().len();
        let (before, rest) = (&text[..start], &text[start..]);
        let follows_operand =
            || before.ends_with(|last: char| last.is_ascii_alphanumeric() || ")]".contains(last));
        let (kind, length) = match rest.as_bytes() {
            [] => return None,
            [b'"', ..] if has_strings => (TokenKind::String, measure_string(rest)),
            [b'\'', ..] if has_strings && before.trim_end().ends_with(':') => {
                (TokenKind::String, measure_string(rest))
            }
            [b'-' | b'=', b'>', ..] => (TokenKind::Other, 2),
            [b'0'..=b'9', ..] => scan_number(before, rest),
            [b'-' | b'.', b'0'..=b'9', ..] if !follows_operand() => scan_number(before, rest),
            [byte, ..]
                if byte.is_ascii_alphabetic()
                    || matches!(byte, b'_' | b'%' | b'@' | b'#' | b'!' | b'^' | b'$') =>
            {
                scan_word(rest)
            }
            [byte @ ..0x80, ..] => (TokenKind::Punctuation(*byte), 1),
            _ => (TokenKind::Other, rest.ceil_char_boundary(1)),
        };
        let token = Token { kind, text: &rest[..length], start };
        start += length;
        Some(token)
    })
}

fn measure_string(text: &str) -> usize {
    let (bytes, mut index) = (text.as_bytes(), 1);
    while index < bytes.len() && bytes[index] != bytes[0] {
        index += if bytes[index] == b'\\' { 2 } else { 1 };
    }
    text.len().min(index + 1)
}

fn scan_word(text: &str) -> (TokenKind, usize) {
    let (bytes, mut length) = (text.as_bytes(), 1);
    while let Some(&byte) = bytes.get(length) {
        let is_sign = bytes[0] == b'%'
            && matches!(byte, b'+' | b'-')
            && bytes.get(length + 1).is_some_and(u8::is_ascii_digit);
        if !(byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$') || is_sign) {
            break;
        }
        length += 1;
    }
    let kind = match &bytes[..length] {
        b"true" | b"false" => TokenKind::Integer(0),
        [b'f' | b's' | b'u', b'0', b'x', ..] => TokenKind::Data,
        [b'%', b'a'..=b'z', ..] => classify_value_name(&text[1..length]),
        _ => TokenKind::Word,
    };
    (kind, length)
}

/// Printers name a constant after its value: `c113_i8`, `int-3`, `float1.5e-01`, `float_n0_25`, `float16_0_25`.
fn classify_value_name(name: &str) -> TokenKind {
    let (ty, mut value) =
        name.split_at(name.find(|character: char| !character.is_ascii_alphabetic()).unwrap_or(0));
    let is_float = FLOAT_TYPES.contains(&ty);
    if !is_float && !INTEGER_TYPES.contains(&ty) {
        return TokenKind::Word;
    }
    if ty != "c"
        && let Some(("8" | "16" | "32" | "64", after_width)) = value.split_once('_')
    {
        value = after_width;
    }
    let value = value.trim_start_matches(['_', 'n', '-']);
    if !value.starts_with(|character: char| character.is_ascii_digit()) {
        return TokenKind::Word;
    }
    if is_float {
        return classify_float(&value.replace('_', "."));
    }
    match value.split_once('_').map_or(value, |(digits, _)| digits).parse() {
        // Without a type suffix, this is an index.
        Ok(_) if ty == "c" && !value.contains(['i', 'f']) => TokenKind::Word,
        Ok(magnitude) => TokenKind::Integer(magnitude),
        Err(_) => TokenKind::Data,
    }
}

fn classify_float(literal: &str) -> TokenKind {
    match literal.parse::<f64>() {
        Ok(value) if TRIVIAL_FLOATS.contains(&value) => TokenKind::Integer(value as u64),
        _ => TokenKind::Data,
    }
}

fn scan_number(before: &str, text: &str) -> (TokenKind, usize) {
    let mut previous = ' ';
    let is_end = |&(index, character): &(usize, char)| {
        let is_exponent_sign = matches!((previous, character), ('e' | 'E' | 'p' | 'P', '+' | '-'));
        previous = character;
        !(index == 0
            || character.is_ascii_alphanumeric()
            || matches!(character, '_' | '.' | '?' | '×')
            || is_exponent_sign)
    };
    let length = text.char_indices().find(is_end).map_or(text.len(), |(index, _)| index);
    let literal = text[..length].trim_start_matches('-');
    let (digits, suffix) = literal
        .split_at(literal.find(|character: char| !character.is_ascii_digit()).unwrap_or(literal.len()));
    let is_hexadecimal =
        digits == "0" && suffix.starts_with(['x', 'X']) && !suffix[1..].contains(['x', 'i', '?']);
    let is_dimension = suffix.is_empty() && (before.ends_with('×') || text[length..].starts_with(" x "));
    let kind = if is_hexadecimal {
        TokenKind::Data
    } else if is_dimension || suffix.starts_with(['x', '×']) {
        TokenKind::Word
    } else if suffix.is_empty() {
        digits.parse().map_or(TokenKind::Data, TokenKind::Integer)
    } else if is_name(digits, suffix) {
        TokenKind::Word
    } else {
        classify_float(literal.trim_end_matches(['f', 'h']))
    };
    (kind, length)
}

/// Whether a token that starts with `digits` is a name, such as `2d`, `0.weight` or `3_conv`.
fn is_name(digits: &str, suffix: &str) -> bool {
    let letters = suffix.trim_start_matches(['.', '_']);
    let letter_count = letters.bytes().take_while(u8::is_ascii_alphabetic).count();
    let digit_count = digits.len() + suffix.bytes().filter(u8::is_ascii_digit).count();
    digit_count <= 4 && (letter_count >= 2 || matches!(letters, "d" | "D"))
}

/// Whether `word` is a floating-point type that precedes a literal.
pub fn is_float_type(word: &str) -> bool {
    let name = word.trim_start_matches('%').trim_end_matches(|character: char| character.is_ascii_digit());
    FLOAT_TYPES.contains(&name)
}

/// The last word of an attribute's key: `dims` for `contracting_dims`, and `Thread` for `sizePerThread`.
pub fn get_last_word(key: &str) -> &str {
    let key = key.trim_end_matches(|character: char| !character.is_ascii_alphabetic());
    let word = key.rsplit(|character: char| !character.is_ascii_alphabetic()).next().unwrap_or(key);
    let is_boundary = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    word.as_bytes().windows(2).rposition(is_boundary).map_or(word, |index| &word[index + 1..])
}
