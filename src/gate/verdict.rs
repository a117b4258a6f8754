//! What the gate answers, as the API gives it.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{MappingTextError, RecordSchemaId, SchemaDifference};
use crate::compat::Level;

use crate::report::MappingReport;
use crate::store::Evolution;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = GateVerdict)]
pub(crate) struct GateVerdict {
    pub accepted: bool,
    pub compatibility: Level,
    pub evolution: Evolution,
    /// What differs from the latest version.
    pub changes: Vec<SchemaDifference>,
    /// What the classic check finds.
    pub incompatibilities: Vec<VersionIncompatibility>,
    /// What it lets through and still alters data: warnings in `strict`, holds in `mapped`.
    pub meaning_changes: Vec<MeaningChange>,
    /// In `mapped`, the places where a value would be refused or rounded, or has no reading at all.
    #[serde(default)]
    pub unresolved: Vec<UnresolvedPlace>,
    /// Those that would break without a mapping.
    pub consumers: Vec<AffectedConsumer>,
    /// The mappings that the version needs.
    pub mappings: Vec<NeededMapping>,
    /// The mappings that came with the request, in its order.
    pub given: Vec<GivenOutcome>,
    /// Reasons for a refusal that no approval would remove.
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Incompatibility)]
pub(crate) struct VersionIncompatibility {
    /// The earlier version.
    pub version: i32,
    pub rule: String,
    pub path: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = MeaningChange)]
pub(crate) struct MeaningChange {
    /// The earlier version.
    pub version: i32,
    /// `unit`, `time_precision`, `decimal_scale` or `logical_type`. Or, where the meaning only may
    /// have changed, `hidden_rename`, `reused_number` or `default`.
    pub kind: String,
    pub from: String,
    pub to: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = UnresolvedPlace)]
pub(crate) struct UnresolvedPlace {
    /// `partial`, `lossy` or `open`.
    pub kind: String,
    pub path: String,
    /// Whether it is on the way back, from the new schema to the latest version.
    pub back: bool,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = AffectedConsumer)]
pub(crate) struct AffectedConsumer {
    pub name: String,
    /// In the consumer's schema.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = NeededMapping)]
pub(crate) struct NeededMapping {
    pub source: MappingEnd,
    pub target: MappingEnd,
    pub status: NeedStatus,
    #[serde(flatten)]
    pub stored: Option<MappingLink>,
    /// Present while it awaits approval. Its `stl` is pinned to both schemas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<MappingReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum NeedStatus {
    Approved,
    Waived,
    /// It approves itself.
    Routine,
    /// It came with the request, and counts as approved.
    Given,
    /// Nothing is stored yet.
    Needed,
    Proposed,
    Rejected,
}

/// Where a registry keeps a mapping.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = MappingLink)]
pub(crate) struct MappingLink {
    pub id: i32,
    pub revision: i32,
    pub url: String,
}

/// A mapping's source or target. With no version and no consumer, the schema is not registered.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = MappingEnd)]
pub(crate) struct MappingEnd {
    pub fingerprint: String,
    /// The Protobuf message, unless it is the file's first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consumer: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = GivenMappingOutcome)]
pub(crate) struct GivenOutcome {
    pub name: String,
    pub state: GivenState,
    pub flaws: Vec<MappingTextError>,
    #[serde(flatten)]
    pub stored: Option<MappingLink>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum GivenState {
    Valid,
    /// A pin names no schema that is known, so the mapping does not count.
    Stale,
    /// It fails the check, whatever the schema.
    Invalid,
}

impl GateVerdict {
    /// Whether mappings decide. The level NONE bypasses them.
    pub fn is_mapped(&self) -> bool {
        self.evolution == Evolution::Mapped && self.compatibility != Level::None
    }

    /// The unresolved places, unless the classic check has already said why the version is held.
    pub fn further_unresolved(&self) -> &[UnresolvedPlace] {
        if self.incompatibilities.is_empty() { &self.unresolved } else { &[] }
    }
}

impl NeedStatus {
    pub fn is_met(self) -> bool {
        matches!(self, Self::Approved | Self::Waived | Self::Routine | Self::Given)
    }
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

impl MeaningChange {
    pub fn is_certain(&self) -> bool {
        !matches!(self.kind.as_str(), "hidden_rename" | "reused_number" | "default")
    }
}

impl fmt::Display for UnresolvedPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let way = if self.back { "on the way back, " } else { "" };
        write!(f, "{way}`{}` needs a review: {}", self.path, self.message)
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

impl fmt::Display for NeededMapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.status {
            NeedStatus::Approved => "is approved",
            NeedStatus::Waived => "is waived",
            NeedStatus::Routine => "is routine",
            NeedStatus::Given => "is given",
            NeedStatus::Needed => "is needed",
            NeedStatus::Proposed => "awaits approval",
            NeedStatus::Rejected => "was rejected",
        };
        write!(f, "the mapping from {} to {} {state}", self.source, self.target)?;
        self.stored.iter().try_for_each(|stored| write!(f, ": {}", stored.url))
    }
}

impl fmt::Display for AffectedConsumer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "consumer {} would break", self.name)?;
        if self.fields.is_empty() { Ok(()) } else { write!(f, " on {}", self.fields.join(", ")) }
    }
}

impl fmt::Display for MeaningChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has = if self.is_certain() { "has" } else { "may have" };
        write!(
            f,
            "since version {}, {} {has} changed its meaning: {}",
            self.version, self.to, self.message
        )
    }
}
