//! Health and Prometheus metrics.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio::runtime::Handle;

use super::offsets::{InputOffsets, Offsets};
use super::wait::Wait;
use crate::http::OPEN_METRICS;

/// Within Prometheus's usual limit for a scrape.
const BROKER_TIMEOUT: Duration = Duration::from_secs(3);
/// A bridge that has finished no round for this long is not ready.
const STALLED: Duration = Duration::from_secs(60);

type Labels = Vec<(&'static str, String)>;

#[derive(Clone, Copy)]
pub enum Outcome {
    Converted,
    Passed,
    Tombstone,
    DeadLetter,
}

/// Counts records by [`Outcome`].
#[derive(Clone, Copy, Default)]
pub struct Tally([u64; 4]);

impl Tally {
    const LABELS: [&str; 4] = ["converted", "passed", "tombstone", "dead_letter"];

    pub fn add(&mut self, outcome: Outcome) {
        self.0[outcome as usize] += 1;
    }
}

pub struct PartitionReport {
    pub number: i32,
    pub committed: i64,
    pub wait: Option<Wait>,
}

pub struct Metrics {
    input: Arc<InputOffsets>,
    is_transactional: bool,
    state: Mutex<Reported>,
}

struct Reported {
    records: Tally,
    partitions: Vec<PartitionReport>,
    at: Instant,
    failures: u64,
    /// It stands until a record has been committed again, or there is none to write.
    failure: Option<String>,
}

impl Metrics {
    pub fn new(input: Arc<InputOffsets>, is_transactional: bool) -> Self {
        let (records, partitions, failures, failure) = Default::default();
        let state = Reported { records, partitions, at: Instant::now(), failures, failure };
        Self { input, is_transactional, state: Mutex::new(state) }
    }

    pub fn committed(&self, records: Tally, partitions: Vec<PartitionReport>) {
        let mut state = self.state();
        // The rounds between a rewind and the refetched records prove nothing.
        if records.0 != [0; 4] || state.at.elapsed() > STALLED / 6 || state.failure.is_none() {
            if state.failure.take().is_some() {
                tracing::info!("writing again");
            }
            state.at = Instant::now();
        }
        state.records.0.iter_mut().zip(records.0).for_each(|(total, more)| *total += more);
        state.partitions = partitions;
    }

    /// The log has each failure once, however often it repeats.
    pub fn failed(&self, failure: String) {
        let mut state = self.state();
        state.failures += 1;
        state.at = Instant::now();
        if state.failure.as_ref() != Some(&failure) {
            tracing::error!("{failure}; trying again from the last commit");
            state.failure = Some(failure);
        }
    }

    pub fn log_totals(&self) {
        let [converted, passed, tombstones, dead_letters] = self.state().records.0;
        tracing::info!(converted, dead_letters, tombstones, passed, "stopped");
    }

    pub fn serve(self: Arc<Self>, address: SocketAddr, runtime: &Handle) -> anyhow::Result<()> {
        let listener = runtime.block_on(TcpListener::bind(address));
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        tracing::info!("health and metrics are at http://{}", listener.local_addr()?);
        let router = Router::new()
            .route("/health/live", get("live\n"))
            .route("/health/ready", get(ready))
            .route("/metrics", get(scrape));
        runtime.spawn(axum::serve(listener, router.with_state(self)).into_future());
        Ok(())
    }

    /// They are asked for each time, since a partition that waits fetches nothing.
    async fn ends(&self) -> anyhow::Result<Offsets> {
        let input = self.input.clone();
        tokio::task::spawn_blocking(move || input.ends(BROKER_TIMEOUT)).await?
    }

    fn registry(&self, ends: &Offsets) -> Registry {
        let state = self.state();
        let records = Family::<Labels, Counter>::default();
        for (outcome, count) in Tally::LABELS.into_iter().zip(state.records.0) {
            records.get_or_create(&vec![("outcome", outcome.to_owned())]).inc_by(count);
        }
        let [lag, waiting] = [(); 2].map(|()| Family::<Labels, Gauge>::default());
        for PartitionReport { number, committed, wait } in &state.partitions {
            let partition = ("partition", number.to_string());
            if let Some(end) = ends.get(number) {
                lag.get_or_create(&vec![partition.clone()]).set((end - committed).max(0));
            }
            if let Some(Wait { cause, mappings, .. }) = wait {
                let mappings = Vec::from_iter(mappings.iter().map(i32::to_string)).join(",");
                let labels =
                    vec![partition, ("cause", cause.label().into()), ("mapping", mappings)];
                waiting.get_or_create(&labels).set(1);
            }
        }
        let failures: Counter = Counter::default();
        failures.inc_by(state.failures);
        let exactly_once = ConstGauge::new(i64::from(self.is_transactional));
        let mut all = Registry::with_prefix("compound_bridge");
        all.register("records", "Records of the input that are committed, by outcome", records);
        all.register("lag", "Offsets of a partition that are not committed yet", lag);
        all.register(
            "waiting",
            "Partitions that wait, and the mapping that they wait for",
            waiting,
        );
        all.register("failures", "Times that the bridge went back to its last commit", failures);
        all.register("exactly_once", "Whether it writes in transactions", exactly_once);
        all
    }

    fn state(&self) -> MutexGuard<'_, Reported> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn ready(State(metrics): State<Arc<Metrics>>) -> (StatusCode, String) {
    let unanswered =
        metrics.ends().await.err().map(|it| format!("the brokers do not answer: {it}"));
    let state = metrics.state();
    let stalled = (state.at.elapsed() > STALLED).then(|| "a commit does not end".to_owned());
    match unanswered.or(state.failure.clone()).or(stalled) {
        Some(reason) => (StatusCode::SERVICE_UNAVAILABLE, reason + "\n"),
        None => (StatusCode::OK, "ready\n".to_owned()),
    }
}

async fn scrape(State(metrics): State<Arc<Metrics>>) -> impl IntoResponse {
    let registry = metrics.registry(&metrics.ends().await.unwrap_or_default());
    let mut body = String::new();
    text::encode(&mut body, &registry).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok::<_, StatusCode>(([(CONTENT_TYPE, OPEN_METRICS)], body))
}
