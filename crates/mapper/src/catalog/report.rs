//! Puts a relation between two tables as the API gives it.

use compound_api::{ColumnMatch, TableMatch};

use super::{CatalogTable, TableRelation};
use crate::score::FieldPair;

pub(super) fn table_match(
    source: &CatalogTable,
    target: &CatalogTable,
    relation: &TableRelation,
) -> TableMatch {
    let named = |pair: &FieldPair| ColumnMatch {
        source: source.table.fields[pair.source].path().to_string(),
        target: target.table.fields[pair.target].path().to_string(),
        score: rounded(pair.probability),
    };
    let mut columns = [relation.columns.chosen.as_slice(), &relation.columns.ties].concat();
    columns.sort_by_key(|pair| (pair.source, pair.target));
    TableMatch {
        source: source.name.clone(),
        target: target.name.clone(),
        score: rounded(relation.score),
        same_entity: relation.is_same_entity(),
        matches: columns.iter().map(named).collect(),
        joins: relation.joins.iter().map(|join| named(&join.columns)).collect(),
    }
}

fn rounded(score: f32) -> f64 {
    (f64::from(score) * 100.0).round() / 100.0
}
