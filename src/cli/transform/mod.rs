mod conversion;
mod output;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use compound_dataflow::StreamError;
use compound_detect::tidy;
use conversion::Conversion;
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
    conversion: Conversion,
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
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        let stream = stream.threads(threads.unwrap_or(NonZeroUsize::MIN).min(MAX_THREADS));
        let file = self.file.as_deref().filter(|file| *file != Path::new("-"));
        let name = file.map_or("standard input".to_owned(), |file| file.display().to_string());
        let (input, progress) = open(file).context(name.clone())?;
        let (bar, file_name) = (progress.clone(), name.clone());
        let warn = move |warning: &str| bar.suspend(|| data_file::warn(&file_name, warning));
        let input = match source {
            Some(source) => tidy(input, self.conversion.from, &source, &self.reading.get(), warn)
                .context(name.clone())?,
            None => Box::new(input),
        };
        let mut output = RecordOutput::new(file.is_some_and(Path::is_file));
        let outcome = match self.on_error {
            OnError::Stop => stream.run(input, &mut output).map(drop),
            OnError::Skip => {
                let (rejects, mut skipped) = (self.create_rejects()?, 0_u64);
                let converted = stream.run_skipping(input, &mut output, rejects, |bad| {
                    skipped += 1;
                    progress.suspend(|| eprintln!("skipped: {name}, {bad}"));
                });
                converted.map(|converted| {
                    progress.suspend(|| eprintln!("{converted} converted, {skipped} skipped"))
                })
            }
        };
        progress.finish_and_clear();
        output.finish().map_err(StreamError::Output)?;
        match outcome {
            Ok(()) => Ok(ExitCode::SUCCESS),
            Err(StreamError::Record(bad)) => {
                eprintln!("error: {name}, {bad}");
                Ok(ExitCode::from(REFUSED))
            }
            Err(error @ StreamError::Input { .. }) => bail!("{name}, {error}"),
            Err(error @ StreamError::Header(_)) => bail!("{name}: {error}"),
            Err(error) => Err(error.into()),
        }
    }

    fn create_rejects(&self) -> anyhow::Result<Box<dyn Write>> {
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

/// The progress shows only where standard error is a terminal and standard output is not.
fn open(file: Option<&Path>) -> anyhow::Result<(impl Read + Send + 'static, ProgressBar)> {
    let (input, size): (Box<dyn Read + Send>, _) = match file {
        Some(path) => {
            let file = File::open(path)?;
            let size = Some(file.metadata()?.len()).filter(|&size| size > 0);
            (Box::new(file), size)
        }
        None => (Box::new(io::stdin()), None),
    };
    let (progress, template) = match size {
        _ if io::IsTerminal::is_terminal(&io::stdout()) => (ProgressBar::hidden(), ""),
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
