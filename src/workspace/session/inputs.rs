//! Identifies the files of a timeline, and finds those that a session names.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::format::{Input, Session};
use super::rill;
use crate::input::{self, FileSystem};
use crate::ir::Progress;
use crate::workspace::timeline::{InputFile, OpenOptions, Timeline};

/// The most files beside a session that are hashed in the search for a renamed input.
const MAX_SEARCHED_FILES: usize = 256;

/// The absolute path and the hash of each of the timeline's files. It accesses the file system.
pub fn describe_inputs(timeline: &Timeline) -> Vec<Input> {
    let describe = |file: &InputFile| Input {
        path: format_absolute_path(&**timeline.file_system(), &file.path),
        hash: format_hash(file),
    };
    timeline.inputs().iter().map(describe).collect()
}

pub(super) fn format_absolute_path(file_system: &dyn FileSystem, path: &Path) -> String {
    file_system.resolve_path(path).to_string_lossy().into_owned()
}

fn format_hash(file: &InputFile) -> String {
    format!("xxh3:{:016x}", file.hash)
}

/// A warning for each input of `session` that is not among the `current` ones, or that has other contents.
pub(super) fn check_inputs(
    file_system: &dyn FileSystem,
    session: &Session,
    current: &[Input],
) -> Vec<String> {
    let mut warnings = Vec::new();
    for saved in &session.inputs {
        let Some(input) = current.iter().find(|input| input.path == saved.path) else {
            warnings.push(format!("{} is missing. The session keeps its entries for that file.", saved.path));
            continue;
        };
        let is_unchanged = if saved.hash.starts_with(rill::HASH) {
            rill::hash_file(file_system, saved.path.as_ref()).as_ref() == Some(&saved.hash)
        } else {
            saved.hash == input.hash
        };
        if !is_unchanged {
            warnings.push(format!("{} has changed since the session was saved.", saved.path));
        }
    }
    warnings
}

/// Looks for each input at its path, then in `directory` by its name, then there by its contents. It updates the
/// paths in `session`, and returns those that were found.
pub(super) fn locate_inputs(
    session: &mut Session,
    directory: &Path,
    options: &OpenOptions,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> anyhow::Result<Vec<PathBuf>> {
    let file_system = &*options.file_system;
    let mut neighbours = None;
    let mut found_paths: Vec<PathBuf> = Vec::new();
    for input in &mut session.inputs {
        let saved_path = PathBuf::from(&input.path);
        let candidates = [saved_path.clone(), directory.join(saved_path.file_name().unwrap_or_default())];
        let mut found = candidates.into_iter().find(|path| file_system.is_file(path));
        if found.is_none() {
            let uses_rill_hash = input.hash.starts_with(rill::HASH);
            let neighbours = neighbours
                .get_or_insert_with(|| hash_directory(directory, uses_rill_hash, options, progress));
            let renamed = neighbours
                .iter()
                .find(|other| other.hash == input.hash && !found_paths.contains(&PathBuf::from(&other.path)));
            if let Some(renamed) = renamed {
                warnings.push(format!("{} was found as {}.", input.path, renamed.path));
                found = Some(PathBuf::from(&renamed.path));
            }
        }
        if let Some(path) = found {
            input.path = format_absolute_path(file_system, &path);
            found_paths.push(PathBuf::from(&input.path));
        }
    }
    ensure!(
        !found_paths.is_empty(),
        "cannot find the session's inputs: no file in {} has the name or the contents of {}",
        directory.display(),
        session.inputs.first().map_or("any input", |input| &input.path)
    );
    Ok(found_paths)
}

fn hash_directory(
    directory: &Path,
    uses_rill_hash: bool,
    options: &OpenOptions,
    progress: &Progress,
) -> Vec<Input> {
    let file_system = &*options.file_system;
    let options = OpenOptions { program: None, ..options.clone() };
    let mut inputs = Vec::new();
    for path in input::list_dump_files(file_system, directory)
        .unwrap_or_default()
        .into_iter()
        .take(MAX_SEARCHED_FILES)
    {
        let hash = if uses_rill_hash {
            rill::hash_file(file_system, &path)
        } else {
            let timeline = Timeline::open_with(std::slice::from_ref(&path), &options, progress);
            timeline.ok().map(|timeline| format_hash(&timeline.inputs()[0]))
        };
        if let Some(hash) = hash {
            inputs.push(Input { path: format_absolute_path(file_system, &path), hash });
        }
    }
    inputs
}
