//! Values from plain JSON.

use indexmap::IndexMap;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::{Exact, Value, ValueError};

/// A double holds any decimal of this many digits.
pub const DOUBLE_DIGITS: usize = 15;

impl<'a> Value<'a> {
    /// Reads JSON as a formula reads an `any`.
    pub fn from_json(json: Json) -> Value<'static> {
        match json {
            Json::Null => Value::Null,
            Json::Bool(truth) => truth.into(),
            Json::Number(number) => match number.as_i128() {
                Some(integer) => integer.into(),
                None => number.as_f64().map_or(Value::Null, Value::Double),
            },
            Json::String(text) => text.into(),
            Json::Array(_) | Json::Object(_) => Value::Json(json.to_string().into()),
        }
    }

    /// Reads valid JSON as the scalar that it holds, or else leaves it as it is.
    pub fn from_json_text(json: &'a str, exact: bool) -> Result<Self, ValueError> {
        Ok(match json.as_bytes().first() {
            Some(b'{' | b'[') => Self::Json(json.into()),
            Some(b'"') => serde_json::from_str::<String>(json).map_err(unreadable)?.into(),
            Some(b't' | b'f') => Self::Boolean(json == "true"),
            Some(b'n') => Self::Null,
            _ => match json.parse::<i128>() {
                Ok(integer) => integer.into(),
                Err(_) => Self::from_numeral(json.as_bytes(), exact)?,
            },
        })
    }

    /// With `exact`, a number that a double would change comes as its digits.
    pub fn from_numeral(numeral: &[u8], exact: bool) -> Result<Self, ValueError> {
        let finite = fast_float2::parse(numeral).ok().filter(|double: &f64| double.is_finite());
        let double =
            finite.ok_or_else(|| ValueError::new("the number is too large for a double"))?;
        if exact
            && numeral.len() > DOUBLE_DIGITS
            && let Some(written) = str::from_utf8(numeral).ok().and_then(Exact::parse)
            && Exact::parse(zmij::Buffer::new().format(double))
                .is_none_or(|read| read.compare(written).is_ne())
        {
            return Ok(written.into());
        }
        Ok(Self::Double(double))
    }

    /// One level of a JSON array or object.
    pub fn unpacked(json: &'a str) -> Result<Self, ValueError> {
        let read = |item: &'a RawValue| Self::from_json_text(item.get(), true);
        if json.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(json).map_err(unreadable)?;
            return items.into_iter().map(read).collect::<Result<_, _>>().map(Self::Array);
        }
        let entries: IndexMap<String, &RawValue> =
            serde_json::from_str(json).map_err(unreadable)?;
        let entries = entries.into_iter().map(|(key, item)| Ok((key.into(), read(item)?)));
        entries.collect::<Result<_, _>>().map(Self::Map)
    }
}

/// The doubles that JSON has no number for, by the names that Avro and Protobuf give them.
pub fn not_finite(name: &str) -> Option<f64> {
    match name {
        "NaN" => Some(f64::NAN),
        "Infinity" => Some(f64::INFINITY),
        "-Infinity" => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

fn unreadable(error: serde_json::Error) -> ValueError {
    ValueError::new(error.to_string())
}
