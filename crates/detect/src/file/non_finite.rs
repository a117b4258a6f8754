//! Python writes `NaN` and `Infinity` into JSON, which has neither.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::{Captures, Regex};

/// A string is matched too, so that nothing within one is.
static STRING_OR_WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\]|\\.)*"|(NaN|-?Infinity)"#).expect("the pattern is valid")
});

pub(crate) struct NonFiniteNumbers {
    words: [Finder<'static>; 2],
    rewritten: String,
}

impl Default for NonFiniteNumbers {
    fn default() -> Self {
        Self { words: [Finder::new("NaN"), Finder::new("Infinity")], rewritten: String::new() }
    }
}

impl NonFiniteNumbers {
    /// The record with those words as strings, which among numbers stand for a missing value.
    #[inline]
    pub fn quoted<'a>(&'a mut self, record: &'a str) -> &'a str {
        if self.words.iter().all(|word| word.find(record.as_bytes()).is_none()) {
            return record;
        }
        let quote = |found: &Captures<'_>| match found.get(1) {
            Some(word) => format!("\"{}\"", word.as_str()),
            None => found[0].to_owned(),
        };
        self.rewritten = STRING_OR_WORD.replace_all(record, quote).into_owned();
        &self.rewritten
    }
}
