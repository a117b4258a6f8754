use std::process::ExitCode;

use super::remote::{RegistryOptions, block_on};
use super::terminal::{TextOrJson, count, table};
use crate::registry::{FieldSearch, FoundField};

/// Find fields in the latest version of every subject. It exits with 1 if there is none
#[derive(clap::Args)]
pub struct Search {
    /// A part of a field's path, in any case, such as `address.city`
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    text: String,
    /// Only the subjects whose names start with this
    #[arg(long, value_name = "TEXT")]
    subject_prefix: Option<String>,
    /// How many fields to show
    #[arg(long, value_name = "COUNT", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..=1000))]
    limit: u16,
    /// How many to pass over first
    #[arg(long, value_name = "COUNT", default_value_t = 0, value_parser = clap::value_parser!(i32).range(0..))]
    offset: i32,
    #[arg(long, value_enum, default_value_t)]
    output: TextOrJson,
    #[command(flatten)]
    remote: RegistryOptions,
}

impl Search {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let client = self.remote.client()?;
        let (limit, offset) = (self.limit.to_string(), self.offset.to_string());
        let mut query = vec![("q", self.text.as_str()), ("limit", &limit), ("offset", &offset)];
        query.extend(self.subject_prefix.as_deref().map(|prefix| ("subjectPrefix", prefix)));
        let found = loop {
            let found: FieldSearch = block_on(client.get(&["api", "v1", "fields"], &query))?;
            if found.pending == 0 {
                break found;
            }
            eprintln!("The registry has {} left to index.", count(found.pending, "subject"));
        };
        self.output.print(&found, lines)?;
        Ok(ExitCode::from(u8::from(found.total == 0)))
    }
}

fn lines(FieldSearch { total, fields, skipped, .. }: &FieldSearch) -> Vec<String> {
    let row = |it: &FoundField| {
        let path = match &it.message {
            Some(message) => format!("{message}: {}", it.path),
            None => it.path.clone(),
        };
        [format!("{}@{}", it.subject, it.version), path, it.kind.clone()]
    };
    let mut lines = match total {
        0 => vec!["No field matches.".to_owned()],
        _ => table(["VERSION", "FIELD", "TYPE"], fields.iter().map(row)),
    };
    if fields.len() < *total {
        lines.push(format!("These are {} of {total}; --offset shows others.", fields.len()));
    }
    if *skipped > 0 {
        lines.push(format!(
            "{} could not be searched in full.",
            count(*skipped, "very large schema")
        ));
    }
    lines
}
