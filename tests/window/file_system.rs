//! A file system that fails a test when the window's thread uses it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use weir::input::{DirectoryEntry, FileReader, FileSystem, Guard, Metadata, NativeFileSystem, WriteContents};
use weir::task::Task;

/// The operating system's files, with change notifications that the test sends.
#[derive(Default)]
pub struct CheckedFileSystem {
    is_forbidden: AtomicBool,
    access_count: AtomicUsize,
    watchers: Mutex<Vec<Box<dyn Fn() + Send>>>,
}

impl CheckedFileSystem {
    /// Runs `work`, which must access no file.
    pub fn forbid_during<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_forbidden.store(true, Ordering::Relaxed);
        let result = work();
        self.is_forbidden.store(false, Ordering::Relaxed);
        result
    }

    pub fn get_access_count(&self) -> usize {
        self.access_count.load(Ordering::Relaxed)
    }

    pub fn notify_watchers(&self) {
        for on_change in self.watchers.lock().unwrap().iter() {
            on_change();
        }
    }

    fn check_access(&self, path: &Path) -> NativeFileSystem {
        assert!(
            !self.is_forbidden.load(Ordering::Relaxed),
            "the window's thread accessed {}",
            path.display()
        );
        self.access_count.fetch_add(1, Ordering::Relaxed);
        NativeFileSystem
    }
}

impl FileSystem for CheckedFileSystem {
    fn open(&self, path: &Path) -> io::Result<Box<dyn FileReader>> {
        self.check_access(path).open(path)
    }

    fn open_stdin(&self) -> Box<dyn Read + Send> {
        self.check_access("-".as_ref()).open_stdin()
    }

    fn read_metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.check_access(path).read_metadata(path)
    }

    fn list_directory(&self, path: &Path) -> io::Result<Vec<DirectoryEntry>> {
        self.check_access(path).list_directory(path)
    }

    fn resolve_path(&self, path: &Path) -> PathBuf {
        self.check_access(path).resolve_path(path)
    }

    fn create_directory(&self, path: &Path) -> io::Result<()> {
        self.check_access(path).create_directory(path)
    }

    fn write_file(&self, path: &Path, write_contents: WriteContents<'_>) -> anyhow::Result<()> {
        self.check_access(path).write_file(path, write_contents)
    }

    fn rename_file(&self, source: &Path, destination: &Path) -> io::Result<()> {
        self.check_access(source).rename_file(source, destination)
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        self.check_access(path).remove_file(path)
    }

    fn try_lock_file(&self, path: &Path) -> io::Result<Option<Guard>> {
        self.check_access(path).try_lock_file(path)
    }

    fn watch_paths(&self, _: &[PathBuf], on_change: Box<dyn Fn() + Send>) -> io::Result<Guard> {
        self.check_access("the watched paths".as_ref());
        self.watchers.lock().unwrap().push(on_change);
        Ok(Box::new(()))
    }

    fn start_reader(&self, task: Task) {
        NativeFileSystem.start_reader(task);
    }
}
