//! The sections of a file, and the tables that ops refer to by index.

use super::cursor::{Cursor, Result};

pub(super) const MAGIC: &[u8] = b"ML\xEFR";
const NEWEST_VERSION: u64 = 6;
const SECTION_COUNT: usize = 9;
/// The longest name of a dialect or an op.
const MAX_NAME_BYTES: usize = 256;

/// An attribute or a type, still encoded.
#[derive(Clone, Copy)]
pub(super) struct Entry<'b> {
    pub dialect: &'b str,
    pub bytes: Cursor<'b>,
    /// It is in its dialect's own encoding, rather than text.
    pub is_custom: bool,
}

pub(super) struct OpName {
    pub full: String,
    /// The writer knew the op, and so encoded its properties in the op's own way.
    pub is_registered: bool,
}

#[derive(Default)]
pub(super) struct Tables<'b> {
    pub version: u64,
    pub strings: Vec<&'b [u8]>,
    dialects: Vec<&'b str>,
    pub op_names: Vec<OpName>,
    pub attributes: Vec<Entry<'b>>,
    pub types: Vec<Entry<'b>>,
    pub properties: Vec<Cursor<'b>>,
    pub ir: Cursor<'b>,
    pub resources: &'b [u8],
    pub resource_offsets: &'b [u8],
    pub dialect_versions: Vec<&'b [u8]>,
}

impl<'b> Tables<'b> {
    pub fn read(bytes: &'b [u8]) -> Result<Self> {
        let mut file = Cursor { rest: bytes, offset: 0 };
        file.take(MAGIC.len() as u64)?;
        let version = { file }.number()?;
        if version > NEWEST_VERSION {
            return file.fail(format!(
                "the bytecode is of version {version}, and weir reads up to {NEWEST_VERSION}"
            ));
        }
        file.number()?;
        // The name of the program that wrote it.
        while file.byte()? != 0 {}
        let mut sections = [None; SECTION_COUNT];
        while !file.is_done() {
            let start = file;
            let (id, contents) = file.section()?;
            sections[start.check(id.into(), SECTION_COUNT, "kind of section")?] = Some(contents);
        }
        let section = |id: usize, name: &str| {
            sections[id].map_or_else(|| file.fail(format!("the file ends without its section of {name}")), Ok)
        };
        let mut tables = Self { version, ir: section(4, "ops")?, ..Self::default() };
        tables.read_strings(section(0, "strings")?)?;
        tables.read_dialects(section(1, "dialects")?)?;
        tables.read_entries(section(3, "offsets")?, section(2, "attributes and types")?)?;
        if let Some(mut properties) = sections[8].filter(|section| !section.is_done()) {
            tables.properties = properties.list(Cursor::blob)?;
        }
        tables.resources = sections[5].unwrap_or_default().rest;
        tables.resource_offsets = sections[6].unwrap_or_default().rest;
        Ok(tables)
    }

    fn read_strings(&mut self, mut at: Cursor<'b>) -> Result<()> {
        for length in at.list(Cursor::number)?.into_iter().rev() {
            let string = at.take(length)?.rest;
            self.strings.push(string.strip_suffix(&[0]).unwrap_or(string));
        }
        Ok(())
    }

    /// The name of a dialect or an op, and its flag.
    fn name(&self, at: &mut Cursor<'b>, has_flag: bool) -> Result<(&'b str, bool)> {
        let (index, flag) = at.flagged(has_flag)?;
        let name = self.strings[at.check(index, self.strings.len(), "string")?];
        let is_plain = name.len() <= MAX_NAME_BYTES
            && name.iter().all(|&byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte));
        match str::from_utf8(name) {
            Ok(name) if is_plain => Ok((name, flag)),
            _ => at.fail(format!("string {index} is no name of a dialect or an op")),
        }
    }

    fn read_dialects(&mut self, mut at: Cursor<'b>) -> Result<()> {
        let mut versions = Vec::new();
        self.dialects = at.list(|at| {
            let (name, has_version) = self.name(at, self.version >= 1)?;
            if has_version && self.version >= 1 {
                versions.push(at.section()?.1.rest);
            }
            Ok(name)
        })?;
        self.dialect_versions = versions;
        if self.version >= 4 {
            at.number()?;
        }
        while !at.is_done() {
            let dialect = self.dialects[at.index(self.dialects.len(), "dialect")?];
            for (name, is_registered) in at.list(|at| self.name(at, self.version >= 5))? {
                self.op_names.push(OpName { full: format!("{dialect}.{name}"), is_registered });
            }
        }
        Ok(())
    }

    fn read_entries(&mut self, mut offsets: Cursor<'b>, mut data: Cursor<'b>) -> Result<()> {
        let (attribute_count, type_count) = (offsets.number()?, offsets.number()?);
        while !offsets.is_done() {
            let dialect = self.dialects[offsets.index(self.dialects.len(), "dialect")?];
            self.attributes.extend(offsets.list(|at| {
                let (size, is_custom) = at.flagged(true)?;
                Ok(Entry { dialect, bytes: data.take(size)?, is_custom })
            })?);
        }
        if attribute_count.checked_add(type_count) != Some(self.attributes.len() as u64) {
            return offsets.fail("the numbers of attributes and types are not those that the file declares");
        }
        self.types = self.attributes.split_off(attribute_count as usize);
        Ok(())
    }
}
