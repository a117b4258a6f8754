//! A stored mapping that was composed from a route stands only as long as the route's steps do.

use compound_api::{MappingEnd, MappingLink};
use compound_gate::{Hop, MappingDraft, MappingState, RecordSchema, WantedMapping};

use super::MappingChanges;
use crate::registry::{
    Error, MappingRevision, MappingStatus, Result, RouteStep, StoredMapping, View,
};
use crate::store::{MappingAction, MappingId, Subject};

impl View {
    /// What several steps do today, since the two schemas alone do not show it, or else the mapper's.
    pub(super) fn draft(
        &self,
        subject: &Subject,
        source: RecordSchema,
        target: RecordSchema,
    ) -> Result<MappingDraft> {
        let mut mapping_states = self.mapping_states(subject);
        mapping_states.set(&source.id, &target.id, MappingState::Proposed);
        let writer = self.version_with_fingerprint(subject, &source.id);
        let route =
            writer.map(|writer| self.route(&mapping_states, (writer, &source), (None, &target)));
        let wanted =
            WantedMapping { source, target, route: route.transpose()?.unwrap_or_default() };
        self.proposer(&self.environments()).draft(&wanted).map_err(Error::InvalidSchema)
    }

    /// Whether records still take this step by the mapping that it names.
    pub(super) fn still_takes(&self, subject: &Subject, step: &RouteStep) -> bool {
        let Some(mapping) = self.mapping_between(subject, &step.source.id(), &step.target.id())
        else {
            return step.stored.is_none();
        };
        let named = step.stored.as_ref().and_then(|it| mapping.revision(it.revision).ok());
        match mapping.mapping_state() {
            MappingState::Approved { stl, reviewed } => {
                !reviewed || named.is_some_and(|it| it.stl == stl)
            }
            MappingState::Proposed | MappingState::Rejected { .. } => named.is_none(),
            _ => false,
        }
    }
}

impl MappingChanges<'_> {
    pub(super) fn remembered(&self, route: &[Hop]) -> Vec<RouteStep> {
        let step = |hop: &Hop| {
            let (source, target) = (&hop.rests_on().id, &hop.target.id);
            let stored =
                self.view.mapping_between(self.subject, source, target).and_then(|mapping| {
                    // A check may bring a step along, which is then only proposed.
                    let brought = mapping.current().ok().filter(|it| Some(&*it.stl) == hop.stl());
                    Some(MappingLink::new(mapping.id, brought.or(mapping.in_force())?.number))
                });
            RouteStep {
                source: MappingEnd::new(source, None, None),
                target: MappingEnd::new(target, None, None),
                stored,
            }
        };
        route.iter().map(step).collect()
    }

    /// After a decision on `id`, stops each mapping that was composed from what it no longer is,
    /// and proposes what the route has become.
    pub(super) fn review_shortcuts_over(&mut self, id: MappingId) -> Result<()> {
        let decided = self.view.mapping(id)?.clone();
        let note =
            format!("It was composed from mapping {id}, which has been revoked or replaced since.");
        for id in Vec::from_iter(self.view.mappings_of(self.subject).map(|it| it.id)) {
            let shortcut = self.view.mapping(id)?.clone();
            if let Some(outdated) = shortcut.in_force().filter(|it| self.is_outdated(it, &decided))
            {
                self.record(id, MappingAction::Revoke, outdated.number, &note)?;
            }
            let shortcut = self.view.mapping(id)?.clone();
            if !self.is_outdated(shortcut.current()?, &decided) {
                continue;
            }
            let draft =
                self.view.draft(self.subject, shortcut.source.shape()?, shortcut.target.shape()?);
            if let Some(draft) = draft.ok().filter(|it| !it.steps.is_empty()) {
                self.revise_on(
                    &shortcut,
                    &draft.report,
                    self.remembered(&draft.steps),
                    "Composed again from its steps.",
                )?;
            } else if shortcut.status() == MappingStatus::Proposed {
                self.record(id, MappingAction::Reject, shortcut.current_number(), &note)?;
            }
        }
        Ok(())
    }

    fn is_outdated(&self, revision: &MappingRevision, decided: &StoredMapping) -> bool {
        let mut steps = revision.steps().iter().filter(|_| !revision.is_waiver());
        steps.any(|step| step.has_ends_of(decided) && !self.view.still_takes(self.subject, step))
    }
}
