//! Every error that the server sends, with Confluent's codes.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{IntoResponse, Response};
use compound_api::{ErrorBody, error_code};
use serde::Serialize;
use utoipa::ToSchema;

use crate::registry::Error;
use crate::store::StoreError;
use crate::work::WorkError;

pub type ApiResult<T> = Result<T, ApiError>;

#[derive(Debug, Serialize, ToSchema)]
pub struct ApiError(pub Box<ErrorBody>);

impl ApiError {
    pub fn new(error_code: u16, message: impl Into<String>) -> Self {
        Self(Box::new(ErrorBody::new(error_code, message)))
    }

    /// Says which part of the request is at fault.
    pub fn about(mut self, part: &str) -> Self {
        self.0.message = format!("{part}: {}", self.0.message);
        self
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Forbidden(_) => 403,
            Error::SubjectNotFound(_) => error_code::SUBJECT_NOT_FOUND,
            Error::VersionNotFound(_) => error_code::VERSION_NOT_FOUND,
            Error::SchemaNotFound | Error::IdNotFound(_) => error_code::SCHEMA_NOT_FOUND,
            Error::SubjectSoftDeleted(_) => error_code::SUBJECT_SOFT_DELETED,
            Error::SubjectNotSoftDeleted(_) => error_code::SUBJECT_NOT_SOFT_DELETED,
            Error::VersionSoftDeleted(..) => error_code::VERSION_SOFT_DELETED,
            Error::VersionNotSoftDeleted(..) => error_code::VERSION_NOT_SOFT_DELETED,
            Error::NoConfig(_) => error_code::NO_CONFIG,
            Error::NoMode(_) => error_code::NO_MODE,
            Error::MappingNotFound(_) => error_code::MAPPING_NOT_FOUND,
            Error::NotMapped(_) => error_code::NOT_APPROVED,
            Error::ReaderNotFound(_) => error_code::READER_NOT_FOUND,
            Error::LibraryNotFound(_) => error_code::LIBRARY_NOT_FOUND,
            Error::WebhookNotFound(_) => error_code::WEBHOOK_NOT_FOUND,
            Error::ModelNotFound(_) => error_code::MODEL_NOT_FOUND,
            Error::Incompatible { .. } | Error::Held(_) => error_code::INCOMPATIBLE,
            Error::StaleRevision { .. } | Error::StaleHistory { .. } => error_code::STALE_DECISION,
            Error::MappingState(_) => error_code::WRONG_MAPPING_STATE,
            Error::TrialRequired(_) => error_code::TRIAL_REQUIRED,
            Error::TooManyProposals(..) => error_code::TOO_MANY_PROPOSALS,
            Error::ModelExists { .. } => error_code::MODEL_EXISTS,
            Error::InvalidSchema(_) | Error::BadReference { .. } => error_code::INVALID_SCHEMA,
            Error::InvalidVersion(_) => error_code::INVALID_VERSION,
            Error::InvalidConfig(_) => error_code::INVALID_CONFIG,
            Error::InvalidMode(_) => error_code::INVALID_MODE,
            Error::NotPermitted(_) => error_code::NOT_PERMITTED,
            Error::StillReferenced { .. } | Error::StillRouted { .. } | Error::StillRead { .. } => {
                error_code::STILL_IN_USE
            }
            Error::InvalidSubject { .. } => error_code::INVALID_SUBJECT,
            Error::InvalidRuleSet(_) => error_code::INVALID_RULE_SET,
            Error::ContextNotEmpty(_) => error_code::CONTEXT_NOT_EMPTY,
            Error::InvalidMapping(_) => error_code::INVALID_MAPPING,
            Error::InvalidRequest(_) => error_code::INVALID_REQUEST,
            Error::Store(StoreError::Timeout) => error_code::STORE_TIMEOUT,
            Error::Store(_) => error_code::STORE_FAILED,
            Error::Work(WorkError::OverTime(_)) => error_code::OVER_TIME_LIMIT,
            Error::Work(WorkError::OverMemory(_)) => error_code::OVER_MEMORY_LIMIT,
            Error::Work(WorkError::NoPlace(_) | WorkError::NoMemory(_)) => 429,
            Error::Work(WorkError::Abandoned | WorkError::Panicked(_)) | Error::Internal(_) => 500,
        };
        let mut answer = Self::new(code, error.to_string());
        let details = &mut *answer.0;
        match error {
            Error::Held(hold) => {
                (details.mappings, details.consumers) =
                    (hold.mappings.clone(), hold.consumers.clone())
            }
            Error::NotMapped(mappings) => details.mappings = mappings,
            Error::InvalidMapping(errors) => details.mistakes = errors,
            _ => {}
        }
        answer
    }
}

impl From<WorkError> for ApiError {
    fn from(error: WorkError) -> Self {
        Error::Work(error).into()
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let Self(body) = self;
        let status =
            StatusCode::from_u16(body.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        if status == StatusCode::INTERNAL_SERVER_ERROR {
            tracing::warn!(error_code = body.error_code, "{}", body.message);
        }
        let challenge = (status == StatusCode::UNAUTHORIZED)
            .then_some([(WWW_AUTHENTICATE, r#"Basic realm="compound""#)]);
        (status, challenge, Json(body)).into_response()
    }
}
