//! One question: from the cache, or else from the model, which may correct itself.

use serde::de::DeserializeOwned;
use serde_json::json;

use super::cache::CachedAnswer;
use super::client::Chat;
use super::error::quoted;
use super::{Llm, LlmError};

/// How many times a faulty answer goes back, except in the baseline.
pub(super) const REPAIRS: usize = 2;
const MAX_FAULTS_SENT: usize = 30;

/// What is made of an answer.
pub(super) struct CheckedAnswer<T> {
    /// The part that can be used, if there is one.
    pub usable: Option<T>,
    pub problems: Vec<String>,
}

impl Llm {
    /// The first answer with no problem, or failing that the usable part of the latest that has one.
    pub(super) async fn ask<A: DeserializeOwned, T>(
        &self,
        mut chat: Chat,
        repairs: usize,
        judge: impl Fn(A) -> CheckedAnswer<T>,
    ) -> Result<T, LlmError> {
        let judge = |text: &str| match serde_json::from_str(text) {
            Ok(answer) => judge(answer),
            Err(error) => CheckedAnswer {
                usable: None,
                problems: vec![format!("this is not the JSON that was asked for: {error}")],
            },
        };
        let cache = self.options.cache.as_deref();
        let entry = cache.map(|folder| CachedAnswer::new(folder, &self.client.identify(&chat)));
        if let Some(known) = entry.as_ref().and_then(|entry| judge(&entry.read()?).usable) {
            return Ok(known);
        }

        let mut best = None;
        for repairs_left in (0..=repairs).rev() {
            let text = self.client.complete(&chat).await?;
            let CheckedAnswer { usable, mut problems } = judge(&text);
            best = usable.map(|usable| (usable, text.clone())).or(best);
            match problems.first() {
                None => break,
                Some(problem) if repairs_left == 0 && best.is_none() => {
                    return Err(LlmError::Invalid(quoted(problem)));
                }
                Some(_) => {}
            }
            problems.truncate(MAX_FAULTS_SENT);
            // Anthropic's API refuses a turn with no text.
            chat.turns.push(if text.trim().is_empty() { "(nothing)".into() } else { text });
            chat.turns.push(format!(
                "Correct these errors, and give the whole answer again: {}",
                json!(problems)
            ));
        }
        let (usable, text) = best.ok_or_else(|| LlmError::Invalid("it decided nothing".into()))?;
        if let Some(Err(error)) = entry.map(|entry| entry.write(&text)) {
            tracing::warn!(%error, "cannot keep the LLM's answer (--llm-cache)");
        }
        Ok(usable)
    }
}
