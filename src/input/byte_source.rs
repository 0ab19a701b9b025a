//! Inputs that are too long to hold in memory, read a range at a time.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, Weak};
use std::time::Duration;

use tempfile::SpooledTempFile;

use super::compression::{decompress_stream, is_compressed, read_magic};
use super::error::Error;
use super::file_system::FileSystem;

/// A spool moves from memory to an unnamed temporary file past this size. A browser has no such files.
const MAX_SPOOL_MEMORY: usize = if cfg!(target_family = "wasm") { usize::MAX } else { 20 << 20 };
/// The most that is spooled, so that an endless stream cannot fill the disk.
const MAX_SPOOL_SIZE: u64 = 64 << 30;
const UTF16_BYTE_ORDER_MARKS: [&[u8]; 2] = [&[0xFF, 0xFE], &[0xFE, 0xFF]];
const WAIT_TIMEOUT: Duration = Duration::from_millis(50);

/// The UTF-8 bytes of a file or a stream, which may still be growing.
///
/// A plain file is read where it is, and is not held open. Pipes and files that are compressed or in UTF-16 are
/// decoded into a spool by [`FileSystem::start_reader`]. Decoding ends when the source is dropped.
pub struct ByteSource {
    name: String,
    backing: Backing,
}

/// How much of a [`ByteSource`] can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The number of bytes so far.
    pub length: u64,
    /// Whether a stream may still bring more.
    pub is_streaming: bool,
}

enum Backing {
    File { file_system: Arc<dyn FileSystem>, path: PathBuf },
    Spool(Arc<Spool>),
}

struct Spool {
    state: Mutex<SpoolState>,
    changed: Condvar,
}

struct SpoolState {
    bytes: SpooledTempFile,
    length: u64,
    /// How the stream ended, once it has.
    outcome: Option<io::Result<()>>,
    on_change: Option<Box<dyn Fn() + Send>>,
}

impl Spool {
    fn announce_change(&self, state: &SpoolState) {
        self.changed.notify_all();
        if let Some(on_change) = &state.on_change {
            on_change();
        }
    }
}

impl ByteSource {
    /// Opens a file, or standard input for `-`.
    pub fn open(file_system: &Arc<dyn FileSystem>, path: &Path) -> Result<Self, Error> {
        if path == Path::new("-") {
            return Ok(Self::from_stream(&**file_system, "<stdin>", file_system.open_stdin()));
        }
        let name = path.display().to_string();
        let to_error = |cause| Error::Unreadable { name: name.clone(), cause };
        let mut file = file_system.open(path).map_err(to_error)?;
        if file_system.is_file(path) {
            let magic = read_magic(&mut file).map_err(to_error)?;
            if !is_compressed(&magic) && !UTF16_BYTE_ORDER_MARKS.iter().any(|mark| magic.starts_with(mark)) {
                let backing = Backing::File { file_system: file_system.clone(), path: path.into() };
                return Ok(Self { name, backing });
            }
            file.rewind().map_err(to_error)?;
        }
        Ok(Self::from_stream(&**file_system, name, file))
    }

    /// A source that `file_system` fills from `stream`.
    pub fn from_stream(
        file_system: &dyn FileSystem,
        name: impl Into<String>,
        stream: impl Read + Send + 'static,
    ) -> Self {
        let state = SpoolState {
            bytes: SpooledTempFile::new(MAX_SPOOL_MEMORY),
            length: 0,
            outcome: None,
            on_change: None,
        };
        let spool = Arc::new(Spool { state: Mutex::new(state), changed: Condvar::new() });
        let target = Arc::downgrade(&spool);
        file_system.start_reader(Box::new(move || {
            let outcome = fill_spool(stream, &target);
            if let Some(spool) = target.upgrade() {
                let mut state = spool.state.lock().unwrap();
                state.outcome = Some(outcome);
                spool.announce_change(&state);
            }
        }));
        Self { name: name.into(), backing: Backing::Spool(spool) }
    }

    /// The name that messages use for it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a plain file, which other processes can change.
    pub fn is_plain_file(&self) -> bool {
        matches!(self.backing, Backing::File { .. })
    }

    /// Reads the current length. Only a [plain file](Self::is_plain_file) needs the file system for that.
    pub fn read_extent(&self) -> Result<Extent, Error> {
        match &self.backing {
            Backing::File { file_system, path } => {
                let metadata = file_system.read_metadata(path).map_err(|cause| self.to_error(cause))?;
                Ok(Extent { length: metadata.size, is_streaming: false })
            }
            Backing::Spool(spool) => {
                let state = spool.state.lock().unwrap();
                Ok(Extent { length: state.length, is_streaming: state.outcome.is_none() })
            }
        }
    }

    /// The error that ended a stream early. The bytes before it can be read.
    pub fn get_stream_error(&self) -> Option<Error> {
        let Backing::Spool(spool) = &self.backing else { return None };
        let state = spool.state.lock().unwrap();
        let cause = state.outcome.as_ref()?.as_ref().err()?;
        Some(Error::Corrupt {
            name: self.name.clone(),
            cause: io::Error::new(cause.kind(), cause.to_string()),
        })
    }

    /// Waits until a stream is longer than `length` or has ended, with a short timeout.
    pub fn wait_for_growth(&self, length: u64) {
        if let Backing::Spool(spool) = &self.backing {
            let is_idle = |state: &mut SpoolState| state.length <= length && state.outcome.is_none();
            drop(spool.changed.wait_timeout_while(spool.state.lock().unwrap(), WAIT_TIMEOUT, is_idle));
        }
    }

    /// Has `on_change` called whenever a stream grows or ends, in place of the previous callback.
    pub fn watch_stream(&self, on_change: Box<dyn Fn() + Send>) {
        if let Backing::Spool(spool) = &self.backing {
            spool.state.lock().unwrap().on_change = Some(on_change);
        }
    }

    /// Appends the available part of `range` to `bytes`, and returns its length.
    pub fn read_range(&self, range: Range<u64>, bytes: &mut Vec<u8>) -> Result<usize, Error> {
        let outcome = match &self.backing {
            Backing::File { file_system, path } => {
                file_system.open(path).and_then(|file| read_range(file, range, bytes))
            }
            Backing::Spool(spool) => read_range(&mut spool.state.lock().unwrap().bytes, range, bytes),
        };
        outcome.map_err(|cause| self.to_error(cause))
    }

    fn to_error(&self, cause: io::Error) -> Error {
        Error::Unreadable { name: self.name.clone(), cause }
    }
}

fn read_range(mut reader: impl Read + Seek, range: Range<u64>, bytes: &mut Vec<u8>) -> io::Result<usize> {
    reader.seek(SeekFrom::Start(range.start))?;
    reader.take(range.end - range.start).read_to_end(bytes)
}

/// Decodes `stream` into `target`, until the stream ends or the spool is dropped.
fn fill_spool(stream: impl Read, target: &Weak<Spool>) -> io::Result<()> {
    let mut stream =
        encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).build(decompress_stream(stream)?);
    let mut block = vec![0; 1 << 18];
    loop {
        let count = match stream.read(&mut block) {
            Ok(0) => return Ok(()),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            count => count?,
        };
        let Some(spool) = target.upgrade() else { return Ok(()) };
        let mut state = spool.state.lock().unwrap();
        if state.length > MAX_SPOOL_SIZE {
            return Err(io::Error::other(format!(
                "it is over {} GiB, which is the limit",
                MAX_SPOOL_SIZE >> 30
            )));
        }
        state
            .bytes
            .seek(SeekFrom::End(0))
            .and_then(|_| state.bytes.write_all(&block[..count]))
            .map_err(|cause| io::Error::other(format!("the temporary directory cannot hold it: {cause}")))?;
        state.length += count as u64;
        spool.announce_change(&state);
    }
}
