use super::Value;

/// Why one value of one record cannot be converted.
///
/// It is a single pointer, so that results on the hot path stay small.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ValueError(Box<ValueErrorMessage>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
struct ValueErrorMessage(String);

/// A message quotes no more of a value than this.
const QUOTED_CHARS: usize = 60;

impl ValueError {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(ValueErrorMessage(cause.into())))
    }

    /// The value as JSON, then what is wrong with it: `"abc" is not a number`.
    #[cold]
    pub fn about(value: &Value<'_>, complaint: impl std::fmt::Display) -> Self {
        let mut shown = value.to_json_text();
        if let Some((cut, _)) = shown.char_indices().nth(QUOTED_CHARS) {
            shown.replace_range(cut.., "…");
        }
        Self::new(format!("{shown} {complaint}"))
    }

    #[cold]
    pub fn overflow() -> Self {
        Self::new("the result has more than 38 digits")
    }
}
