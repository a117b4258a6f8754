//! `/api/v1/mappings`: stored mappings, and the queue of those that await review.

pub mod ask_llm;
mod bodies;
pub mod decisions;
pub mod trials;

use axum::Json;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

pub use self::bodies::{MappingBody, MappingEvent, MappingSummary, SchemaText};
use super::schema_ref::SchemaRef;
use crate::http::confluent::params::{PAGE_LIMIT, Page};
use crate::http::confluent::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, PathParams};
use crate::registry::{CheckedEdit, CheckedNewMapping, Error, MappingStatus, Registry, View};
use crate::store::{Actor, Context, MappingId, RevisionNumber, Subject};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct MappingPath {
    pub id: MappingId,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct MappingFilter {
    subject: Option<String>,
    /// That of the latest revision. `proposed` gives the review queue.
    #[param(value_type = Option<MappingStatus>)]
    status: Option<String>,
    /// The status of the revision in force, `approved` or `waived`, whatever came after it.
    #[param(value_type = Option<MappingStatus>)]
    in_force: Option<String>,
}

/// List the stored mappings, newest first.
#[utoipa::path(get, path = "/mappings", tag = "Mappings", params(MappingFilter, Page),
    responses((status = 200, body = Vec<MappingSummary>), (status = 422, body = ApiError, description = "42260")))]
pub async fn list_mappings(
    registry: Registry,
    home: Option<Context>,
    Params(filter): Params<MappingFilter>,
    Params(page): Params<Page>,
) -> ApiResult<Json<Vec<MappingSummary>>> {
    let (status, in_force) = (parse_status(filter.status)?, parse_status(filter.in_force)?);
    let subject =
        filter.subject.map(|name| Subject::parse(&name, &home.clone().unwrap_or_default()));
    let list = move |view: &View| {
        let subject = subject.as_ref().map(|subject| view.resolve_alias(subject));
        let found = view.mappings().rev().filter(|mapping| {
            let is_in_scope = match &subject {
                Some(subject) => mapping.subject == *subject,
                None => home.as_ref().is_none_or(|home| home == mapping.subject.context()),
            };
            is_in_scope
                && status.is_none_or(|status| status == mapping.status())
                && in_force.is_none_or(|status| {
                    mapping.in_force().is_some_and(|it| mapping.status_of(it) == status)
                })
        });
        page.capped(PAGE_LIMIT, found).into_iter().map(|it| MappingSummary::of(view, it)).collect()
    };
    Ok(Json(registry.compute(list).await?))
}

fn parse_status(name: Option<String>) -> Result<Option<MappingStatus>, Error> {
    serde_json::from_value(name.into())
        .map_err(|error| Error::InvalidRequest(format!("Invalid status: {error}")))
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct WhichRevision {
    /// The default is the latest.
    revision: Option<RevisionNumber>,
}

/// Get a mapping, with its schemas, its evidence and its history.
#[utoipa::path(get, path = "/mappings/{id}", tag = "Mappings", params(MappingPath, WhichRevision),
    responses((status = 200, body = MappingBody), (status = 404, body = ApiError, description = "40460")))]
pub async fn get_mapping(
    registry: Registry,
    PathParams(MappingPath { id }): PathParams<MappingPath>,
    Params(WhichRevision { revision }): Params<WhichRevision>,
) -> ApiResult<Json<MappingBody>> {
    show(&registry, id, revision).await
}

#[derive(Deserialize, ToSchema)]
pub struct NewMapping {
    subject: String,
    source: SchemaRef,
    target: SchemaRef,
    /// Without it, the mapper proposes one.
    stl: Option<String>,
}

/// Store a mapping for review, or find the one that the two schemas have.
#[utoipa::path(post, path = "/mappings", tag = "Mappings", request_body = NewMapping,
    responses((status = 200, body = MappingBody),
        (status = 404, body = ApiError, description = "40401, 40402, 40403, 40462"),
        (status = 409, body = ApiError, description = "40961 (they have another mapping), 40962 (too many open proposals)"),
        (status = 422, body = ApiError, description = "42201, 42205, 42208, 42230 (invalid mapping), 42260")))]
pub async fn create_mapping(
    registry: Registry,
    actor: Actor,
    home: Context,
    JsonBody(new): JsonBody<NewMapping>,
) -> ApiResult<Json<MappingBody>> {
    let prepare = move |view: &View| {
        let subject = Subject::parse(&new.subject, &home);
        let home = subject.context();
        let (source, target) =
            (new.source.stored_shape(view, home)?, new.target.stored_shape(view, home)?);
        CheckedNewMapping::new(view, &subject, source, target, new.stl.as_deref())
    };
    let authoring = registry.compute_afresh(prepare).await?;
    let id = registry.write(actor.clone(), move |view| authoring.decide(view, &actor)).await?;
    show(&registry, id, None).await
}

#[derive(Deserialize, ToSchema)]
pub struct MappingEdit {
    /// The revision that was read, which must still be the latest.
    revision: RevisionNumber,
    stl: String,
    #[serde(default)]
    note: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct DryRun {
    /// Checks the text and answers with its fields, and stores nothing.
    dry_run: bool,
}

/// Add a revision to a mapping. An approved one stays in force until this is approved.
#[utoipa::path(put, path = "/mappings/{id}", tag = "Mappings", request_body = MappingEdit, params(MappingPath, DryRun),
    responses((status = 200, body = MappingBody),
        (status = 404, body = ApiError, description = "40460"),
        (status = 409, body = ApiError, description = "40960 (someone else has edited it)"),
        (status = 422, body = ApiError, description = "42205, 42230 (invalid mapping), 42260")))]
pub async fn edit_mapping(
    registry: Registry,
    actor: Actor,
    PathParams(MappingPath { id }): PathParams<MappingPath>,
    Params(DryRun { dry_run }): Params<DryRun>,
    JsonBody(MappingEdit { revision, stl, note }): JsonBody<MappingEdit>,
) -> ApiResult<Json<MappingBody>> {
    let edit =
        registry.compute_afresh(move |view| CheckedEdit::new(view, id, revision, &stl)).await?;
    if dry_run {
        let preview = move |view: &View| {
            let mapping = view.mapping(id)?;
            Ok(MappingBody::new(view, mapping, mapping.revision(revision)?, &edit.report))
        };
        return Ok(Json(registry.compute(preview).await?));
    }
    let stored =
        registry.write(actor.clone(), move |view| edit.decide(view, &actor, &note)).await?;
    show(&registry, id, Some(stored)).await
}

async fn show(
    registry: &Registry,
    id: MappingId,
    number: Option<RevisionNumber>,
) -> ApiResult<Json<MappingBody>> {
    let show = move |view: &View| {
        let mapping = view.mapping(id)?;
        let revision = mapping.revision(number.unwrap_or(mapping.current_number()))?;
        Ok(MappingBody::new(view, mapping, revision, revision.report()?))
    };
    Ok(Json(registry.compute(show).await?))
}
