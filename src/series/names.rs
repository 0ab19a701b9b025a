//! What the names of dump files say: their order, and their pass.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use alphanumeric_sort::{compare_os_str, compare_path};
use rustc_hash::FxHashSet;

use crate::input::{Stage, find_stage};

/// What its name says about a file that is only IR.
#[derive(Clone, Debug, Default)]
pub struct FileRole {
    /// The name of its snapshot. A single file has none.
    pub label: Option<String>,
    /// The kernel that it is a stage of.
    pub program_name: Option<String>,
    /// Whether it is the first stage of that kernel.
    pub starts_program: bool,
}

/// The role of each of `files`, which must be [sorted](sort_files).
pub fn describe_files(files: &[PathBuf]) -> Vec<FileRole> {
    let has_stages = has_stages(files);
    let mut last_kernel = None;
    let mut roles = Vec::new();
    for file in files {
        let mut role = FileRole::default();
        if has_stages && let Some(stage) = find_stage(file) {
            role.label = Some(stage.extension.into());
            role.program_name = stage.kernel_path.file_name().map(|name| name.to_string_lossy().into_owned());
            role.starts_program = last_kernel.as_ref().is_some_and(|last| *last != stage.kernel_path);
            last_kernel = Some(stage.kernel_path);
        } else if files.len() > 1 {
            role.label = Some(derive_label(file));
        }
        roles.push(role);
    }
    roles
}

/// Whether `files` include two stages of one kernel.
fn has_stages(files: &[PathBuf]) -> bool {
    let mut kernels = FxHashSet::default();
    files.iter().filter_map(|file| find_stage(file)).any(|stage| !kernels.insert(stage.kernel_path))
}

/// Puts files in the order in which they were written: natural order, that of the stages of each kernel, or that of
/// the counters in a tree from `--mlir-print-ir-tree-dir`.
pub fn sort_files(files: &mut [PathBuf]) {
    let is_tree = files.iter().all(|file| !counters(file).is_empty())
        && files.iter().any(|file| file.parent() != files[0].parent() || counters(file).len() > 1);
    if has_stages(files) {
        files.sort_by(|a, b| compare_stages(find_stage(a), find_stage(b)).then_with(|| compare_path(a, b)));
    } else if is_tree {
        files.sort_by(|a, b| compare_in_tree(a, b).then_with(|| compare_path(a, b)));
    } else {
        files.sort_by(|a, b| compare_path(a, b));
    }
}

/// Files that are no stage go last.
fn compare_stages(a: Option<Stage>, b: Option<Stage>) -> Ordering {
    match (a, b) {
        (Some(a), Some(b)) => compare_path(&a.kernel_path, &b.kernel_path).then(a.rank.cmp(&b.rank)),
        (a, b) => a.is_none().cmp(&b.is_none()),
    }
}

/// A tree has a folder for each op around a dump, and the file's name has a counter for each folder.
fn compare_in_tree(a: &Path, b: &Path) -> Ordering {
    let levels = |file: &Path| {
        let folders = file.parent().into_iter().flat_map(|folder| folder.iter().rev()).map(ToOwned::to_owned);
        let mut levels: Vec<_> = counters(file).into_iter().rev().zip(folders).collect();
        levels.reverse();
        levels
    };
    let (a, b) = (levels(a), levels(b));
    let orders = a.iter().zip(&b).map(|(a, b)| compare_os_str(&a.1, &b.1).then(a.0.cmp(&b.0)));
    orders.fold(Ordering::Equal, Ordering::then).then(a.len().cmp(&b.len()))
}

/// The numbers in a name such as `1_12_cse.mlir`.
fn counters(file: &Path) -> Vec<u64> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.split('_').map_while(|field| field.parse().ok()).collect()
}

/// What to call a snapshot that has only a file's name: `flow` for `model.6.flow.mlir`.
fn derive_label(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(".zst").trim_end_matches(".gz");
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_number = |field: &str| field.parse::<u64>().is_ok();
    let after_phase =
        stem.rsplit_once('.').filter(|(rest, _)| rest.rsplit('.').next().is_some_and(is_number));
    let after_counter = || stem.split_once(['_', '-']).filter(|(counter, _)| is_number(counter));
    after_phase.or_else(after_counter).map_or(stem, |(_, label)| label).into()
}
