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
    keeps_non_finite: bool,
    rewritten: String,
    /// The kinds of repair that have been warned of.
    known: Vec<String>,
    pub warnings: Vec<String>,
}

impl JsonRepairs {
    pub fn new(keeps_non_finite: bool) -> Self {
        let signs = ["NaN", "Infinity", r"\u"].map(|sign| (Finder::new(sign), 0));
        let (rewritten, known, warnings) = Default::default();
        Self { signs, keeps_non_finite, rewritten, known, warnings }
    }

    /// Moves past the record that `text` starts with, and gives it mended.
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
        let mut warn = |kind: &str, repair: String| {
            if !self.known.iter().any(|it| it == kind) {
                self.known.push(kind.to_owned());
                self.warnings.push(format!("line {line}: {repair}"));
            }
        };
        let finite = STRING_OR_WORD.replace_all(record, |found: &Captures<'_>| {
            let word = found.get(1).filter(|_| !self.keeps_non_finite);
            let Some(word) = word.map(|word| word.as_str()) else { return found[0].to_owned() };
            warn(word, format!("{word} is not JSON; here and later, it becomes null"));
            "null".to_owned()
        });
        let whole = ESCAPE_OR_HALF.replace_all(&finite, |found: &Captures<'_>| {
            let Some(half) = found.get(1).map(|half| half.as_str()) else {
                return found[0].to_owned();
            };
            warn(
                "half",
                format!("{half} is half of a character; here and later, it becomes U+FFFD"),
            );
            r"\ufffd".to_owned()
        });
        self.rewritten = whole.into_owned();
        &self.rewritten
    }
}
