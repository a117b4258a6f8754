//! What a column can be found by: numbers that it shares with the columns that may be like it.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use crate::lexicon::{FieldWords, Lexeme, WordRelation, WordSource, WordTrait};
use crate::profile::{ColumnProfile, ValueFamily};

/// Sets that overlap much also share the values with the least hashes, so these few stand for all.
const VALUES: usize = 12;
/// The part of a word's weight that goes to its first letters and to the words that are akin to it.
const AKIN: f32 = 0.15;

/// Keys, each with its share of what they stand for.
pub(super) type SearchKeys = Vec<(u64, f32)>;

/// The keys of the terms in a name that `counts`, whose shares add up to about `weight`.
pub(super) fn of_name(
    wording: &FieldWords,
    weight: f32,
    counts: fn(&Lexeme) -> bool,
) -> SearchKeys {
    let counted = wording.words_in(&[WordSource::Name]).filter(|word| counts(&word.lexeme));
    let all = counted.map(|word| word.weight).sum::<f32>().max(f32::EPSILON);
    let terms = wording.spans_in(&[WordSource::Name]).filter(|(term, _)| counts(term));
    let share = |at: usize| weight * (wording.words[at].weight / all).min(1.0);
    terms.flat_map(|(term, span)| of_term(term, share(span.start))).collect()
}

pub(super) fn of_term(term: &Lexeme, weight: f32) -> SearchKeys {
    let groups = |relation| term.sides(relation).map(|side| hash(&side));
    let mut meanings = Vec::from_iter(groups(WordRelation::Synonym));
    if meanings.is_empty() {
        meanings.push(hash(&term.stem));
    }
    let akin = groups(WordRelation::Related).chain(groups(WordRelation::Contrast));
    let akin = Vec::from_iter(akin.chain([hash(&(0, term.text.get(..3).unwrap_or(&term.text)))]));
    spread(&meanings, weight * (1.0 - AKIN)).chain(spread(&akin, weight * AKIN)).collect()
}

/// Finds a namesake in a table so wide that each of the name's words is common.
pub(super) fn of_whole_name(field: &ColumnProfile) -> (u64, f32) {
    (hash(&(&field.key, field.path().parent())), 0.0)
}

/// None for whole numbers and flags, which columns of every kind share.
pub(super) fn of_values(field: &ColumnProfile, weight: f32) -> SearchKeys {
    if field.family == ValueFamily::Flag || field.column.is_integer() {
        return SearchKeys::new();
    }
    let values = &field.samples.distinct;
    spread(&values[..values.len().min(VALUES)], weight).collect()
}

/// Whether a word says which entity is meant, as `id`, `name` and `data` do not.
pub(super) fn is_telling(word: &Lexeme) -> bool {
    !word.is(WordTrait::Generic) && !word.is(WordTrait::Filler) && !word.is_number()
}

fn spread(keys: &[u64], weight: f32) -> impl Iterator<Item = (u64, f32)> {
    keys.iter().map(move |&key| (key, weight / keys.len() as f32))
}

fn hash(value: &impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
