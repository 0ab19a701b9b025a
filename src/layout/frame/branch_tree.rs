//! Which strand branches from which, outward from the spine. It gives the first order of the strands.

use std::cmp::Reverse;

use super::pieces::Pieces;
use super::strands::{SPINE, Strands};
use crate::buckets::Buckets;
use crate::task::{Cancellation, Cancelled};

/// A breadth-first spanning tree of the strands outside the gutters, rooted at the spine.
pub struct BranchTree {
    /// Its strands except the spine: parents before their children, and long before short.
    pub branches: Vec<u32>,
    /// The parent of each strand.
    pub parents: Vec<u32>,
    /// The number of layers that each strand spans with its descendants.
    pub extents: Vec<u32>,
    /// For each strand, whether it starts on the left of its parent.
    is_on_left: Vec<bool>,
}

/// A strand that a hop connects to another.
#[derive(Clone, Copy)]
struct Neighbour {
    strand: u32,
    is_on_left: bool,
}

impl BranchTree {
    pub fn new(
        pieces: &Pieces,
        strands: &Strands,
        in_gutter: &[bool],
        cancellation: &Cancellation,
    ) -> Result<Self, Cancelled> {
        let strand_count = strands.all.len();
        let neighbours = list_neighbours(pieces, strands);
        let mut branches = Vec::with_capacity(strand_count);
        let mut parents = vec![SPINE; strand_count];
        let mut is_on_left = vec![false; strand_count];
        let mut is_visited = in_gutter.to_vec();
        let mut queue_start = 0;
        for root in 0..strand_count {
            if !is_visited[root] {
                is_visited[root] = true;
                branches.push(root as u32);
            }
            while let Some(&parent) = branches.get(queue_start) {
                cancellation.check()?;
                queue_start += 1;
                for neighbour in &neighbours[parent] {
                    let child = neighbour.strand as usize;
                    if !is_visited[child] {
                        is_visited[child] = true;
                        parents[child] = parent;
                        is_on_left[child] = neighbour.is_on_left;
                        branches.push(neighbour.strand);
                    }
                }
            }
        }
        // The first is the spine.
        branches.remove(0);

        let mut spans: Vec<_> = strands.all.iter().map(|strand| strand.top..strand.bottom + 1).collect();
        for &branch in branches.iter().rev() {
            let span = spans[branch as usize].clone();
            let parent_span = &mut spans[parents[branch as usize] as usize];
            *parent_span = parent_span.start.min(span.start)..parent_span.end.max(span.end);
        }
        let extents: Vec<u32> = spans.iter().map(|span| span.end - span.start).collect();
        branches.sort_by_key(|&branch| Reverse(extents[branch as usize]));
        Ok(Self { branches, parents, extents, is_on_left })
    }

    /// Sort keys that put the children of each strand around it, with the long ones outermost.
    pub fn compute_keys(&self) -> Vec<f64> {
        let strand_count = self.parents.len();
        // The number of descendants on each side of each strand.
        let mut left_counts = vec![0.0; strand_count];
        let mut right_counts = vec![0.0; strand_count];
        // At first, each key is relative to that of the parent.
        let mut keys = vec![0.0; strand_count];
        for branch in self.branches.iter().rev().map(|&branch| branch as usize) {
            let parent = self.parents[branch] as usize;
            let subtree_size = left_counts[branch] + right_counts[branch] + 1.0;
            if self.is_on_left[branch] {
                keys[branch] = -(left_counts[parent] + right_counts[branch] + 1.0);
                left_counts[parent] += subtree_size;
            } else {
                keys[branch] = right_counts[parent] + left_counts[branch] + 1.0;
                right_counts[parent] += subtree_size;
            }
        }
        for branch in self.branches.iter().map(|&branch| branch as usize) {
            keys[branch] += keys[self.parents[branch] as usize];
        }
        keys
    }
}

/// For each strand, those that feed it, and then those that it feeds.
fn list_neighbours(pieces: &Pieces, strands: &Strands) -> Buckets<Neighbour> {
    // The operand by which each cell's own strand enters it. Earlier operands come from the left.
    let mut straight_operands = vec![i32::MIN; pieces.all.len()];
    for hop in &pieces.hops {
        let [from, to] = strands.ends(hop);
        if from == to {
            straight_operands[hop.to.piece as usize] = hop.to.offset;
        }
    }
    let hops = pieces.hops.iter().map(|hop| (strands.ends(hop), hop.to)).filter(|([from, to], _)| from != to);
    let producers = hops.clone().map(|([from, to], terminal)| {
        (
            to,
            Neighbour {
                strand: from,
                is_on_left: terminal.offset < straight_operands[terminal.piece as usize],
            },
        )
    });
    let users = hops.map(|([from, to], _)| (from, Neighbour { strand: to, is_on_left: false }));
    Buckets::new(strands.all.len(), producers.chain(users))
}
