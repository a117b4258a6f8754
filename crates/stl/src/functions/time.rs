//! Functions on dates and times. All work in UTC, and formats are `strftime`'s, in English.

use std::cmp::Ordering;

use compound_schema::model::TimeUnit;
use jiff::civil;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use super::Parameter::{self, Integer, Number, Text};
use super::{Arguments, Builtin, CallResult, NullHandling, always};
use crate::types::{TemporalKind, TypeClass};
use crate::value::{Cast, Date, Exact, Time, Timestamp, Value, ValueError};

const TIMESTAMP: TypeClass = TypeClass::Moment(TemporalKind::INSTANT);

/// What the functions that give one part of a date or time have in common.
const PART: Builtin = Builtin {
    parameters: &[Parameter::Moment],
    returns: |_| always(TypeClass::INT),
    ..Builtin::USUAL
};

pub(super) const ALL: &[Builtin] = &[
    Builtin {
        name: "parse_date",
        parameters: &[Text, Text],
        summary: "Reads a date in a format.",
        example: ("parse_date('01/03/2024', '%d/%m/%Y')", r#""2024-03-01""#),
        returns: |_| always(TypeClass::Moment(TemporalKind::Date)),
        run: |call| parsed(&call, |read| Ok(Value::Date(Date::from_civil(read.to_date()?)))),
        ..Builtin::USUAL
    },
    Builtin {
        name: "parse_time",
        parameters: &[Text, Text],
        summary: "Reads a time of day in a format.",
        example: ("parse_time('2:30 PM', '%I:%M %p')", r#""14:30:00""#),
        returns: |_| always(TypeClass::Moment(TemporalKind::Time(TimeUnit::Nanos))),
        run: |call| parsed(&call, |read| Ok(Value::Time(Time::from_civil(read.to_time()?)))),
        ..Builtin::USUAL
    },
    Builtin {
        name: "parse_timestamp",
        parameters: &[Text, Text],
        summary: "Reads a timestamp in a format. One without an offset is in UTC.",
        example: (
            "parse_timestamp('1 Mar 2024 14:30 +0100', '%d %b %Y %H:%M %z')",
            r#""2024-03-01T13:30:00Z""#,
        ),
        returns: |_| always(TIMESTAMP),
        run: |call| {
            parsed(&call, |read| {
                if let Some(counted) = read.timestamp() {
                    let nanos = counted.as_nanosecond();
                    return Ok(Value::Timestamp(Timestamp { nanos, local: false }));
                }
                if read.iana_time_zone().is_some() && read.offset().is_none() {
                    let cause = format_args!("the name of a time zone is no offset");
                    return Err(jiff::Error::from_args(cause));
                }
                let offset = read.offset().map_or(0, Offset::seconds);
                Ok(Value::Timestamp(Timestamp::from_civil(read.to_datetime()?, offset)))
            })
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "format_time",
        parameters: &[Parameter::Moment, Text],
        summary: "Writes a date, time or timestamp in a format.",
        example: ("format_time(CAST('2024-03-01' AS date), '%d.%m.%Y')", r#""01.03.2024""#),
        run: |call| {
            let mut parts = BrokenDownTime::from(instant(&call, 0)?.civil()?);
            parts.set_offset(Some(Offset::UTC));
            Ok(parts
                .to_string(call.text(1)?)
                .map_err(|error| {
                    ValueError::detailed("the time cannot be written in that format", error)
                })?
                .into())
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "make_date",
        parameters: &[Integer, Integer, Integer],
        summary: "The date of a year, month and day.",
        example: ("make_date(2024, 2, 29)", r#""2024-02-29""#),
        returns: |_| always(TypeClass::Moment(TemporalKind::Date)),
        run: |call| {
            let (year, month, day) = (call.integer(0)?, call.integer(1)?, call.integer(2)?);
            let date = || {
                civil::Date::new(
                    year.try_into().ok()?,
                    month.try_into().ok()?,
                    day.try_into().ok()?,
                )
                .ok()
            };
            let date = date().ok_or_else(|| {
                ValueError::detailed("is not a date", format!("{year}-{month}-{day} is not a date"))
            })?;
            Ok(Value::Date(Date::from_civil(date)))
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "make_timestamp",
        parameters: &[Parameter::Date, Parameter::Time],
        summary: "The timestamp of a date and a time.",
        example: ("make_timestamp('2024-03-01', '14:30:00')", r#""2024-03-01T14:30:00Z""#),
        returns: |_| always(TIMESTAMP),
        run: |call| later(instant(&call, 0)?, instant(&call, 1)?.nanos),
        ..Builtin::USUAL
    },
    Builtin {
        name: "add_days",
        parameters: &[Parameter::Date, Integer],
        summary: "The date so many days later.",
        example: ("add_days('1970-01-01', 19783)", r#""2024-03-01""#),
        returns: |_| always(TypeClass::Moment(TemporalKind::Date)),
        run: |call| {
            let days = call.integer(1)?.saturating_add(call.value(0).to_date()?.0.into());
            let days =
                days.try_into().map_err(|_| ValueError::new("the date is too far from 1970"))?;
            Ok(Value::Date(Date(days)))
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "add_seconds",
        parameters: &[Parameter::Moment, Number],
        summary: "The timestamp so many seconds later.",
        example: ("add_seconds('2024-03-01T14:30:00Z', 90)", r#""2024-03-01T14:31:30Z""#),
        returns: |_| always(TIMESTAMP),
        run: |mut call| {
            let elapsed = Cast::FromEpoch(TimeUnit::Seconds).apply(call.take(1))?;
            later(instant(&call, 0)?, elapsed.to_timestamp()?.nanos)
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "truncate_time",
        parameters: &[Parameter::Moment, Integer],
        summary: "A timestamp or a time with at most so many decimal places of a second. The rest is cut off, where CAST would round.",
        example: ("truncate_time('2023-12-31T23:59:59.9999Z', 3)", r#""2023-12-31T23:59:59.999Z""#),
        returns: |arguments| match arguments.first()?.class.moment() {
            Some(time @ TemporalKind::Time(_)) => always(TypeClass::Moment(time)),
            _ => always(TIMESTAMP),
        },
        run: |call| {
            let step = 10_i64.pow(9 - call.integer(1)?.clamp(0, 9) as u32);
            if let Value::Time(Time(nanos)) = call.value(0) {
                return Ok(Value::Time(Time(nanos.saturating_sub(nanos.rem_euclid(step)))));
            }
            let moment = instant(&call, 0)?;
            later(moment, -moment.nanos.rem_euclid(step.into()))
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "days_between",
        parameters: &[Parameter::Moment, Parameter::Moment],
        summary: "The days from the first one's date to the second's.",
        example: ("days_between('2024-02-28', '2024-03-01')", "2"),
        returns: |_| always(TypeClass::INT),
        run: |call| {
            let day =
                |position| Ok::<_, ValueError>(i64::from(instant(&call, position)?.date()?.0));
            Ok(Value::Integer(day(1)? - day(0)?))
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "seconds_between",
        parameters: &[Parameter::Moment, Parameter::Moment],
        summary: "The exact seconds from the first to the second.",
        example: ("seconds_between('2024-03-01T14:30:00Z', '2024-03-01T14:30:01.5Z')", "1.5"),
        returns: |_| always(TypeClass::Exact { scale: Some(9) }),
        run: |call| {
            let nanos = instant(&call, 1)?.nanos.checked_sub(instant(&call, 0)?.nanos);
            let seconds = nanos.and_then(|nanos| Exact::decimal(nanos, 9));
            Ok(seconds.ok_or_else(ValueError::overflow)?.reduced().into())
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "year",
        summary: "The year.",
        example: ("year('2024-03-01')", "2024"),
        run: |call| part(&call, civil::DateTime::year),
        ..PART
    },
    Builtin {
        name: "month",
        summary: "The month, 1 to 12.",
        example: ("month('2024-03-01')", "3"),
        run: |call| part(&call, civil::DateTime::month),
        ..PART
    },
    Builtin {
        name: "day",
        summary: "The day of the month.",
        example: ("day('2024-03-01T00:30:00+01:00')", "29"),
        run: |call| part(&call, civil::DateTime::day),
        ..PART
    },
    Builtin {
        name: "weekday",
        summary: "1 for Monday to 7 for Sunday.",
        example: ("weekday('2024-03-01')", "5"),
        run: |call| part(&call, |clock| clock.weekday().to_monday_one_offset()),
        ..PART
    },
    Builtin {
        name: "hour",
        summary: "The hour, 0 to 23.",
        example: ("hour('2024-03-01T14:30:05Z')", "14"),
        run: |call| part(&call, civil::DateTime::hour),
        ..PART
    },
    Builtin {
        name: "minute",
        summary: "The minute.",
        example: ("minute('2024-03-01T14:30:05Z')", "30"),
        run: |call| part(&call, civil::DateTime::minute),
        ..PART
    },
    Builtin {
        name: "second",
        summary: "The whole second.",
        example: ("second('2024-03-01T14:30:05Z')", "5"),
        run: |call| part(&call, civil::DateTime::second),
        ..PART
    },
];

/// What stands in for a function that orders values, where they are times in RFC 3339 text. With
/// an offset or a fraction, the order of the text is not that of the times.
pub(crate) fn by_time(function: &Builtin) -> Option<&'static Builtin> {
    const EARLIEST: Builtin = Builtin {
        name: "min or least, on times in text",
        nulls: NullHandling::Seen,
        run: |call| extreme_time(call.values, Ordering::Less),
        ..Builtin::USUAL
    };
    const LATEST: Builtin = Builtin {
        name: "max or greatest, on times in text",
        run: |call| extreme_time(call.values, Ordering::Greater),
        ..EARLIEST
    };
    match function.name {
        "min" | "least" => Some(&EARLIEST),
        "max" | "greatest" => Some(&LATEST),
        _ => None,
    }
}

/// Gives the text as it is, from among the arguments or the elements of the only one.
fn extreme_time(mut values: Vec<Value<'_>>, side: Ordering) -> CallResult<'_> {
    if let [Value::Array(items)] = &mut values[..] {
        values = std::mem::take(items);
    }
    let mut best = (None, Value::Null);
    for value in values.into_iter().filter(|value| !value.is_null()) {
        let instant = value.to_timestamp().map(|timestamp| timestamp.nanos);
        let nanos =
            instant.or_else(|error| value.to_time().map(|it| it.0.into()).or(Err(error)))?;
        if best.0.is_none_or(|best: i128| nanos.cmp(&best) == side) {
            best = (Some(nanos), value);
        }
    }
    Ok(best.1)
}

/// A date stands for its midnight, and a time for that time on the first day of 1970.
fn instant(call: &Arguments<'_>, position: usize) -> Result<Timestamp, ValueError> {
    match call.value(position) {
        Value::Time(time) => Ok(Timestamp { nanos: time.0.into(), local: false }),
        other => other.to_timestamp(),
    }
}

fn later<'a>(start: Timestamp, nanos: i128) -> CallResult<'a> {
    let nanos = start.nanos.checked_add(nanos).ok_or_else(ValueError::overflow)?;
    Ok(Value::Timestamp(Timestamp { nanos, local: false }))
}

fn part<'a, N: Into<i64>>(call: &Arguments<'_>, of: fn(civil::DateTime) -> N) -> CallResult<'a> {
    Ok(Value::Integer(of(instant(call, 0)?.civil()?).into()))
}

fn parsed<'a>(
    call: &Arguments<'_>,
    convert: fn(BrokenDownTime) -> Result<Value<'a>, jiff::Error>,
) -> CallResult<'a> {
    let format = call.text(1)?;
    let value = BrokenDownTime::parse(format, call.text(0)?.trim()).and_then(convert);
    value.map_err(|error| {
        // The parser's words quote the value, so they are no part of the reason.
        let complaint = format_args!("does not fit the format '{format}': {error}");
        ValueError::detailed("does not fit the format", ValueError::about(call.value(0), complaint))
    })
}
