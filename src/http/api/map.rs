//! `/api/v1/map`: proposes a mapping, and stores nothing.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use compound_api::{MappingReport, error_code};
use compound_mapper::llm::Llm;
use compound_mapper::{Mapper, MapperRequest, MapperSchema};
use compound_schema::Model;
use serde::Deserialize;
use utoipa::ToSchema;

use super::llm;
use super::schema_ref::SchemaRef;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::JsonBody;
use crate::registry::{Registry, View};
use crate::store::{Context, Right, Subject};
use crate::work::RequestWork;

#[derive(Deserialize, ToSchema)]
pub struct MapRequest {
    source: SchemaRef,
    target: SchemaRef,
    /// Let the server's LLM decide the fields that are in doubt, and check the others that change.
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
    let llm = request.llm.then(|| llm::configured(llm)).transpose()?;
    let source = request.source.model(&registry, &home, "source").await?;
    let target = request.target.model(&registry, &home, "target").await?;
    let task =
        Arc::new(MapTask { request, models: [source, target], view: registry.view(), mapper });
    let first = task.clone();
    let propose = move || first.mapper.propose(&first.request()).map(|it| it.report());
    let report = RequestWork::current().run(propose).await?;
    let report =
        report.map_err(|error| ApiError::new(error_code::UNMAPPABLE, error.to_string()))?;
    let Some(llm) = llm else { return Ok(Json(report)) };
    let improve = async move || llm.improve(&task.mapper, &task.request(), report).await;
    Ok(Json(llm::wait_for(improve).await?))
}

struct MapTask {
    request: MapRequest,
    models: [Arc<Model>; 2],
    view: View,
    mapper: Mapper,
}

impl MapTask {
    fn request(&self) -> MapperRequest<'_> {
        let MapRequest { source, target, .. } = &self.request;
        MapperRequest {
            source: MapperSchema { model: &self.models[0], samples: &source.samples },
            target: MapperSchema { model: &self.models[1], samples: &target.samples },
            same_subject: source.subject.is_some() && source.subject == target.subject,
            precedents: self.view.precedents(),
        }
    }
}
