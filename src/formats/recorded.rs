//! Attributes that a reader records as it goes, for formats in which finding them later would take
//! a second parser.

use std::borrow::Cow;

use super::error::Error;
use crate::input::Source;
use crate::ir::{Attribute, Builder, Constant, Module, Op, Piece, Progress, Syntax};

/// The syntax of a module whose attributes came from [`Builder::add_attribute`](crate::ir::Builder::add_attribute).
///
/// An attribute called `callee` or `symbol` is a reference to a symbol, and one called `display` is a
/// subtitle.
pub(super) struct Recorded {
    pub format_name: &'static str,
    pub parse_constant: fn(&Module, Op, &str) -> Option<Constant>,
    /// The piece that a text starts with and its length, unless that is plain text.
    pub piece: fn(&str) -> Option<(Piece, usize)>,
}

impl Recorded {
    /// The module that `builder` holds, unless reading was cancelled or found no op.
    pub fn finish_module(
        &'static self,
        builder: Builder,
        source: Source,
        progress: &Progress,
    ) -> Result<Module, Error> {
        let name = source.name.clone();
        if progress.is_cancelled() {
            return Err(Error::Cancelled { name });
        }
        progress.set(1.0);
        let module = builder.finish(source, self);
        match module.diagnostics().first() {
            _ if module.op_count() > 0 => Ok(module),
            None => Err(Error::NoOps { name }),
            Some(first) => Err(Error::Unrecognised {
                name,
                first_fault: format!("line {}: {}", first.line, first.message),
            }),
        }
    }
}

impl Syntax for Recorded {
    fn format_name(&self) -> &'static str {
        self.format_name
    }

    fn parse_constant(&self, module: &Module, op: Op, value: &str) -> Option<Constant> {
        (self.parse_constant)(module, op, value)
    }

    fn attributes<'m>(&self, module: &'m Module, op: Op) -> Vec<Attribute<'m>> {
        module.recorded_attributes(op).collect()
    }

    fn reference<'m>(&self, module: &'m Module, op: Op) -> Vec<Cow<'m, str>> {
        let find = |key| module.recorded_attributes(op).find(|attribute| attribute.key == key);
        let reference = find("callee").or_else(|| find("symbol"));
        Vec::from_iter(
            reference.map(|found| found.value.trim_start_matches(['@', '%']).trim_matches('"').into()),
        )
    }

    fn operand_keywords<'m>(&self, module: &'m Module, op: Op) -> Vec<&'m str> {
        vec![""; module.operands(op).len()]
    }

    fn pieces<'t>(&self, text: &'t str, each: &mut dyn FnMut(Piece, &'t str)) {
        let (mut kept, mut at) = (0, 0);
        while at < text.len() {
            let Some((piece, length)) = (self.piece)(&text[at..]) else {
                let word = text[at..]
                    .bytes()
                    .take_while(|&byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
                at = text.ceil_char_boundary(at + word.count().max(1));
                continue;
            };
            if at > kept {
                each(Piece::Plain, &text[kept..at]);
            }
            each(piece, &text[at..at + length]);
            (kept, at) = (at + length, at + length);
        }
        if kept < text.len() {
            each(Piece::Plain, &text[kept..]);
        }
    }
}
