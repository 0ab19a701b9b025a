//! `weir export`, with each format given to a program that reads it. A test whose program is missing is skipped,
//! unless `WEIR_TEST_EVERYTHING` is set, as `tests/run` sets it.

mod browser;
#[path = "../common/mod.rs"]
mod common;
mod file_system;
mod files;
mod graphviz;
mod leaks;
mod mlir;
mod page;
mod pictures;

use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Outcome, data, data_text, needed, weir};

/// The first of a program's names that is on the path.
fn program(names: &[&'static str]) -> Option<&'static str> {
    let is_there = |name: &&str| {
        Command::new(name).arg(if *name == "dot" { "-V" } else { "--version" }).output().is_ok()
    };
    needed(names[0], names.iter().copied().find(is_there))
}

/// A folder that exports go to.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs `weir export INPUT -o NAME OPTIONS` in the folder.
    fn attempt(&self, input: &Path, name: &str, options: &[&str]) -> Outcome {
        Outcome::of(weir().current_dir(&self.0).arg("export").arg(input).args(["-o", name]).args(options), "")
    }

    /// Exports a file, which is in `tests/data` unless its path is absolute.
    #[track_caller]
    fn export(&self, input: impl AsRef<Path>, name: &str, options: &[&str]) -> PathBuf {
        let outcome = self.attempt(&data("").join(input), name, options);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        self.path(name)
    }

    /// The text of such an export.
    #[track_caller]
    fn text(&self, input: impl AsRef<Path>, name: &str, options: &[&str]) -> String {
        std::fs::read_to_string(self.export(input, name, options)).unwrap()
    }

    fn put(&self, name: &str, text: &str) -> PathBuf {
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// `hostile.mlir`, with raw control characters too, which no printer writes.
    fn hostile(&self) -> PathBuf {
        self.put("<b>&'.mlir", &data_text("hostile.mlir").replace("<!--]]>", "<!--]]>\u{1}\u{7f}\u{ffff}"))
    }
}

/// What the words of `hostile.mlir` must still be, in any format.
const HOSTILE_WORDS: [&str; 3] = ["<img src=x onerror=alert(1)>", "<!--]]>\\u{1}", "</script><script>"];
