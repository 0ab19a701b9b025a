//! Recovers symbols, callees and constants from properties, whose bytes have no field names.
//!
//! A generated op writes one number for each of its attributes, in the order of their names: an index, or
//! for an optional attribute 0 or twice the index plus one. Any number may thus lead to a string or a symbol by
//! chance. So a field is looked for only in ops that are known to have it, and is taken only if no other could be
//! it: a missing name is a small loss, and a wrong one leads a call astray.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builtin::{DICTIONARY, FILE_LOCATIONS, FLAT_SYMBOL, NESTED_SYMBOL, STRING, TYPE};
use super::ops::Op;
use super::tables::Tables;

/// Fields past this many are not looked at.
const MAX_FIELDS: usize = 64;
/// How the names end of the ops that always define a symbol, if they have no operands or results.
const DEFINING: &[&str] = &[
    ".func",
    ".global",
    ".global_slot",
    ".executable",
    ".executable.export",
    ".executable.source",
    ".executable.variant",
    ".named_sequence",
    "gpu.module",
    "vm.import",
    "vm.module",
    "vm.rodata",
];
/// The ops that always refer to one symbol: the key that it gets, and among how many of their first fields it is.
/// The sizes of operand groups come after those, and are no indices.
const REFERRING: &[(&str, usize, &[&str])] = &[
    ("callee", 3, &["func.call", "util.call", "vm.call", "vm.call.variadic"]),
    ("callee", 3, &["emitc.call", "spirv.FunctionCall", "tt.call"]),
    ("symbol", 1, &["gpu.launch_func", "memref.get_global", "llvm.mlir.addressof", "spirv.mlir.addressof"]),
    ("symbol", 1, &["util.global.load", "util.global.store", "util.global.address"]),
    ("symbol", 1, &["vm.global.load", "vm.global.store", "vm.global.address", "vm.const.ref.rodata"]),
    ("symbol", 1, &["ml_program.global_load", "ml_program.global_load_const", "ml_program.global_store"]),
];
/// The same for the calls that have no callee if they are indirect.
const MAYBE_CALLING: (usize, &[&str]) = (9, &["llvm.call", "llvm.invoke"]);
/// Ops that differ only in these endings have like properties.
const TYPE_ENDINGS: &[&str] = &[".i32", ".i64", ".f32", ".f64", ".ref"];

/// Where an attribute is among an op's properties.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub key: &'static str,
    position: usize,
    is_optional: bool,
}

impl Field {
    /// The attribute's index, given the op's [`numbers`].
    pub fn attribute(self, numbers: &[u64], tables: &Tables<'_>) -> Option<usize> {
        let number = *numbers.get(self.position)?;
        let index = if self.is_optional { (number & 1 == 1).then_some(number >> 1)? } else { number };
        (index < tables.attributes.len() as u64).then_some(index as usize)
    }
}

/// The numbers that a set of properties starts with.
pub(super) fn numbers(tables: &Tables<'_>, properties: usize) -> Vec<u64> {
    let mut at = tables.properties[properties];
    std::iter::from_fn(|| (!at.is_done()).then(|| at.number().ok())?).take(MAX_FIELDS).collect()
}

/// The bytes of a set of properties without those of the fields of `layout`.
pub(super) fn get_unknown_bytes(tables: &Tables<'_>, properties: usize, layout: &[Field]) -> Vec<u8> {
    let (mut at, mut bytes) = (tables.properties[properties], Vec::new());
    let field_count = layout.iter().map(|field| field.position + 1).max().unwrap_or(0);
    for position in 0..field_count {
        let start = at.rest;
        if at.number().is_ok() && layout.iter().all(|field| field.position != position) {
            bytes.extend(&start[..start.len() - at.rest.len()]);
        }
    }
    bytes.extend(at.rest);
    bytes
}

/// Whether `layout` has every field that an op named `name` requires, so that a 0 in another means "absent".
pub(super) fn has_required_fields(name: &str, layout: &[Field]) -> bool {
    name == "builtin.module"
        || layout.iter().any(|field| matches!(field.key, "function_type" | "callee" | "symbol" | "value"))
}

/// For each number in any properties, the op name that has it, unless several do.
type Users = FxHashMap<u64, Option<usize>>;

/// For each op name, the fields that were recognised.
pub(super) fn layouts(tables: &Tables<'_>, top_level: &[Op]) -> Vec<Vec<Field>> {
    let labels = &labels(tables);
    let new = |_| Samples { tables, labels, rows: Vec::new(), siblings: Vec::new(), stands_alone: true };
    let mut samples: Vec<_> = tables.op_names.iter().map(new).collect();
    let (mut blocks, mut seen) = (vec![top_level], FxHashSet::default());
    let mut block = 0;
    while let Some(&ops) = blocks.get(block) {
        for op in ops {
            blocks.extend(op.regions.iter().flatten().map(|block| &block.ops[..]));
            let own = &mut samples[op.name];
            own.stands_alone &= op.operands.is_empty() && op.results.is_empty();
            let Some(properties) = op.properties else { continue };
            if seen.insert((op.name, properties)) {
                own.rows.push(numbers(tables, properties));
            }
            own.siblings.extend(own.stands_alone.then_some((block, properties)));
        }
        block += 1;
    }
    let mut users = Users::default();
    for (name, own) in samples.iter().enumerate() {
        for &number in own.rows.iter().flatten() {
            let user = users.entry(number).or_insert(Some(name));
            user.take_if(|other| *other != name);
        }
    }
    samples.iter().zip(&tables.op_names).map(|(own, name)| own.layout(&name.full, &users)).collect()
}

/// The strings that are the files of locations or the keys of dictionaries.
fn labels(tables: &Tables<'_>) -> FxHashSet<u64> {
    let mut labels = FxHashSet::default();
    for (code, mut at) in tables.attributes.iter().filter_map(|entry| entry.code()) {
        if FILE_LOCATIONS.contains(&code) {
            labels.extend(at.number());
        } else if code == DICTIONARY {
            labels.extend(
                at.list(|at| at.number().and_then(|key| at.number().map(|_| key))).unwrap_or_default(),
            );
        }
    }
    labels
}

/// The properties of all the ops of one name, which share a layout.
struct Samples<'a, 'b> {
    tables: &'a Tables<'b>,
    labels: &'a FxHashSet<u64>,
    /// The distinct sets of properties.
    rows: Vec<Vec<u64>>,
    /// The block and the set of properties of each op that may define a symbol.
    siblings: Vec<(usize, usize)>,
    /// None of them has an operand or a result.
    stands_alone: bool,
}

impl Samples<'_, '_> {
    fn layout(&self, name: &str, users: &Users) -> Vec<Field> {
        let name = TYPE_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
        let is_symbol = |index| self.is(index, &[FLAT_SYMBOL, NESTED_SYMBOL]);
        if name == "builtin.module" {
            Vec::from_iter(self.candidates("sym_name", true, 1, &|index| self.is(index, &[STRING])).next())
        } else if self.stands_alone && DEFINING.iter().any(|end| name.ends_with(end)) {
            self.definition(name.ends_with(".func"), users)
        } else if let Some(&(key, width, _)) = REFERRING.iter().find(|(.., names)| names.contains(&name)) {
            Vec::from_iter(self.only(self.candidates(key, false, width, &is_symbol)))
        } else if MAYBE_CALLING.1.contains(&name) {
            // If all calls are indirect, a field that fits does so by chance, and its symbol is another op's.
            let is_its_own = |field: &Field| {
                self.values(*field).flatten().any(|index| !users.contains_key(&(index as u64)))
            };
            Vec::from_iter(
                self.only(self.candidates("callee", true, MAYBE_CALLING.0, &is_symbol)).filter(is_its_own),
            )
        } else if (name.ends_with("constant") || name.ends_with(".const"))
            && self.rows.iter().all(|row| row.len() == 1)
        {
            vec![Field { key: "value", position: 0, is_optional: false }]
        } else {
            Vec::new()
        }
    }

    /// The type, the name and the visibility of a symbol, as far as they are plain.
    fn definition(&self, is_function: bool, users: &Users) -> Vec<Field> {
        let is_name = |index| self.string(index).is_some_and(|string| !is_visibility(string));
        let is_unique = |field: &Field| {
            let mut seen = FxHashSet::default();
            self.siblings
                .iter()
                .all(|&(block, own)| seen.insert((block, numbers(self.tables, own)[field.position])))
        };
        // A file or a key is common, and so is often the first attribute, which every absent one would lead to.
        let is_label = |field: &Field| self.rows.iter().all(|row| self.labels.contains(&row[field.position]));
        let names = self.candidates("sym_name", false, MAX_FIELDS, &is_name);
        let mut names: Vec<Field> = names.filter(|field| !is_label(field) && is_unique(field)).collect();
        // `sym_visibility` sorts right after `sym_name`.
        let is_visible = |index| self.string(index).is_some_and(is_visibility);
        let visibility = |name: &Field| {
            self.candidates("sym_visibility", true, MAX_FIELDS, &is_visible)
                .find(|next| next.position == name.position + 1)
        };
        if let Some(next) = names.iter().find_map(visibility) {
            // The word is in the file for some op's sake. If no other can have it, this field is no name.
            let is_certain =
                self.rows.iter().any(|row| row[next.position] != 0 && users[&row[next.position]].is_some());
            let precedes_nothing =
                |name: &Field| self.rows.iter().all(|row| row.get(name.position + 1) == Some(&0));
            names.retain(|name| {
                visibility(name).is_some()
                    || precedes_nothing(name) && !(is_certain && name.position == next.position)
            });
        }
        let Some(name) = self.only(names.into_iter()) else { return Vec::new() };
        let is_type = |index| is_function && self.is(index, &[TYPE]);
        let ty = self.only(self.candidates("function_type", false, name.position, &is_type));
        ty.into_iter().chain([name]).chain(visibility(&name)).collect()
    }

    /// The fields among the first `width` that, wherever they are present, lead to an attribute that `fits`.
    fn candidates(
        &self,
        key: &'static str,
        is_optional: bool,
        width: usize,
        fits: &dyn Fn(usize) -> bool,
    ) -> impl Iterator<Item = Field> {
        let width = self.rows.iter().map(Vec::len).min().unwrap_or(0).min(width);
        (0..width).map(move |position| Field { key, position, is_optional }).filter(move |field| {
            let mut present =
                self.rows.iter().filter(|row| !is_optional || row[field.position] != 0).peekable();
            present.peek().is_some() && present.all(|row| field.attribute(row, self.tables).is_some_and(fits))
        })
    }

    /// The one that is right, given that one is. An even number other than 0 is no optional attribute, so the
    /// field that has one fits by no chance. Failing that, all must say the same.
    fn only(&self, candidates: impl Iterator<Item = Field>) -> Option<Field> {
        let is_required = |field: &Field| {
            self.rows.iter().any(|row| row[field.position] != 0 && row[field.position] % 2 == 0)
        };
        let (required, others): (Vec<Field>, Vec<Field>) = candidates.partition(is_required);
        let (&first, rest) = if required.is_empty() { &others } else { &required }.split_first()?;
        rest.iter().all(|&other| self.values(other).eq(self.values(first))).then_some(first)
    }

    fn values(&self, field: Field) -> impl Iterator<Item = Option<usize>> {
        self.rows.iter().map(move |row| field.attribute(row, self.tables))
    }

    fn is(&self, attribute: usize, codes: &[u64]) -> bool {
        self.tables.attributes[attribute].code().is_some_and(|(code, _)| codes.contains(&code))
    }

    fn string(&self, attribute: usize) -> Option<&[u8]> {
        let (_, mut at) = self.tables.attributes[attribute].code().filter(|&(code, _)| code == STRING)?;
        Some(self.tables.strings[at.index(self.tables.strings.len(), "string").ok()?])
    }
}

fn is_visibility(string: &[u8]) -> bool {
    matches!(string, b"public" | b"private" | b"nested")
}
