//! The one place that opens a data file, whatever its format, compression, encoding and layout.

mod avro;
pub(crate) mod compression;
mod csv;
pub(crate) mod input;
mod joined;
pub(crate) mod json;
mod json_repairs;
pub(crate) mod known;
mod parquet;
mod parts;
pub(crate) mod signature;
mod table;
pub(crate) mod text;
mod typed_json;
mod workbook;

use std::path::Path;

pub(crate) use csv::{CsvRow, CsvTable};
pub use input::FileInput;
use input::PeekableStream;
pub(crate) use json::JsonRecord;
pub(crate) use known::KnownColumns;
use signature::Signature;
pub(crate) use table::{MarkEvidence, Table};
use text::TextWindow;

use super::inferred_type::InferredKind;
use super::{DataFileError, ReadOptions};

pub(crate) enum Records {
    Table(Box<Table>),
    Json(Box<dyn JsonSource>),
}

/// A file whose records can be given as JSON, with times in RFC 3339 and bytes in base64.
pub(crate) trait JsonSource: Send {
    fn next_record(&mut self) -> Result<Option<JsonRecord<'_>>, DataFileError>;

    /// What the file's own schema says that a record is.
    fn declared(&self) -> DeclaredType {
        DeclaredType::Nothing
    }

    /// Those since the last call.
    fn take_warnings(&mut self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum DeclaredType {
    Nothing,
    Scalar(InferredKind),
    /// A timestamp, whose values tell how fine it is.
    Instant,
    Array(Box<DeclaredType>),
    Map(Box<DeclaredType>),
    Record(Vec<(String, DeclaredType)>),
}

/// A binary format, of which few bytes can stand for any number of records.
struct BoundedSource<S> {
    source: S,
    given_bytes: u64,
    max_bytes: u64,
}

impl<S: JsonSource + 'static> BoundedSource<S> {
    fn records(source: S, input: &FileInput) -> Records {
        Records::Json(Box::new(Self { source, given_bytes: 0, max_bytes: input.max_bytes }))
    }
}

impl<S: JsonSource> JsonSource for BoundedSource<S> {
    fn next_record(&mut self) -> Result<Option<JsonRecord<'_>>, DataFileError> {
        let record = self.source.next_record()?;
        self.given_bytes += record.as_ref().map_or(0, |record| record.text.len() as u64);
        if self.given_bytes > self.max_bytes {
            Err(input::too_large(self.max_bytes))
        } else {
            Ok(record)
        }
    }

    fn declared(&self) -> DeclaredType {
        self.source.declared()
    }
}

impl Records {
    /// Tells the format by the content, and by the file's name only where that leaves a doubt.
    pub fn open(
        input: &FileInput,
        options: &ReadOptions,
        known: &KnownColumns,
    ) -> Result<Self, DataFileError> {
        if let Some(parts) = input.parts() {
            return joined::open(parts, options, known);
        }
        let bytes = PeekableStream::new(input.stream()?)?;
        let extension = input::extension(Path::new(&input.name));
        match Signature::of(&bytes.head)? {
            Signature::Avro => {
                return Ok(BoundedSource::records(avro::AvroRecords::open(bytes)?, input));
            }
            Signature::Parquet if !matches!(&*extension, "csv" | "tsv") => {
                let records =
                    parquet::ParquetRecords::open(input.seekable(bytes)?, input.max_bytes)?;
                return Ok(BoundedSource::records(records, input));
            }
            Signature::Zip => return workbook::open(input, bytes, options, known).map(Self::from),
            _ if matches!(&*extension, "avro" | "parquet" | "xlsx") => {
                return Err(DataFileError::new(format!(
                    "byte 0: this is not how a .{extension} file starts"
                )));
            }
            _ => {}
        }
        let text = TextWindow::new(bytes, options)?;
        let start = text.window().trim_start();
        let after_bracket = start.strip_prefix('[').map(str::trim_start);
        let looks_like_json = start.starts_with('{')
            || after_bracket.is_some_and(|rest| rest.starts_with(['{', '[', ']']));
        let is_json = match &*extension {
            "csv" | "tsv" => false,
            "json" | "jsonl" | "ndjson" => true,
            _ => looks_like_json,
        };
        Ok(match is_json {
            true => Self::Json(Box::new(json::JsonRecords::new(text, options))),
            false => CsvTable::open(text, options, known)?.into(),
        })
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        match self {
            Self::Table(table) => table.take_warnings(),
            Self::Json(records) => records.take_warnings(),
        }
    }
}

impl From<CsvTable> for Records {
    fn from(file: CsvTable) -> Self {
        Self::Table(Box::new(Table::new(file)))
    }
}
