//! Literals. A hexadecimal one is a floating-point number, whose type is not always the result's.

use crate::formats::literal;
use crate::ir::{Constant, Module, Op};

pub(super) fn parse_constant(module: &Module, op: Op, value: &str) -> Option<Constant> {
    if !value.starts_with("0x") && !value.starts_with("f0x") {
        return literal::parse_for_op(module, op, value);
    }
    let element = find_float_type(module, op, value)?;
    let digits = &value[value.find('x')? + 1..];
    if value.starts_with('f') {
        return literal::parse(&format!("0x{digits}"), element);
    }
    if let Some(bits) = digits.strip_prefix(['H', 'R']) {
        return literal::parse(&format!("0x{bits}"), element);
    }
    // Without a letter, the digits are those of a double, whatever the type.
    let number = f64::from_bits(u64::from_str_radix(digits, 16).ok()?);
    let first_values = vec![literal::float_text(number, element)];
    Some(Constant { first_values, ..literal::parse("0", element)? })
}

/// The last floating-point type before `value` in the op's text, by its MLIR name.
fn find_float_type(module: &Module, op: Op, value: &str) -> Option<&'static str> {
    let text = module.slice(module.span(op));
    let offset = (value.as_ptr() as usize).wrapping_sub(text.as_ptr() as usize);
    let words = text.get(..offset).unwrap_or(text).rsplit([' ', '(', '<', '>', ',']);
    words.into_iter().find_map(|word| match word {
        "half" => Some("f16"),
        "bfloat" => Some("bf16"),
        "float" => Some("f32"),
        "double" => Some("f64"),
        _ => None,
    })
}
