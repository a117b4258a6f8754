//! True and false: kept or negated, and to or from symbols.

use compound_schema::model::Kind;
use compound_stl::checked::TypeClass;
use serde_json::Value as Json;

use super::context::best;
use super::{CandidateBuilder, codes};
use crate::lexicon::{
    Alignment, FieldWords, WORDS, WordCoverage, WordRelation, WordSource, WordTrait,
};
use crate::profile::{CodeList, CodeValue, ColumnProfile, ValueFamily};

const NAME: &[WordSource] = &[WordSource::Name];

pub(super) fn convert<'t>(
    builder: &mut CandidateBuilder<'t>,
    source: &'t ColumnProfile,
) -> Option<()> {
    let target = builder.target;
    let (Some(from), Some(to)) = (&source.codes, &target.codes) else {
        return uncoded(builder, source);
    };
    match (is_bare(source), is_bare(target)) {
        (true, true) => between_flags(builder, source, from, to),
        (true, false) => to_symbols(builder, source, from, to),
        (false, true) => from_symbols(builder, source, from, to),
        (false, false) => codes::convert(builder, source),
    }
}

/// Whether its values say only yes or no, so that all their meaning is in its name.
fn is_bare(field: &ColumnProfile) -> bool {
    let bare = |code: &CodeValue| {
        code.is_unknown()
            || code.label.len() < 2
            || WORDS.truth.contains(&code.label.to_lowercase().as_str())
    };
    field.family == ValueFamily::Flag
        && field.codes.iter().flat_map(|codes| &codes.values).all(bare)
}

/// The other side is text or a number of which nothing more is known.
fn uncoded(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) -> Option<()> {
    let target = builder.target;
    let plain = if source.codes.is_none() { source } else { target };
    let zero_or_one = plain.column.is_number() && plain.range == (Some(0.0), Some(1.0));
    let is_unknown = plain.dimension().is_none() && plain.range.1.is_none();
    let is_scalar = plain.column.is_string() || plain.column.is_number();
    (plain.samples.count == 0 && (zero_or_one || is_unknown) && is_scalar).then_some(())?;
    let inverts = inverts(builder, source);
    if inverts && *source.kind() == Kind::Boolean {
        builder.call("negate", TypeClass::Boolean);
    }
    builder.fit();
    if inverts && *target.kind() == Kind::Boolean {
        builder.call("negate", TypeClass::Boolean);
    }
    if !zero_or_one || !plain.column.is_integer() && source.codes.is_none() {
        builder.assume(format!("{} is taken to hold only true or false", plain.path()));
    }
    Some(())
}

fn inverts(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) -> bool {
    let (own, other) = (&source.wording, &builder.target.wording);
    let words = own.align(other, true);
    let [named, described] =
        [WordSource::PATH, &[WordSource::Doc]].map(|zones| own.inverts(zones, other, zones));
    let both_described =
        [own, other].iter().all(|wording| wording.words_in(&[WordSource::Doc]).next().is_some());
    // Where the names have little in common, they can't show that the sense is the same.
    let related =
        words.left.share(NAME, WordSource::PATH).min(words.right.share(NAME, WordSource::PATH))
            > 0.6;
    let inverts = named
        || !related
            && (both_described && described
                || denies(own, other, &words.right)
                || denies(other, own, &words.left)
                || lean_apart(&words));
    if inverts {
        builder.note("one is true where the other is false");
    }
    if !related || both_described && described != named {
        builder.assume(format!(
            "the two are taken to have {} sense",
            if inverts { "opposite" } else { "the same" }
        ));
    }
    inverts
}

/// Whether the description of one has the name of the other, negated: "Not tradable".
fn denies(own: &FieldWords, other: &FieldWords, others_words: &WordCoverage<'_>) -> bool {
    others_words.share(NAME, &[WordSource::Doc]) > 0.6
        && own.inverts(&[WordSource::Doc], other, NAME)
}

/// Whether each has a word that the other lacks, one of good things and one of bad: visible and dead.
fn lean_apart(words: &Alignment<'_>) -> bool {
    let lean = |side: &WordCoverage<'_>| {
        let own = side.words(NAME, WordSource::PATH).filter(|(_, _, found)| *found < 0.5);
        own.flat_map(|(_, word, _)| word.lexeme.sides(WordRelation::Opposite))
            .next()
            .map(|(_, side)| side)
    };
    lean(&words.left).zip(lean(&words.right)).is_some_and(|(own, other)| own != other)
}

fn between_flags(
    builder: &mut CandidateBuilder<'_>,
    source: &ColumnProfile,
    from: &CodeList,
    to: &CodeList,
) -> Option<()> {
    let inverts = inverts(builder, source);
    if [source, builder.target].iter().all(|field| *field.kind() == Kind::Boolean) {
        if inverts {
            builder.call("negate", TypeClass::Boolean);
        }
        return Some(());
    }
    link(builder, from, |code| written(to, code.truth().map(|truth| truth != inverts)))
}

fn to_symbols(
    builder: &mut CandidateBuilder<'_>,
    source: &ColumnProfile,
    from: &CodeList,
    to: &CodeList,
) -> Option<()> {
    let scores = leanings(source, builder.target, to);
    let pick = |sign: f32| {
        let known = to.values.iter().zip(&scores).filter(|(code, _)| !code.is_unknown());
        best(known.map(|(code, score)| (code, score * sign)), f32::MIN)
    };
    let (yes, no) = (pick(1.0)?, pick(-1.0)?);
    (yes.value != no.value).then_some(())?;
    if to.values.iter().filter(|code| !code.is_unknown()).count() > 2
        || scores.iter().all(|score| score.abs() < 0.89)
        || !to.closed
    {
        builder.assume(format!("true is taken to be {} and false {}", yes.value, no.value));
    }
    link(builder, from, |code| code.truth().map(|truth| if truth { yes } else { no }.value.clone()))
}

fn from_symbols(
    builder: &mut CandidateBuilder<'_>,
    source: &ColumnProfile,
    from: &CodeList,
    to: &CodeList,
) -> Option<()> {
    let scores = leanings(builder.target, source, from);
    let top = scores.iter().copied().fold(0.0, f32::max);
    scores.iter().any(|score| score.abs() > 0.2).then_some(())?;
    let truth = |at: usize| if top > 0.2 { scores[at] > top * 0.45 } else { scores[at] > -0.2 };
    let mut known = (0..scores.len()).filter(|&at| !from.values[at].is_unknown());
    (known.clone().any(truth) && !known.all(truth) || !from.closed).then_some(())?;
    let position =
        |code: &CodeValue| from.values.iter().position(|other| other.value == code.value);
    if from.values.len() > 2 && source.family != ValueFamily::Flag
        || scores.iter().all(|score| score.abs() < 0.89)
        || !from.closed
    {
        let yes =
            from.values.iter().enumerate().filter(|(at, code)| truth(*at) && !code.is_unknown());
        builder.assume(format!(
            "it is taken to be true for {}",
            super::candidate_builder::listed(yes.map(|(_, code)| &code.value))
        ));
    }
    let can_be_unknown = builder.target.column.optional || to.values.len() > 2;
    link(builder, from, |code| match code.is_unknown() {
        true => written(to, (!can_be_unknown).then_some(false)),
        false => written(to, position(code).map(truth)),
    })
}

/// For each code of `coded`, from 1 if it says what the flag does to -1 if it says the opposite.
fn leanings(flag: &ColumnProfile, coded: &ColumnProfile, codes: &CodeList) -> Vec<f32> {
    let leaning = |code: &CodeValue| {
        let words = code.wording.align(&flag.wording, true);
        let telling = words.left.words(NAME, NAME).filter(|(_, word, _)| {
            !word.lexeme.is(WordTrait::Negation) && word.lexeme.text != "to"
        });
        let named = telling.map(|(_, _, likeness)| likeness).fold(0.0, f32::max)
            * (0.7 + 0.3 * words.left.share(NAME, NAME));
        let described = 0.4 * words.left.share(NAME, &[WordSource::Context, WordSource::Doc]);
        let (strength, inverted) = match code.truth() {
            _ if named > 0.3 => (named, code.wording.inverts(NAME, &flag.wording, NAME)),
            Some(truth) => (0.5, truth == coded.wording.inverts(NAME, &flag.wording, NAME)),
            None if code.wording.has(WordTrait::Negation, NAME) => {
                (0.5, !coded.wording.inverts(NAME, &flag.wording, NAME))
            }
            None => (described, code.wording.inverts(NAME, &flag.wording, &[WordSource::Doc])),
        };
        if inverted { -strength } else { strength }
    };
    codes.values.iter().map(leaning).collect()
}

/// How a flag writes true, false, or with `None` that it doesn't know.
fn written(flag: &CodeList, truth: Option<bool>) -> Option<Json> {
    flag.values.iter().find(|code| code.truth() == truth).map(|code| code.value.clone())
}

fn link(
    builder: &mut CandidateBuilder<'_>,
    from: &CodeList,
    result: impl Fn(&CodeValue) -> Option<Json>,
) -> Option<()> {
    let pairs: Vec<_> = from
        .values
        .iter()
        .map(|code| (code.value.clone(), result(code).unwrap_or(Json::Null)))
        .collect();
    if pairs.iter().all(|(key, result)| key == result) {
        builder.fit();
    } else {
        builder.link(pairs);
    }
    Some(())
}
