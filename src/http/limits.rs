//! Takes in a request's body, and only then lets the request queue and compute.

use std::net::IpAddr;
use std::num::NonZeroU16;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use compound_api::error_code;
use futures_util::StreamExt;
use tokio::time::timeout;

use super::buffers::BufferShare;
use super::error::{ApiError, ApiResult};
use super::{App, Authentication};
use crate::registry::Registry;
use crate::work::{Queue, Sender, WorkLimits};

/// Up to this size, a body is too little to count, to queue or to hand to another thread.
pub const SMALL_BODY_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, clap::Args)]
pub struct RequestLimits {
    /// The largest request body
    #[arg(long, env = "COMPOUND_MAX_BODY_BYTES", value_name = "BYTES", default_value_t = 16 << 20)]
    pub max_body_bytes: usize,
    /// How long a client may take to send its headers, to send its body, or to go on reading a reply
    #[arg(long, env = "COMPOUND_CLIENT_TIMEOUT", value_name = "SECONDS", default_value = "30")]
    client_timeout: NonZeroU16,
    #[command(flatten)]
    pub work: WorkLimits,
}

impl RequestLimits {
    pub fn client_timeout(&self) -> Duration {
        Duration::from_secs(self.client_timeout.get().into())
    }
}

pub async fn admit(State(app): State<App>, request: Request, next: Next) -> ApiResult<Response> {
    let Some(sender) = sender(&app, &request) else { return Ok(next.run(request).await) };
    let (limits, mut share) = (app.0.limits, app.0.buffers.share(&sender));
    let (parts, body) = request.into_parts();
    let body = timeout(limits.client_timeout(), receive(body, &mut share, limits.max_body_bytes));
    let body = body.await.map_err(|_| {
        let limit = limits.client_timeout;
        ApiError::new(
            408,
            format!("The body did not arrive within {limit} seconds (--client-timeout)"),
        )
    })??;
    let (queue, is_read) = (queue(&parts, body.len()), parts.method == Method::GET);
    if queue.is_some() {
        share.ensure_room()?;
    }
    let handler = next.run(Request::from_parts(parts, body.into()));
    let response = app.0.scheduler.serve(sender, queue, handler).await?;
    if response.body().size_hint().lower() <= SMALL_BODY_BYTES as u64 {
        return Ok(response);
    }
    // Any other request may have written something, so its reply must go out.
    if is_read {
        share.ensure_room()?;
    }
    let (parts, body) = response.into_parts();
    let body =
        to_bytes(body, usize::MAX).await.map_err(|error| ApiError::new(500, error.to_string()))?;
    Ok(Response::from_parts(parts, share.holding(body).into()))
}

/// Nothing for a route that needs no right, which neither reads a body nor computes.
fn sender(app: &App, request: &Request) -> Option<Sender> {
    let caller = request.extensions().get::<Registry>()?.caller();
    Some(match (&app.0.authentication, request.extensions().get::<IpAddr>()) {
        (Authentication::None, Some(address)) => address.to_string().into(),
        _ => caller.actor().to_string().into(),
    })
}

async fn receive(body: Body, share: &mut BufferShare, limit: usize) -> ApiResult<Bytes> {
    let (mut chunks, mut length, mut received) = (body.into_data_stream(), 0, Ok(Vec::new()));
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|error| ApiError::new(400, format!("The body is cut short: {error}")))?;
        length += chunk.len();
        if length > limit {
            let message = format!("The body is over the limit of {limit} bytes (--max-body-bytes)");
            return Err(ApiError::new(error_code::BODY_TOO_LARGE, message));
        }
        // After a refusal the rest is read and dropped, or a client that still sends would miss the reply.
        received = received.and_then(|mut bytes| {
            if length > SMALL_BODY_BYTES {
                share.ensure_room().inspect_err(|_| share.resize(0))?;
                share.resize(length);
            }
            bytes.extend_from_slice(&chunk);
            Ok(bytes)
        });
    }
    received.map(Bytes::from)
}

/// Reads, decisions on mappings and schemas of a usual size need no place until they prove slow.
fn queue(request: &Parts, body_bytes: usize) -> Option<Queue> {
    let route = request.extensions.get::<MatchedPath>()?.as_str();
    let is_job = [Method::POST, Method::PUT].contains(&request.method)
        && (route.starts_with("/api/v1/") || route.starts_with("/ui/api/"))
        && (!route.starts_with("/api/v1/mappings/{id}/") || route.ends_with("/llm"));
    if is_job { Some(Queue::Jobs) } else { (body_bytes > SMALL_BODY_BYTES).then_some(Queue::Slow) }
}
