//! The source keeps to what `docs/architecture.md` and `Cargo.toml` say of it.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::common::repository;

struct SourceFile {
    path: PathBuf,
    /// The text without comments.
    code: String,
}

impl SourceFile {
    /// The code before the unit tests.
    fn get_product_code(&self) -> &str {
        if self.path.ends_with("testing.rs") || self.path.ends_with("tests.rs") {
            return "";
        }
        self.code.split("#[cfg(test)]\nmod tests").next().unwrap()
    }
}

/// Reads each Rust file at or under `path`.
fn read_sources(path: &Path) -> Vec<SourceFile> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| read_sources(&entry.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = read_to_string(path).unwrap();
    let code = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect();
    vec![SourceFile { path: path.to_owned(), code }]
}

fn list_captures<'t>(pattern: &Regex, text: &'t str) -> Vec<&'t str> {
    pattern.captures_iter(text).map(|captures| captures.extract::<1>().1[0]).collect()
}

/// Asserts that no file under `directory` matches `pattern`, except those under `exceptions`.
fn assert_absent(pattern: &str, directory: &str, exceptions: &[&str]) {
    let pattern = Regex::new(pattern).unwrap();
    let files = read_sources(&repository(directory));
    assert!(!files.is_empty(), "{directory} has no source");
    for file in files {
        if !exceptions.iter().any(|exception| file.path.starts_with(repository(exception)))
            && let Some(found) = pattern.find(file.get_product_code())
        {
            panic!("{} uses `{}`", file.path.display(), found.as_str());
        }
    }
}

#[test]
fn each_module_uses_only_those_above_it() {
    let page = read_to_string(repository("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").next().unwrap();
    let modules = list_captures(&Regex::new(r"(?m)^\| `(\w+)` \|").unwrap(), table);
    let import = Regex::new(r"\b(?:crate|super::super)::(\w+|\{)").unwrap();
    for entry in repository("src").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name == "lib" || name == "main" {
            continue;
        }
        let index = modules.iter().position(|&module| module == name);
        let index = index.unwrap_or_else(|| panic!("`{name}` is not in the table"));
        for file in read_sources(&path) {
            for used in list_captures(&import, file.get_product_code()) {
                // A list in braces would hide what it names.
                assert!(
                    used != "{" && !modules[index + 1..].contains(&used),
                    "{} uses `{used}`",
                    file.path.display()
                );
            }
        }
    }
}

#[test]
fn files_are_accessed_only_through_the_file_system() {
    let pattern = r"\bfs::|\bFile::|\btempfile::|\bnotify::|\.(exists|is_file|is_dir|read_dir|canonicalize|metadata)\(\)";
    assert_absent(pattern, "src", &["src/input", "src/cli"]);
}

#[test]
fn threads_and_clocks_are_used_only_through_the_executor() {
    let threads = r"thread::(spawn|scope|sleep|Builder)|rayon::(spawn|ThreadPool)";
    // The native file system reads a pipe on a thread that may never return.
    assert_absent(threads, "src", &["src/task", "src/cli", "src/input/native_file_system.rs"]);
    // The event loop takes its deadline as an `Instant`.
    assert_absent(r"\b(Instant|SystemTime)::now", "src", &["src/task", "src/cli", "src/ui/window.rs"]);
}

#[test]
fn layout_and_rendering_use_no_ir() {
    for directory in ["src/layout", "src/render"] {
        assert_absent(r"crate::(ir|profile|formats|analysis|series|matching|graph)\b", directory, &[]);
    }
}

#[test]
fn only_the_interface_uses_egui() {
    assert_absent(r"\b(egui|winit)\w*::", "src", &["src/ui", "src/cli"]);
}

#[test]
fn panels_cannot_change_the_state() {
    let entry_points = ["src/ui/app.rs", "src/ui/window.rs", "src/ui/headless.rs"];
    assert_absent(r"&(\'\w+ )?mut (AppState|Project|ViewState)\b|apply_command", "src/ui", &entry_points);
}

#[test]
fn every_dependency_is_used() {
    let manifest = read_to_string(repository("Cargo.toml")).unwrap();
    let dependency = Regex::new(r"(?m)^([\w-]+) = ").unwrap();
    let mut unused = Vec::new();
    for section in manifest.split("\n[").filter(|section| section.contains("dependencies]")) {
        let directories: &[&str] = if section.starts_with("dev-") { &["tests", "benches"] } else { &["src"] };
        let files: Vec<_> = directories.iter().flat_map(|name| read_sources(&repository(name))).collect();
        for name in list_captures(&dependency, section) {
            let prefix = name.replace('-', "_") + "::";
            if !files.iter().any(|file| file.code.contains(&prefix)) {
                unused.push(name);
            }
        }
    }
    assert_eq!(unused, [""; 0]);
}
