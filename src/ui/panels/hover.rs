//! The variable under the pointer, which the source, the structure and the assembly all highlight.

use std::ops::Range;

use crate::ir::{Module, Op, Span, Value};

/// A value, in terms that are safe to compare with those of any module.
#[derive(Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    /// Where it is defined. It is empty for a word of the assembly, such as a register.
    pub span: Span,
    pub producer: Option<Op>,
}

#[derive(Default)]
pub struct HoverState {
    /// What was under the pointer in the last frame, and so is highlighted in this one.
    pub variable: Option<Variable>,
    next_variable: Option<Variable>,
}

impl HoverState {
    pub fn set_value(&mut self, module: &Module, value: Value) {
        let span = module.value_span(value);
        self.next_variable =
            Some(Variable { name: module.slice(span).to_owned(), span, producer: module.producer(value) });
    }

    pub fn set_word(&mut self, word: &str) {
        self.next_variable = Some(Variable { name: word.to_owned(), span: Span::default(), producer: None });
    }

    /// Ends a frame, and returns whether the next one will differ.
    pub fn end_frame(&mut self) -> bool {
        let previous = std::mem::replace(&mut self.variable, self.next_variable.take());
        previous != self.variable
    }

    /// Where the variable's name stands in `text` as a word of its own, or after an underscore.
    pub fn find_in(&self, text: &str) -> Option<Range<usize>> {
        let name =
            self.variable.as_ref().map(|variable| variable.name.as_str()).filter(|name| !name.is_empty())?;
        let is_word_character = |character: char| character.is_alphanumeric() || ".$".contains(character);
        let mut occurrences = text.match_indices(name).map(|(start, _)| start..start + name.len());
        occurrences.find(|range| {
            !text[..range.start].ends_with(is_word_character)
                && !text[range.end..]
                    .starts_with(|character| is_word_character(character) || character == '_')
        })
    }
}

/// The value that `name` stands for at `op`. Names are reused, so only the op's own text counts: what it defines, and
/// what it or the expressions in it use.
pub fn find_value(module: &Module, op: Op, name: &str) -> Option<Value> {
    let line = module.line(op);
    let name = name.split('#').next().unwrap_or(name);
    let blocks = module.regions(op).iter().flat_map(|&region| module.blocks(region));
    let defined = blocks.flat_map(|&block| module.arguments(block)).copied().chain(module.results(op));
    let inner = module.descendants(op).take_while(|&inner| module.line(inner) == line).take(512);
    let used = std::iter::once(op).chain(inner).flat_map(|op| module.operands(op)).copied();
    defined.chain(used).find(|&value| module.slice(module.value_span(value)) == name)
}
