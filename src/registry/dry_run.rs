//! Goes through registrations on a copy of the view, to tell what they would come to.

use compound_api::GivenMapping;
use compound_gate::{self as gate, MappingDraft};

use super::blocked::link;
use super::deprecations::DeprecationWarning;
use super::mappings::MappingChanges;
use super::{Caller, Error, PendingWrite, Registration, Result, Submission, View};
use crate::store::{Actor, Subject, VersionNumber};

#[derive(Clone)]
pub struct DryRunEntry {
    pub subject: Subject,
    /// A reference with version 0 is to an earlier entry.
    pub submission: Submission,
    pub normalize: bool,
    pub given: Vec<GivenMapping>,
}

pub struct DryRunResult {
    pub subject: Subject,
    /// The number that it has, or would get.
    pub version: Option<VersionNumber>,
    pub is_registered: bool,
    /// What registering would fail with, before any verdict.
    pub error: Option<Error>,
    pub verdict: compound_api::GateVerdict,
    pub deprecations: Vec<DeprecationWarning>,
    drafts: Vec<MappingDraft>,
    given: Vec<(usize, MappingDraft)>,
}

/// A refused entry is taken as registered all the same, so that those that refer to it get a verdict.
pub fn dry_run(view: &View, entries: &[DryRunEntry]) -> Result<Vec<DryRunResult>> {
    let (mut scratch, mut done) = (view.clone(), Vec::<DryRunResult>::new());
    for entry in entries {
        compound_budget::check();
        let mut submission = entry.submission.clone();
        for reference in submission.references.iter_mut().filter(|it| it.version == 0) {
            let target = view.resolve_alias(&reference.target(entry.subject.context()));
            let earlier = done.iter().rfind(|earlier| earlier.subject == target);
            reference.version = earlier.and_then(|earlier| earlier.version).unwrap_or(-1);
        }
        let subject = view.resolve_alias(&entry.subject);
        let references = submission.references.clone();
        let mut registration =
            Registration::new(entry.subject.clone(), submission, Caller::default());
        registration.normalize = entry.normalize;
        let (version, changes, gate_decision, error) = match registration
            .dry_run(&scratch, &entry.given)
        {
            Ok((version, changes, gate_decision)) => (Some(version), changes, gate_decision, None),
            Err(error @ (Error::Store(_) | Error::Internal(_) | Error::Forbidden(_))) => {
                return Err(error);
            }
            Err(error) => (None, Vec::new(), gate::GateDecision::default(), Some(error)),
        };
        let gate::GateDecision { mut verdict, drafts, given, .. } = gate_decision;
        link(view, &subject, &mut verdict)?;
        let is_registered = version.is_some() && changes.is_empty();
        let deprecations = scratch.deprecation_warnings(&subject, version, &references);
        scratch = scratch.with(changes, scratch.position());
        done.push(DryRunResult {
            subject,
            version,
            is_registered,
            error,
            verdict,
            deprecations,
            drafts,
            given,
        });
    }
    Ok(done)
}

impl DryRunResult {
    pub fn has_proposals(&self) -> bool {
        !self.given.is_empty() || self.drafts.iter().any(|draft| !draft.is_routine)
    }

    /// Stores the given mappings and the proposals, and gives the verdict with links to them.
    pub fn propose(
        &self,
        view: &View,
        actor: &Actor,
    ) -> Result<PendingWrite<compound_api::GateVerdict>> {
        let (mut mapping_changes, mut verdict) =
            (MappingChanges::new(view, &self.subject, actor), self.verdict.clone());
        for (position, draft) in &self.given {
            verdict.given[*position].stored = Some(mapping_changes.submit(draft)?);
        }
        for draft in self.drafts.iter().filter(|draft| !draft.is_routine) {
            mapping_changes.propose(draft)?;
        }
        let changes = mapping_changes.finish();
        if !changes.is_empty() {
            view.ensure_writable(&self.subject)?;
        }
        link(&view.with(changes.clone(), view.position()), &self.subject, &mut verdict)?;
        Ok(PendingWrite::new("propose_mapping", &self.subject, changes, verdict))
    }
}
