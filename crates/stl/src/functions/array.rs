//! Functions on arrays and maps. As in SQL, aggregates skip nulls.

use std::cmp::Ordering;
use std::collections::HashSet;

use compound_schema::model::IntegerType;

use super::Parameter::{Any, Array, Map, Numbers, Scalar, Text};
use super::general::extreme;
use super::text::join_values;
use super::{Arguments, Builtin, CallResult, always, array_of, length, maybe, nth};
use crate::types::{TypeClass, ValueType};
use crate::value::{Operator, Value, ValueError};

pub(super) const ALL: &[Builtin] = &[
    Builtin {
        name: "count",
        parameters: &[Array],
        summary: "The number of elements that are not null.",
        example: ("count([4, null, 6])", "2"),
        returns: |_| always(TypeClass::INT),
        run: |mut call| length(present(&mut call)?.len()),
        ..Builtin::USUAL
    },
    Builtin {
        name: "sum",
        parameters: &[Numbers],
        summary: "The total, which is 0 for no elements.",
        example: ("sum([1.5, 2])", "3.5"),
        returns: |arguments| always(element(arguments)?.class),
        run: |mut call| sum(present(&mut call)?),
        ..Builtin::USUAL
    },
    Builtin {
        name: "avg",
        parameters: &[Numbers],
        summary: "The mean, as a double. Null for no elements.",
        example: ("avg([1, 2])", "1.5"),
        returns: |_| maybe(TypeClass::Double),
        run: |mut call| match present(&mut call)? {
            numbers if numbers.is_empty() => Ok(Value::Null),
            numbers => {
                let count = numbers.len() as f64;
                Ok(Value::Double(sum(numbers)?.number()? / count))
            }
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "min",
        parameters: &[Array],
        summary: "The least element. Null for no elements.",
        example: ("min([3, 1, 2])", "1"),
        returns: |arguments| maybe(element(arguments)?.class).filter(|ty| ty.class.is_scalar()),
        run: |mut call| Ok(extreme(call.items(0)?, Ordering::Less)),
        ..Builtin::USUAL
    },
    Builtin {
        name: "max",
        parameters: &[Array],
        summary: "The greatest element. Null for no elements.",
        example: ("max(['a', 'c', 'b'])", r#""c""#),
        returns: |arguments| maybe(element(arguments)?.class).filter(|ty| ty.class.is_scalar()),
        run: |mut call| Ok(extreme(call.items(0)?, Ordering::Greater)),
        ..Builtin::USUAL
    },
    Builtin {
        name: "join",
        parameters: &[Array, Text],
        summary: "The elements as text, with a separator between them.",
        example: ("join(['a', null, 'b'], ';')", r#""a;b""#),
        run: |mut call| join_values(call.items(0)?, call.text(1)?),
        ..Builtin::USUAL
    },
    Builtin {
        name: "array_contains",
        parameters: &[Array, Scalar],
        summary: "Whether an element equals the value.",
        example: ("array_contains(['admin', 'dev'], 'dev')", "true"),
        returns: |_| always(TypeClass::Boolean),
        run: |mut call| Ok(call.items(0)?.iter().any(|item| item.equals(call.value(1))).into()),
        ..Builtin::USUAL
    },
    Builtin {
        name: "compact",
        parameters: &[Array],
        summary: "The elements that are not null.",
        example: ("compact([1, null])", "[1]"),
        returns: |arguments| array_of(ValueType::new(element(arguments)?.class, false)),
        run: |mut call| present(&mut call).map(Value::Array),
        ..Builtin::USUAL
    },
    Builtin {
        name: "distinct",
        parameters: &[Array],
        summary: "The first of each value, in order.",
        example: ("distinct(['b', 'a', 'b'])", r#"["b","a"]"#),
        returns: |arguments| array_of(element(arguments)?),
        run: |mut call| {
            let (mut items, mut seen) = (call.items(0)?, HashSet::new());
            items.retain(|item| seen.insert(item.to_json_text()));
            Ok(Value::Array(items))
        },
        ..Builtin::USUAL
    },
    Builtin {
        name: "element",
        parameters: &[Any, Scalar],
        summary: "What `x[i]` gives: an array's element (from the end if negative), or the value under a key of a map or a record. Null if there is none.",
        example: ("element(['a', 'b', 'c'], -1)", r#""c""#),
        returns: |arguments| match (&arguments.first()?.class, &arguments.get(1)?.class) {
            (TypeClass::Array(item), TypeClass::Integer(_) | TypeClass::Null) => {
                maybe(item.class.clone())
            }
            (TypeClass::Map(item), key) if key.is_text() || *key == TypeClass::Null => {
                maybe(item.class.clone())
            }
            (TypeClass::Any | TypeClass::Record, _) => maybe(TypeClass::Any),
            (TypeClass::Null, _) => maybe(TypeClass::Null),
            _ => None,
        },
        run: index,
        ..Builtin::USUAL
    },
    Builtin {
        name: "map_keys",
        parameters: &[Map],
        summary: "A map's keys, in the record's order.",
        example: ("map_keys(null)", "null"),
        returns: |_| array_of(ValueType::new(TypeClass::Text, false)),
        run: |call| entries(call, |(key, _)| Value::Text(key)),
        ..Builtin::USUAL
    },
    Builtin {
        name: "map_values",
        parameters: &[Map],
        summary: "A map's values, in the record's order.",
        example: ("map_values(null)", "null"),
        returns: |arguments| array_of(element(arguments)?),
        run: |call| entries(call, |(_, value)| value),
        ..Builtin::USUAL
    },
];

fn element(arguments: &[ValueType]) -> Option<ValueType> {
    match &arguments.first()?.class {
        TypeClass::Array(element) | TypeClass::Map(element) => Some((**element).clone()),
        _ => maybe(TypeClass::Null),
    }
}

fn present<'a>(call: &mut Arguments<'a>) -> Result<Vec<Value<'a>>, ValueError> {
    Ok(call.items(0)?.into_iter().filter(|item| !item.is_null()).collect())
}

fn sum(numbers: Vec<Value<'_>>) -> CallResult<'_> {
    numbers
        .into_iter()
        .try_fold(Value::Integer(0), |sum, number| sum.combine(Operator::Add, number))
}

fn entries<'a>(
    mut call: Arguments<'a>,
    part: fn((std::borrow::Cow<'a, str>, Value<'a>)) -> Value<'a>,
) -> CallResult<'a> {
    match call.take(0) {
        Value::Map(entries) => Ok(Value::Array(entries.into_iter().map(part).collect())),
        other => Err(ValueError::about(&other, "is not a map")),
    }
}

fn index(mut call: Arguments<'_>) -> CallResult<'_> {
    match (call.take(0), call.value(1)) {
        (Value::Json(json), key) => Ok(item(Value::unpacked(&json)?, key)?.into_owned()),
        (collection, key) => item(collection, key),
    }
}

fn item<'a>(collection: Value<'a>, key: &Value<'_>) -> CallResult<'a> {
    Ok(match (collection, key) {
        (Value::Array(items), Value::Integer(_) | Value::Exact(_)) => {
            nth(items, key.to_integer(IntegerType::I64)? as i64).into()
        }
        (Value::Map(entries), Value::Text(wanted)) => {
            entries.into_iter().rfind(|(key, _)| key == wanted).map(|(_, value)| value).into()
        }
        _ => Value::Null,
    })
}
