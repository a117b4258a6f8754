//! The OpenAPI document, and the page that browses it.

use axum::Router;
use utoipa::openapi::path::Operation;
use utoipa::openapi::schema::{AnyOfBuilder, Object, Schema};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, Response, ResponseBuilder};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::App;
use super::error::ApiError;
use crate::http::media;

pub const PAGE: &str = "/docs";

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "compound",
        description = "Confluent Schema Registry's API at the root, and compound's own under \
            /api/v1. A path may start with /contexts/{context} to work in that context."
    ),
    components(schemas(ApiError)),
    security(("basic" = []), ("bearer" = []), ())
)]
struct BaseDocument;

pub fn base() -> OpenApi {
    <BaseDocument as utoipa::OpenApi>::openapi()
}

pub fn router(mut document: OpenApi) -> Router<App> {
    complete(&mut document);
    // Swagger UI would otherwise send the document to a public validator.
    let config = Config::default().validator_url("none");
    SwaggerUi::new(PAGE).url("/openapi.json", document).config(config).into()
}

/// Adds what the handlers' own attributes cannot say.
fn complete(document: &mut OpenApi) {
    let components = document.components.get_or_insert_default();
    for (name, scheme) in [("basic", HttpAuthScheme::Basic), ("bearer", HttpAuthScheme::Bearer)] {
        components.add_security_scheme(name, SecurityScheme::Http(Http::new(scheme)));
    }
    components.schemas.values_mut().for_each(allow_absent_parts);
    for (route, path) in &mut document.paths.paths {
        let operations =
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete];
        for operation in operations.into_iter().flatten() {
            add_default_response(operation);
            if route.starts_with("/health/") {
                operation.security = Some(Vec::new());
            } else if !route.starts_with("/api/") && route != "/metrics" {
                add_confluent_types(operation);
            }
        }
    }
}

/// utoipa describes a flattened `None` as null, but it is an object without those keys.
fn allow_absent_parts(schema: &mut RefOr<Schema>) {
    let RefOr::T(Schema::AllOf(whole)) = schema else { return };
    for part in &mut whole.items {
        if let RefOr::T(Schema::OneOf(choice)) = part
            && let [present @ RefOr::Ref(_), RefOr::T(_)] = choice.items.as_slice()
        {
            *part = AnyOfBuilder::new().item(present.clone()).item(Object::new()).into();
        }
    }
}

/// Any route can fail, always in one shape, so handlers list only their particular errors.
fn add_default_response(operation: &mut Operation) {
    let body = Content::new(Some(Ref::from_schema_name("ApiError")));
    let error = ResponseBuilder::new().description("An error").content("application/json", body);
    operation.responses.responses.insert("default".to_owned(), error.build().into());
}

/// A schema's bare text gets these labels too, as in Confluent, though it may not be JSON.
fn add_confluent_types(operation: &mut Operation) {
    for response in operation.responses.responses.values_mut() {
        if let RefOr::T(Response { content, .. }) = response
            && !content.is_empty()
        {
            let body =
                content.get("application/json").cloned().unwrap_or(RefOr::T(Content::default()));
            *content = media::TYPES.iter().map(|&name| (name.to_owned(), body.clone())).collect();
        }
    }
}
