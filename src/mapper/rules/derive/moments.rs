//! Times that are put together from parts, taken apart, or measured between.

use crate::mapper::lexicon::Zone;
use crate::mapper::profile::{Basis, ClockForm, ClockPart, Family, Profile};
use crate::mapper::rules::{Recipe, notation, number, time};
use crate::stl::checked::Class;
use crate::units::{Dimension, unit_named};

const NAME: &[Zone] = &[Zone::Name];
const PARTS: [&str; 5] = ["year", "month", "day", "hour", "weekday"];

fn part_of(field: &Profile) -> Option<ClockPart> {
    field.clock.as_ref().map(|clock| clock.part)
}

/// A timestamp from a date and a time, or a date from a year, a month and perhaps a day.
pub(super) fn from_parts(recipe: &mut Recipe<'_>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    let clock = target.clock.as_ref().filter(|_| !target.column.is_list)?;
    let nearest =
        |anchor, part| scene.nearest(anchor, target, |field| part_of(field) == Some(part));
    if let Some(hour) =
        nearest(target, ClockPart::Time).filter(|_| clock.part == ClockPart::Instant)
    {
        let day = nearest(hour, ClockPart::Date)?;
        let body =
            format!("make_timestamp({}, {})", time::moment(day, "$1")?, time::moment(hour, "$2")?);
        recipe.compute(&[day.path(), hour.path()], &body, time::class(ClockPart::Instant));
        recipe.doubt("it is put together from a date and a time, in UTC");
        let has_its_own = |(source, other): &(&Profile, &Profile)| {
            other.path() == target.path() && part_of(source) == Some(ClockPart::Instant)
        };
        recipe.confidence = if scene.pairs.iter().any(has_its_own) { 0.3 } else { 1.0 };
        return time::write(recipe, ClockPart::Instant);
    }
    let named = |anchor, part| {
        scene.nearest(anchor, target, |field| {
            field.column.is_integer() && field.measure.is_none() && field.is_named(&[part])
        })
    };
    let year = named(target, "year")?;
    let (month, day) = (named(year, "month")?, named(year, "day"));
    (day.is_some() || matches!(&clock.form, ClockForm::Layout(layout) if !layout.contains("%d")))
        .then_some(())?;
    let arguments: Vec<_> = [year, month].into_iter().chain(day).map(Profile::path).collect();
    recipe.compute(
        &arguments,
        if day.is_some() { "make_date($1, $2, $3)" } else { "make_date($1, $2, 1)" },
        time::class(ClockPart::Date),
    );
    recipe.doubt("it is put together from the parts of a date");
    recipe.confidence = if scene.partner_of(target).is_some_and(|source| source.clock.is_some()) {
        0.3
    } else {
        0.85
    };
    time::write(recipe, ClockPart::Date)
}

/// The year, month, day or hour of a time, or its date or time of day.
pub(super) fn part<'t>(recipe: &mut Recipe<'t>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    if let Some(own @ (ClockPart::Date | ClockPart::Time)) = part_of(target) {
        let is_other_half = |field: &Profile| {
            part_of(field).is_some_and(|part| part != own && part != ClockPart::Instant)
        };
        let halves = scene.pairs.iter().filter(|(source, other)| {
            part_of(source) == Some(ClockPart::Instant) && is_other_half(other)
        });
        let source = scene.nearest(target, target, |field| {
            halves.clone().any(|(source, _)| source.path() == field.path())
        })?;
        recipe.take(source.path().clone(), source);
        return time::convert(recipe, source);
    }
    let part = PARTS.into_iter().find(|part| {
        target.column.is_integer() && target.measure.is_none() && recipe.is_for(&[part])
    })?;
    let has_part = |field: &Profile| {
        part_of(field).is_some_and(|own| {
            own == ClockPart::Instant || (own == ClockPart::Time) == (part == "hour")
        })
    };
    let source = scene.nearest(target, target, has_part)?;
    let part = if target.is_named(&["week"]) { "weekday" } else { part };
    recipe.compute(
        &[source.path()],
        &format!("{part}({})", time::moment(source, "$1")?),
        Class::LONG,
    );
    recipe.fit();
    recipe.doubt(format!("it is the {part} of {}, in UTC", source.path()));
    Some(())
}

pub(super) fn duration(recipe: &mut Recipe<'_>) -> Option<()> {
    let (scene, target) = (recipe.scene, recipe.target);
    let lasts = scene.means(target, NAME, &["duration", "elapsed", "night"])
        || target.is_named(&["length", "stay", "time"])
            && is_duration(target)
            && target.measure.as_ref().is_some_and(|measure| measure.basis == Basis::Stated);
    (lasts && target.family == Family::Number && !target.column.is_list).then_some(())?;
    let (start, end) = (bound(recipe, target, "start")?, bound(recipe, target, "end")?);
    let in_days = [start, end].iter().all(|field| part_of(field) == Some(ClockPart::Date));
    let (function, unit) = if in_days { ("days_between", "day") } else { ("seconds_between", "s") };
    let body = format!("{function}({}, {})", time::moment(start, "$1")?, time::moment(end, "$2")?);
    (start.path() != end.path()).then_some(())?;
    recipe.compute(
        &[start.path(), end.path()],
        &body,
        if in_days { Class::LONG } else { Class::Exact { scale: None } },
    );
    recipe.doubt(format!("it is the time from {} to {}", start.path(), end.path()));
    number::write_in(recipe, unit_named(unit, None).as_ref())
}

/// The end of something, from its start and its duration.
pub(super) fn end(recipe: &mut Recipe<'_>) -> Option<()> {
    const ENDS: [&str; 3] = ["end", "expiry", "check out"];
    const LENGTHS: [&str; 6] = ["duration", "elapsed", "length", "expiry", "lifetime", "night"];
    let (scene, target) = (recipe.scene, recipe.target);
    (target.clock.is_some() && !target.column.is_list && scene.means(target, NAME, &ENDS))
        .then_some(())?;
    let is_named_alike =
        |field: &Profile| field.wording.align(&target.wording, false).left.share(NAME, NAME) > 0.8;
    let length = scene.nearest(target, target, |field| {
        is_duration(field) && (scene.means(field, NAME, &LENGTHS) || is_named_alike(field))
    });
    let is_spare =
        |field: &&Profile| is_duration(field) && !field.may_be_an_epoch() && !scene.is_used(field);
    let length = length.or_else(|| scene.singles(target).find(is_spare))?;
    let is_an_end = |field: &Profile| {
        field.clock.is_some()
            && scene.means(field, NAME, &ENDS)
            && !scene.means(field, NAME, &["start"])
    };
    let start = bound(recipe, length, "start")
        .or_else(|| scene.nearest(length, target, |field| field.clock.is_some()));
    let start = start.filter(|_| !scene.singles(target).any(is_an_end))?;
    let unit = &length.measure.as_ref()?.unit;
    let (function, step, part) = match part_of(start) {
        Some(ClockPart::Date) if unit.name == "day" => ("add_days", "day", ClockPart::Date),
        _ => ("add_seconds", "s", ClockPart::Instant),
    };
    let steps = unit
        .to(&unit_named(step, None)?)?
        .expression(&format!("({})", notation::expression(length, "$2")));
    let body = format!("{function}({}, {steps})", time::moment(start, "$1")?);
    recipe.compute(&[start.path(), length.path()], &body, time::class(part));
    recipe.doubt(format!("it is {} after {}", length.path(), start.path()));
    let is_named = scene.means(length, NAME, &LENGTHS) || is_named_alike(length);
    recipe.confidence = if is_named { 0.95 } else { 0.45 };
    time::write(recipe, part)
}

fn is_duration(field: &Profile) -> bool {
    field.measure.as_ref().is_some_and(|measure| measure.unit.dimension == Dimension::TIME)
}

fn bound<'t>(recipe: &Recipe<'t>, anchor: &Profile, word: &str) -> Option<&'t Profile> {
    let scene = recipe.scene;
    scene.nearest(anchor, recipe.target, |field| {
        let is_an_epoch = field.may_be_an_epoch() && recipe.target.clock.is_some();
        (field.clock.is_some() || is_an_epoch) && scene.means(field, Zone::PATH, &[word])
    })
}
