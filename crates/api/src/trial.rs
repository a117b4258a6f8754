//! What a mapping did to real records. Nothing here holds a value of any record.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct TrialCounts {
    /// Those that converted, and those that failed.
    pub records: u64,
    pub converted: u64,
    #[serde(default)]
    pub tombstones: u64,
    /// The messages that were passed over, since the mapping is not for their schema.
    #[serde(default)]
    pub other_schemas: u64,
    /// The most frequent first, as are the losses.
    pub failures: Vec<TrialFailure>,
    pub losses: Vec<TrialLoss>,
    /// Absent if there was no way back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round_trip: Option<RoundTripCounts>,
}

/// The records that fail at one field for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TrialFailure {
    pub path: String,
    pub side: FailureSide,
    pub reason: String,
    pub count: u64,
    /// Where the first few are in the input. A registry does not keep these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub positions: Vec<String>,
}

/// The schema that a failure's path is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum FailureSide {
    Source,
    Target,
}

/// The converted records that lose something of one field of the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TrialLoss {
    pub path: String,
    pub kind: TrialLossKind,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum TrialLossKind {
    /// A value that is not null goes nowhere.
    Dropped,
    Rounded,
    /// A null became a value.
    Defaulted,
    /// Several values become one.
    Merged,
}

/// What became of the converted records on the way back to the source's schema.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RoundTripCounts {
    pub records: u64,
    pub converted: u64,
    pub failures: Vec<TrialFailure>,
    pub unrestored: Vec<UnrestoredField>,
}

/// The records in which a field comes back otherwise than it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UnrestoredField {
    pub path: String,
    pub count: u64,
}

/// A trial as a registry keeps it with a mapping's revision.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AttachedTrial {
    /// The name of the file or the topic.
    pub input: String,
    pub by: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub at: Timestamp,
    #[serde(flatten)]
    pub counts: TrialCounts,
}

impl TrialCounts {
    pub fn failed(&self) -> u64 {
        self.records.saturating_sub(self.converted)
    }

    pub fn without_positions(mut self) -> Self {
        let back = self.round_trip.iter_mut().flat_map(|it| &mut it.failures);
        self.failures.iter_mut().chain(back).for_each(|failure| failure.positions.clear());
        self
    }
}
