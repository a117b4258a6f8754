//! Writes what a [`Stream`] converts as Parquet, as Arrow's own file or as a workbook.

mod batches;
mod workbook;

use std::io::{self, Write};
use std::sync::Arc;

use batches::BatchFile;
use compound_dataflow::{RecordFormat, Stream};
use compound_schema::Model;
use workbook::WorkbookFile;

use crate::TimePrecision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Parquet,
    Arrow,
    Xlsx,
}

impl TableFormat {
    /// What the stream's plan has to write.
    pub fn records(self) -> RecordFormat {
        if self == Self::Xlsx { RecordFormat::Csv } else { RecordFormat::Confluent }
    }

    /// Makes the stream write what a [`TableWriter`] takes.
    pub fn prepare(self, stream: Stream, precision: TimePrecision) -> Stream {
        if self == Self::Xlsx { stream } else { stream.gathered_by(batches::gatherer(precision)) }
    }
}

/// The output of a prepared [`Stream`], each write of which is whole records. Its memory does not
/// grow with the file.
pub struct TableWriter(TableFile);

enum TableFile {
    Batches(Box<BatchFile>),
    Workbook(Box<WorkbookFile>),
}

impl TableWriter {
    pub fn new(
        format: TableFormat,
        target: &Arc<Model>,
        precision: TimePrecision,
    ) -> io::Result<Self> {
        Ok(Self(match format {
            TableFormat::Xlsx => TableFile::Workbook(WorkbookFile::new(target)?.into()),
            _ => TableFile::Batches(BatchFile::new(format, target, precision)?.into()),
        }))
    }

    pub fn write(&mut self, part: &[u8], out: &mut dyn Write) -> io::Result<()> {
        match &mut self.0 {
            TableFile::Batches(file) => file.write(part, out),
            TableFile::Workbook(file) => file.write(part),
        }
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        match self.0 {
            TableFile::Batches(file) => file.finish(out),
            TableFile::Workbook(file) => file.finish(out),
        }
    }
}
