//! Symbols and numeric codes: which of the target's each of the source's stands for.

use compound_schema::model::Kind;
use compound_stl::checked::TypeClass;
use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use super::candidate_builder::listed;
use super::context::best;
use super::text::LetterCase;
use super::{CandidateBuilder, number, text};
use crate::lexicon::WordSource;
use crate::profile::{CodeList, CodeValue, ColumnProfile, ValueFamily, plain_text};
use crate::score::{FieldPair, assign};

/// From this likeness on, two codes are the same beyond doubt.
const SURE: f32 = 0.88;
const PLAUSIBLE: f32 = 0.2;
/// Comparing words takes time for each pair, so longer lists are linked by spelling alone.
const MOST_COMPARED: usize = 10_000;

/// The target code for one source code, and how alike they are.
type CodeMatch = Option<(usize, f32)>;

pub(super) fn convert<'t>(
    builder: &mut CandidateBuilder<'t>,
    source: &'t ColumnProfile,
) -> Option<()> {
    let target = builder.target;
    let (Some(from), Some(to)) = (&source.codes, &target.codes) else {
        return one_sided(builder, source);
    };
    let mut links = by_words(from, to);
    if source.wording.inverts(&[WordSource::Name], &target.wording, &[WordSource::Name])
        && from.values.len() == to.values.len()
    {
        let opposite = |(at, _): (usize, f32)| (to.values.len() - 1 - at, PLAUSIBLE);
        links.iter_mut().for_each(|link| *link = link.map(opposite));
    }
    if from.closed && to.closed {
        by_order(&mut links, from, to);
    }
    let case = LetterCase::of(&spellings(to));
    let spelled =
        |code: &CodeValue| case.map_or_else(|| code.label.clone(), |case| case.apply(&code.label));
    let fallback = match target.kind() {
        Kind::Enum(symbols) => symbols.default.as_deref().map(Json::from),
        _ => None,
    };
    let unknown = to.values.iter().find(|code| code.is_unknown()).map(|code| code.value.clone());
    let none = fallback.or(unknown).or(target.column.default.clone()).unwrap_or(Json::Null);
    let (mut pairs, mut unsure) = (Vec::<(Json, Json)>::new(), Vec::new());
    for (code, link) in from.values.iter().zip(&links) {
        let (result, sure) = match *link {
            Some((at, likeness)) => (to.values[at].value.clone(), likeness >= SURE),
            None if code.is_unknown() => (none.clone(), true),
            None if !to.closed && target.column.is_string() => (spelled(code).into(), false),
            None if !to.closed => (code.value.clone(), false),
            // States are mostly listed in their order, so the one before is the nearest.
            None if none.is_null()
                && from.closed
                && !target.column.optional
                && let Some((_, before)) = pairs.last() =>
            {
                (Json::clone(before), false)
            }
            None => (none.clone(), false),
        };
        unsure.extend((!sure).then(|| format!("{} to {result}", code.value)));
        pairs.push((code.value.clone(), result));
    }
    if !from.closed {
        return from_samples(builder, pairs, to);
    }
    if pairs.iter().all(|(key, result)| key == result) {
        if !builder.held.is_text() || !matches!(source.kind(), Kind::Enum(_)) {
            builder.fit();
        }
        return Some(());
    }
    if !unsure.is_empty() {
        builder.assume(format!("these are guesses: {}", listed(unsure.iter().take(8))));
    }
    let results = HashSet::from_iter(pairs.iter().map(|(_, result)| result));
    let unlinked: Vec<&CodeValue> = to
        .values
        .iter()
        .filter(|code| !code.is_unknown() && !results.contains(&code.value))
        .collect();
    builder.link(pairs);
    if let [only] = unlinked[..]
        && source.column.optional
        && !target.column.optional
        && target.column.default.is_none()
        && !target.column.is_list
    {
        builder.default(&only.value);
        builder.assume(format!("no value is taken to mean {}", only.value));
    }
    Some(())
}

/// From 0 to 1, how surely two codes mean the same.
pub(super) fn likeness(own: &CodeValue, other: &CodeValue) -> f32 {
    let bare = |text: &str| {
        String::from_iter(text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase))
    };
    let (left, right) = (bare(&own.label), bare(&other.label));
    if own.label == other.label || left == right && !own.label.contains(['+', '<', '>']) {
        return if own.label == other.label { 1.0 } else { 0.98 };
    }
    if own.is_unknown() && other.is_unknown() {
        return 0.9;
    }
    // A label has lost the prefix that the symbols share, which may hold digits.
    let digits = |code: &CodeValue| {
        code.value.as_str().unwrap_or(&code.label).replace(|c: char| !c.is_ascii_digit(), "")
    };
    if digits(own).len() > 1 && digits(own) == digits(other) {
        return 0.85;
    }
    let name = &[WordSource::Name];
    if own.wording.inverts(name, &other.wording, name) {
        return 0.0;
    }
    let words = own.wording.align(&other.wording, true);
    let described =
        (words.left.share(name, WordSource::ALL) + words.right.share(name, WordSource::ALL)) / 2.0;
    let docs = words
        .left
        .share(&[WordSource::Doc], WordSource::ALL)
        .max(words.right.share(&[WordSource::Doc], WordSource::ALL));
    let (short, long) = if left.len() < right.len() { (&left, &right) } else { (&right, &left) };
    let mut letters = long.chars();
    let abbreviates = short.chars().next() == long.chars().next()
        && short.len() < 5
        && short.chars().all(|c| letters.any(|next| next == c));
    let spelling = if own.value == other.value && own.value.is_string() {
        0.85
    } else if abbreviates {
        0.3 + 0.05 * short.len() as f32
    } else {
        0.0
    };
    let same_truth = own.truth().is_some() && own.truth() == other.truth();
    words
        .likeness()
        .min(0.95)
        .max(0.8 * described)
        .max(0.6 * docs)
        .max(spelling)
        .max(if same_truth { 0.5 } else { 0.0 })
}

/// One to one where that can be, and then the rest to their likeliest.
fn by_words(from: &CodeList, to: &CodeList) -> Vec<CodeMatch> {
    if from.values.len() * to.values.len() > MOST_COMPARED {
        let positions: HashMap<String, usize> =
            to.values.iter().map(|code| code.label.to_lowercase()).zip(0..).collect();
        return from
            .values
            .iter()
            .map(|code| Some((*positions.get(&code.label.to_lowercase())?, 1.0)))
            .collect();
    }
    let row = |(source, own)| {
        to.values.iter().enumerate().map(move |(target, other)| FieldPair {
            source,
            target,
            probability: likeness(own, other).powi(2),
        })
    };
    let pairs: Vec<FieldPair> = from.values.iter().enumerate().flat_map(row).collect();
    let assigned = assign(&pairs, PLAUSIBLE.powi(2));
    let link = |(at, row): (usize, &[FieldPair])| {
        let top = best(row.iter().map(|pair| (pair, pair.probability)), PLAUSIBLE.powi(2))?;
        let own = assigned
            .iter()
            .find(|pair| pair.source == at && pair.probability > top.probability * 0.4);
        let tied = row.iter().filter(|pair| pair.probability > top.probability - 0.02).count() > 1;
        let (pair, likeness) = (own.unwrap_or(top), own.unwrap_or(top).probability.sqrt());
        Some((
            pair.target,
            if tied || own.is_none() { likeness.min(SURE - 0.01) } else { likeness },
        ))
    };
    pairs.chunks(to.values.len().max(1)).enumerate().map(link).collect()
}

/// Where as many are left on both sides, they are paired in order, as the steps of a scale are.
fn by_order(links: &mut [CodeMatch], from: &CodeList, to: &CodeList) {
    let mut best_claims = vec![None::<f32>; to.values.len()];
    for &(at, likeness) in links.iter().flatten() {
        best_claims[at] = Some(best_claims[at].map_or(likeness, |best| best.max(likeness)));
    }
    let is_taken = |at: usize, least: f32| best_claims[at].is_some_and(|best| best >= least);
    let free: Vec<usize> = (0..to.values.len())
        .filter(|&at| !is_taken(at, 0.0) && !to.values[at].is_unknown())
        .collect();
    let weak = if from.values.len() == to.values.len() { 0.85 } else { 0.6 };
    let shares = |at: usize| {
        links[at].is_none_or(|(own, likeness)| likeness < weak && is_taken(own, likeness + 0.01))
    };
    let left: Vec<usize> =
        (0..links.len()).filter(|&at| shares(at) && !from.values[at].is_unknown()).collect();
    if left.len() == free.len()
        || !free.is_empty()
            && left.iter().all(|&at| links[at].is_none())
            && to.values.iter().all(|code| !code.is_unknown())
    {
        for (step, &at) in left.iter().enumerate() {
            links[at] = Some((free[step * free.len() / left.len()], PLAUSIBLE));
        }
    }
}

/// The source's values are known only from samples, which may have missed some.
fn from_samples(
    builder: &mut CandidateBuilder<'_>,
    mut pairs: Vec<(Json, Json)>,
    to: &CodeList,
) -> Option<()> {
    let keys: Vec<String> = pairs.iter().map(|(key, _)| plain_text(key)).collect();
    let follows = |case: Option<LetterCase>| {
        pairs.iter().all(|(key, result)| {
            case.map_or(plain_text(key), |case| case.apply(&plain_text(key))) == plain_text(result)
        })
    };
    builder.assume("the source does not list its values, so its samples may have missed some");
    if let Some(case) = [None, Some(LetterCase::Upper), Some(LetterCase::Lower)]
        .into_iter()
        .find(|&case| follows(case))
    {
        case.into_iter().for_each(|case| builder.call(case.function(), TypeClass::Text));
        builder.fit();
        return Some(());
    }
    pairs.iter().any(|(_, result)| !result.is_null()).then_some(())?;
    let case = LetterCase::of(&keys).filter(|_| builder.held.is_text());
    let (mut keys, mut results): (HashSet<Json>, HashSet<Json>) = pairs.iter().cloned().unzip();
    for (code, case) in
        to.values.iter().filter(|code| !code.is_unknown()).zip(case.into_iter().cycle())
    {
        let key = Json::from(case.apply(&code.label));
        if !results.contains(&code.value) && keys.insert(key.clone()) {
            results.insert(code.value.clone());
            pairs.push((key, code.value.clone()));
        }
    }
    builder.link(pairs);
    Some(())
}

/// Only one side has codes.
fn one_sided<'t>(builder: &mut CandidateBuilder<'t>, source: &'t ColumnProfile) -> Option<()> {
    let target = builder.target;
    match (&source.codes, &target.codes) {
        (Some(_), _) if source.column.is_number() && target.column.is_number() => {
            number::convert(builder, source)
        }
        (Some(from), _)
            if source.column.is_number()
                && target.family == ValueFamily::Text
                && from.values.iter().all(|code| code.label != plain_text(&code.value)) =>
        {
            builder.link(
                from.values
                    .iter()
                    .map(|code| (code.value.clone(), code.label.as_str().into()))
                    .collect(),
            );
            builder.assume("each code is replaced by its description");
            Some(())
        }
        (Some(from), _) if target.column.is_number() => {
            let digits = |it: &CodeValue| it.label.replace(|c: char| !c.is_numeric(), "").parse();
            let first = target.range.0.unwrap_or(0.0) as i64;
            let numbered = from
                .values
                .iter()
                .zip(first..)
                .map(|(code, at)| (code.value.clone(), digits(code).unwrap_or(at).into()));
            builder.link(numbered.collect());
            builder.assume("the symbols are numbered in their order");
            Some(())
        }
        (Some(_), _) => text::convert(builder, source),
        (_, Some(to)) if source.column.is_number() && matches!(target.kind(), Kind::Enum(_)) => {
            from_number(builder, source, to)
        }
        (_, to) => {
            if let Some(case) = LetterCase::of(&spellings(to.as_ref()?))
                .filter(|&case| case != LetterCase::Title && builder.held.is_text())
            {
                builder.call(case.function(), TypeClass::Text);
            }
            builder.fit();
            builder
                .assume("the source does not list its values, which are taken to be the target's");
            Some(())
        }
    }
}

/// A number as a step of a scale.
fn from_number(
    builder: &mut CandidateBuilder<'_>,
    source: &ColumnProfile,
    to: &CodeList,
) -> Option<()> {
    let known: Vec<&CodeValue> = to.values.iter().filter(|code| !code.is_unknown()).collect();
    let (count, sampled) = (known.len(), source.samples.span().map(|(low, _)| low.min(1.0)));
    let first = source.range.0.or(sampled).unwrap_or(0.0) as i64;
    let last = source.range.1.or(source.samples.span().map(|(_, high)| high));
    (source.column.is_integer() && last.is_none_or(|last| last < first as f64 + count as f64))
        .then_some(())?;
    let steps = known.iter().map(|code| code.value.clone());
    builder.link((first..).map(Json::from).zip(steps).collect());
    builder.assume("the numbers are taken to count the symbols in their order");
    Some(())
}

fn spellings(codes: &CodeList) -> Vec<String> {
    codes.values.iter().map(|code| plain_text(&code.value)).collect()
}
