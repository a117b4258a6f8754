//! How the OpenAPI document describes the types of the core crates, which know nothing of it.
//! A field of such a type names its namesake here with `#[schema(value_type = …)]`.

use serde::Serialize;
use utoipa::ToSchema;

/// A schema language. It serializes as Confluent's `schemaType`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Format {
    Avro,
    Json,
    Protobuf,
}

/// Who must be able to read whom, and across how many versions.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Level {
    None,
    Backward,
    BackwardTransitive,
    Forward,
    ForwardTransitive,
    Full,
    FullTransitive,
}

/// Confluent's `compatibilityPolicy`. It matters to JSON Schema alone.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Policy {
    Strict,
    Lenient,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Duckdb,
    Postgres,
    Spark,
    Jsonata,
}

/// One command in STL's JSON form.
#[derive(ToSchema)]
pub struct JsonCommand {
    /// The source paths that the command reads, separated by `, `.
    pub from: Option<String>,
    /// The target paths that it writes, separated by `, `.
    pub to: Option<String>,
    /// The command as STL text. It alone decides what the command does.
    pub transformation: String,
}

/// A place that can be tagged.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entity {
    /// `ns.Record.field` in Avro, `object.field` in JSON Schema, `Message.field` in Protobuf.
    pub entity_path: String,
    pub entity_type: EntityKind,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntityKind {
    SrRecord,
    SrField,
}
