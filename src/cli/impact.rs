use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use compound_client::Client;
use jiff::Timestamp;
use tokio::time::timeout;

use super::remote::{RegistryOptions, block_on};
use super::schema_source::split_version;
use super::terminal::{BOLD, TextOrJson, WARY, count, listed, printable, styled};
use crate::http::api::ImpactBody;
use crate::registry::{Period, RunningConsumer};

/// Stopping a wrong mapping must not wait long for a report on it.
const PATIENCE_BEFORE_REVOKING: Duration = Duration::from_secs(5);

/// Show what depends on a mapping or a version, and who has used it when
#[derive(clap::Args)]
pub struct Impact {
    /// A mapping's id, or SUBJECT@VERSION
    #[arg(value_name = "ID|SUBJECT@VERSION")]
    of: String,
    #[arg(long, value_enum, default_value_t)]
    output: TextOrJson,
    #[command(flatten)]
    remote: RegistryOptions,
}

impl Impact {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let path = match split_version(&self.of) {
            Some((subject, version)) => {
                vec!["api", "v1", "subjects", subject, "versions", version, "impact"]
            }
            None => {
                let neither =
                    || format!("`{}` is neither a mapping's id nor SUBJECT@VERSION", self.of);
                self.of.parse::<i32>().ok().with_context(neither)?;
                vec!["api", "v1", "mappings", &self.of, "impact"]
            }
        };
        self.output.print(&block_on(self.remote.client()?.get(&path, &[]))?, lines)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Fails only if the person at the terminal declines.
pub fn before_revoking(client: &Client, id: i32, is_confirmed: bool) -> anyhow::Result<()> {
    let path = ["api", "v1", "mappings", &id.to_string(), "impact"];
    let fetch =
        async { anyhow::Ok(timeout(PATIENCE_BEFORE_REVOKING, client.get(&path, &[])).await??) };
    let mut screen = anstream::stderr();
    let impact: ImpactBody = match block_on(fetch) {
        Ok(impact) => impact,
        Err(error) => {
            writeln!(screen, "Cannot tell what depends on it: {}", printable(error)).ok();
            return Ok(());
        }
    };
    writeln!(screen, "{}\n", lines(&impact).join("\n")).ok();
    let converts = |it: &&RunningConsumer| it.current_uses().any(|it| !it.waiting);
    let stopped = impact.running_consumers.iter().filter(converts).count();
    if stopped > 0 && !is_confirmed && io::stdin().is_terminal() && io::stderr().is_terminal() {
        write!(screen, "Revoke it, and stop {}? [y/N] ", count(stopped, "running consumer"))?;
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), "nothing was revoked");
    }
    Ok(())
}

fn lines(impact: &ImpactBody) -> Vec<String> {
    let mut lines = Vec::from_iter(impact.deprecation.iter().map(|it| styled(WARY, it)));
    for mapping in &impact.mappings {
        lines.push(styled(BOLD, mapping.summary.sentence()));
        lines.extend(mapping.periods.iter().map(|it| format!("  {}", printable(period(it)))));
    }
    let before = lines.len();
    let mut section = |title: &str, body: Vec<String>| {
        if !body.is_empty() {
            lines.extend([String::new(), styled(BOLD, title)]);
            lines.extend(body.into_iter().map(|line| format!("  {}", printable(line))));
        }
    };
    section("Running consumers", impact.running_consumers.iter().flat_map(running).collect());
    let declared = impact.declared_consumers.iter().map(|it| {
        format!(
            "{}, declared by {}, for the records of version{} {}",
            it.name,
            it.declared_by,
            if it.from.len() == 1 { "" } else { "s" },
            listed(&it.from)
        )
    });
    section("Declared consumers", declared.collect());
    section("Composed from it", impact.shortcuts.iter().map(|it| it.sentence()).collect());
    let referrers = impact.referrers.iter().map(|it| format!("{}@{}", it.subject, it.version));
    section("Schemas that refer to it", referrers.collect());
    let routes = impact.routes.chunk_by(|one, other| one.from == other.from).map(|routes| {
        format!("from version {} to {}", routes[0].from, listed(routes.iter().map(|it| it.to)))
    });
    let more =
        impact.more_routes.then(|| "and perhaps more, between versions further apart".into());
    section("Routes", routes.chain(more).collect());
    if lines.len() == before {
        lines.push("Nothing is known to depend on it.".to_owned());
    }
    lines
}

fn period(period: &Period) -> String {
    let Period { revision, from, approved_by, .. } = period;
    let waiver = if period.waiver { ", a waiver," } else { "" };
    let start = format!("{}, approved by {approved_by}", second(*from));
    match period.until.zip(period.ended_by.as_ref()) {
        Some((until, by)) => {
            let how = if period.revoked { "revoked" } else { "replaced" };
            format!(
                "revision {revision}{waiver} was in force from {start}, until {}, {how} by {by}",
                second(until)
            )
        }
        None if period.suspended => {
            format!("revision {revision} was in force from {start}, until the upgrade")
        }
        None => format!("revision {revision}{waiver} has been in force since {start}"),
    }
}

fn running(consumer: &RunningConsumer) -> Vec<String> {
    let RunningConsumer { name, caller, library, .. } = consumer;
    let reads = if consumer.running { "reads" } else { "has stopped, and read" };
    let target = match (consumer.version, &consumer.consumer) {
        (Some(version), _) => format!("version {version}"),
        (None, Some(name)) => format!("consumer {name}"),
        (None, None) => "a schema that is no longer declared".to_owned(),
    };
    let uses = consumer.uses.iter().map(|it| {
        let does = match (it.waiting, it.current) {
            (false, true) => "converts",
            (false, false) => "converted",
            (true, true) => "cannot convert",
            (true, false) => "could not convert",
        };
        let how = if it.waiting { "without" } else { "with" };
        let mappings = it
            .mappings
            .iter()
            .map(|it| format!(" {how} mapping {}, revision {}", it.id, it.revision));
        let (mappings, from, to) =
            (Vec::from_iter(mappings).join(" and"), second(it.first_seen), second(it.last_seen));
        format!("  {does} version {}{mappings} (seen from {from} to {to})", it.writer)
    });
    [format!("{name} ({caller}, {library}) {reads} as {target}")].into_iter().chain(uses).collect()
}

/// Exact enough to find the records that a wrong mapping converted.
fn second(at: Timestamp) -> String {
    at.strftime("%F %T UTC").to_string()
}
