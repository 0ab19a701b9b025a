//! Attributes, types and locations as text. Only the builtin dialect's encodings are known.

use std::fmt::Write;
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use super::cursor::{Cursor, Result, little_endian};
use super::omission::Omitted;
use super::tables::{Entry, Tables};
use crate::input::decode_utf8;
use crate::ir::{Shape, UndecodedKind, bit_width};

const MAX_NESTING: usize = 100;
/// Constants with more bytes are elided.
const MAX_CONSTANT_BYTES: usize = 4096;

pub(super) const DICTIONARY: u64 = 1;
pub(super) const STRING: u64 = 2;
pub(super) const FLAT_SYMBOL: u64 = 4;
pub(super) const NESTED_SYMBOL: u64 = 5;
pub(super) const TYPE: u64 = 6;
/// A position in a file, and a range.
pub(super) const FILE_LOCATIONS: [u64; 2] = [11, 22];
pub(super) const UNKNOWN_LOCATION: u64 = 15;

impl<'b> Entry<'b> {
    /// The number that says which builtin attribute or type it is, and the bytes after that.
    pub fn code(mut self) -> Option<(u64, Cursor<'b>)> {
        let code = (self.is_custom && self.dialect == "builtin").then(|| self.bytes.number().ok())??;
        Some((code, self.bytes))
    }

    pub fn is_location(self) -> bool {
        matches!(self.code(), Some((10..=UNKNOWN_LOCATION | 22, _)))
    }

    /// For a position in a file, the indices of the file's name as an attribute and as a string.
    pub fn find_file_name(self, tables: &Tables<'b>) -> Option<(usize, usize)> {
        let (_, mut at) = self.code().filter(|(code, _)| FILE_LOCATIONS.contains(code))?;
        let attribute = at.index(tables.attributes.len(), "attribute").ok()?;
        let (_, mut at) = tables.attributes[attribute].code().filter(|&(code, _)| code == STRING)?;
        Some((attribute, at.index(tables.strings.len(), "string").ok()?))
    }

    /// Its text if it was written as text, else a name that says whose it is.
    fn undecoded(self, sigil: char) -> String {
        if self.is_custom {
            return format!("{sigil}{}.opaque", self.dialect);
        }
        decode_utf8(self.bytes.rest).trim_end_matches('\0').replace(['\n', '\r'], " ")
    }
}

/// Decodes each entry once, when it is first asked for.
pub(super) struct Texts<'a, 'b> {
    tables: &'a Tables<'b>,
    /// The attributes, then the types.
    known: Vec<Option<(Rc<str>, Omitted)>>,
    /// What the texts omit that were handed out since the caller last reset this.
    pub omitted: Omitted,
    /// The bytes of each entry so far that is in its dialect's own encoding.
    pub undecoded_entries: Vec<&'b [u8]>,
    /// The locations whose aliases have been handed out.
    pub aliases: Vec<usize>,
    has_alias: Vec<bool>,
    depth: usize,
    /// How many more bytes of text may be made. Entries share parts, so a small file can stand for any amount.
    budget: usize,
}

impl<'a, 'b> Texts<'a, 'b> {
    pub fn new(tables: &'a Tables<'b>, budget: usize) -> Self {
        let (known, has_alias) =
            (vec![None; tables.attributes.len() + tables.types.len()], vec![false; tables.attributes.len()]);
        Self {
            tables,
            known,
            omitted: Omitted::default(),
            undecoded_entries: Vec::new(),
            aliases: Vec::new(),
            has_alias,
            depth: 0,
            budget,
        }
    }

    pub fn attribute(&mut self, index: usize) -> Result<Rc<str>> {
        self.entry(index, self.tables.attributes[index], '#', |texts, code, at| {
            texts.decode_attribute(index, code, at)
        })
    }

    pub fn ty(&mut self, index: usize) -> Result<Rc<str>> {
        self.entry(self.tables.attributes.len() + index, self.tables.types[index], '!', Self::decode_type)
    }

    /// Counts text that is about to be written.
    pub fn spend(&mut self, length: usize, at: Cursor<'_>) -> Result<()> {
        let Some(left) = self.budget.checked_sub(length) else {
            return at.fail("the text that this bytecode stands for is larger than the limit");
        };
        self.budget = left;
        Ok(())
    }

    fn entry(
        &mut self,
        slot: usize,
        entry: Entry<'b>,
        sigil: char,
        decode: impl FnOnce(&mut Self, u64, &mut Cursor<'b>) -> Result<Option<String>>,
    ) -> Result<Rc<str>> {
        let (text, omitted) = match &self.known[slot] {
            Some(known) => known.clone(),
            None if self.depth == MAX_NESTING => {
                return entry.bytes.fail(format!("attributes and types nest more than {MAX_NESTING} deep"));
            }
            None => {
                let outer = std::mem::take(&mut self.omitted);
                self.depth += 1;
                let decoded = entry.code().map(|(code, mut at)| decode(self, code, &mut at)).transpose()?;
                self.depth -= 1;
                let text = decoded.flatten().unwrap_or_else(|| {
                    if entry.is_custom {
                        self.omitted.add(UndecodedKind::DialectEncoding, xxh3_64(entry.bytes.rest));
                        self.undecoded_entries.push(entry.bytes.rest);
                    }
                    entry.undecoded(sigil)
                });
                let omitted = std::mem::replace(&mut self.omitted, outer);
                self.known[slot].insert((text.into(), omitted)).clone()
            }
        };
        self.omitted.extend(omitted);
        self.spend(text.len(), entry.bytes)?;
        Ok(text)
    }

    fn next_attribute(&mut self, at: &mut Cursor<'b>) -> Result<Rc<str>> {
        self.attribute(at.index(self.tables.attributes.len(), "attribute")?)
    }

    fn next_type(&mut self, at: &mut Cursor<'b>) -> Result<Rc<str>> {
        self.ty(at.index(self.tables.types.len(), "type")?)
    }

    fn next_string(&mut self, at: &mut Cursor<'b>) -> Result<String> {
        let mut text = String::from('"');
        for chunk in self.tables.strings[at.index(self.tables.strings.len(), "string")?].utf8_chunks() {
            for c in chunk.valid().chars() {
                if c.is_ascii_control() || matches!(c, '"' | '\\') {
                    _ = write!(text, "\\{:02X}", c as u8)
                } else {
                    text.push(c)
                }
            }
            chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
        }
        self.spend(text.len(), *at)?;
        Ok(text + "\"")
    }

    /// A string attribute, without its quotes if it needs none.
    fn next_name(&mut self, at: &mut Cursor<'b>) -> Result<String> {
        let quoted = self.next_attribute(at)?;
        let bare = quoted.trim_matches('"');
        let is_word = bare.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && bare.bytes().all(crate::formats::scanner::is_word_byte);
        Ok(if is_word { bare } else { &quoted }.into())
    }

    fn decode_attribute(&mut self, index: usize, code: u64, at: &mut Cursor<'b>) -> Result<Option<String>> {
        Ok(Some(match code {
            0 => format!("[{}]", at.list(|at| self.next_attribute(at))?.join(", ")),
            DICTIONARY => {
                let entries = at.list(|at| match (self.next_name(at)?, self.next_attribute(at)?) {
                    (key, value) if &*value == "unit" => Ok(key),
                    (key, value) => Ok(format!("{key} = {value}")),
                })?;
                format!("{{{}}}", entries.join(", "))
            }
            STRING => self.next_string(at)?,
            3 => format!("{} : {}", self.next_string(at)?, self.next_type(at)?),
            FLAT_SYMBOL => format!("@{}", self.next_name(at)?),
            NESTED_SYMBOL => {
                format!("@{}::{}", self.next_name(at)?, at.list(|at| self.next_attribute(at))?.join("::"))
            }
            TYPE => self.next_type(at)?.to_string(),
            7 => "unit".into(),
            8 | 9 => {
                let ty = self.next_type(at)?;
                let bits = match bit_width(&ty) {
                    Some(..=8) => at.byte()?.into(),
                    Some(..=64) => at.signed()? as u64,
                    _ => return Ok(None),
                };
                if &*ty == "i1" { scalar(bits, &ty) } else { format!("{} : {ty}", scalar(bits, &ty)) }
            }
            10..=UNKNOWN_LOCATION | 22 => format!("loc({})", self.alias(index)),
            16 => {
                let ty = self.next_type(at)?;
                self.omitted.add(UndecodedKind::Resource, 0);
                format!("dense_resource<resource{}> : {ty}", at.number()?)
            }
            17 => {
                let (element, _, data) = (self.next_type(at)?, at.number()?, at.blob()?.rest);
                let Some(values) = scalars(data, &element) else { return Ok(None) };
                format!("array<{element}{}{}>", if values.is_empty() { "" } else { ": " }, values.join(", "))
            }
            18 => match (self.next_type(at)?, at.blob()?.rest) {
                (ty, data) if data.len() > MAX_CONSTANT_BYTES => {
                    self.omitted.add(UndecodedKind::LargeConstant, xxh3_64(data));
                    format!("dense_resource<__elided__> : {ty}")
                }
                (ty, data) => dense(&ty, data),
            },
            19 => {
                let (ty, is_splat, mut strings) = (self.next_type(at)?, at.number()? != 0, Vec::new());
                while !at.is_done() {
                    strings.push(self.next_string(at)?);
                }
                if is_splat {
                    format!("dense<{}> : {ty}", strings.concat())
                } else {
                    format!("dense<[{}]> : {ty}", strings.join(", "))
                }
            }
            21 => format!("distinct[{index}]<{}>", self.next_attribute(at)?),
            _ => return Ok(None),
        }))
    }

    fn decode_type(&mut self, code: u64, at: &mut Cursor<'b>) -> Result<Option<String>> {
        // The second of each pair of shaped types starts with its memory space or its encoding.
        let extra = if matches!(code, 11 | 14 | 17) {
            format!(", {}", self.next_attribute(at)?)
        } else {
            String::new()
        };
        Ok(Some(match code {
            0 => {
                let number = at.number()?;
                format!("{}{}", ["i", "si", "ui", "i"][number as usize & 3], number >> 2)
            }
            1 => "index".into(),
            2 => {
                let inputs = at.list(|at| self.next_type(at))?.join(", ");
                format!("({inputs}) -> {}", result_list(&at.list(|at| self.next_type(at))?))
            }
            3..=8 => ["bf16", "f16", "f32", "f64", "f80", "f128"][code as usize - 3].into(),
            9 => format!("complex<{}>", self.next_type(at)?),
            10 | 11 => {
                let (shape, layout) = (self.next_shape(at, &[])?, self.next_attribute(at)?);
                let map = layout
                    .strip_prefix("affine_map<")
                    .and_then(|map| map.strip_suffix('>')?.split_once(" -> "));
                let layout = if map.is_some_and(|(from, to)| from == to) {
                    String::new()
                } else {
                    format!(", {layout}")
                };
                format!("memref<{shape}{layout}{extra}>")
            }
            12 => "none".into(),
            13 | 14 => format!("tensor<{}{extra}>", self.next_shape(at, &[])?),
            15 => format!("tuple<{}>", at.list(|at| self.next_type(at))?.join(", ")),
            16 | 17 => format!("memref<*x{}{extra}>", self.next_type(at)?),
            18 => format!("tensor<*x{}>", self.next_type(at)?),
            19 | 20 => {
                let scalable = if code == 20 { at.blob()?.rest } else { &[] };
                format!("vector<{}>", self.next_shape(at, scalable)?)
            }
            _ => return Ok(None),
        }))
    }

    /// Dimensions and an element type, such as `2x?xf32`.
    fn next_shape(&mut self, at: &mut Cursor<'b>, scalable: &[u8]) -> Result<String> {
        let mut text = String::new();
        for (index, dim) in at.list(Cursor::signed)?.into_iter().enumerate() {
            _ = match scalable.get(index) {
                _ if dim < 0 => write!(text, "?x"),
                Some(1..) => write!(text, "[{dim}]x"),
                _ => write!(text, "{dim}x"),
            };
        }
        Ok(text + &self.next_type(at)?)
    }

    /// The alias of a location, which must then be defined with [`location`](Self::location).
    pub fn alias(&mut self, index: usize) -> String {
        if !std::mem::replace(&mut self.has_alias[index], true) {
            self.aliases.push(index);
        }
        format!("#loc{index}")
    }

    fn next_alias(&mut self, at: &mut Cursor<'b>) -> Result<String> {
        Ok(self.alias(at.index(self.tables.attributes.len(), "location")?))
    }

    /// A location's text, in which those inside it are aliases.
    pub fn location(&mut self, index: usize) -> Result<String> {
        let Some((code, mut at)) = self.tables.attributes[index].code() else { return Ok("unknown".into()) };
        let at = &mut at;
        Ok(match code {
            10 => format!("callsite({} at {})", self.next_alias(at)?, self.next_alias(at)?),
            11 => format!("{}:{}:{}", self.next_attribute(at)?, at.number()?, at.number()?),
            12 | 13 => format!("fused[{}]", at.list(|at| self.next_alias(at))?.join(", ")),
            14 => match (self.next_attribute(at)?, at.index(self.tables.attributes.len(), "location")?) {
                (name, child) if self.is_unknown(child) => name.to_string(),
                (name, child) => format!("{name}({})", self.alias(child)),
            },
            22 => {
                let (file, numbers) = (self.next_attribute(at)?, at.list(Cursor::number)?);
                format!("{file}:{}:{}", numbers.first().unwrap_or(&0), numbers.get(1).unwrap_or(&0))
            }
            _ => "unknown".into(),
        })
    }

    pub fn is_unknown(&self, loc: usize) -> bool {
        matches!(self.tables.attributes[loc].code(), Some((UNKNOWN_LOCATION, _)))
    }
}

/// The types after an arrow, which need brackets unless there is just one that is no function.
pub(super) fn result_list(types: &[Rc<str>]) -> String {
    match types {
        [only] if !only.starts_with('(') => only.to_string(),
        _ => format!("({})", types.join(", ")),
    }
}

/// A number of a scalar type, given its bits.
fn scalar(bits: u64, ty: &str) -> String {
    let unused = 64 - bit_width(ty).unwrap_or(64).clamp(1, 64);
    // MLIR wants a point in every float.
    let float = |text: String| if text.contains('.') { text } else { text.replacen('e', ".0e", 1) };
    match ty {
        "i1" => (bits != 0).to_string(),
        "f32" if f32::from_bits(bits as u32).is_finite() => {
            float(format!("{:?}", f32::from_bits(bits as u32)))
        }
        "f64" if f64::from_bits(bits).is_finite() => float(format!("{:?}", f64::from_bits(bits))),
        _ if ty.starts_with("ui") => bits.to_string(),
        _ if ty.starts_with(['i', 's']) => ((bits << unused) as i64 >> unused).to_string(),
        _ => format!("{bits:#X}"),
    }
}

/// The numbers in raw data, if there are few and each takes up to eight whole bytes.
fn scalars(data: &[u8], element: &str) -> Option<Vec<String>> {
    let size = bit_width(element)
        .filter(|bits| (1..=64).contains(bits) && !element.starts_with("complex"))?
        .div_ceil(8);
    let numbers = data.chunks(size as usize).map(|bytes| scalar(little_endian(bytes), element));
    (data.len() <= MAX_CONSTANT_BYTES).then(|| numbers.collect())
}

fn dense(ty: &str, data: &[u8]) -> String {
    let shape = Shape::parse(ty);
    // Booleans may be packed, unless they are all alike.
    let is_plain = |shape: &&Shape<'_>| {
        shape.element != "i1"
            || matches!(data, [0 | 0xFF])
            || shape.element_count() == Some(data.len() as u64)
    };
    match shape
        .as_ref()
        .filter(is_plain)
        .and_then(|shape| Some((shape.dims.len(), scalars(data, shape.element)?)))
    {
        Some((_, values)) if values.len() <= 1 => format!("dense<{}> : {ty}", values.concat()),
        Some((1, values)) => format!("dense<[{}]> : {ty}", values.join(", ")),
        _ => format!(
            "dense<\"0x{}\"> : {ty}",
            data.iter().map(|byte| format!("{byte:02X}")).collect::<String>()
        ),
    }
}
