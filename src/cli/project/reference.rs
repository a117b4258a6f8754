//! How a request to `/api/v1` names a schema that is an argument of a command.

use anyhow::Context;
use compound_client::Client;
use compound_schema::Format;
use foldhash::HashMap;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::FileSelection;
use crate::cli::remote::block_on;
use crate::cli::schema_source::{SchemaSource, split_message, split_version};

#[derive(Deserialize)]
struct LookupReply {
    version: i32,
}

/// `argument` is a file or `SUBJECT@VERSION`, perhaps with `#Message`.
pub fn schema_reference(
    source: &SchemaSource,
    client: &Client,
    argument: &str,
) -> anyhow::Result<Json> {
    let (name, message) = split_message(argument);
    let mut reference = match split_version(name) {
        Some((subject, version)) => json!({"subject": subject, "version": version}),
        None => file_reference(source, client, name)?,
    };
    if message.is_some() {
        reference["message"] = source.model(argument)?.name.as_str().into();
    }
    Ok(reference)
}

/// Avro's references are written out. Those of the other formats must be registered.
fn file_reference(source: &SchemaSource, client: &Client, file: &str) -> anyhow::Result<Json> {
    let schema = source.schema(file)?;
    if schema.format() == Format::Avro || schema.imports().is_empty() {
        return Ok(
            json!({"schemaType": schema.format(), "schema": schema.formatted_text("resolved")}),
        );
    }
    let selection = FileSelection { paths: vec![file.into()], subject: None, config: None };
    let project = selection.load(source, false)?;
    let (mut versions, mut body) = (HashMap::default(), Json::Null);
    for entry in project.entries() {
        body = entry.submission(|subject| versions.get(subject).copied());
        if entry.referenced_as.is_some() {
            let (path, query) = (["subjects", &entry.subject], project.registration_query());
            let found: LookupReply = block_on(client.write(Method::POST, &path, query, &body))
                .with_context(|| {
                    format!(
                        "{} must be registered first, as '{}'",
                        entry.path().display(),
                        entry.subject
                    )
                })?;
            versions.insert(entry.subject.as_str(), found.version);
        }
    }
    Ok(body)
}
