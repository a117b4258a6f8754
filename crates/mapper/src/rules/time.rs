//! Dates and times: typed, counted since 1970, or written as text.

use compound_gate::units::{Conversion, split, unit_named};
use compound_schema::model::{Kind, TimeUnit};
use compound_stl::checked::{TemporalKind, TypeClass};
use compound_stl::syntax::{Command, TypeName};
use compound_stl::value::Exact;

use super::CandidateBuilder;
use super::candidate_builder::quoted;
use crate::profile::{
    Certainty, ColumnProfile, Measure, TemporalForm, TemporalFormat, TemporalPart, ValueFamily,
};

pub(super) fn convert(builder: &mut CandidateBuilder<'_>, source: &ColumnProfile) -> Option<()> {
    let target = builder.target;
    let (from, to) = (temporal_of(source, target)?, temporal_of(target, source)?);
    let one_form = from.form == to.form && from.part == to.part;
    let both_unknown = [source, target].iter().all(|field| !is_known(field));
    for (field, temporal, side) in [(source, &from, "source"), (target, &to, "target")] {
        let same_field = one_form
            && source.path() == target.path()
            && (both_unknown || builder.context.same_subject);
        if temporal.basis == Certainty::Assumed && !same_field {
            builder.assume(format!("the {side} is taken to be {}", described(field, temporal)));
        }
    }
    if is_local(source) != is_local(target) {
        builder.assume("one is a local time in no stated zone, which is taken to be UTC");
    }
    let kept = places(target, &to).filter(|_| from.part == to.part);
    let cut = kept.filter(|&kept| places(source, &from).is_some_and(|own| own > kept));
    if let Some(kept) = cut.filter(|&kept| may_be_finer(source, kept)) {
        builder.lose(format!("it is cut off after {kept} decimal places of a second"));
    }
    match (&from.form, &to.form) {
        _ if one_form && from.form != TemporalForm::Typed && cut.is_none() => {}
        (&TemporalForm::Epoch(own), &TemporalForm::Epoch(other))
            if source.column.is_number() && target.column.is_number() =>
        {
            let ratio = Exact::ratio(own.nanos().into(), other.nanos().into())?;
            builder.scale(Conversion::scaling(ratio));
            if cut.is_some() {
                builder.call("floor", TypeClass::Exact { scale: Some(0) });
                builder.places = Some(0);
            }
        }
        _ => {
            read(builder, source, &from, cut);
            write_as(builder, from.part, &to)?;
        }
    }
    if !one_form {
        builder.note(format!("from {} to {}", described(source, &from), described(target, &to)));
    }
    builder.fit();
    Some(())
}

/// How many decimal places of a second the field holds, unless it holds only days.
fn places(field: &ColumnProfile, temporal: &TemporalFormat) -> Option<u32> {
    let unit = match (&temporal.form, field.kind()) {
        _ if temporal.part == TemporalPart::Date => return None,
        (_, &Kind::Timestamp { unit, .. } | &Kind::Time(unit)) => unit,
        (&TemporalForm::Epoch(unit), _) if !is_fractional(field) => unit,
        (TemporalForm::Layout(layout), _) if layout.contains("%3f") => TimeUnit::Millis,
        (TemporalForm::Layout(layout), _) if !layout.contains('f') => TimeUnit::Seconds,
        _ => TimeUnit::Nanos,
    };
    Some(TimeUnit::Seconds.nanos().ilog10() - unit.nanos().ilog10())
}

/// Text allows any number of places, so its samples say how many it has.
fn may_be_finer(source: &ColumnProfile, kept: u32) -> bool {
    let is_finer = |text: &&str| {
        let fraction = text.rsplit_once('.').map_or("", |(_, fraction)| fraction);
        fraction.bytes().take_while(u8::is_ascii_digit).count() > kept as usize
    };
    source.column.texts().is_none_or(|texts| texts.iter().any(is_finer))
}

/// Writes a moment that has been computed as the target has it.
pub(super) fn write(builder: &mut CandidateBuilder<'_>, part: TemporalPart) -> Option<()> {
    let to = temporal_of(builder.target, builder.target)?;
    write_as(builder, part, &to)?;
    builder.fit();
    Some(())
}

/// An expression for the moment that `source` holds, where `value` is one for its value.
pub(super) fn moment(source: &ColumnProfile, value: &str) -> Option<String> {
    Some(expression(source, &temporal_of(source, source)?, value))
}

fn expression(source: &ColumnProfile, temporal: &TemporalFormat, value: &str) -> String {
    let ty = type_name(temporal.part);
    match &temporal.form {
        TemporalForm::Typed => value.to_owned(),
        TemporalForm::Iso | TemporalForm::Unknown => format!("CAST({value} AS {ty})"),
        TemporalForm::Epoch(unit) => format!("CAST({value} AS {ty} FROM epoch({}))", unit.symbol()),
        TemporalForm::Days(origin) if temporal.part == TemporalPart::Date => {
            format!("add_days('{origin}', {value})")
        }
        TemporalForm::Days(origin) => format!("add_seconds('{origin}', {value} * 86400)"),
        TemporalForm::Layout(layout) if source.column.is_string() => {
            format!("parse_{ty}({value}, {})", quoted(layout))
        }
        TemporalForm::Layout(layout) => {
            format!("parse_{ty}(CAST({value} AS string), {})", quoted(layout))
        }
    }
}

pub(super) fn class(part: TemporalPart) -> TypeClass {
    TypeClass::Moment(match part {
        TemporalPart::Instant => TemporalKind::INSTANT,
        TemporalPart::Date => TemporalKind::Date,
        TemporalPart::Time => TemporalKind::Time(TimeUnit::Nanos),
    })
}

/// With `cut`, only so many places of a second are kept: to round would move a time into the next day.
fn read(
    builder: &mut CandidateBuilder<'_>,
    source: &ColumnProfile,
    from: &TemporalFormat,
    cut: Option<u32>,
) {
    let (ty, held) = (type_name(from.part), class(from.part));
    // Without a stated precision, a cast gives that of the target.
    let cast = match TypeClass::of(&builder.target.column.ty).moment() {
        Some(wanted) if Some(wanted.finest()) == held.moment() => TypeClass::Moment(wanted),
        _ => held.clone(),
    };
    if let Some(kept) = cut {
        // A cast that names no precision would round to the target's.
        let exact =
            expression(source, from, "$1").replace(&format!("AS {ty}"), &format!("AS {ty}(ns)"));
        return builder.apply(&format!("truncate_time({exact}, {kept})"), held);
    }
    match from.form {
        TemporalForm::Typed => {}
        TemporalForm::Iso | TemporalForm::Unknown => builder.cast(ty, cast),
        TemporalForm::Epoch(unit) => {
            builder.command(Command::Cast { to: builder.to.clone(), ty, epoch: Some(unit) }, cast)
        }
        _ => builder.apply(&expression(source, from, "$1"), held),
    }
}

fn write_as(
    builder: &mut CandidateBuilder<'_>,
    part: TemporalPart,
    to: &TemporalFormat,
) -> Option<()> {
    builder.places = None;
    if part != to.part {
        (part == TemporalPart::Instant
            || part == TemporalPart::Date && to.part == TemporalPart::Instant)
            .then_some(())?;
        builder.assume(match to.part {
            TemporalPart::Instant => "the date is taken at midnight UTC",
            _ => "only a part of the timestamp is kept, as it is in UTC",
        });
        if !matches!(to.form, TemporalForm::Typed | TemporalForm::Layout(_)) {
            builder.cast(type_name(to.part), class(to.part));
        }
    }
    match &to.form {
        TemporalForm::Typed | TemporalForm::Iso | TemporalForm::Unknown => {}
        &TemporalForm::Epoch(unit) if is_fractional(builder.target) => {
            builder.cast(TypeName::Epoch(TimeUnit::Micros), TypeClass::LONG);
            builder.places = Some(0);
            builder.scale(Conversion::scaling(Exact::ratio(1_000, unit.nanos().into())?));
        }
        &TemporalForm::Epoch(unit) => builder.cast(TypeName::Epoch(unit), TypeClass::LONG),
        TemporalForm::Days(origin) if to.part == TemporalPart::Date => {
            builder.apply(&format!("days_between('{origin}', $1)"), TypeClass::INT)
        }
        TemporalForm::Days(origin) => {
            let days = format!("seconds_between('{origin}', $1) / 86400");
            builder.apply(&days, TypeClass::Exact { scale: None })
        }
        TemporalForm::Layout(layout) => {
            builder.apply(&format!("format_time($1, {})", quoted(layout)), TypeClass::Text)
        }
    }
    Some(())
}

/// How a field writes a time. Where it doesn't say, that is guessed from its type and from `other`.
fn temporal_of(field: &ColumnProfile, other: &ColumnProfile) -> Option<TemporalFormat> {
    if is_known(field) {
        return field.temporal.clone();
    }
    let unit = field.measure.as_ref().and_then(Measure::time_unit);
    if let Some(form) = unit.filter(|_| field.may_be_an_epoch()).map(TemporalForm::Epoch) {
        return Some(TemporalFormat {
            form,
            part: TemporalPart::Instant,
            basis: Certainty::Assumed,
        });
    }
    let is_plain =
        matches!(field.family, ValueFamily::Moment | ValueFamily::Text | ValueFamily::Number)
            && field.measure.as_ref().is_none_or(|it| it.is("day") && *other.kind() == Kind::Date);
    let part = other
        .temporal
        .as_ref()
        .or(field.temporal.as_ref())
        .filter(|_| is_plain && field.samples.count == 0)?
        .part;
    let others = other.temporal.as_ref().map(|temporal| &temporal.form);
    let ending = split(field.column.name()).last().and_then(|it| unit_named(it, None));
    let ending = ending.and_then(|unit| Measure { unit, basis: Certainty::Assumed }.time_unit());
    let form = match (others, other.kind()) {
        (Some(layout @ TemporalForm::Layout(_)), _) if field.kind() == other.kind() => {
            layout.clone()
        }
        _ if field.column.is_string() => TemporalForm::Iso,
        _ if !field.column.is_number() => return None,
        // The `s` of `ts_s` is a unit once the field is known to be a time.
        _ if let Some(unit) = ending => TemporalForm::Epoch(unit),
        (Some(counted @ (TemporalForm::Epoch(_) | TemporalForm::Days(_))), _) => counted.clone(),
        (_, Kind::Date) => TemporalForm::days_since_1970(),
        (_, &Kind::Timestamp { unit, .. } | &Kind::Time(unit)) if unit != TimeUnit::Nanos => {
            TemporalForm::Epoch(unit)
        }
        _ => TemporalForm::Epoch(TimeUnit::Seconds),
    };
    Some(TemporalFormat { form, part, basis: Certainty::Assumed })
}

fn is_known(field: &ColumnProfile) -> bool {
    field.temporal.as_ref().is_some_and(|temporal| temporal.form != TemporalForm::Unknown)
}

fn is_local(field: &ColumnProfile) -> bool {
    let described =
        field.column.doc.to_lowercase().contains("local time") && field.column.is_string();
    matches!(field.kind(), Kind::Timestamp { local: true, .. }) || described
}

fn is_fractional(field: &ColumnProfile) -> bool {
    field.column.is_number() && !field.column.is_integer()
}

fn type_name(part: TemporalPart) -> TypeName {
    match part {
        TemporalPart::Instant => TypeName::Timestamp(None),
        TemporalPart::Date => TypeName::Date,
        TemporalPart::Time => TypeName::Time(None),
    }
}

fn described(field: &ColumnProfile, temporal: &TemporalFormat) -> String {
    match &temporal.form {
        TemporalForm::Typed => format!("a {}", type_name(temporal.part)),
        &TemporalForm::Epoch(unit) if temporal.part == TemporalPart::Time => {
            format!("{} since midnight", unit.plural())
        }
        &TemporalForm::Epoch(unit) => format!("{} since 1970", unit.plural()),
        TemporalForm::Days(origin) => format!("days since {origin}"),
        TemporalForm::Iso | TemporalForm::Unknown => "RFC 3339 text".to_owned(),
        TemporalForm::Layout(layout) => format!("{} in the layout {layout}", field.kind()),
    }
}
