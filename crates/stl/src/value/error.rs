use std::fmt::Display;

use super::Value;

/// Why one value of one record cannot be converted.
///
/// It is a single pointer, so that results on the hot path stay small.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ValueError(Box<ValueErrorMessage>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
struct ValueErrorMessage {
    cause: String,
    reason: String,
}

/// A message quotes no more of a value than this.
const QUOTED_CHARS: usize = 60;

impl ValueError {
    /// For a cause that is the same whatever the value.
    #[cold]
    pub fn new(cause: &'static str) -> Self {
        Self::detailed(cause, cause)
    }

    /// `reason` must hold nothing of any record, and `cause` may.
    #[cold]
    pub fn detailed(reason: impl Display, cause: impl Display) -> Self {
        Self(Box::new(ValueErrorMessage { cause: cause.to_string(), reason: reason.to_string() }))
    }

    /// The value as JSON, then what is wrong with it: `"abc" is not a number`. The complaint is
    /// the error's reason.
    #[cold]
    pub fn about(value: &Value<'_>, complaint: impl Display) -> Self {
        let mut shown = value.to_json_text();
        if let Some((cut, _)) = shown.char_indices().nth(QUOTED_CHARS) {
            shown.replace_range(cut.., "…");
        }
        Self::detailed(&complaint, format_args!("{shown} {complaint}"))
    }

    #[cold]
    pub fn overflow() -> Self {
        Self::new("the result has more than 38 digits")
    }

    /// What is wrong, with nothing of the value, so that it may be shown to anyone.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }
}
