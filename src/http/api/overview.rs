//! `/api/v1/consumers`: who reads what in every subject, who is behind, and who is waiting.

use std::collections::BTreeSet;

use axum::Json;
use compound_api::Deprecation;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::http::confluent::params::{Page, SubjectPrefixQuery};
use crate::http::confluent::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::registry::{
    DeletedFilter, Error, Registry, Result, RunningConsumer, StoredConsumer, View,
};
use crate::store::{Context, MappingId, Subject, VersionNumber};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ConsumerOverview {
    /// By subject and name.
    pub consumers: Vec<ConsumerStatus>,
    /// Whether there is another page.
    pub more: bool,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConsumerStatus {
    pub subject: String,
    pub name: String,
    pub kind: ConsumerKind,
    /// Whom it signs in as, or who declared it.
    pub caller: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub last_seen: Option<Timestamp>,
    /// The version that it reads, or that its own schema is mapped from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<VersionNumber>,
    pub own_schema: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest: Option<VersionNumber>,
    /// How many live versions come after its own.
    pub behind: usize,
    /// Whether it lacks an approved mapping: a running one for records that it has met, and a
    /// declared one for any live version.
    pub waiting: bool,
    /// Those of the mappings that are stored.
    pub waiting_for: BTreeSet<MappingId>,
    /// Of its version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deprecation: Option<Deprecation>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ConsumerKind {
    #[default]
    Declared,
    Running,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct ConsumerFilter {
    /// `behind`, `waiting` or `deprecated`.
    only: Option<String>,
}

enum AnyConsumer<'a> {
    Declared(&'a StoredConsumer),
    Running(&'a RunningConsumer),
}

/// List the declared and the running consumers of every subject, 100 at a time by default.
#[utoipa::path(get, path = "/consumers", tag = "Impact", params(SubjectPrefixQuery, ConsumerFilter, Page),
    responses((status = 200, body = ConsumerOverview), (status = 422, body = ApiError, description = "42260")))]
pub async fn list_all_consumers(
    registry: Registry,
    home: Option<Context>,
    Params(prefix): Params<SubjectPrefixQuery>,
    Params(filter): Params<ConsumerFilter>,
    Params(page): Params<Page>,
) -> ApiResult<Json<ConsumerOverview>> {
    let (prefix, is_wanted, page) = (prefix.within(home), filter.test()?, page.short());
    let usage = registry.usage(None).await?;
    let list = move |view: &View| {
        let running = view.running_consumers(&usage, |it| prefix.matches(&it.subject));
        let running = running.iter().map(|it| {
            (Subject::parse(&it.subject, &Context::default()), &it.name, AnyConsumer::Running(it))
        });
        let declared = view.all_consumers().filter(|it| prefix.matches(&it.subject));
        let declared = declared.map(|it| (it.subject.clone(), &it.name, AnyConsumer::Declared(it)));
        let mut all = Vec::from_iter(declared.chain(running));
        all.sort_by(|one, other| (&one.0, one.1).cmp(&(&other.0, other.1)));
        let found = all.iter().map(|(subject, _, it)| ConsumerStatus::of(view, subject, it));
        let mut found = found.filter(|it| it.as_ref().map_or(true, is_wanted)).skip(page.start);
        let consumers = found.by_ref().take(page.len()).collect::<Result<_>>()?;
        Ok(ConsumerOverview { consumers, more: found.next().is_some() })
    };
    Ok(Json(registry.compute(list).await?))
}

impl ConsumerFilter {
    fn test(&self) -> Result<fn(&ConsumerStatus) -> bool> {
        match self.only.as_deref() {
            None | Some("") => Ok(|_| true),
            Some("behind") => Ok(|it| it.behind > 0),
            Some("waiting") => Ok(|it| it.waiting),
            Some("deprecated") => Ok(|it| it.deprecation.is_some()),
            Some(_) => Err(Error::InvalidRequest("`only` is behind, waiting or deprecated".into())),
        }
    }
}

impl ConsumerStatus {
    fn of(view: &View, subject: &Subject, consumer: &AnyConsumer) -> Result<Self> {
        let mut status = match consumer {
            AnyConsumer::Declared(declared) => {
                let missing = view.missing_for(declared)?;
                Self {
                    name: declared.name.clone(),
                    caller: declared.actor.clone(),
                    waiting: !missing.is_empty(),
                    waiting_for: missing.iter().flat_map(|it| &it.stored).map(|it| it.id).collect(),
                    ..Self::reading_as(view, declared)
                }
            }
            AnyConsumer::Running(running) => {
                let waiting = Vec::from_iter(running.current_uses().filter(|it| it.waiting));
                let declared =
                    running.consumer.as_ref().and_then(|it| view.consumer(subject, it).ok());
                Self {
                    name: running.name.clone(),
                    kind: ConsumerKind::Running,
                    caller: running.caller.clone(),
                    library: Some(running.library.clone()),
                    last_seen: Some(running.last_seen),
                    waiting: !waiting.is_empty(),
                    waiting_for: waiting
                        .iter()
                        .flat_map(|it| &it.mappings)
                        .map(|it| it.id)
                        .collect(),
                    ..match declared {
                        Some(declared) => Self::reading_as(view, declared),
                        None => Self { version: running.version, ..Self::default() },
                    }
                }
            }
        };
        let live = view.versions(subject, DeletedFilter::Hidden).into_iter().flatten();
        let live = Vec::from_iter(live.map(|version| version.number));
        (status.subject, status.latest) = (subject.to_string(), live.last().copied());
        if let Some(own) = status.version {
            status.behind = live.iter().filter(|number| **number > own).count();
            status.deprecation = view.deprecation(subject, own).map(Into::into);
        }
        Ok(status)
    }

    fn reading_as(view: &View, declared: &StoredConsumer) -> Self {
        let own_schema = view.end(&declared.subject, &declared.reader.id).version.is_none();
        Self { version: view.base_version(declared), own_schema, ..Self::default() }
    }
}
