//! Mends what common programs write into JSON, and parsers refuse: Python's `NaN` and `Infinity`,
//! and the half of an emoji that JavaScript leaves when it cuts a string.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use regex::{Captures, Regex};

use super::text::TextWindow;

/// A string is matched too, so that nothing within one is.
static STRING_OR_WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\]|\\.)*"|(NaN|-?Infinity)"#).expect("the pattern is valid")
});
/// So are a whole pair of surrogates, and any other escape.
static ESCAPE_OR_HALF: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F][[:xdigit:]]{2})|\\.")
        .expect("the pattern is valid")
});

pub(crate) struct JsonRepairs {
    /// Each with the offset up to which the text is known to lack it.
    signs: [(Finder<'static>, usize); 3],
    rewritten: String,
    has_replaced: bool,
    pub warnings: Vec<String>,
}

impl Default for JsonRepairs {
    fn default() -> Self {
        let signs = ["NaN", "Infinity", r"\u"].map(|sign| (Finder::new(sign), 0));
        Self { signs, rewritten: String::new(), has_replaced: false, warnings: Vec::new() }
    }
}

impl JsonRepairs {
    /// Moves past the record that `text` starts with, and gives it mended. A word becomes a
    /// string, which among numbers stands for a missing value.
    #[inline]
    pub fn take<'a>(&'a mut self, text: &'a mut TextWindow, length: usize, lines: u64) -> &'a str {
        let (window, start, line) = (text.window().as_bytes(), text.offset, text.line);
        let [nan, infinity, escape] = self.signs.each_mut().map(|(sign, clear_until)| {
            if *clear_until < start + length {
                *clear_until = start + sign.find(window).unwrap_or(window.len());
            }
            *clear_until < start + length
        });
        let record = text.advance(length, lines);
        let has_surrogate = escape && (record.contains(r"\ud") || record.contains(r"\uD"));
        if !(nan || infinity || has_surrogate) {
            return record;
        }
        let quoted =
            STRING_OR_WORD.replace_all(record, |found: &Captures<'_>| match found.get(1) {
                Some(word) => format!("\"{}\"", word.as_str()),
                None => found[0].to_owned(),
            });
        let whole = ESCAPE_OR_HALF.replace_all(&quoted, |found: &Captures<'_>| {
            let Some(half) = found.get(1).map(|half| half.as_str()) else {
                return found[0].to_owned();
            };
            if !std::mem::replace(&mut self.has_replaced, true) {
                self.warnings.push(format!(
                    "line {line}: {half} is half of a character; here and later, it becomes U+FFFD"
                ));
            }
            r"\ufffd".to_owned()
        });
        self.rewritten = whole.into_owned();
        &self.rewritten
    }
}
