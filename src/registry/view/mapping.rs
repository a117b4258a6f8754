//! A stored mapping: its revisions, what was done with them, and what follows from that.

use std::sync::{Arc, OnceLock};

use compound_api::{Completeness, FieldReport, MappingEnd, MappingLink, MappingReport};
use compound_gate::{MappingDocument, MappingState, ReviewReason, differ_only_in_doubts, reassess};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::StoredCopy;
use crate::registry::{Error, Result};
use crate::store::{
    EventRow, MappingAction, MappingId, MappingRow, RevisionNumber, RevisionRow, Subject, TrialRow,
};

#[derive(Clone)]
pub struct StoredMapping {
    pub id: MappingId,
    pub subject: Subject,
    pub source: Arc<StoredCopy>,
    pub target: Arc<StoredCopy>,
    /// Oldest first, as are the events and the trials.
    pub(super) revisions: Vec<Arc<MappingRevision>>,
    pub events: Vec<Arc<EventRow>>,
    pub(super) trials: Vec<Arc<TrialRow>>,
}

pub struct MappingRevision {
    pub number: RevisionNumber,
    pub stl: Arc<str>,
    expires_at_ms: i64,
    assessment: String,
    read: OnceLock<Result<RevisionContents, String>>,
    objection: OnceLock<Option<ReviewReason>>,
}

struct RevisionContents {
    document: MappingDocument,
    report: MappingReport,
    steps: Vec<RouteStep>,
}

/// One step of the route that a revision was composed from.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct RouteStep {
    pub source: MappingEnd,
    pub target: MappingEnd,
    /// Absent if the step's mapping was derived.
    #[serde(flatten)]
    pub stored: Option<MappingLink>,
}

impl RouteStep {
    pub fn has_ends_of(&self, mapping: &StoredMapping) -> bool {
        self.source.id() == mapping.source.id && self.target.id() == mapping.target.id
    }
}

/// What a revision's `report` holds: all of a [`MappingReport`] that its STL does not give.
#[derive(Serialize, Deserialize)]
struct StoredReport<Fields, Warnings> {
    verdict: Completeness,
    fields: Fields,
    warnings: Warnings,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    steps: Vec<RouteStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum MappingStatus {
    Proposed,
    Approved,
    /// Or revoked.
    Rejected,
    /// An approver has agreed that no mapping is needed this way.
    Waived,
}

impl StoredMapping {
    pub(super) fn new(row: MappingRow) -> Self {
        let [source, target] = [row.source, row.target].map(|copy| Arc::new(StoredCopy::new(copy)));
        let (revisions, events, trials) = Default::default();
        Self { id: row.id, subject: row.subject, source, target, revisions, events, trials }
    }

    pub fn current_number(&self) -> RevisionNumber {
        self.revisions.last().map_or(0, |revision| revision.number)
    }

    /// The number of the latest event, which anything that is done with the mapping raises.
    pub fn last_event(&self) -> i32 {
        self.events.last().map_or(0, |event| event.ordinal)
    }

    pub fn link(&self) -> MappingLink {
        MappingLink::new(self.id, self.current_number())
    }

    pub fn current(&self) -> Result<&Arc<MappingRevision>> {
        self.revision(self.current_number())
    }

    pub fn revision(&self, number: RevisionNumber) -> Result<&Arc<MappingRevision>> {
        let found = self.revisions.iter().rfind(|revision| revision.number == number);
        found.ok_or_else(|| Error::MappingNotFound(format!("{}, revision {number},", self.id)))
    }

    /// Fails for a waiver.
    pub(in crate::registry) fn runnable(
        &self,
        number: RevisionNumber,
    ) -> Result<&Arc<MappingRevision>> {
        Some(self.revision(number)?).filter(|revision| !revision.is_waiver()).ok_or_else(|| {
            let id = self.id;
            Error::MappingState(format!(
                "Revision {number} of mapping {id} is a waiver; edit it first"
            ))
        })
    }

    /// With those of earlier revisions that differ from it only in their doubts.
    pub fn trials_of(&self, revision: &MappingRevision) -> impl Iterator<Item = &Arc<TrialRow>> {
        let is_alike = |number| {
            self.revision(number).is_ok_and(|it| differ_only_in_doubts(&it.stl, &revision.stl))
        };
        self.trials.iter().filter(move |trial| {
            let tried = trial.key.revision;
            tried == revision.number || tried < revision.number && is_alike(tried)
        })
    }

    pub fn status_of(&self, revision: &MappingRevision) -> MappingStatus {
        let last = self.events.iter().rfind(|event| event.revision == revision.number);
        match last.map(|event| event.action) {
            Some(MappingAction::SelfApprove) if self.objection().is_some() => {
                MappingStatus::Proposed
            }
            Some(MappingAction::Waive) => MappingStatus::Waived,
            Some(MappingAction::Approve) if revision.is_waiver() => MappingStatus::Waived,
            Some(MappingAction::Approve | MappingAction::SelfApprove) => MappingStatus::Approved,
            Some(MappingAction::Reject | MappingAction::Revoke) => MappingStatus::Rejected,
            _ => MappingStatus::Proposed,
        }
    }

    pub fn status(&self) -> MappingStatus {
        self.current().map_or(MappingStatus::Proposed, |current| self.status_of(current))
    }

    /// The approved revision, which stays in force while a later one awaits review.
    pub fn in_force(&self) -> Option<&Arc<MappingRevision>> {
        let approval =
            self.last_decision().filter(|event| event.action != MappingAction::Revoke)?;
        self.revision(approval.revision).ok().filter(|_| !self.may_be_wrong())
    }

    /// The revision in force, if a person approved it.
    pub(super) fn reviewed(&self) -> Option<&Arc<MappingRevision>> {
        self.last_decision().filter(|event| event.action == MappingAction::Approve)?;
        self.in_force().filter(|revision| !revision.is_waiver())
    }

    /// Why its approval of itself does not stand. The first call parses both schemas.
    pub(crate) fn objection(&self) -> Option<&ReviewReason> {
        let approval =
            self.last_decision().filter(|event| event.action == MappingAction::SelfApprove)?;
        let revision = self.revision(approval.revision).ok()?;
        let assess =
            || reassess(&revision.stl, &self.source.shape().ok()?, &self.target.shape().ok()?);
        revision.objection.get_or_init(assess).as_ref()
    }

    fn may_be_wrong(&self) -> bool {
        self.objection().is_some_and(|objection| objection.may_be_wrong)
    }

    /// When it goes, if nobody decides on it before.
    pub fn expires_at_ms(&self) -> Option<i64> {
        let is_open = |event: &Arc<EventRow>| {
            matches!(event.action, MappingAction::Propose | MappingAction::Edit)
        };
        self.revisions.last().filter(|_| self.events.iter().all(is_open)).map(|it| it.expires_at_ms)
    }

    pub(in crate::registry) fn has_expired(&self, now_ms: i64) -> bool {
        self.expires_at_ms().is_some_and(|expiry| expiry <= now_ms)
    }

    pub(in crate::registry) fn mapping_state(&self) -> MappingState {
        let is_rejected = || self.events.iter().any(|event| event.action == MappingAction::Reject);
        if self.may_be_wrong() && !is_rejected() {
            return MappingState::Suspended;
        }
        let gate_decision = self.last_decision().filter(|_| !self.may_be_wrong());
        let gate_decision =
            gate_decision.and_then(|it| Some((it.action, self.revision(it.revision).ok()?)));
        match (gate_decision, self.current()) {
            (Some((MappingAction::Revoke, revoked)), _) => {
                MappingState::Revoked { stl: revoked.stl.clone() }
            }
            (Some((_, approved)), _) if approved.is_waiver() => MappingState::Waived,
            (Some((action, approved)), _) => MappingState::Approved {
                stl: approved.stl.clone(),
                reviewed: action == MappingAction::Approve,
            },
            (None, Ok(current)) if self.status() == MappingStatus::Rejected => {
                MappingState::Rejected { stl: current.stl.clone() }
            }
            (None, _) => MappingState::Proposed,
        }
    }

    fn last_decision(&self) -> Option<&Arc<EventRow>> {
        use MappingAction::{Approve, Revoke, SelfApprove, Waive};
        self.events
            .iter()
            .rfind(|event| matches!(event.action, Approve | SelfApprove | Waive | Revoke))
    }
}

impl MappingRevision {
    pub(super) fn new(row: RevisionRow) -> Self {
        let RevisionRow { revision: number, stl, report: assessment, expires_at_ms, .. } = row;
        let (read, objection) = Default::default();
        Self { number, stl: stl.into(), expires_at_ms, assessment, read, objection }
    }

    /// What [`RevisionRow::report`] stores of `report`.
    pub(in crate::registry) fn assessment(
        report: &MappingReport,
        steps: Vec<RouteStep>,
    ) -> Result<String> {
        let MappingReport { verdict, fields, warnings, .. } = report;
        serde_json::to_string(&StoredReport { verdict: *verdict, fields, warnings, steps })
            .map_err(|error| Error::Internal(error.to_string()))
    }

    pub fn document(&self) -> Result<&MappingDocument> {
        self.read().map(|contents| &contents.document)
    }

    pub fn report(&self) -> Result<&MappingReport> {
        self.read().map(|contents| &contents.report)
    }

    /// The route that it was composed from, if it was.
    pub fn steps(&self) -> &[RouteStep] {
        self.read().map_or(&[], |contents| &contents.steps)
    }

    pub fn is_waiver(&self) -> bool {
        self.stl.contains("@waive") && self.document().is_ok_and(|document| document.is_waiver)
    }

    fn read(&self) -> Result<&RevisionContents> {
        let read = self.read.get_or_init(|| {
            let document =
                MappingDocument::parse(&self.stl).map_err(|errors| format!("{errors:?}"))?;
            let StoredReport::<Vec<FieldReport>, _> { verdict, fields, warnings, steps } =
                serde_json::from_str(&self.assessment).map_err(|error| error.to_string())?;
            let (stl, commands) = (self.stl.to_string(), document.mapping().json_commands());
            Ok(RevisionContents {
                document,
                report: MappingReport { verdict, stl, commands, fields, warnings },
                steps,
            })
        });
        read.as_ref()
            .map_err(|cause| Error::Internal(format!("a stored mapping is damaged: {cause}")))
    }
}
