//! Functions on numbers.

use compound_schema::model::IntegerType;

use super::Parameter::{Integer, Number};
use super::{Arguments, Builtin, CallResult, LastArity, always};
use crate::types::{TypeClass, ValueType};
use crate::value::{Exact, Operator, Rounding, Value, ValueError};

pub(super) const ALL: &[Builtin] = &[
    Builtin {
        name: "abs",
        parameters: &[Number],
        summary: "Without its sign.",
        example: ("abs(-2.5)", "2.5"),
        returns: |arguments| always(arguments.first()?.class.clone()),
        run: |mut call| match call.take(0) {
            number if number.number()? < 0.0 => {
                Value::Integer(0).combine(Operator::Subtract, number)
            }
            number => Ok(number),
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "sign",
        parameters: &[Number],
        summary: "-1, 0 or 1.",
        example: ("sign(-7)", "-1"),
        returns: |_| always(TypeClass::INT),
        run: |call| {
            Ok(Value::Integer(
                call.value(0).compare(&Value::Integer(0)).map_or(0, |order| order as i64),
            ))
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "round",
        parameters: &[Number, Integer],
        last: LastArity::Optional,
        summary: "To the nearest integer, or to so many decimal places. Ties go away from zero.",
        example: ("round(2.345, 2)", "2.35"),
        returns: |arguments| match arguments {
            [number, _] if matches!(number.class, TypeClass::Exact { .. }) => {
                always(TypeClass::Exact { scale: None })
            }
            [number, _] => always(number.class.clone()),
            _ => whole(arguments),
        },
        run: |call| {
            if call.has(1) {
                to_places(call.value(0), call.integer(1)?)
            } else {
                integer(&call, Rounding::Nearest)
            }
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "floor",
        parameters: &[Number],
        summary: "The integer at or below.",
        example: ("floor(-1.5)", "-2"),
        returns: whole,
        run: |call| integer(&call, Rounding::Down),
        ..Builtin::USUAL
    },
    Builtin {
        name: "ceil",
        parameters: &[Number],
        summary: "The integer at or above.",
        example: ("ceil(1.2)", "2"),
        returns: whole,
        run: |call| integer(&call, Rounding::Up),
        ..Builtin::USUAL
    },
    Builtin {
        name: "trunc",
        parameters: &[Number],
        summary: "The integer part.",
        example: ("trunc(-7 / 2)", "-3"),
        returns: whole,
        run: |call| integer(&call, Rounding::TowardZero),
        ..Builtin::USUAL
    },
    Builtin {
        name: "power",
        parameters: &[Number, Number],
        summary: "The first raised to the second, as a double.",
        example: ("power(10, 3)", "1000.0"),
        returns: |_| always(TypeClass::Double),
        run: |call| finite(&call, call.value(0).number()?.powf(call.value(1).number()?)),
        ..Builtin::USUAL
    },
    Builtin {
        name: "sqrt",
        parameters: &[Number],
        summary: "The square root.",
        example: ("sqrt(6.25)", "2.5"),
        returns: |_| always(TypeClass::Double),
        run: |call| finite(&call, call.value(0).number()?.sqrt()),
        ..Builtin::USUAL
    },
    Builtin {
        name: "ln",
        parameters: &[Number],
        summary: "The natural logarithm.",
        example: ("ln(1)", "0.0"),
        returns: |_| always(TypeClass::Double),
        run: |call| finite(&call, call.value(0).number()?.ln()),
        ..Builtin::USUAL
    },
    Builtin {
        name: "log10",
        parameters: &[Number],
        summary: "The logarithm to base 10.",
        example: ("log10(1000)", "3.0"),
        returns: |_| always(TypeClass::Double),
        run: |call| finite(&call, call.value(0).number()?.log10()),
        ..Builtin::USUAL
    },
    Builtin {
        name: "integer_hex",
        parameters: &[Integer, Integer],
        summary: "An integer as just so many hex digits, a negative one in two's complement. One that needs more is an error.",
        example: ("integer_hex(255, 8)", r#""000000ff""#),
        run: |call| integer_hex(call.value(0), call.integer(1)?),
        ..Builtin::USUAL
    },
];

fn whole(arguments: &[ValueType]) -> Option<ValueType> {
    match &arguments.first()?.class {
        integer @ TypeClass::Integer(_) => always(integer.clone()),
        _ => always(TypeClass::LONG),
    }
}

fn integer<'a>(call: &Arguments<'_>, rounding: Rounding) -> CallResult<'a> {
    call.value(0).rounded(0, rounding)?.map(Value::from).ok_or_else(ValueError::overflow)
}

fn to_places<'a>(number: &Value<'_>, places: i64) -> CallResult<'a> {
    let places = u32::try_from(places).ok().filter(|&places| places <= Exact::MAX_DIGITS);
    let places = places.ok_or_else(|| ValueError::new("round takes 0 to 38 decimal places"))?;
    match (number, number.rounded(places, Rounding::Nearest)?) {
        (Value::Integer(_), _) | (Value::Float(_) | Value::Double(_), None) => {
            Ok(number.borrowed().into_owned())
        }
        (Value::Float(_) | Value::Double(_), Some(exact)) => Ok(Value::Double(exact.to_double())),
        (_, exact) => exact.map(Value::from).ok_or_else(ValueError::overflow),
    }
}

fn integer_hex<'a>(integer: &Value<'_>, digits: i64) -> CallResult<'a> {
    let width = usize::try_from(digits).ok().filter(|width| (1..=32).contains(width));
    let width = width.ok_or_else(|| ValueError::new("integer_hex takes 1 to 32 digits"))?;
    let (whole, spare) = (integer.to_integer(IntegerType::Unbounded)?, 128 - 4 * width);
    let bits = whole.cast_unsigned() << spare >> spare;
    let fits =
        if whole < 0 { whole << spare >> spare == whole } else { bits == whole.cast_unsigned() };
    if !fits {
        return Err(ValueError::about(integer, "has too many hex digits"));
    }
    Ok(format!("{bits:0width$x}").into())
}

fn finite<'a>(call: &Arguments<'_>, result: f64) -> CallResult<'a> {
    if result.is_finite() {
        Ok(Value::Double(result))
    } else {
        Err(ValueError::about(call.value(0), "has no finite result here"))
    }
}
