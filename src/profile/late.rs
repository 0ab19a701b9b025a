//! Lists of rules that are applied only when someone asks, so that opening a file does not wait for them.

use super::format::{Matcher, ProfileFile};
use super::matching::Subject;
use super::{Profiles, RuleId, Section};
use crate::ir::{EntityRef, Module, Op};

/// A rule whose conditions on the name hold.
pub(super) struct Candidate<'m, R> {
    pub id: RuleId,
    pub matcher: &'m Matcher,
    pub rule: &'m R,
}

/// For each op name of a module, the rules of one section that accept it.
pub(super) struct Late<'m, R> {
    profiles: &'m Profiles,
    module: &'m Module,
    section: Section,
    get_list: fn(&ProfileFile) -> &Vec<R>,
    by_name: Vec<Vec<Candidate<'m, R>>>,
}

impl<'m, R> Late<'m, R> {
    pub fn new(
        profiles: &'m Profiles,
        module: &'m Module,
        section: Section,
        get_list: fn(&ProfileFile) -> &Vec<R>,
    ) -> Self {
        let mut late = Self { profiles, module, section, get_list, by_name: Vec::new() };
        let list_for_name = |name| late.filter_rules(|matcher| matcher.accepts_name(module, name));
        late.by_name = module.names().map(list_for_name).collect();
        late
    }

    /// The rules that accept a name which no op of the module needs to have.
    pub fn list_candidates(&self, name: &str) -> Vec<Candidate<'m, R>> {
        self.filter_rules(|matcher| matcher.accepts_spelling(name))
    }

    fn filter_rules(&self, accepts: impl Fn(&Matcher) -> bool) -> Vec<Candidate<'m, R>> {
        let profiles = self.profiles;
        let accepted = profiles.matchers(self.section).filter(|(_, matcher)| accepts(matcher));
        accepted
            .map(|(id, matcher)| Candidate { id, matcher, rule: profiles.rule(id, self.get_list) })
            .collect()
    }

    /// Whether `predicate` holds for a rule that accepts the name of some op.
    pub fn has_rule(&self, predicate: impl Fn(&R) -> bool) -> bool {
        self.by_name.iter().flatten().any(|candidate| predicate(candidate.rule))
    }

    /// The first rule for which both its matcher and `predicate` hold.
    pub fn find(&self, op: Op, predicate: impl Fn(&R) -> bool) -> Option<(RuleId, &'m R)> {
        let subject = Subject::new(self.module, op);
        let mut candidates = self.by_name[self.module.name_id(op).index()].iter();
        let found = candidates
            .find(|candidate| predicate(candidate.rule) && candidate.matcher.accepts_op(&subject))?;
        Some((found.id, found.rule))
    }
}
