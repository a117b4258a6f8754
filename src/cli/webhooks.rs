use std::process::ExitCode;

use reqwest::Method;
use serde_json::json;

use super::remote::{RegistryOptions, block_on};
use super::terminal::{TextOrJson, count, listed, minute, print_lines, printable, table};
use crate::http::api::{TestOutcome, Webhook, WebhookState};
use crate::registry::webhooks::WebhookDefinition;
use crate::store::{EventType, Secret, WebhookFormat};

/// Have the registry send word of held versions, decisions, registrations and deprecations
#[derive(clap::Args)]
pub struct Webhooks {
    #[command(subcommand)]
    action: WebhookAction,
    #[command(flatten)]
    remote: RegistryOptions,
}

#[derive(clap::Subcommand)]
enum WebhookAction {
    /// Add a webhook, or replace all that is set on one. A new signing secret is printed, once
    Set {
        name: String,
        /// Where to post: https, or http on loopback
        #[arg(long, env = "COMPOUND_WEBHOOK_URL", hide_env_values = true)]
        url: String,
        #[arg(long, value_enum, default_value_t)]
        format: WebhookFormat,
        /// Such as version.held,mapping.revoked [default: all]
        #[arg(long, value_name = "EVENT,…", value_delimiter = ',', value_parser = event_type)]
        events: Vec<EventType>,
        /// Only the subjects whose names start with this
        #[arg(long, value_name = "TEXT")]
        subject_prefix: Option<String>,
        /// Where people reach the registry, for links to its page [default: as in --registry]
        #[arg(long, value_name = "URL")]
        registry_url: Option<String>,
        /// Make a new secret. The old one signs too for a day
        #[arg(long)]
        rotate_secret: bool,
    },
    /// List the webhooks, and how their deliveries are going
    List {
        #[arg(long, value_enum, default_value_t)]
        output: TextOrJson,
    },
    /// Send a test event. It exits with 1 if the receiver does not take it
    Test { name: String },
    /// Try a failing webhook again at once
    Resume {
        name: String,
        /// Go on after this entry of the audit trail, to send events again or to skip some
        #[arg(long, value_name = "SEQ")]
        after: Option<i64>,
    },
    /// Remove a webhook, with the events that it has not been sent
    Remove { name: String },
}

impl Webhooks {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        const ROUTE: &[&str] = &["api", "v1", "webhooks"];
        let client = self.remote.client()?;
        match self.action {
            WebhookAction::Set {
                name,
                url,
                format,
                events,
                subject_prefix,
                registry_url,
                rotate_secret,
            } => {
                let (url, registry_url) =
                    (Secret::new(url), registry_url.or(Some(client.to_string())));
                let body = WebhookDefinition {
                    url,
                    format,
                    events,
                    subject_prefix,
                    registry_url,
                    rotate_secret,
                };
                let Webhook { origin, secret, .. } =
                    block_on(client.write(Method::PUT, &[ROUTE, &[&name]].concat(), &[], &body))?;
                eprintln!("{}", printable(format!("Webhook {name} posts to {origin}.")));
                if let Some(secret) = secret {
                    eprintln!("This is its signing secret. It cannot be shown again.");
                    print_lines([printable(secret)])?;
                }
            }
            WebhookAction::List { output } => {
                let all: Vec<Webhook> = block_on(client.get(ROUTE, &[]))?;
                let headings = ["NAME", "POSTS TO", "EVENTS", "DELIVERED UP TO", "STATE"];
                output.print(&all, |all| table(headings, all.iter().map(row)))?;
            }
            WebhookAction::Test { name } => {
                let route = [ROUTE, &[&name, "test"]].concat();
                let TestOutcome { error, .. } =
                    block_on(client.write(Method::POST, &route, &[], &json!({})))?;
                if let Some(error) = error {
                    print_lines([printable(format!("Not delivered: {error}"))])?;
                    return Ok(ExitCode::FAILURE);
                }
                print_lines(["Delivered.".to_owned()])?;
            }
            WebhookAction::Resume { name, after } => {
                let (route, body) = ([ROUTE, &[&name, "resume"]].concat(), json!({"after": after}));
                let Webhook { delivered_up_to: seq, .. } =
                    block_on(client.write(Method::POST, &route, &[], &body))?;
                print_lines([printable(format!("Webhook {name} goes on after write {seq}."))])?;
            }
            WebhookAction::Remove { name } => {
                block_on(client.send(client.request(Method::DELETE, &[ROUTE, &[&name]].concat())))?;
                print_lines([printable(format!("Webhook {name} is removed."))])?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn event_type(name: &str) -> serde_json::Result<EventType> {
    serde_json::from_value(name.into())
}

fn row(webhook: &Webhook) -> [String; 5] {
    let names = Vec::from_iter(webhook.events.iter().map(|event| json!(event)));
    let events = if names.is_empty() {
        "all".to_owned()
    } else {
        listed(names.iter().flat_map(|it| it.as_str()))
    };
    let (failures, error) = (
        webhook.failures.unsigned_abs() as usize,
        webhook.last_error.as_deref().unwrap_or_default(),
    );
    let state = match webhook.state {
        WebhookState::Working => "working".to_owned(),
        WebhookState::Gone => format!("stopped by the receiver ({error})"),
        WebhookState::Failing => {
            let next = webhook.next_attempt_at.map(minute).unwrap_or_default();
            format!("failed {} ({error}); next at {next}", count(failures, "time"))
        }
    };
    [
        webhook.name.clone(),
        webhook.origin.clone(),
        events,
        webhook.delivered_up_to.to_string(),
        state,
    ]
}
