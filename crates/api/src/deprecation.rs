//! A version that its users are asked to leave.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Deprecation {
    pub subject: String,
    pub version: i32,
    /// The day by which its users should have moved. Nothing is refused on that day.
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub date: Date,
    pub reason: String,
    pub deprecated_by: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub deprecated_at: Timestamp,
}

impl fmt::Display for Deprecation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, version, date, reason, .. } = self;
        write!(
            f,
            "{subject}@{version} is deprecated, and should not be used after {date}: {reason}"
        )
    }
}
