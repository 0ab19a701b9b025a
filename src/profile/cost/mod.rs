//! What one run of one op costs, by the formulas in the profiles' `costs`.

mod amount;
mod counter;
mod evaluate;
mod range;
mod rules;
mod sizes;

use std::borrow::Cow;

pub use amount::Amount;
pub use range::{Extent, LoopHeader};
use rules::CostRules;
use rustc_hash::FxHashMap;
pub use sizes::TypeSize;
pub(super) use sizes::get_pointee;

use super::Meanings;
use super::constants::read_integer;
use super::format::Counting;
use super::formula::Formula;
use super::matching::Subject;
use crate::ir::{EntityRef, Module, Op, Value};

/// What a rule says about one run of one op. What its regions and its callee do is not included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Charge {
    /// Arithmetic operations.
    pub flops: Amount,
    /// Bytes read and written.
    pub bytes: Amount,
    /// How often its first region runs. A loop's test runs once more than its body.
    pub first_runs: Amount,
    /// How often its other regions run.
    pub runs: Amount,
    /// How often the function that it names runs.
    pub calls: Amount,
    /// The memory that its results take.
    pub holds: Amount,
    /// The bytes of the parameters that it brings in.
    pub weights: Amount,
    /// At most one of its regions runs.
    pub branches: bool,
    /// The ops beside it work on what it has brought on chip, and move no memory of their own.
    pub is_boundary: bool,
    /// It is neither a loop nor a branch: its regions run once each.
    pub is_scope: bool,
    /// The literal in it is the value of its result.
    pub is_constant: bool,
    /// No rule names it.
    pub is_unknown: bool,
}

impl Charge {
    /// The charge of a function's own op, which does nothing and runs its body once.
    pub fn for_function() -> Self {
        Self { first_runs: Amount::ONE, runs: Amount::ONE, is_scope: true, ..Self::default() }
    }

    /// How often the region with this index runs.
    pub fn get_region_runs(&self, region_index: usize) -> Amount {
        if region_index == 0 { self.first_runs } else { self.runs }
    }
}

/// The cost rules, applied to one module.
pub struct Costing<'m> {
    module: &'m Module,
    meanings: &'m Meanings,
    rules: CostRules<'m>,
    /// A module has few types, so each is read once.
    types: Vec<TypeSize>,
    type_of_value: Vec<u32>,
}

/// The positions in [`Costing::types`] of a type that the text does not give, and of `index`.
const MISSING_TYPE: u32 = 0;
const INDEX_TYPE: u32 = 1;

impl<'m> Costing<'m> {
    /// Finds the rules for a module's ops, and the sizes of its values.
    pub fn new(module: &'m Module, meanings: &'m Meanings) -> Self {
        let mut types = vec![TypeSize::of(""), TypeSize::of("index")];
        let mut positions: FxHashMap<Cow<str>, u32> = FxHashMap::default();
        positions.insert("".into(), MISSING_TYPE);
        let intern_type = |value: Value| {
            let op = module.producer(value).unwrap_or(Op::new(0));
            let type_text = match meanings.type_of(module, value) {
                Cow::Borrowed(type_text) => module.resolve_alias(type_text, op).into(),
                owned => owned,
            };
            *positions.entry(type_text).or_insert_with_key(|type_text| {
                types.push(TypeSize::of(type_text));
                types.len() as u32 - 1
            })
        };
        let type_of_value = (0..module.value_count()).map(Value::new).map(intern_type).collect();
        let mut costing =
            Self { module, meanings, rules: CostRules::new(module, meanings), types, type_of_value };
        if costing.type_of_value.contains(&MISSING_TYPE) {
            module.ops().for_each(|op| costing.infer_missing_types(op));
        }
        costing
    }

    /// A loop's header gives no types. An argument has the type of its initial value, and a counter is an index.
    /// A result whose type comes from such an argument gets it here too.
    fn infer_missing_types(&mut self, op: Op) {
        let module = self.module;
        for result in module.results(op) {
            if self.type_of_value[result.index()] == MISSING_TYPE
                && let Some(source) = self.meanings.find_type_source(module, result)
            {
                self.type_of_value[result.index()] = self.type_of_value[source.index()];
            }
        }
        let is_untyped = |argument: &Value| module.type_text(*argument).is_empty();
        if !module.entry_arguments(op).any(|argument| is_untyped(&argument)) {
            return;
        }
        if self.get_header(op).parse_extents().is_some() {
            for counter in module.entry_arguments(op).filter(is_untyped) {
                self.type_of_value[counter.index()] = INDEX_TYPE;
            }
        }
        for (argument, operand) in module.bound_arguments(op) {
            self.type_of_value[argument.index()] = self.type_of_value[module.operands(op)[operand].index()];
        }
    }

    /// The size of a value's type.
    pub fn size(&self, value: Value) -> &TypeSize {
        &self.types[self.type_of_value[value.index()] as usize]
    }

    /// What one run of an op costs. With no rule, only a lower bound of its traffic is known.
    pub fn charge(&self, op: Op) -> Charge {
        let subject = Subject::new(self.module, op);
        let get_io_bytes = || self.evaluate(&Formula::Io, &subject);
        let get_result_bytes = || self.sum_tensor_bytes(self.module.results(op));
        let Some((rule_id, rule)) = self.rules.find(op) else {
            // A tensor that is made from no operand may be a parameter.
            let may_be_parameter = self.module.operands(op).is_empty()
                && self.module.results(op).any(|result| self.size(result).is_tensor);
            return Charge {
                flops: Amount::UNKNOWN,
                bytes: get_io_bytes() + Amount::UNKNOWN,
                first_runs: Amount::SOME,
                runs: Amount::SOME,
                holds: get_result_bytes() + Amount::UNKNOWN,
                weights: if may_be_parameter { Amount::UNKNOWN } else { Amount::ZERO },
                is_constant: self.is_constant(op),
                is_unknown: true,
                ..Charge::default()
            };
        };
        let evaluate = |formula: &Option<Formula>| Some(self.evaluate(formula.as_ref()?, &subject));
        let evaluate_count = |formula: &Option<Formula>| Some(evaluate(formula)?.or(|| Amount::SOME));
        let runs = evaluate_count(&rule.runs).unwrap_or(Amount::ONE);
        let has_test_region = matches!(rule.runs, Some(Formula::Counted));
        let default_first_runs = if has_test_region { runs + Amount::ONE } else { runs };
        Charge {
            flops: evaluate(&rule.flops).unwrap_or_default(),
            bytes: evaluate(&rule.bytes).unwrap_or_else(get_io_bytes),
            first_runs: evaluate_count(&rule.first_runs).unwrap_or(default_first_runs),
            runs,
            calls: evaluate_count(&rule.calls).unwrap_or_default(),
            holds: evaluate(&rule.holds).unwrap_or_else(get_result_bytes),
            weights: evaluate(&rule.weights).unwrap_or_default(),
            branches: rule.branches,
            is_boundary: rule.boundary,
            is_scope: !rule.branches && matches!(rule.runs, None | Some(Formula::Number(1.0))),
            is_constant: rule.does == Some(Counting::Constant) || !self.meanings.profiles.is_builtin(rule_id),
            is_unknown: false,
        }
    }

    /// Whether the literal in an op is the value of its result, as that in `call @f(i64 5)` is not. A user's
    /// profile need not say so for the ops that it knows.
    fn is_constant(&self, op: Op) -> bool {
        let is_from_user = |rule_id| !self.meanings.profiles.is_builtin(rule_id);
        match self.rules.find(op) {
            Some((rule_id, rule)) => rule.does == Some(Counting::Constant) || is_from_user(rule_id),
            None => self.meanings.rules(op).any(is_from_user),
        }
    }

    fn read_integer(&self, value: Value) -> Option<i64> {
        if !self.is_constant(self.module.producer(value)?) {
            return None;
        }
        read_integer(self.module, value)
    }

    fn get_header(&self, op: Op) -> LoopHeader<'m, impl Fn(Op) -> bool> {
        LoopHeader::new(self.module, op, |op| self.is_constant(op))
    }
}
