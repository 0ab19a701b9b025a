//! Finds the IR in a dump, and the parts in the IR, without parsing it.
//!
//! The printer's layout is enough: aliases and the dumped op start in the first column, and an op's
//! closing brace is indented as its first line is.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::formats::mlir::{TokenKind, tokens};
use crate::series::grammar::INDENT;
use crate::series::{Body, Part};

const MODULE: &str = "builtin.module";
/// How deep parts are looked for.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    BeforeOp,
    InOp,
    AfterOp,
    InResources,
}

#[derive(Default)]
struct Outline {
    parts: Vec<Part>,
    /// The parts whose closing brace has not come, and whether each can hold other parts.
    open: Vec<(usize, bool)>,
    /// The lines that are not IR.
    strays: Vec<Range<usize>>,
    has_aliases: bool,
    ends_in_resources: bool,
    end: usize,
}

pub(super) fn read(text: &str) -> Body<'_> {
    let mut outline = Outline::of(text);
    if outline.parts.is_empty() {
        return Body { rest: text, is_cut: true, ..Body::default() };
    }
    let mut body = Body { text: text[..outline.end].into(), rest: &text[outline.end..], ..Body::default() };
    if !outline.strays.is_empty() {
        let (mut ir, mut kept) = (String::new(), 0);
        for stray in outline.strays.iter().filter(|stray| stray.start < outline.end) {
            ir.extend([&text[kept..stray.start], "\n"]);
            body.interruptions += &text[stray.clone()];
            kept = stray.end;
        }
        ir += &text[kept..outline.end];
        outline = Outline::of(&ir);
        body.text = ir.into();
    }
    body.is_cut = !outline.open.is_empty() || outline.ends_in_resources;
    body.is_whole = outline.has_aliases && outline.parts[0].is_module;
    body.parts = outline.parts;
    for part in body.parts.iter_mut().filter(|part| part.symbol.is_none() && !part.is_module) {
        part.mentions = symbols_in(&body.text[part.span.clone()]);
    }
    body
}

impl Outline {
    fn of(text: &str) -> Self {
        let (mut outline, mut stage, mut start) = (Self::default(), Stage::BeforeOp, 0);
        let mut lines_read = 0;
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        for (end, number) in ends.chain((!text.ends_with('\n')).then_some(text.len())).zip(0..) {
            let span = std::mem::replace(&mut start, end)..end;
            let line = &text[span.clone()];
            let is_ir = match stage {
                Stage::InOp => outline.line_of_op(line, span.clone(), number),
                Stage::InResources => true,
                _ if line.trim().is_empty() => continue,
                _ if alias_defined(line).is_some() => {
                    outline.has_aliases = true;
                    true
                }
                Stage::AfterOp if line.starts_with("{-#") => true,
                Stage::AfterOp => break,
                Stage::BeforeOp => {
                    line.starts_with("//") || outline.begin_part(line, span.clone(), number, 0)
                }
            };
            if !is_ir {
                outline.strays.push(span);
                continue;
            }
            (outline.end, lines_read) = (end, number + 1);
            stage = match stage {
                Stage::InResources if !line.starts_with("#-}") => stage,
                Stage::AfterOp if line.starts_with("{-#") && !line.trim_end().ends_with("#-}") => {
                    Stage::InResources
                }
                _ if outline.parts.is_empty() => Stage::BeforeOp,
                _ if outline.open.is_empty() => Stage::AfterOp,
                _ => Stage::InOp,
            };
        }
        outline.ends_in_resources = stage == Stage::InResources;
        for &(index, _) in &outline.open {
            let part = &mut outline.parts[index];
            (part.span.end, part.inner_end, part.lines.end) = (outline.end, outline.end, lines_read);
        }
        outline
    }

    /// Takes a line inside the dumped op, and returns whether it is IR.
    fn line_of_op(&mut self, line: &str, span: Range<usize>, number: u32) -> bool {
        let &(innermost, holds_parts) = self.open.last().expect("the dumped op is open");
        let (own, inner) = self.parts[innermost].indents;
        let indent = line.bytes().take(inner + 1).take_while(|&byte| byte == b' ').count();
        match line.as_bytes().get(indent) {
            Some(b'}') if indent == own && !opens_region(line) => {
                let part = &mut self.parts[innermost];
                (part.span.end, part.inner_end, part.lines.end) = (span.end, span.start, number + 1);
                // Generic syntax prints the attributes that are no properties after the body.
                if part.symbol.is_none() && line[indent..].starts_with("})") {
                    part.symbol = symbol(line, true).0;
                }
                self.open.pop();
            }
            None | Some(b'}' | b'^' | b'%' | b'\n') => {}
            _ if indent == 0 => return false,
            _ if indent == inner && holds_parts => _ = self.begin_part(&line[indent..], span, number, indent),
            _ => {}
        }
        true
    }

    /// Adds the part that starts on a line, and returns whether there is one.
    fn begin_part(&mut self, line: &str, span: Range<usize>, number: u32, indent: usize) -> bool {
        let Some((kind, rest)) = op_name(line) else { return false };
        let (symbol, is_function) = symbol(rest, line.starts_with('"'));
        let has_body = opens_region(line);
        if !has_body && symbol.is_none() && !(indent == 0 && rest.contains('{')) {
            return false;
        }
        let is_module = kind == MODULE;
        let depth = self.open.len();
        if has_body {
            let holds_parts =
                (kind.ends_with("module") || symbol.is_some() && !is_function) && depth < MAX_DEPTH;
            self.open.push((self.parts.len(), holds_parts));
        }
        self.parts.push(Part {
            depth: depth as u32,
            kind: kind.into(),
            symbol,
            is_module,
            inner_end: span.end,
            span,
            indents: (indent, indent + INDENT),
            lines: number..number + 1,
            mentions: Vec::new(),
        });
        true
    }
}

fn opens_region(line: &str) -> bool {
    line.trim_end().ends_with('{')
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$-".contains(c)
}

/// The name that a text starts with, and its sigil, if that is an alias's.
pub(super) fn leading_alias(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(['#', '!'])?.trim_start_matches(is_name_character);
    Some(&text[..text.len() - rest.len()])
}

/// The alias that a line defines, with its sigil.
pub(super) fn alias_defined(line: &str) -> Option<&str> {
    leading_alias(line).filter(|alias| line[alias.len()..].starts_with(" = "))
}

/// The full name of the op that a line starts with, and what follows the name.
fn op_name(line: &str) -> Option<(&str, &str)> {
    let text = line.strip_prefix('"').unwrap_or(line);
    let rest = text.trim_start_matches(is_name_character);
    let name = match &text[..text.len() - rest.len()] {
        "module" => MODULE,
        "func" => "func.func",
        name => name,
    };
    (name.trim_matches('.').contains('.') && rest.starts_with([' ', '"', '('])).then_some((name, rest))
}

/// The symbol that an op defines, given the text after its name, and whether it is a function's.
fn symbol(text: &str, is_generic: bool) -> (Option<String>, bool) {
    let unquoted = |name: &str| name.trim_start_matches('@').trim_matches('"').to_owned();
    if is_generic {
        let name = text.split_once("sym_name = \"").and_then(|(_, rest)| rest.split('"').next());
        return (name.map(unquoted), text.contains("function_type"));
    }
    // Keywords, strings and attribute dictionaries may come before the symbol.
    let mut brace_depth = 0_usize;
    for (kind, token) in tokens(text) {
        match kind {
            TokenKind::Punctuation(b'{') => brace_depth += 1,
            TokenKind::Punctuation(b'}') if brace_depth > 0 => brace_depth -= 1,
            _ if brace_depth > 0 => {}
            TokenKind::Word | TokenKind::String => {}
            TokenKind::Symbol => {
                return (Some(unquoted(&text[token.clone()])), text[token.end..].starts_with('('));
            }
            _ => break,
        }
    }
    (None, false)
}

fn symbols_in(text: &str) -> Vec<String> {
    let name = |rest: &str| rest[..rest.find(|c| !is_name_character(c)).unwrap_or(rest.len())].to_owned();
    text.split('@').skip(1).map(name).collect::<BTreeSet<_>>().into_iter().collect()
}
