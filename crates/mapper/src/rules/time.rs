//! Dates and times: typed, counted since 1970, or written as text.

use compound_gate::units::Conversion;
use compound_schema::model::{Kind, TimeUnit};
use compound_stl::checked::{TemporalKind, TypeClass};
use compound_stl::syntax::{Command, TypeName};
use compound_stl::value::Exact;

use super::CandidateBuilder;
use super::candidate_builder::quoted;
use crate::profile::{
    Certainty, ColumnProfile, TemporalForm, TemporalFormat, TemporalPart, ValueFamily,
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
            builder.confidence *=
                if field.temporal.is_none() && source.key != target.key { 0.6 } else { 1.0 };
            builder.doubt(format!("the {side} is taken to be {}", described(field, temporal)));
        }
    }
    if is_local(source) != is_local(target) {
        builder.doubt("one is a local time in no stated zone, which is taken to be UTC");
    }
    match (&from.form, &to.form) {
        _ if one_form && from.form != TemporalForm::Typed => {}
        (&TemporalForm::Epoch(own), &TemporalForm::Epoch(other))
            if source.column.is_number() && target.column.is_number() =>
        {
            builder.scale(Conversion::scaling(Exact::ratio(
                own.nanos().into(),
                other.nanos().into(),
            )?));
        }
        _ => {
            read(builder, &from);
            write_as(builder, from.part, &to)?;
        }
    }
    if !one_form {
        builder.note(format!("from {} to {}", described(source, &from), described(target, &to)));
    }
    builder.fit();
    Some(())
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
    let temporal = temporal_of(source, source)?;
    let ty = type_name(temporal.part);
    Some(match &temporal.form {
        TemporalForm::Typed => value.to_owned(),
        TemporalForm::Iso | TemporalForm::Unknown => format!("CAST({value} AS {ty})"),
        TemporalForm::Epoch(unit) => format!("CAST({value} AS {ty} FROM epoch({}))", unit.symbol()),
        TemporalForm::Days => format!("add_days('1970-01-01', {value})"),
        TemporalForm::Layout(layout) if source.column.is_string() => {
            format!("parse_{ty}({value}, {})", quoted(layout))
        }
        TemporalForm::Layout(layout) => {
            format!("parse_{ty}(CAST({value} AS string), {})", quoted(layout))
        }
    })
}

pub(super) fn class(part: TemporalPart) -> TypeClass {
    TypeClass::Moment(match part {
        TemporalPart::Instant => TemporalKind::INSTANT,
        TemporalPart::Date => TemporalKind::Date,
        TemporalPart::Time => TemporalKind::Time(TimeUnit::Nanos),
    })
}

fn read(builder: &mut CandidateBuilder<'_>, from: &TemporalFormat) {
    let (ty, held) = (type_name(from.part), class(from.part));
    // Without a stated precision, a cast gives that of the target.
    let cast = match TypeClass::of(&builder.target.column.ty).moment() {
        Some(wanted) if Some(wanted.finest()) == held.moment() => TypeClass::Moment(wanted),
        _ => held.clone(),
    };
    match &from.form {
        TemporalForm::Typed => {}
        TemporalForm::Iso | TemporalForm::Unknown => builder.cast(ty, cast),
        &TemporalForm::Epoch(unit) => {
            builder.command(Command::Cast { to: builder.to.clone(), ty, epoch: Some(unit) }, cast)
        }
        TemporalForm::Days => builder.apply("add_days('1970-01-01', $1)", held),
        TemporalForm::Layout(layout) => {
            if !builder.held.is_text() {
                builder.cast(TypeName::String, TypeClass::Text);
            }
            builder.apply(&format!("parse_{ty}($1, {})", quoted(layout)), held);
        }
    }
}

fn write_as(
    builder: &mut CandidateBuilder<'_>,
    part: TemporalPart,
    to: &TemporalFormat,
) -> Option<()> {
    if part != to.part {
        (part == TemporalPart::Instant
            || part == TemporalPart::Date && to.part == TemporalPart::Instant)
            .then_some(())?;
        builder.doubt(match to.part {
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
            builder.scale(Conversion::scaling(Exact::ratio(1_000, unit.nanos().into())?));
        }
        &TemporalForm::Epoch(unit) => builder.cast(TypeName::Epoch(unit), TypeClass::LONG),
        TemporalForm::Days => builder.apply("days_between('1970-01-01', $1)", TypeClass::LONG),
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
    if field.may_be_an_epoch() {
        let form = TemporalForm::Epoch(field.measure.as_ref()?.time_unit()?);
        return Some(TemporalFormat {
            form,
            part: TemporalPart::Instant,
            basis: Certainty::Assumed,
        });
    }
    let is_plain =
        matches!(field.family, ValueFamily::Moment | ValueFamily::Text | ValueFamily::Number)
            && field.measure.is_none();
    let part = other
        .temporal
        .as_ref()
        .or(field.temporal.as_ref())
        .filter(|_| is_plain && field.samples.count == 0)?
        .part;
    let others = other.temporal.as_ref().map(|temporal| &temporal.form);
    let form = match (others, other.kind()) {
        (Some(layout @ TemporalForm::Layout(_)), _) if field.kind() == other.kind() => {
            layout.clone()
        }
        _ if field.column.is_string() => TemporalForm::Iso,
        _ if !field.column.is_number() => return None,
        (Some(counted @ (TemporalForm::Epoch(_) | TemporalForm::Days)), _) => counted.clone(),
        (_, Kind::Date) => TemporalForm::Days,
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

fn plural(unit: TimeUnit) -> &'static str {
    match unit {
        TimeUnit::Seconds => "seconds",
        TimeUnit::Millis => "milliseconds",
        TimeUnit::Micros => "microseconds",
        TimeUnit::Nanos => "nanoseconds",
    }
}

fn described(field: &ColumnProfile, temporal: &TemporalFormat) -> String {
    match &temporal.form {
        TemporalForm::Typed => format!("a {}", type_name(temporal.part)),
        &TemporalForm::Epoch(unit) if temporal.part == TemporalPart::Time => {
            format!("{} since midnight", plural(unit))
        }
        &TemporalForm::Epoch(unit) => format!("{} since 1970", plural(unit)),
        TemporalForm::Days => "days since 1970".to_owned(),
        TemporalForm::Iso | TemporalForm::Unknown => "RFC 3339 text".to_owned(),
        TemporalForm::Layout(layout) => format!("{} in the layout {layout}", field.kind()),
    }
}
