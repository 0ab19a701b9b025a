//! Parses the start of a constant, at a cost that does not depend on its size. The notation is MLIR's, whose
//! scalars are also those of the other formats.

use crate::ir::{Constant, Module, Op, Shape, bit_width};

/// How many values a preview holds.
const PREVIEW_LEN: usize = 8;
/// How many bytes of a list of values are looked at.
const PREVIEW_BYTES: usize = 1024;

/// Parses `value` as a constant of the type of the first result of `op`.
pub(super) fn parse_for_op(module: &Module, op: Op, value: &str) -> Option<Constant> {
    let ty = module.results(op).next().map_or("", |result| module.type_text(result));
    parse(value, module.resolve_alias(ty, op))
}

/// Reads a number, `dense<…>` in any of its forms, or `dense_resource<…>`, which has no values
/// here. `ty` is the constant's type; a type after the value itself takes its place.
pub(super) fn parse(value: &str, ty: &str) -> Option<Constant> {
    let (value, ty) = split_type(value).unwrap_or((value, ty));
    let is_scalar =
        value.starts_with(|c: char| c.is_ascii_digit() || c == '-') || value.parse::<bool>().is_ok();
    let body = match value.strip_prefix("dense") {
        Some(rest) if rest.starts_with("_resource<") => None,
        Some(rest) => Some(rest.strip_prefix('<')?.strip_suffix('>')?),
        None => Some(is_scalar.then_some(value)?),
    };
    let shape = Shape::parse(ty);
    let element = shape.as_ref().map_or(ty, |shape| shape.element);
    let byte_size = shape.map_or(bit_width(ty).map(|bits| bits.div_ceil(8)), |shape| shape.byte_size());
    let Some(body) = body else {
        return Some(Constant { byte_size, first_values: Vec::new(), truncated: true });
    };
    let (mut first_values, byte_size) = match body.strip_prefix("\"0x") {
        Some(hex) => (blob_values(hex, element), byte_size.or(Some(hex.len() as u64 / 2))),
        None => (listed_values(body, element), byte_size),
    };
    let truncated = first_values.len() > PREVIEW_LEN || body.len() > PREVIEW_BYTES;
    first_values.truncate(PREVIEW_LEN);
    Some(Constant { byte_size, first_values, truncated })
}

/// Splits `value : type`, looking only near the end.
fn split_type(text: &str) -> Option<(&str, &str)> {
    let tail = text.floor_char_boundary(text.len().saturating_sub(PREVIEW_BYTES));
    let colon = tail + text.as_bytes()[tail..].windows(3).position(|bytes| bytes == b" : ")?;
    Some((&text[..colon], text[colon + 3..].trim()))
}

fn listed_values(list: &str, element: &str) -> Vec<String> {
    let start = &list[..list.floor_char_boundary(PREVIEW_BYTES)];
    let literals = start.split([',', '[', ']']).map(str::trim).filter(|literal| !literal.is_empty());
    let decimal = |literal: &str| match literal.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().and_then(|bits| from_bits(bits, element)),
        None => {
            literal.parse().ok().filter(|_| literal.contains('.')).map(|value| float_text(value, element))
        }
    };
    literals.take(PREVIEW_LEN + 1).map(|literal| decimal(literal).unwrap_or_else(|| literal.into())).collect()
}

/// The first elements of little-endian bytes in hexadecimal.
fn blob_values(hex: &str, element: &str) -> Vec<String> {
    let Some(bits @ (8 | 16 | 32 | 64)) = bit_width(element) else { return Vec::new() };
    let value = |digits: &[u8]| {
        let raw = u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?.swap_bytes() >> (64 - bits);
        Some(from_bits(raw, element).unwrap_or_else(|| format!("{raw:#X}")))
    };
    hex.as_bytes().chunks_exact(bits as usize / 4).take(PREVIEW_LEN + 1).map_while(value).collect()
}

fn from_bits(bits: u64, element: &str) -> Option<String> {
    Some(match element {
        "f64" => float_text(f64::from_bits(bits), element),
        "f32" => float_text(f32::from_bits(bits as u32).into(), element),
        "bf16" => float_text(f32::from_bits((bits as u32) << 16).into(), element),
        "f16" => float_text(half_value(bits as u16), element),
        _ if element.starts_with("ui") => bits.to_string(),
        _ if element.starts_with(['i', 's']) => {
            let unused = 64u64.checked_sub(bit_width(element)?).filter(|&unused| unused < 64)?;
            ((bits << unused) as i64 >> unused).to_string()
        }
        _ => return None,
    })
}

fn half_value(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023) / 1024.0);
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

/// The fewest digits that give the very same number back in its type.
pub(super) fn float_text(value: f64, element: &str) -> String {
    let is_narrow = bit_width(element).is_some_and(|bits| bits <= 32);
    if is_narrow { format!("{:?}", value as f32) } else { format!("{value:?}") }
}
