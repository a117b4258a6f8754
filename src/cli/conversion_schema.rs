//! A schema that records are converted from or to, with what the registry knows of it.

use anyhow::Context;
use compound_client::{Client, Resolver, ResolverBuilder};
use compound_converter::MessageSchema;
use compound_dataflow::{Plan, RecordFormat, SchemaId, Stream};

use super::schema_source::SchemaSource;

pub struct ConversionSchema {
    pub side: MessageSchema,
    /// `None` for a file.
    pub subject: Option<String>,
    pub id: Option<SchemaId>,
}

impl ConversionSchema {
    /// `id` takes the place of the registered one.
    pub fn load(
        schemas: &SchemaSource,
        argument: &str,
        id: Option<SchemaId>,
    ) -> anyhow::Result<Self> {
        let side =
            MessageSchema { schema: schemas.schema(argument)?, model: schemas.model(argument)? };
        let Some(registered) = schemas.registered(argument)? else {
            return Ok(Self { side, subject: None, id });
        };
        let subject = argument.rsplit_once('@').map(|(subject, _)| subject.to_owned());
        let id = id.or(registered.id.map(|id| SchemaId::Number(id.cast_unsigned())));
        Ok(Self { side, subject, id })
    }

    pub fn target_id(&self) -> anyhow::Result<SchemaId> {
        self.id.context("confluent output needs --target SUBJECT@VERSION, or --target-id")
    }

    /// For a `plan` that reads this schema.
    pub fn stream(&self, plan: Plan) -> Stream {
        Stream::new(plan).confluent_source(self.id, &self.side.indexes())
    }

    /// For a consumer that reads `subject` with this schema.
    pub fn resolver(&self, client: Client, subject: &str, to: RecordFormat) -> ResolverBuilder {
        let builder = Resolver::builder(client, subject, self.side.schema.clone());
        // A command is no running consumer, unless it gives itself a name.
        let builder = builder.format(to).unlisted();
        match self.side.message() {
            Some(name) => builder.message(name),
            None => builder,
        }
    }
}
