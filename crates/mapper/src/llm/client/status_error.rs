//! A reply that is an error: what it says, and whether and when to try again.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value as Json;

/// Someone is waiting, so an endpoint that asks for a longer pause is given up on.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) struct LlmStatusError {
    pub status: StatusCode,
    pub message: String,
    pub retry: Retry,
}

#[derive(Clone, Copy)]
pub(super) enum Retry {
    Never,
    BackOff,
    After(Duration),
}

impl LlmStatusError {
    /// Both APIs put an `error` object in the body. A proxy in between may send anything, and one
    /// that has sent 200 before the model fails gives the status as the error's `code`.
    pub fn of(mut status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Option<Self> {
        let body: Json = serde_json::from_slice(body).unwrap_or_default();
        let error = [&body["error"], &body["choices"][0]["error"]];
        let error = error.into_iter().find(|error| !error.is_null());
        if status.is_success() {
            let code = error?["code"].as_u64().and_then(|code| u16::try_from(code).ok());
            let code = code.and_then(|code| StatusCode::from_u16(code).ok());
            status = code.filter(|code| code.as_u16() >= 400).unwrap_or(status);
        }
        let error = error.unwrap_or(&Json::Null);
        let said = error["message"].as_str().or(error.as_str()).or(body["message"].as_str());
        let usual = status.canonical_reason().filter(|_| !status.is_success());
        let message = said.or(usual).unwrap_or("no reason was given");

        let passing = matches!(status.as_u16(), 408 | 409 | 429 | 500..);
        let hopeless = error["code"] == "insufficient_quota"
            || headers.get("x-should-retry").is_some_and(|advice| advice == "false");
        let retry = match pause(headers) {
            _ if !passing || hopeless => Retry::Never,
            Some(pause) if pause > LONGEST_PAUSE => Retry::Never,
            Some(pause) => Retry::After(pause),
            None => Retry::BackOff,
        };
        Some(Self { status, message: message.to_owned(), retry })
    }
}

/// Given in milliseconds, in seconds, or as a date.
fn pause(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let span = |name: &str, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok()
    };
    span("retry-after-ms", 1000.0).or_else(|| span(RETRY_AFTER.as_str(), 1.0)).or_else(|| {
        let date = jiff::fmt::rfc2822::parse(header(RETRY_AFTER.as_str())?).ok()?;
        date.timestamp().duration_since(jiff::Timestamp::now()).try_into().ok()
    })
}
