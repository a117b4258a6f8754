//! Two fields side by side, with what the features need of the tables around them.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::NameSimilarity;
use crate::lexicon::{Alignment, Lexeme, WordCoverage, WordRelation, WordSource};
use crate::profile::{ColumnProfile, TableProfile, ValueFamily};

/// A word is accounted for from this likeness on.
const COVERED: f32 = 0.5;

pub(super) struct FieldContext<'t> {
    source: &'t TableProfile,
    target: &'t TableProfile,
    /// For each field, a bit for each of its words that some field of the other table has.
    source_known: Vec<u64>,
    target_known: Vec<u64>,
    pub similarities: Option<Vec<Vec<f32>>>,
    same_entity_name: bool,
    /// The names that both tables have.
    shared_keys: HashSet<&'t str>,
}

pub(super) struct FieldComparison<'t> {
    pub source: &'t ColumnProfile,
    pub target: &'t ColumnProfile,
    /// The source is on the left.
    pub words: Alignment<'t>,
    known: [u64; 2],
    pub similarity: f32,
    pub same_entity_name: bool,
    /// For how many of the two the other table has another field of just its name.
    pub namesakes_elsewhere: f32,
}

impl<'t> FieldContext<'t> {
    pub fn new(
        source: &'t TableProfile,
        target: &'t TableProfile,
        similarity: Option<&dyn NameSimilarity>,
    ) -> Self {
        let names = |table: &TableProfile| -> Vec<String> {
            table.fields.iter().map(spoken_name).collect()
        };
        let keys = |table: &'t TableProfile| {
            HashSet::from_iter(table.fields.iter().map(|field| field.key.as_str()))
        };
        Self {
            source,
            target,
            shared_keys: &keys(source) & &keys(target),
            source_known: known_words(source, target),
            target_known: known_words(target, source),
            similarities: similarity
                .and_then(|provider| provider.similarities(&names(source), &names(target))),
            same_entity_name: source.entity.align(&target.entity, false).likeness() > 0.7,
        }
    }
}

fn spoken_name(field: &ColumnProfile) -> String {
    let words = field.wording.words.iter().filter(|word| word.zone == WordSource::Name);
    Vec::from_iter(words.map(|word| word.lexeme.text.as_str())).join(" ")
}

/// Numbers that a word shares with its synonyms.
pub(super) fn meanings(lexeme: &Lexeme) -> impl Iterator<Item = u64> {
    let groups = lexeme.sides(WordRelation::Synonym).map(|(group, _)| u64::from(group));
    groups.chain([hash(&lexeme.stem)])
}

pub(super) fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn known_words(table: &TableProfile, other: &TableProfile) -> Vec<u64> {
    let terms = other.fields.iter().flat_map(|field| field.wording.terms_in(WordSource::PATH));
    let known: HashSet<u64> = terms.flat_map(meanings).collect();
    let bits = |field: &ColumnProfile| {
        let found = field
            .wording
            .spans_in(WordSource::PATH)
            .filter(|(term, _)| meanings(term).any(|key| known.contains(&key)));
        found.flat_map(|(_, span)| span).fold(0, |bits, at| bits | 1 << at)
    };
    table.fields.iter().map(bits).collect()
}

pub(super) fn align<'t>(source: &'t ColumnProfile, target: &'t ColumnProfile) -> Alignment<'t> {
    let families = [source.family, target.family];
    let two_valued = families.contains(&ValueFamily::Flag)
        && families.iter().all(|family| *family <= ValueFamily::Category);
    source.wording.align(&target.wording, two_valued)
}

/// Whether two fields take different sides of a contrast, and no side in common.
pub(crate) fn clash(own: &[(u32, u32)], others: &[(u32, u32)]) -> bool {
    own.iter().any(|(group, sides)| {
        others.iter().any(|(other, taken)| other == group && sides & taken == 0)
    })
}

/// Two words that put the fields on different sides. A guest's arrival is a start, as its synonym shows.
pub(super) fn contrast<'t>(
    source: &'t ColumnProfile,
    target: &'t ColumnProfile,
) -> Option<[&'t Lexeme; 2]> {
    let mut clashing = source.roles.iter().filter(|role| clash(&[**role], &target.roles));
    clashing.find_map(|(group, _)| {
        let stands =
            |term: &&Lexeme| term.sides(WordRelation::Contrast).any(|(own, _)| own == *group);
        let [own, other] =
            [source, target].map(|field| field.wording.terms_in(WordSource::PATH).rfind(stands));
        own.zip(other).filter(|(own, other)| own.likeness(other) < 0.85).map(Into::into)
    })
}

/// A word of a name that says which of several it is, such as "previous", and that the other lacks.
pub(super) fn lone_role<'c>(side: &'c WordCoverage<'_>) -> Option<&'c Lexeme> {
    let mut lacking = side
        .words(&[WordSource::Name], WordSource::PATH)
        .filter(|(_, word, found)| *found < COVERED && word.weight > 0.3);
    lacking
        .find(|(_, word, _)| word.lexeme.sides(WordRelation::Contrast).next().is_some())
        .map(|(_, word, _)| &*word.lexeme)
}

/// Whether their names have numbers that differ, as `line1` and `line2` do.
pub(super) fn numbers_differ(words: &Alignment<'_>) -> bool {
    let has_own = |side: &WordCoverage<'_>| {
        side.words(WordSource::PATH, WordSource::PATH)
            .any(|(_, word, found)| word.lexeme.is_number() && found < 1.0)
    };
    has_own(&words.left) && has_own(&words.right)
}

impl<'t> FieldComparison<'t> {
    pub fn new(source: usize, target: usize, around: &FieldContext<'t>) -> Self {
        let similarity =
            around.similarities.as_ref().and_then(|rows| rows.get(source)?.get(target).copied());
        let (from, to) = (&around.source.fields[source], &around.target.fields[target]);
        Self {
            source: from,
            target: to,
            words: align(from, to),
            known: [around.source_known[source], around.target_known[target]],
            namesakes_elsewhere: [from, to]
                .iter()
                .map(|field| {
                    f32::from(from.key != to.key && around.shared_keys.contains(field.key.as_str()))
                })
                .sum(),
            similarity: similarity.unwrap_or(0.0),
            same_entity_name: around.same_entity_name,
        }
    }

    /// The lesser and the greater of how far each field's words in `of` are found in the other's `by`.
    pub fn shares(&self, of: &[WordSource], by: &[WordSource]) -> (f32, f32) {
        let (left, right) = (self.words.left.share(of, by), self.words.right.share(of, by));
        let floor = if of.contains(&WordSource::Name) && by.contains(&WordSource::Name) {
            self.similarity * 0.8
        } else {
            0.0
        };
        (left.min(right).max(floor), left.max(right).max(floor))
    }

    /// For each side, the weight of the words in `of` that the other field lacks, up to 1. With
    /// `elsewhere`, only the words that another field of its table has.
    pub fn lacking(&self, of: &[WordSource], elsewhere: bool) -> [f32; 2] {
        [(&self.words.left, self.known[0]), (&self.words.right, self.known[1])].map(
            |(side, known)| {
                let lacking = side.words(of, WordSource::ALL).filter(|&(at, _, found)| {
                    found < COVERED && (!elsewhere || known >> at & 1 == 1)
                });
                lacking.map(|(_, word, _)| word.weight).sum::<f32>().min(1.0)
            },
        )
    }

    /// For each side, whether its name has a word that the glossary knows and the other field lacks.
    pub fn has_known_word_of_its_own(&self) -> [bool; 2] {
        [&self.words.left, &self.words.right].map(|side| {
            let mut words = side.words(&[WordSource::Name], WordSource::ALL);
            words.any(|(_, word, found)| found < 0.3 && word.weight > 0.3 && word.lexeme.is_known())
        })
    }

    pub fn residue(&self) -> Option<u64> {
        let [left, right] = [&self.words.left, &self.words.right].map(|side| {
            let lacking = side
                .words(WordSource::PATH, WordSource::PATH)
                .filter(|&(_, _, found)| found < 0.85);
            lacking.fold(0_u64, |sum, (_, word, _)| sum.wrapping_add(hash(&word.lexeme.stem)))
        });
        (left != 0 || right != 0).then(|| hash((left, right)))
    }

    pub fn both<T>(&self, part: impl Fn(&'t ColumnProfile) -> Option<T>) -> Option<(T, T)> {
        part(self.source).zip(part(self.target))
    }

    /// 1 if both have this and it is equal, -1 if it differs, and 0 if either lacks it.
    pub fn agreement<T: PartialEq>(&self, part: impl Fn(&'t ColumnProfile) -> Option<T>) -> f32 {
        self.both(part).map_or(0.0, |(own, others)| if own == others { 1.0 } else { -1.0 })
    }

    pub fn families_are(&self, one: ValueFamily, other: ValueFamily) -> bool {
        let families = (self.source.family, self.target.family);
        families == (one, other) || families == (other, one)
    }
}
