//! Reads a record that has converted, as far as a trial wants it.

use crate::binary::push_zigzag;
use crate::error::{RecordError, RecordResult};
use crate::plan::Codec;
use crate::read::{Cells, ColumnBindings, DecodedRecord, ReadTree, RecordReader, Slot, Slots};
use crate::write::OutputSyntax;

/// It keeps its buffers from record to record.
#[derive(Default)]
pub(super) struct TrialReader {
    slots: Slots,
    cells: Cells,
    columns: Option<ColumnBindings>,
    /// Raw Avro bytes with their length put back.
    delimited: Vec<u8>,
}

impl TrialReader {
    pub fn name_columns(&mut self, names: Vec<String>, shapes: &ReadTree) -> RecordResult {
        self.columns = Some(ColumnBindings::new(names, shapes)?);
        Ok(())
    }

    /// A field that the mapping never read may be invalid. In text, that costs only the field.
    #[inline]
    pub fn read<'a>(
        &'a mut self,
        shapes: &'a ReadTree,
        codec: Codec,
        mut input: &'a [u8],
    ) -> RecordResult<(DecodedRecord<'a>, Slot)> {
        if codec.is_raw {
            self.delimited.clear();
            push_zigzag(&mut self.delimited, input.len() as i64);
            self.delimited.extend_from_slice(input);
            input = &self.delimited;
        } else if codec.syntax == OutputSyntax::Row {
            self.cells.split(input)?;
            input = &self.cells.bytes;
        }
        let mut read = |notes: Option<&mut Vec<RecordError>>| {
            let mut reader = RecordReader::new(input, shapes, &mut self.slots, notes);
            match (codec.syntax, &self.columns) {
                (OutputSyntax::Avro, _) => reader.avro().map(|(root, _)| root),
                (OutputSyntax::Protobuf, _) => reader.protobuf(),
                (_, Some(columns)) => reader.csv(&self.cells, columns),
                (_, None) => reader.json(),
            }
        };
        let root = read(None).or_else(|_| read(Some(&mut Vec::new())))?;
        Ok((DecodedRecord { input, shapes, slots: &self.slots }, root))
    }
}
