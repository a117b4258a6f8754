//! Dates and times: typed, counted since 1970, or written as text.

use super::Recipe;
use super::recipe::quoted;

use crate::mapper::profile::{Basis, Clock, ClockForm, ClockPart, Family, Profile};
use crate::schema::model::{Kind, TimeUnit};
use crate::stl::checked::{Class, Moment};
use crate::stl::syntax::{Command, TypeName};
use crate::stl::value::Exact;
use crate::units::Conversion;

pub(super) fn convert(recipe: &mut Recipe<'_>, source: &Profile) -> Option<()> {
    let target = recipe.target;
    let (from, to) = (clock_of(source, target)?, clock_of(target, source)?);
    let one_form = from.form == to.form && from.part == to.part;
    let both_unknown = [source, target].iter().all(|field| !is_known(field));
    for (field, clock, side) in [(source, &from, "source"), (target, &to, "target")] {
        let same_field = one_form
            && source.path() == target.path()
            && (both_unknown || recipe.scene.same_subject);
        if clock.basis == Basis::Assumed && !same_field {
            recipe.confidence *=
                if field.clock.is_none() && source.key != target.key { 0.6 } else { 1.0 };
            recipe.doubt(format!("the {side} is taken to be {}", described(field, clock)));
        }
    }
    if is_local(source) != is_local(target) {
        recipe.doubt("one is a local time in no stated zone, which is taken to be UTC");
    }
    match (&from.form, &to.form) {
        _ if one_form && from.form != ClockForm::Typed => {}
        (&ClockForm::Epoch(own), &ClockForm::Epoch(other))
            if source.column.is_number() && target.column.is_number() =>
        {
            recipe.scale(Conversion::scaling(Exact::ratio(
                own.nanos().into(),
                other.nanos().into(),
            )?));
        }
        _ => {
            read(recipe, &from);
            write_as(recipe, from.part, &to)?;
        }
    }
    if !one_form {
        recipe.note(format!("from {} to {}", described(source, &from), described(target, &to)));
    }
    recipe.fit();
    Some(())
}

/// Writes a moment that has been computed as the target has it.
pub(super) fn write(recipe: &mut Recipe<'_>, part: ClockPart) -> Option<()> {
    let to = clock_of(recipe.target, recipe.target)?;
    write_as(recipe, part, &to)?;
    recipe.fit();
    Some(())
}

/// An expression for the moment that `source` holds, where `value` is one for its value.
pub(super) fn moment(source: &Profile, value: &str) -> Option<String> {
    let clock = clock_of(source, source)?;
    let ty = type_name(clock.part);
    Some(match &clock.form {
        ClockForm::Typed => value.to_owned(),
        ClockForm::Iso | ClockForm::Unknown => format!("CAST({value} AS {ty})"),
        ClockForm::Epoch(unit) => format!("CAST({value} AS {ty} FROM epoch({}))", unit.symbol()),
        ClockForm::Days => format!("add_days('1970-01-01', {value})"),
        ClockForm::Layout(layout) if source.column.is_string() => {
            format!("parse_{ty}({value}, {})", quoted(layout))
        }
        ClockForm::Layout(layout) => {
            format!("parse_{ty}(CAST({value} AS string), {})", quoted(layout))
        }
    })
}

pub(super) fn class(part: ClockPart) -> Class {
    Class::Moment(match part {
        ClockPart::Instant => Moment::INSTANT,
        ClockPart::Date => Moment::Date,
        ClockPart::Time => Moment::Time(TimeUnit::Nanos),
    })
}

fn read(recipe: &mut Recipe<'_>, from: &Clock) {
    let (ty, held) = (type_name(from.part), class(from.part));
    // Without a stated precision, a cast gives that of the target.
    let cast = match Class::of(&recipe.target.column.ty).moment() {
        Some(wanted) if Some(wanted.finest()) == held.moment() => Class::Moment(wanted),
        _ => held.clone(),
    };
    match &from.form {
        ClockForm::Typed => {}
        ClockForm::Iso | ClockForm::Unknown => recipe.cast(ty, cast),
        &ClockForm::Epoch(unit) => {
            recipe.command(Command::Cast { to: recipe.to.clone(), ty, epoch: Some(unit) }, cast)
        }
        ClockForm::Days => recipe.apply("add_days('1970-01-01', $1)", held),
        ClockForm::Layout(layout) => {
            if !recipe.held.is_text() {
                recipe.cast(TypeName::String, Class::Text);
            }
            recipe.apply(&format!("parse_{ty}($1, {})", quoted(layout)), held);
        }
    }
}

fn write_as(recipe: &mut Recipe<'_>, part: ClockPart, to: &Clock) -> Option<()> {
    if part != to.part {
        (part == ClockPart::Instant || part == ClockPart::Date && to.part == ClockPart::Instant)
            .then_some(())?;
        recipe.doubt(match to.part {
            ClockPart::Instant => "the date is taken at midnight UTC",
            _ => "only a part of the timestamp is kept, as it is in UTC",
        });
        if !matches!(to.form, ClockForm::Typed | ClockForm::Layout(_)) {
            recipe.cast(type_name(to.part), class(to.part));
        }
    }
    match &to.form {
        ClockForm::Typed | ClockForm::Iso | ClockForm::Unknown => {}
        &ClockForm::Epoch(unit) if is_fractional(recipe.target) => {
            recipe.cast(TypeName::Epoch(TimeUnit::Micros), Class::LONG);
            recipe.scale(Conversion::scaling(Exact::ratio(1_000, unit.nanos().into())?));
        }
        &ClockForm::Epoch(unit) => recipe.cast(TypeName::Epoch(unit), Class::LONG),
        ClockForm::Days => recipe.apply("days_between('1970-01-01', $1)", Class::LONG),
        ClockForm::Layout(layout) => {
            recipe.apply(&format!("format_time($1, {})", quoted(layout)), Class::Text)
        }
    }
    Some(())
}

/// How a field writes a time. Where it doesn't say, that is guessed from its type and from `other`.
fn clock_of(field: &Profile, other: &Profile) -> Option<Clock> {
    if is_known(field) {
        return field.clock.clone();
    }
    if field.may_be_an_epoch() {
        let form = ClockForm::Epoch(field.measure.as_ref()?.time_unit()?);
        return Some(Clock { form, part: ClockPart::Instant, basis: Basis::Assumed });
    }
    let is_plain = matches!(field.family, Family::Moment | Family::Text | Family::Number)
        && field.measure.is_none();
    let part = other
        .clock
        .as_ref()
        .or(field.clock.as_ref())
        .filter(|_| is_plain && field.samples.count == 0)?
        .part;
    let others = other.clock.as_ref().map(|clock| &clock.form);
    let form = match (others, other.kind()) {
        (Some(layout @ ClockForm::Layout(_)), _) if field.kind() == other.kind() => layout.clone(),
        _ if field.column.is_string() => ClockForm::Iso,
        _ if !field.column.is_number() => return None,
        (Some(counted @ (ClockForm::Epoch(_) | ClockForm::Days)), _) => counted.clone(),
        (_, Kind::Date) => ClockForm::Days,
        (_, &Kind::Timestamp { unit, .. } | &Kind::Time(unit)) if unit != TimeUnit::Nanos => {
            ClockForm::Epoch(unit)
        }
        _ => ClockForm::Epoch(TimeUnit::Seconds),
    };
    Some(Clock { form, part, basis: Basis::Assumed })
}

fn is_known(field: &Profile) -> bool {
    field.clock.as_ref().is_some_and(|clock| clock.form != ClockForm::Unknown)
}

fn is_local(field: &Profile) -> bool {
    let described =
        field.column.doc.to_lowercase().contains("local time") && field.column.is_string();
    matches!(field.kind(), Kind::Timestamp { local: true, .. }) || described
}

fn is_fractional(field: &Profile) -> bool {
    field.column.is_number() && !field.column.is_integer()
}

fn type_name(part: ClockPart) -> TypeName {
    match part {
        ClockPart::Instant => TypeName::Timestamp(None),
        ClockPart::Date => TypeName::Date,
        ClockPart::Time => TypeName::Time(None),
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

fn described(field: &Profile, clock: &Clock) -> String {
    match &clock.form {
        ClockForm::Typed => format!("a {}", type_name(clock.part)),
        &ClockForm::Epoch(unit) if clock.part == ClockPart::Time => {
            format!("{} since midnight", plural(unit))
        }
        &ClockForm::Epoch(unit) => format!("{} since 1970", plural(unit)),
        ClockForm::Days => "days since 1970".to_owned(),
        ClockForm::Iso | ClockForm::Unknown => "RFC 3339 text".to_owned(),
        ClockForm::Layout(layout) => format!("{} in the layout {layout}", field.kind()),
    }
}
