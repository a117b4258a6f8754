//! Asks for a mapping: finds what stands for it, or says that it is wanted.

use super::{Draft, Hearing, Wanted};
use crate::gate::{End, Hop, Need, NeedStatus, Shape, Standing};

/// What a mapping that is not stored yet can rest on.
pub(super) enum Basis {
    /// Its two schemas, which may show it to be routine.
    Plain,
    /// The steps between them, so a person must look at it however routine it seems.
    Route(Vec<Hop>),
}

impl Hearing<'_> {
    pub(super) fn need_each_way(&mut self, old: &Shape, new: &Shape) {
        self.need(old, new, Basis::Plain);
        self.need(new, old, Basis::Plain);
        self.forbid_two_waivers(old, new);
    }

    pub(super) fn forbid_two_waivers(&mut self, old: &Shape, new: &Shape) {
        let is_waived =
            |a: &Shape, b: &Shape| self.shelf.get(&a.id, &b.id) == Some(&Standing::Waived);
        if is_waived(old, new) && is_waived(new, old) {
            let (old, new) = (self.end(old), self.end(new));
            let problem =
                format!("both ways between {old} and {new} are waived, and only one may be");
            self.ruling.verdict.problems.push(problem);
        }
    }

    pub(super) fn need(&mut self, source: &Shape, target: &Shape, basis: Basis) {
        let is_this = |need: &Need| need.source.id() == source.id && need.target.id() == target.id;
        if self.ruling.verdict.mappings.iter().any(is_this) {
            return;
        }
        let (from, to) = (self.end(source), self.end(target));
        let standing = self.shelf.get(&source.id, &target.id);

        let status = match standing {
            Some(_) if standing != self.case.shelf.get(&source.id, &target.id) => NeedStatus::Given,
            Some(Standing::Approved { .. }) => NeedStatus::Approved,
            Some(Standing::Waived) => NeedStatus::Waived,
            Some(Standing::Proposed | Standing::Awaited | Standing::Suspended) => {
                NeedStatus::Proposed
            }
            Some(Standing::Rejected { .. } | Standing::Revoked { .. }) => NeedStatus::Rejected,
            None => {
                let routine =
                    matches!(basis, Basis::Plain).then(|| self.gate.routine(source, target));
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
                        let standing =
                            Standing::Approved { stl: report.stl.as_str().into(), reviewed: false };
                        self.shelf.set(&source.id, &target.id, standing);
                        self.ruling.drafts.push(Draft {
                            is_routine: true,
                            ..Draft::for_review(source, target, report)
                        });
                        NeedStatus::Routine
                    }
                    None => {
                        let route = if let Basis::Route(hops) = basis { hops } else { Vec::new() };
                        self.ruling.wanted.push(Wanted { source, target, route });
                        NeedStatus::Needed
                    }
                }
            }
        };
        if !status.is_met() {
            self.shelf.set(&source.id, &target.id, Standing::Awaited);
        }
        let need = Need { source: from, target: to, status, stored: None, proposal: None };
        self.ruling.verdict.mappings.push(need);
    }

    fn end(&self, shape: &Shape) -> End {
        let version = self.case.history.iter().rfind(|earlier| shape.id.is_in(&earlier.schema));
        let consumer = self.case.consumers.iter().find(|consumer| consumer.shape.id == shape.id);
        let consumer = consumer.filter(|_| !shape.id.is_in(self.case.new));
        End::new(&shape.id, version.map(|it| it.version), consumer.map(|it| it.name.as_str()))
    }
}
