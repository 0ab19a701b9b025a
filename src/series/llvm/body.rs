//! Finds the IR between two headers, and the functions in it. LLVM's printer makes each line's kind plain.

use std::borrow::Cow;

use super::loops::label;
use crate::formats::mlir::unescaped;
use crate::series::{Body, Part};

/// The kind of every part but a module.
pub(super) const FUNCTION: &str = "function";
const MACHINE_CODE_START: &str = "# Machine code for function ";
const MACHINE_CODE_END: &str = "# End machine code for function ";
/// How the first line of a crash report starts.
const CRASH_PREFIXES: &[&str] = &[
    "LLVM ERROR:",
    "PLEASE submit a bug report",
    "Stack dump:",
    "UNREACHABLE executed",
    "fatal error: error in backend",
];

/// What was dumped, as its first line tells.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Module,
    Function,
    MachineFunction,
    Loop,
}

fn find_unit(line: &str) -> Option<Unit> {
    let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    if has_prefix(&["; ModuleID", "source_filename ="]) {
        Some(Unit::Module)
    } else if has_prefix(&["define ", "declare "]) {
        Some(Unit::Function)
    } else if has_prefix(&["; Preheader:", "; Loop:"]) {
        Some(Unit::Loop)
    } else if has_prefix(&[MACHINE_CODE_START]) {
        Some(Unit::MachineFunction)
    } else {
        None
    }
}

fn is_ir(line: &str, in_function: bool) -> bool {
    match line.as_bytes().first() {
        Some(b';') => true,
        Some(b' ' | b'}') => in_function,
        _ if in_function => label(line).is_some(),
        Some(b'@' | b'%' | b'$' | b'!' | b'^') => line.contains(" = "),
        Some(b'#') => false,
        _ => {
            find_unit(line).is_some()
                || ["target ", "attributes #", "module asm ", "uselistorder"]
                    .iter()
                    .any(|start| line.starts_with(start))
        }
    }
}

fn is_crash_report(line: &str) -> bool {
    !line.starts_with([' ', ';', '@', '!', '%'])
        && (CRASH_PREFIXES.iter().any(|prefix| line.starts_with(prefix))
            || line.contains(": Assertion `")
            || line.starts_with("Assertion failed: "))
}

/// The symbol that the first line of a function defines.
pub(super) fn read_symbol(header: &str) -> Option<String> {
    if let Some(rest) = header.strip_prefix(MACHINE_CODE_START) {
        return Some(rest.rsplit_once(':')?.0.into());
    }
    let (_, name) = header.split_once('@')?;
    let name = match name.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next()?,
        None => name.split('(').next()?,
    };
    // Headers have the name as it is. The escapes are those of MLIR.
    Some(unescaped(name).into())
}

/// Collects the lines of IR. Other lines between them are left blank, so that line numbers stay.
#[derive(Default)]
struct Collector {
    text: String,
    interruptions: String,
    functions: Vec<Part>,
    in_function: bool,
    /// The end of the last line of IR in the input, and the number of lines up to there.
    end: usize,
    line_count: u32,
}

impl Collector {
    /// Adds `line`, which starts at `offset` in `input`.
    fn add_line(&mut self, input: &str, offset: usize, line: &str, unit: Unit) {
        for skipped in input[self.end..offset].split_inclusive('\n') {
            if !skipped.trim().is_empty() {
                self.interruptions += skipped;
            }
            self.text.push('\n');
            self.line_count += 1;
        }
        if !self.in_function && matches!(find_unit(line), Some(Unit::Function | Unit::MachineFunction)) {
            self.functions.push(Part {
                depth: u32::from(unit == Unit::Module),
                kind: FUNCTION.into(),
                symbol: read_symbol(line),
                span: self.text.len()..self.text.len(),
                lines: self.line_count..self.line_count,
                ..Part::default()
            });
            self.in_function = true;
        }
        self.text += line;
        self.line_count += 1;
        self.end = offset + line.len();
        if self.in_function
            && let Some(function) = self.functions.last_mut()
        {
            function.span.end = self.text.len();
            function.inner_end = self.text.len();
            function.lines.end = self.line_count;
            self.in_function = match unit {
                Unit::MachineFunction => !line.starts_with(MACHINE_CODE_END),
                _ => !line.starts_with('}') && !line.starts_with("declare "),
            };
        }
    }
}

/// Reads a dump. `has_several_functions` says that the header names a component of the call graph.
pub(super) fn read(text: &str, has_several_functions: bool) -> Body<'_> {
    let Some(unit) = text.lines().take_while(|line| !is_crash_report(line)).find_map(find_unit) else {
        let has_crash = text.lines().any(is_crash_report);
        return Body { rest: strip_notes(text), is_bare: true, has_crash, ..Body::default() };
    };
    let is_function_dump = matches!(unit, Unit::Function | Unit::MachineFunction);
    let mut collector = Collector { text: String::with_capacity(text.len()), ..Collector::default() };
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if is_function_dump && !collector.in_function && !collector.functions.is_empty() {
            let is_next_function =
                find_unit(line) == Some(Unit::Function) || line.starts_with("; Function Attrs:");
            if !has_several_functions || !(is_next_function || line.trim().is_empty()) {
                break;
            }
        }
        collector.in_function |= unit == Unit::Loop && find_unit(line) == Some(Unit::Loop);
        let is_kept = match unit {
            Unit::MachineFunction => {
                (collector.in_function || line.starts_with(MACHINE_CODE_START)) && !is_crash_report(line)
            }
            _ => is_ir(line.trim_end(), collector.in_function),
        };
        if is_kept {
            collector.add_line(text, offset, line, unit);
        } else if is_crash_report(line) {
            break;
        }
        offset += line.len();
    }
    let Collector { text: ir, interruptions, functions: mut parts, in_function, end, line_count } = collector;
    if !is_function_dump {
        let is_module = unit == Unit::Module;
        let kind = if is_module { "module" } else { FUNCTION }.into();
        let whole = Part {
            kind,
            is_module,
            span: 0..ir.len(),
            inner_end: ir.len(),
            lines: 0..line_count,
            ..Part::default()
        };
        if !is_module {
            parts.clear();
        }
        parts.insert(0, whole);
    }
    // A module or a loop has no closing line. Only an unfinished last line shows that it is truncated.
    let ends_inside_line = !is_function_dump && !text.ends_with(['\n', '}', ')']) && end == text.len();
    Body {
        text: Cow::Owned(ir),
        parts,
        interruptions,
        rest: strip_notes(&text[end..]),
        is_cut: in_function && unit != Unit::Loop || ends_inside_line,
        is_whole: unit == Unit::Module,
        is_excerpt: unit == Unit::Loop,
        is_bare: false,
        has_crash: text[end..].lines().any(is_crash_report),
    }
}

/// What follows the IR, unless it is only the notes of `-print-changed` on the passes that it ignores.
fn strip_notes(rest: &str) -> &str {
    let is_note = |line: &str| line.starts_with("*** IR Pass ") || line.trim().is_empty();
    if rest.lines().all(is_note) { &rest[..usize::from(rest.starts_with('\n'))] } else { rest }
}
