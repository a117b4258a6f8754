//! The mapping from a file's raw values to their inferred types, and running it.

use std::io::{self, Read, Write};
use std::sync::Arc;

use compound_dataflow::{Plan, RecordFormat, Stream, TrainedModel};
use compound_schema::model::{Kind, Record, Type};
use compound_schema::{Format, Model, Path, PathSegment, Schema};
use compound_stl::spelling::{Century, DateOrder, DecimalMark};
use compound_stl::syntax::{Command, Literal, TypeName};
use compound_stl::{Checked, Environment, Mapping};
use serde_json::Value as Json;

use super::impute::{added_type, impute, locate};
use super::inferred_type::{InferredKind, InferredType, RawForm, RawSpelling};
use super::output::{raw_schema, schema_text};
use super::{DataFileError, Inference, ReadOptions, SchemaNames};
use crate::tidy::Tidy;

pub struct CleaningMapping {
    pub raw: Arc<Model>,
    pub clean: Schema,
    pub mapping: Mapping,
    /// The models that the mapping pins.
    pub environment: Environment,
}

impl CleaningMapping {
    /// Fails if a saved mapping reads text by another convention than one in `options`, which
    /// would else be ignored.
    pub fn ensure_agrees(saved: &Mapping, options: &ReadOptions) -> Result<(), DataFileError> {
        let text = saved.to_string();
        let differs = |function: &str, argument: String| {
            let mut calls = text.lines().filter_map(|line| line.split_once(function));
            calls.any(|(_, arguments)| !arguments.contains(&argument))
        };
        let ReadOptions { date_order, decimal_mark, century, .. } = *options;
        let option = if date_order.is_some_and(|it| differs("iso_time(", it.symbol().to_owned())) {
            "--date-order"
        } else if century.is_some_and(|it| differs("iso_time(", it.first_year().to_string())) {
            "--century"
        } else if decimal_mark
            .is_some_and(|it| differs("plain_number(", format!("'{}'", it.symbol())))
        {
            "--decimal-mark"
        } else {
            return Ok(());
        };
        Err(DataFileError::new(format!("it does not read as {option} says; say it in the mapping")))
    }

    /// Gives the fields of an inferred Avro schema the file's own names, for an output that can hold any.
    pub fn with_written_names(mapping: Checked) -> Checked {
        let target = &mapping.target;
        let records = target.records.iter().map(|plain| {
            let mut record = Record::default();
            record.name.clone_from(&plain.name);
            record.fields.clone_from(&plain.fields);
            for field in &mut record.fields {
                field.name = field.doc.take().unwrap_or_else(|| field.name.clone());
            }
            record
        });
        let target = Model {
            format: target.format,
            name: target.name.clone(),
            root: target.root.clone(),
            records: records.collect(),
            validation: None,
            footprint: Default::default(),
        };
        Checked { target: target.into(), ..mapping }
    }
}

impl Inference {
    /// The cleaning whose result has a schema of `format`, and no nulls where one of `models` applies.
    pub fn cleaning(
        &self,
        format: Format,
        naming: &SchemaNames,
        models: &[TrainedModel],
    ) -> Result<CleaningMapping, DataFileError> {
        self.cleaning_of(
            self.shape_for(format, naming),
            CleaningBuilder::new(format),
            naming,
            models,
        )
    }

    /// The cleaning for later files, which refuses a value that its type would change.
    pub(super) fn saved_cleaning(
        &self,
        naming: &SchemaNames,
    ) -> Result<CleaningMapping, DataFileError> {
        self.cleaning_of(
            self.shape_for(Format::Json, naming),
            CleaningBuilder::checking(),
            naming,
            &[],
        )
    }

    /// The cleaning of another file, which holds JSON.
    pub fn json_cleaning(&self) -> Result<CleaningMapping, DataFileError> {
        let mut shape = self.shape.clone();
        // Only a table writes these as text.
        shape.visit(&mut |it| {
            if self.is_table && (it.kind.is_number() || it.kind == InferredKind::Boolean) {
                *it = InferredType {
                    nullable: it.nullable,
                    ..InferredType::new(it.kind.clone(), RawForm::Typed)
                };
            }
        });
        self.cleaning_of(shape, CleaningBuilder::checking(), &SchemaNames::default(), &[])
    }

    /// `clean`, the model of its JSON Schema, with the decimals that such a schema cannot state.
    pub fn with_decimals(&self, clean: &Model) -> Model {
        let (mut root, mut records) = (clean.root.clone(), clean.records.clone());
        restore_decimals(&self.shape, &mut root, &mut records);
        let (format, name) = (clean.format, clean.name.clone());
        Model { format, name, root, records, validation: None, footprint: Default::default() }
    }

    fn cleaning_of(
        &self,
        mut shape: InferredType,
        mut script: CleaningBuilder,
        naming: &SchemaNames,
        models: &[TrainedModel],
    ) -> Result<CleaningMapping, DataFileError> {
        let (name, format) = (self.record_name(naming), script.format);
        let is_open = !self.scope.columns.is_empty() && !shape.fields().is_empty();
        let raw = Schema::parse(Format::Json, &raw_schema(&shape, name, is_open).to_string());
        let raw = raw.and_then(|raw| raw.model()).map_err(DataFileError::new)?;

        let imputations = models.iter().map(|model| impute(&mut shape, model));
        let imputations: Vec<Command> = imputations.collect::<Result<_, _>>()?;
        let mut environment = Environment::default();
        for model in models {
            model.clone().relocated(|feature| locate(feature, &shape)).add_to(&mut environment);
        }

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
        Ok((Tidy::new(self.reopen()?, self.scope.limit), self.raw_format()))
    }

    pub fn raw_format(&self) -> RecordFormat {
        if self.is_table { RecordFormat::Csv } else { RecordFormat::Json }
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

fn restore_decimals(shape: &InferredType, ty: &mut Type, records: &mut [Record]) {
    match (&shape.kind, &mut ty.kind) {
        (&InferredKind::Decimal { precision, scale }, kind) => {
            *kind = Kind::Decimal { precision, scale }
        }
        (_, Kind::Array(item) | Kind::Map(item)) if let Some(inner) = shape.item() => {
            restore_decimals(inner, item, records)
        }
        (_, Kind::Record(id)) => {
            let mut fields = std::mem::take(&mut records[id.0].fields);
            for (field, inferred) in fields.iter_mut().zip(shape.fields()) {
                restore_decimals(&inferred.shape, &mut field.ty, records);
            }
            records[id.0].fields = fields;
        }
        _ => {}
    }
}

struct CleaningBuilder {
    format: Format,
    /// Whether it is for values that the survey has not seen.
    checks_values: bool,
    definitions: Vec<String>,
    commands: Vec<Command>,
}

impl CleaningBuilder {
    fn new(format: Format) -> Self {
        Self { format, checks_values: false, definitions: Vec::new(), commands: Vec::new() }
    }

    fn checking() -> Self {
        Self { checks_values: true, ..Self::new(Format::Json) }
    }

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
        // It also keeps the digits of a JSON number that becomes text.
        let is_text = matches!(shape.kind, InferredKind::Text(_));
        let check = check(shape).filter(|_| self.checks_values || is_text);
        for (name, definition) in shape.spelling.map(reader).into_iter().chain(check) {
            self.definitions.extend(Some(definition).filter(|it| !self.definitions.contains(it)));
            self.commands.push(apply(&name));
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

/// The name and the GEN line of the function that reads a spelling. It refuses a later value that
/// depends on a convention which this file did not prove.
fn reader(spelling: RawSpelling) -> (String, String) {
    let (name, call) = match spelling {
        RawSpelling::Number(mark) => {
            let (name, mark) = match mark {
                Some(DecimalMark::Point) => ("decimal_point", "."),
                Some(DecimalMark::Comma) => ("decimal_comma", ","),
                None => ("written_number", "unknown"),
            };
            (name.to_owned(), format!("plain_number(x, '{mark}', 'keep')"))
        }
        RawSpelling::Moment(order, century) => {
            let name = match order {
                Some(DateOrder::Dmy) => "day_first",
                Some(DateOrder::Mdy) => "month_first",
                Some(DateOrder::Ymd) => "year_first",
                None => "written_time",
            };
            let order = order.map_or("unknown", DateOrder::symbol);
            match century.map(Century::first_year) {
                Some(year) => {
                    (format!("{name}_from_{year}"), format!("iso_time(x, '{order}', {year})"))
                }
                None => (name.to_owned(), format!("iso_time(x, '{order}', 'unknown')")),
            }
        }
    };
    let definition = format!("GEN {name}(x) AS {call}");
    (name, definition)
}

/// The name and the GEN line of the function that refuses what the CAST to a type would change.
fn check(shape: &InferredType) -> Option<(String, String)> {
    let (ty, places) = match (&shape.kind, shape.form) {
        (&InferredKind::Decimal { scale: scale @ 1.., .. }, _) => ("decimal", Some(scale)),
        (_, RawForm::Typed) => return None,
        (InferredKind::Text(_), RawForm::Mixed) => ("string", None),
        (InferredKind::Double, _) => ("double", None),
        (InferredKind::Timestamp { local: true, .. }, _) => ("local timestamp", None),
        (kind, _) if kind.is_number() || kind.is_moment() => (kind.name(), None),
        _ => return None,
    };
    let [suffix, argument] =
        ["_", ", "].map(|it| places.map(|places| format!("{it}{places}")).unwrap_or_default());
    let name = format!("exact_{}{suffix}", ty.replace(' ', "_"));
    let definition = format!("GEN {name}(x) AS lossless(x, '{ty}'{argument})");
    Some((name, definition))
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
