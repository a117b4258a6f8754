//! The records that a command converts, and their schema where a data file stands for it.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use compound_converter::MessageSchema;
use compound_dataflow::{RecordFormat, SchemaId};
use compound_detect::{FileInput, Inference, ReadOptions};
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
    let is_data = (path.exists() || FileInput::names_several(path))
        && !is_schema(split_message(argument).0)
        && !(reading.records_at.is_empty() && is_one_json_object(path));
    if !is_data {
        return Ok((ConversionSchema::load(schemas, argument, id)?, None));
    }
    let inference = data_file::infer_whole(path, reading)?;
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
    FittedTo(Arc<Model>),
    /// The data file that stands for the source, which is read as `clean` reads it.
    Cleaned(Box<Inference>),
}

impl RecordSource {
    /// With no `file` it is standard input, or if that has nothing the data file of the source.
    pub fn new(
        file: Option<&Path>,
        from: Option<RecordFormat>,
        source: Option<&ConversionSchema>,
        data: Option<Inference>,
    ) -> anyhow::Result<Self> {
        let is_own = |data: &Inference| match file {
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
        if let Some(data) = data.filter(is_own) {
            data.ensure_unambiguous().context(data.file_name().to_owned())?;
            let (path, format) = (data.file_name().into(), data.raw_format());
            return Ok(Self { path, format, reading: Reading::Cleaned(data.into()) });
        }
        let source = source.map(|it| &it.side.model);
        let path = file.unwrap_or(Path::new("-")).to_owned();
        let format = from.or_else(|| Some(data_file::format(&path, source?))).unwrap_or_default();
        let reading = source.cloned().map_or(Reading::AsTheyAre, Reading::FittedTo);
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
        let Reading::Cleaned(data) = &self.reading else { return Ok(None) };
        let cleaning = data.cleaning(Format::Json, &Default::default(), &[])?;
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
            Reading::FittedTo(source) => {
                data_file::records(&self.path, watch, self.format, source, options, warn)
            }
            Reading::Cleaned(data) => Ok(Box::new(data.raw_records()?.0)),
        }
    }
}
