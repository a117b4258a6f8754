//! Keeps samples out of the commands that a model is shown.

use std::sync::LazyLock;

use compound_schema::Description;
use regex::{Captures, Regex};
use serde_json::json;

use crate::MapperRequest;

pub(super) const WITHHELD: &str = "'…'";

/// A name, with its digits, comes first so that nothing in it is taken for a value.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let text = r"(?<text>E'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*')";
    Regex::new(&format!(r"`[^`]*`|{text}|[\pL_]\w*|(?<number>\d+(?:\.\d+)?)"))
        .expect("the pattern is valid")
});

pub(super) struct Redaction {
    /// Both as JSON text.
    schemas: String,
    samples: String,
}

impl Redaction {
    /// `None` if there are no samples to keep out.
    pub fn of(request: &MapperRequest<'_>) -> Option<Self> {
        let sides = [request.source, request.target];
        sides.iter().any(|side| !side.samples.is_empty()).then(|| Self {
            schemas: json!(sides.map(|side| Description::of(side.model))).to_string(),
            samples: json!(sides.map(|side| side.samples)).to_string(),
        })
    }

    /// Text may be worked out from a sample and not be in it, so only the schemas' own is shown.
    pub fn line(&self, line: &str) -> String {
        let shown = |token: &Captures<'_>| {
            let is_withheld = match (token.name("text"), token.name("number")) {
                (Some(text), _) => !self.schemas.contains(text.as_str().trim_matches('\'')),
                (_, Some(number)) => {
                    has_number(&self.samples, number.as_str())
                        && !has_number(&self.schemas, number.as_str())
                }
                _ => false,
            };
            if is_withheld { WITHHELD } else { &token[0] }.to_owned()
        };
        TOKEN.replace_all(line, shown).into_owned()
    }
}

fn has_number(text: &str, number: &str) -> bool {
    let is_digit = |it: char| it.is_ascii_digit();
    text.match_indices(number).any(|(at, _)| {
        !text[..at].ends_with(is_digit) && !text[at + number.len()..].starts_with(is_digit)
    })
}
