//! The right that each route needs.

use axum::http::Method;

use crate::store::Right::{self, Admin, Approve, Edit, Read, Register};

pub enum RequiredRight {
    Nothing,
    Right(Right, RightScope),
}

/// Where the caller must have the right.
#[derive(Clone, Copy)]
pub enum RightScope {
    /// On the path's subject, and on the one that it is an alias of.
    Subject,
    /// On the subject of the path's mapping.
    Mapping,
    /// On all of the request's context.
    Context,
    /// On any subject of the request's context. The default context takes one of any context.
    InContext,
    /// On any subject. The registry then limits the request to those where the caller has it.
    Somewhere,
    Everywhere,
}

/// `route` is as the router has it. One that is missing here is for administrators alone.
pub fn need(method: &Method, route: Option<&str>) -> RequiredRight {
    let Some(route) = route else { return RequiredRight::Nothing };
    let route = route.strip_prefix("/api/v1").unwrap_or(route);
    let segments = Vec::from_iter(route.split('/').skip(1));
    let method = if method == Method::HEAD { "GET" } else { method.as_str() };
    let (right, place) = match (method, segments.as_slice()) {
        // The page's files hold no data, and it is the page that asks for a secret.
        ("GET", ["health" | "docs" | "openapi.json", ..] | ["ui"] | ["ui", "{*file}"]) => {
            return RequiredRight::Nothing;
        }

        ("GET", ["subjects" | "config" | "mode", "{subject}", ..])
        | ("GET", ["ui", "api", "config", "{subject}"])
        | ("POST", ["subjects", "{subject}"] | ["compatibility", ..]) => {
            (Read, RightScope::Subject)
        }
        ("GET", ["config" | "mode"]) => (Read, RightScope::InContext),
        ("GET", ["mappings", "{id}", ..]) => (Read, RightScope::Mapping),
        (_, ["webhooks", ..]) => (Admin, RightScope::Everywhere),
        ("GET", _)
        | ("POST", ["" | "map" | "transform" | "export" | "diff" | "check" | "infer" | "match"])
        | ("POST", ["ui", "api", _]) => (Read, RightScope::Somewhere),

        ("POST", ["subjects", "{subject}", "versions", ..])
        | ("PUT", ["subjects", "{subject}", "consumers", _]) => (Register, RightScope::Subject),
        ("POST", ["mappings"] | ["libraries" | "models", ..]) => (Register, RightScope::Somewhere),
        ("PUT", ["mappings", "{id}"]) | ("POST", ["mappings", "{id}", "llm" | "trials"]) => {
            (Edit, RightScope::Mapping)
        }
        (_, ["subjects", "{subject}", "versions", _, "deprecation"]) => (Edit, RightScope::Subject),

        ("POST", ["mappings", "{id}", _]) => (Approve, RightScope::Mapping),
        ("DELETE", ["subjects", "{subject}", "consumers", _]) => (Approve, RightScope::Subject),

        // With the old versions deleted any new one would pass, so a delete is for administrators.
        ("PUT" | "DELETE", ["subjects" | "config" | "mode", "{subject}", ..])
        | ("DELETE", ["ui", "api", "config", "{subject}"]) => (Admin, RightScope::Subject),
        ("PUT" | "DELETE", ["config" | "mode"] | ["contexts", _]) => (Admin, RightScope::Context),
        _ => (Admin, RightScope::Everywhere),
    };
    RequiredRight::Right(right, place)
}
