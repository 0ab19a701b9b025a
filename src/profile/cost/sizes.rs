//! How many elements and bytes a type has, in the spelling of any format.

use super::amount::Amount;
use crate::ir::{Shape, bit_width, list_items};

/// Longer types are not read.
const MAX_TYPE_BYTES: usize = 2048;
/// How deep element types are followed.
const MAX_DEPTH: usize = 16;

/// The size of a type.
#[derive(Clone, Debug)]
pub struct TypeSize {
    /// The dimensions, outermost first; `None` for one that is dynamic.
    pub dims: Vec<Option<u64>>,
    /// The elements or lanes.
    pub elements: Amount,
    /// The bytes of all of them.
    pub bytes: Amount,
    /// It is a tensor, which is read from memory and written to it. A scalar or a vector is in registers, and a
    /// buffer is only touched by the ops that say so.
    pub is_tensor: bool,
    /// Its elements are numbers, not pointers or handles.
    pub is_number: bool,
}

impl TypeSize {
    /// The size of a type such as `tensor<2x?xf32>`, `<8 x float>`, `[64 x i8]`, `f32[64]` or `float32x8`.
    pub fn of(type_text: &str) -> Self {
        Self::parse(type_text, 0)
    }

    fn parse(type_text: &str, depth: usize) -> Self {
        if type_text.is_empty() || type_text.len() > MAX_TYPE_BYTES || depth > MAX_DEPTH {
            return Self::unknown(true);
        }
        let parse_element = |element: &str| Self::parse(element, depth + 1);
        if type_text.ends_with('*') {
            return Self::parse_scalar(type_text);
        }
        if let Some((length, element)) = split_counted(type_text, '[', ']') {
            return Self::repeat(vec![Some(length)], parse_element(element));
        }
        if let Some(vector) = type_text.strip_prefix("<vscale x ") {
            return parse_element(&format!("<{vector}")).into_scalable();
        }
        if let Some((length, element)) = split_counted(type_text, '<', '>') {
            let mut vector = Self::repeat(vec![Some(length)], parse_element(element));
            // The lanes of such a vector are packed, so a boolean takes one bit.
            if let Some(width) = get_scalar_width(element) {
                vector.bytes = Amount::exactly((length as f64 * width as f64 / 8.0).ceil());
            }
            return vector;
        }
        if let Some((element, length)) = type_text.strip_suffix(']').and_then(|text| text.rsplit_once('[')) {
            return Self::repeat(vec![length.parse().ok()], parse_element(element));
        }
        if let Some(shape) = Shape::parse(type_text) {
            let is_tensor = shape.container.contains("tensor") && !(shape.ranked && shape.dims.is_empty());
            let mut size = Self::repeat(shape.dims, parse_element(shape.element));
            let unlisted =
                if shape.ranked { Amount::exactly(get_scalable_length(type_text)) } else { Amount::SOME };
            size.elements = size.elements * unlisted;
            size.bytes = size.bytes * unlisted;
            return Self { is_tensor, ..size };
        }
        match type_text.rsplit_once('x') {
            Some((vector, "N")) => parse_element(vector).into_scalable(),
            Some((element, lanes)) if lanes.parse::<u64>().is_ok() => {
                Self::repeat(vec![lanes.parse().ok()], parse_element(element))
            }
            _ if type_text.contains("tensor") && !is_pointer(type_text) => Self::unknown(true),
            _ => Self::parse_scalar(type_text),
        }
    }

    fn unknown(is_tensor: bool) -> Self {
        Self {
            dims: Vec::new(),
            elements: Amount::UNKNOWN,
            bytes: Amount::UNKNOWN,
            is_tensor,
            is_number: false,
        }
    }

    /// A boolean takes a byte, and a type of unknown width at least one.
    fn parse_scalar(type_text: &str) -> Self {
        let is_pointer = is_pointer(type_text);
        let width = if is_pointer { Some(64) } else { get_scalar_width(type_text) };
        let bytes = match width {
            Some(1) => Amount::ONE,
            Some(width) => Amount::exactly(width as f64 / 8.0),
            None => Amount::SOME,
        };
        Self {
            elements: Amount::ONE,
            bytes,
            is_number: width.is_some() && !is_pointer,
            ..Self::unknown(false)
        }
    }

    fn repeat(dims: Vec<Option<u64>>, element: Self) -> Self {
        let count: Amount = dims.iter().copied().map(get_length).product();
        Self {
            dims,
            elements: count * element.elements,
            bytes: count * element.bytes,
            is_tensor: false,
            is_number: element.is_number,
        }
    }

    /// The size of a vector that has an unknown multiple of these lanes.
    fn into_scalable(self) -> Self {
        Self {
            dims: vec![None],
            elements: self.elements * Amount::SOME,
            bytes: self.bytes * Amount::SOME,
            ..self
        }
    }

    /// One dimension, counted from the end if `index` is negative.
    pub(super) fn get_dim(&self, index: i64) -> Amount {
        get_item(&self.dims, index).map_or(Amount::UNKNOWN, get_length)
    }

    /// The number of dimensions. It is unknown for a type that gives no element count.
    pub(super) fn get_rank(&self) -> Amount {
        if self.dims.is_empty() && self.elements != Amount::ONE {
            return Amount::UNKNOWN;
        }
        Amount::exactly(self.dims.len() as f64)
    }
}

/// Splits `[64 x i8]` or `<8 x float>` into the length and the element type.
fn split_counted(type_text: &str, open: char, close: char) -> Option<(u64, &str)> {
    let (length, element) = type_text.strip_prefix(open)?.strip_suffix(close)?.split_once(" x ")?;
    Some((length.parse().ok()?, element))
}

/// The product of the minimum lengths of the scalable dimensions: 4 for `vector<2x[4]xf32>`, and 1 with none.
fn get_scalable_length(type_text: &str) -> f64 {
    let Some(body) = type_text.strip_prefix("vector<") else { return 1.0 };
    let lengths =
        body.split('x').filter_map(|dim| dim.strip_prefix('[')?.strip_suffix(']')?.parse::<u32>().ok());
    lengths.map(f64::from).product()
}

fn is_pointer(type_text: &str) -> bool {
    let name = type_text.split(['<', ' ']).next().and_then(|name| name.rsplit('.').next());
    name == Some("ptr") || type_text.ends_with('*')
}

/// The type that `!dialect.ptr<f16, 1>` or `Function f32[64]*` points to.
pub(in crate::profile) fn get_pointee(type_text: &str) -> Option<&str> {
    if let Some(pointee) = type_text.strip_suffix('*') {
        return Some(pointee.split_once(' ')?.1);
    }
    let parameters = type_text.strip_suffix('>').filter(|_| is_pointer(type_text))?.split_once('<')?.1;
    list_items(parameters).next()
}

fn get_length(dim: Option<u64>) -> Amount {
    dim.map_or(Amount::SOME, |dim| Amount::exactly(dim as f64))
}

/// An item, counted from the end if `index` is negative.
pub(super) fn get_item<T: Copy>(items: &[T], index: i64) -> Option<T> {
    items.get(usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok()?).copied()
}

fn get_scalar_width(scalar: &str) -> Option<u64> {
    match scalar {
        "bool" => Some(1),
        "half" | "bfloat" => Some(16),
        "float" => Some(32),
        "double" => Some(64),
        "fp128" => Some(128),
        _ => {
            let storage =
                scalar.strip_prefix("!quant.uniform<").and_then(|rest| rest.split([':', '<']).next());
            let scalar = storage.unwrap_or(scalar);
            let mut prefixes = ["int", "uint", "float", "bfloat", "u"].iter();
            prefixes.find_map(|prefix| scalar.strip_prefix(prefix)?.parse().ok()).or(bit_width(scalar))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measure(type_text: &str) -> String {
        let size = TypeSize::of(type_text);
        format!("{} {}", size.elements, size.bytes)
    }

    #[test]
    fn static_types_have_exact_sizes() {
        for (type_text, expected) in [
            ("tensor<2x3xcomplex<f32>>", "6 48"),
            ("tensor<8xi4>", "8 4"),
            ("tensor<8xi1>", "8 8"),
            ("<8 x i1>", "8 1"),
            ("[8 x i1]", "8 8"),
            ("[2 x <4 x float>]", "8 32"),
            ("f32[64]", "64 256"),
            ("vector<4xf32>[2]", "8 32"),
            ("uint16x8", "8 16"),
            ("!torch.vtensor<[2,5],bf16>", "10 20"),
            ("tensor<4x!tt.ptr<f16>>", "4 32"),
            ("Function f32[64]*", "1 8"),
        ] {
            assert_eq!(measure(type_text), expected, "{type_text}");
        }
    }

    #[test]
    fn dynamic_and_scalable_types_have_lower_bounds() {
        for type_text in ["tensor<?x4xf32>", "<vscale x 4 x float>", "vector<2x[2]xf32>", "i32x4xN"] {
            assert_eq!(measure(type_text), "≥4 ≥16", "{type_text}");
        }
        assert_eq!(measure("f32[]"), "≥1 ≥4");
        assert_eq!(measure("tensor<*xf32>"), "≥1 ≥4");
        assert_eq!(measure(&format!("f32{}", "[2]".repeat(100))), "? ?");
    }

    #[test]
    fn pointers_give_their_pointee() {
        assert_eq!(get_pointee("!tt.ptr<tensor<4x4xf16>, 1>"), Some("tensor<4x4xf16>"));
        assert_eq!(get_pointee("Workgroup f32[16]*"), Some("f32[16]"));
        assert_eq!(get_pointee("tensor<4xf16>"), None);
    }
}
