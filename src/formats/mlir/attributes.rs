//! An op's attributes and symbol references, read from its text on demand.
//!
//! Dictionaries and properties have a grammar. Custom form has only habits: `key = value`,
//! `key(value)`, and values with no key, which get the name that most dialects give them.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::lexer::{Lexer, Token, unescaped, unquoted};
use super::lookahead::Cursor;
use super::types::skip_type;
use crate::formats::bytecode::OPAQUE;
use crate::formats::literal;
use crate::formats::token::TokenKind::{self, Punctuation};
use crate::ir::{Attribute, Constant, Module, Op, Piece, Span, Syntax, Value};

pub(super) struct Mlir;

pub(super) const FORMAT_NAME: &str = "MLIR";

impl Syntax for Mlir {
    fn format_name(&self) -> &'static str {
        FORMAT_NAME
    }

    fn is_alias_name(&self, text: &str) -> bool {
        text.starts_with(['#', '!'])
    }

    fn is_location_name(&self, name: &str) -> bool {
        name.strip_prefix("#loc")
            .is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()) || number.is_empty())
    }

    fn parse_constant(&self, module: &Module, op: Op, value: &str) -> Option<Constant> {
        literal::parse_for_op(module, op, value)
    }

    fn bound_arguments(&self, module: &Module, op: Op) -> Vec<(Value, usize)> {
        let bindings: Vec<(Value, &str)> = module
            .entry_arguments(op)
            .filter_map(|argument| {
                let rest = module
                    .text()
                    .get(module.value_span(argument).range().end..)?
                    .trim_start()
                    .strip_prefix('=')?;
                Some((argument, rest.trim_start().split([',', ')', ' ', ':', '\n', '\r']).next()?))
            })
            .collect();
        let operands =
            module.operands(op).iter().enumerate().take(if bindings.is_empty() { 0 } else { usize::MAX });
        let by_name: FxHashMap<_, _> =
            operands.map(|(index, &value)| (module.value_name(value), index)).collect();
        bindings.into_iter().filter_map(|(argument, name)| Some((argument, *by_name.get(name)?))).collect()
    }

    fn pieces<'t>(&self, text: &'t str, each: &mut dyn FnMut(Piece, &'t str)) {
        super::pieces::pieces(text, each);
    }

    fn attributes<'m>(&self, module: &'m Module, op: Op) -> Vec<Attribute<'m>> {
        let mut reader =
            Reader { text: module.text(), found: Vec::new(), defines_symbol: module.symbol(op).is_some() };
        own_text(module, op).for_each(|at| reader.custom(at));
        reader.found
    }

    fn reference<'m>(&self, module: &'m Module, op: Op) -> Vec<Cow<'m, str>> {
        // In custom form the first `@name` of an op that defines a symbol is that symbol.
        let mut own_name = module.symbol(op);
        for at in own_text(module, op) {
            let mut at = Cursor { rest: at.rest.exhaustive(), ..at };
            if at.token.kind == TokenKind::Parameters {
                at = Cursor::new(Lexer::at(module.text(), at.token.span.start).exhaustive());
            }
            while at.token.kind != TokenKind::End && at.token.span.start < module.span(op).end {
                let mut path = Vec::new();
                while let Some(symbol) = at.take(TokenKind::Symbol) {
                    path.push(unescaped(module.slice(unquoted(module.text(), symbol))));
                    if !(at.eat(b':') && at.eat(b':')) {
                        break;
                    }
                }
                match &path[..] {
                    // Properties that bytecode does not give away may hold the reference that matters.
                    [] if at.is_word(OPAQUE) && at.rest.next_is(b'}') => return path,
                    [] => _ = at.advance(),
                    [name] if own_name.take() == Some(name.as_ref()) => {}
                    _ => return path,
                }
            }
        }
        Vec::new()
    }

    fn operand_keywords<'m>(&self, module: &'m Module, op: Op) -> Vec<&'m str> {
        let (operands, mut keywords) = (module.operands(op), Vec::new());
        for mut at in own_text(module, op) {
            // The word that came just before, and the one before the innermost bracket.
            let (mut word, mut clause) = ("", "");
            while let Some(&operand) =
                operands.get(keywords.len()).filter(|_| at.token.kind != TokenKind::End)
            {
                let (text, token) = (at.text(), at.advance());
                let name = module.slice(module.value_span(operand));
                if token.kind == TokenKind::Value && text.split('#').next() == name.split('#').next() {
                    keywords.push(if word.is_empty() { clause } else { word });
                } else if token.nesting() != 0 {
                    clause = if token.is(b'(') { word } else { "" };
                }
                word = if token.kind == TokenKind::Word { text } else { "" };
            }
        }
        keywords.resize(operands.len(), "");
        keywords
    }
}

/// The stretches of an op's text that come after its name and lie outside its regions.
fn own_text(module: &Module, op: Op) -> impl Iterator<Item = Cursor<'_>> {
    module.own_spans(op).map(move |Span { start, end }| {
        let mut at = Cursor::new(Lexer::at(&module.text()[..end as usize], start));
        if start == module.span(op).start {
            while !matches!(at.advance().kind, TokenKind::Word | TokenKind::String | TokenKind::End) {}
        }
        at
    })
}

struct Reader<'m> {
    text: &'m str,
    found: Vec<Attribute<'m>>,
    defines_symbol: bool,
}

impl<'m> Reader<'m> {
    fn add(&mut self, key: &'m str, value: Span) {
        self.found.push(Attribute { key, value: self.text[value.range()].trim() });
    }

    /// Reads custom syntax up to the end of `at`.
    fn custom(&mut self, mut at: Cursor<'m>) {
        let mut in_types = false;
        while at.token.kind != TokenKind::End {
            let token = at.token;
            match token.kind {
                Punctuation(b'{') => self.dictionary(&mut at),
                Punctuation(b'(') if at.next().token.kind == TokenKind::End => break,
                Punctuation(b'(') => _ = at.skip_group(),
                Punctuation(b':') | TokenKind::Arrow | TokenKind::FatArrow => {
                    in_types = true;
                    at.advance();
                    skip_type(&mut at);
                }
                // An initial value after a type: `: i32 = 4`.
                Punctuation(b'=') if in_types => self.assigned("value", &mut at),
                TokenKind::Parameters => self.properties(at.advance()),
                TokenKind::Symbol => self.symbol(&mut at),
                TokenKind::Word => self.word(&mut at, in_types),
                Punctuation(b'[') if !in_types => self.keyless("indices", &mut at),
                TokenKind::Number | TokenKind::String | TokenKind::Attribute | Punctuation(b'-')
                    if !in_types =>
                {
                    self.keyless("value", &mut at);
                }
                TokenKind::Type => _ = skip_type(&mut at).or_else(|| Some(at.advance().span)),
                _ => _ = at.advance(),
            }
        }
    }

    fn word(&mut self, at: &mut Cursor<'m>, in_types: bool) {
        let (word, next) = (at.text(), at.next());
        let is_literal = matches!(word, "true" | "false" | "dense" | "dense_resource" | "sparse" | "array")
            || word.starts_with("affine_");
        if is_literal {
            return self.keyless("value", at);
        }
        if in_types && skip_type(at).is_some() {
            return;
        }
        let token = at.advance();
        match next.token.kind {
            Punctuation(b'=') => self.assigned(word, at),
            _ if matches!(word, "public" | "private" | "nested") => self.add("sym_visibility", token.span),
            Punctuation(b'(') => {
                let end = at.skip_group().span.start;
                self.add(word, Span { start: next.token.span.end, end });
            }
            TokenKind::Parameters => self.add(word, inside(at.advance())),
            Punctuation(b'[') => self.add(word, skip_item(at)),
            TokenKind::Word if next.is_dotted_word() => self.add(word, at.advance().span),
            Punctuation(b',') | TokenKind::Value
                if self.found.is_empty() && !in_types && is_predicate(word) =>
            {
                self.add("predicate", token.span);
            }
            _ => {}
        }
    }

    /// The value after the `=` that is current.
    fn assigned(&mut self, key: &'m str, at: &mut Cursor<'m>) {
        at.advance();
        if matches!(at.token.kind, TokenKind::Value | TokenKind::End) {
            return;
        }
        let mut value = skip_item(at);
        // Dimension lists go on: `[2] x [0]`, `[b, f]x[i, o]->[b, f]`.
        while (at.is_word("x") || at.token.kind == TokenKind::Arrow) && at.rest.next_is(b'[') {
            at.advance();
            value.end = skip_item(at).end;
        }
        self.add(key, value);
    }

    fn keyless(&mut self, key: &'m str, at: &mut Cursor<'m>) {
        let is_list = at.token.is(b'[');
        let value = skip_item(at);
        // A list with values in it is operands.
        if !(is_list && self.text[value.range()].contains('%')) {
            self.add(key, value);
        }
    }

    fn symbol(&mut self, at: &mut Cursor<'m>) {
        let first = at.token;
        let path = skip_item(at);
        match std::mem::take(&mut self.defines_symbol) {
            true => self.add("sym_name", unquoted(self.text, first)),
            false => self.add(if at.token.is(b'(') { "callee" } else { "symbol" }, path),
        }
    }

    /// `<{a = 1}>`, `<a = 1>`, or a value with no key such as `<f32>`.
    fn properties(&mut self, parameters: Token) {
        let contents = inside(parameters);
        let mut at = Cursor::new(Lexer::at(&self.text[..contents.end as usize], contents.start));
        if at.token.is(b'{') {
            self.dictionary(&mut at);
        } else if at.rest.next_is(b'=') {
            self.entries(&mut at);
        } else {
            self.add("value", contents);
        }
    }

    fn dictionary(&mut self, at: &mut Cursor<'m>) {
        let second = at.next().next().token;
        let has_keys = matches!(second.kind, Punctuation(b'=' | b',' | b'}'));
        if has_keys && matches!(at.next().token.kind, TokenKind::Word | TokenKind::String) {
            at.advance();
            self.entries(at);
            at.advance();
        } else {
            at.skip_group();
        }
    }

    /// `key = value, unit, …` up to a closing bracket.
    fn entries(&mut self, at: &mut Cursor<'m>) {
        while matches!(at.token.kind, TokenKind::Word | TokenKind::String) {
            let key = unquoted(self.text, at.advance());
            at.eat(b'=');
            let mut value = Span { start: at.token.span.start, end: at.token.span.start };
            while !at.token.is(b',') && at.token.nesting() >= 0 && at.token.kind != TokenKind::End {
                value.end = skip_item(at).end;
            }
            self.add(&self.text[key.range()], value);
            at.eat(b',');
        }
    }
}

/// Whether a word before the operands names a comparison, such as `slt` or `GE`.
fn is_predicate(word: &str) -> bool {
    let relation = word.to_ascii_lowercase();
    word.len() <= 3
        && ["eq", "ne", "lt", "le", "gt", "ge", "ord", "uno"].iter().any(|end| relation.ends_with(end))
}

fn inside(parameters: Token) -> Span {
    Span { start: parameters.span.start + 1, end: parameters.span.end - 1 }
}

/// Moves past one group in brackets, or one token with its sign, `::` path and `<…>`.
fn skip_item(at: &mut Cursor<'_>) -> Span {
    let start = at.token.span.start;
    if at.token.nesting() > 0 {
        return Span { start, end: at.skip_group().span.end };
    }
    at.eat(b'-');
    let mut last = at.advance();
    while last.kind == TokenKind::Symbol && at.token.is(b':') && at.rest.next_is(b':') {
        at.advance();
        at.advance();
        last = at.advance();
    }
    if at.token.span.start == last.span.end {
        last = at.take(TokenKind::Parameters).unwrap_or(last);
    }
    // Parameters with comments among them do not come as one token.
    let mut depth = 0;
    while depth > 0 && at.token.kind != TokenKind::End
        || at.token.is(b'<') && at.token.span.start == last.span.end
    {
        last = at.advance();
        depth += i32::from(last.is(b'<')) - i32::from(last.is(b'>'));
    }
    Span { start, end: last.span.end }
}
