//! `compound match`.

mod tables;
mod text;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};
use compound_api::Ranking;
use compound_mapper::catalog::{self, CatalogTable, SearchStrategy};
use serde::Serialize;

use self::tables::LoadedTables;
use super::mapper_options::GlossaryOptions;
use super::sampled::SampledSchema;
use super::schema_source::SchemaSource;
use super::terminal::{TextOrJson, print_json, print_lines};
use crate::data_flags::ReadFlags;

/// Pair the columns of two tables, or find related tables in a folder or the registry
///
/// A table is a data file, a schema file or SUBJECT@VERSION. Tables are related if they describe
/// the same entity, or have columns to join on.
#[derive(clap::Args)]
#[command(override_usage = "compound match [OPTIONS] TABLE TABLE
       compound match [OPTIONS] [TABLE] FOLDER
       compound match [OPTIONS] [TABLE] --subjects")]
pub struct Match {
    /// A table, or a folder whose tables are compared with each other
    #[arg(value_name = "TABLE|FOLDER", required_unless_present = "subjects")]
    source: Option<String>,
    /// The table to compare it with, or the folder to search
    #[arg(value_name = "TABLE|FOLDER", conflicts_with = "subjects")]
    target: Option<String>,
    /// Search the latest version of each of the registry's subjects
    #[arg(long)]
    subjects: bool,
    /// How many tables of the same entity to list for each table, and how many that it joins
    #[arg(long, value_name = "N", default_value_t = catalog::TOP, value_parser = clap::value_parser!(u16).range(1..))]
    top: u16,
    /// Compare every pair of tables, and not only those that the index finds
    #[arg(long)]
    exhaustive: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    output: TextOrJson,
    #[command(flatten)]
    words: GlossaryOptions,
    #[command(flatten)]
    schemas: SchemaSource,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Match {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let glossary = self.words.glossary()?;
        let loaded = LoadedTables {
            glossary: &glossary,
            schemas: &self.schemas,
            reading: &self.reading.get(),
        };
        let load = |argument| SampledSchema::to_match(argument, &self.schemas, &self.reading.get());
        let entry = |argument| {
            CatalogTable::new(argument, load(argument)?.side(), &glossary)
                .context(argument.to_owned())
        };
        let is_folder = |argument: &str| Path::new(argument).is_dir();
        let top = usize::from(self.top);
        let reach =
            if self.exhaustive { SearchStrategy::EveryPair } else { SearchStrategy::Indexed };

        let ranking = match (self.source.as_deref(), self.target.as_deref()) {
            (None, _) => catalog::related_within(&loaded.subjects(None)?, top, reach),
            (Some(folder), None) if is_folder(folder) && !self.subjects => {
                catalog::related_within(&loaded.folder(folder, None)?, top, reach)
            }
            (Some(folder), _) if is_folder(folder) => {
                bail!("{folder}: a folder stands alone, or after the table to search it for")
            }
            (Some(table), None) if self.subjects => {
                catalog::related_to(&entry(table)?, loaded.subjects(Some(table))?, top)
            }
            (Some(table), None) => {
                bail!("{table} is no folder, so add a second table, a folder or --subjects")
            }
            (Some(table), Some(folder)) if is_folder(folder) => {
                catalog::related_to(&entry(table)?, loaded.folder(folder, Some(table))?, top)
            }
            (Some(source), Some(target)) => {
                let tables = [load(source)?, load(target)?];
                let sides = tables.each_ref().map(SampledSchema::side);
                let found = catalog::compare([source, target], sides, &glossary)?;
                return self.print(&found, text::pair);
            }
        };
        let Ranking { searched, compared, tables } = &ranking;
        eprintln!("tables: {searched}, pairs compared: {compared}, listed: {}", tables.len());
        self.print(&ranking, text::ranking)
    }

    fn print<T: Serialize>(
        &self,
        found: &T,
        as_text: fn(&T) -> Vec<String>,
    ) -> anyhow::Result<ExitCode> {
        match self.output {
            TextOrJson::Text => print_lines(as_text(found))?,
            TextOrJson::Json => print_json(found)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
