//! What approvers do with a mapping. A decision applies to the state that its maker saw.

use compound_api::{Completeness, MappingReport};
use compound_gate::{MappingDocument, MappingState, differ_only_in_doubts};

use super::MappingChanges;
use super::review::{ensure_current, is_revoked_waiver, verify, without_revoked_waiver};
use crate::registry::{Error, MappingStatus, PendingWrite, Result, StoredMapping, View};
use crate::store::{Actor, MappingAction, MappingId, RevisionNumber};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReviewDecision {
    Approve,
    Reject,
    Revoke,
    Waive,
}

/// A mapping as the maker of a decision read it.
#[derive(Clone, Copy)]
pub struct SeenMapping {
    pub id: MappingId,
    pub revision: RevisionNumber,
    /// Without it, the revision alone has to show that the decision is not stale.
    pub last_event: Option<i32>,
}

/// A decision that has already been made changes nothing, so a request is safe to repeat.
pub fn decide(
    view: &View,
    actor: &Actor,
    seen: SeenMapping,
    decision: ReviewDecision,
    note: &str,
) -> Result<PendingWrite<()>> {
    let SeenMapping { id, revision: read, last_event } = seen;
    let mapping = view.mapping(id)?;
    if is_done(mapping, read, decision) {
        return Ok(PendingWrite::new("decide_mapping", &mapping.subject, Vec::new(), ()));
    }
    // A wrong mapping must be stoppable in any mode, and whatever has happened to it since.
    if decision != ReviewDecision::Revoke {
        ensure_current(mapping, read)?;
        let current = mapping.last_event();
        if let Some(read) = last_event.filter(|read| *read != current) {
            return Err(Error::StaleHistory { id, read, current });
        }
        view.ensure_writable(&mapping.subject)?;
    }
    if matches!(decision, ReviewDecision::Approve | ReviewDecision::Waive) {
        ensure_may_approve(view, mapping, actor)?;
    }
    let refuse =
        |why: &str| Err(Error::MappingState(format!("Revision {read} of mapping {id} {why}")));
    let (current, status) = (mapping.current()?, mapping.status());
    let is_in_force = mapping.in_force().is_some_and(|revision| revision.number == read);
    let is_refused_waiver = current.is_waiver() && status == MappingStatus::Rejected;
    // Whoever read a waiver in the queue would be asking for just what has been turned down.
    let may_have_seen_it_proposed = last_event.is_none() && !is_written_by_decision(mapping, read);

    let mut mapping_changes = MappingChanges::new(view, &mapping.subject, actor);
    let (action, event, revision) = match decision {
        ReviewDecision::Revoke
            if is_in_force || mapping.mapping_state() == MappingState::Suspended =>
        {
            ("revoke_mapping", MappingAction::Revoke, read)
        }
        ReviewDecision::Revoke => return refuse("is not the approved one"),
        ReviewDecision::Reject if is_in_force => return refuse("is approved; revoke it instead"),
        ReviewDecision::Reject => ("reject_mapping", MappingAction::Reject, read),
        _ if is_refused_waiver && may_have_seen_it_proposed => {
            return refuse("is a waiver that was rejected or revoked; edit it first");
        }
        ReviewDecision::Waive if status == MappingStatus::Approved => {
            return refuse("is approved; revoke it before you waive it");
        }
        ReviewDecision::Waive => {
            ensure_waivable(view, mapping)?;
            let waiver = MappingReport {
                stl: MappingDocument::waiver(&current.stl, note),
                ..current.report()?.clone()
            };
            ("waive_mapping", MappingAction::Waive, mapping_changes.revise(mapping, &waiver, "")?)
        }
        ReviewDecision::Approve if is_revoked_waiver(mapping) => {
            let stl = without_revoked_waiver(mapping, &current.stl)?;
            let (source, target) = (mapping.source.shape()?, mapping.target.shape()?);
            let report = verify(view, &stl, &source, &target, Some(current.report()?));
            let Some(report) = report.ok().filter(|it| it.verdict == Completeness::Complete) else {
                return refuse(INCOMPLETE);
            };
            (
                "approve_mapping",
                MappingAction::Approve,
                mapping_changes.revise(mapping, &report, "")?,
            )
        }
        ReviewDecision::Approve if status == MappingStatus::Rejected => {
            return refuse("was rejected; edit it to propose it again");
        }
        ReviewDecision::Approve if current.is_waiver() => {
            ensure_waivable(view, mapping)?;
            ("waive_mapping", MappingAction::Waive, read)
        }
        ReviewDecision::Approve if current.report()?.verdict != Completeness::Complete => {
            return refuse(INCOMPLETE);
        }
        ReviewDecision::Approve
            if !current.steps().iter().all(|step| view.still_takes(&mapping.subject, step)) =>
        {
            return refuse(
                "was composed from a mapping that is not approved; decide on that one first",
            );
        }
        ReviewDecision::Approve => ("approve_mapping", MappingAction::Approve, read),
    };
    if event == MappingAction::Approve {
        view.ensure_tried(mapping)?;
    }
    mapping_changes.record(id, event, revision, note)?;
    Ok(PendingWrite::new(action, &mapping.subject, mapping_changes.finish(), ()))
}

const INCOMPLETE: &str = "is not complete; edit it so that every field is supplied, or waive it";

fn is_done(mapping: &StoredMapping, read: RevisionNumber, decision: ReviewDecision) -> bool {
    let is_rejected =
        mapping.revision(read).is_ok_and(|it| mapping.status_of(it) == MappingStatus::Rejected);
    // A decision that writes a revision is repeated with the number of the one before.
    let outcome = mapping.in_force().and_then(|revision| {
        let follows =
            revision.number - 1 == read && is_written_by_decision(mapping, revision.number);
        (revision.number == read || follows).then(|| (mapping.status_of(revision), follows))
    });
    match decision {
        ReviewDecision::Approve => {
            matches!(outcome, Some((MappingStatus::Approved, _) | (MappingStatus::Waived, false)))
        }
        ReviewDecision::Waive => matches!(outcome, Some((MappingStatus::Waived, _))),
        ReviewDecision::Reject => is_rejected,
        ReviewDecision::Revoke => is_rejected && mapping.in_force().is_none(),
    }
}

/// Whether the revision came into force in the write that stored it, so that it was never proposed.
fn is_written_by_decision(mapping: &StoredMapping, revision: RevisionNumber) -> bool {
    let mut events = mapping.events.iter().filter(|event| event.revision == revision);
    events.next().zip(events.next()).is_some_and(|(written, decided)| {
        written.action == MappingAction::Edit
            && matches!(decided.action, MappingAction::Approve | MappingAction::Waive)
            && (written.at_ms, &written.actor) == (decided.at_ms, &decided.actor)
    })
}

fn only_settles_doubts(mapping: &StoredMapping, revision: RevisionNumber) -> bool {
    let texts = mapping.revision(revision - 1).ok().zip(mapping.revision(revision).ok());
    texts.is_some_and(|(before, after)| differ_only_in_doubts(&before.stl, &after.stl))
}

/// Where the approver must be separate, an author of any revision since the last approval is
/// refused, or a trifling edit by a colleague would let authors approve their own work.
pub fn ensure_may_approve(view: &View, mapping: &StoredMapping, actor: &Actor) -> Result<()> {
    if !view.gate().separate_approver {
        return Ok(());
    }
    let (name, approved) = (actor.to_string(), mapping.in_force().map_or(0, |it| it.number));
    let is_author = mapping.events.iter().any(|event| {
        matches!(event.action, MappingAction::Propose | MappingAction::Edit)
            && event.revision > approved
            && event.actor == name
            && !is_written_by_decision(mapping, event.revision)
            && !only_settles_doubts(mapping, event.revision)
    });
    if is_author {
        let id = mapping.id;
        return Err(Error::Forbidden(format!(
            "{name} is an author of mapping {id}, so someone else with the right `approve` must approve it"
        )));
    }
    Ok(())
}

fn ensure_waivable(view: &View, mapping: &StoredMapping) -> Result<()> {
    let opposite = view.mapping_between(&mapping.subject, &mapping.target.id, &mapping.source.id);
    match opposite.filter(|opposite| opposite.mapping_state() == MappingState::Waived) {
        Some(opposite) => Err(Error::MappingState(format!(
            "Mapping {}, the other way, is waived, and only one way may be",
            opposite.id
        ))),
        None => Ok(()),
    }
}
