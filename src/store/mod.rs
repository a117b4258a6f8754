//! The database: tables, migrations and the change log. It holds no rules.
//!
//! Every write is a list of [`Change`]s. They go to the tables and, as one row, to the log, in one
//! transaction under one lock. A replica loads the tables once and then follows the log.

mod archive;
mod audit;
mod change;
mod database;
mod error;
mod log;
mod records;
mod tables;

use std::sync::Arc;
use std::time::Duration;

pub use archive::ArchiveCounts;
pub use audit::AuditedWrite;
pub use change::Change;
pub use database::Database;
pub use error::StoreError;
pub use log::{Actor, LogEntry, LogPosition, LogUpdates, now_ms};
pub use records::*;
use sqlx::postgres::PgListener;
use sqlx::{Any, AnyPool, Transaction};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// How long a write may wait for the lock, and again for its commit.
const WRITE_TIMEOUT: Duration = Duration::from_secs(15);
const RELISTEN_DELAY: Duration = Duration::from_secs(1);
const CHANNEL: &str = "compound_changes";

pub struct Store {
    database: Database,
    pool: AnyPool,
}

impl Store {
    /// Connects, and brings the tables up to date.
    pub async fn open(database: Database) -> Result<Self> {
        sqlx::any::install_default_drivers();
        database.migrate().await?;
        Ok(Self { pool: database.pool().await?, database })
    }

    /// Reports all that is stored at one moment, as the changes that would build it.
    pub async fn load(&self, mut apply: impl FnMut(Change) + Send) -> Result<LogPosition> {
        let mut snapshot = self.pool.begin_with(self.database.begin_snapshot()).await?;
        let position = log::head(&mut snapshot).await?;
        tables::load(&mut snapshot, &mut apply).await?;
        snapshot.commit().await?;
        Ok(position)
    }

    pub async fn news_since(&self, position: LogPosition) -> Result<LogUpdates> {
        log::since(&mut *self.pool.acquire().await?, position).await
    }

    /// Waits until no other writer, in any process, is at work.
    pub async fn lock(&self) -> Result<WriteLock<'_>> {
        let transaction = timeout(WRITE_TIMEOUT, self.database.begin_write(&self.pool)).await??;
        Ok(WriteLock { database: &self.database, transaction })
    }

    /// Rings `bell` whenever PostgreSQL announces a write. On SQLite it returns at once.
    ///
    /// An announcement can be lost, so the caller polls as well.
    pub async fn announce_writes(&self, bell: Arc<Notify>) {
        let Some(url) = self.database.postgres_url() else { return };
        loop {
            if let Err(error) = listen(url, &bell).await {
                tracing::debug!(%error, "not listening for writes");
            }
            sleep(RELISTEN_DELAY).await;
        }
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

async fn listen(url: &str, bell: &Notify) -> sqlx::Result<()> {
    let mut listener = PgListener::connect(url).await?;
    listener.listen(CHANNEL).await?;
    loop {
        listener.try_recv().await?;
        bell.notify_one();
    }
}

/// The right to write. Dropping it rolls back.
pub struct WriteLock<'a> {
    database: &'a Database,
    transaction: Transaction<'static, Any>,
}

impl WriteLock<'_> {
    pub async fn news_since(&mut self, position: LogPosition) -> Result<LogUpdates> {
        log::since(&mut self.transaction, position).await
    }

    /// Makes `entry` durable as the write that follows `head`.
    pub async fn commit(
        mut self,
        head: LogPosition,
        actor: &Actor,
        entry: &LogEntry,
    ) -> Result<LogPosition> {
        let commit = async {
            for change in &entry.changes {
                tables::write(&mut self.transaction, change).await?;
            }
            let position = log::append(&mut self.transaction, head, actor, entry).await?;
            if self.database.postgres_url().is_some() {
                let announce = sqlx::query("SELECT 1 FROM pg_notify($1, '')").bind(CHANNEL);
                announce.execute(&mut *self.transaction).await?;
            }
            self.transaction.commit().await?;
            Ok(position)
        };
        timeout(WRITE_TIMEOUT, commit).await?
    }
}
