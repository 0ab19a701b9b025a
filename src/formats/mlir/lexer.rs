//! Text to tokens. A lexer is a position, so looking ahead is done on a copy.

use std::borrow::Cow;

use crate::formats::token::TokenKind;
use crate::input::decode_utf8;
use crate::ir::Span;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// No other token comes before it on its line.
    pub starts_line: bool,
}

impl Token {
    #[inline]
    pub fn is(self, punctuation: u8) -> bool {
        self.kind == TokenKind::Punctuation(punctuation)
    }

    /// 1 for an opening bracket, -1 for a closing one. Angle brackets do not count.
    pub fn nesting(self) -> i32 {
        match self.kind {
            TokenKind::Punctuation(b'(' | b'[' | b'{') => 1,
            TokenKind::Punctuation(b')' | b']' | b'}') => -1,
            _ => 0,
        }
    }
}

const WORD: u8 = 1;
const NAME: u8 = 2;
const NUMBER: u8 = 4;
const PUNCTUATION: u8 = 8;
/// Bytes that matter while skipping `<…>`.
const STRUCTURE: u8 = 16;
/// Punctuation that starts no longer token.
const SOLITARY: u8 = 32;
const BLANK: u8 = 64;
/// Bytes of numbers and of simple types, which cannot hide a value, a bracket or a fault.
const INERT: u8 = 128;

static CLASSES: [u8; 256] = {
    const fn mark(mut table: [u8; 256], bytes: &[u8], class: u8) -> [u8; 256] {
        let mut index = 0;
        while index < bytes.len() {
            table[bytes[index] as usize] |= class;
            index += 1;
        }
        table
    }
    let alphanumeric = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.";
    let table = mark([0; 256], alphanumeric, WORD | NAME | NUMBER | INERT);
    let table = mark(table, b" ,:<>?*+-", INERT);
    let table = mark(table, b" \t\n\r", BLANK);
    let table = mark(table, b"$", WORD | NAME);
    let table = mark(table, b"-", NAME);
    let table = mark(table, b"()[]{}<>,:=+-*/?|.", PUNCTUATION);
    let table = mark(table, b"()[]}>,:", SOLITARY);
    mark(table, b"<>()[]{}\"%\n/", STRUCTURE)
};

#[derive(Clone, Copy)]
pub(super) struct Lexer<'t> {
    text: &'t str,
    position: usize,
    /// Skipping a `<…>` failed at this offset. Not trying again before it keeps lexing linear.
    no_skip_before: usize,
}

impl<'t> Lexer<'t> {
    pub fn at(text: &'t str, offset: u32) -> Self {
        Self { text, position: offset as usize, no_skip_before: 0 }
    }

    /// The same lexer, made to give the parts of every `<…>`.
    pub fn exhaustive(self) -> Self {
        Self { no_skip_before: usize::MAX, ..self }
    }

    pub fn text(&self, token: Token) -> &'t str {
        &self.text[token.span.range()]
    }

    #[inline]
    pub fn is_word(&self, token: Token, word: &str) -> bool {
        token.kind == TokenKind::Word && &self.text.as_bytes()[token.span.range()] == word.as_bytes()
    }

    pub fn peek(mut self) -> Token {
        self.next()
    }

    /// Whether these characters come next, with no space before them.
    #[inline]
    pub fn starts_with(&self, characters: &str) -> bool {
        self.text.as_bytes()[self.position..].starts_with(characters.as_bytes())
    }

    /// Whether the next token is this punctuation. Its first byte nearly always rules that out.
    #[inline]
    pub fn next_is(&self, punctuation: u8) -> bool {
        let first = self.byte(self.position + usize::from(self.byte(self.position) == b' '));
        match CLASSES[first as usize] {
            class if class & (SOLITARY | WORD) != 0 => first == punctuation,
            _ => self.peek().is(punctuation),
        }
    }

    /// Moves past the rest of a list of numbers or types, if that is all there is up to `closer`.
    /// Such lists are half of a model's tokens, and the parser needs nothing from them.
    pub fn skip_inert_list(&mut self, closer: u8) -> Option<Token> {
        let end = self.skip(self.position, INERT);
        (self.byte(end) == closer).then(|| {
            self.position = end + 1;
            Token { kind: TokenKind::Punctuation(closer), span: Span::new(end, end + 1), starts_line: false }
        })
    }

    /// Moves past the bracket that closes the one just read, and returns it.
    pub fn skip_group(&mut self) -> Token {
        let mut depth = 1;
        loop {
            let token = self.next();
            depth += token.nesting();
            if depth == 0 || token.kind == TokenKind::End {
                return token;
            }
        }
    }

    /// The next token that is not a comment.
    #[inline(always)]
    pub fn next(&mut self) -> Token {
        let mut starts_line = false;
        loop {
            let token = self.next_or_comment();
            starts_line |= token.starts_line;
            if token.kind != TokenKind::Comment {
                return Token { starts_line, ..token };
            }
        }
    }

    /// Always inlined: a token that is returned through memory is written in pieces and read whole,
    /// which stalls the processor for longer than lexing it takes.
    #[inline(always)]
    pub fn next_or_comment(&mut self) -> Token {
        let mut start = self.position;
        let mut starts_line = start == 0;
        // One blank or none comes before most tokens, and which is hard to predict.
        start += usize::from(self.byte(start) == b' ');
        while CLASSES[self.byte(start) as usize] & BLANK != 0 {
            starts_line |= matches!(self.byte(start), b'\n' | b'\r');
            start += 1;
        }
        let first = self.byte(start);
        let kind = if CLASSES[first as usize] & SOLITARY != 0 {
            self.position = start + 1;
            TokenKind::Punctuation(first)
        } else {
            self.long_token(first, start)
        };
        let starts_line = starts_line || kind == TokenKind::End;
        Token { kind, span: Span::new(start, self.position), starts_line }
    }

    /// Moves past the token at `start`, which may be longer than its first byte.
    fn long_token(&mut self, first: u8, start: usize) -> TokenKind {
        let bytes = self.text.as_bytes();
        let (kind, end) = match (first, self.byte(start + 1)) {
            (0, _) if start >= bytes.len() => (TokenKind::End, start),
            (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => (TokenKind::Word, self.skip(start + 1, WORD)),
            (b'0'..=b'9', _) => (TokenKind::Number, self.number_end(start)),
            (b'%', _) => self.value(start),
            (b'#', _) => self.named(TokenKind::Attribute, start),
            (b'!', _) => self.named(TokenKind::Type, start),
            (b'^', _) => self.named(TokenKind::Block, start),
            (b'@', b'"') => self.string(TokenKind::Symbol, start + 1),
            (b'@', _) => self.named(TokenKind::Symbol, start),
            (b'"', _) => self.string(TokenKind::String, start),
            (b'<', _) => self.parameters(start),
            (b'-', b'>') => (TokenKind::Arrow, start + 2),
            (b'=', b'>') => (TokenKind::FatArrow, start + 2),
            (b'/', b'/') => (TokenKind::Comment, self.line_end(start)),
            (b'{', b'-') if self.byte(start + 2) == b'#' => {
                match memchr::memmem::find(&bytes[start..], b"#-}") {
                    Some(length) => (TokenKind::Resources, start + length + 3),
                    None => (TokenKind::Invalid, bytes.len()),
                }
            }
            _ if CLASSES[first as usize] & PUNCTUATION != 0 => (TokenKind::Punctuation(first), start + 1),
            _ => self.foreign(start),
        };
        self.position = end;
        kind
    }

    #[inline]
    fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    #[inline]
    fn skip(&self, from: usize, class: u8) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + rest.iter().position(|&byte| CLASSES[byte as usize] & class == 0).unwrap_or(rest.len())
    }

    /// A character that MLIR does not allow. Those that copying from a page or a terminal brings
    /// along, wide spaces and colour codes, are passed over.
    #[cold]
    fn foreign(&self, start: usize) -> (TokenKind, usize) {
        let rest = &self.text[start..];
        let after_code = rest
            .strip_prefix("\x1b[")
            .map(|code| code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';'));
        match after_code
            .and_then(|end| end.strip_prefix('m'))
            .or_else(|| rest.strip_prefix(char::is_whitespace))
        {
            Some(after) => (TokenKind::Comment, self.text.len() - after.len()),
            None => (TokenKind::Invalid, self.text.ceil_char_boundary(start + 1)),
        }
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[from..])
            .map_or(self.text.len(), |length| from + length)
    }

    fn number_end(&self, start: usize) -> usize {
        let end = self.skip(start, NUMBER);
        match (self.byte(end - 1), self.byte(end), self.byte(end + 1)) {
            (b'e' | b'E', b'+' | b'-', b'0'..=b'9') => self.skip(end + 1, NUMBER),
            _ => end,
        }
    }

    #[inline]
    fn named(&self, kind: TokenKind, sigil: usize) -> (TokenKind, usize) {
        let mut end = self.skip(sigil + 1, NAME);
        // In `%a->` the dash belongs to the arrow.
        if self.byte(end) == b'>' && self.byte(end - 1) == b'-' {
            end -= 1;
        }
        (if end > sigil + 1 { kind } else { TokenKind::Invalid }, end)
    }

    fn value(&self, sigil: usize) -> (TokenKind, usize) {
        match self.named(TokenKind::Value, sigil) {
            (kind, end) if self.byte(end) == b'#' && self.byte(end + 1).is_ascii_digit() => {
                (kind, self.skip(end + 1, NUMBER))
            }
            token => token,
        }
    }

    /// The offset after the string that opens at `quote`, or else the end of its line.
    fn string_end(&self, quote: usize) -> Result<usize, usize> {
        let bytes = self.text.as_bytes();
        let mut offset = quote + 1;
        while let Some(length) = memchr::memchr3(b'"', b'\\', b'\n', &bytes[offset..]) {
            offset += length + 1;
            match bytes[offset - 1] {
                b'"' => return Ok(offset),
                b'\n' => return Err(offset - 1),
                _ => offset += usize::from(matches!(self.byte(offset), b'"' | b'\\')),
            }
        }
        Err(bytes.len())
    }

    #[inline(never)]
    fn string(&self, kind: TokenKind, quote: usize) -> (TokenKind, usize) {
        match self.string_end(quote) {
            Ok(end) => (kind, end),
            // A brace at the end of the line probably opens a region, which should not be lost too.
            Err(end) => {
                let rest = self.text[quote..end].trim_end();
                (TokenKind::Invalid, quote + rest.strip_suffix('{').unwrap_or(rest).len())
            }
        }
    }

    /// Takes a whole `<…>` at once, unless it holds a value, a comment or brackets that do not match.
    #[inline(never)]
    fn parameters(&mut self, start: usize) -> (TokenKind, usize) {
        let alone = (TokenKind::Punctuation(b'<'), start + 1);
        if start < self.no_skip_before || self.byte(start + 1) == b'=' {
            return alone;
        }
        let bytes = self.text.as_bytes();
        let (mut offset, mut angles, mut brackets) = (start + 1, 1, 0);
        let (mut after_slashes, mut spans_lines) = (false, false);
        while let Some(length) =
            bytes[offset..].iter().position(|&byte| CLASSES[byte as usize] & STRUCTURE != 0)
        {
            let at = offset + length;
            offset = at + 1;
            // Inside other brackets, `>=` and `<=` are an affine set's comparisons.
            let compares = || brackets > 0 && self.byte(offset) == b'=';
            match bytes[at] {
                b'>' if bytes[at - 1] == b'-' || compares() => {}
                b'>' if after_slashes && spans_lines || angles == 1 && brackets > 0 => {
                    return self.give_up(offset, alone);
                }
                b'>' if angles == 1 => return (TokenKind::Parameters, offset),
                b'>' => angles -= 1,
                b'<' => angles += i32::from(!compares()),
                b'(' | b'[' | b'{' => brackets += 1,
                b')' | b']' | b'}' if brackets > 0 => brackets -= 1,
                b'/' => after_slashes |= self.byte(offset) == b'/',
                b'\n' if !after_slashes => spans_lines = true,
                b'"' => match self.string_end(at) {
                    Ok(end) => offset = end,
                    Err(end) => return self.give_up(end, alone),
                },
                _ => return self.give_up(offset, alone),
            }
        }
        self.give_up(bytes.len(), alone)
    }

    fn give_up<T>(&mut self, offset: usize, token: T) -> T {
        self.no_skip_before = offset;
        token
    }
}

/// The span of a string's or a symbol's name, without `@` and quotes.
pub(super) fn unquoted(text: &str, token: Token) -> Span {
    let start = token.span.start + u32::from(token.kind == TokenKind::Symbol);
    let quotes = u32::from(text.as_bytes()[start as usize] == b'"');
    Span { start: start + quotes, end: token.span.end - quotes }
}

/// The contents of a string with its escapes decoded.
pub(crate) fn unescaped(contents: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', contents.as_bytes()).is_none() {
        return contents.into();
    }
    let hex = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits.get(..2)?).ok()?, 16).ok();
    let (mut bytes, mut rest) = (Vec::new(), contents.as_bytes());
    while !rest.is_empty() {
        let (byte, length) = match rest {
            [b'\\', after @ ..] if let Some(byte) = hex(after) => (byte, 3),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte, ..] => (*byte, 2),
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    decode_utf8(&bytes).into_owned().into()
}
