//! The server: Confluent's API at the root, ours under `/api/v1`. Handlers hold no rules.

mod access;
pub(crate) mod api;
mod buffers;
mod confluent;
mod connections;
mod error;
mod extract;
mod health;
mod limits;
mod media;
mod metrics;
mod openapi;
mod pre_router;
mod request_log;
mod router;
mod tls;
mod ui;

use std::sync::Arc;

use axum::extract::FromRef;
use axum::serve::ListenerExt;
use compound_mapper::Mapper;
use compound_mapper::llm::Llm;
use tls_listener::TlsListener;
use tls_listener::rustls::TlsAcceptor;
use tokio::net::TcpListener;

use self::access::AllowedHosts;
pub(crate) use self::access::{AccessOptions, Authentication};
use self::buffers::Buffers;
pub(crate) use self::confluent::ModeBody;
pub(crate) use self::limits::RequestLimits;
use self::metrics::Metrics;
#[cfg(feature = "kafka")]
pub(crate) use self::metrics::OPEN_METRICS;
use self::pre_router::PreRouter;
pub(crate) use self::tls::TlsOptions;
use crate::registry::Replica;
use crate::work::Scheduler;

/// What handlers share. They take the registry as a `Registry`, which has only the caller's rights.
#[derive(Clone)]
pub(crate) struct App(Arc<AppState>);

struct AppState {
    replica: Arc<Replica>,
    mapper: Mapper,
    llm: Option<Arc<Llm>>,
    authentication: Authentication,
    hosts: AllowedHosts,
    limits: RequestLimits,
    buffers: Buffers,
    scheduler: Arc<Scheduler>,
    metrics: Metrics,
}

impl App {
    pub(crate) fn new(
        replica: Arc<Replica>,
        mapper: Mapper,
        llm: Option<Llm>,
        authentication: Authentication,
        hosts: AllowedHosts,
        limits: RequestLimits,
    ) -> Self {
        let (llm, metrics) = (llm.map(Arc::new), Metrics::new());
        let (buffers, scheduler) = (Buffers::default(), Scheduler::new(limits.work));
        Self(Arc::new(AppState {
            replica,
            mapper,
            llm,
            authentication,
            hosts,
            limits,
            buffers,
            scheduler,
            metrics,
        }))
    }

    /// Serves until `stop`, and then until the requests under way are answered.
    pub async fn serve(
        self,
        listener: TcpListener,
        tls: Option<TlsAcceptor>,
        stop: impl Future<Output = ()> + Send + 'static,
    ) {
        let timeout = self.0.limits.client_timeout();
        let front = PreRouter::new(router::router(&self), self);
        // Setting `nodelay` fails only for a peer that has already gone.
        match tls {
            None => {
                let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
                connections::serve(listener, front, timeout, stop).await
            }
            Some(acceptor) => {
                let listener = TlsListener::new(acceptor, listener)
                    .tap_io(|stream| _ = stream.get_ref().0.set_nodelay(true));
                connections::serve(listener, front, timeout, stop).await
            }
        }
    }
}

impl FromRef<App> for Mapper {
    fn from_ref(app: &App) -> Self {
        app.0.mapper.clone()
    }
}

impl FromRef<App> for Option<Arc<Llm>> {
    fn from_ref(app: &App) -> Self {
        app.0.llm.clone()
    }
}
