//! Asks a language model about a mapping. Nothing else in the program calls one.
//!
//! What a model writes is never trusted: it may touch only the fields that it was asked about, has
//! to pass the checker, and is flagged for review. That, and not the wording of the prompt, is what
//! limits the harm of a schema whose descriptions give orders.

mod ask;
mod baseline;
mod cache;
mod client;
mod draft;
mod error;
mod prompt;
mod steps;

use std::path::PathBuf;

pub use client::{Api, LlmEndpoint, Spent};
use compound_api::Completeness;
pub(crate) use error::LlmError;
use tokio::sync::Semaphore;

use self::client::LlmClient;
use self::draft::LlmDraft;
use super::{FieldDecision, Mapper, MapperRequest, Proposal};

/// The most mappings that may wait for the model at once, since each holds a thread.
const MAX_WAITING: usize = 16;

pub struct Llm {
    client: LlmClient,
    options: LlmOptions,
    waiting: Semaphore,
}

pub struct LlmOptions {
    pub mode: LlmMode,
    pub send_samples: bool,
    /// Where answers are kept. With none, every question is asked.
    pub cache: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LlmMode {
    /// Only the fields that the built-in mapper has doubts about
    Assist,
    /// The whole mapping, in STL and in three steps
    Paper,
    /// The whole mapping, from one plain prompt
    Baseline,
}

impl Llm {
    pub fn new(endpoint: LlmEndpoint, options: LlmOptions) -> anyhow::Result<Self> {
        Ok(Self {
            client: LlmClient::new(endpoint)?,
            options,
            waiting: Semaphore::new(MAX_WAITING),
        })
    }

    pub fn mode(&self) -> LlmMode {
        self.options.mode
    }

    pub fn may_see_samples(&self) -> bool {
        self.options.send_samples
    }

    /// Since the day began.
    pub fn spent(&self) -> Spent {
        self.client.spent()
    }

    /// As [`Self::consult`], but on a failure the built-in proposal stands, with a warning.
    pub async fn improve(
        &self,
        mapper: &Mapper,
        request: &MapperRequest<'_>,
        mut built_in: Proposal,
    ) -> Proposal {
        self.consult(mapper, request, &built_in).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "the LLM was not used");
            built_in
                .warnings
                .push(format!("the LLM was not used, so this is the built-in result: {error}"));
            built_in
        })
    }

    /// `built_in` is what `mapper` proposes for `request`. Checking the answers takes CPU time, so
    /// drive this from a thread that may block.
    pub async fn consult(
        &self,
        mapper: &Mapper,
        request: &MapperRequest<'_>,
        built_in: &Proposal,
    ) -> Result<Proposal, LlmError> {
        let is_mismatch = built_in.verdict == Completeness::Mismatch;
        let in_doubt = is_mismatch || built_in.fields.iter().any(FieldDecision::needs_review);
        if self.mode() == LlmMode::Assist && !in_doubt {
            return Ok(built_in.clone());
        }
        let _place = self.waiting.try_acquire().map_err(|_| LlmError::Busy(MAX_WAITING))?;
        let draft = match self.mode() {
            LlmMode::Assist if is_mismatch => LlmDraft::against_a_mismatch(mapper, request)?,
            LlmMode::Assist => LlmDraft::of_doubts(request, built_in.clone()),
            LlmMode::Paper | LlmMode::Baseline => LlmDraft::blank(request)?,
        };
        match self.mode() {
            LlmMode::Assist | LlmMode::Paper => self.in_three_steps(&draft).await,
            LlmMode::Baseline => self.in_one_prompt(&draft).await,
        }
    }
}
