//! Named types, attribute groups and metadata, which count towards the fingerprints of the ops that use them.

use super::Reader;
use super::syntax::{name, visit_local_names};
use crate::formats::scanner::Scanner;
use crate::ir::{Mention, Op};

impl<'t> Reader<'t> {
    /// Reads `%name = type …`.
    pub(super) fn read_type_definition(&mut self, mut at: Scanner<'t>) {
        let type_name = name(&mut at);
        if at.eat(b'=') && at.eat_word("type") {
            self.add_alias(type_name, at.rest());
        }
    }

    /// Reads `attributes #0 = { … }`.
    pub(super) fn read_attribute_group(&mut self, start: Scanner<'t>) {
        let mut at = start;
        let keyword = at.word();
        if at.peek() != b'#' {
            return;
        }
        let number = at.take(1, |byte| byte.is_ascii_digit());
        if at.eat(b'=') {
            self.ssa.out.ignore(keyword);
            self.add_alias(number, at.rest());
        }
    }

    /// Reads `!12 = …` or `!name = …`. Named metadata stays in the text between the ops.
    pub(super) fn read_metadata(&mut self, start: Scanner<'t>) {
        let mut at = start;
        let node = name(&mut at);
        if !at.eat(b'=') {
            return;
        }
        let value = at.rest();
        at.eat_word("distinct");
        if at.rest().starts_with("!DI") || node == "!llvm.dbg.cu" {
            self.debug.define(node, at);
            self.ssa.out.ignore(start.rest());
        } else if node[1..].starts_with(|c: char| c.is_ascii_digit()) {
            self.add_alias(node, value);
        }
    }

    fn add_alias(&mut self, alias: &'t str, value: &'t str) {
        let (alias, value) = (self.ssa.out.span(alias), self.ssa.out.span(value));
        self.ssa.out.builder.add_alias(alias, value);
    }

    fn mention_type(&mut self, op: Op, type_name: &'t str) {
        let span = self.ssa.out.span(type_name);
        self.ssa.out.builder.add_mention(op, Mention::Alias(span));
    }

    /// Takes each `%name` in `text`, the text of `op`, for a type unless it is in `self.decoded_names`.
    pub(super) fn mention_undecoded_names(&mut self, op: Op, text: &'t str) {
        let mut decoded_names = std::mem::take(&mut self.decoded_names);
        if memchr::memchr_iter(b'%', text.as_bytes()).count() > decoded_names.len() {
            visit_local_names(text, |local| {
                if decoded_names.binary_search(&local.as_ptr()).is_err() {
                    self.mention_type(op, local);
                }
            });
        }
        decoded_names.clear();
        self.decoded_names = decoded_names;
    }

    /// Takes each `%name` in the header of a function for a type, unless it follows the type of a parameter.
    pub(super) fn mention_header_types(&mut self, op: Op, header: &'t str) {
        visit_local_names(header, |local| {
            let start = local.as_ptr() as usize - header.as_ptr() as usize;
            let follows_type = !header[..start].trim_end().ends_with(['(', ',', '{']);
            let ends_parameter = header[start + local.len()..].trim_start().starts_with([',', ')']);
            if !(follows_type && ends_parameter) {
                self.mention_type(op, local);
            }
        });
    }
}
