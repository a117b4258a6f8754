//! The mapping from a file's raw values to their inferred types, and running it.

use std::io::{self, Read, Write};
use std::sync::Arc;

use compound_dataflow::{Plan, RecordFormat, Stream, TrainedModel};
use compound_schema::{Format, Model, Path, PathSegment, Schema};
use compound_stl::spelling::{DateOrder, DecimalMark};
use compound_stl::syntax::{Command, Literal, TypeName};
use compound_stl::{Environment, Mapping};
use serde_json::Value as Json;

use super::impute::{added_type, impute, locate};
use super::inferred_type::{InferredKind, InferredType, RawForm, RawSpelling};
use super::output::{raw_schema, schema_text};
use super::{DataFileError, Inference, SchemaNames};
use crate::tidy::Tidy;

pub struct CleaningMapping {
    pub raw: Arc<Model>,
    pub clean: Schema,
    pub mapping: Mapping,
    /// The models that the mapping pins.
    pub environment: Environment,
}

impl Inference {
    /// The cleaning whose result has a schema of `format`, and no nulls where one of `models` applies.
    pub fn cleaning(
        &self,
        format: Format,
        naming: &SchemaNames,
        models: &[TrainedModel],
    ) -> Result<CleaningMapping, DataFileError> {
        let (name, mut shape) = (self.record_name(naming), self.shape_for(format, naming));
        let is_open = !self.scope.columns.is_empty() && !shape.fields().is_empty();
        let raw = Schema::parse(Format::Json, &raw_schema(&shape, name, is_open).to_string());
        let raw = raw.and_then(|raw| raw.model()).map_err(DataFileError::new)?;

        let imputations = models.iter().map(|model| impute(&mut shape, model));
        let imputations: Vec<Command> = imputations.collect::<Result<_, _>>()?;
        let mut environment = Environment::default();
        for model in models {
            model.clone().relocated(|feature| locate(feature, &shape)).add_to(&mut environment);
        }

        let mut script = CleaningBuilder { format, definitions: Vec::new(), commands: Vec::new() };
        script.clean(&shape, &Path::root(), &Path::root());
        script.commands.extend(is_open.then(|| Command::DeleteUndeclared(Path::root())));
        script.commands.extend(imputations);
        let lines =
            script.definitions.into_iter().chain(script.commands.iter().map(Command::to_string));
        let mapping = Mapping::from_lines(lines).map_err(DataFileError::new)?;
        let clean = Schema::parse(format, &schema_text(&shape, format, name)?)
            .map_err(DataFileError::new)?;
        Ok(CleaningMapping { raw, clean, mapping, environment })
    }

    /// The records that the inference has seen, as a plan from [`CleaningMapping::raw`] reads them.
    pub fn raw_records(&self) -> Result<(impl Read + Send + 'static, RecordFormat), DataFileError> {
        let format = if self.is_table { RecordFormat::Csv } else { RecordFormat::Json };
        Ok((Tidy::new(self.reopen()?, self.scope.limit), format))
    }

    /// Shows each cleaned record as JSON, and gives their schema.
    pub(super) fn each_cleaned(
        &self,
        visit: impl FnMut(&[u8]),
    ) -> Result<Arc<Model>, DataFileError> {
        let CleaningMapping { raw, clean, mapping, environment } =
            self.cleaning(Format::Json, &SchemaNames::default(), &[])?;
        let model = clean.model().map_err(DataFileError::new)?;
        let checked = mapping.check(&raw, &model, &environment).map_err(DataFileError::new)?;
        let (records, format) = self.raw_records()?;
        let plan =
            Plan::compile(&checked, format, RecordFormat::Json).map_err(DataFileError::new)?;
        Stream::new(plan)
            .run(records, EachLine { visit, partial: Vec::new() })
            .map_err(DataFileError::new)?;
        Ok(model)
    }

    /// The model of `--output json-schema`, and up to `count` cleaned records from all over the file.
    pub fn sample(&self, count: usize) -> Result<(Arc<Model>, Vec<Json>), DataFileError> {
        let mut sample = super::reservoir::Reservoir::new(count);
        let model = self.each_cleaned(|record| sample.offer(|| serde_json::from_slice(record)))?;
        Ok((model, sample.items.into_iter().collect::<Result<_, _>>().map_err(DataFileError::new)?))
    }
}

struct CleaningBuilder {
    format: Format,
    definitions: Vec<String>,
    commands: Vec<Command>,
}

impl CleaningBuilder {
    fn clean(&mut self, shape: &InferredType, from: &Path, to: &Path) {
        let holds_values = match &shape.kind {
            InferredKind::Record(fields) => {
                fields.iter().for_each(|it| {
                    self.clean(&it.shape, &from.field(&it.written), &to.field(&it.name))
                });
                return;
            }
            InferredKind::Array(item) => Some((item, PathSegment::Element)),
            InferredKind::Map(item) => Some((item, PathSegment::Entry)),
            _ => None,
        };
        match holds_values {
            Some((item, step)) => self.clean(item, &from.join(step.clone()), &to.join(step)),
            None => self.clean_scalar(shape, from, to),
        }
    }

    fn clean_scalar(&mut self, shape: &InferredType, from: &Path, to: &Path) {
        match shape.form {
            RawForm::Flag => return,
            RawForm::Added => {
                return self
                    .commands
                    .push(Command::Add { to: to.clone(), ty: added_type(&shape.kind) });
            }
            _ => self.commands.push(Command::take(from.clone(), to.clone())),
        }
        let cast = |ty| Command::Cast { to: to.clone(), ty, epoch: None };
        let apply = |function: &str| Command::Apply {
            function: function.into(),
            arguments: None,
            to: to.clone(),
        };
        if shape.form == RawForm::Mixed {
            // A raw schema that allows any type also allows null.
            self.commands
                .extend((!shape.nullable && !shape.is_estimated).then(|| apply("required")));
            self.commands.push(cast(TypeName::String));
        }
        if !shape.markers.is_empty() {
            let values = shape.markers.iter().cloned().map(Literal::Text).collect();
            self.commands.push(Command::Nulls { to: to.clone(), values });
        }
        if let Some(spelling) = shape.spelling {
            let (name, definition) = reader(spelling);
            self.definitions.extend(Some(definition).filter(|it| !self.definitions.contains(it)));
            self.commands.push(apply(name));
        }
        let ty = match shape.kind {
            InferredKind::Decimal { precision, scale } => TypeName::Decimal { precision, scale },
            _ if shape.form == RawForm::Typed => return,
            InferredKind::Boolean => TypeName::Boolean,
            InferredKind::Integer => TypeName::Long,
            InferredKind::Double => TypeName::Double,
            InferredKind::Enum(_) => TypeName::Enum,
            InferredKind::Date => TypeName::Date,
            InferredKind::Time(_) => TypeName::Time(None),
            InferredKind::Timestamp { .. } => TypeName::Timestamp(None),
            _ => return,
        };
        self.commands.push(cast(ty));
        // Protobuf has no number that wide.
        if matches!(ty, TypeName::Decimal { .. }) && self.format == Format::Protobuf {
            self.commands.push(cast(TypeName::String));
        }
    }
}

/// The name and the GEN line of the function that reads a spelling.
fn reader(spelling: RawSpelling) -> (&'static str, String) {
    let (name, call) = match spelling {
        RawSpelling::Number(mark) => {
            let name = if mark == DecimalMark::Point { "decimal_point" } else { "decimal_comma" };
            (name, format!("plain_number(x, '{}')", mark.symbol()))
        }
        RawSpelling::Moment(order) => {
            let name = match order {
                DateOrder::Dmy => "day_first",
                DateOrder::Mdy => "month_first",
                DateOrder::Ymd => "year_first",
            };
            (name, format!("iso_time(x, '{}')", order.symbol()))
        }
    };
    (name, format!("GEN {name}(x) AS {call}"))
}

struct EachLine<F> {
    visit: F,
    partial: Vec<u8>,
}

impl<F: FnMut(&[u8])> Write for EachLine<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.partial.extend(part);
            if part.ends_with(b"\n") {
                (self.visit)(&self.partial);
                self.partial.clear();
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
