//! Functions on dates and times.

use compound_schema::model::TimeUnit;
use compound_stl::value::Cast;

use super::Call;
use super::time_format::{PARTS, format, parse, rfc_3339, since_monday};
use crate::ExportedCode;
use crate::code::{Code, EngineTemplate};
use crate::formula::exact::{DIGITS, Ratio};
use crate::formula::time::Count;
use crate::formula::typed::{INSTANT, SECOND};
use crate::formula::{DAY, Form, Repr, Sort, Typed};

pub(super) fn call(call: &Call<'_, '_>) -> ExportedCode<Option<Typed>> {
    let cx = call.context;
    let days = |position| cx.floor(&call.value(position)?, DAY);
    let later = |start: Typed, elapsed: Typed| {
        let (counts, repr) = cx.in_one_unit(&[start, elapsed], INSTANT)?;
        Ok(repr.of(cx.add(&counts[0], &counts[1])))
    };
    if let Some(&(_, _, start, width)) = PARTS.iter().find(|part| part.0 == call.name) {
        let digits = cx.part_of(&cx.clock(&cx.floor(&call.value(0)?, SECOND)?), start, width);
        let number =
            cx.call(EngineTemplate::sql("CAST(#0 AS INTEGER)", "$parseDouble(#0)"), &[&digits]);
        return Ok(Some(Repr::integer().of(number)));
    }
    Ok(Some(match call.name {
        "parse_date" | "parse_time" | "parse_timestamp" => parse(call)?,
        "format_time" => Repr::Text.of(format(call)?),
        "make_date" => {
            let digits = |position| Ok(cx.call(DIGITS, &[&call.integer(position)?]));
            let text = rfc_3339(cx, &[digits(0)?, digits(1)?, digits(2)?]);
            cx.cast(Repr::Moment(INSTANT, Form::Text).of(text), Cast::Date)?
        }
        "make_timestamp" => later(call.value(0)?, call.value(1)?)?,
        "add_seconds" => {
            later(call.value(0)?, cx.elapsed(&call.value(1)?, TimeUnit::Seconds)?.moment(INSTANT))?
        }
        "add_days" => {
            Count { code: cx.add(&days(0)?, &call.integer(1)?), unit: DAY }.moment(Sort::Date)
        }
        "truncate_time" => {
            let (moment, unit) = (call.value(0)?, 10_i64.pow(9 - call.constant_count(1)?.min(9)));
            let is_time = matches!(moment.repr, Repr::Moment(Sort::Time, _));
            Count { code: cx.floor(&moment, unit)?, unit }.moment(if is_time {
                Sort::Time
            } else {
                INSTANT
            })
        }
        "days_between" => Repr::integer().of(cx.subtract(&days(1)?, &days(0)?)),
        "seconds_between" => {
            let whole_seconds = cx.moment_at(0, INSTANT)?;
            let (counts, repr) =
                cx.in_one_unit(&[call.value(0)?, call.value(1)?, whole_seconds], INSTANT)?;
            let Repr::Moment(_, Form::Count(unit)) = repr else { return call.refuse() };
            let (numerator, denominator) =
                (cx.subtract(&counts[1], &counts[0]), Code::integer(SECOND / unit));
            Ratio { numerator, denominator, is_uneven: unit < SECOND }.into()
        }
        "weekday" => Repr::integer().of(cx.add(&since_monday(cx, &days(0)?), &Code::integer(1))),
        _ => return Ok(None),
    }))
}
