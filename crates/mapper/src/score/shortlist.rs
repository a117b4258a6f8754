//! Picks the pairs that are worth comparing, so that the work grows about linearly with the fields.

use foldhash::HashMap;

use super::comparison::{FieldContext, hash, meanings};
use crate::lexicon::{WordRelation, WordSource};
use crate::profile::{ColumnProfile, TableProfile};

/// Up to this many pairs, every one is compared.
const EXHAUSTIVE: usize = 2_500;
const PARTNERS: usize = 8;
/// A key that more fields than this have is too common to find a partner by.
const MOST_HOLDERS: usize = 256;

/// Each as (target, source), in no order and perhaps more than once.
pub(super) fn likely_pairs(
    source: &TableProfile,
    target: &TableProfile,
    around: &FieldContext<'_>,
) -> Vec<(usize, usize)> {
    let (sources, targets) = (source.fields.len(), target.fields.len());
    if sources * targets <= EXHAUSTIVE {
        return (0..targets).flat_map(|to| (0..sources).map(move |from| (to, from))).collect();
    }
    let [source_keys, target_keys] =
        [source, target].map(|table| Vec::from_iter(table.fields.iter().map(keys)));
    let mut pairs = partners(&target_keys, &source_keys);
    pairs.extend(partners(&source_keys, &target_keys).into_iter().map(|(from, to)| (to, from)));
    for (from, row) in around.similarities.iter().flatten().enumerate().take(sources) {
        let scored = row.iter().copied().enumerate().take(targets).collect();
        pairs.extend(best(scored, PARTNERS / 2).map(|to| (to, from)));
    }
    pairs
}

/// What a field can be found by, each with its weight.
fn keys(field: &ColumnProfile) -> Vec<(u64, f32)> {
    let mut keys = vec![
        (hash(field.path()), 4.0),
        (hash(&field.key), 2.0),
        (hash((field.path().parent(), field.family as u8)), 0.3),
    ];
    for (term, span) in field.wording.spans_in(WordSource::ALL) {
        let word = &field.wording.words[span.start];
        let weight = word.weight * if WordSource::PATH.contains(&word.zone) { 1.0 } else { 0.3 };
        keys.extend(meanings(term).map(|key| (key, weight)));
        if word.zone == WordSource::Name {
            let groups = [WordRelation::Related, WordRelation::Contrast, WordRelation::Opposite]
                .into_iter()
                .flat_map(|relation| term.sides(relation));
            keys.extend(groups.map(|(group, _)| (u64::from(group), weight * 0.3)));
            keys.push((hash((0, term.text.get(..3))), weight * 0.3));
        }
    }
    keys.extend(field.samples.distinct.iter().take(8).map(|&value| (value, 0.2)));
    keys.sort_by_key(|&(key, _)| key);
    keys.dedup_by_key(|&mut (key, _)| key);
    keys
}

/// For each of `seekers`, the fields of `others` with which it shares the most rare keys.
fn partners(seekers: &[Vec<(u64, f32)>], others: &[Vec<(u64, f32)>]) -> Vec<(usize, usize)> {
    let mut holders: HashMap<u64, Vec<(usize, f32)>> = HashMap::default();
    for (at, keys) in others.iter().enumerate() {
        keys.iter().for_each(|&(key, weight)| holders.entry(key).or_default().push((at, weight)));
    }
    let mut totals = vec![0.0_f32; others.len()];
    let mut pairs = Vec::new();
    for (seeker, keys) in seekers.iter().enumerate() {
        let mut met = Vec::new();
        for (key, own) in keys {
            let Some(holders) = holders.get(key).filter(|holders| holders.len() <= MOST_HOLDERS)
            else {
                continue;
            };
            let rarity = (1.0 + others.len() as f32 / holders.len() as f32).ln();
            for &(other, weight) in holders {
                met.extend((totals[other] == 0.0).then_some(other));
                totals[other] += own * weight * rarity;
            }
        }
        let scored =
            met.into_iter().map(|other| (other, std::mem::take(&mut totals[other]))).collect();
        pairs.extend(best(scored, PARTNERS).map(|other| (seeker, other)));
    }
    pairs
}

fn best(mut scored: Vec<(usize, f32)>, count: usize) -> impl Iterator<Item = usize> {
    if scored.len() > count {
        scored.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    }
    scored.into_iter().take(count).map(|(at, _)| at)
}
