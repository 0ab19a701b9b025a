//! Copies text out of a module, and gathers the symbols, aliases and resources that it refers to.

use std::collections::BTreeMap;

use anyhow::ensure;
use rustc_hash::{FxHashMap, FxHashSet};

use super::undecoded::ensure_ops_decoded;
use super::{MODULE, get_dialect};
use crate::analysis::Document;
use crate::formats::mlir::{TokenKind, tokens};
use crate::ir::{Module, Op, Piece};

const RESOURCE: &str = "dense_resource<";
/// Replaces a location that is an attribute's value. It is fused, because some attributes accept no other kind.
const EMPTY_LOCATION: &str = "loc(fused<unit>[unknown])";

/// The text of everything that the copied text refers to.
pub struct Definitions {
    pub symbols: String,
    pub aliases: String,
    pub resources: String,
}

pub struct Closure<'m> {
    document: &'m Document,
    module: &'m Module,
    /// The symbols that can be seen from where the text was.
    visible: FxHashMap<&'m str, Op>,
    /// What is needed. Text order has each alias before its uses, so they go by where their text is.
    symbols: BTreeMap<Op, String>,
    aliases: BTreeMap<*const u8, String>,
    resources: FxHashSet<String>,
    pending: Vec<Need<'m>>,
}

enum Need<'m> {
    Symbol(Op),
    /// A name, its meaning, and an op that uses it.
    Alias(String, &'m str, Op),
}

impl<'m> Closure<'m> {
    /// For text from inside `home`.
    pub fn new(document: &'m Document, home: Op) -> Self {
        let module = &*document.module;
        let tables: Vec<Op> = module.ancestors(home).collect();
        let outside_in = module.top_level().chain(tables.iter().rev().flat_map(|&op| module.children(op)));
        let visible =
            outside_in.filter(|op| !tables.contains(op)).filter_map(|op| Some((module.symbol(op)?, op)));
        let (symbols, aliases, resources, pending) = Default::default();
        Self { document, module, visible: visible.collect(), symbols, aliases, resources, pending }
    }

    /// A name that no symbol of the module has.
    pub fn unused_symbol(&self, stem: &str) -> String {
        let mut names = std::iter::once(stem.to_owned()).chain((1..).map(|n| format!("{stem}_{n}")));
        names.find(|name| !self.visible.contains_key(&**name)).expect("there is no end of names")
    }

    /// A copy of some text of the op `at`.
    pub fn take(&mut self, text: &str, at: Op) -> String {
        let mut copy = String::new();
        self.copy(text, at, &FxHashMap::default(), &mut copy);
        copy
    }

    /// Adds some text of the op `at` to `out`, with values renamed, and without locations and comments.
    pub fn copy(&mut self, text: &str, at: Op, renames: &FxHashMap<String, String>, out: &mut String) {
        let (module, mut offset) = (self.module, 0);
        let first_token =
            |from: usize| tokens(&text[from..]).next().map_or("", |(_, range)| &text[from..][range]);
        // The bracket depth inside a debug information attribute, or `None` outside one.
        let mut debug_info_depth = None;
        module.pieces(text, |piece, mut part| {
            let start = offset;
            offset += part.len();
            match piece {
                Piece::Qualifier if part.contains(".di_") => debug_info_depth = debug_info_depth.or(Some(0)),
                Piece::Plain => {
                    debug_info_depth = debug_info_depth.and_then(|depth| track_depth(depth, part))
                }
                Piece::Literal if debug_info_depth.is_some() && part.contains(['/', '\\']) => part = "\"\"",
                Piece::Alias if part.starts_with("#loc") && module.alias(part, at).is_none() => {
                    part = EMPTY_LOCATION;
                }
                // After `=`, a location is an attribute's value.
                Piece::Remark if out.ends_with('=') && part.starts_with(" loc(") => {
                    out.push(' ');
                    part = EMPTY_LOCATION;
                }
                Piece::Remark => return,
                Piece::Local => part = renames.get(part).map_or(part, String::as_str),
                Piece::Symbol => {
                    let name = first_token(start).trim_start_matches('@').trim_matches('"');
                    let op = self.visible.get(name).copied().filter(|op| !self.symbols.contains_key(op));
                    self.symbols.extend(op.map(|op| (op, String::new())));
                    self.pending.extend(op.map(Need::Symbol));
                }
                Piece::Alias => {
                    let meaning =
                        module.alias(part, at).filter(|text| !self.aliases.contains_key(&text.as_ptr()));
                    self.aliases.extend(meaning.map(|text| (text.as_ptr(), String::new())));
                    self.pending.extend(meaning.map(|text| Need::Alias(part.to_owned(), text, at)));
                }
                _ => {}
            }
            out.push_str(part);
        });
        let keys = text.match_indices(RESOURCE).map(|(at, _)| first_token(at + RESOURCE.len()).to_owned());
        self.resources.extend(keys);
    }

    /// Copies the definitions of the symbols and aliases referred to so far, transitively.
    pub fn copy_definitions(&mut self) -> anyhow::Result<()> {
        let module = self.module;
        while let Some(need) = self.pending.pop() {
            match need {
                Need::Symbol(op) => {
                    ensure_symbol_is_movable(self.document, op)?;
                    ensure_ops_decoded(module, &[op])?;
                    let text = format!("  {}\n", self.take(module.slice(module.span(op)), op));
                    self.symbols.insert(op, text);
                }
                Need::Alias(name, meaning, at) => {
                    let text = format!("{name} = {}\n", self.take(meaning, at));
                    self.aliases.insert(meaning.as_ptr(), text);
                }
            }
        }
        Ok(())
    }

    /// The definitions that [`copy_definitions`](Self::copy_definitions) has copied.
    pub fn list_definitions(&self) -> impl Iterator<Item = &str> {
        self.symbols.values().chain(self.aliases.values()).map(String::as_str)
    }

    /// The definitions of all symbols, aliases and resources referred to.
    pub fn finish(mut self) -> anyhow::Result<Definitions> {
        self.copy_definitions()?;
        Ok(Definitions {
            resources: self.blobs(),
            symbols: self.symbols.into_values().collect(),
            aliases: self.aliases.into_values().collect(),
        })
    }

    fn blobs(&self) -> String {
        let section = (!self.resources.is_empty()).then(|| self.module.text().rsplit_once("{-#")).flatten();
        let section = section.map_or("", |(_, section)| section);
        let words: Vec<_> = tokens(section).map(|(kind, range)| (kind, &section[range])).collect();
        let entry = |words: &[(TokenKind, &str)]| match *words {
            [(_, key), (_, ":"), (TokenKind::String, blob)] if self.resources.contains(key) => {
                Some(format!("      {key}: {blob}"))
            }
            _ => None,
        };
        match words.windows(3).filter_map(entry).collect::<Vec<_>>().join(",\n") {
            entries if entries.is_empty() => entries,
            entries => {
                format!("\n{{-#\n  dialect_resources: {{\n    builtin: {{\n{entries}\n    }}\n  }}\n#-}}\n")
            }
        }
    }
}

/// The angle bracket depth after `text`, or `None` if it returns to zero.
fn track_depth(mut depth: usize, text: &str) -> Option<usize> {
    for byte in text.bytes() {
        match byte {
            b'<' => depth += 1,
            b'>' if depth <= 1 => return None,
            b'>' => depth -= 1,
            _ => {}
        }
    }
    Some(depth)
}

/// Fails if no profile rule describes the definition `op`, and it is in a container of its own dialect, which it may
/// require as its parent.
fn ensure_symbol_is_movable(document: &Document, op: Op) -> anyhow::Result<()> {
    let Document { module, meanings } = document;
    let Some(parent) = module.parent(op) else { return Ok(()) };
    ensure!(
        module.name(parent) == MODULE
            || meanings.rules(op).next().is_some()
            || get_dialect(module, op) != get_dialect(module, parent),
        "cannot extract the selection: it refers to the `{}` on line {}, which may require its parent `{}`; \
         export the selection as .txt instead",
        module.name(op),
        module.line(op),
        module.name(parent)
    );
    Ok(())
}
