//! The bounds in a loop's header: `%i = 0 to %n step 2`, `(%i, %j) = (…) to (…) step (…)` or `(%i, %j) in (4, 8)`.

use super::amount::Amount;
use crate::ir::{Module, Op, list_items};
use crate::profile::constants::{convert_to_unsigned, read_integer};

/// Longer headers are not read.
const MAX_HEADER_BYTES: usize = 2048;

/// One dimension of a loop.
pub struct Extent<'m> {
    /// The bounds as they are written.
    pub bounds: [&'m str; 2],
    /// The trip count, if it is a constant.
    pub trips: Option<f64>,
}

/// The text of an op up to its first region.
pub struct LoopHeader<'m, F> {
    module: &'m Module,
    op: Op,
    text: &'m str,
    is_constant: F,
}

/// A bound as the sum of a variable and a constant.
struct Bound<'m> {
    /// Empty if the bound is a constant.
    variable: &'m str,
    offset: f64,
}

impl<'m, F: Fn(Op) -> bool> LoopHeader<'m, F> {
    /// The header of `op`. `is_constant` says whether the literal in an op is the value of its result.
    pub fn new(module: &'m Module, op: Op, is_constant: F) -> Self {
        let text = module.own_spans(op).next().map_or("", |span| module.slice(span));
        Self { module, op, text: &text[..text.floor_char_boundary(MAX_HEADER_BYTES)], is_constant }
    }

    /// The dimensions of the loop, if the header has one of the forms above.
    pub fn parse_extents(&self) -> Option<Vec<Extent<'m>>> {
        let (lower_clause, rest) = match self.text.split_once(" to ") {
            Some((before, rest)) => (before.rsplit_once(" = ")?.1, rest),
            None => ("", self.text.split_once(" in ")?.1),
        };
        let mut lower_bounds = split_clause(lower_clause);
        let mut steps = split_clause(rest.split_once(" step ").unwrap_or_default().1);
        let mut extents = Vec::new();
        for upper in split_clause(rest) {
            let lower = lower_bounds.next().unwrap_or("0");
            let trips = self.count_trips(lower, upper, steps.next().unwrap_or("1"));
            extents.push(Extent { bounds: [lower, upper], trips });
        }
        Some(extents)
    }

    /// The product of a launch's sizes after `word`: `threads in (%a, %b)` or
    /// `threads(%x, %y) in (%m = %a, %n = %b)`.
    pub(super) fn count_grid(&self, word: &str) -> Option<Amount> {
        let list = self.text.split_once(&format!(" {word}"))?.1.split_once(" in ")?.1;
        let get_size = |item: &'m str| match self.parse_bound(item.rsplit(' ').next().unwrap_or(item)) {
            Bound { variable: "", offset } => Amount::exactly(offset),
            _ => Amount::SOME,
        };
        Some(split_clause(list).map(get_size).product())
    }

    fn count_trips(&self, lower: &'m str, upper: &'m str, step: &'m str) -> Option<f64> {
        let [lower, upper, step] = [lower, upper, step].map(|text| self.parse_bound(text));
        if lower.variable != upper.variable || !step.variable.is_empty() || step.offset < 1.0 {
            return None;
        }
        Some(((upper.offset - lower.offset) / step.offset).ceil().max(0.0))
    }

    fn parse_bound(&self, text: &'m str) -> Bound<'m> {
        if let Some(offset) = self.read_constant(text) {
            return Bound { variable: "", offset };
        }
        self.parse_shifted(text).unwrap_or(Bound { variable: text, offset: 0.0 })
    }

    fn read_constant(&self, text: &str) -> Option<f64> {
        if let Ok(literal) = text.parse::<i64>() {
            return Some(literal as f64);
        }
        let module = self.module;
        let &operand = module.operands(self.op).iter().find(|&&value| module.value_name(value) == text)?;
        if !(self.is_constant)(module.producer(operand)?) {
            return None;
        }
        let integer = read_integer(module, operand)?;
        if self.text.contains(" unsigned %") {
            return convert_to_unsigned(integer, module.type_text(operand));
        }
        Some(integer as f64)
    }

    /// Parses `#map(%i)`, if the map adds a constant to its argument.
    fn parse_shifted(&self, text: &'m str) -> Option<Bound<'m>> {
        let (map, variable) = text.strip_suffix(')')?.rsplit_once('(')?;
        let map = self.module.resolve_alias(map, self.op);
        let addend = map.strip_prefix("affine_map<(d0) -> (d0")?.strip_suffix(")>")?;
        let offset: i64 = if addend.is_empty() { 0 } else { addend.replace(' ', "").parse().ok()? };
        Some(Bound { variable, offset: offset as f64 })
    }
}

/// The items of the list in brackets that `text` starts with, or its first word with any arguments.
fn split_clause(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let mut word = text;
    for (offset, character) in text.char_indices() {
        let before = &text[..offset];
        match character {
            '(' | '[' | '<' => depth += 1,
            ')' | ']' | '>' if !before.ends_with('-') => depth -= 1,
            ' ' if depth == 0 && !matches!(before, "min" | "max") => {
                word = before;
                break;
            }
            _ => {}
        }
    }
    list_items(word.strip_prefix('(').and_then(|list| list.strip_suffix(')')).unwrap_or(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Source;

    /// The trip counts of the last loop in a function with some constants.
    fn count_trips(header: &str) -> Vec<Option<f64>> {
        let text = format!(
            "#shift = affine_map<(d0) -> (d0 + 6)>\n#same = affine_map<(d0) -> (d0)>\nfunc.func @f(%n: index) {{\n\
             %c0 = arith.constant 0 : i8\n%c3 = arith.constant 3 : i8\n%c200 = arith.constant -56 : i8\n\
             %id = linalg.index 9 : index\n{header} {{\n}}\n}}\n"
        );
        let module = crate::formats::read(Source::new("loop.mlir", text)).unwrap();
        let op = module.ops().next_back().unwrap();
        let header = LoopHeader::new(&module, op, |op| module.name(op).ends_with("constant"));
        header.parse_extents().unwrap().iter().map(|extent| extent.trips).collect()
    }

    #[test]
    fn constant_bounds_give_trip_counts() {
        assert_eq!(count_trips("affine.for %i = 1 to 11 step 3"), [Some(4.0)]);
        assert_eq!(count_trips("affine.for %i = #same(%n) to #shift(%n) step 4"), [Some(2.0)]);
        assert_eq!(count_trips("scf.for %i = %c0 to %c200 step %c3 : i8"), [Some(0.0)]);
        assert_eq!(count_trips("scf.for unsigned %i = %c0 to %c200 step %c3 : i8"), [Some(67.0)]);
        assert_eq!(count_trips("scf.forall (%i, %j) in (%c3, %n)"), [Some(3.0), None]);
    }

    #[test]
    fn other_bounds_give_none() {
        assert_eq!(count_trips("scf.for %i = %c0 to %c3 step %c0"), [None]);
        assert_eq!(count_trips("scf.for %i = %c0 to %id step %c3"), [None]);
        assert_eq!(count_trips("affine.for %i = #same(%n) to min #shift(%n)"), [None]);
    }

    #[test]
    fn a_clause_ends_at_the_first_space_outside_brackets() {
        assert_eq!(Vec::from_iter(split_clause("(4, %n) step (1, 2)")), ["4", "%n"]);
        assert_eq!(
            Vec::from_iter(split_clause("min affine_map<() -> (1)>() {")),
            ["min affine_map<() -> (1)>()"]
        );
    }
}
