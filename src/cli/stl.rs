use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use compound_api::MappingTextError;
use compound_gate::{Environments, MappingDocument, RecordSchema};
use compound_stl::{Mapping, StlError};

use super::diff::shape;
use super::environment::EnvironmentOptions;
use super::failure::REFUSED;
use super::schema_source::{SchemaSource, read_text};
use super::terminal::{count, print, print_lines, printable};

/// Check and format STL files
#[derive(clap::Subcommand)]
pub enum Stl {
    Check(Box<StlCheck>),
    Fmt(StlFmt),
}

/// Check mappings: their syntax, and given both schemas also their pins, types and examples
///
/// Exits with 1 if one has a mistake, or leaves a field MISSING.
#[derive(clap::Args)]
pub struct StlCheck {
    #[arg(required = true, value_name = "FILE")]
    mappings: Vec<PathBuf>,
    /// The schema that records have: a file or SUBJECT@VERSION
    #[arg(long, value_name = "SCHEMA", requires = "target")]
    source: Option<String>,
    /// The schema that they are to have
    #[arg(long, value_name = "SCHEMA", requires = "source")]
    target: Option<String>,
    #[command(flatten)]
    environment: EnvironmentOptions,
    #[command(flatten)]
    schemas: SchemaSource,
}

/// Rewrite files in canonical form, with their comments
///
/// Exits with 1 if one does not parse, and leaves it as it is.
#[derive(clap::Args)]
pub struct StlFmt {
    /// [default: standard input, to standard output]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing; name the files that would change, and exit with 1 if there is one
    #[arg(long, requires = "files")]
    check: bool,
}

impl Stl {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let is_good = match self {
            Self::Check(command) => command.run()?,
            Self::Fmt(command) => command.run()?,
        };
        Ok(if is_good { ExitCode::SUCCESS } else { REFUSED.into() })
    }
}

impl StlCheck {
    fn run(&self) -> anyhow::Result<bool> {
        let shapes = match self.source.as_ref().zip(self.target.as_ref()) {
            Some((source, target)) => {
                Some((shape(&self.schemas, source)?, shape(&self.schemas, target)?))
            }
            None => None,
        };
        let environments = self.environment.load(&self.schemas.remote)?;
        let mut is_good = true;
        for file in &self.mappings {
            let text = read(file)?;
            match examine(&text, shapes.as_ref(), &environments) {
                Ok(verdict) => print_lines([printable(format!("{}: {verdict}", file.display()))])?,
                Err(errors) => {
                    errors.iter().for_each(|error| draw(file, &text, error));
                    is_good = false;
                }
            }
        }
        Ok(is_good)
    }
}

fn examine(
    text: &str,
    shapes: Option<&(RecordSchema, RecordSchema)>,
    environments: Environments<'_>,
) -> Result<String, Vec<MappingTextError>> {
    let document = MappingDocument::parse(text)?;
    if let Some((source, target)) = shapes {
        document.verify(source, target, environments, None)?;
    }
    let gaps = document.gaps();
    match (shapes, document.examples.len()) {
        _ if !gaps.is_empty() => Err(gaps),
        (None, _) => Ok("well formed; --source and --target would check the rest".to_owned()),
        _ if document.is_waiver => Ok("a waiver".to_owned()),
        (_, 0) => Ok("complete".to_owned()),
        (_, examples) => Ok(format!("complete, {} passed", count(examples, "example"))),
    }
}

impl StlFmt {
    fn run(&self) -> anyhow::Result<bool> {
        if self.files.is_empty() {
            let text = std::io::read_to_string(std::io::stdin()).context("standard input")?;
            let formatted = formatted(Path::new("standard input"), &text);
            print(formatted.as_deref().unwrap_or_default())?;
            return Ok(formatted.is_some());
        }
        let mut is_good = true;
        for file in &self.files {
            let text = read(file)?;
            match formatted(file, &text) {
                None => is_good = false,
                Some(formatted) if formatted == text => {}
                Some(_) if self.check => {
                    print_lines([printable(file.display())])?;
                    is_good = false;
                }
                Some(formatted) => {
                    fs::write(file, formatted).with_context(|| file.display().to_string())?
                }
            }
        }
        Ok(is_good)
    }
}

/// It keeps Windows' line endings, since git checks files out with them there.
fn formatted(file: &Path, text: &str) -> Option<String> {
    let complain =
        |error: &StlError| MappingTextError::all(error).iter().for_each(|it| draw(file, text, it));
    let formatted = Mapping::parse(text).inspect_err(complain).ok()?.to_string();
    Some(if text.contains("\r\n") { formatted.replace('\n', "\r\n") } else { formatted })
}

/// `FILE:LINE:COLUMN: message`, which editors can jump to, and the line itself.
fn draw(file: &Path, text: &str, error: &MappingTextError) {
    let MappingTextError { line, column, message, help, .. } = error;
    eprintln!("{}", printable(format!("{}:{line}:{column}: {message}", file.display())));
    if let Some(text) = text.lines().nth(line.saturating_sub(1)) {
        eprintln!("  │ {}\n  │ {}^", printable(text), " ".repeat(column.saturating_sub(1)));
    }
    help.iter().for_each(|help| eprintln!("  help: {}", printable(help)));
}

fn read(file: &Path) -> anyhow::Result<String> {
    read_text(file).with_context(|| file.display().to_string())
}
