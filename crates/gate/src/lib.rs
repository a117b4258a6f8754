//! The verdict on a new version, and the mapping from one version to another.
//!
//! Nothing here reads a database, a clock or a file, so the registry and an offline check give the
//! same answer for the same [`GateInput`]. Nor does anything here guess: what nobody has reviewed comes
//! from [`crate::resolve`], and the gate only says which mappings someone must propose.

mod cache;
mod compose;
mod coverage;
mod deletion;
mod diff;
mod document;
mod example;
mod origins;

mod judge;
mod reassess;
mod resolved;

mod checked_hop;
mod mapping_states;
mod record_schema;
mod route;

pub mod report;
pub mod resolve;
pub mod units;

use std::sync::Arc;

pub use diff::{Renames, diff, diff_files};
pub use document::MappingDocument;
pub use judge::{DeclaredConsumer, GateDecision, GateInput, MappingDraft, WantedMapping};
pub use mapping_states::{MappingState, MappingStates};
pub use origins::LostField;
pub use reassess::{ReviewReason, reassess};
pub use record_schema::RecordSchema;
pub use route::{Hop, HopMapping, RouteFinder, RouteNode, SubjectVersionSchema};

use self::cache::MemoCache;
use self::checked_hop::CheckedHop;
use self::compose::RouteSummary;
use crate::resolve::Resolution;
use compound_api::MappingReport;
use compound_api::RecordSchemaId;
use compound_stl::{Environment, Mapping};

/// Gives the libraries and models that a mapping pins, or says which is missing.
pub type Environments<'a> = &'a dyn Fn(&Mapping) -> Result<Environment, String>;

/// What has been worked out about pairs of schemas and routes. Every method takes CPU time.
#[derive(Default)]
pub struct Gate {
    resolutions: MemoCache<(RecordSchemaId, RecordSchemaId), Result<Arc<Resolution>, String>>,
    derived: MemoCache<(RecordSchemaId, RecordSchemaId), Option<(Arc<MappingReport>, bool)>>,
    /// By a hash of the schemas and the text of each hop.
    stages: MemoCache<[u8; 32], Option<Arc<CheckedHop>>>,
    summaries: MemoCache<[u8; 32], Arc<RouteSummary>>,
}
