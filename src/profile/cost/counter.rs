//! The trip count of a loop that adds a constant to a counter until it reaches another constant.

use super::Costing;
use crate::ir::{Definition, Op, Value};
use crate::profile::constants::{parse_integer, parse_integers};
use crate::profile::effects::get_segment;
use crate::profile::format::Counting;

/// A test of a counter.
pub struct Test {
    /// The counter.
    pub counter: Value,
    /// How often in a row the test lets the loop go on.
    pub passes: f64,
}

impl Costing<'_> {
    /// What `condition` tests, if it is a counter. The loop goes on while it is `goes_on`. `incoming` gives the
    /// values that a block's argument takes.
    pub fn test(
        &self,
        condition: Value,
        goes_on: bool,
        incoming: impl Fn(Value) -> Vec<Value>,
    ) -> Option<Test> {
        let module = self.module;
        let comparison = self.doing(condition, Counting::Compare)?;
        let (tested, bound) = self.varying_and_constant(module.operands(comparison), Some(comparison))?;
        let (counter, lead) = self.sum(tested).unwrap_or((tested, 0));
        let (next, first) = match self.doing(counter, Counting::Phi) {
            Some(phi) => self.varying_and_constant(module.operands(phi), Some(phi))?,
            None => self.varying_and_constant(&incoming(counter), None)?,
        };
        let (_, step) =
            self.sum(next).filter(|&(added_to, step)| self.is_same(added_to, counter) && step != 0)?;

        let (is_unsigned, [less, equal, greater]) = self.outcomes(comparison)?;
        let is_swapped = match module.operands(comparison) {
            [_] => {
                module.slice(module.span(comparison)).contains(&format!(", {}", module.value_name(tested)))
            }
            operands => operands[0] != tested,
        };
        // Whether the loop goes on before the counter reaches the bound, at it, and past it.
        let [before, at, past] =
            if is_swapped == (step > 0) { [greater, equal, less] } else { [less, equal, greater] }
                .map(|outcome| outcome == goes_on);
        let distance = (bound as f64 - first as f64 - lead as f64) / step as f64;
        let passes = match (before, at, past) {
            _ if is_unsigned && (first < 0 || bound < 0 || at && step < 0) => return None,
            (true, false, false) => distance.ceil(),
            (true, true, false) => distance.floor() + 1.0,
            (true, false, true) if distance >= 0.0 && distance.fract() == 0.0 => distance,
            _ => return None,
        };
        Some(Test { counter, passes: passes.max(0.0) })
    }

    /// The trips of a loop whose first region tests a counter, and whose second advances it.
    pub(super) fn count_while_trips(&self, op: Op) -> Option<f64> {
        let module = self.module;
        let end = |region| {
            let &[block] = module.blocks(region) else { return None };
            Some((module.arguments(block), module.operands(module.last_op(block)?)))
        };
        let &[test, body] = module.regions(op) else { return None };
        let ((arguments, tested), (_, yielded)) = (end(test)?, end(body)?);
        let (&condition, forwarded) = tested.split_first()?;
        let incoming = |counter| {
            let index = arguments.iter().position(|&argument| argument == counter);
            let index = index.filter(|&index| forwarded.is_empty() || forwarded.get(index) == Some(&counter));
            [module.operands(op), yielded].iter().filter_map(|values| values.get(index?).copied()).collect()
        };
        Some(self.test(condition, true, incoming)?.passes)
    }

    /// The operands that `branch` passes to its successor with index `successor`.
    pub fn get_passed_values(&self, branch: Op, successor: usize) -> &[Value] {
        let module = self.module;
        let operands = module.operands(branch);
        let positions = module.successor_operands(branch, successor);
        if !positions.is_empty() || !module.is_generic(branch) {
            return &operands[positions];
        }
        // Generic form lists all operands together: those of the only successor, or else a segment for the
        // condition and then one for each successor.
        if module.successors(branch).len() == 1 {
            return operands;
        }
        get_segment(module, branch, successor + 1)
            .and_then(|segment| operands.get(segment))
            .unwrap_or_default()
    }

    fn doing(&self, value: Value, expected: Counting) -> Option<Op> {
        self.module
            .producer(value)
            .filter(|&op| self.rules.find(op).is_some_and(|(_, rule)| rule.does == Some(expected)))
    }

    fn sum(&self, value: Value) -> Option<(Value, i64)> {
        let op = self.doing(value, Counting::Add)?;
        self.varying_and_constant(self.module.operands(op), Some(op))
    }

    /// Of two values, the one that varies and the constant. Some formats write the constant in the op itself.
    fn varying_and_constant(&self, values: &[Value], op: Option<Op>) -> Option<(Value, i64)> {
        let module = self.module;
        match *values {
            [only] => {
                let mut inline =
                    module.attributes(op?).into_iter().filter(|attribute| attribute.key == "value");
                let literal = inline.next().filter(|_| inline.next().is_none())?.value;
                Some((only, parse_integer(literal, module.type_text(only))?))
            }
            [left, right] => self
                .read_integer(right)
                .map(|number| (left, number))
                .or_else(|| Some((right, self.read_integer(left)?))),
            _ => None,
        }
    }

    /// Two regions of one loop each have an argument for the counter.
    fn is_same(&self, a: Value, b: Value) -> bool {
        let module = self.module;
        let get_position = |value| match module.definition(value) {
            Definition::Argument { block, index } => {
                Some((module.block_region(block), module.block_owner(block), index))
            }
            _ => None,
        };
        a == b
            || get_position(a)
                .zip(get_position(b))
                .is_some_and(|(a, b)| a.0 != b.0 && (a.1, a.2) == (b.1, b.2))
    }

    /// The name of a comparison's predicate, if the op gives it as a number.
    fn get_numbered_predicate(&self, op: Op) -> Option<&str> {
        let [number] = parse_integers(self.module.attribute(op, "predicate")?)?[..] else { return None };
        Some(self.rules.find(op)?.1.predicates.get(usize::try_from(number).ok()?)?)
    }

    /// Whether a comparison is unsigned, and what it gives if its left side is less, equal and greater.
    fn outcomes(&self, op: Op) -> Option<(bool, [bool; 3])> {
        let attributes = self.module.attributes(op);
        let written = attributes.iter().map(|attribute| attribute.value).chain([self.module.name(op)]);
        let texts = self.get_numbered_predicate(op).into_iter().chain(written);
        texts.flat_map(|text| text.split(|c: char| !c.is_ascii_alphabetic())).find_map(|word| {
            let word = word.to_ascii_lowercase();
            let outcomes = match word.trim_start_matches(['s', 'u', 'i']) {
                "lt" | "lessthan" => [true, false, false],
                "le" | "lessthanequal" => [true, true, false],
                "gt" | "greaterthan" => [false, false, true],
                "ge" | "greaterthanequal" => [false, true, true],
                "eq" | "equal" => [false, true, false],
                "ne" | "notequal" => [true, false, true],
                _ => return None,
            };
            Some((word.starts_with('u'), outcomes))
        })
    }
}
