//! The Protobuf messages that stand for one date, time or decimal.
//!
//! A reader keeps such a message as its bytes, which a copy passes on whatever they hold. Only a
//! formula, or another format, needs them to make a value.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use compound_schema::model::{Encoding, ProtoType, Type};
use compound_stl::value::{Date, Time, Timestamp, Value};
use jiff::civil;
use serde_json::{Map, Value as Json};

use crate::binary::{ByteCursor, push_varint, tag, wire};
use crate::bounds::Depth;
use crate::error::{RecordError, RecordResult};
use crate::read::{base64_bytes, protobuf_fields};

pub(crate) const NANOS_A_SECOND: i64 = 1_000_000_000;

/// The fields of one such message, which are numbered from 1.
pub(crate) struct MessageParts<'a> {
    message: ProtoType,
    /// A decimal's first field.
    digits: &'a [u8],
    integers: [i64; 4],
}

/// Which of these messages a type is, if any.
pub(crate) fn message_of(ty: &Type) -> Option<ProtoType> {
    let Encoding::Protobuf(message) = ty.encoding else { return None };
    (!field_names(message).is_empty()).then_some(message)
}

fn field_names(message: ProtoType) -> &'static [&'static str] {
    match message {
        ProtoType::Timestamp => &["seconds", "nanos"],
        ProtoType::Date => &["year", "month", "day"],
        ProtoType::TimeOfDay => &["hours", "minutes", "seconds", "nanos"],
        ProtoType::Decimal => &["value", "precision", "scale"],
        _ => &[],
    }
}

impl<'a> MessageParts<'a> {
    pub fn read(bytes: &'a [u8], message: ProtoType) -> RecordResult<Self> {
        let mut parts = Self { message, digits: &[], integers: [0; 4] };
        let count = field_names(message).len() as u32;
        protobuf_fields(ByteCursor::new(bytes), count, Depth::default(), |proto, tag| {
            let position = tag.number as usize - 1;
            if (message, position) == (ProtoType::Decimal, 0) {
                tag.expect(wire::DELIMITED)?;
                let length = proto.varint()?;
                parts.digits = proto.take(length)?.of(bytes);
                return Ok(());
            }
            tag.expect(wire::VARINT)?;
            let is_long = (message, position) == (ProtoType::Timestamp, 0);
            let integer = proto.varint()? as i64;
            parts.integers[position] = if is_long { integer } else { (integer as i32).into() };
            Ok(())
        })?;
        Ok(parts)
    }

    pub fn value(&self) -> RecordResult<Value<'static>> {
        let ([first, second, third, fourth], small) = (self.integers, |it| i8::try_from(it).ok());
        let date = || {
            // A year of 0 means that there is none.
            let year = i16::try_from(first).ok().filter(|&year| year > 0)?;
            civil::Date::new(year, small(second)?, small(third)?).ok()
        };
        let time =
            || civil::Time::new(small(first)?, small(second)?, small(third)?, fourth as i32).ok();
        let (value, kind) = match self.message {
            ProtoType::Decimal => return Ok(Value::from_unscaled(self.digits, third)?),
            ProtoType::Date => (date().map(Date::from_civil).map(Value::Date), "a whole date"),
            ProtoType::TimeOfDay => {
                (time().map(Time::from_civil).map(Value::Time), "a time within a day")
            }
            _ => {
                let nanos = i128::from(first) * i128::from(NANOS_A_SECOND) + i128::from(second);
                let timestamp = Value::Timestamp(Timestamp { nanos, local: false });
                ((0..NANOS_A_SECOND).contains(&second).then_some(timestamp), "a valid timestamp")
            }
        };
        value.ok_or_else(|| {
            RecordError::detailed(
                format_args!("is not {kind}"),
                format_args!("{} is not {kind}", self.to_json()),
            )
        })
    }

    /// As Protobuf's JSON has an ordinary message.
    pub fn to_json(&self) -> Json {
        let fields = field_names(self.message).iter().zip(self.integers).filter(|(_, it)| *it != 0);
        let digits = Some(self.digits).filter(|digits| !digits.is_empty());
        let digits = digits.map(|digits| ("value", Json::from(BASE64_STANDARD.encode(digits))));
        digits.into_iter().chain(fields.map(|(name, integer)| (*name, integer.into()))).collect()
    }
}

/// The bytes of a message that is given as the JSON object of its fields.
pub(crate) fn from_json(json: &[u8], message: ProtoType) -> RecordResult<Vec<u8>> {
    let fields: Map<String, Json> = serde_json::from_slice(json).map_err(RecordError::new)?;
    let (names, mut bytes) = (field_names(message), Vec::new());
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let refuse = |complaint| RecordError::plain(complaint).in_property(name.as_bytes());
        let position = names.iter().position(|known| known == name);
        let number = position.ok_or_else(|| refuse("the message has no such field"))? as u32 + 1;
        if name == "value" {
            let digits =
                value.as_str().and_then(base64_bytes).ok_or_else(|| refuse("it is not base64"))?;
            push_varint(&mut bytes, tag(number, wire::DELIMITED));
            push_varint(&mut bytes, digits.len() as u64);
            bytes.extend(digits);
        } else {
            let is_long = (message, number) == (ProtoType::Timestamp, 1);
            let integer = value.as_i64().or_else(|| value.as_str()?.parse().ok());
            let integer = integer.filter(|&it| is_long || i32::try_from(it).is_ok());
            push_varint(&mut bytes, tag(number, wire::VARINT));
            push_varint(&mut bytes, integer.ok_or_else(|| refuse("it is not an int"))? as u64);
        }
    }
    Ok(bytes)
}
