//! Writes one scalar as its target type and format have it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use compound_schema::model::{AvroType, Encoding, IntegerType, Kind, ProtoScalar, ProtoType, Type};
use compound_stl::value::{Cast, Digits, Value, ValueError};

use super::layout::{OutputSyntax, TargetLayout};
use super::limits::LimitCheck;
use super::output::{Envelope, OutputBuffer};
use super::slice_writer::PrimitiveEncoding;
use crate::binary::{push_varint, scalar_wire_type, tag, unscaled_length, wire};
use crate::error::{RecordError, RecordResult};
use crate::json_text::{push_string, push_value};
use crate::names::NameIndex;
use crate::protobuf_parts::{MessageParts, NANOS_A_SECOND, message_of};
use crate::read::{DecodedRecord, Slot, expectation, is_formatted_text};

#[derive(Clone, Debug)]
pub(super) struct Scalar {
    pub ty: Type,
    pub notation: PrimitiveEncoding,
    pub guard: Option<LimitCheck>,
    pub is_verbatim: bool,
    symbols: NameIndex,
}

impl Scalar {
    pub fn new(target: &TargetLayout<'_>) -> Self {
        use ProtoScalar::*;
        let notation = match (target.syntax, &target.ty.encoding) {
            (OutputSyntax::Json, _) => PrimitiveEncoding::Json,
            (OutputSyntax::Row | OutputSyntax::Cell, _) => PrimitiveEncoding::Csv,
            (OutputSyntax::Avro, _) => PrimitiveEncoding::Avro,
            (_, Encoding::Protobuf(ProtoType::Scalar(Sint32 | Sint64))) => {
                PrimitiveEncoding::Zigzag
            }
            (_, Encoding::Protobuf(ProtoType::Scalar(Fixed32 | Sfixed32))) => {
                PrimitiveEncoding::Fixed32
            }
            (_, Encoding::Protobuf(ProtoType::Scalar(Fixed64 | Sfixed64))) => {
                PrimitiveEncoding::Fixed64
            }
            _ => PrimitiveEncoding::Varint,
        };
        let symbols = match &target.ty.kind {
            Kind::Enum(symbols) => NameIndex::new(symbols.names()),
            _ => NameIndex::default(),
        };
        let (guard, is_verbatim) = (LimitCheck::new(target), target.is_verbatim);
        Self { ty: target.ty.clone(), notation, guard, is_verbatim, symbols }
    }

    #[inline]
    pub fn is_text(&self) -> bool {
        self.notation.is_text()
    }

    /// The type of the wrapper message's one field, if it is written as one.
    pub fn wrapper(&self) -> Option<ProtoScalar> {
        match self.ty.encoding {
            Encoding::Protobuf(ProtoType::Wrapper(scalar)) if !self.is_text() => Some(scalar),
            _ => None,
        }
    }

    /// Copies what might not make a value, such as a date with no day. Tells whether it did.
    pub fn write_verbatim(
        &self,
        out: &mut OutputBuffer,
        record: &DecodedRecord<'_>,
        slot: Slot,
    ) -> bool {
        match (&self.ty.kind, slot) {
            _ if !self.is_verbatim => return false,
            (Kind::Enum(_), Slot::Integer(number)) => self.integer(out, number),
            (_, Slot::Text(_) | Slot::Plain(_) | Slot::Decoded(_))
                if is_formatted_text(&self.ty) && record.bytes(slot).is_none() =>
            {
                self.text(out, record.text(slot), record.text(slot).len());
            }
            (Kind::Bytes, _) => return false,
            _ => {
                let Some(bytes) = record.bytes(slot) else { return false };
                if !self.is_text() {
                    return self.bytes(out, bytes).is_ok();
                }
                let parts = message_of(&self.ty).and_then(|it| MessageParts::read(bytes, it).ok());
                let has_text =
                    |parts: &MessageParts<'_>| parts.value().is_ok_and(|it| it.into_text().is_ok());
                let Some(parts) = parts.filter(|it| !has_text(it)) else { return false };
                return self.untyped(out, &Value::Json(parts.to_json().to_string().into())).is_ok();
            }
        }
        true
    }

    /// Checks and writes a value that is not null.
    pub fn write(&self, out: &mut OutputBuffer, value: &Value<'_>) -> RecordResult {
        match self.wrapper() {
            Some(scalar) => {
                let start = Envelope::Delimited.open(out);
                push_varint(&mut out.bytes, tag(1, scalar_wire_type(scalar)));
                self.write_bare(out, value)?;
                if out.bytes[start + 2..].iter().all(|&byte| byte == 0) {
                    out.bytes.truncate(start + 1);
                }
                Envelope::Delimited.close(out, start, 1);
            }
            None => self.write_bare(out, value)?,
        }
        self.check(out, value)
    }

    pub fn check(&self, out: &mut OutputBuffer, value: &Value<'_>) -> RecordResult {
        self.guard.as_ref().map_or(Ok(()), |guard| guard.check(value, out))
    }

    /// JSON Schema's numbers have no width, whatever Kafka Connect makes of them.
    pub fn takes_any_numeral(&self) -> bool {
        self.ty.encoding == Encoding::Json && matches!(self.ty.kind, Kind::Float | Kind::Double)
    }

    fn write_bare(&self, out: &mut OutputBuffer, value: &Value<'_>) -> RecordResult {
        let is_number = matches!(
            value,
            Value::Integer(_)
                | Value::Exact(_)
                | Value::Wide(_)
                | Value::Float(_)
                | Value::Double(_)
        );
        let is_moment = matches!(value, Value::Date(_) | Value::Time(_) | Value::Timestamp(_));
        match (&self.ty.kind, value) {
            (Kind::String, Value::Text(text)) => self.text(out, text.as_bytes(), text.len()),
            (Kind::String, _) if is_moment => return self.untyped(out, value),
            (Kind::Boolean, Value::Boolean(truth)) => self.boolean(out, *truth),
            (Kind::Integer(width), _) if is_number => return self.whole(out, value, *width),
            (Kind::Float | Kind::Double, _) if is_number => return self.real(out, value),
            (&Kind::Decimal { precision, scale }, _) if is_number => {
                return self.decimal(out, value, precision, scale);
            }
            (Kind::Bytes, Value::Bytes(bytes)) => return self.bytes(out, bytes),
            (Kind::Enum(symbols), Value::Text(name))
                if let Some(position) = self.symbols.position(name.as_bytes()) =>
            {
                match symbols.symbols[position].number {
                    _ if self.is_text() => self.text(out, name.as_bytes(), name.len()),
                    number => self.integer(out, number.map_or(position as i64, i64::from)),
                }
            }
            (Kind::Enum(symbols), Value::Text(name))
                if let Some(number) = symbols.unnamed_number(name) =>
            {
                let named = symbols.symbols.iter().find(|symbol| symbol.number == Some(number));
                match named.filter(|_| self.is_text()) {
                    Some(symbol) => self.text(out, symbol.name.as_bytes(), symbol.name.len()),
                    None => self.integer(out, number.into()),
                }
            }
            (Kind::Date | Kind::Time(_) | Kind::Timestamp { .. }, _)
                if is_moment || matches!(value, Value::Text(_)) =>
            {
                return self.moment(out, value);
            }
            (Kind::Any, _) => return self.untyped(out, value),
            _ => return Err(ValueError::about(value, expectation(&self.ty)).into()),
        }
        Ok(())
    }

    fn boolean(&self, out: &mut OutputBuffer, truth: bool) {
        match (self.is_text(), truth) {
            (true, true) => out.bytes.extend_from_slice(b"true"),
            (true, false) => out.bytes.extend_from_slice(b"false"),
            (false, _) => out.bytes.push(truth.into()),
        }
    }

    fn integer(&self, out: &mut OutputBuffer, integer: i64) {
        out.place(|buffer| self.notation.integer(buffer, integer));
    }

    /// Writes the first `length` bytes of `source`, which are UTF-8.
    #[inline(always)]
    pub fn text(&self, out: &mut OutputBuffer, source: &[u8], length: usize) {
        match self.notation {
            PrimitiveEncoding::Json => push_string(&mut out.bytes, &source[..length]),
            PrimitiveEncoding::Csv => {
                out.copy(source, length);
                out.quote_cell(out.bytes.len() - length);
            }
            _ => {
                out.place(|buffer| self.notation.length(buffer, length));
                out.copy(source, length);
            }
        }
    }

    fn untyped(&self, out: &mut OutputBuffer, value: &Value<'_>) -> RecordResult {
        if self.notation == PrimitiveEncoding::Json {
            return push_value(&mut out.bytes, value);
        }
        let text = value.borrowed().into_text()?;
        self.text(out, text.as_bytes(), text.len());
        Ok(())
    }

    fn whole(&self, out: &mut OutputBuffer, value: &Value<'_>, width: IntegerType) -> RecordResult {
        if let (Value::Wide(numeral), IntegerType::Unbounded) = (value, width) {
            out.bytes.extend(numeral.bytes());
            return Ok(());
        }
        let integer = value.to_integer(width)?;
        if !Value::from(integer).equals(value) {
            return Err(ValueError::about(value, "is not an integer").into());
        }
        match i64::try_from(integer) {
            Err(_) if self.is_text() => {
                out.bytes.extend(itoa::Buffer::new().format(integer).bytes())
            }
            // An unsigned integer has the bits of a negative one.
            _ => self.integer(out, integer as i64),
        }
        Ok(())
    }

    fn real(&self, out: &mut OutputBuffer, value: &Value<'_>) -> RecordResult {
        // JSON Schema's `number` has no width, so an integer or a decimal keeps its digits.
        let is_json_schema = self.ty.encoding == Encoding::Json;
        let is_exact = matches!(value, Value::Wide(_))
            || value.as_exact().is_some_and(|exact| exact.scale().is_some());
        let name = value.not_finite_name().filter(|_| self.is_text());
        if is_json_schema && (is_exact || name.is_some()) {
            return push_value(&mut out.bytes, value);
        }
        if let Some(name) = name {
            self.text(out, name.as_bytes(), name.len());
        } else if self.ty.kind == Kind::Float {
            let float = value.to_float()?;
            out.place(|buffer| self.notation.float(buffer, float));
        } else {
            let double = value.number()?;
            out.place(|buffer| self.notation.double(buffer, double));
        }
        Ok(())
    }

    fn decimal(
        &self,
        out: &mut OutputBuffer,
        value: &Value<'_>,
        precision: u32,
        scale: u32,
    ) -> RecordResult {
        let wide = |error| {
            let number = value.borrowed().into_text().ok().and_then(|text| Digits::parse(&text));
            number.filter(|it| it.fits(precision, scale)).ok_or(error)
        };
        let narrow = match value {
            Value::Wide(_) => {
                Err(ValueError::about(value, format_args!("does not fit in {}", self.ty.kind)))
            }
            _ => value.to_decimal(precision, scale),
        };
        match (narrow, self.is_text()) {
            (Ok(narrow), true) => out.bytes.extend(narrow.to_string().bytes()),
            (Err(error), true) => out.bytes.extend(wide(error)?.text(scale.into()).bytes()),
            (Ok(narrow), false) => {
                let digits = narrow.numerator();
                let bytes = &digits.to_be_bytes()[16 - unscaled_length(digits)..];
                self.unscaled(out, bytes, [precision, scale])?;
            }
            (Err(error), false) => {
                self.unscaled(out, &wide(error)?.unscaled(scale.into()), [precision, scale])?
            }
        }
        Ok(())
    }

    /// Writes a decimal from the two's complement of its digits.
    fn unscaled(
        &self,
        out: &mut OutputBuffer,
        bytes: &[u8],
        [precision, scale]: [u32; 2],
    ) -> RecordResult {
        match self.ty.encoding {
            Encoding::Avro { ty: AvroType::Fixed(size), .. } => {
                let padding = size.checked_sub(bytes.len()).ok_or_else(ValueError::overflow)?;
                let is_negative = bytes.first().is_some_and(|first| *first >= 0x80);
                out.bytes.extend(std::iter::repeat_n(if is_negative { 0xff } else { 0 }, padding));
                out.bytes.extend_from_slice(bytes);
            }
            Encoding::Avro { .. } => self.bytes(out, bytes)?,
            _ => {
                let start = Envelope::Delimited.open(out);
                push_varint(&mut out.bytes, tag(1, wire::DELIMITED));
                self.bytes(out, bytes)?;
                integer_fields(out, 2, &[precision.into(), scale.into()]);
                Envelope::Delimited.close(out, start, 1);
            }
        }
        Ok(())
    }

    fn bytes(&self, out: &mut OutputBuffer, bytes: &[u8]) -> RecordResult {
        match self.ty.encoding {
            Encoding::Avro { ty: AvroType::Fixed(size), .. } if bytes.len() != size => {
                let found = bytes.len();
                return Err(RecordError::detailed(
                    format_args!("is not {size} bytes"),
                    format_args!("it has {found} bytes, and needs {size}"),
                ));
            }
            _ if self.is_text() => {
                let base64 = BASE64_STANDARD.encode(bytes);
                self.text(out, base64.as_bytes(), base64.len());
            }
            Encoding::Avro { ty: AvroType::Fixed(_), .. } => out.bytes.extend_from_slice(bytes),
            _ => self.text(out, bytes, bytes.len()),
        }
        Ok(())
    }

    fn moment(&self, out: &mut OutputBuffer, value: &Value<'_>) -> RecordResult {
        let (cast, unit) = match self.ty.kind {
            Kind::Time(unit) => (Cast::Time(unit), Some(unit)),
            Kind::Timestamp { unit, local } => (Cast::Timestamp { unit, local }, Some(unit)),
            _ => (Cast::Date, None),
        };
        match (cast.apply(value.borrowed())?, &self.ty.encoding) {
            // Text that is right stays as it is, with its offset.
            (_, Encoding::Json) if matches!(value, Value::Text(_)) => self.untyped(out, value),
            (Value::Date(date), Encoding::Avro { .. }) => {
                self.whole(out, &Value::Integer(date.0.into()), IntegerType::I32)
            }
            (moment, Encoding::Avro { .. }) if let Some(unit) = unit => {
                self.whole(out, &Cast::ToEpoch(unit).apply(moment)?, IntegerType::I64)
            }
            (moment, _) if self.is_text() => self.untyped(out, &moment),
            (moment, _) => moment_message(out, &moment),
        }
    }
}

/// `google.type.Date`, `google.type.TimeOfDay` or `google.protobuf.Timestamp`.
fn moment_message(out: &mut OutputBuffer, moment: &Value<'_>) -> RecordResult {
    let start = Envelope::Delimited.open(out);
    match moment {
        Value::Date(date) => {
            let date = date.civil()?;
            integer_fields(out, 1, &[date.year().into(), date.month().into(), date.day().into()]);
        }
        Value::Time(time) => {
            let time = time.civil()?;
            let [hours, minutes, seconds] =
                [time.hour(), time.minute(), time.second()].map(i64::from);
            integer_fields(out, 1, &[hours, minutes, seconds, time.subsec_nanosecond().into()]);
        }
        _ => {
            let timestamp = moment.to_timestamp()?;
            // The message is only defined for the years that a calendar has.
            timestamp.civil()?;
            let parts = [i128::div_euclid, i128::rem_euclid]
                .map(|part| part(timestamp.nanos, NANOS_A_SECOND.into()) as i64);
            integer_fields(out, 1, &parts);
        }
    }
    Envelope::Delimited.close(out, start, 1);
    Ok(())
}

/// Protobuf fields numbered from `first`, less those that are zero.
fn integer_fields(out: &mut OutputBuffer, first: u32, integers: &[i64]) {
    for (number, &integer) in (first..).zip(integers).filter(|(_, integer)| **integer != 0) {
        push_varint(&mut out.bytes, tag(number, wire::VARINT));
        push_varint(&mut out.bytes, integer as u64);
    }
}
