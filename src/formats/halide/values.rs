//! Turns the terms of expressions into ops, and works out their types.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Reader;
use super::expression::{Kind, Term, name};
use crate::formats::scanner::Scanner;
use crate::ir::{Op, OpParts, Span, Value};

/// A type, as far as the text tells.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Type<'t> {
    /// Such as `float32`; empty if it is not known.
    pub element: &'t str,
    pub lanes: u32,
}

/// What a name or an expression stands for. A literal has no value.
#[derive(Clone, Copy)]
pub(super) struct Typed<'t> {
    pub value: Option<Value>,
    pub ty: Type<'t>,
    /// It is a func that has been realized, so a call of it is a load.
    pub is_func: bool,
    /// How a load or a store with this vector as its index touches memory.
    pub access: &'static str,
}

/// The element types of the pipeline's buffers, which only its assertions give:
/// `halide_error_bad_type("Input buffer f", f.type, (uint32)73730)`.
pub(super) fn buffer_types(text: &str) -> FxHashMap<&str, &'static str> {
    const NAMES: [[&str; 4]; 3] = [
        ["int8", "int16", "int32", "int64"],
        ["uint8", "uint16", "uint32", "uint64"],
        ["", "float16", "float32", "float64"],
    ];
    let declared = |at: usize| {
        let mut arguments = text[at..].split(['\n', '\r']).next()?.trim_end().split(", ").skip(1);
        let name = arguments.next()?.strip_suffix(".type")?;
        let [kind, bits, ..] = arguments
            .next()?
            .strip_prefix("(uint32)")?
            .trim_end_matches(')')
            .parse::<u32>()
            .ok()?
            .to_le_bytes();
        Some((name, NAMES.get(usize::from(kind))?[[8, 16, 32, 64].iter().position(|&width| width == bits)?]))
    };
    memchr::memmem::find_iter(text.as_bytes(), "halide_error_bad_type(").filter_map(declared).collect()
}

impl<'t> Type<'t> {
    pub const UNKNOWN: Self = Self::scalar("");

    pub const fn scalar(element: &'t str) -> Self {
        Self { element, lanes: 1 }
    }

    /// The type that a word such as `uint8` or `float32x8` names.
    fn of_word(word: &'t str) -> Option<Self> {
        let width = ["int", "uint", "float", "bfloat"].iter().find_map(|kind| word.strip_prefix(kind))?;
        let (bits, lanes) = width.split_once('x').unwrap_or((width, "1"));
        bits.parse::<u8>().ok()?;
        Some(Self { element: &word[..word.len() - width.len() + bits.len()], lanes: lanes.parse().ok()? })
    }

    fn of_literal(text: &str) -> Self {
        Self::scalar(match text.as_bytes() {
            [b'"', ..] => "",
            [.., b'f'] => "float32",
            [.., b'h'] => "float16",
            bytes if bytes.contains(&b'.') => "float64",
            _ => "int32",
        })
    }

    /// The type of an operation whose arguments all have one type.
    fn shared(arguments: &[Typed<'t>]) -> Self {
        let element =
            arguments.iter().map(|argument| argument.ty.element).find(|element| !element.is_empty());
        Self {
            element: element.unwrap_or_default(),
            lanes: arguments.iter().map(|argument| argument.ty.lanes).max().unwrap_or(1),
        }
    }
}

impl<'t> Typed<'t> {
    pub fn new(value: Option<Value>, ty: Type<'t>) -> Self {
        Self { value, ty, is_func: false, access: "gather" }
    }
}

impl<'t> Reader<'t> {
    /// What a name stands for.
    pub(super) fn lookup(&mut self, name: &'t str) -> Typed<'t> {
        let known =
            self.names.get(name).or_else(|| self.buffers.get(name.strip_suffix(".buffer").unwrap_or(name)));
        known.unwrap_or_else(|| {
            let span = self.out.span(name);
            let free = *self.free.entry(name).or_insert_with(|| self.out.builder.add_undefined(span));
            Typed::new(Some(free), Type::UNKNOWN)
        })
    }

    pub(super) fn type_span(&mut self, ty: Type<'t>) -> Span {
        *self.type_spans.entry(ty).or_insert_with(|| match ty {
            Type { element, lanes: 1 } => self.out.span(element),
            Type { element: "", lanes } => self.out.span(&format!("?x{lanes}")),
            Type { element, lanes } => self.out.span(&format!("{element}x{lanes}")),
        })
    }

    /// Appends the values of the names in some expressions to `operands`, each once.
    pub(super) fn mentioned(&mut self, terms: &[Term<'t>], operands: &mut Vec<Value>) {
        let (mut marks, first) = (SmallVec::<usize, 4>::new(), operands.len());
        for term in terms {
            match term.kind {
                Kind::Variable | Kind::Load => operands.extend(self.lookup(term.name).value),
                Kind::Call => operands.extend(self.func(term.name).and_then(|func| func.value)),
                Kind::Bind => marks.push(self.bind(term.name, Typed::new(None, Type::UNKNOWN))),
                Kind::Unbind => marks.pop().into_iter().for_each(|mark| self.names.undo(mark)),
                _ => {}
            }
        }
        operands[first..].sort_unstable();
        operands.dedup();
    }

    /// Defines a name, and returns the mark that undoes it.
    pub(super) fn bind(&mut self, name: &'t str, meaning: Typed<'t>) -> usize {
        let mark = self.names.mark();
        self.names.define(name, meaning, mark);
        mark
    }

    fn func(&self, name: &str) -> Option<Typed<'t>> {
        self.names.get(name).filter(|meaning| meaning.is_func)
    }

    /// Makes an op of each operator, call and load, and leaves each whole expression's value on `stack`.
    pub(super) fn compute(&mut self, terms: &[Term<'t>], stack: &mut Vec<Typed<'t>>) {
        let mut marks = SmallVec::<usize, 4>::new();
        for (index, term) in terms.iter().enumerate() {
            let first = stack.len() - term.arguments as usize;
            let typed = match term.kind {
                Kind::Literal | Kind::Function => Typed::new(None, Type::of_literal(term.text)),
                Kind::Variable => self.lookup(term.name),
                Kind::Typed => {
                    let ty = Type::of_word(term.name).unwrap_or(Type::scalar(term.name));
                    if matches!(terms[index - 1].kind, Kind::Call | Kind::Load) {
                        let span = self.type_span(ty);
                        stack[first]
                            .value
                            .into_iter()
                            .for_each(|value| self.out.builder.set_type(value, span));
                    }
                    Typed::new(stack[first].value, ty)
                }
                Kind::Bind => {
                    marks.extend(stack.pop().map(|value| self.bind(term.name, value)));
                    continue;
                }
                Kind::Unbind => {
                    marks.pop().into_iter().for_each(|mark| self.names.undo(mark));
                    continue;
                }
                Kind::Operator | Kind::Call | Kind::Load => {
                    self.operation(term, &terms[index.saturating_sub(2)..index], &stack[first..])
                }
            };
            stack.truncate(first);
            stack.push(typed);
        }
    }

    /// The type of what a buffer holds. A pointer's is that of the pipeline's buffer of its name.
    pub(super) fn element(&mut self, buffer: &'t str) -> &'t str {
        let own = self.lookup(buffer).ty.element;
        if Type::of_word(own).is_some() {
            own
        } else {
            self.buffer_types.get(buffer).copied().unwrap_or_default()
        }
    }

    /// Records how a load or a store touches memory. `text` is what stands between its square brackets.
    pub(super) fn describe_access(&mut self, op: Op, index: Typed<'t>, text: &'t str) {
        if index.ty.lanes > 1 {
            self.out.attribute(op, "access", index.access);
            let aligned = text
                .strip_suffix(')')
                .and_then(|text| text.rsplit_once('('))
                .filter(|it| it.0.ends_with("aligned"));
            aligned.into_iter().for_each(|(_, modulus)| self.out.attribute(op, "aligned", modulus));
        }
    }

    /// `before` are the two terms before it, the last of which ends its last argument.
    fn operation(&mut self, term: &Term<'t>, before: &[Term<'t>], arguments: &[Typed<'t>]) -> Typed<'t> {
        let last = before.last().map_or("", |last| last.text);
        let buffer = match term.kind {
            Kind::Load => Some(self.lookup(term.name)),
            Kind::Call => self.func(term.name),
            _ => None,
        };
        let shared = Type::shared(arguments);
        let widened = |lanes: u32| Type { lanes: shared.lanes.saturating_mul(lanes), ..shared };
        let (mnemonic, ty) = match (term.name, buffer) {
            (name, Some(_)) => ("load", Type { element: self.element(name), ..shared }),
            // How a parallel loop and a fork are lowered.
            ("halide_do_par_for", _) => ("par_for", Type::UNKNOWN),
            ("halide_do_parallel_tasks", _) => ("tasks", Type::UNKNOWN),
            (name @ ("eq" | "ne" | "lt" | "le" | "gt" | "ge"), _) if term.kind == Kind::Operator => {
                (name, Type { element: "uint1", ..shared })
            }
            (name, _) if term.kind == Kind::Operator || matches!(name, "min" | "max") => (name, shared),
            ("select", _) => (
                "select",
                Type { lanes: shared.lanes, ..Type::shared(arguments.get(1..).unwrap_or_default()) },
            ),
            ("ramp", _) => ("ramp", widened(last.parse().unwrap_or(1))),
            (name, _) => {
                match (name.strip_prefix('x').and_then(|lanes| lanes.parse().ok()), Type::of_word(name)) {
                    (Some(lanes), _) => ("broadcast", widened(lanes)),
                    (_, Some(ty)) => ("cast", ty),
                    _ => ("call", Type::UNKNOWN),
                }
            }
        };
        let op = self.out.begin(mnemonic, term.text);
        match mnemonic {
            "call" => self.out.attribute(op, "callee", term.name),
            "load" => {
                self.out.attribute(op, "display", term.name);
                if let (Kind::Load, [index, predicate @ ..]) = (term.kind, arguments) {
                    let condition = if predicate.is_empty() { "" } else { last };
                    let own = &term.text[..term.text.len() - condition.len()];
                    self.describe_access(op, *index, own.rsplit_once(']').unwrap_or_default().0);
                    predicate.iter().for_each(|_| self.out.attribute(op, "if", condition));
                }
            }
            "par_for" | "tasks" => {
                let task =
                    term.text.split_once("::").map_or("", |(_, rest)| name(&mut Scanner::new(rest, None)));
                self.out.attribute(op, "symbol", task);
                let extent = top_level_items(term.text).nth(2).filter(|_| mnemonic == "par_for");
                extent.into_iter().for_each(|extent| self.out.attribute(op, "extent", extent));
            }
            _ => {}
        }
        let span = self.type_span(ty);
        let value = self.out.result(op, &term.text[..0], span);
        let operands: SmallVec<Value, 8> =
            buffer.iter().chain(arguments).filter_map(|argument| argument.value).collect();
        self.out.end(op, term.text, OpParts { operands: &operands, ..OpParts::default() });
        let access = match (mnemonic, before) {
            ("ramp", [stride, _]) if stride.text == "1" => "dense",
            ("ramp", _) => "strided",
            _ => "gather",
        };
        Typed { access, ..Typed::new(Some(value), ty) }
    }
}

/// The arguments of a call.
fn top_level_items(call: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 1
    };
    call.split(separates).map(str::trim)
}
