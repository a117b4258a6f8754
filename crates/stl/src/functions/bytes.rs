//! Functions between bytes and what they hold: text, and the logical types that Avro stores so.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use compound_schema::model::IntegerType;
use uuid::Uuid;

use super::Parameter::{Bytes, Integer, Number, Text};
use super::general::bounded;
use super::{Arguments, Builtin, CallResult, always};
use crate::types::TypeClass;
use crate::value::{Digits, Value, ValueError};

pub(super) const ALL: &[Builtin] = &[
    Builtin {
        name: "to_base64",
        parameters: &[Bytes],
        summary: "Bytes as base64 text.",
        example: ("to_base64(CAST('hi' AS bytes))", r#""aGk=""#),
        run: |call| bounded(BASE64_STANDARD.encode(bytes(&call)?)),
        ..Builtin::USUAL
    },
    Builtin {
        name: "from_base64",
        parameters: &[Text],
        summary: "The bytes that base64 text stands for.",
        example: ("CAST(from_base64('aGk=') AS string)", r#""hi""#),
        returns: |_| always(TypeClass::Bytes),
        run: |call| decoded(&call, BASE64_STANDARD.decode(call.text(0)?).ok(), "is not base64"),
        ..Builtin::USUAL
    },
    Builtin {
        name: "to_hex",
        parameters: &[Bytes],
        summary: "Bytes as hex digits.",
        example: ("to_hex(CAST('hi' AS bytes))", r#""6869""#),
        run: |call| bounded(hex::encode(bytes(&call)?)),
        ..Builtin::USUAL
    },
    Builtin {
        name: "from_hex",
        parameters: &[Text],
        summary: "The bytes that hex digits stand for.",
        example: ("to_base64(from_hex('6869'))", r#""aGk=""#),
        returns: |_| always(TypeClass::Bytes),
        run: |call| decoded(&call, hex::decode(call.text(0)?).ok(), "is not hex"),
        ..Builtin::USUAL
    },
    Builtin {
        name: "uuid_text",
        parameters: &[Bytes],
        summary: "The 16 bytes of a UUID as its text.",
        example: (
            "uuid_text(from_hex('123e4567e89b12d3a456426614174000'))",
            r#""123e4567-e89b-12d3-a456-426614174000""#,
        ),
        run: |call| {
            let uuid =
                Uuid::from_slice(bytes(&call)?).map_err(|_| refused(&call, "is not 16 bytes"))?;
            Ok(uuid.to_string().into())
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "uuid_bytes",
        parameters: &[Text],
        summary: "The text of a UUID as its 16 bytes.",
        example: (
            "to_hex(uuid_bytes('123E4567-E89B-12D3-A456-426614174000'))",
            r#""123e4567e89b12d3a456426614174000""#,
        ),
        returns: |_| always(TypeClass::Bytes),
        run: |call| {
            decoded(&call, Uuid::try_parse(call.text(0)?).ok().map(Vec::from), "is not a UUID")
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "from_big_decimal",
        parameters: &[Bytes],
        summary: "The number in Avro's `big-decimal`.",
        example: ("from_big_decimal(from_hex('0404e204'))", "12.50"),
        returns: |_| always(TypeClass::Exact { scale: None }),
        run: |call| {
            let parts =
                big_decimal(bytes(&call)?).ok_or_else(|| refused(&call, "is not a big-decimal"));
            parts.and_then(|(unscaled, scale)| Value::from_unscaled(unscaled, scale))?.computable()
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "to_big_decimal",
        parameters: &[Number],
        summary: "A number as Avro's `big-decimal`, with the places that `CAST … TO string` gives it.",
        example: ("to_hex(to_big_decimal(12.50))", r#""0404e204""#),
        returns: |_| always(TypeClass::Bytes),
        run: |call| {
            let text = call.value(0).borrowed().into_text()?;
            let number =
                Digits::parse(&text).ok_or_else(|| refused(&call, "is not a finite number"))?;
            let written = text.split_once('.').filter(|_| !text.contains('e'));
            let scale = written.map_or(number.scale(), |(_, places)| places.len() as i64);
            if !number.fits(u32::MAX, scale.try_into().unwrap_or(u32::MAX)) {
                return Err(refused(&call, "has too many digits"));
            }
            let unscaled = number.unscaled(scale);
            Ok(Value::Bytes([long(unscaled.len() as i64), unscaled, long(scale)].concat().into()))
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "from_unscaled",
        parameters: &[Bytes, Integer],
        summary: "The number in a big-endian two's complement that has so many decimal places, as in Debezium's `VariableScaleDecimal`.",
        example: ("from_unscaled(from_hex('04e2'), 2)", "12.50"),
        returns: |_| always(TypeClass::Exact { scale: None }),
        run: |call| Value::from_unscaled(bytes(&call)?, call.integer(1)?)?.computable(),
        ..Builtin::USUAL
    },
    Builtin {
        name: "to_unscaled",
        parameters: &[Number, Integer],
        summary: "The reverse of `from_unscaled`. A number with more decimal places is an error.",
        example: ("to_hex(to_unscaled(12.5, 2))", r#""04e2""#),
        returns: |_| always(TypeClass::Bytes),
        run: |call| {
            let number = Digits::parse(&call.value(0).borrowed().into_text()?);
            let scale = u8::try_from(call.integer(1)?).ok();
            let fitting =
                number.zip(scale).filter(|(it, scale)| it.fits(u32::MAX, (*scale).into()));
            let (number, scale) =
                fitting.ok_or_else(|| refused(&call, "does not fit so many decimal places"))?;
            Ok(Value::Bytes(number.unscaled(scale.into()).into()))
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "make_duration",
        parameters: &[Integer, Integer, Integer],
        summary: "Avro's `duration` of so many months, days and milliseconds.",
        example: ("to_hex(make_duration(1, 2, 3))", r#""010000000200000003000000""#),
        returns: |_| always(TypeClass::Bytes),
        run: |call| {
            let part = |at| Ok((call.value(at).to_integer(IntegerType::U32)? as u32).to_le_bytes());
            let parts: Result<Vec<_>, ValueError> = (0..3).map(part).collect();
            Ok(Value::Bytes(parts?.concat().into()))
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "duration_months",
        parameters: &[Bytes],
        summary: "The months of Avro's `duration`.",
        example: ("duration_months(make_duration(1, 2, 3))", "1"),
        returns: |_| always(TypeClass::LONG),
        run: |call| duration_part(&call, 0),
        ..Builtin::USUAL
    },
    Builtin {
        name: "duration_days",
        parameters: &[Bytes],
        summary: "Its days, which come on top of its months.",
        example: ("duration_days(make_duration(1, 2, 3))", "2"),
        returns: |_| always(TypeClass::LONG),
        run: |call| duration_part(&call, 1),
        ..Builtin::USUAL
    },
    Builtin {
        name: "duration_millis",
        parameters: &[Bytes],
        summary: "Its milliseconds, which come on top of its days.",
        example: ("duration_millis(make_duration(1, 2, 3))", "3"),
        returns: |_| always(TypeClass::LONG),
        run: |call| duration_part(&call, 2),
        ..Builtin::USUAL
    },
];

fn bytes<'c>(call: &'c Arguments<'_>) -> Result<&'c [u8], ValueError> {
    match call.value(0) {
        Value::Bytes(bytes) => Ok(bytes),
        other => Err(ValueError::about(other, "is not bytes")),
    }
}

fn decoded<'a>(call: &Arguments<'_>, bytes: Option<Vec<u8>>, complaint: &str) -> CallResult<'a> {
    bytes.map(|bytes| Value::Bytes(bytes.into())).ok_or_else(|| refused(call, complaint))
}

fn refused(call: &Arguments<'_>, complaint: &str) -> ValueError {
    ValueError::about(call.value(0), complaint)
}

fn duration_part<'a>(call: &Arguments<'_>, position: usize) -> CallResult<'a> {
    match bytes(call)?.as_chunks() {
        (parts @ [_, _, _], []) => Ok(Value::Integer(u32::from_le_bytes(parts[position]).into())),
        _ => Err(refused(call, "is not 12 bytes")),
    }
}

/// It holds the unscaled value as Avro's bytes, and then the scale as Avro's int.
fn big_decimal(mut rest: &[u8]) -> Option<(&[u8], i64)> {
    let length = take_long(&mut rest)?.try_into().ok()?;
    let (unscaled, scale) = (rest.split_off(..length)?, take_long(&mut rest)?);
    rest.is_empty().then_some((unscaled, scale))
}

fn take_long(rest: &mut &[u8]) -> Option<i64> {
    let groups = rest.split_off(..=rest.iter().take(5).position(|byte| *byte < 0x80)?)?;
    let zigzag = groups.iter().rfold(0, |sum, byte| sum << 7 | i64::from(byte & 0x7f));
    Some(zigzag >> 1 ^ -(zigzag & 1))
}

/// For a `value` that is not negative.
fn long(value: i64) -> Vec<u8> {
    let rests =
        std::iter::successors(Some(value << 1), |rest| Some(rest >> 7).filter(|it| *it > 0));
    rests.map(|rest| if rest < 0x80 { rest as u8 } else { rest as u8 | 0x80 }).collect()
}
