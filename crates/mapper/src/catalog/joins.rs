//! The columns on which two tables could be joined: a key of one, and what refers to it.

use super::CatalogTable;
use super::keys::{self, SearchKeys, is_telling};
use super::likeness::shared_values;
use crate::lexicon::{WordCoverage, WordSource};
use crate::profile::{ColumnProfile, TableProfile, ValueFamily};
use crate::score::FieldPair;

/// Two columns that score less are not offered as a join.
const JOINED: f32 = 0.6;
/// Fewer values than this may all differ by chance.
const TELLING_ROWS: usize = 10;
/// A table's later columns are not tried, which bounds the work on very wide ones.
const MOST_LINKS: usize = 200;
const ID_WORDS: [&str; 11] =
    ["id", "uuid", "guid", "key", "number", "no", "code", "reference", "serial", "sku", "email"];

/// A column that a join may use.
pub(super) struct JoinColumn {
    column: usize,
    /// Whether its name makes it an identifier. Other text joins only by its values.
    is_id: bool,
    /// Whether no two rows seem to have the same value.
    pub is_key: bool,
    /// In order.
    pub keys: SearchKeys,
}

pub(super) struct JoinCandidate {
    pub columns: FieldPair,
    /// Whether the source's column is a key, and whether the target's is.
    pub keys: [bool; 2],
}

impl JoinColumn {
    pub fn all_of(table: &TableProfile) -> Vec<Self> {
        (0..table.fields.len()).filter_map(|at| Self::at(at, table)).take(MOST_LINKS).collect()
    }

    fn at(column: usize, table: &TableProfile) -> Option<Self> {
        let field = &table.fields[column];
        let is_text = matches!(field.family, ValueFamily::Text | ValueFamily::Category);
        let is_id = field.is_named(&ID_WORDS) && (is_text || field.family == ValueFamily::Number);
        let is_varied_text = is_text && field.samples.distinct.len() > 2;
        if !is_id && !is_varied_text {
            return None;
        }
        let is_key = field.samples.distinct.len() == field.samples.count
            && (field.samples.count >= TELLING_ROWS || !is_id || is_named_after(table, field));
        let mut keys = keys::of_values(field, 1.0);
        if is_id {
            let named = keys::of_name(&field.wording, 1.0, is_telling);
            // A bare `id` goes by what it is the id of.
            keys.extend(match named.is_empty() && is_key {
                true => keys::of_name(&table.entity, 1.0, is_telling),
                false => named,
            });
            let around = field.wording.terms_in(&[WordSource::Context]).next();
            keys.extend(around.into_iter().flat_map(|term| keys::of_term(term, 0.5)));
        }
        keys.sort_unstable_by_key(|&(key, _)| key);
        Some(Self { column, is_id, is_key, keys })
    }

    fn touches(&self, other: &Self) -> bool {
        self.keys.iter().any(|(key, _)| other.keys.binary_search_by_key(key, |it| it.0).is_ok())
    }
}

/// Whether it is the table's own id: `id` or `order_id` in `orders`, but not `customer_id`.
fn is_named_after(table: &TableProfile, field: &ColumnProfile) -> bool {
    let words = field.wording.align(&table.entity, false);
    let mut own = words.left.words(WordSource::PATH, &[WordSource::Name]);
    own.all(|(_, word, found)| found > 0.5 || ID_WORDS.contains(&word.lexeme.text.as_str()))
}

/// `twins` are the paired columns of two tables of one entity, where `id` needs no other word.
pub(super) fn between(
    source: &CatalogTable,
    target: &CatalogTable,
    twins: &[FieldPair],
) -> Vec<JoinCandidate> {
    let mut joins = Vec::new();
    for own in &source.links {
        let twin = twins.iter().find(|pair| pair.source == own.column);
        for other in target.links.iter().filter(|other| own.is_key || other.is_key) {
            let twin = twin.filter(|pair| pair.target == other.column);
            if twin.is_none() && !own.touches(other) {
                continue;
            }
            let (from, to) = (&source.table.fields[own.column], &target.table.fields[other.column]);
            let by_name = match twin {
                _ if !own.is_id || !other.is_id => 0.0,
                Some(pair) => pair.probability,
                None => names(from, to),
            };
            let probability = with_values(by_name, from, to);
            if probability >= JOINED {
                let columns = FieldPair { source: own.column, target: other.column, probability };
                joins.push(JoinCandidate { columns, keys: [own.is_key, other.is_key] });
            }
        }
    }
    joins.sort_by(|a, b| b.columns.probability.total_cmp(&a.columns.probability));
    joins
}

/// The table's name stands around each column, so `customer_id` is all there in `customers.id`.
fn names(own: &ColumnProfile, other: &ColumnProfile) -> f32 {
    let words = own.wording.align(&other.wording, false);
    let told = |side: &WordCoverage<'_>| {
        let telling =
            side.words(WordSource::PATH, WordSource::PATH).filter(|it| is_telling(&it.1.lexeme));
        telling.map(|(_, _, found)| found).fold(0.0, f32::max)
    };
    let covered = |side: &WordCoverage<'_>| side.share(&[WordSource::Name], WordSource::PATH);
    let (left, right) = (covered(&words.left), covered(&words.right));
    told(&words.left).max(told(&words.right)).min(left.min(right).sqrt() * left.max(right))
}

fn with_values(by_name: f32, own: &ColumnProfile, other: &ColumnProfile) -> f32 {
    let (ours, theirs) = (&own.samples, &other.samples);
    if ours.count == 0 || theirs.count == 0 {
        return 0.9 * by_name;
    }
    // The samples of large tables seldom meet, so it is enough that their values could.
    let could_meet = match ours.span().zip(theirs.span()) {
        Some((a, b)) => a.0 <= b.1 && b.0 <= a.1,
        None => ours.shape_overlap(theirs) > 0.0,
    };
    let by_name = by_name * if could_meet { 0.9 } else { 0.5 };
    let by_values = match ours.numbers.is_empty() {
        true => 0.9 * shared_values(own, other),
        // Any two tables count their rows from 1.
        false => by_name * ours.overlap(theirs),
    };
    1.0 - (1.0 - by_name) * (1.0 - by_values)
}
