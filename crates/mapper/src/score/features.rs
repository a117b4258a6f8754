//! The matchers: each turns a pair of fields into one number for the regression to weigh.

use super::comparison::{FieldComparison, clash, contrast, lone_role, numbers_differ};
use super::regression::Sign::{self, Against, Either, For};
use crate::lexicon::{WordCoverage, WordSource, WordTrait};
use crate::profile::ValueFamily::{self, Category, Flag, Mixed, Moment, Number, Text};
use crate::profile::{ColumnProfile, Samples};

const NAME: &[WordSource] = &[WordSource::Name];
const CONTEXT: &[WordSource] = &[WordSource::Context];
const DOC: &[WordSource] = &[WordSource::Doc];
const VALUES: &[WordSource] = &[WordSource::Values];

pub(super) type PairFeature = (&'static str, Sign, fn(&FieldComparison<'_>) -> f32);

pub(super) const ALL: &[PairFeature] = &[
    ("bias", Either, |_| 1.0),
    // Declared
    ("same_path", For, |c| (c.source.path() == c.target.path()).into()),
    ("same_number", For, |c| (c.same_entity_name && c.agreement(numbers) > 0.0).into()),
    // Names and their meanings
    ("same_name", For, |c| (c.source.key == c.target.key).into()),
    ("namesake_elsewhere", Against, |c| c.namesakes_elsewhere),
    ("name_in_name_least", For, |c| c.shares(NAME, NAME).0),
    ("name_in_name_most", For, |c| c.shares(NAME, NAME).1),
    ("name_in_path_least", For, |c| c.shares(NAME, WordSource::PATH).0),
    ("name_in_all_least", For, |c| c.shares(NAME, WordSource::ALL).0),
    ("name_in_all_most", For, |c| c.shares(NAME, WordSource::ALL).1),
    ("best_telling_word", For, |c| {
        telling_word(&c.words.left).min(telling_word(&c.words.right)).max(c.similarity * 0.8)
    }),
    ("nothing_in_common", Against, |c| {
        (c.shares(WordSource::PATH, WordSource::ALL).1 < 0.05).into()
    }),
    ("known_words_differ", Against, |c| {
        c.has_known_word_of_its_own().iter().all(|has| *has).into()
    }),
    ("role_on_one_side", Against, |c| {
        (lone_role(&c.words.left).is_some() || lone_role(&c.words.right).is_some()).into()
    }),
    ("unsupported", Against, |c| 1.0 - support(c)),
    ("unsupported_and_plain", Against, |c| {
        (1.0 - support(c)) * f32::from(c.source.is_plain() || c.target.is_plain())
    }),
    ("unsupported_and_dispensable", Against, |c| {
        (1.0 - support(c))
            * f32::from(c.target.column.optional || c.target.column.default.is_some())
    }),
    ("last_word", For, |c| (last_word(&c.words.left) + last_word(&c.words.right)) / 2.0),
    ("both_names_say_more", Against, |c| c.lacking(NAME, false).iter().product()),
    ("name_points_elsewhere", Against, |c| c.lacking(NAME, true).iter().sum()),
    ("same_kind", For, |c| kinds(c).max(0.0)),
    ("other_kind", Against, |c| (-kinds(c)).max(0.0)),
    ("contrast", Against, |c| {
        (contrast(c.source, c.target).is_some() || numbers_differ(&c.words)).into()
    }),
    ("same_role", For, |c| c.source.roles.iter().any(|role| c.target.roles.contains(role)).into()),
    ("both_identify", For, |c| (c.source.identifies && c.target.identifies).into()),
    ("one_identifies", Against, |c| (c.source.identifies != c.target.identifies).into()),
    // Structure
    ("path_in_path_least", For, |c| c.shares(WordSource::PATH, WordSource::PATH).0),
    ("path_in_all_most", For, |c| c.shares(WordSource::PATH, WordSource::ALL).1),
    ("context_in_path", For, |c| c.shares(CONTEXT, WordSource::PATH).1),
    ("both_paths_say_more", Against, |c| c.lacking(WordSource::PATH, false).iter().product()),
    ("context_points_elsewhere", Against, |c| c.lacking(CONTEXT, true).iter().sum()),
    ("other_depth", Against, |c| (depth(c.source) != depth(c.target)).into()),
    ("both_repeat", For, |c| (depth(c.source) > 0 && depth(c.target) > 0).into()),
    // Descriptions
    ("name_in_doc", For, |c| c.shares(NAME, DOC).1),
    ("doc_in_doc", For, |c| c.shares(DOC, DOC).0),
    ("doc_in_all", For, |c| c.shares(DOC, WordSource::ALL).1),
    ("docs_differ", Against, |c| {
        c.both(doc).map_or(0.0, |_| 1.0 - c.shares(DOC, WordSource::ALL).1)
    }),
    ("contrast_in_doc", Against, |c| contrast_in_doc(c).into()),
    // Types and constraints
    ("same_family", For, |c| (c.source.family == c.target.family).into()),
    ("same_type", For, |c| {
        (std::mem::discriminant(c.source.kind()) == std::mem::discriminant(c.target.kind())).into()
    }),
    ("both_moments", Either, |c| c.families_are(Moment, Moment).into()),
    ("both_flags", Either, |c| c.families_are(Flag, Flag).into()),
    ("flag_and_category", Either, |c| c.families_are(Flag, Category).into()),
    ("category_and_text", Either, |c| {
        (c.families_are(Category, Text) || c.families_are(Category, Number)).into()
    }),
    ("number_and_text", Either, |c| c.families_are(Number, Text).into()),
    ("unlike_families", Against, |c| unlike_families(c).into()),
    ("other_part_of_time", Against, |c| {
        (-c.agreement(|field| Some(field.temporal.as_ref()?.part))).max(0.0)
    }),
    ("same_dimension", For, |c| c.agreement(ColumnProfile::dimension).max(0.0)),
    ("other_dimension", Against, |c| (-c.agreement(ColumnProfile::dimension)).max(0.0)),
    ("one_dimension", Against, |c| {
        (c.source.dimension().is_some() != c.target.dimension().is_some()).into()
    }),
    ("symbols_shared", For, |c| c.shares(VALUES, VALUES).1),
    ("symbols_differ", Against, |c| {
        if c.families_are(Category, Category) { 1.0 - c.shares(VALUES, VALUES).1 } else { 0.0 }
    }),
    ("name_in_symbols", For, |c| c.shares(NAME, VALUES).1),
    ("same_format", For, |c| c.agreement(ColumnProfile::format).max(0.0)),
    ("other_format", Against, |c| other_format(c).into()),
    ("same_range", For, |c| c.agreement(|field| field.range.0.zip(field.range.1))),
    ("same_optionality", For, |c| (c.source.column.optional == c.target.column.optional).into()),
    ("target_is_optional", Against, |c| c.target.column.optional.into()),
    ("target_has_default", Against, |c| c.target.column.default.is_some().into()),
    // Samples
    ("values_shared", For, |c| values_shared(c)),
    ("text_alike", For, |c| text_likeness(c).map_or(0.0, |likeness| likeness.powi(3))),
    ("text_unlike", Against, |c| text_likeness(c).map_or(0.0, |likeness| 1.0 - likeness)),
    ("variety_differs", Against, |c| {
        c.both(samples).map_or(0.0, |(own, others)| (own.variety() - others.variety()).abs())
    }),
    ("numbers_close", For, |c| distance(c).map_or(0.0, |distance| (-distance * 2.0).exp())),
    ("numbers_far", Against, |c| distance(c).map_or(0.0, |distance| (distance / 3.0).min(1.0))),
];

pub(super) fn of(comparison: &FieldComparison<'_>) -> Vec<f32> {
    ALL.iter().map(|(_, _, feature)| feature(comparison)).collect()
}

fn numbers(field: &ColumnProfile) -> Option<&[u32]> {
    Some(field.column.numbers.as_slice()).filter(|numbers| !numbers.is_empty())
}

fn doc(field: &ColumnProfile) -> Option<()> {
    field.wording.words_in(DOC).nth(2).map(drop)
}

fn samples(field: &ColumnProfile) -> Option<&Samples> {
    Some(&field.samples).filter(|samples| samples.count > 0)
}

fn depth(field: &ColumnProfile) -> usize {
    field.path().steps().iter().filter(|step| step.repeats()).count()
        + usize::from(field.column.is_list)
}

/// One holds e-mail addresses or the like, and the other is known not to.
fn other_format(c: &FieldComparison<'_>) -> bool {
    let is_known = |field: &ColumnProfile| field.format().is_some() || field.samples.count > 0;
    c.source.format() != c.target.format() && is_known(c.source) && is_known(c.target)
}

/// The best reason to think the two one field, apart from their types and places.
fn support(c: &FieldComparison<'_>) -> f32 {
    let reasons = [
        c.shares(NAME, WordSource::ALL).1,
        c.shares(DOC, DOC).0,
        c.shares(VALUES, WordSource::ALL).1,
        values_shared(c),
    ];
    (1.5 * reasons.into_iter().fold(0.0, f32::max)).min(1.0)
}

fn telling_word(side: &WordCoverage<'_>) -> f32 {
    let words = side.words(NAME, WordSource::PATH).filter(|(_, word, _)| word.lexeme.is_telling());
    words.map(|(_, _, likeness)| likeness).fold(0.0, f32::max)
}

/// The last word of an English name says what the thing is, and the others which one.
fn last_word(side: &WordCoverage<'_>) -> f32 {
    let mut telling = side
        .words(NAME, WordSource::ALL)
        .filter(|(_, word, _)| !word.lexeme.is(WordTrait::Filler) && !word.lexeme.is_number());
    telling.next_back().map_or(0.0, |(_, _, likeness)| likeness)
}

fn kinds(c: &FieldComparison<'_>) -> f32 {
    let shared = |(own, others): (&Vec<_>, &Vec<_>)| {
        if own.iter().any(|kind| others.contains(kind)) { 1.0 } else { -1.0 }
    };
    c.both(|field| Some(&field.kinds).filter(|kinds| !kinds.is_empty())).map_or(0.0, shared)
}

fn contrast_in_doc(c: &FieldComparison<'_>) -> bool {
    let (from, to) = (c.source, c.target);
    clash(&from.doc_roles, &to.doc_roles)
        || clash(&from.roles, &to.doc_roles)
        || clash(&from.doc_roles, &to.roles)
}

fn unlike_families(c: &FieldComparison<'_>) -> bool {
    const AKIN: [(ValueFamily, ValueFamily); 4] =
        [(Flag, Category), (Category, Text), (Category, Number), (Number, Text)];
    let families = [c.source.family, c.target.family];
    // Without samples, plain text or a plain number may be a time too.
    let may_be_a_time = |field: &ColumnProfile| {
        let is_bare = field.samples.count == 0 && field.dimension().is_none();
        matches!(field.family, Text | Number) && is_bare || field.may_be_an_epoch()
    };
    let timely = families.contains(&Moment) && (may_be_a_time(c.source) || may_be_a_time(c.target));
    families[0] != families[1]
        && !families.contains(&Mixed)
        && !timely
        && !AKIN.iter().any(|&(one, other)| c.families_are(one, other))
}

fn text_likeness(c: &FieldComparison<'_>) -> Option<f32> {
    let (own, others) =
        c.both(samples).filter(|_| [c.source.family, c.target.family].contains(&Text))?;
    Some(own.text_likeness(others))
}

/// Small whole numbers and truth values are shared by chance.
fn values_shared(c: &FieldComparison<'_>) -> f32 {
    let by_chance =
        c.source.family == Flag || c.source.samples.span().is_some_and(|(_, high)| high < 20.0);
    c.both(samples)
        .map_or(0.0, |(own, others)| own.overlap(others).sqrt() * if by_chance { 0.3 } else { 1.0 })
}

/// Between the sample numbers, in the target's unit where both units are known.
fn distance(c: &FieldComparison<'_>) -> Option<f32> {
    let (own, others) = c.both(samples).filter(|_| c.families_are(Number, Number))?;
    let conversion =
        c.both(|field| field.measure.as_ref()).and_then(|(from, to)| from.unit.to(&to.unit));
    let (scale, shift) = conversion.map_or((1.0, 0.0), |conversion| {
        (conversion.scale.to_double(), conversion.shift.to_double())
    });
    own.distance(others, |number| number * scale + shift).map(|distance| distance as f32)
}
