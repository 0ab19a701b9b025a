//! Steps through text a token at a time. Every token is a slice of the text, so its place is known.

use crate::ir::Piece;

/// A position in a text, always at a token or at the end.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'t> {
    text: &'t str,
    at: usize,
    /// Where the last token ended.
    token_end: usize,
    /// What starts a comment that runs to the end of its line.
    comment: Option<u8>,
}

/// Whether a byte can be part of a word in every format.
pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

/// The lines of a text without their ends. A CRLF gives an empty line more.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut start = 0;
    memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str, comment: Option<u8>) -> Self {
        let mut scanner = Self { text, at: 0, token_end: 0, comment };
        scanner.advance(0);
        scanner
    }

    pub fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// All that is left.
    #[inline]
    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// What has been read since `start`, an earlier copy of this scanner.
    #[inline]
    pub fn since(&self, start: Self) -> &'t str {
        &self.text[start.at..self.token_end.max(start.at)]
    }

    /// What lies between the last token and the next.
    pub fn gap(&self) -> &'t str {
        &self.text[self.token_end..self.at]
    }

    /// Takes `length` bytes as a token, and passes over the blanks and comments after it.
    #[inline]
    pub fn advance(&mut self, length: usize) -> &'t str {
        let (bytes, mut offset) = (self.text.as_bytes(), self.at + length);
        let token = &self.text[self.at..offset];
        self.token_end = offset;
        while offset < bytes.len() {
            match bytes[offset] {
                b' ' | b'\t' | b'\n' | b'\r' => offset += 1,
                byte if byte == 0x1B || byte >= 0x80 || Some(byte) == self.comment => {
                    self.at = offset;
                    if !self.skip_odd_blank() {
                        break;
                    }
                    offset = self.at;
                }
                _ => break,
            }
        }
        self.at = offset;
        token
    }

    /// Passes over a comment, a terminal's colour code or a Unicode space.
    fn skip_odd_blank(&mut self) -> bool {
        let rest = self.rest();
        let length = match self.peek() {
            0x1B => rest.bytes().take(16).position(|byte| byte == b'm').map_or(0, |end| end + 1),
            0x80.. => rest
                .chars()
                .next()
                .filter(|&c| c.is_whitespace() || c == '\u{FEFF}')
                .map_or(0, char::len_utf8),
            _ => memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len()),
        };
        self.at += length;
        length > 0
    }

    /// Takes one byte of punctuation, if it is next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    /// Takes several bytes of punctuation, if they are next.
    pub fn eat_all(&mut self, punctuation: &str) -> bool {
        self.rest().starts_with(punctuation) && !self.advance(punctuation.len()).is_empty()
    }

    /// Takes a whole word, if it is next.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let after = self.text.as_bytes()[self.at..].strip_prefix(word.as_bytes());
        after.is_some_and(|after| !after.first().copied().is_some_and(is_word_byte)) && self.eat_all(word)
    }

    /// Takes `lead` ASCII bytes and then all that `belongs` accepts, which must be ASCII too.
    #[inline]
    pub fn take(&mut self, lead: usize, belongs: impl Fn(u8) -> bool) -> &'t str {
        let tail = &self.text.as_bytes()[self.at + lead..];
        match lead + tail.iter().position(|&byte| !belongs(byte)).unwrap_or(tail.len()) {
            0 => &self.text[self.at..self.at],
            length => self.advance(length),
        }
    }

    /// Takes a word, which is empty if none is next.
    #[inline]
    pub fn word(&mut self) -> &'t str {
        self.take(0, is_word_byte)
    }

    /// Takes `lead` bytes and the string after them, with its quotes. One that is not closed is left alone.
    pub fn string(&mut self, lead: usize) -> Option<&'t str> {
        let bytes = self.rest().as_bytes();
        let (quote, mut length) = (*bytes.get(lead)?, lead + 1);
        loop {
            length += memchr::memchr2(quote, b'\\', bytes.get(length..)?)? + 1;
            if bytes[length - 1] == quote {
                return Some(self.advance(length));
            }
            length += 1;
        }
    }

    /// Takes the rest of the line.
    pub fn line(&mut self) -> &'t str {
        self.advance(lines(self.rest()).next().map_or(0, str::len))
    }

    /// Takes a word, a string or else one character.
    pub fn token(&mut self) -> &'t str {
        match self.peek() {
            b'"' => self.string(0).unwrap_or_else(|| self.advance(self.rest().len())),
            byte if is_word_byte(byte) => self.word(),
            _ => self.advance(self.rest().chars().next().map_or(0, char::len_utf8)),
        }
    }

    /// Takes all that is in the brackets that are next, or else a token.
    pub fn item(&mut self) -> &'t str {
        let (start, open) = (*self, self.peek());
        let close = match open {
            b'(' => b')',
            b'[' | b'{' | b'<' => open + 2,
            _ => return self.token(),
        };
        let mut depth = 0;
        loop {
            depth += i32::from(self.peek() == open) - i32::from(self.peek() == close);
            self.token();
            if depth == 0 || self.is_done() {
                return self.since(start);
            }
        }
    }

    /// Takes all that is left, and returns it without a comment at its end.
    pub fn finish(&mut self) -> &'t str {
        let start = *self;
        while !self.is_done() {
            self.token();
        }
        self.since(start)
    }
}

/// The length of `lead` bytes and all after them that `belongs` accepts.
pub(super) fn run_length(text: &str, lead: usize, belongs: impl Fn(u8) -> bool) -> usize {
    lead + text.bytes().skip(lead).take_while(|&byte| belongs(byte)).count()
}

/// The string or the comment that a text starts with, and its length.
pub(super) fn string_or_comment(text: &str, comment: Option<u8>) -> Option<(Piece, usize)> {
    match *text.as_bytes().first()? {
        b'"' => Some((Piece::Literal, Scanner::new(text, None).token().len())),
        byte if Some(byte) == comment => Some((Piece::Remark, lines(text).next()?.len())),
        _ => None,
    }
}
