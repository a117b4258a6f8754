//! What a registration does with the gate's decision: files its proposals, and words its refusal.

use std::fmt;
use std::sync::Arc;

use compound_api::{AffectedConsumer, MappingReport, NeedStatus, NeededMapping};
use compound_gate::{self, GateDecision, MappingDocument};

use super::error::incompatible;
use super::mappings::MappingChanges;
use super::{Error, MappingStatus, PendingWrite, RegistrationVerdict, Result, View};
use crate::store::{Actor, Change, Subject};

/// The action of a refused registration that left proposals behind.
pub const HOLD_VERSION: &str = "hold_version";

/// A refusal that names mappings or consumers.
#[derive(Debug)]
pub struct BlockedRegistration {
    subject: Subject,
    details: Vec<String>,
    /// Those that are not approved.
    pub mappings: Vec<NeededMapping>,
    pub consumers: Vec<AffectedConsumer>,
}

/// The routine mappings that an accepted version rests on.
pub(super) fn self_approvals(
    view: &View,
    subject: &Subject,
    actor: &Actor,
    gate_decision: &GateDecision,
) -> Result<Vec<Change>> {
    let mut mapping_changes = MappingChanges::new(view, subject, actor);
    gate_decision.drafts.iter().try_for_each(|draft| mapping_changes.propose(draft).map(drop))?;
    Ok(mapping_changes.finish())
}

/// Stores the proposals that are new, and refuses. A retry finds them and writes nothing.
pub(super) fn refuse<T>(
    view: &View,
    subject: &Subject,
    actor: &Actor,
    verdict: Arc<RegistrationVerdict>,
) -> Result<PendingWrite<T>> {
    let Some(gate_decision) = verdict.gate_decision() else {
        return Err(Error::Incompatible { subject: subject.clone(), verdict });
    };
    let mut mapping_changes = MappingChanges::new(view, subject, actor);
    let mut drafts = gate_decision.drafts.iter().filter(|draft| !draft.is_routine);
    let unfiled = drafts.try_for_each(|draft| mapping_changes.propose(draft).map(drop)).err();
    let changes = if unfiled.is_none() { mapping_changes.finish() } else { Vec::new() };

    let mut gated = gate_decision.verdict.clone();
    link(&view.with(changes.clone(), view.position()), subject, &mut gated)?;
    let mut details = verdict.findings().to_vec();
    details.extend(reasons(&gated).into_iter().chain(unfiled.map(|error| error.to_string())));
    let unmet = gated.mappings.into_iter().filter(|need| !need.status.is_met());
    let mappings = unmet.map(|need| NeededMapping { proposal: None, ..need }).collect();
    let hold = BlockedRegistration {
        subject: subject.clone(),
        details,
        mappings,
        consumers: gated.consumers,
    };
    PendingWrite::refusing(HOLD_VERSION, subject, changes, Error::Held(Arc::new(hold)))
}

/// Points each needed mapping at the stored one, and shows the text that awaits approval.
pub(super) fn link(
    view: &View,
    subject: &Subject,
    verdict: &mut compound_api::GateVerdict,
) -> Result<()> {
    for need in &mut verdict.mappings {
        let (source, target) = (need.source.id(), need.target.id());
        let Some(mapping) = view.mapping_between(subject, &source, &target) else { continue };
        need.stored = Some(mapping.link());
        if !need.status.is_met() {
            if mapping.status() == MappingStatus::Proposed {
                need.status = NeedStatus::Proposed;
            }
            let report = mapping.current()?.report()?;
            let stl = MappingDocument::pinned(&report.stl, &source, &target);
            need.proposal = Some(MappingReport { stl, ..report.clone() });
        }
    }
    Ok(())
}

/// What the gate adds to the classic check's findings.
pub(super) fn reasons(verdict: &compound_api::GateVerdict) -> Vec<String> {
    let mut reasons = Vec::from_iter(verdict.consumers.iter().map(ToString::to_string));
    if verdict.is_mapped() {
        let unmet = verdict.mappings.iter().filter(|need| !need.status.is_met());
        reasons.extend(verdict.meaning_changes.iter().map(ToString::to_string));
        reasons.extend(verdict.further_unresolved().iter().map(ToString::to_string));
        reasons.extend(unmet.map(ToString::to_string));
        reasons.extend(verdict.problems.iter().chain(&verdict.warnings).cloned());
    }
    reasons
}

impl fmt::Display for BlockedRegistration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&incompatible(&self.subject, &self.details))
    }
}
