//! MATCH: whether two tables describe the same kind of thing.

use super::FieldPair;
use super::comparison::align;
use crate::lexicon::{WordCoverage, WordSource};
use crate::profile::{ColumnProfile, TableProfile, ValueFamily};

#[derive(Clone, Copy, Debug)]
pub(crate) struct EntityLikeness {
    /// How alike the records' names and descriptions are, from 0 to 1.
    pub names: f32,
    /// The share of the telling fields that have a partner, from 0 to 1.
    pub fields: f32,
    /// The same, where a partner counts only as far as its words or values bear it out.
    pub words: f32,
}

/// `assigned` has no field twice.
pub(crate) fn compare_entities(
    source: &TableProfile,
    target: &TableProfile,
    assigned: &[FieldPair],
) -> EntityLikeness {
    let words = source.entity.align(&target.entity, false);
    let named = |by| {
        words.left.share(&[WordSource::Name], by).max(words.right.share(&[WordSource::Name], by))
    };
    let [sources, targets] =
        [source, target].map(|table| table.fields.iter().map(weight).sum::<f32>());
    // A projection is the same entity, so the smaller side counts most.
    let possible =
        0.8 * sources.min(targets) + 0.2 * sources.max(targets).min(3.0 * sources.min(targets));
    let share = |credit: &dyn Fn(&ColumnProfile, &ColumnProfile) -> f32| {
        let found = assigned.iter().map(|pair| {
            let (own, other) = (&source.fields[pair.source], &target.fields[pair.target]);
            pair.probability * (weight(own) * weight(other)).sqrt() * credit(own, other)
        });
        if possible > 0.0 { found.sum::<f32>() / possible } else { 1.0 }
    };
    EntityLikeness {
        names: named(&[WordSource::Name]).max(0.6 * named(WordSource::ALL)),
        fields: share(&|_, _| 1.0),
        words: share(&support),
    }
}

impl EntityLikeness {
    /// From 0 to 1.
    pub fn score(self) -> f32 {
        (0.3 * self.fields + 0.7 * self.words + 0.3 * self.names).min(1.0)
    }

    pub fn is_match(self) -> bool {
        self.score() >= 0.37
    }
}

/// Records of every kind have an id, a name and a time of creation.
fn weight(field: &ColumnProfile) -> f32 {
    if field.wording.words_in(&[WordSource::Name]).any(|word| word.lexeme.is_telling()) {
        1.0
    } else {
        0.1
    }
}

fn support(source: &ColumnProfile, target: &ColumnProfile) -> f32 {
    let words = align(source, target);
    let (own, others) = (&source.samples, &target.samples);
    let symbols = words
        .left
        .share(&[WordSource::Values], WordSource::ALL)
        .max(words.right.share(&[WordSource::Values], WordSource::ALL));
    match (source.family, target.family) {
        _ if shares_values(source, target) => return 1.0,
        (ValueFamily::Category, ValueFamily::Category) if symbols < 0.3 => return 0.0,
        (ValueFamily::Text, ValueFamily::Text)
            if own.count.min(others.count) > 2 && own.text_likeness(others) < 0.55 =>
        {
            return 0.0;
        }
        _ => {}
    }
    let found = |side: &WordCoverage<'_>| {
        let telling = side
            .words(&[WordSource::Name], WordSource::ALL)
            .filter(|(_, word, _)| word.lexeme.is_telling());
        telling
            .map(|(_, _, found)| found)
            .reduce(f32::max)
            .unwrap_or_else(|| side.share(&[WordSource::Name], WordSource::ALL))
    };
    found(&words.left).max(found(&words.right)).max(symbols)
}

fn shares_values(source: &ColumnProfile, target: &ColumnProfile) -> bool {
    source.family == ValueFamily::Text && source.samples.overlap(&target.samples) > 0.15
}
