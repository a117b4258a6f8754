//! What the mapper answers: a decision for each target field, and the mapping that they make.

use compound_api::{CandidateReport, Completeness, FieldReport, MappingReport};
use compound_gate::resolve::PlaceFinding;
use compound_schema::Path;
use compound_stl::syntax::Command;
use compound_stl::{Checked, Mapping};

use super::assemble::MappingAssembler;
use super::{MapError, MapperRequest, change_events, repeated_types, test_run};

#[derive(Clone, Debug)]
pub struct Proposal {
    pub verdict: Completeness,
    /// It passes the checker, unless the verdict is a mismatch and it says `MATCH NONE`.
    pub mapping: Mapping,
    /// One for each target leaf, in the order declared. A mismatch has none.
    pub fields: Vec<FieldDecision>,
    pub warnings: Vec<String>,
    /// Between versions, the fields whose meaning differs or may differ.
    pub changes: Vec<PlaceFinding>,
}

/// How one target field is filled, and how else it could be.
#[derive(Clone, Debug)]
pub struct FieldDecision {
    pub to: Path,
    pub chosen: FieldCandidate,
    /// The likeliest first.
    pub alternatives: Vec<FieldCandidate>,
    /// The position of the same field in the first use of its type, with which it is decided.
    pub follows: Option<usize>,
}

/// One way to fill a target field.
#[derive(Clone, Debug)]
pub struct FieldCandidate {
    /// The source places that it reads.
    pub from: Vec<Path>,
    /// Every STL line that the field needs, GEN included. The fields of a record that is copied whole
    /// share that line.
    pub lines: Vec<String>,
    pub effect: Effect,
    /// The estimated chance that `from` is right, from 0 to 1.
    pub confidence: f32,
    pub evidence: Vec<String>,
    /// What a reviewer must settle. With none, the field needs no review.
    pub doubts: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The same path or a declared alias, with every value kept as it is.
    Kept,
    /// Null or the declared default, for a field that has no source.
    Defaulted,
    /// Moved, converted or computed.
    Changed,
    Missing,
}

impl Proposal {
    /// Assembles the fields into a mapping, checks it and tries it on records. `shared` has the lines
    /// that belong to no one field.
    pub(super) fn of(
        request: &MapperRequest<'_>,
        mut fields: Vec<FieldDecision>,
        shared: &[String],
        way_back: impl FnOnce() -> Option<Checked>,
    ) -> Result<Self, MapError> {
        let mut assembly = MappingAssembler::new(request, shared);
        let mut checked = assembly.check(&mut fields)?;
        if change_events::allow_placeholders(&checked, &mut fields) {
            checked = assembly.check(&mut fields)?;
        }
        assembly.doubt_refusals(&mut fields);
        let mut warnings = test_run::run(&checked, request.source.samples, &mut fields);
        test_run::run_back(&checked, way_back, &mut fields);
        repeated_types::ask_once(&mut fields);
        let verdict =
            if checked.is_complete() { Completeness::Complete } else { Completeness::Incomplete };
        let (mapping, changes) = (assembly.mapping(&fields)?, Vec::new());
        let deletions = mapping.commands().filter(|it| matches!(it, Command::DeleteUndeclared(_)));
        warnings.extend(
            deletions.map(|it| format!("{it} drops any property that the source does not declare")),
        );
        Ok(Self { verdict, mapping, fields, warnings, changes })
    }

    pub(super) fn mismatch(why: &str) -> Result<Self, MapError> {
        let mapping = Mapping::from_lines([Command::MatchNone { why: why.to_owned() }]);
        let mapping = mapping.map_err(|error| MapError::Unmappable(error.to_string()))?;
        Ok(Self {
            verdict: Completeness::Mismatch,
            mapping,
            fields: Vec::new(),
            warnings: Vec::new(),
            changes: Vec::new(),
        })
    }

    pub fn report(&self) -> MappingReport {
        MappingReport {
            verdict: self.verdict,
            stl: self.mapping.to_string(),
            commands: self.mapping.json_commands(),
            fields: self.fields.iter().map(FieldDecision::report).collect(),
            warnings: self.warnings.clone(),
        }
    }
}

impl FieldDecision {
    pub(crate) fn new(to: &Path, chosen: FieldCandidate) -> Self {
        Self { to: to.clone(), chosen, alternatives: Vec::new(), follows: None }
    }

    pub fn needs_review(&self) -> bool {
        !self.chosen.doubts.is_empty()
    }

    fn report(&self) -> FieldReport {
        FieldReport {
            to: self.to.to_string(),
            chosen: self.chosen.report(),
            review: self.needs_review(),
            alternatives: self.alternatives.iter().map(FieldCandidate::report).collect(),
        }
    }
}

impl FieldCandidate {
    pub(crate) fn missing(to: &Path, why: &str) -> Self {
        let lines = vec![Command::Missing { to: to.clone(), why: why.to_owned() }.to_string()];
        let (from, evidence, doubts) = Default::default();
        Self { from, lines, effect: Effect::Missing, confidence: 0.0, evidence, doubts }
    }

    fn report(&self) -> CandidateReport {
        CandidateReport {
            from: self.from.iter().map(Path::to_string).collect(),
            confidence: (f64::from(self.confidence) * 100.0).round() / 100.0,
            evidence: self.evidence.clone(),
            doubts: self.doubts.clone(),
            stl: self.lines.clone(),
        }
    }
}
