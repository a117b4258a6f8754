//! The page's files, which are compiled into the program as they are written.

use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Response};

use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::PathParams;

/// Nothing loads from elsewhere, no string can become markup, and no other site may frame the page.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! assets {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = &assets! {
    "actions.js" "api.js" "app.js" "bar.js" "base.css" "dom.js" "drafts.js" "icon.svg"
    "navigation.js" "parts.css" "session.js" "timing.js" "widgets.js"
    "pages/audit.js" "pages/consumers.js" "pages/files.js" "pages/mapping.js" "pages/playground.js"
    "pages/reviews.js" "pages/revision.js" "pages/sign-in.js" "pages/subject.js" "pages/subjects.js"
    "pages/webhooks.js"
    "pages/subject/compare.js" "pages/subject/config.js" "pages/subject/consumers.js"
    "pages/subject/schema.js"
    "parts/consumers.js" "parts/decisions.js" "parts/deprecation.js" "parts/diagram-rows.js"
    "parts/diagram.js" "parts/doubts.js" "parts/editor.js" "parts/field-diff.js"
    "parts/field-search.js" "parts/file-mapping.js" "parts/file-schema.js" "parts/history.js"
    "parts/impact.js" "parts/inspector.js" "parts/mappings.js" "parts/preview.js" "parts/profile.js"
    "parts/reading.js" "parts/reasons.js" "parts/review-draft.js" "parts/text-diff.js"
    "parts/trail.js" "parts/tree.js" "parts/trials.js" "parts/versions.js" "parts/webhook-form.js"
    "parts/workbench.js"
};

pub async fn index() -> Response {
    file("text/html; charset=utf-8", include_str!("assets/index.html"))
}

pub async fn asset(PathParams(name): PathParams<String>) -> ApiResult<Response> {
    let found = ASSETS.iter().find(|(known, _)| *known == name);
    let (_, text) =
        found.ok_or_else(|| ApiError::new(404, format!("The page has no file {name}")))?;
    let content_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(file(content_type, text))
}

fn file(content_type: &'static str, text: &'static str) -> Response {
    let headers = [
        (CONTENT_TYPE, content_type),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-cache"),
    ];
    (headers, text).into_response()
}
