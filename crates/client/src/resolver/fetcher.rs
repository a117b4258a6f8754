//! Makes a converter's requests, on a thread of its own.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use compound_converter::{Answer, BundleRequest, Bundles};
use foldhash::HashMap;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use super::{ResolveError, Result};
use crate::{Client, ClientError};

/// `None` until the reply has come.
type Pending = watch::Receiver<Option<std::result::Result<(), ClientError>>>;

pub struct BundleFetcher {
    client: Client,
    bundles: Arc<Bundles>,
    /// By path, so that all who need a bundle wait for one request.
    pending: Mutex<HashMap<String, Pending>>,
    /// There until it is dropped.
    runtime: Option<Runtime>,
}

impl BundleFetcher {
    /// Asks every `period` whether the bundles in use still stand.
    pub fn start(client: Client, bundles: Arc<Bundles>, period: Duration) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("compound-resolver")
            .enable_all()
            .build()
            .map_err(ResolveError::unusable)?;
        runtime.spawn(revalidate(client.clone(), bundles.clone(), period));
        Ok(Self { client, bundles, pending: Mutex::default(), runtime: Some(runtime) })
    }

    /// The request goes on if the future is dropped, and its failure is kept for the next to ask.
    pub async fn fetch(&self, request: BundleRequest) -> Result<()> {
        let pending = || self.pending.lock().unwrap_or_else(PoisonError::into_inner);
        let path = request.path.clone();
        let mut reply = pending().entry(path.clone()).or_insert_with(|| self.send(request)).clone();
        let outcome = reply.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
        pending().retain(|other, it| *other != path || !it.same_channel(&reply));
        Ok(outcome.ok_or_else(|| ResolveError::unusable("the resolver's thread failed"))??)
    }

    /// Blocks for no longer than `patience`. `None` if the reply has not come by then.
    pub fn fetch_within(&self, request: BundleRequest, patience: Duration) -> Option<Result<()>> {
        let fetching = async { tokio::time::timeout(patience, self.fetch(request)).await };
        self.runtime().block_on(fetching).ok()
    }

    pub(super) fn runtime(&self) -> &Runtime {
        self.runtime.as_ref().expect("it is there until it is dropped")
    }

    fn send(&self, request: BundleRequest) -> Pending {
        let (client, bundles) = (self.client.clone(), self.bundles.clone());
        let (sender, reply) = watch::channel(None);
        self.runtime().spawn(async move {
            sender.send_replace(Some(client.fetch_bundle(&bundles, &request).await));
        });
        reply
    }
}

async fn revalidate(client: Client, bundles: Arc<Bundles>, period: Duration) {
    let mut is_in_touch = true;
    loop {
        tokio::time::sleep(period).await;
        let mut failure = None;
        for request in bundles.held([]) {
            // In a task of its own, so that not even a panic ends the watch for revocations.
            let (client, bundles) = (client.clone(), bundles.clone());
            let asked = tokio::spawn(async move { client.fetch_bundle(&bundles, &request).await });
            let outcome =
                asked.await.unwrap_or_else(|it| Err(ClientError::unusable(it.to_string())));
            failure = outcome.err().or(failure);
        }
        if let Some(error) = failure.as_ref().filter(|_| is_in_touch) {
            tracing::warn!("going on with the last mapping: {error}");
        }
        is_in_touch = failure.is_none();
    }
}

impl Client {
    /// Fails unless `bundles` now has the registry's answer, which may be a refusal.
    async fn fetch_bundle(
        &self,
        bundles: &Bundles,
        BundleRequest { path, etag, .. }: &BundleRequest,
    ) -> std::result::Result<(), ClientError> {
        let (status, etag, body) = self.revalidate(path, etag.as_deref()).await?;
        match bundles.accept(path, status.as_u16(), etag.as_deref(), &body) {
            Answer::None(_) if status.as_u16() >= 400 => Err(ClientError::refused(status, &body)),
            Answer::None(reason) => Err(ClientError::unusable(format!("{self}: {reason}"))),
            Answer::Bundle => {
                tracing::info!(path, "compiled the approved mapping");
                bundles.new_warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
                Ok(())
            }
            Answer::Unchanged | Answer::Refusal => Ok(()),
        }
    }
}

impl Drop for BundleFetcher {
    fn drop(&mut self) {
        // A plain drop waits for the thread, which Tokio forbids within a task.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
