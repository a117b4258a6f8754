//! The verdict on a new version, and the mapping from one version to another.
//!
//! Nothing here reads a database, a clock or a file, so the registry and an offline check give the
//! same answer for the same [`Case`]. Nor does anything here guess: what nobody has reviewed comes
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

mod route;
mod shape;
mod shelf;
mod stage;

mod verdict;

use std::sync::Arc;

pub(crate) use diff::{Difference, DifferenceKind, Renames, diff, diff_files};
pub(crate) use document::{Document, Flaw};
pub(crate) use example::Example;
pub(crate) use judge::{Case, Consumer, Draft, Given, Ruling, Wanted};
pub(crate) use origins::Loss;
pub(crate) use reassess::{Objection, reassess};
pub(crate) use route::{Earlier, Hop, Lineage, Station, Way};
pub(crate) use shape::{Shape, ShapeId};
pub(crate) use shelf::{Shelf, Standing};
pub(crate) use verdict::{
    Drift, End, GivenOutcome, GivenState, Impact, Need, NeedStatus, Stored, Unresolved, Verdict,
};

use self::cache::Cache;
use self::compose::Summary;
use self::stage::Stage;
use crate::report::Report;
use crate::resolve::Resolution;
use crate::stl::{Environment, Mapping};

/// Gives the libraries and models that a mapping pins, or says which is missing.
pub(crate) type Environments<'a> = &'a dyn Fn(&Mapping) -> Result<Environment, String>;

/// What has been worked out about pairs of schemas and routes. Every method takes CPU time.
#[derive(Default)]
pub(crate) struct Gate {
    resolutions: Cache<(ShapeId, ShapeId), Result<Arc<Resolution>, String>>,
    derived: Cache<(ShapeId, ShapeId), Option<(Arc<Report>, bool)>>,
    /// By a hash of the schemas and the text of each hop.
    stages: Cache<[u8; 32], Option<Arc<Stage>>>,
    summaries: Cache<[u8; 32], Arc<Summary>>,
}
