//! `loc(…)`, and the aliases through which locations share their parts.

use smallvec::SmallVec;

use super::lexer::Token;
use super::lookahead::Cursor;
use super::parser::Parser;
use crate::formats::names::Names;
use crate::formats::token::TokenKind;
use crate::ir::{Loc, LocationData, Span, clip};

/// How deep one written location may nest. Through aliases there is no limit.
const MAX_DEPTH: u32 = 512;

/// Location aliases. Most are defined after their uses, so each gets its handle when first seen.
pub(super) struct Aliases<'t> {
    /// Positions in `entries`.
    names: Names<'t, u32, 4>,
    entries: Vec<Alias>,
}

struct Alias {
    loc: Loc,
    first_mention: Span,
    defined: bool,
}

impl Aliases<'_> {
    pub fn new() -> Self {
        Self { names: Names::new(*b"#loc"), entries: Vec::new() }
    }
}

impl<'t> Parser<'t> {
    /// Reads the `loc(…)` at `at`, and returns it with its closing bracket. If it is malformed, `at`
    /// is left at the fault.
    pub fn location(&mut self, at: &mut Cursor<'t>) -> Option<(LocationData, Token)> {
        at.advance();
        at.advance();
        Some((self.location_body(at, 0)?, at.take(TokenKind::Punctuation(b')'))?))
    }

    /// Consumes the `loc(…)` that is current. A malformed one costs the rest of its line. A valid one is
    /// ignored by fingerprints, from the offset `start` on.
    pub fn consume_location(&mut self, start: u32) -> Option<LocationData> {
        let (keyword, mut at, alias_count) = (self.at.token, self.at, self.locations.entries.len());
        if let Some((location, close)) = self.location(&mut at) {
            (self.at, self.previous) = (at, close);
            self.builder.ignore(Span { start, end: close.span.end });
            return Some(location);
        }
        // A name that was cut in half should not be reported a second time.
        self.locations.entries[alias_count..].iter_mut().for_each(|alias| alias.defined = true);
        match at.token.kind {
            TokenKind::End => self.report_early_end(keyword),
            _ => self
                .builder
                .report(keyword.span, format!("unexpected {} in this location", self.describe(at.token))),
        }
        self.advance();
        while !self.at.token.starts_line {
            self.advance();
        }
        None
    }

    /// The right side of `#name = loc(…)`.
    pub fn location_alias(&mut self, name: Token) {
        let location = self.consume_location(name.span.start).unwrap_or(LocationData::Unknown);
        let alias = self.alias_named(name.span);
        alias.defined = true;
        let loc = alias.loc;
        self.builder.set_location(loc, location);
    }

    /// Forgets the aliases of a chunk. Those that it lacks have one cause, and get one diagnostic.
    pub fn end_location_aliases(&mut self) {
        let mut missing = self.locations.entries.iter().filter(|alias| !alias.defined);
        if let Some(first) = missing.next().filter(|_| !self.is_cut_short()) {
            let name = clip(self.slice(first.first_mention), 40);
            let message = match missing.count() {
                0 => format!("location alias `{name}` is not defined"),
                more => {
                    format!("location alias `{name}` and {more} more are not defined; is the file cut short?")
                }
            };
            self.builder.report(first.first_mention, message);
        }
        self.locations.entries.clear();
        self.locations.names.undo(0);
    }

    fn alias_named(&mut self, name: Span) -> &mut Alias {
        let text = self.slice(name);
        let Aliases { names, entries } = &mut self.locations;
        let position = names.get(text).unwrap_or_else(|| {
            names.define(text, entries.len() as u32, 0);
            let loc = self.builder.add_location(LocationData::Unknown);
            entries.push(Alias { loc, first_mention: name, defined: false });
            entries.len() as u32 - 1
        });
        &mut entries[position as usize]
    }

    fn location_body(&mut self, at: &mut Cursor<'t>, depth: u32) -> Option<LocationData> {
        if let Some(alias) = at.take(TokenKind::Attribute) {
            return Some(LocationData::Alias(self.alias_named(alias.span).loc));
        }
        if let Some(string) = at.take(TokenKind::String) {
            return self.after_string(string, at, depth);
        }
        match self.slice(at.take(TokenKind::Word)?.span) {
            "unknown" => Some(LocationData::Unknown),
            "callsite" => {
                expect(at, b'(')?;
                let callee = self.nested_location(at, depth)?;
                at.is_word("at").then(|| at.advance())?;
                let caller = self.nested_location(at, depth)?;
                expect(at, b')')?;
                Some(LocationData::CallSite(callee, caller))
            }
            "fused" => {
                at.take(TokenKind::Parameters);
                expect(at, b'[')?;
                let mut members = SmallVec::<Loc, 8>::new();
                while !at.eat(b']') {
                    members.push(self.nested_location(at, depth)?);
                    at.eat(b',');
                }
                Some(self.builder.fused(&members))
            }
            _ => None,
        }
    }

    fn nested_location(&mut self, at: &mut Cursor<'t>, depth: u32) -> Option<Loc> {
        let location = (depth < MAX_DEPTH).then(|| self.location_body(at, depth + 1))??;
        Some(self.builder.add_location(location))
    }

    /// `"name"`, `"name"(child)` or `"file":line:column`, perhaps with `to line:column`.
    fn after_string(&mut self, string: Token, at: &mut Cursor<'t>, depth: u32) -> Option<LocationData> {
        let name = self.string_value(string);
        if at.eat(b'(') {
            let child = self.nested_location(at, depth)?;
            return expect(at, b')').map(|()| LocationData::Name(name, Some(child)));
        }
        if !at.eat(b':') {
            return Some(LocationData::Name(name, None));
        }
        let line = number(at)?;
        let column = if at.eat(b':') { number(at)? } else { 0 };
        if at.is_word("to") {
            at.advance();
            at.take(TokenKind::Number);
            expect(at, b':')?;
            number(at)?;
        }
        Some(LocationData::File(name, line, column))
    }
}

fn expect(at: &mut Cursor<'_>, punctuation: u8) -> Option<()> {
    at.eat(punctuation).then_some(())
}

fn number(at: &mut Cursor<'_>) -> Option<u32> {
    let token = at.take(TokenKind::Number)?;
    at.rest.text(token).parse().ok()
}
