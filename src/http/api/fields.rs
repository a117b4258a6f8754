//! `/api/v1/fields`: finds fields in every subject.

use axum::Json;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::http::confluent::params::{Page, SubjectPrefixQuery};
use crate::http::confluent::query::Params;
use crate::http::error::ApiResult;
use crate::registry::{FieldSearch, Registry, View};
use crate::store::Context;

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct FieldQuery {
    /// A part of a field's path, in any case.
    q: String,
}

/// Find fields in the latest version of each subject, 100 at a time by default.
///
/// It looks in every Protobuf message, and in the types that a schema refers to.
#[utoipa::path(get, path = "/fields", tag = "Impact", params(FieldQuery, SubjectPrefixQuery, Page),
    responses((status = 200, body = FieldSearch)))]
pub async fn search_fields(
    registry: Registry,
    home: Option<Context>,
    Params(FieldQuery { q }): Params<FieldQuery>,
    Params(prefix): Params<SubjectPrefixQuery>,
    Params(page): Params<Page>,
) -> ApiResult<Json<FieldSearch>> {
    let prefix = prefix.within(home);
    let search = move |view: &View| view.search_fields(&q, &prefix, page.short());
    Ok(Json(registry.compute(search).await?))
}
