//! What a format's reader finds in a module's text on demand. `ir` itself parses no format.

use std::borrow::Cow;

use super::{Attribute, Constant, Module, Op, Value};

/// The class of a range of text, for the purpose of comparing ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Text in which whitespace only separates words.
    Plain,
    /// A string.
    Literal,
    /// The name of a value or a block.
    Local,
    /// The sigil of a symbol.
    Symbol,
    /// A name that is equivalent to the text that defines it.
    Alias,
    /// The number of a definition that a dump may omit, such as LLVM's `!12` or `#3`.
    Reference,
    /// An attribute's name, which the printer may omit after a keyword that repeats it.
    Qualifier,
    /// A location or a comment.
    Remark,
}

/// The parsing that a format does after reading, when a [`Module`] is queried.
pub trait Syntax: Send + Sync {
    /// The name of the format, such as `MLIR`.
    fn format_name(&self) -> &'static str;

    /// The op's attributes, in text order.
    fn attributes<'m>(&self, module: &'m Module, op: Op) -> Vec<Attribute<'m>>;

    /// The first symbol that the op refers to, as a path from the outermost name inward.
    fn reference<'m>(&self, module: &'m Module, op: Op) -> Vec<Cow<'m, str>>;

    /// For each operand, the word that marks it, or `""`.
    fn operand_keywords<'m>(&self, module: &'m Module, op: Op) -> Vec<&'m str>;

    /// Gives `each` all of `text`, piece by piece.
    fn pieces<'t>(&self, text: &'t str, each: &mut dyn FnMut(Piece, &'t str));

    /// Parses `value`, the value of an attribute of `op`, as a constant.
    fn parse_constant(&self, module: &Module, op: Op, value: &str) -> Option<Constant>;

    /// The region arguments that the op's header binds to operands, each with the operand's index.
    fn bound_arguments(&self, _module: &Module, _op: Op) -> Vec<(Value, usize)> {
        Vec::new()
    }

    /// Whether `text` has the form of a name that [`Module::alias`] resolves.
    fn is_alias_name(&self, _text: &str) -> bool {
        false
    }

    /// Whether `name`, an alias with no recorded definition, stands for a location.
    fn is_location_name(&self, _name: &str) -> bool {
        false
    }
}

impl Module {
    /// The name of the format of the module's text, such as `MLIR`.
    pub fn format_name(&self) -> &'static str {
        self.syntax.format_name()
    }

    /// Gives `each` all of `text`, piece by piece.
    pub fn pieces<'t>(&self, text: &'t str, mut each: impl FnMut(Piece, &'t str)) {
        self.syntax.pieces(text, &mut each);
    }

    /// Parses `value`, the value of an attribute of `op`, as a constant.
    pub fn parse_constant(&self, op: Op, value: &str) -> Option<Constant> {
        self.syntax.parse_constant(self, op, value)
    }

    /// The arguments of an op's regions that its header gives a first value, as in `iter_args(%sum = %zero)`,
    /// each with that operand's index.
    pub fn bound_arguments(&self, op: Op) -> Vec<(Value, usize)> {
        self.syntax.bound_arguments(self, op)
    }
}
