//! Reads a record of any format into [`Slots`], as far as its [`ReadTree`] ask.

mod avro;
mod avro_json;
mod csv;
mod json;
mod literal;
mod primitive;
mod protobuf;
mod protobuf_json;
mod scanner;
mod slots;
mod tokens;
mod tree;
mod union;
mod value;

pub(super) use avro_json::branch_label;
pub(super) use csv::{Cells, ColumnBindings};
pub(super) use literal::{base64_bytes, expectation};
pub(super) use primitive::is_formatted_text;
pub(super) use protobuf::protobuf_fields;
pub(super) use protobuf_json::{
    NULL_VALUE, SpecialMessage, any_has_no_json, camel_case, json_name,
};
pub use scanner::ExpectedKey;
pub(super) use slots::{Items, Slot, Slots};
pub use tokens::JsonTokens;
pub(super) use tree::{JsonDialect, ReadNode, ReadNodeId, ReadTree};
pub(super) use value::DecodedRecord;

use super::binary::{ByteCursor, Span};
use super::bounds::{MAX_VALUES, too_many_values};
use super::error::{RecordError, RecordResult};
use crate::read::slots::WhenAbsent;

/// Fills the slots of one record. Each format adds its methods in its own file.
pub(super) struct RecordReader<'a> {
    input: &'a [u8],
    shapes: &'a ReadTree,
    slots: &'a mut Slots,
    /// In a preview, where the errors go that cost a field but not the record.
    notes: Option<&'a mut Vec<RecordError>>,
    /// Counts what takes time and no slot: skipped Avro values, or bytes of JSON read again.
    effort: usize,
    /// The undeclared JSON properties met so far, which tell the branches of a union apart.
    undeclared: usize,
}

impl<'a> RecordReader<'a> {
    #[inline]
    pub fn new(
        input: &'a [u8],
        shapes: &'a ReadTree,
        slots: &'a mut Slots,
        notes: Option<&'a mut Vec<RecordError>>,
    ) -> Self {
        slots.clear();
        Self { input, shapes, slots, notes, effort: 0, undeclared: 0 }
    }

    #[inline]
    fn record(&self) -> DecodedRecord<'_> {
        DecodedRecord { input: self.input, shapes: self.shapes, slots: self.slots }
    }

    /// Gives each field that the record left out what its schema says that means.
    #[inline]
    fn fill_absent(&mut self, fields: &[ReadNode], frame: usize) -> RecordResult {
        for (field, at) in fields.iter().zip(frame..) {
            if matches!(self.slots[at], Slot::Absent) && field.wanted {
                self.slots[at] = match &field.when_absent {
                    WhenAbsent::Slot(slot) => *slot,
                    WhenAbsent::Value(value) => self.slots.decoded(value.clone()),
                    WhenAbsent::Default(default) => {
                        self.default(default, field).or_else(|error| self.spare(field, error))?
                    }
                    WhenAbsent::Fail => self.spare(field, required())?,
                };
            }
        }
        Ok(())
    }

    /// Fails the record with the error of one field, or in a preview only that field.
    #[cold]
    fn spare(&mut self, field: &ReadNode, error: RecordError) -> RecordResult<Slot> {
        let Some(notes) = &mut self.notes else { return Err(error.leaving(&field.path)) };
        notes.push(error.under(field.path.steps()).in_source());
        Ok(Slot::Failed)
    }

    fn spend(&mut self, values: u64) -> RecordResult {
        if values > (MAX_VALUES - self.effort) as u64 {
            return Err(too_many_values());
        }
        self.effort += values as usize;
        Ok(())
    }

    fn refuse_repeated_keys(&self, entries: Items) -> RecordResult {
        match self.record().repeated_key(entries) {
            Some(key) => Err(repeated().in_entry(key)),
            None => Ok(()),
        }
    }
}

#[inline(always)]
fn utf8(input: &[u8], span: Span) -> RecordResult<Slot> {
    if (ByteCursor { bytes: input, at: span.start() }).ascii(span.len()).is_none() {
        text(span.of(input))?;
    }
    Ok(Slot::Text(span))
}

pub(super) fn text(bytes: &[u8]) -> RecordResult<&str> {
    str::from_utf8(bytes).map_err(|error| {
        RecordError::detailed(
            "the text is not UTF-8",
            format_args!("the text is not UTF-8 at byte {}", error.valid_up_to() + 1),
        )
    })
}

#[cold]
fn required() -> RecordError {
    RecordError::plain("the field is required, and missing")
}

#[cold]
fn repeated() -> RecordError {
    RecordError::plain("the key appears twice")
}

#[cold]
fn undeclared(record: &ReadNode, name: &[u8]) -> RecordError {
    let within = if record.path.is_root() { String::new() } else { format!("{}.", record.path) };
    let cause = format!("the source schema does not declare it; `DELETE {within}*` would drop it");
    RecordError::plain(cause).in_property(name)
}
