//! What identifies an op besides its text, operands and successors.

use super::{Block, Module, Op, Span, Value};

/// The meaning of a name in an op's text that is neither a result, an operand nor a successor.
///
/// Fingerprints ignore the names of values and blocks, so a reader records a mention for every such name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    /// A value to which the graph has no edge, such as a SPIR-V result type.
    Value(Value),
    /// A block to which the op does not branch.
    Block(Block),
    /// An op that defines no value, such as a SPIR-V function.
    Op(Op),
    /// The name of an alias, which counts by its definition, or by its name if it has none.
    Alias(Span),
    /// Text that counts as it is written, with the names in it.
    Text(Span),
    /// The index of another name in the same op.
    Index(u32),
}

/// One pair of a phi. The order of an op's pairs has no meaning.
#[derive(Clone, Copy, Debug)]
pub struct PhiPair {
    /// The predecessor, or `None` if the text does not define it.
    pub block: Option<Block>,
    /// The predecessor's name.
    pub label: Span,
    /// The index of the value among the op's operands, or `None` for a literal.
    pub operand_index: Option<u32>,
    /// The text of the value.
    pub value: Span,
}

/// Bytes of a binary file that the module's text does not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UndecodedPart {
    /// The op that they belong to, or `None` for the module.
    pub op: Option<Op>,
    /// What they encode. For an op with several kinds, the first.
    pub kind: UndecodedKind,
    /// A hash of the bytes, and of all that they may refer to.
    pub content_hash: u64,
}

/// What an [`UndecodedPart`] encodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UndecodedKind {
    /// Properties, whose layout only the op's dialect knows.
    Properties,
    /// An attribute or a type that only its dialect can decode.
    DialectEncoding,
    /// A constant that is too large to print.
    LargeConstant,
    /// The data of a resource.
    Resource,
    /// Other bytes, such as a dialect's version or the rest of a damaged file.
    Trailer,
}

impl std::fmt::Display for UndecodedKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Properties => "properties",
            Self::DialectEncoding => "an attribute or type in its dialect's own encoding",
            Self::LargeConstant => "a large constant",
            Self::Resource => "resource data",
            Self::Trailer => "data outside the ops",
        })
    }
}

/// The entries of `op` in a table that is sorted by op.
#[inline]
fn get_entries<T>(table: &[(Op, T)], op: Op) -> &[(Op, T)] {
    if table.is_empty() {
        return table;
    }
    let rest = &table[table.partition_point(|entry| entry.0 < op)..];
    &rest[..rest.iter().take_while(|entry| entry.0 == op).count()]
}

impl Module {
    /// The op's mentions, in the order in which its reader recorded them.
    pub fn mentions(&self, op: Op) -> impl ExactSizeIterator<Item = Mention> {
        get_entries(&self.data.mentions, op).iter().map(|entry| entry.1)
    }

    /// The pairs of a phi in text order; none for any other op.
    pub fn phi_pairs(&self, op: Op) -> impl ExactSizeIterator<Item = PhiPair> {
        get_entries(&self.data.phi_pairs, op).iter().map(|entry| entry.1)
    }

    /// The operand that `pair`, a pair of the phi `op`, selects; `None` for a literal.
    pub fn phi_operand(&self, op: Op, pair: PhiPair) -> Option<Value> {
        self.operands(op).get(pair.operand_index? as usize).copied()
    }

    /// What the text omits of a binary file: the module's parts first, then those of each op in order.
    pub fn undecoded_parts(&self) -> &[UndecodedPart] {
        &self.data.undecoded_parts
    }

    /// What the text omits of one op.
    pub fn undecoded_part(&self, op: Op) -> Option<&UndecodedPart> {
        let parts = self.undecoded_parts();
        Some(&parts[parts.binary_search_by_key(&Some(op), |part| part.op).ok()?])
    }

    /// Records what the text omits of the binary file that it was printed from, one part at most for each op.
    pub fn set_undecoded_parts(&mut self, mut parts: Vec<UndecodedPart>) {
        parts.sort_by_key(|part| part.op);
        self.data.undecoded_parts = parts;
        self.fingerprints.take();
    }
}
