//! What custom form leaves out about results: their types, and sometimes that they exist.

use std::borrow::Cow;

use super::cost::get_pointee;
use super::format::ResultCount;
use super::result_type::ResultType;
use super::{Meanings, Section};
use crate::ir::{Definition, Module, Op, Shape, Value};

/// How many ops a type is followed back through.
const MAX_HOPS: u32 = 16;

impl Meanings {
    /// A value's type, corrected where custom form prints an operand's in its place; `""` if unknown.
    pub fn type_of<'a>(&'a self, module: &'a Module, mut value: Value) -> Cow<'a, str> {
        for _ in 0..MAX_HOPS {
            let printed = module.type_text(value);
            let Some(op) = module.producer(value) else { return printed.into() };
            let resolve = || module.resolve_alias(printed, op);
            match self.get_result_type(module, op) {
                ResultType::Printed => return printed.into(),
                ResultType::Literal(type_text) => return type_text.into(),
                ResultType::Bool if printed.is_empty() => break,
                ResultType::Bool => return replace_element(resolve(), |_| "i1"),
                ResultType::Pointee => {
                    return replace_element(resolve(), |element| get_pointee(element).unwrap_or(element));
                }
                ResultType::Element => {
                    return Shape::parse(resolve()).map_or("", |shape| shape.element).into();
                }
                ResultType::FirstOperand | ResultType::LastOperand | ResultType::Unknown => {}
            }
            let Some(source) = self.find_type_source(module, value) else { break };
            value = source;
        }
        "".into()
    }

    /// The operand whose type `value` has, if a rule says so.
    pub(super) fn find_type_source(&self, module: &Module, value: Value) -> Option<Value> {
        let Definition::Result { op, index } = module.definition(value) else { return None };
        let mut operands = module.operands(op).iter().copied();
        match self.get_result_type(module, op) {
            ResultType::FirstOperand => operands.next(),
            ResultType::LastOperand => operands.nth_back(module.results(op).len() - 1 - index as usize),
            _ => None,
        }
    }

    fn get_result_type(&self, module: &Module, op: Op) -> &ResultType {
        match self.deciding(op, Section::Types, |file| &file.types) {
            Some(rule) if !module.is_generic(op) => &rule.result,
            _ => &ResultType::Printed,
        }
    }

    /// How many results the op has. Custom form may leave them unnamed, and they are then no values.
    pub fn result_count(&self, module: &Module, op: Op) -> usize {
        match (module.results(op).len(), self.deciding(op, Section::Results, |file| &file.results)) {
            (0, Some(rule)) if !module.is_generic(op) => match rule.count {
                ResultCount::One => 1,
                ResultCount::PerOperand => module.operands(op).len(),
            },
            (named, _) => named,
        }
    }
}

/// Applies `replace` to the element type of a shaped type, or else to the whole type.
fn replace_element<'t>(type_text: &'t str, replace: impl Fn(&'t str) -> &'t str) -> Cow<'t, str> {
    let Some(Shape { element, .. }) = Shape::parse(type_text) else { return replace(type_text).into() };
    let start = element.as_ptr() as usize - type_text.as_ptr() as usize;
    [&type_text[..start], replace(element), &type_text[start + element.len()..]].concat().into()
}
