//! Fetches a registered schema with all that it refers to, and parses it.

use std::sync::Arc;

use compound_schema::{Format, Import, Schema, Strictness};
use foldhash::HashMap;
use serde::Deserialize;

use super::{Client, ClientError};

type Result<T> = std::result::Result<T, ClientError>;

/// Longer than any real chain, and ends one that a faulty registry has tied in a loop.
const MAX_CHAIN: usize = 100;

/// Remembers the versions that references name, so that each is fetched once.
pub struct SchemaFetcher {
    client: Client,
    referenced: HashMap<(String, i32), Arc<Schema>>,
}

#[derive(Clone)]
pub struct FetchedSchema {
    pub schema: Arc<Schema>,
    /// Confluent leaves out of a reply what the request named, and older ones more.
    pub id: Option<i32>,
    pub version: Option<i32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SchemaReply {
    schema: String,
    #[serde(default)]
    schema_type: Format,
    references: Option<Vec<ReferenceReply>>,
    subject: Option<String>,
    id: Option<i32>,
    version: Option<i32>,
}

#[derive(Deserialize)]
struct ReferenceReply {
    name: String,
    subject: String,
    version: i32,
}

impl SchemaFetcher {
    pub fn new(client: Client) -> Self {
        Self { client, referenced: HashMap::default() }
    }

    /// `version` is `latest` or a number, which may be a soft-deleted one since its records remain.
    pub async fn version(&mut self, subject: &str, version: &str) -> Result<FetchedSchema> {
        let query: &[_] = if version == "latest" { &[] } else { &[("deleted", "true")] };
        self.fetch(&["subjects", subject, "versions", version], query).await
    }

    /// The schema at any route that answers with one, such as `schemas/ids/7`.
    pub async fn fetch(
        &mut self,
        segments: &[&str],
        query: &[(&str, &str)],
    ) -> Result<FetchedSchema> {
        let body: SchemaReply = self.client.get(segments, query).await?;
        let (id, version) = (body.id, body.version);
        Ok(FetchedSchema { schema: self.parse(body, 0).await?, id, version })
    }

    async fn parse(&mut self, body: SchemaReply, depth: usize) -> Result<Arc<Schema>> {
        if depth > MAX_CHAIN {
            let fault = format!("the schema starts a chain of more than {MAX_CHAIN} references");
            return Err(ClientError::unusable(fault));
        }
        let mut imports = Vec::new();
        for ReferenceReply { name, subject, version } in body.references.unwrap_or_default() {
            let subject = in_context_of(body.subject.as_deref().unwrap_or_default(), subject);
            let schema = Box::pin(self.referenced((subject, version), depth)).await?;
            imports.push(Import { name, schema });
        }
        let parsed = Schema::parse_as(body.schema_type, &body.schema, imports, Strictness::Lenient);
        parsed.map(Arc::new).map_err(|error| {
            ClientError::unusable(format!("the registered schema does not parse: {error}"))
        })
    }

    async fn referenced(&mut self, key: (String, i32), depth: usize) -> Result<Arc<Schema>> {
        if let Some(schema) = self.referenced.get(&key) {
            return Ok(schema.clone());
        }
        let segments = ["subjects", &key.0, "versions", &key.1.to_string()];
        let body = self.client.get(&segments, &[("deleted", "true")]).await?;
        let schema = self.parse(body, depth + 1).await?;
        self.referenced.insert(key, schema.clone());
        Ok(schema)
    }
}

/// A reference that names no context is in its referrer's.
fn in_context_of(referrer: &str, subject: String) -> String {
    if subject.starts_with(":.") { subject } else { context_of(referrer) + &subject }
}

/// The `:.name:` that a subject starts with, if any.
pub fn context_of(subject: &str) -> String {
    let context = subject.strip_prefix(":.").and_then(|rest| rest.split_once(':'));
    context.map(|(context, _)| format!(":.{context}:")).unwrap_or_default()
}
