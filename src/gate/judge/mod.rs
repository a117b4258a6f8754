//! The rules of `strict` and `mapped`.

mod consumers;
mod given;
mod needs;

use std::sync::Arc;

use self::needs::Basis;
use super::verdict::{Drift, Fault, GivenState};
use super::{
    Earlier, Environments, Gate, Hop, Lineage, Shape, Shelf, Station, Unresolved, Verdict, Way,
};
use crate::compat::{self, Level, Policy};
use crate::report::Report;
use crate::resolve::{Change, Resolution};
use crate::schema::Schema;
use crate::store::Evolution;

/// All that a verdict depends on.
pub(crate) struct Case<'a> {
    pub level: Level,
    pub policy: Policy,
    pub evolution: Evolution,
    pub new: &'a Arc<Schema>,
    /// Oldest first.
    pub history: &'a [Earlier],
    pub consumers: &'a [Consumer],
    pub shelf: &'a Shelf,
    pub given: &'a [Given],
    pub environments: Environments<'a>,
}

pub(crate) struct Consumer {
    pub name: String,
    pub shape: Shape,
}

/// A mapping that comes with a check, and is taken to be approved.
#[derive(Clone, Debug, serde::Deserialize, utoipa::ToSchema)]
#[schema(as = GivenMapping)]
pub(crate) struct Given {
    /// What messages call it, such as its file.
    pub name: String,
    /// It starts with `-- @source` and `-- @target` lines that pin it to two fingerprints.
    pub stl: String,
}

#[derive(Clone, Default)]
pub(crate) struct Ruling {
    pub verdict: Verdict,
    /// The needed mappings that are not stored. The gate gives the routine ones.
    pub drafts: Vec<Draft>,
    /// The others, for which it is not the gate's to make a proposal.
    pub wanted: Vec<Wanted>,
    /// The valid given mappings, each with its position among the given.
    pub given: Vec<(usize, Draft)>,
    /// The subject's mappings as they will stand, with the given and the routine ones approved.
    pub shelf: Shelf,
}

#[derive(Clone)]
pub(crate) struct Draft {
    pub source: Shape,
    pub target: Shape,
    pub report: Report,
    /// Whether it may approve itself.
    pub is_routine: bool,
    /// The route that it was composed from, if it was.
    pub steps: Vec<Hop>,
}

/// A mapping that someone must propose, and someone must approve.
#[derive(Clone)]
pub(crate) struct Wanted {
    pub source: Shape,
    pub target: Shape,
    /// How records get from one to the other today.
    pub route: Vec<Hop>,
}

impl Draft {
    pub fn for_review(source: Shape, target: Shape, report: Report) -> Self {
        Self { source, target, report, is_routine: false, steps: Vec::new() }
    }
}

/// A verdict in the making.
struct Hearing<'a> {
    gate: &'a Gate,
    case: &'a Case<'a>,
    /// The case's, with the new version last.
    history: Vec<Earlier>,
    /// The case's, with the given mappings and those asked for so far.
    shelf: Shelf,
    ruling: Ruling,
}

impl Gate {
    pub fn judge(&self, case: &Case<'_>) -> Ruling {
        let new = Earlier { version: 0, schema: case.new.clone(), deleted: false, compared: false };
        let verdict =
            Verdict { compatibility: case.level, evolution: case.evolution, ..Verdict::default() };
        let mut hearing = Hearing {
            gate: self,
            case,
            history: case.history.iter().cloned().chain([new]).collect(),
            shelf: case.shelf.clone(),
            ruling: Ruling { verdict, ..Ruling::default() },
        };
        hearing.take_given();
        for at in (0..case.history.len()).rev().filter(|&at| case.history[at].compared) {
            hearing.compare_with(at);
        }
        if let Some(latest) = hearing.latest() {
            case.consumers.iter().for_each(|consumer| hearing.protect(consumer, latest));
        }
        hearing.conclude()
    }
}

impl Hearing<'_> {
    fn is_mapped(&self) -> bool {
        self.ruling.verdict.is_mapped()
    }

    fn latest(&self) -> Option<usize> {
        self.case.history.iter().rposition(|earlier| !earlier.deleted)
    }

    fn lineage(&self) -> Lineage<'_> {
        let environments = self.case.environments;
        Lineage { gate: self.gate, history: &self.history, shelf: &self.shelf, environments }
    }

    fn at_new(&self, shape: Shape) -> Station {
        Station { at: self.case.history.len(), shape }
    }

    fn compare_with(&mut self, at: usize) {
        let Earlier { version, schema, .. } = self.history[at].clone();
        let found = compat::check(self.case.new, &schema, self.case.level, self.case.policy);
        self.ruling.verdict.incompatibilities.extend(found.iter().map(|finding| Fault {
            version,
            rule: finding.rule().to_owned(),
            path: finding.path().to_owned(),
            message: finding.to_string(),
        }));
        let (breaks, roots) = (!found.is_empty(), Shape::roots(&schema));
        if breaks && roots.is_empty() && self.is_mapped() {
            let problem = format!("version {version} has no message, so nothing can be mapped");
            self.ruling.verdict.problems.push(problem);
        }
        for old in roots {
            let Some(new) = old.counterpart(self.case.new) else {
                if breaks && self.is_mapped() {
                    self.need(&old, &Shape::of(self.case.new), Basis::Route(Vec::new()));
                }
                continue;
            };
            let is_latest = self.latest() == Some(at);
            let drifts = self.note_drift(version, [&old, &new], is_latest);
            if self.is_mapped() && is_latest {
                self.judge_step(&old, &new, breaks);
            } else if self.is_mapped() && (breaks || drifts) {
                self.connect(&Station { at, shape: old }, &self.at_new(new));
            }
        }
    }

    /// The step from the latest version needs no review if every old value survives it. A level
    /// that refuses it for what old readers cannot read asks the same of the way back.
    fn judge_step(&mut self, old: &Shape, new: &Shape, breaks: bool) {
        let (Ok(forward), Ok(back)) =
            (self.gate.resolution(old, new), self.gate.resolution(new, old))
        else {
            if breaks {
                self.need_each_way(old, new);
            }
            return;
        };
        let changes_format = old.schema.format() != new.schema.format();
        let checks_back = breaks && (self.case.level.is_forward() || changes_format);
        if !forward.is_routine() || checks_back && !back.is_routine() {
            self.note_unresolved(
                if forward.is_routine() { &back } else { &forward },
                forward.is_routine(),
            );
            return self.need_each_way(old, new);
        }
        for (source, target, resolution) in [(old, new, forward), (new, old, back)] {
            // Stored, it shows who let a break through, and follows the alias that Avro would not.
            if (breaks || resolution.outreads_avro) && resolution.is_routine() {
                self.need(source, target, Basis::Plain);
            }
        }
    }

    fn note_unresolved(&mut self, resolution: &Resolution, back: bool) {
        let findings = resolution.findings.iter().filter(|it| !it.outcome.is_harmless());
        let place = |kind: &str, path: String, message: &str| Unresolved {
            kind: kind.to_owned(),
            path,
            back,
            message: message.to_owned(),
        };
        let unresolved = &mut self.ruling.verdict.unresolved;
        if let (None, Err(cause)) = (findings.clone().next(), resolution.mapping()) {
            unresolved.push(place("open", "$".to_owned(), cause));
        }
        let findings = findings.filter(|it| back || it.outcome.change().is_none());
        unresolved
            .extend(findings.map(|it| place(it.outcome.name(), it.to.to_string(), &it.reason)));
    }

    /// Whether any field's meaning differs, or may. One that a later version shows too is listed once.
    fn note_drift(&mut self, version: i32, [old, new]: [&Shape; 2], is_latest: bool) -> bool {
        let verdict = &mut self.ruling.verdict;
        let resolution = match self.gate.resolution(old, new) {
            Ok(resolution) => resolution,
            Err(cause) => {
                verdict.warnings.push(format!(
                    "changes of meaning since version {version} were not looked for: {cause}"
                ));
                return false;
            }
        };
        // Over several versions, fields come and go for reasons of their own.
        let changes =
            resolution.changes().filter(|(change, _)| is_latest || *change != Change::HiddenRename);
        let mut listed = foldhash::HashSet::from_iter(
            verdict.meaning_changes.iter().map(|it| (it.to.clone(), it.message.clone())),
        );
        let mut drifts = false;
        for (_, finding) in changes {
            let (to, message) = (finding.to.to_string(), finding.reason.clone());
            if listed.insert((to.clone(), message.clone())) {
                let (kind, from) = (finding.outcome.name().to_owned(), finding.from.to_string());
                verdict.meaning_changes.push(Drift { version, kind, from, to, message });
            }
            drifts = true;
        }
        drifts
    }

    /// Asks for what the route to an older version lacks, in the directions that the level checks.
    fn connect(&mut self, old: &Station, new: &Station) {
        let level = self.case.level;
        let ways = [(level.is_backward(), old, new), (level.is_forward(), new, old)];
        let ways = ways.into_iter().filter(|(is_checked, ..)| *is_checked);
        let hops = Vec::from_iter(ways.flat_map(|(_, from, to)| self.lineage().between(from, to)));
        // Steps that are each harmless and add up to a break, as when a field goes and its name or
        // number is taken again, have been seen by nobody.
        let is_direct = |hop: &Hop| {
            [&old.shape.id, &new.shape.id].contains(&&hop.source.id)
                && [&old.shape.id, &new.shape.id].contains(&&hop.target.id)
        };
        let is_unseen =
            hops.iter().all(|hop| matches!(hop.way, Way::Derived { .. }) || is_direct(hop));
        if is_unseen || self.quietly_reuses_number(&old.shape, &new.shape) {
            for (from, to) in [(old, new), (new, old)] {
                let route = self.lineage().between(from, to);
                self.need(&from.shape, &to.shape, Basis::Route(route));
            }
            return self.forbid_two_waivers(&old.shape, &new.shape);
        }
        for gap in hops.iter().filter(|hop| hop.is_gap()) {
            self.need(&gap.source, &gap.target, Basis::Plain);
        }
    }

    /// Whether a harmless step from the latest version adds a field under a number of `old`'s.
    fn quietly_reuses_number(&self, old: &Shape, new: &Shape) -> bool {
        let latest = self.latest().and_then(|at| new.counterpart(&self.history[at].schema));
        let (Some(Ok(latest)), Ok(resolution)) =
            (latest.map(|it| it.model()), self.gate.resolution(old, new))
        else {
            return false;
        };
        self.ruling.verdict.mappings.iter().all(|need| need.status.is_met())
            && (resolution.changes()).any(|(change, it)| {
                change == Change::ReusedNumber && latest.place(&it.to).is_none()
            })
    }

    fn conclude(mut self) -> Ruling {
        let is_mapped = self.is_mapped();
        let verdict = &mut self.ruling.verdict;
        verdict.accepted = verdict.problems.is_empty()
            && verdict.given.iter().all(|given| given.state != GivenState::Invalid)
            && verdict.mappings.iter().all(|need| need.status.is_met())
            && (is_mapped || verdict.incompatibilities.is_empty());
        Ruling { shelf: self.shelf, ..self.ruling }
    }
}
