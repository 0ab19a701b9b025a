//! Reads and writes of buffers, and the views that share a buffer's memory.

use std::cell::LazyCell;
use std::ops::Range;

use smallvec::SmallVec;

use super::constants::{parse_integers, read_constant};
use super::format::{Access, EffectKind};
use super::scalars::absent_or_any;
use super::{Meanings, Section};
use crate::ir::{Module, Op, Value};

/// How many views a buffer is followed back through.
const MAX_VIEWS: usize = 64;

/// One access to a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    /// The operand that is the buffer. It may be a view: see [`Meanings::view_source`].
    pub buffer: Value,
    /// Whether it is read or written.
    pub kind: EffectKind,
    /// The part that is accessed, where offset and length are constants.
    pub range: Option<Range<i64>>,
}

impl Meanings {
    /// The buffers that the op itself reads and writes. Those of the ops inside it are not included.
    pub fn effects(&self, module: &Module, op: Op) -> SmallVec<Effect, 4> {
        let mut effects = SmallVec::new();
        let Some(rule) = self.deciding(op, Section::Effects, |file| &file.effects) else { return effects };
        let (operands, keywords) = (module.operands(op), LazyCell::new(|| module.operand_keywords(op)));
        for access in &rule.accesses {
            let segment =
                access.segment.map(|index| get_segment(module, op, index.into()).unwrap_or_default());
            for (position, &buffer) in operands.iter().enumerate() {
                let ty = || self.type_of(module, buffer);
                if access.operand.is_none_or(|wanted| from_either_end(wanted, operands) == Some(position))
                    && segment.as_ref().is_none_or(|segment| segment.contains(&position))
                    && absent_or_any(&access.keyword, |keyword| keyword == keywords[position])
                    && absent_or_any(&rule.buffer_type, |prefix| {
                        module.resolve_alias(&ty(), op).starts_with(prefix)
                    })
                {
                    effects.push(Effect {
                        buffer,
                        kind: access.kind,
                        range: access.range(module, operands, position),
                    });
                }
            }
        }
        effects
    }

    /// The value whose memory this one is a view of, one step back.
    pub fn view_source(&self, module: &Module, value: Value) -> Option<Value> {
        let op = module.producer(value).filter(|&op| module.results(op).next() == Some(value))?;
        let (rule, operands) = (self.deciding(op, Section::Views, |file| &file.views)?, module.operands(op));
        operands.get(from_either_end(rule.operand, operands)?).copied()
    }

    /// The value that owns this one's memory: the source of all the views that lead to it.
    pub fn buffer_of(&self, module: &Module, value: Value) -> Value {
        let views = std::iter::successors(Some(value), |&view| self.view_source(module, view));
        views.take(MAX_VIEWS).last().unwrap_or(value)
    }
}

impl Access {
    fn range(&self, module: &Module, operands: &[Value], buffer: usize) -> Option<Range<i64>> {
        let integer = |distance: Option<i16>| {
            let operand = *operands.get(buffer.checked_add_signed(distance?.into())?)?;
            read_constant(module, operand)?
                .first_values
                .first()?
                .parse::<i64>()
                .ok()
                .filter(|&number| number >= 0)
        };
        let offset = integer(self.offset)?;
        Some(offset..offset.checked_add(integer(self.length)?)?)
    }
}

/// The positions of one of the groups of operands that generic syntax lists the sizes of.
pub(super) fn get_segment(module: &Module, op: Op, index: usize) -> Option<Range<usize>> {
    let sizes = parse_integers(module.attribute(op, "operandSegmentSizes")?)?;
    let sum =
        |sizes: &[i64]| sizes.iter().try_fold(0usize, |sum, &size| sum.checked_add(size.try_into().ok()?));
    Some(sum(sizes.get(..index)?)?..sum(sizes.get(..=index)?)?)
}

pub(super) fn from_either_end(position: i16, operands: &[Value]) -> Option<usize> {
    if position < 0 { operands.len() } else { 0 }.checked_add_signed(position.into())
}
