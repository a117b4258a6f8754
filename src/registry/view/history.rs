use std::sync::{Arc, OnceLock};

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use super::Version;
use super::packed_content::hash_of;
use crate::registry::search::FieldIndex;
use crate::store::VersionNumber;

/// The versions of one subject, soft-deleted ones included.
#[derive(Clone, Default)]
pub struct SubjectHistory {
    versions: RedBlackTreeMapSync<VersionNumber, Arc<Version>>,
    by_text: RedBlackTreeSetSync<(u64, VersionNumber)>,
    with_references: RedBlackTreeSetSync<VersionNumber>,
    /// Of the latest version. A search fills it, and any edit empties it.
    pub(in crate::registry) field_index: OnceLock<FieldIndex>,
}

impl SubjectHistory {
    pub fn get(&self, number: VersionNumber) -> Option<&Arc<Version>> {
        self.versions.get(&number)
    }

    /// Oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Arc<Version>> {
        self.versions.values()
    }

    /// Oldest first.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Arc<Version>> {
        self.all().filter(|version| !version.deleted)
    }

    pub fn latest(&self) -> Option<&Arc<Version>> {
        self.live().next_back()
    }

    pub fn highest_number(&self) -> VersionNumber {
        self.versions.last().map_or(0, |(number, _)| *number)
    }

    /// Newest first.
    pub fn with_text(&self, text: &str) -> impl Iterator<Item = &Arc<Version>> {
        let hash = hash_of(text);
        let numbers = self.by_text.range((hash, 0)..=(hash, VersionNumber::MAX)).rev();
        let versions = numbers.filter_map(|(_, number)| self.get(*number));
        versions.filter(move |version| version.content().text == text)
    }

    /// Newest first.
    pub fn with_references(&self) -> impl Iterator<Item = &Arc<Version>> {
        self.with_references.iter().rev().filter_map(|number| self.get(*number))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.versions.is_empty()
    }

    pub(super) fn insert(&mut self, version: Arc<Version>) {
        self.field_index.take();
        self.by_text.insert_mut((version.schema.content.text_hash(), version.number));
        if !version.schema.content.references().is_empty() {
            self.with_references.insert_mut(version.number);
        }
        self.versions.insert_mut(version.number, version);
    }

    pub(super) fn remove(&mut self, version: &Version) {
        self.field_index.take();
        self.by_text.remove_mut(&(version.schema.content.text_hash(), version.number));
        self.with_references.remove_mut(&version.number);
        self.versions.remove_mut(&version.number);
    }
}
