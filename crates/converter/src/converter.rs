//! Converts one message at a time, on one thread.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::Arc;

use compound_dataflow::{Frame, Plan, RecordError, Runner, SchemaId};
use compound_schema::Format;
use foldhash::HashMap;

use crate::{BundleRequest, Bundles, Conversion, ConvertError, MessageSchema};

/// It keeps its buffers from message to message, so make one for each thread and reuse it.
pub struct Converter {
    bundles: Arc<Bundles>,
    writers: HashMap<SchemaId, Ready>,
    /// By a Protobuf writer's id and message indexes. One map with empty indexes for the other
    /// formats would be slow: `memcmp` takes a microcode assist on an empty vector's pointer.
    messages: HashMap<(SchemaId, Vec<usize>), Ready>,
}

struct Ready {
    conversion: Arc<Conversion>,
    runner: Option<Runner>,
}

#[derive(Debug)]
pub enum Interruption {
    /// Make the request, hand the reply to [`Bundles::accept`], and convert the message again.
    Needs(Box<BundleRequest>),
    Failed(ConvertError),
}

impl Converter {
    pub fn new(bundles: Arc<Bundles>) -> Self {
        Self { bundles, writers: HashMap::default(), messages: HashMap::default() }
    }

    pub fn bundles(&self) -> &Arc<Bundles> {
        &self.bundles
    }

    /// Appends the message's record, with no framing, to `out`, which an error leaves as it was.
    ///
    /// `header` is as for [`Frame::parse`]. A record that [passes](Conversion::passes) is appended
    /// as it is, unread.
    pub fn convert(
        &mut self,
        message: &[u8],
        header: Option<&[u8]>,
        out: &mut Vec<u8>,
    ) -> Result<&Arc<Conversion>, Interruption> {
        let frame = Frame::parse(message, header)?;
        let id = frame.id();
        let mut found = ready(&mut self.writers, id, |_| self.bundles.conversion(id, None))?;
        let format = found.conversion.writer.schema.format();
        let (indexes, payload) = frame.contents(format)?;
        if format == Format::Protobuf {
            let schema = &found.conversion.writer.schema;
            found = ready(&mut self.messages, (id, indexes), |(_, indexes)| {
                let writer = MessageSchema::at(schema.clone(), indexes)?;
                self.bundles.conversion(id, writer.message())
            })?;
        }
        match &mut found.runner {
            Some(runner) => runner.convert(payload, out)?,
            None => out.extend_from_slice(payload),
        }
        Ok(&found.conversion)
    }
}

#[inline]
fn ready<K: Hash + Eq>(
    known: &mut HashMap<K, Ready>,
    key: K,
    look_up: impl FnOnce(&K) -> Result<Arc<Conversion>, Interruption>,
) -> Result<&mut Ready, Interruption> {
    let entry = match known.entry(key) {
        Entry::Occupied(own) if !own.get().conversion.is_withdrawn() => return Ok(own.into_mut()),
        entry => entry,
    };
    let conversion = look_up(entry.key())?;
    let runner = conversion.plan.as_ref().map(Plan::runner);
    Ok(entry.insert_entry(Ready { conversion, runner }).into_mut())
}

impl Clone for Converter {
    fn clone(&self) -> Self {
        Self::new(self.bundles.clone())
    }
}

impl From<ConvertError> for Interruption {
    fn from(error: ConvertError) -> Self {
        Self::Failed(error)
    }
}

impl From<RecordError> for Interruption {
    fn from(error: RecordError) -> Self {
        Self::Failed(error.into())
    }
}
