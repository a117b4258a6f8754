//! The approved way from a writer's schema to a reader's.

use std::collections::BTreeSet;
use std::sync::Arc;

use compound_api::{
    Evolution, MappingLink, MappingReport, NeedStatus, NeededMapping, PinnedLibrary,
    RecordSchemaId, StoredModel,
};
use compound_gate::{
    Hop, HopMapping, LostField, MappingState, MappingStates, RecordSchema, RouteFinder, RouteNode,
    SubjectVersionSchema,
};
use compound_stl::Mapping;

use crate::registry::inherit::property;
use crate::registry::{
    DeletedFilter, Deletion, Error, MappingStatus, Result, Version, VersionSpec, View, stored_model,
};
use crate::store::{SchemaId, Subject, VersionNumber};

pub enum WriterSpec {
    Version(VersionSpec),
    /// An id or a guid.
    Id(String),
}

pub enum ReaderSpec {
    Version(VersionSpec),
    Consumer(String),
    Schema(RecordSchemaId),
}

pub struct ServedMapping {
    /// The whole way as one mapping, unless its steps cannot be written as one.
    pub report: Option<Arc<MappingReport>>,
    /// About the route: the fields that both of its ends have, and that it does not deliver.
    pub warnings: Vec<String>,
    /// What to run, in order.
    pub steps: Vec<ServedStep>,
    /// How many mappings, stored or derived, lead there.
    pub hops: usize,
    /// The stored mappings that it rests on.
    pub via: Vec<MappingLink>,
    /// Whether it is one stored mapping, as it stands.
    pub is_stored: bool,
}

pub struct ServedStep {
    pub mapping: Mapping,
    pub writes: RecordSchema,
    /// The id of the version that the next step reads.
    pub next_id: Option<SchemaId>,
}

impl View {
    /// `message` is the writer's. Soft-deleted versions count, since their records remain.
    pub fn serve(
        &self,
        subject: &Subject,
        writer: &WriterSpec,
        message: Option<&str>,
        reader: &ReaderSpec,
    ) -> Result<ServedMapping> {
        let subject = &self.resolve_alias(subject);
        let writer = self.writer(subject, writer)?;
        let source = RecordSchema::new(&self.parsed(&writer.schema)?, message)
            .map_err(Error::InvalidSchema)?;
        let (target, reading) = self.reader(subject, reader, &source)?;
        let hops = self.route(
            &self.mapping_states(subject),
            (writer, &source),
            (reading.map(|it| &**it), &target),
        )?;
        let closed = Vec::from_iter(
            hops.iter().filter(|hop| hop.stl().is_none()).map(|hop| self.need(subject, hop)),
        );
        if !closed.is_empty() {
            return Err(Error::NotMapped(closed));
        }
        let stored = |hop: &Hop| {
            let mapping = self.mapping_between(subject, &hop.rests_on().id, &hop.target.id)?;
            Some((mapping.id, mapping.in_force()?))
        };
        let (report, warnings) = match &hops[..] {
            [Hop { hop_mapping: HopMapping::Derived { report, .. }, .. }] => {
                (Some(report.clone()), Vec::new())
            }
            [only] => (
                stored(only).map(|(_, it)| it.report().cloned().map(Arc::new)).transpose()?,
                Vec::new(),
            ),
            several => {
                let summary = self.gate().gate.summary(several, &self.environments());
                let loss = |it: &LostField| {
                    format!("`{}` is lost on the way, at {}.", it.field, self.end(subject, &it.at))
                };
                (summary.composed.clone(), summary.losses.iter().map(loss).collect())
            }
        };
        let steps = match &report {
            Some(report) => {
                vec![ServedStep { mapping: parse(&report.stl)?, writes: target, next_id: None }]
            }
            None => self.steps(subject, &hops)?,
        };
        Ok(ServedMapping {
            report,
            warnings,
            steps,
            hops: hops.len(),
            via: hops
                .iter()
                .filter_map(stored)
                .map(|(id, it)| MappingLink::new(id, it.number))
                .collect(),
            is_stored: matches!(hops[..], [Hop { hop_mapping: HopMapping::Stored(_), .. }]),
        })
    }

    /// The reader has a version only if it was asked for as that one.
    pub(super) fn route(
        &self,
        mapping_states: &MappingStates,
        (writer, source): (&Version, &RecordSchema),
        (reader, target): (Option<&Version>, &RecordSchema),
    ) -> Result<Vec<Hop>> {
        let history = self.line_of(writer, reader, target)?;
        let route_node = |version: &Version, shape: &RecordSchema| RouteNode {
            at: history.partition_point(|earlier| earlier.version < version.number),
            shape: shape.clone(),
        };
        let route_finder = RouteFinder {
            gate: &self.gate().gate,
            history: &history,
            mapping_states,
            environments: &self.environments(),
        };
        Ok(match reader {
            Some(version) => {
                route_finder.between(&route_node(writer, source), &route_node(version, target))
            }
            None => route_finder.reaching(&route_node(writer, source), target),
        })
    }

    /// Two versions whose mapping the deletion would change. A subject that uses no mappings has
    /// none, so that it deletes as Confluent does.
    pub(in crate::registry) fn relying_on(
        &self,
        version: &Version,
        deletion: Deletion,
    ) -> Option<(VersionNumber, VersionNumber)> {
        let subject = &version.subject;
        let is_gated = self.subject_mappings(subject).is_some()
            || self.evolution(subject) == Some(Evolution::Mapped);
        let history = self.history(subject).filter(|_| is_gated)?;
        let history = Vec::from_iter(history.all().filter_map(|it| self.earlier(it, false)));
        let environments = self.environments();
        let (gate, mapping_states) = (&self.gate().gate, &self.mapping_states(subject));
        let route_finder =
            RouteFinder { gate, history: &history, mapping_states, environments: &environments };
        let at = history.iter().position(|earlier| earlier.version == version.number)?;
        route_finder.relying_on(at, deletion == Deletion::Hard)
    }

    pub(super) fn writer(&self, subject: &Subject, writer: &WriterSpec) -> Result<&Arc<Version>> {
        match writer {
            WriterSpec::Version(spec) => self.version(subject, *spec, DeletedFilter::Shown),
            WriterSpec::Id(id) => {
                let (number, guid) = (id.parse().ok(), id.parse().ok());
                let mut versions = self.versions(subject, DeletedFilter::Shown)?;
                let found =
                    versions.rfind(|it| Some(it.id()) == number || Some(it.schema.guid) == guid);
                found.ok_or_else(|| Error::IdNotFound(format!("{id} of subject '{subject}'")))
            }
        }
    }

    fn reader(
        &self,
        subject: &Subject,
        reader: &ReaderSpec,
        source: &RecordSchema,
    ) -> Result<(RecordSchema, Option<&Arc<Version>>)> {
        match reader {
            ReaderSpec::Version(spec) => {
                let version = self.version(subject, *spec, DeletedFilter::Shown)?;
                let schema = self.parsed(&version.schema)?;
                Ok((
                    source.counterpart(&schema).unwrap_or_else(|| RecordSchema::of(&schema)),
                    Some(version),
                ))
            }
            ReaderSpec::Consumer(name) => Ok((self.consumer(subject, name)?.reader.shape()?, None)),
            ReaderSpec::Schema(id) => {
                let schema = self.schema_with_fingerprint(subject, id)?;
                Ok((
                    RecordSchema::new(&schema, id.message.as_deref())
                        .map_err(Error::ReaderNotFound)?,
                    None,
                ))
            }
        }
    }

    /// The versions that a route may visit: all, or those of the compatibility group at both ends.
    fn line_of(
        &self,
        writer: &Version,
        reader: Option<&Version>,
        target: &RecordSchema,
    ) -> Result<Vec<SubjectVersionSchema>> {
        let reader = reader
            .or_else(|| self.version_with_fingerprint(&writer.subject, &target.id).map(|it| &**it));
        let key = self.config(&writer.subject).compatibility_group;
        let is_with_writer = |version: &Version| {
            key.as_ref().is_none_or(|key| {
                property(version.content(), key) == property(writer.content(), key)
            })
        };
        let is_one_group = reader.is_some_and(is_with_writer);
        let versions = self.versions(&writer.subject, DeletedFilter::Shown)?;
        let visited = versions.filter(|version| !is_one_group || is_with_writer(version));
        Ok(visited.filter_map(|version| self.earlier(version, false)).collect())
    }

    /// What stands in the way at a hop that has no mapping in force.
    pub(super) fn need(
        &self,
        subject: &Subject,
        Hop { source, target, hop_mapping }: &Hop,
    ) -> NeededMapping {
        let stored = self.mapping_between(subject, &source.id, &target.id);
        let status = match (hop_mapping, stored.map(|mapping| mapping.status())) {
            (HopMapping::Stored(MappingState::Waived), _) => NeedStatus::Waived,
            (_, Some(MappingStatus::Proposed)) => NeedStatus::Proposed,
            (_, Some(_)) => NeedStatus::Rejected,
            (_, None) => NeedStatus::Needed,
        };
        let (source, target) = (self.end(subject, &source.id), self.end(subject, &target.id));
        NeededMapping { source, target, status, stored: stored.map(|it| it.link()), proposal: None }
    }

    fn steps(&self, subject: &Subject, hops: &[Hop]) -> Result<Vec<ServedStep>> {
        let step = |(count, hop): (usize, &Hop)| {
            let version = self.version_with_fingerprint(subject, &hop.target.id);
            Ok(ServedStep {
                mapping: parse(hop.stl().unwrap_or_default())?,
                writes: hop.target.clone(),
                next_id: version.filter(|_| count < hops.len()).map(|it| it.id()),
            })
        };
        (1..).zip(hops).map(step).collect()
    }
}

impl ServedMapping {
    /// Those that the steps pin.
    pub fn libraries(&self, view: &View) -> Result<Vec<PinnedLibrary>> {
        view.libraries_pinned_by(self.steps.iter().map(|step| &step.mapping))
    }

    /// Those that the steps pin.
    pub fn models(&self, view: &View) -> Result<Vec<StoredModel>> {
        view.models_pinned_by(self.steps.iter().map(|step| &step.mapping))
    }
}

impl View {
    pub(super) fn libraries_pinned_by<'m>(
        &self,
        mappings: impl IntoIterator<Item = &'m Mapping>,
    ) -> Result<Vec<PinnedLibrary>> {
        let pins = BTreeSet::from_iter(mappings.into_iter().flat_map(Mapping::libraries));
        let library = |pin| {
            let it = self.pinned_library(pin)?;
            Ok(PinnedLibrary { name: it.name.clone(), version: it.version, stl: it.stl.clone() })
        };
        pins.into_iter().map(library).collect()
    }

    pub(super) fn models_pinned_by<'m>(
        &self,
        mappings: impl IntoIterator<Item = &'m Mapping>,
    ) -> Result<Vec<StoredModel>> {
        let pins = BTreeSet::from_iter(mappings.into_iter().flat_map(Mapping::models));
        pins.into_iter().map(|pin| stored_model(self.pinned_model(pin)?)).collect()
    }
}

fn parse(stl: &str) -> Result<Mapping> {
    Mapping::parse(stl)
        .map_err(|error| Error::Internal(format!("a stored mapping is damaged: {error}")))
}
