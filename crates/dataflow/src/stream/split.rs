//! Cuts a file into batches of whole records, without looking inside them.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use super::{Position, StreamError};
use crate::container::ContainerHeader;
use crate::delimited::{read_array, read_bytes, read_line, read_varint};
use crate::{Frame, RecordFormat, SchemaId};

/// Small enough that a batch and its result stay in a core's cache.
pub(super) const BATCH_BYTES: usize = 64 << 10;
const BATCH_ENTRIES: usize = 4096;
/// The length that stands for a Kafka tombstone.
pub(super) const NO_MESSAGE: [u8; 4] = (-1_i32).to_be_bytes();

#[derive(Default)]
pub(super) struct Batch {
    pub bytes: Vec<u8>,
    pub entries: Vec<BatchItem>,
    /// The schema that Confluent messages must have.
    pub id: Option<SchemaId>,
    /// What stopped the file after these entries.
    pub failure: Option<StreamError>,
}

/// A record without its length or line break, or a block of an Avro file.
pub(super) struct BatchItem {
    pub range: Range<usize>,
    /// Of the first record.
    pub position: Position,
    /// How many records it has: 0 for a tombstone.
    pub count: u64,
}

/// What comes before the first record.
pub(super) enum Preamble {
    None,
    Columns(Vec<u8>),
    Container(ContainerHeader),
}

impl Preamble {
    pub fn bytes(&self) -> Vec<u8> {
        match self {
            Self::None => Vec::new(),
            Self::Columns(row) => [row, &b"\n"[..]].concat(),
            Self::Container(container) => container.header(),
        }
    }
}

pub(super) struct Splitter<R> {
    input: BufReader<R>,
    format: RecordFormat,
    pub preamble: Preamble,
    /// Whether a line `null` is one, and not a record.
    pub null_is_tombstone: bool,
    /// The lines or records so far.
    passed: u64,
    id: Option<SchemaId>,
}

impl<R: Read> Splitter<R> {
    /// Without an `id`, the first Confluent message sets it.
    pub fn open(input: R, format: RecordFormat, id: Option<SchemaId>) -> Result<Self, StreamError> {
        let input = BufReader::with_capacity(BATCH_BYTES, input);
        let mut splitter = Self {
            input,
            format,
            preamble: Preamble::None,
            null_is_tombstone: false,
            passed: 0,
            id,
        };
        splitter.preamble = splitter.read_preamble().map_err(StreamError::Header)?;
        Ok(splitter)
    }

    fn read_preamble(&mut self) -> io::Result<Preamble> {
        if self.format == RecordFormat::Avro {
            return ContainerHeader::read(&mut self.input).map(Preamble::Container);
        }
        let mut first = Batch::default();
        while self.format == RecordFormat::Csv && self.read_entry(&mut first)? {
            if let Some(header) = first.entries.pop() {
                return Ok(Preamble::Columns(first.bytes[header.range].to_vec()));
            }
        }
        Ok(Preamble::None)
    }

    /// Fills a batch, and tells whether another may follow.
    pub fn fill(&mut self, batch: &mut Batch) -> bool {
        batch.bytes.clear();
        batch.entries.clear();
        let more = loop {
            let position = self.position();
            match self.read_entry(batch) {
                Ok(true) => {}
                Ok(false) => break false,
                Err(error) => {
                    batch.failure = Some(StreamError::Input { position, error });
                    break false;
                }
            }
            // What has arrived is not held back for what may be long in coming.
            let is_drained = self.input.buffer().is_empty();
            if is_drained
                || batch.bytes.len() >= BATCH_BYTES
                || batch.entries.len() == BATCH_ENTRIES
            {
                break true;
            }
        };
        batch.id = self.id;
        more
    }

    fn position(&self) -> Position {
        match self.format {
            format if format.is_json() || format == RecordFormat::Csv => {
                Position::Line(self.passed + 1)
            }
            _ => Position::Record(self.passed + 1),
        }
    }

    /// Tells whether there was anything to read. A blank line is no entry.
    #[inline]
    fn read_entry(&mut self, batch: &mut Batch) -> io::Result<bool> {
        if self.input.fill_buf()?.is_empty() {
            return Ok(false);
        }
        let (start, position, bytes) = (batch.bytes.len(), self.position(), &mut batch.bytes);
        let count = match (&self.preamble, self.format) {
            (Preamble::Container(container), _) => container.read_block(&mut self.input, bytes)?,
            (_, RecordFormat::Protobuf) => {
                let length = read_varint(&mut self.input)?;
                read_bytes(&mut self.input, length, "record", bytes).map(|()| 1)?
            }
            (_, RecordFormat::Confluent) => self.read_message(bytes)?,
            _ => self.read_row(bytes)?.into(),
        };
        self.passed += if self.format == RecordFormat::Avro { count } else { 1 };
        if count > 0 || matches!(position, Position::Record(_)) {
            let is_null = self.null_is_tombstone && batch.bytes[start..].trim_ascii() == b"null";
            let count = if is_null { 0 } else { count };
            batch.entries.push(BatchItem { range: start..batch.bytes.len(), position, count });
        }
        Ok(true)
    }

    fn read_message(&mut self, bytes: &mut Vec<u8>) -> io::Result<u64> {
        let (start, length) = (bytes.len(), read_array(&mut self.input)?);
        if length == NO_MESSAGE {
            return Ok(0);
        }
        read_bytes(&mut self.input, u32::from_be_bytes(length).into(), "record", bytes)?;
        self.id = self.id.or_else(|| Some(Frame::parse(&bytes[start..], None).ok()?.id()));
        Ok(1)
    }

    /// Reads a line, or as many as a quoted cell of CSV runs over. Tells whether it is not blank.
    #[inline]
    fn read_row(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        let (start, mut in_quotes) = (bytes.len(), false);
        loop {
            let line = bytes.len();
            let has_break = read_line(&mut self.input, start, bytes)?;
            in_quotes =
                self.format == RecordFormat::Csv && ends_in_quotes(&bytes[line..], in_quotes);
            if !(in_quotes && has_break) {
                break;
            }
            self.passed += 1;
        }
        for ending in [b'\n', b'\r'] {
            if bytes.len() > start {
                bytes.pop_if(|last| *last == ending);
            }
        }
        Ok(match self.format {
            RecordFormat::Csv => bytes.len() > start,
            _ => !bytes[start..].trim_ascii_start().is_empty(),
        })
    }
}

/// A quote only opens a cell at its start. A doubled one closes the cell and opens it again.
fn ends_in_quotes(line: &[u8], mut in_quotes: bool) -> bool {
    let mut closed_at = None;
    for at in memchr::memchr_iter(b'"', line) {
        if in_quotes {
            (in_quotes, closed_at) = (false, Some(at));
        } else {
            in_quotes = at == 0 || line[at - 1] == b',' || closed_at == Some(at - 1);
        }
    }
    in_quotes
}
