//! The primitives of the encoding. Every length and index is checked here before it is used.

use crate::formats::error::DecodeError;

pub(super) type Result<T> = std::result::Result<T, DecodeError>;

/// A stretch of the file that is being read.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor<'b> {
    pub rest: &'b [u8],
    /// Where `rest` starts in the file.
    pub offset: usize,
}

impl<'b> Cursor<'b> {
    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(DecodeError { offset: self.offset, reason: message.into() })
    }

    pub fn take(&mut self, length: u64) -> Result<Self> {
        let Some(rest) = usize::try_from(length).ok().and_then(|length| self.rest.split_off(..length)) else {
            return self.fail(format!(
                "{length} bytes are needed where {} are left; the file is cut short or damaged",
                self.rest.len()
            ));
        };
        let taken = Self { rest, offset: self.offset };
        self.offset += rest.len();
        Ok(taken)
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?.rest[0])
    }

    /// A number whose first byte's trailing zeros count the bytes that follow.
    pub fn number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        let extra = first.trailing_zeros();
        let high = little_endian(self.take(extra.into())?.rest);
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (extra + 1) })
    }

    pub fn signed(&mut self) -> Result<i64> {
        let zigzag = self.number()?;
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A number with a flag in its lowest bit, which older versions of the format lack.
    pub fn flagged(&mut self, has_flag: bool) -> Result<(u64, bool)> {
        let number = self.number()?;
        Ok(if has_flag { (number >> 1, number & 1 == 1) } else { (number, true) })
    }

    /// Checks a number that was just read as an index into a table of `length` things.
    pub fn check(&self, index: u64, length: usize, what: &str) -> Result<usize> {
        if index < length as u64 {
            Ok(index as usize)
        } else {
            self.fail(format!("there is no {what} {index}, only {length}"))
        }
    }

    pub fn index(&mut self, length: usize, what: &str) -> Result<usize> {
        let index = self.number()?;
        self.check(index, length, what)
    }

    /// A count and then that many items, each of which takes at least one byte.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    /// A length and then that many bytes.
    pub fn blob(&mut self) -> Result<Self> {
        let length = self.number()?;
        self.take(length)
    }

    /// A section's id and its contents.
    pub fn section(&mut self) -> Result<(u8, Self)> {
        let (id, length) = (self.byte()?, self.number()?);
        if id & 0x80 != 0 {
            let alignment = self.number()?;
            if !alignment.is_power_of_two() {
                return self.fail(format!("a section's alignment, {alignment}, is no power of two"));
            }
            self.take((self.offset as u64).wrapping_neg() % alignment)?;
        }
        Ok((id & 0x7F, self.take(length)?))
    }
}

/// The number that up to eight bytes hold.
pub(super) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
