//! Finds the rectangles in an area: a packed R-tree, built by one sort.

use crate::geometry::{Rect, Size};
use crate::task::{Cancellation, Cancelled};

const FANOUT: usize = 16;
/// Longer rectangles are sorted apart from the others, whose bounding boxes they would inflate.
const LONG_SIDE: i32 = 1024;

pub struct SpatialIndex {
    /// The indices of the rectangles, in the order of the leaves.
    items: Vec<u32>,
    /// The bounds of each `FANOUT` items, then of each `FANOUT` of those, and so on.
    levels: Vec<Vec<Rect>>,
}

impl SpatialIndex {
    /// Indexes `rects`, which lie between the origin and `extent`.
    pub fn build(rects: &[Rect], extent: Size, cancellation: &Cancellation) -> Result<Self, Cancelled> {
        cancellation.check()?;
        let mut keys: Vec<u64> = rects
            .iter()
            .enumerate()
            .map(|(index, &rect)| u64::from(compute_sort_key(rect, extent)) << 32 | index as u64)
            .collect();
        keys.sort_unstable();
        cancellation.check()?;
        let items: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();

        let leaves = items
            .chunks(FANOUT)
            .filter_map(|leaf| leaf.iter().map(|&index| rects[index as usize]).reduce(Rect::union));
        let mut levels: Vec<Vec<Rect>> = vec![leaves.collect()];
        while let Some(level) = levels.last()
            && level.len() > 1
        {
            let parents =
                level.chunks(FANOUT).filter_map(|children| children.iter().copied().reduce(Rect::union));
            levels.push(parents.collect());
        }
        Ok(Self { items, levels })
    }

    /// Calls `visit` with the index of every rectangle that touches `area`, and of a few more near it.
    pub fn visit_candidates(&self, area: Rect, mut visit: impl FnMut(u32)) {
        self.visit_subtree(self.levels.len(), 0, area, &mut visit);
    }

    /// The depth of the recursion is logarithmic in the number of rectangles.
    fn visit_subtree(&self, height: usize, branch: usize, area: Rect, visit: &mut impl FnMut(u32)) {
        if height == 0 {
            for &item in self.items.iter().skip(branch * FANOUT).take(FANOUT) {
                visit(item);
            }
            return;
        }
        for (child, bounds) in self.levels[height - 1].iter().enumerate().skip(branch * FANOUT).take(FANOUT) {
            if bounds.touches(area) {
                self.visit_subtree(height - 1, child, area, visit);
            }
        }
    }
}

/// Orders rectangles by class (2 bits), by band (18 bits) and along the band (12 bits). Tall rectangles get vertical
/// bands, and all others horizontal ones.
fn compute_sort_key(mut rect: Rect, mut extent: Size) -> u32 {
    let mut class = 0;
    if rect.height > LONG_SIDE {
        class = 2;
        rect = rect.transposed();
        extent = extent.transposed();
    } else if rect.width > LONG_SIDE {
        class = 1;
    }
    class << 30 | quantize(rect.y, extent.height, 18, 9) << 12 | quantize(rect.x, extent.width, 12, 6)
}

/// Maps a `coordinate` from 0 to `extent` onto `bit_count` bits, dropping at least `min_shift` low bits.
fn quantize(coordinate: i32, extent: i32, bit_count: u32, min_shift: u32) -> u32 {
    let shift = (32 - extent.max(1).leading_zeros()).saturating_sub(bit_count).max(min_shift);
    (coordinate.clamp(0, extent) >> shift) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect_candidates(index: &SpatialIndex, area: Rect) -> Vec<u32> {
        let mut candidates = Vec::new();
        index.visit_candidates(area, |item| candidates.push(item));
        candidates.sort_unstable();
        candidates
    }

    #[test]
    fn a_query_visits_every_touching_rectangle_once() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut create_rect = || {
            let max_side = if rng.u8(..10) == 0 { 8 * LONG_SIDE } else { 200 };
            Rect {
                x: rng.i32(0..20_000),
                y: rng.i32(0..20_000),
                width: rng.i32(0..max_side),
                height: rng.i32(0..max_side),
            }
        };
        for count in [0, 1, FANOUT, FANOUT + 1, FANOUT * FANOUT + 1, 5000] {
            let rects: Vec<Rect> = (0..count).map(|_| create_rect()).collect();
            let index =
                SpatialIndex::build(&rects, Size::new(30_000, 30_000), &Cancellation::default()).unwrap();
            for _ in 0..50 {
                let area = create_rect();
                let is_touching = |&item: &u32| rects[item as usize].touches(area);
                let actual: Vec<u32> =
                    collect_candidates(&index, area).into_iter().filter(is_touching).collect();
                let expected: Vec<u32> = (0..count as u32).filter(is_touching).collect();
                assert_eq!(actual, expected, "{count} rectangles, {area:?}");
            }
        }
    }

    #[test]
    fn tall_rectangles_do_not_make_a_query_visit_distant_ones() {
        let mut rects = Vec::new();
        for row in 0..10_000 {
            rects.push(Rect { x: 0, y: 100 * row, width: 120, height: 50 });
            rects.push(Rect {
                x: 1000 + 12 * row,
                y: 100 * row,
                width: 0,
                height: 1_000_000 - 100 * row + LONG_SIDE,
            });
        }
        let index =
            SpatialIndex::build(&rects, Size::new(130_000, 1_010_000), &Cancellation::default()).unwrap();
        let candidates = collect_candidates(&index, Rect { x: 0, y: 900_000, width: 200, height: 1000 });
        assert!((11..=4 * FANOUT).contains(&candidates.len()), "{}", candidates.len());
    }
}
