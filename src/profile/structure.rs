//! The part that an op plays in a program's loop structure.

use super::effects::from_either_end;
use super::format::{Part, StructureRule};
use super::late::Late;
use super::{Meanings, Section};
use crate::ir::{Module, Op, Value};

/// The `structure` rules, applied to one module.
pub struct Parts<'m> {
    module: &'m Module,
    rules: Late<'m, StructureRule>,
}

impl<'m> Parts<'m> {
    /// Finds the rules for a module's ops.
    pub fn new(module: &'m Module, meanings: &'m Meanings) -> Self {
        Self {
            module,
            rules: Late::new(&meanings.profiles, module, Section::Structure, |file| &file.structure),
        }
    }

    /// The op's part, if it has one.
    pub fn part(&self, op: Op) -> Option<Part> {
        self.find_rule(op)?.part
    }

    /// The operand that a load reads or a store writes, if its rule says which.
    pub fn get_buffer(&self, op: Op) -> Option<Value> {
        self.get_operand(op, self.find_rule(op)?.buffer?)
    }

    /// The operand whose value a store writes, if its rule says which.
    pub fn get_stored_value(&self, op: Op) -> Option<Value> {
        self.get_operand(op, self.find_rule(op)?.stored?)
    }

    fn get_operand(&self, op: Op, position: i16) -> Option<Value> {
        let operands = self.module.operands(op);
        operands.get(from_either_end(position, operands)?).copied()
    }

    fn find_rule(&self, op: Op) -> Option<&'m StructureRule> {
        Some(self.rules.find(op, |_| true)?.1)
    }

    /// What its rule says about an op: the note, then the attributes to show.
    pub fn facts(&self, op: Op) -> Vec<String> {
        let Some(rule) = self.find_rule(op) else { return Vec::new() };
        let shown =
            rule.show.iter().map(|key| super::detail::show(self.module, op, std::slice::from_ref(key)));
        rule.note.iter().map(|note| note.0.clone()).chain(shown).filter(|fact| !fact.is_empty()).collect()
    }
}
