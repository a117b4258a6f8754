//! A BERT sentence encoder: the mean of a text's token vectors, scaled to length 1.

use std::path::Path;

use anyhow::{Context, Error};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use tokenizers::{Tokenizer, TruncationParams};

use super::hub::{CONFIG, TOKENIZER, WEIGHTS};

/// More than any name needs.
const MAX_TOKENS: usize = 32;
const BATCH: usize = 64;

pub(super) struct SentenceEncoder {
    tokenizer: Tokenizer,
    model: BertModel,
}

impl SentenceEncoder {
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let read = |name: &str| {
            let path = folder.join(name);
            std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
        };
        let config: Config = serde_json::from_slice(&read(CONFIG)?)
            .with_context(|| format!("its {CONFIG} is not that of a BERT model"))?;
        let mut tokenizer =
            Tokenizer::from_bytes(read(TOKENIZER)?).map_err(Error::msg).context(TOKENIZER)?;
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(Error::msg)?;
        let model = VarBuilder::from_buffered_safetensors(read(WEIGHTS)?, DType::F32, &Device::Cpu)
            .and_then(|weights| BertModel::load(weights, &config));
        Ok(Self { tokenizer, model: model.context(WEIGHTS)? })
    }

    /// A vector for each text. Texts of one length run together, so none is padded.
    pub fn encode(&self, texts: &[&str]) -> anyhow::Result<Vec<Vec<f32>>> {
        let mut tokens = Vec::new();
        for (at, text) in texts.iter().enumerate() {
            let encoding = self.tokenizer.encode_fast(*text, true).map_err(Error::msg)?;
            tokens.push((at, encoding.get_ids().to_vec()));
        }
        tokens.sort_by_key(|(_, ids)| ids.len());
        let mut vectors = vec![Vec::new(); texts.len()];
        let lengths = tokens.chunk_by(|(_, one), (_, other)| one.len() == other.len());
        for batch in lengths.flat_map(|alike| alike.chunks(BATCH)) {
            let ids = batch.iter().map(|(_, ids)| ids.clone()).collect();
            for ((at, _), vector) in batch.iter().zip(self.run(ids)?) {
                vectors[*at] = vector;
            }
        }
        Ok(vectors)
    }

    fn run(&self, ids: Vec<Vec<u32>>) -> candle_core::Result<Vec<Vec<f32>>> {
        let ids = Tensor::new(ids, &Device::Cpu)?;
        let means = self.model.forward(&ids, &ids.zeros_like()?, None)?.mean(1)?;
        means.broadcast_div(&means.sqr()?.sum_keepdim(1)?.sqrt()?)?.to_vec2()
    }
}
