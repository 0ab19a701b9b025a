//! Values: where they are defined, what they are called, and who uses them.

use std::borrow::Cow;

use cranelift_entity::packed_option::PackedOption;

use super::{Block, Loc, Module, Op, Span, Value};
use crate::buckets::{Buckets, numbered};

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// An op's result.
    Result {
        /// The op.
        op: Op,
        /// The position among its results.
        index: u32,
    },
    /// A block's argument.
    Argument {
        /// The block.
        block: Block,
        /// The position among its arguments.
        index: u32,
    },
    /// The text uses the name and never defines it. There is a diagnostic for it.
    Undefined,
}

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The op that uses the value.
    pub op: Op,
    /// The position among its operands.
    pub index: u32,
}

pub(super) struct ValueData {
    pub definition: Definition,
    pub name: Span,
    pub ty: Span,
    pub loc: PackedOption<Loc>,
    /// For a result that shares its name with others, its position among them plus one; else 0.
    pub member: u32,
}

impl Module {
    /// The number of values: results, arguments and undefined names.
    pub fn value_count(&self) -> usize {
        self.data.values.len()
    }

    /// Where the value comes from.
    pub fn definition(&self, value: Value) -> Definition {
        self.data.values[value].definition
    }

    /// The op that has this value as a result.
    pub fn producer(&self, value: Value) -> Option<Op> {
        match self.definition(value) {
            Definition::Result { op, .. } => Some(op),
            _ => None,
        }
    }

    /// The op that has this value as a result, or as an argument of one of its blocks.
    pub fn value_owner(&self, value: Value) -> Option<Op> {
        match self.definition(value) {
            Definition::Argument { block, .. } => Some(self.block_owner(block)),
            _ => self.producer(value),
        }
    }

    /// The block that defines the value; `None` at the top level.
    pub fn value_block(&self, value: Value) -> Option<Block> {
        match self.definition(value) {
            Definition::Argument { block, .. } => Some(block),
            _ => self.block(self.producer(value)?),
        }
    }

    /// The name as a use would spell it, such as `%r#1`; empty for a result with no name.
    pub fn value_name(&self, value: Value) -> Cow<'_, str> {
        let data = &self.data.values[value];
        match data.member {
            0 => self.slice(data.name).into(),
            member => format!("{}#{}", self.slice(data.name), member - 1).into(),
        }
    }

    /// Where the name is defined; for an undefined value, where it is first used.
    pub fn value_span(&self, value: Value) -> Span {
        self.data.values[value].name
    }

    /// An argument's own location, or that of a result's op.
    pub fn value_loc(&self, value: Value) -> Option<Loc> {
        self.data.values[value].loc.expand().or_else(|| self.loc(self.producer(value)?))
    }

    /// The type that the text gives, or `""`. Custom syntax sometimes prints an operand's type in a
    /// result's place, which only a profile can know.
    pub fn type_text(&self, value: Value) -> &str {
        self.slice(self.data.values[value].ty)
    }

    /// Every use of the value, in text order.
    pub fn users(&self, value: Value) -> &[Use] {
        let of_op =
            |op| numbered(self.operands(op)).map(move |(index, value)| (value.as_u32(), Use { op, index }));
        &self.use_index.get_or_init(|| Buckets::new(self.value_count(), self.ops().flat_map(of_op)))
            [value.as_u32()]
    }
}
