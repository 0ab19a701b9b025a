//! Machine IR, as `llc` prints it between passes: a function, its blocks, and an op for each instruction.
//!
//! Virtual registers are values. Physical registers, frame objects and the like stay text, and have no edges.

use std::iter::Peekable;

use smallvec::SmallVec;

use super::Reader;
use super::syntax::visit_local_names;
use crate::formats::scanner::{is_word_byte, run_length};

pub(super) const HEADER: &str = "# Machine code for function ";
const FOOTER: &str = "# End machine code for function ";

#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    BlockHeader,
    Successors,
    Instruction,
    DebugInstruction,
    /// A line before the first block, such as a frame object or the function's live-in registers.
    Preamble,
    Other,
}

fn classify_line(line: &str, is_in_block: bool) -> LineKind {
    if line.starts_with("bb.") {
        LineKind::BlockHeader
    } else if !is_in_block {
        LineKind::Preamble
    } else if line.starts_with("successors:") {
        LineKind::Successors
    } else if line.starts_with("DBG_") {
        LineKind::DebugInstruction
    } else if line.is_empty() || line.starts_with([';', '}']) || line.starts_with("liveins:") {
        LineKind::Other
    } else {
        LineKind::Instruction
    }
}

/// Splits off the slot index, such as `16B`, that starts a line during register allocation.
fn split_slot_index(line: &str) -> (&str, &str) {
    let digit_count = run_length(line, 0, |byte| byte.is_ascii_digit());
    let has_index = digit_count > 0 && line[digit_count..].starts_with('B');
    line.split_at(if has_index { digit_count + 1 } else { 0 })
}

/// Splits `%12.sub_32bit` into a virtual register and the rest; `None` for another name, such as `%bb.1`.
fn split_register(name: &str) -> Option<(&str, &str)> {
    let length = run_length(name, 1, |byte| byte.is_ascii_digit());
    (length > 1).then(|| name.split_at(length))
}

/// The first word that is not a flag such as `frame-setup` or `renamable`.
fn skip_flags(text: &str) -> Option<&str> {
    text.split_whitespace().find(|word| !word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'))
}

impl<'t> Reader<'t> {
    /// Reads the function that starts with the line `header`, through its footer.
    pub(super) fn read_machine_function(
        &mut self,
        header: &'t str,
        lines: &mut Peekable<impl Iterator<Item = &'t str>>,
    ) {
        self.ssa.cut_function(header);
        self.end_scope();
        let op = self.ssa.out.begin_named("mir.function", header);
        let title = header[HEADER.len()..].trim_end();
        let (symbol, properties) = title.rsplit_once(':').unwrap_or((title, ""));
        self.ssa.out.symbol(op, symbol);
        self.ssa.out.attribute(op, "properties", properties.trim_start());
        self.ssa.begin_function(op, &header[header.len()..], None);

        let (mut body, mut is_in_block) = (Vec::new(), false);
        while let Some(line) = lines.next_if(|line| !line.starts_with('#') && !line.starts_with("define ")) {
            let (slot_index, rest) = split_slot_index(line);
            self.ssa.out.ignore(slot_index);
            let kind = classify_line(rest.trim(), is_in_block);
            is_in_block |= kind == LineKind::BlockHeader;
            body.push((kind, rest.trim()));
        }
        for &(_, line) in body.iter().take_while(|(kind, _)| *kind == LineKind::Preamble) {
            visit_local_names(line, |name| {
                if let Some((register, _)) = split_register(name) {
                    self.ssa.mention(op, register);
                    self.ssa.out.ignore(register);
                }
            });
        }
        for block in body.chunk_by(|_, next| next.0 != LineKind::BlockHeader) {
            self.read_machine_block(block);
        }
        match lines.next_if(|line| line.starts_with(FOOTER)) {
            Some(footer) => self.ssa.end_function(footer),
            None => self.ssa.cut_function(lines.peek().copied().unwrap_or_default()),
        }
        // An `undef` operand names a register that nothing defines.
        self.ssa.reports_undefined = false;
        self.end_scope();
        self.ssa.reports_undefined = true;
    }

    fn read_machine_block(&mut self, lines: &[(LineKind, &'t str)]) {
        let last_instruction = lines.iter().rposition(|&(kind, _)| kind == LineKind::Instruction);
        let mut successors = SmallVec::<&str, 2>::new();
        for (index, &(kind, line)) in lines.iter().enumerate() {
            match kind {
                LineKind::BlockHeader => {
                    self.ssa
                        .begin_block(&line[..run_length(line, "bb.".len(), |byte| byte.is_ascii_digit())]);
                }
                LineKind::Successors => visit_local_names(line, |label| successors.push(label)),
                LineKind::Instruction if Some(index) == last_instruction => {
                    self.read_machine_instruction(line, &successors);
                }
                LineKind::Instruction => self.read_machine_instruction(line, &[]),
                LineKind::DebugInstruction => self.ssa.out.ignore(line),
                LineKind::Preamble | LineKind::Other => {}
            }
        }
    }

    fn read_machine_instruction(&mut self, line: &'t str, successors: &[&'t str]) {
        let has_results = skip_flags(line).is_some_and(|word| word.starts_with(['%', '$']));
        let (results, rest) = line.split_once(" = ").filter(|_| has_results).unwrap_or(("", line));
        let word = skip_flags(rest).filter(|word| !word.starts_with(['%', '$'])).unwrap_or(rest);
        let opcode = &word[..run_length(word, 0, is_word_byte)];
        let op = self.ssa.out.begin_named(&["mir.", opcode].concat(), line);
        self.ssa.out.attribute(op, "display", rest.split(';').next().unwrap_or(rest));
        // Operands come first, since an instruction may read the register that it assigns.
        for (text, is_result) in [(rest, false), (results, true)] {
            visit_local_names(text, |name| {
                let Some((register, subregister)) = split_register(name) else {
                    return self.ssa.out.mention_text(op, name);
                };
                if !subregister.is_empty() {
                    self.ssa.out.mention_text(op, subregister);
                }
                if is_result {
                    self.ssa.assign(op, register, Default::default());
                } else {
                    self.ssa.operand(register);
                }
            });
        }
        for label in successors {
            self.ssa.successor(label, 0);
        }
        self.ssa.end_op(op, line, None);
    }
}
