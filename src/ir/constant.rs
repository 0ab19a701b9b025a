//! A preview of a constant, which [`Module::parse_constant`](super::Module::parse_constant) makes.

/// The size and the first values of a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    /// The size of all its elements, if the type or the data tells.
    pub byte_size: Option<u64>,
    /// Up to eight values, in decimal where the element type is understood.
    pub first_values: Vec<String>,
    /// Whether more values are written than `first_values` holds.
    pub truncated: bool,
}

impl std::fmt::Display for Constant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.first_values[..], self.truncated) {
            ([value], false) => f.write_str(value),
            ([], true) => f.write_str("[…]"),
            (values, truncated) => write!(f, "[{}{}]", values.join(", "), if truncated { ", …" } else { "" }),
        }
    }
}
