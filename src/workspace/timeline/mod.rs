//! The snapshots of a compilation, from files, directories, logs and pipes.
//!
//! A [`Timeline`] is shared between threads, and every method may be called from any of them in any
//! order. Opening one only indexes. Texts, documents and matches are made on demand and kept in
//! bounded caches by content, so a snapshot that reads as another did costs nothing. Methods that
//! return a `Result` may read and parse, and belong on a worker; the others return at once. Each of
//! the former has a form that takes a [`Progress`](crate::ir::Progress), and fails with
//! [`Error::Cancelled`] only if that one is cancelled.
//!
//! | Question | Method |
//! | --- | --- |
//! | What is there? | [`steps`](Timeline::steps), [`first_to_open`](Timeline::first_to_open), [`inputs`](Timeline::inputs), [`output`](Timeline::output) |
//! | What does a snapshot hold? | [`document`](Timeline::document), [`scope_op`](Timeline::scope_op), [`tally`](Timeline::tally) |
//! | What did a pass do? | [`summary`](Timeline::summary), [`correspondence`](Timeline::correspondence), [`cause`](Timeline::cause) |
//! | Where did an op come from, or go? | [`trail`](Timeline::trail), [`blame`](Timeline::blame) |
//! | Where do two runs part? | [`diverge`](Timeline::diverge) |
//! | Is there more? | [`is_streaming`](Timeline::is_streaming), [`refreshed`](Timeline::refreshed) |
//! | The matcher is wrong | [`set_corrections`](Timeline::set_corrections) |

mod attribution;
mod blame;
mod cache;
mod catalog;
mod changes;
mod costs;
mod counts;
mod diverge;
mod error;
mod history;
mod lookup;
mod open;
mod options;
mod programs;
mod scanner;
mod shortcuts;
mod snapshots;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, RwLock};

pub use blame::Blame;
pub use catalog::InputFile;
use catalog::{Catalog, read_stamp};
pub use changes::{Correction, OpAt, Summary};
pub use costs::SnapshotCosts;
pub use counts::Tally;
pub use diverge::Divergence;
pub use error::Error;
pub use history::{Stop, Trail};
pub use options::OpenOptions;
use scanner::Scanner;
use snapshots::Caches;

use crate::input::{FileSystem, Metadata, Source};
use crate::profile::Profiles;
use crate::series::Step;

/// Of a directory's many files, only this many of the last are watched.
const MAX_WATCHED_FILES: usize = 64;

/// Identifies a dump in every release, whatever other inputs are open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DumpId {
    /// The index of its file in [`Timeline::inputs`].
    pub input: usize,
    /// Its number in that file.
    pub dump: usize,
}

/// A series of snapshots. See the [module's overview](self).
pub struct Timeline {
    catalog: Catalog,
    /// The state before the last dump, from which indexing goes on if the last input grows.
    scanner: Option<Scanner>,
    first_readable: usize,
    /// The text of a single file, until it is parsed.
    lone: Mutex<Option<Source>>,
    /// As they were given to [`open_with`](Self::open_with).
    paths: Vec<PathBuf>,
    options: OpenOptions,
    caches: Arc<Caches>,
    op_counts: Vec<OnceLock<usize>>,
    corrections: RwLock<Vec<Correction>>,
}

impl Timeline {
    fn last_input(&self) -> &InputFile {
        self.inputs().last().expect("a timeline has an input")
    }

    /// The snapshots. There is at least one.
    pub fn steps(&self) -> &[Step] {
        self.catalog.series.steps()
    }

    /// The first failure, else the first snapshot that can be read.
    pub fn first_to_open(&self) -> usize {
        self.steps().iter().position(|step| step.header.failed).unwrap_or(self.first_readable)
    }

    /// The name of the program that starts at a step: its module's symbol, else its first function's.
    pub fn get_program_name(&self, index: usize) -> Option<&str> {
        self.catalog.series.get_program_names(index).first().map(String::as_str)
    }

    /// The assembly that the compiler saved beside a snapshot's file, such as the PTX in a Triton cache directory.
    pub fn get_assembly_path(&self, index: usize) -> Option<&Path> {
        self.inputs()[self.catalog.chunks[index].input].assembly_path.as_deref()
    }

    /// If the log ends in the middle of a dump or of a compressed stream, the number of steps before that.
    pub fn find_truncation(&self) -> Option<usize> {
        let last = self.steps().len() - 1;
        if self.steps()[last].cut {
            Some(last)
        } else {
            self.inputs()[self.catalog.chunks[last].input].is_truncated.then_some(last + 1)
        }
    }

    /// Fails if the log is [truncated](Self::find_truncation).
    pub fn check_complete(&self) -> Result<(), Error> {
        let last = self.steps().len() - 1;
        match self.find_truncation() {
            Some(_) => {
                Err(Error::Truncated { name: self.catalog.get_input_name(last).into(), snapshot: last })
            }
            None => Ok(()),
        }
    }

    /// The files, in order.
    pub fn inputs(&self) -> &[InputFile] {
        &self.catalog.inputs
    }

    /// The files and directories whose metadata [`read_stamps`](Self::read_stamps) reads, without pipes.
    pub fn get_watched_paths(&self) -> Vec<PathBuf> {
        self.iterate_stamps().filter(|(_, stamp)| stamp.is_some()).map(|(path, _)| path.clone()).collect()
    }

    /// Has `on_change` called whenever the last input, if it is a stream, grows or ends.
    pub fn watch_stream(&self, on_change: Box<dyn Fn() + Send>) {
        self.last_input().source.watch_stream(on_change);
    }

    /// The paths that were opened. A timeline [from a source](Self::from_source) has none.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// The file system that it reads.
    pub fn file_system(&self) -> &Arc<dyn FileSystem> {
        &self.options.file_system
    }

    /// The options that it was opened with.
    pub fn options(&self) -> &OpenOptions {
        &self.options
    }

    /// The metadata that the inputs and their directories had before they were read, the last input first. A pipe
    /// has none.
    pub fn get_initial_stamps(&self) -> Vec<Option<Metadata>> {
        self.iterate_stamps().map(|(_, stamp)| stamp).collect()
    }

    /// Reads the current metadata of the same paths. If it differs, an input has changed.
    pub fn read_stamps(&self) -> Vec<Option<Metadata>> {
        self.iterate_stamps().map(|(path, _)| read_stamp(&*self.options.file_system, path)).collect()
    }

    fn iterate_stamps(&self) -> impl Iterator<Item = (&PathBuf, Option<Metadata>)> {
        let inputs =
            self.inputs().iter().rev().take(MAX_WATCHED_FILES).map(|input| (&input.path, input.stamp));
        inputs.chain(self.catalog.directories.iter().map(|directory| (&directory.path, directory.stamp)))
    }

    /// The identifier under which a session saves a step.
    pub fn get_dump_id(&self, index: usize) -> DumpId {
        DumpId { input: self.catalog.chunks[index].input, dump: self.catalog.dump_numbers[index] }
    }

    /// The step that [`get_dump_id`](Self::get_dump_id) gives `id` for, if the timeline has it.
    pub fn find_dump(&self, id: DumpId) -> Option<usize> {
        self.steps_of_input(id.input).find(|&index| self.catalog.dump_numbers[index] == id.dump)
    }

    /// The steps that come from one of the [`inputs`](Self::inputs).
    pub fn steps_of_input(&self, input: usize) -> std::ops::Range<usize> {
        let first = |input: usize| self.catalog.chunks.partition_point(|chunk| chunk.input < input);
        first(input)..first(input + 1)
    }

    /// The same snapshots under other profiles.
    pub fn with_profiles(&self, profiles: Profiles) -> Self {
        Self {
            catalog: self.catalog.clone(),
            scanner: self.scanner.clone(),
            first_readable: self.first_readable,
            lone: Mutex::default(),
            paths: self.paths.clone(),
            options: OpenOptions { profiles, ..self.options.clone() },
            caches: Arc::default(),
            op_counts: self.op_counts.clone(),
            corrections: self.corrections().into(),
        }
    }

    /// What went wrong in reading without stopping it.
    pub fn warnings(&self) -> &[String] {
        &self.catalog.warnings
    }

    /// The profiles that documents get.
    pub fn profiles(&self) -> &Profiles {
        &self.options.profiles
    }
}
