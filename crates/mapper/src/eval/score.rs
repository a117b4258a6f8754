//! Judges a proposal by running it, so that how a mapping is spelled does not matter.

use std::ops::AddAssign;

use compound_api::{Completeness, FieldReport, MappingReport};
use compound_dataflow::Plan;
use compound_stl::{Environment, Mapping, parse_path};
use jiff::Timestamp;
use serde_json::Value as Json;

use super::EvalCase;
use super::case::ExpectedField;
use crate::profile::values_at;

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub right: usize,
    pub claimed: usize,
    pub wanted: usize,
}

#[derive(Debug, Default)]
pub struct EvalScore {
    pub counts: Counts,
    pub fields: usize,
    /// The confidence of each field that passed without review, and whether it is wrong.
    pub unreviewed: Vec<(f64, bool)>,
    pub cases: usize,
    pub right_verdicts: usize,
    /// What went wrong, in words.
    pub faults: Vec<String>,
}

impl Counts {
    pub fn precision(self) -> f64 {
        self.right as f64 / self.claimed.max(1) as f64
    }

    pub fn recall(self) -> f64 {
        self.right as f64 / self.wanted.max(1) as f64
    }

    pub fn f1(self) -> f64 {
        2.0 * self.right as f64 / (self.claimed + self.wanted).max(1) as f64
    }
}

impl EvalScore {
    /// An error stands for a mapper that gave no proposal, and so found none of the fields.
    pub fn of(case: &EvalCase, proposal: Result<&MappingReport, String>) -> Self {
        let mut score = Self { cases: 1, fields: case.fields.len(), ..Self::default() };
        score.counts.wanted = case.fields.iter().filter(|answer| is_wanted(answer)).count();
        match proposal.and_then(|proposal| Ok((proposal, outputs(case, proposal)?))) {
            Err(error) => score.faults.push(format!("{}: {error}", case.id)),
            Ok((proposal, _)) if (proposal.verdict == Completeness::Mismatch) == case.is_match => {
                let said = if case.is_match { "different things" } else { "the same thing" };
                score.faults.push(format!("{}: the schemas were taken for {said}", case.id));
            }
            Ok((proposal, outputs)) => {
                score.right_verdicts = 1;
                let fields = proposal.fields.iter();
                let fields =
                    Vec::from_iter(fields.filter_map(|it| Some((parse_path(&it.to).ok()?, it))));
                for answer in &case.fields {
                    match fields.iter().find(|(to, _)| answer.names(to)) {
                        Some(field) => {
                            score.add_field(case, answer, field, &outputs, proposal.verdict)
                        }
                        None => score
                            .faults
                            .push(format!("{}: the target has no leaf {}", case.id, answer.to)),
                    }
                }
            }
        }
        score
    }

    fn add_field(
        &mut self,
        case: &EvalCase,
        answer: &ExpectedField,
        (to, field): &(compound_schema::Path, &FieldReport),
        outputs: &[Json],
        verdict: Completeness,
    ) {
        let at = |record| Json::from_iter(values_at(record, to).into_iter().cloned());
        let expected: Json = case.records.iter().map(|record| at(&record.output)).collect();
        let actual: Json = outputs.iter().map(at).collect();
        let has_value =
            outputs.iter().flat_map(|record| values_at(record, to)).any(|value| !value.is_null());
        let claimed = !field.chosen.from.is_empty() || has_value;
        let right = is_wanted(answer) && claimed && same(&expected, &actual);
        let hides_a_gap = answer.has("MISSING") && verdict != Completeness::Incomplete;
        let wrong = if is_wanted(answer) { !right } else { claimed || hides_a_gap };
        self.counts += Counts { right: right.into(), claimed: claimed.into(), wanted: 0 };
        self.unreviewed.extend((!field.review).then_some((field.chosen.confidence, wrong)));
        if wrong {
            let silently = if field.review { "" } else { " (unreviewed)" };
            let (wanted, got) = (answer.from.join(", "), field.chosen.stl.join("; "));
            self.faults.push(format!(
                "{}: {}{silently}: wanted [{wanted}], got {got}",
                case.id, answer.to
            ));
        }
    }
}

impl ExpectedField {
    /// A case writes a field of a union's branch without the branch.
    pub(super) fn names(&self, path: &compound_schema::Path) -> bool {
        self.to == path.to_string() || self.to == unbranched(path)
    }
}

pub(super) fn unbranched(path: &compound_schema::Path) -> String {
    let steps =
        path.steps().iter().filter(|step| !matches!(step, compound_schema::PathSegment::Branch(_)));
    steps.cloned().collect::<compound_schema::Path>().to_string()
}

fn is_wanted(answer: &ExpectedField) -> bool {
    !answer.from.is_empty() || answer.has("DEFAULT")
}

fn outputs(case: &EvalCase, proposal: &MappingReport) -> Result<Vec<Json>, String> {
    if proposal.verdict == Completeness::Mismatch {
        return Ok(Vec::new());
    }
    let checked = Mapping::parse(&proposal.stl)
        .and_then(|it| it.check(&case.source.model, &case.target.model, &Environment::default()));
    let plan = Plan::preview(&checked.map_err(|error| error.to_string())?);
    let mut runner = plan.map_err(|error| error.to_string())?.runner();
    let convert = |record: &super::case::CaseExample| {
        let mut json = Vec::new();
        let converted = runner.convert(record.input.to_string().as_bytes(), &mut json);
        converted.ok().and_then(|()| serde_json::from_slice(&json).ok()).unwrap_or_default()
    };
    Ok(case.records.iter().map(convert).collect())
}

/// Integers are equal exactly, other numbers nearly, times as instants, and null equals absent.
pub(crate) fn same(expected: &Json, actual: &Json) -> bool {
    match (expected, actual) {
        (Json::Number(own), Json::Number(other)) if own.is_f64() || other.is_f64() => {
            let (own, other) =
                (own.as_f64().unwrap_or(f64::NAN), other.as_f64().unwrap_or(f64::NAN));
            // A count since 1970 is large enough for a relative tolerance to hide minutes.
            (own - other).abs()
                <= (own.abs().max(other.abs()) * 1e-6)
                    .clamp(1e-9, if own.abs() < 1e8 { f64::MAX } else { 0.5 })
        }
        (Json::String(own), Json::String(other)) => {
            let instant =
                |text: &str| text.parse::<Timestamp>().ok().filter(|_| text.contains('T'));
            own == other || instant(own).is_some_and(|own| Some(own) == instant(other))
        }
        (Json::Array(own), Json::Array(other)) => {
            own.len() == other.len() && own.iter().zip(other).all(|(own, other)| same(own, other))
        }
        (Json::Object(own), Json::Object(other)) => {
            own.keys().chain(other.keys()).all(|key| same(&expected[key], &actual[key]))
        }
        _ => expected == actual,
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.right += other.right;
        self.claimed += other.claimed;
        self.wanted += other.wanted;
    }
}

impl AddAssign for EvalScore {
    fn add_assign(&mut self, other: Self) {
        self.counts += other.counts;
        self.fields += other.fields;
        self.unreviewed.extend(other.unreviewed);
        self.cases += other.cases;
        self.right_verdicts += other.right_verdicts;
        self.faults.extend(other.faults);
    }
}
