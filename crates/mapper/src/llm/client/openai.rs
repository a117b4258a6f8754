//! OpenAI's Chat Completions, which Ollama, vLLM and llama.cpp also serve.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::usage::TokenUsage;
use super::{Chat, Reply};
use crate::llm::LlmError;

pub(super) const PATH: [&str; 2] = ["chat", "completions"];
/// The only name for the limit on an answer that Ollama heeds. OpenAI's newer models refuse it.
pub(super) const OLD_LIMIT: &str = "max_tokens";
pub(super) const NEW_LIMIT: &str = "max_completion_tokens";

#[derive(Deserialize)]
struct Completion {
    choices: [Choice; 1],
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Default, Deserialize)]
struct Usage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

pub(super) fn request(model: &str, chat: &Chat, (limit, tokens): (&str, u32)) -> Json {
    let mut messages = vec![json!({"role": "system", "content": chat.system})];
    messages.extend(chat.messages());
    json!({
        "model": model,
        "messages": messages,
        limit: tokens,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": chat.name, "strict": true, "schema": chat.shape},
        },
    })
}

pub(super) fn reply(body: &[u8]) -> serde_json::Result<Reply> {
    let Completion { choices: [choice], usage } = serde_json::from_slice(body)?;
    let refusal = choice.message.refusal.filter(|why| !why.is_empty());
    let text = match (refusal, choice.finish_reason.as_deref()) {
        (Some(why), _) => Err(LlmError::Refused(why)),
        (_, Some("content_filter")) => Err(LlmError::Refused("by its content filter".into())),
        (_, Some("length")) => Err(LlmError::CutShort),
        (_, Some("stop") | None) => Ok(choice.message.content.unwrap_or_default()),
        (_, Some(other)) => Err(LlmError::Stopped(other.to_owned())),
    };
    let Usage { prompt_tokens, completion_tokens } = usage.unwrap_or_default();
    Ok(Reply { text, usage: TokenUsage { question: prompt_tokens, answer: completion_tokens } })
}
