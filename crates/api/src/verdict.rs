//! What the gate answers about a new version.

use std::fmt;

use compound_schema::compat::Level;
use serde::{Deserialize, Serialize};

use crate::{GivenOutcome, MappingEnd, MappingLink, MappingReport, SchemaDifference};

/// What becomes of a version that breaks its subject's compatibility level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Evolution {
    /// It is refused.
    #[default]
    Strict,
    /// It is accepted once approved mappings connect it to the older versions.
    Mapped,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct GateVerdict {
    pub accepted: bool,
    #[cfg_attr(feature = "openapi", schema(value_type = crate::openapi::Level))]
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

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = Incompatibility))]
pub struct VersionIncompatibility {
    /// The earlier version.
    pub version: i32,
    pub rule: String,
    pub path: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MeaningChange {
    /// The earlier version.
    pub version: i32,
    /// `unit`, `time_precision`, `decimal_scale` or `logical_type`. Or, where the meaning only may
    /// have changed, `hidden_rename`, `reused_number` or `default`.
    pub kind: String,
    pub from: String,
    pub to: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UnresolvedPlace {
    /// `partial`, `lossy` or `open`.
    pub kind: String,
    pub path: String,
    /// Whether it is on the way back, from the new schema to the latest version.
    pub back: bool,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AffectedConsumer {
    pub name: String,
    /// In the consumer's schema.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NeededMapping {
    pub source: MappingEnd,
    pub target: MappingEnd,
    pub status: NeedStatus,
    #[serde(flatten)]
    pub stored: Option<MappingLink>,
    /// Present while it awaits approval. Its `stl` is pinned to both schemas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<MappingReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum NeedStatus {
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
