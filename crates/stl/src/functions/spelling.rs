//! Functions that rewrite what people type as the text that CAST reads.

use super::Builtin;
use super::Parameter::Text;
use crate::spelling::{WrittenDateTime, WrittenNumber};
use crate::value::ValueError;

pub(super) const ALL: &[Builtin] = &[
    Builtin {
        name: "plain_number",
        parameters: &[Text, Text],
        summary: "A number without thousands separators or an accountant's sign, given its decimal mark.",
        example: ("plain_number('(1.234,50)', ',')", r#""-1234.50""#),
        run: |call| {
            let mark = call
                .text(1)?
                .parse()
                .map_err(|cause| ValueError::detailed("that is no decimal mark", cause))?;
            let number = WrittenNumber::parse(call.text(0)?.trim(), mark);
            Ok(number
                .ok_or_else(|| ValueError::about(call.value(0), "is not a number"))?
                .to_string()
                .into())
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "iso_time",
        parameters: &[Text, Text],
        summary: "A date or time in any common spelling as ISO 8601, given the order `dmy`, `mdy` or `ymd`.",
        example: ("iso_time('1/3/2024 2:30 PM', 'dmy')", r#""2024-03-01T14:30:00""#),
        run: |call| {
            let order = call
                .text(1)?
                .parse()
                .map_err(|cause| ValueError::detailed("that is no order of a date", cause))?;
            let text = WrittenDateTime::parse(call.text(0)?.trim())
                .and_then(|moment| moment.iso_text(order));
            Ok(text
                .ok_or_else(|| ValueError::about(call.value(0), "is not a date or a time"))?
                .into())
        },
        ..Builtin::USUAL
    },
];
