//! Content negotiation. Every type here is JSON; only the label differs.

use axum::extract::Request;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;

/// In order of preference.
pub const TYPES: [&str; 3] = [
    "application/vnd.schemaregistry.v1+json",
    "application/vnd.schemaregistry+json",
    "application/json",
];

/// Whether a request's body is read as JSON.
pub fn is_json(content_type: &HeaderValue) -> bool {
    let name = content_type.to_str().ok().and_then(|text| text.split(';').next()).map(str::trim);
    let mut known = TYPES.into_iter().chain(["application/octet-stream", ""]);
    name.is_some_and(|name| known.any(|known| known.eq_ignore_ascii_case(name)))
}

pub async fn negotiate(request: Request, next: Next) -> Response {
    let content_type = reply_type(request.headers());
    let mut response = next.run(request).await;
    if let Some(label) = response.headers_mut().get_mut(CONTENT_TYPE) {
        *label = content_type;
    }
    response
}

/// The type that the client weighs highest. One that accepts none gets our first.
pub fn reply_type(headers: &HeaderMap) -> HeaderValue {
    let accept = headers.get(ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    let mut best = (TYPES[0], 0.0);
    for offered in TYPES {
        let weight = weight(accept, offered);
        if weight > best.1 {
            best = (offered, weight);
        }
    }
    HeaderValue::from_static(best.0)
}

/// The `q` of the most specific range that covers `offered`. A wildcard loses a tie.
fn weight(accept: &str, offered: &str) -> f32 {
    let mut by_wildcard = 0.0;
    for range in accept.split(',') {
        let mut parts = range.split(';').map(str::trim);
        let name = parts.next().unwrap_or_default();
        let mut q =
            || parts.find_map(|part| part.strip_prefix("q=")?.parse().ok()).unwrap_or(1.0_f32);
        if name.eq_ignore_ascii_case(offered) {
            return q();
        }
        if matches!(name, "*/*" | "application/*") {
            by_wildcard = q().next_down();
        }
    }
    by_wildcard
}
