//! The options of every command that proposes mappings.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use compound_dataflow::RecordFormat;
use compound_detect::{ReadOptions, tidy};
use compound_mapper::{Glossary, Mapper};
use compound_schema::{Format, Schema};

use super::data_file;
use super::embedding::EmbeddingSettings;
use super::schema_source::read_text;

#[derive(clap::Args)]
pub struct GlossaryOptions {
    /// Your own abbreviations and synonyms, or in a .csv file a data dictionary; may be repeated
    #[arg(long, env = "COMPOUND_GLOSSARY", value_name = "FILE")]
    glossary: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct MapperOptions {
    #[command(flatten)]
    words: GlossaryOptions,
    /// Weights that `compound tune` wrote, in place of the built-in ones
    #[arg(long, env = "COMPOUND_WEIGHTS", value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    embedding: EmbeddingSettings,
}

impl GlossaryOptions {
    pub fn glossary(&self) -> anyhow::Result<Arc<Glossary>> {
        let mut glossary = Glossary::built_in();
        for file in &self.glossary {
            extend(Arc::make_mut(&mut glossary), file)
                .with_context(|| file.display().to_string())?;
        }
        Ok(glossary)
    }
}

impl MapperOptions {
    pub fn mapper(&self) -> anyhow::Result<Mapper> {
        let mut mapper = Mapper { glossary: self.words.glossary()?, ..self.embedding.mapper()? };
        if let Some(file) = &self.weights {
            mapper.weights = Arc::new(
                serde_json::from_str(&read(file)?).with_context(|| file.display().to_string())?,
            );
        }
        Ok(mapper)
    }
}

fn read(file: &Path) -> anyhow::Result<String> {
    read_text(file).with_context(|| file.display().to_string())
}

fn extend(glossary: &mut Glossary, file: &Path) -> anyhow::Result<()> {
    if !file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv")) {
        return Ok(glossary.add(&read_text(file)?)?);
    }
    let (name, untyped) = (file.display().to_string(), Schema::parse(Format::Json, "{}")?.model()?);
    let options = ReadOptions { header_rows: Some(1), ..ReadOptions::default() };
    let table = tidy(File::open(file)?, RecordFormat::Csv, &untyped, &options, move |warning| {
        data_file::warn(&name, warning)
    })?;
    Ok(glossary.add_dictionary(&io::read_to_string(table)?)?)
}
