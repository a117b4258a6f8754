//! How many values differ, and which recur most. Both are exact until they reach their capacity.

use foldhash::{HashMap, HashSet};

/// A top value is shown up to here.
const SHOWN_BYTES: usize = 200;

/// Keeps the hashes that end in `level` zero bits, raising the level whenever they are too many.
pub(super) struct DistinctCounter {
    hashes: HashSet<u64>,
    capacity: usize,
    level: u32,
    pub has_repeat: bool,
}

impl DistinctCounter {
    pub fn new(capacity: usize) -> Self {
        Self { hashes: HashSet::default(), capacity, level: 0, has_repeat: false }
    }

    pub fn add(&mut self, hash: u64) {
        if hash.trailing_zeros() >= self.level {
            self.has_repeat |= !self.hashes.insert(hash);
        }
        if self.hashes.len() > self.capacity {
            self.level += 1;
            // A new table, as one with removed entries would grow.
            self.hashes = self
                .hashes
                .iter()
                .copied()
                .filter(|hash| hash.trailing_zeros() >= self.level)
                .collect();
        }
    }

    pub fn count(&self) -> u64 {
        (self.hashes.len() as u64) << self.level
    }

    pub fn is_exact(&self) -> bool {
        self.level == 0
    }
}

/// The summary of Misra and Gries. Once it has dropped values, its counts are lower bounds.
pub(super) struct FrequentValues {
    counts: HashMap<u64, (u64, Box<str>)>,
    capacity: usize,
    pub is_exact: bool,
}

impl FrequentValues {
    pub fn new(capacity: usize) -> Self {
        Self { counts: HashMap::default(), capacity, is_exact: true }
    }

    pub fn add(&mut self, hash: u64, text: &str) {
        let show = || match text.floor_char_boundary(SHOWN_BYTES) {
            end if end < text.len() => format!("{}…", &text[..end]).into(),
            _ => Box::from(text),
        };
        if let Some((count, shown)) = self.counts.get_mut(&hash) {
            *count += 1;
            if shown.is_empty() {
                *shown = show();
            }
        } else if self.counts.len() < self.capacity {
            // In an estimate, a value that does not recur is never shown, and most do not.
            self.counts.insert(hash, (1, if self.is_exact { show() } else { Box::default() }));
        } else {
            self.is_exact = false;
            self.counts.retain(|_, (count, _)| {
                *count -= 1;
                *count > 0
            });
        }
    }

    pub fn top(self, how_many: usize) -> Vec<(u64, Box<str>)> {
        let mut counts: Vec<_> =
            self.counts.into_values().filter(|&(count, _)| self.is_exact || count > 1).collect();
        counts.sort_by(|one, other| other.0.cmp(&one.0).then_with(|| one.1.cmp(&other.1)));
        counts.truncate(how_many);
        counts
    }
}
