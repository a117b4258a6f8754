//! Opens the data file that an argument names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;
use compound_dataflow::RecordFormat;
use compound_detect::{
    DataFileError, FileInput, Inference, InferenceScope, ReadOptions, tidy, tidy_files,
};
use compound_schema::{Format, Model};

/// A file can have as many warnings as columns.
const SHOWN_WARNINGS: usize = 20;

/// Prints the warnings on standard error.
pub fn infer(
    path: &Path,
    options: &ReadOptions,
    scope: &InferenceScope,
) -> anyhow::Result<Inference> {
    let input = FileInput::open(path).with_context(|| path.display().to_string())?;
    let name = input.name.clone();
    let inference = Inference::of(input, options, scope).context(name.clone())?;
    inference.warnings().take(SHOWN_WARNINGS).for_each(|warning| warn(&name, &warning));
    if let more @ 1.. = inference.warnings().skip(SHOWN_WARNINGS).count() {
        warn(&name, &format!("there are {more} more warnings, which the profile lists"));
    }
    Ok(inference)
}

/// For a file that stands for a schema. Other records may have other words, so it has no enums.
pub fn infer_schema(path: &Path, options: &ReadOptions) -> anyhow::Result<Inference> {
    let scope =
        InferenceScope { shares_options: true, no_enums: true, ..InferenceScope::default() };
    infer(path, options, &scope)
}

/// Says of an error in the target that the option which it names would not help.
pub fn in_target(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref::<DataFileError>().and_then(DataFileError::option) {
        Some(option) if option != "column-type" => error.context(format!(
            "--{option} is for the source, so give the target as the schema that `compound infer --output json-schema` prints"
        )),
        _ => error,
    }
}

/// For one of several files that are read with the same options.
pub fn infer_whole(path: &Path, options: &ReadOptions) -> anyhow::Result<Inference> {
    infer(path, options, &InferenceScope { shares_options: true, ..InferenceScope::default() })
}

/// What its name says that the records of `source` at `path` are read as.
pub fn format(path: &Path, source: &Model) -> RecordFormat {
    match FileInput::format_by_name(path) {
        // Only one file, of the very schema, can be read as it is stored.
        Some(RecordFormat::Avro)
            if source.format != Format::Avro || FileInput::names_several(path) =>
        {
            RecordFormat::Json
        }
        format => format.unwrap_or(RecordFormat::Json),
    }
}

/// The records at `path`, for a plan that reads `format`. A single file is read through `watch`.
pub fn records(
    path: &Path,
    watch: impl FnOnce(Box<dyn Read + Send>) -> Box<dyn Read + Send>,
    format: RecordFormat,
    source: &Model,
    options: &ReadOptions,
    warn: impl FnMut(&str) + Send + 'static,
) -> anyhow::Result<Box<dyn Read + Send>> {
    Ok(match FileInput::names_several(path) {
        true => tidy_files(&FileInput::open(path)?, format, source, options, warn)?,
        false => tidy(watch(open(path)?), format, source, options, warn)?,
    })
}

/// `-` is standard input.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

pub fn warn(file: &str, warning: &str) {
    eprintln!("warning: {file}: {warning}");
}
