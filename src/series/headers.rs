//! Finds the headers of all grammars in a log.

use std::ops::Range;

use super::clean::clean;
use super::grammar::Grammar;
use super::llvm::Llvm;
use super::mlir::Mlir;
use super::step::Header;

const GRAMMARS: &[&dyn Grammar] = &[&Llvm, &Mlir];
/// The search is for this one word of a header, because the spaces around it may be no-break spaces.
const KEYWORD: &str = "Dump";
/// How far from its keyword a header's line may start.
const MAX_LEAD: usize = 4096;

/// The header on a clean line, and the grammar that it is in.
pub fn read_header(line: &str) -> Option<(&'static dyn Grammar, Header)> {
    GRAMMARS.iter().find_map(|&grammar| Some((grammar, grammar.header(line)?)))
}

/// The first header line among the whole lines of `bytes` from offset `from` on, with its line break.
pub fn find_header(bytes: &[u8], mut from: usize) -> Option<Range<usize>> {
    let finder = memchr::memmem::Finder::new(KEYWORD);
    loop {
        let at = from + finder.find(&bytes[from..])?;
        let start = memchr::memrchr(b'\n', &bytes[from..at]).map_or(from, |offset| from + offset + 1);
        from = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length + 1);
        if at - start <= MAX_LEAD && read_header(&clean(&bytes[start..from])).is_some() {
            return Some(start..from);
        }
    }
}
