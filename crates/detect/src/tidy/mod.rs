//! Any data file as the plain CSV or JSON Lines that a plan reads, with its lines where they were.

mod normalize;

use std::io::{self, BufRead, BufReader, Read};

use compound_dataflow::csv_text::push_cell;
use compound_dataflow::{Position, RecordFormat};
use compound_schema::Model;
use compound_schema::model::Kind;
use encoding_rs::Encoding;

use self::normalize::TableNormalizer;
use crate::file::compression::Compression;
use crate::file::input::{ByteStream, PeekableStream};
use crate::file::json::{JsonRecords, is_json_lines};
use crate::file::signature::Signature;
use crate::file::text::{TextWindow, line_ends};
use crate::file::{CsvTable, KnownColumns, Records};
use crate::{DataFileError, FileInput, ReadOptions};

const BATCH_BYTES: usize = 64 << 10;

type Warn = Box<dyn FnMut(&str) + Send>;

/// Reads records of `source` as people save them. Parquet and Avro are read as JSON, and a workbook
/// as CSV.
///
/// Binary formats and plain JSON Lines flow as they arrive. Anything else is read a window at a time.
pub fn tidy(
    stream: impl Read + Send + 'static,
    format: RecordFormat,
    source: &Model,
    options: &ReadOptions,
    warn: impl FnMut(&str) + Send + 'static,
) -> Result<Box<dyn Read + Send>, DataFileError> {
    let mut stream = BufReader::with_capacity(BATCH_BYTES, Box::new(stream) as ByteStream);
    if let Some(compression) = Compression::of(stream.fill_buf()?) {
        stream = BufReader::with_capacity(BATCH_BYTES, compression.unpack(Box::new(stream))?);
    }
    let head = stream.fill_buf()?;
    if format != RecordFormat::Csv && options.respells() {
        return Err(misplaced_options());
    }
    if !format.is_json() && format != RecordFormat::Csv {
        return Ok(Box::new(stream));
    }
    // A header may start as Parquet does, and has no control characters.
    let is_binary = |byte: &u8| *byte < b'\t';
    if Signature::of(head)? != Signature::Text && head.iter().any(is_binary) {
        return tidy_files(&FileInput::piped("", Box::new(stream))?, format, source, options, warn);
    }
    let is_tidy = match format {
        RecordFormat::Csv => head.is_empty(),
        _ if !options.records_at.is_empty() => false,
        // Where a record may be an array, a file that starts with `[` is JSON Lines.
        _ if !matches!(source.root.kind, Kind::Record(_) | Kind::Map(_)) => true,
        _ => options.encoding.is_none() && is_plain_json_lines(head),
    };
    if is_tidy {
        return Ok(Box::new(stream));
    }
    let text = TextWindow::new(PeekableStream::new(Box::new(stream))?, options)?;
    let records = match format {
        RecordFormat::Csv => CsvTable::open(text, options, &KnownColumns::of(source))?.into(),
        _ => Records::Json(Box::new(JsonRecords::new(text, &for_a_plan(options)))),
    };
    Ok(fitted(records, source, options, Box::new(warn)))
}

/// As [`tidy`], for any data file, a folder or a glob.
pub fn tidy_files(
    input: &FileInput,
    format: RecordFormat,
    source: &Model,
    options: &ReadOptions,
    warn: impl FnMut(&str) + Send + 'static,
) -> Result<Box<dyn Read + Send>, DataFileError> {
    match (Records::open(input, &for_a_plan(options), &KnownColumns::of(source))?, format) {
        (Records::Json(_), RecordFormat::Json) if options.respells() => Err(misplaced_options()),
        (records @ Records::Table(_), RecordFormat::Csv)
        | (records @ Records::Json(_), RecordFormat::Json) => {
            Ok(fitted(records, source, options, Box::new(warn)))
        }
        (Records::Table(_), _) => {
            Err(DataFileError::new("it is a table, which is read --from csv"))
        }
        (Records::Json(_), _) => Err(DataFileError::new("its records are read --from json")),
    }
}

fn for_a_plan(options: &ReadOptions) -> ReadOptions {
    ReadOptions { keeps_non_finite: true, ..options.clone() }
}

fn misplaced_options() -> DataFileError {
    DataFileError::new(
        "--nulls, --decimal-mark, --date-order and --century need --from csv; for other formats, say it in the mapping",
    )
}

fn fitted(
    mut records: Records,
    source: &Model,
    options: &ReadOptions,
    warn: Warn,
) -> Box<dyn Read + Send> {
    let normalizer = match &mut records {
        Records::Table(table) => Some(TableNormalizer::new(table, source, options)),
        Records::Json(_) => None,
    };
    Box::new(Tidy { normalizer, warn, ..Tidy::new(records, None) })
}

fn is_plain_json_lines(head: &[u8]) -> bool {
    let has_bare_cr = line_ends(head) > memchr::memchr_iter(b'\n', head).count() as u64 + 1;
    Encoding::for_bom(head).is_none()
        && !has_bare_cr
        && is_json_lines(head)
        && (head.contains(&b'\n') || !head.contains(&b'\r'))
}

pub(crate) struct Tidy {
    records: Records,
    normalizer: Option<TableNormalizer>,
    warn: Warn,
    left: u64,
    out: LineWriter,
    given: usize,
    /// What comes once `out` is given, so that the records before it are not lost.
    failure: Option<DataFileError>,
}

#[derive(Default)]
struct LineWriter {
    text: Vec<u8>,
    ended: u64,
}

impl Tidy {
    pub fn new(records: Records, limit: Option<u64>) -> Self {
        let mut out = LineWriter::default();
        if let Records::Table(table) = &records {
            table
                .names
                .iter()
                .enumerate()
                .for_each(|(column, name)| out.push_cell(column, Some(name)));
            out.end_line();
        }
        let left = limit.unwrap_or(u64::MAX);
        Self {
            records,
            normalizer: None,
            warn: Box::new(|_| {}),
            left,
            out,
            given: 0,
            failure: None,
        }
    }

    fn push_record(&mut self) -> Result<bool, DataFileError> {
        match &mut self.records {
            Records::Json(records) => {
                let Some(record) = records.next_record()? else { return Ok(false) };
                if let Position::Line(line) = record.position {
                    self.out.move_to(line);
                }
                record.text.split(['\n', '\r']).for_each(|part| {
                    self.out.text.extend_from_slice(part.as_bytes());
                    self.out.text.push(b' ');
                });
            }
            Records::Table(table) => {
                let width = table.names.len();
                let Some(row) = table.next_row()? else { return Ok(false) };
                self.out.move_to(row.line);
                // A row that is too wide stays so, for the plan to report.
                let width = if row.check_width(width).is_ok() { width } else { row.len() };
                let start = self.out.text.len();
                for column in 0..width {
                    match &self.normalizer {
                        Some(it) => self.out.push_cell(column, it.value(row, column)?.as_deref()),
                        None => self.out.push_cell(column, row.value(column)),
                    }
                }
                // A blank line would not be a row.
                if self.out.text.len() == start {
                    self.out.text.extend(b"\"\"");
                }
            }
        }
        self.out.end_line();
        Ok(true)
    }

    fn refill(&mut self) {
        while self.left > 0 && self.out.text.len() < BATCH_BYTES {
            let complete = (self.out.text.len(), self.out.ended);
            match self.push_record() {
                Ok(true) => self.left -= 1,
                Ok(false) => self.left = 0,
                Err(error) => {
                    self.out.text.truncate(complete.0);
                    self.out.ended = complete.1;
                    // Whoever reads the lines names the one on which they stop.
                    if let Some(Position::Line(line)) = error.position {
                        self.out.move_to(line);
                    }
                    (self.left, self.failure) = (0, Some(error));
                }
            }
        }
        self.records.take_warnings().iter().for_each(|warning| (self.warn)(warning));
    }
}

impl Read for Tidy {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.given == self.out.text.len() {
            self.out.text.clear();
            self.given = 0;
            self.refill();
        }
        if let Some(error) = self.failure.take_if(|_| self.out.text.is_empty()) {
            return Err(io::Error::other(error.message()));
        }
        let read = (&self.out.text[self.given..]).read(buffer)?;
        self.given += read;
        Ok(read)
    }
}

impl LineWriter {
    fn move_to(&mut self, line: u64) {
        while self.ended + 1 < line {
            self.end_line();
        }
    }

    fn end_line(&mut self) {
        self.text.push(b'\n');
        self.ended += 1;
    }

    #[inline]
    fn push_cell(&mut self, column: usize, value: Option<&str>) {
        if column > 0 {
            self.text.push(b',');
        }
        let Some(cell) = value else { return };
        let start = self.text.len();
        push_cell(&mut self.text, cell.as_bytes());
        if self.text.len() - start > cell.len() {
            self.ended += cell.matches('\n').count() as u64;
        }
    }
}
