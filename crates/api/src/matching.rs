//! What tables have in common.

use serde::{Deserialize, Serialize};

/// Related tables: those of the same entity, the best first, and then those that only join.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ranking {
    /// How many tables were searched.
    pub searched: usize,
    /// How many pairs of tables were compared.
    pub compared: usize,
    pub tables: Vec<TableMatch>,
}

/// What two tables or schemas have in common.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct TableMatch {
    pub source: String,
    pub target: String,
    /// From 0 to 1, how surely they describe the same entity.
    pub score: f64,
    pub same_entity: bool,
    /// The columns that hold the same thing, in the source's order.
    pub matches: Vec<ColumnMatch>,
    /// The columns that they could be joined on, the best first.
    pub joins: Vec<ColumnMatch>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ColumnMatch {
    /// A path, as STL writes it.
    pub source: String,
    pub target: String,
    /// From 0 to 1.
    pub score: f64,
}
