//! `/subjects/{subject}/versions`.

use axum::Json;
use serde::Deserialize;
use utoipa::IntoParams;

use super::bodies::{Presentation, SchemaBody};
use super::params::{
    ListDeleted, Normalize, PAGE_LIMIT, Page, Permanent, VersionPath, WithDeleted,
};
use super::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, SubjectPath};
use crate::registry::{self, DeletedFilter, Registration, Registry, Retagging, Submission, View};
use crate::store::{Actor, SchemaId, VersionNumber};

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct DeletedAsNegative {
    /// Negates the numbers of soft-deleted versions.
    deleted_as_negative: bool,
}

/// List the versions of a subject, in order.
#[utoipa::path(get, path = "/subjects/{subject}/versions", tag = "Versions",
    params(SubjectPath, ListDeleted, DeletedAsNegative, Page),
    responses((status = 200, body = Vec<i32>), (status = 404, body = ApiError, description = "40401")))]
pub async fn list_versions(
    registry: Registry,
    SubjectPath(subject): SubjectPath,
    Params(deleted): Params<ListDeleted>,
    Params(DeletedAsNegative { deleted_as_negative }): Params<DeletedAsNegative>,
    Params(page): Params<Page>,
) -> ApiResult<Json<Vec<VersionNumber>>> {
    let list = |view: &View| {
        let versions = view.versions(&view.resolve_alias(&subject), deleted.filter())?;
        Ok(page.of(versions
            .map(|it| if it.deleted && deleted_as_negative { -it.number } else { it.number })))
    };
    Ok(Json(registry.read(list).await?))
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct SkipCheck {
    /// Skips the compatibility check. The audit trail says so.
    pub force: bool,
}

/// Register a schema, or find the version that already has it.
#[utoipa::path(post, path = "/subjects/{subject}/versions", tag = "Versions", request_body = Submission,
    params(SubjectPath, Normalize, Presentation, SkipCheck),
    responses((status = 200, body = SchemaBody),
        (status = 409, body = ApiError, description = "40901: incompatible; in a `mapped` subject, `mappings` has the proposals"),
        (status = 422, body = ApiError, description = "42201, 42205, 42208, 42209, 42210")))]
pub async fn register(
    registry: Registry,
    actor: Actor,
    SubjectPath(subject): SubjectPath,
    Params(Normalize { normalize }): Params<Normalize>,
    Params(mut presentation): Params<Presentation>,
    Params(SkipCheck { force }): Params<SkipCheck>,
    JsonBody(submission): JsonBody<Submission>,
) -> ApiResult<Json<SchemaBody>> {
    // A client that sends descriptors caches this reply, and cannot read `.proto` text.
    if presentation.format.is_empty() && is_descriptor(&submission) {
        "serialized".clone_into(&mut presentation.format);
    }
    let mut registration = Registration::new(subject, submission, registry.caller().clone());
    (registration.normalize, registration.force) = (normalize, force);
    let version = registry.write(actor, move |view| registration.decide(view)).await?;
    let mut body = presentation.version(&registry, &version).await?;
    body.subject = None;
    Ok(Json(body))
}

/// Register a copy of a version with other tags, metadata or rules.
#[utoipa::path(post, path = "/subjects/{subject}/versions/{version}/tags", tag = "Versions",
    request_body = Retagging, params(SubjectPath, VersionPath),
    responses((status = 200, body = SchemaBody),
        (status = 404, body = ApiError, description = "40401, 40402"),
        (status = 409, body = ApiError, description = "40901: incompatible"),
        (status = 422, body = ApiError, description = "42201, 42205, 42210")))]
pub async fn retag(
    registry: Registry,
    actor: Actor,
    subject: SubjectPath,
    VersionPath(spec): VersionPath,
    JsonBody(retagging): JsonBody<Retagging>,
) -> ApiResult<Json<SchemaBody>> {
    // What it copies and merges is stored for good, so that must not be stale.
    let view = registry.fresh_view().await.map_err(registry::Error::from)?;
    let submission = JsonBody(retagging.submission(&view, &subject.0, spec)?);
    let (normalize, presentation, skip_check) = Default::default();
    register(registry, actor, subject, normalize, presentation, skip_check, submission).await
}

/// No `.proto` text is made of base64's alphabet alone.
fn is_descriptor(submission: &Submission) -> bool {
    let text = submission.schema.trim();
    submission.schema_type.as_deref() == Some("PROTOBUF")
        && !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
}

/// Get a version of a subject.
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}", tag = "Versions",
    params(SubjectPath, VersionPath, Presentation, WithDeleted),
    responses((status = 200, body = SchemaBody),
        (status = 404, body = ApiError, description = "40401, 40402"),
        (status = 422, body = ApiError, description = "42202")))]
pub async fn get_version(
    registry: Registry,
    SubjectPath(subject): SubjectPath,
    VersionPath(spec): VersionPath,
    Params(presentation): Params<Presentation>,
    Params(deleted): Params<WithDeleted>,
) -> ApiResult<Json<SchemaBody>> {
    let version = registry.read(|view| view.find_version(&subject, spec, deleted.filter())).await?;
    Ok(Json(presentation.version(&registry, &version).await?))
}

/// Get the bare text of a version.
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}/schema", tag = "Versions",
    params(SubjectPath, VersionPath, Presentation, WithDeleted),
    responses((status = 200, body = String), (status = 404, body = ApiError, description = "40401, 40402")))]
pub async fn get_version_text(
    registry: Registry,
    subject: SubjectPath,
    version: VersionPath,
    presentation: Params<Presentation>,
    deleted: Params<WithDeleted>,
) -> ApiResult<String> {
    let Json(body) = get_version(registry, subject, version, presentation, deleted).await?;
    Ok(body.schema)
}

/// List the ids of the schemas that refer to a version.
#[utoipa::path(get, path = "/subjects/{subject}/versions/{version}/referencedby", tag = "Versions",
    params(SubjectPath, VersionPath, WithDeleted, Page),
    responses((status = 200, body = Vec<i32>), (status = 404, body = ApiError, description = "40401, 40402")))]
pub async fn list_referrers(
    registry: Registry,
    SubjectPath(subject): SubjectPath,
    VersionPath(spec): VersionPath,
    Params(deleted): Params<WithDeleted>,
    Params(page): Params<Page>,
) -> ApiResult<Json<Vec<SchemaId>>> {
    let list = |view: &View| {
        let target = view.find_version(&subject, spec, DeletedFilter::Shown)?;
        Ok(page.capped(PAGE_LIMIT, view.referenced_by(&target, deleted.filter())))
    };
    Ok(Json(registry.read(list).await?))
}

/// Delete a version, and answer with its number.
#[utoipa::path(delete, path = "/subjects/{subject}/versions/{version}", tag = "Versions",
    params(SubjectPath, VersionPath, Permanent),
    responses((status = 200, body = i32, content_type = "application/json"),
        (status = 404, body = ApiError, description = "40401, 40402, 40406, 40407"),
        (status = 422, body = ApiError, description = "42202, 42205, 42206")))]
pub async fn delete_version(
    registry: Registry,
    actor: Actor,
    SubjectPath(subject): SubjectPath,
    VersionPath(spec): VersionPath,
    Params(permanent): Params<Permanent>,
) -> ApiResult<Json<VersionNumber>> {
    let delete =
        move |view: &View| registry::delete_version(view, &subject, spec, permanent.deletion());
    Ok(Json(registry.write(actor, delete).await?))
}
