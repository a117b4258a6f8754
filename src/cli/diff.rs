use std::process::ExitCode;

use compound_gate::RecordSchema;
use serde_json::json;

use super::check::output::text::change;
use super::failure::REFUSED;
use super::mapper_options::MapperOptions;
use super::schema_source::{SchemaSource, split_message};
use super::terminal::{TextOrJson, print_json, print_lines};
use crate::proposer;

/// Say what differs between two schemas, with a rename shown as a rename
#[derive(clap::Args)]
pub struct Diff {
    /// A schema file or SUBJECT@VERSION; `file.proto#Message` picks a message [default: all]
    old: String,
    /// Another, in any format
    new: String,
    /// Exit with 1 if anything differs
    #[arg(long)]
    exit_code: bool,
    #[arg(long, value_enum, default_value_t)]
    output: TextOrJson,
    #[command(flatten)]
    mapper: MapperOptions,
    #[command(flatten)]
    source: SchemaSource,
}

impl Diff {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (old, new) = (shape(&self.source, &self.old)?, shape(&self.source, &self.new)?);
        let is_picked = [&self.old, &self.new].iter().any(|it| split_message(it).1.is_some());
        let changes = proposer::diff(&self.mapper.mapper()?, [&old, &new], is_picked);
        let changes = changes.map_err(anyhow::Error::msg)?;
        match self.output {
            TextOrJson::Json => print_json(&json!({"changes": changes}))?,
            TextOrJson::Text if changes.is_empty() => {
                print_lines(["No field differs.".to_owned()])?
            }
            TextOrJson::Text => print_lines(changes.iter().map(change))?,
        }
        Ok(if self.exit_code && !changes.is_empty() { REFUSED.into() } else { ExitCode::SUCCESS })
    }
}

/// The schema that `argument` names, and its message.
pub fn shape(source: &SchemaSource, argument: &str) -> anyhow::Result<RecordSchema> {
    let picked = split_message(argument).1.map(|_| source.model(argument)).transpose()?;
    let message = picked.as_ref().map(|model| model.name.as_str());
    RecordSchema::new(&source.schema(argument)?, message).map_err(anyhow::Error::msg)
}
