//! The registry's rules.
//!
//! A rule is a plain function of a [`View`], an immutable snapshot of all that is stored. One that
//! writes returns a [`Plan`]. [`Replica`] runs them against a view that is fresh enough, and is
//! the only part that waits for anything. A request reaches it through a [`Registry`], which
//! limits it to the caller's rights.

pub mod access;
mod candidate;
mod consumers;
mod contexts;
mod delete;
mod error;
mod handle;
mod hold;
mod inherit;
mod libraries;
mod lookup;
mod mappings;
mod migration;
pub mod mirror;
mod models;
mod plan;
mod query;
mod register;
mod rehearsal;
mod replica;
mod reserved;
mod settings;
mod tags;
mod verdict;
mod view;

pub use access::Caller;
pub use candidate::Submission;
pub use consumers::{Declaration, remove_consumer};
pub use contexts::delete_context;
pub use delete::{Deletion, delete_subject, delete_version};
pub use error::{Error, Result};
pub(crate) use handle::Registry;
pub use hold::Hold;
pub use libraries::register_library;
pub use lookup::Lookup;
pub use mappings::{Authoring, Decision, Edit, GateSettings, Reader, Seen, Served, Writer, decide};
pub use migration::{PIN_PROPERTY, has_generated_rules};
pub use models::publish_model;
pub use plan::Plan;
pub use query::{Deleted, SubjectPrefix, VersionSpec};
pub use register::Registration;
pub use rehearsal::{Entrant, rehearse};
pub(crate) use replica::Replica;
pub use settings::{
    ConfigPatch, ScopeConfig, clear_config, clear_mode, parse_mode, set_mode, update_config,
};
pub use tags::{Retagging, Tagged, find_tags};
pub use verdict::{CompatibilityCheck, Verdict};
pub use view::{
    MappingStatus, Revision, RouteStep, Settings, StoredConsumer, StoredCopy, StoredMapping,
    StoredSchema, Version, View,
};
