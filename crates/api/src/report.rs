//! A mapping field by field, as the API gives it and the registry stores it.

use compound_stl::JsonCommand;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MappingReport {
    pub verdict: Completeness,
    /// The mapping as STL text.
    pub stl: String,
    /// The same mapping, one command at a time.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<crate::openapi::JsonCommand>))]
    pub commands: Vec<JsonCommand>,
    /// A row for each target leaf.
    pub fields: Vec<FieldReport>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FieldReport {
    pub to: String,
    #[serde(flatten)]
    pub chosen: CandidateReport,
    /// Whether a person should look at this field.
    pub review: bool,
    /// Other ways to fill the field, the likeliest first.
    pub alternatives: Vec<CandidateReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CandidateReport {
    pub from: Vec<String>,
    /// The estimated chance that `from` is right, from 0 to 1.
    pub confidence: f64,
    pub evidence: Vec<String>,
    /// What a reviewer must settle.
    pub doubts: Vec<String>,
    /// The field's lines of STL. An alternative's replace those of the chosen one.
    pub stl: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "openapi", schema(as = MappingVerdict))]
pub enum Completeness {
    Complete,
    /// A required target field has no source.
    Incomplete,
    /// The schemas describe different things.
    Mismatch,
}
