//! `/subjects` and `/subjects/{subject}`.

use axum::Json;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use utoipa::IntoParams;

use super::bodies::{Presentation, SchemaBody};
use super::params::{ListDeleted, Normalize, Page, Permanent, SubjectPrefixQuery, WithDeleted};
use super::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, SubjectPath};
use crate::registry::{self, Lookup, Registry, Submission, Version, View};
use crate::store::{Actor, Context, Subject, VersionNumber};

/// List the subjects, in order.
#[utoipa::path(get, path = "/subjects", tag = "Subjects", params(SubjectPrefixQuery, ListDeleted, Page),
    responses((status = 200, body = Vec<String>)))]
pub async fn list_subjects(
    registry: Registry,
    home: Option<Context>,
    Params(prefix): Params<SubjectPrefixQuery>,
    Params(deleted): Params<ListDeleted>,
    Params(page): Params<Page>,
) -> ApiResult<Json<Vec<String>>> {
    let prefix = prefix.within(home);
    let list = move |view: &View| {
        let mut names: Vec<_> =
            view.subjects(&prefix, deleted.filter()).map(Subject::to_string).collect();
        names.sort();
        Ok(page.of(names))
    };
    Ok(Json(registry.compute(list).await?))
}

/// Find the version of a subject that has a schema.
#[utoipa::path(post, path = "/subjects/{subject}", tag = "Subjects", request_body = Submission,
    params(SubjectPath, Normalize, Presentation, WithDeleted),
    responses((status = 200, body = SchemaBody),
        (status = 404, body = ApiError, description = "40401, 40403"),
        (status = 422, body = ApiError, description = "42201")))]
pub async fn look_up(
    registry: Registry,
    SubjectPath(subject): SubjectPath,
    Params(Normalize { normalize }): Params<Normalize>,
    Params(presentation): Params<Presentation>,
    Params(deleted): Params<WithDeleted>,
    JsonBody(submission): JsonBody<Submission>,
) -> ApiResult<Json<SchemaBody>> {
    let lookup = Lookup { subject, submission, normalize, deleted: deleted.filter() };
    let version = registry.compute(move |view| lookup.run(view)).await?;
    Ok(Json(presentation.version(&registry, &version).await?))
}

/// Delete a subject, and answer with its versions.
#[utoipa::path(delete, path = "/subjects/{subject}", tag = "Subjects", params(SubjectPath, Permanent),
    responses((status = 200, body = Vec<i32>),
        (status = 404, body = ApiError, description = "40401, 40404, 40405"),
        (status = 422, body = ApiError, description = "42205, 42206")))]
pub async fn delete_subject(
    registry: Registry,
    actor: Actor,
    SubjectPath(subject): SubjectPath,
    Params(permanent): Params<Permanent>,
) -> ApiResult<Json<Vec<VersionNumber>>> {
    let delete = move |view: &View| registry::delete_subject(view, &subject, permanent.deletion());
    Ok(Json(registry.write(actor, delete).await?))
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct MetadataQuery {
    /// The names of metadata properties.
    key: Vec<String>,
    /// Their values, in the same order.
    value: Vec<String>,
}

impl MetadataQuery {
    fn are_in(&self, version: &Version) -> bool {
        let metadata = version.content().metadata.as_ref();
        let has = |key: &str, value: &str| match metadata.and_then(|it| it.properties.get(key)) {
            Some(stored) => stored == value,
            None => key == registry::PIN_PROPERTY && value.parse() == Ok(version.number),
        };
        // Confluent's Python client encodes them twice.
        let decoded = |text: &str| {
            percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
        };
        self.key
            .iter()
            .zip(&self.value)
            .all(|(key, value)| has(key, value) || has(&decoded(key), &decoded(value)))
    }
}

/// Get the highest version whose metadata has the given properties.
#[utoipa::path(get, path = "/subjects/{subject}/metadata", tag = "Subjects",
    params(SubjectPath, MetadataQuery, Presentation, WithDeleted),
    responses((status = 200, body = SchemaBody), (status = 404, body = ApiError, description = "40401, 40403")))]
pub async fn get_by_metadata(
    registry: Registry,
    SubjectPath(subject): SubjectPath,
    Params(properties): Params<MetadataQuery>,
    Params(presentation): Params<Presentation>,
    Params(deleted): Params<WithDeleted>,
) -> ApiResult<Json<SchemaBody>> {
    let find =
        |view: &View| view.version_with(&subject, |it| properties.are_in(it), deleted.filter());
    let version = registry.read(find).await?;
    Ok(Json(presentation.version(&registry, &version).await?))
}
