//! Times that are put together from parts, or taken apart.

use compound_gate::units::{Dimension, unit_named};
use compound_stl::checked::TypeClass;

use crate::lexicon::{WORDS, WordSource};
use crate::profile::{ColumnProfile, TemporalForm, TemporalPart};
use crate::rules::{CandidateBuilder, notation, time};

const NAME: &[WordSource] = &[WordSource::Name];

fn part_of(field: &ColumnProfile) -> Option<TemporalPart> {
    field.temporal.as_ref().map(|temporal| temporal.part)
}

/// A timestamp from a date and a time, or a date from a year, a month and perhaps a day.
pub(super) fn from_parts(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    let temporal = target.temporal.as_ref().filter(|_| !target.column.is_list)?;
    let nearest =
        |anchor, part| context.nearest(anchor, target, |field| part_of(field) == Some(part));
    if let Some(hour) =
        nearest(target, TemporalPart::Time).filter(|_| temporal.part == TemporalPart::Instant)
    {
        let day = nearest(hour, TemporalPart::Date)?;
        let body =
            format!("make_timestamp({}, {})", time::moment(day, "$1")?, time::moment(hour, "$2")?);
        builder.compute(&[day.path(), hour.path()], &body, time::class(TemporalPart::Instant));
        builder.assume("it is put together from a date and a time, in UTC");
        return time::write(builder, TemporalPart::Instant);
    }
    let named = |anchor, part| {
        context.nearest(anchor, target, |field| {
            field.column.is_integer() && field.measure.is_none() && field.is_named(&[part])
        })
    };
    let year = named(target, "year")?;
    let (month, day) = (named(year, "month")?, named(year, "day"));
    (day.is_some()
        || matches!(&temporal.form, TemporalForm::Layout(layout) if !layout.contains("%d")))
    .then_some(())?;
    let arguments: Vec<_> = [year, month].into_iter().chain(day).map(ColumnProfile::path).collect();
    builder.compute(
        &arguments,
        if day.is_some() { "make_date($1, $2, $3)" } else { "make_date($1, $2, 1)" },
        time::class(TemporalPart::Date),
    );
    builder.assume("it is put together from the parts of a date");
    time::write(builder, TemporalPart::Date)
}

/// The year, month, day or hour of a time, or its date or time of day.
pub(super) fn part<'t>(builder: &mut CandidateBuilder<'t>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    if let Some(TemporalPart::Date | TemporalPart::Time) = part_of(target) {
        let is_instant = |field: &ColumnProfile| part_of(field) == Some(TemporalPart::Instant);
        let source = context.nearest(target, target, is_instant)?;
        builder.take(source.path().clone(), source);
        return time::convert(builder, source);
    }
    let part = WORDS.parts_of_time.iter().copied().find(|part| {
        target.column.is_integer() && target.measure.is_none() && builder.is_for(&[part])
    })?;
    let has_part = |field: &ColumnProfile| {
        part_of(field).is_some_and(|own| {
            own == TemporalPart::Instant || (own == TemporalPart::Time) == (part == "hour")
        })
    };
    let source = context.nearest(target, target, has_part)?;
    builder.compute(
        &[source.path()],
        &format!("{part}({})", time::moment(source, "$1")?),
        TypeClass::LONG,
    );
    builder.fit();
    builder.assume(format!("it is the {part} of {}, in UTC", source.path()));
    Some(())
}

/// The end of something, from its start and its duration.
pub(super) fn end(builder: &mut CandidateBuilder<'_>) -> Option<()> {
    let (context, target) = (builder.context, builder.target);
    (target.temporal.is_some()
        && !target.column.is_list
        && context.means(target, NAME, &WORDS.end))
    .then_some(())?;
    let lengths = context.singles(target).filter(|it| is_duration(it) && !it.may_be_an_epoch());
    let length = builder.pick(lengths.take(64).map(|field| {
        let named = field.wording.align(&target.wording, false).left.share(NAME, NAME);
        (field, (1.0 + named.max(context.means(field, NAME, &WORDS.duration).into())) / 2.0)
    }))?;
    let start = bound(builder, length, &WORDS.start)
        .or_else(|| context.nearest(length, target, |field| field.temporal.is_some()))?;
    let unit = &length.measure.as_ref()?.unit;
    let (function, step, part) = match part_of(start) {
        Some(TemporalPart::Date) if unit.name == "day" => ("add_days", "day", TemporalPart::Date),
        _ => ("add_seconds", "s", TemporalPart::Instant),
    };
    let steps = unit
        .to(&unit_named(step, None)?)?
        .expression(&format!("({})", notation::expression(length, "$2")));
    let body = format!("{function}({}, {steps})", time::moment(start, "$1")?);
    builder.compute(&[start.path(), length.path()], &body, time::class(part));
    builder.assume(format!("it is {} after {}", length.path(), start.path()));
    time::write(builder, part)
}

fn is_duration(field: &ColumnProfile) -> bool {
    field.measure.as_ref().is_some_and(|measure| measure.unit.dimension == Dimension::TIME)
}

fn bound<'t>(
    builder: &CandidateBuilder<'t>,
    anchor: &ColumnProfile,
    words: &[&str],
) -> Option<&'t ColumnProfile> {
    let context = builder.context;
    context.nearest(anchor, builder.target, |field| {
        let is_an_epoch = field.may_be_an_epoch() && builder.target.temporal.is_some();
        (field.temporal.is_some() || is_an_epoch) && context.means(field, WordSource::PATH, words)
    })
}
