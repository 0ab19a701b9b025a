//! Hashes of ops and of modules.
//!
//! Every byte of the text is hashed unless it is ignorable, so equal hashes do not depend on how much a reader
//! understood. A byte belongs to an op's own text, to a gap between the ops of a region, or to a gap between
//! top-level ops. It is ignorable only if [`Piece`](super::Piece) or [`Builder::ignore`](super::Builder::ignore)
//! says so. `docs/matching.md` has the list.

use super::speller::{AliasUses, Names, Speller};
use super::{Block, Definition, EntityRef, Mention, Module, Op, Region, Span, Value, hash_text, mix};
use crate::task::{Cancellation, Cancelled};

/// The index of a block that is named and never defined, and the hash of anything outside a hashed body.
const EXTERNAL: u32 = u32::MAX;

/// A hash of an op or a module. Ops are matched by its outline alone, and then compared by all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest {
    /// Of the text and the wiring.
    outline: u64,
    /// Of the definitions of references, and of undecoded bytes.
    details: u64,
}

impl Digest {
    /// Whether both have the same ops at the same handles, apart from definitions and undecoded bytes.
    pub fn has_same_outline(self, other: Self) -> bool {
        self.outline == other.outline
    }

    fn of_text(speller: &Speller<'_>) -> Self {
        Self { outline: speller.finish(), details: speller.reference_hash }
    }

    fn add_details(&mut self, other: Self) {
        if other.details != 0 {
            self.details = mix(self.details, other.details);
        }
    }
}

struct OpHashes {
    own: Digest,
    /// Of the gap between the op and the next one in its region, or 0.
    following_gap: u64,
    names_symbol: bool,
}

pub(super) struct Fingerprints {
    ops: Vec<OpHashes>,
    /// For each block, its index in its region.
    block_indices: Vec<u32>,
    used_aliases: Vec<u32>,
    top_level_gaps: Digest,
    module: Digest,
}

impl Module {
    /// The ranges of an op's span that lie outside its regions.
    pub fn own_spans(&self, op: Op) -> impl Iterator<Item = Span> + Clone {
        let (span, regions) =
            (self.span(op), self.regions(op).iter().map(|&region| self.region_span(region)));
        let starts = std::iter::once(span.start).chain(regions.clone().map(|region| region.end));
        let ends = regions.map(|region| region.start).chain([span.end]);
        starts.zip(ends).map(|(start, end)| Span { start, end: end.max(start) })
    }

    /// A hash of the op's name, attributes and types, and of the text before the first and after the last op of
    /// each of its regions. Its operands, the ops in it, and the details of its [`Digest`] do not count.
    pub fn fingerprint(&self, op: Op) -> u64 {
        self.op_digest(op).outline
    }

    /// The op's [`fingerprint`](Self::fingerprint), with the definitions that it refers to and its undecoded bytes.
    pub fn op_digest(&self, op: Op) -> Digest {
        self.get_fingerprints().ops[op.index()].own
    }

    /// A hash of the text between the ops directly in `op`, in any order: block headers, and skipped lines.
    pub fn gap_fingerprint(&self, op: Op) -> u64 {
        let ops = &self.get_fingerprints().ops;
        self.children(op).fold(0, |sum: u64, child| sum.wrapping_add(ops[child.index()].following_gap))
    }

    /// Whether the op's own text defines a symbol or refers to one.
    pub fn names_symbol(&self, op: Op) -> bool {
        self.get_fingerprints().ops[op.index()].names_symbol
    }

    /// The index of a block in its region; `u32::MAX` for a block that the text does not define.
    pub fn block_index(&self, block: Block) -> u32 {
        self.get_fingerprints().block_indices[block.index()]
    }

    /// A hash of all that is inside an op: the ops, their order and their wiring. All values from outside have
    /// the same hash.
    pub fn body_fingerprint(&self, op: Op) -> u64 {
        let wiring = Wiring { module: self, fingerprints: self.get_fingerprints(), root: Some(op) };
        self.descendants(op).fold(0, |hash, inner| wiring.add_op(hash, inner))
    }

    fn digest(&self) -> Digest {
        self.get_fingerprints().module
    }

    /// The digest of the whole module. It stops early once `cancellation` is triggered.
    pub fn digest_with(&self, cancellation: &Cancellation) -> Result<Digest, Cancelled> {
        if self.fingerprints.get().is_none() {
            _ = self.fingerprints.set(self.compute_fingerprints(cancellation)?);
        }
        Ok(self.digest())
    }

    /// A hash of all that is not ignorable. Modules that share it have the same ops at the same handles.
    pub fn whole_fingerprint(&self) -> u64 {
        let digest = self.digest();
        mix(digest.outline, digest.details)
    }

    /// The digest of the text that belongs to no op, such as a target triple or a resource section.
    pub fn top_level_digest(&self) -> Digest {
        self.get_fingerprints().top_level_gaps
    }

    /// The lines that count towards [`top_level_digest`](Self::top_level_digest): each one's number and hash.
    pub fn top_level_lines(&self) -> Vec<(u32, u64)> {
        let (mut speller, mut lines) = (Speller::new(self), Vec::new());
        for gap in self.list_top_level_gaps() {
            for line in self.line_at(gap.start)..=self.line_at(gap.end) {
                let span = self.line_span(line);
                speller.start(gap.start);
                let overlap = Span { start: span.start.max(gap.start), end: span.end.min(gap.end) };
                speller.append_span(overlap, Names::Verbatim);
                if speller.finish() != 0 {
                    lines.push((line, speller.finish() ^ speller.reference_hash));
                }
            }
        }
        lines
    }

    pub(super) fn directly_used_aliases(&self) -> &[u32] {
        &self.get_fingerprints().used_aliases
    }

    fn get_fingerprints(&self) -> &Fingerprints {
        self.fingerprints
            .get_or_init(|| Cancellation::run_to_completion(|flag| self.compute_fingerprints(flag)))
    }

    fn compute_fingerprints(&self, cancellation: &Cancellation) -> Result<Fingerprints, Cancelled> {
        let mut speller = Speller::new(self);
        speller.alias_uses = Some(AliasUses::default());
        let name_hashes: Vec<_> = self.names().map(|name| hash_text(self.name_text(name))).collect();
        let mut ops = Vec::with_capacity(self.op_count());
        let mut module = Digest::default();
        for op in self.ops() {
            cancellation.check()?;
            let mut own = self.hash_own_text(op, name_hashes[self.name_id(op).index()], &mut speller);
            let names_symbol = speller.has_symbol;
            if let Some(part) = self.undecoded_part(op) {
                own.details = mix(own.details, part.content_hash);
            }
            let gap = self.find_following_gap(op);
            speller.start(gap.start);
            speller.append_span(gap, Names::Verbatim);
            let gap = Digest::of_text(&speller);
            module.details = mix(module.details, own.details);
            module.add_details(gap);
            ops.push(OpHashes { own, following_gap: gap.outline, names_symbol });
        }

        speller.start(0);
        for gap in self.list_top_level_gaps() {
            speller.append_span(gap, Names::Verbatim);
        }
        let top_level_gaps = Digest::of_text(&speller);
        module.add_details(top_level_gaps);
        for part in self.undecoded_parts().iter().take_while(|part| part.op.is_none()) {
            module.details = mix(module.details, part.content_hash);
        }
        let alias_uses = speller.alias_uses.unwrap_or_default();
        module.details = mix(module.details, self.hash_alias_graph(&alias_uses.by_identity));

        let block_indices = self.index_blocks();
        let mut fingerprints =
            Fingerprints { ops, block_indices, used_aliases: alias_uses.all, top_level_gaps, module };
        let wiring = Wiring { module: self, fingerprints: &fingerprints, root: None };
        let mut outline = top_level_gaps.outline;
        for op in self.ops() {
            cancellation.check()?;
            outline = wiring.add_op(outline, op);
        }
        fingerprints.module.outline = outline;
        Ok(fingerprints)
    }

    fn hash_own_text(&self, op: Op, name_hash: u64, speller: &mut Speller<'_>) -> Digest {
        // Hashed first, because each pair restarts the speller.
        let (mut pair_sum, mut has_symbol) = (0u64, false);
        for pair in self.phi_pairs(op) {
            pair_sum = pair_sum.wrapping_add(speller.hash(self.slice(pair.value), op));
            has_symbol |= speller.has_symbol;
        }
        speller.start(self.span(op).start);
        for (index, span) in self.own_spans(op).enumerate() {
            speller.append_span(if index == 0 { self.skip_op_name(op, span) } else { span }, Names::Ignored);
        }
        has_symbol |= speller.has_symbol;
        for &region in self.regions(op) {
            for gap in self.find_outer_gaps(region) {
                speller.append_span(gap, Names::Verbatim);
            }
        }
        for mention in self.mentions(op) {
            match mention {
                Mention::Alias(name) => speller.append_alias(self.slice(name)),
                Mention::Text(text) => speller.append_text(self.slice(text), Names::Verbatim),
                Mention::Index(index) => speller.append_hash(index.into()),
                Mention::Value(_) | Mention::Block(_) | Mention::Op(_) => speller.append_hash(u64::MAX),
            }
        }
        speller.has_symbol = has_symbol;
        let text = Digest::of_text(speller);
        let head = name_hash.wrapping_add(self.results(op).len() as u64) ^ pair_sum;
        Digest { outline: mix(head, text.outline), ..text }
    }

    /// `span` without the names of the op's results and its own name, which may be written without its dialect.
    fn skip_op_name(&self, op: Op, span: Span) -> Span {
        let text = self.slice(span);
        let is_separator = |c: char| c.is_whitespace() || c.is_ascii_digit() || matches!(c, ',' | ':' | '=');
        let mut rest = text;
        for result in self.results(op) {
            let name = self.value_span(result);
            if name.start as usize == span.end as usize - rest.len()
                && name.end <= span.end
                && !name.is_empty()
            {
                rest = rest[name.range().len()..].trim_start_matches(is_separator);
            }
        }
        let (name, word) = (self.name(op), rest.strip_prefix('"').unwrap_or(rest));
        let after_name = word.strip_prefix(name).or_else(|| word.strip_prefix(name.split_once('.')?.1));
        Span { start: span.end - after_name.unwrap_or(text).len() as u32, end: span.end }
    }

    /// The text before the first op of a region, and after its last.
    fn find_outer_gaps(&self, region: Region) -> [Span; 2] {
        let (span, blocks) = (self.region_span(region), self.blocks(region));
        let first = blocks.iter().find_map(|&block| self.block_ops(block).next());
        let last = blocks.iter().rev().find_map(|&block| self.last_op(block));
        let head_end = first.map_or(span.end, |op| self.span(op).start.min(span.end));
        let tail_start = last.map_or(span.end, |op| self.span(op).end.max(span.start));
        [Span { start: span.start, end: head_end }, Span { start: tail_start, end: span.end }]
    }

    /// The text between an op and the next one in its region; empty if it is the last, or at the top level.
    fn find_following_gap(&self, op: Op) -> Span {
        let get_region = |op: Op| self.block(op).map(|block| self.block_region(block));
        let next = Op::new(op.index() + 1 + self.descendants(op).len());
        match get_region(op) {
            Some(region) if next.index() < self.op_count() && get_region(next) == Some(region) => {
                let start = self.span(op).end.max(self.region_span(region).start);
                Span { start, end: self.span(next).start }
            }
            _ => Span::default(),
        }
    }

    fn list_top_level_gaps(&self) -> Vec<Span> {
        let (mut gaps, mut start) = (Vec::new(), 0);
        for span in self.top_level().map(|op| self.span(op)) {
            if start < span.start {
                gaps.push(Span { start, end: span.start });
            }
            start = start.max(span.end);
        }
        gaps.push(Span::new(start as usize, self.text().len()));
        gaps
    }

    fn index_blocks(&self) -> Vec<u32> {
        let mut indices = vec![EXTERNAL; self.block_count()];
        for region in self.data.regions.values() {
            for (block, index) in region.blocks.iter().zip(0..) {
                indices[block.index()] = index;
            }
        }
        indices
    }
}

/// Hashes the references between ops. Handles count by their distance, so that a body has the same hash at any
/// position in any module.
struct Wiring<'m> {
    module: &'m Module,
    fingerprints: &'m Fingerprints,
    /// The op whose body is hashed, or `None` for the module.
    root: Option<Op>,
}

impl Wiring<'_> {
    fn add_op(&self, mut hash: u64, op: Op) -> u64 {
        let (module, hashes) = (self.module, &self.fingerprints.ops[op.index()]);
        hash = mix(mix(hash, hashes.own.outline), hashes.following_gap ^ module.descendants(op).len() as u64);
        if let Some(block) = module.block(op).filter(|&block| module.block_ops(block).next() == Some(op)) {
            hash = mix(hash, self.hash_block(op, block));
        }
        let pairs = module.phi_pairs(op);
        if pairs.len() > 0 {
            let (mut speller, mut sum) = (Speller::new(module), 0u64);
            for pair in pairs {
                let block = match pair.block {
                    Some(block) => self.hash_block(op, block),
                    None => hash_text(module.slice(pair.label)),
                };
                let value = match module.phi_operand(op, pair) {
                    Some(operand) => self.hash_value(op, operand),
                    None => speller.hash(module.slice(pair.value), op),
                };
                sum = sum.wrapping_add(mix(block, value));
            }
            hash = mix(hash, sum);
        } else {
            for &operand in module.operands(op) {
                hash = mix(hash, self.hash_value(op, operand));
            }
        }
        for &block in module.successors(op) {
            hash = mix(hash, self.hash_block(op, block));
        }
        for mention in module.mentions(op) {
            match mention {
                Mention::Value(value) => hash = mix(hash, self.hash_value(op, value)),
                Mention::Block(block) => hash = mix(hash, self.hash_block(op, block)),
                Mention::Op(other) => hash = mix(hash, self.hash_op(op, other)),
                Mention::Alias(_) | Mention::Text(_) | Mention::Index(_) => {}
            }
        }
        hash
    }

    fn is_inside(&self, op: Op) -> bool {
        self.root.is_none_or(|root| op == root || self.module.contains(root, op))
    }

    fn hash_op(&self, user: Op, op: Op) -> u64 {
        if self.is_inside(op) {
            u64::from(user.as_u32().wrapping_sub(op.as_u32())) << 32
        } else {
            EXTERNAL.into()
        }
    }

    fn hash_block(&self, user: Op, block: Block) -> u64 {
        let (module, index) = (self.module, self.fingerprints.block_indices[block.index()]);
        if index == EXTERNAL {
            return hash_text(module.block_label(block));
        }
        let owner = module.block_owner(block);
        let first_region = module.regions(owner).first().map_or(0, |region| region.as_u32());
        let region_distance = module.block_region(block).as_u32().wrapping_sub(first_region);
        mix(self.hash_op(user, owner) | u64::from(index), region_distance.into())
    }

    fn hash_value(&self, user: Op, value: Value) -> u64 {
        match self.module.definition(value) {
            Definition::Result { op, index } => self.hash_op(user, op) | u64::from(index),
            Definition::Argument { block, index } if self.is_inside(self.module.block_owner(block)) => {
                mix(self.hash_block(user, block), index.into())
            }
            Definition::Argument { .. } => EXTERNAL.into(),
            // Its name is all that identifies it.
            Definition::Undefined => hash_text(&self.module.value_name(value)),
        }
    }
}
