//! What is said about a layer: its attributes, its subtitle and its group.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::network::Layer;
use super::shapes::parse_integer;
use super::tree::Message;
use crate::formats::emitter::Emitter;
use crate::ir::{Loc, LocationData, Op};
use crate::profile::import::{Import, ImportGroup};

pub(super) fn attributes(
    layer: &Layer<'_, '_>,
    import: &Import,
    op: Op,
    out: &mut Emitter<'_>,
    scratch: &mut String,
) {
    // Of attributes with one key, the first counts.
    for rule in &import.attrs {
        let key = rule.r#as.as_deref().or(rule.path.0.rsplit('.').next()).unwrap_or_default();
        layer.message.first(&rule.path.0).into_iter().for_each(|value| out.attribute(op, key, value));
    }
    out.attribute(op, "name", &layer.name);
    let rules = import.display.iter();
    let mut rules = rules
        .filter(|rule| rule.type_in.as_ref().is_none_or(|kinds| kinds.iter().any(|kind| kind == layer.kind)));
    let has_display = rules.any(|rule| fill(&rule.template.0, layer.message, scratch).is_some());
    let display = if has_display { out.builder.add_text(scratch) } else { out.span(&layer.name) };
    let key = out.span("display");
    out.builder.add_attribute(op, key, display);
    if import.collect_params != Some(false) {
        let settings = layer.message.fields().filter(|(field, _)| field.name.ends_with("_param"));
        settings.for_each(|(_, inside)| parameters(inside, op, out));
    }
}

/// Makes an attribute of every scalar at any depth. A field that is repeated in a row becomes a list.
fn parameters(message: Message<'_, '_>, op: Op, out: &mut Emitter<'_>) {
    for run in message.0.chunk_by(|a, b| a.name == b.name) {
        let mut values = run.iter().filter_map(|field| field.scalar.as_deref()).map(convert_octal);
        match run {
            [only] => values.next().into_iter().for_each(|value| out.attribute(op, only.name, &value)),
            _ => out.attribute(op, run[0].name, &format!("[{}]", values.collect::<Vec<_>>().join(", "))),
        }
    }
}

/// An octal integer such as `010` in decimal, so that no formula misreads it; any other value as it is.
fn convert_octal(value: &str) -> Cow<'_, str> {
    let is_octal =
        value.len() > 1 && value.starts_with('0') && value.bytes().all(|byte| byte.is_ascii_digit());
    match parse_integer(value) {
        Some(number) if is_octal => number.to_string().into(),
        _ => value.into(),
    }
}

/// Writes a template with its placeholders filled in, if the layer has them all.
fn fill(template: &str, layer: Message<'_, '_>, text: &mut String) -> Option<()> {
    text.clear();
    let mut rest = template;
    while let Some((plain, after)) = rest.split_once('{') {
        text.push_str(plain);
        let length =
            after.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte)).count();
        let (path, end) = after.split_at(length);
        rest = if let Some(end) = end.strip_prefix('}').filter(|_| length > 0) {
            text.push_str(layer.first(path)?);
            end
        } else if let Some(end) = end.strip_prefix("*}") {
            let mut values = layer.values(path);
            text.push_str(values.next()?);
            text.extend(values.flat_map(|value| ["×", value]));
            end
        } else {
            text.push('{');
            after
        };
    }
    text.push_str(rest);
    Some(())
}

/// Each layer's group. One that would have a single member is none.
pub(super) fn groups<'l>(layers: &'l [Layer<'_, '_>], import: &Import) -> Vec<Option<&'l str>> {
    let key = |layer: &'l Layer<'_, '_>| {
        let key = match import.group.as_ref().filter(|_| layer.is_active)? {
            ImportGroup { regex: Some(regex), .. } => regex.first_group(&layer.name)?,
            ImportGroup { delimiter, .. } => layer.name.split_once(delimiter.as_ref()?.as_str())?.0,
        };
        Some(key).filter(|key| !key.is_empty())
    };
    let keys: Vec<_> = layers.iter().map(key).collect();
    let mut sizes = FxHashMap::<&str, usize>::default();
    keys.iter().flatten().for_each(|&key| *sizes.entry(key).or_default() += 1);
    keys.into_iter().map(|key| key.filter(|key| sizes[key] > 1)).collect()
}

/// The layer's name as a location, in which a slash ends the name of a group.
pub(super) fn location(layer: &Layer<'_, '_>, group: Option<&str>, out: &mut Emitter<'_>) -> Option<Loc> {
    let name = match group {
        Some(group) if layer.name.strip_prefix(group).is_some_and(|own| own.starts_with('/')) => {
            out.span(&layer.name)
        }
        Some(group) => out.builder.add_text(&format!("{group}/{}", layer.name)),
        None if layer.name.contains('/') => return None,
        None => out.span(&layer.name),
    };
    Some(out.builder.add_location(LocationData::Name(name, None)))
}
