//! Attributes, which stay in the text until someone asks for them.

use super::{Module, Op};

/// One attribute, as the text spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute<'m> {
    /// The name. What custom syntax prints without one gets a name such as `value` or `predicate`.
    pub key: &'m str,
    /// The value; empty for a unit attribute. It can be megabytes long.
    pub value: &'m str,
}

impl Module {
    /// The op's attributes, in text order. They are parsed anew at each call.
    pub fn attributes(&self, op: Op) -> Vec<Attribute<'_>> {
        self.syntax.attributes(self, op)
    }

    /// The value of the op's first attribute with this key.
    pub fn attribute(&self, op: Op, key: &str) -> Option<&str> {
        self.attributes(op)
            .into_iter()
            .find(|attribute| attribute.key == key)
            .map(|attribute| attribute.value)
    }

    /// For each operand, the word that custom syntax marks it with, or `""`: `ins` for both values
    /// in `ins(%a, %b : T, T)`, and `ro` for the first in `ro %a[%b for %c]`.
    pub fn operand_keywords(&self, op: Op) -> Vec<&str> {
        self.syntax.operand_keywords(self, op)
    }

    /// The subtitle that the reader gave the op, if any.
    pub fn display(&self, op: Op) -> Option<&str> {
        Some(self.recorded_attributes(op).find(|attribute| attribute.key == "display")?.value)
    }

    /// The attributes that the reader gave the op with [`Builder::add_attribute`](super::Builder::add_attribute).
    pub fn recorded_attributes(&self, op: Op) -> impl Iterator<Item = Attribute<'_>> {
        let all = &self.data.attributes;
        let own =
            all[all.partition_point(|entry| entry.0 < op)..].iter().take_while(move |entry| entry.0 == op);
        own.map(|&(_, key, value)| Attribute { key: self.slice(key), value: self.slice(value) })
    }
}
