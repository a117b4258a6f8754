//! Converts a batch into parts of the output file.

use std::io;

use super::chunk::{ChunkWriter, DeliverChunk};
use super::messages::{ExpectedSchema, MessageConverter, MessageError};
use super::split::{Batch, BatchItem, Preamble};
use super::{BadRecord, Position, Stream, StreamError, StreamSource};
use crate::delimited::corrupt;
use crate::{AvroCodec, RecordError, RecordFormat, Runner, SchemaId};

pub(super) struct Worker {
    input: BatchInput,
    parts: ChunkWriter,
}

/// What an entry of a batch is, and what converts it.
enum BatchInput {
    Records(Runner),
    Blocks { runner: Runner, codec: AvroCodec, inflated: Vec<u8> },
    Messages(Runner, ExpectedSchema),
    MixedMessages(Box<dyn MessageConverter>),
}

impl Worker {
    pub fn new(stream: &Stream, preamble: &Preamble, skips: bool) -> Result<Self, StreamError> {
        let mut container = None;
        let input = match (&stream.source, preamble) {
            (StreamSource::Mixed(messages), _) => BatchInput::MixedMessages(messages.fork()),
            (StreamSource::One(plan), Preamble::Columns(row)) => {
                let mut runner = plan.runner();
                runner.read_header(row).map_err(|error| StreamError::Header(corrupt(error)))?;
                BatchInput::Records(runner)
            }
            (StreamSource::One(plan), Preamble::Container(header)) => {
                container = Some(header.clone());
                BatchInput::Blocks {
                    runner: plan.runner(),
                    codec: header.codec,
                    inflated: Vec::new(),
                }
            }
            (StreamSource::One(plan), _) if plan.0.from.format == RecordFormat::Confluent => {
                let (format, indexes) = (plan.0.shapes.model.format, stream.source_indexes.clone());
                BatchInput::Messages(plan.runner(), ExpectedSchema { format, indexes })
            }
            (StreamSource::One(plan), Preamble::None) => BatchInput::Records(plan.runner()),
        };
        Ok(Self { input, parts: ChunkWriter::new(stream, container, skips)? })
    }

    /// Delivers all that comes before a failure.
    pub fn convert(
        &mut self,
        batch: &mut Batch,
        deliver: &mut DeliverChunk<'_>,
    ) -> Result<(), StreamError> {
        let outcome = batch.entries.iter().try_for_each(|entry| {
            self.entry(&batch.bytes[entry.range.clone()], entry, batch.id, deliver)
        });
        let outcome = outcome.and(batch.failure.take().map_or(Ok(()), Err));
        self.parts.flush(outcome.is_ok(), deliver).and(outcome)
    }

    #[inline]
    fn entry(
        &mut self,
        bytes: &[u8],
        entry: &BatchItem,
        id: Option<SchemaId>,
        deliver: &mut DeliverChunk<'_>,
    ) -> Result<(), StreamError> {
        let (parts, position) = (&mut self.parts, entry.position);
        let converted = match &mut self.input {
            BatchInput::Blocks { runner, codec, inflated } => {
                let records =
                    codec.decompress(bytes, inflated).map_err(|error| broken(position, error))?;
                return block(runner, records, entry, parts, deliver);
            }
            _ if entry.count == 0 && parts.write_tombstone() => Ok(()),
            _ if entry.count == 0 => {
                Err(RecordError::plain("it is a tombstone, which the output cannot hold").into())
            }
            BatchInput::Records(runner) => parts.write(|out| Ok(runner.convert(bytes, out)?)),
            BatchInput::Messages(runner, expected) => {
                parts.write(|out| Ok(runner.convert(expected.payload(bytes, id)?, out)?))
            }
            BatchInput::MixedMessages(messages) => parts.write(|out| messages.convert(bytes, out)),
        };
        match converted {
            Ok(()) => {}
            Err(MessageError::Bad(error)) => {
                parts.reject((entry.count > 0).then_some(bytes), BadRecord { position, error })?
            }
            Err(MessageError::Stuck(cause)) => {
                return Err(broken(position, io::Error::other(cause)));
            }
        }
        parts.flush_if_full(deliver)
    }
}

fn block(
    runner: &mut Runner,
    mut block: &[u8],
    entry: &BatchItem,
    parts: &mut ChunkWriter,
    deliver: &mut DeliverChunk<'_>,
) -> Result<(), StreamError> {
    for index in 0..entry.count {
        let length = match parts.write(|out| runner.convert_first(block, out)) {
            Ok(length) => length,
            Err(error) => {
                let bad = BadRecord { position: entry.position.after(index), error };
                // Records have no length, so nothing after one that cannot be passed over can be found.
                let Ok(length) = runner.measure_first(block) else {
                    return Err(broken(bad.position, corrupt(bad.error)));
                };
                parts.reject(Some(&block[..length]), bad)?;
                length
            }
        };
        block = &block[length..];
        parts.flush_if_full(deliver)?;
    }
    if !block.is_empty() {
        let cause =
            format!("its block has {} bytes more than its {} records", block.len(), entry.count);
        return Err(broken(entry.position, corrupt(cause)));
    }
    Ok(())
}

fn broken(position: Position, error: io::Error) -> StreamError {
    StreamError::Input { position, error }
}
