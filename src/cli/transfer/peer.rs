//! Reads another registry, by the routes that every registry with Confluent's API has.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use backon::{ExponentialBuilder, Retryable};
use compound_api::Evolution;
use compound_client::{Client, ClientError};
use compound_export::RuleClient;
use compound_schema::Format;
use compound_schema::compat::Level;
use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::cli::remote::connect;
use crate::http::ModeBody;
use crate::registry::ScopeSettings;
use crate::registry::mirror::{CopiedVersion, Inventory};
use crate::store::{
    Config, Content, Context, Guid, Metadata, Reference, RuleSet, SchemaId, Subject, VersionNumber,
    VersionRow, now_ms, null_as_default,
};

const REQUESTS_AT_ONCE: usize = 8;
/// For about ten seconds in all, since a hosted registry limits the rate of requests.
const RETRIES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(100))
    .with_factor(3.0)
    .with_max_times(5);
const WITH_DELETED: (&str, &str) = ("deleted", "true");

#[derive(clap::Args)]
pub struct PeerOptions {
    /// A bearer token for the other registry
    #[arg(long, env = "COMPOUND_PEER_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    peer_token: Option<String>,
    /// More certificates to trust, as PEM
    #[arg(long, env = "COMPOUND_CA_FILE", value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

impl PeerOptions {
    pub fn connect(&self, url: &str) -> anyhow::Result<PeerRegistry> {
        Ok(PeerRegistry {
            client: connect(url, self.peer_token.as_deref(), self.ca_file.as_deref())?,
        })
    }
}

pub struct PeerRegistry {
    pub client: Client,
}

/// A schema, with as much of its version as the route and the registry's age give.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SchemaBody {
    schema: String,
    #[serde(default, deserialize_with = "null_as_default")]
    schema_type: Format,
    #[serde(default, deserialize_with = "null_as_default")]
    references: Vec<Reference>,
    metadata: Option<Metadata>,
    rule_set: Option<RuleSet>,
    subject: Option<String>,
    id: Option<SchemaId>,
    guid: Option<Guid>,
    ts: Option<i64>,
    max_id: Option<SchemaId>,
    #[serde(default, deserialize_with = "null_as_default")]
    aliases: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConfigBody {
    compatibility_level: Option<Level>,
    evolution: Option<Evolution>,
    migration_rules: Option<bool>,
    migration_clients: Option<Vec<RuleClient>>,
    require_trial: Option<bool>,
    #[serde(flatten)]
    config: Config,
}

impl PeerRegistry {
    pub async fn inventory(&self) -> anyhow::Result<Inventory> {
        let list = || self.client.get::<Vec<String>>(&["subjects"], &[WITH_DELETED]);
        // A wrong address fails at once, and only a registry that answers is given time.
        let first = match list().await {
            Err(error) if error.refusal().is_some() => patiently(list).await,
            outcome => outcome,
        };
        let first =
            first.with_context(|| format!("cannot list the subjects of {}", self.client))?;
        let contexts: Option<Vec<String>> = self.get(&["contexts"], &[]).await?;
        let mut contexts =
            BTreeSet::from_iter(contexts.iter().flatten().map(|it| Context::new(it)));
        contexts.insert(Context::default());
        let mut subjects = BTreeSet::from_iter(first.iter().map(|name| subject_named(name)));
        for context in &contexts {
            subjects.extend(self.subjects(context).await?);
        }

        let mut inventory = Inventory::default();
        let versions = each("Reading subjects", &subjects, |it| self.versions(it)).await?;
        versions.into_iter().flatten().for_each(|copied| inventory.add(copied));
        for VersionRow { subject, id, .. } in inventory.versions.values().map(|it| &it.row) {
            let highest = inventory.max_ids.entry(subject.context().clone()).or_default();
            *highest = (*id).max(*highest);
        }
        // Messages may still carry an id that was deleted for good, so it must not be given again.
        for (context, highest) in &mut inventory.max_ids {
            let given = self.by_id(context, *highest, true).await?.and_then(|body| body.max_id);
            *highest = given.unwrap_or_default().max(*highest);
        }

        let mut scopes = subjects;
        scopes.extend(self.aliases().await?);
        scopes.extend(contexts.into_iter().chain([Context::global()]).map(Subject::whole));
        let settings = each("Reading settings", &scopes, |it| self.settings(it)).await?;
        inventory.settings.extend(scopes.into_iter().zip(settings));
        Ok(inventory)
    }

    /// What a consumer gets for `id`.
    pub async fn content(
        &self,
        context: &Context,
        id: SchemaId,
    ) -> anyhow::Result<Option<Content>> {
        Ok(self.by_id(context, id, false).await?.map(SchemaBody::into_content))
    }

    async fn by_id(
        &self,
        context: &Context,
        id: SchemaId,
        with_max_id: bool,
    ) -> anyhow::Result<Option<SchemaBody>> {
        let scope = Subject::whole(context.clone()).to_string();
        let query = [
            (!context.is_default()).then_some(("subject", scope.as_str())),
            with_max_id.then_some(("fetchMaxId", "true")),
        ];
        let query = Vec::from_iter(query.into_iter().flatten());
        self.get(&["schemas", "ids", &id.to_string()], &query).await
    }

    /// A registry may cap a list, or ignore `offset`, so it ends with the first page of nothing new.
    async fn subjects(&self, context: &Context) -> anyhow::Result<BTreeSet<Subject>> {
        let (prefix, mut names) = (Subject::whole(context.clone()).to_string(), BTreeSet::new());
        loop {
            let known = names.len();
            let query = [WITH_DELETED, ("subjectPrefix", &prefix), ("offset", &known.to_string())];
            let page: Option<Vec<String>> = self.get(&["subjects"], &query).await?;
            names.extend(page.iter().flatten().map(|name| subject_named(name)));
            if names.len() == known {
                return Ok(names);
            }
        }
    }

    /// An alias has no versions, so no list of subjects has it.
    async fn aliases(&self) -> anyhow::Result<BTreeSet<Subject>> {
        let (mut listed, mut aliases) = (BTreeSet::new(), BTreeSet::new());
        loop {
            let known = listed.len();
            let query = [
                ("subjectPrefix", ":*:"),
                ("aliases", "true"),
                ("latestOnly", "true"),
                ("offset", &known.to_string()),
            ];
            let page: Option<Vec<SchemaBody>> = self.get(&["schemas"], &query).await?;
            for body in page.into_iter().flatten() {
                aliases.extend(body.aliases.iter().map(|name| subject_named(name)));
                listed.insert(body.subject);
            }
            if listed.len() == known {
                return Ok(aliases);
            }
        }
    }

    async fn versions(&self, subject: &Subject) -> anyhow::Result<Vec<CopiedVersion>> {
        let name = subject.to_string();
        let list = ["subjects", &name, "versions"];
        let all: Option<Vec<VersionNumber>> = self.get(&list, &[WITH_DELETED]).await?;
        // Only 8.x says of a version whether it is deleted.
        let live: Option<BTreeSet<VersionNumber>> = self.get(&list, &[]).await?;
        let mut versions = Vec::new();
        for version in all.into_iter().flatten() {
            let path = ["subjects", &name, "versions", &version.to_string()];
            let Some::<SchemaBody>(body) = self.get(&path, &[WITH_DELETED]).await? else {
                continue;
            };
            if body.subject.as_deref().is_some_and(|it| subject_named(it) != *subject) {
                eprintln!(
                    "warning: '{name}' is an alias, which hides its own versions from a copy"
                );
                break;
            }
            let row = VersionRow {
                subject: subject.clone(),
                version,
                id: body.id.with_context(|| format!("version {version} of '{name}' has no id"))?,
                created_at_ms: body.ts.unwrap_or_else(now_ms),
                deleted: !live.as_ref().is_some_and(|live| live.contains(&version)),
            };
            versions.push(CopiedVersion { row, guid: body.guid, content: body.into_content() });
        }
        Ok(versions)
    }

    async fn settings(&self, scope: &Subject) -> anyhow::Result<ScopeSettings> {
        let name = scope.to_string();
        let config: Option<ConfigBody> = self.get(&setting_path("config", &name), &[]).await?;
        let mode: Option<ModeBody> = self.get(&setting_path("mode", &name), &[]).await?;
        Ok(ScopeSettings {
            evolution: config.as_ref().and_then(|body| body.evolution),
            migration_rules: config.as_ref().and_then(|body| body.migration_rules),
            migration_clients: config.as_ref().and_then(|body| body.migration_clients.clone()),
            require_trial: config.as_ref().and_then(|body| body.require_trial),
            config: config.map(|body| {
                Arc::new(Config { compatibility: body.compatibility_level, ..body.config })
            }),
            mode: mode.map(|body| body.mode),
        })
    }

    /// `None` for a 404, which is also how an older registry answers a route that it lacks.
    async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> anyhow::Result<Option<T>> {
        match patiently(|| self.client.get(path, query)).await {
            Err(error) if error.is_not_found() => Ok(None),
            outcome => outcome.map(Some).with_context(|| format!("GET /{}", path.join("/"))),
        }
    }
}

impl SchemaBody {
    fn into_content(self) -> Content {
        let Self { schema_type: format, schema: text, references, metadata, rule_set, .. } = self;
        Content { format, text, references, metadata, rule_set }
    }
}

fn subject_named(name: &str) -> Subject {
    Subject::parse(name, &Context::default())
}

/// The default context, whose name is empty, is at `/config` and `/mode` themselves.
pub fn setting_path<'a>(setting: &'a str, scope: &'a str) -> Vec<&'a str> {
    [setting, scope].into_iter().filter(|segment| !segment.is_empty()).collect()
}

pub async fn patiently<T, F: Future<Output = Result<T, ClientError>>>(
    request: impl Fn() -> F,
) -> Result<T, ClientError> {
    request.retry(RETRIES).when(ClientError::is_transient).await
}

/// Does `work` for several items at once, and gives the results in the items' order.
pub async fn each<I, T, F: Future<Output = anyhow::Result<T>>>(
    label: &'static str,
    items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
    work: impl FnMut(I) -> F,
) -> anyhow::Result<Vec<T>> {
    let items = items.into_iter();
    let progress = progress(label, items.len())?;
    let results = stream::iter(items).map(work).buffered(REQUESTS_AT_ONCE);
    results.inspect(|_| progress.inc(1)).try_collect().await
}

/// It shows only on a terminal.
pub fn progress(label: &'static str, total: usize) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos} of {len}, {eta} left")?;
    let bar = ProgressBar::new(total as u64).with_style(style).with_message(label);
    Ok(bar.with_finish(ProgressFinish::AndClear))
}
