//! Where a command writes its records, and in which format.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use compound_columnar::{TableFormat, TableWriter, TimePrecision};
use compound_dataflow::{AvroCodec, Plan, RecordFormat, Stream, write_times_as_text};
use compound_detect::FileInput;
use compound_schema::{Model, Schema};
use compound_stl::Checked;

use super::record_writer::RecordWriter;
use crate::choices::{FileFormat, avro_codec, output_format};
use crate::data_flags::FormulaFlags;

#[derive(clap::Args)]
pub struct Destination {
    /// How to write the output [default: as the name of --out says, or else json]
    #[arg(long, value_name = "FORMAT", value_parser = output_format())]
    pub to: Option<FileFormat>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// In JSON and CSV, write Avro's dates and times as RFC 3339 text, and not as counts
    #[arg(long)]
    times_as_text: bool,
    /// In Parquet and Arrow, give JSON Schema's and Protobuf's times nanoseconds, not microseconds
    #[arg(long)]
    nanoseconds: bool,
    /// How to compress avro output
    #[arg(long, value_name = "CODEC", default_value = "null", value_parser = avro_codec())]
    avro_codec: AvroCodec,
    #[command(flatten)]
    formulas: FormulaFlags,
}

impl Destination {
    pub fn format(&self) -> anyhow::Result<FileFormat> {
        let (None, Some(out)) = (self.to, &self.out) else {
            return Ok(self.to.unwrap_or(FileFormat::Records(RecordFormat::Json)));
        };
        Ok(match &*out.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "json" | "jsonl" | "ndjson" => FileFormat::Records(RecordFormat::Json),
            "csv" => FileFormat::Records(RecordFormat::Csv),
            "avro" => FileFormat::Records(RecordFormat::Avro),
            "parquet" => FileFormat::Table(TableFormat::Parquet),
            "arrow" | "feather" => FileFormat::Table(TableFormat::Arrow),
            "xlsx" => FileFormat::Table(TableFormat::Xlsx),
            _ => bail!(
                "--out {}: its name tells no format that is written; give --to",
                out.display()
            ),
        })
    }

    /// What the plan has to write.
    pub fn records(&self) -> anyhow::Result<RecordFormat> {
        Ok(match self.format()? {
            FileFormat::Records(format) => format,
            FileFormat::Table(format) => format.records(),
        })
    }

    /// Whether it is Parquet or Arrow.
    pub fn has_columns(&self) -> bool {
        matches!(self.format(), Ok(FileFormat::Table(TableFormat::Parquet | TableFormat::Arrow)))
    }

    pub fn holds_tombstones(&self) -> bool {
        matches!(self.format(), Ok(FileFormat::Records(format)) if format.holds_tombstones())
    }

    pub fn times_as_text(&self) -> anyhow::Result<bool> {
        let is_text = matches!(self.records()?, RecordFormat::Json | RecordFormat::Csv);
        ensure!(is_text || !self.times_as_text, "--times-as-text needs --to json or --to csv");
        Ok(self.times_as_text)
    }

    /// Runs `steps` in turn on records that are written as `from`.
    pub fn plan(&self, mut steps: Vec<Checked>, from: RecordFormat) -> anyhow::Result<Plan> {
        if self.times_as_text()? {
            write_times_as_text(&mut steps);
        }
        Ok(Plan::chain(&steps, from, self.records()?)?)
    }

    /// Makes a stream of `target` records write what [`Destination::writer`] takes.
    pub fn prepare(&self, stream: Stream, target: &Schema) -> anyhow::Result<Stream> {
        Ok(match self.format()? {
            FileFormat::Records(_) => stream.avro_target(target, self.avro_codec),
            FileFormat::Table(format) => format.prepare(stream, self.precision()),
        })
    }

    /// The file of `--out`, which must not be one that is `read`.
    pub fn create(&self, read: &[NamedFile<'_>]) -> anyhow::Result<Option<File>> {
        self.out.as_deref().map(|out| create_apart_from(read, "--out", out)).transpose()
    }

    /// What a prepared stream writes to.
    pub fn writer<W: Write>(&self, out: W, target: &Arc<Model>) -> anyhow::Result<RecordWriter<W>> {
        Ok(match self.format()? {
            FileFormat::Records(format) => self.plain_writer(out, format),
            FileFormat::Table(format) => {
                RecordWriter::table(out, TableWriter::new(format, target, self.precision())?)
            }
        })
    }

    pub fn plain_writer<W: Write>(&self, out: W, format: RecordFormat) -> RecordWriter<W> {
        RecordWriter::plain(out, (format == RecordFormat::Csv).then(|| self.formulas.guard()))
    }

    fn precision(&self) -> TimePrecision {
        if self.nanoseconds { TimePrecision::Nanoseconds } else { TimePrecision::Microseconds }
    }
}

/// What a file is to a command, and the file if there is one.
pub type NamedFile<'a> = (&'static str, Option<&'a Path>);

/// A command must not erase a file that it reads, or read its own output.
pub fn create_apart_from(
    read: &[NamedFile<'_>],
    option: &str,
    path: &Path,
) -> anyhow::Result<File> {
    if let Ok(existing) = fs::canonicalize(path) {
        let is_it = |file: &PathBuf| fs::canonicalize(file).is_ok_and(|file| file == existing);
        let holds_it = |file: &Path| {
            FileInput::paths(if file == "-" { Path::new("/dev/stdin") } else { file })
                .iter()
                .any(is_it)
        };
        if let Some((name, _)) = read.iter().find(|(_, file)| file.is_some_and(holds_it)) {
            bail!("{option} {} is the {name}; name another file", path.display());
        }
    }
    File::create(path).with_context(|| path.display().to_string())
}
