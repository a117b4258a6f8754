use std::sync::Arc;

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use super::{StoredSchema, Version};
use crate::store::{Guid, SchemaId, Subject, VersionNumber};

/// The schemas of one context.
#[derive(Clone, Default)]
pub struct IdSpace {
    /// The highest id that the context ever had.
    pub max_id: SchemaId,
    pub deleted: bool,
    schemas: RedBlackTreeMapSync<SchemaId, SchemaUsage>,
    by_guid: RedBlackTreeSetSync<(Guid, SchemaId)>,
}

impl IdSpace {
    pub fn get(&self, id: SchemaId) -> Option<&SchemaUsage> {
        self.schemas.get(&id)
    }

    pub fn schema_count(&self) -> usize {
        self.schemas.size()
    }

    /// An import can put one content under several ids.
    pub fn with_guid(&self, guid: Guid) -> impl Iterator<Item = &Arc<StoredSchema>> {
        let ids = self.by_guid.range((guid, 0)..=(guid, SchemaId::MAX));
        ids.filter_map(|(_, id)| self.get(*id)).map(|held| &held.schema)
    }

    pub(super) fn get_mut(&mut self, id: SchemaId) -> Option<&mut SchemaUsage> {
        self.schemas.get_mut(&id)
    }

    pub(super) fn add(&mut self, schema: StoredSchema) {
        self.by_guid.insert_mut((schema.guid, schema.id));
        let held =
            SchemaUsage { schema: Arc::new(schema), holders: RedBlackTreeMapSync::default() };
        self.schemas.insert_mut(held.schema.id, held);
    }

    pub(super) fn remove(&mut self, id: SchemaId) -> Option<Arc<StoredSchema>> {
        let schema = self.get(id)?.schema.clone();
        self.by_guid.remove_mut(&(schema.guid, id));
        self.schemas.remove_mut(&id);
        Some(schema)
    }
}

/// A schema, and the versions that hold it.
#[derive(Clone)]
pub struct SchemaUsage {
    pub schema: Arc<StoredSchema>,
    holders: RedBlackTreeMapSync<(Subject, VersionNumber), Arc<Version>>,
}

impl SchemaUsage {
    pub fn holders(&self) -> impl Iterator<Item = &Arc<Version>> {
        self.holders.values()
    }

    pub fn holder_count(&self) -> usize {
        self.holders.size()
    }

    /// Newest first.
    pub fn holders_in(&self, subject: &Subject) -> impl Iterator<Item = &Arc<Version>> + use<'_> {
        let numbers = (subject.clone(), 0)..=(subject.clone(), VersionNumber::MAX);
        self.holders.range(numbers).rev().map(|(_, version)| version)
    }

    /// A live one if there is one.
    pub fn any_holder(&self) -> Option<&Arc<Version>> {
        let (_, first) = self.holders.first()?;
        if !first.deleted {
            return Some(first);
        }
        self.holders().find(|version| !version.deleted).or(Some(first))
    }

    pub(super) fn hold(&mut self, version: Arc<Version>) {
        self.holders.insert_mut((version.subject.clone(), version.number), version);
    }

    pub(super) fn release(&mut self, version: &Version) {
        self.holders.remove_mut(&(version.subject.clone(), version.number));
    }
}
