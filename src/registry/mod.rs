//! The registry's rules.
//!
//! A rule is a plain function of a [`View`], an immutable snapshot of all that is stored. One that
//! writes returns a [`PendingWrite`]. [`Replica`] runs them against a view that is fresh enough, and is
//! the only part that waits for anything. A request reaches it through a [`Registry`], which
//! limits it to the caller's rights.

pub mod access;
mod blocked;
mod consumers;
mod contexts;
mod delete;
mod deprecations;
mod dry_run;
mod error;
mod handle;
mod id_gap;
mod inherit;
mod libraries;
mod lookup;
mod mappings;
mod migration;
pub mod mirror;
mod models;
mod pending_write;
mod query;
mod register;
mod replica;
mod reserved;
mod running;
mod search;
mod settings;
mod submission;
mod tags;
mod verdict;
mod view;
pub mod webhooks;

pub use access::Caller;
pub use blocked::{BlockedRegistration, HOLD_VERSION};
pub use consumers::{CheckedConsumer, remove_consumer};
pub use contexts::delete_context;
pub use delete::{Deletion, delete_subject, delete_version};
pub use deprecations::{DeprecationWarning, VersionUser, deprecate, undeprecate};
pub use dry_run::{DryRunEntry, dry_run};
pub use error::{Error, Result};
pub(crate) use handle::Registry;
pub use id_gap::skip_ids;
pub use libraries::register_library;
pub use lookup::Lookup;
pub use mappings::{
    BundleTarget, CheckedEdit, CheckedNewMapping, DependentConsumer, GateSettings, Impact, Period,
    ReaderSpec, ReviewDecision, RevisionToEdit, SeenMapping, ServedMapping, VersionPair,
    WantedBundle, WriterSpec, attach_trial, decide, ensure_may_approve,
};
pub use migration::{PIN_PROPERTY, has_generated_rules};
pub use models::{publish_model, stored_model};
pub use pending_write::PendingWrite;
pub use query::{DeletedFilter, SubjectPrefix, VersionSpec};
pub use register::Registration;
pub(crate) use replica::Replica;
pub use running::{Reporter, RunningConsumer};
pub use search::{FieldSearch, FoundField};
pub use settings::{
    ConfigPatch, ScopeConfig, clear_config, clear_mode, inherit_config, parse_mode, set_mode,
    update_config,
};
pub use submission::Submission;
pub use tags::{Retagging, Tagged, find_tags};
pub use verdict::{CompatibilityCheck, RegistrationVerdict};
pub use view::{
    MappingRevision, MappingStatus, RouteStep, ScopeSettings, StoredConsumer, StoredCopy,
    StoredMapping, StoredSchema, Version, View,
};
