//! What one record may cost, whatever it claims about itself.

use super::error::{RecordError, RecordResult};

/// The size of the largest record that a plan reads, and of the largest block of an Avro file.
pub(super) const MAX_RECORD_BYTES: usize = 16 << 20;
/// Values repeat across the items of an array, so a result can outgrow its record.
pub(super) const MAX_RESULT_BYTES: usize = 4 * MAX_RECORD_BYTES;
/// Some values take no bytes at all, so the size of a record does not bound their number.
pub(super) const MAX_VALUES: usize = 2_000_000;
const MAX_DEPTH: u32 = 128;

/// How many records, arrays and maps enclose a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Depth(u32);

impl Depth {
    pub fn deeper(self) -> RecordResult<Self> {
        if self.0 == MAX_DEPTH {
            return Err(RecordError::plain(format_args!(
                "nested more than {MAX_DEPTH} levels deep"
            )));
        }
        Ok(Self(self.0 + 1))
    }
}

#[cold]
pub(super) fn too_many_values() -> RecordError {
    RecordError::plain(format_args!("the record has more than {MAX_VALUES} values"))
}

#[cold]
pub(super) fn too_large(what: &str, limit: usize) -> RecordError {
    RecordError::plain(format_args!("the {what} is larger than {} MiB", limit >> 20))
}
