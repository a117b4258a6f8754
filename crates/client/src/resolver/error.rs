use compound_converter::ConvertError;
use compound_dataflow::{MessageError, RecordError};

use crate::ClientError;

/// Why a message was not converted.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ResolveError {
    /// The message is not framed, does not match its schema, or has a value that does not convert.
    #[error(transparent)]
    Record(#[from] RecordError),
    /// The message names a schema that is no version of the subject.
    #[error("{0}")]
    UnknownWriter(String),
    /// No mapping from the writer's schema is approved yet, or the approval was withdrawn.
    #[error("{0}")]
    NotApproved(String),
    /// The writer's schema is new here, and the registry is away or refuses the request.
    #[error(transparent)]
    Registry(#[from] ClientError),
    /// The resolver's settings are wrong, or this release cannot run the approved mapping.
    #[error("{0}")]
    Unusable(String),
}

impl ResolveError {
    /// Whether the fault is in the message, which then belongs among the dead letters. Otherwise
    /// the message may be sound, and should be tried again rather than skipped.
    pub fn is_bad_message(&self) -> bool {
        matches!(self, Self::Record(_) | Self::UnknownWriter(_))
    }

    pub(super) fn unusable(cause: impl ToString) -> Self {
        Self::Unusable(cause.to_string())
    }
}

impl From<ConvertError> for ResolveError {
    fn from(error: ConvertError) -> Self {
        match error {
            ConvertError::Record(error) => Self::Record(error),
            ConvertError::UnknownWriter(cause) => Self::UnknownWriter(cause),
            ConvertError::NotApproved { reason, .. } => Self::NotApproved(reason),
            ConvertError::Unusable(cause) => Self::Unusable(cause),
        }
    }
}

impl From<ResolveError> for MessageError {
    fn from(error: ResolveError) -> Self {
        match error {
            ResolveError::Record(error) => Self::Bad(error),
            ResolveError::UnknownWriter(cause) => {
                Self::Bad(RecordError::detailed("its schema is no version of the subject", cause))
            }
            // The rejects can be converted once there is a mapping.
            ResolveError::NotApproved(cause) => Self::Bad(RecordError::plain(cause)),
            _ => Self::Stuck(error.to_string()),
        }
    }
}
