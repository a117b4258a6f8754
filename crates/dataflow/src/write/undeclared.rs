//! Writes what the source schema does not declare: JSON properties, and Protobuf's unknown fields.

use super::run::RecordWriter;
use super::{SlotAddress, WriteOutcome};
use crate::error::{RecordError, RecordResult};
use crate::json_text::push_string;
use crate::names::{NameIndex, NumberIndex};
use crate::read::Slot;

#[derive(Debug)]
pub(super) enum UndeclaredFields {
    /// The target declares `filled`, which have a source, and `unfilled`, which take a property.
    Properties {
        from: SlotAddress,
        filled: NameIndex,
        unfilled: NameIndex,
    },
    UnknownFields {
        from: SlotAddress,
        declared: NumberIndex,
    },
}

impl RecordWriter<'_> {
    pub(super) fn carry(&mut self, carried: &UndeclaredFields) -> RecordResult {
        let (UndeclaredFields::Properties { from, .. }
        | UndeclaredFields::UnknownFields { from, .. }) = carried;
        let Slot::Items(items) = self.slot(from) else { return Ok(()) };
        for item in self.record.slots.items(items) {
            match (carried, item.key, item.value) {
                (UndeclaredFields::Properties { filled, unfilled, .. }, key, value) => {
                    let name = self.record.text(key);
                    if filled.position(name).is_some() {
                        let cause = "an undeclared property of the source has this name too";
                        return Err(RecordError::plain(cause).in_property(name));
                    }
                    if unfilled.position(name).is_none() {
                        self.out.bytes.push(b',');
                        push_string(&mut self.out.bytes, name);
                        self.out.bytes.push(b':');
                        self.record.push_undeclared(&mut self.out.bytes, value);
                    }
                }
                (
                    UndeclaredFields::UnknownFields { declared, .. },
                    Slot::Integer(number),
                    Slot::Bytes(field),
                ) => {
                    if declared.position(number as u32).is_some() {
                        return Err(RecordError::plain(format_args!(
                            "the source schema has no field {number}, and the target uses that number"
                        )));
                    }
                    self.out.bytes.extend_from_slice(field.of(self.record.input));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Writes the value of the undeclared property `name`, if the source has it.
    pub(super) fn undeclared(
        &mut self,
        properties: &SlotAddress,
        name: &str,
    ) -> Option<WriteOutcome> {
        let Slot::Items(properties) = self.slot(properties) else { return None };
        let mut properties = self.record.slots.items(properties);
        let property = properties.find(|it| self.record.text(it.key) == name.as_bytes())?;
        self.record.push_undeclared(&mut self.out.bytes, property.value);
        self.out.has_unchecked_values = true;
        Some(WriteOutcome::Value)
    }
}
