//! Why a model was of no help. The messages reach users, so none holds a key or a URL.

/// Text from a model or an endpoint is cut to this length before a person sees it.
const MAX_QUOTED_CHARS: usize = 300;

#[derive(Debug, thiserror::Error)]
pub enum LlmError {
    #[error("the endpoint cannot be reached: {0}")]
    Unreachable(String),
    #[error("there was no answer within {0} s (--llm-timeout)")]
    Timeout(u64),
    #[error("the endpoint answered 401: the key is missing or wrong (COMPOUND_LLM_KEY)")]
    Unauthorized,
    #[error("the endpoint answered {status}: {message}")]
    Status { status: u16, message: String },
    #[error("the endpoint answered 200 with an error: {0}")]
    Failed(String),
    #[error("the endpoint's reply is not in the format of its API (--llm-api): {0}")]
    Malformed(String),
    #[error("the day's {0} calls are used up (--llm-max-calls)")]
    CallsSpent(u64),
    #[error("the call could take more than is left of the day's {0} tokens (--llm-max-tokens)")]
    TokensSpent(u64),
    #[error("{0} other mappings are waiting for it")]
    Busy(usize),
    #[error("{0}")]
    TooLarge(String),
    #[error("it refused: {0}")]
    Refused(String),
    #[error("its answer was cut short (--llm-max-answer-tokens, or the model's context)")]
    CutShort,
    #[error("it stopped before the end of its answer, with the reason `{0}`")]
    Stopped(String),
    #[error(
        "it read only {0} tokens of the question; give it a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH)"
    )]
    QuestionCutShort(u64),
    #[error("its answer was not valid: {0}")]
    Invalid(String),
}

impl LlmError {
    /// Whether the model was heard and did badly, rather than not heard at all.
    pub fn is_bad_answer(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::CutShort | Self::Stopped(_) | Self::Invalid(_))
    }
}

/// As one short line, which can neither end an STL comment nor command a terminal.
pub(super) fn quoted(text: &str) -> String {
    let words = text.split(|it: char| it.is_control() || it.is_whitespace());
    let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    match line.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
