//! Narrows down where patterns can end, so that few ops are tried.
//!
//! A pattern's last op is usually a common one, such as a multiply. But some op in it is rare, such
//! as an `rsqrt`, and the last op is at most a known number of steps after that one.

use super::expression::{OpTerm, Term};
use super::format::PatternRule;
use super::meanings::Roots;
use super::scalars::has_any_fragment;
use super::{Meanings, Section};
use crate::ir::{EntityRef, Module, Op};

/// Op terms of which every match of some term has at least one, each with its depth in that term.
#[derive(Default)]
struct Anchors<'t> {
    terms: Vec<(&'t OpTerm, u8)>,
    /// How many ops of the module have their names.
    op_count: usize,
}

impl<'t> Anchors<'t> {
    /// The anchors with the fewest ops, or `None` if the term can match without any op.
    fn of(term: &'t Term, depth: u8, count: &impl Fn(&OpTerm) -> usize) -> Option<Self> {
        match term {
            Term::Op(op) => {
                let own = (!op.is_optional).then(|| Self { terms: vec![(op, depth)], op_count: count(op) });
                let required = &op.operands[..if op.is_optional { 1 } else { op.operands.len() }];
                let below = required.iter().filter_map(|operand| Self::of(operand, depth + 1, count));
                own.into_iter().chain(below).min_by_key(|anchors| anchors.op_count)
            }
            Term::Either(choices) => Self::of_either(choices.iter(), depth, count),
            Term::Variable(_, term) => Self::of(term, depth, count),
            _ => None,
        }
    }

    fn of_either(
        mut choices: impl Iterator<Item = &'t Term>,
        depth: u8,
        count: &impl Fn(&OpTerm) -> usize,
    ) -> Option<Self> {
        choices.try_fold(Self::default(), |mut all, choice| {
            let anchors = Self::of(choice, depth, count)?;
            all.terms.extend(anchors.terms);
            all.op_count += anchors.op_count;
            Some(all)
        })
    }
}

impl Meanings {
    pub(super) fn find_roots(&self, module: &Module) -> Roots {
        let mut ops_of_name = vec![0; module.names().len()];
        module.ops().for_each(|op| ops_of_name[module.name_id(op).index()] += 1);
        let count = |term: &OpTerm| {
            let names = module.names().filter(|&name| has_any_fragment(module.name_text(name), &term.names));
            names.map(|name| ops_of_name[name.index()]).sum()
        };
        let mut roots = Roots::default();
        for (id, matcher) in self.profiles.matchers(Section::Patterns) {
            let can_end: Vec<_> = module.names().map(|name| matcher.accepts_name(module, name)).collect();
            let rule = self.profiles.rule(id, |file| &file.patterns);
            if !can_end.contains(&true) {
                continue;
            }
            let anchors = Anchors::of_either(rule.graph.iter().map(|expression| &expression.root), 0, &count);
            if anchors.as_ref().is_some_and(|anchors| anchors.op_count == 0) {
                continue;
            }
            let reach = anchors.map(|anchors| self.reach(module, rule, &anchors));
            let is_near = |op: Op| reach.as_ref().is_none_or(|reach| reach[op.index()] > 0);
            for op in module.ops().filter(|&op| is_near(op) && can_end[module.name_id(op).index()]) {
                module.block(op).into_iter().for_each(|block| roots.entry(block).or_default().push((op, id)));
            }
        }
        roots.values_mut().for_each(|roots| roots.sort_by_key(|&(op, _)| std::cmp::Reverse(op)));
        roots
    }

    /// For each op, how many steps from it on a match can still end, counting the op itself.
    fn reach(&self, module: &Module, rule: &PatternRule, anchors: &Anchors<'_>) -> Vec<u8> {
        let of_name = |name| {
            let terms = anchors
                .terms
                .iter()
                .filter(|(term, _)| has_any_fragment(module.name_text(name), &term.names));
            terms.map(|(_, depth)| depth + 1).max().unwrap_or(0)
        };
        let of_anchor: Vec<u8> = module.names().map(of_name).collect();
        let (mut of_op, mut of_value) =
            (Vec::with_capacity(module.op_count()), vec![0u8; module.value_count()]);
        for op in module.ops() {
            let inherited =
                module.operands(op).iter().map(|value| of_value[value.index()]).max().unwrap_or(0);
            let step = u8::from(inherited > 0 && !self.is_transparent(module, rule, op));
            let reach = of_anchor[module.name_id(op).index()].max(inherited - step);
            if reach > 0 {
                module.results(op).for_each(|result| of_value[result.index()] = reach);
            }
            of_op.push(reach);
        }
        of_op
    }
}
