//! Adds the mapper's guesses to the gate's decisions. They are for people to read, and decide nothing.

use std::sync::Arc;

use compound_api::{GateVerdict, MappingReport, SchemaDifference};
use compound_gate::{
    self, Environments, Gate, GateDecision, MappingDocument, MappingDraft, RecordSchema, Renames,
    WantedMapping,
};
use compound_mapper::{Mapper, MapperRequest, Precedents, Proposal};
use compound_schema::Schema;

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
    pub fn list_changes(&self, verdict: &mut GateVerdict, latest: &Arc<Schema>, new: &Arc<Schema>) {
        verdict.changes =
            diff(self.mapper, [&RecordSchema::of(latest), &RecordSchema::of(new)], false)
                .unwrap_or_default();
    }

    /// Drafts each mapping that the decision wants.
    pub fn complete(&self, gate_decision: &mut GateDecision) {
        for wanted in std::mem::take(&mut gate_decision.wanted) {
            let (source, target) = (&wanted.source.id, &wanted.target.id);
            let mut needs = gate_decision.verdict.mappings.iter_mut();
            let Some(need) =
                needs.find(|it| it.source.id() == *source && it.target.id() == *target)
            else {
                continue;
            };
            match self.draft(&wanted) {
                Ok(draft) => {
                    let stl = MappingDocument::pinned(&draft.report.stl, source, target);
                    need.proposal = Some(MappingReport { stl, ..draft.report.clone() });
                    gate_decision.drafts.push(draft);
                }
                Err(cause) => {
                    let warning = format!(
                        "no mapping from {} to {} can be proposed: {cause}",
                        need.source, need.target
                    );
                    gate_decision.verdict.warnings.push(warning);
                }
            }
        }
    }

    /// What the steps of a route do, since its two ends do not show that, or else the mapper's.
    pub fn draft(
        &self,
        WantedMapping { source, target, route }: &WantedMapping,
    ) -> Result<MappingDraft, String> {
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
        Ok(MappingDraft {
            steps,
            ..MappingDraft::for_review(source.clone(), target.clone(), report)
        })
    }
}

/// What differs between two schemas, or between the two messages that are picked from them.
pub(crate) fn diff(
    mapper: &Mapper,
    [old, new]: [&RecordSchema; 2],
    is_picked: bool,
) -> Result<Vec<SchemaDifference>, String> {
    let renames = |old: &RecordSchema, new: &RecordSchema| -> Renames {
        let fields = propose(mapper, None, old, new).map(|it| it.fields).unwrap_or_default();
        fields
            .into_iter()
            .map(|it| (it.to, (it.chosen.from, it.chosen.confidence >= 0.5)))
            .collect()
    };
    if is_picked {
        compound_gate::diff(old, new, &renames)
    } else {
        compound_gate::diff_files(&old.schema, &new.schema, &renames)
    }
}

fn propose(
    mapper: &Mapper,
    precedents: Option<&Precedents>,
    source: &RecordSchema,
    target: &RecordSchema,
) -> Result<Proposal, String> {
    let approved = precedents.map(|it| it.changes_within(&source.schema, &target.schema));
    let (source, target) = (source.model()?, target.model()?);
    let request =
        MapperRequest { same_subject: true, precedents, ..MapperRequest::new(&source, &target) };
    mapper.propose_with(&request, &approved.unwrap_or_default()).map_err(|error| error.to_string())
}
