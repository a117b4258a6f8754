use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, io, thread};

use anyhow::{Context, bail};
use compound_dataflow::{RecordFormat, Stream, StreamError, TrainedModel};
use compound_detect::CleaningMapping;
use compound_schema::Format;
use compound_stl::Mapping;

use super::data_file;
use super::destination::Destination;
use super::failure::REFUSED;
use super::models::ModelOptions;
use super::schema_source::SchemaSource;
use crate::data_flags::{NameFlags, ReadFlags, ScopeFlags};

/// Write a data file's records in the types that `infer` detects
#[derive(clap::Args)]
#[command(mut_arg("to", |it| {
    it.help("Any format but confluent [default: as the name of --out says, or else json]")
}))]
pub struct Clean {
    /// CSV, TSV, JSON, JSON Lines, Avro, Parquet or .xlsx, which may be compressed, or a folder or
    /// glob of such files; `-` is standard input
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Run this STL, such as an edited `infer --output stl`, in place of the inferred one
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    /// The schema that the mapping gives, if it is not the inferred one
    #[arg(long, value_name = "SCHEMA", requires = "mapping")]
    target: Option<String>,
    #[command(flatten)]
    models: ModelOptions,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    naming: NameFlags,
    #[command(flatten)]
    schemas: SchemaSource,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Clean {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let format = match self.destination.records()? {
            // Only Avro has all of their types.
            _ if self.destination.has_columns() => Format::Avro,
            RecordFormat::Json | RecordFormat::Csv => Format::Json,
            RecordFormat::Avro | RecordFormat::AvroJson => Format::Avro,
            RecordFormat::Protobuf | RecordFormat::ProtobufJson => Format::Protobuf,
            RecordFormat::Confluent => {
                bail!("--to confluent needs a registered schema; use `compound transform`")
            }
        };
        let models = self.models.load()?;
        let inference = data_file::infer(&self.file, &self.reading.get(), &self.scope.get())?;
        let name = inference.file_name().to_owned();
        // A mapping that is given reads the text in its own way.
        if self.mapping.is_none() {
            inference.ensure_unambiguous().context(name.clone())?;
        }

        let fitted = if self.target.is_none() { &models[..] } else { &[] };
        let cleaning =
            inference.cleaning(format, &self.naming.get(), fitted).context(name.clone())?;
        let (records, from) = inference.raw_records().context(name.clone())?;
        let stream = self.stream(cleaning, models, from)?;
        let read = [
            ("input", Some(&*self.file)),
            ("target", self.target.as_deref().map(Path::new)),
            ("mapping", self.mapping.as_deref()),
        ];
        let out: Box<dyn Write> = match self.destination.create(&read)? {
            Some(file) => Box::new(file),
            None => Box::new(io::stdout().lock()),
        };
        let mut output = self.destination.writer(out, stream.target())?;
        let outcome = stream.run(records, &mut output);
        match output.finish().map_err(StreamError::Output).and(outcome) {
            Ok(_) => Ok(ExitCode::SUCCESS),
            Err(StreamError::Record(bad)) => {
                eprintln!("error: {name}, {bad}");
                Ok(ExitCode::from(REFUSED))
            }
            Err(error @ StreamError::Output(_)) => Err(error.into()),
            Err(error) => bail!("{name}, {error}"),
        }
    }

    fn stream(
        &self,
        cleaning: CleaningMapping,
        models: Vec<TrainedModel>,
        from: RecordFormat,
    ) -> anyhow::Result<Stream> {
        let mut environment = cleaning.environment;
        let (schema, target) = match &self.target {
            Some(target) => {
                models.into_iter().for_each(|model| model.add_to(&mut environment));
                (self.schemas.schema(target)?, self.schemas.model(target)?)
            }
            None => {
                let model = cleaning.clean.model()?;
                (Arc::new(cleaning.clean), model)
            }
        };
        let name = self
            .mapping
            .as_ref()
            .map_or("the inferred mapping".to_owned(), |file| file.display().to_string());
        let mapping = match &self.mapping {
            Some(file) => Mapping::parse(&fs::read_to_string(file).context(name.clone())?),
            None => Ok(cleaning.mapping),
        };
        if let (Some(_), Ok(saved)) = (&self.mapping, &mapping) {
            CleaningMapping::ensure_agrees(saved, &self.reading.get()).context(name.clone())?;
        }
        let checked =
            mapping.and_then(|mapping| mapping.check(&cleaning.raw, &target, &environment));
        let mut checked = checked.map_err(|error| error.in_file(name))?;
        if self.destination.has_columns() && self.target.is_none() && !self.naming.get().plain_names
        {
            checked = CleaningMapping::with_written_names(checked);
        }
        let stream = Stream::new(self.destination.plan(vec![checked], from)?);
        self.destination.prepare(stream.threads(thread::available_parallelism()?), &schema)
    }
}
