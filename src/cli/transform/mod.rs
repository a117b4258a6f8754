mod conversion;
mod output;

use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};
use compound_dataflow::{BadRecord, RejectHandler, StreamCounts, StreamError};
pub use conversion::{Conversion, Ends};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use output::RecordOutput;

use super::data_file;
use super::destination::create_apart_from;
use super::failure::REFUSED;
use super::record_source::RecordSource;
use crate::data_flags::ReadFlags;

/// More would only wait for the one that reads and the one that writes.
const MAX_THREADS: NonZeroUsize = NonZeroUsize::new(64).expect("it is not zero");

/// Convert records from one schema to another, as a mapping says
#[derive(clap::Args)]
pub struct Transform {
    /// How many threads convert records [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// What to do about a record that cannot be converted
    #[arg(long, value_enum, value_name = "ACTION", default_value_t)]
    on_error: OnError,
    /// Keep the skipped records here, in the input's format
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// The records: a file, a folder or a glob [default: standard input]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub conversion: Conversion,
    #[command(flatten)]
    pub reading: ReadFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum OnError {
    /// Write the records before it, and exit with 1
    #[default]
    Stop,
    /// Report it and go on
    Skip,
}

impl Transform {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if self.rejects.is_some() && self.on_error == OnError::Stop {
            bail!("--rejects needs --on-error skip");
        }
        let (stream, source) = self.conversion.stream(self.file.as_deref(), &self.reading.get())?;
        let (records, input) = self.open(&source, io::IsTerminal::is_terminal(&io::stdout()))?;
        let (rejects, mut skipped) = (&mut self.create_rejects(&source)?, 0_u64);
        let report = &mut |bad: &BadRecord| {
            skipped += 1;
            input.progress.suspend(|| eprintln!("skipped: {}, {bad}", input.name));
        };
        let skips = self.on_error == OnError::Skip;
        let destination = &self.conversion.destination;
        let rejected = ("file of --rejects", self.rejects.as_deref());
        let file = destination
            .create(&[&self.conversion.files(&source.path)[..], &[rejected]].concat())?;
        let output = RecordOutput::new(file, source.path.is_file());
        let mut output = destination.writer(output, stream.target())?;
        let skipping = skips.then_some(RejectHandler { rejects, report });
        let outcome = stream.threads(self.threads()).run_counting(records, &mut output, skipping);
        input.progress.finish_and_clear();
        output.finish().and_then(RecordOutput::finish).map_err(StreamError::Output)?;
        match outcome {
            Ok(counts) => {
                self.tell(counts, skips.then_some(skipped));
                Ok(ExitCode::SUCCESS)
            }
            Err(StreamError::Record(bad)) => {
                eprintln!("error: {}, {bad}", input.name);
                Ok(ExitCode::from(REFUSED))
            }
            Err(error) => Err(input.failure(error)),
        }
    }

    /// Says nothing if every record was simply written.
    fn tell(&self, StreamCounts { converted, tombstones }: StreamCounts, skipped: Option<u64>) {
        let are_left_out = tombstones > 0 && !self.conversion.destination.holds_tombstones();
        if skipped.is_none() && !are_left_out {
            return;
        }
        let skipped = skipped.map(|count| format!(", {count} skipped")).unwrap_or_default();
        let fate = if are_left_out { "left out, since this format has none" } else { "passed on" };
        let tombstones = match tombstones {
            0 => String::new(),
            1 => format!(", 1 tombstone {fate}"),
            _ => format!(", {tombstones} tombstones {fate}"),
        };
        eprintln!("{converted} converted{skipped}{tombstones}");
    }

    pub fn threads(&self) -> NonZeroUsize {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        threads.unwrap_or(NonZeroUsize::MIN).min(MAX_THREADS)
    }

    /// The records as a plan reads them.
    pub fn open(
        &self,
        source: &RecordSource,
        hides_progress: bool,
    ) -> anyhow::Result<(Box<dyn Read + Send>, OpenInput)> {
        let (name, progress) = (source.name(), progress(&source.path, hides_progress)?);
        let (bar, file_name) = (progress.clone(), name.clone());
        let warn = move |warning: &str| bar.suspend(|| data_file::warn(&file_name, warning));
        let records = source
            .open(&self.reading.get(), |file| Box::new(progress.wrap_read(file)), warn)
            .context(name.clone())?;
        Ok((records, OpenInput { name, progress }))
    }

    pub fn create_rejects(&self, source: &RecordSource) -> anyhow::Result<Box<dyn Write>> {
        let Some(path) = &self.rejects else { return Ok(Box::new(io::sink())) };
        let out = ("file of --out", self.conversion.destination.out.as_deref());
        let others = [&self.conversion.files(&source.path)[..], &[out]].concat();
        let file = create_apart_from(&others, "--rejects", path)?;
        Ok(Box::new(self.conversion.destination.plain_writer(file, source.format)))
    }
}

pub struct OpenInput {
    name: String,
    progress: ProgressBar,
}

impl OpenInput {
    pub fn failure(&self, error: StreamError) -> anyhow::Error {
        match error {
            StreamError::Input { .. } => anyhow!("{}, {error}", self.name),
            StreamError::Header(_) => anyhow!("{}: {error}", self.name),
            _ => error.into(),
        }
    }
}

/// It shows only where standard error is a terminal.
fn progress(input: &Path, is_hidden: bool) -> anyhow::Result<ProgressBar> {
    let size = input.metadata().ok().filter(|it| it.is_file() && it.len() > 0).map(|it| it.len());
    let (progress, template) = match size {
        _ if is_hidden => (ProgressBar::hidden(), ""),
        Some(size) => (
            ProgressBar::new(size),
            "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
        ),
        None => (ProgressBar::no_length(), "{spinner} {bytes}, {bytes_per_sec}"),
    };
    let style = ProgressStyle::with_template(template)?;
    Ok(progress.with_style(style).with_finish(ProgressFinish::AndClear))
}
