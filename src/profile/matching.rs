//! Whether a rule's conditions hold. Those on the name are tested once for all ops of that name.

use std::cell::OnceCell;

use super::format::{Matcher, When};
use super::indexing::{Indexing, iterator_names};
use super::scalars::{absent_or_any, has_any_fragment, has_fragment};
use super::wiring::Wiring;
use crate::ir::{Attribute, Module, Name, Op};

const MAX_LIST_BYTES: usize = 8192;

/// An op, and what has been worked out about it for earlier rules.
pub(super) struct Subject<'m> {
    module: &'m Module,
    pub op: Op,
    attributes: OnceCell<Vec<Attribute<'m>>>,
    indexing: OnceCell<Indexing>,
}

impl<'m> Subject<'m> {
    pub fn new(module: &'m Module, op: Op) -> Self {
        Self { module, op, attributes: OnceCell::new(), indexing: OnceCell::new() }
    }

    /// An attribute's value, or for `outer.inner` that of an entry in it.
    pub fn attribute(&self, key: &str) -> Option<&'m str> {
        let attributes = self.attributes.get_or_init(|| self.module.attributes(self.op));
        Some(self.module.resolve_alias(super::detail::find(attributes, key)?.value, self.op))
    }

    /// Rill calls a symbol's name `name` and its visibility `vis`.
    fn has_attribute(&self, key: &str) -> bool {
        self.attribute(key).is_some()
            || key == "name" && self.module.symbol(self.op).is_some()
            || key == "vis" && self.attribute("sym_visibility").is_some()
    }

    /// A list that is read anew for every op, and so is ignored if it is absurdly long.
    pub fn list(&self, key: &str) -> &'m str {
        self.attribute(key).filter(|list| list.len() <= MAX_LIST_BYTES).unwrap_or_default()
    }

    fn iterators(&self) -> &'m str {
        self.list("iterator_types")
    }

    fn indexing(&self) -> Indexing {
        *self
            .indexing
            .get_or_init(|| Indexing::of(self.module, self.op, self.list("indexing_maps"), self.iterators()))
    }
}

/// A name up to its first dot.
pub(super) fn dialect(name: &str) -> &str {
    name.split_once('.').map_or(name, |(dialect, _)| dialect)
}

impl Matcher {
    /// Whether the conditions on the name hold, for its full or its printed spelling.
    pub fn accepts_name(&self, module: &Module, name: Name) -> bool {
        self.accepts_spelling(module.name_text(name))
            || module.short_name(name).is_some_and(|short| self.accepts_spelling(short))
    }

    /// Whether the conditions on the name hold for `name`.
    pub fn accepts_spelling(&self, name: &str) -> bool {
        let (dialect, mnemonic) = name.split_once('.').unwrap_or((name, ""));
        absent_or_any(&self.dialect, |wanted| wanted == dialect)
            && absent_or_any(&self.mnemonic, |wanted| wanted == mnemonic)
            && absent_or_any(&self.op_name, |wanted| wanted == name)
            && absent_or_any(&self.op_name_prefix, |prefix| name.starts_with(prefix))
            && absent_or_any(&self.op_name_contains, |part| name.contains(part))
            && absent_or_any(&self.op_name_regex, |regex| regex.matches_whole(name))
    }

    /// Whether there are conditions on more than the name.
    pub fn looks_at_op(&self) -> bool {
        self.has_region.or(self.has_results).or(self.is_generic).is_some()
            || self.attr_has.is_some()
            || self.attr_contains.is_some()
            || self.callee_prefix.is_some()
    }

    /// Whether those conditions hold.
    pub fn accepts_op(&self, subject: &Subject<'_>) -> bool {
        let Subject { module, op, .. } = *subject;
        self.has_region.is_none_or(|wanted| wanted != module.regions(op).is_empty())
            && self.has_results.is_none_or(|wanted| wanted == (module.results(op).len() > 0))
            && self.is_generic.is_none_or(|wanted| wanted == module.is_generic(op))
            && absent_or_any(&self.attr_has, |key| subject.has_attribute(key))
            && self.attr_contains.iter().flatten().all(|(key, parts)| {
                let value = subject.list(key);
                parts.iter().any(|part| value.contains(part))
            })
            && absent_or_any(&self.callee_prefix, |prefix| {
                subject
                    .attribute("callee")
                    .is_some_and(|name| name.trim_start_matches('@').starts_with(prefix))
            })
    }
}

impl When {
    pub fn holds(&self, subject: &Subject<'_>) -> bool {
        let Subject { module, op, .. } = *subject;
        let in_body = |fragment: &String| {
            module.descendants(op).any(|inner| has_fragment(module.name(inner), fragment))
        };
        let iterates = |wanted: &String| iterator_names(subject.iterators()).any(|name| name == wanted);
        absent_or_any(&self.indexing, |&wanted| wanted == subject.indexing())
            && self.body_contains_all.iter().all(in_body)
            && self.body_contains_any.as_ref().is_none_or(|fragments| fragments.iter().any(in_body))
            && !self.body_lacks_all.iter().any(in_body)
            && self.iterators_include.as_ref().is_none_or(iterates)
            && !self.iterators_exclude.as_ref().is_some_and(iterates)
            && self.yield_holds(module, op)
    }

    fn yield_holds(&self, module: &Module, op: Op) -> bool {
        let Some(expressions) = &self.yields else { return true };
        let terminator = module.descendants(op).next_back().filter(|&last| module.parent(last) == Some(op));
        let Some((Some(block), &[value])) =
            terminator.map(|last| (module.block(last), module.operands(last)))
        else {
            return false;
        };
        let is_transparent = |op| has_any_fragment(module.name(op), &self.through);
        let wiring = Wiring { module, block, is_transparent: &is_transparent };
        expressions.iter().any(|expression| wiring.find(expression, value).is_some())
    }
}
