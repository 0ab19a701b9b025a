//! The role that an op has in lineage.

use super::format::{LineageRole, LineageRule};
use super::late::Late;
use super::{Meanings, Role, Section};
use crate::ir::{Module, Op};

/// The `lineage` rules, applied to one module.
pub struct LineageRoles<'m> {
    module: &'m Module,
    meanings: &'m Meanings,
    rules: Late<'m, LineageRule>,
}

impl<'m> LineageRoles<'m> {
    /// Finds the rules for a module's ops.
    pub fn new(module: &'m Module, meanings: &'m Meanings) -> Self {
        let rules = Late::new(&meanings.profiles, module, Section::Lineage, |file| &file.lineage);
        Self { module, meanings, rules }
    }

    /// The op's role. An op that no rule matches is a principal.
    pub fn get_role(&self, op: Op) -> LineageRole {
        if self.meanings.role(op) != Role::Compute {
            return LineageRole::Support;
        }
        if !self.module.regions(op).is_empty() && !self.meanings.is_opaque(op) {
            return LineageRole::Container;
        }
        let has_category = |rule: &LineageRule| match &rule.category {
            Some(categories) => categories.iter().any(|it| self.meanings.category(op) == Some(&it.0)),
            None => true,
        };
        self.rules.find(op, has_category).map_or(LineageRole::Principal, |(_, rule)| rule.role)
    }
}
