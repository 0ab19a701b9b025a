//! Selects the cost rule of each op.

use rustc_hash::FxHashMap;

use crate::ir::{Module, Op};
use crate::profile::format::{CostRule, NameSource};
use crate::profile::late::{Candidate, Late};
use crate::profile::matching::Subject;
use crate::profile::{Meanings, RuleId, Section};

/// The cost rules that apply to the ops of one module.
pub(super) struct CostRules<'m> {
    meanings: &'m Meanings,
    by_name: Late<'m, CostRule>,
    /// For each op that a `nameFrom` rule matches, the rule for the name in its attribute, if there is one.
    redirected: FxHashMap<Op, (RuleId, &'m CostRule)>,
}

impl<'m> CostRules<'m> {
    pub fn new(module: &'m Module, meanings: &'m Meanings) -> Self {
        let by_name = Late::new(&meanings.profiles, module, Section::Costs, |file| &file.costs);
        let mut rules = Self { meanings, by_name, redirected: FxHashMap::default() };
        if !rules.by_name.has_rule(|rule| rule.name_from.is_some()) {
            return rules;
        }
        let mut candidates_by_name: FxHashMap<String, Vec<Candidate<CostRule>>> = FxHashMap::default();
        for op in module.ops() {
            let Some(source) = rules.find_direct(op).and_then(|(_, rule)| rule.name_from.as_ref()) else {
                continue;
            };
            let subject = Subject::new(module, op);
            let Some(name) = read_name(source, &subject) else { continue };
            let candidates =
                candidates_by_name.entry(name).or_insert_with_key(|name| rules.by_name.list_candidates(name));
            let found = candidates.iter().find(|candidate| {
                rules.has_category(candidate.rule, op) && candidate.matcher.accepts_op(&subject)
            });
            if let Some(candidate) = found.filter(|candidate| candidate.rule.name_from.is_none()) {
                rules.redirected.insert(op, (candidate.id, candidate.rule));
            }
        }
        rules
    }

    /// The rule that decides the cost of `op`.
    pub fn find(&self, op: Op) -> Option<(RuleId, &'m CostRule)> {
        match self.find_direct(op)? {
            (_, rule) if rule.name_from.is_some() => self.redirected.get(&op).copied(),
            direct => Some(direct),
        }
    }

    fn find_direct(&self, op: Op) -> Option<(RuleId, &'m CostRule)> {
        self.by_name.find(op, |rule| self.has_category(rule, op))
    }

    fn has_category(&self, rule: &CostRule, op: Op) -> bool {
        let Some(categories) = &rule.category else { return true };
        categories.iter().any(|category| self.meanings.category(op) == Some(&category.0))
    }
}

fn read_name(source: &NameSource, subject: &Subject<'_>) -> Option<String> {
    let name = source.attribute.iter().map(|key| subject.list(key)).find(|name| !name.is_empty())?;
    Some([source.prefix.as_str(), name.trim_matches('"')].concat())
}
