//! Pass logs, the matcher, and the commands on top of them.

#[path = "../common/mod.rs"]
mod common;

mod accuracy;
mod attribution;
mod change_groups;
mod changes;
mod commands;
mod history;
mod lineage;
mod live;
mod logs;
mod properties;
mod rewrites;
mod saved;

use std::path::PathBuf;

use weir::analysis::Document;
use weir::input::{ByteSource, NativeFileSystem};
use weir::ir::{Op, Progress};
use weir::matching::{Correspondence, Overrides, compare};
use weir::profile::Profiles;
use weir::workspace::timeline::{OpenOptions, Timeline};

/// The path of a log in `tests/data/series`, such as `small.after-all`.
fn log_path(name: &str) -> PathBuf {
    common::data(&format!("series/{name}.log.zst"))
}

fn log_text(name: &str) -> String {
    weir::input::read(&log_path(name)).unwrap().text
}

fn open(paths: &[PathBuf]) -> Timeline {
    Timeline::open(paths, Profiles::builtin(), &Progress::default()).unwrap()
}

fn open_log(name: &str) -> Timeline {
    open(&[log_path(name)])
}

fn open_bytes(log: impl Into<Vec<u8>>) -> Timeline {
    let source = ByteSource::from_stream(&NativeFileSystem, "test.log", std::io::Cursor::new(log.into()));
    Timeline::from_source(source, &OpenOptions::new(Profiles::builtin()), &Progress::default()).unwrap()
}

/// A log of `After` dumps, each a pass and what it prints.
fn log_of(dumps: &[(&str, &str)]) -> String {
    dumps
        .iter()
        .map(|(pass, ir)| format!("// -----// IR Dump After Pass ({pass}) //----- //\n{ir}\n\n"))
        .collect()
}

fn document(text: &str) -> Document {
    Document::new(common::read(text), &Profiles::builtin())
}

fn matched(before: &Document, after: &Document) -> Correspondence {
    compare(before, after, &Overrides::default())
}

/// The fingerprint of each snapshot.
fn fingerprints(timeline: &Timeline) -> Vec<u64> {
    (0..timeline.steps().len())
        .map(|index| timeline.document(index).unwrap().module.whole_fingerprint())
        .collect()
}

fn names<'d>(document: &'d Document, ops: &[Op]) -> Vec<&'d str> {
    ops.iter().map(|&op| document.module.name(op)).collect()
}
