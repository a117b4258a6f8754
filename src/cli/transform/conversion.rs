//! What `transform` converts from and to, and by which mapping.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use compound_dataflow::{RecordFormat, SchemaId, Stream};
use compound_detect::{Inference, ReadOptions};

use crate::choices::{FileFormat, input_format};
use crate::cli::conversion_schema::ConversionSchema;
use crate::cli::data_file;
use crate::cli::destination::{Destination, NamedFile};
use crate::cli::mapping_source::MappingSource;
use crate::cli::record_source::{RecordSource, load_schema};
use crate::cli::schema_source::SchemaSource;

#[derive(clap::Args)]
pub struct Conversion {
    /// The schema that the records have, or a data file that stands for it [default for confluent input: the one that each names]
    #[arg(long, value_name = "SCHEMA")]
    source: Option<String>,
    /// The schema that they are to have, or a data file that stands for it
    #[arg(long, value_name = "SCHEMA", required = true)]
    target: Option<String>,
    #[command(flatten)]
    pub mapping: MappingSource,
    /// How the input is written [default: as its name says, or else json]
    #[arg(long, value_name = "FORMAT", value_parser = input_format())]
    pub from: Option<RecordFormat>,
    #[command(flatten)]
    pub destination: Destination,
    /// The id or GUID that confluent input must have [default: the source's, or for a file that of
    /// the first message]
    #[arg(long, value_name = "ID", requires = "source")]
    source_id: Option<SchemaId>,
    /// The id or GUID to frame confluent output with [default: the target's]
    #[arg(long, value_name = "ID")]
    target_id: Option<SchemaId>,
    #[command(flatten)]
    pub schemas: SchemaSource,
}

pub struct Ends {
    /// `None` where each message names its own.
    pub source: Option<ConversionSchema>,
    /// The data file that stands for the source.
    pub data: Option<Inference>,
    pub target: ConversionSchema,
    /// The one that stands for the target.
    pub target_data: Option<Inference>,
}

impl Conversion {
    /// Also gives the records that the stream is to read.
    pub fn stream(
        &self,
        file: Option<&Path>,
        reading: &ReadOptions,
    ) -> anyhow::Result<(Stream, RecordSource)> {
        let Ends { source, data, target, target_data } = self.ends(reading)?;
        let records = RecordSource::new(file, self.from, source.as_ref(), data)?;
        let stream = match &source {
            Some(source) => {
                let mut steps = Vec::from_iter(records.first_step()?);
                steps.extend(self.mapping.steps(&self.schemas, source, &target)?);
                source.stream(self.destination.plan(steps, records.format)?)
            }
            None => {
                let (subject, to) =
                    (self.mapping.subject(None, &target)?, self.destination.records()?);
                let resolver = target.resolver(self.schemas.remote.client()?, &subject, to);
                let resolver = resolver.times_as_text(self.destination.times_as_text()?);
                Stream::mixed(Arc::new(resolver.build()?), target.side.model.clone(), to)
            }
        };
        let stream = match target_data.filter(|_| self.destination.has_columns()) {
            Some(data) => stream.gathered_as(data.with_decimals(&target.side.model).into()),
            None => stream,
        };
        Ok((self.framed(stream, &target)?, records))
    }

    /// The files that are read, each with its part in the conversion.
    pub fn files<'a>(&'a self, input: &'a Path) -> [NamedFile<'a>; 4] {
        [
            ("input", Some(input)),
            ("source", self.source.as_deref().map(Path::new)),
            ("target", self.target.as_deref().map(Path::new)),
            ("mapping", self.mapping.file()),
        ]
    }

    /// For a topic, which is converted in its own encoding, as its consumers do.
    pub fn read_messages(&mut self) {
        self.from = Some(RecordFormat::Confluent);
        self.destination.to = Some(FileFormat::Records(RecordFormat::Confluent));
    }

    pub fn ends(&self, reading: &ReadOptions) -> anyhow::Result<Ends> {
        let load = |argument, id, reading: &_| load_schema(argument, id, &self.schemas, reading);
        let source =
            self.source.as_deref().map(|it| load(it, self.source_id, reading)).transpose()?;
        let target = self.target.as_deref().context("give --target")?;
        let (target, target_data) =
            load(target, self.target_id, &reading.for_target()).map_err(data_file::in_target)?;
        ensure!(
            source.is_some() || self.from == Some(RecordFormat::Confluent),
            "give --source; only confluent input names its own schema"
        );
        let (source, data) = source.unzip();
        Ok(Ends { source, data: data.flatten(), target, target_data })
    }

    /// Gives the stream what its output needs to know of the target.
    pub fn framed(&self, stream: Stream, target: &ConversionSchema) -> anyhow::Result<Stream> {
        match self.destination.format()? {
            FileFormat::Records(RecordFormat::Confluent) => {
                Ok(stream.confluent_target(target.target_id()?, &target.side.indexes()))
            }
            _ => self.destination.prepare(stream, &target.side.schema),
        }
    }
}
