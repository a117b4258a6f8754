//! Prometheus metrics.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::future::join;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use tokio::time::timeout;

use super::App;
use super::error::{ApiError, ApiResult};
use crate::registry::{MappingStatus, Replica, StoredSchema, View};
use crate::store::now_ms;
use crate::work::RequestWork;

pub const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const METHODS: [&str; 6] = ["GET", "POST", "PUT", "DELETE", "HEAD", "PATCH"];
/// A scrape must get its answer from a replica that is busy, or whose database has gone silent.
const PATIENCE: Duration = Duration::from_secs(2);

/// No label takes a value that a client chose, so their number is bounded.
#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Labels {
    method: &'static str,
    route: String,
    status: u16,
}

impl Labels {
    fn new(method: &Method, route: &str, status: StatusCode) -> Self {
        let method = METHODS.into_iter().find(|known| *known == method.as_str()).unwrap_or("other");
        Self { method, route: route.to_owned(), status: status.as_u16() }
    }
}

pub struct Metrics {
    all: prometheus_client::registry::Registry,
    requests: Family<Labels, Counter>,
    known_by_id: Counter,
    durations: Family<Labels, Histogram>,
    subjects: Gauge,
    schemas: Gauge,
    parsed_schemas: Gauge,
    cache_bytes: Gauge,
    last_change: Gauge,
    staleness: Gauge<f64, AtomicU64>,
    database_up: Gauge,
    database_writable: Gauge,
    rewinds: Counter,
    id_gaps: Counter,
    review_queue: Gauge,
    review_queue_oldest: Gauge,
    failing_webhooks: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut all = prometheus_client::registry::Registry::with_prefix("compound");
        let requests = Family::<Labels, Counter>::default();
        all.register("http_requests", "Requests answered", requests.clone());
        let durations = Family::<Labels, Histogram>::new_with_constructor(|| {
            Histogram::new(exponential_buckets(0.000_25, 4.0, 9))
        });
        all.register(
            "http_request_duration_seconds",
            "Time to answer, for all but plain reads of a known id",
            durations.clone(),
        );
        all.register("build", "The release", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
        let staleness = Gauge::<f64, AtomicU64>::default();
        all.register(
            "staleness_seconds",
            "Time since this replica last caught up with the database",
            staleness.clone(),
        );
        let [rewinds, id_gaps] = <[Counter; 2]>::default();
        all.register("database_rewinds", "Times that the database lost writes", rewinds.clone());
        all.register("id_gaps", "Gaps that this replica left in the ids", id_gaps.clone());
        let mut gauge = |name, help| {
            let gauge = Gauge::default();
            all.register(name, help, gauge.clone());
            gauge
        };
        let subjects = gauge("subjects", "Subjects, soft-deleted ones included");
        let schemas = gauge("schemas", "Schemas, in all contexts");
        let parsed_schemas = gauge("parsed_schemas", "Parses of stored schemas since the start");
        let cache_bytes =
            gauge("cache_bytes", "The memory of parsed schemas and of results about them");
        let last_change =
            gauge("last_change", "The number of the last write that this replica has");
        let database_up = gauge("database_up", "Whether the database answers");
        let database_writable = gauge("database_writable", "Whether the database takes writes");
        let review_queue = gauge("review_queue", "Mappings that await a decision");
        let review_queue_oldest =
            gauge("review_queue_oldest_seconds", "How long the oldest of them has been waiting");
        let failing_webhooks = gauge("failing_webhooks", "Webhooks whose last delivery failed");
        let by_id = Labels::new(&Method::GET, "/schemas/ids/{id}", StatusCode::OK);
        let known_by_id = requests.get_or_create_owned(&by_id);
        Self {
            all,
            requests,
            known_by_id,
            durations,
            subjects,
            schemas,
            parsed_schemas,
            cache_bytes,
            last_change,
            staleness,
            database_up,
            database_writable,
            rewinds,
            id_gaps,
            review_queue,
            review_queue_oldest,
            failing_webhooks,
        }
    }

    async fn measure_review_queue(&self, view: Arc<View>) -> Option<()> {
        // The status of a mapping that approved itself takes its schemas, the first time.
        let waiting_since = move || {
            let open = view.mappings().filter(|it| it.status() == MappingStatus::Proposed);
            Vec::from_iter(open.filter_map(|it| Some(it.events.last()?.at_ms)))
        };
        let since = RequestWork::current().run(waiting_since).await.ok()?;
        self.review_queue.set(since.len().try_into().ok()?);
        self.review_queue_oldest.set(since.iter().min().map_or(0, |at| (now_ms() - at) / 1000));
        Some(())
    }

    async fn measure_webhooks(&self, replica: &Replica) -> Option<()> {
        let progress = match replica.view().webhooks().next().is_some() {
            true => replica.store().ok()?.webhook_progress().await.ok()?,
            false => Vec::new(),
        };
        self.failing_webhooks
            .set(progress.iter().filter(|it| it.failures > 0).count().try_into().ok()?);
        Some(())
    }

    pub fn count_known_by_id(&self) {
        self.known_by_id.inc();
    }
}

pub async fn observe(State(app): State<App>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method = request.method().clone();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let response = next.run(request).await;
    let (status, elapsed) = (response.status(), started.elapsed());
    let labels = Labels::new(&method, route.as_ref().map_or("none", MatchedPath::as_str), status);
    app.0.metrics.requests.get_or_create(&labels).inc();
    app.0.metrics.durations.get_or_create(&labels).observe(elapsed.as_secs_f64());
    response
}

/// Metrics for Prometheus.
#[utoipa::path(get, path = "/metrics", tag = "Operation",
    responses((status = 200, body = String, content_type = "application/openmetrics-text")))]
pub async fn scrape(State(app): State<App>) -> ApiResult<Response> {
    let (metrics, registry) = (&app.0.metrics, &app.0.replica);
    let view = registry.view();
    metrics.subjects.set(view.subject_count().try_into().unwrap_or(i64::MAX));
    metrics.schemas.set(view.schema_count().try_into().unwrap_or(i64::MAX));
    metrics.parsed_schemas.set(StoredSchema::parse_count().try_into().unwrap_or(i64::MAX));
    metrics.cache_bytes.set(compound_budget::Footprint::total().try_into().unwrap_or(i64::MAX));
    metrics.staleness.set(registry.staleness().as_secs_f64());
    metrics.last_change.set(view.position().seq);
    metrics.database_up.set(registry.is_database_reachable().into());
    metrics.database_writable.set(registry.was_writable().into());
    metrics.rewinds.inner().store(view.rewinds(), Ordering::Relaxed);
    metrics.id_gaps.inner().store(registry.id_gaps(), Ordering::Relaxed);
    // What is not measured in time keeps its last value.
    let measured = join(metrics.measure_review_queue(view), metrics.measure_webhooks(registry));
    timeout(PATIENCE, measured).await.ok();
    let mut body = String::new();
    text::encode(&mut body, &metrics.all).map_err(|error| ApiError::new(500, error.to_string()))?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], body).into_response())
}
