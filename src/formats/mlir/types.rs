//! Finds where types are written. What they mean is left to [`Shape`](crate::ir::Shape).

use smallvec::SmallVec;

use super::lexer::{Lexer, Token};
use super::lookahead::Cursor;
use super::parser::Parser;
use crate::formats::token::TokenKind::{self, Punctuation};
use crate::ir::{Op, Span};

/// How deep function types and tuples are followed.
const MAX_DEPTH: u32 = 16;

/// An empty span stands for a type that is not known.
type Types = SmallVec<Span, 4>;

/// The offsets after the last `:`, `->` and `=>` outside an op's brackets, where types may start.
#[derive(Clone, Copy, Default)]
pub(super) struct TypeMarks {
    colon: Option<u32>,
    pub arrow: Option<u32>,
    fat_arrow: Option<u32>,
    /// An initial value has begun, whose type is not the result's: `: T = dense<0> : U`.
    in_initializer: bool,
}

impl TypeMarks {
    /// Takes note of a token outside the op's brackets, given the kinds of those around it.
    pub fn note(&mut self, before: TokenKind, token: Token, after: TokenKind) {
        let here = Some(token.span.end);
        match token.kind {
            Punctuation(b':') if after != TokenKind::Number && !self.in_initializer => self.colon = here,
            Punctuation(b'=') if before != TokenKind::Word => self.in_initializer = self.colon.is_some(),
            TokenKind::Arrow => self.arrow = here,
            // Of two, as in `await(%t) => T => U`, the first does a colon's job.
            TokenKind::FatArrow => self.colon = self.colon.or(std::mem::replace(&mut self.fat_arrow, here)),
            _ => {}
        }
    }
}

/// Moves past the type at `at` and returns its span, if one is there.
pub(super) fn skip_type(at: &mut Cursor<'_>) -> Option<Span> {
    skip_nested_type(at, 0)
}

fn skip_nested_type(at: &mut Cursor<'_>, depth: u32) -> Option<Span> {
    let mut span = at.token.span;
    match at.token.kind {
        Punctuation(b'(') if depth < MAX_DEPTH => {
            span.end = at.skip_plain_group()?.span.end;
            if at.take(TokenKind::Arrow).is_some() {
                span.end = skip_nested_type(at, depth + 1)?.end;
            }
        }
        TokenKind::Word | TokenKind::Type => {
            let is_sure = at.token.kind == TokenKind::Type || is_scalar(at.text());
            let mut after = at.next();
            match after.take(TokenKind::Parameters) {
                Some(parameters) => span.end = parameters.span.end,
                None if !is_sure || after.token.is(b'<') => return None,
                None => {}
            }
            *at = after;
        }
        _ => return None,
    }
    Some(span)
}

fn is_scalar(word: &str) -> bool {
    let width = word.trim_start_matches(['i', 's', 'u', 'f', 'b', 't']);
    width.len() < word.len() && width.starts_with(|c: char| c.is_ascii_digit())
        || matches!(word, "index" | "none")
}

/// Moves past the dynamic sizes after a type: `{%rows, %columns}`.
fn skip_sizes(at: &mut Cursor<'_>) {
    if at.token.is(b'{') && at.rest.peek().kind == TokenKind::Value && !at.opens_region(false) {
        at.skip_group();
    }
}

impl Parser<'_> {
    /// Gives types to the results of the op that was just read, as far as its text tells them.
    pub fn assign_result_types(&mut self, op: Op, marks: TypeMarks, is_generic: bool) {
        if self.builder.results(op).len() == 0 && !is_generic {
            return;
        }
        let mut types = marks.arrow.map(|offset| self.types_at(offset, true)).unwrap_or_default();
        let has_arrow =
            marks.arrow.is_some() && (marks.colon < marks.arrow || types.iter().any(|ty| !ty.is_empty()));
        if !has_arrow {
            types = marks.colon.map(|offset| self.types_at(offset, false)).unwrap_or_default();
        }
        // One result among other types comes first after an arrow, and last after a colon.
        if self.builder.results(op).len() == 1 && types.len() > 1 {
            types = Types::from([types[if has_arrow { 0 } else { types.len() - 1 }]]);
        }
        if let Some(offset) = marks.fat_arrow.filter(|_| marks.fat_arrow > marks.arrow.max(marks.colon)) {
            types.extend(self.types_at(offset, true).into_iter().filter(|ty| !ty.is_empty()));
        }
        if is_generic && self.builder.results(op).len() == 0 {
            self.builder.add_results(op, Span::default(), types.len() as u32);
        }
        let results = self.builder.results(op);
        let listed = if results.len() == 1 { &types[types.len().saturating_sub(1)..] } else { &types[..] };
        if listed.len() == results.len() {
            results.zip(listed).for_each(|(result, &ty)| self.builder.set_type(result, ty));
        }
    }

    /// A type, or after an arrow the name of an operand whose type a result shares.
    fn result_type(&self, at: &mut Cursor<'_>, after_arrow: bool) -> Option<Span> {
        let Some(name) = at.take(TokenKind::Value) else { return skip_type(at) };
        // With an offset or a type after it, the name is a destination: `-> %file[%at] : T`.
        let is_tied = after_arrow && !matches!(at.token.kind, Punctuation(b'[' | b':'));
        let operand = self.scope.lookup(self.slice(name.span)).filter(|_| is_tied);
        Some(operand.map(|value| self.builder.type_span(value)).unwrap_or_default())
    }

    /// The list of types that starts at an offset of the op that was just read.
    fn types_at(&self, offset: u32, after_arrow: bool) -> Types {
        let end = self.previous.span.end;
        let mut at = Cursor::new(Lexer::at(&self.text[..end as usize], offset));
        if after_arrow {
            at.eat(b'(');
        }
        let mut types = Types::new();
        loop {
            let Some(ty) = self.result_type(&mut at, after_arrow) else { return types };
            types.push(ty);
            loop {
                skip_sizes(&mut at);
                // `A, B to C` gives only C; `A as B` and `A in B` give B for A.
                let kept = match at.text() {
                    "to" | "into" => 0,
                    "as" | "in" => types.len() - 1,
                    _ => break,
                };
                at.advance();
                let Some(ty) = self.result_type(&mut at, after_arrow) else { break };
                types.truncate(kept);
                types.push(ty);
            }
            if !at.eat(b',') {
                return types;
            }
        }
    }
}
