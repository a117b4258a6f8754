//! Loads a schema with sample records: from a schema and a file of samples, or from a data file alone.

use std::fs;
use std::io::{self, Cursor};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};
use compound_dataflow::{Plan, RecordFormat, Stream};
use compound_detect::{FileInput, Inference, ReadOptions};
use compound_mapper::MapperSchema;
use compound_schema::{Format, Model};
use compound_stl::{Environment, Mapping};
use serde_json::Value as Json;

use super::data_file;
use super::schema_source::{SchemaSource, is_avro_schema, read_text, split_message, split_version};

const MOST_SAMPLES: usize = 200;
/// Reading a file of samples stops at this much JSON.
const MOST_SAMPLE_BYTES: usize = 4 << 20;
/// A larger `.json` file is data, whatever it begins with.
const LARGEST_SCHEMA_BYTES: u64 = 16 << 20;

pub struct SampledSchema {
    model: Arc<Model>,
    samples: Vec<Json>,
    /// Whether the schema was worked out from data, so that its symbols are values of that data.
    pub is_inferred: bool,
}

impl SampledSchema {
    pub fn load(
        argument: &str,
        samples: Option<&Path>,
        schemas: &SchemaSource,
        reading: &ReadOptions,
    ) -> anyhow::Result<Self> {
        let mut loaded = match is_schema(split_message(argument).0) {
            true => {
                Self { model: schemas.model(argument)?, samples: Vec::new(), is_inferred: false }
            }
            false => Self::inferred(&data_file::infer_schema(Path::new(argument), reading)?)?,
        };
        if let Some(file) = samples {
            loaded.samples = read_samples(file, &loaded.model, reading)
                .with_context(|| file.display().to_string())?;
        }
        Ok(loaded)
    }

    /// For a table that is only compared, whose enums help with that.
    pub fn to_match(
        argument: &str,
        schemas: &SchemaSource,
        reading: &ReadOptions,
    ) -> anyhow::Result<Self> {
        match is_schema(split_message(argument).0) {
            true => Self::load(argument, None, schemas, reading),
            false => Self::of_data(Path::new(argument), reading),
        }
    }

    pub fn of_data(file: &Path, reading: &ReadOptions) -> anyhow::Result<Self> {
        Self::inferred(&data_file::infer_whole(file, reading)?)
    }

    fn inferred(data: &Inference) -> anyhow::Result<Self> {
        let (model, samples) = data.sample(MOST_SAMPLES).context(data.file_name().to_owned())?;
        Ok(Self { model, samples, is_inferred: true })
    }

    pub fn side(&self) -> MapperSchema<'_> {
        MapperSchema { model: &self.model, samples: &self.samples }
    }
}

/// A `.json` file is data if it holds an array, several values, or an object that is no schema.
pub fn is_schema(name: &str) -> bool {
    const KEYWORDS: [&str; 6] = ["$schema", "$ref", "$defs", "allOf", "anyOf", "oneOf"];
    const TYPES: [&str; 6] = ["object", "array", "string", "number", "integer", "boolean"];
    let path = Path::new(name);
    match Format::of_file(path) {
        Some(Format::Json) if FileInput::names_several(path) => false,
        Some(Format::Json)
            if fs::metadata(path).is_ok_and(|file| file.len() > LARGEST_SCHEMA_BYTES) =>
        {
            false
        }
        Some(Format::Json) => {
            let text = read_text(path).unwrap_or_default();
            let mut values =
                serde_json::Deserializer::from_str(&text).into_iter::<Json>().map_while(Result::ok);
            let Some(first) = values.next() else { return !text.trim_start().starts_with('[') };
            let is_typed =
                first["type"].is_array() || TYPES.iter().any(|name| first["type"] == *name);
            let has_properties = first["properties"]
                .as_object()
                .is_some_and(|all| all.values().all(Json::is_object));
            values.next().is_none()
                && (is_typed
                    || is_avro_schema(&text)
                    || has_properties
                    || KEYWORDS.iter().any(|keyword| first.get(keyword).is_some()))
        }
        format => format.is_some() || split_version(name).is_some(),
    }
}

/// Whether it could be a JSON Schema all the same, as any one object can.
pub fn is_one_json_object(path: &Path) -> bool {
    let is_small = fs::metadata(path).is_ok_and(|file| file.len() <= LARGEST_SCHEMA_BYTES);
    let is_one = |text: String| serde_json::from_str(&text).is_ok_and(|it: Json| !it.is_array());
    Format::of_file(path) == Some(Format::Json) && is_small && read_text(path).is_ok_and(is_one)
}

/// Reads the first records as `transform` would, so that the mapper sees what the mapping will.
fn read_samples(
    file: &Path,
    model: &Arc<Model>,
    reading: &ReadOptions,
) -> anyhow::Result<Vec<Json>> {
    let name = file.display().to_string();
    let format = data_file::format(file, model);
    let copy = Mapping::parse("COPY $")?.check(model, model, &Environment::default())?;
    let stream = Stream::new(Plan::compile(&copy, format, RecordFormat::Json)?);
    let warned = name.clone();
    let input = data_file::records(
        file,
        |file| file,
        format,
        model,
        reading,
        move |warning| data_file::warn(&warned, warning),
    )?;

    let (mut json, mut first_bad) =
        (Cursor::new(vec![0; MOST_SAMPLE_BYTES].into_boxed_slice()), None);
    let outcome = stream.run_skipping(input, &mut json, io::sink(), |bad| {
        first_bad.get_or_insert_with(|| bad.to_string());
    });
    let length = json.position() as usize;
    if length < MOST_SAMPLE_BYTES {
        outcome?;
    }
    let records = serde_json::Deserializer::from_slice(&json.get_ref()[..length]).into_iter();
    let samples: Vec<Json> = records.map_while(Result::ok).take(MOST_SAMPLES).collect();
    match first_bad {
        Some(bad) if samples.is_empty() => bail!("no record fits the schema: {bad}"),
        Some(bad) => {
            data_file::warn(&name, &format!("records that don't fit the schema are skipped: {bad}"))
        }
        None if samples.is_empty() => data_file::warn(&name, "it has no records"),
        None => {}
    }
    Ok(samples)
}
