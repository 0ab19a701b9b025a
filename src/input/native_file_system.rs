//! The operating system's files.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use notify::{PollWatcher, RecursiveMode, Watcher};

use super::file_system::{DirectoryEntry, FileKind, FileReader, FileSystem, Guard, Metadata, WriteContents};
use crate::task::Task;

/// Compilers often write to a network file system, where the kernel reports no changes, so the watcher polls.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Linux has the same limit.
const MAX_SYMBOLIC_LINKS: usize = 40;

/// The [`FileSystem`] of the operating system.
#[derive(Clone, Copy, Debug, Default)]
pub struct NativeFileSystem;

impl FileSystem for NativeFileSystem {
    fn open(&self, path: &Path) -> io::Result<Box<dyn FileReader>> {
        Ok(Box::new(File::open(path)?))
    }

    fn open_stdin(&self) -> Box<dyn Read + Send> {
        Box::new(io::stdin())
    }

    fn read_metadata(&self, path: &Path) -> io::Result<Metadata> {
        let metadata = path.metadata()?;
        let kind = if metadata.is_file() {
            FileKind::File
        } else if metadata.is_dir() {
            FileKind::Directory
        } else {
            FileKind::Stream
        };
        Ok(Metadata { kind, size: metadata.len(), modified: metadata.modified().ok() })
    }

    fn list_directory(&self, path: &Path) -> io::Result<Vec<DirectoryEntry>> {
        let mut entries = Vec::new();
        for entry in path.read_dir()? {
            let entry = entry?;
            entries.push(DirectoryEntry { path: entry.path(), is_directory: entry.file_type()?.is_dir() });
        }
        Ok(entries)
    }

    fn resolve_path(&self, path: &Path) -> PathBuf {
        path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
    }

    fn create_directory(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn write_file(&self, path: &Path, write_contents: WriteContents<'_>) -> anyhow::Result<()> {
        replace_file(path, write_contents).with_context(|| format!("cannot write {}", path.display()))
    }

    fn rename_file(&self, source: &Path, destination: &Path) -> io::Result<()> {
        fs::rename(source, destination)
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn try_lock_file(&self, path: &Path) -> io::Result<Option<Guard>> {
        let file = File::options().create(true).truncate(false).write(true).open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Box::new(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn watch_paths(&self, paths: &[PathBuf], on_change: Box<dyn Fn() + Send>) -> io::Result<Guard> {
        let config = notify::Config::default().with_poll_interval(POLL_INTERVAL);
        // A path that has been deleted gives an error at every poll, and an event when it returns.
        let handle_event = move |event: notify::Result<notify::Event>| {
            if event.is_ok() {
                on_change();
            }
        };
        let mut watcher = PollWatcher::new(handle_event, config).map_err(io::Error::other)?;
        for path in paths {
            watcher.watch(path, RecursiveMode::NonRecursive).map_err(io::Error::other)?;
        }
        Ok(Box::new(watcher))
    }

    fn start_reader(&self, task: Task) {
        std::thread::spawn(task);
    }
}

fn replace_file(path: &Path, write_contents: WriteContents<'_>) -> anyhow::Result<()> {
    let existing = path.metadata().ok();
    if let Some(existing) = &existing {
        if !existing.is_file() {
            // A pipe or a device is written to, not replaced.
            return write_buffered(&File::create(path)?, write_contents);
        }
        ensure!(!existing.permissions().readonly(), "the file is read-only");
    }
    let target = follow_symbolic_links(path)?;
    let directory = target.parent().context("the path has no file name")?;
    // The leading dot hides the file from a window that watches the directory. `File::create_new` applies the umask.
    let temporary =
        tempfile::Builder::new().prefix(".weir").make_in(directory, |path| File::create_new(path))?;
    if let Some(existing) = &existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    write_buffered(temporary.as_file(), write_contents)?;
    if existing.is_some() {
        // Some file systems report only here that they are full.
        temporary.as_file().sync_data()?;
    }
    temporary.persist(&target)?;
    Ok(())
}

fn write_buffered(file: &File, write_contents: WriteContents<'_>) -> anyhow::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, file);
    write_contents(&mut writer)?;
    Ok(writer.flush()?)
}

/// The path that a chain of symbolic links ends in. Unlike `canonicalize`, it need not exist.
fn follow_symbolic_links(path: &Path) -> anyhow::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_SYMBOLIC_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    bail!("the path goes through more than {MAX_SYMBOLIC_LINKS} symbolic links")
}
