//! Has the LLM go over a stored mapping.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use compound_api::error_code;
use compound_mapper::MapperRequest;
use compound_mapper::llm::Llm;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{MappingBody, MappingPath, show};
use crate::http::api::llm;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, PathParams};
use crate::registry::{CheckedEdit, Error, Registry, RevisionToEdit, View};
use crate::store::{Actor, RevisionNumber, Right};

#[derive(Deserialize, ToSchema)]
pub struct LlmQuestion {
    /// The revision that was read, which must still be the latest.
    revision: RevisionNumber,
}

/// Ask the server's LLM about a mapping, and store its answer as a revision that awaits review.
///
/// If it has nothing to add, the reply is the revision that it was asked about.
#[utoipa::path(post, path = "/mappings/{id}/llm", tag = "Mappings", request_body = LlmQuestion, params(MappingPath),
    responses((status = 200, body = MappingBody),
        (status = 404, body = ApiError, description = "40460"),
        (status = 409, body = ApiError, description = "40960 (someone has edited it), 40961 (it is a waiver)"),
        (status = 422, body = ApiError, description = "42205, 42240 (no LLM)"),
        (status = 502, body = ApiError, description = "50240 (the LLM failed)")))]
pub async fn ask_llm(
    registry: Registry,
    actor: Actor,
    State(llm): State<Option<Arc<Llm>>>,
    PathParams(MappingPath { id }): PathParams<MappingPath>,
    JsonBody(LlmQuestion { revision }): JsonBody<LlmQuestion>,
) -> ApiResult<Json<MappingBody>> {
    let caller = registry.caller();
    registry.read(|view| caller.ensure(Right::Llm, &view.mapping(id)?.subject)).await?;
    let llm = llm::configured(llm)?;
    let note = format!("as the LLM {} answered", llm.model());
    let RevisionToEdit { models: [source, target], environment, report } =
        registry.compute_afresh(move |view| RevisionToEdit::new(view, id, revision)).await?;
    let revise = async move || {
        let request = MapperRequest { same_subject: true, ..MapperRequest::new(&source, &target) };
        llm.revise(&request, environment, &report).await
    };
    let answer = llm::wait_for(revise).await?.map_err(failure)?;

    let check = move |view: &View| CheckedEdit::explained(view, id, revision, &answer);
    let edit = registry.compute_afresh(check).await.map_err(|error| match error {
        Error::InvalidMapping(_) => failure(error),
        other => other.into(),
    })?;
    let stored =
        registry.write(actor.clone(), move |view| edit.decide(view, &actor, &note)).await?;
    show(&registry, id, Some(stored)).await
}

fn failure(cause: impl std::fmt::Display) -> ApiError {
    let message = format!("The LLM was of no help, so nothing was stored: {cause}");
    ApiError::new(error_code::LLM_FAILED, message)
}
