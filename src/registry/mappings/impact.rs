//! What depends on a mapping or on a version.

use std::sync::Arc;

use compound_api::RecordSchemaId;
use compound_gate::{Hop, MappingState, MappingStates, RecordSchema};
use compound_schema::Schema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::registry::{Result, RouteStep, RunningConsumer, StoredMapping, Version, View};
use crate::store::{Subject, Usage, UsageRow, VersionNumber};

/// The pairs of versions grow with the square of their number.
const MAX_ROUTES_TRIED: usize = 500;

pub struct Impact<'v> {
    /// The mapping itself, or those from and to the version.
    pub mappings: Vec<&'v Arc<StoredMapping>>,
    pub shortcuts: Vec<&'v Arc<StoredMapping>>,
    pub routes: Vec<VersionPair>,
    pub has_more_routes: bool,
    pub declared: Vec<DependentConsumer>,
    pub running: Vec<RunningConsumer>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct VersionPair {
    pub from: VersionNumber,
    pub to: VersionNumber,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DependentConsumer {
    pub name: String,
    pub declared_by: String,
    /// The versions whose records are affected.
    pub from: Vec<VersionNumber>,
}

/// The routes of one subject.
struct RouteSurvey<'v> {
    view: &'v View,
    subject: &'v Subject,
    /// Oldest first. Soft-deleted ones count, since their records remain.
    versions: Vec<(&'v Arc<Version>, Arc<Schema>)>,
    mapping_states: MappingStates,
}

/// Both of these parse the subject's schemas, so they belong off the async workers.
impl View {
    /// One that is not in force is taken as approved, to show who would get it.
    pub fn mapping_impact<'v>(
        &'v self,
        mapping: &'v Arc<StoredMapping>,
        usage: &[UsageRow],
    ) -> Result<Impact<'v>> {
        let StoredMapping { subject, source, target, .. } = &**mapping;
        let mut survey = RouteSurvey::new(self, subject);
        if mapping.in_force().is_none() {
            survey.mapping_states.set(&source.id, &target.id, MappingState::Awaited);
        }
        let shortcuts = self.shortcuts(subject, |step| step.has_ends_of(mapping));
        let affected = || shortcuts.iter().chain([&mapping]);
        let takes_it = |hop: &Hop| {
            affected().any(|it| it.source.id == hop.rests_on().id && it.target.id == hop.target.id)
        };
        let (starts, ends) = (survey.positions(&source.id), survey.positions(&target.id));
        let spans = starts.iter().flat_map(|start| ends.iter().map(|end| (*start, *end)));
        let (routes, has_more_routes) =
            survey.routes(&Vec::from_iter(spans), Some(&source.shape()?), takes_it)?;
        let runs_it =
            |usage: &Usage| usage.mappings.iter().any(|(id, _)| affected().any(|it| it.id == *id));
        Ok(Impact {
            mappings: vec![mapping],
            routes,
            has_more_routes,
            declared: survey.consumers(takes_it)?,
            running: self.running_consumers(usage, runs_it),
            shortcuts,
        })
    }

    pub fn version_impact<'v>(
        &'v self,
        version: &'v Version,
        usage: &[UsageRow],
    ) -> Result<Impact<'v>> {
        let (subject, schema) = (&version.subject, self.parsed(&version.schema)?);
        let is_it = |id: &RecordSchemaId| id.is_in(&schema);
        let mappings = self.mappings_of(subject);
        let mappings =
            Vec::from_iter(mappings.filter(|it| is_it(&it.source.id) || is_it(&it.target.id)));
        let survey = RouteSurvey::new(self, subject);
        let at = survey.versions.partition_point(|(it, _)| it.number < version.number);
        let touches_it = |hop: &Hop| is_it(&hop.source.id) || is_it(&hop.target.id);
        let (routes, has_more_routes) = survey.routes(&[(at, at)], None, touches_it)?;
        // Every consumer could read its records, so only those count that read as it or by way of it.
        let leads_through_it = |hop: &Hop| {
            is_it(&hop.target.id)
                || is_it(&hop.rests_on().id) && survey.positions(&hop.target.id).is_empty()
        };
        let uses_it = |usage: &Usage| {
            self.uses_version(usage, version.number)
                || usage.mappings.iter().any(|(id, _)| mappings.iter().any(|it| it.id == *id))
        };
        let mut shortcuts = self.shortcuts(subject, |step| is_it(&step.target.id()));
        shortcuts.retain(|it| !is_it(&it.target.id));
        Ok(Impact {
            shortcuts,
            routes,
            has_more_routes,
            declared: survey.consumers(leads_through_it)?,
            running: self.running_consumers(usage, uses_it),
            mappings,
        })
    }

    /// The mappings that were composed from such a step, or from one of these.
    fn shortcuts(
        &self,
        subject: &Subject,
        is_wanted: impl Fn(&RouteStep) -> bool,
    ) -> Vec<&Arc<StoredMapping>> {
        let (mut found, mut others) =
            (Vec::<&Arc<StoredMapping>>::new(), Vec::from_iter(self.mappings_of(subject)));
        loop {
            compound_budget::check();
            let rests_on_one = |mapping: &mut &Arc<StoredMapping>| {
                let revisions = mapping.in_force().into_iter().chain(mapping.current().ok());
                let mut steps = revisions.filter(|it| !it.is_waiver()).flat_map(|it| it.steps());
                steps.any(|step| is_wanted(step) || found.iter().any(|it| step.has_ends_of(it)))
            };
            let more = Vec::from_iter(others.extract_if(.., rests_on_one));
            if more.is_empty() {
                return found;
            }
            found.extend(more);
        }
    }
}

impl<'v> RouteSurvey<'v> {
    fn new(view: &'v View, subject: &'v Subject) -> Self {
        let versions = view.history(subject).into_iter().flat_map(|history| history.all());
        let versions =
            versions.filter_map(|it| Some((it, view.parsed(&it.schema).ok()?))).collect();
        Self { view, subject, versions, mapping_states: view.mapping_states(subject) }
    }

    fn positions(&self, id: &RecordSchemaId) -> Vec<usize> {
        (0..self.versions.len()).filter(|&at| id.is_in(&self.versions[at].1)).collect()
    }

    /// The routes that have such a hop, and whether some were not tried. Only one that covers one of
    /// the `spans` can. They start from the records that are `like` these, or from the first message.
    fn routes(
        &self,
        spans: &[(usize, usize)],
        like: Option<&RecordSchema>,
        is_wanted: impl Fn(&Hop) -> bool,
    ) -> Result<(Vec<VersionPair>, bool)> {
        let count = self.versions.len();
        let nearest_first = (1..count).flat_map(|distance| {
            compound_budget::check();
            (distance..count)
                .flat_map(move |high| [(high - distance, high), (high, high - distance)])
        });
        let mut pairs = nearest_first.filter(|&(from, to)| {
            spans.iter().any(|&(start, end)| {
                [from, start, end, to].is_sorted() || [to, end, start, from].is_sorted()
            })
        });
        let mut routes = Vec::new();
        for (from, to) in pairs.by_ref().take(MAX_ROUTES_TRIED) {
            let ((writer, written), (reader, read)) = (&self.versions[from], &self.versions[to]);
            let source = counterpart(like, written);
            let target = counterpart(Some(&source), read);
            let hops = self.view.route(
                &self.mapping_states,
                (writer, &source),
                (Some(reader), &target),
            )?;
            if hops.iter().any(&is_wanted) {
                routes.push(VersionPair { from: writer.number, to: reader.number });
            }
        }
        routes.sort();
        Ok((routes, pairs.next().is_some()))
    }

    /// The declared consumers that have such a hop on the way from some version.
    fn consumers(&self, is_wanted: impl Fn(&Hop) -> bool) -> Result<Vec<DependentConsumer>> {
        let mut found = Vec::new();
        for consumer in self.view.consumers(self.subject) {
            let (reader, mut from) = (consumer.reader.shape()?, Vec::new());
            let is_version = !self.positions(&reader.id).is_empty();
            for (writer, schema) in &self.versions {
                let source = self.mapping_states.read_by(&reader, is_version, schema);
                let hops =
                    self.view.route(&self.mapping_states, (writer, &source), (None, &reader))?;
                if hops.iter().any(&is_wanted) {
                    from.push(writer.number);
                }
            }
            if !from.is_empty() {
                let (name, declared_by) = (consumer.name.clone(), consumer.actor.clone());
                found.push(DependentConsumer { name, declared_by, from });
            }
        }
        Ok(found)
    }
}

fn counterpart(records: Option<&RecordSchema>, schema: &Arc<Schema>) -> RecordSchema {
    records.and_then(|it| it.counterpart(schema)).unwrap_or_else(|| RecordSchema::of(schema))
}
