//! One table of a catalog, profiled once for all its comparisons.

use compound_gate::units::split;

use super::joins::JoinColumn;
use super::keys::{self, SearchKeys, is_telling};
use crate::lexicon::{WordSource, WordSplitter};
use crate::profile::{ColumnProfile, Columns, TableProfile};
use crate::{Glossary, MapError, MapperSchema};

/// Tables of every kind have an id, a name and a time of creation.
const GENERIC_WEIGHT: f32 = 0.25;
/// What a column's values count in the index, beside its name.
const VALUES_WEIGHT: f32 = 0.25;
/// A key that makes more pairs of columns than this is too common to find a partner by.
const MOST_PAIRS_BY_KEY: usize = 400;

pub struct CatalogTable {
    pub(super) name: String,
    pub(super) table: TableProfile,
    /// How much each column tells of the entity.
    pub(super) weights: Vec<f32>,
    /// The columns that a join may use.
    pub(super) links: Vec<JoinColumn>,
    /// Each key of each column, with that column and its share, in order of key.
    keys: Vec<(u64, u32, f32)>,
}

impl CatalogTable {
    /// `name` is what reports call it.
    pub fn new(name: &str, side: MapperSchema<'_>, glossary: &Glossary) -> Result<Self, MapError> {
        let columns = side.columns("table's")?;
        let reader = WordSplitter::new(glossary, columns.names());
        Ok(Self::of(name, columns, &reader))
    }

    pub(super) fn of(name: &str, mut columns: Columns, reader: &WordSplitter<'_>) -> Self {
        if is_placeholder(&columns.name) {
            columns.name.clear();
        }
        let mut table = TableProfile::new(columns, reader);
        // Their statistics are all that is compared, and a catalog holds thousands of tables.
        table.fields.iter_mut().for_each(|field| field.column.values = Vec::new());
        let weights = Vec::from_iter(table.fields.iter().map(weight));
        let mut keys = Vec::new();
        for (column, (field, &weight)) in (0..).zip(table.fields.iter().zip(&weights)) {
            let named = keys::of_name(&field.wording, weight, |_| true);
            let values = keys::of_values(field, weight * VALUES_WEIGHT);
            let all = named.into_iter().chain(values).chain([keys::of_whole_name(field)]);
            keys.extend(all.map(|(key, share)| (key, column, share)));
        }
        keys.sort_unstable_by_key(|&(key, column, _)| (key, column));
        Self { name: name.to_owned(), links: JoinColumn::all_of(&table), table, weights, keys }
    }

    pub(super) fn weight(&self) -> f32 {
        self.weights.iter().sum()
    }

    /// What the table as a whole is found by.
    pub(super) fn keys(&self) -> SearchKeys {
        let named = keys::of_name(&self.table.entity, 0.1 * self.weight(), is_telling);
        self.keys.iter().map(|&(key, _, share)| (key, share)).chain(named).collect()
    }

    /// The pairs of its columns and the other's that share a key.
    pub(super) fn columns_in_touch(&self, other: &Self) -> Vec<(usize, usize)> {
        let (mut pairs, mut rest) = (Vec::new(), other.keys.as_slice());
        for own in self.keys.chunk_by(|a, b| a.0 == b.0) {
            rest = &rest[rest.iter().take_while(|held| held.0 < own[0].0).count()..];
            let others = &rest[..rest.iter().take_while(|held| held.0 == own[0].0).count()];
            if (1..=MOST_PAIRS_BY_KEY).contains(&(own.len() * others.len())) {
                for from in own {
                    pairs.extend(others.iter().map(|to| (from.1 as usize, to.1 as usize)));
                }
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }
}

/// Whether a table is named for its part in some job, as `export_2` is, and not for what it holds.
fn is_placeholder(name: &str) -> bool {
    const WORDS: [&str; 16] = [
        "copy", "data", "dump", "export", "file", "import", "input", "new", "old", "output",
        "part", "sheet", "source", "table", "target", "untitled",
    ];
    split(name).into_iter().all(|word| {
        word.starts_with(char::is_numeric) || WORDS.iter().any(|it| word.eq_ignore_ascii_case(it))
    })
}

fn weight(field: &ColumnProfile) -> f32 {
    let tells = field.wording.words_in(&[WordSource::Name]).any(|word| is_telling(&word.lexeme));
    if tells { 1.0 } else { GENERIC_WEIGHT }
}
