//! Chooses the module attributes that extracted ops may need, such as the warp count that a layout is verified against.

use rustc_hash::FxHashSet;

use crate::ir::{Attribute, Module, Op, Piece};

/// The attributes of `module_op` that belong to a dialect which occurs in `texts`, as `key = value`. One that contains
/// a path or refers to a symbol describes the original build, and is omitted.
pub fn list_required_attributes(module: &Module, module_op: Op, texts: &[&str]) -> Vec<String> {
    let mut used_dialects = FxHashSet::default();
    let mut attributes = module.attributes(module_op);
    attributes.retain(|attribute| attribute.key.contains('.'));
    if !attributes.is_empty() {
        let is_delimiter = |character: char| !character.is_ascii_alphanumeric() && !"_.".contains(character);
        let words = texts.iter().flat_map(|text| text.split(is_delimiter));
        used_dialects.extend(words.filter_map(get_prefix));
    }
    attributes.retain(|attribute| {
        get_prefix(attribute.key).is_some_and(|dialect| used_dialects.contains(dialect))
            && is_self_contained(module, module_op, attribute.value)
    });
    attributes.iter().map(format_attribute).collect()
}

fn get_prefix(name: &str) -> Option<&str> {
    Some(name.split_once('.')?.0)
}

fn format_attribute(&Attribute { key, value }: &Attribute<'_>) -> String {
    let is_bare = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    let key = if is_bare { key.to_owned() } else { format!("\"{key}\"") };
    if value.is_empty() { key } else { format!("{key} = {value}") }
}

/// Whether `value`, with its aliases expanded, has neither a symbol reference nor a string with a path separator.
fn is_self_contained(module: &Module, op: Op, value: &str) -> bool {
    let (mut pending, mut visited_aliases) = (vec![value], FxHashSet::default());
    let mut is_self_contained = true;
    while let Some(text) = pending.pop() {
        module.pieces(text, |piece, part| match piece {
            Piece::Symbol => is_self_contained = false,
            Piece::Literal if part.contains(['/', '\\']) => is_self_contained = false,
            Piece::Alias if visited_aliases.insert(part) => pending.extend(module.alias(part, op)),
            _ => {}
        });
    }
    is_self_contained
}
