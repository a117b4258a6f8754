//! What authors do with a mapping: write it and edit it.

use super::Filing;
use super::decision::{ensure_current, without_revoked_waiver};
use crate::gate::{Document, Draft, Shape};
use crate::registry::settings::validate_scope;
use crate::registry::{Error, MappingStatus, Plan, Result, View};
use crate::report::Report;
use crate::store::{Actor, MappingId, RevisionNumber, Subject};

/// A new mapping that has been checked or proposed, and is yet to be stored.
pub struct Authoring {
    subject: Subject,
    draft: Draft,
    is_written: bool,
}

impl Authoring {
    /// Without `stl`, the mapper proposes one.
    pub fn new(
        view: &View,
        subject: &Subject,
        source: Shape,
        target: Shape,
        stl: Option<&str>,
    ) -> Result<Self> {
        let subject = view.resolve_alias(subject);
        validate_scope(&subject)?;
        view.ensure_shown(&subject)?;
        if subject.is_whole_context() {
            return Err(Error::InvalidSubject { subject, fault: "it has no name" });
        }
        if source.id == target.id {
            return Err(Error::InvalidRequest(
                "The source and the target are the same schema".to_owned(),
            ));
        }
        // However plain it looks, it needs a review: it would replace the route between its schemas.
        let draft = match stl.map(|stl| verify(view, stl, &source, &target, None)) {
            Some(report) => Draft::for_review(source, target, report?),
            None => view.draft(&subject, source, target)?,
        };
        Ok(Self { subject, draft, is_written: stl.is_some() })
    }

    pub fn decide(&self, view: &View, actor: &Actor) -> Result<Plan<MappingId>> {
        let Draft { source, target, report, .. } = &self.draft;
        if let Some(known) = view.mapping_between(&self.subject, &source.id, &target.id) {
            if self.is_written && *known.current()?.stl != report.stl {
                let url = known.link().url;
                return Err(Error::MappingState(format!(
                    "These schemas have another mapping; edit {url}"
                )));
            }
            return Ok(Plan::done(known.id));
        }
        view.ensure_writable(&self.subject)?;
        let mut filing = Filing::new(view, &self.subject, actor);
        let id = filing.propose(&self.draft)?.id;
        Ok(Plan::new("propose_mapping", &self.subject, filing.finish(), id))
    }
}

/// A new text that has been checked, and is yet to be stored.
pub struct Edit {
    id: MappingId,
    /// The revision that its author read.
    read: RevisionNumber,
    pub report: Report,
}

impl Edit {
    pub fn new(view: &View, id: MappingId, read: RevisionNumber, stl: &str) -> Result<Self> {
        let mapping = view.mapping(id)?;
        ensure_current(mapping, read)?;
        let (source, target) = (mapping.source.shape()?, mapping.target.shape()?);
        let stl = &without_revoked_waiver(mapping, stl)?;
        let report = verify(view, stl, &source, &target, Some(mapping.current()?.report()?))?;
        Ok(Self { id, read, report })
    }

    pub fn decide(&self, view: &View, actor: &Actor, note: &str) -> Result<Plan<RevisionNumber>> {
        let mapping = view.mapping(self.id)?;
        ensure_current(mapping, self.read)?;
        // The same text again is how a rejected mapping goes back to the queue.
        if *mapping.current()?.stl == self.report.stl && mapping.status() != MappingStatus::Rejected
        {
            return Ok(Plan::done(self.read));
        }
        view.ensure_writable(&mapping.subject)?;
        let mut filing = Filing::new(view, &mapping.subject, actor);
        let number = filing.revise(mapping, &self.report, note)?;
        Ok(Plan::new("edit_mapping", &mapping.subject, filing.finish(), number))
    }
}

pub(super) fn verify(
    view: &View,
    stl: &str,
    source: &Shape,
    target: &Shape,
    earlier: Option<&Report>,
) -> Result<Report> {
    let environments = view.environments();
    let verified =
        Document::parse(stl).and_then(|it| it.verify(source, target, &environments, earlier));
    verified.map_err(Error::InvalidMapping)
}
