//! `/config`: compatibility, evolution and the other settings of a subject or a context.

use axum::Json;
use compound_api::Evolution;
use compound_export::RuleClient;
use compound_schema::compat::Level;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::params::DefaultToGlobal;
use super::query::Params;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, SubjectPath};
use crate::registry::{ConfigPatch, Registry, ScopeConfig, clear_config, update_config};
use crate::store::{Actor, Config, Context, Subject};

/// A config. The level is `compatibility` in a PUT and its reply, and `compatibilityLevel` elsewhere.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConfigBody {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<compound_api::openapi::Level>)]
    compatibility_level: Option<Level>,
    #[serde(flatten)]
    config: Config,
    #[serde(skip_serializing_if = "Option::is_none")]
    evolution: Option<Evolution>,
    /// Whether new versions get JSONata migration rules, made from the approved mappings.
    #[serde(skip_serializing_if = "Option::is_none")]
    migration_rules: Option<bool>,
    /// The clients in which those rules must work: `java`, `python`, `javascript` or `go`. By default, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<String>>)]
    migration_clients: Option<Vec<RuleClient>>,
    /// Whether a mapping needs an attached trial before anyone may approve it.
    #[serde(skip_serializing_if = "Option::is_none")]
    require_trial: Option<bool>,
}

impl ConfigBody {
    fn new(scope: ScopeConfig) -> Self {
        let ScopeConfig {
            mut config,
            evolution,
            migration_rules,
            migration_clients,
            require_trial,
        } = scope;
        for text in [&mut config.alias, &mut config.alias_for_deks, &mut config.compatibility_group]
        {
            text.take_if(|text| text.is_empty());
        }
        Self {
            compatibility_level: None,
            config,
            evolution,
            migration_rules,
            migration_clients,
            require_trial,
        }
    }

    fn as_read(config: ScopeConfig) -> Json<Self> {
        let mut body = Self::new(config);
        body.compatibility_level = body.config.compatibility.take();
        Json(body)
    }
}

/// Get the config of a subject, or of `:.context:`.
#[utoipa::path(get, path = "/config/{subject}", tag = "Config", params(SubjectPath, DefaultToGlobal),
    responses((status = 200, body = ConfigBody), (status = 404, body = ApiError, description = "40408")))]
pub async fn get_config(
    registry: Registry,
    SubjectPath(scope): SubjectPath,
    Params(DefaultToGlobal { default_to_global }): Params<DefaultToGlobal>,
) -> ApiResult<Json<ConfigBody>> {
    Ok(ConfigBody::as_read(
        registry.read(|view| view.scope_config(&scope, default_to_global)).await?,
    ))
}

/// Change the config of a subject, or of `:.context:`. Absent fields stay, and null clears.
#[utoipa::path(put, path = "/config/{subject}", tag = "Config", params(SubjectPath), request_body = ConfigBody,
    responses((status = 200, body = ConfigBody),
        (status = 422, body = ApiError, description = "42203, 42205, 42208, 42210")))]
pub async fn put_config(
    registry: Registry,
    actor: Actor,
    SubjectPath(scope): SubjectPath,
    JsonBody(fields): JsonBody<Map<String, Value>>,
) -> ApiResult<Json<ConfigBody>> {
    let patch = ConfigPatch::new(fields)?;
    let config = registry.write(actor, move |view| update_config(view, &scope, &patch)).await?;
    Ok(Json(ConfigBody::new(config)))
}

/// Clear the config of a subject, or of `:.context:`, and answer with what it was.
#[utoipa::path(delete, path = "/config/{subject}", tag = "Config", params(SubjectPath),
    responses((status = 200, body = ConfigBody), (status = 404, body = ApiError, description = "40401")))]
pub async fn delete_config(
    registry: Registry,
    actor: Actor,
    SubjectPath(scope): SubjectPath,
) -> ApiResult<Json<ConfigBody>> {
    Ok(ConfigBody::as_read(registry.write(actor, move |view| clear_config(view, &scope)).await?))
}

/// Get the top-level config.
#[utoipa::path(get, path = "/config", tag = "Config", params(DefaultToGlobal),
    responses((status = 200, body = ConfigBody)))]
pub async fn get_top_config(
    registry: Registry,
    home: Context,
    inherit: Params<DefaultToGlobal>,
) -> ApiResult<Json<ConfigBody>> {
    get_config(registry, SubjectPath(Subject::whole(home)), inherit).await
}

/// Change the top-level config.
#[utoipa::path(put, path = "/config", tag = "Config", request_body = ConfigBody,
    responses((status = 200, body = ConfigBody), (status = 422, body = ApiError, description = "42203, 42205, 42210")))]
pub async fn put_top_config(
    registry: Registry,
    actor: Actor,
    home: Context,
    fields: JsonBody<Map<String, Value>>,
) -> ApiResult<Json<ConfigBody>> {
    put_config(registry, actor, SubjectPath(Subject::whole(home)), fields).await
}

/// Clear the top-level config, and answer with what it was.
#[utoipa::path(delete, path = "/config", tag = "Config", responses((status = 200, body = ConfigBody)))]
pub async fn delete_top_config(
    registry: Registry,
    actor: Actor,
    home: Context,
) -> ApiResult<Json<ConfigBody>> {
    delete_config(registry, actor, SubjectPath(Subject::whole(home))).await
}
