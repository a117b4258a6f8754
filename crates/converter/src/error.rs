use compound_dataflow::RecordError;

/// Why a message was not converted, with the registry's answer at hand.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ConvertError {
    /// The message is not framed, does not match its schema, or has a value that does not convert.
    #[error(transparent)]
    Record(#[from] RecordError),
    /// The message names a schema that the registry does not have.
    #[error("{0}")]
    UnknownWriter(String),
    /// No mapping from the writer's schema is approved yet, or the approval was withdrawn.
    #[error("{reason}")]
    NotApproved {
        reason: String,
        /// The ids of the stored mappings that are in the way.
        mappings: Vec<i32>,
    },
    /// The settings are wrong, or this release cannot run the approved mapping.
    #[error("{0}")]
    Unusable(String),
}

impl ConvertError {
    /// Whether the fault is in the message, which may then be set aside. Otherwise the message may
    /// be sound, and must be tried again.
    pub fn is_bad_message(&self) -> bool {
        matches!(self, Self::Record(_) | Self::UnknownWriter(_))
    }

    pub(crate) fn unusable(cause: impl ToString) -> Self {
        Self::Unusable(cause.to_string())
    }
}
