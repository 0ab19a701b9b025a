//! The dumps that MLIR's pass manager prints.

mod body;
mod header;

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Body, Grammar, Header};
use crate::formats::mlir::tokens;

pub(super) struct Mlir;

impl Grammar for Mlir {
    fn header(&self, line: &str) -> Option<Header> {
        header::read(line)
    }

    fn body<'t>(&self, _header: &Header, text: &'t str) -> Body<'t> {
        body::read(text)
    }

    fn fit(&self, fragment: &str, replaced: &str, indent: usize, out: &mut String) {
        // On its own a module prints without its dialect, which most ops around it require.
        let needs_dialect = fragment.starts_with("module") && replaced.trim_start().starts_with("builtin.");
        let mut dialect = if needs_dialect { "builtin." } else { "" };
        let margin = " ".repeat(indent);
        for line in fragment.split_inclusive('\n') {
            out.extend([if line == "\n" { "" } else { &margin }, std::mem::take(&mut dialect), line]);
        }
        if !out.ends_with('\n') {
            out.push('\n');
        }
    }

    fn name_defined<'t>(&self, line: &'t str) -> Option<&'t str> {
        body::alias_defined(line)
    }

    fn names_used<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let sigils = memchr::memchr2_iter(b'#', b'!', text.as_bytes());
        sigils.filter_map(|at| body::leading_alias(&text[at..])).collect()
    }

    fn detach<'t>(&self, text: &'t str, part: Range<usize>, tag: usize) -> (Cow<'t, str>, String) {
        let around = text[..part.start].lines().chain(text[part.end..].lines());
        let definitions: Vec<_> =
            around.filter_map(|line| Some((body::alias_defined(line)?, line))).collect();
        if definitions.is_empty() {
            return (text[part].into(), String::new());
        }
        let aliases: FxHashSet<_> = definitions.iter().map(|&(name, _)| name).collect();
        let renamed = |line: &str| {
            let (mut out, mut kept) = (String::new(), 0);
            for (_, token) in tokens(line).filter(|(_, token)| aliases.contains(&line[token.clone()])) {
                out += &format!("{}_dump{tag}", &line[kept..token.end]);
                kept = token.end;
            }
            out + &line[kept..] + "\n"
        };
        (
            text[part].lines().map(renamed).collect(),
            definitions.iter().map(|(_, line)| renamed(line)).collect(),
        )
    }
}
