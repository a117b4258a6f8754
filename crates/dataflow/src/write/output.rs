//! The bytes being written, and what goes around each value.

use compound_schema::Path;

use super::WriteOutcome;
use super::slice_writer::{self, CHUNK};
use crate::binary::{patch_varint, push_varint, zigzag};
use crate::csv_text::{needs_quotes, push_cell};
use crate::error::{RecordError, RecordResult};

/// Enough for the fields of most records, and small beside a core's cache.
const PAD_BYTES: usize = 4096;

#[derive(Default)]
pub(crate) struct OutputBuffer {
    pub bytes: Vec<u8>,
    /// In a preview, the errors that cost a field but not the record.
    pub notes: Option<Vec<RecordError>>,
    /// Whether the record holds a value that nothing has compared with its target type.
    pub has_unchecked_values: bool,
    /// The buffer that scalars are written in, on their way to `bytes`.
    pad: Vec<u8>,
}

impl OutputBuffer {
    pub fn new(notes: Option<Vec<RecordError>>) -> Self {
        Self { notes, ..Self::default() }
    }

    /// Appends what `write` puts in a slice, by [`slice_writer`]. Tells whether it did.
    #[inline(always)]
    pub(super) fn place(&mut self, write: impl FnOnce(&mut [u8]) -> Option<usize>) -> bool {
        if self.pad.is_empty() {
            self.pad = vec![0; PAD_BYTES];
        }
        let Some(length) = write(&mut self.pad) else { return false };
        append(&mut self.bytes, &self.pad, length);
        true
    }

    /// Appends the first `length` bytes of `source`. It is fastest when more bytes follow them.
    #[inline(always)]
    pub(super) fn copy(&mut self, source: &[u8], length: usize) {
        append(&mut self.bytes, source, length);
    }

    #[inline(always)]
    pub(super) fn put(&mut self, snippet: &Snippet) {
        if snippet.length > 0 {
            self.copy(&snippet.padded, snippet.length);
        }
    }

    /// Fails, or in a preview notes the error of the place at `path` and goes on.
    #[cold]
    pub(super) fn tolerate(&mut self, error: RecordError, path: &Path) -> RecordResult {
        let Some(notes) = &mut self.notes else { return Err(error) };
        notes.push(error.under(path.steps()));
        Ok(())
    }

    /// Makes what was written from `start` on into one cell of CSV.
    pub(super) fn quote_cell(&mut self, start: usize) {
        if needs_quotes(&self.bytes[start..]) {
            let cell = self.bytes.split_off(start);
            push_cell(&mut self.bytes, &cell);
        }
    }
}

#[inline(always)]
fn append(bytes: &mut Vec<u8>, source: &[u8], length: usize) {
    match source.first_chunk::<CHUNK>() {
        Some(chunk) if length <= CHUNK => {
            let end = bytes.len() + length;
            bytes.extend_from_slice(chunk);
            bytes.truncate(end);
        }
        _ => {
            compound_budget::check();
            bytes.extend_from_slice(&source[..length]);
        }
    }
}

/// Bytes that are known before any record is read.
#[derive(Clone, Debug)]
pub(super) struct Snippet {
    padded: Box<[u8]>,
    length: usize,
}

impl Snippet {
    pub fn varint(value: u64) -> Self {
        let mut bytes = Vec::new();
        push_varint(&mut bytes, value);
        bytes.into()
    }

    #[inline(always)]
    pub fn write(&self, buffer: &mut [u8]) -> Option<usize> {
        if self.length == 0 {
            Some(0)
        } else {
            slice_writer::copy(buffer, &self.padded, self.length)
        }
    }
}

impl From<Vec<u8>> for Snippet {
    fn from(mut bytes: Vec<u8>) -> Self {
        let length = bytes.len();
        bytes.resize(length.max(CHUNK), 0);
        Self { padded: bytes.into(), length }
    }
}

impl Default for Snippet {
    fn default() -> Self {
        Vec::new().into()
    }
}

/// Where a value stands: what comes before it, and what stands there if there is none.
#[derive(Debug, Default)]
pub(super) struct ValueFraming {
    /// A comma and a JSON key, an Avro union's index, or a Protobuf tag.
    pub prefix: Snippet,
    /// In the place of both the prefix and the value.
    pub null: Option<Snippet>,
    /// Whether it may be left out.
    pub optional: bool,
    /// Whether a value whose bytes are all zero is left out, as Protobuf does with its defaults.
    pub sparse: bool,
}

impl ValueFraming {
    /// Writes the prefix before it is known that a value follows. Gives where it starts.
    #[inline(always)]
    pub fn begin(&self, out: &mut OutputBuffer) -> usize {
        let start = out.bytes.len();
        out.put(&self.prefix);
        start
    }

    /// Tells whether anything stands in the spot.
    #[inline(always)]
    pub fn end(
        &self,
        out: &mut OutputBuffer,
        start: usize,
        wrote: WriteOutcome,
    ) -> RecordResult<bool> {
        if wrote != WriteOutcome::Value {
            return self.end_without_value(out, start, wrote);
        }
        if self.sparse && out.bytes[start + self.prefix.length..].iter().all(|&byte| byte == 0) {
            out.bytes.truncate(start);
        }
        Ok(true)
    }

    /// All that stands in the spot for a known value or for none, unless that is an error.
    pub fn filled(&self, value: Option<&Snippet>, wrote: WriteOutcome) -> Option<Snippet> {
        let mut out = OutputBuffer::default();
        let start = self.begin(&mut out);
        value.into_iter().for_each(|value| out.put(value));
        self.end(&mut out, start, wrote).ok().map(|_| out.bytes.into())
    }

    fn end_without_value(
        &self,
        out: &mut OutputBuffer,
        start: usize,
        wrote: WriteOutcome,
    ) -> RecordResult<bool> {
        out.bytes.truncate(start);
        match (&self.null, wrote) {
            (_, WriteOutcome::LeftOut) => Ok(false),
            (None, _) | (_, WriteOutcome::Absent) if self.optional => Ok(false),
            (Some(null), _) => {
                out.put(null);
                Ok(true)
            }
            (None, _) => Err(RecordError::plain("there is no value, and the target requires one")),
        }
    }
}

/// What goes around the members of a record, an array or a map.
#[derive(Clone, Copy, Debug)]
pub(super) enum Envelope {
    Bare,
    /// JSON's. Each member starts with a comma, and the opening bracket replaces the first.
    Brackets(u8, u8),
    /// Avro's: one block with its count, and then an empty one.
    Counted,
    /// Protobuf's length.
    Delimited,
    /// Protobuf's end tag.
    Group(u64),
}

impl Envelope {
    #[inline(always)]
    pub fn open(self, out: &mut OutputBuffer) -> usize {
        let start = out.bytes.len();
        if let Self::Counted | Self::Delimited = self {
            out.bytes.push(0);
        }
        start
    }

    #[inline(always)]
    pub fn close(self, out: &mut OutputBuffer, start: usize, count: usize) {
        let bytes = &mut out.bytes;
        match self {
            Self::Bare => {}
            Self::Brackets(open, close) => {
                match bytes.get_mut(start) {
                    Some(comma) => *comma = open,
                    None => bytes.push(open),
                }
                bytes.push(close);
            }
            Self::Counted if count == 0 => {}
            Self::Counted => {
                patch_varint(bytes, start, zigzag(count as i64));
                bytes.push(0);
            }
            Self::Delimited => {
                let length = bytes.len() - start - 1;
                patch_varint(bytes, start, length as u64);
            }
            Self::Group(end_tag) => push_varint(bytes, end_tag),
        }
    }
}
