//! `/api/v1/webhooks`: where the registry sends word of what happens. It is for administrators.

use axum::Json;
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::{IntoParams, ToSchema};

use super::timestamp;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, PathParams};
use crate::registry::webhooks::{self, WebhookDefinition};
use crate::registry::{Error, Registry, View};
use crate::store::{Actor, EventType, WebhookFormat, WebhookProgress, WebhookRow};
use crate::webhooks::{Sender, new_secret};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct WebhookPath {
    name: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Webhook {
    pub name: String,
    /// Of its URL, whose path may be a secret.
    pub origin: String,
    pub format: WebhookFormat,
    pub events: Vec<EventType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject_prefix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registry_url: Option<String>,
    pub updated_by: String,
    #[schema(value_type = String)]
    pub updated_at: Timestamp,
    pub state: WebhookState,
    /// The `seq` of the last audit entry whose events it has all been sent.
    pub delivered_up_to: i64,
    /// Of the attempts at its next event.
    pub failures: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub next_attempt_at: Option<Timestamp>,
    /// The signing secret, only in the reply to the request that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum WebhookState {
    Working,
    Failing,
    /// The receiver answered 410. Nothing is sent until the webhook is resumed or set again.
    Gone,
}

/// List the webhooks, by name.
#[utoipa::path(get, path = "/webhooks", tag = "Webhooks", responses((status = 200, body = Vec<Webhook>)))]
pub async fn list_webhooks(registry: Registry) -> ApiResult<Json<Vec<Webhook>>> {
    let view = registry.fresh_view().await.map_err(Error::from)?;
    let progress = registry.webhook_progress().await?;
    Ok(Json(view.webhooks().map(|row| Webhook::new(row, &progress)).collect()))
}

/// Add a webhook, which gets the events from now on, or replace all that is set on one.
#[utoipa::path(put, path = "/webhooks/{name}", tag = "Webhooks", request_body = WebhookDefinition, params(WebhookPath),
    responses((status = 200, body = Webhook), (status = 422, body = ApiError, description = "42260")))]
pub async fn set_webhook(
    registry: Registry,
    actor: Actor,
    PathParams(WebhookPath { name }): PathParams<WebhookPath>,
    JsonBody(definition): JsonBody<WebhookDefinition>,
) -> ApiResult<Json<Webhook>> {
    let secret = new_secret().map_err(|error| Error::Internal(error.to_string()))?;
    let (by, named, offered) = (actor.clone(), name.clone(), secret.clone());
    let set = move |view: &View| webhooks::set(view, &by, &named, &definition, &offered);
    let secret = registry.write(actor, set).await?.then(|| secret.expose().to_owned());
    Ok(Json(Webhook { secret, ..show(&registry, &name).await? }))
}

/// Remove a webhook, with the events that it has not been sent.
#[utoipa::path(delete, path = "/webhooks/{name}", tag = "Webhooks", params(WebhookPath),
    responses((status = 204), (status = 404, body = ApiError, description = "40464")))]
pub async fn remove_webhook(
    registry: Registry,
    actor: Actor,
    PathParams(WebhookPath { name }): PathParams<WebhookPath>,
) -> ApiResult<StatusCode> {
    registry.write(actor, move |view| webhooks::remove(view, &name)).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = WebhookTest)]
pub struct TestOutcome {
    pub delivered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// Send a webhook the event `webhook.test`, once.
#[utoipa::path(post, path = "/webhooks/{name}/test", tag = "Webhooks", params(WebhookPath),
    responses((status = 200, body = TestOutcome), (status = 404, body = ApiError, description = "40464")))]
pub async fn test_webhook(
    registry: Registry,
    actor: Actor,
    PathParams(WebhookPath { name }): PathParams<WebhookPath>,
) -> ApiResult<Json<TestOutcome>> {
    let view = registry.fresh_view().await.map_err(Error::from)?;
    let error = Sender::new(view.webhook(&name)?).send_test(&actor).await.err();
    Ok(Json(TestOutcome { delivered: error.is_none(), error: error.map(|it| it.to_string()) }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Resumption {
    /// The `seq` of an audit entry, to send earlier events again or to skip some.
    after: Option<i64>,
}

/// Try a webhook again at once, from where it had got to or from another point.
#[utoipa::path(post, path = "/webhooks/{name}/resume", tag = "Webhooks", request_body = Resumption, params(WebhookPath),
    responses((status = 200, body = Webhook), (status = 404, body = ApiError, description = "40464"),
        (status = 422, body = ApiError, description = "42260")))]
pub async fn resume_webhook(
    registry: Registry,
    actor: Actor,
    PathParams(WebhookPath { name }): PathParams<WebhookPath>,
    JsonBody(Resumption { after }): JsonBody<Resumption>,
) -> ApiResult<Json<Webhook>> {
    let named = name.clone();
    registry.write(actor, move |view| webhooks::resume(view, &named, after)).await?;
    Ok(Json(show(&registry, &name).await?))
}

async fn show(registry: &Registry, name: &str) -> ApiResult<Webhook> {
    let progress = registry.webhook_progress().await?;
    Ok(Webhook::new(registry.view().webhook(name)?, &progress))
}

impl Webhook {
    fn new(row: &WebhookRow, all: &[WebhookProgress]) -> Self {
        let progress = all.iter().find(|it| it.name == row.name).cloned().unwrap_or_default();
        let state = match progress {
            WebhookProgress { is_gone: true, .. } => WebhookState::Gone,
            WebhookProgress { failures: 0, .. } => WebhookState::Working,
            _ => WebhookState::Failing,
        };
        let url = Url::parse(row.url.expose()).ok();
        Self {
            name: row.name.clone(),
            origin: url.map(|url| url.origin().ascii_serialization()).unwrap_or_default(),
            format: row.format,
            events: row.events.clone(),
            subject_prefix: row.subject_prefix.clone(),
            registry_url: row.registry_url.clone(),
            updated_by: row.actor.clone(),
            updated_at: timestamp(row.at_ms),
            state,
            delivered_up_to: progress.seq,
            failures: progress.failures,
            next_attempt_at: (state == WebhookState::Failing)
                .then(|| timestamp(progress.due_at_ms)),
            last_error: Some(progress.last_error).filter(|error| !error.is_empty()),
            secret: None,
        }
    }
}
