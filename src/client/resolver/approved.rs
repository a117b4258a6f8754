//! Fetches the approved mapping from a writer's schema to a reader's, and checks it.

use std::sync::Arc;

use reqwest::header::{ETAG, HeaderValue, IF_NONE_MATCH};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{ResolveError, Result};
use crate::client::{Client, ClientError, SchemaFetcher};
use crate::dataflow::{RecordError, SchemaId, TrainedModel};
use crate::schema::{Format, Model, Parsed, Schema};
use crate::stl::{Checked, Environment, Mapping};

const SUBJECT_NOT_FOUND: u64 = 40401;
const VERSION_NOT_FOUND: u64 = 40402;
const SCHEMA_NOT_FOUND: u64 = 40403;
const NOT_APPROVED: u64 = 40461;
const READER_NOT_FOUND: u64 = 40462;

/// The mappings that lead to one reader of a subject.
pub(crate) struct MappingFetcher {
    pub client: Client,
    pub subject: String,
    pub reader: MessageSchema,
}

/// A schema, and for Protobuf one of its messages.
#[derive(Clone)]
pub(crate) struct MessageSchema {
    pub schema: Arc<Schema>,
    pub model: Arc<Model>,
}

pub(crate) struct FetchedMapping {
    /// Several if the way leads through other versions.
    pub steps: Vec<Checked>,
    pub etag: Option<HeaderValue>,
}

#[derive(Deserialize)]
struct MappingReply {
    steps: Vec<StepReply>,
    #[serde(default)]
    libraries: Vec<LibraryReply>,
    #[serde(default)]
    models: Vec<PinnedModel>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StepReply {
    stl: String,
    /// `None` for the reader.
    target_id: Option<u32>,
    target_message: Option<String>,
}

#[derive(Deserialize)]
struct LibraryReply {
    name: String,
    version: u32,
    stl: String,
}

#[derive(Deserialize)]
struct PinnedModel {
    model: Box<RawValue>,
}

impl MappingFetcher {
    pub async fn schema(&self, id: SchemaId) -> Result<Arc<Schema>> {
        let kind = match id {
            SchemaId::Guid(_) => "guids",
            SchemaId::Number(id) if i32::try_from(id).is_ok() => "ids",
            // No route takes it, so the answer would not tell it from an outage.
            SchemaId::Number(_) => {
                return Err(ResolveError::UnknownWriter(format!("no schema has the id {id}")));
            }
        };
        // The subject gives the context that the id is in.
        let (segments, query) = (["schemas", kind, &id.to_string()], [("subject", &*self.subject)]);
        let fetched = SchemaFetcher::new(self.client.clone()).fetch(&segments, &query).await;
        Ok(fetched.map_err(classify)?.schema)
    }

    /// `None` if the mapping with `etag` still stands.
    pub async fn fetch(
        &self,
        id: SchemaId,
        writer: &MessageSchema,
        etag: Option<&HeaderValue>,
    ) -> Result<Option<FetchedMapping>> {
        let segments = ["api", "v1", "subjects", &self.subject, "resolve"];
        let mut request = (self.client.request(Method::GET, &segments))
            .query(&[
                ("writer", id.to_string()),
                ("reader", self.reader.schema.fingerprint().to_string()),
            ])
            .query(&[
                ("writerMessage", writer.message()),
                ("readerMessage", self.reader.message()),
            ]);
        if let Some(etag) = etag {
            request = request.header(IF_NONE_MATCH, etag);
        }
        let response = self.client.send(request).await.map_err(classify)?;
        if response.status() == StatusCode::NOT_MODIFIED {
            return Ok(None);
        }
        let etag = response.headers().get(ETAG).cloned();
        let steps = self.check(self.client.json(response).await?, writer).await?;
        Ok(Some(FetchedMapping { steps, etag }))
    }

    async fn check(&self, answer: MappingReply, writer: &MessageSchema) -> Result<Vec<Checked>> {
        let environment = answer.environment()?;
        let (mut steps, mut source) = (Vec::new(), writer.model.clone());
        for step in answer.steps {
            let target = match step.target_id {
                Some(id) => {
                    // The message is not at fault if a version on the way is not found.
                    let schema = self.schema(SchemaId::Number(id)).await.map_err(|error| {
                        if error.is_bad_message() { cannot_run(error) } else { error }
                    })?;
                    MessageSchema::named(schema, step.target_message.as_deref())?.model
                }
                None => self.reader.model.clone(),
            };
            let checked =
                Mapping::parse(&step.stl).and_then(|it| it.check(&source, &target, &environment));
            steps.push(checked.map_err(cannot_run)?);
            source = target;
        }
        Ok(steps)
    }
}

impl MappingReply {
    fn environment(&self) -> Result<Environment> {
        let mut environment = Environment::default();
        for LibraryReply { name, version, stl } in &self.libraries {
            let added =
                Mapping::parse(stl).and_then(|it| environment.add_library(name, *version, &it));
            added.map_err(cannot_run)?;
        }
        for pinned in &self.models {
            TrainedModel::parse(pinned.model.get()).map_err(cannot_run)?.add_to(&mut environment);
        }
        Ok(environment)
    }
}

impl MessageSchema {
    /// With no name, the first message.
    pub fn named(schema: Arc<Schema>, message: Option<&str>) -> Result<Self> {
        let indexes = match (message, schema.parsed()) {
            (None, _) => Some(vec![0]),
            (Some(name), Parsed::Protobuf(file)) => {
                file.messages().into_iter().find(|(it, _)| *it == name).map(|(_, indexes)| indexes)
            }
            (Some(_), _) => None,
        };
        let absent = || format!("the schema has no message `{}`", message.unwrap_or_default());
        let model = schema.message_model(&indexes.ok_or_else(|| ResolveError::Unusable(absent()))?);
        Ok(Self { model: model.map_err(ResolveError::unusable)?, schema })
    }

    /// `indexes` come from a message, which is at fault if there is nothing at them.
    pub fn at(schema: Arc<Schema>, indexes: &[usize]) -> Result<Self> {
        let model = schema.message_model(indexes).map_err(RecordError::new)?;
        Ok(Self { schema, model })
    }

    /// The full name of a Protobuf message.
    pub fn message(&self) -> Option<&str> {
        (self.schema.format() == Format::Protobuf).then_some(&self.model.name)
    }

    /// Where a Protobuf message is in its file. Other formats have no indexes.
    pub fn indexes(&self) -> Vec<usize> {
        let Parsed::Protobuf(file) = self.schema.parsed() else { return Vec::new() };
        let found = file.messages().into_iter().find(|(name, _)| *name == self.model.name);
        found.map(|(_, indexes)| indexes).unwrap_or_default()
    }
}

/// Only the registry's own codes count: a bare 404 may be a proxy's, while the registry is away.
fn classify(error: ClientError) -> ResolveError {
    let Some(refusal) = error.refusal() else { return error.into() };
    let message = refusal.message.clone();
    match refusal.body["error_code"].as_u64() {
        Some(VERSION_NOT_FOUND | SCHEMA_NOT_FOUND) => ResolveError::UnknownWriter(message),
        Some(NOT_APPROVED) => ResolveError::NotApproved(message),
        Some(SUBJECT_NOT_FOUND | READER_NOT_FOUND) => ResolveError::Unusable(message),
        _ => error.into(),
    }
}

fn cannot_run(cause: impl std::fmt::Display) -> ResolveError {
    ResolveError::Unusable(format!("cannot run the approved mapping: {cause}"))
}
