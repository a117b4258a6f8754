//! `compound mappings`: the reviewer's commands.

mod api;
mod show;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use compound_gate::MappingDocument;
use serde_json::Value as Json;

pub use self::api::{MappingsApi, page_url};
use super::impact;
use super::project::schema_reference;
use super::schema_source::{SchemaSource, read_text};
use super::terminal::{TextOrJson, print, print_json, print_lines, printable};
use crate::http::api::{MappingBody, MappingSummary};

/// Review the mappings that a registry keeps
#[derive(clap::Args)]
pub struct MappingsCommand {
    #[command(subcommand)]
    action: MappingsAction,
    #[command(flatten)]
    schemas: SchemaSource,
}

#[derive(clap::Subcommand)]
enum MappingsAction {
    /// List them, newest first
    List {
        #[arg(long)]
        subject: Option<String>,
        /// `proposed` gives the review queue
        #[arg(long, value_parser = ["proposed", "approved", "rejected", "waived"])]
        status: Option<String>,
        #[arg(long, value_enum, default_value_t)]
        output: TextOrJson,
    },
    /// Show one: its STL, the fields in doubt with their evidence, and who did what
    Show {
        id: i32,
        /// [default: the latest]
        #[arg(long)]
        revision: Option<i32>,
        #[arg(long, value_enum, default_value_t)]
        output: ShowFormat,
    },
    /// Store a proposal that no registration has asked for, such as the way back from `long` to `int`
    Propose {
        subject: String,
        /// SUBJECT@VERSION, or a schema file
        source: String,
        /// The same
        target: String,
    },
    /// Store a file as the next revision, for approval
    Edit {
        #[command(flatten)]
        read: RevisionArgs,
        /// The new STL
        file: PathBuf,
    },
    /// Have the registry's LLM go over one, and store its answer as the next revision, for approval
    AskLlm {
        id: i32,
        /// Fail unless this is still the latest revision
        #[arg(long)]
        revision: Option<i32>,
    },
    /// Put a revision in force, so that consumers get it
    Approve(DecisionArgs),
    /// Turn a revision down
    Reject(DecisionArgs),
    /// Take back the approved revision, so that resolvers and bridges stop using it
    ///
    /// It first shows what depends on the mapping. At a terminal, it asks before it stops a running consumer.
    Revoke {
        #[command(flatten)]
        read: RevisionArgs,
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
    /// Agree that no mapping is needed this way
    Waive(DecisionArgs),
}

#[derive(clap::Args)]
struct RevisionArgs {
    id: i32,
    /// The revision that you have read; needed once there is more than one, except to revoke
    #[arg(long)]
    revision: Option<i32>,
    /// The reason, for the mapping's history
    #[arg(long, default_value = "", hide_default_value = true)]
    note: String,
}

#[derive(clap::Args)]
struct DecisionArgs {
    #[command(flatten)]
    read: RevisionArgs,
    /// Fail if the mapping's history has grown past this event, which `show` prints
    #[arg(long, value_name = "NUMBER")]
    last_event: Option<i32>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ShowFormat {
    #[default]
    Text,
    Json,
    /// The text alone, pinned to its schemas
    Stl,
}

impl MappingsCommand {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let client = self.schemas.remote.client()?;
        let mappings = MappingsApi(&client);
        let tell = |summary: MappingSummary| print_lines([printable(summary.sentence())]);
        match self.action {
            MappingsAction::List { subject, status, output: TextOrJson::Json } => {
                print_json(&mappings.list::<Json>(subject.as_deref(), status.as_deref())?)?;
            }
            MappingsAction::List { subject, status, output: TextOrJson::Text } => {
                print_lines(show::list(&mappings.list(subject.as_deref(), status.as_deref())?))?;
            }
            MappingsAction::Show { id, revision, output: ShowFormat::Json } => {
                print_json(&mappings.get_as::<Json>(id, revision)?)?;
            }
            MappingsAction::Show { id, revision, output: ShowFormat::Stl } => {
                let MappingBody { summary, stl, .. } = mappings.get(id, revision)?;
                print(&MappingDocument::pinned(&stl, &summary.source.id(), &summary.target.id()))?;
            }
            MappingsAction::Show { id, revision, output: ShowFormat::Text } => {
                print_lines(show::details(&mappings.get(id, revision)?, &page_url(&client, id)))?;
            }
            MappingsAction::Propose { subject, source, target } => {
                let reference = |argument| schema_reference(&self.schemas, &client, argument);
                let stored =
                    mappings.propose(&subject, reference(&source)?, reference(&target)?)?;
                print_lines(show::details(&stored, &page_url(&client, stored.summary.id)))?;
            }
            MappingsAction::Edit { read, file } => {
                let stl = read_text(&file).with_context(|| file.display().to_string())?;
                tell(mappings.edit(read.id, read.revision(&mappings)?, &stl, &read.note)?)?;
            }
            MappingsAction::AskLlm { id, revision } => {
                let asked = revision.unwrap_or(mappings.get(id, None)?.summary.revision);
                let answer = mappings.ask_llm(id, asked)?;
                if answer.summary.revision == asked {
                    eprintln!("The LLM had nothing to add.");
                }
                print_lines(show::details(&answer, &page_url(&client, id)))?;
            }
            MappingsAction::Approve(read) => tell(read.decide(&mappings, "approve")?)?,
            MappingsAction::Reject(read) => tell(read.decide(&mappings, "reject")?)?,
            MappingsAction::Waive(read) => tell(read.decide(&mappings, "waive")?)?,
            MappingsAction::Revoke { mut read, yes } => {
                impact::before_revoking(&client, read.id, yes)?;
                // Stopping a wrong mapping must not wait for anyone to read it.
                if read.revision.is_none() {
                    read.revision = mappings.get(read.id, None)?.summary.approved_revision;
                }
                tell(DecisionArgs { read, last_event: None }.decide(&mappings, "revoke")?)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl RevisionArgs {
    fn revision(&self, mappings: &MappingsApi<'_>) -> anyhow::Result<i32> {
        if let Some(revision) = self.revision {
            return Ok(revision);
        }
        let MappingSummary { id, revision, .. } = mappings.get(self.id, None)?.summary;
        ensure!(
            revision == 1,
            "mapping {id} has been edited, so name the revision that you have read; the latest is --revision {revision}"
        );
        Ok(revision)
    }
}

impl DecisionArgs {
    fn decide(&self, mappings: &MappingsApi<'_>, decision: &str) -> anyhow::Result<MappingSummary> {
        let Self { read, last_event } = self;
        mappings.decide(read.id, (read.revision(mappings)?, *last_event), decision, &read.note)
    }
}
