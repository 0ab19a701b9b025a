//! The dimensions and element type of tensor-like types.

use super::list_items;

/// A shaped type, such as `tensor<2x?xf32>`, `vector<[4]xi8>` or `!torch.vtensor<[2,?],f32>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape<'t> {
    /// What comes before `<`, such as `tensor` or `memref`.
    pub container: &'t str,
    /// The dimensions, outermost first; `None` for one that is dynamic or scalable.
    pub dims: Vec<Option<u64>>,
    /// False for a type such as `tensor<*xf32>`, whose `dims` are then empty.
    pub ranked: bool,
    /// The element type.
    pub element: &'t str,
}

impl<'t> Shape<'t> {
    /// The shape of a type, or `None` for a scalar or a type of another form.
    pub fn parse(ty: &'t str) -> Option<Self> {
        let (container, body) = ty.trim().strip_suffix('>')?.split_once('<')?;
        let mut shape = Shape { container, dims: Vec::new(), ranked: true, element: "" };
        let mut rest = body.trim_start();
        if let Some((dims, element)) = bracketed_dims(rest) {
            shape.dims =
                dims.split(',').filter(|dim| !dim.is_empty()).map(|dim| dim.trim().parse().ok()).collect();
            rest = element;
        } else {
            while let Some((dim, after)) = leading_dim(rest) {
                match dim {
                    "*" => shape.ranked = false,
                    _ => shape.dims.push(dim.parse().ok()),
                }
                rest = after;
            }
            let has_rank_zero = matches!(container, "tensor" | "memref" | "vector");
            if shape.ranked && shape.dims.is_empty() && !has_rank_zero {
                return None;
            }
        }
        shape.element = list_items(rest).next()?;
        Some(shape)
    }

    /// The number of elements, if every dimension is known.
    pub fn element_count(&self) -> Option<u64> {
        self.dims.iter().try_fold(1u64, |count, &dim| count.checked_mul(dim?)).filter(|_| self.ranked)
    }

    /// The size of all elements, if it is known. An element takes whole bytes, as it does in the text.
    pub fn byte_size(&self) -> Option<u64> {
        self.element_count()?.checked_mul(bit_width(self.element)?.div_ceil(8))
    }
}

/// The width of a scalar type such as `f32`, `ui8`, `f8E4M3FN` or `complex<f32>`.
pub fn bit_width(scalar: &str) -> Option<u64> {
    let (part, parts) = match scalar.strip_prefix("complex<") {
        Some(part) => (part, 2),
        None => (scalar, 1),
    };
    if part == "index" {
        return Some(64);
    }
    let width = ["i", "si", "ui", "f", "bf", "tf"].iter().find_map(|prefix| part.strip_prefix(prefix))?;
    let digits = width.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(u64::from(digits.parse::<u32>().ok()?) * parts)
}

/// Splits `[2,?],f32` into its dimensions and the rest.
fn bracketed_dims(text: &str) -> Option<(&str, &str)> {
    let (dims, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((dims.trim(), rest.trim_start().strip_prefix(',')?))
}

/// Splits `4x…` into the dimension and the rest.
fn leading_dim(text: &str) -> Option<(&str, &str)> {
    let (dim, rest) = text.split_once('x')?;
    let is_dim = !dim.is_empty() && dim.bytes().all(|byte| b"0123456789?*[] ".contains(&byte));
    is_dim.then(|| (dim.trim(), rest.trim_start()))
}
