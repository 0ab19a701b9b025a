//! The attribute or two that a node shows.

use std::borrow::Cow;

use super::{Meanings, Section};
use crate::ir::{Attribute, Module, Op, clip, list_items};

const MAX_ATTRIBUTES: usize = 2;
const MAX_VALUE_CHARS: usize = 48;
/// Keys that say nothing which their value does not.
const SILENT_KEYS: &[&str] = &[
    "value",
    "predicate",
    "callee",
    "symbol",
    "sym_name",
    "indices",
    "applies",
    "display",
    "access",
    "memory",
];

impl Meanings {
    /// The op's chief attributes as short text, such as `dims=[0, 1]`. Empty for most ops.
    pub fn detail(&self, module: &Module, op: Op) -> String {
        let Some(rule) = self.deciding(op, Section::Details, |file| &file.details) else {
            return module
                .display(op)
                .map_or_else(String::new, |text| clip(text, 2 * MAX_VALUE_CHARS).into());
        };
        show(module, op, &rule.show)
    }
}

/// The first of the attributes with these keys, as short text.
pub(super) fn show(module: &Module, op: Op, keys: &[String]) -> String {
    let attributes = module.attributes(op);
    let found = keys.iter().filter_map(|key| find(&attributes, key));
    let mut text = String::new();
    for Attribute { key, value } in found.take(MAX_ATTRIBUTES) {
        let is_silent = SILENT_KEYS.contains(&key) && !value.is_empty();
        let (key, equals) = if is_silent { ("", "") } else { (key, if value.is_empty() { "" } else { "=" }) };
        let value = brief(module, op, module.resolve_alias(value, op));
        text.extend([if text.is_empty() { "" } else { " " }, key, equals, &clip(&value, MAX_VALUE_CHARS)]);
    }
    text
}

/// The attribute with a key, or for `outer.inner` the entry `inner = …` in the value of `outer`.
pub(super) fn find<'a>(attributes: &[Attribute<'a>], key: &str) -> Option<Attribute<'a>> {
    let exact = |key| attributes.iter().copied().find(|attribute| attribute.key == key);
    exact(key).or_else(|| {
        let (outer, key) = key.rsplit_once('.')?;
        let entries = exact(outer)?.value.strip_suffix(['}', '>'])?.split_once(['{', '<'])?.1;
        let mut entries = list_items(entries).filter_map(|entry| entry.split_once('='));
        let (key, value) = entries.find(|(own, _)| own.trim_end() == key)?;
        Some(Attribute { key: key.trim_end(), value: value.trim_start() })
    })
}

/// A value without the types and wrappers that a reader does not need.
fn brief<'m>(module: &Module, op: Op, value: &'m str) -> Cow<'m, str> {
    if let Some(constant) = module.parse_constant(op, value) {
        return constant.to_string().into();
    }
    let value = &value[..value.floor_char_boundary(8 * MAX_VALUE_CHARS)];
    match value.strip_suffix('>').and_then(|value| value.split_once('<')) {
        Some(("array", items)) => format!("[{}]", items.split_once(':').unwrap_or_default().1.trim()).into(),
        // Without a dot, the attribute's name is inside: `#stablehlo<comparison_direction LT>`.
        Some((wrapper, contents)) if wrapper.starts_with('#') => match contents.split_once(' ') {
            Some((_, rest)) if !wrapper.contains('.') => rest.into(),
            _ => contents.into(),
        },
        _ if value.contains('\n') => value.split_whitespace().collect::<Vec<_>>().join(" ").into(),
        _ => value.into(),
    }
}
