//! Gives each likely pair of fields the probability that they are the same field.
//!
//! One logistic regression weighs what the two fields have in common. A second also sees how each
//! pair stands against its rivals and its neighbours. Nothing here knows STL, so it serves for
//! tables as well as for schemas.

mod assign;
mod comparison;
mod declared;
mod entity;
mod explain;
mod features;
mod rank;
mod regression;
mod shortlist;
mod weights;

pub(crate) use assign::assign;
pub(crate) use comparison::clash;
pub(crate) use declared::{Declaration, declaration, declared};
pub(crate) use entity::compare_entities;
pub(crate) use explain::{Explanation, explain, mention, says_more};
pub(crate) use rank::log_odds;
pub(crate) use regression::{Choice, Sign};
pub(crate) use weights::LabelledTables;
pub use weights::Weights;

use self::comparison::{FieldComparison, FieldContext};
use super::lexicon::WordSource;
use super::profile::TableProfile;

/// How alike names are in meaning, as a source other than the glossary has it.
pub trait NameSimilarity: Send + Sync {
    /// For each source name in turn, a score for each target name: 0 for unrelated names and 1 for
    /// synonyms. Names are words in lower case. With `None` the glossary decides alone.
    fn similarities(&self, source: &[String], target: &[String]) -> Option<Vec<Vec<f32>>>;
}

/// A source field and a target field, by their positions in their tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FieldPair {
    pub source: usize,
    pub target: usize,
    pub probability: f32,
}

impl FieldPair {
    /// The probability of a pair that the schemas themselves declare.
    pub const DECLARED: f32 = 0.995;

    /// Those of one target field, among pairs that are in order of target.
    pub fn of_target(pairs: &[Self], target: usize) -> &[Self] {
        let end = pairs.partition_point(|pair| pair.target <= target);
        &pairs[pairs.partition_point(|pair| pair.target < target)..end]
    }
}

/// The features of each pair that is worth scoring.
pub struct PairFeatures<'t> {
    source: &'t TableProfile,
    target: &'t TableProfile,
    rows: Vec<FeatureRow>,
}

struct FeatureRow {
    source: usize,
    target: usize,
    features: Vec<f32>,
    /// How far the words of one name are found in the other field, from 0 to 1.
    wording: f32,
    /// Stands for the words that differ, so that a substitution made twice can be recognized.
    residue: Option<u64>,
    /// What the schemas or earlier decisions settle, whatever the features say.
    settled: Option<f32>,
}

impl<'t> PairFeatures<'t> {
    /// The `settled` pairs keep the probability that they come with.
    pub fn new(
        source: &'t TableProfile,
        target: &'t TableProfile,
        settled: &[FieldPair],
        similarity: Option<&dyn NameSimilarity>,
    ) -> Self {
        let surroundings = FieldContext::new(source, target, similarity);
        let mut pairs = shortlist::likely_pairs(source, target, &surroundings);
        pairs.extend(settled.iter().map(|pair| (pair.target, pair.source)));
        pairs.sort_unstable();
        pairs.dedup();
        let measure = |&(target, source): &(usize, usize)| {
            let comparison = FieldComparison::new(source, target, &surroundings);
            FeatureRow {
                source,
                target,
                features: features::of(&comparison),
                wording: comparison.shares(&[WordSource::Name], WordSource::ALL).0,
                residue: comparison.residue(),
                settled: None,
            }
        };
        let mut rows: Vec<FeatureRow> = pairs.iter().map(measure).collect();
        for pair in settled {
            if let Ok(at) = pairs.binary_search(&(pair.target, pair.source)) {
                rows[at].settled = Some(pair.probability);
            }
        }
        Self { source, target, rows }
    }

    /// In order of target, and then of source.
    pub fn score(&self, weights: &Weights) -> Vec<FieldPair> {
        let rows = self.rows.iter().zip(self.second_features(weights));
        rows.map(|(row, features)| row.pair(weights.second(&features))).collect()
    }

    /// Each row's own features, followed by those of its rank among the others.
    fn second_features(&self, weights: &Weights) -> Vec<Vec<f32>> {
        let first: Vec<FieldPair> =
            self.rows.iter().map(|row| row.pair(weights.first(&row.features))).collect();
        let pair_ranks = rank::of(self, &first);
        self.rows
            .iter()
            .zip(pair_ranks)
            .map(|(row, pair_rank)| [row.features.as_slice(), &pair_rank].concat())
            .collect()
    }
}

impl FeatureRow {
    fn pair(&self, probability: f32) -> FieldPair {
        FieldPair {
            source: self.source,
            target: self.target,
            probability: self.settled.unwrap_or(probability),
        }
    }
}
