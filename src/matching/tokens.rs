//! The difference between two ops, token by token.

use std::borrow::Cow;

use imara_diff::{Algorithm, Diff, InternedInput};

use super::net::has_opaque_body;
use super::{Correspondence, Side};
use crate::analysis::Document;
use crate::ir::{Definition, Module, Op, Piece, Speller, Value, hash_text, mix};

/// How deep aliases are spelt out where they differ.
const MAX_ALIAS_DEPTH: u32 = 2;

/// What happened to a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenChange {
    /// Nothing.
    Same,
    /// It is another name for the same value, block or alias.
    Renamed,
    /// Only the earlier op has it.
    Removed,
    /// Only the later op has it.
    Added,
}

/// A word, a name or a sign, with the blanks that follow it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// As the later op spells it, unless it is removed.
    pub text: String,
    /// What happened to it.
    pub change: TokenChange,
}

impl Token {
    /// Whether both ops have it, under any name.
    pub fn is_kept(&self) -> bool {
        matches!(self.change, TokenChange::Same | TokenChange::Renamed)
    }
}

/// A token, and a hash that is equal for tokens that mean the same.
type Keyed<'m> = (Cow<'m, str>, u64);

/// The tokens of two ops in one list, without locations. An opaque body is included; other regions
/// are left out. Aliases that the two ops do not share are spelt out.
pub fn token_diff(
    before: &Document,
    old: Op,
    after: &Document,
    new: Op,
    matched: &Correspondence,
) -> Vec<Token> {
    let aliases = [aliases(&before.module, old), aliases(&after.module, new)];
    let retargeted: Vec<bool> = matched.retargeted([&before.module, &after.module], old, new).collect();
    let olds = Splitter::tokens(before, old, Side::Before, matched, &aliases[1], &retargeted);
    let news = Splitter::tokens(after, new, Side::After, matched, &aliases[0], &retargeted);
    let mut input = InternedInput::default();
    input.update_before(olds.iter().map(|token| token.1));
    input.update_after(news.iter().map(|token| token.1));
    let diff = Diff::compute(Algorithm::Myers, &input);
    let (mut tokens, mut i, mut j) = (Vec::new(), 0, 0);
    while i < olds.len() || j < news.len() {
        let (text, change) = match () {
            _ if i < olds.len() && diff.is_removed(i as u32) => (&olds[i].0, TokenChange::Removed),
            _ if diff.is_added(j as u32) => (&news[j].0, TokenChange::Added),
            _ if olds[i].0.trim_end() == news[j].0.trim_end() => (&news[j].0, TokenChange::Same),
            _ => (&news[j].0, TokenChange::Renamed),
        };
        tokens.push(Token { text: text.to_string(), change });
        i += usize::from(change != TokenChange::Added);
        j += usize::from(change != TokenChange::Removed);
    }
    tokens
}

/// The hashes of what the aliases in an op stand for.
fn aliases(module: &Module, op: Op) -> Vec<u64> {
    let (mut speller, mut hashes) = (Speller::new(module), Vec::new());
    for span in module.own_spans(op) {
        module.pieces(module.slice(span), |piece, text| {
            hashes.extend(matches!(piece, Piece::Alias | Piece::Reference).then(|| speller.hash(text, op)))
        });
    }
    hashes
}

struct Splitter<'m> {
    module: &'m Module,
    op: Op,
    side: Side,
    matched: &'m Correspondence,
    shared_aliases: &'m [u64],
    speller: Speller<'m>,
    /// The operands that have not been met yet.
    operands: &'m [Value],
    /// How many successors have been, and which of all differ between the two ops.
    targets: (usize, &'m [bool]),
    tokens: Vec<Keyed<'m>>,
}

impl<'m> Splitter<'m> {
    fn tokens(
        document: &'m Document,
        op: Op,
        side: Side,
        matched: &'m Correspondence,
        shared_aliases: &'m [u64],
        retargeted: &'m [bool],
    ) -> Vec<Keyed<'m>> {
        let module = &*document.module;
        let (speller, operands) = (Speller::new(module), module.operands(op));
        let mut this = Self {
            module,
            op,
            side,
            matched,
            shared_aliases,
            speller,
            operands,
            targets: (0, retargeted),
            tokens: Vec::new(),
        };
        if has_opaque_body(document, op) {
            this.split(module.slice(module.span(op)), 0);
            return this.tokens;
        }
        for (index, span) in module.own_spans(op).enumerate() {
            this.tokens.extend((index > 0).then(|| ("{…}".into(), 0)));
            this.split(module.slice(span), 0);
        }
        this.tokens
    }

    fn split(&mut self, text: &'m str, depth: u32) {
        let module = self.module;
        module.pieces(text, |piece, text| match piece {
            Piece::Remark => {}
            Piece::Plain => self.split_plain(text),
            Piece::Local => {
                let key = self.key_of_local(text);
                self.tokens.push((text.into(), key));
            }
            Piece::Alias | Piece::Reference => {
                let key = self.speller.hash(text, self.op);
                match module
                    .find_definition(text, self.op)
                    .filter(|_| depth < MAX_ALIAS_DEPTH && !self.shared_aliases.contains(&key))
                {
                    Some(meaning) => self.split(meaning, depth + 1),
                    None => self.tokens.push((text.into(), key)),
                }
            }
            _ => self.tokens.push((text.into(), hash_text(text))),
        });
    }

    fn split_plain(&mut self, mut text: &'m str) {
        let is_word = |c: char| c.is_alphanumeric() || "_.$".contains(c);
        while let Some(first) = text.chars().next() {
            let length = match first {
                _ if first.is_whitespace() => text.len() - text.trim_start().len(),
                _ if is_word(first) => text.len() - text.trim_start_matches(is_word).len(),
                _ => first.len_utf8(),
            };
            let (token, rest) = text.split_at(length);
            match self.tokens.last_mut() {
                Some((last, _)) if first.is_whitespace() => last.to_mut().push(' '),
                _ => self.tokens.push((token.into(), hash_text(token))),
            }
            text = rest;
        }
    }

    /// An operand or a successor goes by where it came from before the pass. All other names are alike.
    fn key_of_local(&mut self, name: &str) -> u64 {
        let (met, retargeted) = self.targets;
        let label = self.module.successors(self.op).get(met).map(|&block| self.module.block_label(block));
        if label.is_some_and(|label| label == name || Some(label) == name.strip_prefix(['%', '^'])) {
            self.targets.0 += 1;
            return if retargeted.get(met) == Some(&true) { mix(4, self.side as u64) } else { 1 };
        }
        let bare = |name: &'_ str| name.split('#').next().map(str::to_owned);
        let Some((&value, rest)) = self
            .operands
            .split_first()
            .filter(|(value, _)| bare(&self.module.value_name(**value)) == bare(name))
        else {
            return 1;
        };
        self.operands = rest;
        let of_op =
            |op| if self.side == Side::Before { Some(op) } else { self.matched.counterpart(Side::After, op) };
        let of_argument =
            if self.side == Side::Before { Some(value) } else { self.matched.argument(Side::After, value) };
        match self.module.definition(value) {
            Definition::Result { op, index } => {
                mix(mix(2, index.into()), of_op(op).map_or(u64::MAX, |op| op.as_u32().into()))
            }
            _ => mix(3, of_argument.map_or(u64::MAX, |value| value.as_u32().into())),
        }
    }
}
