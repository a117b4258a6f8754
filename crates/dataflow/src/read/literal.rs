//! Scalars that are written as text, which JSON and CSV share.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use compound_schema::model::{AvroType, Encoding, IntegerType, Kind, TimeUnit, Type};
use compound_stl::spelling::WrittenDateTime;
use compound_stl::value::{Date, Digits, Exact, Time, Timestamp, Value, ValueError, not_finite};
use serde_json::Value as Json;
use uuid::fmt::Hyphenated;

use super::{Items, JsonDialect, ReadNode, RecordReader, Slot, required, text};
use crate::binary::{ByteCursor, Span};
use crate::error::{RecordError, RecordResult};
use crate::read::slots::WhenAbsent;

impl RecordReader<'_> {
    /// Reads a number in JSON's spelling as a value of `ty`.
    pub(super) fn numeral(&mut self, span: Span, ty: &Type) -> RecordResult<Slot> {
        let numeral = span.of(self.input);
        if matches!(ty.kind, Kind::Float | Kind::Double) {
            // JSON Schema's numbers have no range.
            if ty.encoding != Encoding::Json {
                Value::from_numeral(numeral, false)?;
            }
            return Ok(Slot::Number(span));
        }
        let value = exact_number(text(numeral)?, ty)?;
        Ok(self.keep(value))
    }

    /// Reads the text in `slot` as a value of the shape's type.
    pub(super) fn wording(&mut self, slot: Slot, shape: &ReadNode) -> RecordResult<Slot> {
        let (bytes, ty) = (self.record().text(slot), &shape.ty);
        if let Kind::Enum(_) = ty.kind
            && let Some(position) = shape.names.position(bytes)
        {
            return Ok(Slot::Symbol(position));
        }
        let (text, is_protobuf) = (text(bytes)?, matches!(ty.encoding, Encoding::Protobuf(_)));
        let value = match ty.kind {
            Kind::Enum(_) if is_protobuf && let Ok(number) = text.parse() => {
                return Ok(self.symbol_numbered(number, shape));
            }
            Kind::Float | Kind::Double
                if ty.encoding != Encoding::Json
                    && let Some(double) = not_finite(text) =>
            {
                return Ok(Slot::double(double));
            }
            // Protobuf's JSON may put any number in quotes.
            Kind::Integer(_) | Kind::Float | Kind::Double
                if is_protobuf
                    && let Slot::Plain(span) = slot
                    && is_numeral(bytes) =>
            {
                return self.numeral(span, ty);
            }
            Kind::Bytes | Kind::Decimal { .. } if self.shapes.dialect == JsonDialect::Avro => {
                let bytes = text.chars().map(|it| u8::try_from(it).ok()).collect::<Option<_>>();
                sized(
                    bytes
                        .ok_or_else(|| refused(text, "has a character that stands for no byte"))?,
                    ty,
                )?
            }
            _ => worded(text, ty)?,
        };
        // A JSON Schema's dates and times stay the text that they are.
        let stays = ty.encoding == Encoding::Json && ty.kind != Kind::Bytes;
        Ok(if stays { slot } else { self.slots.decoded(value) })
    }

    /// Reads the default of an Avro field, or a part of one.
    pub(super) fn default(&mut self, default: &Json, shape: &ReadNode) -> RecordResult<Slot> {
        let (shapes, mut items) = (self.shapes, Items::EMPTY);
        match (&shape.ty.kind, default) {
            _ if !shape.wanted => Ok(Slot::Skipped),
            (_, Json::Null) if shape.ty.nullable => Ok(Slot::Null),
            (Kind::Array(_), Json::Array(elements)) => {
                for element in elements {
                    let value = self.default(element, shapes.item(shape))?;
                    self.slots.push(&mut items, Slot::Absent, value)?;
                }
                Ok(Slot::Items(items))
            }
            (Kind::Map(_), Json::Object(entries)) => {
                for (key, entry) in entries {
                    let key = self.slots.decoded(key.clone().into());
                    let value = self.default(entry, shapes.item(shape))?;
                    self.slots.push(&mut items, key, value)?;
                }
                Ok(Slot::Items(items))
            }
            (Kind::Record(_), Json::Object(members)) => {
                let (fields, _) = shapes.fields(shape);
                let frame = self.slots.frame(fields.len() + 1)?;
                for (field, at) in fields.iter().zip(frame..) {
                    let member = members.get(field.name()).ok_or_else(required)?;
                    self.slots[at] = self.default(member, field)?;
                }
                Ok(Slot::Frame(frame))
            }
            (Kind::Union(_), _) => {
                let branches = shapes.children(shape);
                let read = |(at, branch)| Some((at, self.default(default, branch).ok()?));
                let (at, value) =
                    branches.iter().enumerate().find_map(read).ok_or_else(required)?;
                self.slots.branch(branches.len(), at, value)
            }
            _ => match scalar_default(&shape.ty, default) {
                Some(WhenAbsent::Slot(slot)) => Ok(slot),
                Some(WhenAbsent::Value(value)) => Ok(self.slots.decoded(value)),
                _ => Err(required()),
            },
        }
    }

    pub(super) fn keep(&mut self, value: Value<'static>) -> Slot {
        match value {
            Value::Integer(integer) => Slot::Integer(integer),
            _ => self.slots.decoded(value),
        }
    }
}

/// The default of a field, if that is a scalar.
pub(super) fn scalar_default(ty: &Type, default: &Json) -> Option<WhenAbsent> {
    let slot = |slot| Some(WhenAbsent::Slot(slot));
    let value = match (&ty.kind, default) {
        (Kind::Enum(symbols), Json::String(name)) => {
            return slot(Slot::Symbol(symbols.names().position(|symbol| symbol == name)?));
        }
        (Kind::Boolean, Json::Bool(truth)) => return slot(Slot::truth(*truth)),
        (Kind::Float | Kind::Double, _) => {
            return slot(Slot::double(default.as_f64().or_else(|| not_finite(default.as_str()?))?));
        }
        (Kind::String, Json::String(text)) => text.clone().into(),
        (_, Json::String(text)) => worded(text, ty).ok()?,
        (_, Json::Number(number)) => match exact_number(&number.to_string(), ty).ok()? {
            Value::Integer(count) => return slot(Slot::Integer(count)),
            other => other,
        },
        _ => return None,
    };
    Some(WhenAbsent::Value(value))
}

/// An integer, a decimal, or the count of an Avro date or time.
fn exact_number(numeral: &str, ty: &Type) -> RecordResult<Value<'static>> {
    let refuse = |complaint: &dyn std::fmt::Display| {
        RecordError::from(ValueError::about(&Value::Json(numeral.into()), complaint))
    };
    let width = match (&ty.kind, &ty.encoding) {
        (&Kind::Decimal { precision, scale }, _) => {
            let narrow = Exact::parse(numeral).and_then(|exact| {
                let rounded = Value::Exact(exact).to_decimal(precision, scale).ok()?;
                rounded.compare(exact).is_eq().then_some(Value::Exact(rounded))
            });
            let wide =
                || Digits::parse(numeral).filter(|it| it.fits(precision, scale)).map(Value::from);
            return narrow
                .or_else(wide)
                .ok_or_else(|| refuse(&format_args!("does not fit in {}", ty.kind)));
        }
        (Kind::Integer(width), _) => *width,
        (Kind::Date | Kind::Time(TimeUnit::Millis), Encoding::Avro { .. }) => IntegerType::I32,
        (Kind::Time(_) | Kind::Timestamp { .. }, Encoding::Avro { .. }) => IntegerType::I64,
        _ => return Err(refuse(&expectation(ty))),
    };
    let number = match Exact::parse(numeral) {
        Some(exact) if exact.reduced().denominator() == 1 => exact.reduced().into(),
        None if Digits::parse(numeral).is_some_and(|it| it.scale() == 0) => {
            Value::Wide(numeral.to_owned().into())
        }
        _ => return Err(refuse(&"is not an integer")),
    };
    Ok(if width == IntegerType::Unbounded { number } else { number.to_integer(width)?.into() })
}

fn is_numeral(text: &[u8]) -> bool {
    let mut cursor = ByteCursor::new(text);
    cursor.number().is_ok() && cursor.is_done()
}

/// Bytes from base64, or a date or time from RFC 3339.
pub(super) fn worded(text: &str, ty: &Type) -> RecordResult<Value<'static>> {
    Ok(match ty.kind {
        Kind::Bytes
            if ty.is_logical("uuid")
                && let Ok(uuid) = text.parse::<Hyphenated>() =>
        {
            sized(uuid.into_uuid().into(), ty)?
        }
        Kind::Bytes => {
            let bytes = match ty.encoding {
                Encoding::Protobuf(_) => base64_bytes(text),
                _ => BASE64_STANDARD.decode(text).ok(),
            };
            sized(bytes.ok_or_else(|| refused(text, "is not base64"))?, ty)?
        }
        Kind::Date => {
            let date = Date::parse(text)?;
            let is_day = text.len() <= "2024-03-01".len()
                || Timestamp::parse(text).is_ok_and(|it| it == date.midnight());
            is_day.then_some(Value::Date(date)).ok_or_else(|| too_fine(text, ty))?
        }
        Kind::Time(unit) => match Time::parse(text)? {
            time if time.0 % unit.nanos() == 0 => Value::Time(time),
            _ => return Err(too_fine(text, ty)),
        },
        Kind::Timestamp { unit, local } => {
            let timestamp = Timestamp { local, ..Timestamp::parse(text)? };
            let offset = || WrittenDateTime::parse(text)?.offset_minutes;
            if timestamp.nanos % i128::from(unit.nanos()) != 0 {
                return Err(too_fine(text, ty));
            } else if local && offset().is_some_and(|minutes| minutes != 0) {
                return Err(refused(text, "has an offset, and the timestamp is local"));
            }
            Value::Timestamp(timestamp)
        }
        _ => return Err(refused(text, &expectation(ty))),
    })
}

/// In either alphabet, with or without padding, as Protobuf's JSON allows.
pub(crate) fn base64_bytes(text: &str) -> Option<Vec<u8>> {
    let unpadded = || text.trim_end_matches('=').replace('-', "+").replace('_', "/");
    BASE64_STANDARD.decode(text).or_else(|_| BASE64_STANDARD_NO_PAD.decode(unpadded())).ok()
}

fn sized(bytes: Vec<u8>, ty: &Type) -> RecordResult<Value<'static>> {
    let (length, value) = (bytes.len(), Value::Bytes(bytes.into()));
    match ty.encoding {
        Encoding::Avro { ty: AvroType::Fixed(size), .. } if length != size => {
            Err(ValueError::about(&value, format_args!("is not {size} bytes")).into())
        }
        _ => Ok(value),
    }
}

#[cold]
fn too_fine(text: &str, ty: &Type) -> RecordError {
    refused(text, &format!("is finer than a {}", ty.kind))
}

fn refused(text: &str, complaint: &str) -> RecordError {
    ValueError::about(&text.into(), complaint).into()
}

/// The complaint about a value that is not of this type.
pub(crate) fn expectation(ty: &Type) -> String {
    match &ty.kind {
        Kind::Null => "is not null".to_owned(),
        Kind::Integer(_) => "is not an integer".to_owned(),
        Kind::Float | Kind::Double | Kind::Decimal { .. } => "is not a number".to_owned(),
        Kind::Bytes => "is not bytes".to_owned(),
        Kind::Enum(symbols) if symbols.symbols.len() > 12 => {
            "is not a symbol of the enum".to_owned()
        }
        Kind::Enum(symbols) => {
            format!("is not one of {}", Vec::from_iter(symbols.names()).join(", "))
        }
        Kind::Array(_) => "is not an array".to_owned(),
        Kind::Map(_) | Kind::Record(_) => "is not an object".to_owned(),
        Kind::Union(_) => format!("fits no branch of {}", ty.kind),
        kind => format!("is not a {kind}"),
    }
}
