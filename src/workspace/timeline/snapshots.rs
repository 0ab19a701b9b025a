//! From the index to texts, modules and documents.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::cache::{Cache, Weighted};
use super::catalog::{Chunk, OutputLocation};
use super::{Error, Timeline};
use crate::analysis::Document;
use crate::formats;
use crate::input::{self, Source};
use crate::ir::{Module, Op, Progress, clip};
use crate::matching::{Correspondence, Counts};
use crate::series::{Printed, Recipe, clean};
use crate::task::Cancellation;

const MEGABYTE: usize = 1 << 20;
/// About what a module takes besides its text: for each op, and however small it is.
const BYTES_PER_OP: usize = 320;
const BYTES_PER_MODULE: usize = 16 << 10;
const DIAGNOSTICS: [&str; 4] = ["error: ", "warning: ", "remark: ", "Stack dump:"];
/// How much of a file that holds no IR is quoted.
const QUOTED_LINES: usize = 5;

/// All is keyed by content, so a timeline shares it with its longer selves.
pub(super) struct Caches {
    texts: Cache<Arc<Printed>>,
    modules: Cache<Arc<Parsed>>,
    pub matches: Cache<Arc<Correspondence>>,
    /// What is small enough to keep for every text: its op count, and its fingerprint if it is complete.
    pub sizes: Mutex<FxHashMap<u64, usize>>,
    pub fingerprints: Mutex<FxHashMap<u64, Option<u64>>>,
    pub counts: Mutex<FxHashMap<(u64, u64), Counts>>,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            texts: Cache::new(32 * MEGABYTE),
            modules: Cache::new(128 * MEGABYTE),
            matches: Cache::new(64 * MEGABYTE),
            sizes: Mutex::default(),
            fingerprints: Mutex::default(),
            counts: Mutex::default(),
        }
    }
}

/// Most modules are only compared with their neighbours, which needs no profiles if they are equal.
pub(super) struct Parsed {
    pub module: Arc<Module>,
    document: OnceLock<Arc<Document>>,
}

impl Timeline {
    /// A snapshot: the whole module as it was at a step.
    pub fn document(&self, index: usize) -> Result<Arc<Document>, Error> {
        self.document_with(index, &Progress::default())
    }

    /// Like [`document`](Self::document), and reports to `progress` and stops when that is cancelled.
    pub fn document_with(&self, index: usize, progress: &Progress) -> Result<Arc<Document>, Error> {
        Ok(self.understood(&*self.parsed(&self.catalog.series.snapshot(index), index, progress)?))
    }

    /// A hash that is equal for snapshots with the same text.
    pub fn content_key(&self, index: usize) -> u64 {
        self.key(&self.catalog.series.snapshot(index))
    }

    /// A hash of the first dump, which stays when the log grows.
    pub fn first_hash(&self) -> u64 {
        self.catalog.series.hash(0)
    }

    /// Whether there is one dump, and no sign of another.
    fn is_lone_dump(&self) -> bool {
        matches!(self.steps(), [step] if step.header.when.is_some()) && !self.last_input().is_held_back
    }

    /// A lone dump keeps the lines of its file, so it is another text than the same dump in a longer log.
    pub(super) fn key(&self, recipe: &Recipe) -> u64 {
        self.catalog.series.key(recipe) ^ u64::from(self.is_lone_dump())
    }

    /// A snapshot's text, whether or not it can be parsed.
    pub fn text(&self, index: usize) -> Result<String, Error> {
        if self.is_binary(index)? {
            return Ok(self.document(index)?.module.text().into());
        }
        self.text_of(&self.catalog.series.snapshot(index))
    }

    /// The op of [`document`](Self::document) that the step's pass ran on; `None` for the whole module.
    pub fn scope_op(&self, index: usize) -> Result<Option<Op>, Error> {
        self.scope_op_with(index, &Progress::default())
    }

    /// Like [`scope_op`](Self::scope_op), and stops when `progress` is cancelled.
    pub fn scope_op_with(&self, index: usize, progress: &Progress) -> Result<Option<Op>, Error> {
        if self.steps()[index].scope.is_empty() {
            return Ok(None);
        }
        let line = self.catalog.series.line_in_snapshot(index, None, &|step| self.own_text(step))?;
        Ok(self.document_with(index, progress)?.module.op_at_line(line))
    }

    /// The snapshot and the line in it for a 1-based line of an input file, as grep counts.
    pub fn locate(&self, path: &Path, line: u32) -> Result<(usize, u32), Error> {
        let chunks = &self.catalog.chunks;
        let steps: Vec<_> =
            (0..chunks.len()).filter(|&index| self.inputs()[chunks[index].input].path == path).collect();
        let mut counted_end = 0;
        let mut end_line = 1_u32;
        for &index in &steps {
            if self.steps()[index].header.when.is_none() || self.steps().len() == 1 {
                return Ok((index, line));
            }
            // There is a gap before the first dump, and wherever another program was left out.
            let Chunk { input, range } = chunks[index].clone();
            let header_line =
                end_line.saturating_add(self.catalog.count_lines(input, counted_end..range.start)?);
            counted_end = range.end;
            end_line = header_line.saturating_add(self.catalog.count_lines(input, range)?);
            if line < header_line && self.options.program.is_some() {
                break;
            }
            if line < end_line || steps.last() == Some(&index) && line == end_line {
                // The header stands for what was dumped, and so does all that is not IR.
                let line_count = self.own_text(index)?.text.lines().count();
                let own = line
                    .saturating_sub(header_line)
                    .checked_sub(1)
                    .filter(|&own| (own as usize) < line_count);
                return Ok((
                    index,
                    self.catalog.series.line_in_snapshot(index, own, &|step| self.own_text(step))?,
                ));
            }
        }
        Err(Error::NoSuchLine { path: path.into(), line })
    }

    /// Whether the step has [`output`](Self::output).
    pub fn has_output(&self, index: usize) -> bool {
        self.catalog.outputs.binary_search_by_key(&index, |output| output.step).is_ok()
    }

    /// What the step's pass printed besides IR: its diagnostics and its debug output.
    pub fn output(&self, index: usize) -> Result<String, Error> {
        let outputs = &self.catalog.outputs;
        let first = outputs.partition_point(|output| output.step < index);
        let mut text = String::new();
        for output in outputs[first..].iter().take_while(|output| output.step == index) {
            let piece = match &output.location {
                OutputLocation::Preamble(chunk) => clean(&self.catalog.read_chunk(chunk)?).into_owned(),
                OutputLocation::Inside(step) => self.catalog.read_body(*step, |body| body.interruptions)?,
                OutputLocation::Behind(step) => self.catalog.read_body(*step, |body| body.rest.to_owned())?,
            };
            text += piece.trim_matches('\n');
            text.push('\n');
        }
        Ok(text)
    }

    pub(super) fn understood(&self, parsed: &Parsed) -> Arc<Document> {
        parsed.document.get_or_init(|| Document::new(parsed.module.clone(), self.profiles()).into()).clone()
    }

    /// The module of a recipe. `index` is the step that messages name.
    pub(super) fn parsed(
        &self,
        recipe: &Recipe,
        index: usize,
        progress: &Progress,
    ) -> Result<Arc<Parsed>, Error> {
        let key = self.key(recipe);
        self.caches.modules.get_or_compute(key, progress.cancellation(), || {
            let lone = self.lone.lock().unwrap().take();
            let source = lone.map_or_else(|| self.source_of(recipe, index), Ok)?;
            let module = formats::read_using(source, self.profiles(), progress);
            if module.is_err() && progress.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let module = module.map_err(|cause| self.unreadable(cause, index))?;
            self.caches.sizes.lock().unwrap().insert(key, module.op_count());
            let weight = BYTES_PER_MODULE + module.text().len() + module.op_count() * BYTES_PER_OP;
            Ok(Weighted {
                value: Arc::new(Parsed { module: module.into(), document: OnceLock::new() }),
                weight,
            })
        })
    }

    fn source_of(&self, recipe: &Recipe, index: usize) -> Result<Source, Error> {
        match recipe.dump {
            Some(step) if self.is_binary(step)? => {
                Ok(Source::from_bytes(self.name_of(step), self.catalog.read_file(step)?)?)
            }
            _ => Ok(Source::new(self.name_of(index), self.text_of(recipe)?)),
        }
    }

    /// Whether a step is a binary file, whose text is what its reader prints.
    pub(crate) fn is_binary(&self, step: usize) -> Result<bool, Error> {
        let chunk = &self.catalog.chunks[step];
        let start = Chunk { range: 0..chunk.range.end.min(input::SNIFFED_BYTES as u64), ..*chunk };
        Ok(self.steps()[step].header.when.is_none() && input::is_binary(&self.catalog.read_chunk(&start)?))
    }

    fn name_of(&self, index: usize) -> String {
        let file = self.catalog.get_input_name(index);
        let is_of_log = self.steps()[index].header.when.is_some() && self.steps().len() > 1;
        if is_of_log { format!("{file} (snapshot {index})") } else { file.into() }
    }

    /// A file that is neither IR nor a log is most often a log of a run without the flag for dumps.
    fn unreadable(&self, cause: formats::Error, index: usize) -> Error {
        if !matches!(cause, formats::Error::Unrecognised { .. }) || self.steps()[index].header.when.is_some()
        {
            return Error::Format(cause);
        }
        let printed = self.own_text(index);
        let text = printed.as_ref().map_or("", |printed| &printed.text);
        let excerpt: String =
            text.lines().take(QUOTED_LINES).map(|line| format!("\n  | {}", clip(line, 100))).collect();
        Error::NoDumps { cause, excerpt }
    }

    fn text_of(&self, recipe: &Recipe) -> Result<String, Error> {
        let text = self.catalog.series.text(recipe, &|step| self.own_text(step))?;
        let Some(chunk) = self.catalog.chunks.first().filter(|_| self.is_lone_dump()) else {
            return Ok(text);
        };
        // A file with one dump is a single file, whose lines keep their numbers. Unless a compiler has
        // written around the dump, all of it is IR, and may have been edited out of the printer's layout.
        let bytes = self.catalog.read_chunk(&Chunk { range: 0..chunk.range.end, ..*chunk })?;
        if chunk.range.start == 0
            && !self.steps()[0].crashed
            && !DIAGNOSTICS.iter().any(|word| self.output(0).is_ok_and(|it| it.contains(word)))
        {
            return Ok(clean(&bytes).into_owned());
        }
        let above = memchr::memchr_iter(b'\n', &bytes[..bytes.len().min(chunk.range.start as usize)]).count();
        Ok("\n".repeat(above + 1) + &text)
    }

    /// What a step printed.
    fn own_text(&self, step: usize) -> Result<Arc<Printed>, Error> {
        self.caches.texts.get_or_compute(self.catalog.series.hash(step), &Cancellation::default(), || {
            let printed = Printed::new(self.catalog.read_own_text(step)?);
            let weight = printed.text.len();
            Ok(Weighted { value: printed.into(), weight })
        })
    }
}
