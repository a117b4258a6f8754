use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

/// In schema fields, each of which takes about a kilobyte.
const CAPACITY: usize = 100_000;

/// Remembers the results of a pure function, and starts afresh when it is full.
pub(super) struct MemoCache<K, V>(Mutex<CacheContents<K, V>>);

struct CacheContents<K, V> {
    values: HashMap<K, V>,
    weight: usize,
}

impl<K, V> Default for MemoCache<K, V> {
    fn default() -> Self {
        Self(Mutex::new(CacheContents { values: HashMap::default(), weight: 0 }))
    }
}

impl<K: Eq + Hash, V: Clone> MemoCache<K, V> {
    /// `make` gives the value and its number of fields. It runs outside the lock.
    pub fn get_or(&self, key: K, make: impl FnOnce() -> (V, usize)) -> V {
        if let Some(known) = self.contents().values.get(&key) {
            return known.clone();
        }
        let (value, fields) = make();
        let mut contents = self.contents();
        if contents.weight > CAPACITY {
            contents.values.clear();
            contents.weight = 0;
        }
        contents.weight += fields + 1;
        contents.values.insert(key, value.clone());
        value
    }

    fn contents(&self) -> MutexGuard<'_, CacheContents<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
