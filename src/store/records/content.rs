//! Schemas and the versions that hold them.

use compound_schema::Format;
use jiff::civil::Date;
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Context, Metadata, RuleSet, Subject, maybe_quoted, null_as_default};

pub type SchemaId = i32;
pub type VersionNumber = i32;
pub type Guid = uuid::Uuid;

/// All that an id stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    pub format: Format,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Metadata>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule_set: Option<RuleSet>,
}

impl Content {
    /// Equal guids do not prove this, since the hash runs its inputs together.
    pub fn equals_but_for_format(&self, other: &Self) -> bool {
        self.text == other.text
            && self.references == other.references
            && self.metadata == other.metadata
            && self.rule_set == other.rule_set
    }

    /// Confluent's guid: an MD5 of everything but the format.
    pub fn guid(&self) -> Guid {
        let mut hash = Md5::new();
        hash.update(&self.text);
        for reference in &self.references {
            hash.update(&reference.name);
            hash.update(&reference.subject);
            hash.update(reference.version.to_be_bytes());
        }
        if let Some(metadata) = &self.metadata {
            metadata.digest(&mut hash);
        }
        if let Some(rule_set) = &self.rule_set {
            rule_set.digest(&mut hash);
        }
        Guid::from_bytes(hash.finalize().into())
    }
}

/// A version that a schema depends on.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
#[serde(default)]
pub struct Reference {
    /// The Avro full name, the `$ref` string or the Protobuf import path.
    #[serde(deserialize_with = "null_as_default")]
    pub name: String,
    /// It is in the referrer's context, unless it names another.
    #[serde(deserialize_with = "null_as_default")]
    pub subject: String,
    /// -1 stands for the latest, and is stored as its number.
    #[serde(deserialize_with = "maybe_quoted")]
    pub version: i32,
}

impl Reference {
    pub fn target(&self, referrer: &Context) -> Subject {
        Subject::parse(&self.subject, referrer)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SchemaRow {
    pub context: Context,
    pub id: SchemaId,
    pub guid: Guid,
    pub content: Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VersionRow {
    pub subject: Subject,
    pub version: VersionNumber,
    pub id: SchemaId,
    pub created_at_ms: i64,
    /// Soft-deleted.
    pub deleted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeprecationRow {
    pub subject: Subject,
    pub version: VersionNumber,
    /// The day by which its users should have moved.
    pub sunset: Date,
    pub reason: String,
    pub actor: String,
    pub at_ms: i64,
}
