use std::sync::Arc;

use compound_api::{MappingTextError, NeededMapping};

use super::{BlockedRegistration, RegistrationVerdict};
use crate::store::{Context, MappingId, RevisionNumber, StoreError, Subject, VersionNumber};
use crate::work::WorkError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(super) const HOW_TO_PROPOSE: &str =
    "`compound mappings propose` or POST /api/v1/mappings proposes one";

/// Why a request was not carried out.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("Subject '{0}' not found.")]
    SubjectNotFound(Subject),
    #[error("Version {0} not found.")]
    VersionNotFound(VersionNumber),
    #[error("Schema not found")]
    SchemaNotFound,
    #[error("Schema {0} not found")]
    IdNotFound(String),
    #[error("Subject '{0}' was soft deleted. Set permanent=true to delete permanently")]
    SubjectSoftDeleted(Subject),
    #[error("Subject '{0}' was not deleted first before being permanently deleted")]
    SubjectNotSoftDeleted(Subject),
    #[error("Subject '{0}' Version {1} was soft deleted. Set permanent=true to delete permanently")]
    VersionSoftDeleted(Subject, VersionNumber),
    #[error("Subject '{0}' Version {1} was not deleted first before being permanently deleted")]
    VersionNotSoftDeleted(Subject, VersionNumber),
    #[error("Subject '{0}' does not have subject-level compatibility configured")]
    NoConfig(Subject),
    #[error("Subject '{0}' does not have subject-level mode configured")]
    NoMode(Subject),
    #[error("{}", incompatible(subject, &verdict.messages()))]
    Incompatible { subject: Subject, verdict: Arc<RegistrationVerdict> },
    #[error("{0}")]
    Held(Arc<BlockedRegistration>),
    #[error("Mapping {0} not found")]
    MappingNotFound(String),
    #[error("There is no approved mapping: {}", unmapped(.0))]
    NotMapped(Vec<NeededMapping>),
    #[error("{0}")]
    ReaderNotFound(String),
    #[error("Library {0} not found")]
    LibraryNotFound(String),
    #[error("Webhook {0} not found")]
    WebhookNotFound(String),
    #[error("Model {0} not found")]
    ModelNotFound(String),
    #[error("Model {pin} exists and differs; train it with --version {next}")]
    ModelExists { pin: String, next: i64 },
    #[error("Mapping {id} is at revision {current}, not {read}; read it again")]
    StaleRevision { id: MappingId, read: RevisionNumber, current: RevisionNumber },
    #[error("Mapping {id} is at event {current} of its history, not {read}; read it again")]
    StaleHistory { id: MappingId, read: i32, current: i32 },
    #[error("{0}")]
    MappingState(String),
    #[error("{0}")]
    TrialRequired(String),
    #[error(
        "Subject '{0}' may have {1} open proposals (--max-open-proposals), so no more are stored \
         until some are decided or expire"
    )]
    TooManyProposals(Subject, usize),
    #[error("Invalid mapping: {}", list(.0))]
    InvalidMapping(Vec<MappingTextError>),
    #[error("{0}")]
    InvalidRequest(String),
    #[error("Invalid schema: {0}")]
    InvalidSchema(String),
    #[error(
        "Invalid schema: the reference '{name}' is to version {version} of subject '{subject}', which {problem}"
    )]
    BadReference { name: String, subject: Subject, version: VersionNumber, problem: &'static str },
    #[error(
        "The specified version '{0}' is not a valid version id. Allowed values are between \
         [1, 2^31-1] and the string \"latest\""
    )]
    InvalidVersion(String),
    #[error("Invalid config: {0}")]
    InvalidConfig(String),
    #[error("Invalid mode: {0}")]
    InvalidMode(String),
    #[error("{0}")]
    NotPermitted(String),
    #[error("{0}")]
    Forbidden(String),
    #[error(
        "One or more references exist to version {version} of subject '{subject}': {referrer} refers to it"
    )]
    StillReferenced { subject: Subject, version: VersionNumber, referrer: String },
    #[error(
        "Deleting version {version} of subject '{subject}' would change the mapping from version \
         {from} to version {to}. Approve or waive a direct one first; {HOW_TO_PROPOSE}"
    )]
    StillRouted { subject: Subject, version: VersionNumber, from: VersionNumber, to: VersionNumber },
    #[error(
        "Consumer {consumer} reads subject '{subject}' by way of version {version}. Declare it with another version or remove it first"
    )]
    StillRead { subject: Subject, version: VersionNumber, consumer: String },
    #[error("The specified subject '{}' is not valid: {problem}", subject.to_string().escape_debug())]
    InvalidSubject { subject: Subject, problem: &'static str },
    #[error("Invalid rule set: {0}")]
    InvalidRuleSet(String),
    #[error("The specified context '{0}' is not empty")]
    ContextNotEmpty(Context),
    #[error("Error in the backend data store: {0}")]
    Store(#[from] StoreError),
    #[error(transparent)]
    Work(#[from] WorkError),
    #[error("Internal error: {0}")]
    Internal(String),
}

impl Error {
    /// Whether something was not there, which another replica may just have stored.
    pub(super) fn is_miss(&self) -> bool {
        matches!(
            self,
            Self::SubjectNotFound(_)
                | Self::VersionNotFound(_)
                | Self::SchemaNotFound
                | Self::IdNotFound(_)
                | Self::NoConfig(_)
                | Self::NoMode(_)
                | Self::BadReference { .. }
                | Self::MappingNotFound(_)
                | Self::NotMapped(_)
                | Self::ReaderNotFound(_)
                | Self::LibraryNotFound(_)
                | Self::WebhookNotFound(_)
                | Self::ModelNotFound(_)
        )
    }

    pub(super) fn invalid_schema(cause: impl ToString) -> Self {
        Self::InvalidSchema(cause.to_string())
    }
}

pub(super) fn incompatible(subject: &Subject, details: &[String]) -> String {
    format!(
        "Schema being registered is incompatible with an earlier schema for subject \"{subject}\", \
         details: [{}]",
        details.join(", ")
    )
}

fn unmapped(needs: &[NeededMapping]) -> String {
    match needs.iter().any(|need| need.stored.is_none()) {
        true => format!("{}; {HOW_TO_PROPOSE}", list(needs)),
        false => list(needs),
    }
}

/// The first few. The error's body has them all.
fn list(items: &[impl ToString]) -> String {
    Vec::from_iter(items.iter().take(10).map(ToString::to_string)).join("; ")
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Internal(error.to_string())
    }
}
