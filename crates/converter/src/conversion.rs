//! A bundle, checked and compiled.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use compound_api::{Bundle, BundleAction, BundledMessage, Deprecation, MappingLink, PinnedLibrary};
use compound_dataflow::{Plan, RecordFormat, SchemaId, TrainedModel};
use compound_schema::{Import, Schema, Strictness};
use compound_stl::{Checked, Environment, Mapping};

use crate::{ConvertError, MessageSchema};

type Result<T> = std::result::Result<T, ConvertError>;

/// What becomes of the messages of one writer.
pub struct Conversion {
    pub writer: MessageSchema,
    /// Its version in the target's subject.
    pub writer_version: Option<i32>,
    /// The schema of a result, which is the writer's for a message that passes unchanged.
    pub reader: MessageSchema,
    /// `None` for a writer of another subject.
    pub target: Option<String>,
    /// Confluent's framing for a result. A consumer's schema has an id only if it is a version too.
    pub framing: Option<Vec<u8>>,
    pub steps: Vec<Checked>,
    pub mappings: Vec<MappingLink>,
    /// The rules of the data contract that Confluent's clients would run on a record.
    pub read_rules: Vec<String>,
    pub(crate) deprecations: Vec<Deprecation>,
    pub(crate) plan: Option<Plan>,
    is_withdrawn: AtomicBool,
}

impl Conversion {
    /// All but `bundle` are as in the [`Settings`](crate::Settings).
    pub fn new(
        bundle: Bundle,
        format: RecordFormat,
        times_as_text: bool,
        ignores_read_rules: bool,
    ) -> Result<Self> {
        let (schemas, environment) = (schemas(&bundle)?, environment(&bundle)?);
        let message_schema = |it: &BundledMessage| {
            MessageSchema::named(at(&schemas, it.schema)?, it.message.as_deref())
        };
        let writer = message_schema(&bundle.writer)?;
        let (mut steps, mut reader) = (Vec::new(), writer.clone());
        for step in &bundle.steps {
            let writes = message_schema(&step.writes)?;
            let checked = Mapping::parse(&step.stl)
                .and_then(|it| it.check(&reader.model, &writes.model, &environment));
            steps.push(checked.map_err(cannot_run)?);
            reader = writes;
        }
        let has_rules = !bundle.read_rules.is_empty() && !ignores_read_rules;
        let plan = match bundle.action {
            BundleAction::Convert if !has_rules => {
                let mut steps = steps.clone();
                if times_as_text {
                    compound_dataflow::write_times_as_text(&mut steps);
                }
                let plan = Plan::chain(&steps, RecordFormat::Confluent, format);
                Some(plan.map_err(cannot_run)?)
            }
            BundleAction::Convert if !writer.is_same(&reader) => {
                return Err(ConvertError::Unusable(format!(
                    "the writer's data contract changes a record as it is read ({}), so a mapping \
                     would run on values that are not the record's. Make the writer's version the \
                     target.",
                    bundle.read_rules.join(", ")
                )));
            }
            _ => None,
        };
        Ok(Self {
            framing: bundle.target_id.map(|id| SchemaId::Number(id).prefix(&reader.indexes())),
            writer,
            writer_version: bundle.writer_version,
            reader,
            target: bundle.target,
            steps,
            mappings: bundle.mappings,
            read_rules: bundle.read_rules,
            deprecations: bundle.deprecations,
            plan,
            is_withdrawn: AtomicBool::new(false),
        })
    }

    /// Whether the messages stay as they are: they are of another subject, or they have the
    /// target's schema and only their data contract's rules can read them.
    pub fn passes(&self) -> bool {
        self.plan.is_none()
    }

    /// Whether the registry has since answered otherwise.
    #[inline]
    pub fn is_withdrawn(&self) -> bool {
        self.is_withdrawn.load(Ordering::Acquire)
    }

    pub(crate) fn withdraw(&self) {
        self.is_withdrawn.store(true, Ordering::Release);
    }
}

fn schemas(bundle: &Bundle) -> Result<Vec<Arc<Schema>>> {
    let mut schemas = Vec::new();
    for it in &bundle.schemas {
        let imports = it.references.iter().map(|reference| {
            Ok(Import { name: reference.name.clone(), schema: at(&schemas, reference.schema)? })
        });
        let imports = imports.collect::<Result<_>>()?;
        let schema = Schema::parse_as(it.schema_type, &it.schema, imports, Strictness::Lenient);
        schemas.push(Arc::new(schema.map_err(cannot_run)?));
    }
    Ok(schemas)
}

fn at(schemas: &[Arc<Schema>], position: usize) -> Result<Arc<Schema>> {
    let absent = || cannot_run(format_args!("its bundle has no schema at {position}"));
    schemas.get(position).cloned().ok_or_else(absent)
}

fn environment(bundle: &Bundle) -> Result<Environment> {
    let mut environment = Environment::default();
    for PinnedLibrary { name, version, stl } in &bundle.libraries {
        let library = Mapping::parse(stl).map_err(cannot_run)?;
        let version = u32::try_from(*version).map_err(cannot_run)?;
        environment.add_library(name, version, &library).map_err(cannot_run)?;
    }
    for pinned in &bundle.models {
        TrainedModel::parse(pinned.model.get()).map_err(cannot_run)?.add_to(&mut environment);
    }
    Ok(environment)
}

pub(crate) fn cannot_run(cause: impl Display) -> ConvertError {
    ConvertError::Unusable(format!("cannot run the approved mapping: {cause}"))
}
