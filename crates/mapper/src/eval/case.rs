//! Two schemas with the right answer, as cases/README.md describes them.

use std::sync::Arc;

use compound_schema::{Format, Model, Schema, SchemaError};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{MapperRequest, MapperSchema};

#[derive(Deserialize)]
pub struct EvalCase {
    pub id: String,
    #[serde(default)]
    family: String,
    domain: Option<String>,
    pub(super) source: CaseSchema,
    pub(super) target: CaseSchema,
    #[serde(rename = "match")]
    pub(super) is_match: bool,
    pub(super) fields: Vec<ExpectedField>,
    pub(super) records: Vec<CaseExample>,
}

#[derive(Deserialize)]
#[serde(try_from = "CaseSchemaFile")]
pub(super) struct CaseSchema {
    pub model: Arc<Model>,
    pub samples: Vec<Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CaseSchemaFile {
    schema_type: Format,
    schema: Json,
    #[serde(default)]
    samples: Vec<Json>,
}

#[derive(Deserialize)]
pub(super) struct ExpectedField {
    pub to: String,
    pub from: Vec<String>,
    #[serde(default)]
    pub commands: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct CaseExample {
    #[serde(rename = "in")]
    pub input: Json,
    #[serde(rename = "out")]
    pub output: Json,
}

impl EvalCase {
    /// Cross-validation keeps the cases of one domain together. A case that names none is its own.
    pub fn domain(&self) -> &str {
        self.domain.as_deref().unwrap_or(&self.id)
    }

    pub(super) fn is_of_versions(&self) -> bool {
        self.family == "evolution"
    }

    /// All that the mapper may see of the case.
    pub fn request(&self) -> MapperRequest<'_> {
        let [source, target] = [&self.source, &self.target]
            .map(|party| MapperSchema { model: &party.model, samples: &party.samples });
        MapperRequest { source, target, same_subject: false, precedents: None }
    }
}

impl ExpectedField {
    pub fn has(&self, command: &str) -> bool {
        self.commands.iter().any(|own| own == command)
    }
}

impl TryFrom<CaseSchemaFile> for CaseSchema {
    type Error = SchemaError;

    fn try_from(written: CaseSchemaFile) -> Result<Self, SchemaError> {
        let text = match written.schema {
            Json::String(text) if written.schema_type == Format::Protobuf => text,
            json => json.to_string(),
        };
        Ok(Self {
            model: Schema::parse(written.schema_type, &text)?.model()?,
            samples: written.samples,
        })
    }
}
