//! `/contexts`.

use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::IntoParams;

use super::params::Page;
use super::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::PathParams;
use crate::registry::{self, Registry};
use crate::store::{Actor, Context};

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ContextPrefixQuery {
    /// The start of the names, with or without the dot.
    context_prefix: String,
}

/// List the contexts.
#[utoipa::path(get, path = "/contexts", tag = "Contexts", params(ContextPrefixQuery, Page),
    responses((status = 200, body = Vec<String>)))]
pub async fn list_contexts(
    registry: Registry,
    Params(ContextPrefixQuery { context_prefix }): Params<ContextPrefixQuery>,
    Params(page): Params<Page>,
) -> Json<Vec<String>> {
    let prefix = Context::new(&context_prefix);
    let names = registry.view().contexts().into_iter().map(|context| context.to_string());
    Json(page.of(names.filter(|name| name.starts_with(prefix.as_str()))))
}

/// Delete a context that has no subjects. Its ids are never given out again.
#[utoipa::path(delete, path = "/contexts/{context}", tag = "Contexts", params(("context" = String, Path)),
    responses((status = 204), (status = 422, body = ApiError, description = "42211")))]
pub async fn delete_context(
    registry: Registry,
    actor: Actor,
    PathParams(name): PathParams<String>,
) -> ApiResult<StatusCode> {
    let context = Context::new(&name);
    registry.write(actor, move |view| registry::delete_context(view, &context)).await?;
    Ok(StatusCode::NO_CONTENT)
}
