//! Protobuf's text syntax, read without a schema into a tree of fields.

use std::borrow::Cow;

use crate::formats::emitter::Emitter;
use crate::formats::error::LimitError;
use crate::formats::scanner::{Scanner, is_word_byte};
use crate::input::decode_utf8;

const MAX_NESTING: usize = 100;

/// One occurrence of a field. Those inside a message come right after it.
pub(super) struct Field<'t> {
    pub name: &'t str,
    /// All of it, from its name or, in a list, from its value.
    pub text: &'t str,
    /// A number, a word, or a string without its quotes; `None` for a message.
    pub scalar: Option<Cow<'t, str>>,
    descendants: u32,
}

/// The fields of a message at any depth.
#[derive(Clone, Copy, Default)]
pub(super) struct Message<'a, 't>(pub &'a [Field<'t>]);

impl<'a, 't> Message<'a, 't> {
    /// The message's own fields, each with what is inside it.
    pub fn fields(self) -> impl Iterator<Item = (&'a Field<'t>, Self)> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let (field, after) = rest.split_first()?;
            let inside;
            (inside, rest) = after.split_at(field.descendants as usize);
            Some((field, Self(inside)))
        })
    }

    /// Every occurrence of a path's last step, within the first occurrence of each step before it.
    fn at(self, path: &str) -> impl Iterator<Item = (&'a Field<'t>, Self)> {
        let (mut message, mut last) = (self, path);
        while let Some(dot) = last.bytes().position(|byte| byte == b'.') {
            message = message
                .fields()
                .find(|(field, _)| field.name == &last[..dot])
                .map_or(Self::default(), |found| found.1);
            last = &last[dot + 1..];
        }
        message.fields().filter(move |(field, _)| field.name == last)
    }

    pub fn messages(self, path: &str) -> impl Iterator<Item = Self> {
        self.at(path).filter(|(field, _)| field.scalar.is_none()).map(|(_, inside)| inside)
    }

    /// The occurrences that are no messages.
    pub fn scalars(self, path: &str) -> impl Iterator<Item = (&'a Field<'t>, &'a str)> {
        self.at(path).filter_map(|(field, _)| Some((field, field.scalar.as_deref()?)))
    }

    pub fn values(self, path: &str) -> impl Iterator<Item = &'a str> {
        self.scalars(path).map(|(_, value)| value)
    }

    pub fn first(self, path: &str) -> Option<&'a str> {
        self.at(path).next()?.0.scalar.as_deref()
    }
}

/// All the fields of a text. A fault is reported, and reading goes on after it.
pub(super) fn parse<'t>(out: &mut Emitter<'t>) -> Result<Vec<Field<'t>>, LimitError> {
    let mut parser =
        Parser { at: Scanner::new(out.text, Some(b'#')), out, fields: Vec::new(), is_cut: false };
    parser.fields(0)?;
    while !parser.at.is_done() {
        parser.out.report(parser.at.token(), "{} closes nothing");
        parser.fields(0)?;
    }
    Ok(parser.fields)
}

struct Parser<'a, 't> {
    at: Scanner<'t>,
    out: &'a mut Emitter<'t>,
    fields: Vec<Field<'t>>,
    /// A message that the text does not close has been reported.
    is_cut: bool,
}

impl<'t> Parser<'_, 't> {
    /// Reads fields up to a closing bracket.
    fn fields(&mut self, depth: usize) -> Result<(), LimitError> {
        while !self.at.is_done() && !matches!(self.at.peek(), b'}' | b'>') {
            let start = self.at;
            // The name of an extension is in square brackets.
            let is_extension = self.at.peek() == b'[';
            let name = self.at.take(usize::from(is_extension), |byte| {
                is_word_byte(byte) || is_extension && b"/]".contains(&byte)
            });
            let has_colon = self.at.eat(b':');
            if name.is_empty() || !(has_colon || matches!(self.at.peek(), b'{' | b'<' | b'[')) {
                self.at = start;
                self.skip("expected `name: value` or `name {`, found {}");
            } else if self.at.eat(b'[') {
                while !self.at.eat(b']') && self.value(name, self.at, depth)? {
                    self.at.eat(b',');
                }
            } else {
                self.value(name, start, depth)?;
            }
            _ = self.at.eat(b',') || self.at.eat(b';');
        }
        Ok(())
    }

    /// Reports what is next, and passes over the rest of its line up to any brace.
    fn skip(&mut self, message: &str) {
        let rest = self.at.rest();
        let length =
            rest.bytes().skip(1).position(|byte| b"\r\n{}".contains(&byte)).map_or(rest.len(), |at| at + 1);
        let skipped = if rest.starts_with('}') { &rest[..1] } else { self.at.advance(length) };
        self.out.report(skipped, message);
    }

    /// Reads a value, and returns whether there was one.
    fn value(&mut self, name: &'t str, start: Scanner<'t>, depth: usize) -> Result<bool, LimitError> {
        let index = self.fields.len();
        let scalar = match self.at.peek() {
            open @ (b'{' | b'<') => {
                if depth == MAX_NESTING {
                    let reason = format!("messages nest more than {MAX_NESTING} deep");
                    return Err(LimitError { offset: self.out.span(name).start, reason });
                }
                self.at.advance(1);
                self.fields.push(Field { name, text: "", scalar: None, descendants: 0 });
                self.fields(depth + 1)?;
                if !self.at.eat(open + 2) && !std::mem::replace(&mut self.is_cut, true) {
                    self.out.report(name, "{} is not closed");
                }
                self.fields[index].text = self.at.since(start);
                self.fields[index].descendants = (self.fields.len() - index - 1) as u32;
                return Ok(true);
            }
            b'"' | b'\'' => self.strings(),
            _ => self.number_or_word(),
        };
        let is_value = scalar.is_some();
        if is_value {
            self.fields.push(Field { name, text: self.at.since(start), scalar, descendants: 0 });
        }
        Ok(is_value)
    }

    fn number_or_word(&mut self) -> Option<Cow<'t, str>> {
        let (start, is_negative) = (self.at, self.at.eat(b'-'));
        let word = self.at.take(0, |byte| is_word_byte(byte) || matches!(byte, b'-' | b'+'));
        // A word before a colon or a brace is the name of the next field.
        if word.is_empty() || matches!(self.at.peek(), b':' | b'{') {
            self.at = start;
            let found = self.at.rest();
            self.out
                .report(&found[..found.ceil_char_boundary(word.len().max(1))], "expected a value, found {}");
            return None;
        }
        let whole = self.at.since(start);
        Some(if is_negative && whole.len() > word.len() + 1 {
            format!("-{word}").into()
        } else {
            whole.into()
        })
    }

    /// Reads strings that stand next to each other, which are one.
    fn strings(&mut self) -> Option<Cow<'t, str>> {
        let mut joined = Cow::Borrowed("");
        while matches!(self.at.peek(), b'"' | b'\'') {
            // A string ends on its line.
            let (rest, quote) = (self.at.rest(), self.at.peek());
            let mut is_escaped = false;
            let ends = |byte: u8| {
                let was_escaped = std::mem::replace(&mut is_escaped, byte == b'\\');
                is_escaped &= !was_escaped;
                byte == quote && !was_escaped || matches!(byte, b'\n' | b'\r')
            };
            let Some(length) =
                rest.bytes().skip(1).position(ends).filter(|&length| rest.as_bytes()[length + 1] == quote)
            else {
                self.skip("the string is not closed");
                return None;
            };
            joined += unescape(&self.at.advance(length + 2)[1..=length]);
        }
        Some(joined)
    }
}

fn unescape(string: &str) -> Cow<'_, str> {
    if !string.bytes().any(|byte| byte == b'\\') {
        return string.into();
    }
    let (mut bytes, mut rest) = (Vec::new(), string);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let (lead, radix, most) = match escape.bytes().next() {
            Some(b'x' | b'X') => (1, 16, 2),
            Some(b'u') => (1, 16, 4),
            Some(b'U') => (1, 16, 8),
            _ => (0, 8, 3),
        };
        let end = lead + escape[lead..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        match u32::from_str_radix(&escape[lead..end], radix) {
            Ok(code) if most > 3 => {
                bytes.extend(char::from_u32(code).unwrap_or('\u{FFFD}').to_string().bytes())
            }
            Ok(code) => bytes.push(code as u8),
            Err(_) => {
                let (letter, after) = escape.split_at(escape.ceil_char_boundary(1));
                let control = "abtnvfr".find(letter).filter(|_| !letter.is_empty());
                bytes.extend(control.map_or(letter.into(), |position| vec![7 + position as u8]));
                rest = after;
                continue;
            }
        }
        rest = &escape[end..];
    }
    bytes.extend(rest.bytes());
    decode_utf8(&bytes).into_owned().into()
}
