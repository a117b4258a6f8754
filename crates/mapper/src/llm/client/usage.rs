//! What a reply says that a call cost, and what that tells about the question.

use std::sync::LazyLock;

use regex::Regex;

use super::Chat;

/// No model's context is this small. Such a count leaves out what a server had cached.
const SMALLEST_CONTEXT: u64 = 1000;

/// Tokenizers cut text at least here: at words, numbers and runs of punctuation.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[^\s\pL\pN]?[\pL\pM]+|\pN+|[^\s\pL\pN]+").expect("the pattern is valid")
});

/// Servers leave out either count, or give it as zero.
#[derive(Clone, Copy, Default)]
pub(super) struct TokenUsage {
    pub question: Option<u64>,
    pub answer: Option<u64>,
}

impl TokenUsage {
    /// With the most that it could have been in place of a count that is unknown.
    pub fn total(self, [most_question, most_answer]: [u64; 2]) -> u64 {
        let or = |count: Option<u64>, most| count.filter(|&count| count > 0).unwrap_or(most);
        or(self.question, most_question).saturating_add(or(self.answer, most_answer))
    }

    /// How much of `chat` the model read, if that is too little to be all. Ollama cuts a question
    /// to the model's context, which is usually a power of two, and says so only in this count.
    pub fn cut_question(self, chat: &Chat) -> Option<u64> {
        let read = self.question.filter(|&read| read >= SMALLEST_CONTEXT)?;
        let texts = chat.turns.iter().chain([&chat.system]);
        let pieces: u64 = texts.map(|text| PIECE.find_iter(text).count() as u64).sum();
        let fills_a_context = (read - 2..=read.saturating_add(2)).any(u64::is_power_of_two);
        // The margin is for a proxy that only estimates its counts.
        (fills_a_context || read < pieces * 3 / 4).then_some(read)
    }
}
