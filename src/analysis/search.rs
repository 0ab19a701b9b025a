//! Queries such as `op:dot_general type:f32 -loc:/layer[0-3]\b/`.

use std::str::FromStr;

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::Document;
use super::hierarchy::Item;
use crate::ir::{EntityRef, Loc, Location, Module, Op, Value, clip};
use crate::profile::nearest;
use crate::task::{Cancellation, Cancelled};

/// How deep nested locations are searched.
const MAX_DEPTH: u32 = 64;
/// How much of an attribute's value is searched.
const MAX_VALUE: usize = 512;
/// How much of a term an error message quotes.
const MAX_QUOTED_CHARS: usize = 40;

/// How many items are searched between two checks for cancellation.
const CHUNK_LENGTH: usize = 2048;

/// What a term looks at, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Field {
    Op,
    Label,
    Name,
    Loc,
    Type,
    Any,
    Attr,
}

const FIELDS: [(&str, Field); 6] = [
    ("op", Field::Op),
    ("label", Field::Label),
    ("name", Field::Name),
    ("loc", Field::Loc),
    ("type", Field::Type),
    ("attr", Field::Attr),
];

#[derive(Clone, Debug)]
struct Term {
    field: Field,
    pattern: Regex,
    is_negated: bool,
}

/// Terms that must all hold.
///
/// A term is text, `"text with spaces"` or `/a regex/`, after an optional `-` and one of `op:`, `label:`,
/// `name:`, `loc:`, `type:` or `attr:`. Case is ignored. Text that ends in a digit does not match before
/// another digit, so `layer7` finds no `layer70`.
#[derive(Clone, Debug)]
pub struct Query {
    terms: Vec<Term>,
}

/// Why a text is no query.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    /// A term starts with a word and a colon, and the word is no key.
    #[error(
        "unknown key `{key}:`; {}, or quote the term to search for its text",
        nearest.map_or("use op, label, name, loc, type or attr".into(), |key| format!("use `{key}:`"))
    )]
    UnknownKey {
        /// The word.
        key: String,
        /// The key that it is most likely a misspelling of.
        nearest: Option<&'static str>,
    },
    /// A regular expression cannot be compiled.
    #[error("invalid regular expression `{pattern}`: {reason}")]
    InvalidRegex {
        /// The start of the expression.
        pattern: String,
        /// What is wrong with it.
        reason: String,
    },
}

/// Splits the key off the term that `text` starts with. `std::vector` and `model.py:40` have none.
fn split_key(text: &str) -> Result<(Field, &str), QueryError> {
    let after_word = text.trim_start_matches(|character: char| character.is_ascii_alphabetic());
    let word = &text[..text.len() - after_word.len()];
    let Some(rest) = after_word.strip_prefix(':') else { return Ok((Field::Any, text)) };
    match FIELDS.iter().find(|&&(key, _)| key == word) {
        Some(&(_, field)) => Ok((field, rest)),
        None if word.is_empty() || rest.starts_with(':') => Ok((Field::Any, text)),
        None => {
            let key = clip(word, MAX_QUOTED_CHARS).into_owned();
            Err(QueryError::UnknownKey { nearest: nearest(&key, FIELDS.iter().map(|&(key, _)| key)), key })
        }
    }
}

fn compile_pattern(pattern: &str) -> Result<Regex, QueryError> {
    RegexBuilder::new(pattern).case_insensitive(true).build().map_err(|cause| {
        // The lines before the last repeat the pattern.
        let message = cause.to_string();
        let reason = message.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
        QueryError::InvalidRegex { pattern: clip(pattern, MAX_QUOTED_CHARS).into_owned(), reason }
    })
}

impl FromStr for Query {
    type Err = QueryError;

    fn from_str(mut rest: &str) -> Result<Self, Self::Err> {
        let mut terms = Vec::new();
        while let Some(start) = rest.find(|c: char| !c.is_whitespace()) {
            rest = &rest[start..];
            let is_negated = rest
                .strip_prefix('-')
                .is_some_and(|after| after.starts_with(|c: char| !c.is_ascii_digit() && c != ' '));
            rest = &rest[usize::from(is_negated)..];
            let (field, text) = split_key(rest)?;
            let enclosed = |mark: char| {
                let inner = text.strip_prefix(mark)?;
                let is_last =
                    |&(at, _): &(usize, &str)| inner[at + 1..].chars().next().is_none_or(char::is_whitespace);
                inner.match_indices(mark).find(is_last).map(|(at, _)| (&inner[..at], &inner[at + 1..]))
            };
            let pattern;
            (pattern, rest) =
                enclosed('/').map(|(regex, rest)| (regex.to_owned(), rest)).unwrap_or_else(|| {
                    let word = || text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
                    let (word, rest) = enclosed('"').unwrap_or_else(word);
                    let ending =
                        if word.ends_with(|c: char| c.is_ascii_digit()) { "(?:[^0-9]|$)" } else { "" };
                    // Nodes write shapes with `×`, and people type what they see.
                    (regex::escape(&word.replace('×', "x")) + ending, rest)
                });
            terms.push(Term { field, pattern: compile_pattern(&pattern)?, is_negated });
        }
        terms.sort_by_key(|term| term.field);
        Ok(Self { terms })
    }
}

impl Query {
    /// The ops that match, in text order. A query with no terms matches none.
    pub fn ops(&self, document: &Document) -> Vec<Op> {
        self.items(document).into_iter().filter_map(Item::op).collect()
    }

    /// The ops that match, in text order, and then the arguments that do.
    pub fn items(&self, document: &Document) -> Vec<Item> {
        Cancellation::run_to_completion(|cancellation| self.find_items(document, cancellation))
    }

    /// Like [`items`](Self::items), and stops once `cancellation` is triggered.
    pub fn find_items(
        &self,
        document: &Document,
        cancellation: &Cancellation,
    ) -> Result<Vec<Item>, Cancelled> {
        if self.terms.is_empty() {
            return Ok(Vec::new());
        }
        let module = &*document.module;
        let arguments = (0..module.block_count()).flat_map(|block| module.arguments(EntityRef::new(block)));
        let mut items: Vec<Item> =
            module.ops().map(Item::Op).chain(arguments.map(|&value| Item::Argument(value))).collect();
        for term in &self.terms {
            let matcher = Matcher::new(term, document, cancellation)?;
            let filter_chunk = |pattern: &mut Regex, chunk: &[Item]| {
                cancellation.check()?;
                let kept = chunk.iter().filter(|&&item| matcher.holds(pattern, item) != term.is_negated);
                Ok(kept.copied().collect::<Vec<Item>>())
            };
            // A regex shared between threads takes a lock for each match, so each gets a clone.
            let chunks = items.par_chunks(CHUNK_LENGTH).map_with(term.pattern.clone(), filter_chunk);
            items = chunks.collect::<Result<Vec<_>, Cancelled>>()?.concat();
        }
        Ok(items)
    }
}

struct Matcher<'d> {
    document: &'d Document,
    field: Field,
    /// Whether each op name and each location matches.
    names: Vec<bool>,
    locs: Vec<bool>,
}

impl<'d> Matcher<'d> {
    fn new(term: &Term, document: &'d Document, cancellation: &Cancellation) -> Result<Self, Cancelled> {
        let module = &*document.module;
        let names = module.names().map(|name| term.pattern.is_match(module.name_text(name))).collect();
        let locs = if matches!(term.field, Field::Loc | Field::Any) {
            matching_locs(module, &term.pattern, cancellation)?
        } else {
            Vec::new()
        };
        Ok(Self { document, field: term.field, names, locs })
    }

    fn holds(&self, pattern: &Regex, item: Item) -> bool {
        let Document { module, meanings } = self.document;
        let at = |loc: Option<Loc>| loc.is_some_and(|loc| self.locs[loc.index()]);
        let named = |value: Value| pattern.is_match(&module.value_name(value));
        let typed = |value: Value| pattern.is_match(&meanings.type_of(module, value));
        let labelled = |op: Op| meanings.label(op).is_some_and(|label| pattern.is_match(label));
        match (self.field, item) {
            (Field::Op, Item::Op(op)) => self.names[module.name_id(op).index()],
            (Field::Label, Item::Op(op)) => labelled(op),
            (Field::Name, Item::Op(op)) => module.results(op).any(named),
            (Field::Loc, Item::Op(op)) => at(module.loc(op)),
            (Field::Type, Item::Op(op)) if module.results(op).len() > 0 => module.results(op).any(typed),
            (Field::Type, Item::Op(op)) => module.operands(op).iter().copied().any(typed),
            (Field::Attr, Item::Op(op)) => module.attributes(op).iter().any(|attribute| {
                let value = module.resolve_alias(attribute.value, op);
                pattern
                    .is_match(&[attribute.key, "=", &value[..value.floor_char_boundary(MAX_VALUE)]].concat())
            }),
            (Field::Any, Item::Op(op)) => {
                self.names[module.name_id(op).index()]
                    || at(module.loc(op))
                    || labelled(op)
                    || searchable_text(module, op).any(|text| pattern.is_match(text))
            }
            (Field::Name, Item::Argument(value)) => named(value),
            (Field::Type, Item::Argument(value)) => typed(value),
            (Field::Loc, Item::Argument(value)) => at(module.value_loc(value)),
            (Field::Any, Item::Argument(value)) => {
                named(value) || typed(value) || at(module.value_loc(value))
            }
            _ => false,
        }
    }
}

/// An op's text outside its regions and its weights, whose hex digits would spell all manner of words.
/// A function's arguments are items of their own, so it goes by its name.
fn searchable_text(module: &Module, op: Op) -> impl Iterator<Item = &str> {
    let name = module.symbol(op).filter(|_| !module.regions(op).is_empty());
    let stretches = module.own_spans(op).filter(move |_| name.is_none()).flat_map(|span| {
        let text = module.slice(span);
        match (text.len() > MAX_VALUE).then(|| text.split_once("\"0x")).flatten() {
            Some((head, rest)) => [head, rest.rsplit('"').next().unwrap_or("")],
            None => [text, ""],
        }
    });
    name.into_iter().chain(stretches).filter(|text| !text.is_empty())
}

/// Whether any name or file position in each location matches.
fn matching_locs(
    module: &Module,
    pattern: &Regex,
    cancellation: &Cancellation,
) -> Result<Vec<bool>, Cancelled> {
    fn settle(module: &Module, loc: Loc, depth: u32, matches: &mut [bool], is_settled: &mut [bool]) -> bool {
        if !std::mem::replace(&mut is_settled[loc.index()], true)
            && !matches[loc.index()]
            && depth < MAX_DEPTH
        {
            let mut inner = |part: Loc| settle(module, part, depth + 1, matches, is_settled);
            matches[loc.index()] = match module.location(loc) {
                Location::Name { child, .. } => child.is_some_and(inner),
                Location::CallSite { callee, caller } => inner(callee) || inner(caller),
                Location::Fused(parts) => parts.iter().copied().any(inner),
                _ => false,
            };
        }
        matches[loc.index()]
    }
    let matches_own_text = |pattern: &Regex, loc: usize| match module.location(Loc::new(loc)) {
        Location::Name { name, .. } => pattern.is_match(name),
        Location::File { file, line, column } => pattern.is_match(&format!("{file}:{line}:{column}")),
        _ => false,
    };
    let mut matches = vec![false; module.loc_count()];
    let chunks = matches.par_chunks_mut(CHUNK_LENGTH).enumerate();
    chunks.try_for_each_with(pattern.clone(), |pattern, (chunk_index, chunk)| {
        cancellation.check()?;
        for (loc, is_match) in (chunk_index * CHUNK_LENGTH..).zip(chunk) {
            *is_match = matches_own_text(pattern, loc);
        }
        Ok(())
    })?;
    let mut is_settled = vec![false; matches.len()];
    (0..matches.len()).for_each(|loc| _ = settle(module, Loc::new(loc), 0, &mut matches, &mut is_settled));
    Ok(matches)
}
