//! Keeps the view in step with the database, and runs reads and writes against it.

mod usage;
mod writing;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use arc_swap::{ArcSwap, ArcSwapOption};
use tokio::sync::{Mutex, Notify};
use tokio::time::timeout;
use tracing::Instrument;

use self::usage::UnsavedUsage;
use self::writing::Writability;
use super::{Error, GateSettings, PendingWrite, Result, View};
use crate::store::{Actor, AuditedWrite, LogUpdates, Store, StoreError, Subject, now_ms};
use crate::work::RequestWork;

/// Bounds how stale a view gets when no announcement arrives, as on SQLite.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Keeps a write from landing long after its client gave up on it.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(30);

/// One replica of the registry.
pub(crate) struct Replica {
    store: Store,
    view: ArcSwap<View>,
    /// When the last look at the log began, and how it ended.
    last_poll: Mutex<(Instant, Result<(), StoreError>)>,
    /// The view has every write that was acknowledged before this time.
    synced_at_ms: AtomicI64,
    /// Why it cannot follow the log. Whatever needs the database then fails at once.
    outage: ArcSwapOption<StoreError>,
    writability: Writability,
    id_gaps: AtomicU64,
    usage: UnsavedUsage,
    /// Writers queue here, so that only one of them holds a connection.
    writer: Mutex<()>,
}

impl Replica {
    pub async fn load(store: Store, gate: GateSettings) -> Result<Self, StoreError> {
        Ok(Self {
            last_poll: Mutex::new((Instant::now(), Ok(()))),
            synced_at_ms: AtomicI64::new(now_ms()),
            view: ArcSwap::from_pointee(View::new(gate).reloaded(&store).await?),
            outage: ArcSwapOption::empty(),
            writability: Writability::default(),
            id_gaps: AtomicU64::new(0),
            usage: UnsavedUsage::default(),
            writer: Mutex::new(()),
            store,
        })
    }

    /// Follows other replicas' writes, and notices the database's return. It never ends.
    pub async fn follow(&self) {
        let bell = Notify::new();
        let poll = async {
            loop {
                let outage = self.poll().await.err().map(Arc::new);
                match (self.outage.swap(outage.clone()), outage.as_deref()) {
                    (None, Some(error @ StoreError::Unreadable(_))) => {
                        tracing::error!(%error, "cannot catch up; upgrade this replica");
                    }
                    (None, Some(error)) => tracing::error!(%error, "lost the database"),
                    (Some(_), None) => tracing::info!("the database is back"),
                    _ => {}
                }
                timeout(POLL_INTERVAL, bell.notified()).await.ok();
            }
        };
        tokio::join!(
            self.store.announce_writes(&bell),
            poll,
            self.watch_writes(),
            self.keep_saving_usage()
        );
    }

    /// Lets the writes under way finish.
    pub async fn close(&self) {
        self.save_usage(None).await.ok();
        let _last = self.writer.lock().await;
        self.store.close().await;
    }

    /// What this replica knows now, which may be a moment behind the others.
    pub fn view(&self) -> Arc<View> {
        self.view.load_full()
    }

    /// For what is not in the view. During an outage it fails at once.
    pub fn store(&self) -> Result<&Store, StoreError> {
        self.ensure_reachable().map(|()| &self.store)
    }

    pub fn is_database_reachable(&self) -> bool {
        matches!(self.ensure_reachable(), Ok(()) | Err(StoreError::Unreadable(_)))
    }

    /// How far behind the database the view may be, at most.
    pub fn staleness(&self) -> Duration {
        let elapsed_ms = now_ms() - self.synced_at_ms.load(Ordering::Relaxed);
        Duration::from_millis(elapsed_ms.try_into().unwrap_or(0))
    }

    /// A view that has every write acknowledged, by any replica, before this call.
    pub async fn fresh_view(&self) -> Result<Arc<View>, StoreError> {
        self.ensure_reachable()?;
        self.poll().await?;
        Ok(self.view())
    }

    /// Runs a quick query. Before it reports a miss, it tries again on a fresh view.
    pub async fn read<T>(&self, query: impl Fn(&View) -> Result<T>) -> Result<T> {
        match query(&self.view()) {
            Err(error) if error.is_miss() => query(&*self.fresh_view().await?),
            outcome => outcome,
        }
    }

    /// As [`Self::read`], off the async workers: for a query that parses, compares or scans.
    pub async fn compute<T: Send + 'static>(
        &self,
        query: impl FnMut(&View) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (_, answer) = self.settle(&Job::new(query), Error::is_miss).await?;
        Ok(answer)
    }

    /// As [`Self::compute`], on a fresh view: for a verdict, or the slow part of a write.
    pub async fn compute_afresh<T: Send + 'static>(
        &self,
        query: impl FnMut(&View) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        Job::new(query).run_in_turn(&self.fresh_view().await?).await
    }

    pub async fn audit(
        &self,
        subject: Option<&Subject>,
        before: i64,
        limit: u16,
    ) -> Result<Vec<AuditedWrite>> {
        self.ensure_reachable()?;
        Ok(self.store.audit(subject, before, limit).await?)
    }

    /// Carries out what `decide` plans, and answers once it is durable.
    ///
    /// `decide` first runs before the lock, and again under it if anything was written meanwhile,
    /// so it should remember its slow results. Once it is decided, the write goes on if the caller
    /// stops waiting.
    pub async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        actor: Actor,
        decide: impl FnMut(&View) -> Result<PendingWrite<T>> + Send + 'static,
    ) -> Result<T> {
        let (replica, decide) = (self.clone(), Job::new(decide));
        let write = async move { replica.write_to_the_end(&actor, decide).await };
        tokio::spawn(write.in_current_span()).await?
    }

    async fn write_to_the_end<T: Send + 'static>(
        &self,
        actor: &Actor,
        decide: Job<PendingWrite<T>>,
    ) -> Result<T> {
        let (seen, mut plan) = self.settle(&decide, |_| true).await?;
        if plan.entry.is_none() {
            return plan.reply;
        }
        let _turn = timeout(QUEUE_TIMEOUT, self.writer.lock()).await.map_err(StoreError::from)?;
        let (lock, current) = self.lock().await?;
        if current.is_after(&seen) {
            plan = decide.run(&current).await?;
        }
        if let Some(entry) = plan.entry.filter(|entry| !entry.changes.is_empty()) {
            self.commit(lock, &current, actor, entry).await?;
        }
        plan.reply
    }

    /// Runs `job`, and again on a fresh view if it fails in a way that a stale one could explain.
    async fn settle<T: Send + 'static>(
        &self,
        job: &Job<T>,
        may_be_stale: fn(&Error) -> bool,
    ) -> Result<(Arc<View>, T)> {
        let view = self.view();
        match job.run_in_turn(&view).await {
            Err(error) if may_be_stale(&error) => {
                let fresh = self.fresh_view().await?;
                if !fresh.is_after(&view) {
                    return Err(error);
                }
                job.run_in_turn(&fresh).await.map(|answer| (fresh, answer))
            }
            outcome => outcome.map(|answer| (view, answer)),
        }
    }

    /// Callers that wait together share one look at the log, so a flood of misses is cheap.
    async fn poll(&self) -> Result<(), StoreError> {
        let asked = Instant::now();
        let mut last = self.last_poll.lock().await;
        if last.0 <= asked {
            *last = (Instant::now(), self.catch_up().await);
        }
        last.1.clone()
    }

    async fn catch_up(&self) -> Result<(), StoreError> {
        let (began_at_ms, known) = (now_ms(), self.view());
        let news = self.store.news_since(known.position()).await?;
        self.absorb(known, news).await?;
        self.synced_at_ms.store(began_at_ms, Ordering::Relaxed);
        Ok(())
    }

    async fn absorb(&self, known: Arc<View>, news: LogUpdates) -> Result<Arc<View>, StoreError> {
        Ok(match news {
            LogUpdates::None => known,
            LogUpdates::Changes { changes, head } => self.publish(known.with(changes, head)),
            LogUpdates::Rewound => {
                tracing::warn!("the database has lost writes that this replica saw; reloading");
                self.publish(known.reloaded(&self.store).await?)
            }
        })
    }

    /// The follower and a writer may race here. The later view wins.
    fn publish(&self, view: View) -> Arc<View> {
        let view = Arc::new(view);
        self.view.rcu(|shown| Arc::clone(if view.is_after(shown) { &view } else { shown }));
        view
    }

    fn ensure_reachable(&self) -> Result<(), StoreError> {
        match self.outage.load().as_deref() {
            None => Ok(()),
            // This request has not waited for anything.
            Some(StoreError::Timeout) => Err(StoreError::Unreachable),
            Some(error) => Err(error.clone()),
        }
    }
}

type JobFn<T> = dyn FnMut(&View) -> Result<T> + Send;

/// A rule that runs off the async workers and within its request's budget, perhaps more than once.
struct Job<T>(Arc<Mutex<JobFn<T>>>, RequestWork);

impl<T: Send + 'static> Job<T> {
    fn new(rule: impl FnMut(&View) -> Result<T> + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(rule)), RequestWork::current())
    }

    async fn run(&self, view: &Arc<View>) -> Result<T> {
        self.1.clone().run(self.on(view)).await?
    }

    async fn run_in_turn(&self, view: &Arc<View>) -> Result<T> {
        self.1.clone().run_in_turn(self.on(view)).await?
    }

    fn on(&self, view: &Arc<View>) -> impl FnOnce() -> Result<T> + Clone + use<T> {
        let (rule, view) = (self.0.clone(), view.clone());
        move || rule.blocking_lock()(&view)
    }
}
