//! A bundle: all that a consumer needs to convert the messages of one writer.

use std::fmt;
use std::str::FromStr;

use compound_schema::{Fingerprint, Format};
use serde::{Deserialize, Serialize};

use crate::{Deprecation, MappingLink, PinnedLibrary, StoredModel};

/// What a consumer reads a subject as: `SUBJECT@VERSION`, `SUBJECT@FINGERPRINT` or `SUBJECT#CONSUMER`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub subject: String,
    pub reader: TargetReader,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetReader {
    Version(u32),
    /// Of a version or of a consumer's schema.
    Fingerprint(Fingerprint),
    Consumer(String),
}

impl FromStr for Target {
    type Err = String;

    /// A subject may hold `@` and `#` itself, so the text is taken apart from its end.
    fn from_str(text: &str) -> Result<Self, String> {
        let pinned = text.rsplit_once('@').and_then(|(subject, pin)| {
            let version = pin.parse().ok().map(TargetReader::Version);
            Some((subject, pin.parse().ok().map(TargetReader::Fingerprint).or(version)?))
        });
        let declared = || {
            let (subject, name) = text.rsplit_once('#').filter(|(_, name)| !name.is_empty())?;
            Some((subject, TargetReader::Consumer(name.to_owned())))
        };
        match pinned.or_else(declared).filter(|(subject, _)| !subject.is_empty()) {
            Some((subject, reader)) => Ok(Self { subject: subject.to_owned(), reader }),
            None => Err(format!(
                "`{text}` is not a target: write SUBJECT@VERSION with a number, or SUBJECT#CONSUMER"
            )),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.reader {
            TargetReader::Version(number) => write!(f, "{}@{number}", self.subject),
            TargetReader::Fingerprint(fingerprint) => write!(f, "{}@{fingerprint}", self.subject),
            TargetReader::Consumer(name) => write!(f, "{}#{name}", self.subject),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Bundle {
    /// A reader must refuse a number that it does not know.
    pub format: u32,
    pub action: BundleAction,
    /// Each comes after those that it refers to.
    pub schemas: Vec<BundledSchema>,
    pub writer: BundledMessage,
    /// The writer's version in its target's subject.
    pub writer_version: Option<i32>,
    /// The target that the writer's schema belongs to, as it was asked for.
    pub target: Option<String>,
    /// The id of the target's schema. A consumer's schema has one only if it is a version too.
    pub target_id: Option<u32>,
    /// What to run, in order. The last writes the target's schema.
    pub steps: Vec<BundledStep>,
    pub libraries: Vec<PinnedLibrary>,
    pub models: Vec<StoredModel>,
    /// The stored mappings that the steps rest on.
    pub mappings: Vec<MappingLink>,
    /// The names of the data contract's rules that change a record as Confluent's clients read it.
    pub read_rules: Vec<String>,
    /// Of the writer's version and of the target's, for the consumer's log.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deprecations: Vec<Deprecation>,
}

impl Bundle {
    pub const FORMAT: u32 = 1;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum BundleAction {
    Convert,
    /// The writer's schema belongs to none of the targets, so its messages pass unchanged.
    Pass,
    /// The writer's schema is Protobuf. Ask again with the `message` that a frame's indexes name.
    NameMessage,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct BundledSchema {
    #[cfg_attr(feature = "openapi", schema(value_type = crate::openapi::Format))]
    pub schema_type: Format,
    pub schema: String,
    pub references: Vec<BundledReference>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BundledReference {
    pub name: String,
    /// A position in `schemas`.
    pub schema: usize,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BundledMessage {
    /// A position in `schemas`.
    pub schema: usize,
    /// The Protobuf message, unless it is the file's first.
    pub message: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BundledStep {
    pub stl: String,
    pub writes: BundledMessage,
}
