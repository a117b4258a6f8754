//! What `transform` converts from and to, and by which mapping.

use std::sync::Arc;

use anyhow::{Context, ensure};
use compound_dataflow::{AvroCodec, Plan, RecordFormat, SchemaId, Stream};
use compound_schema::Model;

use crate::choices::{avro_codec, record_format};
use crate::cli::conversion_schema::ConversionSchema;
use crate::cli::mapping_source::MappingSource;
use crate::cli::schema_source::SchemaSource;

#[derive(clap::Args)]
pub struct Conversion {
    /// The schema that the records have [default for confluent input: the one that each names]
    #[arg(long, value_name = "SCHEMA")]
    source: Option<String>,
    /// The schema that they are to have
    #[arg(long, value_name = "SCHEMA", required = true)]
    target: Option<String>,
    #[command(flatten)]
    pub mapping: MappingSource,
    /// How the input is written
    #[arg(long, value_name = "FORMAT", default_value = "json", value_parser = record_format())]
    pub from: RecordFormat,
    /// How to write the output
    #[arg(long, value_name = "FORMAT", default_value = "json", value_parser = record_format())]
    pub to: RecordFormat,
    /// How to compress avro output
    #[arg(long, value_name = "CODEC", default_value = "null", value_parser = avro_codec())]
    avro_codec: AvroCodec,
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

impl Conversion {
    /// Also gives the source, unless each message names its own.
    pub fn stream(&self) -> anyhow::Result<(Stream, Option<Arc<Model>>)> {
        let (source, target) = self.ends()?;
        let stream = match &source {
            Some(source) => {
                let steps = self.mapping.steps(&self.schemas, source, &target)?;
                source.stream(Plan::chain(&steps, self.from, self.to)?)
            }
            None => {
                let subject = self.mapping.subject(None, &target)?;
                let resolver = target.resolver(self.schemas.remote.client()?, &subject, self.to);
                Stream::mixed(Arc::new(resolver.build()?), target.side.model.clone(), self.to)
            }
        };
        Ok((self.framed(stream, &target)?, source.map(|source| source.side.model)))
    }

    /// The source, unless each message names its own, and the target.
    pub fn ends(&self) -> anyhow::Result<(Option<ConversionSchema>, ConversionSchema)> {
        let load = |argument, id| ConversionSchema::load(&self.schemas, argument, id);
        let source = self.source.as_deref().map(|it| load(it, self.source_id)).transpose()?;
        let target = load(self.target.as_deref().context("give --target")?, self.target_id)?;
        ensure!(
            source.is_some() || self.from == RecordFormat::Confluent,
            "give --source; only confluent input names its own schema"
        );
        Ok((source, target))
    }

    /// Gives the stream what its output needs to know of the target.
    pub fn framed(&self, stream: Stream, target: &ConversionSchema) -> anyhow::Result<Stream> {
        Ok(match self.to {
            RecordFormat::Avro => stream.avro_target(&target.side.schema, self.avro_codec),
            RecordFormat::Confluent => {
                stream.confluent_target(target.target_id()?, &target.side.indexes())
            }
            _ => stream,
        })
    }
}
