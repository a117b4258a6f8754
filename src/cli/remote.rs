//! The options of every command that talks to a registry.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Context;
use compound_client::Client;
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;

/// Where `compound serve` listens unless it is told otherwise.
const LOCAL: &str = "http://127.0.0.1:8081";

#[derive(clap::Args)]
#[command(next_help_heading = "Registry")]
pub struct RegistryOptions {
    /// The registry; `user:password@` in it signs in [default: http://127.0.0.1:8081]
    #[arg(
        long,
        global = true,
        env = "COMPOUND_REGISTRY",
        value_name = "URL",
        hide_env_values = true
    )]
    pub registry: Option<String>,
    /// An API key or an OIDC token
    #[arg(long, global = true, env = "COMPOUND_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// More certificates to trust, as PEM
    #[arg(long, global = true, env = "COMPOUND_CA_FILE", value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

impl RegistryOptions {
    pub fn client(&self) -> anyhow::Result<Client> {
        let url = self.registry.as_deref().unwrap_or(LOCAL);
        connect(url, self.token.as_deref(), self.ca_file.as_deref())
    }
}

pub fn connect(url: &str, token: Option<&str>, ca_file: Option<&Path>) -> anyhow::Result<Client> {
    let mut client = Client::new(url)?;
    // A CI system sets a secret that it withholds to the empty string.
    if let Some(token) = token.filter(|token| !token.is_empty()) {
        client = client.with_token(token);
    }
    let Some(file) = ca_file else { return Ok(client) };
    let trust = || anyhow::Ok(client.with_root_certificates(&fs::read(file)?)?);
    trust().with_context(|| format!("--ca-file {}", file.display()))
}

/// Waits for `work`. All calls share a runtime, since a client's connections live on one.
pub fn block_on<T, E: Into<anyhow::Error>>(
    work: impl Future<Output = Result<T, E>>,
) -> anyhow::Result<T> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let runtime = RUNTIME.get_or_init(Runtime::new).as_ref().context("cannot start threads")?;
    runtime.block_on(work).map_err(Into::into)
}

/// Every page of a list.
pub fn get_all<T: DeserializeOwned>(
    client: &Client,
    segments: &[&str],
    filter: &[(&str, &str)],
) -> anyhow::Result<Vec<T>> {
    const PAGE: usize = 500;
    let mut all = Vec::new();
    loop {
        let (offset, limit) = (all.len().to_string(), PAGE.to_string());
        let query = [&[("offset", offset.as_str()), ("limit", &limit)], filter].concat();
        let page: Vec<T> = block_on(client.get(segments, &query))?;
        let is_last = page.len() < PAGE;
        all.extend(page);
        if is_last {
            return Ok(all);
        }
    }
}
