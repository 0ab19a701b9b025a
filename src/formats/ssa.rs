//! Functions of labelled blocks, in which values and blocks can be named before they are defined.
//!
//! Each name gets a slot at its first mention. Operands are slot numbers until the whole text is read.

use super::emitter::Emitter;
use super::names::Names;
use crate::ir::{
    Block, Builder, EntityRef, Loc, Mention, Op, OpParts, PhiPair, Region, Span, Successor, Value,
};

#[derive(Clone, Copy)]
enum Slot<'t> {
    /// Only used so far, and first here.
    Wanted(&'t str),
    Defined(Value),
    /// The name of something that is no value, such as a function. Its uses are mentions.
    Declared(Mention),
    /// Another name for an earlier or later slot.
    Alias(&'t str, usize),
}

struct Function {
    op: Op,
    region: Region,
    loc: Option<Loc>,
    entry: Option<Block>,
    current: Option<Block>,
}

pub(super) struct Ssa<'t> {
    pub out: Emitter<'t>,
    /// The operands of the op that is being read.
    operands: Vec<Value>,
    successors: Vec<Successor>,
    slots: Vec<Slot<'t>>,
    /// The first slot whose name is still visible.
    first_open: usize,
    slot_names: Names<'t, usize, 0>,
    function: Option<Function>,
    /// The function's blocks, each with its first mention until it is begun.
    blocks: Vec<(Block, Option<&'t str>)>,
    block_names: Names<'t, usize, 0>,
    /// The names that ops mention, which are resolved at the end of the scope.
    pending_mentions: Vec<(Op, &'t str)>,
    /// The pairs of the function's phis with their labels, which are resolved at its end.
    pending_pairs: Vec<(Op, &'t str, PhiPair)>,
    /// The number by which phis name the function's entry block, if that has no label.
    pub entry_number: Option<usize>,
    /// Whether a value that nothing defines is a fault.
    pub reports_undefined: bool,
    has_declared_slots: bool,
}

/// A name without the sigil and quotes that only some of its mentions have.
#[inline]
fn bare(name: &str) -> &str {
    let name = name.strip_prefix('%').unwrap_or(name);
    name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name)
}

impl<'t> Ssa<'t> {
    pub fn new(out: Emitter<'t>) -> Self {
        Self {
            out,
            operands: Vec::new(),
            successors: Vec::new(),
            slots: Vec::new(),
            first_open: 0,
            slot_names: Names::new([]),
            function: None,
            blocks: Vec::new(),
            block_names: Names::new([]),
            pending_mentions: Vec::new(),
            pending_pairs: Vec::new(),
            entry_number: None,
            reports_undefined: true,
            has_declared_slots: false,
        }
    }

    #[inline]
    fn slot(&mut self, name: &'t str) -> usize {
        self.slot_names.get(bare(name)).unwrap_or_else(|| {
            self.slot_names.define(bare(name), self.slots.len(), 0);
            self.slots.push(Slot::Wanted(name));
            self.slots.len() - 1
        })
    }

    #[inline]
    fn fill(&mut self, name: &'t str, content: Slot<'t>) {
        let slot = self.slot(name);
        if let Slot::Wanted(_) = self.slots[slot] {
            self.slots[slot] = content;
        } else {
            self.out.report(name, "value {} is defined twice");
            self.slot_names.define(bare(name), self.slots.len(), 0);
            self.slots.push(content);
        }
    }

    /// Gives the op that is being read an operand.
    #[inline]
    pub fn operand(&mut self, name: &'t str) {
        let slot = self.slot(name);
        self.operands.push(Value::new(slot));
    }

    pub fn operand_count(&self) -> usize {
        self.operands.len()
    }

    /// The type of one of those operands, if its definition has been read.
    pub fn operand_type(&self, index: usize) -> Span {
        let slot = self.operands.get(index).map(|operand| self.slots[operand.index()]);
        let slot = if let Some(Slot::Alias(_, target)) = slot { Some(self.slots[target]) } else { slot };
        if let Some(Slot::Defined(value)) = slot {
            self.out.builder.type_span(value)
        } else {
            Span::default()
        }
    }

    /// Gives the op that is being read a successor, which is passed its last `passed` operands.
    pub fn successor(&mut self, label: &'t str, passed: usize) {
        let operands = self.operands.len() - passed..self.operands.len();
        if let Some(index) = self.block_index(label) {
            self.successors.push(Successor { block: self.blocks[index].0, operands });
        }
    }

    #[inline]
    pub fn result(&mut self, op: Op, name: &'t str, ty: Span) -> Value {
        let value = self.out.result(op, name, ty);
        self.fill(name, Slot::Defined(value));
        value
    }

    /// Like [`result`](Self::result) for a register that may be assigned again. Later uses see the new value.
    pub fn assign(&mut self, op: Op, name: &'t str, ty: Span) {
        let slot = self.slot(name);
        if let Slot::Defined(previous) = self.slots[slot] {
            self.out.builder.add_mention(op, Mention::Value(previous));
            self.slot_names.define(bare(name), self.slots.len(), 0);
            self.slots.push(Slot::Wanted(name));
        }
        self.result(op, name, ty);
    }

    /// Defines `name` as an op or a block rather than as a value.
    pub fn declare(&mut self, name: &'t str, meaning: Mention) {
        self.has_declared_slots = true;
        let slot = self.slot(name);
        // `begin_block` reports a label that is defined twice.
        if matches!((self.slots[slot], meaning), (Slot::Declared(Mention::Block(_)), Mention::Block(_))) {
            return;
        }
        self.fill(name, Slot::Declared(meaning));
    }

    /// Records that `op` names a value, or something declared, that is not among its operands.
    pub fn mention(&mut self, op: Op, name: &'t str) {
        self.pending_mentions.push((op, name));
    }

    /// Records a pair of the phi `op`. `operand_index` is `None` if `value` is a literal.
    pub fn add_phi_pair(&mut self, op: Op, value: &'t str, operand_index: Option<usize>, label: &'t str) {
        let pair = PhiPair {
            block: None,
            label: self.out.span(label),
            operand_index: operand_index.map(|index| index as u32),
            value: self.out.span(value),
        };
        self.pending_pairs.push((op, label, pair));
    }

    fn resolve_phi_pairs(&mut self, entry: Option<Block>) {
        for (op, label, pair) in self.pending_pairs.drain(..) {
            let block = match self.block_names.get(bare(label)).map(|index| self.blocks[index]) {
                Some((block, None)) => Some(block),
                _ => entry
                    .filter(|_| self.entry_number.is_some_and(|number| bare(label).parse() == Ok(number))),
            };
            self.out.builder.add_phi_pair(op, PhiPair { block, ..pair });
        }
    }

    fn resolve_mentions(&mut self) {
        for (op, name) in self.pending_mentions.drain(..) {
            match self.slot_names.get(bare(name)).map(|slot| self.slots[slot]) {
                Some(Slot::Defined(value)) => self.out.builder.add_mention(op, Mention::Value(value)),
                Some(Slot::Declared(meaning)) => self.out.builder.add_mention(op, meaning),
                _ => self.out.mention_text(op, name),
            }
        }
    }

    /// Makes `name` another name for the value `target`.
    pub fn alias(&mut self, name: &'t str, target: &'t str) {
        let target = self.slot(target);
        self.fill(name, Slot::Alias(name, target));
    }

    /// Ends the op that is being read where the slice `at` does.
    #[inline]
    pub fn end_op(&mut self, op: Op, at: &'t str, loc: Option<Loc>) {
        let (operands, successors) = (&self.operands, &self.successors);
        self.out.end(op, at, OpParts { operands, successors, loc, ..OpParts::default() });
        self.operands.clear();
        self.successors.clear();
    }

    pub fn in_function(&self) -> bool {
        self.function.is_some()
    }

    /// Starts the body of `op` where the slice `at` does.
    pub fn begin_function(&mut self, op: Op, at: &'t str, loc: Option<Loc>) {
        let start = self.out.span(at).start;
        let region = self.out.builder.begin_region(op, start);
        self.function = Some(Function { op, region, loc, entry: None, current: None });
    }

    fn block_index(&mut self, label: &'t str) -> Option<usize> {
        let region = self.function.as_ref()?.region;
        Some(self.block_names.get(bare(label)).unwrap_or_else(|| {
            self.block_names.define(bare(label), self.blocks.len(), 0);
            self.blocks.push((self.out.builder.declare_block(region), Some(label)));
            self.blocks.len() - 1
        }))
    }

    /// Starts a block of the function. Its label may be empty.
    pub fn begin_block(&mut self, label: &'t str) {
        let index = if label.is_empty() { None } else { self.block_index(label) };
        let Some(function) = &mut self.function else { return };
        let declared = index.and_then(|index| self.blocks[index].1.take().map(|_| self.blocks[index].0));
        if index.is_some() && declared.is_none() {
            self.out.report(label, "block {} is defined twice");
        }
        let block = declared.unwrap_or_else(|| self.out.builder.declare_block(function.region));
        let label = self.out.span(label);
        self.out.builder.begin_block(block, label);
        function.entry.get_or_insert(block);
        function.current = Some(block);
    }

    /// The block that ops go into. In a function that has none yet, one is begun.
    #[inline]
    pub fn current_block(&mut self) -> Option<Block> {
        if self.function.as_ref()?.current.is_none() {
            self.begin_block("");
        }
        self.function.as_ref()?.current
    }

    /// Gives the current block an argument. Its name may be empty.
    pub fn argument(&mut self, name: &'t str, ty: Span) -> Option<Value> {
        let (block, span) = (self.current_block()?, self.out.span(name));
        let value = self.out.builder.add_argument(block, span, None);
        self.out.builder.set_type(value, ty);
        if !name.is_empty() {
            self.fill(name, Slot::Defined(value));
        }
        Some(value)
    }

    /// Ends the function, if one is open, where the slice `at` does.
    pub fn end_function(&mut self, at: &'t str) {
        let Some(Function { op, region, loc, entry, .. }) = self.function.take() else { return };
        self.resolve_phi_pairs(entry);
        for (block, first_mention) in self.blocks.drain(..) {
            if let Some(label) = first_mention {
                self.out.report(label, "block {} is not defined");
                let label = self.out.span(label);
                self.out.builder.set_label(block, label);
            }
        }
        self.block_names.undo(0);
        let end = self.out.span(at).end;
        self.out.builder.end_region(region, end);
        self.out.end(op, at, OpParts { regions: &[region], loc, ..OpParts::default() });
    }

    /// Forgets the names of all values so far. `implicit` can supply those that the text never defined.
    pub fn end_scope(&mut self, implicit: impl Fn(&str) -> Option<Value>) {
        for first in self.first_open..self.slots.len() {
            // A chain of aliases is walked once: each link becomes a name that nothing defines, which
            // ends a cycle, and then gets the value at the chain's end.
            let (mut slot, mut chain) = (first, Vec::new());
            let content = loop {
                match self.slots[slot] {
                    known @ (Slot::Defined(_) | Slot::Declared(_)) => break known,
                    Slot::Wanted(name) => {
                        break Slot::Defined(implicit(bare(name)).unwrap_or_else(|| self.undefined(name)));
                    }
                    Slot::Alias(name, target) => {
                        self.slots[slot] = Slot::Wanted(name);
                        chain.push(std::mem::replace(&mut slot, target));
                    }
                }
            };
            chain.into_iter().chain([slot]).for_each(|link| self.slots[link] = content);
        }
        self.resolve_mentions();
        self.first_open = self.slots.len();
        self.slot_names.undo(0);
    }

    fn undefined(&mut self, name: &'t str) -> Value {
        if self.reports_undefined {
            self.out.report(name, "value {} is not defined");
        }
        let span = self.out.span(name);
        self.out.builder.add_undefined(span)
    }

    /// Reports and ends a function that is still open where the slice `at` starts.
    pub fn cut_function(&mut self, at: &'t str) {
        if self.in_function() {
            let before = self.out.text[..self.out.span(at).start as usize].trim_end();
            let last = &before[before.floor_char_boundary(before.len().saturating_sub(1))..];
            self.out.report(last, "the function is not closed");
            self.end_function(last);
        }
    }

    pub fn finish(mut self) -> Builder {
        self.cut_function("");
        self.end_scope(|_| None);
        self.resolve_phi_pairs(None);
        if self.has_declared_slots {
            self.out.builder.mention_operands(|operand| match self.slots[operand.index()] {
                Slot::Declared(meaning) => Some(meaning),
                _ => None,
            });
        }
        self.out.builder.patch_operands(|operand| match self.slots[operand.index()] {
            Slot::Defined(value) => Some(value),
            _ => None,
        });
        self.out.builder
    }
}
