//! `/api/v1/check` and `/api/v1/diff`: what a change is, and what the gate would say to it.

use std::mem::take;

use axum::Json;
use compound_api::{CheckAnswer, CheckResult, GivenMapping, SchemaDifference, SchemaVerdict};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::deprecations::deprecation_warnings;
use super::schema_ref::SchemaRef;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::JsonBody;
use crate::proposer;
use crate::registry::{self, DryRunEntry, Error, Registry, Submission, View};
use crate::store::{Actor, Context, Subject};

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
    for mut one in dry_runs {
        let deprecations = deprecation_warnings(&registry, take(&mut one.deprecations)).await?;
        let subject = one.subject.to_string();
        let mut judgement = SchemaVerdict {
            version: one.version,
            registered: one.is_registered,
            error: one.error.clone().map(|error| *ApiError::from(error).0),
            verdict: one.verdict.clone(),
        };
        if request.propose && one.has_proposals() {
            let author = actor.clone();
            judgement.verdict =
                registry.write(actor.clone(), move |view| one.propose(view, &author)).await?;
        }
        judgement.verdict.warnings.extend(deprecations);
        results.push(CheckResult { subject, judgement });
    }
    let accepted = results.iter().all(|it| it.judgement.verdict.accepted);
    Ok(Json(CheckAnswer { accepted, results }))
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
