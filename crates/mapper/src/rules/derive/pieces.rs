//! Text whose samples show it to be made of pieces, such as `OPS-29`.

use compound_stl::checked::TypeClass;
use serde_json::Value as Json;

use crate::lexicon::{WORDS, WordSource};
use crate::profile::{ColumnProfile, Samples, ValueFamily};
use crate::rules::CandidateBuilder;
use crate::rules::candidate_builder::quoted;

const NAME: &[WordSource] = &[WordSource::Name];

/// The mark that cuts every sample into the same two or three pieces, and the samples of each piece.
fn pieces(field: &ColumnProfile) -> Option<(&'static str, Vec<Samples>)> {
    let texts = field.column.texts().filter(|texts| {
        field.family == ValueFamily::Text && texts.len() > 2 && field.format().is_none()
    })?;
    let texts = &texts[..texts.len().min(16)];
    WORDS.marks.iter().copied().find_map(|mark| {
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

/// From 0 to 1, how much a piece of `whole` looks like the values of `part`, and how alike they are named.
fn likeness(piece: &Samples, part: &ColumnProfile, whole: &ColumnProfile) -> f32 {
    let words = whole.wording.align(&part.wording, false);
    let named =
        words.left.share(NAME, WordSource::ALL).max(words.right.share(NAME, WordSource::ALL));
    piece.resemblance(&part.samples).unwrap_or(0.0) * (1.0 + named) / 2.0
}

pub(super) fn one_of_a_field(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (target.samples.count > 0 && !target.column.is_list).then_some(())?;
    let unlike = context.singles(target).filter(|field| {
        field.column.is_string() && field.samples.shape_overlap(&target.samples) == 0.0
    });
    let cut = unlike.take(64).filter_map(|field| Some((field, pieces(field)?)));
    let (source, mark, at) = builder.pick(cut.flat_map(|(field, (mark, pieces))| {
        let scored = pieces.into_iter().zip(1..);
        scored.map(move |(piece, at)| ((field, mark, at), likeness(&piece, target, field)))
    }))?;
    let body = format!("split_part($1, {}, {at})", quoted(mark));
    builder.compute(&[source.path()], &body, TypeClass::Text);
    builder.fit();
    builder.assume(format!("its samples look like piece {at} of {}", source.path()));
    Some(())
}
