//! Mappings, and the consumers and function libraries that go with them.

use compound_api::TrialCounts;
use compound_schema::Format;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Subject;

pub type MappingId = i32;
pub type RevisionNumber = i32;

/// A schema with all that it refers to, which holds whether or not any of them is registered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SchemaCopy {
    pub fingerprint: String,
    /// The Protobuf message, unless it is the file's first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    pub format: Format,
    /// Each comes after those that it imports, so the schema itself is the last.
    pub files: Vec<CopiedFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopiedFile {
    pub text: String,
    /// The name of each, with its position among the files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<(String, usize)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MappingRow {
    pub id: MappingId,
    pub subject: Subject,
    pub source: SchemaCopy,
    pub target: SchemaCopy,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RevisionRow {
    pub mapping: MappingId,
    pub revision: RevisionNumber,
    pub stl: String,
    /// JSON: the verdict, the warnings and the evidence for each field.
    pub report: String,
    /// It matters only for the last revision of a mapping that nobody has decided on.
    pub expires_at_ms: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EventRow {
    pub mapping: MappingId,
    /// Counts a mapping's events from 1.
    pub ordinal: i32,
    pub action: MappingAction,
    pub revision: RevisionNumber,
    pub actor: String,
    pub at_ms: i64,
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MappingAction {
    Propose,
    Edit,
    /// Release 0.1 stored a waiver as this too.
    Approve,
    /// The mapping is routine, and needed nobody's approval.
    SelfApprove,
    Reject,
    Revoke,
    Waive,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrialRow {
    pub key: TrialKey,
    pub at_ms: i64,
    pub counts: TrialCounts,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrialKey {
    pub mapping: MappingId,
    pub revision: RevisionNumber,
    pub actor: String,
    /// The name of the file or the topic.
    pub input: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConsumerRow {
    pub subject: Subject,
    pub name: String,
    pub reader: SchemaCopy,
    pub actor: String,
    pub at_ms: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LibraryRow {
    pub name: String,
    pub version: i32,
    pub stl: String,
    pub actor: String,
    pub at_ms: i64,
}

impl MappingAction {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Propose => "propose",
            Self::Edit => "edit",
            Self::Approve => "approve",
            Self::SelfApprove => "self_approve",
            Self::Reject => "reject",
            Self::Revoke => "revoke",
            Self::Waive => "waive",
        }
    }
}
