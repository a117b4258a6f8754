//! Gathers consumers' reports in memory, and saves them from time to time without the lock.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use tokio::time::{sleep, timeout};

use super::Replica;
use crate::store::{Sightings, StoreError, Subject, Usage, UsageRow};

/// Of one caller. Those beyond it are dropped, and come again with the next revalidation.
const MAX_UNSAVED: usize = 10_000;
const ROWS_IN_A_TRANSACTION: usize = 200;
const MIN_PAUSE: Duration = Duration::from_secs(2);
const MAX_PAUSE: Duration = Duration::from_secs(60);
/// The pause is this many times as long as saving took, so that many consumers are no burden.
const PAUSE_FACTOR: u32 = 50;
const QUERY_TIMEOUT: Duration = Duration::from_secs(15);

type Result<T> = std::result::Result<T, StoreError>;
type ByCaller = HashMap<String, BTreeMap<Usage, Sightings>>;

#[derive(Default)]
pub(super) struct UnsavedUsage {
    by_caller: Mutex<ByCaller>,
    /// So that saving takes one connection.
    saving: tokio::sync::Mutex<()>,
    /// Whether a new one was saved since the table was last trimmed.
    has_grown: AtomicBool,
}

impl UnsavedUsage {
    fn held(&self) -> MutexGuard<'_, ByCaller> {
        self.by_caller.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The reports that `is_wanted`, in order.
    fn copy(&self, is_wanted: impl Fn(&Usage) -> bool) -> Vec<UsageRow> {
        let row = |(usage, seen): (&Usage, &Sightings)| {
            is_wanted(usage).then(|| UsageRow { usage: usage.clone(), seen: *seen })
        };
        let mut rows = Vec::from_iter(self.held().values().flatten().filter_map(row));
        rows.sort_by(|one, other| one.usage.cmp(&other.usage));
        rows
    }

    /// One that has come again meanwhile stays, for the next time.
    fn forget(&self, saved: &[UsageRow]) {
        let mut by_caller = self.held();
        for UsageRow { usage, seen } in saved {
            if let Some(own) = by_caller.get_mut(&usage.caller)
                && own.get(usage) == Some(seen)
            {
                own.remove(usage);
            }
        }
        by_caller.retain(|_, own| !own.is_empty());
    }
}

impl Replica {
    pub fn note_usage(&self, UsageRow { usage, seen }: UsageRow) {
        let mut by_caller = self.usage.held();
        let own = by_caller.entry(usage.caller.clone()).or_default();
        let has_room = own.len() < MAX_UNSAVED;
        match own.entry(usage) {
            Entry::Occupied(known) => known.into_mut().include(seen),
            Entry::Vacant(new) if has_room => _ = new.insert(seen),
            Entry::Vacant(_) => {}
        }
    }

    /// All reports about a subject, or with none those of every consumer that is running.
    pub async fn usage(&self, subject: Option<&Subject>) -> Result<Vec<UsageRow>> {
        self.ensure_reachable()?;
        // A database that takes no writes can still say what it knows.
        self.save_usage(subject).await.ok();
        match subject {
            Some(subject) => timeout(QUERY_TIMEOUT, self.store.usage_of(subject)).await?,
            None => timeout(QUERY_TIMEOUT, self.store.running_usage()).await?,
        }
    }

    /// It never ends.
    pub(super) async fn keep_saving_usage(&self) {
        let mut pause = MIN_PAUSE;
        loop {
            sleep(pause).await;
            let started = Instant::now();
            if let Err(error) = self.save_and_trim_usage().await {
                tracing::debug!(%error, "cannot save the reports of consumers yet");
            }
            pause = (started.elapsed() * PAUSE_FACTOR).clamp(MIN_PAUSE, MAX_PAUSE);
        }
    }

    async fn save_and_trim_usage(&self) -> Result<()> {
        self.save_usage(None).await?;
        if self.usage.has_grown.swap(false, Ordering::Relaxed) {
            timeout(QUERY_TIMEOUT, self.store.trim_usage()).await??;
        }
        Ok(())
    }

    /// A report is kept until it is saved, so none is lost if this fails or its request is dropped.
    pub(super) async fn save_usage(&self, subject: Option<&Subject>) -> Result<()> {
        self.ensure_reachable()?;
        let _only = self.usage.saving.lock().await;
        let rows = self.usage.copy(|usage| subject.is_none_or(|it| *it == usage.subject));
        for batch in rows.chunks(ROWS_IN_A_TRANSACTION) {
            let has_new = timeout(QUERY_TIMEOUT, self.store.add_usage(batch)).await??;
            self.usage.forget(batch);
            self.usage.has_grown.fetch_or(has_new, Ordering::Relaxed);
        }
        Ok(())
    }
}
