//! Text whose samples show it to be made of pieces, such as `OPS-29`.

use compound_stl::checked::TypeClass;
use serde_json::Value as Json;

use super::strings::join;
use crate::lexicon::WordSource;
use crate::profile::{ColumnProfile, Samples, ValueFamily};
use crate::rules::CandidateBuilder;
use crate::rules::candidate_builder::{listed, quoted};
use crate::rules::context::best;

const NAME: &[WordSource] = &[WordSource::Name];
const SEPARATORS: [&str; 10] = [", ", ",", "/", ":", "|", "-", "_", " ", "x", "."];

/// The mark that cuts every sample into the same two or three pieces, and the samples of each piece.
fn pieces(field: &ColumnProfile) -> Option<(&'static str, Vec<Samples>)> {
    let texts = field.column.texts().filter(|texts| {
        field.family == ValueFamily::Text && texts.len() > 2 && field.format().is_none()
    })?;
    let texts = &texts[..texts.len().min(16)];
    SEPARATORS.into_iter().find_map(|mark| {
        let count = texts[0].split(mark).count();
        ((2..=3).contains(&count) && texts.iter().all(|text| text.split(mark).count() == count))
            .then_some(())?;
        let piece = |at| {
            Samples::new(&Vec::from_iter(
                texts.iter().filter_map(|text| text.split(mark).nth(at)).map(Json::from),
            ))
        };
        Some((mark, (0..count).map(piece).collect()))
    })
}

/// From 0 to 1, how much a piece of `whole` looks like the values of `part`.
fn likeness(piece: &Samples, part: &ColumnProfile, whole: &ColumnProfile) -> f32 {
    let looks = match piece.distance(&part.samples, |number| number) {
        Some(distance) => 1.0 - distance.min(3.0) as f32 / 4.0,
        None if part.samples.count == 0
            || piece.numbers.is_empty() != part.samples.numbers.is_empty() =>
        {
            return 0.0;
        }
        None => piece.text_likeness(&part.samples),
    };
    let words = whole.wording.align(&part.wording, false);
    let named =
        words.left.share(NAME, WordSource::ALL).max(words.right.share(NAME, WordSource::ALL));
    // Two fields with a word in common and a word of their own each are seldom part and whole.
    let named = if named > 0.8 { named } else { 0.0 };
    let is_spread_alike = looks > 0.9
        && piece.distinct.len() > 3
        && piece.median().is_some_and(|median| median.abs() > 20.0);
    let shared = if piece.numbers.is_empty() {
        piece.overlap(&part.samples).sqrt()
    } else {
        0.4 * f32::from(is_spread_alike)
    };
    if looks < 0.7 { 0.0 } else { 0.35 * looks + 0.65 * named.max(shared) }
}

pub(super) fn one_of_a_field(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (target.samples.count > 2
        && !target.column.is_list
        && matches!(target.family, ValueFamily::Text | ValueFamily::Number))
    .then_some(())?;
    let unlike = context.singles(target).filter(|field| {
        field.column.is_string() && field.samples.shape_overlap(&target.samples) == 0.0
    });
    let is_later = context.means(
        target,
        NAME,
        &["last", "end", "maximum", "height", "longitude", "diastolic"],
    );
    let beside = context
        .target
        .fields
        .iter()
        .filter(|other| other.path().parent() == target.path().parent());
    let place = (beside.clone().position(|other| other.path() == target.path())?, beside.count());
    let scored = unlike.take(64).filter_map(|field| Some((field, pieces(field)?))).flat_map(
        |(field, (mark, pieces))| {
            let own: Vec<f32> = pieces.iter().map(|piece| likeness(piece, target, field)).collect();
            // That a field beside the target is plainly another piece speaks for this one too.
            let others = context.target.fields.iter().filter(|other| {
                other.path().parent() == target.path().parent() && other.path() != target.path()
            });
            let is_cut = |at: usize| {
                others.clone().take(64).any(|other| {
                    pieces
                        .iter()
                        .enumerate()
                        .any(|(own, piece)| own != at && likeness(piece, other, field) > 0.65)
                })
            };
            let score = |at: usize| {
                own[at]
                    + if own[at] > 0.0 {
                        0.25 * f32::from(is_cut(at))
                            + 0.08 * f32::from(is_later == (at > 0))
                            + 0.25 * f32::from(place == (at, pieces.len()))
                    } else {
                        0.0
                    }
            };
            Vec::from_iter(
                (0..pieces.len()).map(|at| ((field, mark, at + 1, score(at)), score(at))),
            )
        },
    );
    let (source, mark, at, score) = best(scored, 0.55)?;
    builder.compute(
        &[source.path()],
        &format!("split_part($1, {}, {at})", quoted(mark)),
        TypeClass::Text,
    );
    builder.fit();
    builder.doubt(format!("its samples look like piece {at} of {}", source.path()));
    // A field that has a source of its own, alike in shape, needs no piece of another.
    let has_its_own = context.partner_of(target).is_some_and(|partner| {
        partner.path() != source.path() && partner.samples.shape_overlap(&target.samples) > 0.0
    });
    builder.confidence = score.min(if has_its_own { 0.5 } else { 1.0 });
    Some(())
}

pub(super) fn from_fields(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    let (mark, pieces) = pieces(target).filter(|_| !target.column.is_list)?;
    context
        .partner_of(target)
        .is_none_or(|source| source.samples.shape_overlap(&target.samples) == 0.0)
        .then_some(())?;
    let (mut parts, mut total): (Vec<&ColumnProfile>, f32) = (Vec::new(), 0.0);
    for piece in &pieces {
        let free = context
            .singles(target)
            .filter(|field| parts.iter().all(|part| part.path() != field.path()))
            .take(128);
        let scored = free.map(|field| {
            let score = likeness(piece, field, target)
                * if context.is_used(field) && !context.is_paired(field, target) {
                    0.7
                } else {
                    1.0
                };
            ((field, score), score)
        });
        let (part, score) = best(scored, 0.25)?;
        parts.push(part);
        total += score / pieces.len() as f32;
    }
    join(builder, &parts, mark);
    builder.doubt(format!(
        "its samples look like {} joined",
        listed(parts.iter().map(|part| part.path()))
    ));
    builder.confidence = (total + 0.2).min(0.9);
    (total > 0.45).then_some(())
}

/// The domain of an e-mail address, or the host of a URL.
pub(super) fn domain(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (target.column.is_string() && builder.is_for(&["domain", "host"])).then_some(())?;
    let is_mail = |field: &ColumnProfile| {
        builder.is_for(&["domain"])
            && (field.format() == Some("e-mail addresses")
                || field.is_named(&["email"]) && field.column.is_string())
    };
    let source = context
        .nearest(target, target, |field| is_mail(field) || field.format() == Some("URLs"))?;
    let body = match is_mail(source) {
        true => "split_part($1, '@', 2)",
        false => "regexp_extract($1, '://([^/:?#]+)', 1)",
    };
    builder.compute(&[source.path()], body, TypeClass::Text);
    builder.doubt(format!("it is the domain of {}", source.path()));
    Some(())
}
