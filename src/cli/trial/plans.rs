//! Makes the plans of one run, which all add to the same findings.

use compound_api::{RoundTripCounts, TrialCounts, UnrestoredField};
use compound_dataflow::{Plan, PlanError, RecordFormat, Trial};

use super::TriedRoute;
use super::tally::{failure, losses, most_frequent_first};

#[derive(Clone)]
pub(super) struct TrialPlans {
    pub there: Trial,
    back: Trial,
    to: RecordFormat,
}

impl TrialPlans {
    pub fn new(to: RecordFormat) -> Self {
        Self { there: Trial::default(), back: Trial::default(), to }
    }

    pub fn plan(&self, route: &TriedRoute, from: RecordFormat) -> Result<Plan, PlanError> {
        let back = route.back.as_ref();
        let back = back.map(|it| self.back.plan(it, [self.to, RecordFormat::Confluent], None));
        self.there.plan(&route.there, [from, self.to], back.transpose()?)
    }

    /// `None` if no record set out on it.
    pub fn round_trip(&self) -> Option<RoundTripCounts> {
        let findings = self.there.findings();
        let records = findings.returned + findings.back_failures.values().sum::<u64>();
        let failures = findings.back_failures.iter().map(|(group, &count)| failure(group, count));
        let unrestored =
            findings.unrestored.into_iter().map(|(path, count)| UnrestoredField { path, count });
        (records > 0).then(|| RoundTripCounts {
            records,
            converted: findings.returned,
            failures: most_frequent_first(failures, |it| it.count),
            unrestored: most_frequent_first(unrestored, |it| it.count),
        })
    }

    /// The way back as a trial of its own mapping, on the converted records.
    pub fn counts_of_way_back(&self) -> Option<TrialCounts> {
        let RoundTripCounts { records, converted, failures, .. } = self.round_trip()?;
        let losses = losses(&self.back);
        Some(TrialCounts { records, converted, failures, losses, ..TrialCounts::default() })
    }
}
