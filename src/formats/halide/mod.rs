//! Halide statements, as `.stmt` files and the compiler's debug output print them.
//!
//! A line is one statement and one op, and braces are regions. A `let`, a store or a call holds its
//! expression as a region of small ops. Loop bounds, conditions and assertions only use the names in them.

mod bounds;
mod expression;
mod statement;
mod temporaries;
mod values;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::emitter::Emitter;
use super::error::LimitError;
use super::literal;
use super::names::Names;
use super::reader::{self, Detector};
use super::recorded::Recorded;
use super::scanner::{Scanner, is_word_byte, lines, run_length, string_or_comment};
use super::token::{TokenKind, tokenize_with};
use crate::ir::{Block, Builder, Op, OpParts, Piece, Progress, Region, Span, Value};
use expression::{Kind, Parser, Term, name};
use statement::Statement;
use values::{Type, Typed};

const MAX_NESTING: usize = 256;

const FORMAT_NAME: &str = "Halide";

pub(super) static READER: reader::Reader = reader::Reader {
    format_name: FORMAT_NAME,
    file_extensions: &["stmt"],
    detector: Detector::Line(is_sign),
    read: |source, _, progress| {
        let builder = read(&source.text, progress).map_err(|limit| limit.into_error(&source))?;
        SYNTAX.finish_module(builder, source, progress)
    },
    tokenize_line: |line| tokenize_with(line, match_token),
};

static SYNTAX: Recorded = Recorded {
    format_name: FORMAT_NAME,
    parse_constant: literal::parse_for_op,
    piece: |text| match text.as_bytes() {
        // Temporaries are numbered afresh by every compilation.
        [b't', b'0'..=b'9', ..] => Some((Piece::Local, run_length(text, 1, is_word_byte))),
        _ => string_or_comment(text, None),
    },
};

fn match_token(text: &str) -> Option<(TokenKind, usize)> {
    let length = name(&mut Scanner::new(text, None)).len();
    match text.as_bytes() {
        [b':', b':', ..] => Some((TokenKind::Symbol, length)),
        [b't', b'0'..=b'9', ..] => Some((TokenKind::Value, length)),
        _ => None,
    }
}

fn is_sign(line: &str) -> bool {
    let starts = |words: &[&str]| words.iter().any(|word| line.starts_with(word));
    starts(&["module name="])
        || is_function(line)
        || starts(&["produce ", "consume ", "realize "]) && line.ends_with('{')
        || starts(&["assert(", "let "]) && line.contains("halide_") && !line.ends_with(';')
}

fn is_function(line: &str) -> bool {
    let (linkage, rest) = line.split_once(' ').unwrap_or_default();
    (linkage.starts_with("external") || linkage == "internal") && rest.starts_with("func ")
}

fn read(text: &str, progress: &Progress) -> Result<Builder, LimitError> {
    let (buffers_mark, free, type_spans, open, predicate, stack) = Default::default();
    let (out, names, buffers) = (Emitter::new(text, "halide."), Names::new(*b"t"), Names::new(*b"t"));
    let buffer_types = values::buffer_types(text);
    let loop_form = bounds::detect_form(text);
    let mut reader = Reader {
        out,
        buffer_types,
        names,
        buffers,
        buffers_mark,
        free,
        type_spans,
        open,
        predicate,
        stack,
        loop_form,
    };
    let (mut lines, mut terms) =
        (lines(text).map(str::trim).filter(|line| !line.is_empty()).peekable(), Vec::new());
    let mut last = "";
    while let Some(line) = lines.next().filter(|line| reader.out.proceeds(line, progress)) {
        if reader.open.is_empty() && line.starts_with("buffer ") {
            // Device code has braces of its own, so it ends where the next part of the module starts.
            let is_code = |next: &&str| {
                !(is_function(next) || next.starts_with("buffer ") || next.starts_with("module "))
            };
            let code = std::iter::from_fn(|| lines.next_if(is_code)).last();
            reader.buffer(line, code.unwrap_or(line));
        } else if line.starts_with(['e', 'i']) && is_function(line) {
            reader.cut(last);
            reader.function(line);
        } else if !line.starts_with("module name=") {
            reader.line(line, &mut terms);
        }
        if reader.open.len() > MAX_NESTING {
            let reason = format!("statements nest more than {MAX_NESTING} deep");
            return Err(LimitError { offset: reader.out.span(line).start, reason });
        }
        last = line;
    }
    reader.cut(last);
    Ok(reader.out.builder)
}

/// A statement whose closing brace is still to come.
struct Open {
    op: Op,
    operands: Vec<Value>,
    regions: SmallVec<Region, 2>,
    /// The names that were visible outside it.
    mark: usize,
    /// It is the `if` of an `else if`, and its brace closes the statement around it too.
    is_chained: bool,
}

struct Reader<'t> {
    out: Emitter<'t>,
    names: Names<'t, Typed<'t>, 1>,
    /// The embedded buffers and the function's parameters. Each is also called `name.buffer`, even after
    /// a `let` has taken its name.
    buffers: Names<'t, Typed<'t>, 1>,
    buffer_types: FxHashMap<&'t str, &'static str>,
    /// The buffers that were visible outside the function.
    buffers_mark: usize,
    /// The names that nothing defines, of which a statement from the middle of lowering has many.
    free: FxHashMap<&'t str, Value>,
    type_spans: FxHashMap<Type<'t>, Span>,
    open: Vec<Open>,
    /// The condition of the store on the next line, and its text.
    predicate: Option<(Value, &'t str)>,
    stack: Vec<Typed<'t>>,
    loop_form: bounds::LoopForm,
}

impl<'t> Reader<'t> {
    fn buffer(&mut self, line: &'t str, last: &'t str) {
        let buffer = name(&mut Scanner::new(&line["buffer".len()..], None));
        let op = self.out.begin(if line.ends_with('{') { "device_code" } else { "buffer" }, line);
        self.out.attribute(op, "display", buffer);
        let text = self.out.join(line, last);
        self.mention_temporaries(op, text);
        let value = self.out.result(op, buffer, Span::default());
        self.buffers.undo(self.buffers_mark);
        self.buffers.define(buffer, Typed::new(Some(value), Type::UNKNOWN), 0);
        self.buffers_mark = self.buffers.mark();
        self.out.end(op, last, OpParts::default());
    }

    fn function(&mut self, line: &'t str) {
        let mut at = Scanner::new(line, None);
        self.buffers.undo(self.buffers_mark);
        let op = self.out.begin("func", line);
        self.mention_temporaries(op, line);
        self.out.attribute(op, "linkage", at.word());
        at.word();
        self.out.symbol(op, name(&mut at));
        let block = self.open(op, Vec::new(), &line[line.floor_char_boundary(line.len() - 1)..], false);
        while at.eat(b'(') || at.eat(b',') {
            let parameter = name(&mut at);
            if !parameter.is_empty() {
                let meaning = self.argument(block, parameter, Type::UNKNOWN, false);
                self.buffers.define(parameter, meaning, 0);
            }
        }
    }

    fn argument(&mut self, block: Block, name: &'t str, ty: Type<'t>, is_func: bool) -> Typed<'t> {
        let (span, type_span) = (self.out.span(name), self.type_span(ty));
        let value = self.out.builder.add_argument(block, span, None);
        self.out.builder.set_type(value, type_span);
        let meaning = Typed { is_func, ..Typed::new(Some(value), ty) };
        self.bind(name, meaning);
        meaning
    }

    fn line(&mut self, line: &'t str, terms: &mut Vec<Term<'t>>) {
        let mut at = Scanner::new(line, None);
        let mut is_chained = false;
        if at.eat(b'}') {
            if self.open.is_empty() {
                return self.out.report(&line[..1], "this brace closes nothing");
            }
            if at.is_done() {
                return self.close(line);
            }
            // `} else {`, `} else if (…) {`, or the next task of a `fork`.
            at.eat_word("else");
            self.next_region(&line[..1], at.rest());
            if at.eat(b'{') {
                return;
            }
            is_chained = true;
        }
        terms.clear();
        let text = at.rest();
        let mut parser = Parser::new(at, terms);
        let statement = parser.statement(self.loop_form);
        if statement.is_none() && self.out.builder.op_count() == 0 && !text.ends_with('{') {
            return self.out.report(text, "expected a statement, found {}");
        }
        let statement = statement.unwrap_or_else(|| {
            let message = match parser.at.rest() {
                _ if parser.is_too_deep() => "the expression nests too deep to be read",
                "" => "the statement stops short",
                _ => "cannot read the statement from {}",
            };
            self.out.report(parser.at.rest(), message);
            let mut at = at;
            let result = at.eat_word("let").then(|| name(&mut at));
            Statement {
                mnemonic: "unknown",
                display: text,
                result,
                opens: text.ends_with('{'),
                ..Statement::default()
            }
        });
        self.statement(text, statement, terms, is_chained);
    }

    fn statement(&mut self, text: &'t str, statement: Statement<'t>, terms: &[Term<'t>], is_chained: bool) {
        let op = self.out.begin(statement.mnemonic, text);
        self.mention_temporaries(op, text);
        self.out.attribute(op, "display", statement.display);
        statement.attributes.iter().for_each(|(key, value)| self.out.attribute(op, key, value));
        let functions = terms.iter().filter(|term| term.kind == Kind::Function);
        functions.for_each(|function| self.out.attribute(op, "symbol", function.name));
        let mut operands = Vec::from_iter(statement.buffer.and_then(|buffer| self.lookup(buffer).value));
        if let Some((condition, text)) = self.predicate.take() {
            operands.push(condition);
            self.out.attribute(op, "if", text);
        }
        let result = statement.result.map(|name| (name, self.out.result(op, name, Span::default())));
        let (mut last, mut region) = (Typed::new(None, Type::scalar(statement.element)), None);
        if statement.computes && !statement.opens {
            (last, region) = self.body(op, text, &statement, terms, &mut operands);
        } else {
            self.mentioned(terms, &mut operands);
        }
        if let Some((name, value)) = result {
            let span = self.type_span(last.ty);
            self.out.builder.set_type(value, span);
            if name.is_empty() {
                self.predicate = Some((value, statement.display))
            } else {
                _ = self.bind(name, Typed { value: Some(value), is_func: false, ..last })
            }
        }
        if !statement.opens {
            return self.out.end(
                op,
                text,
                OpParts { operands: &operands, regions: region.as_slice(), ..OpParts::default() },
            );
        }
        let block = self.open(op, operands, &text[text.floor_char_boundary(text.len() - 1)..], is_chained);
        if let Some(name) = statement.argument {
            let is_func = statement.mnemonic == "realize";
            self.argument(block, name, if is_func { Type::UNKNOWN } else { Type::scalar("int32") }, is_func);
        }
    }

    /// Reads a statement's expressions into a region that yields their values. If there is nothing to
    /// compute, the values are operands instead. Returns the last.
    fn body(
        &mut self,
        op: Op,
        text: &'t str,
        statement: &Statement<'t>,
        terms: &[Term<'t>],
        operands: &mut Vec<Value>,
    ) -> (Typed<'t>, Option<Region>) {
        let has_work = terms.iter().any(|term| matches!(term.kind, Kind::Operator | Kind::Call | Kind::Load));
        // The region takes none of the text, which stays the statement's own.
        let region = has_work.then(|| self.begin_region(op, &text[text.len()..]).0);
        let mut stack = std::mem::take(&mut self.stack);
        self.compute(terms, &mut stack);
        let last = stack.last().copied().unwrap_or(Typed::new(None, Type::UNKNOWN));
        if let (Some(buffer), Some(&index)) = (statement.buffer, stack.first()) {
            let element = Some(self.element(buffer)).filter(|it| !it.is_empty()).unwrap_or(last.ty.element);
            let (key, ty) = (self.out.span("type"), self.type_span(Type { element, lanes: index.ty.lanes }));
            self.out.builder.add_attribute(op, key, ty);
            self.describe_access(op, index, statement.attributes[0].1.trim_matches(['[', ']']));
        }
        let values: SmallVec<Value, 4> = stack.drain(..).filter_map(|typed| typed.value).collect();
        self.stack = stack;
        match region {
            Some(region) => {
                let end = &text[text.floor_char_boundary(text.len() - 1)..];
                let terminator = self.out.begin("yield", end);
                // It has a position on the line, and no text.
                self.out.end(terminator, &end[..0], OpParts { operands: &values, ..OpParts::default() });
                self.end_region(region, end);
            }
            None => operands.extend(values),
        }
        (last, region)
    }

    fn begin_region(&mut self, op: Op, at: &'t str) -> (Region, Block) {
        let start = self.out.span(at).start;
        let region = self.out.builder.begin_region(op, start);
        let block = self.out.builder.declare_block(region);
        self.out.builder.begin_block(block, Span::default());
        (region, block)
    }

    fn end_region(&mut self, region: Region, at: &'t str) {
        let end = self.out.span(at).end;
        self.out.builder.end_region(region, end);
    }

    fn open(&mut self, op: Op, operands: Vec<Value>, brace: &'t str, is_chained: bool) -> Block {
        let (region, block) = self.begin_region(op, brace);
        self.open.push(Open { op, operands, regions: [region].into(), mark: self.names.mark(), is_chained });
        block
    }

    /// Takes the innermost open statement, with its last region ended.
    fn pop(&mut self, brace: &'t str) -> Option<Open> {
        let open = self.open.pop()?;
        self.end_region(*open.regions.last()?, brace);
        self.names.undo(open.mark);
        Some(open)
    }

    fn next_region(&mut self, brace: &'t str, at: &'t str) {
        if let Some(mut open) = self.pop(brace) {
            open.regions.push(self.begin_region(open.op, at).0);
            self.open.push(open);
        }
    }

    fn close(&mut self, brace: &'t str) {
        while let Some(Open { op, operands, regions, is_chained, .. }) = self.pop(brace) {
            self.out.end(op, brace, OpParts { operands: &operands, regions: &regions, ..OpParts::default() });
            if !is_chained {
                break;
            }
        }
    }

    /// Reports and closes what is still open after the line `last`.
    fn cut(&mut self, last: &'t str) {
        if !self.open.is_empty() {
            self.out.report(last, "a closing brace is missing after this line");
        }
        while !self.open.is_empty() {
            self.close(last);
        }
    }
}
