mod conversion;
mod output;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use compound_dataflow::{BadRecord, RejectHandler, StreamCounts, StreamError};
use compound_detect::tidy;
use compound_schema::Model;
pub use conversion::Conversion;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use output::RecordOutput;

use super::data_file;
use super::failure::REFUSED;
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
    /// The records [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    pub conversion: Conversion,
    #[command(flatten)]
    reading: ReadFlags,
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
        let (stream, source) = self.conversion.stream()?;
        let (records, input) = self.open(source, io::IsTerminal::is_terminal(&io::stdout()))?;
        let (rejects, mut skipped) = (&mut self.create_rejects()?, 0_u64);
        let report = &mut |bad: &BadRecord| {
            skipped += 1;
            input.progress.suspend(|| eprintln!("skipped: {}, {bad}", input.name));
        };
        let skips = self.on_error == OnError::Skip;
        let mut output = RecordOutput::new(self.file().is_some_and(Path::is_file));
        let skipping = skips.then_some(RejectHandler { rejects, report });
        let outcome = stream.threads(self.threads()).run_counting(records, &mut output, skipping);
        input.progress.finish_and_clear();
        output.finish().map_err(StreamError::Output)?;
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
        let are_left_out = tombstones > 0 && !self.conversion.to.holds_tombstones();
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

    /// `None` is standard input.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref().filter(|file| *file != Path::new("-"))
    }

    /// The records as a plan reads them. `source` is `None` for messages that name their own.
    pub fn open(
        &self,
        source: Option<Arc<Model>>,
        hides_progress: bool,
    ) -> anyhow::Result<(Box<dyn Read + Send>, OpenInput)> {
        let file = self.file();
        let name = file.map_or("standard input".to_owned(), |file| file.display().to_string());
        let (input, progress) = open(file, hides_progress).context(name.clone())?;
        let (bar, file_name) = (progress.clone(), name.clone());
        let warn = move |warning: &str| bar.suspend(|| data_file::warn(&file_name, warning));
        let records = match source {
            Some(source) => tidy(input, self.conversion.from, &source, &self.reading.get(), warn)
                .context(name.clone())?,
            None => Box::new(input),
        };
        Ok((records, OpenInput { name, progress }))
    }

    pub fn create_rejects(&self) -> anyhow::Result<Box<dyn Write>> {
        let Some(path) = &self.rejects else { return Ok(Box::new(io::sink())) };
        // Converting the rejects again, with the same command, must not erase them.
        let input = self.file.as_deref().unwrap_or(Path::new("/dev/stdin"));
        if fs::canonicalize(path)
            .is_ok_and(|path| fs::canonicalize(input).is_ok_and(|input| input == path))
        {
            bail!("--rejects {} is the input; name another file", path.display());
        }
        Ok(Box::new(File::create(path).with_context(|| path.display().to_string())?))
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

/// The progress shows only where standard error is a terminal.
fn open(
    file: Option<&Path>,
    hides_progress: bool,
) -> anyhow::Result<(impl Read + Send + 'static, ProgressBar)> {
    let (input, size): (Box<dyn Read + Send>, _) = match file {
        Some(path) => {
            let file = File::open(path)?;
            let size = Some(file.metadata()?.len()).filter(|&size| size > 0);
            (Box::new(file), size)
        }
        None => (Box::new(io::stdin()), None),
    };
    let (progress, template) = match size {
        _ if hides_progress => (ProgressBar::hidden(), ""),
        Some(size) => (
            ProgressBar::new(size),
            "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
        ),
        None => (ProgressBar::no_length(), "{spinner} {bytes}, {bytes_per_sec}"),
    };
    let progress = progress
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear);
    Ok((progress.wrap_read(input), progress))
}
