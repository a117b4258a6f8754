//! Asks a language model about a mapping. Nothing else in the program calls one.
//!
//! What a model writes is never trusted: it may touch only the fields that it was shown, has
//! to pass the checker, and is flagged for review. That, and not the wording of the prompt, is what
//! limits the harm of a schema whose descriptions give orders.

mod ask;
mod baseline;
mod cache;
mod client;
mod draft;
mod error;
mod followers;
mod prompt;
mod redaction;
mod rewrite;
mod steps;

use std::path::PathBuf;

pub use client::{Api, LlmEndpoint, Spent};
use compound_api::{Completeness, MappingReport};
use compound_stl::Environment;
pub use error::LlmError;
use tokio::sync::{Semaphore, SemaphorePermit};

use self::client::LlmClient;
use self::draft::LlmDraft;
use super::{Mapper, MapperRequest};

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
    /// The fields that the built-in mapper has doubts about, and any that it disputes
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

    pub fn model(&self) -> &str {
        self.client.model()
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
        mut built_in: MappingReport,
    ) -> MappingReport {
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
        built_in: &MappingReport,
    ) -> Result<MappingReport, LlmError> {
        let draft = match self.mode() {
            LlmMode::Assist if built_in.verdict == Completeness::Mismatch => {
                let presumed = mapper.propose(&MapperRequest { same_subject: true, ..*request });
                let presumed = presumed.map_err(|error| LlmError::Invalid(error.to_string()))?;
                LlmDraft::against_a_mismatch(request, &presumed.report())?
            }
            LlmMode::Assist => return self.revise(request, Environment::default(), built_in).await,
            LlmMode::Paper | LlmMode::Baseline => LlmDraft::blank(request)?,
        };
        let _place = self.take_place()?;
        match self.mode() {
            LlmMode::Assist | LlmMode::Paper => self.in_three_steps(&draft).await,
            LlmMode::Baseline => self.in_one_prompt(&draft).await,
        }
    }

    /// As [`Self::consult`] in the mode `assist`, for a mapping that anyone may have written.
    /// `environment` has what it pins. The lines of the fields that do not change stay as they are.
    pub async fn revise(
        &self,
        request: &MapperRequest<'_>,
        environment: Environment,
        mapping: &MappingReport,
    ) -> Result<MappingReport, LlmError> {
        let draft = LlmDraft::of(request, environment, mapping)?;
        if !draft.has_questions() {
            return Ok(mapping.clone());
        }
        let _place = self.take_place()?;
        self.in_three_steps(&draft).await
    }

    fn take_place(&self) -> Result<SemaphorePermit<'_>, LlmError> {
        self.waiting.try_acquire().map_err(|_| LlmError::Busy(MAX_WAITING))
    }
}
