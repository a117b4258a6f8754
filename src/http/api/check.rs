//! `/api/v1/check` and `/api/v1/diff`: what a change is, and what the gate would say to it.

use axum::Json;
use compound_api::{GateVerdict, GivenMapping, SchemaDifference};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::schema_ref::SchemaRef;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::JsonBody;
use crate::proposer;
use crate::registry::{self, DryRunEntry, Error, Registry, Submission, View};
use crate::store::{Actor, Context, Subject, VersionNumber};

#[derive(Deserialize, ToSchema)]
pub struct CheckRequest {
    /// In the order of registration. A reference with no `version` is to an earlier one of these.
    schemas: Vec<SchemaToCheck>,
    /// Stores the given mappings and the needed proposals, for review.
    #[serde(default)]
    propose: bool,
}

#[derive(Deserialize, ToSchema)]
struct SchemaToCheck {
    subject: String,
    #[serde(flatten)]
    submission: Submission,
    #[serde(default)]
    normalize: bool,
    /// They need not be stored, and count as approved.
    #[serde(default)]
    mappings: Vec<GivenMapping>,
}

#[derive(Serialize, ToSchema)]
pub struct CheckAnswer {
    accepted: bool,
    results: Vec<CheckResult>,
}

#[derive(Serialize, ToSchema)]
struct CheckResult {
    subject: String,
    /// The number that the schema has, or would get.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<VersionNumber>,
    /// Whether the subject has the schema already.
    registered: bool,
    /// What registering would fail with, before any verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ApiError>,
    #[serde(flatten)]
    verdict: GateVerdict,
}

/// Get the verdicts that registering some schemas would get, with the reasons and the proposals.
#[utoipa::path(post, path = "/check", tag = "Gate", request_body = CheckRequest,
    responses((status = 200, body = CheckAnswer),
        (status = 409, body = ApiError, description = "40962 (too many open proposals)")))]
pub async fn check(
    registry: Registry,
    actor: Actor,
    home: Context,
    JsonBody(request): JsonBody<CheckRequest>,
) -> ApiResult<Json<CheckAnswer>> {
    let entries = Vec::from_iter(request.schemas.into_iter().map(|it| DryRunEntry {
        subject: Subject::parse(&it.subject, &home),
        submission: it.submission,
        normalize: it.normalize,
        given: it.mappings,
    }));
    let dry_runs = registry.compute_afresh(move |view| registry::dry_run(view, &entries)).await?;
    let mut results = Vec::new();
    for one in dry_runs {
        let mut result = CheckResult {
            subject: one.subject.to_string(),
            version: one.version,
            registered: one.is_registered,
            error: one.error.clone().map(ApiError::from),
            verdict: one.verdict.clone(),
        };
        if request.propose && one.has_proposals() {
            let author = actor.clone();
            result.verdict =
                registry.write(actor.clone(), move |view| one.propose(view, &author)).await?;
        }
        results.push(result);
    }
    Ok(Json(CheckAnswer { accepted: results.iter().all(|it| it.verdict.accepted), results }))
}

#[derive(Deserialize, ToSchema)]
pub struct DiffRequest {
    source: SchemaRef,
    target: SchemaRef,
}

#[derive(Serialize, ToSchema)]
pub struct Diff {
    changes: Vec<SchemaDifference>,
}

/// Say what differs between two schemas, with a rename shown as a rename.
#[utoipa::path(post, path = "/diff", tag = "Gate", request_body = DiffRequest,
    responses((status = 200, body = Diff),
        (status = 404, body = ApiError, description = "40401, 40402, 40403, 40462"),
        (status = 422, body = ApiError, description = "42201")))]
pub async fn diff(
    registry: Registry,
    home: Context,
    JsonBody(request): JsonBody<DiffRequest>,
) -> ApiResult<Json<Diff>> {
    let compare = move |view: &View| {
        let (old, new) =
            (request.source.stored_shape(view, &home)?, request.target.stored_shape(view, &home)?);
        let is_picked = request.source.picks_message() || request.target.picks_message();
        proposer::diff(&view.gate().mapper, [&old, &new], is_picked).map_err(Error::InvalidSchema)
    };
    Ok(Json(Diff { changes: registry.compute(compare).await? }))
}
