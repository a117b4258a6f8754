//! The records that a command converts, and their schema where a data file stands for it.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use compound_converter::MessageSchema;
use compound_dataflow::{RecordFormat, SchemaId};
use compound_detect::{CleaningMapping, FileInput, Inference, ProvedSpellings, ReadOptions};
use compound_schema::{Format, Model};
use compound_stl::Checked;

use super::conversion_schema::ConversionSchema;
use super::data_file;
use super::sampled::{is_one_json_object, is_schema};
use super::schema_source::{SchemaSource, split_message};

/// A schema, or the one that `map` infers from a data file.
pub fn load_schema(
    argument: &str,
    id: Option<SchemaId>,
    schemas: &SchemaSource,
    reading: &ReadOptions,
) -> anyhow::Result<(ConversionSchema, Option<Inference>)> {
    let path = Path::new(argument);
    let is_data =
        (path.exists() || FileInput::names_several(path)) && !is_schema(split_message(argument).0);
    let may_be_schema = is_data && reading.records_at.is_empty() && is_one_json_object(path);
    if may_be_schema {
        let warning = "it is one JSON object, so it is taken for a schema; if it is a record, name it .jsonl, or for records within it pass --records-at";
        data_file::warn(argument, warning);
    }
    if !is_data || may_be_schema {
        return Ok((ConversionSchema::load(schemas, argument, id)?, None));
    }
    let inference = data_file::infer_schema(path, reading)?;
    let cleaning =
        inference.cleaning(Format::Json, &Default::default(), &[]).context(argument.to_owned())?;
    let side = MessageSchema { model: cleaning.clean.model()?, schema: Arc::new(cleaning.clean) };
    Ok((ConversionSchema { side, subject: None, id }, Some(inference)))
}

pub struct RecordSource {
    /// `-` is standard input.
    pub path: PathBuf,
    /// What the plan has to read.
    pub format: RecordFormat,
    reading: Reading,
}

enum Reading {
    /// Messages that each name their schema.
    AsTheyAre,
    /// With what the data file that stands for the source has proved.
    FittedTo(Arc<Model>, ProvedSpellings),
    /// Other JSON than that data file, which goes through its cleaning.
    CleanedAlike(Box<CleaningMapping>),
    /// The data file that stands for the source, which is read as `clean` reads it.
    Cleaned(Box<Inference>),
}

impl RecordSource {
    /// With no `file` it is standard input, or if that has nothing the data file of the source.
    pub fn new(
        file: Option<&Path>,
        from: Option<RecordFormat>,
        source: Option<&ConversionSchema>,
        mut data: Option<Inference>,
    ) -> anyhow::Result<Self> {
        let is_own = |data: &mut Inference| match file {
            Some(file) => {
                let own = Path::new(data.file_name());
                file == own
                    || file
                        .canonicalize()
                        .is_ok_and(|it| own.canonicalize().is_ok_and(|own| it == own))
            }
            None => {
                io::stdin().is_terminal()
                    || io::stdin().lock().fill_buf().is_ok_and(<[u8]>::is_empty)
            }
        };
        if let Some(data) = data.take_if(is_own) {
            data.ensure_unambiguous().context(data.file_name().to_owned())?;
            let (path, format) = (data.file_name().into(), data.raw_format());
            return Ok(Self { path, format, reading: Reading::Cleaned(data.into()) });
        }
        let source = source.map(|it| &it.side.model);
        let path = file.unwrap_or(Path::new("-")).to_owned();
        let format = from.or_else(|| Some(data_file::format(&path, source?))).unwrap_or_default();
        let reading = match (source, data) {
            (None, _) => Reading::AsTheyAre,
            (_, Some(data)) if format == RecordFormat::Json => {
                data.ensure_unambiguous().context(data.file_name().to_owned())?;
                Reading::CleanedAlike(data.json_cleaning()?.into())
            }
            (Some(source), data) => Reading::FittedTo(
                source.clone(),
                data.map(|it| it.proved_spellings()).unwrap_or_default(),
            ),
        };
        Ok(Self { path, format, reading })
    }

    pub fn name(&self) -> String {
        if self.path == Path::new("-") {
            "standard input".to_owned()
        } else {
            self.path.display().to_string()
        }
    }

    /// The mapping that has to run before any other.
    pub fn first_step(&self) -> anyhow::Result<Option<Checked>> {
        let cleaning = match &self.reading {
            Reading::Cleaned(data) => &data.cleaning(Format::Json, &Default::default(), &[])?,
            Reading::CleanedAlike(cleaning) => &**cleaning,
            _ => return Ok(None),
        };
        Ok(Some(cleaning.mapping.check(
            &cleaning.raw,
            &cleaning.clean.model()?,
            &cleaning.environment,
        )?))
    }

    /// Where it can be, the file is read through `watch`.
    pub fn open(
        &self,
        options: &ReadOptions,
        watch: impl FnOnce(Box<dyn Read + Send>) -> Box<dyn Read + Send>,
        warn: impl FnMut(&str) + Send + 'static,
    ) -> anyhow::Result<Box<dyn Read + Send>> {
        match &self.reading {
            Reading::AsTheyAre => Ok(watch(data_file::open(&self.path)?)),
            Reading::FittedTo(source, proved) => {
                let options = ReadOptions { proved: proved.clone(), ..options.clone() };
                data_file::records(&self.path, watch, self.format, source, &options, warn)
            }
            Reading::CleanedAlike(cleaning) => {
                let options = options.without_spellings();
                data_file::records(&self.path, watch, self.format, &cleaning.raw, &options, warn)
            }
            Reading::Cleaned(data) => Ok(Box::new(data.raw_records()?.0)),
        }
    }
}
