//! Values from plain JSON.

use indexmap::IndexMap;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::{Digits, Exact, Value, ValueError};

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
        let double = fast_float2::parse(numeral).ok().filter(|double: &f64| double.is_finite());
        let may_change = numeral.len() > DOUBLE_DIGITS || double.is_none_or(|it| !it.is_normal());
        if exact
            && may_change
            && let Ok(text) = str::from_utf8(numeral)
        {
            let read = double.and_then(|it| Digits::parse(zmij::Buffer::new().format(it)));
            if Digits::parse(text) != read || double.is_none() {
                return Ok(Exact::parse(text)
                    .map_or_else(|| Self::Wide(text.to_owned().into()), Self::from));
            }
        }
        double
            .map(Self::Double)
            .ok_or_else(|| ValueError::new("the number is too large for a double"))
    }

    /// The name of a float that JSON has no number for.
    pub fn not_finite_name(&self) -> Option<&'static str> {
        match self.as_double()? {
            f64::INFINITY => Some("Infinity"),
            f64::NEG_INFINITY => Some("-Infinity"),
            double => double.is_nan().then_some("NaN"),
        }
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
    ValueError::detailed("the JSON cannot be read", error)
}
