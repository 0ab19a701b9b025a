//! Prints a SPIR-V binary as assembly text, one instruction a line.
//!
//! `rspirv` knows the operands of each instruction. It is given one instruction at a time, whose length
//! has been checked, so that one that it does not know costs only that one.

use std::fmt::Write;

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::grammar::{
    ExtInstOp, INSTRUCTION_TABLE, InstructionTable, LogicalOperand, OperandKind, OperandQuantifier,
    ext_inst_table,
};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::friendly::{Friendly, string};
use crate::formats::error::DecodeError;
use crate::input::MAX_BYTES;
use crate::ir::Span;

const HEADER_WORDS: usize = 5;
/// Disassembly stops after this many instructions that cannot be decoded.
const MAX_FAULTS: usize = 100;

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// The text of a binary.
pub(super) struct Disassembly {
    pub text: String,
    /// The ranges of `text` at which the binary is at fault, each with a message.
    pub faults: Vec<(Span, String)>,
    /// A hash of the bytes after the last instruction that was printed, if there are any.
    pub unread_hash: Option<u64>,
}

pub(super) fn disassemble(bytes: &[u8]) -> Result<Disassembly, DecodeError> {
    let decode = if bytes[0] == MAGIC_NUMBER as u8 { u32::from_le_bytes } else { u32::from_be_bytes };
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| decode(word)).collect();
    let [_, version, generator, bound, schema, ..] = words[..] else {
        return Err(DecodeError {
            offset: bytes.len(),
            reason: "the file ends within the SPIR-V header".into(),
        });
    };
    let (major, minor) = (version >> 16 & 0xFF, version >> 8 & 0xFF);
    let text = format!(
        "; SPIR-V\n; Version: {major}.{minor}\n; Generator: {generator:#010x}\n; Bound: {bound}\n; Schema: {schema}\n"
    );
    let mut printer = Printer { text, scratch: words[..HEADER_WORDS].to_vec(), ..Printer::default() };
    for (_, instruction) in instructions(&words) {
        Op::from_u32(instruction[0] & 0xFFFF)
            .into_iter()
            .for_each(|op| printer.friendly.learn(op, &instruction[1..]));
    }
    let (mut faults, mut end) = (Vec::new(), HEADER_WORDS);
    for (start, instruction) in instructions(&words) {
        let line_start = printer.text.len();
        if let Err(cause) = printer.instruction(instruction) {
            for word in &instruction[1..] {
                printer.literal(format_args!("!{word:#x}"));
            }
            faults.push((
                Span::new(line_start, printer.text.len()),
                format!("at offset {}: {cause}", 4 * start),
            ));
        }
        printer.text.push('\n');
        end = start + instruction.len();
        if faults.len() == MAX_FAULTS || printer.text.len() as u64 > MAX_BYTES {
            break;
        }
    }
    if 4 * end < bytes.len() {
        let cause = match words.get(end).map(|word| word >> 16) {
            Some(0) => "an instruction has a length of 0",
            Some(length) if end + length as usize <= words.len() => {
                "the rest is not read, since a limit was passed"
            }
            _ => "the file ends within an instruction",
        };
        if end == HEADER_WORDS {
            return Err(DecodeError { offset: 4 * end, reason: cause.into() });
        }
        let last = printer.text.len() - 1;
        faults.push((Span::new(last, last), format!("at offset {}: {cause}", 4 * end)));
    }
    let unread_hash = (4 * end < bytes.len()).then(|| xxh3_64(&bytes[4 * end..]));
    Ok(Disassembly { text: printer.text, faults, unread_hash })
}

/// The index of each whole instruction's first word, and its words.
fn instructions(words: &[u32]) -> impl Iterator<Item = (usize, &[u32])> {
    let at = |start: usize| {
        let length = (*words.get(start)? >> 16) as usize;
        Some((start, words.get(start..start + length).filter(|_| length > 0)?))
    };
    std::iter::successors(at(HEADER_WORDS), move |&(start, instruction)| at(start + instruction.len()))
}

/// Whether an instruction's `count` words are complete, and the last `ids` of them are ids. Most are so,
/// and need no parser.
fn are_plain_ids(operands: &[LogicalOperand], count: usize, ids: usize) -> bool {
    let repeated = operands.last().filter(|last| last.quantifier == OperandQuantifier::ZeroOrMore);
    let is_id = |index| {
        operands.get(index).or(repeated).is_some_and(|it: &LogicalOperand| it.kind == OperandKind::IdRef)
    };
    (count - ids..count).all(is_id)
        && operands.get(count).is_none_or(|next| next.quantifier != OperandQuantifier::One)
}

#[derive(Default)]
struct Printer {
    text: String,
    friendly: Friendly,
    /// The type of each value whose literals take two words.
    wide_values: FxHashMap<u32, u32>,
    extensions: FxHashMap<u32, &'static InstructionTable<ExtInstOp>>,
    /// A header, and after it the instruction that is being decoded.
    scratch: Vec<u32>,
}

impl Printer {
    fn id(&mut self, id: u32) {
        self.text.push(' ');
        self.friendly.write_id(id, &mut self.text);
    }

    fn literal(&mut self, literal: impl std::fmt::Display) {
        _ = write!(self.text, " {literal}");
    }

    /// Prints as much of an instruction as can be decoded.
    fn instruction(&mut self, words: &[u32]) -> Result<(), String> {
        let number = words[0] & 0xFFFF;
        let Some(grammar) = INSTRUCTION_TABLE.lookup_opcode(number) else {
            _ = write!(self.text, "OpUnknown {number}");
            return Err(format!("opcode {number} is not known"));
        };
        let mut rest = &words[1..];
        let [ty, result] = [OperandKind::IdResultType, OperandKind::IdResult].map(|kind| {
            let is_present = grammar.operands.iter().take(2).any(|operand| operand.kind == kind);
            is_present.then(|| rest.split_off_first().copied()).flatten()
        });
        if let Some(result) = result {
            self.friendly.write_id(result, &mut self.text);
            self.text.push_str(" = ");
        }
        self.text.extend(["Op", grammar.opname]);
        ty.into_iter().for_each(|ty| self.id(ty));
        self.wide_values.extend(result.zip(ty.filter(|&ty| self.friendly.literal_words(ty) > 1)));
        let malformed = || format!("the operands of Op{} cannot be decoded", grammar.opname);
        // The layout of these depends on other instructions.
        match (grammar.opcode, rest) {
            (Op::Constant | Op::SpecConstant, [_] | [_, _]) => {
                self.literal(self.friendly.number(ty.unwrap_or(0), rest))
            }
            (Op::Switch, &[selector, default, ref cases @ ..]) => {
                self.switch(selector, default, cases).ok_or_else(malformed)?
            }
            (Op::ExtInst, &[set, number, ref operands @ ..]) => self.extended(set, number, operands),
            (Op::SpecConstantOp, &[number, ref operands @ ..]) => {
                self.specialised(number, operands).ok_or_else(malformed)?
            }
            (Op::Constant | Op::SpecConstant | Op::Switch | Op::SpecConstantOp, _) => return Err(malformed()),
            _ if are_plain_ids(grammar.operands, words.len() - 1, rest.len()) => {
                rest.iter().for_each(|&id| self.id(id))
            }
            (opcode, _) => {
                if opcode == Op::ExtInstImport {
                    self.extensions.extend(result.zip(ext_inst_table(&string(rest))));
                }
                self.decode(words)
                    .ok_or_else(malformed)?
                    .operands
                    .iter()
                    .for_each(|operand| self.operand(operand));
            }
        }
        Ok(())
    }

    fn decode(&mut self, words: &[u32]) -> Option<Instruction> {
        self.scratch.truncate(HEADER_WORDS);
        self.scratch.extend_from_slice(words);
        let mut only = Only(None);
        parse_words(&self.scratch, &mut only).ok().and(only.0)
    }

    fn operand(&mut self, operand: &Operand) {
        match operand {
            Operand::IdRef(id) | Operand::IdScope(id) | Operand::IdMemorySemantics(id) => self.id(*id),
            Operand::LiteralString(text) => {
                self.literal(format_args!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
            }
            other => self.literal(other.disassemble()),
        }
    }

    fn switch(&mut self, selector: u32, default: u32, cases: &[u32]) -> Option<()> {
        self.id(selector);
        self.id(default);
        let wide = self.wide_values.get(&selector).copied();
        let case_length = if wide.is_some() { 3 } else { 2 };
        for case in cases.chunks_exact(case_length) {
            self.literal(
                wide.map_or_else(|| (case[0] as i32).to_string(), |ty| self.friendly.number(ty, &case[..2])),
            );
            self.id(case[case.len() - 1]);
        }
        cases.len().is_multiple_of(case_length).then_some(())
    }

    fn extended(&mut self, set: u32, number: u32, operands: &[u32]) {
        self.id(set);
        let grammar = self.extensions.get(&set).and_then(|table| table.lookup_opcode(number));
        match grammar {
            Some(grammar) => self.literal(grammar.opname),
            None => self.literal(number),
        }
        let kinds = grammar.map_or(&[][..], |grammar| grammar.operands);
        for (index, &word) in operands.iter().enumerate() {
            match kinds.get(index).or(kinds.last()).map(|operand| operand.kind) {
                None | Some(OperandKind::IdRef | OperandKind::PairIdRefIdRef) => self.id(word),
                Some(_) => self.literal(word),
            }
        }
    }

    /// Prints the operation inside an `OpSpecConstantOp`, whose operands are ids and then literals.
    fn specialised(&mut self, number: u32, operands: &[u32]) -> Option<()> {
        let grammar = INSTRUCTION_TABLE.lookup_opcode(number)?;
        self.literal(grammar.opname);
        for (index, &word) in operands.iter().enumerate() {
            match grammar.operands.get(index + 2).or(grammar.operands.last())?.kind {
                OperandKind::IdRef => self.id(word),
                _ => self.literal(word),
            }
        }
        Some(())
    }
}

/// Keeps the one instruction that a parser finds.
struct Only(Option<Instruction>);

impl Consumer for Only {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.0 = Some(instruction);
        ParseAction::Continue
    }
}
