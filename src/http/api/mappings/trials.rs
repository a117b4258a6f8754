//! What `compound trial` fetches of a stored mapping, and what it brings back.

use axum::Json;
use compound_api::{Bundle, TrialCounts};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{MappingBody, MappingPath, WhichRevision, show};
use crate::http::confluent::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, PathParams};
use crate::registry::{self, Registry, View};
use crate::store::{Actor, RevisionNumber, TrialKey};

/// Get all that it takes to try a revision, which need not be approved.
#[utoipa::path(get, path = "/mappings/{id}/bundle", tag = "Mappings", params(MappingPath, WhichRevision),
    responses((status = 200, body = Bundle), (status = 404, body = ApiError, description = "40460"),
        (status = 409, body = ApiError, description = "40961 (it is a waiver)")))]
pub async fn get_revision_bundle(
    registry: Registry,
    PathParams(MappingPath { id }): PathParams<MappingPath>,
    Params(WhichRevision { revision }): Params<WhichRevision>,
) -> ApiResult<Json<Bundle>> {
    Ok(Json(registry.compute(move |view: &View| view.revision_bundle(id, revision)).await?))
}

#[derive(Deserialize, ToSchema)]
pub struct NewTrial {
    /// The revision that ran.
    revision: RevisionNumber,
    /// The name of the file or the topic. The caller's earlier trial on it is replaced.
    input: String,
    /// As `compound trial --output json` prints them.
    counts: TrialCounts,
}

/// Attach a trial's counts to the revision that it ran.
#[utoipa::path(post, path = "/mappings/{id}/trials", tag = "Mappings", request_body = NewTrial, params(MappingPath),
    responses((status = 200, body = MappingBody),
        (status = 404, body = ApiError, description = "40460"),
        (status = 409, body = ApiError, description = "40961 (it is a waiver, or has too many trials)"),
        (status = 422, body = ApiError, description = "42205, 42260")))]
pub async fn attach_trial(
    registry: Registry,
    actor: Actor,
    PathParams(MappingPath { id }): PathParams<MappingPath>,
    JsonBody(NewTrial { revision, input, counts }): JsonBody<NewTrial>,
) -> ApiResult<Json<MappingBody>> {
    let key = TrialKey { mapping: id, revision, actor: actor.to_string(), input };
    registry.write(actor, move |view| registry::attach_trial(view, key.clone(), &counts)).await?;
    show(&registry, id, Some(revision)).await
}
