//! How a mapping, and the schemas at its ends, are named.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use compound_schema::{Fingerprint, Schema, SchemaError};
use serde::{Deserialize, Serialize};

/// It prints as the fingerprint, and then `#pkg.Name` for any message but a file's first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordSchemaId {
    pub fingerprint: Arc<str>,
    pub message: Option<Arc<str>>,
}

impl RecordSchemaId {
    pub fn is_in(&self, schema: &Schema) -> bool {
        self.fingerprint.parse() == Ok(schema.fingerprint())
    }
}

impl fmt::Display for RecordSchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fingerprint)?;
        self.message.iter().try_for_each(|message| write!(f, "#{message}"))
    }
}

impl FromStr for RecordSchemaId {
    type Err = SchemaError;

    fn from_str(text: &str) -> Result<Self, SchemaError> {
        let (fingerprint, message) = match text.split_once('#') {
            Some((fingerprint, message)) => (fingerprint, Some(message.into())),
            None => (text, None),
        };
        Ok(Self { fingerprint: fingerprint.parse::<Fingerprint>()?.to_string().into(), message })
    }
}

/// Where a registry keeps a mapping.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MappingLink {
    pub id: i32,
    pub revision: i32,
    pub url: String,
}

/// A mapping's source or target. With no version and no consumer, the schema is not registered.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MappingEnd {
    pub fingerprint: String,
    /// The Protobuf message, unless it is the file's first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consumer: Option<String>,
}

impl MappingLink {
    pub fn new(id: i32, revision: i32) -> Self {
        Self { id, revision, url: format!("/api/v1/mappings/{id}") }
    }
}

impl MappingEnd {
    pub fn new(id: &RecordSchemaId, version: Option<i32>, consumer: Option<&str>) -> Self {
        Self {
            fingerprint: id.fingerprint.to_string(),
            message: id.message.as_deref().map(str::to_owned),
            version,
            consumer: consumer.filter(|_| version.is_none()).map(str::to_owned),
        }
    }

    pub fn id(&self) -> RecordSchemaId {
        let message = self.message.as_deref().map(Into::into);
        RecordSchemaId { fingerprint: self.fingerprint.as_str().into(), message }
    }
}

impl fmt::Display for MappingEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.version, &self.consumer) {
            (Some(version), _) => write!(f, "version {version}")?,
            (None, Some(name)) => write!(f, "consumer {name}")?,
            (None, None) => f.write_str("the new schema")?,
        }
        self.message.iter().try_for_each(|message| write!(f, " ({message})"))
    }
}
