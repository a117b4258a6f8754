use std::process::ExitCode;

use clap::builder::NonEmptyStringValueParser;
use compound_api::Evolution;
use compound_export::RuleClient;
use compound_schema::compat::Level;
use reqwest::Method;
use serde_json::{Map, Value as Json, json};

use super::project::{named, upper_case};
use super::remote::{RegistryOptions, block_on};
use super::terminal::print_json;

/// Print the config that applies to a subject, after changing what the options name
#[derive(clap::Args)]
pub struct Config {
    /// A subject, or `:.NAME:` for a context [default: all of the default context]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    subject: Option<String>,
    /// BACKWARD, FORWARD or FULL, each perhaps _TRANSITIVE, or NONE
    #[arg(long, value_name = "LEVEL", value_parser = upper_case::<Level>)]
    compatibility: Option<Level>,
    /// `mapped` takes a breaking change that has approved mappings, and `strict` refuses it
    #[arg(long, value_name = "MODE", value_parser = named::<Evolution>)]
    evolution: Option<Evolution>,
    /// Whether new versions get migration rules for Confluent's deserializers
    #[arg(long, value_name = "BOOL")]
    migration_rules: Option<bool>,
    /// The clients in which those rules must work: any of java, python, javascript and go
    #[arg(long, value_name = "CLIENTS", value_delimiter = ',', value_parser = named::<RuleClient>)]
    migration_clients: Option<Vec<RuleClient>>,
    /// Whether a mapping needs an attached trial before anyone may approve it
    #[arg(long, value_name = "BOOL")]
    require_trial: Option<bool>,
    #[command(flatten)]
    remote: RegistryOptions,
}

impl Config {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let client = self.remote.client()?;
        let path = Vec::from_iter(["config"].into_iter().chain(self.subject.as_deref()));
        let keys = [
            ("compatibility", json!(self.compatibility)),
            ("evolution", json!(self.evolution)),
            ("migrationRules", json!(self.migration_rules)),
            ("migrationClients", json!(self.migration_clients)),
            ("requireTrial", json!(self.require_trial)),
        ];
        // A null would clear the key.
        let given = keys.into_iter().filter(|(_, value)| !value.is_null());
        let patch = Map::from_iter(given.map(|(key, value)| (key.to_owned(), value)));
        if !patch.is_empty() {
            let _: Json = block_on(client.write(Method::PUT, &path, &[], &Json::Object(patch)))?;
        }
        print_json(&block_on(client.get::<Json>(&path, &[("defaultToGlobal", "true")]))?)?;
        Ok(ExitCode::SUCCESS)
    }
}
