//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::usage::TokenUsage;
use super::{Chat, Reply};
use crate::llm::LlmError;

pub(super) const PATH: [&str; 1] = ["messages"];
pub(super) const VERSION: (&str, &str) = ("anthropic-version", "2026-10-21");

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
    stop_reason: Option<String>,
    stop_details: Option<StopDetails>,
    usage: Option<Usage>,
}

/// A block of the model's thinking has no `text`.
#[derive(Deserialize)]
struct Block {
    text: Option<String>,
}

#[derive(Deserialize)]
struct StopDetails {
    explanation: Option<String>,
}

#[derive(Default, Deserialize)]
struct Usage {
    /// Without those of the cache.
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

pub(super) fn request(model: &str, chat: &Chat, max_tokens: u32) -> Json {
    json!({
        "model": model,
        "system": chat.system,
        "messages": Vec::from_iter(chat.messages()),
        "max_tokens": max_tokens,
        "output_config": {"format": {"type": "json_schema", "schema": chat.shape}},
    })
}

pub(super) fn reply(body: &[u8]) -> serde_json::Result<Reply> {
    let Message { content, stop_reason, stop_details, usage } = serde_json::from_slice(body)?;
    let text = match stop_reason.as_deref() {
        Some("refusal") => {
            let why = stop_details.and_then(|details| details.explanation);
            Err(LlmError::Refused(why.unwrap_or_else(|| "no reason was given".into())))
        }
        Some("max_tokens" | "model_context_window_exceeded") => Err(LlmError::CutShort),
        Some("end_turn") | None => Ok(content.into_iter().filter_map(|block| block.text).collect()),
        Some(other) => Err(LlmError::Stopped(other.to_owned())),
    };
    let usage = usage.unwrap_or_default();
    let cached = [usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
    let question =
        usage.input_tokens.map(|new| cached.into_iter().flatten().fold(new, u64::saturating_add));
    Ok(Reply { text, usage: TokenUsage { question, answer: usage.output_tokens } })
}
