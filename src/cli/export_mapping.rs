use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use compound_export::{DEFAULT_TABLE, Engine, export};

use super::conversion_schema::ConversionSchema;
use super::failure::REFUSED;
use super::mapping_source::MappingSource;
use super::schema_source::SchemaSource;
use crate::choices::engine;

/// Print a mapping as SQL or JSONata, to run where the data is
#[derive(clap::Args)]
pub struct ExportMapping {
    /// What is to run it
    #[arg(long, value_parser = engine())]
    engine: Engine,
    /// The schema that the records have
    #[arg(long, value_name = "SCHEMA")]
    source: String,
    /// The schema that they are to have
    #[arg(long, value_name = "SCHEMA")]
    target: String,
    #[command(flatten)]
    mapping: MappingSource,
    /// The table that the SQL reads; dots set off its schema or catalog
    #[arg(long, value_name = "NAME", default_value = DEFAULT_TABLE)]
    table: String,
    #[command(flatten)]
    schemas: SchemaSource,
}

impl ExportMapping {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let load = |argument| ConversionSchema::load(&self.schemas, argument, None);
        let steps =
            self.mapping.steps(&self.schemas, &load(&self.source)?, &load(&self.target)?)?;
        let [mapping] = &steps[..] else {
            bail!("the approved mappings cannot be written as one; export each version's step");
        };
        match export(mapping, self.engine, &self.table) {
            Ok(code) => io::stdout().write_all(code.as_bytes())?,
            Err(refusal) => {
                eprintln!("error: {refusal}");
                return Ok(ExitCode::from(REFUSED));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
