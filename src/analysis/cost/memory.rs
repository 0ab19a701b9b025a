//! The memory that a function needs: its parameters, and the most that is live at once.

use rustc_hash::FxHashSet;

use super::Costs;
use crate::analysis::{Document, Function};
use crate::ir::{EntityRef, Op, Value};
use crate::profile::{Amount, Charge, Costing};

/// The most bytes live at once in a function.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    bytes: Amount,
    /// It returns a buffer of its own. That is not followed, so its callers' peaks are lower bounds.
    returns_buffer: bool,
}

impl Peak {
    pub const UNKNOWN: Self = Self { bytes: Amount::UNKNOWN, returns_buffer: false };
}

/// The memory of one function, with the functions that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Footprint {
    /// The bytes of its tensor and buffer arguments, and of constants that are more than one number.
    pub parameters: Amount,
    /// The most bytes of results and allocations that are live at once, in the order of the text.
    pub peak: Amount,
}

impl Costs {
    /// The most bytes live at once in a function whose callees have been measured.
    pub(super) fn peak(
        &self,
        Document { module, meanings }: &Document,
        costing: &Costing<'_>,
        function: Function,
    ) -> Peak {
        let (range, mut peak) = (function.range(module), Peak { bytes: Amount::ZERO, returns_buffer: false });
        // The last op that needs each op's memory. A use inside a later loop needs it until that loop ends.
        let mut last: Vec<usize> = range.clone().collect();
        for op in function.ops(module) {
            for &operand in module.operands(op) {
                let source = module.producer(meanings.buffer_of(module, operand));
                let Some(source) = source.filter(|source| range.contains(&source.index())) else { continue };
                if self.charges[source.index()].holds != Amount::ZERO {
                    let holder =
                        module.outwards(op).take_while(|&holder| holder > source).last().unwrap_or(op);
                    let end = &mut last[source.index() - range.start];
                    *end = (holder.index() + module.descendants(holder).len()).max(*end);
                    let is_last = module.block(op).and_then(|block| module.last_op(block)) == Some(op);
                    // A tensor that leaves is counted again as the result that it becomes.
                    if is_last
                        && !meanings.type_of(module, operand).contains("tensor")
                        && !costing.size(operand).is_tensor
                    {
                        let outer = module.parent(op).filter(|&outer| Some(outer) != function.op());
                        peak.returns_buffer |= outer.is_none();
                        peak.bytes.may_be_more |=
                            outer.is_some_and(|it| it < source && module.results(it).len() > 0);
                    }
                }
            }
        }
        let (mut freed, mut live) = (vec![0.0; range.len()], 0.0);
        for (at, op) in function.ops(module).enumerate() {
            let holds = self.charges[op.index()].holds;
            // A callee's peak includes the results that it returns.
            let callee = self.callee(op).map(|callee| self.peaks[callee]);
            let meanwhile = callee.map_or(holds, |callee| callee.bytes.max(holds));
            peak.bytes = peak.bytes.max(Amount { value: live + meanwhile.value, ..meanwhile });
            peak.bytes.may_be_more |=
                callee.is_some_and(|it| it.returns_buffer) && module.results(op).len() > 0;
            freed[last[at] - range.start] += holds.value;
            live += holds.value - freed[at];
        }
        peak
    }

    /// The memory of a function.
    pub fn footprint(&self, document: &Document, function: Function) -> Footprint {
        let Some(start) = self.position(function) else { return Footprint::default() };
        let (module, mut globals) = (&*document.module, FxHashSet::default());
        let ops =
            self.callees_first([start]).into_iter().flat_map(|callee| self.functions[callee].ops(module));
        let weights = ops.map(|op| (op, self.charges[op.index()].weights)).filter(|it| it.1 != Amount::ZERO);
        let weights =
            weights.filter(|&(op, _)| module.callee(op).is_none_or(|global| globals.insert(global)));
        let parameters = self.arguments[start] + weights.map(|(_, bytes)| bytes).sum();
        Footprint { parameters, peak: self.peaks[start].bytes }
    }
}

/// The bytes of a function's arguments that have a shape. What a pointer or a handle leads to is unknown, unless
/// an op that takes it says.
pub(super) fn argument_bytes(
    document: &Document,
    costing: &Costing<'_>,
    charges: &[Charge],
    function: Option<Op>,
) -> Amount {
    let module = &document.module;
    let entry = function.and_then(|op| module.blocks(*module.regions(op).first()?).first());
    let bytes = |&value: &Value| match costing.size(value) {
        size if !size.dims.is_empty() => size.bytes,
        size if size.is_number => Amount::ZERO,
        _ if module.users(value).iter().any(|user| charges[user.op.index()].weights != Amount::ZERO) => {
            Amount::ZERO
        }
        _ => Amount::UNKNOWN,
    };
    entry.into_iter().flat_map(|&block| module.arguments(block)).map(bytes).sum()
}
