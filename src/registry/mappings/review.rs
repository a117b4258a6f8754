//! What authors do with a mapping: write it and edit it.

use std::sync::Arc;

use compound_api::MappingReport;
use compound_gate::{MappingDocument, MappingDraft, RecordSchema};
use compound_schema::Model;
use compound_stl::Environment;

use super::MappingChanges;
use crate::registry::settings::validate_scope;
use crate::registry::{
    Error, MappingStatus, PendingWrite, Result, StoredCopy, StoredMapping, View,
};
use crate::store::{Actor, MappingAction, MappingId, RevisionNumber, Subject};

/// A new mapping that has been checked or proposed, and is yet to be stored.
pub struct CheckedNewMapping {
    subject: Subject,
    draft: MappingDraft,
    is_written: bool,
}

impl CheckedNewMapping {
    /// Without `stl`, the mapper proposes one.
    pub fn new(
        view: &View,
        subject: &Subject,
        source: RecordSchema,
        target: RecordSchema,
        stl: Option<&str>,
    ) -> Result<Self> {
        let subject = view.resolve_alias(subject);
        validate_scope(&subject)?;
        view.ensure_shown(&subject)?;
        if subject.is_whole_context() {
            return Err(Error::InvalidSubject { subject, problem: "it has no name" });
        }
        if source.id == target.id {
            return Err(Error::InvalidRequest(
                "The source and the target are the same schema".to_owned(),
            ));
        }
        // However plain it looks, it needs a review: it would replace the route between its schemas.
        let draft = match stl.map(|stl| verify(view, stl, &source, &target, None)) {
            Some(report) => MappingDraft::for_review(source, target, report?),
            None => view.draft(&subject, source, target)?,
        };
        Ok(Self { subject, draft, is_written: stl.is_some() })
    }

    pub fn decide(&self, view: &View, actor: &Actor) -> Result<PendingWrite<MappingId>> {
        let MappingDraft { source, target, report, .. } = &self.draft;
        if let Some(known) = view.mapping_between(&self.subject, &source.id, &target.id) {
            if self.is_written && *known.current()?.stl != report.stl {
                let url = known.link().url;
                return Err(Error::MappingState(format!(
                    "These schemas have another mapping; edit {url}"
                )));
            }
            return Ok(PendingWrite::done(known.id));
        }
        view.ensure_writable(&self.subject)?;
        let mut mapping_changes = MappingChanges::new(view, &self.subject, actor);
        let id = mapping_changes.propose(&self.draft)?.id;
        Ok(PendingWrite::new("propose_mapping", &self.subject, mapping_changes.finish(), id))
    }
}

/// The latest revision of a mapping, with all that it takes to check a change to it.
pub struct RevisionToEdit {
    pub models: [Arc<Model>; 2],
    pub environment: Environment,
    pub report: MappingReport,
}

impl RevisionToEdit {
    pub fn new(view: &View, id: MappingId, read: RevisionNumber) -> Result<Self> {
        let mapping = view.mapping(id)?;
        ensure_current(mapping, read)?;
        view.ensure_writable(&mapping.subject)?;
        let current = mapping.runnable(read)?;
        let model = |copy: &StoredCopy| copy.shape()?.model().map_err(Error::InvalidRequest);
        Ok(Self {
            models: [model(&mapping.source)?, model(&mapping.target)?],
            environment: view.environment(current.document()?.mapping())?,
            report: current.report()?.clone(),
        })
    }
}

/// A new text that has been checked, and is yet to be stored.
pub struct CheckedEdit {
    id: MappingId,
    /// The revision that its author read.
    read: RevisionNumber,
    pub report: MappingReport,
    /// Whether it is worth a revision even if the text is the same.
    has_new_evidence: bool,
}

impl CheckedEdit {
    pub fn new(view: &View, id: MappingId, read: RevisionNumber, stl: &str) -> Result<Self> {
        let mapping = view.mapping(id)?;
        ensure_current(mapping, read)?;
        let (source, target) = (mapping.source.shape()?, mapping.target.shape()?);
        let stl = &without_revoked_waiver(mapping, stl)?;
        let report = verify(view, stl, &source, &target, Some(mapping.current()?.report()?))?;
        Ok(Self { id, read, report, has_new_evidence: false })
    }

    /// For a text that comes with its own account of each field.
    pub fn explained(
        view: &View,
        id: MappingId,
        read: RevisionNumber,
        report: &MappingReport,
    ) -> Result<Self> {
        let stl = Self::new(view, id, read, &report.stl)?.report.stl;
        let has_new_evidence = view.mapping(id)?.current()?.report()?.fields != report.fields;
        Ok(Self { id, read, report: MappingReport { stl, ..report.clone() }, has_new_evidence })
    }

    pub fn decide(
        &self,
        view: &View,
        actor: &Actor,
        note: &str,
    ) -> Result<PendingWrite<RevisionNumber>> {
        let mapping = view.mapping(self.id)?;
        ensure_current(mapping, self.read)?;
        // The same text again is how a rejected mapping goes back to the queue.
        let is_same = *mapping.current()?.stl == self.report.stl && !self.has_new_evidence;
        if is_same && mapping.status() != MappingStatus::Rejected {
            return Ok(PendingWrite::done(self.read));
        }
        view.ensure_writable(&mapping.subject)?;
        let mut mapping_changes = MappingChanges::new(view, &mapping.subject, actor);
        let number = mapping_changes.revise(mapping, &self.report, note)?;
        Ok(PendingWrite::new("edit_mapping", &mapping.subject, mapping_changes.finish(), number))
    }
}

pub(super) fn verify(
    view: &View,
    stl: &str,
    source: &RecordSchema,
    target: &RecordSchema,
    earlier: Option<&MappingReport>,
) -> Result<MappingReport> {
    let environments = view.environments();
    let verified = MappingDocument::parse(stl)
        .and_then(|it| it.verify(source, target, &environments, earlier));
    verified.map_err(Error::InvalidMapping)
}

pub(super) fn is_revoked_waiver(mapping: &StoredMapping) -> bool {
    mapping.current().is_ok_and(|current| {
        let last = mapping.events.iter().rfind(|event| event.revision == current.number);
        current.is_waiver() && last.is_some_and(|event| event.action == MappingAction::Revoke)
    })
}

/// An edit starts from the latest text, and must not bring a revoked `@waive` line along unnoticed.
/// The line is left blank, so that mistakes keep their places.
pub(super) fn without_revoked_waiver(mapping: &StoredMapping, stl: &str) -> Result<String> {
    if !is_revoked_waiver(mapping) {
        return Ok(stl.to_owned());
    }
    let is_waiver = |line: &&str| {
        line.contains("@waive") && MappingDocument::parse(line).is_ok_and(|it| it.is_waiver)
    };
    let revoked = Vec::from_iter(mapping.current()?.stl.lines().map(str::trim).filter(is_waiver));
    let lines = stl.split_inclusive('\n');
    Ok(lines.map(|line| if revoked.contains(&line.trim()) { "\n" } else { line }).collect())
}

pub(super) fn ensure_current(mapping: &StoredMapping, read: RevisionNumber) -> Result<()> {
    match mapping.current_number() {
        current if current == read => Ok(()),
        current => Err(Error::StaleRevision { id: mapping.id, read, current }),
    }
}
