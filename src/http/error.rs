//! Every error that the server sends, with Confluent's codes.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::gate::{AffectedConsumer, MappingTextError, NeededMapping};
use crate::registry::Error;
use crate::store::StoreError;

pub type ApiResult<T> = Result<T, ApiError>;

#[derive(Debug, Serialize, ToSchema)]
pub struct ApiError {
    /// Its first three digits are the HTTP status.
    error_code: u16,
    message: String,
    #[serde(flatten)]
    details: Box<ErrorDetails>,
}

#[derive(Debug, Default, Serialize, ToSchema)]
#[schema(as = ErrorDetails)]
struct ErrorDetails {
    /// With 40901 and 40461: the mappings that are not approved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    mappings: Vec<NeededMapping>,
    /// With 40901: the declared consumers that would break.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    consumers: Vec<AffectedConsumer>,
    /// With 42230: each mistake in the mapping, with its place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    mistakes: Vec<MappingTextError>,
}

impl ApiError {
    pub fn new(error_code: u16, message: impl Into<String>) -> Self {
        Self { error_code, message: message.into(), details: Box::default() }
    }

    /// Says which part of the request is at fault.
    pub fn about(self, part: &str) -> Self {
        Self { message: format!("{part}: {}", self.message), ..self }
    }

    fn status(&self) -> StatusCode {
        let status = if self.error_code > 999 { self.error_code / 100 } else { self.error_code };
        StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Forbidden(_) => 403,
            Error::SubjectNotFound(_) => 40401,
            Error::VersionNotFound(_) => 40402,
            Error::SchemaNotFound | Error::IdNotFound(_) => 40403,
            Error::SubjectSoftDeleted(_) => 40404,
            Error::SubjectNotSoftDeleted(_) => 40405,
            Error::VersionSoftDeleted(..) => 40406,
            Error::VersionNotSoftDeleted(..) => 40407,
            Error::NoConfig(_) => 40408,
            Error::NoMode(_) => 40409,
            Error::MappingNotFound(_) => 40460,
            Error::NotMapped(_) => 40461,
            Error::ReaderNotFound(_) => 40462,
            Error::LibraryNotFound(_) => 40463,
            Error::ModelNotFound(_) => 40470,
            Error::Incompatible { .. } | Error::Held(_) => 40901,
            Error::StaleRevision { .. } | Error::StaleHistory { .. } => 40960,
            Error::MappingState(_) => 40961,
            Error::TooManyProposals(..) => 40962,
            Error::ModelExists { .. } => 40970,
            Error::InvalidSchema(_) | Error::BadReference { .. } => 42201,
            Error::InvalidVersion(_) => 42202,
            Error::InvalidConfig(_) => 42203,
            Error::InvalidMode(_) => 42204,
            Error::NotPermitted(_) => 42205,
            Error::StillReferenced { .. } | Error::StillRouted { .. } | Error::StillRead { .. } => {
                42206
            }
            Error::InvalidSubject { .. } => 42208,
            Error::InvalidRuleSet(_) => 42210,
            Error::ContextNotEmpty(_) => 42211,
            Error::InvalidMapping(_) => 42230,
            Error::InvalidRequest(_) => 42260,
            Error::Store(StoreError::Timeout) => 50002,
            Error::Store(_) => 50001,
            Error::Internal(_) => 500,
        };
        let mut answer = Self::new(code, error.to_string());
        let details = &mut *answer.details;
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

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        if self.status() == StatusCode::INTERNAL_SERVER_ERROR {
            tracing::warn!(error_code = self.error_code, "{}", self.message);
        }
        let challenge = (self.status() == StatusCode::UNAUTHORIZED)
            .then_some([(WWW_AUTHENTICATE, r#"Basic realm="compound""#)]);
        (self.status(), challenge, Json(self)).into_response()
    }
}
