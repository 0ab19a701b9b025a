//! Opens a timeline, and extends it when its last input grows.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use super::catalog::{InputDirectory, InputFile, read_stamp};
use super::scanner::{ScanOptions, Scanner, Tail};
use super::snapshots::Caches;
use super::{Error, OpenOptions, Timeline};
use crate::input::{ByteSource, Extent, Source, find_assembly, list_dump_files};
use crate::ir::Progress;
use crate::profile::Profiles;
use crate::series::{FileRole, describe_files, sort_files};

/// Opening parses the leading files of a series up to this size, to find one that can be shown.
const MAX_PROBED_SIZE: u64 = 256 << 10;

impl Timeline {
    /// Indexes files, directories and `-`, in natural order. A pipe is read to its end.
    pub fn open(paths: &[PathBuf], profiles: Profiles, progress: &Progress) -> Result<Self, Error> {
        Self::open_with(paths, &OpenOptions::new(profiles), progress)
    }

    /// Indexes one input that has no path.
    pub fn from_source(
        source: ByteSource,
        options: &OpenOptions,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut scanner = Scanner::default();
        let path = PathBuf::from(source.name());
        scanner.begin_input(InputFile::new(&path, source, FileRole::default(), None));
        let tail = scanner.scan(&options.to_scan_options(options.is_live, progress))?;
        Self::from_scanner(scanner, Some(tail), &[], options, Arc::default(), progress)
    }

    /// Indexes files, directories and `-`, in natural order. Of several files, one that cannot be read is left out,
    /// with a [warning](Self::warnings).
    pub fn open_with(paths: &[PathBuf], options: &OpenOptions, progress: &Progress) -> Result<Self, Error> {
        let file_system = &*options.file_system;
        let mut scanner = Scanner::default();
        let mut files = Vec::new();
        for path in paths {
            if file_system.is_directory(path) {
                let stamp = read_stamp(file_system, path);
                scanner.catalog.directories.push(InputDirectory { path: path.clone(), stamp });
            }
            files.extend(list_dump_files(file_system, path)?);
        }
        sort_files(&mut files);
        let mut last_tail = None;
        let mut first_error = None;
        for (index, (path, role)) in files.iter().zip(describe_files(&files)).enumerate() {
            let is_last = index + 1 == files.len();
            // A compressed file has an end, and is read to it.
            let is_live = options.is_live && is_last && !file_system.is_file(path);
            let mut scan_options = options.to_scan_options(is_live, progress);
            scan_options.progress_range =
                index as f32 / files.len() as f32..(index + 1) as f32 / files.len() as f32;
            let input_count = scanner.catalog.inputs.len();
            match scan_file(&mut scanner, path, role, options, &scan_options) {
                Ok(tail) if is_last => last_tail = Some(tail),
                Ok(tail) => scanner.add_tail(&tail),
                Err(error) => {
                    let was_begun = scanner.catalog.inputs.len() > input_count;
                    if error.is_cancelled()
                        || !file_system.is_file(path)
                        || was_begun && !scanner.discard_input()
                    {
                        return Err(error);
                    }
                    scanner.catalog.warnings.push(format!("{error}; the file is left out"));
                    first_error.get_or_insert(error);
                }
            }
        }
        if scanner.catalog.inputs.is_empty() {
            return Err(first_error.unwrap_or(Error::NoInputs));
        }
        Self::from_scanner(scanner, last_tail, paths, options, Arc::default(), progress)
    }

    /// Opens the same paths again, with the same options.
    pub fn reopen(&self, progress: &Progress) -> Result<Self, Error> {
        Self::open_with(&self.paths, &self.options, progress)
    }

    /// The timeline with what its last input has gained since, or `None` if that is nothing. Earlier
    /// steps keep their numbers and their snapshots, though some may turn out to be a side program.
    /// It is an error if the input was rewritten rather than added to: open it again then.
    pub fn refreshed(&self, progress: &Progress) -> anyhow::Result<Option<Self>> {
        let input = self.last_input();
        let Extent { length, is_streaming } = input.source.read_extent()?;
        if length == input.length && (is_streaming || !input.is_held_back) {
            return Ok(None);
        }
        let Some(scanner) = self.scanner.as_ref().filter(|_| length >= input.length) else {
            return Err(Error::Rewritten { name: input.source.name().into() }.into());
        };
        // This fails if the last complete dump has changed.
        if let Some(complete) = scanner.catalog.chunks.len().checked_sub(1) {
            scanner.catalog.read_own_text(complete)?;
        }
        let mut scanner = scanner.clone();
        let tail = scanner.scan(&self.options.to_scan_options(true, progress))?;
        let longer = Self::from_scanner(
            scanner,
            Some(tail),
            &self.paths,
            &self.options,
            self.caches.clone(),
            progress,
        )?;
        longer.set_corrections(self.corrections());
        Ok(Some(longer))
    }

    /// Whether a pipe is still open, so that [`refreshed`](Self::refreshed) may bring more.
    pub fn is_streaming(&self) -> bool {
        let InputFile { source, length, is_held_back, .. } = self.last_input();
        let has_more = |extent: Extent| extent.is_streaming || extent.length != *length;
        *is_held_back || !source.is_plain_file() && source.read_extent().is_ok_and(has_more)
    }

    /// Completes a scan. `tail` is that of the last input, unless it has been added.
    fn from_scanner(
        mut scanner: Scanner,
        tail: Option<Tail>,
        paths: &[PathBuf],
        options: &OpenOptions,
        caches: Arc<Caches>,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut resumable = None;
        let mut lone = None;
        if let Some(tail) = tail {
            resumable = tail.has_header.then(|| scanner.clone());
            scanner.add_tail(&tail);
            if !tail.has_header && scanner.catalog.inputs.len() == 1 {
                lone = Some(Source::from_bytes(scanner.catalog.get_input_name(0), tail.bytes)?);
            }
        }
        let mut catalog = scanner.catalog;
        catalog.finish();
        if let Some(program) = &options.program {
            catalog = catalog.select_program(program, progress)?;
        }
        let mut timeline = Self {
            op_counts: vec![OnceLock::new(); catalog.chunks.len()],
            catalog,
            scanner: resumable,
            lone: Mutex::new(lone),
            first_readable: 0,
            paths: paths.into(),
            options: options.clone(),
            caches,
            corrections: RwLock::default(),
        };
        timeline.first_readable = timeline.find_first_readable(progress)?;
        Ok(timeline)
    }

    /// The first step that is not a small file which no reader accepts, or 0 if there is none.
    fn find_first_readable(&self, progress: &Progress) -> Result<usize, Error> {
        if self.steps().len() > 1 {
            let inner_progress = Progress::new(progress.cancellation());
            for (index, chunk) in self.catalog.chunks.iter().enumerate() {
                if chunk.range.end > MAX_PROBED_SIZE || self.is_readable(index, &inner_progress)? {
                    return Ok(index);
                }
            }
        }
        Ok(0)
    }
}

impl OpenOptions {
    fn to_scan_options<'p>(&'p self, is_live: bool, progress: &'p Progress) -> ScanOptions<'p> {
        ScanOptions { is_live, file_system: &*self.file_system, progress, progress_range: 0.0..1.0 }
    }
}

fn scan_file(
    scanner: &mut Scanner,
    path: &Path,
    role: FileRole,
    options: &OpenOptions,
    scan_options: &ScanOptions<'_>,
) -> Result<Tail, Error> {
    let source = ByteSource::open(&options.file_system, path)?;
    scanner.begin_input(InputFile::new(path, source, role, find_assembly(&*options.file_system, path)));
    scanner.scan(scan_options)
}
