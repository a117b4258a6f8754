//! Gathers results and rejects into parts of their files.

use super::split::{BATCH_BYTES, NO_MESSAGE};
use super::{BadRecord, RecordGatherer, Stream, StreamError};
use crate::binary::patch_varint;
use crate::container::ContainerHeader;
use crate::{RecordError, RecordFormat};

/// A batch goes out in several parts if it grows past these, as a compressed block may.
const PART_BYTES: usize = 2 * BATCH_BYTES;
const PART_BAD_RECORDS: usize = 256;

#[derive(Default)]
pub(super) struct OutputChunk {
    pub output: Vec<u8>,
    pub converted: u64,
    pub tombstones: u64,
    /// The bad records, in the input's format.
    pub rejects: Vec<u8>,
    pub bad: Vec<BadRecord>,
    pub ends_batch: bool,
}

/// Takes a finished part, and leaves an empty one.
pub(super) type DeliverChunk<'a> = dyn FnMut(&mut OutputChunk) -> Result<(), StreamError> + 'a;

pub(super) struct ChunkWriter {
    output: FileFraming,
    /// Before each result, in Confluent output.
    prefix: Option<Vec<u8>>,
    /// `None` if a bad record stops the stream.
    rejects: Option<FileFraming>,
    omits_tombstones: bool,
    gatherer: Option<Box<dyn RecordGatherer>>,
    part: OutputChunk,
}

struct FileFraming {
    format: RecordFormat,
    container: Option<ContainerHeader>,
}

impl ChunkWriter {
    /// `container` is the header of the input, if that is an Avro file.
    pub fn new(
        stream: &Stream,
        container: Option<ContainerHeader>,
        skips: bool,
    ) -> Result<Self, StreamError> {
        let gatherer = stream.gatherer.map(|new| new(&stream.target)).transpose();
        Ok(Self {
            gatherer: gatherer.map_err(|error| StreamError::Setup(error.to_string()))?,
            output: FileFraming { format: stream.to, container: stream.container.clone() },
            prefix: stream.target_prefix.clone(),
            rejects: skips.then_some(FileFraming { format: stream.input_format(), container }),
            omits_tombstones: stream.omits_tombstones,
            part: OutputChunk::default(),
        })
    }

    #[inline]
    pub fn write<T, E: From<RecordError>>(
        &mut self,
        convert: impl FnOnce(&mut Vec<u8>) -> Result<T, E>,
    ) -> Result<T, E> {
        let outcome = delimit(self.output.format, &mut self.part.output, |out| {
            if let Some(prefix) = &self.prefix {
                out.extend(prefix);
            }
            let start = out.len();
            let written = convert(out)?;
            if let Some(gatherer) = &mut self.gatherer {
                gatherer.push(&out[start..])?;
            }
            Ok(written)
        });
        self.part.converted += u64::from(outcome.is_ok());
        outcome
    }

    /// False if it is a bad record.
    pub fn write_tombstone(&mut self) -> bool {
        let is_held = self.output.format.holds_tombstones() && self.gatherer.is_none();
        if is_held {
            self.part.output.extend(tombstone(self.output.format));
        }
        let passes = is_held || self.omits_tombstones;
        self.part.tombstones += u64::from(passes);
        passes
    }

    #[cold]
    pub fn reject(&mut self, record: Option<&[u8]>, bad: BadRecord) -> Result<(), StreamError> {
        let Some(rejects) = &self.rejects else { return Err(StreamError::Record(bad)) };
        self.part.bad.push(bad);
        let Some(record) = record else {
            self.part.rejects.extend(tombstone(rejects.format));
            return Ok(());
        };
        delimit(rejects.format, &mut self.part.rejects, |out| {
            out.extend(record);
            // Or the row's own carriage return would be read as part of the line break.
            if rejects.format == RecordFormat::Csv && record.ends_with(b"\r") {
                out.push(b'\r');
            }
            Ok(())
        })
    }

    #[inline]
    pub fn flush_if_full(&mut self, deliver: &mut DeliverChunk<'_>) -> Result<(), StreamError> {
        let part = &self.part;
        let is_full = part.output.len() + part.rejects.len() >= PART_BYTES
            || part.bad.len() >= PART_BAD_RECORDS;
        if is_full { self.flush(false, deliver) } else { Ok(()) }
    }

    pub fn flush(
        &mut self,
        ends_batch: bool,
        deliver: &mut DeliverChunk<'_>,
    ) -> Result<(), StreamError> {
        let part = &mut self.part;
        part.ends_batch = ends_batch;
        if let Some(gatherer) = self.gatherer.as_mut().filter(|_| part.converted > 0) {
            part.output.clear();
            gatherer.write_all(&mut part.output).map_err(StreamError::Output)?;
        }
        self.output.seal(&mut part.output, part.converted).map_err(StreamError::Output)?;
        if let Some(rejects) = &self.rejects {
            rejects.seal(&mut part.rejects, part.bad.len() as u64).map_err(StreamError::Rejects)?;
        }
        let delivered = deliver(part);
        part.output.clear();
        part.rejects.clear();
        part.bad.clear();
        (part.converted, part.tombstones) = (0, 0);
        delivered
    }
}

impl FileFraming {
    fn seal(&self, records: &mut Vec<u8>, count: u64) -> std::io::Result<()> {
        match &self.container {
            Some(container) if count > 0 => container.seal(records, count),
            _ => Ok(()),
        }
    }
}

/// Nothing for a format that cannot hold one.
fn tombstone(format: RecordFormat) -> &'static [u8] {
    match format {
        RecordFormat::Confluent => &NO_MESSAGE,
        _ if format.holds_tombstones() => b"null\n",
        _ => &[],
    }
}

/// Puts around a record what sets it apart in a file. An error leaves `out` as it was.
#[inline]
fn delimit<T, E>(
    format: RecordFormat,
    out: &mut Vec<u8>,
    write: impl FnOnce(&mut Vec<u8>) -> Result<T, E>,
) -> Result<T, E> {
    let start = out.len();
    match format {
        RecordFormat::Protobuf => out.push(0),
        RecordFormat::Confluent => out.extend([0; 4]),
        _ => {}
    }
    let body = out.len();
    let written = write(out).inspect_err(|_| out.truncate(start))?;
    let length = out.len() - body;
    match format {
        RecordFormat::Protobuf => patch_varint(out, start, length as u64),
        RecordFormat::Confluent => out[start..body].copy_from_slice(&(length as u32).to_be_bytes()),
        RecordFormat::Avro => {}
        _ => out.push(b'\n'),
    }
    Ok(written)
}
