//! Counts what becomes of each record. It grows with the schemas, and not with the input.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Display;

use compound_api::{FailureSide, TrialCounts, TrialFailure, TrialLoss, TrialLossKind};
use compound_dataflow::{FailureGroup, LossKind, RecordError, Trial};

use super::plans::TrialPlans;

const POSITIONS: usize = 3;

#[derive(Default)]
pub(super) struct Tally {
    pub converted: u64,
    pub tombstones: u64,
    other_schemas: u64,
    failures: BTreeMap<FailureGroup, TrialFailure>,
}

impl Tally {
    pub fn fail(&mut self, error: &RecordError, position: impl Display) {
        let group = self.failures.entry(FailureGroup::of(error));
        let group = group.or_insert_with_key(|group| failure(group, 0));
        group.count += 1;
        if group.positions.len() < POSITIONS {
            group.positions.push(position.to_string());
        }
    }

    /// Takes the messages that were only passed over out of the converted ones.
    pub fn without(self, other_schemas: u64) -> Self {
        Self { converted: self.converted - other_schemas, other_schemas, ..self }
    }

    /// The runners of `plans` must have been dropped.
    pub fn counts(self, plans: &TrialPlans) -> TrialCounts {
        let Self { converted, tombstones, other_schemas, failures } = self;
        let failures = most_frequent_first(failures.into_values(), |it| it.count);
        TrialCounts {
            records: converted + failures.iter().map(|it| it.count).sum::<u64>(),
            converted,
            tombstones,
            other_schemas,
            failures,
            losses: losses(&plans.there),
            round_trip: plans.round_trip(),
        }
    }
}

pub(super) fn failure(group: &FailureGroup, count: u64) -> TrialFailure {
    TrialFailure {
        path: group.path.to_string(),
        side: if group.is_in_source { FailureSide::Source } else { FailureSide::Target },
        reason: group.reason.clone(),
        count,
        positions: Vec::new(),
    }
}

pub(super) fn losses(trial: &Trial) -> Vec<TrialLoss> {
    let losses = trial.findings().losses.into_iter().map(|((path, kind), count)| {
        let kind = match kind {
            LossKind::Dropped => TrialLossKind::Dropped,
            LossKind::Rounded => TrialLossKind::Rounded,
            LossKind::Defaulted => TrialLossKind::Defaulted,
            LossKind::Merged => TrialLossKind::Merged,
        };
        TrialLoss { path, kind, count }
    });
    most_frequent_first(losses, |it| it.count)
}

pub(super) fn most_frequent_first<T>(all: impl Iterator<Item = T>, count: fn(&T) -> u64) -> Vec<T> {
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|it| Reverse(count(it)));
    all
}
