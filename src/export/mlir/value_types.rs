//! The types of the values that become the arguments and results of an extracted function.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Document;
use crate::ir::{Definition, Module, Op, Value};

/// The maximum number of nested loops that a type is followed through.
const MAX_NESTING: usize = 64;

/// Resolves value types, including those of block arguments that custom form prints without one.
pub struct ValueTypes<'d> {
    document: &'d Document,
    /// Parsing a header takes time linear in its argument count, so it is done once for each op.
    headers: FxHashMap<Op, LoopHeader>,
}

/// The operands of an op with a region, by purpose.
struct LoopHeader {
    /// The initial value of each block argument that has one.
    initial_values: FxHashMap<Value, Value>,
    /// The first operand that is not an initial value.
    first_bound: Option<Value>,
}

impl LoopHeader {
    fn parse(module: &Module, op: Op) -> Self {
        let (bindings, operands) = (module.bound_arguments(op), module.operands(op));
        let initial_values: FxHashMap<Value, Value> =
            bindings.into_iter().map(|(argument, index)| (argument, operands[index])).collect();
        let bound_operands: FxHashSet<Value> = initial_values.values().copied().collect();
        let first_bound = operands.iter().copied().find(|operand| !bound_operands.contains(operand));
        Self { initial_values, first_bound }
    }
}

impl<'d> ValueTypes<'d> {
    pub fn new(document: &'d Document) -> Self {
        Self { document, headers: FxHashMap::default() }
    }

    /// The type of `value`, or `""` if the text does not give it. An untyped block argument has the type of its
    /// initial value. Without one it is an induction variable, and has the integer type of its bounds, or `index`.
    pub fn resolve_type(&mut self, mut value: Value) -> Cow<'d, str> {
        let Document { module, meanings } = self.document;
        let mut is_induction_variable = false;
        for _ in 0..MAX_NESTING {
            let ty = meanings.type_of(module, value);
            let (Definition::Argument { block, .. }, "") = (module.definition(value), &*ty) else {
                let is_integer = ty.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok());
                return if is_induction_variable && !is_integer { "index".into() } else { ty };
            };
            let owner = module.block_owner(block);
            let header = self.headers.entry(owner).or_insert_with(|| LoopHeader::parse(module, owner));
            match (header.initial_values.get(&value), header.first_bound) {
                (Some(&initial_value), _) => value = initial_value,
                (None, Some(bound)) => {
                    value = bound;
                    is_induction_variable = true;
                }
                (None, None) => return "index".into(),
            }
        }
        if is_induction_variable { "index" } else { "" }.into()
    }
}
