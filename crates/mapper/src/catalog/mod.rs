//! Finds what matches: the columns of two tables, and the related tables among many.
//!
//! A schema is a table too, whose columns are its leaves. Most columns have no partner, and nothing
//! has to be converted, so this weighs the mapper's matchers more simply than a proposal does.

mod columns;
mod index;
mod joins;
mod keys;
mod likeness;
mod report;
mod search;
mod table;

use compound_api::TableMatch;
pub use search::{SearchStrategy, related_to, related_within};
pub use table::CatalogTable;

use self::columns::ColumnPairing;
use self::joins::JoinCandidate;
use super::lexicon::WordSplitter;
use super::profile::Columns;
use super::{Glossary, MapError, MapperSchema};

/// How many related tables of each sort are listed, unless a user asks for more.
pub const TOP: u16 = 5;

/// From this score on, two tables describe the same entity.
const SAME_ENTITY: f32 = 0.45;
/// It takes about this many telling columns to recognize an entity.
const LEAST_WEIGHT: f32 = 2.0;
/// How much of the doubt that the columns leave is removed by equal table names.
const TRUST_IN_NAMES: f32 = 0.3;
/// Two tables with more pairs of columns than this compare only those that share a key.
const MOST_PAIRS: usize = 250_000;

/// What two tables have in common.
struct TableRelation {
    /// From 0 to 1, how surely they describe the same entity.
    score: f32,
    columns: ColumnPairing,
    /// The best first.
    joins: Vec<JoinCandidate>,
}

/// Pairs the columns of two tables, each given with the name to report it by.
pub fn compare(
    [source_name, target_name]: [&str; 2],
    [source, target]: [MapperSchema<'_>; 2],
    glossary: &Glossary,
) -> Result<TableMatch, MapError> {
    let columns = [source.columns("source")?, target.columns("target")?];
    let reader = WordSplitter::new(glossary, columns.iter().flat_map(Columns::names));
    let [source, target] = columns;
    let source = CatalogTable::of(source_name, source, &reader);
    let target = CatalogTable::of(target_name, target, &reader);
    let (sources, targets) = (source.table.fields.len(), target.table.fields.len());
    let pairs = match sources * targets {
        ..=MOST_PAIRS => {
            (0..sources).flat_map(|from| (0..targets).map(move |to| (from, to))).collect()
        }
        _ => source.columns_in_touch(&target),
    };
    Ok(report::table_match(&source, &target, &TableRelation::among(&source, &target, &pairs)))
}

impl TableRelation {
    fn between(source: &CatalogTable, target: &CatalogTable) -> Self {
        Self::among(source, target, &source.columns_in_touch(target))
    }

    /// Looks only at these (source, target) pairs of columns.
    fn among(source: &CatalogTable, target: &CatalogTable, pairs: &[(usize, usize)]) -> Self {
        let columns = ColumnPairing::among(&source.table, &target.table, pairs);
        let found = columns.chosen.iter().map(|pair| {
            pair.probability * source.weights[pair.source].min(target.weights[pair.target])
        });
        let possible = (source.weight() * target.weight()).sqrt().max(LEAST_WEIGHT);
        let shared = found.fold(0.0, |sum, part| sum + part) / possible;
        let names = source.table.entity.align(&target.table.entity, false).likeness();
        let score = shared + (1.0 - shared) * TRUST_IN_NAMES * names;
        let twins = if score >= SAME_ENTITY { columns.chosen.as_slice() } else { &[] };
        Self { score, joins: joins::between(source, target, twins), columns }
    }

    fn is_same_entity(&self) -> bool {
        self.score >= SAME_ENTITY
    }
}
