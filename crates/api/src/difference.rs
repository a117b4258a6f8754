//! One difference between two schemas.

use compound_schema::Path;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SchemaDifference {
    pub kind: DifferenceKind,
    /// The field in the older schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The field in the newer schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum DifferenceKind {
    Added,
    Removed,
    Renamed,
    Retyped,
    Optionality,
    Default,
    Symbols,
    Limits,
    Doc,
    /// The same data would be read as something else.
    Meaning,
}

impl SchemaDifference {
    pub fn new(kind: DifferenceKind, from: Option<&Path>, to: Option<&Path>, text: String) -> Self {
        Self { kind, from: from.map(Path::to_string), to: to.map(Path::to_string), text }
    }
}
