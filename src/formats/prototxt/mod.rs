//! Networks in protobuf text, such as Caffe's. A profile's `import` section says what the fields mean.

mod describe;
mod network;
mod shapes;
mod tree;

use super::emitter::Emitter;
use super::error::{Error, LimitError};
use super::foreign;
use super::literal;
use super::reader::{self, Detector};
use super::recorded::Recorded;
use super::scanner::string_or_comment;
use super::token::{TokenKind, get_string_length, tokenize_with};
use crate::input::Source;
use crate::ir::{Builder, EntityRef, Module, OpParts, Piece, Progress, Value};
use crate::profile::Profiles;
use crate::profile::import::Import;
use network::Network;
use tree::Message;

const FORMAT_NAME: &str = "protobuf text";

pub(super) static READER: reader::Reader = reader::Reader {
    format_name: FORMAT_NAME,
    file_extensions: &["prototxt", "pbtxt"],
    detector: Detector::Import,
    read: read_source,
    tokenize_line: |line| tokenize_with(line, match_token),
};

static SYNTAX: Recorded = Recorded {
    format_name: FORMAT_NAME,
    parse_constant: literal::parse_for_op,
    piece: |text| match text.as_bytes() {
        [b'\'', ..] => Some((Piece::Literal, get_string_length(text))),
        _ => string_or_comment(text, Some(b'#')),
    },
};

fn match_token(text: &str) -> Option<(TokenKind, usize)> {
    match text.as_bytes() {
        [b'#', ..] => Some((TokenKind::Comment, text.len())),
        [b'\'', ..] => Some((TokenKind::String, get_string_length(text))),
        _ => None,
    }
}

fn read_source(source: Source, profiles: &Profiles, progress: &Progress) -> Result<Module, Error> {
    let import = profiles.import_for(&source.name, &source.text).expect("an import claimed the source");
    let builder = read(&source.text, import, profiles.phase()).map_err(|limit| limit.into_error(&source))?;
    if let Some(builder) = builder {
        return SYNTAX.finish_module(builder, source, progress);
    }
    Err(match foreign::describe(source.text.as_bytes()) {
        Some(description) => Error::Unsupported { name: source.name, description },
        None => Error::NoLayers { name: source.name, expected_fields: import.list_names() },
    })
}

/// Reads a network, if the text has any layer or input. `phase` replaces the import's default one.
fn read(text: &str, import: &Import, phase: Option<&str>) -> Result<Option<Builder>, LimitError> {
    let prefix = import.op_name.prefix.clone().filter(|prefix| !prefix.is_empty());
    let prefix = prefix.unwrap_or_else(|| format!("{}.", import.dialect.0));
    let mut out = Emitter::new(text, "");
    let fields = tree::parse(&mut out)?;
    let Network { mut layers, blobs } = Network::new(Message(&fields), import, phase, &mut out);
    if layers.is_empty() {
        return Ok(None);
    }
    // A network that a program printed has its inputs after its layers.
    layers.sort_by_key(|layer| layer.text.as_ptr());
    let groups = describe::groups(&layers, import);
    let (mut values, mut scratch) = (vec![None; blobs.len()], String::new());
    for (layer, group) in layers.iter().zip(groups) {
        scratch.clear();
        scratch.extend([&prefix, layer.kind]);
        let (name, start) = (out.builder.intern(&scratch), out.span(layer.text).start);
        let op = out.builder.begin_op(name, start);
        for index in layer.outputs.clone() {
            shapes::write_type(blobs[index].shape.as_ref(), &mut scratch);
            let ty = out.span(&scratch);
            values[index] = Some(out.result(op, blobs[index].name, ty));
        }
        if !layer.is_active {
            out.builder.set_inactive(op);
        }
        describe::attributes(layer, import, op, &mut out, &mut scratch);
        let loc = describe::location(layer, group, &mut out);
        let operands: smallvec::SmallVec<Value, 4> =
            layer.inputs.iter().map(|&blob| Value::new(blob)).collect();
        out.end(op, layer.text, OpParts { operands: &operands, loc, ..OpParts::default() });
    }
    for (value, blob) in values.iter_mut().zip(&blobs).filter(|(value, _)| value.is_none()) {
        let name = out.span(blob.name);
        *value = Some(out.builder.add_undefined(name));
    }
    out.builder.patch_operands(|blob| values[blob.index()]);
    Ok(Some(out.builder))
}
