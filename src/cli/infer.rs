use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use compound_detect::InferFormat;

use super::data_file;
use crate::data_flags::{NameFlags, ReadFlags, ScopeFlags, infer_format};

/// Detect the schema and statistics of a data file
#[derive(clap::Args)]
pub struct Infer {
    /// CSV, TSV, JSON, JSON Lines, Avro or Parquet, which may be gzipped; `-` is standard input
    file: PathBuf,
    /// What to print
    #[arg(long, default_value = "profile", value_parser = infer_format())]
    output: InferFormat,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    naming: NameFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Infer {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let inference = data_file::infer(&self.file, &self.reading.get(), &self.scope.get())?;
        let text = inference
            .print(self.output, &self.naming.get())
            .context(inference.file_name().to_owned())?;
        io::stdout().write_all(text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}
