//! The interface through which weir reads, writes and watches files.

use std::any::Any;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::task::Task;

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A pipe, a socket or a device.
    Stream,
}

/// The kind, size and modification time of a file. Two unequal values show that it changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// What the path names, after symbolic links.
    pub kind: FileKind,
    /// The size in bytes.
    pub size: u64,
    /// The time of the last write.
    pub modified: Option<SystemTime>,
}

/// One entry of a directory.
#[derive(Clone, Debug)]
pub struct DirectoryEntry {
    /// The directory's path joined with the entry's name.
    pub path: PathBuf,
    /// Whether it is a directory itself. A symbolic link to one is not.
    pub is_directory: bool,
}

/// An open file. Seeking fails on a stream.
pub trait FileReader: Read + Seek + Send {}

impl<T: Read + Seek + Send> FileReader for T {}

/// Holds a lock or a watch until it is dropped.
pub type Guard = Box<dyn Any + Send>;

/// Produces the contents of a file.
pub type WriteContents<'a> = Box<dyn FnOnce(&mut dyn Write) -> anyhow::Result<()> + 'a>;

/// Access to files. Every method may block, so the window calls them only in jobs.
pub trait FileSystem: Send + Sync {
    /// Opens a file for reading.
    fn open(&self, path: &Path) -> io::Result<Box<dyn FileReader>>;

    /// Opens standard input.
    fn open_stdin(&self) -> Box<dyn Read + Send>;

    /// Describes what `path` names, after symbolic links.
    fn read_metadata(&self, path: &Path) -> io::Result<Metadata>;

    /// Lists a directory, in no particular order.
    fn list_directory(&self, path: &Path) -> io::Result<Vec<DirectoryEntry>>;

    /// The absolute form of `path`, with symbolic links resolved if it exists.
    fn resolve_path(&self, path: &Path) -> PathBuf;

    /// Creates a directory and its missing parents.
    fn create_directory(&self, path: &Path) -> io::Result<()>;

    /// Writes a file completely or not at all. A symbolic link is written through, and a read-only file is refused.
    fn write_file(&self, path: &Path, write_contents: WriteContents<'_>) -> anyhow::Result<()>;

    /// Moves a file, replacing any at `destination`.
    fn rename_file(&self, source: &Path, destination: &Path) -> io::Result<()>;

    /// Deletes a file.
    fn remove_file(&self, path: &Path) -> io::Result<()>;

    /// Creates a file if needed and locks it. Returns `None` if another holder has the lock. The lock ends with the
    /// guard or with the process.
    fn try_lock_file(&self, path: &Path) -> io::Result<Option<Guard>>;

    /// Calls `on_change`, from any thread, whenever one of the files or directories in `paths` may have changed.
    fn watch_paths(&self, paths: &[PathBuf], on_change: Box<dyn Fn() + Send>) -> io::Result<Guard>;

    /// Runs `task`, which reads a stream to its end. By default it runs before this returns. A file system that has
    /// pipes must run it in the background.
    fn start_reader(&self, task: Task) {
        task();
    }

    /// What `path` names, or `None` if nothing.
    fn get_kind(&self, path: &Path) -> Option<FileKind> {
        self.read_metadata(path).ok().map(|metadata| metadata.kind)
    }

    /// Whether `path` names a regular file.
    fn is_file(&self, path: &Path) -> bool {
        self.get_kind(path) == Some(FileKind::File)
    }

    /// Whether `path` names a directory.
    fn is_directory(&self, path: &Path) -> bool {
        self.get_kind(path) == Some(FileKind::Directory)
    }
}
