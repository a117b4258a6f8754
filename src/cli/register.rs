use std::process::ExitCode;

use anyhow::Context;
use compound_api::MappingLink;
use compound_client::{Client, ClientError, StatusError};
use foldhash::HashMap;
use reqwest::{Method, StatusCode};
use serde::Deserialize;

use super::check::online;
use super::check::output::text;
use super::check::report::{CheckReport, SubjectReport};
use super::failure::REFUSED;
use super::mappings::{MappingsApi, page_url};
use super::project::{FileSelection, Project};
use super::remote::block_on;
use super::schema_source::SchemaSource;
use super::terminal::{BAD, BOLD, DIM, GOOD, WARY, print_lines, printable, styled};
use crate::http::api::MappingBody;
use crate::registry::MappingStatus;

/// Publish schema files, references first, with the mappings beside them
///
/// Approves those mappings if the credentials may, and otherwise says who must. It is safe to repeat.
/// Exits with 0 if all is done, 1 if a schema is refused or a mapping awaits approval, and 2 on a failure.
#[derive(clap::Args)]
pub struct Register {
    #[command(flatten)]
    selection: FileSelection,
    /// Leave the mappings for someone else to approve, whatever the credentials
    #[arg(long)]
    no_approve: bool,
    #[command(flatten)]
    source: SchemaSource,
}

#[derive(Deserialize)]
struct RegisterReply {
    id: i32,
    version: i32,
}

impl Register {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (client, project) =
            (self.source.remote.client()?, self.selection.load(&self.source, true)?);
        let checked_schemas = project.entries().zip(online::judge(&client, &project, true)?);
        let report = CheckReport::new(
            checked_schemas.map(|(entry, it)| SubjectReport::new(entry, it, Vec::new())).collect(),
        );
        if !report.accepted {
            let ending =
                styled(BAD.bold(), format!("{}. Nothing is registered.", report.summary()));
            let next = report.next_steps().map(str::to_owned);
            print_lines(text::outcomes(&report).into_iter().chain([ending]).chain(next))?;
            return Ok(report.exit_code());
        }

        let (mut is_waiting, mut is_held) = (false, false);
        for outcome in &report.results {
            let verdict = &outcome.judgement.verdict;
            print_lines(outcome.findings.iter().filter_map(text::warning))?;
            for (name, stored) in
                verdict.given.iter().filter_map(|it| Some((&it.name, it.stored.as_ref()?)))
            {
                if !self.approve(&client, &outcome.subject, name, stored)? {
                    let mut needed =
                        verdict.mappings.iter().filter_map(|need| need.stored.as_ref());
                    is_held |= needed.any(|needed| needed.id == stored.id);
                    is_waiting = true;
                }
            }
        }
        if is_held {
            let ending =
                "Nothing is registered yet. Run this again once the mappings are approved.";
            print_lines([styled(WARY.bold(), ending)])?;
        }
        let is_done = !is_held && publish(&client, &project, &report)? && !is_waiting;
        Ok(if is_done { ExitCode::SUCCESS } else { REFUSED.into() })
    }

    /// Whether the file's mapping has been decided on, now or earlier.
    fn approve(
        &self,
        client: &Client,
        subject: &str,
        file: &str,
        stored: &MappingLink,
    ) -> anyhow::Result<bool> {
        let (mappings, MappingLink { id, revision, .. }) = (MappingsApi(client), stored);
        let tell = |mark: String, news: String| {
            print_lines([format!("{mark} {}: {news}", styled(BOLD, file))])
        };
        let MappingBody { summary, needs_trial, .. } = mappings.get(*id, Some(*revision))?;
        match summary.status {
            MappingStatus::Approved | MappingStatus::Waived => return Ok(true),
            MappingStatus::Rejected => {
                tell(
                    styled(WARY, '!'),
                    format!("mapping {id} was rejected or revoked, and stays so"),
                )?;
                return Ok(true);
            }
            MappingStatus::Proposed if needs_trial => {
                let command = format!("compound trial --proposal {id} --revision {revision}");
                tell(styled(WARY, '…'), format!("awaits a trial: `{command} --attach FILE`"))?;
                return Ok(false);
            }
            MappingStatus::Proposed => {}
        }
        let mut why = String::new();
        if !self.no_approve {
            let seen = (*revision, Some(summary.last_event));
            let note = format!("registered from {file}");
            let error = match mappings.decide(*id, seen, "approve", &note) {
                Ok(decided) => {
                    let status = decided.status_word();
                    tell(
                        styled(GOOD, '✓'),
                        format!("{status} as mapping {id}, revision {revision}"),
                    )?;
                    return Ok(true);
                }
                Err(error) => error,
            };
            match refusal(&error, StatusCode::FORBIDDEN) {
                Some(refusal) => why = format!(" ({})", printable(&refusal.message)),
                None => return Err(error.context(file.to_owned())),
            }
        }
        tell(styled(WARY, '…'), format!("awaits approval{why}"))?;
        print_lines([
            printable(format!(
                "  Someone else with the right `approve` on '{subject}' must review it at {}",
                page_url(client, *id)
            )),
            format!("  or run `compound mappings approve {id} --revision {revision}`."),
        ])?;
        Ok(false)
    }
}

/// Whether all went in. One is refused only if its subject has changed since the check.
fn publish(client: &Client, project: &Project, report: &CheckReport) -> anyhow::Result<bool> {
    let mut versions = HashMap::default();
    for (entry, outcome) in project.entries().zip(&report.results) {
        let subject = styled(BOLD, &entry.subject);
        if let (true, Some(version)) = (outcome.judgement.registered, outcome.judgement.version) {
            print_lines([format!("{} {subject}: already version {version}", styled(DIM, '='))])?;
            versions.insert(entry.subject.as_str(), version);
            continue;
        }
        let body = entry.submission(|subject| versions.get(subject).copied());
        let (path, query) =
            (["subjects", &entry.subject, "versions"], project.registration_query());
        let answer = block_on(client.write(Method::POST, &path, query, &body));
        if let Some(refusal) =
            answer.as_ref().err().and_then(|it| refusal(it, StatusCode::CONFLICT))
        {
            print_lines([format!(
                "{} {subject}: {}",
                styled(BAD, '✗'),
                printable(&refusal.message)
            )])?;
            return Ok(false);
        }
        let RegisterReply { id, version } =
            answer.with_context(|| entry.path().display().to_string())?;
        print_lines([format!(
            "{} {subject}: registered as version {version}, id {id}",
            styled(GOOD, '✓')
        )])?;
        versions.insert(entry.subject.as_str(), version);
    }
    Ok(true)
}

fn refusal(error: &anyhow::Error, status: StatusCode) -> Option<&StatusError> {
    error.downcast_ref::<ClientError>()?.refusal().filter(|refusal| refusal.status == status)
}
