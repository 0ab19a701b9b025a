//! Reads the line of the user's own program that a location names.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::input::FileSystem;
use crate::workspace::file_names::has_extension;

/// How much of a file is searched for a line.
const MAX_SOURCE_BYTES: u64 = 16 << 20;

/// A location comes from the input, and may name any file. Only the source files of these languages are read.
const SOURCE_EXTENSIONS: &[&str] = &[
    "py", "pyi", "pyx", "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "inc", "inl", "cu", "cuh", "hip",
    "cl", "m", "mm", "rs", "jl", "swift", "go", "zig", "d", "mojo", "f", "f77", "f90", "f95", "f03", "f08",
    "for", "scala", "v", "sv", "fir", "glsl", "vert", "frag", "comp", "geom", "tesc", "tese", "hlsl",
    "slang", "wgsl", "metal", "mlir", "ll", "td",
];

/// A line of a source file, as a location names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The file.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: u32,
}

impl SourceLine {
    /// Reads the line. The file is looked for in `ir_directory` first, by its path and then by its name.
    pub fn read(&self, file_system: &dyn FileSystem, ir_directory: Option<&Path>) -> Option<String> {
        let name = self.file.file_name()?;
        let nearby =
            ir_directory.into_iter().flat_map(|directory| [directory.join(&self.file), directory.join(name)]);
        let path = nearby.chain([self.file.clone()]).find(|path| file_system.is_file(path))?;
        // A symbolic link is judged by its target.
        let path = file_system.resolve_path(&path);
        if !has_extension(&path, SOURCE_EXTENSIONS) {
            return None;
        }
        let reader = BufReader::new(file_system.open(&path).ok()?.take(MAX_SOURCE_BYTES));
        let bytes = reader.split(b'\n').nth(self.line.checked_sub(1)? as usize)?.ok()?;
        Some(String::from_utf8_lossy(&bytes).trim().to_owned())
    }
}
