//! How much a request may bring, and how many heavy ones run at once.

use std::num::NonZeroU16;
use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tracing::Instrument;

use super::App;
use super::error::{ApiError, ApiResult};

/// Lets a burst of small requests through, and is short enough to be a quick refusal.
const PATIENCE: Duration = Duration::from_secs(5);
/// Up to this size, a body is too little work to queue or to hand to another thread.
pub const SMALL_BODY_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, clap::Args)]
pub struct RequestLimits {
    /// The largest request body
    #[arg(long, env = "COMPOUND_MAX_BODY_BYTES", value_name = "BYTES", default_value_t = 16 << 20)]
    pub max_body_bytes: usize,
    /// How many requests may map, check, transform or infer at once
    #[arg(long, env = "COMPOUND_MAX_JOBS", value_name = "COUNT", default_value = "8")]
    pub max_jobs: NonZeroU16,
}

impl RequestLimits {
    /// One for each place in the [`JobQueues`], and two for each core for all other work. With a thread
    /// for each request, a flood of small, slow ones would take the processors from reads by id.
    pub fn computing_threads(&self) -> usize {
        2 * (usize::from(self.max_jobs.get()) + available_parallelism().map_or(1, usize::from))
    }
}

/// Each has `--max-jobs` places. They are two so that no registration waits for an LLM.
pub struct JobQueues {
    jobs: Arc<Semaphore>,
    large_schemas: Arc<Semaphore>,
}

impl JobQueues {
    pub fn new(places: NonZeroU16) -> Self {
        let queue = || Arc::new(Semaphore::new(places.get().into()));
        Self { jobs: queue(), large_schemas: queue() }
    }

    /// Reads, decisions on mappings and schemas of a usual size never wait behind other work.
    fn of(&self, request: &Request) -> Option<&Arc<Semaphore>> {
        let route = request.extensions().get::<MatchedPath>()?.as_str();
        let is_decision = route.starts_with("/api/v1/mappings/{id}/");
        if is_decision || ![Method::POST, Method::PUT].contains(request.method()) {
            return None;
        }
        if route.starts_with("/api/v1/") || route.starts_with("/ui/api/") {
            return Some(&self.jobs);
        }
        // A chunked body does not say how long it is.
        let length = request.body().size_hint().upper();
        length.is_none_or(|bytes| bytes > SMALL_BODY_BYTES as u64).then_some(&self.large_schemas)
    }
}

pub async fn admit(State(app): State<App>, request: Request, next: Next) -> ApiResult<Response> {
    let Some(queue) = app.0.queues.of(&request) else {
        return Ok(next.run(request).await);
    };
    let limit = app.0.limits.max_jobs;
    let Ok(Ok(place)) = timeout(PATIENCE, queue.clone().acquire_owned()).await else {
        let message = format!(
            "The registry is at its limit of {limit} heavy requests (--max-jobs); try again"
        );
        return Err(ApiError::new(429, message));
    };
    // A computation goes on after its client has left, so it keeps its place until it ends.
    let work = async move {
        let _place = place;
        next.run(request).await
    };
    tokio::spawn(work.in_current_span())
        .await
        .map_err(|error| ApiError::new(500, error.to_string()))
}
