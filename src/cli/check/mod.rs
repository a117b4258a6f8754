//! `compound check`: the verdict that registering would get.

mod changed_mappings;
mod file_changes;
mod findings;
mod git;
mod lines;
mod offline;
pub mod online;
pub mod outcome;
pub mod output;
mod stored;

use std::process::ExitCode;

use anyhow::{Context, ensure};

use self::git::Revision;
use self::offline::Offline;
use self::outcome::{Outcome, Report};
use self::output::Outputs;
use super::project::{Project, Selection};
use super::schema_source::SchemaSource;

/// Say whether schema files would be accepted, what has changed, and which mappings they need
///
/// Stores nothing, unless --propose is given. Exits with 0 if all are accepted, 1 if one is refused,
/// and 2 if one could not be checked.
#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    selection: Selection,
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
    outputs: Outputs,
    #[command(flatten)]
    source: SchemaSource,
    #[command(flatten)]
    offline: Offline,
}

impl Check {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let report = self.report().inspect_err(|error| self.outputs.announce_failure(error))?;
        self.outputs.emit(&report)?;
        Ok(report.exit_code())
    }

    fn report(&self) -> anyhow::Result<Report> {
        ensure!(
            !self.offline.is_against_files() || self.selection.is_one_file(),
            "--against is for one file; a folder is checked with --against-git, or against a registry"
        );
        let project = self.selection.load(&self.source, !self.offline.is_chosen())?;
        let mut revisions = self.offline.revisions(&project)?;
        let rulings = match self.offline.is_chosen() {
            true => self.offline.judge(&project, &revisions, &self.source)?,
            false => online::judge(&self.source.remote.client()?, &project, self.propose)?,
        };
        let base = if self.offline.is_chosen() { revisions.pop() } else { self.since(&project)? };
        let mut results = Vec::new();
        for (entry, mut ruling) in project.entries().zip(rulings) {
            if let Some(base) = &base {
                changed_mappings::check(entry, &mut ruling, base, &self.offline, &self.source)?;
            }
            let written = if self.write { ruling.write_proposals(entry)? } else { Vec::new() };
            results.push(Outcome::new(entry, ruling, written));
        }
        let removed = base.iter().flat_map(Revision::removed_schemas);
        results.extend(removed.map(|(subject, file)| Outcome::removed(subject, file)));
        Ok(Report::new(results))
    }

    /// A registry has no files, so only git can tell that one is gone.
    fn since<'p>(&self, project: &'p Project) -> anyhow::Result<Option<Revision<'p>>> {
        let Some(name) = &self.since else { return Ok(Revision::branch_point(project)) };
        Revision::open(name, project).map(Some).with_context(|| format!("--since {name}"))
    }
}
