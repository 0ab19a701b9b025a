//! Recognises zstd and gzip by content, and decompresses them.

use std::io::{self, Read};

const ZSTD_MAGIC: &[u8] = &[0x28, 0xB5, 0x2F, 0xFD];
const GZIP_MAGIC: &[u8] = &[0x1F, 0x8B];

/// Reads as many bytes as [`is_compressed`] needs.
pub(super) fn read_magic(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    stream.take(ZSTD_MAGIC.len() as u64).read_to_end(&mut magic)?;
    Ok(magic)
}

/// Whether a file that starts with `bytes` is compressed.
pub(super) fn is_compressed(bytes: &[u8]) -> bool {
    is_zstd(bytes) || bytes.starts_with(GZIP_MAGIC)
}

/// A zstd stream may start with a skippable frame, as those of `pzstd` do.
fn is_zstd(bytes: &[u8]) -> bool {
    bytes.starts_with(ZSTD_MAGIC) || matches!(bytes, [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..])
}

/// Wraps `stream` in the decoder that its first bytes call for, if any.
pub(super) fn decompress_stream<'r>(mut stream: impl Read + 'r) -> io::Result<Box<dyn Read + 'r>> {
    let magic = read_magic(&mut stream)?;
    let whole = io::Cursor::new(magic.clone()).chain(stream);
    if is_zstd(&magic) {
        Ok(Box::new(zstd::Decoder::new(whole)?))
    } else if magic.starts_with(GZIP_MAGIC) {
        Ok(Box::new(flate2::read::MultiGzDecoder::new(whole)))
    } else {
        Ok(Box::new(whole))
    }
}
