//! Keeps weights, and the directories of the user's machine, out of a page that is meant to be shared.
//!
//! Every string that a page takes from the input passes through this module. A literal is kept only if it is known to
//! be safe, so an unforeseen spelling of data is masked.

mod labels;
mod numbers;
mod paths;
mod scopes;
mod strings;
mod tokens;

use std::borrow::Cow;

pub use labels::LabelFilter;
use numbers::{TextKind, mask_numbers};
use paths::remove_all_directories;
pub use paths::remove_directories;
pub use scopes::ScopeFilter;
use strings::mask_strings;

use crate::analysis::Document;
use crate::ir::{Loc, Location, Module, Op, Piece, Value, clip};

/// Replaces what is removed. It is also the character that ends truncated text.
const MASK: char = '…';
/// The number of characters of an op's text or a name that a page holds.
pub const MAX_CHARS: usize = 400;
/// The number of characters of a name that are searched for paths.
const MAX_NAME_CHARS: usize = 4096;

/// A text before and after redaction.
#[derive(Default)]
pub struct Redacted<'t> {
    pub original: Cow<'t, str>,
    pub safe: String,
}

impl<'t> Redacted<'t> {
    /// A title, from which `scopes` removes directories if it is a group's.
    pub fn from_title(title: Cow<'t, str>, scopes: Option<&ScopeFilter<'_>>) -> Self {
        let safe = match scopes {
            Some(scopes) => redact_name(&scopes.mask_directories(&title)).into_owned(),
            None => redact_name(&title).into_owned(),
        };
        Self { original: title, safe }
    }

    /// The start of an op's text, without its regions, locations and comments.
    pub fn from_op(document: &Document, op: Op) -> Self {
        let module = &*document.module;
        let mut text = String::with_capacity(128);
        for span in module.own_spans(op).take(4) {
            text.push_str(if text.is_empty() { "" } else { "{…}" });
            module.pieces(&truncate(module.slice(span), 2 * MAX_CHARS), |piece, part| {
                text.push_str(if piece == Piece::Remark { "" } else { part });
            });
        }
        Self::from_code(text, module.operands(op).is_empty(), document.meanings.is_known(op))
    }

    /// A value's name and type.
    pub fn from_value(document: &Document, value: Value) -> Self {
        let Document { module, meanings } = document;
        let (name, ty) = (module.value_name(value), meanings.type_of(module, value));
        Self::from_code(format!("{}: {}", truncate(&name, MAX_CHARS), truncate(&ty, MAX_CHARS)), false, false)
    }

    fn from_code(text: String, is_constant: bool, has_index_lists: bool) -> Self {
        let safe =
            redact_code(&text, is_constant, TextKind::Code { op_text: "", has_index_lists }).into_owned();
        Self { original: text.into(), safe }
    }
}

/// [`clip`], without counting the characters of a short `text`.
pub fn truncate(text: &str, max_chars: usize) -> Cow<'_, str> {
    if text.len() <= max_chars { text.into() } else { clip(text, max_chars) }
}

/// Applies `filter` to `text`, and allocates only if it changes something.
fn apply_filter<'t>(text: Cow<'t, str>, filter: impl FnOnce(&str) -> Cow<'_, str>) -> Cow<'t, str> {
    match text {
        Cow::Borrowed(text) => filter(text),
        Cow::Owned(text) => filter(&text).into_owned().into(),
    }
}

fn redact_code<'t>(text: &'t str, is_constant: bool, kind: TextKind<'_>) -> Cow<'t, str> {
    apply_filter(mask_strings(text, is_constant), |text| mask_numbers(text, kind))
}

/// A symbol, a title or a location's name, without directories and data.
pub fn redact_name(name: &str) -> Cow<'_, str> {
    let name = apply_filter(truncate(name, MAX_NAME_CHARS), remove_directories);
    let name = apply_filter(name, |name| truncate(name, MAX_CHARS));
    apply_filter(name, |name| mask_numbers(name, TextKind::Name))
}

/// The last component of `path`, or a mask if that may be a directory.
pub fn redact_file_name(path: &str) -> String {
    let path = truncate(path, MAX_NAME_CHARS);
    let name = remove_all_directories(&path);
    truncate(name.strip_prefix("…/").unwrap_or(&name), MAX_CHARS).into_owned()
}

/// A pass's name without its options. The name of a snapshot from a directory is that of its file.
pub fn redact_pass_name(pass: &str) -> String {
    let name = pass.split(['{', '=']).next().unwrap_or(pass);
    remove_directories(name).into_owned()
}

/// A location's first name, and the name of its innermost file with the line.
pub fn format_location(module: &Module, loc: Loc, scopes: &ScopeFilter<'_>) -> String {
    let name = module.loc_name(loc).unwrap_or("");
    let name = redact_name(if scopes.is_node_name(name) { &name[1..] } else { name });
    let get_inner = |&loc: &Loc| match module.location(loc) {
        Location::Name { child, .. } => child,
        Location::CallSite { callee, .. } => Some(callee),
        Location::Fused(members) => members.first().copied(),
        Location::File { .. } | Location::Unknown => None,
    };
    let innermost = std::iter::successors(Some(loc), get_inner).take(16).last();
    match innermost.map(|loc| module.location(loc)) {
        Some(Location::File { file, line, .. }) => {
            format!("{name} {}:{line}", redact_file_name(file)).trim_start().to_owned()
        }
        _ => name.into_owned(),
    }
}
