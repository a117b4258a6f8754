//! `compound check`: the verdict that registering would get.

mod changed_mappings;
mod checked_schema;
mod displayed_mapping;
mod file_changes;
mod findings;
mod git;
mod lines;
mod offline;
pub mod online;
pub mod output;
pub mod report;
mod stored;
mod trials;

use std::process::ExitCode;

use anyhow::{Context, ensure};

use self::git::GitRevision;
use self::offline::OfflineChecker;
use self::output::OutputOptions;
use self::report::{CheckReport, SubjectReport};
use super::project::{FileSelection, Project};
use super::schema_source::SchemaSource;

/// Say whether schema files would be accepted, what has changed, and which mappings they need
///
/// Stores nothing, unless --propose is given. Exits with 0 if all are accepted, 1 if one is refused,
/// and 2 if one could not be checked.
#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    selection: FileSelection,
    /// Save the proposed mappings beside their schemas, to review and commit
    #[arg(long)]
    write: bool,
    /// Send the proposed mappings and the .stl files to the registry, for review
    #[arg(long, conflicts_with = "baseline")]
    propose: bool,
    /// With a registry, the git revision that tells which files were removed [default: where HEAD
    /// left the main branch]
    #[arg(long, value_name = "REVISION", conflicts_with = "baseline")]
    since: Option<String>,
    #[command(flatten)]
    outputs: OutputOptions,
    #[command(flatten)]
    source: SchemaSource,
    #[command(flatten)]
    offline: OfflineChecker,
}

impl Check {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let report = self.report().inspect_err(|error| self.outputs.announce_failure(error))?;
        self.outputs.emit(&report)?;
        Ok(report.exit_code())
    }

    fn report(&self) -> anyhow::Result<CheckReport> {
        ensure!(
            !self.offline.is_against_files() || self.selection.is_one_file(),
            "--against is for one file; a folder is checked with --against-git, or against a registry"
        );
        let project = self.selection.load(&self.source, !self.offline.is_chosen())?;
        let mut revisions = self.offline.revisions(&project)?;
        let checked_schemas = match self.offline.is_chosen() {
            true => self.offline.judge(&project, &revisions, &self.source)?,
            false => online::judge(&self.source.remote.client()?, &project, self.propose)?,
        };
        let base = if self.offline.is_chosen() { revisions.pop() } else { self.since(&project)? };
        let mut results = Vec::new();
        for (entry, mut checked_schema) in project.entries().zip(checked_schemas) {
            if let Some(base) = &base {
                changed_mappings::check(
                    entry,
                    &mut checked_schema,
                    base,
                    &self.offline,
                    &self.source,
                )?;
            }
            let written =
                if self.write { checked_schema.write_proposals(entry)? } else { Vec::new() };
            results.push(SubjectReport::new(entry, checked_schema, written));
        }
        let removed = base.iter().flat_map(GitRevision::removed_schemas);
        results.extend(removed.map(|(subject, file)| SubjectReport::removed(subject, file)));
        Ok(CheckReport::new(results))
    }

    /// A registry has no files, so only git can tell that one is gone.
    fn since<'p>(&self, project: &'p Project) -> anyhow::Result<Option<GitRevision<'p>>> {
        let Some(name) = &self.since else { return Ok(GitRevision::branch_point(project)) };
        GitRevision::open(name, project).map(Some).with_context(|| format!("--since {name}"))
    }
}
