//! Reads the messages that Protobuf's JSON does not write as an object of their fields.

use compound_schema::model::{Field, Record};
use compound_stl::value::{Exact, ValueError};

use super::{Items, JsonDialect, ReadNode, RecordReader, Slot, text};
use crate::binary::ByteCursor;
use crate::bounds::Depth;
use crate::error::{RecordError, RecordResult};
use crate::protobuf_parts::NANOS_A_SECOND;

/// The enum whose one symbol is JSON's null.
pub(crate) const NULL_VALUE: &str = "google.protobuf.NullValue";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpecialMessage {
    Any,
    Duration,
    FieldMask,
    ListValue,
    Struct,
    Value,
}

impl SpecialMessage {
    /// A schema may bring its own copy of one, so its fields are looked at too.
    pub(super) fn of(record: &Record) -> Option<Self> {
        let (special, fields) = match record.name.strip_prefix("google.protobuf.")? {
            "Any" => (Self::Any, "type_url:string value:bytes"),
            "Duration" => (Self::Duration, "seconds:long nanos:int"),
            "FieldMask" => (Self::FieldMask, "paths:array<string>"),
            "ListValue" => (Self::ListValue, "values:array<record>"),
            "Struct" => (Self::Struct, "fields:map<record>"),
            "Value" => (
                Self::Value,
                "null_value:enum(NULL_VALUE) number_value:double string_value:string \
                 bool_value:boolean struct_value:record list_value:record",
            ),
            _ => return None,
        };
        let own = record.fields.iter().map(|field| format!("{}:{}", field.name, field.ty.kind));
        own.eq(fields.split(' ')).then_some(special)
    }
}

/// A field's key in Protobuf's JSON.
pub(crate) fn json_name(field: &Field) -> String {
    field.json_name.clone().unwrap_or_else(|| camel_case(&field.name))
}

pub(crate) fn camel_case(name: &str) -> String {
    let mut words = name.split('_').map(str::to_owned);
    let first = words.next().unwrap_or_default();
    words.fold(first, |whole, mut word| {
        word.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        whole + &word
    })
}

impl RecordReader<'_> {
    /// Plain JSON has these as ordinary records. It takes the special form where it cannot be one.
    pub(super) fn is_in_special_form(&self, mut json: ByteCursor<'_>, shape: &ReadNode) -> bool {
        let is_canonical = self.shapes.dialect == JsonDialect::Protobuf;
        match (shape.special, json.peek()) {
            (Some(SpecialMessage::Value), b'n') => is_canonical,
            (None, _) | (_, b'n') => false,
            (Some(SpecialMessage::Duration | SpecialMessage::FieldMask), first) => first == b'"',
            (Some(SpecialMessage::Any), _) => json.first_key() == Some(b"@type"),
            (Some(SpecialMessage::ListValue), first) => first == b'[',
            (_, b'{') if !is_canonical => {
                json.first_key().is_some_and(|key| shape.names.position(key).is_none())
            }
            _ => true,
        }
    }

    pub(super) fn json_special(
        &mut self,
        json: &mut ByteCursor<'_>,
        shape: &ReadNode,
        depth: Depth,
    ) -> RecordResult<Slot> {
        let Some(special) = shape.special else { return self.json_value(json, shape, depth) };
        let ((fields, _), depth) = (self.shapes.fields(shape), depth.deeper()?);
        let frame = self.slots.frame(fields.len() + 1)?;
        let (position, value) = match (special, json.peek()) {
            (SpecialMessage::Any, _) => return Err(any_has_no_json()),
            (SpecialMessage::Duration, b'"') => {
                let text = self.json_text(json.string()?)?;
                let nanos = duration_nanos(super::text(self.record().text(text))?)?;
                let second = i128::from(NANOS_A_SECOND);
                self.slots[frame + 1] = Slot::Integer((nanos % second) as i64);
                (0, Slot::Integer((nanos / second) as i64))
            }
            (SpecialMessage::FieldMask, b'"') => (0, self.field_mask(json)?),
            (SpecialMessage::ListValue, b'[') => {
                (0, self.json_array(json, &fields[0], depth, Self::json_special)?)
            }
            (SpecialMessage::Struct, b'{') => {
                (0, self.json_map(json, &fields[0], depth, Self::json_special)?)
            }
            (SpecialMessage::Value, b'n') => (0, json.word(b"null").map(|()| Slot::Symbol(0))?),
            (SpecialMessage::Value, first) => {
                let position = match first {
                    b'"' => 2,
                    b't' | b'f' => 3,
                    b'{' => 4,
                    b'[' => 5,
                    _ => 1,
                };
                (position, self.json_special(json, &fields[position], depth)?)
            }
            _ => return Err(self.mismatch(json.skip_json(depth)?, shape)),
        };
        self.slots[frame + position] = value;
        Ok(Slot::Frame(frame))
    }

    /// `"user.displayName,photo"`, whose paths have their fields' own names.
    fn field_mask(&mut self, json: &mut ByteCursor<'_>) -> RecordResult<Slot> {
        let (mask, mut paths) = (self.json_text(json.string()?)?, Items::EMPTY);
        let mask = String::from_iter(text(self.record().text(mask))?.chars().flat_map(|it| {
            it.is_ascii_uppercase().then_some('_').into_iter().chain([it.to_ascii_lowercase()])
        }));
        for path in mask.split(',').filter(|_| !mask.is_empty()) {
            let path = self.slots.decoded(path.to_owned().into());
            self.slots.push(&mut paths, Slot::Absent, path)?;
        }
        Ok(Slot::Items(paths))
    }
}

fn duration_nanos(text: &str) -> RecordResult<i128> {
    let nanos = || {
        let nanos =
            Exact::parse(text.strip_suffix('s')?)?.checked_mul(NANOS_A_SECOND.into())?.reduced();
        let fits = i64::try_from(nanos.numerator() / i128::from(NANOS_A_SECOND)).is_ok();
        (fits && nanos.denominator() == 1).then_some(nanos.numerator())
    };
    nanos().ok_or_else(|| ValueError::about(&text.into(), "is not a duration like 1.5s").into())
}

pub(crate) fn any_has_no_json() -> RecordError {
    RecordError::plain(
        "Protobuf's JSON for an Any needs the schema of what it holds; plain JSON has it as type_url and value",
    )
}
