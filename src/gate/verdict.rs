//! What the gate answers, as the API gives it.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Difference, Flaw, ShapeId};
use crate::compat::Level;

use crate::report::Report;
use crate::store::Evolution;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = GateVerdict)]
pub(crate) struct Verdict {
    pub accepted: bool,
    pub compatibility: Level,
    pub evolution: Evolution,
    /// What differs from the latest version.
    pub changes: Vec<Difference>,
    /// What the classic check finds.
    pub incompatibilities: Vec<Fault>,
    /// What it lets through and still alters data: warnings in `strict`, holds in `mapped`.
    pub meaning_changes: Vec<Drift>,
    /// In `mapped`, the places where a value would be refused or rounded, or has no reading at all.
    #[serde(default)]
    pub unresolved: Vec<Unresolved>,
    /// Those that would break without a mapping.
    pub consumers: Vec<Impact>,
    /// The mappings that the version needs.
    pub mappings: Vec<Need>,
    /// The mappings that came with the request, in its order.
    pub given: Vec<GivenOutcome>,
    /// Reasons for a refusal that no approval would remove.
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Incompatibility)]
pub(crate) struct Fault {
    /// The earlier version.
    pub version: i32,
    pub rule: String,
    pub path: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = MeaningChange)]
pub(crate) struct Drift {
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
pub(crate) struct Unresolved {
    /// `partial`, `lossy` or `open`.
    pub kind: String,
    pub path: String,
    /// Whether it is on the way back, from the new schema to the latest version.
    pub back: bool,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = AffectedConsumer)]
pub(crate) struct Impact {
    pub name: String,
    /// In the consumer's schema.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = NeededMapping)]
pub(crate) struct Need {
    pub source: End,
    pub target: End,
    pub status: NeedStatus,
    #[serde(flatten)]
    pub stored: Option<Stored>,
    /// Present while it awaits approval. Its `stl` is pinned to both schemas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Report>,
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
pub(crate) struct Stored {
    pub id: i32,
    pub revision: i32,
    pub url: String,
}

/// A mapping's source or target. With no version and no consumer, the schema is not registered.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = MappingEnd)]
pub(crate) struct End {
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
    pub flaws: Vec<Flaw>,
    #[serde(flatten)]
    pub stored: Option<Stored>,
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

impl Verdict {
    /// Whether mappings decide. The level NONE bypasses them.
    pub fn is_mapped(&self) -> bool {
        self.evolution == Evolution::Mapped && self.compatibility != Level::None
    }

    /// The unresolved places, unless the classic check has already said why the version is held.
    pub fn further_unresolved(&self) -> &[Unresolved] {
        if self.incompatibilities.is_empty() { &self.unresolved } else { &[] }
    }
}

impl NeedStatus {
    pub fn is_met(self) -> bool {
        matches!(self, Self::Approved | Self::Waived | Self::Routine | Self::Given)
    }
}

impl Stored {
    pub fn new(id: i32, revision: i32) -> Self {
        Self { id, revision, url: format!("/api/v1/mappings/{id}") }
    }
}

impl End {
    pub fn new(id: &ShapeId, version: Option<i32>, consumer: Option<&str>) -> Self {
        Self {
            fingerprint: id.fingerprint.to_string(),
            message: id.message.as_deref().map(str::to_owned),
            version,
            consumer: consumer.filter(|_| version.is_none()).map(str::to_owned),
        }
    }

    pub fn id(&self) -> ShapeId {
        let message = self.message.as_deref().map(Into::into);
        ShapeId { fingerprint: self.fingerprint.as_str().into(), message }
    }
}

impl Drift {
    pub fn is_certain(&self) -> bool {
        !matches!(self.kind.as_str(), "hidden_rename" | "reused_number" | "default")
    }
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let way = if self.back { "on the way back, " } else { "" };
        write!(f, "{way}`{}` needs a review: {}", self.path, self.message)
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.version, &self.consumer) {
            (Some(version), _) => write!(f, "version {version}")?,
            (None, Some(name)) => write!(f, "consumer {name}")?,
            (None, None) => f.write_str("the new schema")?,
        }
        self.message.iter().try_for_each(|message| write!(f, " ({message})"))
    }
}

impl fmt::Display for Need {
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

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "consumer {} would break", self.name)?;
        if self.fields.is_empty() { Ok(()) } else { write!(f, " on {}", self.fields.join(", ")) }
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has = if self.is_certain() { "has" } else { "may have" };
        write!(
            f,
            "since version {}, {} {has} changed its meaning: {}",
            self.version, self.to, self.message
        )
    }
}
