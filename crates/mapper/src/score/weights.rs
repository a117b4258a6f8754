//! The weights of the two regressions that pair fields and of the ranker, and how they are fitted.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::regression::{Choice, Sign, regress};
use super::{PairFeatures, features, rank};

const FILE_VERSION: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "NamedWeights", into = "NamedWeights")]
pub struct Weights {
    first: Vec<f32>,
    second: Vec<f32>,
    ranker: Vec<f32>,
    threshold: f32,
}

/// Weights as their file has them.  Each feature must have one.
#[derive(Serialize, Deserialize)]
struct NamedWeights {
    version: u32,
    first: IndexMap<String, f32>,
    second: IndexMap<String, f32>,
    /// A file of version 1 has neither of these, and takes the built-in ones.
    ranker: Option<IndexMap<String, f32>>,
    threshold: Option<f32>,
}

/// Two tables, and the (source, target) pairs that are right.
pub struct LabelledTables<'t> {
    pub measured: PairFeatures<'t>,
    pub right: Vec<(usize, usize)>,
    /// Pairs that are neither right nor wrong, and teach nothing.
    pub unclear: Vec<(usize, usize)>,
}

impl Weights {
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Weights>> = LazyLock::new(|| {
            Arc::new(
                serde_json::from_str(include_str!("weights.json"))
                    .expect("the built-in weights are valid"),
            )
        });
        BUILT_IN.clone()
    }

    /// Weights that pair fields, and do not yet rank.
    pub(crate) fn fit(examples: &[&LabelledTables<'_>]) -> Self {
        let signs: Vec<Sign> = all_features().map(|(_, sign)| sign).collect();
        let fitted = |choices: Vec<Choice>, signs| regress(&Vec::from_iter(&choices), signs);
        let own = examples
            .iter()
            .flat_map(|it| it.choices(it.measured.rows.iter().map(|row| &row.features)));
        let first =
            Self { first: fitted(own.collect(), &signs[..features::ALL.len()]), ..Self::default() };
        let all =
            examples.iter().flat_map(|it| it.choices(it.measured.second_features(&first).iter()));
        Self { second: fitted(all.collect(), &signs), ..first }
    }

    pub(crate) fn with_ranker(self, choices: &[&Choice]) -> Self {
        let signs = Vec::from_iter(crate::rank::features().map(|(_, sign)| sign));
        Self { ranker: regress(choices, &signs), ..self }
    }

    pub(crate) fn with_threshold(self, threshold: f32) -> Self {
        Self { threshold, ..self }
    }

    /// A field whose best way is less likely than this is marked for review.
    pub(crate) fn threshold(&self) -> f32 {
        self.threshold
    }

    /// The chance that each of the ways to fill one field is the right one.
    pub(crate) fn rank(&self, rows: &[Vec<f32>]) -> Vec<f32> {
        let scores = Vec::from_iter(rows.iter().map(|row| score(&self.ranker, row)));
        let top = scores.iter().copied().fold(0.0, f32::max);
        let all: f32 = scores.iter().chain([&0.0]).map(|score| (score - top).exp()).sum();
        scores.iter().map(|score| (score - top).exp() / all).collect()
    }

    pub(super) fn first(&self, features: &[f32]) -> f32 {
        probability(&self.first, features)
    }

    pub(super) fn second(&self, features: &[f32]) -> f32 {
        probability(&self.second, features)
    }
}

impl LabelledTables<'_> {
    fn choices<'f>(&self, features: impl Iterator<Item = &'f Vec<f32>>) -> Vec<Choice> {
        let pairs = self.measured.rows.iter().map(|row| (row.source, row.target)).zip(features);
        let clear = pairs.filter(|(pair, _)| !self.unclear.contains(pair));
        clear.map(|(pair, row)| Choice::new([(&row[..], self.right.contains(&pair))])).collect()
    }
}

fn ranker_names() -> impl Iterator<Item = &'static str> {
    crate::rank::features().map(|(name, _)| name)
}

fn all_features() -> impl Iterator<Item = (&'static str, Sign)> {
    let own = features::ALL.iter().map(|&(name, sign, _)| (name, sign));
    own.chain(rank::ALL.iter().map(|&(name, sign, _)| (name, sign)))
}

fn names() -> impl Iterator<Item = &'static str> {
    all_features().map(|(name, _)| name)
}

impl TryFrom<NamedWeights> for Weights {
    type Error = String;

    fn try_from(mut named: NamedWeights) -> Result<Self, String> {
        if named.version > FILE_VERSION {
            return Err(format!(
                "these weights are of version {}, from a later release",
                named.version
            ));
        }
        if named.version == 1 {
            let later = rank::ALL.iter().rev().take(rank::SINCE_VERSION_2);
            named.second.extend(later.map(|(name, ..)| ((*name).to_owned(), 0.0)));
        }
        Ok(Self {
            first: ordered(&named.first, names().take(features::ALL.len()))?,
            second: ordered(&named.second, names())?,
            ranker: match &named.ranker {
                Some(ranker) => ordered(ranker, ranker_names())?,
                None => Self::built_in().ranker.clone(),
            },
            threshold: named.threshold.unwrap_or_else(|| Self::built_in().threshold),
        })
    }
}

/// The weights of these features, if the file has just those.
fn ordered(
    weights: &IndexMap<String, f32>,
    names: impl Iterator<Item = &'static str>,
) -> Result<Vec<f32>, String> {
    let known = Vec::from_iter(names);
    if let Some(unknown) = weights.keys().find(|name| !known.contains(&name.as_str())) {
        return Err(format!(
            "`{unknown}` is not a feature; fit the weights again with `compound tune`"
        ));
    }
    let missing =
        |name| format!("`{name}` has no weight; fit the weights again with `compound tune`");
    known.into_iter().map(|name| weights.get(name).copied().ok_or_else(|| missing(name))).collect()
}

impl From<Weights> for NamedWeights {
    fn from(weights: Weights) -> Self {
        let named = |weights: Vec<f32>| names().map(str::to_owned).zip(weights).collect();
        Self {
            version: FILE_VERSION,
            first: named(weights.first),
            second: named(weights.second),
            ranker: Some(ranker_names().map(str::to_owned).zip(weights.ranker).collect()),
            threshold: Some(weights.threshold),
        }
    }
}

fn score(weights: &[f32], features: &[f32]) -> f32 {
    weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum()
}

fn probability(weights: &[f32], features: &[f32]) -> f32 {
    1.0 / (1.0 + (-score(weights, features)).exp())
}
