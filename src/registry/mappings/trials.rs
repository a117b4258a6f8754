//! Keeps what a revision did to real records, and lets a subject demand that before an approval.

use compound_api::{TrialCounts, TrialFailure};

use crate::registry::{
    Error, MappingRevision, MappingStatus, PendingWrite, Result, StoredMapping, View,
};
use crate::store::{Change, TrialKey, TrialRow, now_ms};

/// For one revision.
const MAX_TRIALS: usize = 20;
const MAX_INPUT_CHARS: usize = 300;
const MAX_COUNTS_BYTES: usize = 1 << 20;

/// It replaces the caller's earlier trial of that revision on an input of that name.
pub fn attach_trial(view: &View, key: TrialKey, counts: &TrialCounts) -> Result<PendingWrite<()>> {
    let mapping = view.mapping(key.mapping)?;
    let revision = mapping.runnable(key.revision)?;
    view.ensure_writable(&mapping.subject)?;
    let counts = counts.clone().without_positions();
    if let Some(problem) = problem(&key.input, &counts) {
        return Err(Error::InvalidRequest(problem));
    }
    let own = mapping.trials_of(revision).filter(|it| it.key.revision == key.revision);
    if own.filter(|it| it.key != key).count() >= MAX_TRIALS {
        return Err(Error::MappingState(format!(
            "Revision {} of mapping {} has {MAX_TRIALS} trials, and takes no more; one of yours \
             is replaced by another on an input of the same name",
            key.revision, key.mapping
        )));
    }
    let change = Change::TrialSet(Box::new(TrialRow { key, at_ms: now_ms(), counts }));
    Ok(PendingWrite::new("attach_trial", &mapping.subject, vec![change], ()))
}

fn problem(input: &str, counts: &TrialCounts) -> Option<String> {
    let adds_up = |records: u64, converted: u64, failures: &[TrialFailure]| {
        failures.iter().try_fold(converted, |sum, it| sum.checked_add(it.count)) == Some(records)
    };
    let is_consistent = adds_up(counts.records, counts.converted, &counts.failures)
        && counts.losses.iter().all(|it| it.count <= counts.converted)
        && counts.round_trip.as_ref().is_none_or(|back| {
            adds_up(back.records, back.converted, &back.failures)
                && back.records <= counts.converted
                && back.unrestored.iter().all(|it| it.count <= back.converted)
        });
    let is_name =
        (1..=MAX_INPUT_CHARS).contains(&input.chars().count()) && !input.contains(char::is_control);
    Some(match () {
        _ if !is_name => {
            format!("`input` must be one line of 1 to {MAX_INPUT_CHARS} characters")
        }
        _ if counts.records == 0 => "The trial has no records".to_owned(),
        _ if !is_consistent => "The trial's counts do not add up".to_owned(),
        _ if serde_json::to_vec(counts).is_ok_and(|json| json.len() <= MAX_COUNTS_BYTES) => {
            return None;
        }
        _ => format!("The trial's counts take more than {MAX_COUNTS_BYTES} bytes"),
    })
}

impl View {
    /// Whether a trial is what keeps the revision from being approved.
    pub fn needs_trial(&self, mapping: &StoredMapping, revision: &MappingRevision) -> bool {
        self.lacks_trial(mapping, revision)
            && revision.number == mapping.current_number()
            && mapping.status() == MappingStatus::Proposed
            && !revision.is_waiver()
    }

    pub(super) fn ensure_tried(&self, mapping: &StoredMapping) -> Result<()> {
        let (current, id) = (mapping.current()?, mapping.id);
        if !self.lacks_trial(mapping, current) {
            return Ok(());
        }
        let revision = mapping.runnable(current.number)?.number;
        Err(Error::TrialRequired(format!(
            "Subject '{}' requires a trial in which a record converts; run `compound trial \
             --proposal {id} --revision {revision} --attach FILE`",
            mapping.subject
        )))
    }

    fn lacks_trial(&self, mapping: &StoredMapping, revision: &MappingRevision) -> bool {
        self.requires_trial(&mapping.subject) == Some(true)
            && mapping.trials_of(revision).all(|trial| trial.counts.converted == 0)
    }
}
