//! Many short lists in one allocation.

use std::ops::{Index, IndexMut};

/// Items grouped by a small integer key. Each group keeps the order in which its items came.
#[derive(Clone, Debug)]
pub struct Buckets<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Buckets<T> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new() }
    }
}

impl<T: Copy> Buckets<T> {
    /// Groups `(key, item)` pairs, whose keys are below `keys`, by a counting sort.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let filler = pairs.clone().next();
        let mut items = filler.map_or(Vec::new(), |(_, item)| vec![item; starts[keys + 1] as usize]);
        pairs.for_each(|(key, item)| {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// Every item, by key.
    pub fn all(&self) -> &[T] {
        &self.items
    }
}

impl<T> Index<u32> for Buckets<T> {
    type Output = [T];

    fn index(&self, key: u32) -> &[T] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

impl<T> IndexMut<u32> for Buckets<T> {
    fn index_mut(&mut self, key: u32) -> &mut [T] {
        &mut self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

/// `items.iter().enumerate()` with the `u32` indices that weir's tables hold.
pub fn numbered<T>(items: &[T]) -> impl DoubleEndedIterator<Item = (u32, &T)> + Clone {
    items.iter().enumerate().map(|(index, item)| (index as u32, item))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bucket_keeps_the_order_of_its_items() {
        let buckets = Buckets::new(4, [(2, 'c'), (0, 'b'), (2, 'a')].into_iter());
        assert_eq!([&buckets[0], &buckets[1], &buckets[2], &buckets[3]], [&['b'][..], &[], &['c', 'a'], &[]]);
        assert_eq!(buckets.all(), ['b', 'c', 'a']);
    }
}
