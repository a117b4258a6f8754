//! The JSON bodies and error codes that a registry, the gate and their clients share.
//!
//! Each is declared once, here, so that what one side writes the other reads. They are plain
//! data: nothing in this crate decides anything or does I/O.
//!
//! ```
//! use compound_api::{NeedStatus, NeededMapping};
//!
//! let needed: NeededMapping = serde_json::from_str(r#"{
//!     "source": {"fingerprint": "b8df", "version": 1},
//!     "target": {"fingerprint": "75cf"},
//!     "status": "proposed"
//! }"#)?;
//! assert_eq!(needed.status, NeedStatus::Proposed);
//! assert_eq!(needed.to_string(), "the mapping from version 1 to the new schema awaits approval");
//! # Ok::<(), serde_json::Error>(())
//! ```

mod bundle;
mod check;
mod deprecation;
mod difference;
mod ends;
mod error_body;
pub mod error_code;
mod mapping_text;
mod matching;
#[cfg(feature = "openapi")]
pub mod openapi;
mod report;
mod steps;
mod trial;
mod verdict;

pub use bundle::{
    Bundle, BundleAction, BundledMessage, BundledReference, BundledSchema, BundledStep, Target,
    TargetReader,
};
pub use check::{CheckAnswer, CheckResult, SchemaVerdict};
pub use deprecation::Deprecation;
pub use difference::{DifferenceKind, SchemaDifference};
pub use ends::{MappingEnd, MappingLink, RecordSchemaId};
pub use error_body::ErrorBody;
pub use mapping_text::{GivenMapping, GivenOutcome, GivenState, MappingExample, MappingTextError};
pub use matching::{ColumnMatch, Ranking, TableMatch};
pub use report::{CandidateReport, Completeness, FieldReport, MappingReport};
pub use steps::{MappingStep, PinnedLibrary, RunnableMapping, StoredModel};
pub use trial::{
    AttachedTrial, FailureSide, RoundTripCounts, TrialCounts, TrialFailure, TrialLoss,
    TrialLossKind, UnrestoredField,
};
pub use verdict::{
    AffectedConsumer, Evolution, GateVerdict, MeaningChange, NeedStatus, NeededMapping,
    UnresolvedPlace, VersionIncompatibility,
};
