//! Names that stand for text defined elsewhere: MLIR's aliases, and LLVM's named types, attribute groups and
//! metadata. Each definition is normalized once for the module, in time that is linear in its own text.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::expansion::Expansion;
use super::speller::{Names, Speller};
use super::{Module, Op, Piece, Span, mix};

/// The most aliases that [`Module::resolve_alias`] follows.
const MAX_ALIAS_CHAIN: usize = 16;
/// An expansion of more bytes is represented by its hash, and so differs from the same text written inline.
const MAX_EXPANSION_BYTES: usize = 16 << 10;
/// Above this many levels of aliases, [`MAX_DEEP_EXPANSION_BYTES`] is the limit instead.
const MAX_SHALLOW_HEIGHT: u32 = 4;
const MAX_DEEP_EXPANSION_BYTES: usize = 512;

/// One definition. Its index in text order is its id.
#[derive(Clone, Copy)]
pub(super) struct AliasData {
    pub name: Span,
    pub value: Span,
}

/// For each name, the ids of its definitions in text order.
pub(super) type AliasIndex = FxHashMap<Box<str>, SmallVec<u32, 1>>;

/// A definition, as a diff shows it.
#[derive(Clone, Copy, Debug)]
pub struct AliasDefinition<'m> {
    /// The 1-based line on which it starts.
    pub line: u32,
    /// The defining text.
    pub value: &'m str,
    /// A hash of `value` with its aliases expanded.
    pub content_hash: u64,
    /// Whether anything but unused definitions refers to it.
    pub is_used: bool,
}

impl Module {
    /// What an attribute or type alias such as `#map` stands for at an op; other text as it is.
    pub fn resolve_alias<'m>(&'m self, mut text: &'m str, at: Op) -> &'m str {
        for _ in 0..MAX_ALIAS_CHAIN {
            let Some(meaning) = self.alias(text, at) else { break };
            text = meaning;
        }
        text
    }

    /// The text that defines an alias at an op, if `name` is one.
    pub fn alias(&self, name: &str, at: Op) -> Option<&str> {
        // The test of its form saves hashing a long value.
        if self.syntax.is_alias_name(name) { self.find_definition(name, at) } else { None }
    }

    /// Like [`alias`](Self::alias), and also for a [`Piece::Reference`] and a [`Mention::Alias`](super::Mention).
    pub fn find_definition(&self, name: &str, at: Op) -> Option<&str> {
        let id = self.find_alias_id(name, self.span(at).start)?;
        Some(self.slice(self.data.aliases[id as usize].value))
    }

    /// Every definition, in text order.
    pub fn alias_definitions(&self) -> impl Iterator<Item = AliasDefinition<'_>> {
        let mut is_used = vec![false; self.data.aliases.len()];
        let mut pending = self.directly_used_aliases().to_vec();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_used[id as usize], true) {
                pending.extend(&self.get_expansion(id).children);
            }
        }
        self.data.aliases.iter().zip(0..).map(move |(alias, id)| AliasDefinition {
            line: self.line_at(alias.name.start),
            value: self.slice(alias.value),
            content_hash: self.get_expansion(id).hash,
            is_used: is_used[id as usize],
        })
    }

    /// The last definition of `name` before `offset`, or else the first.
    pub(super) fn find_alias_id(&self, name: &str, offset: u32) -> Option<u32> {
        let index = self.alias_index.get_or_init(|| {
            let mut index = AliasIndex::default();
            for (alias, id) in self.data.aliases.iter().zip(0..) {
                index.entry(self.slice(alias.name).into()).or_default().push(id);
            }
            index
        });
        let ids = index.get(name)?;
        let earlier_count = ids.partition_point(|&id| self.data.aliases[id as usize].name.start < offset);
        Some(ids[earlier_count.saturating_sub(1)])
    }

    /// The expansion of every definition. All are `Some`.
    pub(super) fn get_expansions(&self) -> &[Option<Expansion>] {
        self.expansions.get_or_init(|| self.expand_aliases())
    }

    pub(super) fn get_expansion(&self, id: u32) -> &Expansion {
        self.get_expansions()[id as usize].as_ref().expect("every definition is expanded")
    }

    /// Expands definitions in depth-first post-order, with an explicit stack.
    fn expand_aliases(&self) -> Vec<Option<Expansion>> {
        let count = self.data.aliases.len();
        let mut expansions = Vec::from_iter((0..count).map(|_| None));
        let mut is_entered = vec![false; count];
        // An entry has its children once it has been entered.
        let mut stack = Vec::from_iter((0..count as u32).rev().map(|id| (id, None)));
        while let Some((id, children)) = stack.pop() {
            if let Some(children) = children {
                expansions[id as usize] = Some(self.expand_alias(id, children, &expansions));
            } else if !std::mem::replace(&mut is_entered[id as usize], true) {
                let children = self.list_alias_children(id);
                stack.push((id, Some(children.clone())));
                stack.extend(children.into_iter().rev().map(|child| (child, None)));
            }
        }
        expansions
    }

    fn list_alias_children(&self, id: u32) -> SmallVec<u32, 2> {
        let alias = self.data.aliases[id as usize];
        let mut children = SmallVec::new();
        self.pieces(self.slice(alias.value), |piece, name| {
            if matches!(piece, Piece::Alias | Piece::Reference | Piece::Local) {
                children.extend(self.find_alias_id(name, alias.name.start));
            }
        });
        children
    }

    fn expand_alias(
        &self,
        id: u32,
        children: SmallVec<u32, 2>,
        expansions: &[Option<Expansion>],
    ) -> Expansion {
        let alias = self.data.aliases[id as usize];
        let mut speller = Speller::with_expansions(self, expansions);
        speller.start(alias.name.start);
        speller.append_text(self.slice(alias.value), Names::Aliases);

        let (mut height, mut is_cyclic, mut is_inlined) = (0, false, true);
        for &child in &children {
            match &expansions[child as usize] {
                Some(child) => {
                    height = height.max(child.height + 1);
                    is_cyclic |= child.is_cyclic;
                    is_inlined &= child.text.is_some();
                }
                None => is_cyclic = true,
            }
        }
        let limit = if height > MAX_SHALLOW_HEIGHT { MAX_DEEP_EXPANSION_BYTES } else { MAX_EXPANSION_BYTES };
        let text = speller.normalized_text();
        Expansion {
            hash: xxh3_64(text),
            text: (is_inlined && text.len() <= limit).then(|| text.into()),
            qualifier_length: speller.leading_qualifier_length(),
            height,
            is_cyclic,
            children,
        }
    }

    /// Hashes the graph of definitions below `roots`, with each numbered at its first visit. Unlike the hashes of
    /// their contents, this tells equal but distinct nodes apart, and covers cycles.
    pub(super) fn hash_alias_graph(&self, roots: &[u32]) -> u64 {
        let mut numbers = FxHashMap::default();
        let mut pending = Vec::from_iter(roots.iter().rev().copied());
        let mut hash = 0;
        while let Some(id) = pending.pop() {
            let next_number = numbers.len() as u64;
            let number = *numbers.entry(id).or_insert(next_number);
            hash = mix(hash, number);
            if number == next_number {
                let expansion = self.get_expansion(id);
                hash = mix(hash, expansion.hash);
                pending.extend(expansion.children.iter().rev());
            }
        }
        hash
    }
}
