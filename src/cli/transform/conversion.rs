//! What `transform` converts from and to, and by which mapping.

use std::sync::Arc;

use anyhow::bail;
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
    #[arg(long, value_name = "SCHEMA")]
    target: String,
    #[command(flatten)]
    mapping: MappingSource,
    /// How the input is written
    #[arg(long, value_name = "FORMAT", default_value = "json", value_parser = record_format())]
    pub from: RecordFormat,
    /// How to write the output
    #[arg(long, value_name = "FORMAT", default_value = "json", value_parser = record_format())]
    to: RecordFormat,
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
    schemas: SchemaSource,
}

impl Conversion {
    /// Also gives the source, unless each message names its own.
    pub fn stream(&self) -> anyhow::Result<(Stream, Option<Arc<Model>>)> {
        let load = |argument| ConversionSchema::load(&self.schemas, argument, self.source_id);
        let source = self.source.as_deref().map(load).transpose()?;
        let target = ConversionSchema::load(&self.schemas, &self.target, self.target_id)?;
        let stream = match &source {
            Some(source) => {
                let steps = self.mapping.steps(&self.schemas, source, &target)?;
                Stream::new(Plan::chain(&steps, self.from, self.to)?)
                    .confluent_source(source.id, &source.side.indexes())
            }
            None if self.from == RecordFormat::Confluent => {
                let subject = self.mapping.subject(None, &target)?;
                let resolver = target.resolver(self.schemas.remote.client()?, &subject, self.to);
                Stream::mixed(Arc::new(resolver.build()?), target.side.model.clone(), self.to)
            }
            None => bail!("give --source; only confluent input names its own schema"),
        };
        let stream = match self.to {
            RecordFormat::Avro => stream.avro_target(&target.side.schema, self.avro_codec),
            RecordFormat::Confluent => {
                stream.confluent_target(target.target_id()?, &target.side.indexes())
            }
            _ => stream,
        };
        Ok((stream, source.map(|source| source.side.model)))
    }
}
