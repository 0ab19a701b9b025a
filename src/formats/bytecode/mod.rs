//! MLIR bytecode, versions 0 to 6, printed as MLIR text in generic form.
//!
//! What only a dialect's own code can decode is printed as `#dialect.opaque` or `!dialect.opaque`, and
//! hashed in `undecoded`.

mod builtin;
mod cursor;
mod omission;
mod ops;
mod properties;
mod tables;
mod undecoded;

use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::error::Error;
use super::mlir;
use super::reader::{Detector, Reader};
use crate::input::{MAX_BYTES, Source};
use crate::ir::{Module, Progress, UndecodedKind};
use builtin::{Texts, result_list};
use cursor::Result;
use omission::{Omission, Omitted};
use ops::{Block, Op};
use properties::Field;
use tables::{MAGIC, Tables};
use undecoded::EntryHasher;

/// The last of an op's properties, if there are more than were recognised.
pub(super) const OPAQUE: &str = "opaque";
/// The encoding of the number 0.
const ZERO: u8 = 1;
/// The text may be this many times as long as the file, and [`SLACK_BYTES`] more.
const MAX_GROWTH: usize = 200;
const SLACK_BYTES: usize = 16 << 20;

pub(super) static READER: Reader = Reader {
    file_extensions: &["mlirbc"],
    detector: Detector::Bytes(|bytes| bytes.starts_with(MAGIC)),
    read: |source, _, progress| read(source, progress),
    ..mlir::READER
};

fn read(source: Source, progress: &Progress) -> std::result::Result<Module, Error> {
    let bytes = source.binary.as_deref().unwrap_or_default();
    let Printed { text, omissions } = print(bytes).map_err(|cause| cause.into_error(&source))?;
    let mut module = mlir::read(Source::new(source.name, text), progress)?;
    module.set_undecoded_parts(omissions.iter().map(|omission| omission.to_part(&module)).collect());
    Ok(module)
}

/// The text of a file, and what it omits.
struct Printed {
    text: String,
    omissions: Vec<Omission>,
}

fn print(bytes: &[u8]) -> Result<Printed> {
    let tables = Tables::read(bytes)?;
    let (top_level, types) = ops::read(&tables)?;
    let budget =
        bytes.len().saturating_mul(MAX_GROWTH).saturating_add(SLACK_BYTES).min(MAX_BYTES as usize / 2);
    let (texts, layouts) = (Texts::new(&tables, budget), properties::layouts(&tables, &top_level));
    let mut printer = Printer {
        tables: &tables,
        texts,
        layouts,
        types,
        text: String::new(),
        hasher: EntryHasher::new(&tables),
        property_hashes: FxHashMap::default(),
        omissions: Vec::new(),
    };
    top_level.iter().try_for_each(|op| printer.op(op, 0))?;
    let module_omissions = printer.hasher.list_module_omissions(&mut printer.texts)?;
    printer.omissions.extend(module_omissions);
    // Defining one alias can hand out more.
    let mut defined = 0;
    while let Some(&index) = printer.texts.aliases.get(defined) {
        _ = writeln!(printer.text, "#loc{index} = loc({})", printer.texts.location(index)?);
        defined += 1;
    }
    Ok(Printed { text: printer.text, omissions: printer.omissions })
}

struct Printer<'a, 'b> {
    tables: &'a Tables<'b>,
    texts: Texts<'a, 'b>,
    layouts: Vec<Vec<Field>>,
    /// The type of each value.
    types: Vec<usize>,
    text: String,
    hasher: EntryHasher<'a, 'b>,
    /// For an op name and a set of properties, the hash of the fields that were not recognized, if there are any.
    property_hashes: FxHashMap<(usize, usize), Option<u64>>,
    omissions: Vec<Omission>,
}

impl Printer<'_, '_> {
    fn indent(&mut self, depth: usize) -> Result<()> {
        self.texts.spend(2 * depth, self.tables.ir)?;
        self.text.extend(std::iter::repeat_n("  ", depth));
        Ok(())
    }

    fn list(&mut self, sigil: &str, numbers: impl Iterator<Item = usize>) {
        for (position, number) in numbers.enumerate() {
            _ = write!(self.text, "{}{sigil}{number}", if position > 0 { ", " } else { "" });
        }
    }

    fn types_of(&mut self, values: impl Iterator<Item = usize>) -> Result<Vec<Rc<str>>> {
        values.map(|value| self.texts.ty(self.types[value])).collect()
    }

    fn location(&mut self, loc: usize) {
        if !self.texts.is_unknown(loc) {
            self.text.extend([" loc(", &self.texts.alias(loc), ")"]);
        }
    }

    fn op(&mut self, op: &Op, depth: usize) -> Result<()> {
        let (offset, outer) = (self.text.len(), std::mem::take(&mut self.texts.omitted));
        let name = &self.tables.op_names[op.name].full;
        self.texts.spend(name.len(), self.tables.ir)?;
        self.indent(depth)?;
        self.list("%", op.results.clone());
        self.text.extend([if op.results.is_empty() { "\"" } else { " = \"" }, name, "\"("]);
        self.list("%", op.operands.iter().copied());
        self.text.push(')');
        if !op.successors.is_empty() {
            self.text.push('[');
            self.list("^bb", op.successors.iter().copied());
            self.text.push(']');
        }
        if let Some(properties) = op.properties {
            self.properties(op.name, properties)?;
        }
        for (index, region) in op.regions.iter().enumerate() {
            self.text.push_str(if index == 0 { " ({\n" } else { ", {\n" });
            region.iter().enumerate().try_for_each(|(number, block)| self.block(block, number, depth))?;
            self.indent(depth)?;
            self.text.push_str(if index + 1 == op.regions.len() { "})" } else { "}" });
        }
        if let Some(attributes) = op.attributes {
            self.text.extend([" ", &self.texts.attribute(attributes)?]);
        }
        let (operands, results) =
            (self.types_of(op.operands.iter().copied())?, self.types_of(op.results.clone())?);
        self.text.extend([" : (", &operands.join(", "), ") -> ", &result_list(&results)]);
        self.location(op.loc);
        self.text.push('\n');
        if let Omitted { kind: Some(kind), hash } = std::mem::replace(&mut self.texts.omitted, outer) {
            self.omissions.push(Omission { offset: Some(offset), kind, content_hash: hash });
        }
        Ok(())
    }

    fn properties(&mut self, name: usize, properties: usize) -> Result<()> {
        let (mut at, mut entries) = (self.tables.properties[properties], Vec::new());
        if !self.tables.op_names[name].is_registered {
            let dictionary = self.texts.attribute(at.index(self.tables.attributes.len(), "attribute")?)?;
            self.text.extend([" <", &dictionary, ">"]);
            return Ok(());
        }
        let numbers = properties::numbers(self.tables, properties);
        for field in &self.layouts[name] {
            if let Some(attribute) = field.attribute(&numbers, self.tables) {
                entries.push(format!("{} = {}", field.key, self.texts.attribute(attribute)?));
            }
        }
        if let Some(hash) = self.hash_unknown_properties(name, properties)? {
            self.texts.omitted.add(UndecodedKind::Properties, hash);
            entries.push(OPAQUE.into());
        }
        if !entries.is_empty() {
            self.text.extend([" <{", &entries.join(", "), "}>"]);
        }
        Ok(())
    }

    fn hash_unknown_properties(&mut self, name: usize, properties: usize) -> Result<Option<u64>> {
        if let Some(&hash) = self.property_hashes.get(&(name, properties)) {
            return Ok(hash);
        }
        let layout = &self.layouts[name];
        let bytes = properties::get_unknown_bytes(self.tables, properties, layout);
        // A 0 is an absent attribute, or else the first attribute of the file.
        let is_zero_absent = self.hasher.is_location(0)
            || properties::has_required_fields(&self.tables.op_names[name].full, layout);
        let mut hash = None;
        if !bytes.iter().all(|&byte| byte == ZERO && is_zero_absent) {
            self.texts.spend(bytes.len(), self.tables.ir)?;
            hash = Some(self.hasher.hash_bytes(&mut self.texts, &bytes)?);
        }
        self.property_hashes.insert((name, properties), hash);
        Ok(hash)
    }

    fn block(&mut self, block: &Block, number: usize, depth: usize) -> Result<()> {
        if number > 0 || !block.arguments.is_empty() || block.ops.is_empty() {
            self.indent(depth)?;
            _ = write!(self.text, "^bb{number}");
            for (position, &(value, loc)) in block.arguments.iter().enumerate() {
                let ty = self.texts.ty(self.types[value])?;
                _ = write!(self.text, "{}%{value}: {ty}", if position == 0 { "(" } else { ", " });
                loc.into_iter().for_each(|loc| self.location(loc));
            }
            self.text.push_str(if block.arguments.is_empty() { ":\n" } else { "):\n" });
        }
        block.ops.iter().try_for_each(|op| self.op(op, depth + 1))
    }
}
