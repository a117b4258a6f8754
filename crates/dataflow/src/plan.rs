//! A mapping compiled for one pair of record formats.

use std::fmt;
use std::sync::Arc;

use compound_schema::model::{AvroType, Encoding, Kind};
use compound_schema::{Format, Model, Path};
use compound_stl::Checked;

use super::print::JsonPrinter;
use super::read::{JsonDialect, ReadTree};
use super::trial::TrialPlan;
use super::write::{OutputSyntax, WriteProgram, compile};
use super::{PlanError, Runner};

/// How records are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RecordFormat {
    /// Plain JSON, for a schema of any format. A file is JSON Lines
    #[default]
    Json,
    /// A row of CSV, for a schema of any format. A file has a header row
    Csv,
    /// Avro's binary encoding. A file is an object container file
    Avro,
    /// Protobuf's wire format. In a file, a varint length comes before each message
    Protobuf,
    /// The payload of a Confluent message, in its schema's format. In a file, each whole message
    /// comes after its length in 4 bytes
    Confluent,
    /// Avro's JSON encoding. A file is JSON Lines
    AvroJson,
    /// Protobuf's canonical JSON. A file is JSON Lines
    ProtobufJson,
}

impl fmt::Display for RecordFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Avro => "avro",
            Self::Protobuf => "protobuf",
            Self::Confluent => "confluent",
            Self::AvroJson => "avro-json",
            Self::ProtobufJson => "protobuf-json",
        })
    }
}

/// A mapping that is ready to convert records. It is cheap to clone and can be shared by threads,
/// each of which converts with a [`Runner`] of its own.
#[derive(Clone, Debug)]
pub struct Plan(pub(super) Arc<CompiledPlan>);

#[derive(Debug)]
pub(super) struct CompiledPlan {
    pub shapes: ReadTree,
    pub program: WriteProgram,
    /// Writes each result as JSON too, where only that can be validated.
    pub validated: Option<WriteProgram>,
    pub printer: Option<JsonPrinter>,
    pub target: Arc<Model>,
    pub from: Codec,
    pub to: Codec,
    pub is_preview: bool,
    /// Takes this plan's result, where two schemas are only joined through others.
    pub next: Option<Plan>,
    pub trial: Option<Arc<TrialPlan>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Codec {
    pub format: RecordFormat,
    pub syntax: OutputSyntax,
    /// Confluent writes a top-level Avro `bytes` without its length.
    pub is_raw: bool,
}

impl Plan {
    /// Fails if the mapping has a MISSING, or a schema cannot describe records of its format.
    pub fn compile(
        mapping: &Checked,
        from: RecordFormat,
        to: RecordFormat,
    ) -> Result<Self, PlanError> {
        Self::chain(std::slice::from_ref(mapping), from, to)
    }

    /// Runs each mapping on the result of the one before, which is held in its schema's encoding.
    pub fn chain(
        mappings: &[Checked],
        from: RecordFormat,
        to: RecordFormat,
    ) -> Result<Self, PlanError> {
        let [mapping, later @ ..] = mappings else {
            return Err(PlanError("there is no mapping".to_owned()));
        };
        if !mapping.is_complete() {
            let missing = Vec::from_iter(mapping.missing.iter().map(Path::to_string)).join(", ");
            return Err(PlanError(format!(
                "the mapping is incomplete: nothing supplies {missing}"
            )));
        }
        if later.is_empty() {
            return Ok(Self(CompiledPlan::new(mapping, from, to)?.into()));
        }
        let between = RecordFormat::Confluent;
        let next = Some(Self::chain(later, between, to)?);
        Ok(Self(CompiledPlan { next, ..CompiledPlan::new(mapping, from, between)? }.into()))
    }

    /// Runs `first` on each record before this plan, which must read [`RecordFormat::Confluent`].
    /// A trial of this plan does not count what `first` does.
    pub fn after(self, first: &Checked, from: RecordFormat) -> Result<Self, PlanError> {
        let first = CompiledPlan::new(first, from, RecordFormat::Confluent)?;
        Ok(Self(CompiledPlan { next: Some(self), ..first }.into()))
    }

    /// A plan from JSON to JSON that shows as much of each record as it can.
    ///
    /// A field that is MISSING or fails is left out, and a value past the target's limits is kept.
    /// [`Runner::tolerated`] has the errors.
    pub fn preview(mapping: &Checked) -> Result<Self, PlanError> {
        let compiled = CompiledPlan::new(mapping, RecordFormat::Json, RecordFormat::Json)?;
        Ok(Self(CompiledPlan { is_preview: true, ..compiled }.into()))
    }

    /// It keeps its buffers from record to record, so make one for each thread and reuse it.
    pub fn runner(&self) -> Runner {
        Runner::new(self.clone())
    }

    /// For a plan that nobody shares yet.
    pub(super) fn in_trial(self, trial: TrialPlan) -> Self {
        let plan = Arc::into_inner(self.0).expect("the plan is new");
        Self(CompiledPlan { trial: Some(trial.into()), ..plan }.into())
    }

    /// The plan that writes the result.
    pub(super) fn last(&self) -> &CompiledPlan {
        self.0.next.as_ref().map_or(&self.0, Self::last)
    }
}

impl RecordFormat {
    pub fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::AvroJson | Self::ProtobufJson)
    }

    /// Whether a file can say that a Kafka record has no value. JSON Lines says it by `null`.
    pub fn holds_tombstones(self) -> bool {
        self == Self::Confluent || self.is_json()
    }

    /// Fails unless records of `target` can be written so.
    pub fn ensure_suits(self, target: &Model) -> Result<(), PlanError> {
        Codec::new(self, target, "target").map(drop)
    }
}

impl CompiledPlan {
    fn new(mapping: &Checked, from: RecordFormat, to: RecordFormat) -> Result<Self, PlanError> {
        let (source, target) = (&mapping.source, mapping.target.clone());
        let (mut from, to) =
            (Codec::new(from, source, "source")?, Codec::new(to, &target, "target")?);
        if to.syntax == OutputSyntax::Row
            && let Some(name) = super::write::repeated_column(&target)
        {
            return Err(PlanError(format!("two columns would be named {name:?}; rename a field")));
        }
        let dialect = match from.format {
            RecordFormat::AvroJson => JsonDialect::Avro,
            RecordFormat::ProtobufJson => JsonDialect::Protobuf,
            _ => JsonDialect::Plain,
        };
        if from.format.is_json() {
            from.syntax = OutputSyntax::Json;
        }
        let mut shapes = ReadTree::new(source, &source.root, dialect, target.format)?;
        let program = compile(mapping, to.syntax, &mut shapes)?;
        let validated = (to.syntax == OutputSyntax::Row && target.has_constraints())
            .then(|| compile(mapping, OutputSyntax::Json, &mut shapes))
            .transpose()?;
        let printer = (to.format.is_json() && to.syntax != OutputSyntax::Json)
            .then(|| JsonPrinter::new(&target))
            .transpose()?;
        if from.is_text() {
            for path in &mapping.refuse_undeclared {
                let record = shapes.reach(path)?;
                shapes.refuse_undeclared(record);
            }
            shapes.want_whole_values()?;
        }
        Ok(Self {
            shapes: shapes.finished(),
            program,
            validated,
            printer,
            target,
            from,
            to,
            is_preview: false,
            next: None,
            trial: None,
        })
    }
}

impl Codec {
    pub fn is_text(self) -> bool {
        matches!(self.syntax, OutputSyntax::Json | OutputSyntax::Row)
    }

    fn new(format: RecordFormat, model: &Model, side: &str) -> Result<Self, PlanError> {
        let has_fields =
            matches!(model.root.kind, Kind::Record(id) if !model.record(id).fields.is_empty());
        let syntax = match (format, model.format) {
            (RecordFormat::Json, _) | (RecordFormat::Confluent, Format::Json) => OutputSyntax::Json,
            (
                RecordFormat::Avro | RecordFormat::AvroJson | RecordFormat::Confluent,
                Format::Avro,
            ) => OutputSyntax::Avro,
            (
                RecordFormat::Protobuf | RecordFormat::ProtobufJson | RecordFormat::Confluent,
                Format::Protobuf,
            ) => OutputSyntax::Protobuf,
            (RecordFormat::Csv, _) if has_fields => OutputSyntax::Row,
            (RecordFormat::Csv, _) => {
                return Err(PlanError(format!(
                    "csv needs a record with fields, and the {side} schema is not one"
                )));
            }
            (_, found) => {
                let cause = format!(
                    "{format} records need a schema of that format, and the {side} schema is {found}"
                );
                return Err(PlanError(cause));
            }
        };
        let is_bytes = model.root.encoding == Encoding::Avro { ty: AvroType::Bytes, union: None };
        Ok(Self { format, syntax, is_raw: format == RecordFormat::Confluent && is_bytes })
    }
}
