//! Goes through registrations on a copy of the view, to tell what they would come to.

use super::hold::link;
use super::mappings::Filing;
use super::{Caller, Error, Plan, Registration, Result, Submission, View};
use crate::gate::{self, Draft, Given};
use crate::store::{Actor, Subject, VersionNumber};

#[derive(Clone)]
pub struct Entrant {
    pub subject: Subject,
    /// A reference with version 0 is to an earlier entrant.
    pub submission: Submission,
    pub normalize: bool,
    pub given: Vec<Given>,
}

pub struct Rehearsed {
    pub subject: Subject,
    /// The number that it has, or would get.
    pub version: Option<VersionNumber>,
    pub is_registered: bool,
    /// What registering would fail with, before any verdict.
    pub error: Option<Error>,
    pub verdict: gate::Verdict,
    drafts: Vec<Draft>,
    given: Vec<(usize, Draft)>,
}

/// A refused entrant is taken as registered all the same, so that those that refer to it get a verdict.
pub fn rehearse(view: &View, entrants: &[Entrant]) -> Result<Vec<Rehearsed>> {
    let (mut scratch, mut done) = (view.clone(), Vec::<Rehearsed>::new());
    for entrant in entrants {
        let mut submission = entrant.submission.clone();
        for reference in submission.references.iter_mut().filter(|it| it.version == 0) {
            let target = view.resolve_alias(&reference.target(entrant.subject.context()));
            let earlier = done.iter().rfind(|earlier| earlier.subject == target);
            reference.version = earlier.and_then(|earlier| earlier.version).unwrap_or(-1);
        }
        let subject = view.resolve_alias(&entrant.subject);
        let mut registration =
            Registration::new(entrant.subject.clone(), submission, Caller::default());
        registration.normalize = entrant.normalize;
        let (version, changes, ruling, error) =
            match registration.rehearse(&scratch, &entrant.given) {
                Ok((version, changes, ruling)) => (Some(version), changes, ruling, None),
                Err(error @ (Error::Store(_) | Error::Internal(_) | Error::Forbidden(_))) => {
                    return Err(error);
                }
                Err(error) => (None, Vec::new(), gate::Ruling::default(), Some(error)),
            };
        let gate::Ruling { mut verdict, drafts, given, .. } = ruling;
        link(view, &subject, &mut verdict)?;
        let is_registered = version.is_some() && changes.is_empty();
        scratch = scratch.with(changes, scratch.position());
        done.push(Rehearsed { subject, version, is_registered, error, verdict, drafts, given });
    }
    Ok(done)
}

impl Rehearsed {
    pub fn has_proposals(&self) -> bool {
        !self.given.is_empty() || self.drafts.iter().any(|draft| !draft.is_routine)
    }

    /// Stores the given mappings and the proposals, and gives the verdict with links to them.
    pub fn propose(&self, view: &View, actor: &Actor) -> Result<Plan<gate::Verdict>> {
        let (mut filing, mut verdict) =
            (Filing::new(view, &self.subject, actor), self.verdict.clone());
        for (position, draft) in &self.given {
            verdict.given[*position].stored = Some(filing.submit(draft)?);
        }
        for draft in self.drafts.iter().filter(|draft| !draft.is_routine) {
            filing.propose(draft)?;
        }
        let changes = filing.finish();
        if !changes.is_empty() {
            view.ensure_writable(&self.subject)?;
        }
        link(&view.with(changes.clone(), view.position()), &self.subject, &mut verdict)?;
        Ok(Plan::new("propose_mapping", &self.subject, changes, verdict))
    }
}
