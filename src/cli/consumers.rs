use std::process::ExitCode;

use compound_api::MappingLink;
use reqwest::Method;
use serde_json::{Value as Json, json};

use super::mappings::page_url;
use super::project::schema_reference;
use super::remote::block_on;
use super::schema_source::SchemaSource;
use super::terminal::{TextOrJson, print_json, print_lines, printable, table};
use crate::http::api::Consumer;
use crate::registry::MappingStatus;

/// Declare who reads a subject and with what schema, so that the gate protects them by name
#[derive(clap::Args)]
pub struct Consumers {
    #[command(subcommand)]
    action: ConsumerAction,
    #[command(flatten)]
    source: SchemaSource,
}

#[derive(clap::Subcommand)]
enum ConsumerAction {
    /// Declare or replace the schema that a consumer reads a subject with
    Declare {
        subject: String,
        /// The consumer's name
        name: String,
        /// A schema file in any format, or SUBJECT@VERSION; `file.proto#Message` picks a message
        schema: String,
        /// The version that its first mapping leads from [default: the latest]
        #[arg(long, value_name = "VERSION")]
        reads_version: Option<i32>,
        /// The full name of the Protobuf message that it reads there [default: the first]
        #[arg(long, value_name = "MESSAGE")]
        reads_message: Option<String>,
    },
    /// List a subject's consumers
    List {
        subject: String,
        #[arg(long, value_enum, default_value_t)]
        output: TextOrJson,
    },
    /// Remove a consumer, so that the gate no longer protects it
    Remove { subject: String, name: String },
}

impl Consumers {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let client = self.source.remote.client()?;
        match &self.action {
            ConsumerAction::Declare { subject, name, schema, reads_version, reads_message } => {
                let mut body = schema_reference(&self.source, &client, schema)?;
                body["readsVersion"] = json!(reads_version);
                body["readsMessage"] = json!(reads_message);
                let path = ["api", "v1", "subjects", subject, "consumers", name];
                let consumer: Consumer = block_on(client.write(Method::PUT, &path, &[], &body))?;
                let declared = format!("{name} reads {subject} with {}", consumer.reads());
                let mappings = consumer.mappings.iter().map(|it| match it.status {
                    MappingStatus::Proposed => {
                        format!("{}; review it at {}", it.sentence(), page_url(&client, it.id))
                    }
                    _ => it.sentence(),
                });
                let is_shown =
                    |stored: &MappingLink| consumer.mappings.iter().any(|it| it.id == stored.id);
                let missing = consumer
                    .missing
                    .iter()
                    .filter(|need| !need.stored.as_ref().is_some_and(is_shown));
                let missing = missing.map(|need| format!("to read every version, {need}"));
                print_lines([declared].into_iter().chain(mappings).chain(missing).map(printable))?;
            }
            ConsumerAction::List { subject, output } => {
                let path = ["api", "v1", "subjects", subject, "consumers"];
                if *output == TextOrJson::Json {
                    print_json(&block_on(client.get::<Json>(&path, &[]))?)?;
                } else {
                    let all: Vec<Consumer> = block_on(client.get(&path, &[]))?;
                    let rows = all.into_iter().map(Consumer::row);
                    print_lines(table(["NAME", "READS WITH", "MAPPINGS", "DECLARED BY"], rows))?;
                }
            }
            ConsumerAction::Remove { subject, name } => {
                let path = ["api", "v1", "subjects", subject, "consumers", name];
                block_on(client.send(client.request(Method::DELETE, &path)))?;
                print_lines([printable(format!("{name} no longer reads {subject}"))])?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Consumer {
    fn reads(&self) -> String {
        match self.version {
            Some(version) => format!("version {version}"),
            None => format!("its own {} schema", self.text.schema_type),
        }
    }

    fn row(self) -> [String; 4] {
        let mappings = self.mappings.iter().map(|it| format!("{} ({})", it.id, it.status_word()));
        let (reads, mappings) = (self.reads(), Vec::from_iter(mappings).join(", "));
        [self.name, reads, mappings, self.declared_by]
    }
}
