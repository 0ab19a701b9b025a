//! What the indexing maps and iterators of a structured op amount to.

use smallvec::SmallVec;

use super::macros::objects;
use crate::ir::{Module, Op, list_items};

objects! {
    /// How a structured op walks its operands. Without a reduction: `identity` (all alike),
    /// `transpose`, `bias` (one of two inputs runs along a single dimension) or `broadcast`. With one:
    /// `window` (an input is indexed by a sum, as in a convolution), the products of two inputs
    /// `matmul`, `batchMatmul`, `matvec` and `dot`, or else `reduction`. The rest is `other`.
    #[derive(Clone, Copy, PartialEq)]
    pub(super) enum Indexing {
        Identity,
        Transpose,
        Bias,
        Broadcast,
        Window,
        Matmul,
        BatchMatmul,
        Matvec,
        Dot,
        Reduction,
        Other,
    }
}

/// Longer maps are not read: through an alias, one could cost its length for every op.
const MAX_MAP_BYTES: usize = 1024;

/// A set of loop dimensions, one bit each.
type Dims = u64;

/// For each index of an operand, the loop dimensions in it.
#[derive(PartialEq)]
struct Map {
    indices: SmallVec<Dims, 8>,
    /// Every index is one dimension or a number.
    is_plain: bool,
}

impl Map {
    /// Reads `affine_map<(d0, d1) -> (d1, d0 + d1)>`.
    fn parse(text: &str) -> Option<Self> {
        let (dims, indices) = split_map(text)?;
        let bit = |word| dims.iter().position(|&dim| dim == word).map_or(0, |position| 1 << position);
        let mut map = Map { indices: SmallVec::new(), is_plain: true };
        for index in indices.split(',') {
            let (used, count) =
                words(index).fold((0, 0), |(used, count), word| (used | bit(word), count + 1));
            map.is_plain &= count <= 1;
            map.indices.extend((used != 0).then_some(used));
        }
        Some(map)
    }

    fn dims(&self) -> Dims {
        self.indices.iter().fold(0, |all, dims| all | dims)
    }
}

/// The loop dimensions of a map, and its list of indices.
fn split_map(text: &str) -> Option<(SmallVec<&str, 8>, &str)> {
    let (dims, indices) =
        (text.len() <= MAX_MAP_BYTES).then_some(text)?.split_once('(')?.1.split_once("->")?;
    Some((words(dims.split_once(')')?.0).take(Dims::BITS as usize).collect(), indices))
}

/// A dimension of an operand that one loop indexes alone.
pub(super) struct IndexedDimension {
    pub operand: usize,
    pub dimension: usize,
    pub loop_index: usize,
}

/// Gives `each` every such dimension in an op's maps, and returns the number of loops.
pub(super) fn loop_dimensions(
    module: &Module,
    op: Op,
    maps: &str,
    mut each: impl FnMut(IndexedDimension),
) -> Option<usize> {
    let mut loops = None;
    for (operand, map) in items(maps).enumerate() {
        let (dims, indices) = split_map(module.resolve_alias(map, op))?;
        for (dimension, index) in indices.split(',').enumerate() {
            let position = dims.iter().position(|&dim| dim == index.trim_matches([' ', '(', ')', '>']));
            position
                .into_iter()
                .for_each(|loop_index| each(IndexedDimension { operand, dimension, loop_index }));
        }
        loops = Some(dims.len());
    }
    loops
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The items of `[a, b<c, d>]`.
fn items(list: &str) -> impl Iterator<Item = &str> {
    list_items(list.trim_start_matches('[').trim_end_matches(']'))
}

/// The names in `["parallel", …]` or `[#linalg.iterator_type<parallel>, …]`.
pub(super) fn iterator_names(list: &str) -> impl Iterator<Item = &str> {
    items(list).filter_map(|item| words(item).last())
}

impl Indexing {
    /// Classifies an op by its two lists. The last map is taken to be the output's.
    pub fn of(module: &Module, op: Op, maps: &str, iterators: &str) -> Self {
        let maps: Option<SmallVec<Map, 3>> =
            items(maps).map(|map| Map::parse(module.resolve_alias(map, op))).collect();
        let positions = iterator_names(iterators).zip(0..Dims::BITS).filter(|&(name, _)| name == "reduction");
        let reduced = positions.fold(0, |dims, (_, position)| dims | 1 << position);
        match maps.as_deref() {
            Some([inputs @ .., output]) if reduced == 0 => Self::parallel(inputs, output),
            Some([inputs @ .., _]) => Self::reducing(inputs, reduced),
            _ => Self::Other,
        }
    }

    fn parallel(inputs: &[Map], output: &Map) -> Self {
        let is_full = |input: &Map| input.dims() == output.dims();
        match inputs {
            _ if !output.is_plain || !inputs.iter().all(|input| input.is_plain) => Self::Other,
            _ if inputs.iter().any(|input| input.dims().count_ones() as usize != input.indices.len()) => {
                Self::Other
            }
            _ if inputs.iter().all(|input| input == output) => Self::Identity,
            _ if inputs.iter().all(is_full) => Self::Transpose,
            [full, bias] | [bias, full] if is_full(full) && bias.indices.len() == 1 => Self::Bias,
            _ => Self::Broadcast,
        }
    }

    fn reducing(inputs: &[Map], reduced: Dims) -> Self {
        let slides = |&index: &Dims| index & reduced != 0 && index & !reduced != 0;
        if inputs.iter().any(|input| input.indices.iter().any(slides)) {
            return Self::Window;
        }
        // Scalars, such as the zero points of a quantized product, do not count.
        let factors: SmallVec<Dims, 2> = inputs.iter().map(Map::dims).filter(|&dims| dims != 0).collect();
        let [left, right] = factors[..] else { return Self::Reduction };
        let (rows, columns) = (left & !right & !reduced != 0, right & !left & !reduced != 0);
        match (rows, columns) {
            _ if left & right & reduced == 0 => Self::Reduction,
            (true, true) if left & right & !reduced != 0 => Self::BatchMatmul,
            (true, true) => Self::Matmul,
            (false, false) => Self::Dot,
            _ => Self::Matvec,
        }
    }
}
