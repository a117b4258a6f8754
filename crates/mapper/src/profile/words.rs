//! Gathers the words that describe a field, and weighs them.

use std::sync::Arc;

use compound_gate::units::{quantity_measured_in, split, unit_named};
use compound_schema::PathSegment;
use foldhash::{HashMap, HashSet};

use super::{
    CodeList, Column, ColumnProfile, Columns, Measure, TemporalFormat, TemporalPart, ValueFamily,
};
use crate::lexicon::{
    FieldWords, Lexeme, WORDS, WordRelation, WordSource, WordSplitter, WordTrait,
};

const MAX_DOC_WORDS: usize = 16;

pub(super) fn of_entity(columns: &Columns, reader: &WordSplitter<'_>) -> FieldWords {
    let (namespace, name) = columns.name.rsplit_once('.').unwrap_or(("", &columns.name));
    let mut wording = FieldWords::of(name, reader);
    wording.push(&reader.read(namespace), WordSource::Context, 1.0, reader);
    wording.push(&first_words(&columns.doc, MAX_DOC_WORDS, reader), WordSource::Doc, 1.0, reader);
    wording
}

/// `name` is the field's own name without its unit.
pub(super) fn of_field(
    column: &Column,
    name: &[String],
    has_unit: bool,
    entity: &str,
    reader: &WordSplitter<'_>,
) -> FieldWords {
    let mut wording = FieldWords::default();
    let mut own = reader.read_words(&Vec::from_iter(name.iter().map(String::as_str)));
    let labels = column.path.steps().iter().filter_map(|step| match step {
        PathSegment::Field(name) | PathSegment::Branch(name) => Some(name),
        _ => None,
    });
    let mut around: Vec<_> = labels
        .filter(|label| !std::ptr::eq(label.as_str(), column.name()))
        .map(|label| reader.read(label))
        .collect();
    // In `email.value`, `rain.1h` and `timeout.seconds` it is the record that says what the field is.
    let telling = |word: &Arc<Lexeme>| {
        !word.is(WordTrait::Filler) && !word.is_number() && word.text.len() > 1
    };
    if column.has_parents_name() {
        own.clear();
    }
    let is_a_unit = has_unit && unit_named(column.name(), None).is_some();
    if (is_a_unit || !own.iter().any(telling))
        && let Some(parent) = around.pop()
    {
        own.splice(..0, parent);
    }
    wording.push(&own, WordSource::Name, 1.0, reader);
    for (parent, weight) in around.iter().rev().zip([0.7, 0.45, 0.3, 0.2]) {
        wording.push(parent, WordSource::Context, weight, reader);
    }
    wording.push(
        &first_words(entity.rsplit('.').next().unwrap_or_default(), 4, reader),
        WordSource::Context,
        0.0,
        reader,
    );
    wording.push(&first_words(&column.doc, MAX_DOC_WORDS, reader), WordSource::Doc, 1.0, reader);
    let parent = format!("{} {}", column.parent_doc, column.parent_type);
    wording.push(&first_words(&parent, 6, reader), WordSource::Doc, 0.0, reader);
    wording
}

/// Adds what a field's values say of it: a field in km/h is a speed, whatever its name.
pub(super) fn add_implied(
    wording: &mut FieldWords,
    measure: Option<&Measure>,
    temporal: Option<&TemporalFormat>,
    codes: Option<&CodeList>,
    reader: &WordSplitter<'_>,
) {
    let quantity = measure.and_then(|measure| quantity_measured_in(measure.unit.dimension));
    let moment = temporal
        .map(|temporal| if temporal.part == TemporalPart::Date { "date" } else { "timestamp" });
    let unit = measure.map(|measure| measure.unit.name.as_str());
    for implied in [quantity.map(|quantity| quantity.name), unit, moment].into_iter().flatten() {
        wording.push(&reader.read(implied), WordSource::Context, 0.0, reader);
    }
    let named = codes.filter(|codes| codes.closed && !codes.is_yes_or_no());
    for code in named.into_iter().flat_map(|codes| codes.values.iter().take(8)) {
        wording.push(&first_words(&code.label, 3, reader), WordSource::Values, 1.0, reader);
    }
}

fn first_words(text: &str, most: usize, reader: &WordSplitter<'_>) -> Vec<Arc<Lexeme>> {
    let words = split(text);
    reader.read_words(&words[..words.len().min(most)])
}

/// A word that most fields have, or that only repeats the record's name, tells none of them apart.
pub(super) fn weigh_by_rarity(fields: &mut [ColumnProfile], entity: &FieldWords) {
    let mut counts: HashMap<String, f32> = HashMap::default();
    for field in &*fields {
        let stems: HashSet<&String> =
            field.wording.words_in(WordSource::PATH).map(|word| &word.lexeme.stem).collect();
        stems.into_iter().for_each(|stem| *counts.entry(stem.clone()).or_default() += 1.0);
    }
    let all = fields.len() as f32;
    for word in fields.iter_mut().flat_map(|field| &mut field.wording.words) {
        let share = counts.get(&word.lexeme.stem).map_or(0.0, |count| (count - 1.0) / all.max(8.0));
        word.weight *= (1.0 - share).powi(2).max(0.1);
        if entity
            .words_in(&[WordSource::Name])
            .any(|named| named.lexeme.likeness(&word.lexeme) > 0.8)
        {
            word.weight *= 0.4;
        }
    }
}

pub(super) fn kinds(wording: &FieldWords) -> Vec<(u32, u8)> {
    let mut kinded = wording
        .spans_in(&[WordSource::Name])
        .filter(|(term, _)| term.sides(WordRelation::Kind).next().is_some());
    let first = kinded.next();
    let last = kinded.chain(first).max_by_key(|(_, span)| (span.end, span.len()));
    last.into_iter().flat_map(|(term, _)| term.sides(WordRelation::Kind)).collect()
}

/// The record's id is named `id` or after the record, or failing that is the id that comes first.
pub(super) fn find_the_id(fields: &mut [ColumnProfile], entity: &FieldWords) {
    let is_id = |field: &ColumnProfile| {
        let is_scalar = matches!(field.family, ValueFamily::Text | ValueFamily::Number)
            && !field.column.is_list;
        is_scalar
            && field.path().loops().next().is_none()
            && (field.is_named(&WORDS.key) || field.column.name().ends_with("id"))
    };
    let is_own = |field: &ColumnProfile| {
        let words = field.wording.align(entity, false);
        let mut own = words.left.words(WordSource::PATH, &[WordSource::Name]);
        own.all(|(_, word, found)| {
            found > 0.5
                || word.lexeme.is(WordTrait::Generic)
                || word.lexeme.is(WordTrait::Filler)
                || WORDS.key.contains(&word.lexeme.text.as_str())
        })
    };
    let named = fields.iter().take(64).position(|field| is_id(field) && is_own(field));
    if let Some(at) = named.or(fields.first().filter(|field| is_id(field)).map(|_| 0)) {
        fields[at].identifies = true;
    }
}
