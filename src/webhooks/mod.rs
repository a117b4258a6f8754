//! Delivers the events in the change log to webhooks: in order, and each at least once.
//!
//! The log is the queue, and a webhook has only a position in it. A replica claims a webhook for a
//! while, and moves the position once the receiver has taken an event. If the replica dies, its claim
//! runs out and another goes on from there.

mod events;
mod message;
mod sender;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use self::events::Event;
use self::sender::SendError;
pub use self::sender::{Sender, new_secret};
use crate::registry::Replica;
use crate::store::{DeliveryClaim, Store, StoreError, WebhookProgress, WebhookRow, now_ms};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Twice what a receiver may take.
const CLAIM_MS: i64 = 30_000;
const QUERY_TIMEOUT: Duration = Duration::from_secs(15);
const WRITES_IN_A_PAGE: u16 = 100;
const FIRST_RETRY_MS: i64 = 1000;
const MAX_RETRY_MS: i64 = 60 * 60 * 1000;

type Result<T> = std::result::Result<T, StoreError>;

/// It never ends.
pub async fn keep_delivering(replica: Arc<Replica>) {
    loop {
        sleep(POLL_INTERVAL).await;
        if replica.view().webhooks().next().is_some()
            && let Err(error) = bounded(start_due(&replica)).await
        {
            tracing::debug!(%error, "cannot look for events to deliver");
        }
    }
}

/// Each on a task of its own, so that a slow receiver holds up no other.
async fn start_due(replica: &Arc<Replica>) -> Result<()> {
    let (store, head) = (replica.store()?, replica.view().position().seq);
    for WebhookProgress { name, seq, is_gone, due_at_ms, .. } in store.webhook_progress().await? {
        if seq < head
            && !is_gone
            && due_at_ms <= now_ms()
            && let Some(claim) = store.claim_delivery(&name, now_ms() + CLAIM_MS).await?
        {
            let replica = replica.clone();
            tokio::spawn(async move {
                if let Err(error) = deliver(&replica, claim).await {
                    tracing::warn!(webhook = name, %error, "cannot go on delivering for now");
                }
            });
        }
    }
    Ok(())
}

/// Goes on until there is nothing left, an attempt fails, or the claim is lost.
async fn deliver(replica: &Replica, mut claim: DeliveryClaim) -> Result<()> {
    // It may have been given another URL a moment ago.
    let (store, view) = (replica.store()?, replica.fresh_view().await?);
    let Ok(webhook) = view.webhook(&claim.progress.name) else { return Ok(()) };
    let mut sender = Sender::new(webhook);
    loop {
        let writes = bounded(store.writes_after(claim.progress.seq, WRITES_IN_A_PAGE)).await?;
        for write in &writes {
            let done = claim.progress.events_done;
            let events = (1..).zip(Event::all_of(write)).filter(|(count, _)| *count > done);
            for (count, event) in Vec::from_iter(events.filter(|(_, it)| it.is_for(webhook))) {
                let due_at_ms = match sender.send(&event).await {
                    Ok(()) => claim.progress.succeeded(count),
                    Err(error) => claim.progress.failed(webhook, &error),
                };
                if !save(store, &mut claim, due_at_ms).await? || claim.progress.failures > 0 {
                    return Ok(());
                }
            }
            (claim.progress.seq, claim.progress.events_done) = (write.seq, 0);
        }
        let is_done = writes.len() < WRITES_IN_A_PAGE.into();
        if !save(store, &mut claim, if is_done { 0 } else { now_ms() + CLAIM_MS }).await? || is_done
        {
            return Ok(());
        }
    }
}

/// Whether the claim still held.
async fn save(store: &Store, claim: &mut DeliveryClaim, due_at_ms: i64) -> Result<bool> {
    claim.progress.due_at_ms = due_at_ms;
    bounded(store.save_delivery(claim)).await
}

/// Both give the time at which another replica may take over.
impl WebhookProgress {
    fn succeeded(&mut self, events_done: i32) -> i64 {
        (self.events_done, self.failures) = (events_done, 0);
        self.last_error.clear();
        now_ms() + CLAIM_MS
    }

    fn failed(&mut self, webhook: &WebhookRow, error: &SendError) -> i64 {
        let doubled = FIRST_RETRY_MS << self.failures.clamp(0, 20);
        let wait_ms = error.retry_after_ms().unwrap_or(0).max(doubled).min(MAX_RETRY_MS);
        self.failures = self.failures.saturating_add(1);
        (self.last_error, self.is_gone) = (error.to_string(), error.is_gone());
        tracing::warn!(webhook = webhook.name, failures = self.failures, %error, "not delivered");
        now_ms() + wait_ms + fastrand::i64(0..=wait_ms / 10)
    }
}

async fn bounded<T>(query: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(QUERY_TIMEOUT, query).await?
}
