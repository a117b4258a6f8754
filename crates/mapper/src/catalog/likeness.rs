//! How alike two columns are, by the mapper's matchers on their names and contents.

use super::keys::is_telling;
use crate::lexicon::{WordCoverage, WordSource};
use crate::profile::{ColumnProfile, ValueFamily};
use crate::score::{clash, declaration};

const NAME: &[WordSource] = &[WordSource::Name];
const DOC: &[WordSource] = &[WordSource::Doc];

/// From 0 to 1. Names or contents can each make a pair, and unlike contents weaken the names.
pub(super) fn likeness(own: &ColumnProfile, other: &ColumnProfile) -> f32 {
    if declaration(own, other, false).is_some() {
        return 1.0;
    }
    let by_name = match names(own, other) {
        0.0 => 0.0,
        alike => alike * fit(own, other),
    };
    let either = 1.0 - (1.0 - by_name) * (1.0 - 0.8 * shared_values(own, other));
    if clash(&own.roles, &other.roles) { either / 2.0 } else { either }
}

fn names(own: &ColumnProfile, other: &ColumnProfile) -> f32 {
    let words = own.wording.align(&other.wording, false);
    let both = |of: &[WordSource], by: &[WordSource]| {
        let (left, right) = (covered(&words.left, of, by), covered(&words.right, of, by));
        0.6 * left.min(right) + 0.4 * left.max(right)
    };
    let told = |side: &WordCoverage<'_>| {
        let telling = side.words(NAME, WordSource::PATH).filter(|it| is_telling(&it.1.lexeme));
        telling.map(|(_, _, found)| found).reduce(f32::max).unwrap_or(1.0)
    };
    let by_path =
        0.8 * both(NAME, WordSource::PATH) + 0.2 * both(WordSource::PATH, WordSource::PATH);
    // To share only `id` or `date` says little, and a thing's id is not its name.
    let telling = 0.8 + 0.2 * told(&words.left).min(told(&words.right));
    let kinds_differ = !own.kinds.is_empty()
        && !other.kinds.is_empty()
        && !own.kinds.iter().any(|kind| other.kinds.contains(kind));
    let by_name = by_path.max(0.8 * both(NAME, WordSource::ALL)) * telling;
    (by_name * if kinds_differ { 0.7 } else { 1.0 }).max(0.8 * both(DOC, DOC))
}

/// As [`WordCoverage::share`], but light words count still less: tables prefix many columns alike.
fn covered(side: &WordCoverage<'_>, of: &[WordSource], by: &[WordSource]) -> f32 {
    let (found, all) = side.words(of, by).fold((0.0, 0.0), |(found, all), (_, word, likeness)| {
        let weight = word.weight * word.weight.sqrt();
        (found + weight * likeness, all + weight)
    });
    if all > 0.0 { found / all } else { 0.0 }
}

/// From 1 down to about a half, how well the types and the looks of the values agree.
fn fit(own: &ColumnProfile, other: &ColumnProfile) -> f32 {
    // A table with no rows has text in every column, for all that anyone knows.
    let is_unknown = |field: &ColumnProfile| {
        field.family == ValueFamily::Mixed
            || field.family == ValueFamily::Text && field.samples.count == 0
    };
    let is_wordy =
        |field: &ColumnProfile| matches!(field.family, ValueFamily::Text | ValueFamily::Category);
    let sampled = own.samples.count > 0 && other.samples.count > 0;
    match () {
        () if is_unknown(own) || is_unknown(other) => 1.0,
        () if own.dimension().zip(other.dimension()).is_some_and(|(a, b)| a != b) => 0.6,
        () if is_wordy(own) && is_wordy(other) && sampled => {
            0.75 + 0.25 * own.samples.text_likeness(&other.samples)
        }
        () if own.family == other.family => {
            let distance = own.samples.distance(&other.samples, |number| number);
            0.8 + 0.2 * (-distance.unwrap_or(0.0) as f32).exp()
        }
        () if is_wordy(own) || is_wordy(other) => 0.8,
        () => 0.6,
    }
}

/// From 0 to 1, how far the values that both have show them to be one column.
pub(super) fn shared_values(own: &ColumnProfile, other: &ColumnProfile) -> f32 {
    let (ours, theirs) = (&own.samples, &other.samples);
    let fewest = ours.distinct.len().min(theirs.distinct.len()) as f32;
    if fewest < 2.0 || own.family == ValueFamily::Flag || other.family == ValueFamily::Flag {
        return 0.0;
    }
    let overlap = ours.overlap(theirs);
    if overlap == 0.0 {
        return 0.0;
    }
    let common = overlap * fewest;
    let shown = overlap.sqrt() * common / (common + 1.0);
    match ours.distance(theirs, |number| number) {
        // Whole numbers meet by chance, so they must be spread alike too, and even then prove less.
        Some(distance) if own.column.is_integer() || other.column.is_integer() => {
            0.7 * shown * (-4.0 * distance as f32).exp()
        }
        _ => shown,
    }
}
