//! The hash functions that fingerprints are made of.

use xxhash_rust::xxh3::xxh3_64;

/// Combines two hashes. The order matters.
#[inline]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xD1B5_4A32_D192_ED03);
    product as u64 ^ (product >> 64) as u64
}

/// A hash of a text.
pub fn hash_text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}
