//! Adds the mapper's guesses to the gate's rulings. They are for people to read, and decide nothing.

use std::sync::Arc;

use crate::gate::{
    self, Difference, Document, Draft, Environments, Gate, Renames, Ruling, Shape, Verdict, Wanted,
};
use crate::mapper::{Mapper, Precedents, Proposal, Request};
use crate::report::Report;
use crate::schema::Schema;

const SKIPS_VERSIONS: &str = "There are versions between these two, and this does not follow their steps. A field \
                              that one of them dropped or converted may mean something else now, although it has the same name or number.";

pub(crate) struct Proposer<'a> {
    pub gate: &'a Gate,
    pub mapper: &'a Mapper,
    pub precedents: Option<&'a Precedents>,
    pub environments: Environments<'a>,
}

impl Proposer<'_> {
    /// Lists what differs from the latest version. A schema that has no model shows no changes.
    pub fn list_changes(&self, verdict: &mut Verdict, latest: &Arc<Schema>, new: &Arc<Schema>) {
        verdict.changes =
            diff(self.mapper, [&Shape::of(latest), &Shape::of(new)], false).unwrap_or_default();
    }

    /// Drafts each mapping that the ruling wants.
    pub fn complete(&self, ruling: &mut Ruling) {
        for wanted in std::mem::take(&mut ruling.wanted) {
            let (source, target) = (&wanted.source.id, &wanted.target.id);
            let mut needs = ruling.verdict.mappings.iter_mut();
            let Some(need) =
                needs.find(|it| it.source.id() == *source && it.target.id() == *target)
            else {
                continue;
            };
            match self.draft(&wanted) {
                Ok(draft) => {
                    let stl = Document::pinned(&draft.report.stl, source, target);
                    need.proposal = Some(Report { stl, ..draft.report.clone() });
                    ruling.drafts.push(draft);
                }
                Err(cause) => {
                    let warning = format!(
                        "no mapping from {} to {} can be proposed: {cause}",
                        need.source, need.target
                    );
                    ruling.verdict.warnings.push(warning);
                }
            }
        }
    }

    /// What the steps of a route do, since its two ends do not show that, or else the mapper's.
    pub fn draft(&self, Wanted { source, target, route }: &Wanted) -> Result<Draft, String> {
        let summary = (route.len() > 1).then(|| self.gate.summary(route, self.environments));
        let composed = summary.as_ref().and_then(|it| it.composed.as_deref());
        let mut report = match composed {
            Some(report) => report.clone(),
            None => propose(self.mapper, self.precedents, source, target)?.report(),
        };
        if let Some(summary) = &summary {
            report.warnings.extend(composed.is_none().then(|| SKIPS_VERSIONS.to_owned()));
            report.warnings.extend(
                summary
                    .losses
                    .iter()
                    .map(|it| format!("A version in between loses `{}`.", it.field)),
            );
        }
        let steps = if composed.is_some() { route.clone() } else { Vec::new() };
        Ok(Draft { steps, ..Draft::for_review(source.clone(), target.clone(), report) })
    }
}

/// What differs between two schemas, or between the two messages that are picked from them.
pub(crate) fn diff(
    mapper: &Mapper,
    [old, new]: [&Shape; 2],
    is_picked: bool,
) -> Result<Vec<Difference>, String> {
    let renames = |old: &Shape, new: &Shape| -> Renames {
        let fields = propose(mapper, None, old, new).map(|it| it.fields).unwrap_or_default();
        fields
            .into_iter()
            .map(|it| (it.to, (it.chosen.from, it.chosen.confidence >= 0.5)))
            .collect()
    };
    if is_picked {
        gate::diff(old, new, &renames)
    } else {
        gate::diff_files(&old.schema, &new.schema, &renames)
    }
}

fn propose(
    mapper: &Mapper,
    precedents: Option<&Precedents>,
    source: &Shape,
    target: &Shape,
) -> Result<Proposal, String> {
    let (source, target) = (source.model()?, target.model()?);
    let request = Request { same_subject: true, precedents, ..Request::new(&source, &target) };
    mapper.propose(&request).map_err(|error| error.to_string())
}
