//! Cranelift IR: functions, their blocks with parameters, and value aliases.

mod types;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::emitter::Emitter;
use super::literal;
use super::reader::{self, Detector};
use super::recorded::Recorded;
use super::scanner::{Scanner, is_word_byte, lines, run_length, string_or_comment};
use super::ssa::Ssa;
use super::token::{TokenKind, tokenize_with};
use crate::ir::{Builder, LocationData, Op, Piece, Progress};
use types::{Returns, returns};

/// The first words of the lines that tell Cranelift's test runner what to do.
const COMMANDS: &[&str] = &["test", "set", "target", "isa", "feature"];

const FORMAT_NAME: &str = "Cranelift IR";

pub(super) static READER: reader::Reader = reader::Reader {
    format_name: FORMAT_NAME,
    file_extensions: &["clif"],
    detector: Detector::Line(is_sign),
    read: |source, _, progress| SYNTAX.finish_module(read(&source.text, progress), source, progress),
    tokenize_line: |line| tokenize_with(line, match_token),
};

static SYNTAX: Recorded = Recorded {
    format_name: FORMAT_NAME,
    parse_constant: literal::parse_for_op,
    piece: |text| match &text[..run_length(text, 0, is_word_byte)] {
        word if is_entity(word, "v") || is_entity(word, "block") => Some((Piece::Local, word.len())),
        _ if text.starts_with('@') => {
            Some((Piece::Remark, run_length(text, 1, |byte| byte.is_ascii_hexdigit())))
        }
        _ if text.starts_with('%') => Some((Piece::Literal, run_length(text, 1, is_word_byte))),
        _ => string_or_comment(text, Some(b';')),
    },
};

fn match_token(text: &str) -> Option<(TokenKind, usize)> {
    let word = &text[..run_length(text, 0, is_word_byte)];
    match text.as_bytes() {
        [b';', ..] => Some((TokenKind::Comment, text.len())),
        [b'%', ..] => Some((TokenKind::Symbol, run_length(text, 1, is_word_byte))),
        [b'@', ..] => Some((TokenKind::Attribute, run_length(text, 1, is_word_byte))),
        _ if is_entity(word, "v") => Some((TokenKind::Value, word.len())),
        _ if is_entity(word, "block") => Some((TokenKind::Block, word.len())),
        _ => None,
    }
}

fn is_sign(line: &str) -> bool {
    let name = line.strip_prefix("function ").unwrap_or_default().trim_start();
    name.starts_with('%') || name.split_once(':').is_some_and(|(space, _)| is_entity(space, "u"))
}

fn read(text: &str, progress: &Progress) -> Builder {
    let mut reader = Reader {
        ssa: Ssa::new(Emitter::new(text, "clif.")),
        callees: FxHashMap::default(),
        declarations: FxHashMap::default(),
    };
    for line in lines(text) {
        let at = Scanner::new(line, Some(b';'));
        if !at.is_done() {
            if !reader.ssa.out.proceeds(line, progress) {
                break;
            }
            reader.line(at);
        }
    }
    reader.ssa.finish()
}

/// Whether a word is `prefix` and a number, such as `v3` or `block0`.
fn is_entity(word: &str, prefix: &str) -> bool {
    word.strip_prefix(prefix).is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_digit()))
}

/// Takes a function's name: `%name` or `u0:1`.
fn function_name<'t>(at: &mut Scanner<'t>) -> &'t str {
    at.take(0, |byte| is_word_byte(byte) || matches!(byte, b'%' | b':'))
}

/// A function or a signature that the preamble declares.
#[derive(Clone, Default)]
struct Callee<'t> {
    name: &'t str,
    returns: Returns<'t>,
}

struct Reader<'t> {
    ssa: Ssa<'t>,
    callees: FxHashMap<&'t str, Callee<'t>>,
    /// For each entity of the preamble, the text after its name.
    declarations: FxHashMap<&'t str, &'t str>,
}

impl<'t> Reader<'t> {
    fn line(&mut self, start: Scanner<'t>) {
        let mut at = start;
        let offset = (at.peek() == b'@').then(|| at.take(1, is_word_byte));
        let statement = at;
        match at.token() {
            "function" => self.function(start, at),
            word if !self.ssa.in_function() => {
                if !COMMANDS.contains(&word) {
                    self.ssa.out.report(word, "expected `function`, found {}");
                }
            }
            "{" => {}
            brace @ "}" => {
                self.ssa.end_function(brace);
                self.ssa.end_scope(|_| None);
            }
            word if is_entity(word, "block") => self.block(word, at),
            word if is_entity(word, "v") && at.eat_all("->") => match at.word() {
                target if is_entity(target, "v") => {
                    self.ssa.alias(word, target);
                    self.ssa.out.ignore(at.since(statement));
                }
                _ => self.ssa.out.report(word, "the alias {} names no value"),
            },
            word if !is_entity(word, "v") && matches!(at.peek(), b'=' | b'!') => self.declaration(word, at),
            _ => self.instruction(statement, offset),
        }
    }

    fn function(&mut self, start: Scanner<'t>, mut at: Scanner<'t>) {
        self.ssa.cut_function(start.rest());
        self.ssa.end_scope(|_| None);
        self.callees = FxHashMap::default();
        self.declarations = FxHashMap::default();
        let op = self.ssa.out.begin("function", start.rest());
        self.ssa.out.symbol(op, function_name(&mut at).trim_start_matches('%'));
        let rest = at.finish();
        let signature = rest.trim_end_matches('{');
        self.ssa.out.attribute(op, "signature", signature.trim_end());
        self.ssa.begin_function(op, &rest[signature.len()..], None);
    }

    /// Reads a line of the preamble. Only functions and signatures matter to the graph.
    fn declaration(&mut self, entity: &'t str, mut at: Scanner<'t>) {
        self.declarations.insert(entity, at.rest());
        if !(at.eat(b'=') && (is_entity(entity, "fn") || is_entity(entity, "sig"))) {
            return;
        }
        while at.eat_word("colocated") || at.eat_word("patchable") {}
        let name = function_name(&mut at);
        let declared = self.callees.get(at.word()).map(|signature| signature.returns.clone());
        self.callees.insert(entity, Callee { name, returns: declared.unwrap_or_else(|| returns(at)) });
    }

    fn block(&mut self, label: &'t str, mut at: Scanner<'t>) {
        self.ssa.begin_block(label);
        self.ssa.out.ignore(label);
        let mut parameter = None;
        at.eat(b'(');
        while !at.is_done() {
            match (at.item(), parameter) {
                (word, _) if is_entity(word, "v") => parameter = Some(word),
                (":", Some(name)) => {
                    let ty = self.ssa.out.span(at.word());
                    self.ssa.argument(name, ty);
                    self.ssa.out.ignore(name);
                    parameter = None;
                }
                _ => {}
            }
        }
    }

    fn instruction(&mut self, start: Scanner<'t>, offset: Option<&'t str>) {
        let mut at = start;
        let mut results = SmallVec::<&str, 4>::new();
        let mut facts = SmallVec::<&str, 1>::new();
        let mut word = at.word();
        while is_entity(word, "v") {
            results.push(word);
            // A fact about the value may follow it.
            while !(at.is_done() || at.eat(b',') || at.eat(b'=')) {
                facts.push(at.item());
            }
            word = at.word();
        }
        if !word.starts_with(|c: char| c.is_ascii_lowercase()) {
            return self.ssa.out.report({ start }.finish(), "expected an instruction, found {}");
        }
        let (opcode, suffix) = word.split_once('.').unwrap_or((word, ""));
        self.ssa.current_block();
        let op = self.ssa.out.begin(opcode, start.rest());
        for fact in facts {
            self.ssa.out.mention_text(op, fact);
        }
        let callee = self.arguments(op, opcode, &mut at);
        for (index, name) in results.into_iter().enumerate() {
            let ty = match callee.and_then(|callee| self.callees.get(callee)) {
                Some(callee) if opcode.contains("call") => {
                    self.ssa.out.span(callee.returns.get(index).unwrap_or(&""))
                }
                _ => types::result(&mut self.ssa, opcode, suffix, index),
            };
            self.ssa.result(op, name, ty);
        }
        let loc = offset.map(|offset| LocationData::Name(self.ssa.out.span(offset), None));
        let loc = loc.map(|location| self.ssa.out.builder.add_location(location));
        self.ssa.end_op(op, at.since(start), loc);
    }

    /// Reads all after the opcode, and returns the function or signature that it names.
    fn arguments(&mut self, op: Op, opcode: &str, at: &mut Scanner<'t>) -> Option<&'t str> {
        let mut callee = None;
        while !at.is_done() {
            if matches!(at.peek(), b'-' | b'+' | b'0'..=b'9') {
                let is_offset = at.gap().is_empty() && !at.peek().is_ascii_digit();
                let number = at.take(1, |byte| is_word_byte(byte) || matches!(byte, b'-' | b'+' | b':'));
                self.ssa.out.attribute(op, if is_offset { "offset" } else { "value" }, number);
                continue;
            }
            let token = at.token();
            if !token.starts_with(['v', 'b', ','])
                && let Some(declaration) = self.declarations.get(token)
            {
                self.ssa.out.mention_text(op, declaration);
            }
            match token {
                word if is_entity(word, "v") => self.ssa.operand(word),
                word if is_entity(word, "block") => self.branch(op, word, at),
                word if is_entity(word, "sig") => callee = callee.or(Some(word)),
                word if is_entity(word, "fn") => {
                    callee = Some(word);
                    let name = self.callees.get(word).map_or(word, |callee| callee.name);
                    self.ssa.out.attribute(op, "callee", name);
                }
                word if !is_word_byte(word.as_bytes()[0]) => {}
                word if opcode.contains("cmp") => self.ssa.out.attribute(op, "predicate", word),
                word if opcode.ends_with("const") => self.ssa.out.attribute(op, "value", word),
                word if ["ss", "dss", "gv"].iter().any(|prefix| is_entity(word, prefix)) => {
                    self.ssa.out.attribute(op, "entity", word);
                }
                flag => self.ssa.out.attribute(op, flag, ""),
            }
        }
        callee
    }

    fn branch(&mut self, op: Op, label: &'t str, at: &mut Scanner<'t>) {
        let (before, mut are_all_values) = (self.ssa.operand_count(), true);
        if at.eat(b'(') {
            while !(at.is_done() || at.eat(b')')) {
                match at.token() {
                    word if is_entity(word, "v") => self.ssa.operand(word),
                    // `try_call` also passes its own results, which would shift the others.
                    "," => {}
                    other => {
                        are_all_values = false;
                        self.ssa.out.mention_text(op, other);
                    }
                }
            }
        }
        self.ssa.successor(label, if are_all_values { self.ssa.operand_count() - before } else { 0 });
    }
}
