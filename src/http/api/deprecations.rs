//! Versions that their users are asked to leave, and who still uses them.

use std::collections::BTreeSet;

use axum::Json;
use axum::http::StatusCode;
use compound_api::Deprecation;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::http::confluent::params::{PAGE_LIMIT, Page, VersionPath};
use crate::http::confluent::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, SubjectPath};
use crate::registry::{self, DeprecationWarning, Error, Registry, Result, VersionUser, View};
use crate::store::{Actor, Context, DeprecationRow, Subject, UsageRow};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeprecatedVersion {
    #[serde(flatten)]
    pub deprecation: Deprecation,
    pub used_by: Vec<VersionUser>,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct DeprecationFilter {
    subject: Option<String>,
}

/// List the deprecated versions, with who still uses each.
#[utoipa::path(get, path = "/deprecations", tag = "Impact", params(DeprecationFilter, Page),
    responses((status = 200, body = Vec<DeprecatedVersion>)))]
pub async fn list_deprecations(
    registry: Registry,
    home: Option<Context>,
    Params(DeprecationFilter { subject }): Params<DeprecationFilter>,
    Params(page): Params<Page>,
) -> ApiResult<Json<Vec<DeprecatedVersion>>> {
    let view = registry.view();
    let subject = subject.map(|it| Subject::parse(&it, &home.clone().unwrap_or_default()));
    let subject = subject.map(|subject| view.resolve_alias(&subject));
    let found = view.deprecations().filter(|row| match &subject {
        Some(subject) => row.subject == *subject,
        None => home.as_ref().is_none_or(|home| home == row.subject.context()),
    });
    let rows = Vec::from_iter(page.capped(PAGE_LIMIT, found).into_iter().cloned());
    let usage = usage_of(&registry, Vec::from_iter(&rows)).await?;
    let list = move |view: &View| {
        Ok(rows.iter().map(|row| DeprecatedVersion::new(view, row, &usage)).collect())
    };
    Ok(Json(registry.compute(list).await?))
}

#[derive(Deserialize, ToSchema)]
pub struct NewDeprecation {
    /// The day by which its users should have moved, as YYYY-MM-DD.
    date: String,
    /// One line, which consumers write to their logs.
    reason: String,
}

/// Deprecate a version, or change the date or the reason. Nothing is refused because of it.
#[utoipa::path(put, path = "/subjects/{subject}/versions/{version}/deprecation", tag = "Impact",
    request_body = NewDeprecation, params(SubjectPath, VersionPath),
    responses((status = 200, body = DeprecatedVersion),
        (status = 404, body = ApiError, description = "40401, 40402"),
        (status = 422, body = ApiError, description = "42202, 42205, 42260")))]
pub async fn deprecate_version(
    registry: Registry,
    actor: Actor,
    SubjectPath(subject): SubjectPath,
    VersionPath(spec): VersionPath,
    JsonBody(NewDeprecation { date, reason }): JsonBody<NewDeprecation>,
) -> ApiResult<Json<DeprecatedVersion>> {
    let day = date.parse().ok().filter(|day: &jiff::civil::Date| day.to_string() == date);
    let day =
        day.ok_or_else(|| Error::InvalidRequest("`date` is a day, as YYYY-MM-DD".to_owned()))?;
    let by = actor.clone();
    let deprecate =
        move |view: &View| registry::deprecate(view, &by, (&subject, spec), day, &reason);
    let row = registry.write(actor, deprecate).await?;
    let usage = registry.usage(Some(&row.subject)).await?;
    let show = move |view: &View| Ok(DeprecatedVersion::new(view, &row, &usage));
    Ok(Json(registry.compute(show).await?))
}

/// Take back a version's deprecation, if it has one.
#[utoipa::path(delete, path = "/subjects/{subject}/versions/{version}/deprecation", tag = "Impact",
    params(SubjectPath, VersionPath),
    responses((status = 204), (status = 404, body = ApiError, description = "40401, 40402"),
        (status = 422, body = ApiError, description = "42202, 42205")))]
pub async fn undeprecate_version(
    registry: Registry,
    actor: Actor,
    SubjectPath(subject): SubjectPath,
    VersionPath(spec): VersionPath,
) -> ApiResult<StatusCode> {
    registry.write(actor, move |view| registry::undeprecate(view, &subject, spec)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// In words, with who still uses each version.
pub(super) async fn deprecation_warnings(
    registry: &Registry,
    warnings: Vec<DeprecationWarning>,
) -> Result<Vec<String>> {
    if warnings.is_empty() {
        return Ok(Vec::new());
    }
    let usage = usage_of(registry, Vec::from_iter(warnings.iter().map(|it| &it.row))).await?;
    let texts =
        move |view: &View| Ok(warnings.iter().filter_map(|it| it.text(view, &usage)).collect());
    registry.compute(texts).await
}

async fn usage_of(registry: &Registry, rows: Vec<&DeprecationRow>) -> Result<Vec<UsageRow>> {
    let subjects = BTreeSet::from_iter(rows.into_iter().map(|row| &row.subject));
    match subjects.len() {
        0 => Ok(Vec::new()),
        1 => registry.usage(subjects.first().copied()).await,
        _ => registry.usage(None).await,
    }
}

impl DeprecatedVersion {
    fn new(view: &View, row: &DeprecationRow, usage: &[UsageRow]) -> Self {
        Self { deprecation: row.into(), used_by: view.users_of(row, usage) }
    }
}
