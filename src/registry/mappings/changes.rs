//! Gathers the changes that one write makes to a subject's mappings.

use std::sync::Arc;

use compound_api::{MappingLink, MappingReport};
use compound_gate::MappingDraft;

use crate::registry::view::{MappingRevision, copy_of};
use crate::registry::{Error, MappingStatus, Result, RouteStep, StoredMapping, View};
use crate::store::{
    Actor, Change, EventRow, MappingAction, MappingId, MappingRow, RevisionNumber, RevisionRow,
    Subject, now_ms,
};

pub struct MappingChanges<'a> {
    /// With the changes so far.
    pub(super) view: View,
    pub(super) subject: &'a Subject,
    actor: &'a Actor,
    now_ms: i64,
    changes: Vec<Change>,
}

impl<'a> MappingChanges<'a> {
    pub fn new(view: &View, subject: &'a Subject, actor: &'a Actor) -> Self {
        Self { view: view.clone(), subject, actor, now_ms: now_ms(), changes: Vec::new() }
    }

    /// Stores a draft, unless its two schemas have a mapping already.
    pub fn propose(&mut self, draft: &MappingDraft) -> Result<MappingLink> {
        if let Some(known) = self.existing(draft) {
            return Ok(known.link());
        }
        if !draft.is_routine {
            self.ensure_room()?;
        }
        let id = self.view.max_mapping_id().checked_add(1);
        let id = id.ok_or_else(|| Error::NotPermitted("There is no mapping id left".to_owned()))?;
        let (source, target) = (copy_of(&draft.source), copy_of(&draft.target));
        let row = MappingRow { id, subject: self.subject.clone(), source, target };
        self.push(Change::MappingIdsUsed { max_id: id });
        self.push(Change::MappingAdded(Box::new(row)));
        self.add_revision(id, 1, &draft.report, self.remembered(&draft.steps))?;
        self.record(id, MappingAction::Propose, 1, "")?;
        if draft.is_routine {
            self.record(id, MappingAction::SelfApprove, 1, "")?;
        }
        Ok(MappingLink::new(id, 1))
    }

    /// Stores what someone wrote: as a new mapping, or as a new revision unless it is there already.
    pub fn submit(&mut self, draft: &MappingDraft) -> Result<MappingLink> {
        let Some(known) = self.existing(draft).cloned() else { return self.propose(draft) };
        let mut mapping_state = known.in_force().into_iter().chain(known.current().ok());
        let number = match mapping_state.find(|revision| *revision.stl == draft.report.stl) {
            Some(same) => same.number,
            None => self.revise(&known, &draft.report, "")?,
        };
        Ok(MappingLink::new(known.id, number))
    }

    /// The new revision rests on the same steps as the last one, as long as those stand.
    pub fn revise(
        &mut self,
        mapping: &StoredMapping,
        report: &MappingReport,
        note: &str,
    ) -> Result<RevisionNumber> {
        let steps = mapping.current()?.steps();
        let stand = steps.iter().all(|step| self.view.still_takes(self.subject, step));
        self.revise_on(mapping, report, if stand { steps.to_vec() } else { Vec::new() }, note)
    }

    pub(super) fn revise_on(
        &mut self,
        mapping: &StoredMapping,
        report: &MappingReport,
        steps: Vec<RouteStep>,
        note: &str,
    ) -> Result<RevisionNumber> {
        let number = mapping.current_number().saturating_add(1);
        self.add_revision(mapping.id, number, report, steps)?;
        self.record(mapping.id, MappingAction::Edit, number, note)?;
        Ok(number)
    }

    pub fn record(
        &mut self,
        mapping: MappingId,
        action: MappingAction,
        revision: RevisionNumber,
        note: &str,
    ) -> Result<()> {
        let earlier = self.view.mapping(mapping)?.events.last();
        let ordinal = earlier.map_or(1, |event| event.ordinal.saturating_add(1));
        let (actor, at_ms, note) = (self.actor.to_string(), self.now_ms, storable(note)?);
        let event = EventRow { mapping, ordinal, action, revision, actor, at_ms, note };
        self.push(Change::MappingEventAdded(event));
        match action {
            MappingAction::Approve | MappingAction::Waive | MappingAction::Revoke => {
                self.review_shortcuts_over(mapping)
            }
            _ => Ok(()),
        }
    }

    /// A write of mappings also clears away the proposals that have expired, in any subject.
    pub fn finish(mut self) -> Vec<Change> {
        if !self.changes.is_empty() {
            let expired = self.view.every_mapping().filter(|it| it.has_expired(self.now_ms));
            self.changes.extend(expired.map(|mapping| Change::MappingRemoved { id: mapping.id }));
        }
        self.changes
    }

    fn existing(&self, draft: &MappingDraft) -> Option<&Arc<StoredMapping>> {
        self.view.mapping_between(self.subject, &draft.source.id, &draft.target.id)
    }

    pub(super) fn ensure_room(&self) -> Result<()> {
        let limit = self.view.gate().max_open_proposals;
        let open =
            self.view.mappings_of(self.subject).filter(|it| it.status() == MappingStatus::Proposed);
        if open.count() < limit {
            Ok(())
        } else {
            Err(Error::TooManyProposals(self.subject.clone(), limit))
        }
    }

    fn add_revision(
        &mut self,
        mapping: MappingId,
        revision: RevisionNumber,
        report: &MappingReport,
        steps: Vec<RouteStep>,
    ) -> Result<()> {
        let lifetime =
            i64::try_from(self.view.gate().proposal_lifetime.as_millis()).unwrap_or(i64::MAX);
        self.push(Change::RevisionAdded(RevisionRow {
            mapping,
            revision,
            stl: storable(&report.stl)?,
            report: MappingRevision::assessment(report, steps)?,
            expires_at_ms: self.now_ms.saturating_add(lifetime),
        }));
        Ok(())
    }

    fn push(&mut self, change: Change) {
        self.view = self.view.with(vec![change.clone()], self.view.position());
        self.changes.push(change);
    }
}

/// PostgreSQL's text cannot hold a NUL.
pub(in crate::registry) fn storable(text: &str) -> Result<String> {
    match text.contains('\0') {
        true => Err(Error::InvalidRequest("The text holds a NUL character".to_owned())),
        false => Ok(text.to_owned()),
    }
}
