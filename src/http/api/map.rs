//! `/api/v1/map`: proposes a mapping, and stores nothing.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use compound_api::{MappingReport, error_code};
use compound_mapper::llm::Llm;
use compound_mapper::{MapError, Mapper, MapperRequest, MapperSchema};
use serde::Deserialize;
use tokio::runtime::Handle;
use utoipa::ToSchema;

use super::schema_ref::SchemaRef;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::JsonBody;
use crate::registry::Registry;
use crate::store::{Context, Right, Subject};

#[derive(Deserialize, ToSchema)]
pub struct MapRequest {
    source: SchemaRef,
    target: SchemaRef,
    /// Ask the server's LLM about the fields that are in doubt.
    #[serde(default)]
    llm: bool,
}

/// Propose a mapping from one schema to another.
#[utoipa::path(post, path = "/map", tag = "Mappings", request_body = MapRequest,
    responses((status = 200, body = MappingReport),
        (status = 404, body = ApiError, description = "40401, 40402, 40403"),
        (status = 422, body = ApiError, description = "42201, 42232 (too many fields), 42240 (no LLM)")))]
pub async fn map(
    registry: Registry,
    State(mapper): State<Mapper>,
    State(llm): State<Option<Arc<Llm>>>,
    home: Context,
    JsonBody(request): JsonBody<MapRequest>,
) -> ApiResult<Json<MappingReport>> {
    if request.llm {
        for side in [&request.source, &request.target] {
            match &side.subject {
                Some(name) => registry.caller().ensure(Right::Llm, &Subject::parse(name, &home))?,
                None => registry.caller().ensure_somewhere(Right::Llm)?,
            }
        }
    }
    let no_llm = || {
        ApiError::new(
            error_code::NO_LLM,
            "This server has no LLM; start it with --llm-url and --llm-model",
        )
    };
    let llm = request.llm.then(|| llm.ok_or_else(no_llm)).transpose()?;
    let source = request.source.model(&registry, &home, "source").await?;
    let target = request.target.model(&registry, &home, "target").await?;
    let view = registry.view();
    let work = tokio::task::spawn_blocking(move || {
        let request = MapperRequest {
            source: MapperSchema { model: &source, samples: &request.source.samples },
            target: MapperSchema { model: &target, samples: &request.target.samples },
            same_subject: request.source.subject.is_some()
                && request.source.subject == request.target.subject,
            precedents: view.precedents(),
        };
        let mut proposal = mapper.propose(&request)?;
        if let Some(llm) = llm {
            proposal = Handle::current().block_on(llm.improve(&mapper, &request, proposal));
        }
        Ok::<_, MapError>(proposal.report())
    });
    let report = work.await.map_err(|error| ApiError::new(500, error.to_string()))?;
    report.map(Json).map_err(|error| ApiError::new(error_code::UNMAPPABLE, error.to_string()))
}
