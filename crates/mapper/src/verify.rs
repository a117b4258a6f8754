//! Runs every candidate on records, and measures what it gives against the target.

use compound_dataflow::{Plan, RecordError, Runner};
use compound_schema::Path;
use foldhash::HashSet;
use serde_json::Value as Json;

use super::assemble::MappingAssembler;
use super::generate::{Candidate, Origin};
use super::pairing::Pairing;
use super::profile::{Samples, ValueFamily, values_at};
use super::test_run::is_lifelike;
use super::{FieldCandidate, FieldDecision, MapperRequest, synthetic_records};

const MOST_SAMPLES: usize = 24;
const SYNTHETIC_RECORDS: usize = 4;

/// What one candidate made of some records.
#[derive(Clone, Default)]
pub(crate) struct Outcome {
    /// Whether the checker refused it.
    pub is_invalid: bool,
    pub fails: bool,
    /// The field's values in each record, unless the record failed as a whole.
    pub values: Vec<Option<Vec<Json>>>,
}

/// Drops the candidates that the checker refuses, and notes how the others did.
pub(crate) fn measure(
    request: &MapperRequest<'_>,
    pairing: &Pairing<'_>,
    all: &mut [Vec<Candidate>],
) {
    let samples = &request.source.samples[..request.source.samples.len().min(MOST_SAMPLES)];
    let synthetic = synthetic_records(
        request.source.model,
        SYNTHETIC_RECORDS * usize::from(samples.is_empty()),
    );
    let outcomes = run(request, pairing, all, &Vec::from_iter(samples.iter().chain(&synthetic)));
    for ((candidates, outcomes), field) in
        all.iter_mut().zip(outcomes).zip(&pairing.context.target.fields)
    {
        // Symbols, flags and times look alike whatever they are read from.
        let is_telling = matches!(field.family, ValueFamily::Number | ValueFamily::Text)
            && field.column.parts.is_none()
            && !samples.is_empty();
        let mut outcomes = outcomes.into_iter();
        candidates.retain_mut(|candidate| {
            let Outcome { is_invalid, fails, values } = outcomes.next().unwrap_or_default();
            let is_real =
                !samples.is_empty() || is_lifelike(request.source.model, &candidate.written);
            let items = values.into_iter().flatten().flatten().flat_map(|value| match value {
                Json::Array(items) => items,
                value => vec![value],
            });
            let results = Vec::from_iter(items.filter(|value| is_telling && !value.is_null()));
            candidate.resemblance = Samples::new(&results).resemblance(&field.samples);
            candidate.fails = fails && is_real;
            !is_invalid || candidate.is_declared()
        });
    }
}

/// The outcome of each candidate of each target field. Round `n` runs one mapping with every field's
/// `n`th candidate, so the work grows with the fields and not with their square.
pub(crate) fn run(
    request: &MapperRequest<'_>,
    pairing: &Pairing<'_>,
    all: &[Vec<Candidate>],
    records: &[&Json],
) -> Vec<Vec<Outcome>> {
    let (positions, leaves) = (pairing.context.target.positions(), request.target.model.leaves());
    let position = |leaf: &Path| positions.get(leaf).copied();
    let open = all.iter().filter(|candidates| !candidates.iter().all(Candidate::is_declared));
    let mut outcomes = vec![Vec::<Outcome>::new(); all.len()];
    for round in 0..open.map(Vec::len).max().unwrap_or(0) {
        let decision = |to: &Path| {
            let candidates = position(to).map_or(&[][..], |at| &all[at]);
            // A field with no more to try keeps its partner, which shapes the arrays around it.
            let partner = candidates.first().filter(|it| match it.origin {
                Origin::Field(pair, _) => pairing.partner(pair.target) == Some(pair),
                _ => it.is_declared(),
            });
            let tried = candidates.get(round).or(partner).map(|it| it.written.clone());
            FieldDecision::new(to, tried.unwrap_or_else(|| FieldCandidate::missing(to, "untried")))
        };
        let mut fields = Vec::from_iter(leaves.iter().map(|leaf| decision(&leaf.path)));
        let mut assembler = MappingAssembler::new(request, &[]);
        let plan = assembler.check(&mut fields).ok().and_then(|it| Plan::preview(&it).ok());
        let mut runner = plan.map(|plan| plan.runner());
        let converted = records.iter().filter_map(|record| Some(convert(runner.as_mut()?, record)));
        let (outputs, errors): (Vec<_>, Vec<_>) = converted.unzip();
        let errors = errors.iter().flatten().filter(|error| !error.is_in_source());
        let failed = HashSet::from_iter(errors.flat_map(|it| it.path().ancestors()));
        for (leaf, FieldDecision { to, .. }) in fields.iter().enumerate() {
            let is_due = |&at: &usize| round < all[at].len();
            let Some(at) = position(to).filter(is_due) else { continue };
            let values = |output: &Option<Json>| {
                Some(values_at(output.as_ref()?, to).into_iter().cloned().collect())
            };
            outcomes[at].push(Outcome {
                is_invalid: assembler.rejected.contains(&leaf),
                fails: failed.contains(to),
                values: outputs.iter().map(values).collect(),
            });
        }
    }
    outcomes
}

/// The converted record, unless it failed as a whole, and all that went wrong.
pub(crate) fn convert(runner: &mut Runner, record: &Json) -> (Option<Json>, Vec<RecordError>) {
    let mut json = Vec::new();
    let failure = runner.convert(record.to_string().as_bytes(), &mut json).err();
    let output = serde_json::from_slice(&json).ok().filter(|_| failure.is_none());
    (output, runner.tolerated().iter().cloned().chain(failure).collect())
}
