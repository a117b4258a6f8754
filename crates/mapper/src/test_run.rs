//! Runs a mapping on the samples and on records made from the source schema, and notes what fails.

use compound_dataflow::{Plan, RecordError};
use compound_schema::model::Kind;
use compound_schema::{Model, Path};
use compound_stl::Checked;
use foldhash::HashSet;
use serde_json::Value as Json;

use super::eval::same;
use super::profile::values_at;
use super::verify::convert;
use super::{Effect, FieldCandidate, FieldDecision, synthetic_records};

const MOST_SAMPLES: usize = 100;
const SYNTHETIC_RECORDS: usize = 8;

/// Adds a doubt to each field that fails, and gives warnings about all else.
pub(super) fn run(
    mapping: &Checked,
    samples: &[Json],
    fields: &mut [FieldDecision],
) -> Vec<String> {
    let mut runner = match Plan::preview(mapping) {
        Ok(plan) => plan.runner(),
        Err(error) => return vec![format!("the mapping could not be tried: {error}")],
    };
    let (mut warnings, mut failed) = (Vec::new(), HashSet::default());
    let mut blame = |error: &RecordError, record: &str, counts: &dyn Fn(&FieldDecision) -> bool| {
        if failed.contains(error.path()) {
            return;
        }
        let at_fault = |field: &&mut FieldDecision| {
            error.path().starts_with(&field.to) && !field.chosen.from.is_empty()
        };
        if let Some(field) = fields.iter_mut().find(at_fault).filter(|field| counts(field)) {
            failed.insert(error.path().clone());
            field.chosen.doubts.push(format!("it fails on {record}: {}", error.cause()));
        }
    };
    for (sample, number) in samples.iter().take(MOST_SAMPLES).zip(1..) {
        for error in convert(&mut runner, sample).1 {
            match error.is_in_source() {
                true if warnings.is_empty() => warnings
                    .push(format!("sample {number} does not fit the source schema: {error}")),
                true => {}
                false => blame(&error, &format!("sample {number}"), &|_| true),
            }
        }
    }
    // Whatever their values are, two members of a oneof cannot both be set.
    let is_lifelike = |field: &FieldDecision| {
        is_lifelike(&mapping.source, &field.chosen)
            || field.chosen.lines.len() == 1
                && mapping
                    .target
                    .place(&field.to)
                    .is_some_and(|it| it.own_field().is_some_and(|it| it.oneof.is_some()))
    };
    for synthetic_record in synthetic_records(&mapping.source, SYNTHETIC_RECORDS) {
        for error in
            convert(&mut runner, &synthetic_record).1.iter().filter(|error| !error.is_in_source())
        {
            blame(error, "a record that the source allows", &is_lifelike);
        }
    }
    warnings
}

/// Adds a doubt to each converted field whose value the mapping in the other direction does not restore.
pub(super) fn run_back(
    mapping: &Checked,
    way_back: impl FnOnce() -> Option<Checked>,
    fields: &mut [FieldDecision],
) -> Option<()> {
    let converts = |field: &&mut FieldDecision| {
        let FieldCandidate { effect, lines, from, .. } = &field.chosen;
        *effect == Effect::Changed && lines.len() > 1 && from.len() == 1 && !field.needs_review()
    };
    let converted =
        Some(Vec::from_iter(fields.iter_mut().filter(converts))).filter(|it| !it.is_empty())?;
    let (mut there, mut back) =
        (Plan::preview(mapping).ok()?.runner(), Plan::preview(&way_back()?).ok()?.runner());
    let trips =
        synthetic_records(&mapping.source, SYNTHETIC_RECORDS).into_iter().filter_map(|record| {
            let output = convert(&mut there, &record).0?;
            Some([record, convert(&mut back, &output).0?, output])
        });
    let trips = Vec::from_iter(trips);
    for FieldDecision { to, chosen, .. } in converted {
        let lost = trips.iter().find_map(|[record, restored, output]| {
            values_at(output, to).iter().all(|value| !value.is_null()).then_some(())?;
            let mut values = values_at(record, &chosen.from[0])
                .into_iter()
                .zip(values_at(restored, &chosen.from[0]));
            values.find(|(was, is)| !was.is_null() && !same(was, is))
        });
        chosen.doubts.extend(lost.map(|(was, is)| format!("the way back turns {was} into {is}")));
    }
    Some(())
}

pub(super) fn is_lifelike(source: &Model, candidate: &FieldCandidate) -> bool {
    candidate.from.iter().all(|path| is_fully_described(source, path))
}

/// Whether a made-up value is as good as a real one. Made-up text seldom is.
fn is_fully_described(model: &Model, path: &Path) -> bool {
    model.place(path).is_some_and(|place| match place.ty.kind {
        Kind::Boolean | Kind::Enum(_) | Kind::Date | Kind::Time(_) | Kind::Timestamp { .. } => true,
        _ => {
            !place.ty.limits.allowed.is_empty()
                || place.ty.limits.minimum.and(place.ty.limits.maximum).is_some()
        }
    })
}
