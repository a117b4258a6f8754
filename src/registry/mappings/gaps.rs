//! What keeps a declared consumer from reading a subject's versions.

use std::sync::Arc;

use compound_api::NeededMapping;
use compound_gate::{Hop, HopMapping, MappingState, RecordSchema, WantedMapping};

use super::MappingChanges;
use crate::registry::{DeletedFilter, MappingStatus, Result, StoredConsumer, Version, View};
use crate::store::Subject;

impl View {
    /// The mappings that are not in force, and that it takes to read every live version.
    pub(crate) fn missing_for(&self, consumer: &StoredConsumer) -> Result<Vec<NeededMapping>> {
        let gaps = self.gaps(&consumer.subject, &consumer.reader.shape()?, usize::MAX)?;
        Ok(gaps.iter().map(|gap| self.need(&consumer.subject, gap)).collect())
    }

    /// A consumer that reads the latest version now, and would not in `after`.
    pub(in crate::registry) fn consumer_cut_off(
        &self,
        subject: &Subject,
        after: &View,
    ) -> Option<&Arc<StoredConsumer>> {
        self.consumers(subject).find(|consumer| {
            let reads = |view: &View| {
                consumer
                    .reader
                    .shape()
                    .and_then(|it| view.gaps(subject, &it, 1))
                    .is_ok_and(|it| it.is_empty())
            };
            reads(self) && !reads(after)
        })
    }

    /// The closed hops on the way from the latest `count` versions. Each counts as approved for the
    /// versions after it, so that one mapping is asked for where one will do.
    fn gaps(&self, subject: &Subject, reader: &RecordSchema, count: usize) -> Result<Vec<Hop>> {
        let (today, is_version) =
            (self.mapping_states(subject), self.end(subject, &reader.id).version.is_some());
        let mut hoped = today.clone();
        let anchors =
            self.mappings_of(subject).filter(|it| !is_version && it.target.id == reader.id);
        for anchor in
            anchors.filter(|it| it.status() == MappingStatus::Proposed && it.in_force().is_none())
        {
            hoped.set(&anchor.source.id, &reader.id, MappingState::Awaited);
        }
        let versions: Vec<&Arc<Version>> = self
            .versions(subject, DeletedFilter::Hidden)
            .map_or_else(|_| Vec::new(), Iterator::collect);
        let mut gaps = Vec::<Hop>::new();
        for writer in versions.into_iter().rev().take(count) {
            let Ok(schema) = self.parsed(&writer.schema) else { continue };
            let source = today.read_by(reader, is_version, &schema);
            if self
                .route(&today, (writer, &source), (None, reader))?
                .iter()
                .all(|hop| hop.stl().is_some())
            {
                continue;
            }
            for hop in self.route(&hoped, (writer, &source), (None, reader))? {
                let is_listed =
                    |gap: &Hop| gap.source.id == hop.source.id && gap.target.id == hop.target.id;
                if hop.stl().is_none() && !gaps.iter().any(is_listed) {
                    if let HopMapping::Unmapped = hop.hop_mapping {
                        hoped.set(&hop.source.id, &hop.target.id, MappingState::Awaited);
                    }
                    gaps.push(hop);
                }
            }
        }
        Ok(gaps)
    }
}

impl MappingChanges<'_> {
    /// Proposes what `reader` lacks for the latest `count` versions. A mapping that cannot be
    /// proposed, as when the queue is full, is still named as missing.
    pub fn propose_missing(&mut self, reader: &RecordSchema, count: usize) -> Result<()> {
        for Hop { source, target, .. } in self.view.gaps(self.subject, reader, count)? {
            if self.view.mapping_between(self.subject, &source.id, &target.id).is_none()
                && self.ensure_room().is_ok()
            {
                let draft = self.view.proposer(&self.view.environments()).draft(&WantedMapping {
                    source,
                    target,
                    route: Vec::new(),
                });
                draft.iter().try_for_each(|draft| self.propose(draft).map(drop))?;
            }
        }
        Ok(())
    }
}
