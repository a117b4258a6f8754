//! Tells the mapper how alike two names are in meaning, by a sentence embedding model on the CPU.
//!
//! The model only adds evidence to proposals. It is a crate of its own because it is slow to build,
//! and nothing else in the workspace waits for it.
//!
//! ```
//! use compound_embed::{Hub, mapper_with};
//!
//! let hub = Hub { url: "http://127.0.0.1:1".to_owned(), cache: None };
//! let error = mapper_with("../absent", &hub).err().map(|error| error.to_string());
//! assert!(error.is_some_and(|it| it.contains("neither a folder nor a name")));
//! ```

mod encoder;
mod hub;

use std::sync::{Arc, Mutex, PoisonError};

use candle_core::{Device, Tensor};
use compound_mapper::{Mapper, NameSimilarity};
use foldhash::HashMap;
pub use hub::Hub;

use self::encoder::SentenceEncoder;

/// The cosines that count as no likeness and as the same meaning.
const UNRELATED: f32 = 0.3;
const SYNONYMS: f32 = 0.9;
/// Past this, the table of scores alone would take over 25 MB, and the glossary decides.
const MAX_NAMES: usize = 2_500;
const MAX_REMEMBERED: usize = 20_000;

struct Embedding {
    encoder: SentenceEncoder,
    /// Versions of a schema share most of their names.
    remembered: Mutex<HashMap<String, Arc<[f32]>>>,
}

/// `model` is a folder, or a name on `hub`. Also takes the weights that were trained for it.
pub fn mapper_with(model: &str, hub: &Hub) -> anyhow::Result<Mapper> {
    let embedding = Embedding {
        encoder: SentenceEncoder::load(&hub.folder_of(model)?)?,
        remembered: Mutex::default(),
    };
    let weights = serde_json::from_str(include_str!("weights.json"))?;
    Ok(Mapper {
        similarity: Some(Arc::new(embedding)),
        weights: Arc::new(weights),
        ..Mapper::default()
    })
}

impl Embedding {
    /// A row for each name.
    fn matrix(&self, names: &[String]) -> anyhow::Result<Tensor> {
        let remembered = || self.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        let mut vectors: HashMap<&str, Arc<[f32]>> = {
            let known = remembered();
            names
                .iter()
                .filter_map(|name| Some((name.as_str(), known.get(name)?.clone())))
                .collect()
        };
        let mut new = Vec::from_iter(
            names.iter().map(String::as_str).filter(|name| !vectors.contains_key(name)),
        );
        new.sort_unstable();
        new.dedup();
        let encoded = self.encoder.encode(&new)?;

        let mut known = remembered();
        if known.len() + new.len() > MAX_REMEMBERED {
            known.clear();
        }
        for (name, vector) in new.into_iter().zip(encoded.into_iter().map(Arc::<[f32]>::from)) {
            known.insert(name.to_owned(), vector.clone());
            vectors.insert(name, vector);
        }
        let rows = Vec::from_iter(names.iter().map(|name| &*vectors[name.as_str()]));
        Ok(Tensor::from_vec(rows.concat(), (names.len(), ()), &Device::Cpu)?)
    }

    fn cosines(&self, source: &[String], target: &[String]) -> anyhow::Result<Vec<Vec<f32>>> {
        Ok(self.matrix(source)?.matmul(&self.matrix(target)?.t()?)?.to_vec2()?)
    }
}

impl NameSimilarity for Embedding {
    fn similarities(&self, source: &[String], target: &[String]) -> Option<Vec<Vec<f32>>> {
        if ![source, target].iter().all(|names| (1..=MAX_NAMES).contains(&names.len())) {
            return None;
        }
        let cosines = self.cosines(source, target);
        let mut rows = cosines
            .inspect_err(|error| tracing::warn!(%error, "the embedding model failed"))
            .ok()?;
        for score in rows.iter_mut().flatten() {
            *score = ((*score - UNRELATED) / (SYNONYMS - UNRELATED)).clamp(0.0, 1.0);
        }
        Some(rows)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_weights_are_for_the_features_that_the_mapper_has() {
        serde_json::from_str::<compound_mapper::Weights>(include_str!("weights.json")).unwrap();
    }
}
