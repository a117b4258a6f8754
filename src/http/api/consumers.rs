//! `/api/v1/subjects/{subject}/consumers`: who reads a subject, and with what schema.

use axum::Json;
use compound_api::NeededMapping;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::mappings::{MappingSummary, SchemaText};
use super::schema_ref::SchemaRef;
use super::timestamp;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{JsonBody, PathParams, SubjectPath};
use crate::registry::{
    self, CheckedConsumer, DeletedFilter, Registry, Result, StoredConsumer, VersionSpec, View,
};
use crate::store::{Actor, Subject, VersionNumber};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ConsumerPath {
    /// The consumer's name.
    pub name: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Consumer {
    pub name: String,
    pub subject: String,
    #[serde(flatten)]
    pub text: SchemaText,
    pub fingerprint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The version that has the same schema, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<VersionNumber>,
    #[schema(value_type = String)]
    pub declared_at: Timestamp,
    pub declared_by: String,
    /// The stored mappings that lead to its schema.
    pub mappings: Vec<MappingSummary>,
    /// The mappings that must be approved before it can read every live version.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<NeededMapping>,
}

/// List a subject's consumers, by name.
#[utoipa::path(get, path = "/subjects/{subject}/consumers", tag = "Consumers", params(SubjectPath),
    responses((status = 200, body = Vec<Consumer>), (status = 404, body = ApiError, description = "40401")))]
pub async fn list_consumers(
    registry: Registry,
    SubjectPath(subject): SubjectPath,
) -> ApiResult<Json<Vec<Consumer>>> {
    let list = move |view: &View| {
        let subject = view.resolve_alias(&subject);
        view.versions(&subject, DeletedFilter::Shown).map(drop)?;
        view.consumers(&subject).map(|consumer| Consumer::of(view, consumer)).collect()
    };
    Ok(Json(registry.compute(list).await?))
}

/// Get a consumer, with the mappings that lead to its schema.
#[utoipa::path(get, path = "/subjects/{subject}/consumers/{name}", tag = "Consumers", params(SubjectPath, ConsumerPath),
    responses((status = 200, body = Consumer), (status = 404, body = ApiError, description = "40462")))]
pub async fn get_consumer(
    registry: Registry,
    SubjectPath(subject): SubjectPath,
    PathParams(ConsumerPath { name }): PathParams<ConsumerPath>,
) -> ApiResult<Json<Consumer>> {
    show(&registry, subject, name).await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConsumerDeclaration {
    #[serde(flatten)]
    reader: SchemaRef,
    /// The version that its first mapping leads from. The default is the latest.
    reads_version: Option<VersionNumber>,
    /// The full name of the Protobuf message that it reads there.
    reads_message: Option<String>,
}

/// Declare the schema that a consumer reads a subject with, in any format.
///
/// Unless it is one of the versions, a mapping to it is stored, which needs approval if it is not routine.
/// Whatever else it takes to read every live version is proposed, and listed in `missing`.
#[utoipa::path(put, path = "/subjects/{subject}/consumers/{name}", tag = "Consumers",
    request_body = ConsumerDeclaration, params(SubjectPath, ConsumerPath),
    responses((status = 200, body = Consumer),
        (status = 404, body = ApiError, description = "40401, 40402, 40403"),
        (status = 409, body = ApiError, description = "40962 (too many open proposals)"),
        (status = 422, body = ApiError, description = "42201, 42205, 42260")))]
pub async fn declare_consumer(
    registry: Registry,
    actor: Actor,
    SubjectPath(subject): SubjectPath,
    PathParams(ConsumerPath { name }): PathParams<ConsumerPath>,
    JsonBody(body): JsonBody<ConsumerDeclaration>,
) -> ApiResult<Json<Consumer>> {
    let (of, named) = (subject.clone(), name.clone());
    let prepare = move |view: &View| {
        let version = body.reads_version.map_or(VersionSpec::Latest, VersionSpec::Number);
        let reader = body.reader.stored_shape(view, of.context())?;
        CheckedConsumer::new(view, &of, &named, reader, (version, body.reads_message.as_deref()))
    };
    let declaration = registry.compute_afresh(prepare).await?;
    let caller = registry.caller().clone();
    registry.write(actor, move |view| declaration.decide(view, &caller)).await?;
    show(&registry, subject, name).await
}

/// Remove a consumer, so that the gate no longer protects it. The answer is its name.
#[utoipa::path(delete, path = "/subjects/{subject}/consumers/{name}", tag = "Consumers", params(SubjectPath, ConsumerPath),
    responses((status = 200, body = String, content_type = "application/json"),
        (status = 404, body = ApiError, description = "40462"), (status = 422, body = ApiError, description = "42205")))]
pub async fn remove_consumer(
    registry: Registry,
    actor: Actor,
    SubjectPath(subject): SubjectPath,
    PathParams(ConsumerPath { name }): PathParams<ConsumerPath>,
) -> ApiResult<Json<String>> {
    let remove = move |view: &View| registry::remove_consumer(view, &subject, &name);
    Ok(Json(registry.write(actor, remove).await?))
}

async fn show(registry: &Registry, subject: Subject, name: String) -> ApiResult<Json<Consumer>> {
    let show =
        move |view: &View| Consumer::of(view, view.consumer(&view.resolve_alias(&subject), &name)?);
    Ok(Json(registry.compute(show).await?))
}

impl Consumer {
    fn of(view: &View, consumer: &StoredConsumer) -> Result<Self> {
        let StoredConsumer { subject, name, reader, actor, at_ms } = consumer;
        let end = view.end(subject, &reader.id);
        let mappings = view.mappings_of(subject).filter(|mapping| mapping.target.id == reader.id);
        Ok(Self {
            name: name.clone(),
            subject: subject.to_string(),
            text: SchemaText::of(reader),
            fingerprint: end.fingerprint,
            message: end.message,
            version: end.version,
            declared_at: timestamp(*at_ms),
            declared_by: actor.clone(),
            mappings: mappings.map(|it| MappingSummary::of(view, it)).collect::<Result<_>>()?,
            missing: view.missing_for(consumer)?,
        })
    }
}
