//! The settings of the embedding model. A build without it has them too, to say what it lacks.

use std::path::PathBuf;

use anyhow::Context;
use compound_mapper::Mapper;

#[derive(clap::Args)]
pub struct EmbeddingSettings {
    /// A model that finds synonyms: a folder, or a hub name such as sentence-transformers/all-MiniLM-L6-v2
    #[arg(long, env = "COMPOUND_EMBEDDING_MODEL", value_name = "MODEL")]
    embedding_model: Option<String>,
    /// Where a hub model is kept once downloaded [default: compound/models in your cache folder]
    #[arg(long, env = "COMPOUND_EMBEDDING_CACHE", value_name = "FOLDER")]
    embedding_cache: Option<PathBuf>,
    /// The model hub, or a mirror of it
    #[arg(
        long,
        env = "COMPOUND_EMBEDDING_HUB",
        value_name = "URL",
        hide_env_values = true,
        default_value = "https://huggingface.co"
    )]
    embedding_hub: String,
}

impl EmbeddingSettings {
    pub fn mapper(&self) -> anyhow::Result<Mapper> {
        match self.embedding_model.as_deref() {
            None | Some("") => Ok(Mapper::default()),
            Some(model) => self.load(model).with_context(|| format!("--embedding-model {model}")),
        }
    }

    #[cfg(feature = "embed")]
    fn load(&self, model: &str) -> anyhow::Result<Mapper> {
        let usual = || Some(dirs::cache_dir()?.join("compound").join("models"));
        let cache = self.embedding_cache.clone().or_else(usual);
        compound_embed::mapper_with(
            model,
            &compound_embed::Hub { url: self.embedding_hub.clone(), cache },
        )
    }

    #[cfg(not(feature = "embed"))]
    fn load(&self, _: &str) -> anyhow::Result<Mapper> {
        anyhow::bail!("this build has no embedding model; build with `--features embed`")
    }
}
