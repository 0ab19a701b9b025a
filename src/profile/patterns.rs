//! Finds the small graphs of ops that profiles name, such as a softmax.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::constants::parse_integers;
use super::format::PatternRule;
use super::matching::Subject;
use super::scalars::has_any_fragment;
use super::wiring::{Ops, Wiring};
use super::{Meanings, Role, RuleId};
use crate::ir::{Block, Module, Op, Shape};

/// The most ops in one match, which bounds the work of gathering its aux ops.
const MAX_OPS: usize = 128;

/// Ops that together compute something with a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternMatch {
    /// The name.
    pub label: Arc<str>,
    /// The accent colour, in sRGB.
    pub color: [u8; 3],
    /// The ops, in text order, with the aux ops that only they use. The last gives the result.
    pub ops: Vec<Op>,
    /// The rule that matched.
    pub rule: RuleId,
}

impl Meanings {
    /// The matches among a block's own ops: disjoint, and sorted by their first op.
    ///
    /// Other ops may use a match's inner values. Those that do so before its last op neither feed it
    /// nor join another match, so drawing each match as one node never makes a cycle.
    pub fn patterns(&self, module: &Module, block: Block) -> Vec<PatternMatch> {
        let roots = self.pattern_roots.get_or_init(|| self.find_roots(module)).get(&block);
        let (mut matches, mut taken) = (Vec::new(), FxHashSet::default());
        // The roots run backwards, so a pattern is found before the smaller ones inside it.
        for &(root, id) in roots.into_iter().flatten() {
            let rule = self.profiles.rule(id, |file| &file.patterns);
            let Some((ops, side)) = self.ops_of_pattern(module, rule, root, &taken) else { continue };
            let of_category = || self.profiles.category_color(&rule.category.as_ref()?.0);
            let color = rule.color.map(|color| color.0).or_else(of_category).unwrap_or(self.color(root));
            taken.extend(ops.iter().copied().chain(side));
            matches.push(PatternMatch {
                label: self.select_label(module, rule, &ops).into(),
                color,
                ops: ops.to_vec(),
                rule: id,
            });
        }
        matches.sort_by_key(|found| found.ops[0]);
        matches
    }

    /// The title of a match, which `otherAxes` may replace.
    fn select_label<'r>(&self, module: &Module, rule: &'r PatternRule, ops: &[Op]) -> &'r str {
        let Some(other_axes) = &rule.other_axes else { return &rule.label.0 };
        let has_other_axes = |&op: &Op| {
            let axes = parse_integers(Subject::new(module, op).list(&other_axes.attribute));
            let (Some(axes), Some(&operand)) = (axes, module.operands(op).first()) else { return false };
            let type_text = self.type_of(module, operand);
            let rank = Shape::parse(module.resolve_alias(&type_text, op)).map_or(0, |shape| shape.dims.len());
            axes != [rank as i64 - 1]
        };
        if ops.iter().any(has_other_axes) { &other_axes.label.0 } else { &rule.label.0 }
    }

    /// Whether a pattern looks through an op.
    pub(super) fn is_transparent(&self, module: &Module, rule: &PatternRule, op: Op) -> bool {
        self.role(op) != Role::Compute || has_any_fragment(module.name(op), &rule.through)
    }

    /// The ops of a match that ends at `root`, and its side ops.
    fn ops_of_pattern(
        &self,
        module: &Module,
        rule: &PatternRule,
        root: Op,
        taken: &FxHashSet<Op>,
    ) -> Option<(Ops, Ops)> {
        if taken.contains(&root) {
            return None;
        }
        let is_transparent = |op| op != root && self.is_transparent(module, rule, op);
        let wiring = Wiring { module, block: module.block(root)?, is_transparent: &is_transparent };
        let result =
            module.results(root).next().filter(|_| rule.matcher.accepts_op(&Subject::new(module, root)))?;
        rule.graph.iter().find_map(|expression| {
            let mut ops = wiring.find(expression, result).filter(|ops| ops.first() == Some(&root))?;
            add_private_inputs(&wiring, &mut ops);
            ops.sort_unstable();
            ops.dedup();
            let side = side_ops(&wiring, &ops, root)?;
            (ops.last() == Some(&root) && !ops.iter().chain(&side).any(|op| taken.contains(op)))
                .then_some((ops, side))
        })
    }
}

fn users(module: &Module, op: Op) -> impl Iterator<Item = Op> {
    module.results(op).flat_map(|result| module.users(result)).map(|user| user.op)
}

/// Adds the transparent ops that only `ops` use. One that waits for a user to join is looked at
/// again from that user.
fn add_private_inputs(wiring: &Wiring<'_>, ops: &mut Ops) {
    let module = wiring.module;
    let mut next = 0;
    while let Some(&member) = ops.get(next).filter(|_| ops.len() < MAX_OPS) {
        for op in module.operands(member).iter().take(MAX_OPS).filter_map(|&operand| module.producer(operand))
        {
            let can_join =
                module.block(op) == Some(wiring.block) && (wiring.is_transparent)(op) && !ops.contains(&op);
            if can_join && users(module, op).all(|user| ops.contains(&user)) {
                ops.push(op);
            }
        }
        next += 1;
    }
}

/// The other ops before `root` that depend on the match's inner values, as the derivatives in a
/// training step do. `None` if one of them feeds the match in turn, or if there are too many.
fn side_ops(wiring: &Wiring<'_>, ops: &[Op], root: Op) -> Option<Ops> {
    let module = wiring.module;
    let mut side = Ops::new();
    let mut next = 0;
    while let Some(&op) = ops.get(next).or_else(|| side.get(next - ops.len())) {
        for user in users(module, op).take_while(|&user| user <= root) {
            let mut holders = module.outwards(user);
            let user = holders.find(|&holder| module.block(holder) == Some(wiring.block))?;
            match ops.contains(&user) {
                true if next >= ops.len() => return None,
                false if side.len() == MAX_OPS => return None,
                false if !side.contains(&user) => side.push(user),
                _ => {}
            }
        }
        next += 1;
    }
    Some(side)
}
