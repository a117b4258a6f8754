//! Protobuf's canonical JSON.

use compound_schema::model::{IntegerType, Kind, Presence, ProtoType};
use compound_stl::value::Value;

use super::Printing;
use crate::error::{RecordError, RecordResult};
use crate::json_text::push_string;
use crate::protobuf_parts::{MessageParts, NANOS_A_SECOND, message_of};
use crate::read::{
    Items, NULL_VALUE, ReadNode, Slot, SpecialMessage, any_has_no_json, camel_case, json_name, text,
};

impl<'a> Printing<'a> {
    pub(super) fn protobuf(&mut self, slot: Slot, shape: &'a ReadNode) -> RecordResult {
        let record = self.record;
        let quoted = match (slot, &shape.ty.kind) {
            (Slot::Frame(frame), _) => return self.message(frame, shape),
            (Slot::Items(items), _) => return self.items(items, shape, Self::protobuf),
            (_, Kind::Enum(symbols)) if symbols.name == NULL_VALUE => {
                return self.scalar(Slot::Null, shape);
            }
            (Slot::Integer(number), Kind::Enum(_)) => return self.bare(number),
            (Slot::Decoded(_), Kind::Enum(_)) => return self.bare(text(record.text(slot))?),
            (_, Kind::Integer(IntegerType::I64 | IntegerType::U64)) => {
                record.value(slot, shape, true)?.into_text()?.into_owned()
            }
            _ if let Some((message, bytes)) = message_of(&shape.ty).zip(record.bytes(slot)) => {
                let parts = MessageParts::read(bytes, message)?;
                if message != ProtoType::Timestamp {
                    return self.bare(parts.to_json());
                }
                let clock = parts.value()?.to_timestamp()?.civil()?;
                format!("{clock:.0}{}Z", fraction(clock.subsec_nanosecond().into()))
            }
            _ => return self.scalar(slot, shape),
        };
        push_string(self.out, quoted.as_bytes());
        Ok(())
    }

    fn message(&mut self, frame: usize, shape: &'a ReadNode) -> RecordResult {
        let (record, (fields, _)) = (self.record, self.record.shapes.fields(shape));
        let Kind::Record(id) = shape.ty.kind else { return Ok(()) };
        let slots = record.slots.onward(frame);
        let all = record.shapes.model.record(id).fields.iter().zip(slots).zip(fields);
        let mut present = all.filter(|((field, slot), _)| {
            !matches!(slot, Slot::Absent | Slot::Null)
                && (field.presence != Presence::Implicit || !is_zero(**slot))
        });
        let quoted = match (shape.special, slots) {
            (Some(SpecialMessage::Any), _) if present.clone().count() > 0 => {
                return Err(any_has_no_json());
            }
            (Some(SpecialMessage::Struct | SpecialMessage::ListValue), [only, ..]) => {
                return self.protobuf(*only, &fields[0]);
            }
            (Some(SpecialMessage::Value), _) => {
                return match present.next() {
                    Some(((_, Slot::Double(number)), _)) if !number.get().is_finite() => Err(
                        RecordError::plain("a Value that is not finite would be read back as text"),
                    ),
                    Some(((_, slot), field)) => self.protobuf(*slot, field),
                    None => self.bare("null"),
                };
            }
            (
                Some(SpecialMessage::Duration),
                &[Slot::Integer(seconds), Slot::Integer(nanos), ..],
            ) => duration(seconds, nanos)?,
            (Some(SpecialMessage::FieldMask), &[Slot::Items(paths), ..]) => {
                let paths =
                    record.slots.items(paths).map(|path| mask_path(text(record.text(path.value))?));
                paths.collect::<RecordResult<Vec<_>>>()?.join(",")
            }
            _ => {
                let members =
                    present.map(|((field, slot), shape)| (json_name(field), *slot, shape));
                return self.object(members, Self::protobuf);
            }
        };
        push_string(self.out, quoted.as_bytes());
        Ok(())
    }

    fn bare(&mut self, json: impl ToString) -> RecordResult {
        self.out.extend(json.to_string().bytes());
        Ok(())
    }
}

fn is_zero(slot: Slot) -> bool {
    match slot {
        Slot::Text(span) | Slot::Plain(span) | Slot::Bytes(span) => span.len() == 0,
        Slot::Float(bits) | Slot::Double(bits) => bits.get().to_bits() == 0,
        _ => matches!(
            slot,
            Slot::False | Slot::Integer(0) | Slot::Symbol(0) | Slot::Items(Items::EMPTY)
        ),
    }
}

/// With 0, 3, 6 or 9 digits.
fn fraction(nanos: i64) -> String {
    format!(".{nanos:09}").trim_end_matches("000").trim_end_matches('.').to_owned()
}

fn duration(seconds: i64, nanos: i64) -> RecordResult<String> {
    if nanos.abs() >= NANOS_A_SECOND || seconds.signum() * nanos.signum() < 0 {
        return Err(RecordError::detailed(
            "is not a valid duration",
            format_args!("{seconds} s and {nanos} ns is not a valid duration"),
        ));
    }
    let sign = if seconds.min(nanos) < 0 { "-" } else { "" };
    Ok(format!("{sign}{}{}s", seconds.unsigned_abs(), fraction(nanos.abs())))
}

/// Only a name in snake case comes back from its camel case.
fn mask_path(path: &str) -> RecordResult<String> {
    let mut later_words = path.split('_').skip(1);
    if path.is_empty()
        || path.contains(|it: char| it.is_ascii_uppercase() || it == ',')
        || !later_words.all(|word| word.starts_with(|it: char| it.is_ascii_lowercase()))
    {
        let path = Value::from(path).to_json_text();
        return Err(RecordError::detailed(
            "the path has no spelling in Protobuf's JSON",
            format_args!("the path {path} has no spelling in Protobuf's JSON"),
        ));
    }
    Ok(camel_case(path))
}
