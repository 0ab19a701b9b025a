//! The module's storage, and the walks over its ops, regions and blocks.

use std::ops::Range;
use std::sync::OnceLock;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::aliases::{AliasData, AliasIndex};
use super::expansion::Expansion;
use super::fingerprint::Fingerprints;
use super::handles::Run;
use super::symbols::SymbolIndex;
use super::values::ValueData;
use super::{
    Block, Diagnostic, Loc, LocationData, Mention, Name, Op, PhiPair, Region, Span, Syntax, UndecodedPart,
    Use, Value,
};
use crate::buckets::Buckets;
use crate::input::Source;

/// Everything that was read from one text. See the [folder's overview](super).
pub struct Module {
    pub(super) source: Source,
    pub(super) syntax: &'static dyn Syntax,
    pub(super) data: Arenas,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) line_starts: OnceLock<Vec<u32>>,
    pub(super) use_index: OnceLock<Buckets<Use>>,
    pub(super) symbol_index: OnceLock<SymbolIndex>,
    pub(super) fingerprints: OnceLock<Fingerprints>,
    pub(super) alias_index: OnceLock<AliasIndex>,
    pub(super) expansions: OnceLock<Vec<Option<Expansion>>>,
}

/// What a [`Builder`](super::Builder) fills.
#[derive(Default)]
pub(super) struct Arenas {
    pub ops: PrimaryMap<Op, OpData>,
    pub values: PrimaryMap<Value, ValueData>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub regions: PrimaryMap<Region, RegionData>,
    pub locations: PrimaryMap<Loc, LocationData>,
    pub names: PrimaryMap<Name, Box<str>>,
    /// The names that the text spells without their dialect somewhere.
    pub short_names: FxHashSet<Name>,
    pub operand_pool: Vec<Value>,
    pub region_pool: Vec<Region>,
    pub successor_pool: Vec<Block>,
    /// Parallel to `successor_pool`: positions among the op's operands.
    pub successor_operands: Vec<Run>,
    pub loc_pool: Vec<Loc>,
    pub symbols: FxHashMap<Op, Span>,
    /// In text order.
    pub aliases: Vec<AliasData>,
    /// The ranges that no fingerprint covers: sorted, and disjoint.
    pub ignored_spans: Vec<Span>,
    /// Sorted by op, as are the next two.
    pub mentions: Vec<(Op, Mention)>,
    pub phi_pairs: Vec<(Op, PhiPair)>,
    pub undecoded_parts: Vec<UndecodedPart>,
    /// The first op of every independent part of the file but the first.
    pub chunk_starts: Vec<Op>,
    /// The attributes that a reader recorded, as op, key and value, in the order of their ops.
    pub attributes: Vec<(Op, Span, Span)>,
    /// The ops that are written down and take no part, in text order.
    pub inactive: Vec<Op>,
    /// Strings that are not in the source as they stand. Their spans lie past its end.
    pub extra_text: String,
}

pub(super) struct OpData {
    pub name: Name,
    pub span: Span,
    pub is_generic: bool,
    pub block: PackedOption<Block>,
    pub loc: PackedOption<Loc>,
    /// The index after the op's last descendant.
    pub end: u32,
    pub operands: Run,
    pub results: Run,
    pub regions: Run,
    pub successors: Run,
}

pub(super) struct BlockData {
    pub region: Region,
    pub label: Span,
    pub arguments: SmallVec<Value, 4>,
    /// The block's ops and all their descendants.
    pub ops: Run,
}

pub(super) struct RegionData {
    pub owner: Op,
    pub span: Span,
    pub blocks: SmallVec<Block, 4>,
}

/// The handles whose indices are in `range`.
pub(super) fn handles<H: EntityRef>(
    range: Range<usize>,
) -> impl ExactSizeIterator<Item = H> + DoubleEndedIterator + Clone {
    range.map(H::new)
}

impl Module {
    /// What could not be read, in text order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The number of ops, nested ones included.
    pub fn op_count(&self) -> usize {
        self.data.ops.len()
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.data.blocks.len()
    }

    /// The number of regions.
    pub fn region_count(&self) -> usize {
        self.data.regions.len()
    }

    /// Every op, in text order.
    pub fn ops(&self) -> impl ExactSizeIterator<Item = Op> + DoubleEndedIterator + Clone + use<> {
        handles(0..self.op_count())
    }

    /// The ops that no other op holds.
    pub fn top_level(&self) -> impl Iterator<Item = Op> + Clone {
        self.siblings(0..self.op_count())
    }

    /// The ops inside `op` at any depth, in text order.
    pub fn descendants(
        &self,
        op: Op,
    ) -> impl ExactSizeIterator<Item = Op> + DoubleEndedIterator + Clone + use<> {
        handles(op.index() + 1..self.data.ops[op].end as usize)
    }

    /// The ops directly inside `op`, through all its regions and blocks.
    pub fn children(&self, op: Op) -> impl Iterator<Item = Op> + Clone {
        self.siblings(op.index() + 1..self.data.ops[op].end as usize)
    }

    /// Whether `op` is inside `ancestor` at any depth. An op does not contain itself.
    pub fn contains(&self, ancestor: Op, op: Op) -> bool {
        ancestor < op && op.as_u32() < self.data.ops[ancestor].end
    }

    /// The first op of a name that starts on a line.
    pub fn op_named_at(&self, line: u32, name: &str) -> Option<Op> {
        let from = self.ops().skip(self.op_at_line(line)?.index());
        from.take_while(|&op| self.line(op) == line).find(|&op| self.name(op) == name)
    }

    /// The first op that starts on a line, else the innermost one whose text covers it.
    pub fn op_at_line(&self, line: u32) -> Option<Op> {
        if line == 0 || line > self.line_count() {
            return None;
        }
        let span = self.line_span(line);
        let ops = self.data.ops.values().as_slice();
        let next = ops.partition_point(|op| op.span.start < span.start);
        if ops.get(next).is_some_and(|op| op.span.start < span.end) {
            return Some(Op::new(next));
        }
        let previous = Op::new(next.checked_sub(1)?);
        self.outwards(previous).find(|&op| self.span(op).end > span.start)
    }

    /// The full name, `dialect.op`, also where the text leaves the dialect out.
    pub fn name(&self, op: Op) -> &str {
        self.name_text(self.name_id(op))
    }

    /// The interned name: equal for ops of one kind, and dense, so that it can index a table.
    pub fn name_id(&self, op: Op) -> Name {
        self.data.ops[op].name
    }

    /// Every op name that the module uses.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Name> + use<> {
        handles(0..self.data.names.len())
    }

    /// The text of an interned name.
    pub fn name_text(&self, name: Name) -> &str {
        &self.data.names[name]
    }

    /// The name without its dialect, if the text spells it so anywhere: `return` for `func.return`.
    pub fn short_name(&self, name: Name) -> Option<&str> {
        let (_, short) = self.name_text(name).split_once('.')?;
        self.data.short_names.contains(&name).then_some(short)
    }

    /// Whether the op is in generic form, which gives every type, and operands in their true order.
    pub fn is_generic(&self, op: Op) -> bool {
        self.data.ops[op].is_generic
    }

    /// The ops that are written down but take no part in the program, such as the layers of another phase.
    pub fn inactive_ops(&self) -> &[Op] {
        &self.data.inactive
    }

    /// The 1-based line on which the op starts.
    pub fn line(&self, op: Op) -> u32 {
        self.line_at(self.span(op).start)
    }

    /// The op's text, from its results through its regions and types, without its location.
    pub fn span(&self, op: Op) -> Span {
        self.data.ops[op].span
    }

    /// The op whose region holds this one.
    pub fn parent(&self, op: Op) -> Option<Op> {
        self.block(op).map(|block| self.block_owner(block))
    }

    /// The ops that hold an op, innermost first.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> {
        self.outwards(self.parent(op))
    }

    /// An op, if there is one, and then its [ancestors](Self::ancestors).
    pub fn outwards(&self, op: impl Into<Option<Op>>) -> impl Iterator<Item = Op> {
        std::iter::successors(op.into(), |&op| self.parent(op))
    }

    /// The block that holds the op; `None` at the top level.
    pub fn block(&self, op: Op) -> Option<Block> {
        self.data.ops[op].block.expand()
    }

    /// The values that the op uses, in text order. What only its regions use is not among them.
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.data.operand_pool[self.data.ops[op].operands.range()]
    }

    /// The values that the op defines.
    pub fn results(
        &self,
        op: Op,
    ) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + use<> {
        handles(self.data.ops[op].results.range())
    }

    /// The op's regions.
    pub fn regions(&self, op: Op) -> &[Region] {
        &self.data.region_pool[self.data.ops[op].regions.range()]
    }

    /// The blocks of all the op's regions.
    pub fn op_blocks(&self, op: Op) -> impl Iterator<Item = Block> + Clone {
        self.regions(op).iter().flat_map(|&region| self.blocks(region)).copied()
    }

    /// The arguments of the first block of each of the op's regions.
    pub fn entry_arguments(&self, op: Op) -> impl Iterator<Item = Value> {
        let entries = self.regions(op).iter().filter_map(|&region| self.blocks(region).first());
        entries.flat_map(|&block| self.arguments(block)).copied()
    }

    /// Whether the op has neither operands nor results, as a function or a global has.
    pub fn stands_alone(&self, op: Op) -> bool {
        self.operands(op).is_empty() && self.results(op).len() == 0
    }

    /// The blocks to which the op can branch.
    pub fn successors(&self, op: Op) -> &[Block] {
        &self.data.successor_pool[self.data.ops[op].successors.range()]
    }

    /// The positions in [`operands`](Self::operands) of the values passed to one successor. Empty
    /// where the text does not say.
    pub fn successor_operands(&self, op: Op, index: usize) -> Range<usize> {
        let runs = &self.data.successor_operands[self.data.ops[op].successors.range()];
        runs.get(index)
            .map(|run| run.range())
            .filter(|range| range.end <= self.operands(op).len())
            .unwrap_or(0..0)
    }

    /// The op's location, if the text gives one.
    pub fn loc(&self, op: Op) -> Option<Loc> {
        self.data.ops[op].loc.expand()
    }

    /// The region's blocks in text order; the first is its entry.
    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.data.regions[region].blocks
    }

    /// The region's text, with its braces.
    pub fn region_span(&self, region: Region) -> Span {
        self.data.regions[region].span
    }

    /// The ops directly in a block.
    pub fn block_ops(&self, block: Block) -> impl Iterator<Item = Op> + Clone {
        self.siblings(self.data.blocks[block].ops.range())
    }

    /// The last of them, which is often a terminator, without a walk over the others.
    pub fn last_op(&self, block: Block) -> Option<Op> {
        let innermost = Op::new(self.data.blocks[block].ops.range().next_back()?);
        self.outwards(innermost).find(|&op| self.block(op) == Some(block))
    }

    /// The block's arguments, whether its label or its owner's header names them.
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.data.blocks[block].arguments
    }

    /// The label as written, such as `^bb1`; empty if the block has none.
    pub fn block_label(&self, block: Block) -> &str {
        self.slice(self.data.blocks[block].label)
    }

    /// The region that holds the block.
    pub fn block_region(&self, block: Block) -> Region {
        self.data.blocks[block].region
    }

    /// The op whose region holds the block.
    pub fn block_owner(&self, block: Block) -> Op {
        self.data.regions[self.block_region(block)].owner
    }

    /// The outermost ops among those whose indices are in `range`.
    fn siblings(&self, range: Range<usize>) -> impl Iterator<Item = Op> + Clone {
        let within = move |index| (index < range.end).then(|| Op::new(index));
        std::iter::successors(within(range.start), move |&op| within(self.data.ops[op].end as usize))
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Module({}, {} ops)", self.source.name, self.op_count())
    }
}
