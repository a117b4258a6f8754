//! Asks for a mapping: finds what stands for it, or says that it is wanted.

use compound_api::{MappingEnd, NeedStatus, NeededMapping};

use super::{MappingDraft, VerdictBuilder, WantedMapping};
use crate::{Hop, MappingState, RecordSchema};

/// What a mapping that is not stored yet can rest on.
pub(super) enum DraftBasis {
    /// Its two schemas, which may show it to be routine.
    Plain,
    /// The steps between them, so a person must look at it however routine it seems.
    Route(Vec<Hop>),
}

impl VerdictBuilder<'_> {
    pub(super) fn need_each_way(&mut self, old: &RecordSchema, new: &RecordSchema) {
        self.need(old, new, DraftBasis::Plain);
        self.need(new, old, DraftBasis::Plain);
        self.forbid_two_waivers(old, new);
    }

    pub(super) fn forbid_two_waivers(&mut self, old: &RecordSchema, new: &RecordSchema) {
        let is_waived = |a: &RecordSchema, b: &RecordSchema| {
            self.mapping_states.get(&a.id, &b.id) == Some(&MappingState::Waived)
        };
        if is_waived(old, new) && is_waived(new, old) {
            let (old, new) = (self.end(old), self.end(new));
            let problem =
                format!("both ways between {old} and {new} are waived, and only one may be");
            self.gate_decision.verdict.problems.push(problem);
        }
    }

    pub(super) fn need(&mut self, source: &RecordSchema, target: &RecordSchema, basis: DraftBasis) {
        let is_this =
            |need: &NeededMapping| need.source.id() == source.id && need.target.id() == target.id;
        if self.gate_decision.verdict.mappings.iter().any(is_this) {
            return;
        }
        let (from, to) = (self.end(source), self.end(target));
        let mapping_state = self.mapping_states.get(&source.id, &target.id);

        let status = match mapping_state {
            Some(_) if mapping_state != self.case.mapping_states.get(&source.id, &target.id) => {
                NeedStatus::Given
            }
            Some(MappingState::Approved { .. }) => NeedStatus::Approved,
            Some(MappingState::Waived) => NeedStatus::Waived,
            Some(MappingState::Proposed | MappingState::Awaited | MappingState::Suspended) => {
                NeedStatus::Proposed
            }
            Some(MappingState::Rejected { .. } | MappingState::Revoked { .. }) => {
                NeedStatus::Rejected
            }
            None => {
                let routine =
                    matches!(basis, DraftBasis::Plain).then(|| self.gate.routine(source, target));
                let (source, target) = (source.clone(), target.clone());
                match routine.flatten() {
                    // A message that a break elsewhere in its file leaves alone has a derived mapping.
                    Some(_)
                        if source.id.message.is_some()
                            && source.counterpart(&target.schema).is_some() =>
                    {
                        return;
                    }
                    Some(report) => {
                        let mapping_state = MappingState::Approved {
                            stl: report.stl.as_str().into(),
                            reviewed: false,
                        };
                        self.mapping_states.set(&source.id, &target.id, mapping_state);
                        self.gate_decision.drafts.push(MappingDraft {
                            is_routine: true,
                            ..MappingDraft::for_review(source, target, report)
                        });
                        NeedStatus::Routine
                    }
                    None => {
                        let route =
                            if let DraftBasis::Route(hops) = basis { hops } else { Vec::new() };
                        self.gate_decision.wanted.push(WantedMapping { source, target, route });
                        NeedStatus::Needed
                    }
                }
            }
        };
        if !status.is_met() {
            self.mapping_states.set(&source.id, &target.id, MappingState::Awaited);
        }
        let need = NeededMapping { source: from, target: to, status, stored: None, proposal: None };
        self.gate_decision.verdict.mappings.push(need);
    }

    fn end(&self, shape: &RecordSchema) -> MappingEnd {
        let version = self.case.history.iter().rfind(|earlier| shape.id.is_in(&earlier.schema));
        let consumer = self.case.consumers.iter().find(|consumer| consumer.shape.id == shape.id);
        let consumer = consumer.filter(|_| !shape.id.is_in(self.case.new));
        MappingEnd::new(
            &shape.id,
            version.map(|it| it.version),
            consumer.map(|it| it.name.as_str()),
        )
    }
}
