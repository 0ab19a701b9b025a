//! Expressions, parsed into postfix order: each term comes after those of its arguments.

use crate::formats::scanner::{Scanner, is_word_byte};

/// How deep brackets and calls may nest.
const MAX_DEPTH: u32 = 500;
/// The longest type that is looked for between brackets.
const MAX_TYPE_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Literal,
    Variable,
    /// `::name`, a function that is passed to the runtime.
    Function,
    /// An operator, which `name` calls by a word.
    Operator,
    Call,
    /// A read of the buffer `name`.
    Load,
    /// `(name)x`, which says what type `x` has.
    Typed,
    /// Gives `name` to the last value until the matching `Unbind`.
    Bind,
    Unbind,
}

#[derive(Clone, Copy)]
pub(super) struct Term<'t> {
    pub kind: Kind,
    pub name: &'t str,
    /// The whole expression that ends with this term.
    pub text: &'t str,
    pub arguments: u32,
}

pub(super) struct Parser<'a, 't> {
    pub at: Scanner<'t>,
    terms: &'a mut Vec<Term<'t>>,
    depth: u32,
}

/// Takes a name, which can hold dots, dollars and `::`.
pub(super) fn name<'t>(at: &mut Scanner<'t>) -> &'t str {
    at.take(0, |byte| is_word_byte(byte) || byte == b':')
}

/// The operator that is next: its length, its name and how tightly it binds.
fn operator(rest: &[u8]) -> Option<(usize, &'static str, u8)> {
    Some(match rest {
        [b'|', b'|', ..] => (2, "or", 1),
        [b'&', b'&', ..] => (2, "and", 2),
        [b'=', b'=', ..] => (2, "eq", 3),
        [b'!', b'=', ..] => (2, "ne", 3),
        [b'<', b'=', ..] => (2, "le", 3),
        [b'>', b'=', ..] => (2, "ge", 3),
        [b'<', ..] => (1, "lt", 3),
        [b'>', ..] => (1, "gt", 3),
        [b'+', ..] => (1, "add", 4),
        [b'-', ..] => (1, "sub", 4),
        [b'*', ..] => (1, "mul", 5),
        [b'/', ..] => (1, "div", 5),
        [b'%', ..] => (1, "mod", 5),
        _ => return None,
    })
}

/// The length of `(type)` or `((type))`, if that is next. Only a type has a value directly after its bracket.
fn type_length(rest: &[u8]) -> Option<usize> {
    let brackets = if rest.get(1) == Some(&b'(') { 2 } else { 1 };
    let is_type_byte =
        |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b' ' | b'*' | b':' | b'<' | b'>');
    let close =
        brackets + rest[brackets..].iter().take(MAX_TYPE_BYTES).position(|byte| !is_type_byte(byte))?;
    let next = *rest[close..].strip_prefix(&b"))"[..brackets])?.first()?;
    (is_word_byte(next) || matches!(next, b'(' | b'"' | b':' | b'-' | b'!')).then_some(close + brackets)
}

impl<'a, 't> Parser<'a, 't> {
    pub fn new(at: Scanner<'t>, terms: &'a mut Vec<Term<'t>>) -> Self {
        Self { at, terms, depth: 0 }
    }

    /// Whether parsing failed because of [`MAX_DEPTH`].
    pub fn is_too_deep(&self) -> bool {
        self.depth > MAX_DEPTH
    }

    fn push(&mut self, kind: Kind, name: &'t str, start: Scanner<'t>, arguments: u32) {
        self.terms.push(Term { kind, name, text: self.at.since(start), arguments });
    }

    pub fn expect(&mut self, byte: u8) -> Option<()> {
        self.at.eat(byte).then_some(())
    }

    /// Reads an expression, and returns its text.
    pub fn expression(&mut self) -> Option<&'t str> {
        let start = self.at;
        self.binary(0)?;
        Some(self.at.since(start))
    }

    /// Reads expressions with commas between them up to `close`, and returns their number.
    pub fn list(&mut self, close: u8) -> Option<u32> {
        let mut count = 0;
        while !self.at.eat(close) {
            if count > 0 {
                self.expect(b',')?;
            }
            self.binary(0)?;
            count += 1;
        }
        Some(count)
    }

    /// Reads what is between the square brackets of a load or a store, and the closing one.
    pub fn index(&mut self) -> Option<()> {
        self.binary(0)?;
        if self.at.eat_word("aligned") {
            self.at.item();
        }
        self.expect(b']')
    }

    fn binary(&mut self, weaker: u8) -> Option<()> {
        let start = self.at;
        self.unary()?;
        let outer = self.depth;
        while let Some((length, name, strength)) =
            operator(self.at.rest().as_bytes()).filter(|found| found.2 > weaker)
        {
            self.at.advance(length);
            self.binary(strength)?;
            self.push(Kind::Operator, name, start, 2);
            self.depth += 1;
        }
        self.depth = outer;
        Some(())
    }

    fn unary(&mut self) -> Option<()> {
        self.depth += 1;
        if self.is_too_deep() {
            return None;
        }
        let start = self.at;
        match self.at.peek() {
            b'(' => match type_length(self.at.rest().as_bytes()) {
                Some(length) => {
                    let ty = self.at.advance(length).trim_matches(['(', ')']);
                    self.unary()?;
                    self.push(Kind::Typed, ty, start, 1);
                }
                None => {
                    self.at.advance(1);
                    self.binary(0)?;
                    self.expect(b')')?;
                }
            },
            b'!' => {
                self.at.advance(1);
                self.unary()?;
                self.push(Kind::Operator, "not", start, 1);
            }
            b'"' => {
                self.at.string(0)?;
                self.push(Kind::Literal, "", start, 0);
            }
            b'-' | b'0'..=b'9' => {
                let number = self.at.take(1, is_word_byte);
                if number.ends_with('e') && matches!(self.at.peek(), b'+' | b'-') {
                    self.at.take(1, is_word_byte);
                }
                self.push(Kind::Literal, "", start, 0);
            }
            _ => self.named(start)?,
        }
        self.depth -= 1;
        Some(())
    }

    fn named(&mut self, start: Scanner<'t>) -> Option<()> {
        let word = Some(name(&mut self.at)).filter(|word| !word.is_empty())?;
        match if self.at.gap().is_empty() { self.at.peek() } else { b' ' } {
            b' ' if word == "let" => {
                let variable = name(&mut self.at);
                self.expect(b'=')?;
                self.binary(0)?;
                self.let_body(variable)?;
            }
            b'[' => {
                self.at.advance(1);
                self.index()?;
                let is_predicated = self.at.eat_word("if");
                if is_predicated {
                    self.binary(0)?;
                }
                self.push(Kind::Load, word, start, 1 + u32::from(is_predicated));
            }
            b'<' if word == "reinterpret" => {
                let ty = self.at.item().trim_matches(['<', '(', ')', '>']);
                self.call(word, start)?;
                self.push(Kind::Typed, ty, start, 1);
            }
            b'(' => self.call(word, start)?,
            _ if word.starts_with("::") => self.push(Kind::Function, &word[2..], start, 0),
            _ if matches!(word, "inff" | "nanf" | "inf" | "nan" | "true" | "false") => {
                self.push(Kind::Literal, "", start, 0)
            }
            _ => self.push(Kind::Variable, word, start, 0),
        }
        Some(())
    }

    /// Reads `in` and the expression in which `variable` is the value that was just read.
    pub fn let_body(&mut self, variable: &'t str) -> Option<()> {
        self.push(Kind::Bind, variable, self.at, 0);
        self.at.eat_word("in").then_some(())?;
        self.binary(0)?;
        self.push(Kind::Unbind, variable, self.at, 0);
        Some(())
    }

    fn call(&mut self, callee: &'t str, start: Scanner<'t>) -> Option<()> {
        self.expect(b'(')?;
        let count = self.list(b')')?;
        // One member of a tuple.
        if self.at.peek() == b'[' {
            self.at.item();
        }
        self.push(Kind::Call, callee, start, count);
        Some(())
    }
}
