//! What a match answers, as JSON.

use serde::Serialize;
use utoipa::ToSchema;

use super::{CatalogTable, TableRelation};
use crate::mapper::score::FieldPair;

/// Related tables: those of the same entity, the best first, and then those that only join.
#[derive(Serialize, ToSchema)]
pub(crate) struct Ranking {
    /// How many tables were searched.
    pub searched: usize,
    /// How many pairs of tables were compared.
    pub compared: usize,
    pub tables: Vec<TableMatch>,
}

/// What two tables or schemas have in common.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TableMatch {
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

#[derive(Serialize, ToSchema)]
pub(crate) struct ColumnMatch {
    /// A path, as STL writes it.
    pub source: String,
    pub target: String,
    /// From 0 to 1.
    pub score: f64,
}

impl TableMatch {
    pub(super) fn of(
        source: &CatalogTable,
        target: &CatalogTable,
        relation: &TableRelation,
    ) -> Self {
        let named = |pair: &FieldPair| ColumnMatch {
            source: source.table.fields[pair.source].path().to_string(),
            target: target.table.fields[pair.target].path().to_string(),
            score: rounded(pair.probability),
        };
        let mut columns = [relation.columns.chosen.as_slice(), &relation.columns.ties].concat();
        columns.sort_by_key(|pair| (pair.source, pair.target));
        Self {
            source: source.name.clone(),
            target: target.name.clone(),
            score: rounded(relation.score),
            same_entity: relation.is_same_entity(),
            matches: columns.iter().map(named).collect(),
            joins: relation.joins.iter().map(|join| named(&join.columns)).collect(),
        }
    }
}

fn rounded(score: f32) -> f64 {
    (f64::from(score) * 100.0).round() / 100.0
}
