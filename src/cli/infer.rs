use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use compound_detect::InferFormat;

use super::data_file;
use super::record_writer::RecordWriter;
use crate::data_flags::{FormulaFlags, NameFlags, ReadFlags, ScopeFlags, infer_format};

/// Detect the schema and statistics of a data file
#[derive(clap::Args)]
pub struct Infer {
    /// CSV, TSV, JSON, JSON Lines, Avro, Parquet or .xlsx, which may be compressed, or a folder or
    /// glob of such files; `-` is standard input
    file: PathBuf,
    /// What to print
    #[arg(long, default_value = "profile", value_parser = infer_format())]
    output: InferFormat,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    naming: NameFlags,
    #[command(flatten)]
    formulas: FormulaFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Infer {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let inference = data_file::infer(&self.file, &self.reading.get(), &self.scope.get())?;
        let text = inference
            .print(self.output, &self.naming.get())
            .context(inference.file_name().to_owned())?;
        let guard = (self.output == InferFormat::DictionaryCsv).then(|| self.formulas.guard());
        let mut out = RecordWriter::plain(io::stdout(), guard);
        out.write_all(text.as_bytes())?;
        out.finish()?;
        Ok(ExitCode::SUCCESS)
    }
}
