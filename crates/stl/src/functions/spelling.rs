//! Functions that rewrite what people type as the text that CAST reads.

use std::str::FromStr;

use super::Parameter::{Integer, Scalar, Text};
use super::{Builtin, LastArity};
use crate::spelling::{Century, DateOrder, WrittenDateTime, WrittenNumber, has_code_prefix};
use crate::value::{Digits, Value, ValueError};

pub(super) const ALL: &[Builtin] = &[
    Builtin {
        name: "plain_number",
        parameters: &[Text, Text, Text],
        last: LastArity::Optional,
        summary: "A number without thousands separators or an accountant's sign, given its decimal mark. With `keep` as the third argument, leading zeros and a plus stay. With the mark `unknown`, a number that depends on it is an error.",
        example: ("plain_number('(1.234,50)', ',')", r#""-1234.50""#),
        run: |call| {
            let mark = convention(call.text(1)?)?;
            let complaint = match mark {
                Some(_) => "is not a number",
                None => "is not a number, or the mapping must give its decimal mark",
            };
            let number = WrittenNumber::parse_with(call.text(0)?.trim(), mark);
            let number = number.ok_or_else(|| ValueError::about(call.value(0), complaint))?;
            match call.has(2).then(|| call.text(2)).transpose()? {
                None => Ok(number.to_string().into()),
                Some("keep") => Ok(number.with_prefix().into()),
                Some(_) => Err(ValueError::about(call.value(2), "is not `keep`")),
            }
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "iso_time",
        parameters: &[Text, Text, Scalar],
        last: LastArity::Optional,
        summary: "A date or time in any common spelling as ISO 8601, given the order `dmy`, `mdy` or `ymd`, and the first year that two digits can mean, which is 1969 by default. Where either is `unknown`, a date that depends on it is an error.",
        example: ("iso_time('1/3/2024 2:30 PM', 'dmy')", r#""2024-03-01T14:30:00""#),
        run: |call| {
            let order: Option<DateOrder> = convention(call.text(1)?)?;
            let century = match call.has(2) {
                true => convention(&call.value(2).borrowed().into_text()?)?,
                false => Some(Century::POSIX),
            };
            let refuse = |complaint| ValueError::about(call.value(0), complaint);
            let unreadable = || refuse("is not a date or a time");
            let moment =
                WrittenDateTime::parse_in(call.text(0)?.trim(), century.unwrap_or(Century::POSIX))
                    .ok_or_else(unreadable)?;
            match moment.iso_text(order) {
                Some(_) if moment.has_short_year && century.is_none() => {
                    Err(refuse("has a year of two digits, and the mapping gives no century"))
                }
                Some(text) => Ok(text.into()),
                None if order.is_none() => {
                    Err(refuse("is more than one date, and the mapping gives no order"))
                }
                None => Err(unreadable()),
            }
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "lossless",
        parameters: &[Scalar, Text, Integer],
        last: LastArity::Optional,
        summary: "The value as it is written, for a CAST that must not change it. It is an error unless it is plainly of the type: `string`, `integer`, `double`, `decimal` with its places, `date`, `time`, `timestamp` or `local timestamp`.",
        example: ("lossless('19.90', 'decimal', 2)", r#""19.90""#),
        run: |mut call| {
            let places = if call.has(2) { call.integer(2)? } else { 0 };
            let (text, ty) = (call.take(0).into_text()?, call.text(1)?);
            if is_plainly(text.trim(), ty, places)? {
                return Ok(Value::Text(text));
            }
            let complaint = format_args!("would change as a value of type {ty}");
            Err(ValueError::about(&Value::Text(text), complaint))
        },
        ..Builtin::USUAL
    },
];

fn is_plainly(text: &str, ty: &str, places: i64) -> Result<bool, ValueError> {
    let number = || Digits::parse(text).filter(|_| !has_code_prefix(text));
    let parts = || {
        let moment = WrittenDateTime::parse(text)?;
        Some((moment.day.is_some(), moment.time.is_some(), moment.offset_minutes.is_some()))
    };
    Ok(match ty {
        "string" => true,
        // `1.000` may be a thousand, and `2E5` an id.
        "integer" => number().is_some() && !text.contains(['.', 'e', 'E']),
        "double" => number().is_some_and(|it| it.is_double()),
        "decimal" => number().is_some_and(|it| it.scale() <= places),
        "date" => parts() == Some((true, false, false)),
        "time" => parts() == Some((false, true, false)),
        "timestamp" => parts() == Some((true, true, true)),
        "local timestamp" => matches!(parts(), Some((true, _, false))),
        _ => return Err(ValueError::about(&ty.into(), "is no type that lossless knows")),
    })
}

fn convention<T: FromStr<Err = String>>(text: &str) -> Result<Option<T>, ValueError> {
    let invalid = |cause| ValueError::detailed("that is no decimal mark, order or century", cause);
    (text != "unknown").then(|| text.parse().map_err(invalid)).transpose()
}
