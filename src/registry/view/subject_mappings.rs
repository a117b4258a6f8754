//! The mappings and consumers of each subject.

use std::sync::{Arc, OnceLock};

use compound_api::RecordSchemaId;
use compound_gate::MappingStates;
use compound_mapper::Precedents;
use rpds::RedBlackTreeMapSync;

use super::{MappingRevision, StoredCopy, StoredMapping, View};
use crate::registry::{Error, Result};
use crate::store::{
    ConsumerRow, EventRow, MappingId, MappingRow, RevisionRow, Subject, TrialRow, now_ms,
};

#[derive(Clone, Default)]
pub(super) struct MappingsBySubject {
    by_subject: RedBlackTreeMapSync<Subject, Arc<SubjectMappings>>,
    subjects_by_id: RedBlackTreeMapSync<MappingId, Subject>,
    pub max_id: MappingId,
    precedents: Arc<OnceLock<Option<Precedents>>>,
}

/// Like a history, it gets a new address with each edit.
#[derive(Clone, Default)]
pub struct SubjectMappings {
    mappings: RedBlackTreeMapSync<MappingId, Arc<StoredMapping>>,
    consumers: RedBlackTreeMapSync<String, Arc<StoredConsumer>>,
}

pub struct StoredConsumer {
    pub subject: Subject,
    pub name: String,
    pub reader: StoredCopy,
    pub actor: String,
    pub at_ms: i64,
}

impl View {
    pub(in crate::registry) fn subject_mappings(
        &self,
        subject: &Subject,
    ) -> Option<&Arc<SubjectMappings>> {
        self.mappings_by_subject.by_subject.get(subject)
    }

    pub fn mapping(&self, id: MappingId) -> Result<&Arc<StoredMapping>> {
        let found =
            self.mappings_by_subject.get(id).filter(|mapping| !mapping.has_expired(now_ms()));
        let found = found.ok_or_else(|| Error::MappingNotFound(id.to_string()))?;
        if self.shows(&found.subject) {
            Ok(found)
        } else {
            Err(self.hidden(&format!("mapping {id}")))
        }
    }

    /// Oldest first, with those that have expired and are not yet removed.
    pub(in crate::registry) fn every_mapping(
        &self,
    ) -> impl DoubleEndedIterator<Item = &Arc<StoredMapping>> {
        self.mappings_by_subject
            .subjects_by_id
            .keys()
            .filter_map(|id| self.mappings_by_subject.get(*id))
    }

    /// Oldest first.
    pub fn mappings(&self) -> impl DoubleEndedIterator<Item = &Arc<StoredMapping>> {
        let now = now_ms();
        self.every_mapping().filter(move |it| !it.has_expired(now) && self.shows(&it.subject))
    }

    /// Oldest first.
    pub fn mappings_of(
        &self,
        subject: &Subject,
    ) -> impl DoubleEndedIterator<Item = &Arc<StoredMapping>> + use<'_> {
        let now = now_ms();
        let all = self
            .subject_mappings(subject)
            .into_iter()
            .flat_map(|subject_mappings| subject_mappings.mappings.values());
        all.filter(move |mapping| !mapping.has_expired(now))
    }

    pub fn mapping_between(
        &self,
        subject: &Subject,
        source: &RecordSchemaId,
        target: &RecordSchemaId,
    ) -> Option<&Arc<StoredMapping>> {
        self.mappings_of(subject).find(|it| it.source.id == *source && it.target.id == *target)
    }

    /// By name.
    pub fn consumers(
        &self,
        subject: &Subject,
    ) -> impl Iterator<Item = &Arc<StoredConsumer>> + use<'_> {
        self.subject_mappings(subject)
            .into_iter()
            .flat_map(|subject_mappings| subject_mappings.consumers.values())
    }

    /// By subject and name.
    pub fn all_consumers(&self) -> impl Iterator<Item = &Arc<StoredConsumer>> {
        let subjects = self.mappings_by_subject.by_subject.keys().filter(|it| self.shows(it));
        subjects.flat_map(|subject| self.consumers(subject))
    }

    pub fn consumer(&self, subject: &Subject, name: &str) -> Result<&Arc<StoredConsumer>> {
        let found = self
            .subject_mappings(subject)
            .and_then(|subject_mappings| subject_mappings.consumers.get(name));
        found.ok_or_else(|| {
            Error::ReaderNotFound(format!("Subject '{subject}' has no consumer '{name}'"))
        })
    }

    /// What people have approved, in the subjects that the caller may read.
    pub fn precedents(&self) -> Option<&Precedents> {
        let learn = || {
            let mut precedents: Option<Precedents> = None;
            for mapping in self.every_mapping().filter(|it| self.shows(&it.subject)) {
                if let Some(revision) = mapping.reviewed()
                    && let Ok(document) = revision.document()
                {
                    let precedents = precedents.get_or_insert_default();
                    precedents.learn(document.mapping());
                    let ends = [mapping.source.id.clone(), mapping.target.id.clone()];
                    precedents.keep(format!("mapping {}", mapping.id), ends, revision.stl.clone());
                }
            }
            precedents
        };
        self.mappings_by_subject.precedents.get_or_init(learn).as_ref()
    }

    pub(in crate::registry) fn mapping_states(&self, subject: &Subject) -> MappingStates {
        let mut mapping_states = MappingStates::default();
        for mapping in self.mappings_of(subject) {
            mapping_states.set(&mapping.source.id, &mapping.target.id, mapping.mapping_state());
        }
        mapping_states
    }

    pub(in crate::registry) fn max_mapping_id(&self) -> MappingId {
        self.mappings_by_subject.max_id
    }
}

impl MappingsBySubject {
    fn get(&self, id: MappingId) -> Option<&Arc<StoredMapping>> {
        self.by_subject.get(self.subjects_by_id.get(&id)?)?.mappings.get(&id)
    }

    pub fn forget_precedents(&mut self) {
        self.precedents = Arc::default();
    }

    pub fn add_mapping(&mut self, row: MappingRow) {
        self.subjects_by_id.insert_mut(row.id, row.subject.clone());
        let mut mapping = StoredMapping::new(row);
        if let Some(known) = self.get(mapping.id) {
            (mapping.revisions, mapping.events) = (known.revisions.clone(), known.events.clone());
            mapping.trials = known.trials.clone();
        }
        self.put(mapping);
    }

    pub fn remove_mapping(&mut self, id: MappingId) {
        let Some(subject) = self.subjects_by_id.get(&id).cloned() else { return };
        self.subjects_by_id.remove_mut(&id);
        self.edit(&subject, |subject_mappings| _ = subject_mappings.mappings.remove_mut(&id));
        self.forget_precedents();
    }

    pub fn add_revision(&mut self, row: RevisionRow) {
        let Some(mut mapping) = self.get(row.mapping).map(|it| StoredMapping::clone(it)) else {
            return;
        };
        mapping.revisions.push(Arc::new(MappingRevision::new(row)));
        self.put(mapping);
    }

    pub fn add_event(&mut self, row: EventRow) {
        let Some(mut mapping) = self.get(row.mapping).map(|it| StoredMapping::clone(it)) else {
            return;
        };
        mapping.events.push(Arc::new(row));
        self.put(mapping);
        self.forget_precedents();
    }

    pub fn set_trial(&mut self, row: TrialRow) {
        let Some(mut mapping) = self.get(row.key.mapping).map(|it| StoredMapping::clone(it)) else {
            return;
        };
        mapping.trials.retain(|trial| trial.key != row.key);
        mapping.trials.push(Arc::new(row));
        self.put(mapping);
    }

    pub fn set_consumer(&mut self, row: ConsumerRow) {
        let ConsumerRow { subject, name, reader, actor, at_ms } = row;
        let reader = StoredCopy::new(reader);
        let consumer =
            StoredConsumer { subject: subject.clone(), name: name.clone(), reader, actor, at_ms };
        self.edit(&subject, |subject_mappings| {
            subject_mappings.consumers.insert_mut(name, Arc::new(consumer))
        });
    }

    pub fn remove_consumer(&mut self, subject: &Subject, name: &str) {
        self.edit(subject, |subject_mappings| _ = subject_mappings.consumers.remove_mut(name));
    }

    fn put(&mut self, mapping: StoredMapping) {
        let subject = mapping.subject.clone();
        self.edit(&subject, |subject_mappings| {
            subject_mappings.mappings.insert_mut(mapping.id, Arc::new(mapping))
        });
    }

    fn edit(&mut self, subject: &Subject, edit: impl FnOnce(&mut SubjectMappings)) {
        let mut subject_mappings =
            self.by_subject.get(subject).map(|it| SubjectMappings::clone(it)).unwrap_or_default();
        edit(&mut subject_mappings);
        if subject_mappings.mappings.is_empty() && subject_mappings.consumers.is_empty() {
            self.by_subject.remove_mut(subject);
        } else {
            self.by_subject.insert_mut(subject.clone(), Arc::new(subject_mappings));
        }
    }
}
