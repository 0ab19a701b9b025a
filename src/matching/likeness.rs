//! How alike two ops are that do not read the same: by name, purpose, shape and location.

use rustc_hash::FxHashMap;

use super::net::{NONE, Net, has_opaque_body, written};
use super::pairing::Pairing;
use super::spread::MAX_NEIGHBOURS;
use crate::ir::{Op, Shape, hash_text, mix};
use crate::task::Cancelled;

/// How many ops of a body lend it their names.
const MAX_BODY: usize = 32;
/// The categories of op that keep their identity when they are fused with others or wrapped.
const DOMINANT: [&str; 2] = ["matmul", "reduction"];
/// The profile categories of loads and stores, and of ops that only select or rearrange elements.
const MEMORY_CATEGORY: &str = "memory";
pub(super) const SHAPE_CATEGORY: &str = "shape";
/// `multiply`, `mulf` and `muli` share this many letters.
const STEM: usize = 3;

/// Hashes of what can survive a rewrite. 0 is for what is not known.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    name: u64,
    mnemonic: u64,
    category: u64,
    is_dominant: bool,
    /// Whether it reads or allocates memory, and has a result.
    is_load: bool,
    /// Whether it selects a part of its first operand.
    is_projection: bool,
    /// A set of the stems of the words in its name and label and in the names in its body.
    stems: u64,
    /// The last op of its body that computes.
    outcome: u64,
    /// Of the value that it gives or the buffer that it writes.
    pub ty: u64,
    dims: u64,
    size: u64,
    /// The size of its first operand.
    input_size: u64,
}

/// The traits of the nodes that had no match when it was made.
pub(super) struct TraitTable([Vec<Traits>; 2]);

/// One bit of a set of 64.
pub(super) fn bit(hash: u64) -> u64 {
    1 << (mix(hash, 0) % 64)
}

/// The share of their members that two sets have in common.
pub(super) fn overlap(a: u64, b: u64) -> f32 {
    (a & b).count_ones() as f32 / (a | b).count_ones().max(1) as f32
}

pub(super) fn mnemonic(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, rest)| rest)
}

fn stems(name: &str) -> u64 {
    let words = name.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.len() > 1);
    words.fold(0, |set, word| set | bit(hash_text(&word[..word.len().min(STEM)])))
}

pub(super) fn is_dominant(net: &Net<'_>, id: u32) -> bool {
    net.document.meanings.category(net[id].op).is_some_and(|category| DOMINANT.contains(&category))
}

/// The ops of an opaque body, without its terminator.
pub(super) fn computing<'d>(net: &Net<'d>, id: u32) -> impl DoubleEndedIterator<Item = Op> + use<'d> {
    let (module, op) = (net.module(), net[id].op);
    let has_body = net[id].argument.is_none() && has_opaque_body(net.document, op);
    module
        .descendants(op)
        .take(if has_body { usize::MAX } else { 0 })
        .filter(|&inner| module.results(inner).len() > 0)
}

/// The shape of `ty`, or of the type that it wraps, as in `!t.reference<readonly:tensor<8xf32>>`.
fn parse_shape(ty: &str) -> Option<Shape<'_>> {
    Shape::parse(ty).or_else(|| {
        let (_, parameter) = ty.strip_suffix('>')?.split_once('<')?;
        Shape::parse(parameter.split_once(':').map_or(parameter, |(_, wrapped)| wrapped))
    })
}

impl Traits {
    pub fn of(net: &Net<'_>, id: u32) -> Self {
        let (node, module, meanings) = (&net[id], net.module(), &net.document.meanings);
        let mut traits = Self::default();
        if node.argument.is_none() {
            let (name, label) = (module.name(node.op), meanings.label(node.op));
            let body =
                computing(net, id).rev().take(MAX_BODY).map(|inner| stems(mnemonic(module.name(inner))));
            traits.name = hash_text(name);
            traits.mnemonic = hash_text(name.rsplit('.').next().unwrap_or(name));
            traits.category = meanings.category(node.op).map_or(0, hash_text);
            traits.is_dominant = is_dominant(net, id);
            let input = module.operands(node.op).first().map(|&input| meanings.type_of(module, input));
            traits.input_size = input.and_then(|ty| Shape::parse(&ty)?.element_count()).unwrap_or(0);
            traits.stems = body.fold(stems(label.unwrap_or(mnemonic(name))), |a, b| a | b);
            traits.outcome = computing(net, id).next_back().map_or(0, |last| hash_text(module.name(last)));
        }
        let value = node
            .argument
            .or_else(|| module.results(node.op).next())
            .or_else(|| written(net.document, node.op));
        let ty = value.map(|value| meanings.type_of(module, value)).unwrap_or_default();
        let ty = module.resolve_alias(&ty, node.op);
        traits.ty = if ty.is_empty() { 0 } else { hash_text(ty) };
        if let Some(shape) = parse_shape(ty) {
            traits.dims = shape.dims.iter().fold(1, |hash, dim| mix(hash, dim.unwrap_or(u64::MAX)));
            traits.size = shape.element_count().unwrap_or(u64::MAX).max(1);
        }
        if node.argument.is_none() && net.has_results(id) {
            let category = meanings.category(node.op);
            traits.is_load = category == Some(MEMORY_CATEGORY);
            traits.is_projection = category == Some(SHAPE_CATEGORY) && traits.size < traits.input_size;
        }
        traits
    }
}

/// `same` if two known traits are equal, and `other` if they differ.
fn weigh(a: u64, b: u64, same: f32, other: f32) -> f32 {
    match (a, b) {
        (0, _) | (_, 0) => 0.0,
        _ if a == b => same,
        _ => other,
    }
}

impl Pairing<'_> {
    pub fn traits(&self) -> Result<TraitTable, Cancelled> {
        let table = |net: &Net<'_>, open: &mut dyn Iterator<Item = u32>| {
            let (mut table, mut of_print) = (vec![Traits::default(); net.nodes.len()], FxHashMap::default());
            for id in open {
                self.cancellation.check()?;
                table[id as usize] = *of_print.entry(net[id].print).or_insert_with(|| Traits::of(net, id));
            }
            Ok(table)
        };
        Ok(TraitTable([
            table(&self.before, &mut self.open_before())?,
            table(&self.after, &mut self.open_after())?,
        ]))
    }

    /// Whether two nodes are of a kind that can be one another.
    pub fn may_match(&self, old: u32, new: u32) -> bool {
        let (a, b) = (&self.before[old], &self.after[new]);
        let is_open_call = |net: &Net<'_>, id: u32| net[id].end > id + 1 && net[id + 1].call == id;
        let (a_is_call, b_is_call) = (is_open_call(&self.before, old), is_open_call(&self.after, new));
        // A call whose callee is copied in can be a call or an op with a region, but not one inlined op.
        let calls_agree = !(a_is_call && b.end == new + 1 || b_is_call && a.end == old + 1)
            || self.before.module().names_symbol(a.op) && self.after.module().names_symbol(b.op);
        a.argument.is_some() == b.argument.is_some()
            && a.scope == b.scope
            && calls_agree
            && !self.is_part_of_origin(old, new)
            && !self.enters_new_body(old, new)
    }

    /// Whether `old` is a leaf, and `new` another kind of op in the body that a rewritten op has gained. That body
    /// comes from its owner.
    fn enters_new_body(&self, old: u32, new: u32) -> bool {
        let (before, after) = (&self.before, &self.after);
        before.is_leaf(old)
            && !(after.is_leaf(new) && after.has_results(new))
            && self.twin(after[new].parent).is_some_and(|owner| before[owner].end == owner + 1)
    }

    /// Whether the region of `new` holds more than that of `old`, and the open op around `old` holds all of it.
    fn is_part_of_origin(&self, old: u32, new: u32) -> bool {
        let (before, after) = (&self.before, &self.after);
        let outer = before[old].parent;
        let have_regions = before[old].end > old + 1 && after[new].end > new + 1;
        if !have_regions || outer == NONE || self.fate(outer).is_some() {
            return false;
        }
        let get_origin = |inner: u32| self.twin(inner).filter(|_| !after.is_leaf(inner));
        let inside = new + 1..after[new].end;
        let first = inside.clone().take(MAX_BODY).find_map(get_origin);
        let last = inside.rev().take(MAX_BODY).find_map(get_origin);
        let (Some(first), Some(last)) = (first, last) else { return false };
        let holds_both = |owner: u32| before.contains(owner, first) && before.contains(owner, last);
        holds_both(outer) && !holds_both(old)
    }

    /// Whether `old` is computed from constants alone, while `new` computes on a matched value.
    fn gains_data(&self, old: u32, new: u32) -> bool {
        let (before, after) = (&self.before, &self.after);
        let is_data = |&input: &u32| !after.is_leaf(input) && self.origin(input).is_some();
        !after[new].is_aux
            && before[old].end == old + 1
            && before.inputs[old].iter().take(MAX_NEIGHBOURS).all(|&input| before.is_leaf(input))
            && before.has_results(old)
            && after.inputs[new].first().is_some_and(is_data)
    }

    /// Whether one of two nodes is directly in a matched region, and the other is outside its counterpart.
    fn crosses_matched_region(&self, old: u32, new: u32) -> bool {
        let is_outside = |net: &Net<'_>, owner: Option<u32>, id: u32| {
            owner.is_some_and(|owner| net[owner].end > owner + 1 && !net.contains(owner, id))
        };
        let new_owner = self.fate(self.before[old].parent);
        let old_owner = self.twin(self.after[new].parent);
        is_outside(&self.after, new_owner, new) || is_outside(&self.before, old_owner, old)
    }

    /// Whether `new` has no region, although the first matched op in the region of `old` is in a new one.
    fn abandons_region(&self, old: u32, new: u32) -> bool {
        if self.after[new].end > new + 1 {
            return false;
        }
        let inside = (old + 1..self.before[old].end).take(MAX_BODY);
        let heir = inside.filter(|&inner| !self.before.is_leaf(inner)).find_map(|inner| self.fate(inner));
        heir.map(|heir| self.after[heir].parent)
            .is_some_and(|owner| owner != NONE && self.origin(owner).is_none())
    }

    /// About 10 for ops that read the same, 5 for an op and its lowering, and 0 for strangers.
    pub fn likeness(&self, TraitTable([olds, news]): &TraitTable, old: u32, new: u32) -> f32 {
        let (a, b) = (&olds[old as usize], &news[new as usize]);
        let (old_node, new_node) = (&self.before[old], &self.after[new]);
        let identity = match () {
            _ if old_node.print == new_node.print => 3.5,
            _ if a.name == b.name => 1.5,
            // Inlining and outlining leave ops as they are.
            _ if (old_node.call == NONE) != (new_node.call == NONE) => -3.0,
            _ if a.mnemonic == b.mnemonic => 1.5,
            _ => 0.0,
        };
        // A real computation seldom becomes a mere reshape.
        let is_demoted = !old_node.is_aux && new_node.is_aux && a.stems & b.stems == 0;
        let outcome = match (a.outcome, b.outcome) {
            _ if is_demoted => -2.0,
            (0, 0) => 0.0,
            (0, _) | (_, 0) => weigh(a.name, b.name, -1.0, 0.0),
            _ => weigh(a.outcome, b.outcome, 2.0, -2.0),
        };
        let shape = match (a.size, b.size) {
            (0, 0) => weigh(a.ty, b.ty, 1.0, 0.0),
            (0, _) | (_, 0) => -0.5,
            _ => {
                weigh(a.dims, b.dims, 0.75, 0.0)
                    + weigh(a.size, b.size, 1.5, weigh(a.input_size, b.input_size, 1.5, 0.0) - 2.0)
            }
        };
        let category = match (a.is_dominant, b.is_dominant) {
            (true, true) => 2.0 + weigh(a.category, b.category, 0.5, 0.0),
            (true, false) if b.outcome != 0 => -2.5,
            (false, true) if a.outcome != 0 => -2.5,
            _ => weigh(a.category, b.category, 1.0, -0.5),
        };
        let loses_inputs = self.after.inputs[new].is_empty() && !self.before.inputs[old].is_empty();
        let purpose = 2.0 * overlap(a.stems, b.stems) + category - if loses_inputs { 2.0 } else { 0.0 };
        let place = self.same_place(old, new).map_or(0.0, |same| if same { 1.5 } else { -6.0 });
        // Where a part of a loaded value became a narrower load, that comes from the load.
        let is_narrowed_load = a.is_projection
            && b.is_load
            && self.before.inputs[old].first().is_some_and(|&input| olds[input as usize].is_load);
        let narrowing = if is_narrowed_load { -5.0 } else { 0.0 };
        let is_displaced = old_node.print != new_node.print
            && (self.crosses_matched_region(old, new) || self.abandons_region(old, new));
        let nesting = if is_displaced { -4.0 } else { 0.0 };
        let invention = if a.name != b.name && self.gains_data(old, new) { -3.0 } else { 0.0 };
        // Fusion stops at a value that has several users, so that is the op which keeps them.
        let user_count = self.before.users[old].len();
        let keeps_users = user_count > 1 && user_count == self.after.users[new].len();
        let fan_out = if keeps_users { 0.25 } else { 0.0 };
        identity + outcome + shape + purpose + place + narrowing + nesting + invention + fan_out
    }
}
