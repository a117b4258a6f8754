//! Reads a record whole, for a caller that makes values of its own from it.

use std::sync::Arc;

use compound_schema::model::{AvroType, Encoding, Kind};
use compound_schema::{Format, Model};
use compound_stl::value::Value;

use crate::PlanError;
use crate::binary::push_zigzag;
use crate::bounds::{MAX_RESULT_BYTES, too_large};
use crate::error::{RecordError, RecordResult};
use crate::json_text::push_value;
use crate::read::{DecodedRecord, ReadNode, ReadTree, RecordReader, Slot, Slots, text};

/// It keeps its buffers from record to record.
pub struct Decoder {
    shapes: ReadTree,
    slots: Slots,
    /// Raw Avro bytes with their length put back.
    delimited: Vec<u8>,
}

/// A value within a record.
#[derive(Clone, Copy)]
pub struct Datum<'a> {
    record: DecodedRecord<'a>,
    slot: Slot,
    shape: &'a ReadNode,
}

impl Decoder {
    pub fn new(model: &Arc<Model>) -> Result<Self, PlanError> {
        let shapes = ReadTree::whole(model, &model.root)?;
        Ok(Self { shapes, slots: Slots::default(), delimited: Vec::new() })
    }

    /// `payload` is that of a Confluent message. It is held to the limits of any record.
    pub fn decode<'a>(&'a mut self, payload: &'a [u8]) -> Result<Datum<'a>, RecordError> {
        if payload.len() > MAX_RESULT_BYTES {
            return Err(too_large("record", MAX_RESULT_BYTES));
        }
        let (shapes, mut input) = (&self.shapes, payload);
        if shapes.model.root.encoding == (Encoding::Avro { ty: AvroType::Bytes, union: None }) {
            self.delimited.clear();
            push_zigzag(&mut self.delimited, payload.len() as i64);
            self.delimited.extend_from_slice(payload);
            input = &self.delimited;
        }
        let mut reader = RecordReader::new(input, shapes, &mut self.slots, None);
        let slot = match shapes.model.format {
            Format::Avro => reader.avro().map(|(slot, _)| slot),
            Format::Protobuf => reader.protobuf(),
            Format::Json => reader.json(),
        }?;
        let record = DecodedRecord { input, shapes, slots: &self.slots };
        Ok(Datum { record, slot, shape: &shapes[ReadTree::ROOT] })
    }

    /// The first of the Avro records in `block`, and its length.
    pub fn decode_first<'a>(&'a mut self, block: &'a [u8]) -> RecordResult<(Datum<'a>, usize)> {
        let shapes = &self.shapes;
        let (slot, length) = RecordReader::new(block, shapes, &mut self.slots, None).avro()?;
        let record = DecodedRecord { input: block, shapes, slots: &self.slots };
        Ok((Datum { record, slot, shape: &shapes[ReadTree::ROOT] }, length))
    }
}

impl<'a> Datum<'a> {
    #[inline]
    pub fn kind(self) -> &'a Kind {
        &self.shape.ty.kind
    }

    /// The name of the first property of a JSON object that its schema does not declare.
    pub fn first_undeclared(self) -> Option<&'a str> {
        let (Slot::Frame(at), Kind::Record(_), Format::Json) =
            (self.slot, self.kind(), self.record.shapes.model.format)
        else {
            return None;
        };
        let others = self.record.slots[at + self.record.shapes.fields(self.shape).0.len()];
        text(self.record.text(self.record.slots.items(others.items()).next()?.key)).ok()
    }

    /// Whether it is null or absent, with no default in its place.
    #[inline]
    pub fn is_null(self) -> bool {
        self.slot == Slot::Absent || self.slot == Slot::Null && !self.shape.has_default_when_null()
    }

    /// With all its digits. A number that an open enum does not name comes as its text.
    #[inline]
    pub fn value(self) -> Result<Value<'a>, RecordError> {
        match (self.slot, &self.shape.ty.kind) {
            (Slot::Integer(number), Kind::Enum(_)) => Ok(Value::Text(number.to_string().into())),
            _ => self.record.value(self.slot, self.shape, true).map_err(|it| self.located(it)),
        }
    }

    /// A string or an enum's symbol, without the cost of a [`Value`].
    #[inline]
    pub fn as_utf8(self) -> Option<&'a [u8]> {
        match (self.slot, self.kind()) {
            (Slot::Text(_) | Slot::Plain(_), Kind::String) => Some(self.record.text(self.slot)),
            (Slot::Symbol(at), Kind::Enum(it)) => Some(it.symbols.get(at)?.name.as_bytes()),
            _ => None,
        }
    }

    pub fn to_json(self) -> Result<Vec<u8>, RecordError> {
        let mut json = Vec::new();
        push_value(&mut json, &self.value()?).map(|()| json)
    }

    /// A record's declared fields, or a union's branches, of which all but one are null.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let (shapes, slots) = match (self.slot, &self.shape.ty.kind) {
            (Slot::Frame(at), Kind::Union(_)) => {
                (self.record.shapes.children(self.shape), self.record.slots.onward(at))
            }
            (Slot::Frame(at), _) => {
                (self.record.shapes.fields(self.shape).0, self.record.slots.onward(at))
            }
            _ => (&[][..], &[][..]),
        };
        shapes.iter().zip(slots).map(move |(shape, &slot)| Self { slot, shape, ..self })
    }

    /// The items of an array, whose keys are empty, or the entries of a map.
    pub fn items(self) -> impl Iterator<Item = (RecordResult<&'a str>, Self)> {
        self.record.slots.items(self.slot.items()).map(move |it| {
            let shape = self.record.shapes.item(self.shape);
            (text(self.record.text(it.key)), Self { slot: it.value, shape, ..self })
        })
    }

    /// An error at this value's field.
    pub fn error(self, cause: &str) -> RecordError {
        self.located(RecordError::new(cause))
    }

    fn located(self, error: RecordError) -> RecordError {
        error.under(self.shape.path.steps())
    }
}
