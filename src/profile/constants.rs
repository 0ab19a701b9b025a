//! Reads the constants that values hold, and the integers in attributes.

use crate::ir::{Constant, Module, Op, Value, bit_width};

/// Longer constants are weights. Reading one again for each of its users would be slow.
const MAX_CONSTANT_BYTES: usize = 4096;

/// The constant that `value` is, if its op has no operands and a literal that can be read.
pub(super) fn read_constant(module: &Module, value: Value) -> Option<Constant> {
    let op = module.producer(value).filter(|&op| module.operands(op).is_empty())?;
    if module.span(op).range().len() > MAX_CONSTANT_BYTES {
        return Some(Constant { byte_size: None, first_values: Vec::new(), truncated: true });
    }
    module.parse_constant(op, module.resolve_alias(find_literal(module, op)?, op))
}

/// The op's `value` or `values` attribute, which may have a dialect prefix, or else the text in brackets directly
/// after its name.
fn find_literal(module: &Module, op: Op) -> Option<&str> {
    let is_literal = |key: &str| matches!(key.rsplit('.').next(), Some("value" | "values"));
    if let Some(attribute) = module.attributes(op).into_iter().find(|attribute| is_literal(attribute.key)) {
        return Some(attribute.value);
    }
    let after_name = module.slice(module.span(op)).split_once(module.name(op))?.1;
    Some(after_name.strip_prefix('(')?.split_once(')')?.0)
}

/// The integer that `value` holds, if it is a constant with one element. A boolean is 0 or 1.
pub(super) fn read_integer(module: &Module, value: Value) -> Option<i64> {
    let [literal] = &read_constant(module, value)?.first_values[..] else { return None };
    parse_integer(literal, module.type_text(value))
}

/// Parses a boolean, a decimal integer or a hexadecimal one such as `0x0001_0000`. Hexadecimal digits are the
/// two's complement bits of `type_text`, if that is an integer type.
pub(super) fn parse_integer(literal: &str, type_text: &str) -> Option<i64> {
    match literal {
        "true" | "True" => return Some(1),
        "false" | "False" => return Some(0),
        _ => {}
    }
    let Some(digits) = literal.strip_prefix("0x") else { return literal.parse().ok() };
    let bits = u64::from_str_radix(&digits.replace('_', ""), 16).ok()?;
    let width = bit_width(type_text).filter(|width| (1..64).contains(width) && bits >> width == 0);
    let unused_bits = 64 - width.unwrap_or(64);
    Some((bits << unused_bits).cast_signed() >> unused_bits)
}

/// Reinterprets `integer` as an unsigned number with the width of `type_text`.
pub(super) fn convert_to_unsigned(integer: i64, type_text: &str) -> Option<f64> {
    if integer >= 0 {
        return Some(integer as f64);
    }
    let width = bit_width(type_text).filter(|width| (1..=64).contains(width))?;
    Some((integer.cast_unsigned() & (u64::MAX >> (64 - width))) as f64)
}

/// Parses the integers of `3`, `3 : i64`, `[1, 2]`, `[1 : si64]`, `[1] x [0]` (the first list), `array<i64: 1, 2>`,
/// `dense<[1, 2]>`, `dense<2> : tensor<3xi64>`, `affine_map<() -> (4)>` or `68 * 36`.
pub(super) fn parse_integers(text: &str) -> Option<Vec<i64>> {
    /// A splat that would expand to more integers than this is not read.
    const MAX_SPLAT_LENGTH: u64 = 64;
    let enclosed = |open: &str, close: char| Some(text.strip_prefix(open)?.split_once(close)?.0);
    let list = if let Some(list) = enclosed("[", ']').or(enclosed("dense<[", ']')) {
        list
    } else if let Some(list) = enclosed("affine_map<() -> (", ')') {
        list
    } else if let Some(array) = enclosed("array<", '>') {
        array.split_once(':').unwrap_or_default().1
    } else if let Some(element) = enclosed("dense<", '>') {
        let length = crate::ir::Shape::parse(text.split_once(" : ")?.1)?.element_count()?;
        let element = parse_integer(element, "").filter(|_| length <= MAX_SPLAT_LENGTH)?;
        return Some(vec![element; length as usize]);
    } else if text.is_empty() {
        return None;
    } else {
        text.split(" : ").next()?
    };
    let items = list.split([',', '*']).map(|item| item.split(" : ").next().unwrap_or(item).trim());
    items.filter(|item| !item.is_empty()).map(|item| parse_integer(item, "")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hexadecimal_integers_are_sign_extended_from_their_type() {
        assert_eq!(parse_integer("0x0001_0000", "i32"), Some(65536));
        assert_eq!(parse_integer("0xffff_0000", "i32"), Some(-65536));
        assert_eq!(parse_integer("0xffff_0000", "i64"), Some(0xffff_0000));
        assert_eq!(parse_integer("0xffff_ffff_ffff_0000", "i32"), Some(-65536));
        assert_eq!(parse_integer("0x1.8p3", "f32"), None);
    }

    #[test]
    fn negative_integers_convert_to_unsigned_by_width() {
        assert_eq!(convert_to_unsigned(-56, "i8"), Some(200.0));
        assert_eq!(convert_to_unsigned(7, ""), Some(7.0));
        assert_eq!(convert_to_unsigned(-1, ""), None);
    }

    #[test]
    fn every_list_syntax_parses() {
        for text in [
            "[2, 2]",
            "[2 : si64, 2 : si64]",
            "[2, 2] x [0]",
            "array<i64: 2, 2>",
            "dense<[2, 2]> : tensor<2xi64>",
            "dense<2> : tensor<2xi64>",
            "2 * 2",
        ] {
            assert_eq!(parse_integers(text), Some(vec![2, 2]), "{text}");
        }
        assert_eq!(parse_integers("array<i64>"), Some(Vec::new()));
        for text in ["", "n + 1", "dense<2> : tensor<99999999999xi64>"] {
            assert_eq!(parse_integers(text), None, "{text}");
        }
    }
}
