//! Gives the verdict on a new version, and finds the mapping from one version to another.
//!
//! Nothing here guesses. What nobody has reviewed comes from [`resolve`], and the [`Gate`] only says
//! which mappings someone must propose. Nor does anything here read a database, a clock or a file, so
//! the registry and an offline check give the same answer for the same [`GateInput`].
//!
//! ```
//! use compound_gate::resolve::{Aliases, Resolution};
//! use compound_schema::{Format, Schema};
//!
//! let model = |text| Schema::parse(Format::Avro, text)?.model();
//! let (int, long) = (model(r#""int""#)?, model(r#""long""#)?);
//! assert!(Resolution::new(&int, &long, Aliases::OfBoth).is_routine());
//!
//! let back = Resolution::new(&long, &int, Aliases::OfBoth);
//! assert_eq!(back.findings[0].reason, "long becomes int, which holds fewer values");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
mod settled;

pub mod report;
pub mod resolve;
pub mod units;

use std::sync::Arc;

use compound_api::{MappingReport, RecordSchemaId};
use compound_stl::{Environment, Mapping};
pub use diff::{Renames, diff, diff_files};
pub use document::MappingDocument;
pub use judge::{DeclaredConsumer, GateDecision, GateInput, MappingDraft, WantedMapping};
pub use mapping_states::{MappingState, MappingStates};
pub use origins::LostField;
pub use reassess::{ReviewReason, reassess};
pub use record_schema::RecordSchema;
pub use route::{Hop, HopMapping, RouteFinder, RouteNode, SubjectVersionSchema};
pub use settled::differ_only_in_doubts;

use self::cache::MemoCache;
use self::checked_hop::CheckedHop;
use self::compose::RouteSummary;
use crate::resolve::{PlaceFinding, Resolution};

/// Gives the libraries and models that a mapping pins, or says which is missing.
pub type Environments<'a> = &'a dyn Fn(&Mapping) -> Result<Environment, String>;

/// The writer's schema and the reader's.
type SchemaPair = (RecordSchemaId, RecordSchemaId);

/// What has been worked out about pairs of schemas and routes. Every method takes CPU time.
#[derive(Default)]
pub struct Gate {
    resolutions: MemoCache<SchemaPair, Result<Arc<Resolution>, String>>,
    changes: MemoCache<SchemaPair, Result<Arc<[PlaceFinding]>, String>>,
    derived: MemoCache<SchemaPair, Option<(Arc<MappingReport>, bool)>>,
    /// By a hash of the schemas and the text of each hop.
    stages: MemoCache<[u8; 32], Option<Arc<CheckedHop>>>,
    summaries: MemoCache<[u8; 32], Arc<RouteSummary>>,
}

impl Gate {
    /// Frees what it has worked out, and the schemas that this holds on to.
    pub fn forget(&self) {
        let Self { resolutions, changes, derived, stages, summaries } = self;
        resolutions.clear();
        changes.clear();
        derived.clear();
        stages.clear();
        summaries.clear();
    }
}
