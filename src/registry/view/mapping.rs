//! A stored mapping: its revisions, what was done with them, and what follows from that.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::StoredCopy;
use crate::gate::{Document, Standing, Stored};
use crate::mapper::{FieldReport, Report, Verdict};
use crate::registry::{Error, Result};
use crate::store::{
    EventRow, MappingAction, MappingId, MappingRow, RevisionNumber, RevisionRow, Subject,
};

#[derive(Clone)]
pub struct StoredMapping {
    pub id: MappingId,
    pub subject: Subject,
    pub source: Arc<StoredCopy>,
    pub target: Arc<StoredCopy>,
    /// Oldest first, as are the events.
    pub(super) revisions: Vec<Arc<Revision>>,
    pub events: Vec<Arc<EventRow>>,
}

pub struct Revision {
    pub number: RevisionNumber,
    pub stl: Arc<str>,
    expires_at_ms: i64,
    assessment: String,
    read: OnceLock<Result<(Document, Report), String>>,
}

/// What a revision's `report` holds: all of a [`Report`] that its STL does not give.
#[derive(Serialize, Deserialize)]
struct Assessment<Fields, Warnings> {
    verdict: Verdict,
    fields: Fields,
    warnings: Warnings,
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
        let (revisions, events) = Default::default();
        Self { id: row.id, subject: row.subject, source, target, revisions, events }
    }

    pub fn current_number(&self) -> RevisionNumber {
        self.revisions.last().map_or(0, |revision| revision.number)
    }

    /// The number of the latest event, which anything that is done with the mapping raises.
    pub fn last_event(&self) -> i32 {
        self.events.last().map_or(0, |event| event.ordinal)
    }

    pub fn link(&self) -> Stored {
        Stored::new(self.id, self.current_number())
    }

    pub fn current(&self) -> Result<&Arc<Revision>> {
        self.revision(self.current_number())
    }

    pub fn revision(&self, number: RevisionNumber) -> Result<&Arc<Revision>> {
        let found = self.revisions.iter().rfind(|revision| revision.number == number);
        found.ok_or_else(|| Error::MappingNotFound(format!("{}, revision {number},", self.id)))
    }

    pub fn status_of(&self, revision: &Revision) -> MappingStatus {
        let last = self.events.iter().rfind(|event| event.revision == revision.number);
        match last.map(|event| event.action) {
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
    pub fn in_force(&self) -> Option<&Arc<Revision>> {
        let approval = self.last_ruling().filter(|event| event.action != MappingAction::Revoke)?;
        self.revision(approval.revision).ok()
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

    pub(in crate::registry) fn standing(&self) -> Standing {
        let ruling =
            self.last_ruling().and_then(|it| Some((it.action, self.revision(it.revision).ok()?)));
        match (ruling, self.current()) {
            (Some((MappingAction::Revoke, revoked)), _) => {
                Standing::Revoked { stl: revoked.stl.clone() }
            }
            (Some((_, approved)), _) if approved.is_waiver() => Standing::Waived,
            (Some((action, approved)), _) => Standing::Approved {
                stl: approved.stl.clone(),
                reviewed: action == MappingAction::Approve,
            },
            (None, Ok(current)) if self.status() == MappingStatus::Rejected => {
                Standing::Rejected { stl: current.stl.clone() }
            }
            (None, _) => Standing::Proposed,
        }
    }

    fn last_ruling(&self) -> Option<&Arc<EventRow>> {
        use MappingAction::{Approve, Revoke, SelfApprove, Waive};
        self.events
            .iter()
            .rfind(|event| matches!(event.action, Approve | SelfApprove | Waive | Revoke))
    }
}

impl Revision {
    pub(super) fn new(row: RevisionRow) -> Self {
        let RevisionRow { revision: number, stl, report: assessment, expires_at_ms, .. } = row;
        Self { number, stl: stl.into(), expires_at_ms, assessment, read: OnceLock::new() }
    }

    /// What [`RevisionRow::report`] stores of `report`.
    pub(in crate::registry) fn assessment(report: &Report) -> Result<String> {
        let Report { verdict, fields, warnings, .. } = report;
        serde_json::to_string(&Assessment { verdict: *verdict, fields, warnings })
            .map_err(|error| Error::Internal(error.to_string()))
    }

    pub fn document(&self) -> Result<&Document> {
        self.read().map(|(document, _)| document)
    }

    pub fn report(&self) -> Result<&Report> {
        self.read().map(|(_, report)| report)
    }

    pub fn is_waiver(&self) -> bool {
        self.stl.contains("@waive") && self.document().is_ok_and(|document| document.is_waiver)
    }

    fn read(&self) -> Result<&(Document, Report)> {
        let read = self.read.get_or_init(|| {
            let document = Document::parse(&self.stl).map_err(|flaws| format!("{flaws:?}"))?;
            let Assessment::<Vec<FieldReport>, _> { verdict, fields, warnings } =
                serde_json::from_str(&self.assessment).map_err(|error| error.to_string())?;
            let (stl, commands) = (self.stl.to_string(), document.mapping().json_commands());
            Ok((document, Report { verdict, stl, commands, fields, warnings }))
        });
        read.as_ref()
            .map_err(|cause| Error::Internal(format!("a stored mapping is damaged: {cause}")))
    }
}
