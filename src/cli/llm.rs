//! The settings of the LLM, which `map`, `eval` and `serve` share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use compound_mapper::llm::{Api, Llm, LlmEndpoint, LlmMode, LlmOptions, Spent};

use crate::choices::{llm_api, llm_mode};

#[derive(clap::Args)]
#[command(next_help_heading = "LLM")]
pub struct LlmSettings {
    /// The base URL of an LLM's API, such as http://localhost:11434/v1; without one, none is called
    #[arg(long, env = "COMPOUND_LLM_URL", value_name = "URL", hide_env_values = true)]
    llm_url: Option<String>,
    /// The model's name at that URL
    #[arg(long, env = "COMPOUND_LLM_MODEL", value_name = "NAME")]
    llm_model: Option<String>,
    /// Which API it speaks
    #[arg(long, env = "COMPOUND_LLM_API", value_name = "API", default_value = "openai", value_parser = llm_api())]
    llm_api: Api,
    /// Its key; prefer the variable, since other users can read a command line
    #[arg(long, env = "COMPOUND_LLM_KEY", value_name = "KEY", hide_env_values = true)]
    llm_key: Option<String>,
    /// What it is asked to write
    #[arg(long, env = "COMPOUND_LLM_MODE", value_name = "MODE", default_value = "assist", value_parser = llm_mode())]
    llm_mode: LlmMode,
    /// Let up to five sample records of each side go to it
    #[arg(long, env = "COMPOUND_LLM_SEND_SAMPLES")]
    llm_send_samples: bool,
    /// How long one call may take
    #[arg(long, env = "COMPOUND_LLM_TIMEOUT", value_name = "SECONDS", default_value_t = 120,
        value_parser = clap::value_parser!(u32).range(1..))]
    llm_timeout: u32,
    /// The most calls that this process makes in a day, retries included
    #[arg(long, env = "COMPOUND_LLM_MAX_CALLS", value_name = "N", default_value_t = 1_000)]
    llm_max_calls: u64,
    /// The most tokens that this process spends in a day, in and out
    #[arg(long, env = "COMPOUND_LLM_MAX_TOKENS", value_name = "N", default_value_t = 2_000_000)]
    llm_max_tokens: u64,
    /// The most tokens in one answer, the model's reasoning included
    #[arg(long, env = "COMPOUND_LLM_MAX_ANSWER_TOKENS", value_name = "N", default_value_t = 16_000,
        value_parser = clap::value_parser!(u32).range(1..))]
    llm_max_answer_tokens: u32,
    /// Where its answers are kept [default: compound/llm in your cache folder]
    #[arg(long, env = "COMPOUND_LLM_CACHE", value_name = "FOLDER")]
    llm_cache: Option<PathBuf>,
}

impl LlmSettings {
    /// For a server, which may go without.
    pub fn optional(&self) -> anyhow::Result<Option<Llm>> {
        given(&self.llm_url).map(|_| self.required()).transpose()
    }

    pub fn required(&self) -> anyhow::Result<Llm> {
        let usual = || Some(dirs::cache_dir()?.join("compound").join("llm"));
        self.with_cache(self.llm_cache.clone().or_else(usual))
    }

    /// One that is asked every question anew.
    pub fn uncached(&self) -> anyhow::Result<Llm> {
        self.with_cache(None)
    }

    fn with_cache(&self, cache: Option<PathBuf>) -> anyhow::Result<Llm> {
        let endpoint = LlmEndpoint {
            url: given(&self.llm_url)
                .context("no LLM is configured; give --llm-url and --llm-model")?,
            model: given(&self.llm_model).context("--llm-url needs --llm-model")?,
            api: self.llm_api,
            key: given(&self.llm_key),
            timeout: Duration::from_secs(self.llm_timeout.into()),
            max_answer_tokens: self.llm_max_answer_tokens,
            daily_cap: Spent { calls: self.llm_max_calls, tokens: self.llm_max_tokens },
        };
        Llm::new(
            endpoint,
            LlmOptions { mode: self.llm_mode, send_samples: self.llm_send_samples, cache },
        )
    }
}

/// Compose files set unused variables to nothing, and secrets from files end in a line break.
fn given(setting: &Option<String>) -> Option<String> {
    setting.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}
