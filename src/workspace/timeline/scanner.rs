//! Reads an input once from end to end, and adds its dumps to a catalog.

use std::ops::Range;

use xxhash_rust::xxh3::Xxh3Default;

use super::catalog::{Catalog, Chunk, InputFile, OutputLocation, ParsedDump, read_stamp};
use super::error::Error;
use crate::input::{self, ByteSource, Extent, FileSystem, MAX_BYTES};
use crate::ir::Progress;
use crate::series::{LANDMARK, clean, find_header};

/// How much is read at a time: little enough to stay in the processor's cache while it is searched.
const BLOCK_SIZE: u64 = 1 << 18;
/// A chunk that grows past this is measured before more of it is held.
const LONG_CHUNK_SIZE: usize = 32 << 20;

/// A catalog, and a position at the start of a chunk in its last input.
#[derive(Clone, Default)]
pub(super) struct Scanner {
    pub catalog: Catalog,
    offset: u64,
    hasher: Xxh3Default,
}

/// How an input is scanned.
pub(super) struct ScanOptions<'p> {
    /// Whether to stop at the present end of a stream, once it has given a dump.
    pub is_live: bool,
    pub file_system: &'p dyn FileSystem,
    pub progress: &'p Progress,
    /// The part of `progress` that the input takes.
    pub progress_range: Range<f32>,
}

/// The last chunk of an input, which may still grow.
pub(super) struct Tail {
    pub bytes: Vec<u8>,
    /// If not, it is the whole input.
    pub has_header: bool,
    is_streaming: bool,
}

impl Scanner {
    /// Moves to the start of one more input.
    pub fn begin_input(&mut self, input: InputFile) {
        self.catalog.inputs.push(input);
        self.offset = 0;
        self.hasher = Xxh3Default::new();
    }

    /// Removes the last input, unless a step comes from it. Returns whether it did.
    pub fn discard_input(&mut self) -> bool {
        let input = self.catalog.inputs.len() - 1;
        if self.offset > 0 || self.catalog.chunks.last().is_some_and(|chunk| chunk.input == input) {
            return false;
        }
        self.catalog.inputs.pop();
        true
    }

    /// Adds all chunks of the input but the last, which it returns for [`add_tail`](Self::add_tail).
    pub fn scan(&mut self, options: &ScanOptions<'_>) -> Result<Tail, Error> {
        self.get_input().stamp = read_stamp(options.file_system, &self.get_input().path);
        let source = self.get_input().source.clone();
        // Untouched capacity costs nothing, and saves copying a file that is one long chunk.
        let capacity = source.read_extent()?.length.min(LONG_CHUNK_SIZE as u64) + BLOCK_SIZE;
        let mut buffer = Vec::with_capacity(capacity as usize);
        let mut searched_end = 0;
        let mut measured_end = 0;
        let mut has_header = false;
        let is_streaming = loop {
            options.progress.cancellation().check()?;
            let Extent { length, is_streaming } = source.read_extent()?;
            let position = self.offset + buffer.len() as u64;
            let fraction = if is_streaming { 0.0 } else { position as f32 / length.max(1) as f32 };
            let Range { start, end } = options.progress_range;
            options.progress.set(start + fraction * (end - start));
            let block_start = buffer.len();
            let count = source.read_range(position..position + BLOCK_SIZE, &mut buffer)?;
            if count == 0 && is_streaming && (!options.is_live || self.catalog.chunks.is_empty()) {
                source.wait_for_growth(position);
                continue;
            }
            let lines_end = match memchr::memrchr(b'\n', &buffer[block_start..]) {
                Some(offset) => block_start + offset + 1,
                None if count == 0 && !is_streaming => buffer.len(),
                None => searched_end,
            };
            let mut chunk_start = 0;
            while let Some(header) = find_header(&buffer[..lines_end], searched_end) {
                let lines = buffer[header.clone()].split(|&byte| byte == b'\r');
                if lines.filter(|line| find_header(line, 0).is_some()).count() > 1 {
                    return Err(Error::CarriageReturns { name: source.name().into() });
                }
                self.add_chunk(&buffer[chunk_start..header.start], false);
                chunk_start = header.start;
                searched_end = header.end;
                has_header = true;
            }
            buffer.drain(..chunk_start);
            searched_end = lines_end - chunk_start;
            if buffer.len() > LONG_CHUNK_SIZE && position + count as u64 > measured_end {
                measured_end = measure_chunk(&source, self.offset, position, options)?;
                reserve_chunk(&mut buffer, measured_end.max(position + count as u64) - self.offset, &source)?;
            }
            if count == 0 {
                break is_streaming;
            }
        };
        if let Some(error) = source.get_stream_error() {
            if !has_header {
                return Err(error.into());
            }
            if !std::mem::replace(&mut self.get_input().is_truncated, true) {
                self.catalog.warnings.push(format!("{error}; the dumps before that are shown"));
            }
        }
        Ok(Tail { bytes: buffer, has_header, is_streaming })
    }

    /// Ends the input. A copy of the scanner from before this call can go on if the input grows.
    pub fn add_tail(&mut self, tail: &Tail) {
        self.get_input().length = self.offset + tail.bytes.len() as u64;
        if tail.has_header {
            self.get_input().is_held_back = !self.add_chunk(&tail.bytes, tail.is_streaming);
        } else {
            let chunk = self.make_chunk(&tail.bytes);
            self.advance(&tail.bytes);
            self.catalog.add_file(chunk, self.hasher.digest());
        }
        self.get_input().hash = self.hasher.digest();
    }

    fn get_input(&mut self) -> &mut InputFile {
        self.catalog.inputs.last_mut().expect("a scanner is in an input")
    }

    /// Adds a chunk of a log. With `needs_whole`, it returns false and adds nothing if the dump is truncated.
    fn add_chunk(&mut self, bytes: &[u8], needs_whole: bool) -> bool {
        let text = clean(bytes);
        let chunk = self.make_chunk(bytes);
        match ParsedDump::parse(&text) {
            // Aliases follow the op, and the printer ends with a blank line.
            Some(dump) if needs_whole && (dump.body.is_cut || !dump.body.rest.starts_with('\n')) => {
                return false;
            }
            Some(dump) => {
                let number = self.get_input().take_dump_number(dump.header.is_internal);
                self.catalog.add_dump(chunk, number, dump);
            }
            None if text.trim_start().is_empty() => {}
            None => self.catalog.unclaimed = Some(OutputLocation::Preamble(chunk)),
        }
        self.advance(bytes);
        true
    }

    fn make_chunk(&self, bytes: &[u8]) -> Chunk {
        Chunk { input: self.catalog.inputs.len() - 1, range: self.offset..self.offset + bytes.len() as u64 }
    }

    fn advance(&mut self, bytes: &[u8]) {
        self.hasher.update(bytes);
        self.offset += bytes.len() as u64;
    }
}

/// A lower bound on the end of the chunk at `start`. It searches from `position` to just past the size limit, and
/// holds none of the chunk, so an input that is too long is refused in little memory.
fn measure_chunk(
    source: &ByteSource,
    start: u64,
    mut position: u64,
    options: &ScanOptions<'_>,
) -> Result<u64, Error> {
    let mut block = Vec::new();
    while position - start <= MAX_BYTES {
        options.progress.cancellation().check()?;
        block.drain(..block.len().saturating_sub(LANDMARK.len()));
        let is_streaming = source.read_extent()?.is_streaming;
        match source.read_range(position..position + BLOCK_SIZE, &mut block)? {
            0 if is_streaming && !options.is_live => source.wait_for_growth(position),
            0 => break,
            _ if memchr::memmem::find(&block, LANDMARK.as_bytes()).is_some() => break,
            count => position += count as u64,
        }
    }
    Ok(position)
}

/// Makes room in `buffer` for a chunk of `size` bytes.
fn reserve_chunk(buffer: &mut Vec<u8>, size: u64, source: &ByteSource) -> Result<(), Error> {
    let name = source.name().to_owned();
    if size > MAX_BYTES {
        return Err(input::Error::TooLarge { name }.into());
    }
    buffer
        .try_reserve((size + BLOCK_SIZE) as usize - buffer.len())
        .map_err(|_| Error::OutOfMemory { name, size })
}
