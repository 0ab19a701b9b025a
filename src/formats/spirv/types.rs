//! Short descriptions of types, which the text gives only as ids.

use rustc_hash::FxHashMap;

use super::instruction::Instruction;
use crate::formats::emitter::Emitter;
use crate::ir::Span;

/// A type whose description would be longer goes by its name.
const MAX_DESCRIPTION: usize = 80;

#[derive(Default)]
pub(super) struct Types<'t> {
    described: FxHashMap<&'t str, (String, Span)>,
    constants: FxHashMap<&'t str, &'t str>,
}

impl<'t> Types<'t> {
    /// The description of the type with this id.
    pub fn get(&self, id: &str) -> Option<Span> {
        self.described.get(id).map(|&(_, span)| span)
    }

    /// Remembers a number, which may be the length of an array.
    pub fn constant(&mut self, id: &'t str, value: &'t str) {
        self.constants.insert(id, value);
    }

    pub fn define(&mut self, instruction: Instruction<'_, 't>, name: &str, out: &mut Emitter<'t>) {
        let of = |id: &'t str| self.described.get(id).map_or(id, |(text, _)| text);
        let get_length =
            |id: &str| self.constants.get(id).filter(|length| length.len() < 20).map_or("?", |length| length);
        let text = match (&instruction.opcode["Type".len()..], instruction.arguments) {
            ("Int", &[width, "0"]) => format!("u{width}"),
            ("Int", &[width, _]) => format!("i{width}"),
            ("Float", &[width]) => format!("f{width}"),
            ("Float", &["16", "BFloat16KHR"]) => "bf16".to_owned(),
            ("Float", &[width, encoding]) => {
                let exponent =
                    encoding.find('E').map_or("", |start| encoding[start..].trim_end_matches("EXT"));
                format!("f{width}{exponent}")
            }
            ("CooperativeMatrixKHR" | "CooperativeMatrixNV", &[element, _, rows, columns, ..]) => {
                format!("coopmatrix<{}x{}x{}>", get_length(rows), get_length(columns), of(element))
            }
            ("Vector", &[element, count]) => format!("vector<{count}x{}>", of(element)),
            ("Matrix", &[column, count]) => {
                format!("matrix<{count}x{}", of(column).trim_start_matches("vector<"))
            }
            ("Array", &[element, length]) => format!("{}[{}]", of(element), get_length(length)),
            ("RuntimeArray", &[element]) => format!("{}[]", of(element)),
            ("Pointer", &[storage, pointee]) => format!("{storage} {}*", of(pointee)),
            ("Struct", _) if name.starts_with(|c: char| c.is_ascii_digit()) => format!("struct {name}"),
            ("Struct", _) => name.to_owned(),
            (kind, _) => kind.to_lowercase(),
        };
        let text =
            if text.len() > MAX_DESCRIPTION { crate::ir::clip(name, MAX_DESCRIPTION).into() } else { text };
        let span = out.span(&text);
        self.described.insert(instruction.result, (text, span));
    }
}
