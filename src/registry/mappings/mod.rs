//! Stored mappings: how they are filed, reviewed, and served to consumers.

mod bundle;
mod changes;
mod decision;
mod erase;
mod gaps;
mod impact;
mod periods;
mod review;
mod serve;
mod shortcuts;
mod trials;

use std::sync::Arc;

pub use bundle::{BundleTarget, WantedBundle};
pub(super) use changes::{MappingChanges, storable};
use compound_api::{MappingEnd, RecordSchemaId};
use compound_gate::{Environments, Gate, SubjectVersionSchema};
use compound_mapper::Mapper;
use compound_schema::Schema;
pub use decision::{ReviewDecision, SeenMapping, decide, ensure_may_approve};
pub use impact::{DependentConsumer, Impact, VersionPair};
use jiff::SignedDuration;
pub use periods::Period;
pub use review::{CheckedEdit, CheckedNewMapping, RevisionToEdit};
pub use serve::{ReaderSpec, ServedMapping, WriterSpec};
pub use trials::attach_trial;

use super::{Error, Result, StoredConsumer, Version, View};
use crate::proposer::Proposer;
use crate::store::{Subject, VersionNumber};

/// How a registry runs its gate.
pub struct GateSettings {
    pub gate: Gate,
    /// Writes the proposals. It has no say in a verdict.
    pub mapper: Mapper,
    /// In one subject.
    pub max_open_proposals: usize,
    pub proposal_lifetime: SignedDuration,
    /// Whether an approval must come from someone who had no hand in the mapping.
    pub separate_approver: bool,
    /// For parsed schemas, and for what the gate has worked out about them.
    pub max_cache_bytes: usize,
}

impl GateSettings {
    pub const MAX_CACHE_BYTES: usize = 256 << 20;
    pub const MAX_OPEN_PROPOSALS: usize = 100;
    pub const PROPOSAL_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
}

impl Default for GateSettings {
    fn default() -> Self {
        Self {
            gate: Gate::default(),
            mapper: Mapper::default(),
            max_open_proposals: Self::MAX_OPEN_PROPOSALS,
            proposal_lifetime: Self::PROPOSAL_LIFETIME,
            separate_approver: false,
            max_cache_bytes: Self::MAX_CACHE_BYTES,
        }
    }
}

/// Each of these may parse a subject's schemas, so it belongs off the async workers.
impl View {
    pub(crate) fn proposer<'a>(&'a self, environments: Environments<'a>) -> Proposer<'a> {
        let GateSettings { gate, mapper, .. } = self.gate();
        Proposer { gate, mapper, precedents: self.precedents(), environments }
    }

    /// Says which version or consumer has the schema.
    pub fn end(&self, subject: &Subject, id: &RecordSchemaId) -> MappingEnd {
        let consumer = self.consumers(subject).find(|consumer| consumer.reader.id == *id);
        let version = self.version_with_fingerprint(subject, id).map(|version| version.number);
        MappingEnd::new(id, version, consumer.map(|consumer| consumer.name.as_str()))
    }

    /// A version's schema, a consumer's, or one that a mapping is waiting for.
    pub fn schema_with_fingerprint(
        &self,
        subject: &Subject,
        id: &RecordSchemaId,
    ) -> Result<Arc<Schema>> {
        self.ensure_shown(subject)?;
        if let Some(version) = self.version_with_fingerprint(subject, id) {
            return self.parsed(&version.schema);
        }
        let ends =
            self.mappings_of(subject).flat_map(|mapping| [&*mapping.source, &*mapping.target]);
        let mut copies = self.consumers(subject).map(|consumer| &consumer.reader).chain(ends);
        match copies.find(|copy| copy.id.fingerprint == id.fingerprint) {
            Some(copy) => Ok(copy.shape()?.schema),
            None => Err(Error::ReaderNotFound(format!(
                "No version or consumer of subject '{subject}' has the schema {}",
                id.fingerprint
            ))),
        }
    }

    /// The version that a consumer reads, or else the latest that its own schema is mapped from.
    pub fn base_version(&self, consumer: &StoredConsumer) -> Option<VersionNumber> {
        let StoredConsumer { subject, reader, .. } = consumer;
        let number = |id| self.version_with_fingerprint(subject, id).map(|it| it.number);
        let anchors = self.mappings_of(subject).filter(|it| it.target.id == reader.id);
        let anchors =
            anchors.filter_map(|it| Some((it.in_force().is_some(), number(&it.source.id)?)));
        number(&reader.id).or_else(|| Some(anchors.max()?.1))
    }

    fn version_with_fingerprint(
        &self,
        subject: &Subject,
        id: &RecordSchemaId,
    ) -> Option<&Arc<Version>> {
        let mut versions = self.history(subject)?.all();
        versions.rfind(|version| self.parsed(&version.schema).is_ok_and(|schema| id.is_in(&schema)))
    }

    /// Nothing for an imported schema that does not parse here, which no route can visit.
    pub(super) fn earlier(
        &self,
        version: &Version,
        compared: bool,
    ) -> Option<SubjectVersionSchema> {
        let schema = self.parsed(&version.schema).ok()?;
        Some(SubjectVersionSchema {
            version: version.number,
            schema,
            deleted: version.deleted,
            compared,
        })
    }
}
