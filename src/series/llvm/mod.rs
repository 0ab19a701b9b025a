//! The dumps of `opt`, `llc` and `clang`: `-print-after-all`, `-print-before-all` and `-print-changed`.

mod body;
mod header;
mod loops;
mod references;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{Body, Grammar, Header};

pub(super) struct Llvm;

impl Grammar for Llvm {
    fn header(&self, line: &str) -> Option<Header> {
        header::read(line)
    }

    fn body<'t>(&self, header: &Header, text: &'t str) -> Body<'t> {
        body::read(text, header.may_change_callers)
    }

    fn fit(&self, fragment: &str, _replaced: &str, _indent: usize, out: &mut String) {
        out.extend([fragment, if fragment.ends_with('\n') { "" } else { "\n" }]);
    }

    fn detach<'t>(&self, text: &'t str, part: Range<usize>, _tag: usize) -> (Cow<'t, str>, String) {
        let comment = references::find_attribute_comment(&text[..part.start]);
        (references::mask_function(&text[part], comment).into(), String::new())
    }

    fn has_numbered_references(&self) -> bool {
        true
    }

    fn mask_references(&self, module: String, symbols: &[Arc<str>]) -> String {
        references::mask_functions(&module, symbols)
    }

    fn find_preface<'t>(&self, text_before: &'t str) -> &'t str {
        references::find_attribute_comment(text_before)
    }

    fn amend(&self, part: &str, excerpt: &str, symbol: &str) -> String {
        loops::amend(part, excerpt, symbol)
    }
}
