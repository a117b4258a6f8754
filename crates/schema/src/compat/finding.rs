use std::fmt;

use crate::compat::Rule;

/// One difference that keeps a reader from reading a writer's records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incompatibility {
    rule: Rule,
    path: String,
    cause: String,
    old_is_reader: bool,
}

impl Incompatibility {
    pub fn new(rule: Rule, path: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { rule, path: path.into(), cause: cause.into(), old_is_reader: false }
    }

    pub(super) fn read_by_old(self) -> Self {
        Self { old_is_reader: true, ..self }
    }

    /// Confluent's name for this kind of difference, such as `TYPE_MISMATCH`.
    pub fn rule(&self) -> &'static str {
        self.rule.name()
    }

    /// Where in the schema it is.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for Incompatibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (reader, writer) = if self.old_is_reader { ("old", "new") } else { ("new", "old") };
        write!(
            f,
            "the {reader} schema cannot read {writer} records at {}: {}",
            self.path, self.cause
        )
    }
}
