//! Judges what a token begins by the few that follow it. Nothing here changes the parser's state.

use super::lexer::{Lexer, Token};
use crate::formats::token::TokenKind::{self, Punctuation};

/// Ops that are printed without their dialect anywhere.
pub(super) const BUILTIN_OPS: &[&str] = &["module", "unrealized_conversion_cast"];
/// Ops that are printed without their dialect directly in a `func.func`.
pub(super) const FUNC_OPS: &[&str] = &["return", "call", "call_indirect", "constant"];
/// The usual ends of the names of terminators that take no operands.
const TERMINATORS: &[&str] = &["return", "yield", "output", "terminator", "end"];

/// How sure it is that a new statement starts at a token.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Start {
    No,
    /// A word with no dot, followed by what an op could have: only the layout can tell.
    Possible,
    /// Enough to end an op whose brackets are all closed.
    Likely,
    /// Nothing else looks like this, so an op that still has a bracket open is broken.
    Certain,
}

/// A token and the lexer that stands after it.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    pub token: Token,
    pub rest: Lexer<'t>,
}

impl<'t> Cursor<'t> {
    pub fn new(mut rest: Lexer<'t>) -> Self {
        Self { token: rest.next(), rest }
    }

    /// Moves on, and returns the token that was current.
    #[inline(always)]
    pub fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.rest.next())
    }

    /// Moves on if the token is this punctuation.
    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.token.is(punctuation);
        if found {
            self.advance();
        }
        found
    }

    /// Moves on if the token is of this kind, and returns it.
    #[inline(always)]
    pub fn take(&mut self, kind: TokenKind) -> Option<Token> {
        (self.token.kind == kind).then(|| self.advance())
    }

    /// Moves past the bracket that is current and all that it holds, and returns the closing one.
    pub fn skip_group(&mut self) -> Token {
        self.token = self.rest.skip_group();
        self.advance()
    }

    pub fn next(self) -> Self {
        Self::new(self.rest)
    }

    #[inline]
    pub fn text(&self) -> &'t str {
        self.rest.text(self.token)
    }

    #[inline]
    pub fn is_word(&self, word: &str) -> bool {
        self.rest.is_word(self.token, word)
    }

    pub fn is_dotted_word(&self) -> bool {
        self.token.kind == TokenKind::Word && self.text().bytes().any(|byte| byte == b'.')
    }

    /// Whether `loc(` is here, other than a clause of that name around a list of operands.
    #[inline]
    pub fn is_location(&self) -> bool {
        self.is_word("loc") && self.rest.next_is(b'(') && !self.rest.starts_with("([")
    }

    /// Whether the `loc(…)` here is that of the name before it, as in `affine.for %i loc(…) = 0 to 4`.
    pub fn is_location_of_argument(mut self) -> bool {
        self.advance();
        self.skip_plain_group();
        !self.token.starts_line && matches!(self.token.kind, Punctuation(b'=' | b',' | b'{'))
    }

    /// Like [`skip_group`](Self::skip_group), but gives up at a value, so that a bracket that is
    /// never closed costs little.
    pub fn skip_plain_group(&mut self) -> Option<Token> {
        let mut depth = 0;
        while !matches!(self.token.kind, TokenKind::Value | TokenKind::End) {
            let token = self.advance();
            depth += token.nesting();
            if depth == 0 {
                return Some(token);
            }
        }
        None
    }

    /// Whether a statement starts here. `in_list` says that a comma comes before; only one name is
    /// then tried as a list of results, or each item of a long list would scan all the rest.
    pub fn start(self, in_list: bool) -> Start {
        match self.token.kind {
            TokenKind::Value => self.start_at_results(in_list),
            TokenKind::String if self.is_generic_name() => Start::Likely,
            TokenKind::Word => self.start_at_word(),
            TokenKind::Block if self.is_label() => Start::Certain,
            TokenKind::Attribute | TokenKind::Type if self.rest.next_is(b'=') => Start::Likely,
            TokenKind::Resources | TokenKind::End => Start::Certain,
            _ => Start::No,
        }
    }

    fn is_generic_name(&self) -> bool {
        self.token.kind == TokenKind::String && self.rest.next_is(b'(')
    }

    fn start_at_results(mut self, in_list: bool) -> Start {
        loop {
            if self.take(TokenKind::Value).is_none()
                || self.eat(b':') && self.take(TokenKind::Number).is_none()
            {
                return Start::No;
            }
            if in_list || !self.eat(b',') {
                break;
            }
        }
        if !self.eat(b'=') {
            // Only the `=` is missing, and the op is worth keeping.
            return if self.is_dotted_word() && !self.token.starts_line { Start::Likely } else { Start::No };
        }
        match self.token.kind {
            _ if self.is_dotted_word() || self.is_generic_name() => Start::Certain,
            // These bind a region's arguments: `%i = %lower`, `%i = 0`, `%i = #map(%n)`.
            TokenKind::Value | TokenKind::Number | TokenKind::Attribute | Punctuation(b'(' | b'[' | b'-') => {
                Start::No
            }
            _ => Start::Likely,
        }
    }

    fn start_at_word(self) -> Start {
        let (word, next) = (self.text(), self.rest.peek());
        let is_known = self.is_dotted_word() || BUILTIN_OPS.contains(&word) || FUNC_OPS.contains(&word);
        match next.kind {
            Punctuation(b'=' | b',') => Start::No,
            TokenKind::Value | TokenKind::Symbol if is_known && !next.starts_line => Start::Certain,
            _ if is_known => Start::Likely,
            TokenKind::Value | TokenKind::Symbol | TokenKind::String | Punctuation(b'}' | b'[') => {
                Start::Possible
            }
            TokenKind::Word if self.rest.is_word(next, "to") => Start::Possible,
            _ if next.starts_line && !next.is(b'{') => Start::Possible,
            _ => Start::No,
        }
    }

    /// A label and a successor look alike up to the colon.
    fn is_label(mut self) -> bool {
        self.advance();
        if self.token.is(b'(') {
            let mut depth = 0;
            while !matches!(self.token.kind, TokenKind::Block | TokenKind::End) {
                depth += self.advance().nesting();
                if depth == 0 {
                    break;
                }
            }
        }
        self.token.is(b':')
    }

    /// Whether a line starts with three bare words, or has only two, which no op's syntax does.
    pub fn is_prose(mut self) -> bool {
        let [first, second, third] = [self.advance(), self.advance(), self.token];
        let is_word = |token: Token| token.kind == TokenKind::Word;
        is_word(first) && is_word(second) && !second.starts_line && (third.starts_line || is_word(third))
    }

    /// Whether a line that starts here is so unlike the rest of an op that it must be a stray one.
    pub fn is_stray(self) -> bool {
        match self.token.kind {
            Punctuation(b'{' | b'(' | b'[' | b':' | b',') => false,
            Punctuation(b'=') => self.rest.next_is(b'='),
            Punctuation(_) | TokenKind::Invalid | TokenKind::Number => true,
            _ => self.is_prose(),
        }
    }

    /// Whether the `{` that is current opens a region, rather than a dictionary or a list.
    /// `may_be_empty` says that its place in the op suits a region, for when its contents do not tell.
    pub fn opens_region(self, may_be_empty: bool) -> bool {
        let first = self.next();
        let on_new_line = first.token.starts_line;
        match first.token.kind {
            TokenKind::Block => true,
            TokenKind::End => may_be_empty,
            Punctuation(b'}') => may_be_empty && (on_new_line || first.next().follows_region()),
            TokenKind::Word => first.word_opens_region(may_be_empty),
            TokenKind::Value | TokenKind::String => first.start(false) >= Start::Likely,
            TokenKind::Invalid => may_be_empty && on_new_line,
            _ => false,
        }
    }

    fn word_opens_region(self, may_be_empty: bool) -> bool {
        let (second, on_new_line) = (self.next(), self.token.starts_line);
        let is_terminator = || TERMINATORS.contains(&self.text().rsplit('.').next().unwrap_or_default());
        match second.token.kind {
            Punctuation(b'=' | b',') => false,
            // One word: a unit attribute, the name of a payload op, or a lone terminator.
            Punctuation(b'}') => may_be_empty && (on_new_line || is_terminator()),
            // A payload op can have attributes: `{ arith.addf {fastmath = …} }`.
            Punctuation(b'{')
                if !on_new_line
                    && second.next().token.kind == TokenKind::Word
                    && second.next().rest.next_is(b'=') =>
            {
                false
            }
            _ if self.start_at_word() >= Start::Likely => true,
            // A case, as in `{ default: ^bb1 }`.
            Punctuation(b':') => false,
            // A mode and a slice, as in `{ ro %buffer[…] : T }`.
            TokenKind::Value if second.next().token.is(b'[') => false,
            _ => may_be_empty && on_new_line,
        }
    }

    /// Whether this can come after a region, where after a dictionary there would be types or operands.
    fn follows_region(self) -> bool {
        self.token.starts_line
            || self.token.is(b'}')
            || self.token.kind == TokenKind::Word && !self.is_word("ins")
    }
}
