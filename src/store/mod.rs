//! The database: tables, migrations and the change log. It holds no rules.
//!
//! Every write is a list of [`Change`]s. They go to the tables and, as one row, to the log, in one
//! transaction under one lock. A replica loads the tables once and then follows the log.
//! Only what replicas note by themselves stays out of both: [`usage`] and [`deliveries`].
//!
//! Every query runs in a transaction, since a pooler may change the session between two.

mod archive;
mod audit;
mod change;
mod database;
mod deliveries;
mod error;
mod identity;
mod log;
mod logged;
mod migrations;
mod postgres;
mod records;
mod sqlite;
mod tables;
mod transaction;
mod usage;

use std::time::Duration;

pub use archive::{ArchiveCounts, RestoreOptions};
pub use audit::AuditedWrite;
pub use change::Change;
pub use database::Database;
pub use deliveries::DeliveryClaim;
pub use error::StoreError;
pub use log::{Actor, LogEntry, LogPosition, LogUpdates, now_ms, timestamp};
pub use logged::LoggedChange;
use postgres::Postgres;
pub use records::*;
use sqlite::Sqlite;
use tokio::sync::Notify;
use tokio::time::timeout;
use transaction::Transaction;

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// How long a write may wait for the lock, and again for its commit.
const WRITE_TIMEOUT: Duration = Duration::from_secs(15);
/// More than the pages that exist have room for, so that a full disk refuses it.
const PROBE_BYTES: usize = 32 * 1024;

pub enum Store {
    Postgres(Postgres),
    Sqlite(Sqlite),
}

impl Store {
    /// Connects, and brings the tables up to date.
    pub async fn open(database: Database) -> Result<Self> {
        let store = match database {
            Database::Postgres(url) => Self::Postgres(Postgres::connect(url).await?),
            Database::Sqlite(file) => Self::Sqlite(Sqlite::connect(file).await?),
        };
        store.migrate().await?;
        Ok(store)
    }

    /// Reports all that is stored at one moment, as the changes that would build it.
    pub async fn load(&self, mut apply: impl FnMut(Change) + Send) -> Result<LogPosition> {
        let mut snapshot = self.snapshot().await?;
        let position = log::head(&mut snapshot).await?;
        tables::load(&mut snapshot, &mut apply).await?;
        Ok(position)
    }

    pub async fn news_since(&self, position: LogPosition) -> Result<LogUpdates> {
        log::since(&mut self.snapshot().await?, position).await
    }

    /// Waits until no other writer, in any process, is at work.
    pub async fn lock(&self) -> Result<WriteLock<'_>> {
        let db = match self {
            Self::Postgres(postgres) => timeout(WRITE_TIMEOUT, postgres.lock()).await,
            Self::Sqlite(sqlite) => timeout(WRITE_TIMEOUT, sqlite.lock()).await,
        };
        Ok(WriteLock { store: self, db: db?? })
    }

    /// Commits a row that means nothing, and deletes it again.
    pub async fn probe_write(&self) -> Result<()> {
        // Random, since the database would compress anything else.
        let filler = String::from_iter((0..PROBE_BYTES).map(|_| fastrand::alphanumeric()));
        let insert = sqlx::query("INSERT INTO write_probes (filler) VALUES ($1)").bind(filler);
        for query in [insert, sqlx::query("DELETE FROM write_probes")] {
            let mut db = self.lock().await?.db;
            timeout(WRITE_TIMEOUT, query.execute(&mut db)).await??;
            timeout(WRITE_TIMEOUT, db.commit()).await??;
        }
        Ok(())
    }

    /// Rings `bell` whenever PostgreSQL announces a write. On SQLite it returns at once.
    ///
    /// An announcement can be lost, and none comes through a pooler, so the caller polls as well.
    pub async fn announce_writes(&self, bell: &Notify) {
        if let Self::Postgres(postgres) = self {
            postgres.listen(bell).await;
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Postgres(postgres) => postgres.close().await,
            Self::Sqlite(sqlite) => sqlite.close().await,
        }
    }

    /// For a write that is not in the log. SQLite has one writer at a time even so.
    async fn unlogged(&self) -> Result<Transaction> {
        match self {
            Self::Postgres(postgres) => postgres.unlogged().await,
            Self::Sqlite(sqlite) => sqlite.lock().await,
        }
    }

    async fn snapshot(&self) -> Result<Transaction> {
        match self {
            Self::Postgres(postgres) => postgres.snapshot().await,
            Self::Sqlite(sqlite) => sqlite.snapshot().await,
        }
    }
}

/// The right to write. Dropping it rolls back.
pub struct WriteLock<'a> {
    store: &'a Store,
    db: Transaction,
}

impl WriteLock<'_> {
    pub async fn news_since(&mut self, position: LogPosition) -> Result<LogUpdates> {
        log::since(&mut self.db, position).await
    }

    /// Makes `entry` durable as the write that follows `head`.
    pub async fn commit(
        self,
        head: LogPosition,
        actor: &Actor,
        entry: &LogEntry,
    ) -> Result<LogPosition> {
        let Self { store, mut db } = self;
        let commit = async move {
            for change in &entry.changes {
                tables::write(&mut db, change).await?;
            }
            let position = log::append(&mut db, head, actor, entry).await?;
            if let Store::Postgres(_) = store {
                Postgres::announce(&mut db).await?;
            }
            db.commit().await?;
            Ok::<_, StoreError>(position)
        };
        let position = timeout(WRITE_TIMEOUT, commit).await??;
        if let Store::Sqlite(sqlite) = store {
            sqlite.note_head(position.seq);
            if entry.changes.iter().any(Change::erases_text) {
                sqlite.discard_old_pages().await;
            }
        }
        Ok(position)
    }
}
