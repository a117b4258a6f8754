use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::data_file;
use crate::detect::{InferFormat, InferenceScope, ReadOptions, SchemaNames};

/// Detect the schema and statistics of a data file
#[derive(clap::Args)]
pub struct Infer {
    /// CSV, TSV, JSON, JSON Lines, Avro or Parquet, which may be gzipped; `-` is standard input
    file: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    output: InferFormat,
    #[command(flatten)]
    scope: InferenceScope,
    #[command(flatten)]
    naming: SchemaNames,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Infer {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let inference = data_file::infer(&self.file, &self.reading, &self.scope)?;
        let text =
            inference.print(self.output, &self.naming).context(inference.file_name().to_owned())?;
        io::stdout().write_all(text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}
