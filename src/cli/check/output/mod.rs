//! The formats of a check's report, one file each.

mod github;
mod junit;
mod markdown;
pub mod text;

use std::fs;
use std::path::PathBuf;

use anstream::adapter::strip_str;
use anyhow::Context;
use clap::ValueEnum;

use super::report::CheckReport;
use crate::cli::terminal;

#[derive(clap::Args)]
pub struct OutputOptions {
    /// What to print
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    output: CheckFormat,
    /// Also save the report, as in junit=report.xml; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = destination)]
    report: Vec<(CheckFormat, PathBuf)>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum CheckFormat {
    #[default]
    Text,
    Json,
    /// JUnit XML, with a test case for each subject
    Junit,
    /// The text, and then GitHub Actions annotations
    Github,
    /// For a pull request's comment, or a job's summary
    Markdown,
}

impl OutputOptions {
    pub fn emit(&self, report: &CheckReport) -> anyhow::Result<()> {
        terminal::print(&self.output.render(report)?)?;
        for (output, file) in &self.report {
            let text = strip_str(&output.render(report)?).to_string();
            fs::write(file, text).with_context(|| file.display().to_string())?;
        }
        Ok(())
    }

    /// GitHub shows an annotation without anyone opening the log.
    pub fn announce_failure(&self, error: &anyhow::Error) {
        if self.output == CheckFormat::Github {
            terminal::print(&github::failure(&format!("{error:#}"))).ok();
        }
    }
}

impl CheckFormat {
    fn render(self, report: &CheckReport) -> anyhow::Result<String> {
        Ok(match self {
            Self::Text => text::render(report),
            Self::Json => serde_json::to_string_pretty(report)? + "\n",
            Self::Junit => junit::render(report)?,
            Self::Github => github::render(report),
            Self::Markdown => markdown::render(report),
        })
    }
}

fn destination(text: &str) -> Result<(CheckFormat, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    let parsed =
        parts.and_then(|(name, file)| Some((CheckFormat::from_str(name, true).ok()?, file.into())));
    parsed.ok_or_else(|| {
        "it is text, json, junit, github or markdown, then `=` and a file".to_owned()
    })
}
