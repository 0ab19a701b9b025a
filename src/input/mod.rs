//! Paths, standard input and compressed files, as text.

mod byte_source;
mod compression;
mod directory;
mod error;
mod file_system;
mod native_file_system;

use std::borrow::Cow;
use std::fmt::Write;
use std::io::{self, Read};
use std::path::Path;

pub use byte_source::{ByteSource, Extent};
use compression::{decompress_stream, is_compressed};
pub use directory::{Stage, find_assembly, find_stage, list_dump_files};
pub use error::{Error, MAX_BYTES};
pub use file_system::{DirectoryEntry, FileKind, FileReader, FileSystem, Guard, Metadata, WriteContents};
pub use native_file_system::NativeFileSystem;

/// How much of the start of a file [`is_binary`] looks at.
pub const SNIFFED_BYTES: usize = 1024;

/// A text and the name that messages call it by.
#[derive(Clone, Debug)]
pub struct Source {
    /// The path as the user gave it, or `<stdin>`.
    pub name: String,
    /// The whole text, decompressed and decoded.
    pub text: String,
    /// The bytes of a file that is not text; `text` is then empty.
    pub binary: Option<Vec<u8>>,
}

impl Source {
    /// A source from text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), binary: None }
    }

    /// A source from the contents of a file, which may be compressed with zstd or gzip.
    pub fn from_bytes(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self, Error> {
        let name = name.into();
        let bytes = match decompress(bytes) {
            Ok(Some(bytes)) if bytes.len() as u64 <= MAX_BYTES => bytes,
            Ok(_) => return Err(Error::TooLarge { name }),
            Err(cause) => return Err(Error::Corrupt { name, cause }),
        };
        if is_binary(&bytes) {
            return Ok(Self { name, text: String::new(), binary: Some(bytes) });
        }
        Ok(Self::new(name, decode(bytes)))
    }
}

/// Reads a file, or standard input for `-`. Compression is recognised by content, not by name.
pub fn read(path: &Path) -> Result<Source, Error> {
    read_from(&NativeFileSystem, path)
}

/// Like [`read`], in `file_system`.
pub fn read_from(file_system: &dyn FileSystem, path: &Path) -> Result<Source, Error> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { String::from("<stdin>") } else { path.display().to_string() };
    let to_error = |cause| Error::Unreadable { name: name.clone(), cause };
    if is_stdin {
        let bytes = read_limited(file_system.open_stdin(), 0).map_err(to_error)?;
        return Source::from_bytes(name, bytes);
    }
    let metadata = file_system.read_metadata(path).map_err(to_error)?;
    if metadata.kind == FileKind::Directory {
        return Err(Error::IsDirectory { name });
    }
    if metadata.size > MAX_BYTES {
        return Err(Error::TooLarge { name });
    }
    let bytes =
        file_system.open(path).and_then(|file| read_limited(file, metadata.size)).map_err(to_error)?;
    Source::from_bytes(name, bytes)
}

/// Whether a file that starts so is not text: it has no byte-order mark, and a NUL on its first line.
pub fn is_binary(start: &[u8]) -> bool {
    let mut first_line = start.iter().take(SNIFFED_BYTES).take_while(|&&byte| byte != b'\n');
    encoding_rs::Encoding::for_bom(start).is_none() && first_line.any(|&byte| byte == 0)
}

/// Reads at most one byte past the limit, so that the caller can tell that it was passed.
fn read_limited(reader: impl Read, expected_len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected_len.min(MAX_BYTES) as usize + 1)?;
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `None` if it would pass the limit, which is found out before any of it is held.
fn decompress(bytes: Vec<u8>) -> io::Result<Option<Vec<u8>>> {
    if !is_compressed(&bytes) {
        return Ok(Some(bytes));
    }
    let stream = || decompress_stream(&bytes[..]);
    let len = io::copy(&mut stream()?.take(MAX_BYTES + 1), &mut io::sink())?;
    (len <= MAX_BYTES).then(|| read_limited(stream()?, len)).transpose()
}

fn decode(bytes: Vec<u8>) -> String {
    match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, length)) if encoding == encoding_rs::UTF_8 => {
            decode_utf8(&bytes[length..]).into_owned()
        }
        Some((encoding, _)) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| decode_utf8(error.as_bytes()).into_owned()),
    }
}

/// Decodes UTF-8, and writes each invalid byte as MLIR and LLVM do in a string: `\E9`. With U+FFFD in their place,
/// different bytes would compare equal.
pub fn decode_utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Some(text) = encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
        return text;
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            _ = write!(text, "\\{byte:02X}");
        }
    }
    text.into()
}
