//! Matches an [`Expression`] against the ops that compute a value.

use smallvec::SmallVec;

use super::constants::read_constant;
use super::expression::{Expression, OpTerm, Term};
use super::scalars::has_any_fragment;
use crate::ir::{Block, Constant, Definition, Module, Op, Value};

/// The most terms that one attempt tries. It bounds backtracking, and with that the recursion.
const MAX_STEPS: u32 = 1000;
/// The longest run of ops that is looked through.
const MAX_SKIPPED: usize = 8;
/// How far a constant may be from the number in an expression, as a fraction. It allows for `bf16`.
const TOLERANCE: f64 = 0.005;

/// Where expressions are matched.
pub(super) struct Wiring<'a> {
    pub module: &'a Module,
    /// Only this block's ops can match. If it is a body, its last argument is `out`.
    pub block: Block,
    /// Whether an op with one operand is looked through.
    pub is_transparent: &'a dyn Fn(Op) -> bool,
}

pub(super) type Ops = SmallVec<Op, 16>;

struct Attempt<'a> {
    wiring: &'a Wiring<'a>,
    bound: SmallVec<Option<Value>, 4>,
    matched: Ops,
    steps: u32,
}

/// The rest of the match. Passing it down lets a later failure undo an earlier choice.
type Then<'f, 'a> = &'f mut dyn FnMut(&mut Attempt<'a>) -> bool;

impl Wiring<'_> {
    /// The ops that the expression's op terms stand for, if it describes `value`.
    pub fn find(&self, expression: &Expression, value: Value) -> Option<Ops> {
        let bound = std::iter::repeat_n(None, expression.variable_count).collect();
        let mut attempt = Attempt { wiring: self, bound, matched: Ops::new(), steps: 0 };
        attempt.term(&expression.root, value, &mut |_| true).then_some(attempt.matched)
    }

    /// `value`, and what it is made from by transparent ops.
    fn sources(&self, value: Value) -> impl Iterator<Item = Value> {
        let step = |&value: &Value| {
            let op = self.module.producer(value)?;
            let &[operand] = self.module.operands(op) else { return None };
            (self.is_transparent)(op).then_some(operand)
        };
        std::iter::successors(Some(value), step).take(MAX_SKIPPED)
    }

    fn source(&self, value: Value) -> Value {
        self.sources(value).last().unwrap_or(value)
    }

    /// The position of a value among the block's arguments, and whether it is the last.
    fn argument(&self, value: Value) -> Option<(u32, bool)> {
        let Definition::Argument { block, index } = self.module.definition(value) else { return None };
        (block == self.block).then(|| (index, index as usize + 1 == self.module.arguments(block).len()))
    }

    /// A constant may reach a body as an operand of the op that owns it.
    fn constant(&self, value: Value) -> Option<Constant> {
        let passed = self.argument(value).filter(|&(_, is_last)| !is_last).and_then(|(index, _)| {
            let operands = self.module.operands(self.module.block_owner(self.block));
            (operands.len() == self.module.arguments(self.block).len()).then(|| operands[index as usize])
        });
        read_constant(self.module, passed.map_or(value, |operand| self.source(operand)))
    }

    fn is_leaf(&self, term: &Term, value: Value) -> bool {
        let value = self.source(value);
        match *term {
            Term::Constant(expected) => self.constant(value).is_some_and(|constant| {
                expected.is_none_or(|expected| match &constant.first_values[..] {
                    [only] => only.parse().is_ok_and(|found: f64| {
                        found == expected
                            || expected.is_finite() && (found - expected).abs() <= expected.abs() * TOLERANCE
                    }),
                    _ => false,
                })
            }),
            Term::Weight => self.module.producer(value).is_none_or(|op| self.module.operands(op).is_empty()),
            Term::Input(wanted) => self
                .argument(value)
                .is_some_and(|(index, is_last)| !is_last && wanted.is_none_or(|wanted| wanted == index)),
            Term::Output => self.argument(value).is_some_and(|(_, is_last)| is_last),
            _ => true,
        }
    }

    fn op_for(&self, term: &OpTerm, value: Value) -> Option<Op> {
        let module = self.module;

        let mut producers = self.sources(value).filter_map(|value| module.producer(value));
        let op = producers.find(|&op| has_any_fragment(module.name(op), &term.names))?;
        let is_qualified = || {
            let first_word = |value| str::split(value, ' ').next().unwrap_or_default();
            module
                .children(op)
                .take(MAX_SKIPPED)
                .any(|inner| has_any_fragment(module.name(inner), &term.qualifiers))
                || module
                    .attributes(op)
                    .iter()
                    .any(|it| has_any_fragment(first_word(it.value), &term.qualifiers))
        };
        let fits = module.block(op) == Some(self.block) && module.operands(op).len() >= term.operands.len();
        (fits && (term.qualifiers.is_empty() || is_qualified())).then_some(op)
    }
}

impl<'a> Attempt<'a> {
    fn term(&mut self, term: &Term, value: Value, then: Then<'_, 'a>) -> bool {
        self.steps += 1;
        match term {
            _ if self.steps > MAX_STEPS => false,
            Term::Op(op) => {
                self.op(op, value, then) || op.is_optional && self.term(&op.operands[0], value, then)
            }
            Term::Either(choices) => choices.iter().any(|choice| self.term(choice, value, then)),
            Term::Variable(index, term) => {
                let (source, earlier) = (self.wiring.source(value), self.bound[*index]);
                self.bound[*index] = Some(source);
                let found = earlier.is_none_or(|earlier| earlier == source) && self.term(term, value, then);
                self.bound[*index] = earlier;
                found
            }
            leaf => self.wiring.is_leaf(leaf, value) && then(self),
        }
    }

    fn op(&mut self, term: &OpTerm, value: Value, then: Then<'_, 'a>) -> bool {
        let Some(op) = self.wiring.op_for(term, value) else { return false };
        let operands = self.wiring.module.operands(op);
        let before = self.matched.len();
        // The ops that were looked through lie between two that matched.
        let path = self.wiring.sources(value).filter_map(|value| self.wiring.module.producer(value));
        self.matched.extend(path.take_while(|&skipped| skipped != op).chain([op]));
        let found = self.all(&term.operands, operands, then)
            || term.commutes && self.all(&term.operands, &[operands[1], operands[0]], then);
        if !found {
            self.matched.truncate(before);
        }
        found
    }

    fn all(&mut self, terms: &[Term], values: &[Value], then: Then<'_, 'a>) -> bool {
        match terms.split_first() {
            Some((term, rest)) => {
                self.term(term, values[0], &mut |attempt| attempt.all(rest, &values[1..], then))
            }
            None => then(self),
        }
    }
}
