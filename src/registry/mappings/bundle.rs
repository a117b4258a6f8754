//! Gathers all that a consumer needs to convert the messages of one writer.

use std::sync::Arc;

use compound_api::{
    Bundle, BundleAction, BundledMessage, BundledReference, BundledSchema, BundledStep, MappingLink,
};
use compound_gate::RecordSchema;
use compound_schema::model::Kind;
use compound_schema::{Format, Model, Schema};

use super::{ReaderSpec, WriterSpec};
use crate::registry::{DeletedFilter, Error, Result, StoredSchema, Version, View};
use crate::store::{Context, MappingId, RevisionNumber, Subject, UsedReader};

pub struct WantedBundle {
    /// An id or a guid.
    pub writer: String,
    /// The writer's Protobuf message.
    pub message: Option<String>,
    pub targets: Vec<BundleTarget>,
}

pub struct BundleTarget {
    /// As it was asked for.
    pub name: String,
    pub subject: Subject,
    pub reader: ReaderSpec,
}

impl WantedBundle {
    /// Fails with `IdNotFound` if the writer's schema is a version of no target's subject.
    pub fn converting(&self, view: &View) -> Result<Bundle> {
        let writer = WriterSpec::Id(self.writer.clone());
        self.context(view)?;
        let mut holders = Vec::new();
        for target in &self.targets {
            let subject = view.resolve_alias(&target.subject);
            match view.writer(&subject, &writer) {
                Err(Error::IdNotFound(_)) => {}
                version => holders.push((target, version?)),
            }
        }
        let mut outcome = Err(Error::IdNotFound(self.writer.clone()));
        for (target, version) in &holders {
            if let Some((other, _)) = holders.iter().find(|(_, it)| it.subject != version.subject) {
                return Err(Error::InvalidRequest(format!(
                    "Schema {} belongs to both {} and {}, so only one of them can be a target",
                    self.writer, target.name, other.name
                )));
            }
            outcome = self.toward(view, version, target);
            if !matches!(outcome, Err(Error::ReaderNotFound(_))) {
                break;
            }
        }
        outcome
    }

    /// The writer's version and what it is read as, whether or not a mapping is approved.
    pub fn ends<'v>(&self, view: &'v View) -> Option<(&'v Arc<Version>, UsedReader)> {
        let writer = WriterSpec::Id(self.writer.clone());
        self.targets.iter().find_map(|target| {
            let subject = view.resolve_alias(&target.subject);
            Some((view.writer(&subject, &writer).ok()?, target.used_reader(view, &subject)?))
        })
    }

    /// For a writer of some other subject in the targets' context.
    pub fn passing(&self, view: &View) -> Result<Bundle> {
        let context = Subject::whole(self.context(view)?);
        let stored = match self.writer.parse() {
            Ok(id) => view.holder(id, &context)?.schema.clone(),
            Err(_) => {
                let schemas = view.schemas_with_guid(&self.writer)?;
                let nearest = view.nearest(&schemas, &context).cloned();
                nearest.ok_or_else(|| Error::IdNotFound(self.writer.clone()))?
            }
        };
        self.ensure_wraps_no_target(view, &stored)?;
        self.unconverted(view, &stored, &mut SchemaList::default())
    }

    /// An event that is written as a branch of a union or a oneof would pass in whatever version it has.
    fn ensure_wraps_no_target(&self, view: &View, stored: &StoredSchema) -> Result<()> {
        let is_union = |model: Arc<Model>| match &model.root.kind {
            Kind::Record(id) => {
                let record = model.record(*id);
                !record.fields.is_empty() && record.fields.iter().all(|it| it.oneof.is_some())
            }
            kind => matches!(kind, Kind::Union(_)),
        };
        if !view.parsed(stored)?.model().is_ok_and(is_union) {
            return Ok(());
        }
        let mut branches = stored.content.references().iter().map(|it| it.target(&stored.context));
        let target_of = |subject: Subject| {
            self.targets.iter().find(|it| view.resolve_alias(&it.subject) == subject)
        };
        branches.find_map(target_of).map_or(Ok(()), |target| {
            Err(Error::InvalidRequest(format!(
                "Schema {} is a union that refers to {}, so make a version of the union the target",
                self.writer, target.subject
            )))
        })
    }

    fn context(&self, view: &View) -> Result<Context> {
        let mut contexts =
            self.targets.iter().map(|it| view.resolve_alias(&it.subject).context().clone());
        let invalid = |cause: &str| Error::InvalidRequest(cause.to_owned());
        let first = contexts.next().ok_or_else(|| invalid("Give at least one target"))?;
        match contexts.all(|other| other == first) {
            true => Ok(first),
            false => Err(invalid("The targets are in several contexts, so an id is ambiguous")),
        }
    }

    fn unconverted(
        &self,
        view: &View,
        stored: &StoredSchema,
        schemas: &mut SchemaList,
    ) -> Result<Bundle> {
        let schema = view.parsed(stored)?;
        let writer =
            RecordSchema::new(&schema, self.message.as_deref()).map_err(Error::InvalidSchema)?;
        let lacks_message = schema.format() == Format::Protobuf && self.message.is_none();
        let rules = stored.content.rule_set.iter().flat_map(|it| it.changing_reads());
        let action = if lacks_message { BundleAction::NameMessage } else { BundleAction::Pass };
        Ok(Bundle {
            read_rules: rules.map(|rule| rule.name.clone()).collect(),
            ..schemas.empty_bundle(action, &writer)
        })
    }

    fn toward(&self, view: &View, written: &Version, target: &BundleTarget) -> Result<Bundle> {
        let mut schemas = SchemaList::default();
        let bundle = self.unconverted(view, &written.schema, &mut schemas)?;
        if bundle.action == BundleAction::NameMessage {
            return Ok(bundle);
        }
        let subject = view.resolve_alias(&target.subject);
        let writer = WriterSpec::Id(self.writer.clone());
        let served = match view.serve(&subject, &writer, self.message.as_deref(), &target.reader) {
            // The code of a missing version would put the fault on the message.
            Err(error @ Error::VersionNotFound(_)) => {
                return Err(Error::ReaderNotFound(format!("{}: {error}", target.name)));
            }
            served => served?,
        };
        let steps = served.steps.iter().map(|step| BundledStep {
            stl: step.mapping.to_string(),
            writes: schemas.message(&step.writes),
        });
        let version = match &target.reader {
            ReaderSpec::Version(spec) => {
                Some(view.version(&subject, *spec, DeletedFilter::Shown)?)
            }
            _ => served
                .steps
                .last()
                .and_then(|it| view.version_with_fingerprint(&subject, &it.writes.id)),
        };
        let deprecations = view.deprecations_of(&subject).filter(|it| {
            let read = || view.version_read(&subject, &target.used_reader(view, &subject)?);
            it.version == written.number || Some(it.version) == read()
        });
        Ok(Bundle {
            deprecations: deprecations.map(Into::into).collect(),
            action: BundleAction::Convert,
            writer_version: Some(written.number),
            steps: steps.collect(),
            schemas: schemas.bundled(),
            target: Some(target.name.clone()),
            target_id: version.map(|it| it.id().cast_unsigned()),
            libraries: served.libraries(view)?,
            models: served.models(view)?,
            mappings: served.via,
            ..bundle
        })
    }
}

impl BundleTarget {
    fn used_reader(&self, view: &View, subject: &Subject) -> Option<UsedReader> {
        match &self.reader {
            ReaderSpec::Version(spec) => {
                let version = view.version(subject, *spec, DeletedFilter::Shown).ok()?;
                Some(UsedReader::Version(version.number))
            }
            ReaderSpec::Consumer(name) => {
                Some(UsedReader::Consumer(view.consumer(subject, name).ok()?.name.clone()))
            }
            ReaderSpec::Schema(id) => {
                let mut consumers = view.consumers(subject);
                let declared = consumers.find(|it| it.reader.id.fingerprint == id.fingerprint);
                let version = view.version_with_fingerprint(subject, id);
                (version.map(|it| UsedReader::Version(it.number)))
                    .or_else(|| Some(UsedReader::Consumer(declared?.name.clone())))
                    .or_else(|| {
                        view.schema_with_fingerprint(subject, id).ok()?;
                        Some(UsedReader::Schema(id.fingerprint.to_string()))
                    })
            }
        }
    }
}

impl View {
    /// For a trial, so the revision need not be approved. The default is the latest.
    pub fn revision_bundle(&self, id: MappingId, number: Option<RevisionNumber>) -> Result<Bundle> {
        let mapping = self.mapping(id)?;
        let revision = mapping.runnable(number.unwrap_or(mapping.current_number()))?;
        let (stl, mut schemas) = (revision.document()?.mapping(), SchemaList::default());
        let writes = schemas.message(&mapping.target.shape()?);
        Ok(Bundle {
            steps: vec![BundledStep { stl: stl.to_string(), writes }],
            libraries: self.libraries_pinned_by([stl])?,
            models: self.models_pinned_by([stl])?,
            mappings: vec![MappingLink::new(id, revision.number)],
            ..schemas.empty_bundle(BundleAction::Convert, &mapping.source.shape()?)
        })
    }
}

/// Schemas, each once and after those that it imports, with the positions of those.
#[derive(Default)]
struct SchemaList(Vec<(Arc<Schema>, Vec<usize>)>);

impl SchemaList {
    /// With the schemas so far, and no steps.
    fn empty_bundle(&mut self, action: BundleAction, writer: &RecordSchema) -> Bundle {
        Bundle {
            format: Bundle::FORMAT,
            action,
            writer: self.message(writer),
            schemas: self.bundled(),
            writer_version: None,
            target: None,
            target_id: None,
            steps: Vec::new(),
            libraries: Vec::new(),
            models: Vec::new(),
            mappings: Vec::new(),
            read_rules: Vec::new(),
            deprecations: Vec::new(),
        }
    }

    fn message(&mut self, record: &RecordSchema) -> BundledMessage {
        let message = record.id.message.as_deref().map(str::to_owned);
        BundledMessage { schema: self.position(&record.schema), message }
    }

    fn position(&mut self, schema: &Arc<Schema>) -> usize {
        if let Some(known) = self.0.iter().position(|(known, _)| Arc::ptr_eq(known, schema)) {
            return known;
        }
        let imports = schema.imports().iter().map(|it| self.position(&it.schema)).collect();
        self.0.push((schema.clone(), imports));
        self.0.len() - 1
    }

    fn bundled(&self) -> Vec<BundledSchema> {
        let bundled = |(schema, positions): &(Arc<Schema>, Vec<usize>)| BundledSchema {
            schema_type: schema.format(),
            schema: schema.text().to_owned(),
            references: (schema.imports().iter().zip(positions))
                .map(|(import, &schema)| BundledReference { name: import.name.clone(), schema })
                .collect(),
        };
        self.0.iter().map(bundled).collect()
    }
}
