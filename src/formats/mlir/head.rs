//! The start of an op: its results and its name, the only parts that all syntax shares.

use smallvec::SmallVec;

use super::lexer::{Token, unquoted};
use super::lookahead::{BUILTIN_OPS, FUNC_OPS};
use super::parser::Parser;
use super::stop::Stop;
use crate::formats::error::LimitError;
use crate::formats::token::TokenKind::{self, Punctuation};
use crate::ir::Span;

/// The name of a statement that has results or a region, and no name that can be read.
pub(super) const UNKNOWN_NAME: &str = "unknown";

/// A file may define this many values, and one more for each of its bytes. `%r:N` is cheap to write.
const FREE_VALUES: usize = 1 << 16;

/// Each name, and how many results it stands for.
type Results = SmallVec<(Span, u32), 2>;

impl<'t> Parser<'t> {
    /// `%a, %b:2 =`, or nothing if that is not what comes.
    pub fn result_names(&mut self) -> Result<Results, Stop> {
        let mut results = Results::new();
        let mut total = self.builder.value_count();
        while self.at.token.kind == TokenKind::Value {
            let name = self.advance().span;
            let mut count = 1;
            if self.eat(b':') && self.at.token.kind == TokenKind::Number {
                count = self.at.text().parse().unwrap_or(u32::MAX);
                self.advance();
            }
            total += count as usize;
            if total > FREE_VALUES + self.text.len() {
                let reason = "more results than a file of this size can have".into();
                return Err(Stop::Limit(LimitError { offset: name.start, reason }));
            }
            results.push((name, count));
            if !self.eat(b',') {
                break;
            }
        }
        if !results.is_empty() && !self.eat(b'=') {
            let message = format!("expected `=` after the results, found {}", self.describe(self.at.token));
            self.builder.report(self.previous.span, message);
        }
        Ok(results)
    }

    /// Consumes an op's name, and returns the dialect that it leaves out, if any, and the word.
    pub fn op_name(&mut self, may_follow: bool) -> Option<(&'t str, &'t str)> {
        let (token, word) = (self.at.token, self.at.text());
        let name = match token.kind {
            _ if !may_follow => return None,
            TokenKind::String if self.at.rest.next_is(b'(') => ("", self.slice(unquoted(self.text, token))),
            // A compiler's message starts `file.mlir:3:1`.
            TokenKind::Word if self.follows_colon_and_digit(token) => return None,
            TokenKind::Word if self.at.is_dotted_word() => ("", word),
            TokenKind::Word if BUILTIN_OPS.contains(&word) => ("builtin", word),
            TokenKind::Word => match self.regions.last().map_or("builtin", |open| open.owner.dialect) {
                // Before it had a dialect of its own, a function was a builtin op.
                "builtin" if word == "func" && self.at.rest.peek().kind != Punctuation(b'(') => {
                    ("func", word)
                }
                "builtin" | "func" | UNKNOWN_NAME => FUNC_OPS.contains(&word).then_some(("func", word))?,
                _ if self.at.is_prose() => return None,
                dialect => (dialect, word),
            },
            _ => return None,
        };
        self.advance();
        Some(name)
    }

    fn follows_colon_and_digit(&self, token: Token) -> bool {
        matches!(self.text.as_bytes()[token.span.end as usize..], [b':', b'0'..=b'9', ..])
    }

    /// Reports a statement with no name, and returns whether it should be kept as an op for the sake
    /// of its results or its region. If not, its line is skipped.
    pub fn unreadable_op(&mut self, first_token: Token, has_results: bool) -> bool {
        let found = self.at.token;
        if !has_results || self.previous.is(b'=') {
            let place = if has_results && found.starts_line { first_token } else { found };
            let message = match found.kind {
                TokenKind::Invalid if self.at.text().starts_with("{-#") => {
                    "this resource section is not closed".into()
                }
                _ => format!("expected an op, found {}", self.describe(found)),
            };
            self.builder.report(place.span, message);
        }
        if has_results {
            return true;
        }
        loop {
            if self.at.token.is(b'{') && self.at.rest.peek().starts_line && self.at.opens_region(true) {
                return true;
            }
            self.advance();
            if self.at.token.starts_line {
                return false;
            }
        }
    }
}
