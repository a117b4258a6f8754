//! Random types that both Avro and Protobuf have, and values of them as plain JSON.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fastrand::Rng;
use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Text,
    Bytes,
    /// The symbols are this letter and a digit below 3.
    Enum(char),
    Optional(Box<Type>),
    Array(Box<Type>),
    Map(Box<Type>),
    Record(Vec<(String, Type)>),
}

impl Type {
    /// The first field is always a required scalar, and a record in a field is always optional.
    pub fn record(random: &mut Rng, depth: u32) -> Self {
        let mut fields = vec![("f0".to_owned(), Self::scalar(random))];
        for position in 1..random.u32(1..7) {
            let is_record = depth > 0 && random.u8(..3) == 0;
            let inner =
                if is_record { Self::record(random, depth - 1) } else { Self::scalar(random) };
            let ty = match random.u8(..6) {
                0 => Self::Array(inner.into()),
                1 => Self::Map(inner.into()),
                choice if choice == 2 || is_record => Self::Optional(inner.into()),
                _ => inner,
            };
            fields.push((format!("f{position}"), ty));
        }
        Self::Record(fields)
    }

    fn scalar(random: &mut Rng) -> Self {
        use Type::*;
        random.choice([Boolean, Int, Long, Float, Double, Text, Bytes, Enum('A')]).unwrap()
    }

    pub fn value(&self, random: &mut Rng) -> Value {
        let (count, is_zero) = (random.usize(..4), random.u8(..8) == 0);
        let bits = if is_zero { 0 } else { random.i64(..) >> random.u32(..64) };
        match self {
            Self::Boolean => json!(random.bool()),
            Self::Int => json!(bits as i32),
            Self::Long => json!(bits),
            Self::Float => json!(f64::from(bits as i16) / 8.0),
            Self::Double => json!(bits as f64 / 10_f64.powi(random.i32(-3..12))),
            Self::Text => json!(text(random)),
            Self::Bytes => json!(BASE64_STANDARD.encode(&bits.to_le_bytes()[..count * 2])),
            Self::Enum(letter) => json!(format!("{letter}{}", random.u8(..3))),
            Self::Optional(_) if count == 0 => Value::Null,
            Self::Optional(inner) => inner.value(random),
            // Enough items, now and then, that their count takes two bytes.
            Self::Array(item) if is_zero && !matches!(**item, Self::Record(_)) => {
                (0..70).map(|_| item.value(random)).collect()
            }
            Self::Array(item) => (0..count).map(|_| item.value(random)).collect(),
            Self::Map(item) => (0..count).map(|_| (text(random), item.value(random))).collect(),
            Self::Record(fields) => {
                let mut values =
                    Vec::from_iter(fields.iter().map(|(name, ty)| (name, ty.value(random))));
                if is_zero {
                    random.shuffle(&mut values);
                }
                values.into_iter().collect()
            }
        }
    }

    pub fn avro(&self, name: &str) -> Value {
        match self {
            Self::Text => json!("string"),
            Self::Enum(letter) => {
                json!({"type": "enum", "name": name, "symbols": ([0, 1, 2].map(|digit| format!("{letter}{digit}")))})
            }
            Self::Optional(inner) if inner.has_null_last() => json!([inner.avro(name), "null"]),
            Self::Optional(inner) => json!(["null", inner.avro(name)]),
            Self::Array(item) => json!({"type": "array", "items": item.avro(name)}),
            Self::Map(item) => json!({"type": "map", "values": item.avro(name)}),
            Self::Record(fields) => {
                let field = |(field, ty): &(String, Self)| json!({"name": field, "type": ty.avro(&format!("{name}_{field}"))});
                json!({"type": "record", "name": name, "fields": Vec::from_iter(fields.iter().map(field))})
            }
            scalar => json!(format!("{scalar:?}").to_lowercase()),
        }
    }

    pub fn has_null_last(&self) -> bool {
        matches!(self, Self::Long | Self::Bytes)
    }

    /// Field numbers, the spelling of integers and packing are random.
    pub fn proto(&self, random: &mut Rng) -> String {
        let enums =
            "enum EnumA { A0 = 0; A1 = -1; A2 = 900; } enum EnumB { B0 = 0; B1 = 1; B2 = 2; }";
        format!("syntax = 'proto3'; {} {enums}", self.declaration("Root", random).0)
    }

    /// What declares the type, and what refers to it.
    fn declaration(&self, name: &str, random: &mut Rng) -> (String, String) {
        let mut wrapped = |inner: &Self, before: &str, after: &str| {
            let (declaration, reference) = inner.declaration(name, random);
            (declaration, format!("{before}{reference}{after}"))
        };
        let reference = match self {
            Self::Optional(inner) => return wrapped(inner, "optional ", ""),
            Self::Array(item) => return wrapped(item, "repeated ", ""),
            Self::Map(item) => return wrapped(item, "map<string, ", ">"),
            Self::Record(fields) => {
                let fields = fields.iter().zip(1..).map(|((field, ty), position)| {
                    let (declaration, reference) = ty.declaration(&format!("Of_{field}"), random);
                    let number = position + random.choice([0, 20, 5000]).unwrap();
                    let is_unpacked = *ty == Self::Array(Self::Int.into()) && random.bool();
                    let options = if is_unpacked { "[packed = false]" } else { "" };
                    format!("{declaration} {reference} {field} = {number} {options}; ")
                });
                return (
                    format!("message {name} {{ {} }}", String::from_iter(fields)),
                    name.to_owned(),
                );
            }
            Self::Boolean => "bool".to_owned(),
            Self::Int => random.choice(["int32", "sint32", "sfixed32"]).unwrap().to_owned(),
            Self::Long => random.choice(["int64", "sint64", "sfixed64"]).unwrap().to_owned(),
            Self::Enum(letter) => format!("Enum{letter}"),
            scalar => scalar.avro(name).as_str().unwrap().to_owned(),
        };
        (String::new(), reference)
    }
}

fn text(random: &mut Rng) -> String {
    let pieces = [
        "a",
        "N/A",
        "7",
        " ",
        "\"",
        "\\",
        "\n",
        "\u{1}",
        "é",
        "😀",
        "a longer run of plain text, ",
    ];
    // Now and then, more than the writer has room for in one go.
    let most = if random.u8(..) == 0 { 2000 } else { random.choice([2, 4, 30]).unwrap() };
    (0..random.usize(..most)).map(|_| random.choice(pieces).unwrap()).collect()
}
