//! `/api/v1/libraries`: functions that mappings call as `name@version.function`.

use axum::Json;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::timestamp;
use crate::http::confluent::params::VersionPath;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, PathParams};
use crate::registry::{self, Registry, View};
use crate::store::{Actor, LibraryRow};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct LibraryPath {
    name: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Library {
    pub name: String,
    pub version: i32,
    pub stl: String,
    #[schema(value_type = String)]
    pub created_at: Timestamp,
    pub created_by: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct LibraryVersions {
    pub name: String,
    pub versions: Vec<i32>,
}

#[derive(Deserialize, ToSchema)]
pub struct NewLibrary {
    /// GEN lines.
    stl: String,
}

/// List the function libraries, by name.
#[utoipa::path(get, path = "/libraries", tag = "Libraries", responses((status = 200, body = Vec<LibraryVersions>)))]
pub async fn list_libraries(registry: Registry) -> Json<Vec<LibraryVersions>> {
    let view = registry.view();
    let all = Vec::from_iter(view.libraries());
    let libraries = all.chunk_by(|a, b| a.name == b.name).map(|versions| LibraryVersions {
        name: versions[0].name.clone(),
        versions: versions.iter().map(|library| library.version).collect(),
    });
    Json(libraries.collect())
}

/// Get a version of a function library.
#[utoipa::path(get, path = "/libraries/{name}/versions/{version}", tag = "Libraries", params(LibraryPath, VersionPath),
    responses((status = 200, body = Library),
        (status = 404, body = ApiError, description = "40463"), (status = 422, body = ApiError, description = "42202")))]
pub async fn get_library(
    registry: Registry,
    PathParams(LibraryPath { name }): PathParams<LibraryPath>,
    VersionPath(spec): VersionPath,
) -> ApiResult<Json<Library>> {
    let found =
        registry.read(|view| view.library(&name, spec).map(|it| LibraryRow::clone(it))).await?;
    Ok(Json(found.into()))
}

/// Register the next version of a function library, or find the one that has this text.
#[utoipa::path(post, path = "/libraries/{name}/versions", tag = "Libraries", request_body = NewLibrary, params(LibraryPath),
    responses((status = 200, body = Library), (status = 422, body = ApiError, description = "42205, 42230, 42260")))]
pub async fn register_library(
    registry: Registry,
    actor: Actor,
    PathParams(LibraryPath { name }): PathParams<LibraryPath>,
    JsonBody(NewLibrary { stl }): JsonBody<NewLibrary>,
) -> ApiResult<Json<Library>> {
    let author = actor.clone();
    let register = move |view: &View| registry::register_library(view, &author, &name, &stl);
    Ok(Json(registry.write(actor, register).await?.into()))
}

impl From<LibraryRow> for Library {
    fn from(LibraryRow { name, version, stl, actor, at_ms }: LibraryRow) -> Self {
        Self { name, version, stl, created_at: timestamp(at_ms), created_by: actor }
    }
}
