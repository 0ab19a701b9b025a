//! Where each dump lies in the inputs, and which output belongs to which step.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::error::Error;
use crate::input::{self, ByteSource, FileKind, FileSystem, Metadata};
use crate::series::{Body, FileRole, Grammar, Header, Series, When, clean, read_header};

/// The number of a file's first internal dump. Version 0.1 did not count those, and its sessions number the others
/// consecutively.
const FIRST_INTERNAL_NUMBER: usize = 1_000_000_000;

/// One of the files that a timeline is made of.
#[derive(Clone)]
pub struct InputFile {
    /// As it was given, or found in a directory.
    pub path: PathBuf,
    /// The 64-bit XXH3 of its contents, after decompression.
    pub hash: u64,
    pub(super) source: Arc<ByteSource>,
    pub(super) role: FileRole,
    pub(super) assembly_path: Option<PathBuf>,
    pub(super) length: u64,
    /// From just before it was read.
    pub(super) stamp: Option<Metadata>,
    /// Its last dump was left out, because the stream had not finished it.
    pub(super) is_held_back: bool,
    /// Its compressed stream ended early.
    pub(super) is_truncated: bool,
    dump_count: usize,
    internal_dump_count: usize,
}

impl InputFile {
    /// An input of which nothing has been read.
    pub(super) fn new(
        path: &Path,
        source: ByteSource,
        role: FileRole,
        assembly_path: Option<PathBuf>,
    ) -> Self {
        Self {
            path: path.into(),
            hash: 0,
            source: source.into(),
            role,
            assembly_path,
            length: 0,
            stamp: None,
            is_held_back: false,
            is_truncated: false,
            dump_count: 0,
            internal_dump_count: 0,
        }
    }

    /// Gives out the [`DumpId::dump`](super::DumpId::dump) of its next dump.
    pub(super) fn take_dump_number(&mut self, is_internal: bool) -> usize {
        if is_internal {
            self.internal_dump_count += 1;
            FIRST_INTERNAL_NUMBER + self.internal_dump_count - 1
        } else {
            self.dump_count += 1;
            self.dump_count - 1
        }
    }
}

/// A directory that inputs were found in.
#[derive(Clone)]
pub(super) struct InputDirectory {
    pub path: PathBuf,
    /// From just before it was listed.
    pub stamp: Option<Metadata>,
}

/// A header and all up to the next, or what comes before the first.
#[derive(Clone)]
pub(super) struct Chunk {
    pub input: usize,
    pub range: Range<u64>,
}

/// Text that a step's pass printed besides IR.
#[derive(Clone)]
pub(super) struct Output {
    pub step: usize,
    pub location: OutputLocation,
}

#[derive(Clone)]
pub(super) enum OutputLocation {
    /// All of a chunk.
    Preamble(Chunk),
    /// In the IR of this step's dump.
    Inside(usize),
    /// After it.
    Behind(usize),
}

/// A chunk, split into its header and its body.
pub(super) struct ParsedDump<'t> {
    pub grammar: &'static dyn Grammar,
    pub header: Header,
    pub body: Body<'t>,
}

impl<'t> ParsedDump<'t> {
    /// Splits a [clean](crate::series::clean) chunk, if it starts with a header.
    pub fn parse(text: &'t str) -> Option<Self> {
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        let (grammar, header) = read_header(line)?;
        Some(Self { grammar, body: grammar.body(&header, rest), header })
    }
}

#[derive(Clone, Default)]
pub(super) struct Catalog {
    pub series: Series,
    pub inputs: Vec<InputFile>,
    pub directories: Vec<InputDirectory>,
    /// For each step.
    pub chunks: Vec<Chunk>,
    /// For each step, its number in its input.
    pub dump_numbers: Vec<usize>,
    /// In order of steps.
    pub outputs: Vec<Output>,
    /// Output whose step has not come yet.
    pub unclaimed: Option<OutputLocation>,
    pub warnings: Vec<String>,
}

/// The metadata that shows when a file or a directory changes. A pipe has none.
pub(super) fn read_stamp(file_system: &dyn FileSystem, path: &Path) -> Option<Metadata> {
    file_system.read_metadata(path).ok().filter(|metadata| metadata.kind != FileKind::Stream)
}

impl Catalog {
    /// Gives the last output to the last step, and links the steps.
    pub fn finish(&mut self) {
        if let Some(step) = self.chunks.len().checked_sub(1)
            && let Some(location) = self.unclaimed.take()
        {
            self.outputs.push(Output { step, location });
        }
        self.series.link();
    }

    /// Adds a step for a dump of a log.
    pub fn add_dump(
        &mut self,
        chunk: Chunk,
        number: usize,
        ParsedDump { grammar, header, body }: ParsedDump<'_>,
    ) {
        let step = self.chunks.len();
        if let Some(location) = self.unclaimed.take() {
            // What a pass prints comes before its `After` dump, and after its `Before` dump.
            let follows_before =
                self.series.steps().last().is_some_and(|last| last.header.when == Some(When::Before));
            let owner = if follows_before && header.when == Some(When::Before) { step - 1 } else { step };
            self.outputs.push(Output { step: owner, location });
        }
        if !body.interruptions.is_empty() {
            self.outputs.push(Output { step, location: OutputLocation::Inside(step) });
        }
        if body.has_crash {
            self.outputs.push(Output { step, location: OutputLocation::Behind(step) });
        } else if !body.rest.trim_start().is_empty() {
            self.unclaimed = Some(OutputLocation::Behind(step));
        }
        let hash = xxh3_64(body.text.as_bytes());
        self.series.push_dump(grammar, header, body, hash);
        self.chunks.push(chunk);
        self.dump_numbers.push(number);
    }

    /// Adds a step for a file that has no header. `hash` is that of its contents.
    pub fn add_file(&mut self, chunk: Chunk, hash: u64) {
        self.series.push_file(&self.inputs[chunk.input].role, hash);
        self.chunks.push(chunk);
        self.dump_numbers.push(0);
    }

    /// Reads the bytes of `chunk`.
    pub fn read_chunk(&self, chunk: &Chunk) -> Result<Vec<u8>, input::Error> {
        let mut bytes = Vec::with_capacity((chunk.range.end - chunk.range.start) as usize + 1);
        self.inputs[chunk.input].source.read_range(chunk.range.clone(), &mut bytes)?;
        Ok(bytes)
    }

    /// Reads the IR that a step printed.
    pub fn read_own_text(&self, step: usize) -> Result<String, Error> {
        match self.series.steps()[step].header.when {
            Some(_) => self.read_body(step, |body| body.text.into_owned()),
            None => Ok(clean(&self.read_file(step)?).into_owned()),
        }
    }

    /// Reads a step's dump and passes it to `extract`. It fails if the dump is no longer what was indexed.
    pub fn read_body<T>(&self, step: usize, extract: impl FnOnce(Body<'_>) -> T) -> Result<T, Error> {
        let bytes = self.read_chunk(&self.chunks[step])?;
        let text = clean(&bytes);
        let body = ParsedDump::parse(&text).ok_or_else(|| self.make_rewritten_error(step))?.body;
        self.verify_hash(step, body.text.as_bytes())?;
        Ok(extract(body))
    }

    /// The same for a step that is a whole file.
    pub fn read_file(&self, step: usize) -> Result<Vec<u8>, Error> {
        let bytes = self.read_chunk(&self.chunks[step])?;
        self.verify_hash(step, &bytes)?;
        Ok(bytes)
    }

    fn verify_hash(&self, step: usize, bytes: &[u8]) -> Result<(), Error> {
        if xxh3_64(bytes) == self.series.hash(step) { Ok(()) } else { Err(self.make_rewritten_error(step)) }
    }

    /// The error for a step whose input has changed.
    pub fn make_rewritten_error(&self, step: usize) -> Error {
        Error::Rewritten { name: self.get_input_name(step).into() }
    }

    /// Counts the line breaks in `range` of an input, a block at a time.
    pub fn count_lines(&self, input: usize, range: Range<u64>) -> Result<u32, Error> {
        const BLOCK_SIZE: u64 = 1 << 20;
        let mut count = 0_u32;
        for start in range.clone().step_by(BLOCK_SIZE as usize) {
            let bytes = self.read_chunk(&Chunk { input, range: start..range.end.min(start + BLOCK_SIZE) })?;
            count = count.saturating_add(memchr::memchr_iter(b'\n', &bytes).count() as u32);
        }
        Ok(count)
    }

    /// The name of the input that a step comes from.
    pub fn get_input_name(&self, step: usize) -> &str {
        self.inputs[self.chunks[step].input].source.name()
    }
}
