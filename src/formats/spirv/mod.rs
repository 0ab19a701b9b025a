//! SPIR-V assembly text. A binary is disassembled first.
//!
//! Every instruction is an op, but for those that make up a function's frame: labels, parameters and
//! its end. Names and decorations also become attributes of what they describe.

mod binary;
mod friendly;
mod instruction;
mod types;

use rustc_hash::FxHashMap;

use super::emitter::Emitter;
use super::error::Error;
use super::literal;
use super::reader::{self, Detector};
use super::recorded::Recorded;
use super::scanner::{Scanner, run_length, string_or_comment};
use super::ssa::Ssa;
use super::token::{TokenKind, tokenize_with};
use crate::input::Source;
use crate::ir::{
    Builder, Loc, LocationData, Mention, Module, Op, Piece, Progress, Span, UndecodedKind, UndecodedPart,
};
use binary::{Disassembly, disassemble, is_binary};
use instruction::Instruction;
use types::Types;

const FORMAT_NAME: &str = "SPIR-V";

pub(super) static TEXT_READER: reader::Reader = reader::Reader {
    format_name: FORMAT_NAME,
    file_extensions: &["spvasm"],
    detector: Detector::Line(is_sign),
    read: |source, _, progress| SYNTAX.finish_module(read(&source.text, progress), source, progress),
    tokenize_line: |line| tokenize_with(line, match_token),
};

pub(super) static BINARY_READER: reader::Reader = reader::Reader {
    format_name: FORMAT_NAME,
    file_extensions: &["spv"],
    detector: Detector::Bytes(is_binary),
    read: |source, _, progress| read_binary(source, progress),
    tokenize_line: |line| tokenize_with(line, match_token),
};

static SYNTAX: Recorded = Recorded {
    format_name: FORMAT_NAME,
    parse_constant: literal::parse_for_op,
    piece: |text| match text.as_bytes() {
        [b'%', ..] => Some((Piece::Local, run_length(text, 1, is_token_byte))),
        // The version is part of a binary, and a disassembly shows it only in this comment.
        [b';', b' ', b'V', ..] if text.starts_with(VERSION_COMMENT) => {
            Some((Piece::Literal, run_length(text, VERSION_COMMENT.len(), is_token_byte)))
        }
        _ => string_or_comment(text, Some(b';')),
    },
};

const VERSION_COMMENT: &str = "; Version: ";

fn match_token(text: &str) -> Option<(TokenKind, usize)> {
    match text.as_bytes() {
        [b';', ..] => Some((TokenKind::Comment, text.len())),
        [b'%', ..] => Some((TokenKind::Value, run_length(text, 1, is_token_byte))),
        _ => None,
    }
}

fn read_binary(source: Source, progress: &Progress) -> Result<Module, Error> {
    let bytes = source.binary.as_deref().unwrap_or_default();
    let Disassembly { text, faults, unread_hash } =
        disassemble(bytes).map_err(|cause| cause.into_error(&source))?;
    let builder = read(&text, progress);
    let mut module = SYNTAX.finish_module(builder, Source::new(source.name, text), progress)?;
    module.add_faults(faults);
    if let Some(content_hash) = unread_hash {
        module.set_undecoded_parts(vec![UndecodedPart {
            op: None,
            kind: UndecodedKind::Trailer,
            content_hash,
        }]);
    }
    Ok(module)
}

fn is_sign(line: &str) -> bool {
    let mut at = Scanner::new(line, Some(b';'));
    match head(&mut at) {
        Some(("", opcode)) => matches!(opcode, "Capability" | "MemoryModel" | "EntryPoint"),
        other => other.is_some(),
    }
}

fn read(text: &str, progress: &Progress) -> Builder {
    let (types, notes, first_named, strings, parameters, loc) = Default::default();
    let mut reader = Reader {
        ssa: Ssa::new(Emitter::new(text, "spirv.")),
        types,
        notes,
        first_named,
        strings,
        parameters,
        loc,
        function: None,
    };
    let (mut at, mut arguments) = (Scanner::new(text, Some(b';')), Vec::new());
    while !at.is_done() && reader.ssa.out.proceeds(at.rest(), progress) {
        let start = at;
        let Some((result, opcode)) = head(&mut at) else {
            at = start;
            reader.ssa.out.report(at.line(), "expected an instruction, found {}");
            continue;
        };
        arguments.clear();
        // An instruction can go on over several lines, so it ends where the next one starts.
        while !at.is_done() && !starts_instruction(at) {
            let argument = match at.peek() {
                b'"' => at.string(0).unwrap_or_else(|| {
                    reader.ssa.out.report(&at.rest()[..1], "the string is not closed");
                    at.line()
                }),
                byte if is_token_byte(byte) => at.take(1, is_token_byte),
                _ => at.token(),
            };
            arguments.push(argument);
        }
        reader.instruction(Instruction { text: at.since(start), result, opcode, arguments: &arguments });
    }
    reader.ssa.finish()
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_graphic() && !matches!(byte, b';' | b'"' | b'=')
}

fn starts_instruction(mut at: Scanner<'_>) -> bool {
    let starts_line = at.gap().bytes().any(|byte| matches!(byte, b'\n' | b'\r'));
    starts_line && head(&mut at).is_some()
}

/// Takes the start of an instruction: its result, which may be empty, and its opcode without `Op`.
fn head<'t>(at: &mut Scanner<'t>) -> Option<(&'t str, &'t str)> {
    let result = if at.peek() == b'%' { at.take(1, is_token_byte) } else { "" };
    if !result.is_empty() && !at.eat(b'=') {
        return None;
    }
    let opcode = at.word().strip_prefix("Op")?;
    opcode.starts_with(|c: char| c.is_ascii_uppercase()).then_some((result, opcode))
}

struct Reader<'t> {
    ssa: Ssa<'t>,
    types: Types<'t>,
    /// For each id, its name and decorations, which come before its definition.
    notes: FxHashMap<&'t str, Notes<'t>>,
    /// The first id with each name.
    first_named: FxHashMap<&'t str, &'t str>,
    strings: FxHashMap<&'t str, &'t str>,
    /// The parameters that wait for the function's first block.
    parameters: Vec<(&'t str, Span)>,
    /// What the last `OpLine` said.
    loc: Option<Loc>,
    /// The last `OpFunction`.
    function: Option<Op>,
}

#[derive(Default)]
struct Notes<'t> {
    name: &'t str,
    /// An earlier id has that name too.
    is_namesake: bool,
    decorations: Vec<(&'t str, &'t str)>,
}

impl<'t> Reader<'t> {
    fn instruction(&mut self, instruction: Instruction<'_, 't>) {
        let Instruction { text, result, opcode, mut arguments } = instruction;
        let (mut ty, mut type_id) = (Span::default(), None);
        if !result.is_empty() && opcode.starts_with("Type") {
            self.types.define(instruction, name_of(&self.notes, result), &mut self.ssa.out);
        } else if let Some(known) =
            arguments.first().filter(|_| !result.is_empty()).and_then(|id| self.types.get(id))
        {
            ty = known;
            type_id = arguments.split_off_first().copied();
        }
        match opcode {
            "Function" => return self.function(instruction),
            "FunctionParameter" => return self.add_parameter(result, ty, type_id),
            "Label" if self.ssa.in_function() => {
                self.loc = None;
                self.ssa.begin_block(result);
                self.ssa.out.ignore(result);
                if let Some(block) = self.ssa.current_block() {
                    self.ssa.declare(result, Mention::Block(block));
                }
                for (name, ty) in self.parameters.drain(..) {
                    self.ssa.argument(name, ty);
                }
                return;
            }
            "FunctionEnd" if self.ssa.in_function() => return self.ssa.end_function(text),
            "Label" | "FunctionEnd" => return self.ssa.out.report(text, "{} is outside any function"),
            "Line" | "NoLine" => return self.line(text, arguments),
            _ => {}
        }
        self.ssa.current_block();
        let op = self.ssa.out.begin(opcode, text);
        if let Some(type_id) = type_id {
            self.ssa.mention(op, type_id);
        }
        self.arguments(op, Instruction { arguments, ..instruction });
        if !result.is_empty() {
            self.ssa.result(op, result, ty);
            self.annotate(op, result);
        }
        self.ssa.end_op(op, text, self.loc);
    }

    fn function(&mut self, Instruction { text, result, arguments, .. }: Instruction<'_, 't>) {
        self.ssa.cut_function(text);
        self.parameters.clear();
        let op = self.ssa.out.begin("Function", text);
        self.ssa.out.symbol(op, name_of(&self.notes, result));
        self.annotate(op, result);
        self.mention_ids(op, arguments);
        self.ssa.declare(result, Mention::Op(op));
        self.function = Some(op);
        self.ssa.begin_function(op, &text[text.len()..], self.loc);
    }

    fn add_parameter(&mut self, name: &'t str, ty: Span, type_id: Option<&'t str>) {
        self.parameters.push((name, ty));
        self.ssa.out.ignore(name);
        if let (Some(function), Some(type_id)) = (self.function, type_id) {
            self.ssa.mention(function, type_id);
            self.ssa.out.ignore(type_id);
        }
    }

    fn mention_ids(&mut self, op: Op, arguments: &[&'t str]) {
        for id in arguments.iter().filter(|argument| argument.starts_with('%')) {
            self.ssa.mention(op, id);
        }
    }

    fn add_phi_pairs(&mut self, op: Op, pairs: &[[&'t str; 2]]) {
        for (index, &[value, label]) in pairs.iter().enumerate() {
            self.ssa.operand(value);
            self.ssa.out.attribute(op, "from", label);
            self.ssa.add_phi_pair(op, value, Some(index), label);
            self.ssa.out.ignore(value);
            self.ssa.out.ignore(label);
        }
    }

    fn line(&mut self, text: &'t str, arguments: &[&'t str]) {
        self.loc = None;
        // Further arguments are lines that could not be read.
        if arguments.len() <= 3 {
            self.ssa.out.ignore(text);
        }
        if let [file, line, column] = *arguments {
            let file = self.ssa.out.span(self.strings.get(file).unwrap_or(&file));
            let location = LocationData::File(file, line.parse().unwrap_or(0), column.parse().unwrap_or(0));
            self.loc = Some(self.ssa.out.builder.add_location(location));
        }
    }

    fn annotate(&mut self, op: Op, id: &str) {
        let Some(notes) = self.notes.get_mut(id) else { return };
        let name = (!notes.name.is_empty()).then_some(("name", notes.name));
        name.into_iter()
            .chain(notes.decorations.drain(..))
            .for_each(|(key, value)| self.ssa.out.attribute(op, key, value));
    }

    fn arguments(&mut self, op: Op, Instruction { result, opcode, arguments, .. }: Instruction<'_, 't>) {
        if let ("Phi", (pairs, [])) = (opcode, arguments.as_chunks())
            && arguments.iter().all(|argument| argument.starts_with('%'))
        {
            return self.add_phi_pairs(op, pairs);
        }
        let out = &mut self.ssa.out;
        let mut operands = arguments;
        match (opcode, arguments) {
            ("Name", &[id, name]) | ("EntryPoint", &[_, id, name, ..]) => {
                let notes = self.notes.entry(id).or_default();
                notes.name = name.trim_matches('"');
                notes.is_namesake = *self.first_named.entry(notes.name).or_insert(id) != id;
                operands = &[];
            }
            ("Decorate" | "DecorateId" | "DecorateString", &[id, decoration, ref values @ ..]) => {
                let value =
                    values.first().zip(values.last()).map_or("", |(first, last)| out.join(first, last));
                self.notes.entry(id).or_default().decorations.push((decoration, value));
                operands = &[];
            }
            ("MemberName" | "MemberDecorate" | "ExecutionMode" | "ExecutionModeId", _) => operands = &[],
            ("String", &[text]) => _ = self.strings.insert(result, text.trim_matches('"')),
            ("Constant" | "SpecConstant", &[value]) => self.types.constant(result, value),
            ("FunctionCall", &[callee, ref passed @ ..]) => {
                out.attribute(op, "callee", name_of(&self.notes, callee));
                operands = passed;
            }
            ("ExtInst", &[_, name, ref passed @ ..]) => {
                out.attribute(op, "display", name);
                operands = passed;
            }
            ("SelectionMerge" | "LoopMerge", _) => {
                let labels = arguments.iter().take_while(|argument| argument.starts_with('%'));
                ["merge", "continue"]
                    .into_iter()
                    .zip(labels)
                    .for_each(|(key, label)| out.attribute(op, key, label));
                operands = &[];
            }
            _ => {}
        }
        self.mention_ids(op, &arguments[..arguments.len() - operands.len()]);
        for (index, &argument) in operands.iter().enumerate() {
            match opcode {
                _ if !argument.starts_with('%') => self.ssa.out.attribute(op, "value", argument),
                _ if opcode.starts_with("Branch") && !self.ssa.in_function() => {
                    self.ssa.mention(op, argument)
                }
                "Branch" => self.ssa.successor(argument, 0),
                "BranchConditional" | "Switch" if index > 0 => self.ssa.successor(argument, 0),
                _ => self.ssa.operand(argument),
            }
        }
    }
}

/// What to call a function or a type: its id, or its name if the id is a mere number and the name is its alone.
fn name_of<'t>(notes: &FxHashMap<&'t str, Notes<'t>>, id: &'t str) -> &'t str {
    let own = id.trim_start_matches('%');
    let given = notes
        .get(id)
        .filter(|notes| !notes.is_namesake)
        .map(|notes| notes.name)
        .filter(|name| !name.is_empty());
    given.filter(|_| own.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(own)
}
