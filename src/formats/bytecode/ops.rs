//! The tree of ops. Values are renumbered so that each has a number of its own in the whole file.

use std::ops::Range;

use super::cursor::{Cursor, Result};
use super::tables::Tables;

const MAX_NESTING: usize = 250;

const HAS_ATTRIBUTES: u8 = 0x01;
const HAS_RESULTS: u8 = 0x02;
const HAS_OPERANDS: u8 = 0x04;
const HAS_SUCCESSORS: u8 = 0x08;
const HAS_REGIONS: u8 = 0x10;
const HAS_USE_ORDERS: u8 = 0x20;
const HAS_PROPERTIES: u8 = 0x40;

/// An op, whose numbers are indices that have been checked.
#[derive(Default)]
pub(super) struct Op {
    pub name: usize,
    pub loc: usize,
    pub attributes: Option<usize>,
    pub properties: Option<usize>,
    pub results: Range<usize>,
    pub operands: Vec<usize>,
    pub successors: Vec<usize>,
    pub regions: Vec<Vec<Block>>,
}

#[derive(Default)]
pub(super) struct Block {
    /// Each argument's value and location.
    pub arguments: Vec<(usize, Option<usize>)>,
    pub ops: Vec<Op>,
}

/// The top-level ops, and the type of every value.
pub(super) fn read(tables: &Tables<'_>) -> Result<(Vec<Op>, Vec<usize>)> {
    let mut reader = Reader { tables, types: Vec::new(), visible: Vec::new(), base: 0, depth: 0 };
    let top = reader.block(&mut { tables.ir }, &mut (0..0), 0)?;
    Ok((top.ops, reader.types))
}

struct Reader<'a, 'b> {
    tables: &'a Tables<'b>,
    types: Vec<usize>,
    /// From `base` on, the value that each of the file's numbers stands for here.
    visible: Vec<usize>,
    base: usize,
    depth: usize,
}

impl Reader<'_, '_> {
    fn attribute(&self, at: &mut Cursor<'_>) -> Result<usize> {
        at.index(self.tables.attributes.len(), "attribute")
    }

    /// Gives the next of a region's `unused` values a type.
    fn define(&mut self, at: &Cursor<'_>, ty: u64, unused: &mut Range<usize>) -> Result<usize> {
        let Some(value) = unused.next() else { return at.fail("a region has more values than it declares") };
        self.types[value] = at.check(ty, self.tables.types.len(), "type")?;
        Ok(value)
    }

    fn region(&mut self, at: &mut Cursor<'_>) -> Result<Vec<Block>> {
        let block_count = at.number()?;
        if block_count == 0 {
            return Ok(Vec::new());
        }
        // Each value takes at least a byte.
        let count = at.number()?;
        if count > (self.tables.ir.rest.len() - self.types.len()) as u64 {
            return at.fail(format!("a region declares {count} values, more than the file can hold"));
        }
        let (mut unused, outer) = (self.types.len()..self.types.len() + count as usize, self.visible.len());
        self.types.resize(unused.end, 0);
        self.visible.extend(unused.clone());
        let blocks = (0..block_count)
            .map(|_| self.block(at, &mut unused, block_count as usize))
            .collect::<Result<_>>()?;
        self.visible.truncate(outer);
        if unused.is_empty() { Ok(blocks) } else { at.fail("a region has fewer values than it declares") }
    }

    fn block(&mut self, at: &mut Cursor<'_>, unused: &mut Range<usize>, block_count: usize) -> Result<Block> {
        let (op_count, has_arguments) = at.flagged(true)?;
        let mut block = Block::default();
        if has_arguments {
            block.arguments = at.list(|at| {
                let (ty, has_loc) = at.flagged(self.tables.version >= 4)?;
                Ok((self.define(at, ty, unused)?, has_loc.then(|| self.attribute(at)).transpose()?))
            })?;
            if self.tables.version >= 3 && at.byte()? != 0 {
                skip_use_orders(at, block.arguments.len())?;
            }
        }
        for _ in 0..op_count {
            block.ops.push(self.op(at, unused, block_count)?);
        }
        Ok(block)
    }

    fn op(&mut self, at: &mut Cursor<'_>, unused: &mut Range<usize>, block_count: usize) -> Result<Op> {
        let (name, mask) = (at.index(self.tables.op_names.len(), "op name")?, at.byte()?);
        let has = |part: u8| mask & part != 0;
        let mut op = Op { name, loc: self.attribute(at)?, ..Op::default() };
        op.attributes = has(HAS_ATTRIBUTES).then(|| self.attribute(at)).transpose()?;
        op.properties = has(HAS_PROPERTIES)
            .then(|| at.index(self.tables.properties.len(), "set of properties"))
            .transpose()?;
        if has(HAS_RESULTS) {
            let first = unused.start;
            at.list(|at| at.number().and_then(|ty| self.define(at, ty, unused)).map(drop))?;
            op.results = first..unused.start;
        }
        if has(HAS_OPERANDS) {
            let visible = &self.visible[self.base..];
            op.operands = at.list(|at| Ok(visible[at.index(visible.len(), "value")?]))?;
        }
        if has(HAS_SUCCESSORS) {
            op.successors = at.list(|at| at.index(block_count, "block"))?;
        }
        if has(HAS_USE_ORDERS) {
            skip_use_orders(at, op.results.len())?;
        }
        if has(HAS_REGIONS) {
            op.regions = self.regions(at)?;
        }
        Ok(op)
    }

    fn regions(&mut self, at: &mut Cursor<'_>) -> Result<Vec<Vec<Block>>> {
        if self.depth == MAX_NESTING {
            return at.fail(format!("regions nest more than {MAX_NESTING} deep"));
        }
        let (count, is_isolated) = at.flagged(true)?;
        let mut own_section = (is_isolated && self.tables.version >= 2).then(|| at.section()).transpose()?;
        let at = own_section.as_mut().map_or(at, |(_, contents)| contents);
        let outer_base = self.base;
        if is_isolated {
            self.base = self.visible.len();
        }
        self.depth += 1;
        let regions = (0..count).map(|_| self.region(at)).collect();
        (self.base, self.depth) = (outer_base, self.depth - 1);
        regions
    }
}

/// The order of each value's uses means nothing to the graph.
fn skip_use_orders(at: &mut Cursor<'_>, value_count: usize) -> Result<()> {
    for _ in 0..if value_count > 1 { at.number()? } else { 1 } {
        if value_count > 1 {
            at.number()?;
        }
        for _ in 0..at.flagged(true)?.0 {
            at.number()?;
        }
    }
    Ok(())
}
