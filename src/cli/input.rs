//! The arguments of every command that reads IR.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;

use super::output::{complain, warn};
use super::progress::with_bar;
use crate::analysis::Document;
use crate::input::{FileSystem, NativeFileSystem};
use crate::ir::{Module, Progress};
use crate::workspace::open::{StartPosition, Workspace};
use crate::workspace::profiles::load_profiles;
use crate::workspace::timeline::{OpenOptions, Timeline};

/// How many diagnostics are printed in full.
const MAX_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Input {
    /// IR files, a pass log, a directory of dumps or a session, plain or compressed with zstd or gzip, or `-` for
    /// standard input. PATH:LINE goes to the op on that line of the file
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A snapshot of a series, by its number from 0, `last`, the pass whose effect it shows, or PASS#K for the
    /// K-th run of that pass [default: the first failure, else 0]
    #[arg(long, value_name = "N|PASS")]
    pub snapshot: Option<String>,
    /// One program of an input that holds several, by its name or its number from 0 [default: all]
    #[arg(long, value_name = "NAME|N")]
    pub program: Option<String>,
    /// A profile to put on top of the built-in ones; a later one overrides an earlier one
    #[arg(long, value_name = "FILE")]
    pub profile: Vec<PathBuf>,
}

/// A timeline, and the position in it that the arguments name.
pub struct Opened {
    pub timeline: Arc<Timeline>,
    pub snapshot: Option<usize>,
    /// A line of that snapshot, from `PATH:LINE`.
    pub line: Option<u32>,
    /// Whether the snapshot was named by a pass.
    is_named_by_pass: bool,
}

impl Input {
    /// Indexes the paths as one series.
    pub fn open(&self) -> anyhow::Result<Opened> {
        self.open_only(&self.paths)
    }

    /// Like [`open`](Self::open), for some of the paths.
    pub fn open_only(&self, paths: &[PathBuf]) -> anyhow::Result<Opened> {
        let Workspace { timeline, position, .. } = self.open_workspace(paths)?;
        let is_named_by_pass = self.snapshot.as_ref().is_some_and(|name| timeline.is_pass_name(name));
        Ok(Opened { timeline, snapshot: position.snapshot, line: position.line, is_named_by_pass })
    }

    /// Indexes `paths` with a progress bar, and prints the warnings.
    pub fn open_workspace(&self, paths: &[PathBuf]) -> anyhow::Result<Workspace> {
        let start = parse_start_position(paths, self.snapshot.as_deref())?;
        let profiles = load_profiles(&NativeFileSystem, &self.profile)?;
        let options = OpenOptions { program: self.program.clone(), ..OpenOptions::new(profiles) };
        let paths = without_lines(paths);
        let mut workspace =
            with_bar("Reading", |progress| Workspace::open(&paths, &start, &options, None, progress))?;
        for warning in std::mem::take(&mut workspace.warnings) {
            warn(&warning);
        }
        Ok(workspace)
    }

    /// Reads the snapshot that the arguments name.
    pub fn load(&self) -> anyhow::Result<Arc<Document>> {
        self.open()?.document()
    }
}

impl Opened {
    /// The snapshot that was named, else the one to open first.
    pub fn index(&self) -> usize {
        self.snapshot.unwrap_or_else(|| self.timeline.first_to_open())
    }

    /// The snapshot that it is compared with. For a pass, that lies before the pass's internal dumps.
    pub fn find_base(&self) -> anyhow::Result<Option<usize>> {
        let steps = self.timeline.steps();
        let mut base = self.timeline.find_previous(self.index(), &Progress::default())?;
        if self.is_named_by_pass && !steps[self.index()].header.is_internal {
            while let Some(index) = base
                && steps[index].header.is_internal
                && steps[index].previous.is_some()
            {
                base = steps[index].previous;
            }
        }
        Ok(base)
    }

    /// That snapshot. What could not be read goes to standard error.
    pub fn document(&self) -> anyhow::Result<Arc<Document>> {
        let document = self.timeline.document(self.index())?;
        report_diagnostics(&document.module);
        Ok(document)
    }
}

/// The paths without their `:LINE`.
pub fn without_lines(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().map(|path| split_line(path).0).collect()
}

/// The position that `PATH:LINE` or `--snapshot` names.
pub fn parse_start_position(paths: &[PathBuf], snapshot: Option<&str>) -> anyhow::Result<StartPosition> {
    for path in paths {
        if let (path, Some(line)) = split_line(path) {
            ensure!(snapshot.is_none(), "PATH:LINE names a snapshot already; leave out --snapshot");
            return Ok(StartPosition::Line { path, line });
        }
    }
    Ok(snapshot.map_or(StartPosition::Default, |name| StartPosition::Snapshot(name.to_owned())))
}

/// Splits `:LINE` from a path, and drops the `:` or `:COLUMN` that grep and compilers put after it. The path of an
/// existing file is returned whole.
fn split_line(path: &Path) -> (PathBuf, Option<u32>) {
    if let Some(text) = path.to_str()
        && NativeFileSystem.get_kind(path).is_none()
        && let Some((rest, last_number)) = split_number(text.trim_end_matches(':'))
    {
        let (file, line) = split_number(rest).unwrap_or((rest, last_number));
        return (file.into(), Some(line));
    }
    (path.into(), None)
}

/// Splits a trailing `:NUMBER` from `text`.
fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

/// Prints the first of a module's diagnostics to standard error.
pub fn report_diagnostics(module: &Module) {
    let diagnostics = module.diagnostics();
    diagnostics.iter().take(MAX_SHOWN).for_each(|diagnostic| complain(&diagnostic.render(module)));
    if diagnostics.len() > MAX_SHOWN {
        complain(&format!("and {} more; `weir ops --json` lists them", diagnostics.len() - MAX_SHOWN));
    }
}
