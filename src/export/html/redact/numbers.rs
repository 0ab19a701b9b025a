//! Masks every numeric literal that is not known to be structural.
//!
//! Each literal belongs to a list: that of its key, that of its brackets, or that of the whole text. A list is kept
//! only if it is short. It may be longer, and have large elements, if its key or its position marks it as structural.

use std::borrow::Cow;
use std::cell::LazyCell;

use super::MASK;
use super::tokens::{Token, TokenKind, get_last_word, is_float_type, tokenize};

/// The last words of the keys of structural attributes, without a plural `s`.
const STRUCTURAL_KEYS: &[&str] = &[
    "align",
    "alignment",
    "axe",
    "axi",
    "axis",
    "binding",
    "bound",
    "count",
    "cta",
    "cga",
    "dilate",
    "dilation",
    "dim",
    "dimension",
    "extent",
    "group",
    "high",
    "indice",
    "interior",
    "layout",
    "length",
    "low",
    "offset",
    "order",
    "output",
    "pad",
    "padding",
    "perm",
    "permutation",
    "po",
    "position",
    "rank",
    "reassociation",
    "reverse",
    "segment",
    "shape",
    "size",
    "stride",
    "strided",
    "thread",
    "tile",
    "warp",
    "window",
];
/// The integer types that quantized weights have.
const NARROW_TYPES: &[&str] = &[
    "i2", "i4", "i8", "i16", "si4", "si8", "si16", "ui4", "ui8", "ui16", "int8", "int16", "uint8", "uint16",
    "char", "uchar", "short", "ushort",
];
/// Outside a structural list, a larger integer may be the bits of a float.
const MAX_SMALL_INTEGER: u64 = 1024;

/// What kind of text is filtered.
#[derive(Clone, Copy)]
pub enum TextKind<'t> {
    /// A symbol, a location's name or a title.
    Name,
    /// An op's text, or a label derived from it.
    Code {
        /// The op's text, whose types apply to literals that have none.
        op_text: &'t str,
        /// Whether square brackets after an operand are known to hold indices.
        has_index_lists: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ListKind {
    /// A shape, a permutation or the like.
    Structural,
    /// Square brackets after an operand.
    Indices,
    /// The literals outside all brackets and keys.
    TopLevel,
    /// A call's arguments.
    Arguments,
    /// Anything else.
    Unknown,
}

struct List<'t> {
    kind: ListKind,
    /// The key without trailing digits, or `""`. A repeated key continues its list.
    key: &'t str,
    length: usize,
    /// The number of elements that are neither zero nor a power of two.
    irregular_count: usize,
}

impl<'t> List<'t> {
    fn new(kind: ListKind, key: &'t str) -> Self {
        Self { kind, key, length: 0, irregular_count: 0 }
    }

    fn is_structural(&self) -> bool {
        matches!(self.kind, ListKind::Structural | ListKind::Indices)
    }

    fn is_short(&self) -> bool {
        let max_length = match self.kind {
            ListKind::Structural | ListKind::Indices => 16,
            ListKind::TopLevel => 4,
            ListKind::Arguments => 3,
            ListKind::Unknown => 1,
        };
        self.length <= max_length && (self.is_structural() || self.irregular_count <= 1)
    }
}

/// An open bracket, or the whole text.
struct Scope {
    /// The closing bracket, or 0.
    closer: u8,
    /// The index of the list of literals without a key.
    list: usize,
    /// The index of the list of the key whose value is being read.
    key_list: Option<usize>,
}

/// `text` with a mask in place of each literal that may be data.
pub fn mask_numbers<'t>(text: &'t str, kind: TextKind<'_>) -> Cow<'t, str> {
    let has_strings = !matches!(kind, TextKind::Name);
    if !tokenize(text, has_strings).any(|token| is_literal(&token)) {
        return text.into();
    }
    let mut tokens = Vec::with_capacity(text.len() / 2);
    tokens.extend(tokenize(text, has_strings));
    let (lists, literals) = group_literals(&tokens, kind);
    let has_narrow_type = LazyCell::new(|| match kind {
        TextKind::Name => mentions_narrow_type(text),
        TextKind::Code { op_text, .. } => mentions_narrow_type(text) || mentions_narrow_type(op_text),
    });
    let is_safe = |index: usize, list: &List<'_>| {
        let TokenKind::Integer(magnitude) = tokens[index].kind else { return false };
        let (previous, following) = (get_text(&tokens, index.wrapping_sub(1)), &text[tokens[index].end()..]);
        if !list.is_short() || is_float_type(previous) && magnitude > 2 {
            return false;
        }
        if list.kind == ListKind::Structural && !tokens[index].text.starts_with('%')
            || list.kind == ListKind::Indices
        {
            return true;
        }
        if following.starts_with(MASK) {
            // These are the first digits of a truncated literal.
            return false;
        }
        if is_regular(magnitude) || following.starts_with(" : index") {
            return true;
        }
        let is_wide = matches!(previous, "i32" | "i64")
            || following.starts_with(" : i64")
            || following.starts_with(" : i32");
        magnitude <= MAX_SMALL_INTEGER && (is_wide || !*has_narrow_type)
    };

    let (mut masked, mut copied) = (String::new(), 0);
    for (index, list) in literals {
        if is_safe(index, &lists[list]) {
            continue;
        }
        let token = tokens[index];
        let gap = &text[copied..token.start];
        // Consecutive literals share one mask.
        if copied == 0 || !gap.trim_matches([',', ' ']).is_empty() {
            masked.push_str(gap);
            masked.push_str(if token.text.starts_with('%') { "%" } else { "" });
            masked.push(MASK);
        }
        copied = token.end();
    }
    if copied == 0 { text.into() } else { (masked + text[copied..].trim_start_matches(MASK)).into() }
}

fn is_regular(magnitude: u64) -> bool {
    magnitude == 0 || magnitude.is_power_of_two()
}

fn is_literal(token: &Token<'_>) -> bool {
    matches!(token.kind, TokenKind::Integer(_) | TokenKind::Data)
}

fn get_text<'t>(tokens: &[Token<'t>], index: usize) -> &'t str {
    tokens.get(index).map_or("", |token| token.text)
}

fn mentions_narrow_type(text: &str) -> bool {
    let mut words = text.split(|character: char| !character.is_ascii_alphanumeric() || character == 'x');
    words.any(|word| NARROW_TYPES.contains(&word))
}

fn is_structural_key(key: &str) -> bool {
    let word = get_last_word(key);
    let singular = word.strip_suffix('s').unwrap_or(word);
    key.starts_with("affine_")
        || key.ends_with("dim_numbers")
        || key.ends_with("dimension_numbers")
        || STRUCTURAL_KEYS.iter().any(|known| known.eq_ignore_ascii_case(singular))
}

/// Whether `tokens[index]` is followed by its value, as in `key = value` and `key: value`.
fn is_key(tokens: &[Token<'_>], index: usize) -> bool {
    let (token, Some(next)) = (tokens[index], tokens.get(index + 1)) else { return false };
    // In `array<i64: 1>`, the word is a type.
    let has_colon =
        next.text == ":" && next.start == token.end() && get_text(tokens, index.wrapping_sub(1)) != "<";
    (next.text == "=" || has_colon) && !token.text.starts_with('%')
}

/// The lists in a text, and for each literal the index of its token and of its list.
fn group_literals<'t>(tokens: &[Token<'t>], kind: TextKind<'_>) -> (Vec<List<'t>>, Vec<(usize, usize)>) {
    let (top_level, has_index_lists) = match kind {
        TextKind::Name => (ListKind::Structural, false),
        TextKind::Code { has_index_lists, .. } => (ListKind::TopLevel, has_index_lists),
    };
    let mut lists = vec![List::new(top_level, "")];
    let mut scopes = vec![Scope { closer: 0, list: 0, key_list: None }];
    let (mut literals, mut last_closed_kind) = (Vec::new(), ListKind::Unknown);
    for (index, token) in tokens.iter().enumerate() {
        let depth = scopes.len() - 1;
        let current = scopes[depth].key_list.unwrap_or(scopes[depth].list);
        match token.kind {
            TokenKind::Word | TokenKind::String if is_key(tokens, index) => {
                let key = token.text.trim_end_matches(|character: char| character.is_ascii_digit());
                let kind = if is_structural_key(key) { ListKind::Structural } else { ListKind::Unknown };
                scopes[depth].key_list = lists.iter().position(|list| list.key == key).or_else(|| {
                    lists.push(List::new(kind, key));
                    Some(lists.len() - 1)
                });
            }
            TokenKind::Integer(_) | TokenKind::Data => {
                literals.push((index, current));
                lists[current].length += 1;
                lists[current].irregular_count += usize::from(
                    matches!(token.kind, TokenKind::Integer(magnitude) if !is_regular(magnitude)),
                );
                scopes[depth].key_list = None;
                if lists[current].kind == ListKind::Indices && is_typed_element(tokens, index) {
                    lists[current].kind = ListKind::Unknown;
                }
            }
            // The elements that truncation removed count as one.
            TokenKind::Other if token.text.starts_with(MASK) && !lists[current].is_structural() => {
                lists[current].length += 1;
            }
            TokenKind::Punctuation(b',') => scopes[depth].key_list = None,
            TokenKind::Punctuation(opener @ (b'(' | b'[' | b'{' | b'<')) => {
                let is_in_data = scopes.iter().any(|scope| matches!(scope.closer, b']' | b'>'));
                let kind = if follows_structural_word(tokens, index) {
                    Some(ListKind::Structural)
                } else if current != 0 && lists[current].is_structural() {
                    None
                } else if opener == b'['
                    && has_index_lists
                    && !is_in_data
                    && follows_operand(tokens, index, last_closed_kind)
                {
                    Some(ListKind::Indices)
                } else if opener == b'(' && !is_in_data {
                    Some(ListKind::Arguments)
                } else {
                    (current == 0 || lists[current].kind == ListKind::Arguments).then_some(ListKind::Unknown)
                };
                lists.extend(kind.map(|kind| List::new(kind, "")));
                let list = if kind.is_some() { lists.len() - 1 } else { current };
                let closer = if opener == b'(' { b')' } else { opener + 2 };
                scopes.push(Scope { closer, list, key_list: None });
            }
            TokenKind::Punctuation(closer @ (b')' | b']' | b'}' | b'>')) => {
                // `<` and `>` may be comparisons, so `>` closes only the innermost bracket.
                let Some(closed) = scopes.iter().rposition(|scope| scope.closer == closer) else { continue };
                if closer != b'>' || closed == depth {
                    last_closed_kind = lists[scopes[closed].list].kind;
                    scopes.truncate(closed);
                    // `[1] x [0]` and `[b, 0]->[0, b]` are one value each.
                    if !matches!(get_text(tokens, index + 1), "x" | "->") {
                        scopes[closed - 1].key_list = None;
                    }
                }
            }
            _ => {}
        }
    }
    (lists, literals)
}

/// Whether the bracket `tokens[index]` follows a structural keyword, or starts the shape in `!type<[2, 3], f32>`.
fn follows_structural_word(tokens: &[Token<'_>], index: usize) -> bool {
    let Some(previous) = tokens.get(index.wrapping_sub(1)) else { return false };
    match previous.kind {
        TokenKind::Word => !previous.text.starts_with(['%', '@']) && is_structural_key(previous.text),
        TokenKind::Punctuation(b'<') => {
            tokens[index].text == "[" && get_text(tokens, index.wrapping_sub(2)).starts_with('!')
        }
        _ => false,
    }
}

/// Whether the bracket `tokens[index]` is in one of the positions `%a[`, `%a, [`, `name[` and `%a[0] [`.
fn follows_operand(tokens: &[Token<'_>], index: usize, last_closed_kind: ListKind) -> bool {
    let Some(previous) = tokens.get(index.wrapping_sub(1)) else { return false };
    match previous.kind {
        TokenKind::Word => previous.text.starts_with('%') || previous.end() == tokens[index].start,
        TokenKind::Punctuation(b',') => get_text(tokens, index.wrapping_sub(2)).starts_with('%'),
        TokenKind::Punctuation(b']') => last_closed_kind == ListKind::Indices,
        _ => false,
    }
}

/// Whether the literal `tokens[index]` has a type, as in `i8 1` and `1 : i8`, which an index does not.
fn is_typed_element(tokens: &[Token<'_>], index: usize) -> bool {
    let is_integer_type = |word: &str| {
        word.trim_start_matches(['s', 'u'])
            .strip_prefix('i')
            .is_some_and(|width| width.parse::<u32>().is_ok())
    };
    is_integer_type(get_text(tokens, index.wrapping_sub(1)))
        || get_text(tokens, index + 1) == ":" && is_integer_type(get_text(tokens, index + 2))
}
