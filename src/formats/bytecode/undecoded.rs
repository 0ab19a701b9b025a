//! Hashes of the bytes that the printed text omits.
//!
//! Such bytes refer to attributes, types and strings by index, and do not say which numbers are indices. So
//! their hash covers the bytes and every entry that any number in them could refer to. It may change when only
//! the order of a table does; it never stays the same when the meaning changes.

use xxhash_rust::xxh3::xxh3_64;

use super::builtin::Texts;
use super::cursor::{Cursor, Result};
use super::omission::Omission;
use super::tables::Tables;
use crate::ir::{UndecodedKind, mix};

/// Hashes table entries by their content, each once.
pub(super) struct EntryHasher<'a, 'b> {
    tables: &'a Tables<'b>,
    /// For each attribute and then each type and each string, its hash once it is known.
    hashes: Vec<Option<u64>>,
}

impl<'a, 'b> EntryHasher<'a, 'b> {
    pub fn new(tables: &'a Tables<'b>) -> Self {
        let mut hashes = vec![None; tables.attributes.len() + tables.types.len() + tables.strings.len()];
        let first_string = tables.attributes.len() + tables.types.len();
        for (index, entry) in tables.attributes.iter().enumerate() {
            if entry.is_location() {
                hashes[index] = Some(0);
            }
            if let Some((attribute, string)) = entry.find_file_name(tables) {
                hashes[attribute] = Some(0);
                hashes[first_string + string] = Some(0);
            }
        }
        Self { tables, hashes }
    }

    /// Whether the attribute at `index` is a location or the file name of one.
    pub fn is_location(&self, index: usize) -> bool {
        self.hashes.get(index) == Some(&Some(0))
    }

    /// A hash of `bytes`, and of the entries that a number at any offset of them could refer to.
    pub fn hash_bytes(&mut self, texts: &mut Texts<'a, 'b>, bytes: &[u8]) -> Result<u64> {
        let (attribute_count, type_count) = (self.tables.attributes.len(), self.tables.types.len());
        let mut hash = xxh3_64(bytes);
        for start in 0..bytes.len() {
            let Ok(number) = (Cursor { rest: &bytes[start..], offset: 0 }).number() else { continue };
            let Ok(index) = usize::try_from(number) else { continue };
            // The index of an optional attribute has a flag in its lowest bit.
            let optional_index = if index % 2 == 1 { index / 2 } else { usize::MAX };
            for (index, first_slot, count) in [
                (index, 0, attribute_count),
                (optional_index, 0, attribute_count),
                (index, attribute_count, type_count),
                (index, attribute_count + type_count, self.tables.strings.len()),
            ] {
                if index < count {
                    hash = mix(hash, self.hash_entry(texts, first_slot + index)?);
                }
            }
        }
        Ok(hash)
    }

    fn hash_entry(&mut self, texts: &mut Texts<'a, 'b>, slot: usize) -> Result<u64> {
        if let Some(hash) = self.hashes[slot] {
            return Ok(hash);
        }
        let (attribute_count, type_count) = (self.tables.attributes.len(), self.tables.types.len());
        let outer = std::mem::take(&mut texts.omitted);
        let text_hash = if slot < attribute_count {
            xxh3_64(texts.attribute(slot)?.as_bytes())
        } else if slot < attribute_count + type_count {
            xxh3_64(texts.ty(slot - attribute_count)?.as_bytes())
        } else {
            xxh3_64(self.tables.strings[slot - attribute_count - type_count])
        };
        let inner = std::mem::replace(&mut texts.omitted, outer);
        Ok(*self.hashes[slot].insert(mix(text_hash, inner.hash)))
    }

    /// The omissions that belong to no op. All ops must have been printed.
    pub fn list_module_omissions(&mut self, texts: &mut Texts<'a, 'b>) -> Result<Vec<Omission>> {
        let mut omissions = Vec::new();
        let mut add = |kind, content_hash| omissions.push(Omission { offset: None, kind, content_hash });
        if !self.tables.resources.is_empty() {
            add(UndecodedKind::Resource, self.hash_resources(texts)?);
        }
        if !self.tables.dialect_versions.is_empty() {
            let hashes = self.tables.dialect_versions.iter().map(|version| xxh3_64(version));
            add(UndecodedKind::Trailer, hashes.fold(0, mix));
        }
        // An op's hash has only the bytes of an undecoded entry. Hashing what they refer to can add more entries.
        let (mut hash, mut count) = (0, 0);
        while let Some(&bytes) = texts.undecoded_entries.get(count) {
            hash = mix(hash, self.hash_bytes(texts, bytes)?);
            count += 1;
        }
        if count > 0 {
            add(UndecodedKind::DialectEncoding, hash);
        }
        Ok(omissions)
    }

    fn hash_resources(&mut self, texts: &mut Texts<'a, 'b>) -> Result<u64> {
        // Keys and string values are indices, and a section that is longer than this holds blobs too.
        const MAX_SCANNED_BYTES: usize = 4096;
        let data = self.tables.resources;
        let head = self.hash_bytes(texts, &data[..data.len().min(MAX_SCANNED_BYTES)])?;
        Ok(mix(mix(self.hash_bytes(texts, self.tables.resource_offsets)?, head), xxh3_64(data)))
    }
}
