use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use compound_api::{Completeness, MappingReport};
use compound_mapper::MapperRequest;

use super::data_file;
use super::failure::REFUSED;
use super::llm::LlmSettings;
use super::mapper_options::MapperOptions;
use super::remote::block_on;
use super::sampled::SampledSchema;
use super::schema_source::{SchemaSource, split_version};
use crate::data_flags::ReadFlags;

/// Propose a mapping from one schema to another
///
/// Exits with 1 if the mapping is incomplete, or the schemas describe different things.
#[derive(clap::Args)]
pub struct Map {
    /// The schema that records have: a schema file, SUBJECT@VERSION or a data file
    source: String,
    /// The schema that they are to have
    target: String,
    /// Records of the source, as JSON, CSV or an Avro file
    #[arg(long, value_name = "FILE")]
    source_samples: Option<PathBuf>,
    /// Records of the target
    #[arg(long, value_name = "FILE")]
    target_samples: Option<PathBuf>,
    /// Take the two as versions of one schema, however much has changed
    #[arg(long)]
    same_subject: bool,
    /// Let the LLM decide the fields that are in doubt, and check the others that change
    #[arg(long)]
    llm: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    output: MapFormat,
    #[command(flatten)]
    mapper: MapperOptions,
    #[command(flatten)]
    schemas: SchemaSource,
    #[command(flatten)]
    reading: ReadFlags,
    #[command(flatten)]
    llm_settings: LlmSettings,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum MapFormat {
    /// The mapping, with a comment above each field that needs review
    #[default]
    Stl,
    /// The mapping with each field's confidence, evidence and alternatives
    Json,
}

impl Map {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mapper = self.mapper.mapper()?;
        let llm = self.llm.then(|| self.llm_settings.required()).transpose()?;
        let load = |argument, samples: &Option<PathBuf>, reading: &_| {
            SampledSchema::load(argument, samples.as_deref(), &self.schemas, reading)
        };
        let reading = self.reading.get();
        let source = load(&self.source, &self.source_samples, &reading)?;
        let target = match source.is_inferred || self.source_samples.is_some() {
            true => load(&self.target, &self.target_samples, &reading.for_target())
                .map_err(data_file::in_target)?,
            false => load(&self.target, &self.target_samples, &reading)?,
        };
        let subjects = split_version(&self.source).zip(split_version(&self.target));
        let same_subject =
            self.same_subject || subjects.is_some_and(|(source, target)| source.0 == target.0);
        let request = MapperRequest {
            source: source.side(),
            target: target.side(),
            same_subject,
            precedents: None,
        };
        let proposal = mapper.propose(&request)?;
        let mut report = proposal.report();
        if let Some(llm) = llm {
            ensure!(
                llm.may_see_samples() || !(source.is_inferred || target.is_inferred),
                "the schema of a data file quotes its values, so --llm needs --llm-send-samples"
            );
            report = block_on(async { anyhow::Ok(llm.improve(&mapper, &request, report).await) })?;
        }

        let mut out = io::stdout().lock();
        match self.output {
            MapFormat::Stl => write!(out, "{}", report.stl)?,
            MapFormat::Json => writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?,
        }
        report.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        proposal
            .changes
            .iter()
            .filter(|_| same_subject)
            .for_each(|change| eprintln!("changed: {change}"));
        eprintln!("{}", summary(&report));
        Ok(if report.verdict == Completeness::Complete {
            ExitCode::SUCCESS
        } else {
            ExitCode::from(REFUSED)
        })
    }
}

fn summary(proposal: &MappingReport) -> String {
    let flagged = proposal.fields.iter().filter(|field| field.review).count();
    let review = format!("{flagged} of {} fields to review", proposal.fields.len());
    match proposal.verdict {
        Completeness::Complete => format!("complete: {review}"),
        Completeness::Incomplete => format!("incomplete: {review}, and a required one is MISSING"),
        Completeness::Mismatch => "mismatch: the schemas seem to describe different things; --same-subject maps them anyway".to_owned(),
    }
}
