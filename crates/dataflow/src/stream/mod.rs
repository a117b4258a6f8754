//! Runs a plan over a file, in constant memory and in order.

mod chunk;
mod error;
mod gather;
mod messages;
mod parallel;
mod split;
mod worker;

use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::sync::Arc;

use chunk::OutputChunk;
use compound_schema::model::Kind;
use compound_schema::{Model, Schema};
pub use error::{BadRecord, Position, StreamError};
pub use gather::{NewGatherer, RecordGatherer};
pub use messages::{MessageConverter, MessageError};
use split::{Batch, Preamble, Splitter};
use worker::Worker;

use super::container::{AvroCodec, ContainerHeader};
use super::read::ReadTree;
use super::write::column_names;
use super::{Plan, RecordFormat, SchemaId};

/// Converts whole files, laid out as [`RecordFormat`] describes. Text must be UTF-8. Each write
/// to the output holds whole records.
#[derive(Clone, Debug)]
#[must_use]
pub struct Stream {
    source: StreamSource,
    target: Arc<Model>,
    to: RecordFormat,
    threads: NonZeroUsize,
    source_id: Option<SchemaId>,
    source_indexes: Vec<usize>,
    /// For Confluent output.
    target_prefix: Option<Vec<u8>>,
    /// For Avro output.
    container: Option<ContainerHeader>,
    gatherer: Option<NewGatherer>,
    omits_tombstones: bool,
}

/// What became of the records of a file, bad ones aside.
#[derive(Clone, Copy, Debug, Default)]
pub struct StreamCounts {
    pub converted: u64,
    /// Written if the output [can hold them](RecordFormat::holds_tombstones), and else left out.
    pub tombstones: u64,
}

#[derive(Clone, Debug)]
enum StreamSource {
    One(Plan),
    Mixed(Arc<dyn MessageConverter>),
}

/// Where bad records go, in the input's format, and who hears of each.
pub struct RejectHandler<'a> {
    pub rejects: &'a mut dyn Write,
    pub report: &'a mut dyn FnMut(&BadRecord),
}

impl Stream {
    /// Avro output also needs [`Stream::avro_target`], and Confluent output [`Stream::confluent_target`].
    pub fn new(plan: Plan) -> Self {
        let (target, to) = (plan.last().target.clone(), plan.last().to.format);
        Self::of(StreamSource::One(plan), target, to)
    }

    /// For Confluent input of many schemas, which `messages` turns into records of `target`.
    pub fn mixed(
        messages: Arc<dyn MessageConverter>,
        target: Arc<Model>,
        to: RecordFormat,
    ) -> Self {
        Self::of(StreamSource::Mixed(messages), target, to)
    }

    fn of(source: StreamSource, target: Arc<Model>, to: RecordFormat) -> Self {
        Self {
            source,
            target,
            to,
            threads: NonZeroUsize::MIN,
            source_id: None,
            source_indexes: vec![0],
            target_prefix: None,
            container: None,
            gatherer: None,
            omits_tombstones: false,
        }
    }

    /// The default is 1, which starts no thread.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// What Confluent input must have been written with. By default that is the id of its first
    /// message, and for Protobuf the message at `[0]`.
    pub fn confluent_source(self, id: Option<SchemaId>, indexes: &[usize]) -> Self {
        Self { source_id: id, source_indexes: indexes.to_vec(), ..self }
    }

    /// What Confluent output needs: the target's id, and for Protobuf its message indexes.
    pub fn confluent_target(self, id: SchemaId, indexes: &[usize]) -> Self {
        let is_needed = self.to == RecordFormat::Confluent;
        Self { target_prefix: is_needed.then(|| id.prefix(indexes)), ..self }
    }

    /// What Avro output needs: the target schema, for the file's header.
    pub fn avro_target(self, schema: &Schema, codec: AvroCodec) -> Self {
        let is_needed = self.to == RecordFormat::Avro;
        Self {
            container: is_needed
                .then(|| ContainerHeader::new(schema.formatted_text("resolved"), codec)),
            ..self
        }
    }

    /// Makes gatherers read the results as `target`, which has to take them as they are encoded.
    pub fn gathered_as(self, target: Arc<Model>) -> Self {
        Self { target, ..self }
    }

    /// Hands the records of a plan for Confluent output to gatherers, and writes what they give.
    pub fn gathered_by(self, gatherer: NewGatherer) -> Self {
        Self { gatherer: Some(gatherer), ..self }
    }

    /// The schema of the records that it writes.
    pub fn target(&self) -> &Arc<Model> {
        &self.target
    }

    /// Stops at the first bad record, with all before it written. Tells how many were converted.
    pub fn run(
        &self,
        input: impl Read + Send + 'static,
        mut output: impl Write,
    ) -> Result<u64, StreamError> {
        self.convert(Box::new(input), &mut output, None).map(|it| it.converted + it.tombstones)
    }

    /// Goes on past bad records. They are reported in order, and written to `rejects` as a file of
    /// the input's format, which can be converted again. Tells how many were converted.
    pub fn run_skipping(
        &self,
        input: impl Read + Send + 'static,
        mut output: impl Write,
        mut rejects: impl Write,
        mut report: impl FnMut(&BadRecord),
    ) -> Result<u64, StreamError> {
        self.convert(
            Box::new(input),
            &mut output,
            Some(RejectHandler { rejects: &mut rejects, report: &mut report }),
        )
        .map(|it| it.converted + it.tombstones)
    }

    /// As [`Stream::run`], or with `skipping` as [`Stream::run_skipping`]. Those have no way to
    /// tell of a tombstone that the output cannot hold but as a bad record. This one counts it.
    pub fn run_counting(
        &self,
        input: impl Read + Send + 'static,
        mut output: impl Write,
        skipping: Option<RejectHandler<'_>>,
    ) -> Result<StreamCounts, StreamError> {
        Self { omits_tombstones: true, ..self.clone() }.convert(
            Box::new(input),
            &mut output,
            skipping,
        )
    }

    fn convert(
        &self,
        input: Box<dyn Read + Send>,
        output: &mut dyn Write,
        mut skipping: Option<RejectHandler<'_>>,
    ) -> Result<StreamCounts, StreamError> {
        let header = self.header()?;
        let mut splitter = Splitter::open(input, self.input_format(), self.source_id)?;
        splitter.null_is_tombstone = self.input_format().is_json() && !self.source_may_be_null();
        if let (Preamble::Container(container), StreamSource::One(plan)) =
            (&splitter.preamble, &self.source)
        {
            container.ensure_schema(&plan.0.shapes.model).map_err(StreamError::Header)?;
        }
        let workers = (0..self.threads.get())
            .map(|_| Worker::new(self, &splitter.preamble, skipping.is_some()));
        let mut workers: Vec<Worker> = workers.collect::<Result<_, _>>()?;

        put(output, &header).map_err(StreamError::Output)?;
        if let Some(RejectHandler { rejects, .. }) = &mut skipping {
            put(rejects, &splitter.preamble.bytes()).map_err(StreamError::Rejects)?;
        }
        let mut counts = StreamCounts::default();
        let mut deliver = |part: &mut OutputChunk| {
            if let Some(RejectHandler { rejects, report }) = &mut skipping {
                put(rejects, &part.rejects).map_err(StreamError::Rejects)?;
                part.bad.iter().for_each(report);
            }
            counts.converted += part.converted;
            counts.tombstones += part.tombstones;
            put(output, &part.output).map_err(StreamError::Output)
        };
        if let [worker] = &mut workers[..] {
            let (mut batch, mut more) = (Batch::default(), true);
            while more {
                more = splitter.fill(&mut batch);
                worker.convert(&mut batch, &mut deliver)?;
            }
        } else {
            parallel::run(splitter, workers, &mut deliver)?;
        }
        Ok(counts)
    }

    fn source_may_be_null(&self) -> bool {
        let StreamSource::One(plan) = &self.source else { return false };
        let shape = &plan.0.shapes[ReadTree::ROOT];
        let is_any = matches!(shape.ty.kind, Kind::Any | Kind::Null) || shape.special.is_some();
        shape.ty.nullable || shape.ty.is_implied || is_any
    }

    fn input_format(&self) -> RecordFormat {
        match &self.source {
            StreamSource::One(plan) => plan.0.from.format,
            StreamSource::Mixed(_) => RecordFormat::Confluent,
        }
    }

    fn header(&self) -> Result<Vec<u8>, StreamError> {
        let lacking = |what: &str| Err(StreamError::Setup(what.to_owned()));
        let preamble = match (self.to, &self.container) {
            _ if self.gatherer.is_some() => Preamble::None,
            (_, Some(container)) => Preamble::Container(container.clone()),
            (RecordFormat::Csv, _) => Preamble::Columns(column_names(&self.target)),
            (RecordFormat::Avro, None) => return lacking("avro output needs the target schema"),
            (RecordFormat::Confluent, _) if self.target_prefix.is_none() => {
                return lacking("confluent output needs the target's id");
            }
            _ => Preamble::None,
        };
        Ok(preamble.bytes())
    }
}

fn put(file: &mut dyn Write, bytes: &[u8]) -> std::io::Result<()> {
    file.write_all(bytes)?;
    file.flush()
}
