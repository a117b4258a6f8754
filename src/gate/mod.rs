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

mod verdict;

use std::sync::Arc;

pub(crate) use diff::{DifferenceKind, Renames, SchemaDifference, diff, diff_files};
pub(crate) use document::{MappingDocument, MappingTextError};
pub(crate) use example::MappingExample;
pub(crate) use judge::{
    DeclaredConsumer, GateDecision, GateInput, GivenMapping, MappingDraft, WantedMapping,
};
pub(crate) use mapping_states::{MappingState, MappingStates};
pub(crate) use origins::LostField;
pub(crate) use reassess::{ReviewReason, reassess};
pub(crate) use record_schema::{RecordSchema, RecordSchemaId};
pub(crate) use route::{Hop, HopMapping, RouteFinder, RouteNode, SubjectVersionSchema};
pub(crate) use verdict::{
    AffectedConsumer, GateVerdict, GivenOutcome, GivenState, MappingEnd, MappingLink,
    MeaningChange, NeedStatus, NeededMapping, UnresolvedPlace,
};

use self::cache::MemoCache;
use self::checked_hop::CheckedHop;
use self::compose::RouteSummary;
use crate::report::MappingReport;
use crate::resolve::Resolution;
use crate::stl::{Environment, Mapping};

/// Gives the libraries and models that a mapping pins, or says which is missing.
pub(crate) type Environments<'a> = &'a dyn Fn(&Mapping) -> Result<Environment, String>;

/// What has been worked out about pairs of schemas and routes. Every method takes CPU time.
#[derive(Default)]
pub(crate) struct Gate {
    resolutions: MemoCache<(RecordSchemaId, RecordSchemaId), Result<Arc<Resolution>, String>>,
    derived: MemoCache<(RecordSchemaId, RecordSchemaId), Option<(Arc<MappingReport>, bool)>>,
    /// By a hash of the schemas and the text of each hop.
    stages: MemoCache<[u8; 32], Option<Arc<CheckedHop>>>,
    summaries: MemoCache<[u8; 32], Arc<RouteSummary>>,
}
