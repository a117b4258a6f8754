//! The regular expressions of JSON Schema.

use std::sync::{LazyLock, OnceLock};

use jsonschema::Validator;
use regex::{Captures, Regex};
use serde_json::json;

/// A regular expression of `pattern` or `patternProperties`.
#[derive(Debug)]
pub struct Pattern {
    pub(super) source: String,
    compiled: OnceLock<Option<Validator>>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        Self { source: source.to_owned(), compiled: OnceLock::new() }
    }

    /// Whether it is found anywhere in `text`. One that cannot be compiled matches nothing.
    pub fn matches(&self, text: &str) -> bool {
        self.compiled().is_some_and(|pattern| pattern.is_valid(&text.into()))
    }

    pub(super) fn is_usable(&self) -> bool {
        self.compiled().is_some()
    }

    /// Confluent reads patterns as Java does, and the specification as ECMA-262. Either will do.
    pub(super) fn complaint(&self) -> Option<&'static str> {
        let is_java_only = [r"\p{", r"\P{", r"\Q", r"\Z", r"\h", r"\R"];
        // What is compiled here is not kept: it may take megabytes, and is seldom needed again.
        if is_java_only.iter().any(|escape| self.source.contains(escape))
            || self.compile().is_some()
        {
            return None;
        }
        Regex::new(&as_regex(&self.source)).err().map(|error| match error {
            regex::Error::CompiledTooBig(_) => "compiles to more than 10 MiB",
            _ => "is not a regular expression",
        })
    }

    fn compiled(&self) -> Option<&Validator> {
        self.compiled.get_or_init(|| self.compile()).as_ref()
    }

    fn compile(&self) -> Option<Validator> {
        jsonschema::draft7::new(&json!({"pattern": as_regex(&self.source)})).ok()
    }
}

/// A schema's pattern in the `regex` crate's syntax, where `\d` and `\w` would cover all of Unicode
/// and `[\w-.]` would be a bad range.
pub fn as_regex(pattern: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(-?)\\(.)").expect("the pattern is valid"));
    let spell_out = |escape: &Captures<'_>| {
        let class = match &escape[2] {
            "d" => "[0-9]",
            "D" => "[^0-9]",
            "w" => "[0-9A-Za-z_]",
            "W" => "[^0-9A-Za-z_]",
            _ => return escape[0].to_owned(),
        };
        // Or `[+-\d]` would become a range that ends at a bracket.
        regex::escape(&escape[1]) + class
    };
    ESCAPE.replace_all(pattern, spell_out).into_owned()
}
