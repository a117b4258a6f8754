//! What an approver does with a mapping.

use axum::Json;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{MappingBody, MappingPath, show};
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, PathParams};
use crate::registry::{self, Registry, ReviewDecision, SeenMapping, View};
use crate::store::{Actor, RevisionNumber};

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = MappingDecision)]
pub struct DecisionRequest {
    /// The revision that was read.
    revision: RevisionNumber,
    /// The `lastEvent` that was read. With it, any decision but a revocation fails if anything has
    /// been done with the mapping since.
    last_event: Option<i32>,
    /// The reason, for the mapping's history.
    #[serde(default)]
    note: String,
}

macro_rules! decision_route {
    ($(#[$summary:meta])+ $name:ident, $path:literal, $decision:ident) => {
        $(#[$summary])+
        #[utoipa::path(post, path = $path, tag = "Mappings", request_body = DecisionRequest, params(MappingPath),
            responses((status = 200, body = MappingBody),
                (status = 404, body = ApiError, description = "40460"),
                (status = 409, body = ApiError, description = "40960 (there is a later revision or event), 40961 (it is in another state), 40963 (an approval needs a trial)"),
                (status = 422, body = ApiError, description = "42205, 42260")))]
        pub async fn $name(
            registry: Registry,
            actor: Actor,
            PathParams(path): PathParams<MappingPath>,
            JsonBody(reviewed): JsonBody<DecisionRequest>,
        ) -> ApiResult<Json<MappingBody>> {
            decide(&registry, actor, path, reviewed, ReviewDecision::$decision).await
        }
    };
}

decision_route! {
    /// Approve a revision, which consumers then get.
    approve_mapping, "/mappings/{id}/approve", Approve
}

decision_route! {
    /// Reject a revision. An edit proposes the mapping again.
    reject_mapping, "/mappings/{id}/reject", Reject
}

decision_route! {
    /// Take back the approved revision, so that resolvers and bridges stop using it.
    revoke_mapping, "/mappings/{id}/revoke", Revoke
}

decision_route! {
    /// Agree that no mapping is needed this way. An approved revision must be revoked first.
    waive_mapping, "/mappings/{id}/waive", Waive
}

async fn decide(
    registry: &Registry,
    actor: Actor,
    MappingPath { id }: MappingPath,
    DecisionRequest { revision, last_event, note }: DecisionRequest,
    decision: ReviewDecision,
) -> ApiResult<Json<MappingBody>> {
    let (by, seen) = (actor.clone(), SeenMapping { id, revision, last_event });
    let decide = move |view: &View| registry::decide(view, &by, seen, decision, &note);
    registry.write(actor, decide).await?;
    show(registry, id, None).await
}
