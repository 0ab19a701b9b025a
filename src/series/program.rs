//! The parts that a program has at one moment, and which of them a dump shows.
//!
//! Names come first. Where several parts have one name, or none, the symbols inside them decide.
//! Failing that, order does: one part goes through a whole nested pipeline before the next starts.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::Part;
use super::step::{Header, Target};
use crate::ir::{hash_text, mix};

/// A part, and the dump whose text it is in.
#[derive(Clone)]
pub(super) struct Node {
    pub part: Arc<Part>,
    pub depth: u32,
    /// The node that it is in.
    parent: usize,
    /// The first of the part's [`keys`].
    key: u64,
    /// `None` for the root that stands in until a whole module is dumped.
    pub dump: Option<usize>,
    /// The slot that a fragment has filled in its place, if one has.
    pub slot: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Program {
    /// The root, then every part before those inside it.
    pub nodes: Vec<Node>,
    /// How many nodes have each of their [`keys`], so that a search can stop at an only one.
    counts: FxHashMap<u64, usize>,
    /// The part that was dumped last.
    cursor: usize,
    /// The pass with which the dumps of that part began.
    opening_pass: Option<String>,
    /// The program's first and last steps.
    pub steps: Range<usize>,
    /// The symbols in its first dump, down to those directly inside the module.
    pub names: Vec<String>,
    /// Its first dump.
    opening: Option<Opening>,
    /// It begins where a pipeline starts again, so it is not the result of a pass on an earlier program.
    pub is_restart: bool,
    /// The part that holds a loop whose function the log has not named.
    pub placeholder: Option<Target>,
}

/// The first dump of a program.
#[derive(Clone)]
struct Opening {
    header: Arc<Header>,
    is_whole: bool,
    /// The op name of its outermost part.
    kind: String,
    /// The op name of the first part inside that.
    inner_kind: Option<String>,
}

/// A part that a dump may show.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: usize,
    /// The share of their symbols that the two have in common.
    pub likeness: f32,
    pub is_guess: bool,
}

type Symbols<'p> = FxHashSet<&'p str>;

/// The symbols inside the first of `parts`, which the others are the parts of.
fn symbols<'p>(parts: impl Iterator<Item = &'p Part>) -> Symbols<'p> {
    let of_part = |(index, part): (usize, &'p Part)| {
        part.symbol.iter().filter(move |_| index > 0).chain(&part.mentions)
    };
    parts.enumerate().flat_map(of_part).map(String::as_str).collect()
}

/// Hashes of all that names a part, and of its symbol alone.
fn keys(part: &Part) -> [u64; 2] {
    let symbol = part.symbol.as_deref().map_or(0, hash_text);
    [
        part.mentions.iter().fold(mix(symbol, hash_text(&part.kind)), |key, name| mix(key, hash_text(name))),
        symbol,
    ]
}

fn likeness(a: &Symbols<'_>, b: &Symbols<'_>) -> f32 {
    let shared = a.intersection(b).count();
    if a.is_empty() && b.is_empty() { 1.0 } else { shared as f32 / (a.len() + b.len() - shared) as f32 }
}

impl Program {
    /// A program of which nothing has been seen.
    pub fn new(step: usize, is_restart: bool) -> Self {
        let mut program = Self {
            nodes: Vec::new(),
            counts: FxHashMap::default(),
            cursor: 0,
            opening_pass: None,
            steps: step..step,
            names: Vec::new(),
            opening: None,
            is_restart,
            placeholder: None,
        };
        program.clear_parts();
        program
    }

    /// Forgets the parts, and frees their memory.
    pub fn clear_parts(&mut self) {
        self.nodes = vec![Node { part: Arc::default(), depth: 0, parent: 0, key: 0, dump: None, slot: None }];
        self.counts = FxHashMap::default();
        self.cursor = 0;
        self.opening_pass = None;
        self.placeholder = None;
    }

    /// Records a dump, if it is the program's first.
    pub fn record_opening(&mut self, header: &Arc<Header>, parts: &[Part], is_whole: bool) {
        if self.opening.is_none() {
            self.opening = Some(Opening {
                header: header.clone(),
                is_whole,
                kind: parts[0].kind.clone(),
                inner_kind: parts.get(1).map(|part| part.kind.clone()),
            });
            self.names
                .extend(parts.iter().filter(|part| part.depth <= 1).filter_map(|part| part.symbol.clone()));
        }
    }

    /// Whether a dump is from the same pass as the program's first, and of the same kind of part.
    pub fn is_opening(&self, header: &Header, parts: &[Part], is_whole: bool) -> bool {
        self.opening.as_ref().is_some_and(|opening| {
            opening.header.pass == header.pass
                && opening.header.when == header.when
                && opening.is_whole == is_whole
                && opening.kind == parts[0].kind
        })
    }

    /// Whether the program has left the dialect of the module `parts`: the ops directly inside the two share no name.
    pub fn is_lowered_from(&self, parts: &[Part]) -> bool {
        let own: FxHashSet<&str> =
            self.nodes.iter().filter(|node| node.depth == 1).map(|node| &*node.part.kind).collect();
        let kinds: FxHashSet<&str> =
            parts.iter().filter(|part| part.depth == 1).map(|part| &*part.kind).collect();
        let was_opened_so = self
            .opening
            .as_ref()
            .is_some_and(|opening| opening.inner_kind.as_deref().is_some_and(|kind| kinds.contains(kind)));
        was_opened_so && !own.is_empty() && own.is_disjoint(&kinds)
    }

    /// The dump of the whole module that the program's text starts from.
    pub fn root(&self) -> Option<usize> {
        self.nodes[0].dump
    }

    /// A node and those inside it.
    pub fn subtree(&self, node: usize) -> Range<usize> {
        if node == 0 {
            return 0..self.nodes.len();
        }
        let inside = self.nodes[node + 1..].iter().take_while(|other| other.depth > self.nodes[node].depth);
        node..node + 1 + inside.count()
    }

    /// A node and those around it, from the inside out, without the root.
    fn lineage(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent)).take_while(|&node| node > 0)
    }

    fn symbols(&self, node: usize) -> Symbols<'_> {
        symbols(self.nodes[self.subtree(node)].iter().map(|node| &*node.part))
    }

    /// How much a dumped module resembles the whole program, if enough to be it.
    pub fn likeness_of_whole(&self, parts: &[Part]) -> Option<f32> {
        let (old, new) = (self.symbols(0), symbols(parts.iter()));
        let (old_name, new_name) = (&self.nodes[0].part.symbol, &parts[0].symbol);
        let is_namesake = new_name.is_some() && old_name == new_name;
        // Programs that are compiled together share a few names, such as their device's.
        let needed = if old_name == new_name || self.root().is_none() { 3 } else { 2 };
        let fewest = old.len().min(new.len());
        let overlaps = fewest == 0 || old.intersection(&new).count() * needed > fewest;
        (is_namesake || overlaps || self.root().is_none())
            .then(|| likeness(&old, &new) + f32::from(u8::from(is_namesake)))
    }

    /// The part inside the program that a dump shows.
    pub fn find(&self, parts: &[Part], pass: Option<&str>) -> Option<Place> {
        let dumped = &parts[0];
        let own_keys = keys(dumped);
        let [twins, namesakes] = own_keys.map(|key| self.counts.get(&key).copied().unwrap_or(0));
        if namesakes == 0 {
            return None;
        }
        let mut onward = (self.cursor.max(1)..self.nodes.len()).chain(1..self.cursor);
        if twins == 1
            && let Some(node) = onward.find(|&node| self.nodes[node].key == own_keys[0])
        {
            return Some(Place {
                node,
                likeness: likeness(&symbols(parts.iter()), &self.symbols(node)),
                is_guess: false,
            });
        }
        let exact = |part: &Part| part.kind == dumped.kind && part.symbol == dumped.symbol;
        // A pass that was not printed may have lowered a function to another dialect.
        let lowered =
            |part: &Part| dumped.symbol.is_some() && part.symbol == dumped.symbol && !part.is_module;
        self.best(parts, pass, exact)
            .or_else(|| Some(Place { is_guess: true, ..self.best(parts, pass, lowered)? }))
    }

    fn best(
        &self,
        parts: &[Part],
        pass: Option<&str>,
        is_candidate: impl Fn(&Part) -> bool,
    ) -> Option<Place> {
        let inside = symbols(parts.iter());
        // The same pass again means that the next part has begun its pipeline.
        let has_moved_on = pass.is_some() && pass == self.opening_pass.as_deref();
        let around: Vec<_> = self.lineage(self.cursor).skip(usize::from(has_moved_on)).collect();
        let others =
            (self.cursor + 1..self.nodes.len()).chain(1..=self.cursor).filter(|node| !around.contains(node));
        let merit =
            |place: &Place| (place.likeness, self.nodes[place.node].part.lines.len() == parts[0].lines.len());
        let mut best = None::<Place>;
        for node in around.iter().copied().chain(others) {
            // The symbols inside a part are its own, so any rival is in the same outermost part.
            let is_settled = best.is_some_and(|best| best.likeness == 1.0) && parts.len() > 1;
            if is_settled && self.nodes[node].depth == 1 && !around.contains(&node) {
                break;
            }
            if !is_candidate(&self.nodes[node].part) {
                continue;
            }
            let place = Place { node, likeness: likeness(&inside, &self.symbols(node)), is_guess: false };
            match &mut best {
                Some(best) if place.likeness < best.likeness => {}
                Some(best) if place.likeness == best.likeness => {
                    *best =
                        Place { is_guess: true, ..if merit(&place) > merit(best) { place } else { *best } };
                }
                _ => best = Some(place),
            }
        }
        best
    }

    /// The symbol of the part that was dumped last.
    pub fn last_symbol(&self) -> Option<String> {
        self.nodes.get(self.cursor)?.part.symbol.clone()
    }

    /// Whether the last dump was of this node or of a part in it.
    pub fn is_at(&self, node: usize) -> bool {
        self.lineage(self.cursor).any(|around| around == node)
    }

    /// The module in which to put a part that was never seen: that of the last dump of its kind.
    pub fn home_for(&self, part: &Part) -> usize {
        let is_alike = self.nodes[self.cursor].part.kind == part.kind;
        self.lineage(self.cursor).nth(1).filter(|_| is_alike).unwrap_or(0)
    }

    /// Puts a dump's parts in the place of `replaced`.
    pub fn put(
        &mut self,
        replaced: Range<usize>,
        depth: u32,
        dump: usize,
        slot: Option<usize>,
        parts: Vec<Part>,
    ) {
        let node = |part: Part| Node {
            depth: depth + part.depth,
            parent: 0,
            key: keys(&part)[0],
            part: part.into(),
            dump: Some(dump),
            slot: None,
        };
        let start = replaced.start;
        parts.iter().flat_map(keys).for_each(|key| *self.counts.entry(key).or_default() += 1);
        self.splice(replaced, parts.into_iter().map(node));
        self.nodes[start].slot = slot;
    }

    fn splice(&mut self, replaced: Range<usize>, new: impl ExactSizeIterator<Item = Node>) {
        let (old_end, added) = (replaced.end, replaced.start..replaced.start + new.len());
        let old = self.nodes.splice(replaced, new).collect();
        self.uncount(old);
        if added.end != old_end {
            let shifted = self.nodes[added.end..].iter_mut().filter(|node| node.parent >= old_end);
            shifted.for_each(|node| node.parent = node.parent - old_end + added.end);
        }
        for node in added.filter(|&node| node > 0) {
            let outer =
                self.lineage(node - 1).find(|&other| self.nodes[other].depth < self.nodes[node].depth);
            self.nodes[node].parent = outer.unwrap_or(0);
        }
    }

    /// Notes that a pass has dumped a node.
    pub fn visit(&mut self, node: usize, pass: Option<&str>) {
        if std::mem::replace(&mut self.cursor, node) != node {
            self.opening_pass = pass.map(Into::into);
        }
    }

    /// Removes a node and those inside it.
    pub fn remove(&mut self, node: usize) {
        self.splice(self.subtree(node), std::iter::empty());
        self.cursor = 0;
    }

    fn uncount(&mut self, nodes: Vec<Node>) {
        for key in nodes.iter().filter(|node| node.dump.is_some()).flat_map(|node| keys(&node.part)) {
            self.counts.entry(key).and_modify(|count| *count -= 1);
        }
    }

    /// The node that a header names, looking on from the last one.
    pub fn find_named(&self, target: &Target) -> Option<usize> {
        let cursor = self.cursor.min(self.nodes.len());
        let is_named = |&node: &usize| {
            self.nodes[node].part.kind == target.kind && self.nodes[node].part.symbol == target.symbol
        };
        (0..1).chain(cursor..self.nodes.len()).chain(0..cursor).find(is_named)
    }

    /// The names from the root to a node. A part with no symbol goes by its kind and its rank.
    pub fn path(&self, node: usize) -> Vec<String> {
        let name = |node: usize| {
            let Node { part, depth, .. } = &self.nodes[node];
            let earlier = self.nodes[..node].iter().rev().take_while(|other| other.depth >= *depth);
            let is_alike = |other: &&Node| {
                other.depth == *depth && other.part.kind == part.kind && other.part.symbol.is_none()
            };
            match &part.symbol {
                Some(symbol) => format!("@{symbol}"),
                None => match earlier.filter(is_alike).count() {
                    0 => part.kind.clone(),
                    rank => format!("{}#{}", part.kind, rank + 1),
                },
            }
        };
        let mut path: Vec<_> = self.lineage(node).map(name).collect();
        path.reverse();
        path
    }
}
