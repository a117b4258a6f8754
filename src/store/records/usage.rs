//! What running consumers have reported. The names in its JSON never change.

use serde::{Deserialize, Serialize};

use super::{MappingId, RevisionNumber, SchemaId, Subject, VersionNumber};

/// One answer that a consumer got about the records of one version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Usage {
    pub subject: Subject,
    pub name: String,
    pub caller: String,
    pub reader: UsedReader,
    pub writer: VersionNumber,
    /// Tells the writer from a later version that has its number.
    pub writer_id: SchemaId,
    /// The writer's Protobuf message.
    pub message: Option<String>,
    pub library: String,
    /// Those that it runs, or waits for.
    pub mappings: Vec<(MappingId, RevisionNumber)>,
    pub is_waiting: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UsedReader {
    Version(VersionNumber),
    /// A declared one, by name.
    Consumer(String),
    /// One that only a mapping still has, such as a consumer's earlier one, by its fingerprint.
    Schema(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sightings {
    pub first_ms: i64,
    pub last_ms: i64,
    /// Without a further report, the consumer counts as stopped from then on.
    pub running_until_ms: i64,
}

impl Sightings {
    pub fn include(&mut self, other: Self) {
        self.first_ms = self.first_ms.min(other.first_ms);
        self.last_ms = self.last_ms.max(other.last_ms);
        self.running_until_ms = self.running_until_ms.max(other.running_until_ms);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UsageRow {
    pub usage: Usage,
    pub seen: Sightings,
}
