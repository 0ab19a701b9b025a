//! Finds the dumps in a directory.

use std::path::{Path, PathBuf};

use super::error::Error;
use super::file_system::FileSystem;

/// The extensions that a directory is opened for, the preferred first.
const DUMP_EXTENSIONS: &[&str] = &["mlir", "log"];
/// Exports and sessions are named after their input, with one of these added.
const OUTPUT_EXTENSIONS: &[&str] = &["png", "svg", "html", "dot", "json", "gif"];
/// The extensions under which Triton saves the stages of a kernel, in the order in which it makes them.
const STAGE_EXTENSIONS: &[&str] = &["source", "glir", "ttir", "ttgir", "llir"];
/// The extensions under which it saves the kernel's assembly.
const ASSEMBLY_EXTENSIONS: &[&str] = &["ptx", "amdgcn"];

/// A file that holds one stage of a kernel, such as `matmul.ttgir`.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The file's path without its extension.
    pub kernel_path: PathBuf,
    /// The extension, which names the stage.
    pub extension: &'static str,
    /// A later stage has a higher rank.
    pub rank: usize,
}

/// The stage that `file` holds, by its name.
pub fn find_stage(file: &Path) -> Option<Stage> {
    let is_compressed = file.extension().is_some_and(|extension| extension == "zst" || extension == "gz");
    let file = if is_compressed { file.with_extension("") } else { file.into() };
    let extension = file.extension()?;
    let rank = STAGE_EXTENSIONS.iter().position(|stage| extension == *stage)?;
    Some(Stage { kernel_path: file.with_extension(""), extension: STAGE_EXTENSIONS[rank], rank })
}

/// The assembly of the kernel that `file` is a stage of.
pub fn find_assembly(file_system: &dyn FileSystem, file: &Path) -> Option<PathBuf> {
    let kernel_path = find_stage(file)?.kernel_path;
    let mut candidates =
        ASSEMBLY_EXTENSIONS.iter().map(|extension| kernel_path.with_added_extension(extension));
    candidates.find(|path| file_system.is_file(path))
}

/// Lists the files in a directory and its subdirectories, in no order. Any other path is returned as it is. If some
/// files have the extension of IR or of a log, the rest are left out, since compilers put binaries beside their dumps.
pub fn list_dump_files(file_system: &dyn FileSystem, path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !file_system.is_directory(path) {
        return Ok(vec![path.into()]);
    }
    let mut files = list_files(file_system, path)?;
    let is_present = |extension: &&&str| files.iter().any(|file| has_extension(file, extension));
    if let Some(extension) = DUMP_EXTENSIONS.iter().find(is_present) {
        files.retain(|file| has_extension(file, extension));
    } else if files.iter().filter_map(|file| find_stage(file)).any(|stage| stage.rank > 0) {
        // The extension of the first stage is too common to identify such a directory.
        files.retain(|file| find_stage(file).is_some());
    }
    if files.is_empty() {
        return Err(Error::EmptyDirectory { name: path.display().to_string() });
    }
    Ok(files)
}

/// Lists the regular files under `root`, except the hidden ones.
fn list_files(file_system: &dyn FileSystem, root: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    let mut directories = vec![root.to_owned()];
    while let Some(directory) = directories.pop() {
        let entries = file_system
            .list_directory(&directory)
            .map_err(|cause| Error::Unreadable { name: directory.display().to_string(), cause })?;
        for entry in entries {
            if entry.path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if entry.is_directory {
                directories.push(entry.path);
            } else if file_system.is_file(&entry.path) {
                files.push(entry.path);
            }
        }
    }
    Ok(files)
}

/// Whether `extension` is among those of `file`, and is not followed by that of an export.
fn has_extension(file: &Path, extension: &str) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut parts = name.split('.').skip(1);
    parts.any(|part| part == extension) && !parts.any(|part| OUTPUT_EXTENSIONS.contains(&part))
}
