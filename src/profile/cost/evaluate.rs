//! Evaluates a formula for one op.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Costing;
use super::amount::Amount;
use super::sizes::{TypeSize, get_item, get_pointee};
use crate::ir::{Constant, Value, list_items};
use crate::profile::constants::{convert_to_unsigned, parse_integers, read_constant};
use crate::profile::formula::{Formula, Operator, Selector};
use crate::profile::indexing::loop_dimensions;
use crate::profile::matching::Subject;

impl Costing<'_> {
    pub(super) fn evaluate(&self, formula: &Formula, subject: &Subject<'_>) -> Amount {
        self.evaluate_known(formula, subject).unwrap_or(Amount::UNKNOWN)
    }

    /// Returns `None` if the op lacks something that `formula` names.
    fn evaluate_known(&self, formula: &Formula, subject: &Subject<'_>) -> Option<Amount> {
        let (module, op) = (self.module, subject.op);
        let evaluate = |formula: &Formula| self.evaluate(formula, subject);
        let evaluate_index = |formula: &Formula| Some(evaluate(formula).exact()? as i64);
        let exactly = |integer: i64| Amount::exactly(integer as f64);
        Some(match formula {
            Formula::Number(number) => Amount::exactly(*number),
            Formula::Unknown => Amount::UNKNOWN,
            Formula::Binary(operator, sides) => {
                apply_operator(*operator, evaluate(&sides[0]), || evaluate(&sides[1]))
            }
            Formula::If(arguments) => {
                let [condition, if_true, if_false] = &**arguments;
                evaluate(if evaluate(condition).is_nonzero()? { if_true } else { if_false })
            }
            Formula::AtMost(bound) => evaluate(bound).at_most(),
            Formula::Size(selector) => self.measure(selector, subject, |size| size.elements)?,
            Formula::Bytes(selector) => self.measure(selector, subject, |size| size.bytes)?,
            Formula::Rank(selector) => self.measure(selector, subject, TypeSize::get_rank)?,
            Formula::Count(selector) => self.measure(selector, subject, |_| Amount::ONE).unwrap_or_default(),
            Formula::Pointee(selector) => {
                let pointer = self.meanings.type_of(module, *self.select(selector, subject).first()?);
                TypeSize::of(get_pointee(module.resolve_alias(&pointer, op))?).bytes
            }
            Formula::Value(selector) => exactly(self.read_integer(self.select_operand(selector, subject)?)?),
            Formula::Unsigned(selector) => {
                let operand = self.select_operand(selector, subject)?;
                Amount::exactly(convert_to_unsigned(self.read_integer(operand)?, module.type_text(operand))?)
            }
            Formula::Item(selector, index) => {
                let items = module.operands(module.producer(self.select_operand(selector, subject)?)?);
                exactly(self.read_integer(get_item(items, evaluate_index(index)?)?)?)
            }
            Formula::Dim(selector, index) => {
                let index = evaluate_index(index)?;
                self.measure(selector, subject, |size| size.get_dim(index))?
            }
            Formula::Dims(selector, key) => {
                let indices = parse_integers(subject.list(key))?;
                self.measure(selector, subject, |size| {
                    indices.iter().map(|&index| size.get_dim(index)).product()
                })?
            }
            Formula::Attribute(key, None) => {
                parse_integers(subject.list(key))?.into_iter().map(exactly).product()
            }
            Formula::Attribute(key, Some(index)) => {
                exactly(get_item(&parse_integers(subject.list(key))?, evaluate_index(index)?)?)
            }
            Formula::Axis(key, letter) => {
                let mut layouts = subject.list(key).split(['[', ']']);
                exactly(layouts.find_map(|layout| list_items(layout).position(|item| item == letter))? as i64)
            }
            Formula::Einsum(key) => self.count_einsum_points(subject.list(key), module.operands(op))?,
            Formula::Io => {
                self.sum_tensor_bytes(module.operands(op).iter().copied().chain(module.results(op)))
            }
            Formula::Grid(word) => self.get_header(op).count_grid(word)?,
            Formula::Repeats => self.count_repeats(subject)?,
            Formula::Space => self.count_iteration_points(subject)?,
            Formula::Range => {
                let extents = self.get_header(op).parse_extents()?;
                extents.iter().map(|extent| extent.trips.map_or(Amount::SOME, Amount::exactly)).product()
            }
            Formula::Counted => Amount::exactly(self.count_while_trips(op)?),
            Formula::Stored => {
                let is_splat = |constant: Constant| constant.first_values.len() == 1 && !constant.truncated;
                self.sum_tensor_bytes(module.results(op).filter(|&value| {
                    self.size(value).is_tensor && !read_constant(module, value).is_some_and(is_splat)
                }))
            }
        })
    }

    pub(super) fn sum_tensor_bytes(&self, values: impl Iterator<Item = Value>) -> Amount {
        values.map(|value| self.size(value)).filter(|size| size.is_tensor).map(|size| size.bytes).sum()
    }

    fn select(&self, selector: &Selector, subject: &Subject<'_>) -> SmallVec<Value, 8> {
        let (operands, mut results) = (self.module.operands(subject.op), self.module.results(subject.op));
        match selector {
            Selector::Operand(index) => operands.get(*index).copied().into_iter().collect(),
            Selector::LastOperand => operands.last().copied().into_iter().collect(),
            Selector::Operands => operands.iter().copied().collect(),
            Selector::Result(index) => results.nth(*index).into_iter().collect(),
            Selector::Results => results.collect(),
            Selector::Attribute(_) => SmallVec::new(),
        }
    }

    /// The operand that `selector` names by its index, or else the last.
    fn select_operand(&self, selector: &Selector, subject: &Subject<'_>) -> Option<Value> {
        let operands = self.module.operands(subject.op);
        match selector {
            Selector::Operand(index) => operands.get(*index).copied(),
            _ => operands.last().copied(),
        }
    }

    /// The sum of `measure` over what `selector` names.
    fn measure(
        &self,
        selector: &Selector,
        subject: &Subject<'_>,
        measure: impl Fn(&TypeSize) -> Amount,
    ) -> Option<Amount> {
        if let Selector::Attribute(key) = selector {
            return Some(measure(&TypeSize::of(subject.attribute(key)?)));
        }
        let amounts = self.select(selector, subject).into_iter().map(|value| measure(self.size(value)));
        amounts.reduce(|sum, amount| sum + amount)
    }

    /// The product of the result's dimensions that `permutation_map` broadcasts.
    fn count_repeats(&self, subject: &Subject<'_>) -> Option<Amount> {
        let indices = subject.list("permutation_map").split_once("->").unwrap_or_default().1.split(',');
        let mut repeats = Amount::ONE;
        for (dimension, index) in (0..).zip(indices) {
            if index.trim_matches([' ', '(', ')', '>']) == "0" {
                repeats =
                    repeats * self.measure(&Selector::Results, subject, |size| size.get_dim(dimension))?;
            }
        }
        Some(repeats)
    }

    /// The points of a structured op's iteration space. Each loop is as long as a dimension that it indexes.
    fn count_iteration_points(&self, subject: &Subject<'_>) -> Option<Amount> {
        let operands = self.module.operands(subject.op);
        let mut lengths = SmallVec::<Amount, 8>::new();
        let loop_count =
            loop_dimensions(self.module, subject.op, subject.list("indexing_maps"), |indexed| {
                lengths.resize(lengths.len().max(indexed.loop_index + 1), Amount::SOME);
                let Some(&operand) = operands.get(indexed.operand) else { return };
                let length = self.size(operand).get_dim(indexed.dimension as i64);
                if length.exact().is_some() {
                    lengths[indexed.loop_index] = length;
                }
            })?;
        lengths.resize(loop_count, Amount::SOME);
        Some(lengths.into_iter().product())
    }

    /// The product of the lengths of the distinct letters in an equation such as `"ij,jk->ik"`. With more than two
    /// operands the work depends on the order of contraction, and is not known.
    fn count_einsum_points(&self, equation: &str, operands: &[Value]) -> Option<Amount> {
        let inputs = equation.trim_matches('"').split("->").next()?;
        if operands.len() > 2 || inputs.split(',').count() != operands.len() {
            return None;
        }
        let mut lengths: FxHashMap<char, Amount> = FxHashMap::default();
        for (letters, &operand) in inputs.split(',').map(str::trim).zip(operands) {
            let size = self.size(operand);
            if letters.len() != size.dims.len() || !letters.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                return None;
            }
            for (dimension, letter) in (0..).zip(letters.chars()) {
                let length = lengths.entry(letter).or_insert(Amount::ONE);
                *length = length.max(size.get_dim(dimension));
            }
        }
        Some(lengths.into_values().product())
    }
}

/// `right` is evaluated only if it is needed.
fn apply_operator(operator: Operator, left: Amount, right: impl FnOnce() -> Amount) -> Amount {
    let apply_exact = |right: Amount, apply: fn(f64, f64) -> f64| match (left.exact(), right.exact()) {
        (Some(left), Some(right)) => Amount::from(Some(apply(left, right)).filter(|value| value.is_finite())),
        _ => Amount::UNKNOWN,
    };
    match operator {
        Operator::FirstKnown => left.or(right),
        Operator::Add => left + right(),
        Operator::Multiply => left * right(),
        Operator::Subtract => apply_exact(right(), |left, right| (left - right).max(0.0)),
        Operator::Minimum => apply_exact(right(), f64::min),
        Operator::Power => apply_exact(right(), f64::powf),
        Operator::Divide => {
            let divisor = right();
            let Some(quotient) = left.per(divisor) else { return Amount::UNKNOWN };
            // A dynamic dimension that divides is also a factor of the dividend, so the quotient is a lower bound.
            Amount {
                value: quotient.value.ceil(),
                may_be_more: quotient.may_be_more || divisor.may_be_more,
                may_be_less: left.may_be_less,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apply(operator: Operator, left: Amount, right: Amount) -> String {
        apply_operator(operator, left, || right).to_string()
    }

    #[test]
    fn division_rounds_up_and_keeps_bounds() {
        let (seven, two) = (Amount::exactly(7.0), Amount::exactly(2.0));
        assert_eq!(apply(Operator::Divide, seven, two), "4");
        assert_eq!(apply(Operator::Divide, seven.at_most(), two), "≤4");
        assert_eq!(apply(Operator::Divide, Amount::at_least(8.0), Amount::at_least(2.0)), "≥4");
        assert_eq!(apply(Operator::Divide, seven, Amount::ZERO), "?");
    }

    #[test]
    fn subtraction_minimum_and_power_need_exact_operands() {
        let (three, two) = (Amount::exactly(3.0), Amount::exactly(2.0));
        assert_eq!(apply(Operator::Subtract, two, three), "0");
        assert_eq!(apply(Operator::Minimum, three, two), "2");
        assert_eq!(apply(Operator::Power, three, two), "9");
        assert_eq!(apply(Operator::Power, three, Amount::exactly(1e9)), "?");
        for operator in [Operator::Subtract, Operator::Minimum, Operator::Power] {
            assert_eq!(apply(operator, three, Amount::SOME), "?");
        }
    }

    #[test]
    fn a_fallback_replaces_only_an_unknown() {
        assert_eq!(apply(Operator::FirstKnown, Amount::UNKNOWN, Amount::ONE), "1");
        assert_eq!(apply(Operator::FirstKnown, Amount::SOME, Amount::ONE), "≥1");
        assert_eq!(apply(Operator::FirstKnown, Amount::ZERO, Amount::ONE), "0");
    }
}
