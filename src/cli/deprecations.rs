use std::process::ExitCode;

use anyhow::Context;
use compound_client::Client;
use jiff::civil::Date;
use reqwest::Method;
use serde_json::json;

use super::remote::{RegistryOptions, block_on, get_all};
use super::schema_source::split_version;
use super::terminal::{TextOrJson, listed, print_lines, printable, table};
use crate::http::api::DeprecatedVersion;

/// Ask the users of a version to leave it, and see who still uses it
#[derive(clap::Args)]
pub struct Deprecations {
    #[command(subcommand)]
    action: DeprecationAction,
    #[command(flatten)]
    remote: RegistryOptions,
}

#[derive(clap::Subcommand)]
enum DeprecationAction {
    /// Deprecate a version, or change the date or the reason
    Set {
        #[arg(value_name = "SUBJECT@VERSION")]
        version: String,
        /// The day by which its users should have moved
        #[arg(long, value_name = "YYYY-MM-DD")]
        date: Date,
        /// One line, which checks and consumers' logs show
        #[arg(long)]
        reason: String,
    },
    /// List the deprecated versions, with who still uses each
    List {
        #[arg(long)]
        subject: Option<String>,
        #[arg(long, value_enum, default_value_t)]
        output: TextOrJson,
    },
    /// Take back a deprecation
    Remove {
        #[arg(value_name = "SUBJECT@VERSION")]
        version: String,
    },
}

impl Deprecations {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let client = self.remote.client()?;
        match &self.action {
            DeprecationAction::Set { version, date, reason } => {
                let body = json!({"date": date, "reason": reason});
                let DeprecatedVersion { deprecation, used_by } =
                    block_on(client.write(Method::PUT, &route(version)?, &[], &body))?;
                let users = match used_by.is_empty() {
                    true => "Nobody is known to use it.".to_owned(),
                    false => format!("It is still used by {}.", listed(used_by)),
                };
                print_lines([printable(deprecation), printable(users)])?;
            }
            DeprecationAction::List { subject, output } => {
                let headings = ["VERSION", "DATE", "REASON", "STILL USED BY"];
                output.print(&all(&client, subject.as_deref())?, |all| {
                    table(headings, all.iter().map(row))
                })?;
            }
            DeprecationAction::Remove { version } => {
                block_on(client.send(client.request(Method::DELETE, &route(version)?)))?;
                print_lines([printable(format!("{version} is not deprecated"))])?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn route(name: &str) -> anyhow::Result<[&str; 7]> {
    let (subject, version) =
        split_version(name).with_context(|| format!("`{name}` is not SUBJECT@VERSION"))?;
    Ok(["api", "v1", "subjects", subject, "versions", version, "deprecation"])
}

fn all(client: &Client, subject: Option<&str>) -> anyhow::Result<Vec<DeprecatedVersion>> {
    let filter = Vec::from_iter(subject.map(|subject| ("subject", subject)));
    get_all(client, &["api", "v1", "deprecations"], &filter)
}

fn row(DeprecatedVersion { deprecation: it, used_by }: &DeprecatedVersion) -> [String; 4] {
    [
        format!("{}@{}", it.subject, it.version),
        it.date.to_string(),
        it.reason.clone(),
        listed(used_by),
    ]
}
