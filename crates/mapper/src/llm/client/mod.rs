//! Sends a chat to a model and returns its answer, within limits of time, size, retries and spend.

mod anthropic;
mod budget;
mod openai;
mod status_error;
mod usage;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, ensure};
use backon::{ExponentialBuilder, Retryable};
pub use budget::Spent;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{StatusCode, Url};
use serde_json::{Value as Json, json};

use self::budget::SpendingBudget;
use self::status_error::{LlmStatusError, Retry};
use self::usage::TokenUsage;
use super::LlmError;
use super::error::quoted;

const RETRIES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_jitter()
    .with_max_times(2);
const MAX_REQUEST_BYTES: usize = 1 << 20;
const MAX_REPLY_BYTES: usize = 4 << 20;
/// Fewer than in any usual prompt, so that the estimate of a call's cost errs high.
const BYTES_PER_TOKEN: u64 = 2;

/// It has no `Debug`, so that the key cannot be logged.
pub struct LlmEndpoint {
    /// Up to and including the version, as in `/v1`, which a bare host is given.
    pub url: String,
    pub api: Api,
    pub model: String,
    pub key: Option<String>,
    pub timeout: Duration,
    pub max_answer_tokens: u32,
    pub daily_cap: Spent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Chat Completions, as OpenAI, Ollama, vLLM and llama.cpp serve it
    Openai,
    /// Anthropic's Messages
    Anthropic,
}

pub(super) struct Chat {
    pub system: String,
    /// Ours and the model's in turn, ours first and last.
    pub turns: Vec<String>,
    /// The JSON Schema of the answer, and a name for it.
    pub shape: Json,
    pub name: &'static str,
}

pub(super) struct LlmClient {
    endpoint: LlmEndpoint,
    url: Url,
    http: reqwest::Client,
    budget: SpendingBudget,
    wants_new_limit: AtomicBool,
}

struct Reply {
    text: Result<String, LlmError>,
    usage: TokenUsage,
}

impl Chat {
    fn messages(&self) -> impl Iterator<Item = Json> {
        let roles = ["user", "assistant"].into_iter().cycle();
        roles.zip(&self.turns).map(|(role, text)| json!({"role": role, "content": text}))
    }
}

impl LlmClient {
    pub fn new(endpoint: LlmEndpoint) -> anyhow::Result<Self> {
        let mut url = Url::parse(&endpoint.url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .context("--llm-url must be a URL that starts with http:// or https://")?;
        if url.path() == "/" {
            url.set_path("v1");
        }
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(match endpoint.api {
                Api::Openai => &openai::PATH[..],
                Api::Anthropic => &anthropic::PATH[..],
            });
        }
        let mut key = endpoint.key.iter().flat_map(|key| key.chars());
        ensure!(
            key.all(|it| it.is_ascii_graphic()),
            "the LLM's key has a character that no key has"
        );
        // A redirect would take the schemas to a place that nobody configured.
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        Ok(Self {
            url,
            http: http.timeout(endpoint.timeout).build()?,
            budget: SpendingBudget::new(endpoint.daily_cap),
            wants_new_limit: AtomicBool::new(false),
            endpoint,
        })
    }

    pub fn model(&self) -> &str {
        &self.endpoint.model
    }

    pub fn spent(&self) -> Spent {
        self.budget.spent()
    }

    /// All that the answer to `chat` depends on.
    pub fn identify(&self, chat: &Chat) -> String {
        json!([self.url.as_str(), self.model(), chat.system, chat.turns, chat.shape]).to_string()
    }

    pub async fn complete(&self, chat: &Chat) -> Result<String, LlmError> {
        let attempts =
            (|| self.attempt(chat)).retry(RETRIES).adjust(|(_, retry), backoff| match *retry {
                Retry::Never => None,
                Retry::BackOff => backoff,
                Retry::After(pause) => backoff.and(Some(pause)),
            });
        let attempts = attempts
            .notify(|(error, _), pause| tracing::debug!(%error, ?pause, "calling the LLM again"));
        attempts.await.map_err(|(error, _)| error)
    }

    async fn attempt(&self, chat: &Chat) -> Result<String, (LlmError, Retry)> {
        let last = |error| (error, Retry::Never);
        let sends_old_limit = !self.wants_new_limit.load(Relaxed);
        let body = self.body(chat, sends_old_limit).map_err(last)?;
        let most = [body.len() as u64 / BYTES_PER_TOKEN, self.endpoint.max_answer_tokens.into()];
        let reservation = self.budget.reserve(most.iter().sum()).map_err(last)?;

        let (status, headers, body) = match self.post(body).await {
            Ok(reply) => reply,
            Err(error) => {
                if error.is_connect() {
                    reservation.settle(0);
                }
                return Err(self.lost(error));
            }
        };
        if let Some(refusal) = LlmStatusError::of(status, &headers, &body) {
            // With 200 the model had begun, which may be billed.
            if !status.is_success() {
                reservation.settle(0);
            }
            return Err(self.refused(refusal, sends_old_limit));
        }
        let reply = self.read(&body).map_err(last)?;
        let tokens = reply.usage.total(most);
        tracing::info!(model = self.model(), step = chat.name, tokens, "called the LLM");
        reservation.settle(tokens);
        if let Some(read) = reply.usage.cut_question(chat) {
            return Err(last(LlmError::QuestionCutShort(read)));
        }
        reply.text.map_err(|error| match error {
            LlmError::Refused(why) => last(LlmError::Refused(self.without_key(&why))),
            LlmError::Stopped(why) => last(LlmError::Stopped(self.without_key(&why))),
            other => last(other),
        })
    }

    fn body(&self, chat: &Chat, old_limit: bool) -> Result<String, LlmError> {
        let (model, tokens) = (self.model(), self.endpoint.max_answer_tokens);
        let body = match self.endpoint.api {
            Api::Openai if old_limit => openai::request(model, chat, (openai::OLD_LIMIT, tokens)),
            Api::Openai => openai::request(model, chat, (openai::NEW_LIMIT, tokens)),
            Api::Anthropic => anthropic::request(model, chat, tokens),
        };
        Some(body.to_string()).filter(|body| body.len() <= MAX_REQUEST_BYTES).ok_or_else(|| {
            LlmError::TooLarge(format!("the question is over {} MiB", MAX_REQUEST_BYTES >> 20))
        })
    }

    /// Stops reading a body once it is past the limit.
    async fn post(&self, body: String) -> reqwest::Result<(StatusCode, HeaderMap, Vec<u8>)> {
        let mut request = self.http.post(self.url.clone()).header(CONTENT_TYPE, "application/json");
        if let Some(key) = &self.endpoint.key {
            request = request.bearer_auth(key);
        }
        if self.endpoint.api == Api::Anthropic {
            request = request.header(anthropic::VERSION.0, anthropic::VERSION.1);
        }
        let (mut response, mut received) = (request.body(body).send().await?, Vec::new());
        while received.len() <= MAX_REPLY_BYTES
            && let Some(chunk) = response.chunk().await?
        {
            received.extend_from_slice(&chunk);
        }
        Ok((response.status(), response.headers().clone(), received))
    }

    fn read(&self, body: &[u8]) -> Result<Reply, LlmError> {
        if body.len() > MAX_REPLY_BYTES {
            return Err(LlmError::Malformed(format!("it is over {} MiB", MAX_REPLY_BYTES >> 20)));
        }
        let reply = match self.endpoint.api {
            Api::Openai => openai::reply(body),
            Api::Anthropic => anthropic::reply(body),
        };
        reply.map_err(|error| LlmError::Malformed(self.without_key(&error.to_string())))
    }

    /// A call that timed out is not repeated: it may be billed, and would likely time out again.
    fn lost(&self, error: reqwest::Error) -> (LlmError, Retry) {
        if error.is_timeout() {
            return (LlmError::Timeout(self.endpoint.timeout.as_secs()), Retry::Never);
        }
        let error = anyhow::Error::new(error.without_url());
        (LlmError::Unreachable(error.root_cause().to_string()), Retry::BackOff)
    }

    fn refused(&self, refusal: LlmStatusError, old_limit: bool) -> (LlmError, Retry) {
        let LlmStatusError { status, message, mut retry } = refusal;
        // The message of a 401 quotes part of the key.
        if status == StatusCode::UNAUTHORIZED {
            return (LlmError::Unauthorized, Retry::Never);
        }
        let names_new_limit =
            message.contains(openai::NEW_LIMIT) && message.contains("not supported");
        if old_limit && names_new_limit {
            self.wants_new_limit.store(true, Relaxed);
            retry = Retry::After(Duration::ZERO);
        }
        let message = self.without_key(&message);
        match status.is_success() {
            true => (LlmError::Failed(message), retry),
            false => (LlmError::Status { status: status.as_u16(), message }, retry),
        }
    }

    fn without_key(&self, text: &str) -> String {
        match &self.endpoint.key {
            Some(key) => quoted(&text.replace(key, "[key]")),
            None => quoted(text),
        }
    }
}
