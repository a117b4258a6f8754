//! An inverted index that finds the items most like a given one, in bounded time.

use foldhash::HashMap;

use super::keys::SearchKeys;

/// A search reads this many holders at most, from its rarest key on, however large the index.
const MOST_VISITS: usize = 30_000;

pub(super) struct InvertedIndex {
    holders: HashMap<u64, Vec<(u32, f32)>>,
    items: usize,
}

impl InvertedIndex {
    pub fn new(items: impl Iterator<Item = SearchKeys>) -> Self {
        let mut index = Self { holders: HashMap::default(), items: 0 };
        for (item, keys) in (0..).zip(items) {
            for (key, weight) in unit_vector(keys) {
                index.holders.entry(key).or_default().push((item, weight));
            }
            index.items += 1;
        }
        index
    }

    /// Up to `count` items whose cosine with `keys` is above `floor`. Of equals, the first.
    pub fn nearest(&self, keys: SearchKeys, count: usize, floor: f32) -> Vec<usize> {
        let held = unit_vector(keys).filter_map(|(key, own)| Some((self.holders.get(&key)?, own)));
        let mut held = Vec::from_iter(held);
        held.sort_by_key(|(holders, _)| holders.len());

        let (mut cosines, mut met) = (vec![0.0_f32; self.items], Vec::new());
        let mut visits = MOST_VISITS;
        for (holders, own) in held {
            let visited = &holders[..holders.len().min(visits)];
            visits -= visited.len();
            for &(item, weight) in visited {
                let cosine = &mut cosines[item as usize];
                if *cosine == 0.0 {
                    met.push(item as usize);
                }
                *cosine += own * weight;
            }
        }
        met.retain(|&item| cosines[item] > floor);
        if met.len() > count {
            met.select_nth_unstable_by(count, |&a, &b| {
                cosines[b].total_cmp(&cosines[a]).then(a.cmp(&b))
            });
            met.truncate(count);
        }
        met
    }
}

/// With the roots of the shares, the product of two vectors is about the share that both have.
fn unit_vector(mut keys: SearchKeys) -> impl Iterator<Item = (u64, f32)> {
    keys.retain(|&(_, share)| share > 0.0);
    keys.sort_by_key(|&(key, _)| key);
    keys.dedup_by(|later, kept| {
        let repeats = later.0 == kept.0;
        if repeats {
            kept.1 += later.1;
        }
        repeats
    });
    let all: f32 = keys.iter().map(|&(_, share)| share).sum();
    keys.into_iter().map(move |(key, share)| (key, (share / all).sqrt()))
}
