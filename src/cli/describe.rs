use std::process::ExitCode;

use compound_schema::{Description, DescriptionRow};
use serde_json::Value;

use super::schema_source::SchemaSource;
use super::terminal::{TextOrJson, print_json, print_lines, printable, table};

/// A longer cell is cut short in the table, unless it is a path or a doc.
const MAX_CELL_CHARS: usize = 48;
const HEADINGS: [&str; 8] =
    ["PATH", "TYPE", "OPTIONAL", "DEFAULT", "UNIT", "RANGE", "ALIASES", "DOC"];

/// Print a schema's fields as mappings see them, whatever its format
#[derive(clap::Args)]
pub struct Describe {
    /// A schema file or SUBJECT@VERSION; `file.proto#Message` picks a message
    schema: String,
    /// A table, or JSON that cuts nothing short
    #[arg(long, value_enum, default_value_t)]
    output: TextOrJson,
    #[command(flatten)]
    source: SchemaSource,
}

impl Describe {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let model = self.source.model(&self.schema)?;
        let description = Description::of(&model);
        match self.output {
            TextOrJson::Text => print_lines(lines(&description))?,
            TextOrJson::Json => print_json(&description)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn lines(description: &Description<'_>) -> Vec<String> {
    let rows = Vec::from_iter(description.fields.iter().map(cells));
    let is_used = |column: usize| rows.iter().any(|cells| !cells[column].is_empty());
    let headings = std::array::from_fn(|at| if is_used(at) { HEADINGS[at] } else { "" });
    let mut lines = vec![one_line(&format!("{} ({})", description.name, description.format))];
    lines.extend(description.doc.map(one_line));
    lines.push(String::new());
    lines.extend(table(headings, rows));
    lines
}

fn cells(row: &DescriptionRow<'_>) -> [String; HEADINGS.len()] {
    let limit = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name} {text}"),
        other => format!("{name} {other}"),
    };
    [
        row.path.to_string(),
        short(&row.kind),
        if row.optional { "yes" } else { "no" }.to_owned(),
        short(&row.default.map(Value::to_string).unwrap_or_default()),
        short(row.unit.unwrap_or_default()),
        short(&Vec::from_iter(row.range.iter().map(limit)).join(", ")),
        short(&row.aliases.join(", ")),
        one_line(row.doc.unwrap_or_default()),
    ]
}

fn one_line(text: &str) -> String {
    printable(Vec::from_iter(text.split_whitespace()).join(" "))
}

fn short(text: &str) -> String {
    let text = one_line(text);
    if text.chars().count() <= MAX_CELL_CHARS {
        return text;
    }
    text.chars().take(MAX_CELL_CHARS - 1).chain(['…']).collect()
}
