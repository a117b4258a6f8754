//! Each of a stream's threads gathers batches, and hands them over as Arrow's IPC bytes.

use std::io::{self, Error, Write};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::SchemaRef;
use arrow_select::concat::concat_batches;
use compound_dataflow::{NewGatherer, RecordError, RecordGatherer};
use compound_schema::Model;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::TableFormat;
use crate::Table;
use crate::TimePrecision::{self, Microseconds, Nanoseconds};

/// A row group is held in memory until it is full.
const ROW_GROUP_BYTES: usize = 64 << 20;
/// Readers and encoders are slow on the small batches that threads hand over.
const BATCH_BYTES: usize = 1 << 20;

pub(super) fn gatherer(precision: TimePrecision) -> NewGatherer {
    match precision {
        Microseconds => |target| Ok(Box::new(Table::strict(target, Microseconds)?)),
        Nanoseconds => |target| Ok(Box::new(Table::strict(target, Nanoseconds)?)),
    }
}

impl RecordGatherer for Table {
    fn push(&mut self, record: &[u8]) -> Result<(), RecordError> {
        Table::push(self, record)
    }

    fn write_all(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        let batch = self.take().map_err(Error::other)?;
        let mut writer = StreamWriter::try_new(out, self.schema()).map_err(Error::other)?;
        writer.write(&batch).and_then(|()| writer.finish()).map_err(Error::other)
    }
}

pub(super) struct BatchFile {
    schema: SchemaRef,
    pending: Vec<RecordBatch>,
    pending_bytes: usize,
    encoder: Encoder,
}

/// Each writes to a buffer, which is emptied after every batch.
enum Encoder {
    Parquet(Box<ArrowWriter<Vec<u8>>>),
    Arrow(Box<FileWriter<Vec<u8>>>),
}

impl BatchFile {
    pub fn new(
        format: TableFormat,
        target: &Arc<Model>,
        precision: TimePrecision,
    ) -> io::Result<Self> {
        let schema = Table::strict(target, precision).map_err(Error::other)?.schema().clone();
        let encoder = if format == TableFormat::Parquet {
            let properties = WriterProperties::builder()
                .set_compression(Compression::SNAPPY)
                .set_max_row_group_bytes(Some(ROW_GROUP_BYTES));
            Encoder::Parquet(
                ArrowWriter::try_new(Vec::new(), schema.clone(), Some(properties.build()))?.into(),
            )
        } else {
            Encoder::Arrow(FileWriter::try_new(Vec::new(), &schema).map_err(Error::other)?.into())
        };
        Ok(Self { schema, pending: Vec::new(), pending_bytes: 0, encoder })
    }

    pub fn write(&mut self, part: &[u8], out: &mut dyn Write) -> io::Result<()> {
        for batch in StreamReader::try_new(part, None).map_err(Error::other)? {
            self.pending.push(batch.map_err(Error::other)?);
        }
        self.pending_bytes += part.len();
        if self.pending_bytes < BATCH_BYTES { Ok(()) } else { self.encode(false, out) }
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.encode(true, out)
    }

    fn encode(&mut self, is_last: bool, out: &mut dyn Write) -> io::Result<()> {
        let batch = concat_batches(&self.schema, &self.pending).map_err(Error::other)?;
        self.pending.clear();
        self.pending_bytes = 0;
        let bytes = match &mut self.encoder {
            Encoder::Parquet(writer) => {
                writer.write(&batch)?;
                is_last.then(|| writer.finish()).transpose()?;
                writer.inner_mut()
            }
            Encoder::Arrow(writer) => {
                writer.write(&batch).map_err(Error::other)?;
                is_last.then(|| writer.finish()).transpose().map_err(Error::other)?;
                writer.get_mut()
            }
        };
        out.write_all(&std::mem::take(bytes))
    }
}
