//! How a reader makes a [`Module`], whatever its format.

use std::ops::Range;
use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::aliases::AliasData;
use super::handles::{Run, pooled};
use super::module::{Arenas, BlockData, OpData, RegionData, handles};
use super::values::ValueData;
use super::{
    Block, Definition, Loc, LocationData, Mention, Module, Name, Op, PhiPair, Region, Span, Syntax, Value,
};
use crate::input::Source;

/// Diagnostics past this many are only counted.
const MAX_DIAGNOSTICS: usize = 1000;
/// A low guess at how much text one op takes.
const TYPICAL_OP_BYTES: usize = 100;

/// Builds a module in text order.
///
/// Calls nest as the IR does: `begin_op`, its results, then for each region `begin_region`, blocks
/// with their ops and `end_region`, and last `end_op`.
pub struct Builder {
    data: Arenas,
    text_len: usize,
    name_ids: FxHashMap<Box<str>, Name>,
    current_block: Option<Block>,
    faults: Vec<(Span, String)>,
    fault_count: usize,
}

/// What is known of an op only once all of it has been read.
#[derive(Default)]
pub struct OpParts<'a> {
    /// The offset at which its text ends.
    pub end: u32,
    /// Whether it is in generic form.
    pub is_generic: bool,
    /// Its operands.
    pub operands: &'a [Value],
    /// Its regions.
    pub regions: &'a [Region],
    /// Where it can branch to.
    pub successors: &'a [Successor],
    /// Its location.
    pub loc: Option<Loc>,
}

/// A branch target.
#[derive(Clone, Debug)]
pub struct Successor {
    /// The block.
    pub block: Block,
    /// The positions of the operands that are passed to it.
    pub operands: Range<usize>,
}

impl Builder {
    /// A builder for a text of this many bytes.
    pub fn new(text_len: usize) -> Self {
        let (mut data, name_ids, faults): (Arenas, _, _) = Default::default();
        // Growing an array copies it, while room that is never touched costs nothing.
        let expected_ops = (text_len / TYPICAL_OP_BYTES).min(1 << 20);
        data.ops.reserve(expected_ops);
        data.values.reserve(expected_ops);
        data.locations.reserve(expected_ops);
        data.operand_pool.reserve(2 * expected_ops);
        Self { data, text_len, name_ids, current_block: None, faults, fault_count: 0 }
    }

    /// The number of ops begun.
    pub fn op_count(&self) -> usize {
        self.data.ops.len()
    }

    /// The number of values made.
    pub fn value_count(&self) -> usize {
        self.data.values.len()
    }

    /// The handle for a full op name.
    pub fn intern(&mut self, name: &str) -> Name {
        if let Some(&id) = self.name_ids.get(name) {
            return id;
        }
        let id = self.data.names.push(name.into());
        self.name_ids.insert(name.into(), id);
        id
    }

    /// The handle for a name that the text spells without its dialect.
    pub fn intern_short(&mut self, dialect: &str, short: &str) -> Name {
        let id = self.intern(&[dialect, short].join("."));
        self.data.short_names.insert(id);
        id
    }

    /// A span for a string that the source does not hold as it stands, such as an unescaped name.
    pub fn add_text(&mut self, text: &str) -> Span {
        let start = self.text_len + self.data.extra_text.len();
        self.data.extra_text.push_str(text);
        Span::new(start, start + text.len())
    }

    /// Starts an op in the current block, at an offset of the text.
    pub fn begin_op(&mut self, name: Name, start: u32) -> Op {
        self.data.ops.push(OpData {
            name,
            span: Span { start, end: start },
            is_generic: false,
            block: self.current_block.into(),
            loc: None.into(),
            end: 0,
            operands: Run::default(),
            results: Run::default(),
            regions: Run::default(),
            successors: Run::default(),
        })
    }

    /// Adds `count` results that share a name, and returns the first. No other value may be made
    /// between the calls for one op.
    pub fn add_results(&mut self, op: Op, name: Span, count: u32) -> Value {
        let first = self.data.values.next_key();
        let before = self.results(op).len() as u32;
        for position in 0..count {
            let member = if count > 1 { position + 1 } else { 0 };
            self.add_value(Definition::Result { op, index: before + position }, name, member);
        }
        self.data.ops[op].results = Run { start: first.as_u32() - before, end: first.as_u32() + count };
        first
    }

    /// The results that the op has so far.
    pub fn results(&self, op: Op) -> impl ExactSizeIterator<Item = Value> + use<> {
        handles(self.data.ops[op].results.range())
    }

    /// Finishes an op.
    pub fn end_op(&mut self, op: Op, parts: OpParts<'_>) {
        let Arenas { ops, operand_pool, region_pool, successor_pool, successor_operands, .. } =
            &mut self.data;
        let end = ops.len() as u32;
        let data = &mut ops[op];
        data.end = end;
        data.span.end = parts.end;
        data.is_generic = parts.is_generic;
        data.loc = parts.loc.into();
        data.operands = pooled(operand_pool, parts.operands.iter().copied());
        data.regions = pooled(region_pool, parts.regions.iter().copied());
        data.successors = pooled(successor_pool, parts.successors.iter().map(|successor| successor.block));
        successor_operands
            .extend(parts.successors.iter().map(|to| Run::new(to.operands.start, to.operands.end)));
        if let Some(block) = self.current_block {
            self.data.blocks[block].ops.end = end;
        }
    }

    /// Starts a region of the op that is being read, at an offset of the text.
    pub fn begin_region(&mut self, owner: Op, start: u32) -> Region {
        self.data.regions.push(RegionData {
            owner,
            span: Span { start, end: start },
            blocks: Default::default(),
        })
    }

    /// Finishes a region at an offset of the text, and goes back to the block of its owner.
    pub fn end_region(&mut self, region: Region, end: u32) {
        let data = &mut self.data.regions[region];
        data.span.end = end;
        self.current_block = self.data.ops[data.owner].block.expand();
    }

    /// Makes a block that branches can name. It joins its region at [`begin_block`](Self::begin_block).
    pub fn declare_block(&mut self, region: Region) -> Block {
        let (label, arguments, ops) = Default::default();
        self.data.blocks.push(BlockData { region, label, arguments, ops })
    }

    /// Makes a declared block the next of its region, and the one that new ops go into.
    pub fn begin_block(&mut self, block: Block, label: Span) {
        let data = &mut self.data.blocks[block];
        data.label = label;
        data.ops = Run::new(self.data.ops.len(), self.data.ops.len());
        self.data.regions[data.region].blocks.push(block);
        self.current_block = Some(block);
    }

    /// Appends an argument to a block.
    pub fn add_argument(&mut self, block: Block, name: Span, loc: Option<Loc>) -> Value {
        let index = self.data.blocks[block].arguments.len() as u32;
        let value = self.add_value(Definition::Argument { block, index }, name, 0);
        self.data.values[value].loc = loc.into();
        self.data.blocks[block].arguments.push(value);
        value
    }

    /// Makes a value for a name that nothing defines.
    pub fn add_undefined(&mut self, name: Span) -> Value {
        self.add_value(Definition::Undefined, name, 0)
    }

    fn add_value(&mut self, definition: Definition, name: Span, member: u32) -> Value {
        self.data.values.push(ValueData { definition, name, ty: Span::default(), loc: None.into(), member })
    }

    /// Says where a value's type is written.
    pub fn set_type(&mut self, value: Value, ty: Span) {
        self.data.values[value].ty = ty;
    }

    /// Where a value's type is written; empty if that is not known.
    pub fn type_span(&self, value: Value) -> Span {
        self.data.values[value].ty
    }

    /// Replaces or drops operands. A reader gives `end_op` stand-ins for values that are defined
    /// later, and must replace them all before it finishes.
    pub fn patch_operands(&mut self, patch: impl Fn(Value) -> Option<Value>) {
        for op in self.data.ops.values_mut() {
            let mut kept = op.operands.start as usize;
            for slot in op.operands.range() {
                if let Some(value) = patch(self.data.operand_pool[slot]) {
                    self.data.operand_pool[kept] = value;
                    kept += 1;
                }
            }
            op.operands.end = kept as u32;
        }
    }

    /// Adds a location.
    pub fn add_location(&mut self, location: LocationData) -> Loc {
        match location {
            LocationData::Alias(loc) => loc,
            _ => self.data.locations.push(location),
        }
    }

    /// Fills in a location that was mentioned before its definition.
    pub fn set_location(&mut self, loc: Loc, location: LocationData) {
        self.data.locations[loc] = location;
    }

    /// Stores the members of a fused location.
    pub fn fused(&mut self, members: &[Loc]) -> LocationData {
        LocationData::Fused(pooled(&mut self.data.loc_pool, members.iter().copied()))
    }

    /// Says that an op defines a symbol.
    pub fn set_symbol(&mut self, op: Op, name: Span) {
        self.data.symbols.insert(op, name);
    }

    /// Gives an op an attribute, which [`Module::recorded_attributes`] will list.
    pub fn add_attribute(&mut self, op: Op, key: Span, value: Span) {
        self.data.attributes.push((op, key, value));
    }

    /// Says that the op begun last takes no part in the program.
    pub fn set_inactive(&mut self, op: Op) {
        self.data.inactive.push(op);
    }

    /// Defines an alias for the ops that follow. `name` includes its sigil. The definition counts where it is used.
    pub fn add_alias(&mut self, name: Span, value: Span) {
        self.data.aliases.push(AliasData { name, value });
        self.ignore(Span { start: name.start, end: value.end.max(name.end) });
    }

    /// Excludes a range of the text from all fingerprints. It must be a name, a location, or recorded in another way.
    #[inline]
    pub fn ignore(&mut self, span: Span) {
        if !span.is_empty() {
            self.data.ignored_spans.push(span);
        }
    }

    /// Records what a name in the op's text stands for, if it is no result, operand or successor.
    #[inline]
    pub fn add_mention(&mut self, op: Op, mention: Mention) {
        self.data.mentions.push((op, mention));
    }

    /// Records a mention for each operand to which `convert` gives one, before [`patch_operands`](Self::patch_operands)
    /// drops that operand.
    pub fn mention_operands(&mut self, convert: impl Fn(Value) -> Option<Mention>) {
        for (op, data) in &self.data.ops {
            for (&operand, index) in self.data.operand_pool[data.operands.range()].iter().zip(0..) {
                if let Some(mention) = convert(operand) {
                    self.data.mentions.extend([(op, Mention::Index(index)), (op, mention)]);
                }
            }
        }
    }

    /// Records a pair of a phi. The reader must also [`ignore`](Self::ignore) its text.
    pub fn add_phi_pair(&mut self, op: Op, pair: PhiPair) {
        self.data.phi_pairs.push((op, pair));
    }

    /// Names a block that is declared and never begun.
    pub fn set_label(&mut self, block: Block, label: Span) {
        self.data.blocks[block].label = label;
    }

    /// Starts an independent part of the file, which sees none of the earlier symbols.
    pub fn begin_chunk(&mut self) {
        self.data.chunk_starts.push(Op::new(self.op_count()));
    }

    /// Records a fault in the text.
    pub fn report(&mut self, span: Span, message: impl Into<String>) {
        self.fault_count += 1;
        if self.faults.len() < MAX_DIAGNOSTICS {
            self.faults.push((span, message.into()));
        }
    }

    /// The module, which takes over the text that all spans refer to.
    pub fn finish(mut self, source: Source, syntax: &'static dyn Syntax) -> Module {
        self.faults.sort_by_key(|(span, _)| span.start);
        if self.fault_count > MAX_DIAGNOSTICS {
            let message = format!("{} more faults are not listed", self.fault_count - MAX_DIAGNOSTICS);
            self.faults.push((self.faults[MAX_DIAGNOSTICS - 1].0, message));
        }
        self.data.attributes.sort_by_key(|&(op, ..)| op);
        self.data.mentions.sort_by_key(|&(op, _)| op);
        self.data.phi_pairs.sort_by_key(|&(op, _)| op);
        self.data.ignored_spans.sort_by_key(|span| span.start);
        self.data.ignored_spans.dedup_by(|next, previous| {
            let overlaps = next.start <= previous.end;
            if overlaps {
                previous.end = previous.end.max(next.end);
            }
            overlaps
        });
        let mut module = Module {
            source,
            syntax,
            data: self.data,
            diagnostics: Vec::new(),
            line_starts: OnceLock::new(),
            use_index: OnceLock::new(),
            symbol_index: OnceLock::new(),
            fingerprints: OnceLock::new(),
            alias_index: OnceLock::new(),
            expansions: OnceLock::new(),
        };
        module.add_faults(self.faults);
        module
    }
}
