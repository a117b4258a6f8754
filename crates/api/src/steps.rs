//! All that it takes to run an approved mapping.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunnableMapping {
    /// What to run, in order. There is one, unless the mapping is `chained`.
    pub steps: Vec<MappingStep>,
    /// Those that the steps pin.
    #[serde(default)]
    pub libraries: Vec<PinnedLibrary>,
    /// The trained models that the steps pin.
    #[serde(default)]
    pub models: Vec<StoredModel>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct MappingStep {
    pub stl: String,
    /// The schema that it writes. Null for the last step, which writes the reader's.
    pub target_id: Option<i32>,
    /// The Protobuf message, unless it is the file's first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_message: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PinnedLibrary {
    pub name: String,
    pub version: i32,
    pub stl: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoredModel {
    pub name: String,
    pub version: i32,
    /// The file that `compound train` wrote.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub model: Box<RawValue>,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub created_at: Timestamp,
    pub created_by: String,
}
