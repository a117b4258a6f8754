//! Counts what a mapping loses, on the records that it converts.
//!
//! A value is lost only if every use of it loses it, and nothing is claimed that the mapping does
//! not show: what an unknown function does to a value is left to the trip there and back.
//!
//! A [`survey`] lists how a mapping uses the source. Each use that could lose something becomes one
//! of the [`probes`], which look at a record once it has converted. They read it again, and only
//! the fields that they need, so the conversion is just that of any other plan.

mod counter;
mod examiner;
mod fate;
mod input;
mod probes;
mod round_trip;
mod shortcut;
mod survey;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use compound_schema::{Model, Path};
use compound_stl::Checked;
pub(crate) use examiner::Examiner;
use indexmap::IndexSet;

use self::probes::StepProbes;
use self::round_trip::WayBack;
use self::survey::MappingSurvey;
use crate::{Plan, PlanError, RecordError, RecordFormat};

/// Gathers the findings of its plans. A runner adds its own when it is dropped.
#[derive(Clone, Debug, Default)]
pub struct Trial(Arc<Mutex<TrialFindings>>);

/// Counts of converted records, by the source's field. They hold nothing of any record.
#[derive(Clone, Debug, Default)]
pub struct TrialFindings {
    pub losses: BTreeMap<(String, LossKind), u64>,
    /// The results that the way back converts.
    pub returned: u64,
    /// The fields that differ after the way back.
    pub unrestored: BTreeMap<String, u64>,
    /// The results that the way back refuses.
    pub back_failures: BTreeMap<FailureGroup, u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LossKind {
    /// A value that is not null goes nowhere.
    Dropped,
    Rounded,
    /// A null became a value.
    Defaulted,
    /// Several values become one.
    Merged,
}

/// What the errors with one cause at one field have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FailureGroup {
    pub path: Path,
    pub is_in_source: bool,
    pub reason: String,
}

/// What a plan needs to be part of a trial.
#[derive(Debug)]
pub(crate) struct TrialPlan {
    trial: Trial,
    /// One for each mapping of the chain.
    steps: Vec<StepProbes>,
    /// The source's fields that the probes name.
    fields: IndexSet<String>,
    /// The source, and what each step writes.
    models: Vec<Arc<Model>>,
    back: Option<WayBack>,
}

impl Trial {
    /// As [`Plan::chain`]. `back` takes each result, as it is written, to the source's schema in
    /// the format `Confluent`. The paths in this plan's errors name only what a schema declares.
    pub fn plan(
        &self,
        mappings: &[Checked],
        [from, to]: [RecordFormat; 2],
        back: Option<Plan>,
    ) -> Result<Plan, PlanError> {
        let plan = Plan::chain(mappings, from, to)?;
        // What a later step does not read is lost in the one before, where its value is the source's.
        let mut surveys = Vec::<MappingSurvey<'_>>::new();
        for mapping in mappings.iter().rev() {
            surveys.insert(0, MappingSurvey::new(mapping, surveys.first()));
        }
        let (mut steps, mut fields) = (Vec::new(), IndexSet::new());
        let plans = std::iter::successors(Some(&plan), |plan| plan.0.next.as_ref());
        for (at, plan) in plans.enumerate() {
            steps.push(StepProbes::new(&surveys[..=at], &plan.0, &mut fields)?);
        }
        let back = back.map(|back| WayBack::new(&plan.0, back)).transpose()?;
        let targets = mappings.iter().map(|mapping| mapping.target.clone());
        let models = [plan.0.shapes.model.clone()].into_iter().chain(targets).collect();
        Ok(plan.in_trial(TrialPlan { trial: self.clone(), steps, fields, models, back }))
    }

    pub fn findings(&self) -> TrialFindings {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, TrialFindings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl LossKind {
    const ALL: [Self; 4] = [Self::Dropped, Self::Rounded, Self::Defaulted, Self::Merged];
}

impl FailureGroup {
    pub fn of(error: &RecordError) -> Self {
        let (path, reason) = (error.path().clone(), error.reason().to_owned());
        Self { path, is_in_source: error.is_in_source(), reason }
    }
}

/// The name of a record's undeclared properties or unknown fields, as STL writes it.
fn undeclared_in(record: &Path) -> String {
    if record.is_root() { "*".to_owned() } else { format!("{record}.*") }
}
