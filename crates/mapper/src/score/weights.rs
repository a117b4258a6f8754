//! The weights of the two regressions, and how they are fitted.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::regression::{Sign, regress};
use super::{PairFeatures, features, rank};

const FILE_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "NamedWeights", into = "NamedWeights")]
pub struct Weights {
    first: Vec<f32>,
    second: Vec<f32>,
}

/// Weights as their file has them.  Each feature must have one.
#[derive(Serialize, Deserialize)]
struct NamedWeights {
    version: u32,
    first: IndexMap<String, f32>,
    second: IndexMap<String, f32>,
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

    pub fn fit(examples: &[&LabelledTables<'_>]) -> Self {
        let rows = || {
            examples
                .iter()
                .flat_map(|example| example.measured.rows.iter().map(move |row| (example, row)))
        };
        let label = |(example, row): (&&LabelledTables<'_>, &super::FeatureRow)| {
            let pair = (row.source, row.target);
            (!example.unclear.contains(&pair)).then(|| example.right.contains(&pair))
        };
        let labels: Vec<Option<bool>> = rows().map(label).collect();
        let signs: Vec<Sign> = all_features().map(|(_, sign)| sign).collect();
        let own = rows().map(|(_, row)| row.features.clone());
        let first = Self {
            first: regress(own, &labels, &signs[..features::ALL.len()]),
            second: Vec::new(),
        };
        let all = examples.iter().flat_map(|example| example.measured.second_features(&first));
        Self { second: regress(all, &labels, &signs), ..first }
    }

    pub(super) fn first(&self, features: &[f32]) -> f32 {
        probability(&self.first, features)
    }

    pub(super) fn second(&self, features: &[f32]) -> f32 {
        probability(&self.second, features)
    }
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

    fn try_from(named: NamedWeights) -> Result<Self, String> {
        if named.version > FILE_VERSION {
            return Err(format!(
                "these weights are of version {}, from a later release",
                named.version
            ));
        }
        Ok(Self {
            first: ordered(&named.first, features::ALL.len())?,
            second: ordered(&named.second, usize::MAX)?,
        })
    }
}

/// The weights of the first `count` features, if the file has just those.
fn ordered(weights: &IndexMap<String, f32>, count: usize) -> Result<Vec<f32>, String> {
    let known = Vec::from_iter(names().take(count));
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
        Self { version: FILE_VERSION, first: named(weights.first), second: named(weights.second) }
    }
}

fn probability(weights: &[f32], features: &[f32]) -> f32 {
    let odds: f32 = weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum();
    1.0 / (1.0 + (-odds).exp())
}
