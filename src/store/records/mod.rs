//! What is stored. Where Confluent's API has the same thing, the JSON is Confluent's.

mod access;
mod content;
mod mappings;
mod metadata;
mod models;
mod names;
mod rules;
mod settings;
mod usage;
mod webhooks;

pub use access::{Grant, Principal, PrincipalRow, Right, hash_secret};
pub use content::{
    Content, DeprecationRow, Guid, Reference, SchemaId, SchemaRow, VersionNumber, VersionRow,
};
pub use mappings::{
    ConsumerRow, CopiedFile, EventRow, LibraryRow, MappingAction, MappingId, MappingRow,
    RevisionNumber, RevisionRow, SchemaCopy, TrialKey, TrialRow,
};
pub use metadata::Metadata;
pub use models::ModelRow;
pub use names::{Context, Subject};
pub use rules::{Rule, RuleMode, RuleSet};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
pub use settings::{Config, Mode, Setting};
use sha2::{Digest, Sha256};
pub use usage::{Sightings, Usage, UsageRow, UsedReader};
pub use webhooks::{EventType, Secret, WebhookFormat, WebhookProgress, WebhookRow};

pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// Clients write null for an empty list or an unset flag.
pub fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A number or a flag. Confluent also takes one in quotes, as templates and scripts write them.
pub fn maybe_quoted<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    let value = match Value::deserialize(deserializer)? {
        Value::String(text) => text.parse().unwrap_or(Value::String(text)),
        value => value,
    };
    null_as_default(value).map_err(D::Error::custom)
}
