//! A bounded cache of tiles, each built when it first comes into view.

use std::hash::Hash;
use std::sync::OnceLock;

use lru::LruCache;

use crate::scene::ContentKey;
use crate::task::Executor;

/// The number of tiles that are kept in addition to the visible ones.
const SPARE_TILE_COUNT: usize = 192;

/// A tile that is not empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile<K, T> {
    pub key: K,
    pub data: T,
}

pub struct TileCache<K, T> {
    content_key: Option<ContentKey>,
    /// `None` stands for an empty tile.
    tiles: LruCache<K, Option<T>>,
}

impl<K: Eq + Hash, T> Default for TileCache<K, T> {
    fn default() -> Self {
        Self { content_key: None, tiles: LruCache::unbounded() }
    }
}

impl<K: Copy + Eq + Hash + Sync, T: Clone> TileCache<K, T> {
    /// Discards all tiles if they were built for another `content_key`.
    pub fn set_content_key(&mut self, content_key: ContentKey) {
        if self.content_key != Some(content_key) {
            self.content_key = Some(content_key);
            self.tiles.clear();
        }
    }

    /// Those of `keys` that have not been built.
    pub fn list_missing(&self, keys: &[K]) -> Vec<K> {
        keys.iter().copied().filter(|key| !self.tiles.contains(key)).collect()
    }

    /// Builds the missing tiles of `keys` in parallel, and then uploads them on this thread.
    pub fn build_missing<Built: Send + Sync>(
        &mut self,
        executor: &dyn Executor,
        keys: &[K],
        build: impl Fn(K) -> Option<Built> + Sync,
        upload: impl Fn(Built) -> T,
    ) {
        let missing = self.list_missing(keys);
        let results: Vec<OnceLock<Option<Built>>> = missing.iter().map(|_| OnceLock::new()).collect();
        executor.run_parallel(missing.len(), &|index| _ = results[index].set(build(missing[index])));
        for (key, result) in missing.into_iter().zip(results) {
            self.insert(key, result.into_inner().flatten().map(&upload));
        }
    }

    /// Stores the tile of `key`, or records that it is empty.
    pub fn insert(&mut self, key: K, data: Option<T>) {
        self.tiles.put(key, data);
    }

    /// The tiles of `keys` that are built and not empty. Evicts the least recently used of the others.
    pub fn get_visible(&mut self, keys: &[K]) -> Vec<Tile<K, T>> {
        let mut visible = Vec::new();
        for &key in keys {
            if let Some(Some(data)) = self.tiles.get(&key) {
                visible.push(Tile { key, data: data.clone() });
            }
        }
        while self.tiles.len() > keys.len() + SPARE_TILE_COUNT {
            self.tiles.pop_lru();
        }
        visible
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Mutex;

    use crate::scene::Theme;
    use crate::task::ManualExecutor;

    const CONTENT_KEY: ContentKey = ContentKey { scene_id: 1, highlights_id: 0, theme: Theme::DARK };

    /// Requests `keys` as a frame does, and returns those that had to be built. Tiles with odd keys are empty.
    fn request_tiles(
        cache: &mut TileCache<usize, usize>,
        content_key: ContentKey,
        keys: &[usize],
    ) -> Vec<usize> {
        let built = Mutex::new(Vec::new());
        let build = |key: usize| {
            built.lock().unwrap().push(key);
            key.is_multiple_of(2).then_some(key)
        };
        cache.set_content_key(content_key);
        cache.build_missing(&ManualExecutor::default(), keys, build, |built| built + 1000);
        let even_keys = keys.iter().filter(|key| key.is_multiple_of(2));
        let expected: Vec<_> = even_keys.map(|&key| Tile { key, data: key + 1000 }).collect();
        assert_eq!(cache.get_visible(keys), expected);
        built.into_inner().unwrap()
    }

    #[test]
    fn a_tile_is_built_once_even_if_it_is_empty() {
        let mut cache = TileCache::default();
        assert_eq!(request_tiles(&mut cache, CONTENT_KEY, &[0, 1, 2]), [0, 1, 2]);
        assert_eq!(request_tiles(&mut cache, CONTENT_KEY, &[1, 2, 3]), [3]);
    }

    #[test]
    fn another_scene_highlight_or_theme_discards_the_tiles() {
        for content_key in [
            ContentKey { scene_id: 2, ..CONTENT_KEY },
            ContentKey { highlights_id: 2, ..CONTENT_KEY },
            ContentKey { theme: Theme::LIGHT, ..CONTENT_KEY },
        ] {
            let mut cache = TileCache::default();
            request_tiles(&mut cache, CONTENT_KEY, &[0]);
            assert_eq!(request_tiles(&mut cache, content_key, &[0]), [0]);
        }
    }

    #[test]
    fn only_the_least_recently_used_invisible_tiles_are_evicted() {
        let mut cache = TileCache::default();
        let keys: Vec<usize> = (0..2 * SPARE_TILE_COUNT).collect();
        request_tiles(&mut cache, CONTENT_KEY, &keys);
        assert!(cache.list_missing(&keys).is_empty());
        request_tiles(&mut cache, CONTENT_KEY, &[0]);
        assert_eq!(cache.list_missing(&keys), keys[1..SPARE_TILE_COUNT]);
    }
}
