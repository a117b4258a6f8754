//! Turns slots into the values that formulas compute with.

use std::borrow::Cow;

use compound_schema::Format;
use compound_schema::model::Kind;
use compound_stl::value::{Date, Time, Timestamp, Value, ValueError};

use super::literal::worded;
use super::slots::WhenAbsent;
use super::{Items, ReadNode, ReadTree, Slot, Slots, text};
use crate::binary::Span;
use crate::error::{RecordError, RecordResult};
use crate::json_text::{push_json, push_string, push_value};
use crate::protobuf_parts::{MessageParts, message_of};

/// Up to here, comparing each pair of keys beats a set.
const FEW_KEYS: usize = 12;

/// A record that has been read.
#[derive(Clone, Copy)]
pub(crate) struct DecodedRecord<'a> {
    pub input: &'a [u8],
    pub shapes: &'a ReadTree,
    pub slots: &'a Slots,
}

impl<'a> DecodedRecord<'a> {
    /// With `exact`, a number that a double or an [`Exact`] would not hold comes as its digits.
    ///
    /// [`Exact`]: compound_stl::value::Exact
    #[inline]
    pub fn value(&self, slot: Slot, shape: &'a ReadNode, exact: bool) -> RecordResult<Value<'a>> {
        // The commonest values are made in place, since moving one costs more than making it.
        match (slot, &shape.ty.kind) {
            (Slot::Integer(integer), Kind::Integer(_)) => Ok(Value::Integer(integer)),
            (Slot::Double(double), _) => Ok(Value::Double(double.get())),
            (Slot::Text(span) | Slot::Plain(span), Kind::String) => {
                Ok(text(span.of(self.input))?.into())
            }
            _ => self.interpreted(slot, shape, exact),
        }
    }

    fn interpreted(&self, slot: Slot, shape: &'a ReadNode, exact: bool) -> RecordResult<Value<'a>> {
        let ty = &shape.ty;
        let value = match (self.uninterpreted(slot, shape, exact)?, &ty.kind) {
            (Value::Integer(count), _) if matches!(slot, Slot::Integer(_)) => {
                counted(count, &ty.kind)?
            }
            (Value::Bytes(bytes), _) if let Some(message) = message_of(ty) => {
                MessageParts::read(&bytes, message)?.value()?
            }
            (Value::Bytes(bytes), &Kind::Decimal { scale, .. }) => {
                Value::from_unscaled(&bytes, scale.into())?
            }
            (Value::Text(text), Kind::Bytes) => worded(&text, ty)?,
            (value, _) => value,
        };
        Ok(if exact { value } else { value.computable()? })
    }

    #[inline]
    fn uninterpreted(
        &self,
        slot: Slot,
        shape: &'a ReadNode,
        exact: bool,
    ) -> RecordResult<Value<'a>> {
        Ok(match slot {
            Slot::Null => match &shape.when_null {
                Some(WhenAbsent::Slot(default)) => self.value(*default, shape, exact)?,
                Some(WhenAbsent::Value(default)) => default.borrowed(),
                _ => Value::Null,
            },
            Slot::Absent | Slot::Skipped | Slot::Failed => Value::Null,
            Slot::False | Slot::True => Value::Boolean(slot == Slot::True),
            Slot::Integer(integer) => Value::Integer(integer),
            Slot::Float(float) => Value::Float(float.get() as f32),
            Slot::Double(double) => Value::Double(double.get()),
            Slot::Number(span) => Value::from_numeral(span.of(self.input), exact)?,
            Slot::Text(span) | Slot::Plain(span) => text(span.of(self.input))?.into(),
            Slot::Bytes(span) => Value::Bytes(span.of(self.input).into()),
            Slot::OtherType(span) => return Err(self.other_type(span)),
            Slot::Json(span) => Value::from_json_text(text(span.of(self.input))?, exact)?,
            Slot::Symbol(position) => match &shape.ty.kind {
                Kind::Enum(symbols) => symbols.symbols[position].name.as_str().into(),
                _ => Value::Null,
            },
            Slot::Decoded(position) => self.slots.decoded_at(position).borrowed(),
            Slot::Items(items) if matches!(shape.ty.kind, Kind::Map(_)) => {
                Value::Map(self.entries(items, shape, exact)?)
            }
            Slot::Items(items) => {
                let item = self.shapes.item(shape);
                let values = self.slots.items(items).map(|it| self.value(it.value, item, exact));
                Value::Array(values.collect::<RecordResult<_>>()?)
            }
            Slot::Frame(_) if matches!(shape.ty.kind, Kind::Union(_)) => {
                match self.branch(slot, shape) {
                    Some((_, slot, branch)) => self.value(slot, branch, exact)?,
                    None => Value::Null,
                }
            }
            Slot::Frame(frame) => self.record_as_json(frame, shape)?,
        })
    }

    /// Writes a value as the JSON that it was read from, with each number's own digits.
    pub fn push_json(&self, out: &mut Vec<u8>, slot: Slot, shape: &'a ReadNode) -> RecordResult {
        let start = out.len();
        let mut member = |key: Option<&[u8]>, slot, shape| {
            out.push(b',');
            if let Some(key) = key {
                push_string(out, key);
                out.push(b':');
            }
            self.push_json(out, slot, shape)
        };
        let brackets = match (slot, &shape.ty.kind) {
            (Slot::Frame(_), Kind::Union(_)) => {
                let taken = self.branch(slot, shape);
                return taken.map_or(Ok(()), |(_, slot, branch)| self.push_json(out, slot, branch));
            }
            (Slot::Frame(frame), _) => {
                let (fields, rest) = self.shapes.fields(shape);
                for (field, at) in
                    fields.iter().zip(frame..).filter(|(_, at)| self.slots[*at] != Slot::Absent)
                {
                    member(Some(field.name().as_bytes()), self.slots[at], field)?;
                }
                for it in self.slots.items(self.slots[frame + fields.len()].items()) {
                    member(Some(self.text(it.key)), it.value, self.shapes.item(rest))?;
                }
                b"{}"
            }
            (Slot::Items(items), kind) => {
                let is_map = matches!(kind, Kind::Map(_));
                for it in self.slots.items(items) {
                    member(is_map.then(|| self.text(it.key)), it.value, self.shapes.item(shape))?;
                }
                if is_map { b"{}" } else { b"[]" }
            }
            (Slot::Number(span) | Slot::Json(span) | Slot::OtherType(span), _) => {
                push_json(out, span.of(self.input));
                return Ok(());
            }
            (Slot::Null | Slot::Failed, _) => {
                out.extend(b"null");
                return Ok(());
            }
            _ => return push_value(out, &self.uninterpreted(slot, shape, true)?),
        };
        match out.get_mut(start) {
            Some(comma) => *comma = brackets[0],
            None => out.push(brackets[0]),
        }
        out.push(brackets[1]);
        Ok(())
    }

    /// The position, the slot and the shape of the branch that a union's value is in.
    pub fn branch(&self, slot: Slot, union: &'a ReadNode) -> Option<(usize, Slot, &'a ReadNode)> {
        let Slot::Frame(frame) = slot else { return None };
        let branches = self.shapes.children(union).iter().enumerate();
        branches.map(|(at, it)| (at, self.slots[frame + at], it)).find(|it| it.1 != Slot::Absent)
    }

    #[cold]
    pub fn other_type(&self, value: Span) -> RecordError {
        let value = Value::Json(String::from_utf8_lossy(value.of(self.input)));
        ValueError::about(&value, "is not of the type that the source's keywords imply").into()
    }

    /// The contents of a slot that holds bytes.
    pub fn bytes(&self, slot: Slot) -> Option<&'a [u8]> {
        match slot {
            Slot::Bytes(span) => Some(span.of(self.input)),
            Slot::Decoded(position)
                if let Value::Bytes(bytes) = self.slots.decoded_at(position) =>
            {
                Some(bytes)
            }
            _ => None,
        }
    }

    /// The value of an undeclared property, or of such a column of CSV.
    pub fn push_undeclared(&self, out: &mut Vec<u8>, slot: Slot) {
        match slot {
            Slot::Json(json) => push_json(out, json.of(self.input)),
            Slot::Null => out.extend(b"null"),
            cell => push_string(out, self.text(cell)),
        }
    }

    /// The UTF-8 of a slot that holds text.
    #[inline]
    pub fn text(&self, slot: Slot) -> &'a [u8] {
        match slot {
            Slot::Text(span) | Slot::Plain(span) => span.of(self.input),
            Slot::Decoded(position) => match self.slots.decoded_at(position) {
                Value::Text(text) => text.as_bytes(),
                _ => &[],
            },
            _ => &[],
        }
    }

    pub(super) fn repeated_key(&self, entries: Items) -> Option<&'a [u8]> {
        let keys = || self.slots.items(entries).map(|entry| self.text(entry.key));
        if keys().nth(FEW_KEYS).is_none() {
            let repeats = |&(before, key): &(usize, &[u8])| keys().take(before).any(|it| it == key);
            return keys().enumerate().find(repeats).map(|(_, key)| key);
        }
        let mut seen = foldhash::HashSet::default();
        keys().find(|key| !seen.insert(*key))
    }

    fn entries(
        &self,
        entries: Items,
        map: &'a ReadNode,
        exact: bool,
    ) -> RecordResult<Vec<(Cow<'a, str>, Value<'a>)>> {
        let entry = |key, value| {
            Ok((text(self.text(key))?.into(), self.value(value, self.shapes.item(map), exact)?))
        };
        self.slots.items(entries).map(|it| entry(it.key, it.value)).collect()
    }

    fn record_as_json(&self, frame: usize, record: &'a ReadNode) -> RecordResult<Value<'a>> {
        let (fields, rest) = self.shapes.fields(record);
        let mut entries = Vec::new();
        for (field, at) in fields.iter().zip(frame..) {
            if self.slots[at] != Slot::Absent {
                entries.push((field.name().into(), self.value(self.slots[at], field, true)?));
            }
        }
        // Protobuf's unknown fields have no names.
        if self.shapes.model.format != Format::Protobuf {
            entries.extend(self.entries(self.slots[frame + fields.len()].items(), rest, true)?);
        }
        let mut json = Vec::new();
        push_value(&mut json, &Value::Map(entries))?;
        Ok(Value::Json(text(&json)?.to_owned().into()))
    }
}

/// What an integer means in a place of this kind.
pub(super) fn counted(count: i64, kind: &Kind) -> RecordResult<Value<'static>> {
    Ok(match *kind {
        Kind::Date => Value::Date(Date(count as i32)),
        Kind::Time(unit) => Value::Time(Time(
            count
                .checked_mul(unit.nanos())
                .ok_or_else(|| RecordError::plain("the time is centuries from midnight"))?,
        )),
        Kind::Timestamp { unit, local } => {
            Value::Timestamp(Timestamp::from_count(count, unit, local))
        }
        Kind::Enum(_) => {
            return Err(RecordError::detailed(
                "the enum has no symbol with that number",
                format_args!("the enum has no symbol numbered {count}"),
            ));
        }
        _ => Value::Integer(count),
    })
}
