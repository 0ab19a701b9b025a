//! A module as nested boxes: functions, loops, branches, allocations, calls, loads and stores.

use super::{Costs, Document};
use crate::ir::{Module, Op, Value, clip};
use crate::profile::{Amount, Extent, LoopHeader, Part, Parts, TypeSize};

/// The most characters of a name or a fact.
const LONGEST: usize = 120;

/// One box. Those inside it follow it.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// The op.
    pub op: Op,
    /// What it is.
    pub part: Part,
    /// For an op of which one region runs: which region this box is. For any other op, 0.
    pub region: usize,
    /// It is the `if` of an `else if`, and stands beside the one before.
    pub is_chained: bool,
    /// How many boxes hold it.
    pub depth: usize,
    /// The position after the last box inside it.
    pub end: usize,
}

/// The words on a box.
pub struct Words {
    /// Such as `parallel` or `load`.
    pub kind: String,
    /// Its variable, its buffer, its callee or its condition.
    pub name: String,
    /// Extents, types, sizes and the like.
    pub facts: Vec<String>,
    /// The value that `name` names.
    pub value: Option<Value>,
}

/// The boxes of a module, in text order.
pub fn entries(Document { module, meanings }: &Document) -> Vec<Entry> {
    let parts = Parts::new(module, meanings);
    let mut entries: Vec<Entry> = Vec::new();
    // The boxes that are open, each with the offset in the text at which it ends.
    let mut open: Vec<(usize, u32)> = Vec::new();
    let mut starts: Vec<(u32, u32, Op, Part, usize)> = Vec::new();
    for (op, part) in module.ops().filter_map(|op| Some((op, parts.part(op)?))) {
        let (span, regions) = (module.span(op), module.regions(op));
        let later = if part == Part::If { regions.get(1..).unwrap_or_default() } else { &[] };
        let bounds: Vec<u32> = later.iter().map(|&region| module.region_span(region).start).collect();
        for (region, start) in std::iter::once(span.start).chain(bounds.iter().copied()).enumerate() {
            let is_empty = region > 0 && module.blocks(regions[region]).is_empty();
            starts.extend(
                (!is_empty)
                    .then(|| (start, bounds.get(region).copied().unwrap_or(span.end), op, part, region)),
            );
        }
    }
    starts.sort_by_key(|&(start, _, op, ..)| (start, op));
    for (start, end, op, part, region) in starts {
        open.truncate(open.partition_point(|&(_, end)| end > start));
        let is_chained = part == Part::If
            && region == 0
            && entries
                .last()
                .is_some_and(|last| last.region > 0 && is_all_of(module, last.op, last.region, op));
        if is_chained {
            entries.pop();
            open.pop();
        }
        entries.push(Entry { op, part, region, is_chained, depth: open.len(), end: 0 });
        open.push((entries.len() - 1, end));
        open.iter().for_each(|&(holder, _)| entries[holder].end = entries.len());
    }
    entries
}

/// Whether `op` is all that a region of `holder` does, apart from handing on its results.
fn is_all_of(module: &Module, holder: Op, region: usize, op: Op) -> bool {
    let &[block] = module.blocks(module.regions(holder)[region]) else { return false };
    let hands_on = |other: Op| {
        let operands = module.operands(other);
        !operands.is_empty()
            && module.results(other).len() == 0
            && operands.iter().copied().eq(module.results(op))
    };
    module.block(op) == Some(block) && module.block_ops(block).all(|other| other == op || hands_on(other))
}

impl Entry {
    /// What the box says.
    pub fn words(&self, document: &Document, parts: &Parts<'_>, costs: &Costs) -> Words {
        let (module, meanings, op) = (&*document.module, &document.meanings, self.op);
        let (charge, mut facts) = (costs.charge(op), Vec::new());
        let type_of = |value: Value| meanings.type_of(module, value).into_owned();
        let callee = || {
            module
                .callee(op)
                .and_then(|callee| module.symbol(callee))
                .or(module.attribute(op, "callee").map(|name| name.trim_start_matches('@')))
        };
        let (kind, value, name) = match self.part {
            Part::Function => ("function", None, module.symbol(op)),
            Part::If if self.region > 0 => ("else", None, Some("")),
            Part::If => {
                let condition = module.attribute(op, "condition").or(module.attribute(op, "value"));
                let value = module.operands(op).first().copied().filter(|_| condition.is_none());
                (if self.is_chained { "else if" } else { "if" }, value, condition)
            }
            Part::Producer => ("produce", None, module.display(op)),
            Part::Consumer => ("consume", None, module.display(op)),
            Part::Scope => (document.title(op), None, module.display(op)),
            Part::Call => ("call", None, callee().or(Some(document.title(op)))),
            Part::Dispatch => ("dispatch", None, callee()),
            Part::Allocation => {
                facts.extend(module.results(op).next().map(type_of));
                facts.push(charge.holds.with_unit("B"));
                ("allocate", module.results(op).next(), None)
            }
            Part::Load | Part::Store => {
                let accessed = || Some(meanings.effects(module, op).first()?.buffer);
                let buffer = parts.get_buffer(op).or_else(accessed);
                let loaded = module.results(op).next().filter(|_| self.part == Part::Load);
                let moved = loaded
                    .or(parts.get_stored_value(op))
                    .or_else(|| guess_stored_value(document, op, buffer));
                let ty = module
                    .attribute(op, "type")
                    .map(str::to_owned)
                    .or(moved.map(type_of))
                    .unwrap_or_default();
                let is_scalar = !ty.is_empty() && TypeSize::of(&ty).dims.is_empty();
                facts.extend([ty, if is_scalar { "scalar".into() } else { String::new() }]);
                let kind = if self.part == Part::Load { "load" } else { "store" };
                (kind, buffer.or(module.operands(op).last().copied()), module.display(op))
            }
            Part::Serial | Part::Parallel | Part::Vectorized | Part::Unrolled | Part::Gpu => {
                facts.push(describe_extent(module, costs, op));
                let entry = module.regions(op).first().and_then(|&region| module.blocks(region).first());
                let kind = match self.part {
                    Part::Parallel => "parallel",
                    Part::Vectorized => "vectorized",
                    Part::Unrolled => "unrolled",
                    Part::Gpu => "gpu",
                    _ => "for",
                };
                let counter = entry.and_then(|&block| module.arguments(block).first().copied());
                (kind, counter, callee().filter(|_| counter.is_none()))
            }
        };
        facts.extend(parts.facts(op));
        facts.retain(|fact| !fact.is_empty());
        let name = name.map(Into::into).or(value.map(|value| module.value_name(value))).unwrap_or_default();
        Words {
            kind: kind.to_owned(),
            name: clip(&name, LONGEST).into_owned(),
            facts: facts.iter().map(|fact| clip(fact, LONGEST).into_owned()).collect(),
            value,
        }
    }
}

/// The operand that a store writes, where no rule says: the last vector if `buffer` comes first, else the first
/// operand that is not `buffer`.
fn guess_stored_value(
    Document { module, meanings }: &Document,
    op: Op,
    buffer: Option<Value>,
) -> Option<Value> {
    let operands = module.operands(op);
    let mut others = operands.iter().copied().filter(|&value| Some(value) != buffer);
    let is_vector = |&value: &Value| !TypeSize::of(&meanings.type_of(module, value)).dims.is_empty();
    let last_vector = others.clone().rfind(is_vector).filter(|_| buffer.as_ref() == operands.first());
    last_vector.or(others.next())
}

/// A loop's extent: its trip count where that is constant, else its bounds as they are written.
fn describe_extent(module: &Module, costs: &Costs, op: Op) -> String {
    let describe_dimension = |extent: &Extent| match (extent.trips, extent.bounds) {
        (Some(trips), _) => format!("×{trips}"),
        (None, ["0", upper]) => format!("×{upper}"),
        (None, [lower, upper]) => format!("{lower} to {upper}"),
    };
    let [minimum, maximum, extent] = ["min", "max", "extent"].map(|key| module.attribute(op, key));
    let header = LoopHeader::new(module, op, |op| costs.charge(op).is_constant);
    if let (None, None, Some(extents)) = (minimum, extent, header.parse_extents()) {
        return extents.iter().map(describe_dimension).collect::<Vec<_>>().join(" ");
    }
    let charge = costs.charge(op);
    let runs = if charge.calls == Amount::ZERO { charge.runs } else { charge.calls };
    match (runs.exact(), extent, minimum.zip(maximum)) {
        (Some(trips), ..) => format!("×{trips}"),
        (None, Some(extent), _) => format!("×{extent}"),
        (None, None, Some((minimum, maximum))) => format!("{minimum} through {maximum}"),
        (None, None, None) if runs.value > 1.0 => format!("×{runs}"),
        (None, None, None) => "×?".into(),
    }
}
