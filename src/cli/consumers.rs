use std::process::ExitCode;

use compound_api::MappingLink;
use compound_client::Client;
use reqwest::Method;
use serde_json::{Value as Json, json};

use super::mappings::page_url;
use super::project::schema_reference;
use super::remote::block_on;
use super::schema_source::SchemaSource;
use super::terminal::{TextOrJson, count, listed, print_json, print_lines, printable, table};
use crate::http::api::{Consumer, ConsumerKind, ConsumerOverview, ConsumerStatus};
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
    /// Show who reads what in every subject, who is behind, and who is waiting
    Status {
        /// Only the subjects whose names start with this
        #[arg(long, value_name = "TEXT")]
        subject_prefix: Option<String>,
        /// Only the consumers that are behind the latest version, lack a mapping, or read a deprecated version
        #[arg(long, value_parser = ["behind", "waiting", "deprecated"])]
        only: Option<String>,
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
            ConsumerAction::Status { subject_prefix, only, output } => {
                let headings = ["SUBJECT", "NAME", "KIND", "READS", "BEHIND", "NOTES"];
                let all = statuses(&client, subject_prefix.as_deref(), only.as_deref())?;
                output.print(&all, |all| table(headings, all.iter().map(ConsumerStatus::row)))?;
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

fn statuses(
    client: &Client,
    prefix: Option<&str>,
    only: Option<&str>,
) -> anyhow::Result<Vec<ConsumerStatus>> {
    let mut all = Vec::new();
    loop {
        let offset = all.len().to_string();
        let mut query = vec![("offset", offset.as_str()), ("limit", "1000")];
        query.extend(prefix.map(|prefix| ("subjectPrefix", prefix)));
        query.extend(only.map(|only| ("only", only)));
        let ConsumerOverview { consumers, more } =
            block_on(client.get(&["api", "v1", "consumers"], &query))?;
        all.extend(consumers);
        if !more {
            return Ok(all);
        }
    }
}

impl ConsumerStatus {
    fn row(&self) -> [String; 6] {
        let kind = match self.kind {
            ConsumerKind::Declared => "declared",
            ConsumerKind::Running => "running",
        };
        let reads = match (self.version, self.own_schema) {
            (Some(version), false) => format!("version {version}"),
            (Some(version), true) => format!("its own schema, from version {version}"),
            (None, _) => "its own schema".to_owned(),
        };
        let waiting = self.waiting.then(|| match self.waiting_for.is_empty() {
            true => "waits for a mapping that nobody has proposed".to_owned(),
            false => format!("waits for mapping {}", listed(&self.waiting_for)),
        });
        let deprecated =
            self.deprecation.as_ref().map(|it| format!("deprecated, move by {}", it.date));
        let notes = Vec::from_iter(waiting.into_iter().chain(deprecated)).join("; ");
        let behind = if self.behind == 0 { String::new() } else { count(self.behind, "version") };
        [self.subject.clone(), self.name.clone(), kind.to_owned(), reads, behind, notes]
    }
}
