//! Runs a mapping on the samples and on records made from the source schema, and notes what fails.

use compound_dataflow::{Plan, RecordError, Runner};
use compound_schema::model::Kind;
use compound_schema::{Model, Path};
use compound_stl::Checked;
use foldhash::HashSet;
use serde_json::Value as Json;

use super::{FieldDecision, synthetic_records};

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
        for error in errors(&mut runner, sample) {
            match error.is_in_source() {
                true if warnings.is_empty() => warnings
                    .push(format!("sample {number} does not fit the source schema: {error}")),
                true => {}
                false => blame(&error, &format!("sample {number}"), &|_| true),
            }
        }
    }
    let is_lifelike = |field: &FieldDecision| {
        field.chosen.from.iter().all(|path| is_fully_described(&mapping.source, path))
    };
    for synthetic_record in synthetic_records(&mapping.source, SYNTHETIC_RECORDS) {
        for error in
            errors(&mut runner, &synthetic_record).iter().filter(|error| !error.is_in_source())
        {
            blame(error, "a record that the source allows", &is_lifelike);
        }
    }
    warnings
}

fn errors(runner: &mut Runner, record: &Json) -> Vec<RecordError> {
    let failure = runner.convert(record.to_string().as_bytes(), &mut Vec::new()).err();
    runner.tolerated().iter().cloned().chain(failure).collect()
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
