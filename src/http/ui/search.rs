//! The page's search box: subjects by part of their names, and schemas by id.

use axum::Json;
use compound_schema::Format;
use serde::{Deserialize, Serialize};

use crate::http::confluent::query::Params;
use crate::http::error::ApiResult;
use crate::registry::{DeletedFilter, Registry, SubjectPrefix, Version, VersionSpec, View};
use crate::store::{Context, SchemaId, Subject, VersionNumber};

const PAGE: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SearchQuery {
    q: String,
    offset: i32,
}

#[derive(Serialize)]
pub struct SearchResults {
    /// How many subjects match.
    total: usize,
    subjects: Vec<FoundVersion>,
    ids: Vec<FoundVersion>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FoundVersion {
    subject: String,
    version: VersionNumber,
    id: SchemaId,
    schema_type: Format,
    registered_at: i64,
    deleted: bool,
    deprecated: bool,
}

pub async fn search(
    registry: Registry,
    Params(query): Params<SearchQuery>,
) -> ApiResult<Json<SearchResults>> {
    Ok(Json(registry.compute(move |view| Ok(query.run(view))).await?))
}

impl SearchQuery {
    fn run(&self, view: &View) -> SearchResults {
        let words = self.q.trim().to_lowercase();
        let everywhere = SubjectPrefix::parse(":*:", &Context::default());
        let subjects = view.subjects(&everywhere, DeletedFilter::Hidden);
        let named =
            Vec::from_iter(subjects.filter(|it| it.to_string().to_lowercase().contains(&words)));
        let page = named.iter().skip(self.offset.try_into().unwrap_or(0)).take(PAGE);
        let latest =
            page.flat_map(|it| view.version(it, VersionSpec::Latest, DeletedFilter::Hidden));
        SearchResults {
            total: named.len(),
            subjects: latest.map(|version| FoundVersion::of(view, version)).collect(),
            ids: words.parse().map(|id| holders(view, id)).unwrap_or_default(),
        }
    }
}

fn holders(view: &View, id: SchemaId) -> Vec<FoundVersion> {
    let contexts = view.contexts().into_iter().map(Subject::whole);
    let holders =
        contexts.flat_map(|all| view.holders(id, &all, DeletedFilter::Shown).unwrap_or_default());
    holders.take(PAGE).map(|version| FoundVersion::of(view, &version)).collect()
}

impl FoundVersion {
    fn of(view: &View, version: &Version) -> Self {
        Self {
            subject: version.subject.to_string(),
            version: version.number,
            id: version.id(),
            schema_type: version.content().format,
            registered_at: version.created_at_ms,
            deleted: version.deleted,
            deprecated: view.deprecation(&version.subject, version.number).is_some(),
        }
    }
}
