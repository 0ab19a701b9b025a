//! The table of readers, and the choice of one for a source.

use super::error::Error;
use super::reader::{Detector, Reader};
use super::scanner::lines;
use super::{bytecode, clif, foreign, halide, llvm, mlir, prototxt, spirv};
use crate::input::Source;
use crate::profile::Profiles;

/// How many bytes at the start of a text are searched for a line that a reader claims.
const HEAD_BYTES: usize = 256 << 10;
/// How many lines are searched, not counting empty ones and comments.
const HEAD_LINES: usize = 100;

/// Of two readers that claim the same line, the first wins.
pub(super) static READERS: [&Reader; 8] = [
    &mlir::READER,
    &bytecode::READER,
    &llvm::READER,
    &spirv::TEXT_READER,
    &spirv::BINARY_READER,
    &halide::READER,
    &clif::READER,
    &prototxt::READER,
];

/// The reader that claims `source`. A text that none claims is tried as MLIR.
pub(super) fn select_reader(source: &Source, profiles: &Profiles) -> Result<&'static Reader, Error> {
    let unsupported = |description| Error::Unsupported { name: source.name.clone(), description };
    if let Some(bytes) = &source.binary {
        return find_reader(|detector| matches!(detector, Detector::Bytes(claims) if claims(bytes)))
            .ok_or_else(|| unsupported(foreign::describe_binary(bytes)));
    }
    if let Some(reader) = detect_by_line(&source.text) {
        return Ok(reader);
    }
    if profiles.import_for(&source.name, &source.text).is_some()
        && let Some(reader) = find_reader(|detector| matches!(detector, Detector::Import))
    {
        return Ok(reader);
    }
    match foreign::describe(source.text.as_bytes()) {
        Some(description) => Err(unsupported(description)),
        None => Ok(&mlir::READER),
    }
}

fn find_reader(matches_detector: impl Fn(&Detector) -> bool) -> Option<&'static Reader> {
    READERS.into_iter().find(|reader| matches_detector(&reader.detector))
}

fn detect_by_line(text: &str) -> Option<&'static Reader> {
    let mut code_line_count = 0;
    for line in lines(&text[..text.floor_char_boundary(HEAD_BYTES)]).map(str::trim) {
        if line.is_empty() || line.starts_with([';', '/']) {
            continue;
        }
        let reader = find_reader(|detector| matches!(detector, Detector::Line(claims) if claims(line)));
        // `#` starts an alias in MLIR, a header in machine IR and a comment in protobuf text.
        code_line_count += usize::from(!line.starts_with('#'));
        if reader.is_some() || code_line_count == HEAD_LINES {
            return reader;
        }
    }
    None
}
