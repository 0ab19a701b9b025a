//! LLVM IR as text, of any recent release: globals, and functions of blocks and instructions.
//!
//! Constants are no ops, and globals are symbols rather than values. Debug information gives instructions
//! their locations. A text may also hold functions in machine IR.

mod constant;
mod debug;
mod definitions;
mod instruction;
mod machine;
mod parts;
mod syntax;
mod types;

use std::iter::Peekable;

use super::emitter::Emitter;
use super::reader::{self, Detector};
use super::scanner::{Scanner, lines};
use super::ssa::Ssa;
use super::token::tokenize_with;
use crate::ir::{Builder, Loc, Op, Progress, Value};
use debug::DebugInfo;
use syntax::{FORMAT_NAME, SYNTAX, is_name_byte, match_token, name, scan, ty};

/// The first words of the lines outside functions that belong to the module, and to no op.
const MODULE_KEYWORDS: &[&str] = &["target", "module", "uselistorder", "uselistorder_bb", "deplibs"];
const TERMINATORS: &[&str] = &[
    "ret",
    "br",
    "switch",
    "indirectbr",
    "invoke",
    "callbr",
    "resume",
    "catchswitch",
    "catchret",
    "cleanupret",
    "unreachable",
];

pub(super) static READER: reader::Reader = reader::Reader {
    format_name: FORMAT_NAME,
    file_extensions: &["ll"],
    detector: Detector::Line(is_sign),
    read: |source, _, progress| SYNTAX.finish_module(read(&source.text, progress), source, progress),
    tokenize_line: |line| tokenize_with(line, match_token),
};

fn is_sign(line: &str) -> bool {
    let is_function = line.starts_with("define ") || line.starts_with("declare ");
    ["source_filename = ", "target triple = ", "target datalayout = "]
        .iter()
        .any(|start| line.starts_with(start))
        || line.starts_with(machine::HEADER)
        || is_function && line.contains('@')
        || line.starts_with('@')
            && line.contains(" = ")
            && (line.contains(" global ") || line.contains(" constant "))
        || line.starts_with('%') && line.contains(" = type ")
}

fn read(text: &str, progress: &Progress) -> Builder {
    let mut reader = Reader {
        ssa: Ssa::new(Emitter::new(text, "llvm.")),
        debug: DebugInfo::default(),
        unnamed: Vec::new(),
        entry: "",
        is_terminated: false,
        decoded_names: Vec::new(),
    };
    let mut lines = lines(text).filter(|line| !line.is_empty()).peekable();
    while let Some(line) = lines.next().filter(|line| reader.ssa.out.proceeds(line, progress)) {
        if line.as_bytes()[0] == b'#' && line.starts_with(machine::HEADER) {
            reader.read_machine_function(line, &mut lines);
            continue;
        }
        let statement = if reader.ssa.in_function() { reader.continued(line, &mut lines) } else { line };
        reader.statement(statement);
    }
    reader.debug.resolve(&mut reader.ssa.out);
    reader.ssa.finish()
}

/// Whether `text` starts with a clause of an `invoke`, a `callbr` or a `landingpad`.
fn is_clause(text: &str) -> bool {
    text.starts_with(['t', 'u', 'c', 'f'])
        && (["to ", "unwind ", "catch ", "filter ", "cleanup,"].iter().any(|word| text.starts_with(word))
            || lines(text).next().is_some_and(|line| line.trim_end() == "cleanup"))
}

fn has_outside_quotes(line: &str, sign: char) -> bool {
    line.split('"').step_by(2).any(|part| part.contains(sign))
}

struct Reader<'t> {
    ssa: Ssa<'t>,
    debug: DebugInfo<'t>,
    /// The function's parameters that have no name, or a number for one.
    unnamed: Vec<Value>,
    /// The label of the entry block, which is begun with the function.
    entry: &'t str,
    /// The last instruction ended its block.
    is_terminated: bool,
    /// The addresses of the names of values and blocks in the current instruction, in text order.
    decoded_names: Vec<*const u8>,
}

impl<'t> Reader<'t> {
    /// A line with those that belong to it: the cases of a `switch`, the targets of an `invoke` and the
    /// clauses of a `landingpad`.
    fn continued(&mut self, first: &'t str, lines: &mut Peekable<impl Iterator<Item = &'t str>>) -> &'t str {
        let (mut last, start) = (first, first.trim_ascii_start());
        if !matches!(start.as_bytes().first(), Some(b'%' | b'a'..=b'z')) && scan(start).is_done() {
            return first;
        }
        let mut in_table =
            start.starts_with("switch ") && has_outside_quotes(start, '[') && !has_outside_quotes(start, ']');
        // The lines before this offset are comments inside the statement.
        let mut clause_offset = 0;
        while let Some(line) = lines.next_if(|line| {
            let next = line.trim_start();
            if next.starts_with(';') {
                let offset = self.ssa.out.span(line).start as usize;
                if offset >= clause_offset {
                    let code = scan(&self.ssa.out.text[offset..]).rest();
                    let is_continued = is_clause(code) || in_table;
                    clause_offset = if is_continued { self.ssa.out.text.len() - code.len() } else { 0 };
                }
                return offset < clause_offset;
            }
            let is_wrapped = last.ends_with([',', '(']) && !last.contains(';');
            is_clause(next)
                || in_table && next.starts_with(['i', ']'])
                || is_wrapped && !next.starts_with('}') && !next.contains(" = ")
        }) {
            in_table = in_table && !has_outside_quotes(line, ']');
            last = line;
        }
        self.ssa.out.join(first, last)
    }

    fn statement(&mut self, text: &'t str) {
        let start = scan(text);
        let mut at = start;
        if at.is_done() {
            // Releases before 9 number blocks in a comment.
            if let Some(rest) = text.strip_prefix("; <label>:") {
                self.begin_block(scan(rest).word());
            }
        } else if at.eat_word("define") && at.peek() != b':' {
            self.function(start, at, true);
        } else if self.ssa.in_function() {
            self.in_body(start);
        } else if at.eat_word("declare") {
            self.function(start, at, false);
        } else {
            match at.peek() {
                b'@' => self.global(start),
                b'!' => self.read_metadata(start),
                b'%' if text.contains('=') => self.read_type_definition(start),
                b'$' | b'^' if text.contains('=') => {}
                _ if at.eat_word("attributes") => self.read_attribute_group(start),
                // It is the location of the module.
                _ if at.eat_word("source_filename") && at.eat(b'=') => {
                    at.token();
                    self.ssa.out.ignore(at.since(start));
                }
                _ if MODULE_KEYWORDS.contains(&at.word()) => {}
                _ => self.ssa.out.report(start.rest(), "expected a function, a global or metadata, found {}"),
            }
        }
    }

    fn in_body(&mut self, mut start: Scanner<'t>) {
        let mut at = start;
        match at.peek() {
            b'%' => {}
            b'#' if at.rest().starts_with("#dbg_") => return self.ssa.out.ignore(at.rest()),
            b'#' | b'{' => return,
            b'}' => return self.end_function(at.token()),
            byte => {
                let label = if byte == b'"' { at.token() } else { at.take(0, is_name_byte) };
                if !label.is_empty() && at.eat(b':') {
                    self.begin_block(label);
                    self.ssa.out.ignore(at.since(start));
                    start = at;
                }
            }
        }
        if !(start.is_done() || { start }.eat_word("uselistorder")) {
            if self.is_terminated {
                self.begin_block("");
            }
            self.ssa.current_block();
            self.is_terminated = TERMINATORS.contains(&self.instruction(start));
        }
    }

    fn begin_block(&mut self, label: &'t str) {
        if label.is_empty() || !std::ptr::eq(label, self.entry) {
            self.ssa.begin_block(label);
        }
        self.is_terminated = false;
    }

    fn end_function(&mut self, brace: &'t str) {
        self.ssa.end_function(brace);
        self.end_scope();
    }

    fn end_scope(&mut self) {
        self.ssa.end_scope(|name| self.unnamed.get(name.parse::<usize>().ok()?).copied());
        self.unnamed.clear();
    }

    fn global(&mut self, start: Scanner<'t>) {
        let mut at = start;
        let symbol = name(&mut at);
        let op = self.ssa.out.begin("global", symbol);
        self.ssa.out.symbol(op, symbol[1..].trim_matches('"'));
        while !at.is_done() {
            if let kind @ ("global" | "constant" | "alias" | "ifunc") = at.item() {
                self.ssa.out.attribute(op, "kind", kind);
                self.ssa.out.attribute(op, "type", ty(&mut at));
                break;
            }
        }
        // An initial value can be megabytes long, and is only searched for types.
        self.mention_undecoded_names(op, start.rest());
        self.ssa.end_op(op, start.rest().trim_end(), None);
    }

    /// Reads a definition's or a declaration's header, from after its first word.
    fn function(&mut self, start: Scanner<'t>, mut at: Scanner<'t>, has_body: bool) {
        self.ssa.cut_function(start.rest());
        self.end_scope();
        let op = self.ssa.out.begin(if has_body { "define" } else { "declare" }, start.rest());
        let before_name = at;
        while !at.is_done() && at.peek() != b'@' {
            at.item();
        }
        self.ssa.out.attribute(op, "returns", at.since(before_name));
        match name(&mut at) {
            "" => self.ssa.out.report(start.rest(), "the function has no name"),
            symbol => self.ssa.out.symbol(op, symbol[1..].trim_matches('"')),
        }
        let parameters = at.item();
        self.ssa.out.attribute(op, "parameters", parameters);
        let loc = self.header_location(&mut at);
        self.mention_header_types(op, at.since(start));
        if has_body {
            self.body(op, parameters, at, loc);
        } else {
            self.ssa.end_op(op, at.since(start), loc);
        }
    }

    /// Reads on to the brace that opens the body.
    fn header_location(&mut self, at: &mut Scanner<'t>) -> Option<Loc> {
        let mut loc = None;
        while !at.is_done() && at.peek() != b'{' {
            if at.eat_all("!dbg ") {
                loc = self.debug.location(name(at), &mut self.ssa.out.builder);
            } else if at.eat_word("prefix") || at.eat_word("prologue") {
                // Both the type and the constant may be in braces.
                ty(at);
                at.item();
            } else {
                at.item();
            }
        }
        loc
    }

    fn body(&mut self, op: Op, parameters: &'t str, mut at: Scanner<'t>, loc: Option<Loc>) {
        self.ssa.begin_function(op, at.rest(), loc);
        // The entry block holds the parameters, so it starts here, under the label that follows if one does.
        at.eat(b'{');
        let after = self.ssa.out.span(at.rest()).start as usize;
        let mut next = scan(&self.ssa.out.text[after..]);
        next.eat(b'{');
        let label = if next.peek() == b'"' { next.token() } else { next.take(0, is_name_byte) };
        self.entry = if next.eat(b':') { label } else { "" };
        self.ssa.begin_block(self.entry);
        self.is_terminated = false;
        let (mut list, mut next_number) = (scan(parameters), 0usize);
        while list.eat(b'(') || list.eat(b',') {
            let (ty, mut own_name) = (ty(&mut list), "");
            while !list.is_done() && !matches!(list.peek(), b',' | b')') {
                if list.peek() == b'%' { own_name = name(&mut list) } else { _ = list.item() }
            }
            if !ty.is_empty() {
                let ty = self.ssa.out.span(ty);
                let is_numbered = own_name.bytes().skip(1).all(|byte| byte.is_ascii_digit());
                self.unnamed.extend(self.ssa.argument(own_name, ty).filter(|_| is_numbered));
                if is_numbered {
                    let number = own_name.trim_start_matches('%').parse().unwrap_or(next_number);
                    next_number = number.saturating_add(1);
                }
            }
        }
        self.ssa.entry_number = self.entry.is_empty().then_some(next_number);
        // A short function can be written on one line.
        let rest = at.finish();
        let inside = rest.strip_suffix('}');
        self.in_body(scan(inside.unwrap_or(rest)));
        if let Some(inside) = inside {
            self.end_function(&rest[inside.len()..]);
        }
    }
}
